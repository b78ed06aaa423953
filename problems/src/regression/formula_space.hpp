#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <brood/buffer.hpp>
#include <brood/programs.hpp>

namespace brood::detail {

/// Real-valued programs, with some rows that tell an operator what constants would suit a subtree.
struct Formulas {
  using Gene = Node;
  static constexpr std::string_view kName = "formulas";

  Programs programs;
  /// A larger one would get no fitness.
  std::uint32_t max_size = 1;
  /// On the device. Each starts with its inputs.
  Rows<const float> probes;

  [[nodiscard]] BROOD_HD std::size_t genes() const { return programs.genes(); }
  BROOD_HD void copy(Team team, std::span<Node> to, std::span<const Node> from) const {
    programs.copy(team, to, from);
  }
  void check(std::span<const Node> genome) const { programs.check(genome); }
  [[nodiscard]] std::optional<Programs> alias() const { return programs; }
};

}  // namespace brood::detail

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <brood/archive.hpp>
#include <brood/detail/fixed_q_networks.hpp>

namespace brood::detail {

/// What the hardware needs to know of a run in fixed point, besides its network.
struct RtlParameters {
  FixedFormat value;
  FixedFormat weight;
  int batch = 0;
  std::uint32_t capacity = 0;

  void save(Archive& archive) const;
  /// None if the champion was trained in floats.
  static std::optional<RtlParameters> load(const Archive& champion);

  /// The brood_parameters.svh of a trainer that is just large enough.
  [[nodiscard]] std::string file_for(const QShape& shape) const;
};

}  // namespace brood::detail

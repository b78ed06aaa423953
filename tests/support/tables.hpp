// Reads truth tables and packed cases one bit at a time.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "problems/src/boolean/truth_table.hpp"
#include "support/programs.hpp"

namespace brood::test {

/// What the cubes say about one output on one case: '1', '0', or '-' if it does not matter.
char value_of(const detail::Cover& table, std::uint32_t output, const Bools& inputs);
/// That value on every case, from case 0 up.
std::string column_of(const detail::Cover& table, std::uint32_t output = 0);

inline bool bit_of(std::span<const std::uint32_t> words, std::size_t index) {
  return (words[index / 32] >> index % 32 & 1U) != 0;
}

/// A host copy of tables of cases.
class HostCases {
 public:
  HostCases(Context& context, const BooleanCases& on_device);

  [[nodiscard]] Bools inputs(std::size_t table, std::uint32_t index) const;
  /// As value_of().
  [[nodiscard]] char label(std::size_t table, std::uint32_t index, std::uint32_t output) const;
  [[nodiscard]] const std::vector<std::uint32_t>& words() const { return words_; }

 private:
  std::vector<std::uint32_t> words_;
  BooleanCases view_;
};

}  // namespace brood::test

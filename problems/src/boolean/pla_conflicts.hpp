#pragma once

#include <cstddef>
#include <optional>

#include <brood/buffer.hpp>

namespace brood::detail {

/// Two rows that share a case, and give one output 1 and 0 on it.
struct Conflict {
  std::size_t on_row;
  std::size_t off_row;
  std::size_t output;
};

/// `rows` hold `inputs` of 0, 1 or -, then the outputs. Throws InputError, with the bare reason,
/// if so many overlap that the answer would take long.
std::optional<Conflict> find_conflict(Rows<const char> rows, std::size_t inputs);

}  // namespace brood::detail

#pragma once

#include <cstdint>
#include <string>

#include <brood/archive.hpp>

namespace brood::detail {

/// What is known about how far a program is from its table. Only what matters is counted.
struct ErrorCounts {
  enum class Basis : std::uint8_t {
    sample,
    /// A sample without errors, and a wrong case that a failed proof found.
    counterexample,
    every_case,
    /// It needs no counts.
    proof
  };

  Basis basis = Basis::sample;
  std::uint64_t cases = 0;
  /// Those with a wrong output.
  std::uint64_t wrong_cases = 0;
  std::uint64_t bits = 0;
  std::uint64_t wrong_bits = 0;

  /// The meaning of "solved" for a Boolean problem: the program is proved right on every output bit
  /// that matters, and there is one. No sample is enough.
  [[nodiscard]] bool solved() const {
    return basis == Basis::proof || (basis == Basis::every_case && bits > 0 && wrong_bits == 0);
  }
  [[nodiscard]] double accuracy() const;
  /// Why it is not solved, such as "wrong on 3 of 16 cases".
  [[nodiscard]] std::string shortfall() const;

  void save(Archive& archive) const;
  static ErrorCounts load(const Archive& archive);
};

}  // namespace brood::detail

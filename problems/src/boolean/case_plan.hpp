#pragma once

#include <cstdint>

namespace brood::detail {

/// The cases that programs are scored on, which may follow how far the search has come. That is
/// `reached`, an estimate of the champion's accuracy on uniform cases.
struct CasePlan {
  std::uint32_t inputs = 0;
  /// The least sample, and the largest.
  std::uint32_t count = 0;
  std::uint32_t most = 0;
  /// Whether there are more cases than that, so that each generation draws its own.
  bool sampled = false;
  /// Of `count`.
  double hard_share = 0;
  double hard_lifetime = 1;
  /// Whether hard cases wait until errors are rare. Before that they drown a weak signal.
  bool hard_waits = false;

  /// Sets the two sizes for a sample that follows the search.
  void size_by_inputs();

  /// `reached` once a champion has had that accuracy on its sample.
  [[nodiscard]] double after(double reached, double accuracy) const;
  [[nodiscard]] std::uint32_t count_at(double reached) const;
  [[nodiscard]] bool holds_hard_cases(double reached) const;
};

}  // namespace brood::detail

#pragma once

#include <cstdint>

namespace brood::detail {

/// How far a search has come.
struct Standing {
  /// An estimate of the champion's accuracy on uniform cases.
  double reached = 0;
  /// What that was when it last moved by more than noise, and the generations since.
  double mark = 0;
  std::uint64_t idle = 0;
};

/// The cases that programs are scored on, which may follow the search.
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
  /// Whether hard cases wait until errors are rare, or progress stalls. They drown a weak signal.
  bool hard_waits = false;

  /// Sets the two sizes for a sample that follows the search.
  void size_by_inputs();

  /// After a generation whose champion had that accuracy on its sample.
  [[nodiscard]] Standing after(Standing standing, double accuracy) const;
  [[nodiscard]] std::uint32_t count_at(const Standing& standing) const;
  [[nodiscard]] bool holds_hard_cases(const Standing& standing) const;
};

}  // namespace brood::detail

#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace brood {

/// What a closer look at a champion shows.
struct Verdict {
  double fitness = 0;
  /// Whether that fitness comes from cases that took no part in choosing the champion.
  bool held_out = false;
  /// True only after a proof, or a validation that passed the problem's threshold.
  bool solved = false;
  /// How the verdict was reached, for people.
  std::string evidence{};
  /// The calls of the fitness function that this took.
  std::uint64_t evaluations = 0;
  /// Whole lines that show the champion to people.
  std::string details{};
  /// Further numbers for the result, such as "optimal_value".
  std::map<std::string, double> figures{};
};

}  // namespace brood

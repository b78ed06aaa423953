#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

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
  /// The champion's variables by name, where it is a vector of numbers.
  std::vector<std::pair<std::string, std::variant<double, std::int64_t, std::string>>> best{};
  /// One of several answers, which trade their size against their scores.
  struct Alternative {
    std::string text;
    std::size_t size = 0;
    std::map<std::string, double> scores{};
    bool chosen = false;
    /// Whether it is the linear model that the others are measured against.
    bool linear = false;
  };
  /// In the order of Model::pick().
  std::vector<Alternative> front{};
  /// By how much it misses its constraints in all, if there are any.
  std::optional<double> violation{};
  /// As `figures`, for whole numbers such as "gates".
  std::map<std::string, std::uint64_t> counts{};

  [[nodiscard]] bool feasible() const { return violation.value_or(0) == 0; }
};

}  // namespace brood

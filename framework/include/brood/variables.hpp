// Search spaces of named variables. A genome has a double for each, in their order: a real's or an
// integer's value, or the place of a choice, from 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace brood {

struct Variable {
  enum class Kind : std::uint8_t { real, log, integer, choice };

  std::string name;
  Kind kind = Kind::real;
  /// Both are included. Equal bounds fix the variable.
  double lower = 0;
  double upper = 0;
  /// If any variable has one, the search starts there, with the others in their middle.
  std::optional<double> start{};
  std::vector<std::string> choices{};

  static Variable real(std::string name, double lower, double upper,
                       std::optional<double> start = {});
  /// A positive real, of which each order of magnitude is searched alike.
  static Variable log(std::string name, double lower, double upper,
                      std::optional<double> start = {});
  static Variable integer(std::string name, std::int64_t lower, std::int64_t upper,
                          std::optional<std::int64_t> start = {});
  /// One of several texts, which have no order. Throws InputError if `start` is none of them.
  static Variable choice(std::string name, std::vector<std::string> choices,
                         const std::optional<std::string>& start = {});

  /// Throws InputError, with the name, unless its bounds and start fit its kind and each other.
  void check() const;
  /// A gene of this variable for people and workers.
  [[nodiscard]] std::string text(double gene) const;
};

using Variables = std::vector<Variable>;

}  // namespace brood

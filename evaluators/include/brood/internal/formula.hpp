// A real-valued program as a tree on the host, for reading, rewriting and writing it.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/evaluators/real.hpp>

namespace brood::detail {

struct Formula {
  /// Keeps recursion shallow, and written-out ADFs finite.
  static constexpr std::size_t kMaxNodes = 4096;

  /// An input, a constant or a built-in function.
  Node node;
  std::vector<Formula> operands{};
  double value = 0;

  static Formula constant(double value) { return {Node::constant(), {}, value}; }
  static Formula of(Node function, Formula only);
  static Formula of(Node function, Formula left, Formula right);
  /// By squares and products. `exponent` is at least 1.
  static Formula power(const Formula& base, int exponent);

  [[nodiscard]] std::size_t size() const;
  /// The most edges from the root to a leaf.
  [[nodiscard]] std::size_t depth() const;
  /// Their values, in prefix order.
  [[nodiscard]] std::vector<double> constants() const;
  /// With each constant's value replaced by the one at its place in `values`.
  [[nodiscard]] Formula with_constants(std::span<const double> values) const;
  /// The inputs that it reads, in ascending order.
  [[nodiscard]] std::vector<std::size_t> inputs() const;
  /// Calls `visit` on each node, in prefix order.
  template <class Visit>
  void walk(const Visit& visit) const {
    visit(*this);
    for (const Formula& operand : operands) operand.walk(visit);
  }
};

/// With its ADFs written out, and each float as the double that is written alike.
/// Throws InputError if that passes kMaxNodes.
Formula formula_of(const Programs& space, std::span<const Node> genome);
/// Throws InputError unless `formula` belongs to `space`.
std::vector<Node> genome_of(const Programs& space, const Formula& formula);

/// Those that semicolons or line breaks part; # starts a comment. Throws InputError.
std::vector<Formula> read_formulas(std::string_view text, const std::vector<std::string>& inputs);

/// How a language writes formulas. Brackets keep the order of all operations.
struct Notation {
  std::vector<std::string> inputs;
  std::string (*number)(double value);
  /// By Node::index(), with {} for each operand.
  std::array<std::string_view, arithmetic::kAq.index() + 1> functions;
  std::string_view brackets = "({})";
  /// Whether the pattern of a quotient encloses its operands.
  bool fractions = false;

  /// That of read_formulas().
  static Notation plain(const std::vector<std::string>& inputs);

  [[nodiscard]] std::string write(const Formula& formula) const;
};

/// A user's name, in quotes unless it can be taken for nothing else. A feature's, such as
/// [sex = "male"], needs none.
std::string formula_name(std::string_view name);
std::string in_quotes(std::string_view text);
/// The length of the part in square brackets that `text` starts with, or 0.
std::size_t bracketed_length(std::string_view text);

}  // namespace brood::detail

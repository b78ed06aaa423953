#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <brood/internal/formula.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

using namespace arithmetic;

/// How tightly a formula holds together when it is written.
enum class Precedence : std::uint8_t { sum, product, power, whole };

Precedence bond_of(const Formula& formula) {
  const Node node = formula.node;
  if (node == kAdd || node == kSub) return Precedence::sum;
  if (node == kMul || node == kDiv || std::signbit(formula.value)) return Precedence::product;
  return node == kSquare ? Precedence::power : Precedence::whole;
}

}  // namespace

std::size_t bracketed_length(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = 1; text.starts_with('[') && at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == ']' && !quoted) return at + 1;
    if (text[at] == '"') quoted = !quoted;
    if (text[at] == '\\' && quoted) ++at;
  }
  return 0;
}

std::string formula_name(std::string_view name) {
  const bool is_feature =
      (name.find(" = ") != std::string_view::npos || name.find(" - ") != std::string_view::npos) &&
      bracketed_length(name) == name.size();
  const bool is_word = is_identifier(name) && std::ranges::find(names(), name) == names().end();
  return is_feature || is_word ? std::string(name) : in_quotes(name);
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n' || letter == '\r') quoted += '\\';
    quoted += letter == '\n' ? 'n' : (letter == '\r' ? 'r' : letter);
  }
  return quoted + '"';
}

Notation Notation::plain(const std::vector<std::string>& inputs) {
  Notation notation{{},
                    [](double value) { return fmt::format("{}", value); },
                    {"{} + {}", "{} - {}", "{}*{}", "{}/{}", "pow({}, {})", "min({}, {})",
                     "max({}, {})", "{}^2", "sqrt({})", "exp({})", "log({})", "sin({})", "cos({})",
                     "tanh({})", "abs({})", "asin({})", "aq({}, {})"}};
  for (const std::string& name : inputs) notation.inputs.push_back(formula_name(name));
  return notation;
}

std::string Notation::write(const Formula& formula) const {
  const Node node = formula.node;
  if (node.is_constant()) return number(formula.value);
  if (node.arity() == 0) return inputs.at(node.index());

  const Precedence own = bond_of(formula);
  const bool encloses = own == Precedence::whole || (fractions && node == kDiv);
  const auto operand = [&](std::size_t place) {
    const Precedence bond = bond_of(formula.operands[place]);
    const bool loose = bond < own || (bond == own && (place > 0 || node == kSquare));
    const std::string text = write(formula.operands[place]);
    return loose && !encloses ? fmt::format(fmt::runtime(brackets), text) : text;
  };
  const bool negates =
      node == kMul && formula.operands[0].value == -1 && !formula.operands[1].node.is_constant();
  if (negates) return fmt::format("-{}", operand(1));
  return fmt::format(fmt::runtime(functions.at(node.index())), operand(0),
                     node.arity() > 1 ? operand(1) : "");
}

}  // namespace brood::detail

// Reads formulas, by recursive descent.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include <brood/internal/formula.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

using namespace arithmetic;

class Parser {
 public:
  Parser(std::string_view text, const std::vector<std::string>& inputs)
      : text_(text), inputs_(&inputs) {}

  std::vector<Formula> formulas() {
    std::vector<Formula> all;
    while (peek() != kEnd) {
      if (take(';') || take('\n')) continue;
      skip_heading();
      all.push_back(sum());
      if (peek() != kEnd && peek() != ';' && peek() != '\n') fail("an operator is expected");
    }
    return all;
  }

 private:
  static constexpr int kEnd = -1;

  [[noreturn]] void fail(std::string_view fault) const {
    throw InputError(
        fmt::format("in a formula, {} at {}", fault,
                    place_ < text_.size() ? quote(text_.substr(place_)) : std::string("the end")));
  }

  int peek() {
    place_ = std::min(text_.find_first_not_of(" \t\r", place_), text_.size());
    if (text_.substr(place_).starts_with('#'))
      place_ = std::min(text_.find('\n', place_), text_.size());
    return place_ < text_.size() ? static_cast<unsigned char>(text_[place_]) : kEnd;
  }
  bool take(std::string_view sign) {
    const bool found = peek() != kEnd && text_.substr(place_).starts_with(sign);
    if (found) place_ += sign.size();
    return found;
  }
  bool take(char sign) { return take({&sign, 1}); }
  void expect(char sign) {
    if (!take(sign)) fail(fmt::format("'{}' is expected", sign));
  }

  [[nodiscard]] Formula bounded(Formula formula) const {
    if (formula.size() > Formula::kMaxNodes) fail("there are too many nodes");
    return formula;
  }

  static bool in_word(int letter) {
    return letter > 127 || letter == '_' || std::isalnum(letter) != 0;
  }
  bool at_name() {
    return peek() == '"' || peek() == '[' || (in_word(peek()) && std::isdigit(peek()) == 0);
  }

  /// As the inputs have it, whatever its spaces.
  std::string feature() {
    const std::size_t length = bracketed_length(text_.substr(place_));
    if (length == 0) fail("a closing ']' is expected");
    const std::string typed(text_.substr(std::exchange(place_, place_ + length), length));
    const auto tight = [](std::string name) {
      std::erase(name, ' ');
      return name;
    };
    const auto known = std::ranges::find(*inputs_, tight(typed), tight);
    return known == inputs_->end() ? typed : *known;
  }

  std::string name() {
    if (peek() == '[') return feature();
    std::string letters;
    if (!take('"')) {
      while (place_ < text_.size() && in_word(static_cast<unsigned char>(text_[place_])))
        letters += text_[place_++];
      return letters;
    }
    for (bool escaped = false; place_ < text_.size();) {
      const char letter = text_[place_++];
      if (escaped) {
        letters += letter == 'n' ? '\n' : (letter == 'r' ? '\r' : letter);
      } else if (letter == '"') {
        return letters;
      } else if (letter != '\\') {
        letters += letter;
      }
      escaped = !escaped && letter == '\\';
    }
    fail("a closing quote is expected");
  }

  void skip_heading() {
    const std::size_t start = place_;
    if (at_name()) name();
    if (place_ == start || !take('=')) place_ = start;
  }

  Formula chain(char one, Node first, char other, Node second, Formula (Parser::*next)()) {
    Formula formula = (this->*next)();
    while (peek() == one || peek() == other) {
      const Node function = text_[place_++] == one ? first : second;
      Formula right = (this->*next)();
      formula = bounded(Formula::of(function, std::move(formula), std::move(right)));
    }
    return formula;
  }
  Formula sum() { return chain('+', kAdd, '-', kSub, &Parser::product); }
  Formula product() { return chain('*', kMul, '/', kDiv, &Parser::signed_power); }

  Formula signed_power() {
    constexpr int kMaxDepth = 200;
    if (++depth_ > kMaxDepth) fail("the nesting is too deep");
    const bool negative = take('-');
    Formula formula = negative || take('+') ? signed_power() : power();
    --depth_;
    if (!negative) return formula;
    if (formula.node.is_constant()) return Formula::constant(-formula.value);
    return Formula::of(kMul, Formula::constant(-1), std::move(formula));
  }

  Formula power() {
    constexpr double kMaxWrittenOut = 8;
    Formula base = primary();
    if (!take('^') && !take("**")) return base;
    Formula exponent = signed_power();
    const double value = exponent.value;
    if (value >= 1 && value <= kMaxWrittenOut && value == std::trunc(value))
      return bounded(Formula::power(base, static_cast<int>(value)));
    return bounded(Formula::of(kPow, std::move(base), std::move(exponent)));
  }

  Formula primary() {
    if (at_name()) return named();
    if (take('(')) {
      Formula inner = sum();
      expect(')');
      return inner;
    }
    double value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + place_, text_.data() + text_.size(), value);
    if (error == std::errc::result_out_of_range) fail("the number does not fit a double");
    if (error != std::errc()) fail("a number, a name or '(' is expected");
    place_ = static_cast<std::size_t>(end - text_.data());
    return Formula::constant(value);
  }

  Formula named() {
    const std::size_t start = place_;
    const std::string word = name();
    const bool called = take('(');
    const std::vector<std::string>& known = called ? names() : *inputs_;
    const auto index = static_cast<std::uint32_t>(std::ranges::find(known, word) - known.begin());
    if (index == known.size()) {
      throw InputError(fmt::format("a formula has {}, which is no {}{}", quote(word),
                                   called ? "function" : "input", suggestion(word, known)));
    }
    if (!called) return {Node::input(index)};
    Formula call{function(index)};
    do call.operands.push_back(sum());
    while (take(','));
    expect(')');
    if (call.operands.size() == call.node.arity()) return bounded(std::move(call));
    place_ = start;
    fail(fmt::format("{} takes {}", word, call.node.arity() == 1 ? "one operand" : "two operands"));
  }

  std::string_view text_;
  const std::vector<std::string>* inputs_;
  std::size_t place_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Formula> read_formulas(std::string_view text, const std::vector<std::string>& inputs) {
  return Parser(text, inputs).formulas();
}

}  // namespace brood::detail

#include <brood/variables.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <brood/internal/text.hpp>
#include <brood/space.hpp>
#include <brood/vectors.hpp>

namespace brood {
namespace {

[[noreturn]] void refuse_variable(const std::string& name, const std::string& fault) {
  throw InputError(fmt::format("the variable {}: {}", detail::quote(name), fault));
}

bool is_one_line(const std::string& text) {
  return !text.empty() && std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

void check_choices(const Variable& variable) {
  if (variable.choices.empty()) refuse_variable(variable.name, "it has nothing to choose from");
  if (variable.lower != 0 || variable.upper != static_cast<double>(variable.choices.size() - 1))
    refuse_variable(variable.name, "its bounds must be the places of its first and last choice");
  std::set<std::string_view> seen;
  for (const std::string& text : variable.choices) {
    if (!is_one_line(text)) refuse_variable(variable.name, "a choice must be a line of text");
    if (!seen.insert(text).second)
      refuse_variable(variable.name, detail::quote(text) + " is among its choices twice");
  }
}

}  // namespace

Variable Variable::real(std::string name, double lower, double upper, std::optional<double> start) {
  return {std::move(name), Kind::real, lower, upper, start};
}

Variable Variable::log(std::string name, double lower, double upper, std::optional<double> start) {
  return {std::move(name), Kind::log, lower, upper, start};
}

Variable Variable::integer(std::string name, std::int64_t lower, std::int64_t upper,
                           std::optional<std::int64_t> start) {
  Variable made{std::move(name), Kind::integer, static_cast<double>(lower),
                static_cast<double>(upper)};
  if (start) made.start = static_cast<double>(*start);
  return made;
}

Variable Variable::choice(std::string name, std::vector<std::string> choices,
                          const std::optional<std::string>& start) {
  Variable made{std::move(name), Kind::choice, 0, static_cast<double>(choices.size()) - 1};
  if (start) {
    const auto found = std::ranges::find(choices, *start);
    if (found == choices.end())
      refuse_variable(made.name, "its start " + detail::quote(*start) + " is none of its choices");
    made.start = static_cast<double>(found - choices.begin());
  }
  made.choices = std::move(choices);
  return made;
}

void Variable::check() const {
  const bool whole = kind == Kind::integer || kind == Kind::choice;
  const double most = whole ? 1e15 : Reals::kMaxMagnitude;
  if (!is_one_line(name)) refuse_variable(name, "its name must be a line of text");
  if (kind == Kind::choice) check_choices(*this);
  for (const double value : {lower, upper, start.value_or(lower)}) {
    if (!(std::abs(value) <= most) || (whole && value != std::floor(value))) {
      refuse_variable(name, fmt::format("{} is not a {}number within {:.0e}", value,
                                        whole ? "whole " : "", most));
    }
  }
  if (lower > upper)
    refuse_variable(name, fmt::format("its lower bound {} is above its upper, {}", lower, upper));
  if (kind == Kind::log && lower < 1 / most)
    refuse_variable(name, fmt::format("a log scale needs bounds above 0, not {}", lower));
  if (start && (*start < lower || *start > upper)) {
    refuse_variable(
        name, fmt::format("its start {} is outside its bounds, {} to {}", *start, lower, upper));
  }
}

std::string Variable::text(double gene) const {
  if (kind == Kind::choice) return choices.at(static_cast<std::size_t>(gene));
  if (kind == Kind::integer) return std::to_string(static_cast<std::int64_t>(gene));
  return fmt::format("{}", gene);
}

struct Space::Named {
  Variables variables;
  Data bounds;
};

Space::Space(Variables variables) : Space(std::move(variables), nullptr) {}

Space::Space(Variables variables, Context* context) {
  detail::require(!variables.empty(), "a space needs a variable");
  std::vector<double> lowers;
  std::vector<double> uppers;
  std::vector<Variable::Kind> kinds;
  std::set<std::string> names;
  for (const Variable& variable : variables) {
    variable.check();
    if (!names.insert(variable.name).second) refuse_variable(variable.name, "it is there twice");
    lowers.push_back(variable.lower);
    uppers.push_back(variable.upper);
    kinds.push_back(variable.kind);
  }
  Data bounds = context != nullptr ? Data(*context) : Data();
  *this = Reals{.size = static_cast<int>(variables.size()),
                .lowers = bounds.place(std::move(lowers)),
                .uppers = bounds.place(std::move(uppers)),
                .kinds = bounds.place(std::move(kinds))};
  named_ = std::make_shared<const Named>(Named{std::move(variables), std::move(bounds)});
}

std::span<const Variable> Space::variables() const {
  return named_ ? named_->variables : std::span<const Variable>();
}

Space Space::on(Context& context) const {
  return named_ ? Space(named_->variables, &context) : *this;
}

}  // namespace brood

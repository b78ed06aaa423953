#include <brood/options.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood {
namespace {

using detail::Declaration;
using detail::OptionValue;
using Texts = std::vector<std::string>;
using Path = std::filesystem::path;

/// Bounds this far out only come from the variable's type, and are not worth telling.
constexpr double kVast = 2e9;

/// Reads a setting for one option. Each overload returns nothing if the text does not fit.
class Reader {
 public:
  Reader(const Declaration& option, const Setting& setting)
      : option_(&option), setting_(&setting) {}

  std::optional<OptionValue> operator()(bool /*type*/) const {
    if (text() != "true" && text() != "false") return std::nullopt;
    return text() == "true";
  }

  std::optional<OptionValue> operator()(std::int64_t /*type*/) const {
    auto whole = detail::parse_number<std::int64_t>(text());
    // People write a million as 1e6. Up to 2^53 a double holds that exactly.
    if (const auto real = detail::parse_number<double>(text());
        !whole && real && std::abs(*real) <= 0x1p53 && *real == std::floor(*real)) {
      whole = static_cast<std::int64_t>(*real);
    }
    if (!whole || !within(static_cast<double>(*whole)) || !allowed(std::to_string(*whole))) {
      return std::nullopt;
    }
    return *whole;
  }

  std::optional<OptionValue> operator()(double /*type*/) const {
    const auto real = detail::parse_number<double>(text());
    if (!real || !within(*real)) return std::nullopt;
    return *real;
  }

  std::optional<OptionValue> operator()(const std::string& /*type*/) const {
    if (setting_->texts.size() != 1 || !allowed(text())) return std::nullopt;
    return text();
  }

  std::optional<OptionValue> operator()(const Source& /*type*/) const {
    if (text().empty()) return std::nullopt;
    return setting_->input.value_or(setting_->folder / text());
  }

  std::optional<OptionValue> operator()(const Texts& /*type*/) const {
    Texts items;
    for (const std::string& text : setting_->texts) {
      for (const std::string_view item : detail::split(text, ",")) items.emplace_back(item);
    }
    const bool fit = std::ranges::all_of(items, [this](const auto& item) { return allowed(item); });
    if ((items.empty() && !setting_->texts.empty()) || !fit) return std::nullopt;
    return items;
  }

  std::optional<OptionValue> operator()(const detail::Paths& /*type*/) const {
    detail::Paths paths;
    for (const std::string& text : setting_->texts) paths.push_back(setting_->folder / text);
    return paths;
  }

 private:
  [[nodiscard]] std::string text() const {
    return setting_->texts.size() == 1 ? setting_->texts.front() : "";
  }
  [[nodiscard]] bool within(double value) const {
    return value >= option_->lowest && value <= option_->highest;
  }
  [[nodiscard]] bool allowed(const std::string& item) const {
    return option_->choices.empty() ||
           std::ranges::find(option_->choices, item) != option_->choices.end();
  }

  const Declaration* option_;
  const Setting* setting_;
};

std::string describe_range(std::string_view noun, double lowest, double highest, double vast) {
  if (lowest > -vast && highest < vast)
    return fmt::format("{} from {} to {}", noun, lowest, highest);
  if (lowest > -vast) return fmt::format("{} of at least {}", noun, lowest);
  return std::string(noun);
}

/// What `option` takes, with a bound that is usually left untold if `given` passes it.
std::string advice(const Declaration& option, const std::string& given) {
  constexpr std::int64_t kMaxWhole = std::numeric_limits<std::int64_t>::max();
  const double value = detail::parse_number<double>(given).value_or(0);
  if (std::holds_alternative<std::int64_t>(option.type) &&
      std::min(value, option.highest) >= static_cast<double>(kMaxWhole)) {
    return fmt::format("at most {}", kMaxWhole);
  }
  if (value > option.highest && option.highest >= kVast)
    return fmt::format("at most {}", option.highest);
  return option.expectation();
}

}  // namespace

std::string detail::Declaration::expectation() const {
  if (std::holds_alternative<Texts>(type)) {
    return choices.empty() ? "a list with commas" : "a list of " + alternatives(choices);
  }
  if (!choices.empty()) return alternatives(choices);
  if (std::holds_alternative<bool>(type)) return "true or false";
  if (std::holds_alternative<std::int64_t>(type)) {
    return describe_range("a whole number", lowest, highest, kVast);
  }
  if (std::holds_alternative<double>(type))
    return describe_range("a number", lowest, highest, kVast);
  return std::holds_alternative<std::string>(type) ? "a text" : "a path";
}

double detail::as_written(float value) {
  return parse_number<double>(fmt::format("{}", value)).value_or(value);
}

std::string detail::to_text(const OptionValue& value) {
  return std::visit(
      []<class T>(const T& typed) {
        if constexpr (std::same_as<T, Source>) {
          return typed.path().string();
        } else if constexpr (std::same_as<T, Texts> || std::same_as<T, Paths>) {
          const Texts items(typed.begin(), typed.end());
          return fmt::format("{}", fmt::join(items, ","));
        } else {
          return fmt::format("{}", typed);
        }
      },
      value);
}

const Path& InputFile::path() const {
  if (path_ == nullptr || !*path_) throw InputError("an input file is needed");
  return **path_;
}

Option& Option::range(double lowest, double highest) {
  declaration_->highest = highest;
  return at_least(lowest);
}

Option& Option::at_least(double lowest) {
  declaration_->lowest = lowest;
  return *this;
}

Option& Option::choices(std::vector<std::string> allowed) {
  declaration_->choices = std::move(allowed);
  return *this;
}

Option& Option::required() {
  declaration_->required = true;
  return *this;
}

Option& Option::budget() {
  declaration_->budget = true;
  return *this;
}

Option& Option::executable() {
  declaration_->executable = true;
  return *this;
}

Declaration& Options::declare(std::string name, std::string help, OptionValue type) {
  if (detail::is_qualified(name))
    throw InputError(fmt::format("the option --{} may have no '.' in its name", name));
  if (std::ranges::find(declarations_, name, &Declaration::name) != declarations_.end()) {
    throw InputError(fmt::format("the option --{} is declared twice", name));
  }
  Declaration& declaration = declarations_.emplace_back();
  declaration.name = std::move(name);
  declaration.help = std::move(help);
  declaration.type = std::move(type);
  return declaration;
}

void Options::add_mode(const std::function<bool()>& in_mode, const std::function<void()>& declare) {
  const std::size_t first = declarations_.size();
  declare();
  for (std::size_t i = first; i < declarations_.size(); ++i) {
    auto& get = declarations_[i].get;
    get = [in_mode, own = std::move(get)] { return in_mode() ? own() : std::nullopt; };
  }
}

void Options::apply(const Settings& settings, const std::string& component) const {
  for (const Declaration& option : declarations_) {
    auto found = settings.find(detail::qualified(component, option.name));
    if (found == settings.end()) found = settings.find(option.name);
    if (found == settings.end()) {
      if (!option.required) continue;
      throw InputError(fmt::format("--{} is needed: {}", option.name, option.help));
    }
    const auto& [key, setting] = *found;
    const std::optional<OptionValue> value = std::visit(Reader(option, setting), option.type);
    if (value && (!setting.input || std::holds_alternative<Source>(*value))) {
      option.set(*value);
      continue;
    }
    const std::string given = fmt::format("{}", fmt::join(setting.texts, ","));
    throw InputError(fmt::format("{}{} must be {}, not {}",
                                 setting.origin.empty() ? "--" : setting.origin + ": ", key,
                                 advice(option, given), detail::quote(given)));
  }
}

}  // namespace brood

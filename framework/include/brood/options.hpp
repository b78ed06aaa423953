// A component declares each option once. That gives the flag, the config key, the validation, the
// help text and the entry in a run's resolved config.
#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <brood/source.hpp>

namespace brood {

/// A value as the user gave it, before an option has read it.
struct Setting {
  Setting() = default;
  // NOLINTBEGIN(google-explicit-constructor): settings["bits"] = "11" should just work
  Setting(const char* text) : texts{text} {}
  Setting(std::string text) : texts{std::move(text)} {}
  template <std::derived_from<Input> T>
  Setting(T data) : texts{data.file_name()}, input(std::move(data)) {}
  // NOLINTEND(google-explicit-constructor)

  /// One text, or several for a list.
  std::vector<std::string> texts;
  /// "FILE:LINE" for a value from a file, to put in messages.
  std::string origin;
  /// The folder that a relative path starts from.
  std::filesystem::path folder;
  /// Data in memory, which stands in for the file that `texts` names.
  std::optional<Source> input;
};

/// A key is an option's name, which reaches each component that has it, or "COMPONENT.OPTION",
/// which reaches that one and goes before.
using Settings = std::map<std::string, Setting, std::less<>>;

namespace detail {

inline std::string qualified(const std::string& component, const std::string& option) {
  return component + '.' + option;
}
inline bool is_qualified(std::string_view key) { return key.find('.') != std::string_view::npos; }
/// The option's name in a key of Settings.
inline std::string unqualified(const std::string& key) { return key.substr(key.rfind('.') + 1); }

using Paths = std::vector<std::filesystem::path>;
using OptionValue =
    std::variant<bool, std::int64_t, double, std::string, Source, std::vector<std::string>, Paths>;

/// Everything that is known about one option.
struct Declaration {
  std::string name;
  std::string help;
  /// Holds the alternative of the option's type.
  OptionValue type;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
  bool required = false;
  bool budget = false;
  bool executable = false;
  std::function<std::optional<OptionValue>()> get;
  std::function<void(const OptionValue&)> set;

  /// What the option takes, such as "a whole number from 1 to 9".
  [[nodiscard]] std::string expectation() const;
};

template <class T>
using StoredAs = std::conditional_t<
    std::floating_point<T>, double,
    std::conditional_t<std::integral<T> && !std::same_as<T, bool>, std::int64_t,
                       std::conditional_t<std::same_as<T, std::filesystem::path>, Source, T>>>;

/// The double that is written as `value` is: 0.1 for 0.1F, where a cast gives 0.10000000149.
double as_written(float value);

/// A value as a flag would give it.
std::string to_text(const OptionValue& value);

}  // namespace detail

/// The value of an option that names an input file, for a struct that is copied to the GPU.
class InputFile {
 public:
  /// Whether the user gave one.
  explicit operator bool() const { return path_ != nullptr && path_->has_value(); }
  /// Throws InputError if not.
  [[nodiscard]] const std::filesystem::path& path() const;

 private:
  friend class Options;
  const std::optional<std::filesystem::path>* path_ = nullptr;
};

/// Narrows what an option accepts.
class Option {
 public:
  explicit Option(detail::Declaration& declaration) : declaration_(&declaration) {}

  Option& range(double lowest, double highest);
  Option& at_least(double lowest);
  /// For a text, a whole number or each item of a list.
  Option& choices(std::vector<std::string> allowed);
  Option& required();
  /// It only decides when a run ends, so `brood resume` may change it.
  Option& budget();
  /// Its text is run as a command, so a folder that holds it needs the user's consent.
  Option& executable();

 private:
  detail::Declaration* declaration_;
};

class Options {
 public:
  /// Binds `name` to `variable`, whose present value is the default. It may be a bool, a number,
  /// a std::string, a std::filesystem::path to an input file, or a std::vector of either of those.
  /// A Source takes data in memory as well as a file. In a std::optional it has no default; a value
  /// that the owner works out later is recorded.
  template <class T>
  Option add(std::string name, T& variable, std::string help) {
    return bind<T>(std::move(name), variable, std::move(help));
  }
  template <class T>
  Option add(std::string name, std::optional<T>& variable, std::string help) {
    return bind<T>(std::move(name), variable, std::move(help));
  }

  Option add(std::string name, InputFile& file, std::string help) {
    file.path_ = &files_.emplace_back();
    return add(std::move(name), files_.back(), std::move(help));
  }

  /// Calls `declare`, whose options belong to one of a component's modes. Unless `in_mode()`, they
  /// have no value for a config.
  void add_mode(const std::function<bool()>& in_mode, const std::function<void()>& declare);

  /// Sets each variable that `settings` names. Throws InputError for a value that does not fit.
  void apply(const Settings& settings, const std::string& component = {}) const;

  [[nodiscard]] const std::deque<detail::Declaration>& declarations() const {
    return declarations_;
  }

 private:
  template <class T, class Variable>
  Option bind(std::string name, Variable& variable, std::string help) {
    using Stored = detail::StoredAs<T>;
    detail::Declaration& declaration = declare(std::move(name), std::move(help), Stored{});
    if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
      declaration.lowest = static_cast<double>(std::numeric_limits<T>::lowest());
      declaration.highest = static_cast<double>(std::numeric_limits<T>::max());
    }
    declaration.get = [&variable]() -> std::optional<detail::OptionValue> {
      const std::optional<T> value = variable;
      if (!value) return std::nullopt;
      return widen<Stored>(*value);
    };
    declaration.set = [&variable](const detail::OptionValue& value) {
      if constexpr (std::same_as<T, std::filesystem::path>) {
        variable = std::get<Source>(value).file();
      } else {
        variable = static_cast<T>(std::get<Stored>(value));
      }
    };
    return Option(declaration);
  }

  template <class Stored, class T>
  static detail::OptionValue widen(const T& value) {
    if constexpr (std::same_as<T, float>) {
      return detail::as_written(value);
    } else {
      return static_cast<Stored>(value);
    }
  }

  detail::Declaration& declare(std::string name, std::string help, detail::OptionValue type);

  std::deque<detail::Declaration> declarations_;
  std::deque<std::optional<std::filesystem::path>> files_;
};

namespace detail {

/// Gives the options of `group` their values from `settings`.
template <class Group>
void configure(Group& group, const Settings& settings) {
  Options options;
  group.options(options);
  options.apply(settings);
}

template <class Group>
Group read(const Settings& settings) {
  Group group;
  configure(group, settings);
  return group;
}

}  // namespace detail

}  // namespace brood

// Options as facts, apart from the variables that they are bound to.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <brood/options.hpp>
#include <brood/registry.hpp>

namespace brood::experiment {

using detail::read;

struct Declared {
  std::string name;
  std::string help;
  std::string expectation;
  bool is_flag;
  bool is_path;
  bool required;
  bool budget;
  bool executable;
  /// The value when the options were looked at.
  std::optional<detail::OptionValue> value;
  /// Such as "the selection tournament".
  std::string owner;

  /// Null unless its value is an input file, or data in its place.
  [[nodiscard]] const Source* source() const {
    return value ? std::get_if<Source>(&*value) : nullptr;
  }
};

using Declarations = std::vector<Declared>;

Declarations declared(const Options& options, const std::string& owner = {});

/// The options of default-constructed structs.
template <class... Groups>
Declarations declared() {
  std::tuple<Groups...> groups;
  Options options;
  std::apply([&options](auto&... group) { (group.options(options), ...); }, groups);
  return declared(options);
}

Declarations declared(const Registry::Entry& entry);
/// Each option is there twice: by its name, and with its component's before that.
Declarations declared(const Registry& registry);

/// Null if there is none of that name.
const Declared* find(const Declarations& declarations, const std::string& name);
/// Without those that name a component.
std::vector<std::string> names_of(const Declarations& declarations);

/// Those of `first` whose name `second` does not have.
Declarations operator-(Declarations first, const Declarations& second);
Declarations operator+(Declarations first, const Declarations& second);

}  // namespace brood::experiment

#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <brood/component.hpp>
#include <brood/detail/operator_adapters.hpp>
#include <brood/operator.hpp>
#include <brood/problem.hpp>
#include <brood/strategy.hpp>

namespace brood {

/// Components by name. Each type given to it either derives from its kind's class, or is a plain
/// struct with that kind's function for one individual.
class Registry {
 public:
  struct Entry {
    std::string kind;
    std::string name;
    std::string summary;
    /// The name of the space that it works on; empty for any.
    std::string space;
    std::unique_ptr<Component> (*make)();
  };

  template <class T>
  void problem(std::string name, std::string summary = {}) {
    add<T, T>(std::move(name), std::move(summary));
  }
  template <class T>
  void strategy(std::string name, std::string summary = {}) {
    add<T, T>(std::move(name), std::move(summary));
  }
  template <class T>
  void selection(std::string name, std::string summary = {}) {
    add<T, detail::SelectionOf<T>>(std::move(name), std::move(summary));
  }
  template <class T>
  void initialization(std::string name, std::string summary = {}) {
    add<T, detail::InitializationOf<T>>(std::move(name), std::move(summary));
  }
  template <class T>
  void crossover(std::string name, std::string summary = {}) {
    add<T, detail::CrossoverOf<T>>(std::move(name), std::move(summary));
  }
  template <class T>
  void mutation(std::string name, std::string summary = {}) {
    add<T, detail::MutationOf<T>>(std::move(name), std::move(summary));
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// The entry that suits `space`; a strategy or operator with no `name` is the first registered
  /// that does. Throws InputError, with the names that would do, if there is none.
  [[nodiscard]] const Entry& find(std::string_view kind, std::string_view name,
                                  std::string_view space = {}) const;

 private:
  template <class T, class Adapted>
  void add(std::string name, std::string summary) {
    using Made = std::conditional_t<std::derived_from<T, Component>, T, Adapted>;
    std::string space;
    if constexpr (requires { T::Space::kName; }) space = T::Space::kName;
    insert({std::string(Made::kKind), std::move(name), std::move(summary), std::move(space),
            []() -> std::unique_ptr<Component> { return std::make_unique<Made>(); }});
  }
  void insert(Entry entry);

  std::vector<Entry> entries_;
};

/// Makes and owns the components of one search, and remembers the options that they have.
class Assembly {
 public:
  struct Part {
    const Registry::Entry* entry;
    std::unique_ptr<Component> component;
    Options options;
  };

  /// `registry` must outlive the assembly.
  Assembly(const Registry& registry, Settings settings);

  /// Makes the component and sets its options. An empty `name` takes the first that suits `space`
  /// and is set to that one's name.
  template <class Kind>
  Kind& make(std::string& name, const Space& space = {}) {
    return static_cast<Kind&>(make(Kind::kKind, name, space));
  }

  /// Adds values for the options that the user's settings leave open.
  void prefer(const Settings& defaults);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::deque<Part>& parts() const { return parts_; }

 private:
  Component& make(std::string_view kind, std::string& name, const Space& space);

  const Registry* registry_;
  Settings settings_;
  std::deque<Part> parts_;
};

}  // namespace brood

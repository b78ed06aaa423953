#pragma once

#include <concepts>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brood/component.hpp>
#include <brood/detail/operator_adapters.hpp>
#include <brood/detail/problem_adapter.hpp>
#include <brood/operator.hpp>
#include <brood/problem.hpp>
#include <brood/strategy.hpp>

namespace brood {
namespace detail {

template <class T>
concept TakesSeveralObjectives = T::kSeveralObjectives;

/// <brood/environment.hpp> defines it.
template <class T>
struct EnvironmentRegistration;

}  // namespace detail

/// Thrown for a component that has no GPU code, when the context is a GPU's.
class CpuOnlyError : public InputError {
 public:
  using InputError::InputError;
};

/// Thrown for a name that a registry does not have.
class UnknownNameError : public InputError {
 public:
  using InputError::InputError;
};

/// Components by name. Each type given to it either derives from its kind's class, or is a plain
/// struct with that kind's function for one individual. A name that is taken throws InputError.
class Registry {
 public:
  struct Entry {
    std::string kind;
    std::string name;
    std::string summary;
    /// The name of the space that it works on; empty for any.
    std::string space;
    bool cpu_only;
    bool several_objectives;
    std::function<std::unique_ptr<Component>()> make;

    [[nodiscard]] std::string title() const { return "the " + kind + " " + name; }
  };

  template <class T>
  void problem(std::string name, std::string summary = {}) {
    if constexpr (std::derived_from<T, Problem>) {
      add<T>(std::move(name), std::move(summary));
    } else if constexpr (detail::check_problem<T>()) {
      add<detail::ProblemOf<T>>(std::move(name), std::move(summary));
    }
  }
  template <class T>
  void strategy(std::string name, std::string summary = {}) {
    static_assert(std::derived_from<T, Strategy>,
                  "Brood: a strategy must derive from brood::Strategy");
    if constexpr (std::derived_from<T, Strategy>) add<T>(std::move(name), std::move(summary));
  }
  template <class T>
  void selection(std::string name, std::string summary = {}) {
    if constexpr (std::derived_from<T, Selection>) {
      add<T>(std::move(name), std::move(summary));
    } else if constexpr (detail::check_selection<T>()) {
      add<detail::SelectionOf<T>>(std::move(name), std::move(summary));
    }
  }
  template <class T>
  void initialization(std::string name, std::string summary = {}) {
    if constexpr (std::derived_from<T, Initialization>) {
      add<T>(std::move(name), std::move(summary));
    } else if constexpr (detail::check_initialization<T>()) {
      add<detail::InitializationOf<T>, T>(std::move(name), std::move(summary));
    }
  }
  template <class T>
  void crossover(std::string name, std::string summary = {}) {
    if constexpr (std::derived_from<T, Crossover>) {
      add<T>(std::move(name), std::move(summary));
    } else if constexpr (detail::check_crossover<T>()) {
      add<detail::CrossoverOf<T>, T>(std::move(name), std::move(summary));
    }
  }
  template <class T>
  void mutation(std::string name, std::string summary = {}) {
    if constexpr (std::derived_from<T, Mutation>) {
      add<T>(std::move(name), std::move(summary));
    } else if constexpr (detail::check_mutation<T>()) {
      add<detail::MutationOf<T>, T>(std::move(name), std::move(summary));
    }
  }

  template <class T>
  void environment(std::string name, std::string summary = {}) {
    using Registration = detail::EnvironmentRegistration<T>;
    constexpr bool kDefined = requires { Registration::kValid; };
    static_assert(kDefined, "Brood: an environment needs #include <brood/environment.hpp>");
    if constexpr (requires { requires Registration::kValid; }) {
      add<typename Registration::Made>(std::move(name), std::move(summary));
    }
  }

  /// For a component whose constructor takes arguments.
  void insert(Entry entry);

  /// Adds what a plugin's BROOD_PLUGIN registers, or nothing if that throws InputError. `file` is a
  /// library, or a source that is compiled once and cached.
  void load(const std::filesystem::path& file);
  /// The files loaded so far.
  [[nodiscard]] const std::vector<std::filesystem::path>& plugins() const { return plugins_; }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// The entry that suits `space`; a strategy or operator with no `name` is the first registered
  /// that does. Throws InputError, with the names that would do, if there is none.
  [[nodiscard]] const Entry& find(std::string_view kind, std::string_view name,
                                  const Space& space = {}) const;

 private:
  template <class Made>
  static std::unique_ptr<Component> construct() {
    return std::make_unique<Made>();
  }

  template <class Made, class Declared = Made>
  void add(std::string name, std::string summary) {
    static_assert(!std::is_abstract_v<Made>,
                  "Brood: the class must override each pure virtual function of its kind");
    std::string space;
    if constexpr (requires { Declared::Space::kName; }) space = Declared::Space::kName;
    if constexpr (!std::is_abstract_v<Made>) {
      insert({std::string(Made::kKind), std::move(name), std::move(summary), std::move(space),
              Made::kCpuOnly, detail::TakesSeveralObjectives<Made>, construct<Made>});
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::filesystem::path> plugins_;
};

/// The built-in strategies and operators. The library brood::operators defines it.
const Registry& builtin_operators();

/// Where a search gets its problem: a name in a registry, or an object.
class ProblemSource {
 public:
  /// What runs and their folders call a problem that was given as an object.
  static constexpr std::string_view kCustom = "custom";

  // NOLINTBEGIN(google-explicit-constructor): a name or a problem is passed as it is
  ProblemSource(std::string name) : name_(std::move(name)) {}
  ProblemSource(const char* name) : name_(name) {}
  /// A plain struct with `space()` and `fitness()`, as a plugin would register. It may hold any
  /// data; each island gets a copy.
  template <detail::HasSpace T>
  ProblemSource(T problem) {
    if constexpr (detail::check_problem<T, true>()) {
      *this = ProblemSource([problem = std::move(problem)] {
        return std::make_unique<detail::ProblemOf<T>>(problem);
      });
    }
  }
  /// A function that returns a std::unique_ptr to a class derived from Problem.
  template <std::invocable Make>
  ProblemSource(Make make)
      : name_(kCustom),
        entry_({std::string(Problem::kKind), name_, "", "",
                std::invoke_result_t<Make>::element_type::kCpuOnly, false, std::move(make)}) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Registry::Entry& entry(const Registry& registry) const {
    return entry_ ? *entry_ : registry.find(Problem::kKind, name_);
  }

 private:
  std::string name_;
  std::optional<Registry::Entry> entry_;
};

/// Makes and owns the components of one search, and remembers the options that they have.
class Assembly {
 public:
  struct Part {
    std::string name;
    /// Such as "the selection tournament".
    std::string title;
    std::unique_ptr<Component> component;
    Options options;
  };

  /// `registry` must outlive the assembly.
  Assembly(const Context& context, const Registry& registry, Settings settings);

  /// Makes the component and sets its options. An empty `name` takes the first that suits `space`
  /// and is set to that one's name.
  template <class Kind>
  Kind& make(std::string& name, const Space& space = {}) {
    return static_cast<Kind&>(make(Kind::kKind, name, space));
  }

  Problem& make(const ProblemSource& problem) {
    return static_cast<Problem&>(make(problem.entry(*registry_)));
  }

  /// Adds values for the options that the user's settings leave open.
  void prefer(const Settings& defaults);
  /// Sets the options of one of its parts again, after prefer().
  void configure(const Component& component);
  /// The settings as that part sees them: its own under the names of its options.
  [[nodiscard]] Settings settings_of(const Component& component) const;

  /// Keeps a line for the user, such as what a reader left out. A component may call it for as long
  /// as it lives. The same line is kept once.
  void note(std::string line);
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] const Registry& registry() const { return *registry_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::deque<Part>& parts() const { return parts_; }

 private:
  Component& make(std::string_view kind, std::string& name, const Space& space);
  Component& make(const Registry::Entry& entry);
  [[nodiscard]] const Part& part_of(const Component& component) const;
  void check_shared_names(const Part& latest);

  bool on_gpu_;
  const Registry* registry_;
  Settings settings_;
  std::vector<std::string> notes_;
  std::deque<Part> parts_;
};

}  // namespace brood

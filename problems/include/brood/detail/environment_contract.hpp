// What a plain struct must have to be an environment.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <utility>

#include <brood/detail/contracts.hpp>
#include <brood/transition.hpp>

namespace brood::detail {

template <class T>
concept Resets = requires(const T env, Rng& rng) {
  { env.reset(rng) } -> std::same_as<typename T::State>;
};

template <class T>
using ObservationOf = decltype(std::declval<const T&>().observe(std::declval<typename T::State>()));
template <class T>
inline constexpr auto kObservations = static_cast<std::uint32_t>(ObservationOf<T>{}.size());
template <class T>
concept Observes = requires(const T env, const typename T::State state) {
  { env.observe(state)[0] } -> std::convertible_to<float>;
  requires decltype(env.observe(state)){}.size() > 0;
};

/// Of the environment that stands for a Simulator. Its states say when an episode is cut off.
template <class T>
concept SizedAtRunTime = T::kSizedAtRunTime;

template <class T>
BROOD_HD constexpr int observation_count([[maybe_unused]] const T& env) {
  if constexpr (SizedAtRunTime<T>) {
    return env.observations();
  } else {
    return kObservations<T>;
  }
}
template <class T>
BROOD_HD constexpr int action_count([[maybe_unused]] const T& env) {
  if constexpr (SizedAtRunTime<T>) {
    return env.actions();
  } else {
    return T::kActions;
  }
}

// The extra argument of a step is Rng& if chance has a part in it.
// A step that takes its state by value would never move it.
template <class T, class Action, class... Extra>
concept StepsWith = requires(const T env, typename T::State state, Action action, Extra... extra) {
  { env.step(state, action, extra...) } -> std::same_as<Transition>;
  requires !requires { env.step(std::move(state), action, extra...); };
};
template <class T, class Action>
concept Takes = StepsWith<T, Action> || StepsWith<T, Action, Rng&>;

/// Unlike an int, it does not fit a step that wants a float.
struct AnyWholeNumber {
  template <std::integral Whole>
  operator Whole() const;  // NOLINT(google-explicit-constructor)
};

template <class T>
using Controls = std::array<float, T::kActions>;
template <class T>
concept Continuous = Takes<T, Controls<T>>;

template <class T>
consteval bool check_environment() {
  constexpr bool kSized = requires(const T env) {
    requires T::kActions > 0;
    { env.max_steps } -> std::convertible_to<int>;
  };
  static_assert(kSized,
                "Brood: an environment needs 'static constexpr int kActions' and 'int max_steps'");
  static_assert(!kSized || Resets<T>,
                "Brood: an environment needs a 'struct State' and 'BROOD_HD State "
                "reset(brood::Rng&) const'");
  if constexpr (kSized && Resets<T>) {
    constexpr bool kSteps = Takes<T, AnyWholeNumber> || Continuous<T>;
    static_assert(Observes<T>,
                  "Brood: an environment needs 'BROOD_HD std::array<float, N> observe(const "
                  "State&) const'");
    static_assert(kSteps,
                  "Brood: an environment needs 'BROOD_HD brood::Transition step(State&, action) "
                  "const'. The action is an int, or a std::array<float, kActions>");
    if constexpr (Observes<T> && kSteps) return check_struct<T>();
  }
  return false;
}

}  // namespace brood::detail

// Turns a plain struct into an Environment, with its kernels.
#pragma once

#include <memory>
#include <optional>

#include <brood/data.hpp>
#include <brood/detail/adapter.hpp>
#include <brood/detail/cpu_rollouts.hpp>
#include <brood/detail/dqn_adapter.hpp>
#include <brood/detail/environment.hpp>
#include <brood/detail/monte_carlo_adapter.hpp>

#ifdef __CUDACC__
#include <brood/detail/gpu_rollouts.cuh>
#endif

namespace brood::detail {
inline namespace BROOD_COMPILER_NAMESPACE {

/// Has the kernels in which networks play, and none for learners.
template <class Env>
class RolloutEnvironmentOf : public Adapter<Environment, Env> {
 public:
  RolloutEnvironmentOf() = default;
  explicit RolloutEnvironmentOf(const Env& env) { this->plain_ = env; }

  Environment::Traits setup(Context& context) override {
    Env& env = this->plain_;
    data_.emplace(context);
    if constexpr (requires { env.setup(*data_); }) env.setup(*data_);
    if (env.max_steps < 1) throw InputError("an environment's max_steps must be at least 1");

    Environment::Traits traits{.observations = kObservations<Env>, .actions = Env::kActions};
    if constexpr (requires { env.scales(); }) {
      for (const float scale : env.scales()) traits.scales.push_back(scale);
    }
    traits.action.continuous = Continuous<Env>;
    if constexpr (Continuous<Env> && requires { env.action_limit; })
      traits.action.limit = env.action_limit;
    if constexpr (requires { env.threshold; }) traits.threshold = env.threshold;
    if constexpr (requires { env.defaults(); }) traits.defaults = env.defaults();
    return traits;
  }

  void play(Context& context, const Rollouts& rollouts) override {
#ifdef __CUDACC__
    if (context.on_gpu()) return play_on_gpu(context, this->plain_, rollouts);
#endif
    try {
      play_on_cpu(context, this->plain_, rollouts);
    } catch (...) {
      rethrow_as_failure("the environment", "in an episode");
    }
  }

  Trace trace(const Trace::Policy& policy, Rng rng) override {
    const Env& env = this->plain_;
    Trace trace;
    Episode<Env> episode(env, rng);
    for (bool alive = true; alive && episode.steps < Trace::kMaxSteps;) {
      const auto seen = episode.inputs(env);
      for (std::uint32_t i = 0; i < kObservations<Env>; ++i) trace.inputs.push_back(seen(i));
      const std::vector<float> outputs = policy(trace.inputs);
      episode.total = 0;
      alive = episode.advance(env, Outputs{outputs.data()});
      trace.rewards.push_back(static_cast<float>(episode.total));
    }
    return trace;
  }

 private:
  struct Outputs {
    const float* values;
    BROOD_HD float operator()(std::uint32_t index) const { return values[index]; }
  };

  std::optional<Data> data_;
};

template <class Env>
class EnvironmentOf final : public RolloutEnvironmentOf<Env> {
 public:
  std::unique_ptr<DqnKernels> dqn() override {
    if constexpr (kSuitsDqn<Env>) return std::make_unique<DqnOf<Env>>(this->plain_);
    return nullptr;
  }
  std::unique_ptr<MonteCarloKernels> monte_carlo() override {
    if constexpr (NumbersItsStates<Env>) return std::make_unique<MonteCarloOf<Env>>(this->plain_);
    return nullptr;
  }
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail

// Instantiates Monte Carlo control for an environment.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include <brood/detail/agent.hpp>
#include <brood/launch.hpp>

#ifdef __CUDACC_RDC__
#include <brood/detail/gpu_async_sharing.cuh>
#endif

namespace brood::detail {

template <class Env>
concept NumbersItsStates =
    !Continuous<Env> && requires(const Env env, const typename Env::State state) {
      { env.states() } -> std::integral;
      { env.number(state) } -> std::integral;
    };

/// The GPU's kernels for sharing without rounds. They may come from another source, so that only it
/// needs relocatable device code.
template <class Env>
struct AsyncKernels {
  void (*reserve)(Context& context, std::size_t launches) = nullptr;
  void (*play)(Context& context, const Env& env, const Round& round) = nullptr;
};

inline namespace BROOD_COMPILER_NAMESPACE {

template <class Env>
class MonteCarloOf final : public MonteCarloKernels {
 public:
  explicit MonteCarloOf(const Env& env, AsyncKernels<Env> async = {}) : env_(env), async_(async) {
#ifdef __CUDACC_RDC__
    async_ = {GpuAsyncSharing<Env>::reserve, GpuAsyncSharing<Env>::play};
#endif
  }

  [[nodiscard]] Traits traits() const override {
    return {static_cast<std::int64_t>(env_.states()), env_.max_steps, StartsAnywhere<Env>};
  }

  void allow_async(Context& context, std::size_t episodes) override {
    if (!context.on_gpu()) return;
    require(async_.play != nullptr,
            "on a GPU, only --sharing sync works in this environment; for the others, give "
            "brood_add_plugin() ASYNC_SHARING");
    async_.reserve(context, 2 * episodes);
  }

  void play(Context& context, const Round& round) override {
    if (context.on_gpu() && round.sharing != Sharing::sync)
      return async_.play(context, env_, round);
    launch(context, std::min(round.trajectories.slots, round.episodes), PlaySlot<Env>{env_, round});
  }

  void play(Context& context, const GreedyEpisodes& episodes) override {
    launch(context, episodes.returns.flat().size(), PlayGreedily<Env>{env_, episodes});
  }

 private:
  /// As for_each(), but the CPU has so few slots that it must split down to one.
  template <class Body>
  static void launch(Context& context, std::size_t count, const Body& body) {
    if (context.on_gpu()) return launch_on_gpu<false>(context, count, body);
    try {
      Engine::parallel_for(context, count, 1, [&body](std::size_t i, std::size_t end) {
        for (; i < end; ++i) body(i);
      });
    } catch (...) {
      rethrow_as_failure("the environment", "in an episode");
    }
  }

  Env env_;
  AsyncKernels<Env> async_;
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail

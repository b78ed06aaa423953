// Instantiates DQN for an environment.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <brood/detail/cpu_q_networks.hpp>
#include <brood/detail/dqn_learner.hpp>
#include <brood/detail/fixed_learner.hpp>
#include <brood/launch.hpp>

#ifdef __CUDACC__
#include <brood/detail/gpu_dqn.cuh>
#endif

namespace brood::detail {

/// A block's shared memory holds three states.
template <class Env>
inline constexpr bool kSuitsDqn =
    !Continuous<Env> && Env::kActions <= kMaxDqnActions && sizeof(typename Env::State) <= 8192;

/// On the CPU a learner has one thread.
struct CpuLearnerSchedule : CpuQNetworks {
  explicit CpuLearnerSchedule(const QShape& shape) : CpuQNetworks(shape), batch_(shape.batch) {}

  static int size() { return 1; }
  [[nodiscard]] int batch() const { return batch_; }
  static int first_sample() { return 0; }
  static bool leads() { return true; }
  static void meet() {}
  static void sync() {}
  template <class Body>
  static void alone(Body body) {
    body();
  }
  template <class Body>
  void each(int count, Body body) const {
    with_simd(simd_, [&](auto /*bytes*/) {
      for (int i = 0; i < count; ++i) body(i);
    });
  }
  template <class Body>
  void each_on_the_side(int count, Body body) const {
    each(count, body);
  }
  template <class Meanwhile>
  void backward(bool /*clips*/, Meanwhile meanwhile) {
    meanwhile();
    CpuQNetworks::backward();
  }

 private:
  int batch_;
  Simd simd_ = usable_simd();
};

template <class Env>
void train_on_cpu([[maybe_unused]] const Env& env, [[maybe_unused]] const DqnJob& job,
                  [[maybe_unused]] std::size_t index) {
#ifndef __CUDA_ARCH__  // nvcc would make device code of the learner, with the host's schedule.
  if (job.device != nullptr) {
    const FixedSettings settings = job.fixed_settings(index);
    DeviceTrainer trainer(*job.device, settings, job.settings.capacity);
    return train_fixed(Team(), env, job, index, trainer);
  }
  if (job.settings.fixed_point) return IntegerTraining<Env>{env, job}(Team(), index);
  CpuLearnerSchedule schedule(job.settings.shape);
  const auto board = std::make_unique<LearnerScratch<Env>>();
  std::vector<Sample> samples(job.settings.shape.batch);
  schedule.load(job.weights(index));
  DqnLearner(env, job, index, schedule, *board, samples.data()).train();
  schedule.store(job.weights(index));
#endif
}

inline namespace BROOD_COMPILER_NAMESPACE {

template <class Env>
class DqnOf final : public DqnKernels {
 public:
  explicit DqnOf(const Env& env) : env_(env) {}

  [[nodiscard]] std::size_t state_bytes(const DqnSettings& /*settings*/) const override {
    return sizeof(typename Env::State);
  }
  [[nodiscard]] std::size_t record_bytes(bool stored) const override {
    return stored ? sizeof(Record<StoredInputs<Env>>) : sizeof(Record<typename Env::State>);
  }

  void reserve([[maybe_unused]] Context& context, [[maybe_unused]] const DqnSettings& settings,
               [[maybe_unused]] std::size_t learners) override {
#ifdef __CUDACC__
    if (context.on_gpu() && !settings.fixed_point) gpu_.reserve(context, settings, learners);
#endif
  }

  void train(Context& context, const DqnJob& job) override {
#ifdef __CUDACC__
    if (context.on_gpu() && job.settings.fixed_point)
      return launch_on_gpu<true>(context, job.learners(), IntegerTraining<Env>{env_, job});
    if (context.on_gpu()) return gpu_.train(context, env_, job);
#endif
    try {
      const auto train_some = [&](std::size_t i, std::size_t end) {
        for (; i < end; ++i) train_on_cpu(env_, job, i);
      };
      // Learners take turns at a device.
      if (job.device != nullptr) return train_some(0, job.learners());
      Engine::parallel_for(context, job.learners(), 1, train_some);
    } catch (...) {
      rethrow_as_failure("the environment", "in training");
    }
  }

 private:
  Env env_;
#ifdef __CUDACC__
  GpuDqn<Env> gpu_;
#endif
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail

// The GPU's schedule for DQN. A block takes a learner through a whole generation.
// Its last thread plays the environment, while other warps are in the backward pass.
#pragma once

#include <algorithm>
#include <cstddef>

#include <brood/detail/dqn_learner.hpp>
#include <brood/detail/gpu_q_networks.cuh>

namespace brood::detail {

template <class Layout>
struct GpuLearnerSchedule : GpuQNetworks<Layout> {
  using GpuQNetworks<Layout>::GpuQNetworks;

  __device__ static int size() { return kLearnerThreads; }
  __device__ static void sync() { __syncthreads(); }
  template <class Body>
  __device__ static void alone(Body body) {
    if (threadIdx.x == kLearnerThreads - 1) body();
  }
  template <class Body>
  __device__ static void each(int count, Body body) {
    for (auto i = static_cast<int>(threadIdx.x); i < count; i += kLearnerThreads) body(i);
  }
  /// Starts from the last warp but one, since the first warps compute tiles and the last steps the
  /// environment.
  template <class Body>
  __device__ static void each_on_the_side(int count, Body body) {
    constexpr int kThreads = kLearnerThreads - kWarpThreads;
    for (int i = kThreads - 1 - static_cast<int>(threadIdx.x); i >= 0 && i < count; i += kThreads)
      body(i);
  }
};

/// The default network and batch, all in shared memory. They have a kernel of their own.
template <class Env>
constexpr GpuQLayout default_q_layout() {
  constexpr int kHidden = 64;
  const QShape shape{.layers = {{{kObservations<Env>, kHidden, Activation::relu},
                                 {kHidden, kHidden, Activation::relu},
                                 {kHidden, Env::kActions}}},
                     .count = 3,
                     .batch = 32};
  return {shape, true, ~std::size_t{0}};
}

template <class Env>
struct DefaultLayout {
  __device__ const GpuQLayout* operator->() const {
    static constexpr GpuQLayout kLayout = default_q_layout<Env>();
    return &kLayout;
  }
};

template <class Env, class Layout>
__device__ __forceinline__ void train_learner(const Env& env, const DqnJob& job, std::size_t i,
                                              Layout layout, float* workspace, bool tf32) {
  extern __shared__ __align__(128) float learner_arrays[];
  // As bytes, since a user's state may have a constructor.
  alignas(LearnerScratch<Env>) __shared__ std::byte board[sizeof(LearnerScratch<Env>)];
  auto* samples = reinterpret_cast<Sample*>(learner_arrays + layout->shared_floats);
  __shared__ float squares[kLearnerWarps];
  GpuLearnerSchedule<Layout> schedule(layout, {learner_arrays, workspace, squares},
                                      job.acting.width > 0, tf32);
  schedule.load(job.settings.shape, job.weights(i));
  DqnLearner(env, job, i, schedule, *reinterpret_cast<LearnerScratch<Env>*>(board), samples)
      .train();
  schedule.store(job.settings.shape, job.weights(i));
}

template <class Env>
__global__ void __launch_bounds__(kLearnerThreads, 1)
    train_default(const __grid_constant__ Env env, const __grid_constant__ DqnJob job) {
  train_learner(env, job, blockIdx.x, DefaultLayout<Env>(), nullptr, true);
}

template <class Env>
__global__ void __launch_bounds__(kLearnerThreads, 1)
    train_any(const __grid_constant__ Env env, const __grid_constant__ DqnJob job,
              const __grid_constant__ GpuQLayout layout, float* workspace) {
  float* own = workspace + blockIdx.x * layout.global_floats;
  for (std::size_t i = blockIdx.x; i < job.learners(); i += gridDim.x)
    train_learner(env, job, i, &layout, own, job.settings.tf32);
}

template <class Env>
class GpuDqn {
 public:
  void reserve(Context& context, const DqnSettings& settings, std::size_t learners) {
    if constexpr (kHasDefault) {
      is_default_ =
          settings.tf32 && is_default(settings.shape) &&
          kDefault.shared_floats <= open_room(context, train_default<Env>, kDefault.batch);
    }
    layout_ = is_default_ ? kDefault
                          : GpuQLayout(settings.shape, settings.act_every > 1,
                                       open_room(context, train_any<Env>, settings.shape.batch));
    blocks_ = static_cast<unsigned>(
        std::min<std::size_t>(learners, attribute_of(context, cudaDevAttrMultiProcessorCount)));
    workspace_ = Buffer<float>(context, blocks_ * layout_.global_floats);
  }

  void train(Context& context, const Env& env, const DqnJob& job) {
    const std::size_t bytes =
        layout_.shared_floats * sizeof(float) + layout_.batch * sizeof(Sample);
    if (!is_default_) {
      train_any<<<blocks_, kLearnerThreads, bytes, stream_of(context)>>>(env, job, layout_,
                                                                         workspace_.span().data());
    } else if constexpr (kHasDefault) {
      // It needs no workspace, so each learner has a block, and faster processors take more.
      train_default<<<static_cast<unsigned>(job.learners()), kLearnerThreads, bytes,
                      stream_of(context)>>>(env, job);
    }
    check(cudaGetLastError(), "launching DQN");
  }

 private:
  static constexpr GpuQLayout kDefault = default_q_layout<Env>();
  /// No GPU so far has more shared memory for a block.
  static constexpr bool kHasDefault =
      kDefault.shared_floats * sizeof(float) <= std::size_t{227} * 1024;

  static bool is_default(const QShape& shape) {
    const auto same = [](const QShape::Layer& given, const GpuQLayout::Layer& usual) {
      return given.outputs == usual.outputs && given.activation == usual.activation;
    };
    return shape.batch == kDefault.batch &&
           std::equal(shape.layers.begin(), shape.layers.end(), kDefault.layers.begin(), same);
  }

  /// Lets `kernel` have all of a block's shared memory, and returns how many floats a batch's
  /// samples leave.
  template <class Kernel>
  static std::size_t open_room(Context& context, Kernel kernel, int batch) {
    return (open_shared_memory(context, kernel) - batch * sizeof(Sample)) / sizeof(float);
  }

  bool is_default_ = false;
  GpuQLayout layout_;
  unsigned blocks_ = 0;
  Buffer<float> workspace_;
};

}  // namespace brood::detail

// The GPU's schedule for DQN. A team of blocks takes a learner through a whole generation. Each
// block's last thread plays the environment, while other warps are in the backward pass.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/detail/dqn_learner.hpp>
#include <brood/detail/gpu_q_networks.cuh>

namespace brood::detail {

struct GpuLearnerSchedule : GpuQNetworks {
  using GpuQNetworks::GpuQNetworks;

  __device__ static void sync() { __syncthreads(); }
  template <class Body>
  __device__ static void alone(Body body) {
    if (threadIdx.x == blockDim.x - 1) body();
  }
  template <class Body>
  __device__ static void each(int count, Body body) {
#pragma unroll 1
    for (auto i = static_cast<int>(threadIdx.x); i < count; i += size()) body(i);
  }
  template <class Body>
  __device__ void each_on_the_side(int count, Body body) const {
    if (static_cast<int>(threadIdx.x / kWarpThreads) != layout().team.backward_warps()) return;
#pragma unroll 1
    for (auto i = static_cast<int>(Team().rank()); i < count; i += kWarpThreads) body(i);
  }
};

template <class Env>
__global__ void __launch_bounds__(QTeam::kMaxWarps* kWarpThreads, 1)
    train_learners(const __grid_constant__ Env env, const __grid_constant__ DqnJob job,
                   const __grid_constant__ GpuQProgram program) {
  static_assert(sizeof(Sample) == kQuadBytes, "a layout leaves a quad for each sample");
  extern __shared__ __align__(128) Quad learner_arrays[];
  // As bytes, since a user's state may have a constructor.
  alignas(LearnerScratch<Env>) __shared__ std::byte board[sizeof(LearnerScratch<Env>)];
  __shared__ GpuQScratch scratch;
  GpuLearnerSchedule schedule(program, learner_arrays, scratch);
  const unsigned blocks = program.layout.team.blocks();
  for (std::size_t i = blockIdx.x / blocks; i < job.learners(); i += gridDim.x / blocks) {
    schedule.load(job.settings.shape, job.weights(i));
    DqnLearner(env, job, i, schedule, *reinterpret_cast<LearnerScratch<Env>*>(board),
               reinterpret_cast<Sample*>(learner_arrays))
        .train();
    schedule.store(job.settings.shape, job.weights(i));
  }
}

template <class Env>
class GpuDqn {
 public:
  static QTask task(Context& context, const DqnSettings& settings, std::size_t learners) {
    constexpr int kFirstWithTf32 = 80;
    const int room = static_cast<int>(open_shared_memory(context, train_learners<Env>));
    const int shared = attribute_of(context, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    cudaFuncAttributes kernel{};
    check(cudaFuncGetAttributes(&kernel, train_learners<Env>), "reading a kernel's needs");
    return {.shape = settings.shape,
            .needs = {.acting = settings.act_every > 1,
                      .choice = settings.double_q,
                      .tf32 = settings.tf32 && kernel.ptxVersion >= kFirstWithTf32},
            .learners = learners,
            .hardware = {.processors = attribute_of(context, cudaDevAttrMultiProcessorCount),
                         .shared_bytes = shared,
                         .block_bytes = shared - room,
                         .cache_bytes = static_cast<std::size_t>(
                             attribute_of(context, cudaDevAttrL2CacheSize))}};
  }

  void reserve(Context& context, const DqnSettings& settings, std::size_t learners) {
    const QTask own = task(context, settings, learners);
    reserve(context, own.compile(own.best_team()), learners);
  }

  void reserve(Context& context, const QProgram& program, std::size_t learners) {
    const GpuQLayout& layout = program.layout;
    const std::size_t blocks = layout.team.blocks();
    threads_ = layout.team.warps * kWarpThreads;
    shared_bytes_ = layout.shared_quads * sizeof(Quad);
    const std::size_t teams = std::min(
        learners, resident_blocks(context, train_learners<Env>, threads_, shared_bytes_) / blocks);
    blocks_ = static_cast<unsigned>(teams * blocks);
    starts_ = Buffer<QStarts>(context, program.starts);
    jobs_ = Buffer<QJob>(context, program.jobs);
    mailboxes_ = Buffer<Quad>(context, teams * 2 * program.mailbox_quads);
    workspaces_ = Buffer<Quad>(context, teams * blocks * layout.workspace_quads);
    program_ = {.layout = layout,
                .starts = starts_.span().data(),
                .jobs = jobs_.span().data(),
                .block_jobs = program.block_jobs,
                .jobs_place = program.jobs_place,
                .mailbox_quads = program.mailbox_quads,
                .mailboxes = mailboxes_.span().data(),
                .workspaces = workspaces_.span().data()};
  }

  void train(Context& context, Env env, DqnJob job) {
    check(
        cudaMemsetAsync(program_.mailboxes, 0, mailboxes_.span().size_bytes(), stream_of(context)),
        "launching DQN");
    std::array<void*, 3> arguments{&env, &job, &program_};
    // A cooperative launch promises that all blocks are resident.
    check(cudaLaunchCooperativeKernel(train_learners<Env>, blocks_, threads_, arguments.data(),
                                      shared_bytes_, stream_of(context)),
          "launching DQN");
  }

 private:
  GpuQProgram program_{};
  unsigned blocks_ = 0;
  unsigned threads_ = 0;
  std::size_t shared_bytes_ = 0;
  Buffer<QStarts> starts_;
  Buffer<QJob> jobs_;
  Buffer<Quad> mailboxes_;
  Buffer<Quad> workspaces_;
};

}  // namespace brood::detail

// The GPU's schedule for batches. A block runs one network on a tile of 32 cases, a case to a lane,
// so a warp reads each weight once for all of them. The warps share out each layer's neurons. The
// values live in shared memory or, if they do not fit, in a part of `spill`.
#include <brood/detail/network_schedules.cuh>

#include "batch.hpp"
#include "gpu_integer_stage.cuh"

namespace brood::detail {
namespace networks {

// `kTensorCores` makes a separate kernel, since that code takes registers which float networks
// need.
template <bool kSpilled, bool kTensorCores>
__global__ void __launch_bounds__(8 * kWarpThreads, kTensorCores ? 3 : 4)
    run_tiles(const __grid_constant__ NetworkPlan plan, const __grid_constant__ NetworkBatch batch,
              std::uint32_t* spill) {
  std::uint32_t* words =
      kSpilled ? spill + std::size_t{blockIdx.x} * plan.value_words * kTileLanes : shared_words();
  const std::size_t tiles = batch.tiles();
  for (std::size_t job = blockIdx.x; job < batch.genomes.count * tiles; job += gridDim.x) {
    const std::size_t network = job / tiles;
    const std::size_t tile = job % tiles;
    const std::size_t sequence = tile * kTileLanes + threadIdx.x;
    const std::uint32_t* genome = batch.genomes[network].data();
    const auto run = network_run<Scalar, WarpSchedule>(plan, genome, Strided{words + threadIdx.x});
    run.forget();
    for (std::size_t step = 0; step < batch.steps; ++step) {
      run.take_input_words(Strided{&batch.input_words[tile * batch.steps + step][threadIdx.x]});
      run.step([&](const NetworkPlan::Stage& stage) {
        const bool fits = kTensorCores && IntegerTile::kPossible && is_integer(plan, stage);
        if (fits) fill_integer_stage(plan, stage, genome, words);
        return fits;
      });
      if (sequence >= batch.sequences) continue;
      const std::span outputs = batch.output(network, sequence, step);
      for (std::uint32_t i = threadIdx.y; i < outputs.size(); i += blockDim.y)
        outputs[i] = run.output(i);
    }
  }
}

auto kernel_for(const NetworkPlan& plan) {
  const auto whole = [&plan](const NetworkPlan::Stage& stage) { return is_integer(plan, stage); };
  return std::ranges::any_of(plan.stages, whole) ? run_tiles<false, true> : run_tiles<false, false>;
}

}  // namespace networks

void run_on_gpu(Context& context, const NetworkPlan& plan, const NetworkBatch& batch,
                Buffer<std::uint32_t>& spill) {
  constexpr std::size_t kMaxSpillWords = std::size_t{64} << 20U;
  const std::size_t words = std::size_t{plan.value_words} * kTileLanes;
  const auto in_shared_memory = networks::kernel_for(plan);
  const bool spilled =
      words * sizeof(std::uint32_t) > open_shared_memory(context, in_shared_memory);
  const std::size_t shared_bytes = spilled ? 0 : words * sizeof(std::uint32_t);
  const auto kernel = spilled ? networks::run_tiles<true, false> : in_shared_memory;

  const dim3 threads(kTileLanes, warps_for(plan));
  std::size_t blocks =
      std::min(resident_blocks(context, kernel, threads.x * threads.y, shared_bytes),
               batch.genomes.count * batch.tiles());
  if (spilled) {
    blocks = std::min(blocks, kMaxSpillWords / words);
    if (spill.size() < blocks * words) spill = Buffer<std::uint32_t>(context, blocks * words);
  }
  kernel<<<static_cast<unsigned>(blocks), threads, shared_bytes, stream_of(context)>>>(
      plan, batch, spill.span().data());
  check(cudaGetLastError(), "launching the networks");
}

}  // namespace brood::detail

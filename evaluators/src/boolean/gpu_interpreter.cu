// The GPU's schedule: a thread translates each program, then gpu_kernel.cuh runs them.
#include <algorithm>
#include <numeric>

#include "gpu_kernel.cuh"
#include "translator.hpp"

namespace brood::detail {
namespace gpu {

constexpr std::size_t kTranslators = 64;

// A thread translates each program. The threads' operand stacks are interleaved in shared memory.
__global__ void __launch_bounds__(kTranslators)
    translate_programs(const __grid_constant__ Programs space, Rows<const Node> genomes,
                       Rows<Instruction> code, std::uint64_t* executed_nodes) {
  const std::size_t i = blockIdx.x * kTranslators + threadIdx.x;
  std::uint16_t* operands = reinterpret_cast<std::uint16_t*>(shared_memory) + threadIdx.x;
  std::uint64_t executed = 0;
  if (i < genomes.count) {
    executed = translate<kTranslators>(space, genomes[i], code[i].data(), operands).executed;
  }
  executed = Team().sum(executed);
  if (Team().rank() == 0) atomic_add(*executed_nodes, executed);
}

class Interpreter final : public BooleanInterpreter {
 public:
  Interpreter(Context& context, const Programs& space, std::size_t batch)
      : context_(&context), space_(space), limits_(space) {
    processors_ = attribute_of(context, cudaDevAttrMultiProcessorCount);
    shared_bytes_ = attribute_of(context, cudaDevAttrMaxSharedMemoryPerBlockOptin) - kReservedBytes;

    // A warp reads whole lines of code, and one instruction beyond.
    code_width_ = ceil_div<std::size_t>(limits_.instructions, kLine) * kLine;
    const std::size_t fitting = kCodeBytes / (code_width_ * sizeof(Instruction));
    chunk_ = std::max<std::size_t>(1, std::min(batch, fitting));
    code_ = Buffer<Instruction>(context, chunk_ * code_width_ + 2 * kLine);
    const std::size_t warps =
        processors_ * std::clamp<std::size_t>(batch / processors_, 2, kMostWarps);
    const std::size_t spill_bytes = warps * (limits_.rows - space.inputs) * row_bytes(8);
    spill_ =
        Buffer<std::uint32_t>(context, std::min(spill_bytes, kSpillBytes) / sizeof(std::uint32_t));
  }

  void run(const BooleanBatch& batch) override {
    // Translating in chunks bounds the memory for code. A chunk holds whole cohorts where it can.
    const std::size_t chunk = batch.cohort < chunk_ ? chunk_ / batch.cohort * batch.cohort : chunk_;
    for (std::size_t first = 0; first < batch.genomes.count; first += chunk) {
      const std::size_t count = std::min(chunk, batch.genomes.count - first);
      translate_chunk(batch.genomes.slice(first, count), batch.executed_nodes);
      const std::uint32_t words = words_per_lane(batch.cases);
      if (words == 8) launch<8>(batch, first, count);
      if (words == 4) launch<4>(batch, first, count);
      if (words == 2) launch<2>(batch, first, count);
    }
  }

 private:
  static constexpr std::size_t kCodeBytes = std::size_t{272} << 20U;
  static constexpr std::size_t kSpillBytes = std::size_t{256} << 20U;
  /// The driver's share of a block's shared memory, and the kernel's static part.
  static constexpr std::uint32_t kReservedBytes = 1024 + (kZeroUnits + 1) * 16;

  void translate_chunk(Rows<const Node> genomes, std::uint64_t* executed_nodes) {
    const auto blocks = static_cast<unsigned>(ceil_div(genomes.count, kTranslators));
    const std::size_t bytes = kTranslators * limits_.operands * sizeof(std::uint16_t);
    translate_programs<<<blocks, kTranslators, bytes, stream_of(*context_)>>>(
        space_, genomes, {code_.span().data(), genomes.count, code_width_}, executed_nodes);
    check(cudaGetLastError(), "launching the Boolean translator");
  }

  /// Rows that few evolved programs exceed.
  [[nodiscard]] std::uint32_t usual_temporaries() const {
    const std::uint32_t usual = 8 + space_.adfs * (space_.adf_arguments + 3);
    return std::min(usual, limits_.rows - space_.inputs);
  }

  /// Warps that fit beside the inputs.
  [[nodiscard]] std::uint32_t fitting_warps(std::uint32_t words, std::uint32_t inputs,
                                            std::uint32_t bytes) const {
    const std::uint32_t row = row_bytes(words);
    if (inputs * row >= bytes) return 0;
    return (bytes - inputs * row) / (usual_temporaries() * row + kCacheBytes);
  }

  /// The widest rows that leave room for enough warps to hide latency.
  [[nodiscard]] std::uint32_t words_per_lane(const BooleanCases& cases) const {
    constexpr std::uint32_t kEnoughWarps = 10;
    std::uint32_t words = 8;
    while (words > 2 && (cases.row_words() % (words * kWarpThreads) != 0 ||
                         fitting_warps(words, space_.inputs, shared_bytes_) < kEnoughWarps)) {
      words /= 2;
    }
    return words;
  }

  template <int kWords>
  void launch(const BooleanBatch& batch, std::size_t first, std::size_t count) {
    constexpr std::uint32_t kRow = row_bytes(kWords);
    Job job{.batch = batch,
            .code = {code_.span().data(), count, code_width_},
            .first = first,
            .tiles = ceil_div(batch.cases.used_words(), kWords * kWarpThreads),
            .temporaries = limits_.rows - space_.inputs,
            .spill = spill_.span().data()};
    job.near_inputs = std::min(space_.inputs, shared_bytes_ * 3 / 4 / kRow);

    // Small cohorts get small blocks, several to a processor.
    const std::size_t sharing = std::min(batch.cohort, count);
    const auto warps = static_cast<std::uint32_t>(std::clamp<std::size_t>(
        std::min<std::size_t>(sharing, fitting_warps(kWords, job.near_inputs, shared_bytes_)), 1,
        kMostWarps));
    const std::uint32_t block_bytes =
        job.near_inputs * kRow + warps * (usual_temporaries() * kRow + kCacheBytes);
    const std::uint32_t per_processor = std::clamp<std::uint32_t>(
        (shared_bytes_ + kReservedBytes) / (block_bytes + kReservedBytes), 1, kMostWarps / warps);
    const std::uint32_t bytes = (shared_bytes_ + kReservedBytes) / per_processor - kReservedBytes;
    job.near_temporaries =
        std::min(job.temporaries, ((bytes - job.near_inputs * kRow) / warps - kCacheBytes) / kRow);

    // Each tile of each table is cut into enough shares to give every block the same work.
    const std::size_t blocks =
        std::min(std::size_t{processors_} * per_processor,
                 spill_.span().size_bytes() / (std::size_t{warps} * job.temporaries * kRow));
    const std::size_t tables = (first + count - 1) / batch.cohort - first / batch.cohort + 1;
    const std::size_t balanced = blocks / std::gcd(blocks, tables * job.tiles);
    job.shares =
        static_cast<std::uint32_t>(std::min(balanced, ceil_div<std::size_t>(sharing, warps)));
    job.items = tables * job.tiles * job.shares;

    const std::uint32_t used =
        job.near_inputs * kRow + warps * (job.near_temporaries * kRow + kCacheBytes);
    check(cudaFuncSetAttribute(interpret<kWords>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes_)),
          "asking for shared memory");
    interpret<kWords><<<static_cast<unsigned>(std::min(blocks, job.items)), warps * kWarpThreads,
                        used, stream_of(*context_)>>>(job);
    check(cudaGetLastError(), "launching the Boolean interpreter");
  }

  Context* context_;
  Programs space_;
  CodeLimits limits_;
  std::uint32_t processors_ = 0;
  std::uint32_t shared_bytes_ = 0;
  std::size_t code_width_ = 0;
  std::size_t chunk_ = 0;
  Buffer<Instruction> code_;
  Buffer<std::uint32_t> spill_;
};

}  // namespace gpu

std::unique_ptr<BooleanInterpreter> make_gpu_interpreter(Context& context, const Programs& space,
                                                         std::size_t batch) {
  return std::make_unique<gpu::Interpreter>(context, space, batch);
}

}  // namespace brood::detail

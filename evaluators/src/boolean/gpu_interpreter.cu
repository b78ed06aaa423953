// The GPU's schedule: how wide the rows of gpu_kernel.cuh are, and how its blocks share the work.
#include <algorithm>
#include <numeric>

#include "gpu_kernel.cuh"

namespace brood::detail {
namespace gpu {

/// The most values that can await their function, through all calls.
std::uint32_t most_waiting(const Programs& space) {
  std::uint32_t arity = space.adfs > 0 ? space.adf_arguments : 1;
  for (const Node function : std::span(space.functions).first(space.function_count))
    arity = std::max(arity, function.arity());
  const std::uint32_t by_depth = space.max_depth * (arity - 1) + 1;
  return space.adfs * std::min(by_depth, space.max_adf_size) + std::min(by_depth, space.max_size);
}

class Interpreter final : public BooleanInterpreter {
 public:
  Interpreter(Context& context, const Programs& space, std::size_t batch)
      : context_(&context),
        processors_(attribute_of(context, cudaDevAttrMultiProcessorCount)),
        inputs_(space.inputs),
        branches_(space),
        spill_rows_(most_waiting(space)) {
    const std::size_t warps = processors_ * (batch < processors_ ? 2 : most_warps(8));
    const std::size_t warp_bytes = std::size_t{spill_rows_} * row_bytes(8);
    const std::size_t bytes =
        std::max(std::min(warps * warp_bytes, kSpillBytes), most_warps(8) * warp_bytes);
    spill_ = Buffer<std::uint32_t>(context, bytes / sizeof(std::uint32_t));
  }

  void run(const BooleanBatch& batch) override {
    if (suits<8>(batch)) return launch<8>(batch);
    if (suits<4>(batch)) return launch<4>(batch);
    launch<2>(batch);
  }

 private:
  static constexpr std::size_t kSpillBytes = std::size_t{256} << 20U;
  static constexpr std::uint32_t kEnoughWarps = 10;

  /// How many rows of this width a block's shared memory holds.
  template <int kWords>
  [[nodiscard]] std::uint32_t shared_rows() const {
    return static_cast<std::uint32_t>(open_shared_memory(*context_, interpret<kWords>)) /
           row_bytes(kWords);
  }

  /// Whether the cases fill rows of this width, each processor gets work, and enough warps to hide
  /// latency have room.
  template <int kWords>
  [[nodiscard]] bool suits(const BooleanBatch& batch) const {
    constexpr std::size_t kRowWords = kWords * kWarpThreads;
    return batch.cases.row_words() % kRowWords == 0 &&
           batch.genomes.count * batch.cases.row_words() >= processors_ * kRowWords &&
           inputs_ + kEnoughWarps * branches_.argument_rows() <= shared_rows<kWords>();
  }

  template <int kWords>
  void launch(const BooleanBatch& batch) {
    constexpr std::uint32_t kRow = row_bytes(kWords);
    const std::uint32_t rows = shared_rows<kWords>();
    const bool all_near = inputs_ + kEnoughWarps * branches_.argument_rows() <= rows;
    const std::uint32_t own = branches_.argument_rows() + (all_near ? 0 : 1);
    const std::uint32_t near_inputs =
        all_near ? inputs_
                 : std::min(inputs_, rows - own * std::clamp(rows / 2 / own, 1U, +kEnoughWarps));
    Job job{.branches = branches_,
            .batch = batch,
            .tiles = ceil_div(batch.cases.used_words(), kWords * kWarpThreads),
            .near_inputs = near_inputs,
            .own_rows = own,
            .spill = spill_.span().data(),
            .spill_rows = spill_rows_};

    // Small cohorts get small blocks, several to a processor.
    const std::size_t sharing = std::min(batch.cohort, batch.genomes.count);
    const std::size_t fitting =
        std::min(own == 0 ? ~0U : (rows - near_inputs) / own, most_warps(kWords));
    const auto warps = static_cast<std::uint32_t>(std::min(sharing, fitting));
    const std::uint32_t bytes = (near_inputs + warps * own) * kRow;
    const std::size_t blocks =
        std::min(resident_blocks(*context_, interpret<kWords>, warps * kWarpThreads, bytes),
                 spill_.span().size_bytes() / (std::size_t{warps} * spill_rows_ * kRow));

    // Each tile of each table is cut into enough shares to give every block the same work.
    const std::size_t tables = ceil_div(batch.genomes.count, batch.cohort);
    const std::size_t balanced = blocks / std::gcd(blocks, tables * job.tiles);
    job.shares =
        static_cast<std::uint32_t>(std::min(balanced, ceil_div<std::size_t>(sharing, warps)));
    job.items = tables * job.tiles * job.shares;
    interpret<kWords><<<static_cast<unsigned>(std::min(blocks, job.items)), warps * kWarpThreads,
                        bytes, stream_of(*context_)>>>(job);
    check(cudaGetLastError(), "launching the Boolean interpreter");
  }

  Context* context_;
  std::size_t processors_;
  std::uint32_t inputs_;
  Branches branches_;
  std::uint32_t spill_rows_;
  Buffer<std::uint32_t> spill_;
};

}  // namespace gpu

std::unique_ptr<BooleanInterpreter> make_gpu_interpreter(Context& context, const Programs& space,
                                                         std::size_t batch) {
  return std::make_unique<gpu::Interpreter>(context, space, batch);
}

}  // namespace brood::detail

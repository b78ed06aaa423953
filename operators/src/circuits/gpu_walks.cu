// On the GPU a block of one warp takes a walk, with 128 cases to a chunk.
#include <algorithm>
#include <cstdlib>

#include <brood/buffer.hpp>
#include <brood/detail/cuda.cuh>

#include "walker.hpp"

namespace brood::detail {
namespace {

struct alignas(16) WarpChunk {
  std::uint64_t low;
  std::uint64_t high;

  constexpr WarpChunk operator&(WarpChunk other) const { return {low & other.low, high & other.high}; }
  constexpr WarpChunk operator|(WarpChunk other) const { return {low | other.low, high | other.high}; }
  constexpr WarpChunk operator^(WarpChunk other) const { return {low ^ other.low, high ^ other.high}; }
};

struct WarpLanes {
  using Chunk = WarpChunk;
  static constexpr std::uint32_t kSize = kWarpThreads;
  static constexpr std::uint32_t kChunkWords = 2;
  static constexpr std::uint32_t kProbes = 1;
  static constexpr std::uint32_t kRun = 1;

  BROOD_LANES static std::uint32_t rank() { return threadIdx.x; }
  BROOD_LANES static void sync() { __syncwarp(); }
  BROOD_LANES static Chunk flip(bool ones) {
    const std::uint64_t word = ones ? ~std::uint64_t{0} : 0;
    return {word, word};
  }
  BROOD_LANES static bool any(Chunk of) { return (of.low | of.high) != 0; }
  BROOD_LANES static std::uint32_t ballot(bool vote) { return __ballot_sync(~0U, vote); }
  BROOD_LANES static std::uint32_t max(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, value);
#else
    return Team().from(kSize - 1, Team().scan(value, [](auto a, auto b) { return std::max(a, b); }));
#endif
  }
  BROOD_LANES static std::uint32_t unite(std::uint32_t bits) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(~0U, bits);
#else
    return Team().from(kSize - 1, Team().scan(bits, [](auto a, auto b) { return a | b; }));
#endif
  }
  BROOD_LANES static void append(std::uint16_t* list, std::uint32_t& count, std::uint32_t value,
                                 bool wanted) {
    const std::uint32_t all = ballot(wanted);
    sync();
    if (wanted) list[count + __popc(all & ((1U << rank()) - 1))] = static_cast<std::uint16_t>(value);
    count += __popc(all);
  }
  BROOD_LANES static std::uint32_t ones(std::uint64_t word) { return __popcll(word); }

  /// Each lane decodes a gate, and then all compute those gates, one after another.
  BROOD_LANES static void simulate(const std::uint16_t* order, std::uint32_t count,
                                   const PackedGate* gates, SlotRows rows) {
    __shared__ Decoded decoded[kSize + 1];
    BROOD_UNROLL(1)
    for (std::uint32_t base = 0; base < count; base += kSize) {
      const std::uint32_t slot = order[std::min(base + rank(), count - 1)];
      const PackedGate gate = gates[slot];
      sync();
      decoded[rank()] = {gate.a().wire() * rows.stride, gate.b().wire() * rows.stride,
                         slot * rows.stride,
                         (gate.a().inverted() ? 0xFFU : 0) | (gate.b().inverted() ? 0xFF00U : 0) |
                             (gate.is_xor() ? 0xFF0000U : 0)};
      const bool xors = ballot(gate.is_xor()) != 0;
      sync();
      share<WarpLanes>(0, rows.chunks, [&](std::uint32_t c) {
        std::byte* column = rows.first + c * sizeof(Chunk);
        if (xors) {
          compute<true>(decoded, std::min(count - base, +kSize), column);
        } else {
          compute<false>(decoded, std::min(count - base, +kSize), column);
        }
      });
    }
  }

 private:
  /// Where the rows are, and a byte of ones for each operand that is inverted, and for an xor.
  struct alignas(16) Decoded {
    std::uint32_t a;
    std::uint32_t b;
    std::uint32_t result;
    std::uint32_t flags;

    BROOD_LANES Chunk flag(std::uint32_t byte) const {
      const std::uint32_t half = __byte_perm(flags, 0, 0x1111 * byte);
      const std::uint64_t word = std::uint64_t{half} << 32U | half;
      return {word, word};
    }
  };

  template <bool kXors>
  BROOD_LANES static void compute(const Decoded* gates, std::uint32_t count, std::byte* column) {
    const auto at = [&](std::uint32_t offset) -> Chunk& {
      return *reinterpret_cast<Chunk*>(column + offset);
    };
    Decoded next = gates[0];
    BROOD_UNROLL(2)
    for (std::uint32_t i = 0; i < count; ++i) {
      const Decoded gate = next;
      next = gates[i + 1];
      const Chunk a = at(gate.a) ^ gate.flag(0);
      const Chunk b = at(gate.b) ^ gate.flag(1);
      at(gate.result) = kXors ? (a & b) ^ (gate.flag(2) & (a | b)) : a & b;
    }
  }
};

template <int kMode>
__global__ void __launch_bounds__(kWarpThreads, 16)
    walk_kernel(std::span<const Walk> walks, WalkCases cases, Rows<std::byte> memory,
                std::uint32_t* taken) {
  extern __shared__ __align__(32) std::byte shared[];
  Arena lists{shared};
  Arena rows{memory[blockIdx.x].data()};
  Walker<WarpLanes>(walks[blockIdx.x], cases, lists, kMode == 2 ? lists : rows).run();
}

class GpuWalks final : public WalkRunner {
 public:
  explicit GpuWalks(Context& context) : context_(&context), taken_(context, 1) {}

  void run(std::span<const Walk> walks, const WalkCases& cases) override {
    WalkBytes most;
    for (const Walk& walk : walks) {
      const WalkBytes own = bytes_of<WarpLanes>(walk, cases);
      most = {std::max(most.lists, own.lists), std::max(most.rows, own.rows)};
    }
    int mode = std::getenv("MODE") ? std::atoi(std::getenv("MODE")) : 0;
    if (mode == 2 && most.lists + most.rows > 226 * 1024) mode = 0;
    const auto kernel = mode == 0 ? walk_kernel<0> : walk_kernel<2>;
    open_shared_memory(*context_, kernel);
    const std::size_t shared = most.lists + (mode == 2 ? most.rows : 0);
    const std::size_t blocks = walks.size();
    if (mode != 2) cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, int(std::min<std::size_t>(100, (shared + 2048) * ((blocks + 131) / 132) * 100 / (228 * 1024) + 1)));
    if (memory_.size() < blocks * most.rows) memory_ = Buffer<std::byte>(*context_, blocks * most.rows);
    if (walks_.size() < walks.size()) walks_ = Buffer<Walk>(*context_, walks.size());
    copy(*context_, walks_.span().first(walks.size()), walks);
    taken_.zero();
    kernel<<<blocks, kWarpThreads, shared, stream_of(*context_)>>>(
        walks_.span().first(walks.size()), cases, {memory_.span().data(), blocks, most.rows},
        taken_.span().data());
    check(cudaGetLastError(), "launching the walks");
    if (mode != 2) cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, -1);
  }

 private:
  Context* context_;
  Buffer<std::uint32_t> taken_;
  Buffer<Walk> walks_;
  Buffer<std::byte> memory_;
};

}  // namespace

std::unique_ptr<WalkRunner> make_gpu_walks(Context& context) {
  return std::make_unique<GpuWalks>(context);
}

}  // namespace brood::detail

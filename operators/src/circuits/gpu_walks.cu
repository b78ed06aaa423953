// On the GPU a block of one warp takes a walk, with 128 cases to a chunk.
#include <algorithm>

#include <brood/buffer.hpp>
#include <brood/detail/cuda.cuh>

#include "walker.hpp"

namespace brood::detail {

extern __shared__ __align__(ArenaSize::kAlignment) std::byte walk_block[];

namespace {

struct alignas(16) WarpChunk {
  std::uint64_t low;
  std::uint64_t high;

  constexpr WarpChunk operator&(WarpChunk other) const {
    return {low & other.low, high & other.high};
  }
  constexpr WarpChunk operator|(WarpChunk other) const {
    return {low | other.low, high | other.high};
  }
  constexpr WarpChunk operator^(WarpChunk other) const {
    return {low ^ other.low, high ^ other.high};
  }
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
  BROOD_LANES static std::uint32_t ballot(bool vote) { return __ballot_sync(~0U, vote ? 1 : 0); }
  BROOD_LANES static std::uint32_t max(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, value);
#else
    return Team().from(kSize - 1,
                       Team().scan(value, [](auto a, auto b) { return std::max(a, b); }));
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
    if (wanted)
      list[count + __popc(all & ((1U << rank()) - 1))] = static_cast<std::uint16_t>(value);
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
      if (__isGlobal(rows.first) != 0) {
        prefetch(rows.first + gate.a().wire() * rows.stride, rows.chunks);
        prefetch(rows.first + gate.b().wire() * rows.stride, rows.chunks);
      }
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

  /// The first chunks of a row, which would otherwise each stall the warp in turn.
  BROOD_LANES static void prefetch(const std::byte* row, std::uint32_t chunks) {
    constexpr std::uint32_t kSector = 32;
    BROOD_UNROLL(1)
    for (std::uint32_t byte = 0; byte < std::min(chunks, +kSize) * sizeof(Chunk); byte += kSector)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(row + byte)));
  }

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

/// What a walk has in shared memory. The rest is in its row of the global `memory`.
enum class Shared : std::uint8_t { nothing, lists, everything };

template <Shared kShared>
__global__ void __launch_bounds__(kWarpThreads, 16)
    walk_kernel(const Walk* walks, WalkCases cases, Rows<std::byte> memory) {
  Arena near{walk_block};
  Arena far{memory[blockIdx.x].data()};
  Walker<WarpLanes>(walks[blockIdx.x], cases, kShared == Shared::nothing ? far : near,
                    kShared == Shared::everything ? near : far)
      .run();
}

class GpuWalks final : public WalkRunner {
 public:
  explicit GpuWalks(Context& context) : context_(&context) {}

  void run(std::span<const Walk> walks, const WalkCases& cases) override {
    WalkBytes most;
    for (const Walk& walk : walks) {
      const WalkBytes own = bytes_of<WarpLanes>(walk, cases);
      most = {std::max(most.lists, own.lists), std::max(most.rows, own.rows)};
    }
    if (walks_.size() < walks.size()) walks_ = Buffer<Walk>(*context_, walks.size());
    const std::span placed = walks_.span().first(walks.size());
    copy(*context_, placed, walks);

    const std::size_t room = open_shared_memory(*context_, walk_kernel<Shared::lists>);
    const std::size_t all = most.lists + most.rows;
    open_shared_memory(*context_, walk_kernel<Shared::everything>);
    // Rows that miss the caches cost more than walks that wait for their turn.
    if (all <= room) {
      launch<Shared::everything>(placed, cases, all, 0);
    } else if (most.lists <= room) {
      launch<Shared::lists>(placed, cases, most.lists, most.rows);
    } else {
      launch<Shared::nothing>(placed, cases, 0, all);
    }
  }

 private:
  template <Shared kShared>
  void launch(std::span<const Walk> walks, const WalkCases& cases, std::size_t shared_bytes,
              std::size_t global_bytes) {
    constexpr std::size_t kMaxBytes = std::size_t{1} << 31U;
    const std::size_t at_once =
        std::clamp<std::size_t>(kMaxBytes / (global_bytes + 1), 1, walks.size());
    if (memory_.size() < at_once * global_bytes) {
      memory_ = {};
      memory_ = Buffer<std::byte>(*context_, at_once * global_bytes * 5 / 4);
    }
    for (std::size_t first = 0; first < walks.size(); first += at_once) {
      const auto blocks = static_cast<unsigned>(std::min(at_once, walks.size() - first));
      if (kShared == Shared::lists) leave_the_rest_to_the_cache(blocks, shared_bytes);
      walk_kernel<kShared><<<blocks, kWarpThreads, shared_bytes, stream_of(*context_)>>>(
          &walks[first], cases, {memory_.span().data(), blocks, global_bytes});
      check(cudaGetLastError(), "launching the walks");
    }
  }

  /// A processor's L1 cache is what its shared memory leaves, and the rows are read through it.
  void leave_the_rest_to_the_cache(std::size_t blocks, std::size_t shared_bytes) {
    constexpr std::size_t kOverhead = 2048;
    const auto each =
        ceil_div<std::size_t>(blocks, attribute_of(*context_, cudaDevAttrMultiProcessorCount));
    const auto percent =
        ceil_div<std::size_t>(100 * each * (shared_bytes + kOverhead),
                              attribute_of(*context_, cudaDevAttrMaxSharedMemoryPerMultiprocessor));
    check(cudaFuncSetAttribute(walk_kernel<Shared::lists>,
                               cudaFuncAttributePreferredSharedMemoryCarveout,
                               static_cast<int>(std::min<std::size_t>(percent, 100))),
          "sizing a kernel's cache");
  }

  Context* context_;
  Buffer<Walk> walks_;
  Buffer<std::byte> memory_;
};

}  // namespace

std::unique_ptr<WalkRunner> make_gpu_walks(Context& context) {
  return std::make_unique<GpuWalks>(context);
}

}  // namespace brood::detail

// On the CPU a thread takes a walk, with 256 cases to a chunk.
#include <bit>
#include <vector>

#include <brood/detail/simd.hpp>

#include "walker.hpp"

namespace brood::detail {
namespace {

struct OneLane {
  using Chunk = std::uint64_t __attribute__((vector_size(32)));
  static constexpr std::uint32_t kSize = 1;
  static constexpr std::uint32_t kChunkWords = 4;
  static constexpr std::uint32_t kProbes = 2;
  static constexpr std::uint32_t kRun = 16;

  BROOD_LANES static std::uint32_t rank() { return 0; }
  BROOD_LANES static void sync() {}
  BROOD_LANES static Chunk flip(bool ones) {
    static constexpr Chunk kMasks[2]{Chunk{}, ~Chunk{}};
    return kMasks[ones ? 1 : 0];
  }
  BROOD_LANES static bool any(const Chunk& of) { return (of[0] | of[1] | of[2] | of[3]) != 0; }
  BROOD_LANES static std::uint32_t ballot(bool vote) { return vote ? 1 : 0; }
  BROOD_LANES static std::uint32_t max(std::uint32_t value) { return value; }
  BROOD_LANES static std::uint32_t unite(std::uint32_t bits) { return bits; }
  /// Without a branch, which would be a guess. A list has room for the write that is not wanted.
  BROOD_LANES static void append(std::uint16_t* list, std::uint32_t& count, std::uint32_t value,
                                 bool wanted) {
    list[count] = static_cast<std::uint16_t>(value);
    count += wanted ? 1 : 0;
  }
  BROOD_LANES static std::uint32_t ones(std::uint64_t word) { return std::popcount(word); }

  BROOD_LANES static void simulate(const std::uint16_t* order, std::uint32_t count,
                                   const PackedGate* gates, SlotRows rows) {
    // Each width has its own loop, and a long row goes in runs that stay in the cache.
    std::uint32_t done = 0;
    const auto runs_of = [&]<std::uint32_t kChunks>() {
      for (; done + kChunks <= rows.chunks; done += kChunks)
        simulate_run<kChunks>(order, count, gates, rows.first + done * sizeof(Chunk), rows.stride);
    };
    runs_of.operator()<kRun>();
    runs_of.operator()<4>();
    runs_of.operator()<2>();
    runs_of.operator()<1>();
  }

  template <std::uint32_t kChunks>
  BROOD_LANES static void simulate_run(const std::uint16_t* order, std::uint32_t count,
                                       const PackedGate* gates, std::byte* first,
                                       std::size_t stride) {
    const auto row = [&](std::size_t slot) {
      return reinterpret_cast<Chunk*>(first + slot * stride);
    };
    for (const std::uint32_t slot : std::span(order, count)) {
      const PackedGate gate = gates[slot];
      const Chunk* a = row(gate.a().wire());
      const Chunk* b = row(gate.b().wire());
      const Chunk flip_a = flip(gate.a().inverted());
      const Chunk flip_b = flip(gate.b().inverted());
      Chunk* result = row(slot);
      if (gate.is_xor()) {
        for (std::uint32_t c = 0; c < kChunks; ++c) result[c] = a[c] ^ flip_a ^ b[c] ^ flip_b;
      } else {
        for (std::uint32_t c = 0; c < kChunks; ++c) result[c] = (a[c] ^ flip_a) & (b[c] ^ flip_b);
      }
    }
  }
};

class CpuWalks final : public WalkRunner {
 public:
  explicit CpuWalks(Context& context) : context_(&context) {}

  void run(std::span<const Walk> walks, const WalkCases& cases) override {
    Engine::parallel_for(*context_, walks.size(), 1, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) take(walks[i], cases);
    });
  }

 private:
  void take(const Walk& walk, const WalkCases& cases) const {
    struct alignas(ArenaSize::kAlignment) Unit {
      std::byte bytes[ArenaSize::kAlignment];
    };
    const WalkBytes bytes = bytes_of<OneLane>(walk, cases);
    const auto memory =
        std::make_unique_for_overwrite<Unit[]>((bytes.lists + bytes.rows) / sizeof(Unit));
    auto* block = reinterpret_cast<std::byte*>(memory.get());
    with_simd(simd_, [&](auto /*vector_bytes*/) {
      Arena lists{block};
      Arena rows{block + bytes.lists};
      Walker<OneLane>(walk, cases, lists, rows).run();
    });
  }

  Context* context_;
  Simd simd_ = usable_simd();
};

}  // namespace

std::unique_ptr<WalkRunner> make_cpu_walks(Context& context) {
  return std::make_unique<CpuWalks>(context);
}

}  // namespace brood::detail

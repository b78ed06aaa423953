// A task takes a few programs that share a table, translates them, and runs them over one tile of
// cases after another. The tile's inputs and the temporaries lie together, within the L1 cache.
// Every gate is the same masked expression, since a branch on the gate would be mispredicted.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include <brood/detail/simd.hpp>

#include "interpreter.hpp"
#include "translator.hpp"

namespace brood::detail {
namespace {

/// A gate is ((a & b) & both) ^ ((a ^ b) & one) ^ invert.
struct alignas(32) Masks {
  std::uint64_t both;
  std::uint64_t one;
  std::uint64_t invert;
};
constexpr std::uint64_t kAll = ~std::uint64_t{0};
constexpr std::array<Masks, kOpXor + 1> kMasks{
    {{kAll, 0, 0}, {kAll, kAll, 0}, {kAll, 0, kAll}, {kAll, kAll, kAll}, {0, kAll, 0}}};

/// Without xor, a gate is ((a ^ before) & (b ^ before)) ^ after, which is a third less work.
struct Flips {
  std::uint64_t before;
  std::uint64_t after;
};
constexpr std::array<Flips, kOpXor> kFlips{{{0, 0}, {kAll, kAll}, {0, kAll}, {kAll, 0}}};

struct alignas(64) CacheLine {
  std::array<std::uint32_t, 16> words;
};

/// One program on one tile.
struct Tile {
  const Instruction* code;
  CacheLine* rows;
  BooleanCases table;
  std::size_t first_word;
  std::span<std::uint32_t> misses;
  /// Opcodes below it use kFlips. It is 0 where xor may come too.
  std::uint8_t flipped_end;
};

template <std::size_t kWords>
[[gnu::always_inline]] inline std::uint32_t compare(const Tile& tile, const void* result,
                                                    std::uint32_t output) {
  std::array<std::uint64_t, kWords / 2> wrong;
  std::array<std::uint64_t, kWords / 2> target;
  std::array<std::uint64_t, kWords / 2> care;
  std::memcpy(wrong.data(), result, sizeof wrong);
  std::memcpy(target.data(), &tile.table.target(output)[tile.first_word], sizeof target);
  std::memcpy(care.data(), &tile.table.care(output)[tile.first_word], sizeof care);
  int errors = 0;
  for (std::size_t i = 0; i < wrong.size(); ++i) {
    wrong[i] = (wrong[i] ^ target[i]) & care[i];
    errors += std::popcount(wrong[i]);
  }
  if (!tile.misses.empty()) {
    const std::size_t used = tile.table.used_words();
    std::memcpy(&tile.misses[output * used + tile.first_word], wrong.data(),
                std::min(kWords, used - tile.first_word) * sizeof(std::uint32_t));
  }
  return static_cast<std::uint32_t>(errors);
}

/// Returns the errors. `Vector` is a register of the instruction set that this is inlined into.
template <class Vector, std::size_t kWords>
[[gnu::always_inline]] inline std::uint32_t interpret(const Tile& tile) {
  constexpr std::size_t kVectors = kWords * sizeof(std::uint32_t) / sizeof(Vector);
  auto* const rows = reinterpret_cast<Vector*>(tile.rows);
  std::array<const Instruction*, kMostNestedCalls> returns;
  std::size_t depth = 0;
  std::uint32_t errors = 0;
  const std::uint8_t flipped_end = tile.flipped_end;
  for (const Instruction* next = tile.code;;) {
    const Instruction& step = *next++;
    const auto row = [rows](std::size_t number) { return rows + number * kVectors; };
    if (step.opcode < flipped_end) {
      const Vector* a = row(step.a);
      const Vector* b = row(step.b);
      Vector* to = row(step.to);
      const Vector before = Vector{} | kFlips[step.opcode].before;
      const Vector after = Vector{} | kFlips[step.opcode].after;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kVectors; ++i)
        to[i] = ((a[i] ^ before) & (b[i] ^ before)) ^ after;
    } else if (step.opcode <= kOpXor) {
      const Vector* a = row(step.a);
      const Vector* b = row(step.b);
      Vector* to = row(step.to);
      const Vector both = Vector{} | kMasks[step.opcode].both;
      const Vector one = Vector{} | kMasks[step.opcode].one;
      const Vector invert = Vector{} | kMasks[step.opcode].invert;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kVectors; ++i) {
        to[i] = (a[i] & b[i] & both) ^ ((a[i] ^ b[i]) & one) ^ invert;
      }
    } else if (step.opcode == kOpMove) {
      const Vector* a = row(step.a);
      Vector* to = row(step.to);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kVectors; ++i) to[i] = a[i];
    } else if (step.opcode == kOpCall) {
      returns[depth++] = next;
      next = tile.code + step.callee();
    } else if (step.opcode == kOpReturn) {
      next = returns[--depth];
    } else if (step.opcode == kOpOutput) {
      errors += compare<kWords>(tile, row(step.a), step.b);
    } else {
      return errors;
    }
  }
}

using Vector128 [[gnu::vector_size(16), gnu::may_alias]] = std::uint64_t;

template <std::size_t kWords>
std::uint32_t interpret_baseline(const Tile& tile) {
  return interpret<Vector128, kWords>(tile);
}

#ifdef __x86_64__
using Vector256 [[gnu::vector_size(32), gnu::may_alias]] = std::uint64_t;
using Vector512 [[gnu::vector_size(64), gnu::may_alias]] = std::uint64_t;

template <std::size_t kWords>
[[gnu::target("avx2,popcnt")]] std::uint32_t interpret_avx2(const Tile& tile) {
  return interpret<Vector256, kWords>(tile);
}

template <std::size_t kWords>
[[gnu::target("avx512f,popcnt")]] std::uint32_t interpret_avx512(const Tile& tile) {
  return interpret<Vector512, kWords>(tile);
}
#endif

struct Kernel {
  std::uint32_t (*interpret)(const Tile&);
  std::size_t words;
};

template <std::size_t kWords>
Kernel kernel_for([[maybe_unused]] Simd simd) {
#ifdef __x86_64__
  if (simd == Simd::avx512) return {interpret_avx512<kWords>, kWords};
  if (simd == Simd::avx2) return {interpret_avx2<kWords>, kWords};
#endif
  return {interpret_baseline<kWords>, kWords};
}

/// Genomes lie far apart and are read backwards, which defeats the processor's own guesses.
void prefetch(std::span<const Node> genome) {
  constexpr std::size_t kLineNodes = sizeof(CacheLine) / sizeof(Node);
  for (std::size_t i = 0; i < std::min(genome.size(), 12 * kLineNodes); i += kLineNodes) {
    __builtin_prefetch(&genome[i]);
  }
}

class CpuInterpreter final : public BooleanInterpreter {
 public:
  CpuInterpreter(Context& context, const Programs& space)
      : context_(&context), space_(space), limits_(space), translate_(translator_for(space)) {
    if (space.has(gates::kXor) || space.has(gates::kIf)) flipped_end_ = 0;
  }

  void run(const BooleanBatch& batch) override {
    const Kernel kernel =
        batch.cases.used_words() <= kNarrow ? kernel_for<kNarrow>(simd_) : kernel_for<kWide>(simd_);
    const std::size_t groups_per_table = ceil_div(batch.cohort, kGroup);
    const std::size_t groups = ceil_div(batch.genomes.count, batch.cohort) * groups_per_table;
    Engine::parallel_for(*context_, groups, 1, [&](std::size_t group, std::size_t end) {
      for (; group < end; ++group) {
        const std::size_t table = group / groups_per_table;
        const std::size_t first = table * batch.cohort + group % groups_per_table * kGroup;
        const std::size_t last =
            std::min({first + kGroup, (table + 1) * batch.cohort, batch.genomes.count});
        if (first < last) run_group(batch, kernel, batch.cases.table(table), first, last - first);
      }
    });
  }

 private:
  static constexpr std::size_t kGroup = 16;
  static constexpr std::size_t kAhead = 2;
  /// Words in a tile.
  static constexpr std::size_t kNarrow = 16;
  static constexpr std::size_t kWide = 64;

  void run_group(const BooleanBatch& batch, Kernel kernel, BooleanCases table, std::size_t first,
                 std::size_t count) const {
    // These grow on a thread's first group, and are reused from then on.
    thread_local std::vector<Instruction> code;
    thread_local std::vector<CacheLine> rows;
    const std::size_t lines = kernel.words * sizeof(std::uint32_t) / sizeof(CacheLine);
    code.resize(std::max(code.size(), count * limits_.instructions));
    rows.resize(std::max(rows.size(), limits_.rows * lines));

    std::array<Instruction*, kGroup + 1> starts{code.data()};
    std::uint64_t executed = 0;
    for (std::size_t k = 0; k < count; ++k) {
      if (const std::size_t later = first + k + kAhead; later < batch.genomes.count)
        prefetch(batch.genomes[later]);
      const Translation translation = translate_(space_, batch.genomes[first + k], starts[k]);
      executed += translation.executed;
      starts[k + 1] = translation.end;
    }
    atomic_add(*batch.executed_nodes, executed);

    for (std::size_t word = 0; word < table.used_words(); word += kernel.words) {
      for (std::uint32_t input = 0; input < table.inputs; ++input) {
        std::memcpy(&rows[input * lines], &table.input(input)[word], lines * sizeof(CacheLine));
      }
      for (std::size_t k = 0; k < count; ++k) {
        batch.errors[first + k] += kernel.interpret(
            {starts[k], rows.data(), table, word, batch.misses[first + k], flipped_end_});
      }
    }
  }

  Context* context_;
  Programs space_;
  CodeLimits limits_;
  Translator translate_;
  std::uint8_t flipped_end_ = kOpXor;
  Simd simd_ = usable_simd();
};

}  // namespace

std::unique_ptr<BooleanInterpreter> make_cpu_interpreter(Context& context, const Programs& space) {
  return std::make_unique<CpuInterpreter>(context, space);
}

}  // namespace brood::detail

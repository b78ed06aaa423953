// A task takes a few programs that share a table, and runs them over one tile of cases after
// another. The tile's inputs and the waiting operands lie together, within the L1 cache.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include <brood/detail/prefetch.hpp>
#include <brood/detail/simd.hpp>

#include "cpu_machine.hpp"
#include "interpreter.hpp"

namespace brood::detail {
namespace {

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

/// Programs `first` to `end` of a batch, and their table.
struct Group {
  std::size_t first;
  std::size_t end;
  BooleanCases table;
};

/// Counts where `result` misses `output` on the tile at `word`, and notes that in `misses`.
template <class Row>
std::uint32_t compare(const Row& result, const BooleanCases& table, std::uint32_t output,
                      std::size_t word, std::span<std::uint32_t> misses) {
  std::array<std::uint64_t, sizeof(Row) / 8> wrong;
  Row::for_each([&](std::size_t i) {
    typename Row::Vector target;
    typename Row::Vector care;
    const std::size_t at = word + i * sizeof target / sizeof(std::uint32_t);
    std::memcpy(&target, &table.target(output)[at], sizeof target);
    std::memcpy(&care, &table.care(output)[at], sizeof care);
    care &= result.vectors[i] ^ target;
    std::memcpy(&wrong[i * sizeof care / 8], &care, sizeof care);
  });
  if (!misses.empty()) {
    const std::size_t used = table.used_words();
    std::memcpy(&misses[output * used + word], wrong.data(),
                std::min(sizeof wrong, (used - word) * sizeof(std::uint32_t)));
  }
  int errors = 0;
#pragma GCC unroll 32
  for (const std::uint64_t bits : wrong) errors += std::popcount(bits);
  return static_cast<std::uint32_t>(errors);
}

class CpuInterpreter final : public BooleanInterpreter {
 public:
  CpuInterpreter(Context& context, const Programs& space) : context_(&context), space_(space) {}

  void run(const BooleanBatch& batch) override {
    const std::size_t groups_per_table = ceil_div(batch.cohort, kGroup);
    const std::size_t groups = ceil_div(batch.genomes.count, batch.cohort) * groups_per_table;
    Engine::parallel_for(*context_, groups, 1, [&](std::size_t group, std::size_t end) {
      for (; group < end; ++group) {
        const std::size_t table = group / groups_per_table;
        const std::size_t first = table * batch.cohort + group % groups_per_table * kGroup;
        const std::size_t last =
            std::min({first + kGroup, (table + 1) * batch.cohort, batch.genomes.count});
        if (first < last) run_group(batch, {first, last, batch.cases.table(table)});
      }
    });
  }

 private:
  static constexpr std::size_t kGroup = 16;
  static constexpr std::size_t kAhead = 2;
  static constexpr std::size_t kLinesAhead = 12;
  /// Bytes in a tile's row. The wider it is, the more cases share each mispredicted branch.
  static constexpr std::size_t kNarrow = 64;
  static constexpr std::size_t kMedium = 256;
  static constexpr std::size_t kWide = 512;
  /// A row stays within half of 16 registers.
  static constexpr std::size_t kMaxVectors = 8;

  void run_group(const BooleanBatch& batch, const Group& group) const {
    // These grow on a thread's first group, and are reused from then on.
    thread_local std::vector<CacheLine> lines;
    thread_local std::vector<const void*> stack;
    stack.resize(std::max(stack.size(), most_operands(space_)));
    lines.resize(
        std::max(lines.size(), (space_.inputs + stack.size()) * kWide / sizeof(CacheLine)));

    const auto run_with = [&]<class Row>(std::type_identity<Row>) {
      run_tiles(batch, group, reinterpret_cast<Row*>(lines.data()), stack.data());
    };
    with_simd(simd_, [&]<std::size_t kBytes>(VectorBytes<kBytes>) {
      if (group.table.used_words() * sizeof(std::uint32_t) <= kNarrow) {
        run_with(std::type_identity<CpuRow<kBytes, kNarrow / kBytes>>());
      } else if (group.table.row_words() * sizeof(std::uint32_t) % kWide != 0) {
        run_with(std::type_identity<CpuRow<kBytes, std::min(kMedium / kBytes, kMaxVectors)>>());
      } else {
        run_with(std::type_identity<CpuRow<kBytes, std::min(kWide / kBytes, kMaxVectors)>>());
      }
    });
  }

  template <class Row>
  void run_tiles(const BooleanBatch& batch, const Group& group, Row* rows,
                 const void** stack) const {
    const BooleanCases& table = group.table;
    std::uint64_t executed = 0;
    for (std::size_t word = 0; word < table.used_words();
         word += sizeof(Row) / sizeof(std::uint32_t)) {
      for (std::uint32_t input = 0; input < table.inputs; ++input)
        std::memcpy(&rows[input], &table.input(input)[word], sizeof(Row));
      executed = 0;  // Every tile executes the same nodes.
      for (std::size_t i = group.first; i < group.end; ++i) {
        // Genomes lie far apart and are read backwards, which defeats the processor's own guesses.
        if (word == 0 && i + kAhead < batch.genomes.count)
          prefetch(batch.genomes[i + kAhead], kLinesAhead);
        for (std::uint32_t output = 0; output < space_.outputs; ++output) {
          Row result;
          executed +=
              CpuMachine(space_, rows, stack).run(batch.genomes[i], space_.adfs + output, result);
          batch.errors[i] += compare(result, table, output, word, batch.misses[i]);
        }
      }
    }
    atomic_add(*batch.executed_nodes, executed);
  }

  Context* context_;
  Programs space_;
  Simd simd_ = usable_simd();
};

}  // namespace

std::unique_ptr<BooleanInterpreter> make_cpu_interpreter(Context& context, const Programs& space) {
  return std::make_unique<CpuInterpreter>(context, space);
}

}  // namespace brood::detail

// A task runs one program on one chunk. Each instruction is a loop over the rows, in vectors.
#include <algorithm>
#include <vector>

#include <brood/detail/simd.hpp>

#include "cpu_lanes.hpp"
#include "fitter.hpp"

namespace brood::detail::real {
namespace {

struct alignas(64) Tile {
  std::array<float, RealCases::kTile> rows;
};

/// It stays with the thread, so that a generation allocates nothing.
Tile* room_for(std::size_t tiles) {
  thread_local std::vector<Tile> room;
  if (room.size() < tiles) room.resize(tiles);
  return room.data();
}

constexpr std::uint32_t kStrip = 4 * kLanes;

/// The program's values on `count` rows from `first` on. `room` has two chunks for constants, and
/// then the slots.
const float* interpret(std::span<const Instruction> code, const RealCases& cases,
                       std::uint32_t first, std::uint32_t count, float* room) {
  const auto slot = [room](std::size_t index) { return room + (2 + index) * kChunk; };
  const auto rows_of = [&](const Operand& operand, float* spare) -> const float* {
    if (operand.source == Source::input) return cases.column(operand.bits) + first;
    if (operand.source == Source::result) return slot(operand.bits);
    each_row(count, [=](std::size_t row) { spare[row] = bit_cast<float>(operand.bits); });
    return spare;
  };
  for (const Instruction& instruction : code) {
    const float* a = rows_of(instruction.left(), room);
    const float* b =
        is_binary(instruction.function) ? rows_of(instruction.right(), room + kChunk) : a;
    float* to = slot(instruction.slot);
    with_function(
        faster(instruction.function, a, count), [=]<Function kFunction>(Chosen<kFunction>) {
          each_row(count, [=](std::size_t row) { to[row] = apply<kFunction>(a[row], b[row]); });
        });
  }
  return slot(code.back().slot);
}

/// Adds up the first `kFields` of `terms_at(row)`.
template <std::size_t kFields, class Terms>
Sums sum_rows(std::uint32_t count, Terms terms_at) {
  std::array<std::array<double, kLanes>, kFields> lanes{};
  const auto add = [&](std::size_t lane, std::size_t row) {
    const auto terms = bit_cast<std::array<double, 6>>(terms_at(row));
    for (std::size_t field = 0; field < kFields; ++field) lanes[field][lane] += terms[field];
  };
  const std::uint32_t whole = count / kStrip * kStrip;
  for (std::size_t first = 0; first < whole; first += kStrip) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      for (std::size_t k = 0; k < 4; ++k) add(lane, first + 4 * lane + k);
    }
  }
  for (std::size_t row = whole; row < count; ++row) add(row % kStrip / 4, row);

  std::array<double, 6> totals{};
  for (std::size_t field = 0; field < kFields; ++field) {
    for (std::uint32_t gap = kLanes / 2; gap > 0; gap /= 2) {
      for (std::uint32_t lane = 0; lane < gap; ++lane)
        lanes[field][lane] += lanes[field][lane + gap];
    }
    totals[field] = lanes[field][0];
  }
  return bit_cast<Sums>(totals);
}

void run_chunk(const Pass& pass, std::size_t program, std::uint32_t chunk, float* room) {
  if (pass.code[program].empty()) return;
  const std::uint32_t first = chunk * kChunk;
  const std::uint32_t count = std::min(pass.cases.rows - first, kChunk);
  const float* values =
      interpret(pass.code[program], pass.cases, first, ceil_div(count, 32U) * 32, room);
  const float* targets = pass.cases.column(pass.cases.inputs) + first;
  if (pass.goal == Pass::Goal::outputs) {
    std::copy_n(values, count, &pass.outputs[program][first]);
  } else if (pass.goal == Pass::Goal::squares) {
    pass.sums[chunk][program] =
        sum_rows<3>(count, [=](std::size_t row) { return terms_of(values[row], targets[row]); });
  } else {
    if (pass.cases.weights == nullptr) std::fill_n(room, count, 1);
    const float* weights = pass.cases.weights == nullptr ? room : pass.cases.weights + first;
    with_loss(pass.loss, [&](auto loss) {
      pass.sums[chunk][program] =
          sum_rows<6>(count, [=, before = pass.scores[program]](std::size_t row) {
            return terms_of(loss, values[row], targets[row], weights[row], before);
          });
    });
  }
}

class CpuInterpreter final : public Interpreter {
 public:
  CpuInterpreter(Context& context, const Programs& space)
      : context_(&context), space_(&space), slots_(most_slots(space)) {}

  void run(const Pass& pass) override {
    constexpr std::size_t kGrain = 16;
    Engine::parallel_for(
        *context_, pass.programs() * pass.chunks(), kGrain, [&](std::size_t i, std::size_t end) {
          auto* room =
              reinterpret_cast<float*>(room_for((2 + slots_) * (kChunk / RealCases::kTile)));
          with_simd(simd_, [&](auto /*bytes*/) {
            for (; i < end; ++i)
              run_chunk(pass, i % pass.programs(), static_cast<std::uint32_t>(i / pass.programs()),
                        room);
          });
        });
  }

  void run(const Fit& fit) override {
    const std::size_t tiles = ceil_div(FitterRoom::largest<CpuLanes>(*space_), sizeof(Tile));
    Engine::parallel_for(*context_, fit.code.summaries.size(), 1,
                         [&](std::size_t i, std::size_t end) {
                           auto* room = reinterpret_cast<std::byte*>(room_for(tiles));
                           with_simd(simd_, [&](auto /*bytes*/) {
                             for (; i < end; ++i) Fitter<CpuLanes>(fit, i).run(room);
                           });
                         });
  }

 private:
  Context* context_;
  const Programs* space_;
  std::size_t slots_;
  Simd simd_ = usable_simd();
};

}  // namespace

std::unique_ptr<Interpreter> make_cpu_interpreter(Context& context, const Programs& space) {
  return std::make_unique<CpuInterpreter>(context, space);
}

}  // namespace brood::detail::real

// A warp runs one program on one chunk, a tile or two at a time, with 8 or 16 rows in each lane.
// The latest result stays in registers, and the first few slots are in shared memory. All warps are
// at about the same chunk, so inputs come from the L1 cache.
#include <algorithm>

#include <brood/detail/cuda.cuh>

#include "fitter.hpp"
#include "gpu_lanes.cuh"

namespace brood::detail::real {
namespace {

constexpr unsigned kWarps = 4;
constexpr unsigned kThreads = kWarps * kWarpThreads;
constexpr unsigned kSharedSlots = 3;
/// The tiles in a slot. With two, an instruction is decoded once for twice the rows.
constexpr unsigned kSlotTiles = 2;

struct alignas(64) Tile {
  float rows[RealCases::kTile];
};

/// A lane's rows of some tiles: four in every 128.
template <unsigned kTiles>
struct LaneRows {
  static constexpr unsigned kCount = kTiles * RealCases::kTile / kLanes;

  /// `rows` has been moved on to this lane's first row.
  __device__ __forceinline__ void load(const float4* rows) {
#pragma unroll
    for (unsigned k = 0; k < kCount; k += 4) {
      const float4 four = rows[k / 4 * kLanes];
      at[k] = four.x;
      at[k + 1] = four.y;
      at[k + 2] = four.z;
      at[k + 3] = four.w;
    }
  }
  __device__ __forceinline__ void store(float4* rows) const {
#pragma unroll
    for (unsigned k = 0; k < kCount; k += 4)
      rows[k / 4 * kLanes] = {at[k], at[k + 1], at[k + 2], at[k + 3]};
  }
  /// Inline PTX, since the compiler would hoist plain moves above the test for a constant operand.
  __device__ __forceinline__ void fill(std::uint32_t bits) {
#pragma unroll
    for (float& value : at) asm volatile("mov.b32 %0, %1;" : "=f"(value) : "r"(bits));
  }
  /// The offset of the lane's kth group of rows from its first.
  __device__ static constexpr unsigned offset(unsigned k) { return k / 4 * 4 * kLanes + k % 4; }

  float at[kCount];
};

/// Where a lane finds its rows.
struct Places {
  static constexpr unsigned kFours = kSlotTiles * RealCases::kTile / 4;

  const float* table;
  std::uint32_t stride;
  float4* shared;
  float4* global;

  [[nodiscard]] __device__ const float4* column(std::uint32_t index) const {
    return reinterpret_cast<const float4*>(table + std::size_t{index} * stride);
  }
  template <unsigned kTiles>
  __device__ __forceinline__ void load(LaneRows<kTiles>& rows, const Operand& operand) const {
    if (operand.source == Source::input) {
      rows.load(column(operand.bits));
    } else if (operand.source == Source::result && operand.bits < kSharedSlots) {
      rows.load(shared + operand.bits * kFours);
    } else if (operand.source == Source::result) {
      rows.load(global + operand.bits * kFours);
    } else {
      rows.fill(operand.bits);
    }
  }
  template <unsigned kTiles>
  __device__ __forceinline__ void store(const LaneRows<kTiles>& rows, std::uint32_t slot) const {
    if (slot < kSharedSlots) {
      rows.store(shared + slot * kFours);
    } else {
      rows.store(global + slot * kFours);
    }
  }
};

template <Function kFunction, class Values>
__device__ __forceinline__ void combine(Values& latest, const Values& other, bool swapped) {
  constexpr bool kCommutes = kFunction == Function::add || kFunction == Function::mul;
  if (is_binary(kFunction) && !kCommutes && swapped) {
#pragma unroll
    for (unsigned k = 0; k < Values::kCount; ++k)
      latest.at[k] = apply<kFunction>(other.at[k], latest.at[k]);
  } else {
#pragma unroll
    for (unsigned k = 0; k < Values::kCount; ++k)
      latest.at[k] = apply<kFunction>(latest.at[k], other.at[k]);
  }
}

template <class Values>
__device__ __forceinline__ Values interpret(std::span<const Instruction> code,
                                            const Places& places) {
  const auto* place = reinterpret_cast<const uint4*>(code.data());
  Values latest{};
  Values other{};
  // The room after the code makes it safe to fetch one ahead.
  auto next = bit_cast<Instruction>(__ldg(place));
  for (auto left = static_cast<std::uint32_t>(code.size()); left > 0; --left) {
    const Instruction now = next;
    // Pins the address in a register, which the compiler would otherwise recompute each time.
    asm volatile("" : "+l"(place));
    next = bit_cast<Instruction>(__ldg(++place));
    if (!now.is(Instruction::kChained)) places.load(latest, now.operand<0>());
    if (is_binary(now.function)) places.load(other, now.operand<1>());
    with_function(now.function, [&]<Function kFunction>(Chosen<kFunction>) {
      combine<kFunction>(latest, other, now.is(Instruction::kSwapped));
    });
    if (now.is(Instruction::kKept)) places.store(latest, now.slot);
  }
  return latest;
}

/// `first` is this lane's first row, and `places` starts at row 0.
template <Pass::Goal kGoal, unsigned kTiles>
__device__ __forceinline__ void run_tiles(const Pass& pass, std::uint32_t program,
                                          std::uint32_t first, Places places, Sums& sums) {
  using Values = LaneRows<kTiles>;
  places.table += first;
  const auto values = interpret<Values>(pass.code[program], places);
  Values targets;
  targets.load(places.column(pass.cases.inputs));
#pragma unroll
  for (unsigned k = 0; k < Values::kCount; ++k) {
    if (first + Values::offset(k) >= pass.cases.rows) continue;
    if constexpr (kGoal == Pass::Goal::outputs) {
      pass.outputs[program][first + Values::offset(k)] = values.at[k];
    } else if constexpr (kGoal == Pass::Goal::squares) {
      sums.add(terms_of(values.at[k], targets.at[k]));
    } else {
      const float* weights = pass.cases.weights;
      sums.add(terms_of(pass.loss, values.at[k], targets.at[k],
                        weights == nullptr ? 1 : weights[first + Values::offset(k)],
                        pass.scores[program]));
    }
  }
}

template <bool kReweighted>
__device__ __forceinline__ Sums warp_total(Sums sums) {
  const auto total = [](double& value) {
    for (int gap = kLanes / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
  };
  total(sums.f);
  total(sums.ff);
  total(sums.fy);
  if (!kReweighted) return {sums.f, sums.ff, sums.fy, 0, 0, 0};
  total(sums.weight);
  total(sums.y);
  total(sums.loss);
  return sums;
}

template <Pass::Goal kGoal>
__global__ void __launch_bounds__(kThreads, 6)
    run_pass(const __grid_constant__ Pass pass, Rows<Tile> workspace) {
  __shared__ Tile slots[kWarps][kSharedSlots * kSlotTiles];
  const unsigned lane = threadIdx.x % kLanes;
  // The shuffle tells the compiler that it is the same in every lane.
  const unsigned warp = __shfl_sync(~0U, threadIdx.x / kLanes, 0);
  const auto programs = static_cast<std::uint32_t>(pass.programs());
  const std::uint32_t items = programs * pass.chunks();
  const std::uint32_t own = blockIdx.x * kWarps + warp;
  const Places places{pass.cases.data, pass.cases.stride,
                      reinterpret_cast<float4*>(slots[warp]) + lane,
                      reinterpret_cast<float4*>(workspace[own].data()) + lane};
  for (std::uint32_t item = own; item < items; item += gridDim.x * kWarps) {
    const std::uint32_t program = item % programs;
    const std::uint32_t chunk = item / programs;
    if (pass.code[program].empty()) continue;
    const std::uint32_t end = min((chunk + 1) * kChunk, pass.cases.rows);
    Sums sums{};
    std::uint32_t row = chunk * kChunk;
    if constexpr (kGoal == Pass::Goal::squares) {
      for (; row + RealCases::kTile < end; row += kSlotTiles * RealCases::kTile)
        run_tiles<kGoal, kSlotTiles>(pass, program, row + 4 * lane, places, sums);
    }
    for (; row < end; row += RealCases::kTile)
      run_tiles<kGoal, 1>(pass, program, row + 4 * lane, places, sums);
    if constexpr (kGoal != Pass::Goal::outputs) {
      sums = warp_total < kGoal == Pass::Goal::reweighted > (sums);
      if (lane == 0) pass.sums[chunk][program] = sums;
    }
  }
}

// A warp fits one program after another, taking each from a counter since their times differ. Its
// room stays in the L1 cache, and shared memory would be no faster.
__global__ void __launch_bounds__(kThreads, 6)
    run_fit(const __grid_constant__ Fit fit, Rows<Tile> workspace, std::uint64_t* taken) {
  const Team team;
  Tile* room = workspace[blockIdx.x * kWarps + team.from(0, threadIdx.x / kLanes)].data();
  while (true) {
    const std::uint64_t program = team.from(0, team.rank() == 0 ? atomic_add(*taken, 1) : 0);
    if (program >= fit.code.summaries.size()) return;
    Fitter<GpuLanes>(fit, program).run(reinterpret_cast<std::byte*>(room));
    team.sync();
  }
}

class GpuInterpreter final : public Interpreter {
 public:
  GpuInterpreter(Context& context, const Programs& space)
      : context_(&context), space_(&space), taken_(context, 1) {}

  void run(const Pass& pass) override {
    using enum Pass::Goal;
    const auto kernel = pass.goal == squares
                            ? run_pass<squares>
                            : (pass.goal == reweighted ? run_pass<reweighted> : run_pass<outputs>);
    launch(kernel, pass.programs() * pass.chunks(), most_slots(*space_) * kSlotTiles, pass);
  }

  void run(const Fit& fit) override {
    taken_.zero();
    launch(run_fit, fit.code.summaries.size(),
           ceil_div(FitterRoom::largest<GpuLanes>(*space_), sizeof(Tile)), fit,
           taken_.span().data());
  }

 private:
  /// Starts as many warps as are of use and as can have `tiles` each.
  template <class Kernel, class Job, class... More>
  void launch(Kernel kernel, std::size_t items, std::size_t tiles, const Job& job, More... more) {
    constexpr std::size_t kMaxTiles = (std::size_t{1} << 30U) / sizeof(Tile);
    const std::size_t blocks = std::min({resident_blocks(*context_, kernel, kThreads, 0),
                                         ceil_div<std::size_t>(items, kWarps),
                                         std::max<std::size_t>(kMaxTiles / kWarps / tiles, 1)});
    if (blocks == 0) return;
    if (workspace_.size() < blocks * kWarps * tiles)
      workspace_ = Buffer<Tile>(*context_, blocks * kWarps * tiles);
    kernel<<<static_cast<unsigned>(blocks), kThreads, 0, stream_of(*context_)>>>(
        job, rows(workspace_.span(), tiles), more...);
    check(cudaGetLastError(), "launching the interpreter");
  }

  Context* context_;
  const Programs* space_;
  Buffer<std::uint64_t> taken_;
  Buffer<Tile> workspace_;
};

}  // namespace

std::unique_ptr<Interpreter> make_gpu_interpreter(Context& context, const Programs& space) {
  return std::make_unique<GpuInterpreter>(context, space);
}

}  // namespace brood::detail::real

// A block's part of a learner's networks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/detail/gpu_q_jobs.cuh>

namespace brood::detail {

/// A QProgram on the GPU, with memory for all the teams of a launch.
struct GpuQProgram {
  GpuQLayout layout;
  const QStarts* starts;
  const QJob* jobs;
  int block_jobs;
  int jobs_place;
  int mailbox_quads;
  /// They start as zeros.
  Quad* mailboxes;
  Quad* workspaces;
};

/// What a block keeps in shared memory besides its arrays. What it could compute, the compiler
/// would compute again for each job.
struct GpuQScratch {
  const QJob* starts[std::tuple_size_v<QStarts>];
  Quad* mailboxes;
  QMemory memory;
  TileLane lanes[kWarpThreads];
  float sums[QTeam::kMaxWarps];
  int block;
  int first_sample;
  int batch;
};

/// Has the functions of CpuQNetworks, for this block's samples. All threads of the team call
/// forward() and what follows it, and each ends with a barrier.
class GpuQNetworks {
 public:
  __device__ GpuQNetworks(const GpuQProgram& program, Quad* shared, GpuQScratch& scratch)
      : program_(&program), scratch_(&scratch) {
    const int blocks = layout().team.blocks();
    const int block = static_cast<int>(blockIdx.x) % blocks;
    const QJob* jobs = program.jobs + std::size_t{1} * block * program.block_jobs;
    if (program.jobs_place >= 0) {
      auto* near = reinterpret_cast<QJob*>(shared + program.jobs_place);
      for (int i = rank(); i < program.block_jobs; i += size()) near[i] = jobs[i];
      jobs = near;
    }
    for (int i = rank(); i < kQRoutines * QTeam::kMaxWarps; i += size())
      scratch.starts[i] = jobs + program.starts[block][i];
    if (rank() == lane()) scratch.lanes[lane()] = TileLane::of(lane());
    if (rank() == 0) {
      const int most = layout().samples * kAtomSide;
      scratch.mailboxes =
          program.mailboxes + std::size_t{2} * (blockIdx.x / blocks) * program.mailbox_quads;
      scratch.memory = {
          shared,
          program.workspaces + std::size_t{blockIdx.x} * layout().workspace_quads - kWorkspace};
      scratch.block = block;
      scratch.first_sample = block / layout().team.slices * most;
      scratch.batch = min(layout().batch - scratch.first_sample, most);
    }
    __syncthreads();
    memory_ = scratch.memory;
  }

  [[nodiscard]] __device__ static int size() { return static_cast<int>(blockDim.x); }
  [[nodiscard]] __device__ const GpuQLayout& layout() const { return program_->layout; }
  [[nodiscard]] __device__ int first_sample() const { return scratch_->first_sample; }
  [[nodiscard]] __device__ int batch() const { return scratch_->batch; }
  [[nodiscard]] __device__ bool leads() const { return scratch_->block == 0; }
  __device__ __forceinline__ void meet() { add_over_team(0); }

  __device__ __forceinline__ void load(const QShape& shape, const QWeights& weights) const {
    const int arrays = program_->jobs_place < 0 ? layout().shared_quads : program_->jobs_place;
    __syncthreads();
    for (int i = rank(); i < arrays; i += size()) memory_.shared[i] = {};
    for (int i = rank(); i < layout().workspace_quads; i += size())
      *memory_.at(kWorkspace + i) = {};
    __syncthreads();
    pair_with(shape, weights, [](const float* stored, float& held, Factors factors) {
      held = factors.encode(stored != nullptr ? *stored : 0);
    });
#pragma unroll 1
    for (int index = 0; index < layout().count; ++index) {
      // Rows past the last sample get no -1, so their values and deltas stay 0.
      for (int i = rank(); i <= 3 * batch() && has_thresholds(index); i += size()) {
        const int pass = (i + batch() - 1) / batch();
        value(layout().inputs[index], Pass(pass), pass == 0 ? 0 : (i - 1) % batch(),
              layout().layers[index].inputs) = factors().encode(-1);
      }
    }
    __syncthreads();
  }
  /// Blocks that hold the same number all write it.
  __device__ __forceinline__ void store(const QShape& shape, const QWeights& weights) const {
    pair_with(shape, weights, [](float* stored, float held, Factors factors) {
      if (stored != nullptr) *stored = factors.decode(held);
    });
  }

  __device__ void set_input(Pass pass, int sample, int index, float input) const {
    value(layout().inputs[0], pass, sample, index) = factors().encode(input);
  }
  [[nodiscard]] __device__ float q(Pass pass, int sample, int action) const {
    return factors().decode(value(layout().outputs, pass, sample, action));
  }
  __device__ void set_delta(int sample, int action, float delta) const {
    element(layout().output_deltas, (sample >> 3) * layout().outputs.width + (action >> 3), action,
            sample) = factors().encode(delta);
  }

  /// The acting pass runs with any other.
  __device__ __forceinline__ void forward(Passes passes) {
    if (passes.first > passes.last) return;
    start(passes.last == Pass::acting ? QRoutine::act : QRoutine::forward).forward();
    __syncthreads();
  }

  /// The warps that it leaves free call `meanwhile()`.
  template <class Meanwhile>
  __device__ __forceinline__ void backward(bool clips, Meanwhile meanwhile) {
    const int warps = layout().team.backward_warps();
    float squares = 0;
    // The shuffle tells the compiler that all lanes agree.
    if (Team().from(0, warp()) < warps) {
      squares = start(QRoutine::backward).backward(warps);
    } else {
      meanwhile();
    }
    if (clips) {
      add_over_team(squares);
    } else {
      __syncthreads();
    }
  }

  __device__ __forceinline__ void descend(const AdamStep& step) {
    const float squares = step.largest_norm > 0 ? block_sum() : 0;
    start(QRoutine::descend).descend(step.rule(squares));
    __syncthreads();
  }

  __device__ __forceinline__ void refresh(Pass pass) const {
#pragma unroll 1
    for (int index = 0; index < layout().count; ++index) {
      const GpuQLayout::Layer& layer = layout().layers[index];
      Quad* to = memory_.at(
          layer.places[pass == Pass::target ? GpuQLayout::kTarget : GpuQLayout::kActing]);
      const Quad* from = memory_.at(layer.places[GpuQLayout::kOnline]);
#pragma unroll 1
      for (int i = rank(); i < layer.quads(); i += size()) to[i] = from[i];
    }
    __syncthreads();
  }

 private:
  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static int lane() { return static_cast<int>(Team().rank()); }
  __device__ static int warp() { return static_cast<int>(threadIdx.x / kWarpThreads); }
  [[nodiscard]] __device__ Factors factors() const { return Factors(layout().needs.tf32); }
  [[nodiscard]] __device__ int slice() const { return layout().slices(scratch_->block).rank; }
  [[nodiscard]] __device__ bool has_thresholds(int index) const {
    return layout().layers[index].slicing != Slicing::inputs || slice() == 0;
  }

  /// Each routine has mailboxes and turns of its own, and so does add_over_team().
  __device__ Mail next_mail(int user) {
    const std::uint32_t shift = 4 * user;
    turns_ = (turns_ + (1U << shift)) & 0x33333U;
    return {scratch_->mailboxes, program_->mailbox_quads, (turns_ >> shift) - 1};
  }
  __device__ QWarp start(QRoutine routine) {
    const auto number = static_cast<int>(routine);
    return {scratch_->starts[number * QTeam::kMaxWarps + warp()], memory_, next_mail(number),
            layout().needs.tf32, scratch_->lanes[lane()]};
  }

  [[nodiscard]] __device__ static int quad_of(int atom, int row, int column) {
    return atom * kAtomQuads + quad_in_atom(row >> 1 & 3, column >> 1 & 3);
  }
  [[nodiscard]] __device__ float& element(int place, int atom, int row, int column) const {
    return memory_.at(place)[quad_of(atom, row, column)].at[(column & 1) * 2 + (row & 1)];
  }
  [[nodiscard]] __device__ float& value(const GpuQLayout::Values& values, Pass pass, int sample,
                                        int index) const {
    return element(values.place,
                   (values.row_of(pass) + (sample >> 3)) * values.width + (index >> 3), sample,
                   index);
  }

  __device__ static float warp_sum(float term) {
    for (int gap = kWarpThreads / 2; gap > 0; gap /= 2) term += __shfl_xor_sync(~0U, term, gap);
    return term;
  }
  [[nodiscard]] __device__ float block_sum() const {
    return warp_sum(lane() < layout().team.warps ? scratch_->sums[lane()] : 0);
  }
  /// A barrier of the whole team, after which block_sum() gives the sum of all threads' `term`.
  __device__ __forceinline__ void add_over_team(float term) {
    term = warp_sum(term);
    if (lane() == 0) scratch_->sums[warp()] = term;
    __syncthreads();
    const int blocks = layout().team.blocks();
    if (blocks == 1) return;
    const Mail mail = next_mail(kQRoutines);
    if (warp() == 0) {
      term = block_sum();
      if (lane() == 0) mail.send(mail.at(scratch_->block), {term});
      Quad terms[QTeam::kMaxBlocks / kWarpThreads];
      mail.receive(mail.at(lane()), kWarpThreads, (blocks - lane() + 31) >> 5, terms);
      term = 0;
      for (const Quad& quad : terms) term += quad.at[0];
      term = warp_sum(term);
      if (lane() < layout().team.warps) scratch_->sums[lane()] = lane() == 0 ? term : 0;
    }
    __syncthreads();
  }

  /// Calls `visit(stored, held, factors)` for each number of the block's layers. `stored` is null
  /// for padding.
  template <class Visit>
  __device__ __forceinline__ void pair_with(const QShape& shape, const QWeights& weights,
                                            Visit visit) const {
#pragma unroll 1
    for (int index = 0; index < layout().count; ++index) {
      const QShape::Layer& whole = shape.layers[index];
      const GpuQLayout::Layer& own = layout().layers[index];
      const QuadRange share = layout().contributors(index, scratch_->block).own(own.quads());
      const int outputs = own.columns * kAtomSide;
#pragma unroll 1
      for (int i = rank(); i < own.rows * kAtomSide * outputs; i += size()) {
        const int row = i / outputs;
        const int column = i % outputs;
        const int input = row + (own.slicing == Slicing::inputs ? slice() * own.inputs : 0);
        const int neuron = column + (own.slicing == Slicing::outputs ? slice() * outputs : 0);
        const bool is_weight = row < own.inputs && input < whole.inputs;
        const bool exists =
            neuron < whole.outputs && (is_weight || (row == own.inputs && has_thresholds(index)));
        const int gene =
            neuron + (is_weight ? whole.weights_at + input * whole.outputs : whole.thresholds_at);
        const int atom = (row >> 3) * own.columns + (column >> 3);
        const auto pair = [&](float* stored, GpuQLayout::Array array, int first, Factors encoding) {
          visit(exists ? stored + gene : nullptr,
                (&element(own.places[array], atom, row, column))[-4 * first], encoding);
        };
        pair(weights.online, GpuQLayout::kOnline, 0, factors());
        pair(weights.target, GpuQLayout::kTarget, 0, factors());
        if (layout().needs.acting) pair(weights.acting, GpuQLayout::kActing, 0, factors());
        if (const int quad = quad_of(atom, row, column); quad >= share.first && quad < share.end) {
          pair(weights.first_moment, GpuQLayout::kFirst, share.first, Factors(false));
          pair(weights.second_moment, GpuQLayout::kSecond, share.first, Factors(false));
        }
      }
    }
  }

  const GpuQProgram* program_;
  QMemory memory_{};
  GpuQScratch* scratch_;
  /// Two bits in each hexadecimal digit.
  std::uint32_t turns_ = 0;
};

}  // namespace brood::detail

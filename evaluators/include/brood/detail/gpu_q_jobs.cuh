// A warp runs its jobs of a QProgram.
#pragma once

#include <cstdint>
#include <numbers>

#include <brood/detail/warp_product.cuh>

namespace brood::detail {

/// What a block's places refer to.
struct alignas(16) QMemory {
  Quad* shared;
  /// Where the workspace's place 0 would be.
  Quad* workspace;

  [[nodiscard]] __device__ Quad* at(int place) const {
    return beyond(place < kWorkspace ? shared : workspace, place);
  }
};

/// Each routine has a loop of its own, with only the kinds of job that it needs.
class QWarp {
 public:
  __device__ QWarp(const QJob* first, QMemory memory, Mail mail, bool tf32, TileLane lane)
      : next_(first), memory_(memory), mail_(mail), tf32_(tf32), lane_(lane) {}

  __device__ __forceinline__ void forward() {
    run(wait_for_block, [&](const QJob& job) {
      if (job.kind != QJob::kValues) return gather(job);
      with_tile(job, [&](auto& tile) {
        activate(job, [&](auto function) { tile.for_all(function); });
        store(job, tile, false, job.sends == 0);
      });
    });
  }

  /// The block's first `warps` call it. Returns this thread's part of the gradient's squares.
  __device__ __forceinline__ float backward(int warps) {
    const auto wait_for_those = [warps] {
      asm volatile("bar.sync 1, %0;" ::"r"(warps * kWarpThreads) : "memory");
    };
    run(wait_for_those, [&](const QJob& job) {
      if (job.kind >= QJob::kSum) return gather(job);
      with_tile(job, [&](auto& tile) {
        const bool is_gradient = job.kind == QJob::kGradient;
        if (!is_gradient) {
          derive(job, tile);
        } else {
          tile.for_all([](Quad& sums) { sums = sums.transposed(); });
          if (job.counts != 0)
            tile.for_each(memory_.shared, true,
                          [&](Quad& sums, Quad* /*target*/) { squares_ += sums.squares(); });
        }
        store(job, tile, is_gradient, !is_gradient && job.sends == 0);
      });
    });
    return squares_;
  }

  template <class Rule>
  __device__ __forceinline__ void descend(Rule rule) {
    run(wait_for_block,
        [&](const QJob& job) { job.kind == QJob::kAdam ? adam(job, rule) : copy(job.run); });
  }

 private:
  static constexpr int kLanes = kWarpThreads;

  [[nodiscard]] __device__ int lane() const { return lane_.rank; }

  __device__ static void wait_for_block() { __syncthreads(); }

  template <class Barrier, class Body>
  __device__ __forceinline__ void run(Barrier barrier, Body body) {
#pragma unroll 1
    while (true) {
      const auto* words = reinterpret_cast<const uint4*>(next_++);
      const auto job = bit_cast<QJob>(std::array{words[0], words[1]});
#pragma unroll 1
      for (std::uint32_t left = job.barriers; left > 0; --left) barrier();
      if (job.kind == QJob::kEnd) return;
      body(job);
    }
  }

  template <class Finish>
  __device__ __forceinline__ void with_tile(const QJob& job, Finish finish) const {
    const auto compute = [&](auto tile) {
      tile.multiply(memory_.at(job.tile.left.place), memory_.at(job.tile.right.place), tf32_);
      finish(tile);
    };
    job.is_wide() ? compute(WarpTile<2>(job, lane_)) : compute(WarpTile<1>(job, lane_));
  }

  /// Within 2e-7.
  __device__ static float near_tanh(float x) {
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(2 * std::numbers::log2e_v<float> * x));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x + 1));
    return fmaf(-2, x, 1);
  }

  /// Calls `apply` with what the job's activation does to a quad.
  template <class Apply>
  __device__ __forceinline__ static void activate(const QJob& job, Apply apply) {
    if (Activation(job.activation) == Activation::relu) {
      apply([](Quad& sums) {
        for (float& sum : sums.at) sum = fmaxf(sum, 0);
      });
    } else if (Activation(job.activation) == Activation::tanh) {
      apply([](Quad& sums) {
        for (float& sum : sums.at) sum = near_tanh(sum);
      });
    }
  }

  template <class Tile>
  __device__ __forceinline__ void derive(const QJob& job, Tile& tile) const {
    const Quad* values = memory_.at(job.tile.values);
    const auto with = [&](Activation activation) {
      tile.for_each(values, true, [&](Quad& sums, const Quad* own) {
        const Quad value = Quad(*own).transposed();
        for (int i = 0; i < 4; ++i)
          sums.at[i] *= derivative_at(activation, Factors(tf32_).decode(value.at[i]));
      });
    };
    Activation(job.activation) == Activation::relu ? with(Activation::relu)
                                                   : with(Activation::tanh);
    __syncwarp();  // The deltas may take the place of these values.
  }

  [[nodiscard]] __device__ Quad encoded(Quad quad, bool is_factor) const {
    for (float& number : quad.at) number = Factors(tf32_ && is_factor).encode(number);
    return quad;
  }

  template <class Tile>
  __device__ __forceinline__ void store(const QJob& job, Tile& tile, bool transposed,
                                        bool is_factor) const {
    const int place = job.tile.results.place;
    if (job.sends != 0) {
      tile.for_each(mail_.at(place), transposed,
                    [&](Quad& sums, Quad* to) { mail_.send(to, sums); });
    } else {
      tile.for_each(memory_.at(place), transposed,
                    [&](Quad& sums, Quad* to) { *to = encoded(sums, is_factor); });
    }
  }

  __device__ __forceinline__ void put(const QJob& job, int i, const Quad& quad) const {
    if (job.sends != 0) {
      mail_.send(mail_.at(job.run.to + i), quad);
    } else {
      *memory_.at(job.run.to + i) = quad;
    }
  }

  __device__ __forceinline__ void gather(const QJob& job) {
    job.kind == QJob::kCopy ? copy(job.run) : add_up(job);
  }

  __device__ __forceinline__ void copy(const QJob::Run& run) const {
#pragma unroll 1
    for (int i = lane(); i - lane() < run.quads; i += kLanes * QJob::kLoads) {
      const int count = (run.quads - i + kLanes - 1) >> 5;
      Quad quads[QJob::kLoads];
      mail_.receive(mail_.at(run.from + i), kLanes, count, quads);
      Quad* to = memory_.at(run.to + i);
#pragma unroll
      for (int k = 0; k < QJob::kLoads; ++k) {
        if (k < count) to[k * kLanes] = quads[k];
      }
    }
  }

  /// The terms have a fixed order, so each block that adds them up gets the same bits.
  __device__ __forceinline__ void add_up(const QJob& job) {
    const int shift = job.sharing();
    const int round = kLanes >> shift;
    const int part = lane() >> (5 - shift);
    const int terms = (static_cast<int>(job.depth) - part + (1 << shift) - 1) >> shift;
#pragma unroll 1
    for (int first = 0; first < job.run.quads; first += round) {
      const int i = first + (lane() & (round - 1));
      Quad quads[QJob::kLoads];
      mail_.receive(mail_.at(job.run.from + part * job.run.stride + i), job.run.stride << shift,
                    i < job.run.quads ? terms : 0, quads);
      Quad& sums = quads[0];
#pragma unroll
      for (int k = 1; k < QJob::kLoads; ++k) sums += quads[k];
#pragma unroll 1
      for (int gap = round; gap < kLanes; gap *= 2) {
        for (float& sum : sums.at) sum += __shfl_xor_sync(~0U, sum, gap);
      }
      if (part > 0 || i >= job.run.quads) continue;
      activate(job, [&](auto function) { function(sums); });
      if (job.counts != 0) squares_ += sums.squares();
      put(job, i, encoded(sums, job.kind == QJob::kSum));
    }
  }

  template <class Rule>
  __device__ __forceinline__ void adam(const QJob& job, Rule rule) const {
    constexpr int kAtOnce = 2;
    const Quad* gradients = memory_.at(job.run.from);
    const Quad* weights = memory_.at(job.run.weights);
    Quad* firsts = memory_.at(job.run.first);
    Quad* seconds = memory_.at(job.run.second);
#pragma unroll 1
    for (int start = lane(); start < job.run.quads; start += kAtOnce * kLanes) {
      struct {
        Quad gradient, first, second, weight;
      } all[kAtOnce];
#pragma unroll
      for (int k = 0; k < kAtOnce; ++k) {
        const int i = start + k * kLanes < job.run.quads ? start + k * kLanes : start;
        all[k] = {*beyond(gradients, i), *beyond(firsts, i), *beyond(seconds, i),
                  *beyond(weights, i)};
      }
#pragma unroll
      for (int k = 0; k < kAtOnce; ++k) {
        const int i = start + k * kLanes;
        if (k > 0 && i >= job.run.quads) continue;
        auto& [gradient, first, second, weight] = all[k];
        for (int n = 0; n < 4; ++n) {
          weight.at[n] = Factors(tf32_).decode(weight.at[n]);
          rule(gradient.at[n], first.at[n], second.at[n], weight.at[n]);
        }
        *beyond(firsts, i) = first;
        *beyond(seconds, i) = second;
        put(job, i, encoded(weight, true));
      }
    }
  }

  const QJob* next_;
  QMemory memory_;
  Mail mail_;
  bool tf32_;
  TileLane lane_;
  float squares_ = 0;
};

}  // namespace brood::detail

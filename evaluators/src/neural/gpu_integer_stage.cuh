// Tensor cores compute the layers whose terms are all whole numbers. Bits and signs, among values
// and weights alike, are spread into bytes on their way in. The sums are exact, so the results are
// those of NetworkRun.
#pragma once

#include <algorithm>
#include <cstdint>

#include <brood/detail/network_schedules.cuh>

namespace brood::detail::networks {

/// How many of a byte weight's units make 1.
inline constexpr int kUnits = static_cast<int>(1 / WeightMatrix::kByteUnit);

BROOD_HD inline bool is_integer(const NetworkPlan& plan, const NetworkPlan::Stage& stage) {
  // With more inputs, NetworkRun's float sums would round, and these exact ones would differ.
  constexpr std::uint32_t kMaxInputs = (1U << 24U) / 128;
  std::uint32_t inputs = 0;
  for (std::uint32_t i = stage.first_source; i < stage.end_source; ++i) {
    const NetworkPlan::Source& source = plan.sources[i];
    if (source.weights == Weights::real || source.values == Values::real) return false;
    inputs += source.inputs;
  }
  return inputs > 0 && inputs <= kMaxInputs;
}

/// A warp's work on 32 neurons, for the cases of a tile. Lane 4 g + t holds the sums of cases
/// g + 8 r and neurons 8 j + 2 t + k, for r and j below 4 and k below 2.
class IntegerTile {
 public:
#if __CUDA_ARCH__ >= 800
  static constexpr bool kPossible = true;
#else
  static constexpr bool kPossible = false;
#endif

  __device__ IntegerTile(const NetworkPlan::Stage& stage, std::uint32_t group,
                         const std::uint32_t* genome, std::uint32_t* tile)
      : stage_(&stage), group_(group), genome_(genome), tile_(tile) {}

  __device__ void add_sources(const NetworkPlan& plan) {
    for (std::uint32_t i = stage_->first_source; i < stage_->end_source; ++i) {
      if (plan.sources[i].weights != Weights::byte) add<false>(plan.sources[i]);
    }
    for (int(&row)[8] : sums_) {
      for (int& sum : row) sum *= kUnits;
    }
    for (std::uint32_t i = stage_->first_source; i < stage_->end_source; ++i) {
      if (plan.sources[i].weights == Weights::byte) add<true>(plan.sources[i]);
    }
  }

  __device__ void store_bits() const {
    std::uint32_t bits[4]{};
    for (int n = 0; n < 8; ++n) {
      // Nothing exceeds a NaN, which fminf() replaces.
      const int limit = __float2int_rd(fminf(threshold(n) * kUnits, 1e9F));
      for (int r = 0; r < 4; ++r) bits[r] |= sums_[r][n] > limit ? 1U << (n / 2 * 8 + n % 2) : 0;
    }
    for (int r = 0; r < 4; ++r) {
      bits[r] <<= 2 * t();
      for (const int gap : {1, 2}) bits[r] |= __shfl_xor_sync(~0U, bits[r], gap);
      if (t() == 0)
        value(stage_->values_at + group_, r) = bits[r] & bits_before(stage_->width, group_);
    }
  }

  /// Stores the pre-activations first, which frees registers for the activation function.
  __device__ void store_excesses() const {
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      if (group_ * 32 + place(n) >= stage_->width) continue;
      const float subtrahend = threshold(n);
      for (int r = 0; r < 4; ++r) {
        value(stage_->values_at + group_ * 32 + place(n), r) = bit_cast<std::uint32_t>(
            static_cast<float>(sums_[r][n]) * WeightMatrix::kByteUnit - subtrahend);
      }
    }
  }

 private:
  static constexpr std::uint32_t kLowBits = 0x01010101;

  /// Four bits of `word`, one to a byte. A lane brings four of 32 inputs for each of two halves.
  /// Byte weights come in the inputs' order. Where all are bits any order will do, and costs less.
  template <bool kInOrder>
  __device__ static std::uint32_t spread(std::uint32_t word, int half) {
    // The product puts bit i at bit 8 i.
    if (kInOrder) return (word >> (16 * half + 4 * t()) & 15U) * 0x204081U & kLowBits;
    return word >> (4 * half + t()) & kLowBits;
  }

  __device__ static std::uint32_t g() { return threadIdx.x / 4; }
  __device__ static std::uint32_t t() { return threadIdx.x % 4; }
  /// Which neuron of the group this lane's nth is.
  __device__ static std::uint32_t place(int n) { return n / 2 * 8 + 2 * t() + n % 2; }
  /// Past the end, the last neuron is simply computed again.
  [[nodiscard]] __device__ std::uint32_t neuron(std::uint32_t place) const {
    return min(group_ * 32 + place, stage_->width - 1);
  }
  [[nodiscard]] __device__ float threshold(int n) const {
    return bit_cast<float>(__ldg(genome_ + (stage_->thresholds_at + neuron(place(n)))));
  }
  [[nodiscard]] __device__ std::uint32_t& value(std::uint32_t word, int r) const {
    return tile_[word * kTileLanes + g() + 8 * r];
  }

  /// A bit that is off stands for 0 or, as a sign, for -1.
  struct BitEncoding {
    std::uint32_t off;
    std::uint32_t rise;

    __device__ BitEncoding(bool sign, std::uint32_t used)
        : off(sign ? used * 0xFF : 0), rise(sign ? 0U - 0xFEU : 1) {}
    __device__ std::uint32_t operator()(std::uint32_t bits) const { return off + bits * rise; }
  };

  template <bool kBytes>
  __device__ void add(const NetworkPlan::Source& source) {
    const std::uint32_t width = stage_->width;
    const std::uint32_t own = group_ * 32 + g();
    const std::uint32_t* row = genome_ + (source.weights_at + (kBytes ? t() * width : 0) + own);
    const std::uint32_t* input = &value(source.values_at, 0);
    const BitEncoding of_weight(source.weights == Weights::sign, kLowBits);

    const auto add_step = [&](std::uint32_t used) {
      Halves values[4];
      Halves weights[4];
      for (int half = 0; half < 2; ++half) {
        const std::uint32_t own_used = used == ~0U ? +kLowBits : spread<kBytes>(used, half);
        const BitEncoding of_value(source.values == Values::sign, own_used);
        for (int i = 0; i < 4; ++i) {
          values[i][half] = of_value(spread<kBytes>(input[8 * i], half));
          const bool exists = own + 8 * i < width && (!kBytes || own_used != 0);
          const std::uint32_t word =
              exists ? __ldg(row + (kBytes ? 4 * half * width : 0) + 8 * i) : 0;
          weights[i][half] = kBytes ? word : of_weight(spread<false>(word, half));
        }
      }
      for (int r = 0; r < 4; r += 2) {
        for (int j = 0; j < 4; ++j)
          add_products(values[r], values[r + 1], weights[j], &sums_[r][2 * j],
                       &sums_[r + 1][2 * j]);
      }
      row += (kBytes ? 8 : 1) * width;
      input += kTileLanes;
    };
#pragma unroll 2
    for (std::uint32_t left = source.inputs / 32; left > 0; --left) add_step(~0U);
    if (source.inputs % 32 != 0) add_step(bits_before(source.inputs % 32, 0));
  }

  using Halves = std::uint32_t[2];
  __device__ static void add_products([[maybe_unused]] const Halves& upper,
                                      [[maybe_unused]] const Halves& lower,
                                      [[maybe_unused]] const Halves& weights,
                                      [[maybe_unused]] int* upper_sums,
                                      [[maybe_unused]] int* lower_sums) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+r"(upper_sums[0]), "+r"(upper_sums[1]), "+r"(lower_sums[0]), "+r"(lower_sums[1])
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "r"(weights[0]),
          "r"(weights[1]));
#endif
  }

  const NetworkPlan::Stage* stage_;
  std::uint32_t group_;
  const std::uint32_t* genome_;
  std::uint32_t* tile_;
  /// In units of a byte weight.
  int sums_[4][8]{};
};

/// The block computes an integer `stage` for a tile.
__device__ inline void fill_integer_stage(const NetworkPlan& plan, const NetworkPlan::Stage& stage,
                                          const std::uint32_t* genome, std::uint32_t* tile) {
  for (std::uint32_t i = WarpSchedule::member(); i * 32 < stage.width;
       i += WarpSchedule::members()) {
    IntegerTile group(stage, i, genome, tile);
    group.add_sources(plan);
    if (stage.values == Values::real) {
      group.store_excesses();
    } else {
      group.store_bits();
    }
  }
  WarpSchedule::sync();
  if (stage.values != Values::real) return;

  for (std::uint32_t i = WarpSchedule::member(); i < stage.width; i += WarpSchedule::members()) {
    std::uint32_t& word = tile[(stage.values_at + i) * kTileLanes + threadIdx.x];
    word = bit_cast<std::uint32_t>(activate<Scalar>(stage.activation, bit_cast<float>(word)));
  }
  WarpSchedule::sync();
}

}  // namespace brood::detail::networks

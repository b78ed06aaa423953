// Randomness is a pure function of seed, purpose, generation, item and draw, so no result depends
// on which thread or device does the work, and a checkpoint needs no generator state.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <brood/math.hpp>
#include <brood/portable.hpp>

namespace brood {
namespace detail {

using PhiloxBlock = std::array<std::uint32_t, 4>;

BROOD_HD constexpr std::uint64_t wide_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  // Of the plain product, nvcc makes a longer multiplication.
  if (!std::is_constant_evaluated()) return std::uint64_t{__umulhi(a, b)} << 32U | a * b;
#endif
  return std::uint64_t{a} * b;
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
BROOD_HD constexpr PhiloxBlock philox(PhiloxBlock x, std::uint64_t key) {
  auto key0 = static_cast<std::uint32_t>(key);
  auto key1 = static_cast<std::uint32_t>(key >> 32U);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t left = wide_product(0xD2511F53U, x[0]);
    const std::uint64_t right = wide_product(0xCD9E8D57U, x[2]);
    x = {static_cast<std::uint32_t>(right >> 32U) ^ x[1] ^ key0, static_cast<std::uint32_t>(right),
         static_cast<std::uint32_t>(left >> 32U) ^ x[3] ^ key1, static_cast<std::uint32_t>(left)};
    key0 += 0x9E3779B9U;
    key1 += 0xBB67AE85U;
  }
  return x;
}

/// Turns random bits into a whole number below `bound`, by Lemire's method.
struct DrawBelow {
  std::uint32_t bound;

  [[nodiscard]] BROOD_HD constexpr std::uint32_t number(std::uint32_t bits) const {
    return static_cast<std::uint32_t>(std::uint64_t{bits} * bound >> 32U);
  }
  [[nodiscard]] BROOD_HD constexpr std::uint32_t remainder(std::uint32_t bits) const {
    return bits * bound;
  }
  /// Bits with a smaller remainder would favour some numbers. It is below `bound`.
  [[nodiscard]] BROOD_HD constexpr std::uint32_t least_accepted() const {
    return (0U - bound) % bound;
  }
};

}  // namespace detail

/// One stream of random numbers, the same on every device.
class Rng {
 public:
  BROOD_HD constexpr explicit Rng(std::uint64_t key, std::uint64_t stream = 0)
      : key_(key), stream_(stream) {}

  /// 32 random bits.
  BROOD_HD constexpr std::uint32_t bits() {
    if (drawn_ % 4 == 0) block_ = block(drawn_ / 4);
    ++drawn_;
    // Shifting, unlike indexing, keeps the block in a GPU's registers.
    const std::uint32_t next = block_[0];
    block_ = {block_[1], block_[2], block_[3], 0};
    return next;
  }

  /// A whole number below `bound`, which must not be 0. It has no bias.
  BROOD_HD constexpr std::uint32_t below(std::uint32_t bound) {
    const detail::DrawBelow draw{bound};
    while (true) {
      const std::uint32_t drawn = bits();
      if (draw.remainder(drawn) >= bound || draw.remainder(drawn) >= draw.least_accepted())
        return draw.number(drawn);
    }
  }

  /// A number in [0, 1).
  BROOD_HD constexpr float uniform() { return static_cast<float>(bits() >> 8U) * 0x1p-24F; }

  /// A number from `low` to `high`.
  BROOD_HD constexpr float uniform(float low, float high) {
    return std::min(low + uniform() * (high - low), high);
  }

  /// A standard normal number, by Box and Muller's method, which gives two at a time.
  BROOD_HD float normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    const float radius = std::sqrt(-2 * math::log((static_cast<float>(bits()) + 1) * 0x1p-32F));
    const float half_turns = 2 * uniform();
    spare_ = radius * math::sin_pi(half_turns - 0.5F);
    return radius * math::sin_pi(half_turns);
  }

  /// How many trials fail before one succeeds, up to 2^31. A trial succeeds with `probability`.
  BROOD_HD std::uint32_t failures(float probability) {
    if (probability >= 1) return 0;
    // -log(1 - p), which for a small p would be lost in the subtraction.
    const float rate = probability < 0.01F
                           ? probability * (1 + probability * (0.5F + probability / 3))
                           : -math::log(1 - probability);
    const float wait = -math::log((static_cast<float>(bits()) + 1) * 0x1p-32F);
    return wait < rate * 0x1p31F ? static_cast<std::uint32_t>(wait / rate) : 1U << 31U;
  }

  /// True with the given probability.
  BROOD_HD constexpr bool chance(double probability) {
    return static_cast<double>(bits()) < probability * 0x1p32;
  }

  /// What bits() gives from call 4 `number` on, whatever was drawn.
  [[nodiscard]] BROOD_HD constexpr std::array<std::uint32_t, 4> block(std::uint32_t number) const {
    return detail::philox({number, part_, static_cast<std::uint32_t>(stream_),
                           static_cast<std::uint32_t>(stream_ >> 32U)},
                          key_);
  }

  /// An independent stream for a part of this item, such as one gene. It does not depend on what
  /// was drawn here, so a team's members can take their parts in any order.
  [[nodiscard]] BROOD_HD constexpr Rng part(std::size_t index) const {
    Rng rng(part_ == 0 ? key_ : detail::mix(key_ + part_), stream_);
    rng.part_ = static_cast<std::uint32_t>(index) + 1;
    return rng;
  }

 private:
  std::uint64_t key_;
  std::uint64_t stream_;
  std::uint32_t part_ = 0;
  std::uint32_t drawn_ = 0;
  detail::PhiloxBlock block_{};
  float spare_ = 0;
  bool has_spare_ = false;
};

/// The streams of one purpose in one generation: one for each item.
class Streams {
 public:
  constexpr explicit Streams(std::uint64_t key) : key_(key) {}
  BROOD_HD constexpr Rng operator[](std::uint64_t item) const { return Rng(key_, item); }

 private:
  std::uint64_t key_;
};

/// A moment of a run, from which all its random numbers follow. The first generation is 1.
struct Step {
  std::uint64_t seed = 0;
  std::uint64_t generation = 0;

  /// Different purposes give independent streams.
  [[nodiscard]] constexpr Streams streams(std::string_view purpose) const {
    constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15U;
    std::uint64_t key = detail::mix(detail::mix(seed + kGolden) + generation);
    for (const char letter : purpose) {
      key = detail::mix(key + kGolden + static_cast<unsigned char>(letter));
    }
    return Streams(key);
  }
};

}  // namespace brood

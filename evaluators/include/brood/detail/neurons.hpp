// The arithmetic of neurons, for one case or for a vector of them. `Lanes` is Scalar, or a type
// like it whose Word, Int and Real are vectors.
#pragma once

#include <cstdint>

#include <brood/networks.hpp>
#include <brood/portable.hpp>

namespace brood::detail {

struct Scalar {
  using Word = std::uint32_t;
  using Int = std::int32_t;
  using Real = float;

  /// The same word in every lane.
  BROOD_HD static Word all(std::uint32_t word) { return word; }
  BROOD_HD static Real to_real(Int whole) { return static_cast<float>(whole); }
  BROOD_HD static Int ones(Word word) { return popcount(word); }
  BROOD_HD static Word if_positive(Real x, Word then, Word otherwise) {
    return x > 0 ? then : otherwise;
  }
};

/// Byte `index` of a word, with its sign.
template <class Lanes>
BROOD_HD typename Lanes::Int signed_byte(typename Lanes::Word word, std::uint32_t index) {
  return bit_cast<typename Lanes::Int>(word << (24 - 8 * index)) >> 24;
}

/// `sum` plus the products of four signed bytes.
template <class Lanes>
BROOD_HD typename Lanes::Int add_products(typename Lanes::Int sum, typename Lanes::Word left,
                                          typename Lanes::Word right) {
#ifdef __CUDA_ARCH__
  return __dp4a(static_cast<int>(left), static_cast<int>(right), sum);
#else
  for (std::uint32_t i = 0; i < 4; ++i)
    sum += signed_byte<Lanes>(left, i) * signed_byte<Lanes>(right, i);
  return sum;
#endif
}

inline constexpr std::uint32_t kFloatOne = 0x3F800000;
inline constexpr std::uint32_t kFloatSign = 0x80000000;

/// The lowest bit of `word` as a float: 1, or else -1 if it is a sign and 0 if not.
template <class Lanes>
BROOD_HD typename Lanes::Real bit_value(typename Lanes::Word word, bool sign) {
  const auto low = Lanes::all(sign ? kFloatOne | kFloatSign : 0);
  return bit_cast<typename Lanes::Real>(low ^ ((0U - (word & 1U)) & (low ^ kFloatOne)));
}

/// tanh(x) is x (1 + u p(u)) / (1 + u q(u)) with u = x x, within 4e-7, up to where u is kFlat.
struct TanhFit {
  static constexpr float kFlat = 62.41F;
  static constexpr float kP0 = 0.134498715F;
  static constexpr float kP1 = 0.00357809803F;
  static constexpr float kP2 = 2.2008302e-05F;
  static constexpr float kP3 = 1.54065507e-08F;
  static constexpr float kQ0 = 0.467831999F;
  static constexpr float kQ1 = 0.0261888485F;
  static constexpr float kQ2 = 0.000342217973F;
  static constexpr float kQ3 = 8.59018428e-07F;
};

/// The fit's quotient. A GPU's own division takes these steps too, and then branches for operands
/// that the fit never has, which keeps neurons from overlapping. A test tries every float.
template <class Real>
BROOD_HD Real tanh_quotient(Real above, Real below) {
#ifdef __CUDA_ARCH__
  float inverse = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(below));
  inverse = fmaf(inverse, fmaf(-below, inverse, 1), inverse);
  const float rough = above * inverse;
  return fmaf(-inverse, fmaf(below, rough, -above), rough);
#else
  return above / below;
#endif
}

template <class Lanes>
BROOD_HD typename Lanes::Real tanh_of(typename Lanes::Real x) {
  using Word = typename Lanes::Word;
  using F = TanhFit;
  const auto u = x * x;
  const auto p = 1.F + u * (F::kP0 + u * (F::kP1 + u * (F::kP2 + u * F::kP3)));
  const auto q = 1.F + u * (F::kQ0 + u * (F::kQ1 + u * (F::kQ2 + u * F::kQ3)));
  const Word flat = (bit_cast<Word>(x) & kFloatSign) | kFloatOne;
  return bit_cast<typename Lanes::Real>(
      Lanes::if_positive(u - F::kFlat, flat, bit_cast<Word>(tanh_quotient(x * p, q))));
}

/// For the activations whose values are floats.
template <class Lanes>
BROOD_HD typename Lanes::Real activate(Activation activation, typename Lanes::Real x) {
  using Word = typename Lanes::Word;
  if (activation == Activation::identity) return x;
  if (activation == Activation::relu) {
    return bit_cast<typename Lanes::Real>(Lanes::if_positive(x, bit_cast<Word>(x), Word{}));
  }
  // The bipolar sigmoid is tanh(x / 2), and the sigmoid the same curve from 0 to 1.
  const auto curve = tanh_of<Lanes>(activation == Activation::tanh ? x : x * 0.5F);
  return activation == Activation::sigmoid ? curve * 0.5F + 0.5F : curve;
}

}  // namespace brood::detail

#pragma once

#include <brood/detail/neurons.hpp>

namespace brood::detail {

/// How far rough_tanh() is from tanh_of(), at most. A test tries every float.
inline constexpr float kRoughTanhError = 8.5e-6F;

BROOD_HD inline float rough_tanh(float x) {
#if __CUDA_ARCH__ >= 750
  asm volatile("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return tanh_of<Scalar>(x);
#endif
}

}  // namespace brood::detail

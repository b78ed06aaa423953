#include <brood/detail/simd.hpp>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {

Simd usable_simd() {
  Simd widest = Simd::baseline;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) widest = Simd::avx2;
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
    widest = Simd::avx512;
#endif
  const char* variable = std::getenv("BROOD_SIMD");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view limit = variable == nullptr ? "" : variable;
  if (limit.empty() || limit == "avx512") return widest;
  if (limit == "avx2") return std::min(widest, Simd::avx2);
  if (limit == "baseline") return Simd::baseline;
  throw InputError("BROOD_SIMD must be baseline, avx2 or avx512, not " + quote(limit));
}

}  // namespace brood::detail

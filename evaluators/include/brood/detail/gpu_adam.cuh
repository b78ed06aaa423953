// The last threads of a block take Adam's steps, each on a few weights at a time.
#pragma once

#include <brood/detail/cuda.cuh>

namespace brood::detail {

struct alignas(16) FourFloats {
  float at[4];
};

struct AdamArrays {
  const FourFloats* gradient;
  FourFloats* first;
  FourFloats* second;
  FourFloats* weights;
  int count;
  /// How many threads share the work, and this one's place among them: negative if it has none.
  int threads;
  int rank;
};

/// With `kRegistersToSpare`, Adam's moments for the first round of weights stay in registers from
/// open() to close(), which halves a step's memory traffic.
template <bool kRegistersToSpare>
class BlockAdam {
 public:
  __device__ __forceinline__ void open(const AdamArrays& arrays) {
    if (keeps_moments(arrays) && arrays.rank >= 0) load_moments(arrays, 0);
  }
  __device__ __forceinline__ void close(const AdamArrays& arrays) const {
    if (keeps_moments(arrays) && arrays.rank >= 0) store_moments(arrays, 0);
  }

  /// `rule` is AdamStep's.
  template <class Rule>
  __device__ __forceinline__ void step(const AdamArrays& arrays, Rule rule) {
    for (int start = 0; arrays.rank >= 0 && start < arrays.count;
         start += kAtOnce * arrays.threads) {
      FourFloats gradient[kAtOnce];
      FourFloats weights[kAtOnce];
      if (!keeps_moments(arrays)) load_moments(arrays, start);
      for_round(arrays, start, [&](int j, int i) {
        gradient[j] = arrays.gradient[i];
        weights[j] = arrays.weights[i];
      });
      for_round(arrays, start, [&](int j, int i) {
        for (int k = 0; k < 4; ++k)
          rule(gradient[j].at[k], first_[j].at[k], second_[j].at[k], weights[j].at[k]);
        arrays.weights[i] = weights[j];
      });
      if (!keeps_moments(arrays)) store_moments(arrays, start);
    }
  }

 private:
  /// The weights that a thread takes in a round. Their loads are issued together.
  static constexpr int kAtOnce = 3;

  __device__ static bool keeps_moments(const AdamArrays& arrays) {
    return kRegistersToSpare && arrays.count <= kAtOnce * arrays.threads;
  }

  /// Calls `body(place in the share, place in the arrays)`.
  template <class Body>
  __device__ __forceinline__ static void for_round(const AdamArrays& arrays, int start, Body body) {
#pragma unroll
    for (int j = 0; j < kAtOnce; ++j) {
      if (const int i = start + arrays.rank + j * arrays.threads; i < arrays.count) body(j, i);
    }
  }
  __device__ __forceinline__ void load_moments(const AdamArrays& arrays, int start) {
    *this = {};  // Or the old values of a short share would hold their registers.
    for_round(arrays, start, [&](int j, int i) {
      first_[j] = arrays.first[i];
      second_[j] = arrays.second[i];
    });
  }
  __device__ __forceinline__ void store_moments(const AdamArrays& arrays, int start) const {
    for_round(arrays, start, [&](int j, int i) {
      arrays.first[i] = first_[j];
      arrays.second[i] = second_[j];
    });
  }

  FourFloats first_[kAtOnce]{};
  FourFloats second_[kAtOnce]{};
};

}  // namespace brood::detail

#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include <brood/problem.hpp>

namespace brood::detail {

/// Does long work in slices of about a tenth of a second, between which it can stop. Quick work
/// soon comes in one slice.
class TimeSlicer {
 public:
  explicit TimeSlicer(std::size_t first_slice) : slice_(first_slice) {}

  [[nodiscard]] bool takes_whole(std::size_t total) const { return slice_ >= total; }

  /// Calls `work(first, count)` on the items below `total`. Returns false if `stop` cut that short.
  template <class Work>
  bool run(std::size_t total, const ShouldStop& stop, const Work& work) {
    using namespace std::chrono_literals;
    for (std::size_t first = 0; first < total;) {
      if (first > 0 && stop && stop()) return false;
      const std::size_t count = std::min(slice_, total - first);
      const auto start = std::chrono::steady_clock::now();
      work(first, count);
      const auto taken = std::chrono::steady_clock::now() - start;
      if (taken < 100ms && count == slice_) slice_ *= 2;
      if (taken > 400ms) slice_ = (count + 1) / 2;
      first += count;
    }
    return true;
  }

 private:
  std::size_t slice_;
};

}  // namespace brood::detail

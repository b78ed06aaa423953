#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include <brood/problem.hpp>

namespace brood::detail {

/// Does long work in slices of about a tenth of a second, between which it can stop. Quick work
/// soon comes in one slice. Where a slice is costly to set up, as when learners take turns in the
/// hardware, slices grow until the work outweighs that.
class TimeSlicer {
 public:
  explicit TimeSlicer(std::size_t first_slice) : slice_(first_slice) {}

  [[nodiscard]] bool takes_whole(std::size_t total) const { return slice_ >= total; }

  /// Calls `work(first, count)` on the items below `total`, and at times on none, to time the
  /// set-up. Returns false if `stop` cut that short.
  template <class Clock = std::chrono::steady_clock, class Work>
  bool run(std::size_t total, const ShouldStop& stop, const Work& work) {
    using Seconds = std::chrono::duration<double>;
    constexpr Seconds kUsual{0.1};
    const auto timed = [&](std::size_t first, std::size_t count) -> Seconds {
      const auto start = Clock::now();
      work(first, count);
      return Clock::now() - start;
    };
    Seconds set_up{};
    for (std::size_t first = 0; first < total;) {
      if (first > 0 && stop && stop()) return false;
      const std::size_t count = std::min(slice_, total - first);
      const Seconds taken = timed(first, count);
      const auto length = [&] { return (taken - set_up) / (kUsual + set_up); };
      // The set-up may have grown since it was timed.
      if (length() > (set_up == Seconds{} ? 1 : 4)) set_up = timed(first + count, 0);
      if (length() < 1 && count == slice_) slice_ *= 2;
      if (length() > 4) slice_ = (count + 1) / 2;
      first += count;
    }
    return true;
  }

 private:
  std::size_t slice_;
};

}  // namespace brood::detail

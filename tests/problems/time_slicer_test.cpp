#include "problems/src/neural/time_slicer.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "support/catch.hpp"

namespace brood::test {
namespace {

/// Moves only when the work says so.
struct WorkClock {
  static inline double seconds = 0;
  static std::chrono::duration<double> now() { return std::chrono::duration<double>(seconds); }
};

TEST_CASE("Slices are short, unless their set-up would outweigh the work", "[problems]") {
  constexpr std::size_t kItems = 20'000;
  constexpr double kItemSeconds = 0.01;
  const double most_set_up = GENERATE(0.0, 0.2, 3.0);
  // As a replay fills, it takes longer to send.
  const bool grows = GENERATE(false, true);
  const std::size_t first_slice = GENERATE(1, 8);
  CAPTURE(most_set_up, grows, first_slice);

  WorkClock::seconds = 0;
  std::size_t done = 0;
  double longest = 0;
  const auto work = [&](std::size_t first, std::size_t count) {
    CHECK(first == done);
    done += count;
    const double filled = grows ? std::min(1.0, static_cast<double>(first) / 5000) : 1;
    const double taken = most_set_up * filled + kItemSeconds * static_cast<double>(count);
    longest = std::max(longest, taken);
    WorkClock::seconds += taken;
  };
  CHECK(detail::TimeSlicer(first_slice).run<WorkClock>(kItems, {}, work));
  CHECK(done == kItems);
  CHECK(WorkClock::seconds < 2.5 * kItemSeconds * kItems);
  CHECK(longest <= 0.4 + 5 * most_set_up);
}

}  // namespace
}  // namespace brood::test

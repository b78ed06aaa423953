#include "three_opt.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace brood::detail {
namespace {

constexpr std::uint64_t kMaxTourWork = 100'000'000;
/// Less may be rounding, and would go round in circles.
constexpr double kLeastGain = 1e-6;

}  // namespace

ThreeOpt::ThreeOpt(const Tours& tours, const Neighbours& neighbours, std::span<int> tour)
    : tours_(&tours),
      neighbours_(&neighbours),
      tour_(tour),
      places_(tour.size()),
      is_awake_(tour.size()) {
  for (int place = 0; place < tours.size; ++place) places_[tour[place]] = place;
}

int ThreeOpt::next(int city, bool forwards) const {
  const int place = places_[city] + (forwards ? 1 : -1);
  return tour_[place < 0 ? tours_->size - 1 : (place == tours_->size ? 0 : place)];
}

bool ThreeOpt::between(int a, int b, int c, bool forwards) const {
  const int first = places_[forwards ? a : c];
  const int last = places_[forwards ? c : a];
  return first <= last ? first <= places_[b] && places_[b] <= last
                       : first <= places_[b] || places_[b] <= last;
}

void ThreeOpt::wake(int city) {
  if (is_awake_[city]) return;
  is_awake_[city] = true;
  awake_.push_back(city);
}

void ThreeOpt::flip(int a, int b, int c, int d) {
  const int size = tours_->size;
  const bool forwards = next(a, true) == b;
  int first = places_[forwards ? b : c];
  int last = places_[forwards ? c : b];
  int length = (last - first + size) % size + 1;
  // Reversing the rest gives the same round trip.
  if (2 * length > size) {
    first = (std::exchange(last, (first - 1 + size) % size) + 1) % size;
    length = size - length;
  }
  work_ += length;
  for (int pairs = length / 2; pairs > 0; --pairs) {
    std::swap(tour_[first], tour_[last]);
    places_[tour_[first]] = first;
    places_[tour_[last]] = last;
    first = first + 1 == size ? 0 : first + 1;
    last = last == 0 ? size - 1 : last - 1;
  }
  change_ += tours_->distance(a, c) + tours_->distance(b, d) - tours_->distance(a, b) -
             tours_->distance(c, d);
  flips_.push_back({a, b, c, d});
  for (const int city : flips_.back()) wake(city);
}

bool ThreeOpt::third_after_flip(int t1, int t2, int t3, int t4, double gain, bool forwards) {
  for (const auto& [t5, added] : neighbours_->of(t4)) {
    if (added >= gain) break;
    const int t6 = next(t5, between(t2, t5, t4, forwards) == forwards);
    if (t5 == t1 || t5 == t3 || t6 == t4 ||
        gain - added + tours_->distance(t5, t6) - tours_->distance(t6, t1) <= kLeastGain)
      continue;
    flip(t1, t2, t4, t3);
    flip(t1, t4, t6, t5);
    return true;
  }
  return false;
}

/// Joining t2 and t3 has closed a loop, which the third exchange opens again.
bool ThreeOpt::third_within_loop(int t1, int t2, int t3, int t4, double gain, bool forwards) {
  for (const auto& [t5, added] : neighbours_->of(t4)) {
    if (added >= gain) break;
    if (!between(t2, t5, t3, forwards)) continue;
    for (const bool onwards : {true, false}) {
      const int t6 = next(t5, onwards == forwards);
      if (t5 == (onwards ? t3 : t2) ||
          gain - added + tours_->distance(t5, t6) - tours_->distance(t6, t1) <= kLeastGain)
        continue;
      if (onwards) {
        flip(t1, t2, t3, t4);
        flip(t1, t3, t6, t5);
        flip(t3, t5, t2, t4);
      } else {
        flip(t1, t2, t6, t5);
        flip(t2, t5, t3, t4);
      }
      return true;
    }
  }
  return false;
}

bool ThreeOpt::improve(int t1, bool forwards) {
  const int t2 = next(t1, forwards);
  const double removed = tours_->distance(t1, t2);
  for (const auto& [t3, added] : neighbours_->of(t2)) {
    if (added >= removed) break;
    if (t3 == next(t2, forwards)) continue;
    const int before = next(t3, !forwards);
    const int after = next(t3, forwards);
    const double gain = removed - added + tours_->distance(t3, before);
    if (gain - tours_->distance(before, t1) > kLeastGain) {
      flip(t1, t2, before, t3);
      return true;
    }
    if (third_after_flip(t1, t2, t3, before, gain, forwards) ||
        third_within_loop(t1, t2, t3, after, removed - added + tours_->distance(t3, after),
                          forwards))
      return true;
  }
  return false;
}

void ThreeOpt::settle() {
  constexpr std::uint64_t kWorkOfLook = 50;
  for (; !awake_.empty() && work_ < kMaxTourWork; work_ += kWorkOfLook) {
    const int city = awake_.front();
    awake_.pop_front();
    is_awake_[city] = false;
    if (!improve(city, true)) improve(city, false);
  }
}

void ThreeOpt::descend(Rng& rng) {
  if (tour_.size() < 4) return;
  const std::size_t first = rng.below(tours_->size);
  for (std::size_t k = 0; k < tour_.size(); ++k) wake(tour_[(first + k) % tour_.size()]);
  settle();
}

void ThreeOpt::kick(Rng& rng) {
  constexpr int kLongestWalk = 12;
  if (tour_.size() < 5 || work_ >= kMaxTourWork) return;
  std::array<int, 4> ends{};
  auto city = static_cast<int>(rng.below(tours_->size));
  for (int& end : ends) {
    for (auto steps = 1 + rng.below(kLongestWalk); steps > 0; --steps) {
      const auto near = neighbours_->of(city);
      city = near[rng.below(static_cast<std::uint32_t>(near.size()))].city;
    }
    end = city;
  }
  std::ranges::sort(ends, {}, [this](int end) { return places_[end]; });
  if (std::ranges::adjacent_find(ends) != ends.end()) return;
  std::array<int, 4> starts{};
  std::ranges::transform(ends, starts.begin(), [this](int end) { return next(end, true); });

  flips_.clear();
  change_ = 0;
  // The three stretches between the cuts change their order, and each keeps its direction.
  flip(ends[0], starts[0], ends[3], starts[3]);
  flip(ends[0], ends[3], starts[2], ends[2]);
  flip(ends[3], ends[2], starts[1], ends[1]);
  flip(ends[2], ends[1], starts[0], starts[3]);
  settle();
  if (change_ <= 0) return;
  const std::vector<Flip> made = std::exchange(flips_, {});
  for (const Flip& undone : std::views::reverse(made))
    flip(undone[0], undone[2], undone[1], undone[3]);
  for (const int woken : std::exchange(awake_, {})) is_awake_[woken] = false;
}

}  // namespace brood::detail

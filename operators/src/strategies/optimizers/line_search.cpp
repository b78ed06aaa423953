#include "line_search.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>

namespace brood::detail {

LineSearch::LineSearch(const Domain& domain, std::uint64_t evaluations)
    : domain_(&domain), left_(evaluations), best_(domain.size()), lines_(domain.size()) {}

/// Each test parts the coordinates by a bit of their number, so that together they part every two.
bool LineSearch::is_testing() const {
  return tests_ == 0 || (domain_->size() - 1) >> std::min<std::size_t>(tests_, 63) > 0;
}

std::vector<Vector> LineSearch::ask_test(Rng& rng) const {
  const Vector from = base_ ? base_->x : domain_->snapped(domain_->random_point(rng, 0.5));
  Vector to = domain_->snapped(domain_->random_point(rng));
  std::vector<Vector> corners(2, from);
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (to[i] == from[i])
      to[i] = domain_->snapped(i, from[i] < domain_->lower[i] + 0.5 ? HUGE_VAL : -HUGE_VAL);
    corners[i >> tests_ & 1U][i] = to[i];
  }
  corners.push_back(to);
  if (!base_) corners.push_back(from);
  return corners;
}

void LineSearch::tell_test(std::span<const Trial> trials) {
  Serializer::require(trials.size() == (base_ ? 3 : 4));
  const Trial from = base_.value_or(trials.back());
  const double mixed = trials[0].cost + trials[1].cost;
  const double whole = trials[2].cost + from.cost;
  const auto [least, most] =
      std::minmax({trials[0].cost, trials[1].cost, trials[2].cost, from.cost});
  // Rounding may part the sums. On a plateau they agree for no good reason.
  done_ = !(std::abs(mixed - whole) <= 1e-13 * std::max(std::abs(least), std::abs(most))) ||
          !std::isfinite(mixed) || least == most;
  base_ = from;
  best_ = from.x;
  ++tests_;
}

std::optional<double> LineSearch::lowest_parabola(std::size_t axis) const {
  const Line& line = lines_[axis];
  std::optional<double> found;
  double lowest = -1e-15 * std::abs(base_ ? base_->cost : 0);
  if (line.size() < 3) return found;
  for (auto a = line.begin(), b = std::next(a), c = std::next(b); c != line.end(); a = b, b = c++) {
    if (b->second > a->second || b->second > c->second) continue;
    const double left = (b->second - a->second) / (b->first - a->first);
    const double right = (c->second - b->second) / (c->first - b->first);
    const double curvature = (right - left) / (c->first - a->first);
    if (!(curvature > 0)) continue;
    const double slope = left + curvature * (b->first - a->first);
    const double depth = b->second - slope * slope / (4 * curvature);
    double x = b->first - slope / (2 * curvature);
    // Parabolas creep up on a minimum from one side while the other is far, so that is drawn in.
    const double near = std::min(b->first - a->first, c->first - b->first);
    const double far = b->first - a->first > near ? a->first - b->first : c->first - b->first;
    if (round_ % 2 == 1 && std::abs(far) > 8 * near)
      x = b->first + std::copysign(std::sqrt(near * std::abs(far)), far);
    x = domain_->snapped(axis, x);
    if (!(depth < lowest) || line.contains(x)) continue;
    lowest = depth;
    found = x;
  }
  return found;
}

std::optional<double> LineSearch::easiest_split(std::size_t axis) const {
  const Line& line = lines_[axis];
  // What counts as better is in proportion to the line's relief, or the search would stay local.
  std::vector<double> rises;
  for (const auto& [x, rise] : line) rises.push_back(rise);
  const double gain = 1e-3 * quantile_of(rises, 0.75) + 1e-300;
  std::optional<double> found;
  double easiest = HUGE_VAL;
  for (auto a = line.begin(), b = std::next(a); b != line.end(); a = b++) {
    // The root of the least curvature with which a parabola through both gets that low.
    const double difficulty =
        (std::sqrt(a->second + gain) + std::sqrt(b->second + gain)) / (b->first - a->first);
    const double x = domain_->snapped(axis, (a->first + b->first) / 2);
    if (!(difficulty < easiest) || line.contains(x)) continue;
    easiest = difficulty;
    found = x;
  }
  return found;
}

std::optional<double> LineSearch::next_on(std::size_t axis) const {
  constexpr std::uint64_t kSplitEvery = 5;
  for (const double end : {-HUGE_VAL, HUGE_VAL}) {
    if (const double x = domain_->snapped(axis, end); !lines_[axis].contains(x)) return x;
  }
  const std::optional<double> dip =
      round_ % kSplitEvery == kSplitEvery - 1 ? std::nullopt : lowest_parabola(axis);
  return dip ? dip : easiest_split(axis);
}

std::vector<Vector> LineSearch::ask(Rng& rng) {
  if (is_testing()) return ask_test(rng);
  std::vector<Vector> points;
  for (std::size_t axis = 0; axis < lines_.size(); ++axis) {
    lines_[axis].try_emplace(best_[axis], 0);
    if (const std::optional<double> x = next_on(axis)) points.emplace_back(best_)[axis] = *x;
  }
  if (points.empty() || !base_ || (base_->x != best_).max()) points.push_back(best_);
  return points;
}

void LineSearch::tell(std::span<const Trial> trials, Rng& /*rng*/) {
  constexpr std::uint64_t kPatience = 50;
  left_ -= std::min<std::uint64_t>(left_, trials.size());
  if (is_testing() || !base_) return tell_test(trials);
  if ((trials.back().x == best_).min()) base_ = trials.back();
  ++round_;
  for (const Trial& trial : trials) {
    for (std::size_t axis = 0; axis < lines_.size(); ++axis) {
      if (trial.x[axis] == base_->x[axis]) continue;
      const double rise = trial.cost - base_->cost;
      lines_[axis][trial.x[axis]] = std::isnan(rise) ? HUGE_VAL : rise;
      if (!(rise < 0)) continue;
      best_[axis] = trial.x[axis];
      for (auto& [x, other] : lines_[axis]) other -= rise;
      if (-rise > 1e-13 * std::abs(base_->cost)) last_gain_ = round_;
    }
  }
  const bool settled = (base_->x == best_).min();
  done_ = left_ == 0 || !std::ranges::all_of(trials, &Trial::is_finite) ||
          (settled && round_ > 2 * last_gain_ + kPatience);
}

void LineSearch::serialize(const Serializer& state) {
  state("left", left_);
  state("tests", tests_);
  detail::serialize(state, "base", *domain_, base_);
  state.array("best", span_of(best_));
  state("round", round_);
  state("last_gain", last_gain_);
  state("done", done_);
  for (std::size_t axis = 0; axis < lines_.size(); ++axis) {
    std::vector<double> flat;
    for (const auto& [x, rise] : lines_[axis]) flat.insert(flat.end(), {x, rise});
    state.list("line." + std::to_string(axis), flat);
    for (std::size_t k = 0; k + 1 < flat.size(); k += 2) lines_[axis][flat[k]] = flat[k + 1];
  }
}

}  // namespace brood::detail

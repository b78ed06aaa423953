#include "shade.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <brood/math.hpp>

namespace brood::detail {
namespace {

constexpr std::size_t kShadeMemory = 6;

}  // namespace

Shade::Shade(const Domain& domain, const Settings& settings)
    : domain_(&domain),
      settings_(settings),
      weights_(0.5, kShadeMemory),
      rates_(0.7, kShadeMemory),
      scales_(1.0, domain.constraints) {}

double Shade::excess(const Trial& trial) const {
  if (trial.violation == 0 || std::isinf(trial.violation)) return trial.violation;
  double sum = 0;
  for (std::size_t k = 0; k < scales_.size(); ++k)
    sum += std::max(trial.constraints[k], 0.0) / scales_[k];
  return sum > epsilon_ ? std::min(sum, 1e300) : 0;
}

bool Shade::beats(const Trial& a, const Trial& b) const {
  return std::pair(excess(a), a.cost) < std::pair(excess(b), b.cost);
}

void Shade::measure_constraints() {
  std::vector<double> sizes(members_.size());
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    std::ranges::transform(members_, sizes.begin(),
                           [k](const Trial& member) { return std::abs(member.constraints[k]); });
    scales_[k] = std::clamp(quantile_of(sizes, 0.5), 1e-100, 1e100);
  }
  std::ranges::transform(members_, sizes.begin(),
                         [this](const Trial& member) { return excess(member); });
  first_epsilon_ = std::min(quantile_of(sizes, 0.2), 1e100);
}

Vector Shade::cross(std::size_t own, double weight, double rate, Rng& rng) const {
  const std::size_t count = members_.size();
  const Vector& best = members_[any_below(rng, std::max<std::size_t>(count / 5, 2))].x;
  const std::size_t first = (own + 1 + any_below(rng, count - 1)) % count;
  std::size_t second = own;
  while (second == own || second == first) second = any_below(rng, count + archive_.size());
  const Vector& a = members_[first].x;
  const Vector& b = second < count ? members_[second].x : archive_[second - count].x;

  Vector x = members_[own].x;
  const std::size_t certain = any_below(rng, x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i != certain && rng.uniform() >= rate) continue;
    const double lower = domain_->lower[i];
    if (domain_->categorical[i]) {
      // Without an order there are no differences, only other members' choices and new ones.
      const float lot = rng.uniform();
      x[i] = lot < 0.1F ? rng.uniform() : (lot < 0.55F ? best[i] : a[i]);
      continue;
    }
    const double wanted = x[i] + weight * (best[i] - x[i] + a[i] - b[i]);
    const double bounded = std::clamp(wanted, lower, lower + 1);
    // Halfway to a bound, and at last onto it.
    x[i] = bounded == wanted || std::abs(bounded - x[i]) < 1e-6 ? bounded : (bounded + x[i]) / 2;
  }
  return x;
}

std::vector<Vector> Shade::ask(Rng& rng) {
  std::vector<Vector> points;
  if (spent_ == 0) {
    do {
      points.push_back(domain_->random_point(rng));
    } while (members_.size() + points.size() < settings_.first_population);
    return points;
  }
  drawn_.clear();
  for (std::size_t own = 0; own < members_.size(); ++own) {
    const std::size_t memory = any_below(rng, kShadeMemory);
    const double rate = std::clamp(rates_[memory] + 0.1 * rng.normal(), 0.0, 1.0);
    double weight = 0;
    // The ratio of two normal numbers has Cauchy's distribution.
    while (!(weight > 0)) {
      const double above = rng.normal();
      weight = std::min(weights_[memory] + 0.1 * above / rng.normal(), 1.0);
    }
    drawn_.insert(drawn_.end(), {weight, rate});
    points.push_back(cross(own, weight, rate, rng));
  }
  return points;
}

void Shade::select(std::span<const Trial> trials) {
  Serializer::require(trials.size() == members_.size() && drawn_.size() == 2 * trials.size());
  // Sums for Lehmer's means of F and CR, in which each success counts by its gain.
  Vector sums(2);
  Vector squares(2);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Trial& parent = members_[i];
    if (beats(trials[i], parent)) {
      const double relief = excess(parent) - excess(trials[i]);
      const double gain = relief > 0 ? relief : parent.cost - trials[i].cost;
      const Vector drawn(&drawn_[2 * i], 2);
      sums += std::min(gain, 1e100) * drawn;
      squares += std::min(gain, 1e100) * drawn * drawn;
      archive_.push_back(parent);
    }
    if (!beats(parent, trials[i])) parent = trials[i];
  }
  if (!(sums[0] > 0)) return;
  turn_ = (turn_ + 1) % kShadeMemory;
  weights_[turn_] = squares[0] / sums[0];
  rates_[turn_] = sums[1] > 0 ? squares[1] / sums[1] : 0;
}

void Shade::shrink(Rng& rng) {
  constexpr double kStrictFrom = 0.6;
  const double share =
      std::min(static_cast<double>(spent_) / static_cast<double>(settings_.budget), 1.0);
  const double slack = std::max(1 - share / kStrictFrom, 0.0);
  epsilon_ = first_epsilon_ * slack * slack * slack * slack * slack;
  std::vector<Trial> sorted;
  for (const std::size_t place : sorted_places(members_.size(), [&](std::size_t a, std::size_t b) {
         return beats(members_[a], members_[b]);
       }))
    sorted.push_back(std::move(members_[place]));
  members_ = std::move(sorted);
  const auto size = static_cast<std::size_t>(
      std::lround(std::lerp(static_cast<double>(settings_.first_population),
                            static_cast<double>(settings_.last_population), share)));
  if (size < members_.size()) members_.resize(size);
  while (archive_.size() > 2 * members_.size()) {
    std::swap(archive_[any_below(rng, archive_.size())], archive_.back());
    archive_.pop_back();
  }
}

void Shade::tell(std::span<const Trial> trials, Rng& rng) {
  if (spent_ == 0) {
    members_.insert(members_.end(), trials.begin(), trials.end());
    if (domain_->constraints > 0) measure_constraints();
  } else {
    select(trials);
  }
  spent_ += trials.size();
  shrink(rng);
}

bool Shade::converged() const {
  if (spent_ == 0) return false;
  const Trial& best = members_.front();
  const Trial& worst = members_.back();
  const bool alike = epsilon_ == 0 && worst.violation == 0 &&
                     worst.cost - best.cost <= 1e-14 * std::abs(best.cost);
  // A plateau at the start says nothing.
  return spent_ >= settings_.budget || (alike && !archive_.empty());
}

void Shade::serialize(const Serializer& state) {
  state("spent", spent_);
  detail::serialize(state, "members", *domain_, members_);
  detail::serialize(state, "archive", *domain_, archive_);
  state.array("weights", span_of(weights_));
  state.array("rates", span_of(rates_));
  state("turn", turn_);
  state.list("drawn", drawn_);
  state.array("scales", span_of(scales_));
  state("first_epsilon", first_epsilon_);
  state("epsilon", epsilon_);
  Serializer::require(
      (spent_ == 0 || members_.size() >= 4) &&
      std::ranges::all_of(span_of(weights_), [](double weight) { return weight >= 0; }));
}

}  // namespace brood::detail

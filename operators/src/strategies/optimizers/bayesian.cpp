#include "bayesian.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <brood/math.hpp>

namespace brood::detail {
namespace bayes {

double log_density(double z) { return -z * z / 2 - math::log(2 * std::numbers::pi) / 2; }

/// Of the standard normal distribution. Far out, its tail's leading term will do.
double log_probability(double z) {
  return z > -20 ? math::log(std::erfc(-z / std::numbers::sqrt2) / 2)
                 : log_density(z) - math::log(-z);
}

/// The logarithm of the mean by which a standard normal number falls below `z`.
double log_improvement(double z) {
  if (z < -6) return log_density(z) - math::log(z * z + 3);
  return math::log(math::exp(log_density(z)) + z * math::exp(log_probability(z)));
}

/// Linear up to about `scale` and logarithmic beyond, so that a few huge values hide no others.
double compressed(double value, double scale) {
  const double size = std::min(std::abs(value) / scale, 1e100);
  return std::copysign(math::log(size + std::sqrt(size * size + 1)), value);
}

/// Compresses a row of outputs around `origin`. What is not finite becomes worse than all else.
void warp(std::span<double> values, std::optional<double> origin) {
  const auto finite = [](double value) { return std::abs(value) < 1e100; };
  std::vector<double> sizes;
  std::ranges::copy_if(values, std::back_inserter(sizes), finite);
  const double zero = origin.value_or(sizes.empty() ? 0 : std::ranges::min(sizes));
  for (double& size : sizes) size = std::abs(size - zero);
  std::erase(sizes, 0.0);
  const double scale = sizes.empty() ? 1 : quantile_of(sizes, 0.3);
  const double worst = sizes.empty() ? 1 : compressed(std::ranges::max(sizes), scale);
  for (double& value : values)
    value = finite(value) ? compressed(value - zero, scale) : std::copysign(worst, value);
}

/// The logarithm of the expected improvement on `best`, if there is a feasible one, times the
/// chance of being feasible.
std::vector<double> promise(const GaussianProcess& model, std::span<const Vector> points,
                            std::optional<double> best) {
  const GaussianProcess::Prediction predicted = model.predict(points);
  std::vector<double> scores(points.size());
  for (std::size_t row = 0; row < points.size(); ++row) {
    const std::span<const double> means = predicted.means[row];
    const auto deviation = [&](std::size_t k) {
      return predicted.deviations[row] * model.scale(k);
    };
    if (best)
      scores[row] = math::log(deviation(0)) + log_improvement((*best - means[0]) / deviation(0));
    for (std::size_t k = 1; k < means.size(); ++k)
      scores[row] += log_probability(-means[k] / deviation(k));
  }
  return scores;
}

/// The least cost that the model expects at a feasible one of `points`.
std::optional<double> least_expected(const GaussianProcess& model, std::span<const Vector> points,
                                     std::optional<double> least) {
  if (points.empty()) return least;
  const Matrix means = model.predict(points).means;
  for (std::size_t row = 0; row < means.size(); ++row) {
    if (std::ranges::all_of(means[row].subspan(1), [](double value) { return value <= 0; }))
      least = std::min(least.value_or(HUGE_VAL), means[row][0]);
  }
  return least;
}

std::vector<Vector> points_of(std::span<const Trial> trials) {
  std::vector<Vector> points;
  for (const Trial& trial : trials) points.push_back(trial.x);
  return points;
}

}  // namespace bayes

Bayesian::Bayesian(const Domain& domain, std::size_t design, std::size_t window)
    : domain_(&domain),
      design_size_(std::max(design, window)),
      window_(window),
      global_(domain),
      local_(domain) {}

void Bayesian::draw_design(Rng& rng) {
  design_.assign(design_size_, {domain_->lower, 0, Vector(domain_->constraints)});
  for (std::size_t i = 0; i < domain_->size(); ++i) {
    for (std::size_t k = 0; k < design_size_; ++k) {
      design_[k].x[i] +=
          (static_cast<double>(k) + rng.uniform()) / static_cast<double>(design_size_);
      std::swap(design_[k].x[i], design_[any_below(rng, k + 1)].x[i]);
    }
  }
}

std::vector<const Trial*> Bayesian::across(std::size_t count, Rng& rng) const {
  std::vector<const Trial*> chosen;
  for (std::size_t k = 0; k < trials_.size(); ++k) {
    if (k < count / 2 || any_below(rng, trials_.size() - k) < count - chosen.size())
      chosen.push_back(&trials_[k]);
  }
  return chosen;
}

std::vector<const Trial*> Bayesian::around_best(std::size_t count) const {
  std::vector<double> distances;
  distances.reserve(trials_.size());
  for (const Trial& trial : trials_)
    distances.push_back(global_.squared_distance(trial.x, trials_.front().x));
  const double radius = quantile_of(
      distances, std::min(static_cast<double>(count) / static_cast<double>(trials_.size()), 1.0));
  std::vector<const Trial*> chosen;
  for (std::size_t k = 0; k < trials_.size() && chosen.size() < 2 * count; ++k) {
    if (k == 0 || distances[k] <= radius) chosen.push_back(&trials_[k]);
  }
  return chosen;
}

GaussianProcess::Data Bayesian::data_of(std::span<const Trial* const> trials, bool local) const {
  GaussianProcess::Data data{
      {}, Matrix(1 + domain_->constraints, trials.size()), Vector(1.0, domain_->size())};
  for (const Trial* trial : trials) {
    const std::size_t column = data.points.size();
    data.points.push_back(trial->x);
    data.outputs[0][column] = trial->cost;
    for (std::size_t k = 0; k < domain_->constraints; ++k)
      data.outputs[1 + k][column] = trial->constraints[k];
  }
  for (std::size_t k = 0; k < data.outputs.size(); ++k)
    bayes::warp(data.outputs[k], k == 0 ? std::nullopt : std::optional(0.0));
  for (std::size_t i = 0; i < domain_->size() && local; ++i) {
    if (domain_->categorical[i]) continue;
    const auto [least, most] =
        std::ranges::minmax(trials, {}, [i](const Trial* trial) { return trial->x[i]; });
    const double levels = domain_->levels[i];
    data.extent[i] =
        std::max(most->x[i] - least->x[i], levels > 0 ? std::min(3 / levels, 1.0) : 1e-12);
  }
  return data;
}

/// Changes some coordinates, by steps of any size up to their `reach`.
Vector Bayesian::neighbour(const Vector& x, const Vector& reach, Rng& rng) const {
  Vector near = x;
  const double scale = math::exp(-5.0 * rng.uniform()) / 2;
  const double share = rng.uniform();
  const std::size_t certain = any_below(rng, x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i != certain && rng.uniform() >= share) continue;
    const double levels = domain_->levels[i];
    if (domain_->categorical[i]) {
      if (i == certain || rng.uniform() < scale) near[i] = rng.uniform();
    } else {
      near[i] += std::max(scale * reach[i], levels > 0 ? 0.7 / levels : 0) * rng.normal();
    }
  }
  return domain_->snapped(near);
}

bool Bayesian::is_known(const Vector& x) const {
  const auto same = [&](const Trial& trial) {
    return std::ranges::equal(span_of(trial.x), span_of(x));
  };
  return !domain_->noisy &&
         (std::ranges::any_of(trials_, same) || std::ranges::any_of(pending_, same));
}

std::optional<Vector> Bayesian::most_promising(const GaussianProcess& model,
                                               const GaussianProcess::Data& data, bool local,
                                               Rng& rng) const {
  constexpr std::size_t kRounds = 6;
  constexpr std::size_t kInRound = 48;
  constexpr std::size_t kParents = 4;
  std::optional<double> best;
  if (trials_.front().violation == 0 || domain_->constraints == 0) best = data.outputs[0][0];
  if (domain_->noisy) best = bayes::least_expected(model, data.points, std::nullopt);
  best = bayes::least_expected(model, bayes::points_of(pending_), best);

  // A small evolution strategy, from the best trials and from anywhere.
  std::vector<Trial> found;
  for (std::size_t round = 0; round < kRounds; ++round) {
    std::vector<Vector> points;
    for (std::size_t k = 0; k < (round == 0 ? 2 * kInRound : kInRound); ++k) {
      const Vector& parent =
          found.empty() ? data.points[any_below(rng, std::min(kParents, data.points.size()))]
                        : found[any_below(rng, found.size())].x;
      const bool anywhere = !local && round == 0 && k % 2 == 0;
      Vector x = anywhere ? domain_->snapped(domain_->random_point(rng))
                          : neighbour(parent, data.extent, rng);
      if (local && (std::abs(x - data.points.front()) > data.extent).max()) continue;
      const auto same = [&](const Trial& other) { return (other.x == x).min(); };
      if (!is_known(x) && std::ranges::none_of(found, same)) points.push_back(std::move(x));
    }
    if (points.empty()) continue;
    const std::vector<double> scores = bayes::promise(model, points, best);
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (std::isnan(scores[k])) continue;
      const Trial trial{std::move(points[k]), -scores[k]};
      found.insert(std::ranges::upper_bound(found, trial, &Trial::beats), trial);
      if (found.size() > kParents) found.pop_back();
    }
  }
  return found.empty() ? std::nullopt : std::optional(found.front().x);
}

std::vector<Vector> Bayesian::ask(Rng& rng) {
  constexpr std::size_t kMaxLearnt = 80;
  constexpr std::size_t kMaxConditioned = 192;
  if (asked_++ == 0) draw_design(rng);
  std::optional<Vector> x;
  if (!design_.empty()) {
    x = domain_->snapped(design_.back().x);
    design_.pop_back();
  } else if (!trials_.empty()) {
    const std::size_t nearest = std::min(5 * domain_->size() + 10, kMaxLearnt);
    const bool local = asked_ % 2 == 0 && trials_.size() > nearest;
    GaussianProcess& model = local ? local_ : global_;
    GaussianProcess::Data data =
        data_of(local ? around_best(nearest) : across(kMaxLearnt, rng), local);
    for (int step = 0; step < 2; ++step) model.learn(data);
    if (!local) data = data_of(across(kMaxConditioned, rng), false);
    if (model.condition(data, bayes::points_of(pending_)))
      x = most_promising(model, data, local, rng);
  }
  Trial& asked = pending_.emplace_back();
  asked.x = x ? *x : domain_->snapped(domain_->random_point(rng));
  asked.constraints.resize(domain_->constraints);
  return {asked.x};
}

void Bayesian::tell(std::span<const Trial> trials, Rng& /*rng*/) {
  Serializer::require(!pending_.empty());
  pending_.erase(pending_.begin());
  trials_.insert(std::ranges::upper_bound(trials_, trials.front(), &Trial::beats), trials.front());
}

void Bayesian::serialize(const Serializer& state) {
  state("asked", asked_);
  detail::serialize(state, "design", *domain_, design_);
  detail::serialize(state, "trials", *domain_, trials_);
  detail::serialize(state, "pending", *domain_, pending_);
  global_.serialize(state.within("global"));
  local_.serialize(state.within("local"));
}

}  // namespace brood::detail

#include "surrogate_cma.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cube.hpp"

namespace brood::detail {

SurrogateCma::SurrogateCma(const Domain& domain, const Settings& settings,
                           std::uint64_t evaluations)
    : CmaRun(domain, settings), left_(evaluations) {}

Vector SurrogateCma::whitened(const Vector& x) const {
  Vector z(x.size());
  for (std::size_t i = 0; i < z.size(); ++i)
    z[i] = (x[i] - fold(distribution_.mean()[i], domain_->lower[i])) / distribution_.sigma();
  covariance_->whiten(span_of(z));
  return z;
}

void SurrogateCma::fit_model() {
  std::vector<Trial> data = best_first(archive_);
  for (Trial& trial : data) trial.x = whitened(trial.x);
  model_ = data.empty() ? std::nullopt : QuadraticModel::fit(data);
}

void SurrogateCma::inject_minimum() {
  const std::optional<Vector> minimum = model_ ? model_->minimum() : std::nullopt;
  if (!minimum) return;
  const std::size_t size = domain_->size();
  Vector z(size);
  covariance_->transform(one_row(span_of(*minimum)), one_row(span_of(z)));
  Vector& x = samples_.front().x;
  for (std::size_t i = 0; i < size; ++i) {
    const double mean = distribution_.mean()[i];
    const double lower = domain_->lower[i];
    x[i] = domain_->snapped(i, fold(mean, lower) + distribution_.sigma() * z[i]);
    z[i] = (unfold(x[i], lower) - mean) / distribution_.sigma();
  }
  covariance_->whiten(span_of(z));
  // The update must not see a step that the distribution would never draw (Hansen, 2011).
  const auto n = static_cast<double>(size);
  z *= std::min(1.0, (std::sqrt(n) + 2 * n / (n + 2)) / std::sqrt(dot(z, z)));
  std::ranges::copy(span_of(z), z_[0].begin());
}

std::vector<Vector> SurrogateCma::ask(Rng& rng) {
  if (is_plain()) return CmaRun::ask(rng);
  if (samples_.empty()) {
    for (Vector& x : CmaRun::ask(rng)) samples_.push_back({domain_->snapped(std::move(x))});
    fit_model();
    // The minima of rougher models would fill the archive with points that are all alike.
    if (model_ && model_->misfit() < 1e-4) inject_minimum();
  }
  const std::size_t count =
      std::min(std::max<std::size_t>((evaluated_ + 1) / 2, 1 + domain_->size() / 8),
               samples_.size() - evaluated_);
  for (Trial& sample : std::span(samples_).subspan(evaluated_))
    sample.cost = model_ ? (*model_)(whitened(sample.x)) : 0;
  std::vector<Vector> chosen;
  for (std::size_t place = evaluated_; place < evaluated_ + count; ++place) {
    const std::span rest = std::span(samples_).subspan(place);
    const std::size_t best =
        place + (std::ranges::min_element(rest, {}, &Trial::cost) - rest.begin());
    std::swap(samples_[place], samples_[best]);
    if (best != place) std::ranges::swap_ranges(z_[place], z_[best]);
    chosen.push_back(samples_[place].x);
  }
  return chosen;
}

void SurrogateCma::tell(std::span<const Trial> trials, Rng& rng) {
  constexpr double kEnoughAgreement = 0.85;
  if (is_plain()) return CmaRun::tell(trials, rng);
  Serializer::require(evaluated_ + trials.size() <= samples_.size());
  left_ -= std::min<std::uint64_t>(left_, trials.size());
  for (const Trial& trial : trials) {
    samples_[evaluated_++] = trial;
    const auto same = [&](const Trial& other) { return (other.x == trial.x).min(); };
    if (trial.is_finite() && std::ranges::none_of(archive_, same)) archive_.push_back(trial);
  }
  const std::size_t most = std::max(2 * QuadraticModel::terms(domain_->size()), samples_.size());
  if (archive_.size() > most)
    archive_.erase(archive_.begin(), archive_.end() - static_cast<std::ptrdiff_t>(most));
  if (evaluated_ < samples_.size()) {
    fit_model();
    // A model knows nothing of where the function fails.
    const bool failed =
        !std::ranges::all_of(std::span(samples_).first(evaluated_), &Trial::is_finite);
    if (failed || agreement() < kEnoughAgreement) return;
  }
  finish_generation();
}

double SurrogateCma::agreement() const {
  if (!model_) return 0;
  const std::size_t wanted =
      std::max<std::size_t>(15, std::min(evaluated_ * 6 / 5, samples_.size() * 3 / 4));
  const std::span<const Trial> latest = std::span(archive_).last(std::min(wanted, archive_.size()));
  std::vector<double> predicted;
  double concordant = 0;
  double pairs = 0;
  for (const Trial& trial : latest) {
    const double own = (*model_)(whitened(trial.x));
    for (std::size_t k = 0; k < predicted.size(); ++k) {
      concordant += (own < predicted[k]) == (trial.cost < latest[k].cost) ? 1 : -1;
      ++pairs;
    }
    predicted.push_back(own);
  }
  return concordant / pairs;
}

void SurrogateCma::finish_generation() {
  std::vector<double> known;
  for (const Trial& sample : std::span(samples_).first(evaluated_)) known.push_back(sample.cost);
  if (evaluated_ < samples_.size() && model_) {
    for (Trial& sample : samples_) sample.cost = (*model_)(whitened(sample.x));
  }
  advance(
      sorted_places(samples_.size(),
                    [&](std::size_t a, std::size_t b) { return samples_[a].beats(samples_[b]); }),
      {quantile_of(known, 0), quantile_of(known, 0.5)});
  samples_.clear();
  evaluated_ = 0;
}

void SurrogateCma::serialize(const Serializer& state) {
  CmaRun::serialize(state);
  state("left", left_);
  state("evaluated", evaluated_);
  detail::serialize(state, "archive", *domain_, archive_);
  detail::serialize(state, "samples", *domain_, samples_);
  Serializer::require(evaluated_ < z_.size() &&
                      (samples_.empty() ? evaluated_ == 0 : samples_.size() == z_.size()));
  if (state.loading()) fit_model();
}

}  // namespace brood::detail

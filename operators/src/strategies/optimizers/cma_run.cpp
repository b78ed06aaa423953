#include "cma_run.hpp"

#include <cmath>
#include <tuple>

#include "cube.hpp"

namespace brood::detail {

CmaRun::CmaRun(const Domain& domain, const Settings& settings)
    : domain_(&domain),
      record_(settings.record),
      covariance_(settings.diagonal ? diagonal_covariance(domain.size())
                                    : full_covariance(domain.size())),
      distribution_(domain, *covariance_, settings.diagonal, settings.population, settings.sigma),
      z_(settings.population, domain.size()),
      lagrangian_(domain) {}

void CmaRun::draw(Rng& rng) {
  for (double& z : z_.flat()) z = rng.normal();
  // At right angles to each other, with their own lengths, samples tell more (Wang, Emmerich and
  // Bäck, 2014).
  const std::size_t size = domain_->size();
  std::vector<double> squares(size);
  for (std::size_t row = 0; row < z_.size(); ++row) {
    const std::span<double> z = z_[row];
    const std::size_t earlier = row % size;
    squares[earlier] = dot(z, z) + 1e-300;
    for (std::size_t k = 0; k < earlier; ++k) {
      const std::span<const double> other = z_[row - earlier + k];
      const double along = dot(z, other) / squares[k];
      for (std::size_t i = 0; i < size; ++i) z[i] -= along * other[i];
    }
    const double growth = std::sqrt(squares[earlier] / (dot(z, z) + 1e-300));
    for (double& value : z) value *= growth;
  }
}

std::vector<Vector> CmaRun::points() const {
  // Constraints adapt to the mean, so that is evaluated too.
  const std::size_t count = z_.size() + (domain_->constraints > 0 ? 1 : 0);
  Matrix steps(count, domain_->size());
  covariance_->transform(z_.view(), steps.view().slice(0, z_.size()));
  std::vector<Vector> all(count, distribution_.mean());
  for (std::size_t row = 0; row < count; ++row) {
    Vector& x = all[row];
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = fold(x[i] + distribution_.sigma() * steps[row][i], domain_->lower[i]);
  }
  return all;
}

std::vector<Vector> CmaRun::ask(Rng& rng) {
  draw(rng);
  return points();
}

void CmaRun::tell(std::span<const Trial> trials, Rng& /*rng*/) {
  const bool constrained = domain_->constraints > 0;
  Serializer::require(trials.size() == z_.size() + (constrained ? 1 : 0));
  const std::span<const Trial> samples = trials.first(z_.size());
  if (constrained) lagrangian_.adapt(trials.back(), samples);
  std::vector<double> costs;
  costs.reserve(samples.size());
  for (const Trial& trial : samples) costs.push_back(constrained ? lagrangian_(trial) : trial.cost);
  const std::vector<std::size_t> order =
      sorted_places(costs.size(), [&](std::size_t a, std::size_t b) {
        return std::tie(costs[a], samples[a].violation) < std::tie(costs[b], samples[b].violation);
      });
  advance(order, {costs[order.front()], costs[order[order.size() / 2]]});
}

void CmaRun::advance(std::span<const std::size_t> order, CmaDistribution::Costs costs) {
  std::vector<double> weights(order.size());
  for (std::size_t place = 0; place < order.size(); ++place)
    weights[order[place]] = distribution_.weights()[place];
  distribution_.update({z_.view(), weights});
  distribution_.check_progress(costs, record_);
}

void CmaRun::serialize(const Serializer& state) {
  state("record", record_);
  distribution_.serialize(state);
  state.array("z", z_.flat());
  lagrangian_.serialize(state.within("lagrangian"));
}

}  // namespace brood::detail

#include "encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace brood::detail {

Encoding::Encoding(const Task& task)
    : space_(task.space.as<Reals>()), ordering_(task.layout().ordering), edges_(space_.genes()) {
  require(task.state.empty(), "this strategy takes no problem with state");
  std::vector<double> lower;
  std::vector<double> levels;
  for (std::size_t k = 0; k < edges_.size(); ++k) {
    const double unit = space_.last_position(k) - space_.first_position(k);
    if (space_.lowest(k) == space_.highest(k) || unit <= 0) continue;
    edges_[k] = {lower.size(), space_.is_whole(k) ? 0 : space_.first_position(k) / unit, unit};
    lower.push_back(edges_[k].lower);
    levels.push_back(space_.is_whole(k) ? unit : 0);
    domain_.categorical.push_back(space_.is(k, Variable::Kind::choice));
  }
  // An optimiser needs a coordinate, even if no gene follows it.
  if (lower.empty()) {
    lower = levels = {0};
    domain_.categorical = {false};
  }
  domain_.lower = Vector(lower.data(), lower.size());
  domain_.levels = Vector(levels.data(), levels.size());
  domain_.constraints = task.constraints.inequalities + 2 * task.constraints.equalities;
  domain_.noisy = task.noisy;
}

void Encoding::decode(const Vector& x, std::span<double> genome) const {
  for (std::size_t k = 0; k < edges_.size(); ++k) {
    const Edge& edge = edges_[k];
    genome[k] = edge.gene(space_, k, edge.coordinate < x.size() ? x[edge.coordinate] : 0);
  }
}

Vector Encoding::encode(std::span<const double> genome) const {
  Vector x = domain_.lower;
  for (std::size_t k = 0; k < edges_.size(); ++k) {
    const Edge& edge = edges_[k];
    if (edge.coordinate == Edge::kNoCoordinate) continue;
    const double origin = space_.is_whole(k) ? space_.first_position(k) : 0;
    x[edge.coordinate] = (space_.position(k, genome[k]) - origin) / edge.unit;
  }
  return x;
}

void Encoding::assign(Trial& trial, std::span<const double> fitness) const {
  trial.constraints.resize(domain_.constraints);
  if (ordering_.merit(fitness) == kNoMerit) {
    trial.cost = trial.violation = HUGE_VAL;
    trial.constraints = HUGE_VAL;
    return;
  }
  trial.cost = ordering_.direction() == Direction::minimize ? fitness[0] : -fitness[0];
  trial.violation = std::min(ordering_.violation(fitness), std::numeric_limits<double>::max());
  const Constraints& limits = ordering_.constraints();
  for (std::size_t k = 0, next = 0; k < limits.count(); ++k) {
    const double value = fitness[ordering_.objectives() + k];
    trial.constraints[next++] = k < limits.inequalities ? value : value - limits.tolerance;
    if (k >= limits.inequalities) trial.constraints[next++] = -value - limits.tolerance;
  }
}

}  // namespace brood::detail

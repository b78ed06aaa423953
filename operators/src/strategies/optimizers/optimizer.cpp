#include "optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace brood::detail {

double Domain::snapped(std::size_t i, double x) const {
  x = x > lower[i] ? std::min(x, lower[i] + 1) : lower[i];
  if (levels[i] == 0) return x;
  return (std::min(std::floor(x * levels[i]), levels[i] - 1) + 0.5) / levels[i];
}

Vector Domain::snapped(Vector x) const {
  for (std::size_t i = 0; i < size(); ++i) x[i] = snapped(i, x[i]);
  return x;
}

Vector Domain::random_point(Rng& rng, double share) const {
  Vector x = lower;
  for (std::size_t i = 0; i < size(); ++i)
    x[i] += 0.5 + (categorical[i] ? 1 : share) * (rng.uniform() - 0.5);
  return x;
}

bool Trial::is_finite() const {
  // Their squares must not overflow either.
  const auto moderate = [](double value) { return std::abs(value) < 1e100; };
  return moderate(cost) && std::ranges::all_of(span_of(constraints), moderate);
}

void serialize(const Serializer& state, std::string_view name, const Domain& domain,
               std::vector<Trial>& trials) {
  std::vector<double> flat;
  for (const Trial& trial : trials) {
    flat.insert(flat.end(), {trial.cost, trial.violation});
    for (const Vector* part : {&trial.x, &trial.constraints})
      flat.insert(flat.end(), std::begin(*part), std::end(*part));
  }
  const std::size_t width = 2 + domain.size() + domain.constraints;
  state.list(name, flat);
  if (!state.loading()) return;
  Serializer::require(flat.size() % width == 0);
  trials.clear();
  for (std::size_t first = 0; first < flat.size(); first += width) {
    const double* row = &flat[first];
    Trial& trial = trials.emplace_back();
    trial.cost = row[0];
    trial.violation = row[1];
    trial.x = Vector(row + 2, domain.size());
    trial.constraints = Vector(row + 2 + domain.size(), domain.constraints);
    Serializer::require(!std::isnan(row[0]) && !std::isnan(row[1]));
  }
}

void serialize(const Serializer& state, std::string_view name, const Domain& domain,
               std::optional<Trial>& trial) {
  std::vector<Trial> list;
  if (trial) list.push_back(*trial);
  serialize(state, name, domain, list);
  trial = list.empty() ? std::nullopt : std::optional(list.front());
}

std::vector<std::size_t> sorted_places(
    std::size_t count, const std::function<bool(std::size_t, std::size_t)>& before) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, before);
  return places;
}

std::vector<Trial> best_first(std::span<const Trial> trials) {
  std::vector<Trial> sorted;
  for (const std::size_t place : sorted_places(
           trials.size(), [&](std::size_t a, std::size_t b) { return trials[a].beats(trials[b]); }))
    sorted.push_back(trials[place]);
  return sorted;
}

double quantile_of(std::vector<double> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace brood::detail

#include "gaussian_search.hpp"

#include <algorithm>
#include <utility>

#include <brood/launch.hpp>

#include "population_setup.hpp"
#include "variation/genes.hpp"

namespace brood::detail {
namespace gaussian {

template <class T>
BROOD_HD double range_of(const Bounded<T>& space, std::size_t k) {
  return static_cast<double>(space.last_position(k)) - space.first_position(k);
}

/// From a random point rather than the middle, where test functions tend to have their optimum.
void start(Context& context, std::span<Normal> normals, double sigma, Streams streams) {
  for_each(context, normals.size(),
           [=] BROOD_HD(std::size_t k) { normals[k] = {streams[k].uniform(), sigma}; });
}

template <class T>
void move_to(const Population& starts, const Bounded<T>& space, std::span<Normal> normals) {
  const std::span<const T> point = starts.genomes<T>()[0];
  for_each(starts.context(), normals.size(), [=] BROOD_HD(std::size_t k) {
    const double range = range_of(space, k);
    normals[k].mean =
        range > 0
            ? (static_cast<double>(space.position(k, point[k])) - space.first_position(k)) / range
            : 0;
  });
}

template <class T>
void draw(const Population& candidates, const Bounded<T>& space, std::span<const Normal> normals,
          bool mirrored, Streams streams) {
  const Rows<T> genomes = candidates.genomes<T>();
  for_each_team(candidates.context(), genomes.count, [=] BROOD_HD(Team team, std::size_t i) {
    const double sign = mirrored && i % 2 == 1 ? -1 : 1;
    for_each_gene(team, streams[mirrored ? i / 2 : i], genomes.width, [&](std::size_t k, Rng& rng) {
      const double place = normals[k].mean + sign * normals[k].deviation * rng.normal();
      genomes[i][k] = space.value_at(k, space.first_position(k) + place * range_of(space, k));
    });
  });
}

/// The candidates are split into shares by the population's size alone, so the order of the sums is
/// fixed.
template <class T>
void sum_moments(const Population& scored, const Bounded<T>& space, std::span<const Normal> normals,
                 std::span<const std::uint32_t> order, std::span<const double> weights,
                 Rows<Moments> shares) {
  Context& context = scored.context();
  const Rows<const T> genomes = scored.genomes<const T>();
  for_each(context, shares.count * shares.width, [=] BROOD_HD(std::size_t item) {
    // Clips z: once sigma is below a gene's precision, rounding alone gives huge values.
    constexpr double kMaxMagnitude = 8;
    const std::size_t k = item % shares.width;
    const double centre = space.first_position(k) + normals[k].mean * range_of(space, k);
    const double unit = normals[k].deviation * range_of(space, k);
    const double scale = unit > 0 ? 1 / unit : 0;
    Moments sums{};
    for (std::size_t place = item / shares.width; place < order.size(); place += shares.count) {
      const double z = std::min(
          std::max((space.position(k, genomes[order[place]][k]) - centre) * scale, -kMaxMagnitude),
          +kMaxMagnitude);
      sums.first += weights[place] * z;
      sums.second += weights[place] * z * z;
    }
    shares.data[item] = sums;
  });
  for_each(context, shares.width, [=] BROOD_HD(std::size_t k) {
    Moments total{};
    for (std::size_t share = 0; share < shares.count; ++share) {
      total = {total.first + shares[share][k].first, total.second + shares[share][k].second};
    }
    shares[0][k] = total;
  });
}

}  // namespace gaussian

void GaussianSearch::options(Options& options) {
  options.add("population", size_, "draws in a generation").range(2, kMaxPopulation);
  options.add("sigma", sigma_, "the first standard deviation, as a part of a variable's range")
      .range(1e-12, 1);
}

void GaussianSearch::setup(Context& context, const Task& task, Assembly& /*assembly*/) {
  constexpr std::size_t kDrawsInShare = 64;
  constexpr std::size_t kMaxShares = 1024;
  if (!task.state.empty()) throw InputError("an evolution strategy takes no problem with state");
  if (task.space.is(Reals::kName)) {
    space_ = task.space.as<Reals>();
  } else {
    space_ = task.space.as<Floats>();
  }
  const Layout layout = task.layout();
  require_room(context, task, layout, size_, 2.0 * size_);
  candidates_ = Population(context, layout, size_);
  scored_ = Population(context, layout, size_);
  ranking_ = Ranking(context, size_);
  normals_ = Buffer<Normal>(context, task.space.genome_bytes() / task.space.gene_bytes());
  values_ = Buffer<double>(context, size_);
  moments_ = Buffer<Moments>(
      context, std::min(ceil_div<std::size_t>(size_, kDrawsInShare), kMaxShares) * variables());
}

void GaussianSearch::ask(Step step) {
  Context& context = candidates_.context();
  if (step.generation == 1)
    gaussian::start(context, normals_.span(), sigma_, step.streams("initialization"));
  draw(step);
}

void GaussianSearch::start_from(const Population& starts, Step step) {
  std::visit([&](const auto& space) { gaussian::move_to(starts, space, normals_.span()); }, space_);
  draw(step);
  Strategy::start_from(starts, step);
}

void GaussianSearch::draw(Step step) {
  std::visit(
      [&](const auto& space) {
        gaussian::draw(candidates_, space, normals_.span(), mirrored_, step.streams("draws"));
      },
      space_);
}

void GaussianSearch::tell(Step step) {
  std::swap(candidates_, scored_);
  compute_merit(scored_, values_.span());
  const Ranks ranks = ranking_.rank(values_.span());
  weigh(ranks, values_.span());
  const Rows<Moments> shares = rows(moments_.span(), variables());
  std::visit(
      [&](const auto& space) {
        gaussian::sum_moments(scored_, space, normals_.span(), ranks.order, values_.span(), shares);
      },
      space_);
  update(shares[0], normals_.span(), step);
}

void GaussianSearch::save(Archive& archive) const {
  scored_.save(archive, "population");
  archive.put("normals", scored_.context(), normals_.span());
}

void GaussianSearch::load(const Archive& archive) {
  scored_.load(archive, "population");
  archive.get("normals", scored_.context(), normals_.span());
}

}  // namespace brood::detail

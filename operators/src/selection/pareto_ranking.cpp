#include "pareto_ranking.hpp"

#include <algorithm>
#include <utility>

#include <brood/internal/dominance.hpp>
#include <brood/launch.hpp>

namespace brood::detail {
namespace pareto {

using Merits = Rows<const double>;
using Indices = std::span<std::uint32_t>;

constexpr std::uint32_t kUnranked = ~0U;

void gather_merits(const Population& population, Rows<double> merits) {
  const Merits fitness = population.fitness();
  const Ordering ordering = population.ordering();
  for_each(population.context(), merits.count, [=] BROOD_HD(std::size_t i) {
    for (std::size_t k = 0; k < merits.width; ++k) merits[i][k] = ordering.merit(fitness[i], k);
  });
}

void take_column(Context& context, Merits merits, std::size_t objective, std::span<double> column) {
  for_each(context, merits.count,
           [=] BROOD_HD(std::size_t i) { column[i] = merits[i][objective]; });
}

/// For up to two objectives, in one thread and O(n log n). In dictionary order, an individual is
/// dominated by a front only if it is by that front's latest member.
void sweep(Context& context, Merits merits, std::span<const std::uint32_t> order,
           std::size_t needed, Indices latest, Indices fronts) {
  for_each(context, 1, [=] BROOD_HD(std::size_t /*only*/) {
    std::uint32_t count = 0;
    for (const std::uint32_t i : order) {
      fronts[i] = count_before<std::uint32_t>(latest.first(count), [&](std::uint32_t member) {
        return dominates(merits[member], merits[i]);
      });
      latest[fronts[i]] = i;
      count = std::max(count, fronts[i] + 1);
    }
    // The size of each front, as peel() gives them.
    const Indices sizes = latest.first(count);
    for (std::uint32_t& size : sizes) size = 0;
    for (const std::uint32_t front : fronts) ++sizes[front];
    std::uint32_t later = 0;
    for (std::size_t ranked = 0; ranked < needed; ++later) ranked += sizes[later];
    for (std::uint32_t& front : fronts) front = std::min(front, later);
  });
}

/// Non-dominated sorting for any number of objectives, in parallel and O(n^2). Each round takes the
/// individuals that no remaining one dominates, and lowers the domination counts of the rest.
void peel(Context& context, Merits merits, std::size_t needed, Indices scratch,
          Buffer<std::uint64_t>& counter, Indices fronts) {
  const Indices dominators = scratch.first(merits.count);
  const Indices taken = scratch.subspan(merits.count);
  std::uint64_t* const taken_count = counter.span().data();
  counter.zero();
  for_each_team(context, merits.count, [=] BROOD_HD(Team team, std::size_t i) {
    std::uint32_t count = 0;
    team.for_each(merits.count,
                  [&](std::size_t k) { count += dominates(merits[k], merits[i]) ? 1 : 0; });
    count = team.sum(count);
    if (team.rank() != 0) return;
    dominators[i] = count;
    fronts[i] = kUnranked;
  });

  std::uint32_t front = 0;
  for (std::size_t ranked = 0; ranked < needed; ++front) {
    for_each(context, merits.count, [=] BROOD_HD(std::size_t i) {
      if (fronts[i] != kUnranked || dominators[i] > 0) return;
      fronts[i] = front;
      taken[atomic_add(*taken_count, 1)] = static_cast<std::uint32_t>(i);
    });
    std::uint64_t total = 0;
    copy(context, std::span(&total, 1), counter.span());
    const Indices members = taken.subspan(ranked, total - ranked);
    ranked = total;
    for_each_team(context, ranked < needed ? merits.count : 0,
                  [=] BROOD_HD(Team team, std::size_t i) {
                    if (fronts[i] != kUnranked) return;
                    std::uint32_t count = 0;
                    team.for_each(members.size(), [&](std::size_t k) {
                      count += dominates(merits[members[k]], merits[i]) ? 1 : 0;
                    });
                    count = team.sum(count);
                    if (team.rank() == 0) dominators[i] -= count;
                  });
  }
  for_each(context, merits.count,
           [=] BROOD_HD(std::size_t i) { fronts[i] = std::min(fronts[i], front); });
}

void negate(Context& context, std::span<const std::uint32_t> fronts, std::span<double> merit) {
  for_each(context, merit.size(), [=] BROOD_HD(std::size_t i) { merit[i] = 0.0 - fronts[i]; });
}

/// Adds one objective's part of the crowding distance. `ranks` are by front and then by `column`.
/// Gaps are relative to the front's extent, so an inner individual's sum is at most `objectives`. A
/// front's ends get more, and the best in the first objective most, so that it is never lost.
void add_crowding(Context& context, Ranks ranks, std::span<const double> column,
                  std::size_t objective, std::size_t objectives, std::span<double> crowding) {
  for_each(context, column.size(), [=] BROOD_HD(std::size_t place) {
    const auto [first, end] = ranks.ties(place);
    const auto at = [&](std::size_t other) { return column[ranks.order[other]]; };
    double& sum = crowding[ranks.order[place]];
    if (place == first || place + 1 == end) {
      const auto most = static_cast<double>(objectives);
      sum += place == first && objective == 0 ? 2 * most * most : most;
    } else if (const double gap = (at(place - 1) - at(place + 1)) / (at(first) - at(end - 1));
               gap <= 1) {
      sum += gap;
    }
  });
}

void add_room(Context& context, Merits merits, std::span<const double> crowding,
              std::span<double> merit) {
  for_each(context, merit.size(), [=] BROOD_HD(std::size_t i) {
    merit[i] = merits[i][0] == kNoMerit ? kNoMerit : merit[i] + crowding[i] / (1 + crowding[i]);
  });
}

}  // namespace pareto

ParetoRanking::ParetoRanking(Context& context, std::size_t size, std::size_t objectives)
    : objectives_(objectives),
      ranking_(context, size),
      merits_(context, size * objectives),
      column_(context, size),
      crowding_(context, size),
      fronts_(context, size),
      scratch_(context, 2 * size),
      counter_(context, 1) {}

void ParetoRanking::sort_into_fronts(const Population& population, std::size_t needed,
                                     std::span<double> merit) {
  // Up to this size, parallel peeling on a GPU is faster than the serial sweep. Both give the same
  // fronts.
  constexpr std::size_t kMaxPeeled = 100'000;
  Context& context = population.context();
  const std::size_t size = population.size();
  const pareto::Merits merits = rows(merits_.span(), objectives_).slice(0, size);
  const std::span fronts = fronts_.span().first(size);
  if (objectives_ > 2 || (objectives_ == 2 && context.on_gpu() && size <= kMaxPeeled)) {
    pareto::peel(context, merits, needed, scratch_.span(), counter_, fronts);
  } else {
    pareto::take_column(context, merits, objectives_ - 1, merit);
    ranking_.rank(merit);
    pareto::take_column(context, merits, 0, merit);
    pareto::sweep(context, merits, ranking_.rank_again(merit).order, needed, scratch_.span(),
                  fronts);
  }
  pareto::negate(context, fronts, merit);
}

void ParetoRanking::assign(const Population& population, std::size_t needed,
                           std::span<double> merit) {
  Context& context = population.context();
  const Rows<double> merits = rows(merits_.span(), objectives_).slice(0, population.size());
  pareto::gather_merits(population, merits);
  sort_into_fronts(population, needed, merit);

  const std::span column = column_.span().first(population.size());
  crowding_.zero();
  for (std::size_t k = 0; k < objectives_; ++k) {
    pareto::take_column(context, merits, k, column);
    ranking_.rank(column);
    pareto::add_crowding(context, ranking_.rank_again(merit), column, k, objectives_,
                         crowding_.span());
  }
  pareto::add_room(context, merits, crowding_.span(), merit);
}

}  // namespace brood::detail

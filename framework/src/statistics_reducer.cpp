#include <brood/internal/statistics_reducer.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <brood/launch.hpp>

#include "hash_bytes.hpp"

namespace brood::detail {
namespace {

/// A team merges kRuns runs of kRun tallies.
constexpr std::uint32_t kRuns = 32;
constexpr std::size_t kRun = 8;
constexpr std::size_t kFanIn = kRuns * kRun;

/// `later` must cover higher indices than `tally`.
BROOD_HD void merge(Tally& tally, const Tally& later) {
  tally.total_size += later.total_size;
  if (later.valid == 0) return;
  if (later.quality().beats(tally.quality())) {
    tally.best_merit = later.best_merit;
    tally.best_size = later.best_size;
    tally.best_fitness = later.best_fitness;
    tally.best = later.best;
  }
  tally.valid += later.valid;
  tally.finite += later.finite;
  tally.origin = later.origin;
  tally.sum += later.sum;
  tally.sum_of_squares += later.sum_of_squares;
}

struct Individuals {
  Rows<const double> fitness;
  std::span<const std::uint32_t> sizes;
  Ordering ordering;

  [[nodiscard]] BROOD_HD std::size_t size() const { return sizes.size(); }
  BROOD_HD Tally operator[](std::size_t i) const {
    const double value = fitness[i][0];
    const double merit = ordering.merit(fitness[i]);
    const double origin = std::isfinite(fitness[0][0]) ? fitness[0][0] : 0;
    const bool finite = merit != kNoMerit && std::isfinite(value);
    const double lead = finite ? value - origin : 0;
    return {.valid = merit == kNoMerit ? 0U : 1U,
            .finite = finite ? 1U : 0U,
            .total_size = sizes[i],
            .origin = origin,
            .sum = lead,
            .sum_of_squares = lead * lead,
            .best_merit = merit,
            .best_fitness = value,
            .best = static_cast<std::uint32_t>(i),
            .best_size = sizes[i]};
  }
};

template <class Level>
BROOD_HD Tally merge_run(const Level& level, std::size_t first) {
  Tally tally;
  // With a fixed count, all the loads can be under way at once.
  for (std::size_t k = 0; k < kRun; ++k) {
    const Tally next = level[std::min(first + k, level.size() - 1)];
    if (first + k < level.size()) merge(tally, next);
  }
  return tally;
}

/// Both devices merge the runs in the same pairs. The first member has the result.
template <class Level>
BROOD_HD Tally merge_runs([[maybe_unused]] Team team, const Level& level, std::size_t first) {
  if constexpr (kOnGpu) {
    Tally tally = merge_run(level, first + team.rank() * kRun);
    for (std::uint32_t gap = 1; gap < kRuns && first + gap * kRun < level.size(); gap *= 2)
      merge(tally, team.from(team.rank() ^ gap, tally));
    return tally;
  } else {
    std::array<Tally, kRuns> runs;
    for (std::size_t i = 0; i < kRuns && first + i * kRun < level.size(); ++i)
      runs[i] = merge_run(level, first + i * kRun);
    for (std::size_t gap = 1; gap < kRuns; gap *= 2) {
      for (std::size_t i = 0; i < kRuns; i += 2 * gap) merge(runs[i], runs[i + gap]);
    }
    return runs[0];
  }
}

/// Whether this is the last of `expected` arrivals, which then sees what the others wrote before.
BROOD_HD bool arrives_last(std::uint32_t& arrivals, std::size_t expected) {
#ifdef __CUDA_ARCH__
  __threadfence();
  const bool last = atomicAdd(&arrivals, 1) + 1 == expected;
  __threadfence();
#else
  const bool last = __atomic_add_fetch(&arrivals, 1, __ATOMIC_ACQ_REL) == expected;
#endif
  if (last) arrivals = 0;
  return last;
}

/// The whole tree of tallies in one launch: the last team to finish a group goes on to merge it.
struct TreeReduction {
  Individuals individuals;
  std::span<Tally> tallies;
  std::span<std::uint32_t> arrivals;
  std::uint32_t* best;
  Tally* total;

  BROOD_HD void operator()(Team team, std::size_t part) const {
    Tally tally = merge_runs(team, individuals, part * kFanIn);
    std::size_t start = 0;
    for (std::size_t size = ceil_div(individuals.size(), +kFanIn); size > 1;
         size = ceil_div(size, +kFanIn)) {
      const std::span level = tallies.subspan(start, size);
      const std::size_t first = part / kFanIn * kFanIn;
      if (team.rank() == 0) level[part] = tally;
      start += size;
      part /= kFanIn;
      const bool last =
          team.rank() == 0 && arrives_last(arrivals[start + part], std::min(size - first, +kFanIn));
      team.sync();
      if (team.from(0, last ? 1 : 0) == 0) return;
      tally = merge_runs(team, level, first);
    }
    if (team.rank() > 0) return;
    *best = tally.best;
    if (total != nullptr) *total = tally;
  }
};

std::size_t tallies_for(std::size_t size) {
  const std::size_t level = ceil_div(size, kFanIn);
  return level + (level > 1 ? tallies_for(level) : 0);
}

}  // namespace

double Tally::mean() const { return finite > 0 ? origin + sum / finite : best_fitness; }

double Tally::deviation() const {
  if (finite == 0 || std::isinf(sum_of_squares)) return sum_of_squares;
  return std::sqrt(std::max(sum_of_squares / finite - (sum / finite) * (sum / finite), 0.0));
}

StatisticsReducer::StatisticsReducer(Context& context, std::size_t size, Ordering ordering)
    : context_(&context),
      size_(size),
      ordering_(ordering),
      tallies_(context, tallies_for(size)),
      arrivals_(context, tallies_.size()),
      best_(context, 1),
      hashes_(context, std::min<std::size_t>(size, 256)),
      mailbox_(Engine::backend(context).make_mailbox()) {}

void StatisticsReducer::launch(const Population& population, Tally* total) {
  for_each_team(*context_, ceil_div(population.size(), kFanIn),
                TreeReduction{{population.fitness(), population.sizes(), ordering_},
                              tallies_.span(),
                              arrivals_.span(),
                              best_.span().data(),
                              total});
}

void StatisticsReducer::report(const Population& population) {
  static_assert(sizeof(Tally) <= Mailbox::kBytes);
  launch(population, static_cast<Tally*>(mailbox_->address()));
  mailbox_->seal();
}

Tally StatisticsReducer::total() const {
  mailbox_->wait();
  return *static_cast<const Tally*>(mailbox_->address());
}

double StatisticsReducer::diversity(const Population& population) {
  constexpr std::size_t kMaxBytes = 1U << 19U;
  constexpr std::size_t kMin = 8;
  const Rows<const std::byte> genomes = population.genomes<const std::byte>();
  const std::span hashes = hashes_.span().first(
      std::min({hashes_.size(), genomes.count, std::max(kMaxBytes / genomes.width, kMin)}));
  const auto hash_one = [=] BROOD_HD(Team team, std::size_t i) {
    const std::uint64_t hash = hash_bytes(team, genomes[i * genomes.count / hashes.size()]);
    if (team.rank() == 0) hashes[i] = hash;
  };
  for_each_team(*context_, hashes.size(), hash_one, ceil_div(kMaxBytes / kMin, genomes.width));
  std::vector<std::uint64_t> found = download(*context_, hashes);
  std::ranges::sort(found);
  return static_cast<double>(found.size() - std::ranges::unique(found).size()) /
         static_cast<double>(found.size());
}

}  // namespace brood::detail

// Selection by merit alone.
#include <algorithm>
#include <array>
#include <cmath>

#include <brood/detail/simd.hpp>

#include "catalog.hpp"
#include "ranking.hpp"

namespace brood::detail {
namespace selection {

BROOD_HD std::uint32_t count_of(std::span<const double> merit) {
  return static_cast<std::uint32_t>(merit.size());
}

/// Fills `picks` with `pick(rng)`.
template <class Pick>
void pick_each(Context& context, std::span<std::uint32_t> picks, Streams streams, Pick pick) {
  for_each(context, picks.size(), [=] BROOD_HD(std::size_t i) {
    Rng rng = streams[i];
    picks[i] = pick(rng);
  });
}

/// Each meets the individuals that Rng::below() would draw, but takes a generator's block at a
/// time. So a GPU's thread has four loads under way, and a CPU runs several tournaments in its
/// vectors.
struct OpenTournaments {
  std::span<const double> merit;
  std::span<std::uint32_t> picks;
  Streams streams;
  std::uint32_t size;
  std::uint32_t least_accepted = DrawBelow{count_of(merit)}.least_accepted();

  BROOD_HD void operator()(std::size_t i) const { play<1>(i); }

  void play_on_cpu(Context& context, Simd simd) const {
    constexpr std::size_t kLanes = 16;
    Engine::parallel_for(context, ceil_div(picks.size(), kLanes), 8,
                         [&](std::size_t group, std::size_t end) {
                           with_simd(simd, [&](auto /*bytes*/) {
                             for (; group < end; ++group) play<kLanes>(group * kLanes);
                           });
                         });
  }

  template <std::size_t kLanes>
  BROOD_HD void play(std::size_t first) const {
    const DrawBelow draw{count_of(merit)};
    std::array<std::uint32_t, kLanes> met{};
    std::array<std::uint32_t, kLanes> winners{};
    std::array<double, kLanes> best{};
    for (std::uint32_t block = 0, fewest = 0; fewest < size; ++block) {
      std::array<std::array<std::uint32_t, kLanes>, 4> bits;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const PhiloxBlock own = streams[first + lane].block(block);
        for (std::size_t k = 0; k < own.size(); ++k) bits[k][lane] = own[k];
      }
      for (const auto& round : bits) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          const std::uint32_t rival = draw.number(round[lane]);
          const double own = merit[rival];
          const bool unbiased = draw.remainder(round[lane]) >= least_accepted;
          const bool has_room = met[lane] < size;
          const bool opens = met[lane] == 0;
          const bool beats = own > best[lane];
          const bool counts = unbiased && has_room;
          const bool wins = counts && (opens || beats);
          winners[lane] = wins ? rival : winners[lane];
          best[lane] = wins ? own : best[lane];
          met[lane] += counts ? 1 : 0;
        }
      }
      fewest = size;
      for (const std::uint32_t count : met) fewest = std::min(fewest, count);
    }
    for (std::size_t lane = 0; lane < kLanes && first + lane < picks.size(); ++lane)
      picks[first + lane] = winners[lane];
  }
};

/// Children are bred independently, so neighbours make as random a group as any.
struct CohortTournament {
  std::span<const double> merit;
  std::uint32_t size;

  BROOD_HD std::uint32_t operator()(Rng& rng) const {
    const std::uint32_t first = rng.below(count_of(merit));
    const std::uint32_t cohort = first / size * size;
    const std::uint32_t members = std::min(size, count_of(merit) - cohort);
    std::uint32_t winner = first;
    for (std::uint32_t k = 1; k < members; ++k) {
      const std::uint32_t rival = cohort + (first - cohort + k) % members;
      winner = merit[rival] > merit[winner] ? rival : winner;
    }
    return winner;
  }
};

class Tournament final : public Selection, public OnlyLaunches {
 public:
  void options(Options& options) override {
    options.add("tournament-size", size_, "individuals in a tournament").range(1, 1024);
  }

  void request(const Task& task, Layout& layout) override {
    if (task.scores_cohorts) layout.cohort = size_;
  }

  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    Context& context = population.context();
    if (population.layout().cohort != 0)
      return pick_each(context, picks, streams, CohortTournament{merit, size_});
    const OpenTournaments tournaments{merit, picks, streams, size_};
    if (context.on_gpu()) return for_each(context, picks.size(), tournaments);
    tournaments.play_on_cpu(context, simd_);
  }

 private:
  std::uint32_t size_ = 4;
  Simd simd_ = usable_simd();
};

/// The base of selections that sort.
class Sorting : public Selection, public OnlyLaunches {
 public:
  void reserve(const Population& population) override {
    ranking_ = Ranking(population.context(), population.size());
  }

 protected:
  Ranks rank(std::span<const double> merit) { return ranking_.rank(merit); }

 private:
  Ranking ranking_;
};

/// How many individuals have a fitness other than NaN; all of them if none has.
BROOD_HD std::uint32_t eligible(Ranks ranks, std::span<const double> merit) {
  if (merit[ranks.order.back()] != kNoMerit) return count_of(merit);
  const std::uint32_t valid =
      count_before(ranks.order, [merit](std::uint32_t i) { return merit[i] != kNoMerit; });
  return valid > 0 ? valid : count_of(merit);
}

class Truncation final : public Sorting {
 public:
  void options(Options& options) override {
    options.add("truncation-share", share_, "the best part of the population that breeds")
        .range(0, 1);
  }

  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    const Ranks ranks = rank(merit);
    const auto kept =
        static_cast<std::uint32_t>(std::max(1.0, std::round(share_ * count_of(merit))));
    pick_each(population.context(), picks, streams, [=] BROOD_HD(Rng & rng) {
      return ranks.draw(rng, rng.below(std::min(kept, eligible(ranks, merit))));
    });
  }

 private:
  double share_ = 0.2;
};

class LinearRank final : public Sorting {
 public:
  void options(Options& options) override {
    options.add("rank-pressure", pressure_, "how many times the mean the best is picked")
        .range(1, 2);
  }

  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    const Ranks ranks = rank(merit);
    const double bias = pressure_ - 1;
    pick_each(population.context(), picks, streams, [=] BROOD_HD(Rng & rng) {
      // The better of two uniform ranks has a linearly falling density. Mixing in a single uniform
      // rank lowers the selection pressure.
      const std::uint32_t count = eligible(ranks, merit);
      const std::uint32_t place = rng.below(count);
      return ranks.draw(rng, rng.chance(bias) ? std::min(place, rng.below(count)) : place);
    });
  }

 private:
  double pressure_ = 2;
};

/// Fitness-proportionate selection, windowed by the worst fitness so that sign and offset do not
/// matter.
class Roulette final : public Sorting {
 public:
  void reserve(const Population& population) override {
    Sorting::reserve(population);
    Context& context = population.context();
    wheel_ = Buffer<std::uint64_t>(context, population.size());
    scratch_ = Buffer<std::byte>(context, Engine::backend(context).scratch_bytes(wheel_.size()));
  }

  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    Context& context = population.context();
    const Ranks ranks = rank(merit);
    const std::span wheel = wheel_.span();
    // The wheel's slices are integers, so a parallel prefix sum gives the same on every device.
    for_each(context, wheel.size(), [=] BROOD_HD(std::size_t i) {
      const std::uint32_t count = eligible(ranks, merit);
      const double best = bounded(merit[ranks.order[0]]);
      const double worst = bounded(merit[ranks.order[count - 1]]);
      const double lead = best > worst ? (bounded(merit[i]) - worst) / (best - worst) : 1;
      const bool excluded = merit[i] == kNoMerit && count < wheel.size();
      wheel[i] = excluded ? 0 : static_cast<std::uint64_t>((lead + 1.0 / count) * 0x1p31);
    });
    Engine::backend(context).prefix_sum(wheel, scratch_.span());
    pick_each(context, picks, streams, [=] BROOD_HD(Rng & rng) {
      const std::uint64_t high = rng.bits();
      const std::uint64_t spot = (high << 32U | rng.bits()) % wheel.back();
      return count_before<std::uint64_t>(wheel, [spot](std::uint64_t end) { return end <= spot; });
    });
  }

 private:
  /// Keeps differences finite.
  BROOD_HD static double bounded(double merit) { return std::min(std::max(merit, -1e300), 1e300); }

  Buffer<std::uint64_t> wheel_;
  Buffer<std::byte> scratch_;
};

}  // namespace selection

void register_selection(Registry& registry) {
  using namespace selection;
  registry.selection<Tournament>("tournament", "the best of a few drawn at random");
  registry.selection<Truncation>("truncation", "any of the best part of the population");
  registry.selection<LinearRank>("rank", "chances fall linearly from the best to the worst");
  registry.selection<Roulette>("roulette", "chances follow the lead over the worst");
}

}  // namespace brood::detail

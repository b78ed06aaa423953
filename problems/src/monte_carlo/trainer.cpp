#include "trainer.hpp"

#include <algorithm>
#include <bit>

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

/// The episodes in an asynchronous launch. Each holds a trajectory, and two of CUDA's pending
/// launches.
constexpr std::size_t kAsyncWave = 16'384;

}  // namespace

void merge_returns(Context& context, const QTable& table, MonteCarloCounts* counts) {
  for_each_team(context, table.sums.width, [=] BROOD_HD(Team team, std::size_t entry) {
    ReturnSum own{};
    team.for_each(table.sums.count, [&](std::size_t copy) {
      ReturnSum& part = table.sums[copy][entry];
      if (part.count == 0) return;
      own.add(part);
      part = {};
    });
    const std::uint64_t count = team.sum(own.count);
    if (count == 0) return;
    const ReturnSum sum{count, team.sum(own.whole), team.sum(own.coarse), team.sum(own.fine)};
    if (team.rank() > 0) return;
    table.live[entry] = table.values[entry] = table.merged(entry, sum);
    table.weights[entry] += table.weight * static_cast<double>(count);
    atomic_add(counts->returns_merged, count);
  });
}

void find_leaders(Context& context, std::span<const float> values, std::span<int> leaders) {
  for_each(context, leaders.size(), [=] BROOD_HD(std::size_t state) {
    const std::span row = rows(values, values.size() / leaders.size())[state];
    std::size_t best = 0;
    bool tied = false;
    for (std::size_t action = 1; action < row.size(); ++action) {
      tied = row[action] == row[best] || (tied && row[action] < row[best]);
      best = row[action] > row[best] ? action : best;
    }
    leaders[state] = tied ? Round::kTied : static_cast<int>(best);
  });
}

std::vector<StateColumn> TableTrainer::columns(std::size_t entries) {
  return {{"values", entries * sizeof(float)},
          {.name = "weights", .bytes = entries * sizeof(double), .in_champion = false}};
}

TableTrainer::TableTrainer(Context& context, MonteCarloKernels& kernels,
                           const MonteCarloSettings& settings, std::size_t entries,
                           MonteCarloCounts* counts)
    : context_(&context),
      kernels_(&kernels),
      settings_(settings),
      counts_(counts),
      wave_(settings.sharing == Sharing::sync ? settings.agents : kAsyncWave) {
  allocate_trails(entries);
  std::size_t copies = 1;
  if (settings.sharing == Sharing::sync) {
    // The copies of the table's sums: as many as fit in a cache, and as the agents can fill.
    constexpr std::size_t kBytes = 1U << 22U;
    const std::size_t useful =
        context.on_gpu() ? ceil_div<std::size_t>(trajectories_.slots, 32) : trajectories_.slots;
    copies = std::clamp<std::size_t>(kBytes / (entries * sizeof(ReturnSum)), 1,
                                     std::min<std::size_t>(useful, 256));
    leaders_ = Buffer<int>(context, static_cast<std::size_t>(kernels.traits().states));
  } else {
    if (context.on_gpu()) wave_ = trajectories_.slots;
    kernels.allow_async(context, wave_);
    live_ = Buffer<float>(context, entries);
  }
  sums_ = Buffer<ReturnSum>(context, copies * entries);
}

void TableTrainer::allocate_trails(std::size_t entries) {
  const auto steps = static_cast<std::size_t>(kernels_->traits().max_steps);
  const std::size_t whole = std::bit_ceil(ceil_div<std::size_t>(entries, 32));
  const std::size_t words = settings_.first_visit ? std::min(whole, std::bit_ceil(4 * steps)) : 0;

  constexpr std::size_t kMaxBytes = 1U << 30U;
  constexpr std::size_t kGpuThreads = 1U << 19U;
  // A thread is not worth waking for fewer episodes than this.
  constexpr std::size_t kMin = 32;
  const std::size_t on_cpu = std::min<std::size_t>(
      context_->threads(),
      ceil_div<std::size_t>(settings_.agents, settings_.sharing == Sharing::sync ? kMin : 1));
  const std::size_t slots =
      std::clamp<std::size_t>(kMaxBytes / (steps * sizeof(Visit) + words * sizeof(std::uint32_t)),
                              1, context_->on_gpu() ? std::min(wave_, kGpuThreads) : on_cpu);
  // On the CPU, a slot's marks fill a cache line so that threads share none.
  const std::size_t padded =
      words == 0 || context_->on_gpu() ? words : std::max<std::size_t>(words, 32);
  visits_ = Buffer<Visit>(*context_, slots * steps);
  marks_ = Buffer<std::uint32_t>(*context_, slots * padded);
  trajectories_ = {visits_.span().data(),
                   marks_.span().data(),
                   slots,
                   static_cast<std::uint32_t>(steps),
                   static_cast<std::uint32_t>(padded),
                   words < whole};
}

void TableTrainer::remember(const Population& learners) {
  const auto keep = [&]<class T>(Buffer<T>& kept, Column column) {
    const std::span<T> all = learners.state<T>(column).flat();
    if (kept.size() != all.size()) kept = Buffer<T>(*context_, all.size());
    Engine::backend(*context_).copy(kept.span().data(), all.data(), all.size_bytes());
  };
  keep(earlier_values_, kValues);
  keep(earlier_weights_, kWeights);
}

void TableTrainer::undo(const Population& learners) {
  Engine::backend(*context_).copy(learners.state<float>(kValues).data,
                                  earlier_values_.span().data(),
                                  earlier_values_.span().size_bytes());
  Engine::backend(*context_).copy(learners.state<double>(kWeights).data,
                                  earlier_weights_.span().data(),
                                  earlier_weights_.span().size_bytes());
}

/// The CPU plays a round in slices, which changes no sum.
bool TableTrainer::play(Round round, const ShouldStop& stop) {
  constexpr std::size_t kStepsBetweenLooks = 1U << 20U;
  const std::size_t slice =
      context_->on_gpu() ? round.episodes
                         : trajectories_.slots *
                               ceil_div<std::size_t>(kStepsBetweenLooks, trajectories_.max_steps);
  for (std::size_t left = round.episodes; left > 0; left -= round.episodes) {
    if (says_stop(stop)) return false;
    round.episodes = std::min(left, slice);
    kernels_->play(*context_, round);
    round.first_stream += round.episodes;
  }
  return true;
}

bool TableTrainer::train(const Population& learners, Step step, const ShouldStop& stop) {
  if (stop) remember(learners);
  const std::uint64_t episodes = std::uint64_t{settings_.agents} * settings_.rounds;
  const auto earlier = static_cast<double>(step.generation - 1);
  for (std::size_t i = 0; i < learners.size(); ++i) {
    const std::span<float> values = learners.state<float>(kValues)[i];
    float* live = settings_.sharing == Sharing::sync ? values.data() : live_.span().data();
    if (live != values.data())
      Engine::backend(*context_).copy(live, values.data(), values.size_bytes());
    for (std::uint64_t done = 0; done < episodes; done += wave_) {
      const std::size_t now = std::min<std::uint64_t>(wave_, episodes - done);
      const double age = earlier + static_cast<double>(done + now) / static_cast<double>(episodes);
      double weight = 1;
      for (std::uint32_t power = 0; power < settings_.recency; ++power) weight *= age;
      const Round round{{values.data(), learners.state<double>(kWeights)[i].data(),
                         rows(sums_.span(), values.size()), live, weight},
                        leaders_.span().data(),
                        trajectories_,
                        settings_.sharing,
                        settings_.agents,
                        now,
                        learners.genomes<float>()[i].data(),
                        static_cast<float>(1 / (1 + earlier / settings_.epsilon_halving)),
                        settings_.gamma,
                        settings_.exploring_starts,
                        step.streams("training"),
                        i * episodes + done,
                        counts_};
      find_leaders(*context_, values, leaders_.span());
      const bool whole = play(round, stop);
      merge_returns(*context_, round.table, counts_);
      if (!whole) return false;
    }
  }
  return true;
}

}  // namespace brood::detail

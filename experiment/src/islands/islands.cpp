// Islands run in epochs. They meet only at an epoch's end, so no result depends on timing.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "archipelago.hpp"

namespace brood::experiment {
namespace {

using Reports = std::vector<Archipelago::Report>;

/// Islands are equally large, so means of their means will do. The best is left out.
Progress total_of(const Reports& reports) {
  Progress total;
  Statistics& all = total.latest;
  all.diversity = 0;
  const double share = 1.0 / static_cast<double>(reports.size());
  for (const auto& [own, population, reason] : reports) {
    total.generation = std::max(total.generation, own.generation);
    total.evaluations += own.evaluations;
    total.timings.breeding += own.timings.breeding;
    total.timings.evaluation += own.timings.evaluation;
    total.timings.review += own.timings.review;
    all.mean_size += share * own.latest.mean_size;
    all.diversity += share * own.latest.diversity;
    all.invalid += own.latest.invalid;
  }
  // As within an island, infinite fitness counts only where there is no other.
  Reports finite = reports;
  std::erase_if(finite,
                [](const auto& report) { return !std::isfinite(report.progress.latest.mean); });
  if (finite.empty()) {
    all.mean = reports.front().progress.latest.mean;
    all.deviation = reports.front().progress.latest.deviation;
    return total;
  }
  const double weight = 1.0 / static_cast<double>(finite.size());
  all.mean = all.deviation = 0;
  for (const auto& [own, population, reason] : finite) all.mean += weight * own.latest.mean;
  for (const auto& [own, population, reason] : finite) {
    all.deviation = std::hypot(all.deviation, std::sqrt(weight) * own.latest.deviation,
                               std::sqrt(weight) * (own.latest.mean - all.mean));
  }
  return total;
}

class Islands final : public Evolution {
 public:
  Islands(SearchMaker make, const IslandOptions& options, const Ranks& ranks, const Limits& limits)
      : options_(options), ranks_(&ranks), archipelago_(std::move(make), options, ranks, limits) {}

  [[nodiscard]] const Search& search() const override { return archipelago_.any(); }
  [[nodiscard]] const Progress& progress() const override { return progress_; }

  StopReason run(const Limits& limits, const Search::Observer& observer,
                 const ShouldStop& interrupted) override {
    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [start, before = progress_.seconds] {
      return before +
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    while (true) {
      const std::uint64_t end = (migrations_ + 1) * options_.interval;
      const Reports reports = archipelago_.visit([&](Search& island) {
        return island.run(limits_for(island, limits, end, seconds()), {}, interrupted);
      });
      take(reports, seconds());
      const std::optional<StopReason> cut = early_stop(reports);
      const bool broken = cut == StopReason::interrupted || cut == StopReason::time_limit;
      if (!broken && progress_.generation == end) note_record();
      if (!broken && progress_.generation > reported_) {
        reported_ = progress_.generation;
        observer(progress_);
      }

      if (cut) return *cut;
      if (limits.generations && progress_.generation >= *limits.generations)
        return StopReason::generations;
      if (limits.patience && progress_.generation - record_generation_ >= *limits.patience)
        return StopReason::patience;
      received_ += archipelago_.migrate();
      ++migrations_;
    }
  }

  void confirm(bool last, const ShouldStop& interrupted) override {
    archipelago_.confirm(last, interrupted);
  }

  std::optional<Standing> gather(Archive* checkpoint) override {
    for (const std::string& bytes :
         ranks_->share(fmt::format("{:20}", std::exchange(received_, 0))))
      migration_bytes_ += std::stoull(bytes);
    if (checkpoint != nullptr)
      numbers([&](std::string_view name, auto value) { checkpoint->put(name, value); });
    std::optional<Standing> standing = archipelago_.gather(best_, checkpoint);
    if (standing) {
      standing->counters.totals["migrations"] = migrations_;
      standing->counters.totals["migration_bytes"] = migration_bytes_;
    }
    return standing;
  }

  void load(const Archive& checkpoint) override {
    numbers([&]<class T>(std::string_view name, T& value) { value = checkpoint.get<T>(name); });
    archipelago_.load(checkpoint);
    take(archipelago_.visit([](Search& /*island*/) { return StopReason::generations; }),
         progress_.seconds);
  }

 private:
  [[nodiscard]] Limits limits_for(const Search& island, Limits limits, std::uint64_t end,
                                  double seconds) const {
    limits.generations = std::min(limits.generations.value_or(end), end);
    limits.patience.reset();
    if (limits.time_limit) *limits.time_limit += island.progress().seconds - seconds;
    if (limits.max_evaluations) {
      // Only one champion is validated, but each island keeps up to a quarter of its own for that.
      const Task& task = island.task();
      const std::uint64_t share =
          (*limits.max_evaluations - limits.validations(task)) / options_.islands;
      limits.max_evaluations =
          share + std::min(task.validations, std::max<std::uint64_t>(share / 3, 1));
    }
    return limits;
  }

  /// Why the run ends here, if an island has stopped for a reason of its own.
  static std::optional<StopReason> early_stop(const Reports& reports) {
    using enum StopReason;
    // An epoch that was cut short is finished on resuming, so that comes before a solution.
    for (const StopReason reason :
         {interrupted, time_limit, solved, target_fitness, max_evaluations}) {
      if (std::ranges::count(reports, reason, &Archipelago::Report::reason) > 0) return reason;
    }
    const auto spent = std::ranges::count(reports, exhausted, &Archipelago::Report::reason);
    return std::cmp_equal(spent, reports.size()) ? std::optional(exhausted) : std::nullopt;
  }

  void take(const Reports& reports, double seconds) {
    const auto champion = std::ranges::max_element(reports, [](const auto& a, const auto& b) {
      if (a.progress.solved != b.progress.solved) return b.progress.solved;
      return b.progress.quality.beats(a.progress.quality);
    });
    const auto latest = std::ranges::max_element(reports, [](const auto& a, const auto& b) {
      return b.progress.latest.quality.beats(a.progress.latest.quality);
    });
    best_ = static_cast<std::size_t>(champion - reports.begin());
    progress_ = total_of(reports);
    progress_.seconds = seconds;
    progress_.best_fitness = champion->progress.best_fitness;
    progress_.quality = champion->progress.quality;
    progress_.solved = champion->progress.solved;
    progress_.latest.best = latest->progress.latest.best;
    progress_.latest.quality = latest->progress.latest.quality;
  }

  void note_record() {
    if (progress_.quality.merit <= record_) return;
    record_ = progress_.quality.merit;
    record_generation_ = progress_.generation;
  }

  /// Calls `visit(name, number)` for each number that a checkpoint keeps.
  template <class Visit>
  void numbers(Visit visit) {
    visit("seconds", progress_.seconds);
    visit("seconds.breeding", progress_.timings.breeding);
    visit("seconds.evaluation", progress_.timings.evaluation);
    visit("seconds.review", progress_.timings.review);
    visit("migrations", migrations_);
    visit("migration_bytes", migration_bytes_);
    visit("reported", reported_);
    visit("record", record_);
    visit("record_generation", record_generation_);
  }

  IslandOptions options_;
  const Ranks* ranks_;
  Archipelago archipelago_;
  Progress progress_;
  std::size_t best_ = 0;
  std::uint64_t migrations_ = 0;
  /// Of all ranks up to the last gather(), and of this one since.
  std::uint64_t migration_bytes_ = 0;
  std::uint64_t received_ = 0;
  /// The last generation that the observer has seen.
  std::uint64_t reported_ = 0;
  double record_ = kNoMerit;
  std::uint64_t record_generation_ = 0;
};

}  // namespace

std::unique_ptr<Evolution> islands(SearchMaker make, const IslandOptions& options,
                                   const Ranks& ranks, const Limits& limits) {
  return std::make_unique<Islands>(std::move(make), options, ranks, limits);
}

}  // namespace brood::experiment

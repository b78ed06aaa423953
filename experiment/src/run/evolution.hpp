#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include <brood/search.hpp>

#include <brood/experiment/ranks.hpp>
#include <brood/internal/run_options.hpp>

namespace brood::experiment {

/// What a run has come to.
struct Standing {
  /// The search that has the champion.
  Search* best = nullptr;
  /// With several objectives.
  Population front{};
  std::uint64_t digest = 0;
  Counters counters{};
  /// Made when it is first needed.
  std::unique_ptr<Model> model{};

  /// The best individual or, with several objectives, the front. Null if there is none.
  [[nodiscard]] const Population* champion() const {
    return front.size() > 0 ? &front : best->champion();
  }
};

/// What a run evolves: one search, or islands.
class Evolution {
 public:
  Evolution() = default;
  Evolution(const Evolution&) = delete;
  Evolution& operator=(const Evolution&) = delete;
  virtual ~Evolution() = default;

  /// One that has the settings of all.
  [[nodiscard]] virtual const Search& search() const = 0;
  [[nodiscard]] virtual const Progress& progress() const = 0;

  virtual StopReason run(const Limits& limits, const Search::Observer& observer,
                         const ShouldStop& interrupted) = 0;
  /// As Problem::confirm().
  virtual void confirm(bool last, const ShouldStop& interrupted) = 0;
  /// Also fills `checkpoint`, unless that is null. Every rank calls it, and the leader gets it.
  virtual std::optional<Standing> gather(Archive* checkpoint) = 0;
  virtual void load(const Archive& checkpoint) = 0;
  /// As Search::log_trials().
  virtual void log_trials(detail::TrialLog* /*log*/) {}
};

using SearchMaker = std::function<std::unique_ptr<Search>()>;

std::unique_ptr<Evolution> one_search(const SearchMaker& make);

/// Throws InputError if setting them up would pass the time limit or the memory.
std::unique_ptr<Evolution> islands(SearchMaker make, const IslandOptions& options,
                                   const Ranks& ranks, const Limits& limits);

}  // namespace brood::experiment

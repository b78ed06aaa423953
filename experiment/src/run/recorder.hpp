#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "evolution.hpp"
#include "history.hpp"
#include "recipe.hpp"
#include "run_folder.hpp"
#include "trial_file.hpp"

namespace brood::experiment {

/// Keeps an evolution in a run folder: its history, trials, checkpoint and champion. It also
/// carries the totals of work and energy across a resume.
class Recorder {
 public:
  /// `evolution` must outlive it.
  Recorder(Context& context, Evolution& evolution, const Declarations& recipe, bool checkpoints,
           const Ranks& ranks);

  /// Loads the checkpoint, if the run got as far as one.
  void restore(const RunFolder& folder);
  /// From here on it writes to `folder`, unless that is null, as on all ranks but the first.
  void start(const RunFolder* folder, std::string config);

  void add(const Progress& progress) {
    if (history_) history_->add(progress);
  }
  /// Every rank calls it, and the first gets the standing, with the work of the whole run.
  std::optional<Standing> save(bool last, const ShouldStop& interrupted);
  /// Null unless the run keeps its trials in a folder.
  [[nodiscard]] TrialFile* trials() const { return trials_.get(); }
  /// After UnreliableFitness, so that a resumed run does not take them over.
  void drop_unconfirmed_trials() const {
    if (trials_) trials_->drop_after(confirmed_trials_);
  }

  /// Up to the latest save, over the parts of the run whose device had a meter.
  [[nodiscard]] std::optional<double> joules() const { return joules_; }

 private:
  [[nodiscard]] std::unique_ptr<Model> model_of(const Standing& standing) const;
  void save_champion(Standing& standing) const;

  Context* context_;
  Evolution* evolution_;
  Fingerprint fingerprint_;
  bool checkpoints_;
  const Ranks* ranks_;
  const RunFolder* folder_ = nullptr;
  /// Whether the first rank has a folder.
  bool stores_ = false;
  std::string config_;
  std::unique_ptr<History> history_;
  std::unique_ptr<TrialFile> trials_;
  std::uint64_t confirmed_trials_ = 0;
  /// The evaluations of a restored run that had come to its end.
  std::optional<std::uint64_t> ended_at_;
  std::map<std::string, double> earlier_work_;
  std::optional<double> earlier_joules_;
  std::optional<double> meter_at_start_;
  std::optional<double> joules_;
};

}  // namespace brood::experiment

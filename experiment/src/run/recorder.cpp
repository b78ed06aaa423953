#include "recorder.hpp"

#include <algorithm>
#include <utility>

#include "json.hpp"

namespace brood::experiment {

Recorder::Recorder(Context& context, Evolution& evolution, const Declarations& recipe,
                   bool checkpoints, const Ranks& ranks)
    : context_(&context),
      evolution_(&evolution),
      fingerprint_(recipe),
      checkpoints_(checkpoints),
      ranks_(&ranks) {}

void Recorder::restore(const RunFolder& folder) {
  // A run that was killed before its first checkpoint starts again, and takes the same course.
  if (!std::filesystem::exists(folder.checkpoint()) && !std::filesystem::exists(folder.champion()))
    return;
  const Archive archive = Archive::read(folder.checkpoint());
  fingerprint_.check(archive, folder.checkpoint());
  evolution_->load(archive);
  const Json result = finished_result(folder.path());
  if (!result.is_null() && result.value("generations", Json()) == evolution_->progress().generation)
    ended_at_ = evolution_->progress().evaluations;
  for (const auto& [name, done] : evolution_->search().counters().work) {
    if (archive.has("work." + name)) earlier_work_[name] = archive.get<double>("work." + name);
  }
  if (archive.has("joules")) earlier_joules_ = archive.get<double>("joules");
}

void Recorder::start(const RunFolder* folder, std::string config) {
  folder_ = folder;
  config_ = std::move(config);
  stores_ = ranks_->largest(folder != nullptr ? 1 : 0) != 0;
  if (folder != nullptr) {
    const Layout layout = evolution_->search().task().layout();
    history_ = std::make_unique<History>(folder->history(), layout.ordering,
                                         evolution_->progress().generation);
    if (const auto counted = evolution_->search().trials()) {
      trials_ = std::make_unique<TrialFile>(folder->trials(), layout, confirmed_trials_ = *counted);
      evolution_->log_trials(trials_.get());
    }
    detail::replace_file(folder->config(), config_);
  }
  meter_at_start_ = context_->joules();
}

/// In this order, a kill leaves no checkpoint ahead of its history, and no champion without one.
std::optional<Standing> Recorder::save(bool last, const ShouldStop& interrupted) {
  if (!last && !stores_) return std::nullopt;
  evolution_->confirm(last, interrupted);
  // One meter says nothing of several ranks.
  const std::optional<double> meter = context_->joules();
  if (ranks_->size() == 1)
    joules_ = meter && meter_at_start_ ? earlier_joules_.value_or(0) + *meter - *meter_at_start_
                                       : earlier_joules_;

  Archive checkpoint;
  std::optional<Standing> standing =
      evolution_->gather(checkpoints_ && stores_ ? &checkpoint : nullptr);
  if (!standing) return standing;
  for (const auto& [name, done] : earlier_work_) standing->counters.work[name] += done;
  if (folder_ == nullptr) return standing;
  history_->sync();
  if (trials_) {
    trials_->sync();
    confirmed_trials_ = evolution_->search().trials().value_or(0);
  }
  if (checkpoints_) {
    fingerprint_.save(checkpoint);
    for (const auto& [name, done] : standing->counters.work) checkpoint.put("work." + name, done);
    if (joules_) checkpoint.put("joules", *joules_);
    checkpoint.write(folder_->checkpoint());
  }
  if (standing->champion() != nullptr) save_champion(*standing);
  return standing;
}

std::unique_ptr<Model> Recorder::model_of(const Standing& standing) const {
  Problem& problem = standing.best->problem();
  // A run that gains nothing keeps the model that it had, even if this release would make another.
  if (ended_at_ == evolution_->progress().evaluations) {
    try {
      const Archive stored = Archive::read(folder_->champion());
      return problem.model(*standing.champion(), &stored);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the checkpoint gives a new one
    }
  }
  return problem.model(*standing.champion(), nullptr);
}

void Recorder::save_champion(Standing& standing) const {
  const std::string table = standing.best->problem().tabulate(standing.best->population());
  if (!table.empty()) detail::replace_file(folder_->individuals(), table);

  standing.model = model_of(standing);
  Archive archive;
  fingerprint_.save(archive);
  archive.put("config", config_);
  standing.champion()->save(archive, "champion");
  standing.model->save(archive);
  archive.write(folder_->champion());

  const std::vector<std::string> formats = standing.model->formats();
  if (standing.front.size() > 0 && std::ranges::find(formats, "csv") != formats.end())
    detail::replace_file(folder_->front(), standing.model->export_as("csv"));
}

}  // namespace brood::experiment

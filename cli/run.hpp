#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <brood/search.hpp>

#include "arguments.hpp"
#include "evolution.hpp"
#include "history.hpp"
#include "plugins.hpp"
#include "recipe.hpp"
#include "run_folder.hpp"
#include "run_options.hpp"

namespace brood::cli {

/// Their defaults, unless `settings` asks for islands.
IslandOptions island_options(const Settings& settings);

/// A search that is set up from the command line, and kept in a run folder.
class Run {
 public:
  Run(Context& context, const Registry& registry, std::string problem, const Settings& settings,
      Ranks ranks);

  [[nodiscard]] const Declarations& recipe() const { return recipe_; }
  /// Everything that a config needs to repeat this run.
  Declarations config();

  void restore(const RunFolder& folder);
  /// Runs to a limit, and returns the exit status. Only the leading rank has a folder.
  int finish(const RunFolder* folder, const Words& notes);

 private:
  /// `history` is null where the folder is.
  StopReason evolve(const RunFolder* folder, History* history, const Words& notes);
  std::optional<Standing> save(const RunFolder* folder, History* history);
  void save_champion(const Standing& standing, const RunFolder& folder) const;
  void announce(const Standing& standing, const RunFolder& folder, StopReason& reason);
  /// Over the parts of the run whose device had a meter, unless it has several ranks.
  std::optional<double> joules();

  std::string problem_;
  PluginOptions plugins_;
  DeviceOptions device_;
  LimitOptions limits_;
  OutputOptions output_;
  IslandOptions islands_;
  Context* context_;
  Ranks ranks_;
  std::unique_ptr<Evolution> evolution_;
  Declarations recipe_;
  Fingerprint fingerprint_;
  std::string config_text_;
  std::size_t notes_shown_ = 0;
  /// The evaluations of a restored run that had come to its end.
  std::optional<std::uint64_t> ended_at_;
  std::map<std::string, double> earlier_work_;
  std::optional<double> earlier_joules_;
  std::optional<double> meter_at_start_;
  /// At the latest save.
  std::optional<double> joules_;
};

}  // namespace brood::cli

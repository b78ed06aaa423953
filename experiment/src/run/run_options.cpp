#include <brood/internal/run_options.hpp>

#include <cmath>

#include <brood/internal/plugins.hpp>
#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>

namespace brood::experiment {

void DeviceOptions::options(Options& options) {
  options.add("device", device, "auto, cpu, cuda or cuda:N");
  options.add("threads", threads, "CPU threads; 0 for every core").range(0, 4096);
}

void LimitOptions::options(Options& options) {
  options
      .add("generations", limits.generations,
           "stop after this many in all; with neither of the next two, 10000 or the problem's own")
      .at_least(1);
  options.add("max-evaluations", limits.max_evaluations, "stop before passing this many")
      .at_least(1);
  options.add("time-limit", limits.time_limit, "stop after this many seconds in all").at_least(0);
  options.add("target-fitness", limits.target_fitness, "stop once the champion is this good");
  options.add("patience", limits.patience, "stop after this many generations with no new best")
      .at_least(1);
  options.add("stop-when-solved", limits.stop_when_solved, "stop once the problem is solved");
  options.add("checkpoint-every", checkpoint_every, "seconds between checkpoints").at_least(0);
  options.add("checkpoint", checkpoint, "if false, only the champion is saved and not the search");
}

void LimitOptions::bound(const Settings& defaults) {
  if (!limits.generations && !limits.max_evaluations && !limits.time_limit) {
    limits.generations = read<LimitOptions>(defaults).limits.generations.value_or(10'000);
  }
}

void FrontOptions::options(Options& options) {
  options.add("reference-point", reference,
              "a value of each objective, up to which hypervolume counts");
}

std::vector<double> FrontOptions::reference_point(std::size_t objectives) const {
  if (!reference) return {};
  std::vector<double> point;
  for (const std::string& text : *reference) {
    point.push_back(detail::parse_number<double>(text).value_or(NAN));
    if (!std::isfinite(point.back()))
      throw InputError("--reference-point takes numbers, not " + detail::quote(text));
  }
  detail::require(objectives > 1, "--reference-point is for several objectives");
  if (point.size() != objectives)
    throw InputError("--reference-point needs " + std::to_string(objectives) +
                     " numbers, one for each objective");
  return point;
}

void IslandOptions::options(Options& options) {
  options.add("islands", islands, "populations that evolve apart, on one rank or many")
      .range(1, 4096);
  options.add("topology", topology, "ring, torus, complete, or links such as 0-1,1>2");
  options.add("migration-interval", interval, "generations between migrations").at_least(1);
  options.add("migrants", migrants, "the best individuals that an island sends along each link");
}

IslandOptions island_options(const Settings& settings) {
  return settings.contains("islands") ? read<IslandOptions>(settings) : IslandOptions();
}

void GridOptions::options(Options& options) {
  options.add("seeds", seeds, "runs of each setting, from --seed on").range(1, 100'000);
  options.add("vary", vary, "NAME=A,B or NAME=A;B, once for each option whose values to compare");
  options.add("arm", arm,
              "NAME or NAME:OPTION=VALUE, once for each option of each setting to compare");
  options.add("jobs", jobs, "runs at a time on a rank; one for each core, or 2 on a GPU")
      .range(1, 1024);
}

void OutputOptions::options(Options& options) {
  options.add("json", json, "print the result as JSON");
  options.add("quiet", quiet, "print no progress");
}

void StartOptions::options(Options& options) {
  options.add("config", config, "a TOML file of options; flags win over it");
  options.add("out", out, "the run folder; a new one under runs/ if not given");
  options.add("overwrite", overwrite, "replace a run that the folder already holds");
  options.add("dry-run", dry_run, "print the resolved config instead of running");
}

Declarations reserved_options() {
  return declared<StartOptions, PluginOptions, detail::SearchOptions, DeviceOptions, LimitOptions,
                  FrontOptions, OutputOptions>();
}

Settings without_front_end(Settings settings) {
  for (const Declared& option : declared<StartOptions, OutputOptions, PluginOptions>())
    settings.erase(option.name);
  return settings;
}

Declarations run_options() {
  Declarations islands = declared<IslandOptions>();
  for (Declared& option : islands) option.owner = kIslandModel;
  return reserved_options() + islands;
}

Declarations study_options() { return declared<GridOptions>() + run_options(); }

}  // namespace brood::experiment

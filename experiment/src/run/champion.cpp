#include <brood/champion.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/consent.hpp>
#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>
#include <brood/internal/vector_model.hpp>

#include "handover.hpp"
#include "placement.hpp"
#include "recipe.hpp"
#include "run_folder.hpp"
#include "trial_file.hpp"

namespace brood {

using namespace experiment;
namespace fs = std::filesystem;

namespace experiment {

/// A champion's model and its problem, which is set up unless the model could be loaded `alone`.
struct Loaded {
  Loaded(Context& context, const Registry& registry, const ProblemSource& source,
         const Config& config, const Archive& archive, const RunFolder& folder, bool alone)
      : assembly(context, registry, config.settings), problem(&assembly.make(source)) {
    // A champion of version 1 leaves the names of its inputs to the input files.
    if (alone && archive.version() > 1) {
      check_options(archive, folder, !folder.is_champion_alone());
      model = problem->load_model(context, archive);
      if (model) return;
    }
    const Task task = problem->setup(context, assembly);
    check_options(archive, folder, true);
    const std::size_t count = std::max<std::size_t>(Population::saved_size(archive, "champion"), 1);
    best = Population(context, task.layout().of_champion(), count);
    best.load(archive, "champion");
    model = problem->model(best, &archive);
    best.resize(1);
  }

  void check_options(const Archive& archive, const RunFolder& folder, bool with_inputs) const {
    Declarations recipe = recipe_of(assembly);
    std::erase_if(recipe, [&](const Declared& option) {
      return option.source() != nullptr && !(with_inputs && fs::exists(option.source()->path()));
    });
    Fingerprint(recipe).check(archive, folder.champion());
  }

  Assembly assembly;
  Problem* problem;
  /// Empty unless the problem is set up.
  Population best;
  std::unique_ptr<Model> model;
};

}  // namespace experiment

struct Champion::State {
  Context* context;
  const Registry* registry;
  RunFolder folder;
  Config config;
  ProblemSource problem;
  bool problem_is_unknown;
  Archive archive{};
  std::optional<std::size_t> row{};
  std::unique_ptr<Loaded> loaded{};

  [[nodiscard]] bool lacks_inputs() const {
    return problem_is_unknown || std::ranges::any_of(config.settings, [](const auto& named) {
             const Setting& setting = named.second;
             return setting.texts.size() == 1 && setting.texts[0].starts_with("inputs/") &&
                    !fs::exists(setting.folder / setting.texts[0]);
           });
  }

  Loaded& load(bool alone) {
    if (!loaded || (loaded->best.size() == 0 && !alone)) {
      loaded.reset();
      loaded = wherever_it_runs(*context, [&] {
        return std::make_unique<Loaded>(*context, *registry, problem, config, archive, folder,
                                        alone);
      });
    }
    if (row) loaded->model->pick(*row);
    return *loaded;
  }
};

Champion::Champion(Context& context, Registry& registry, const fs::path& path,
                   std::optional<ProblemSource> problem) {
  RunFolder folder = RunFolder::open_champion(path);
  Config config = folder.read_config(registry);
  if (!fs::exists(folder.champion()))
    throw InputError(folder.path().string() + " has no champion yet");
  Archive archive = Archive::read(folder.champion());
  const bool unknown = !problem && config.problem == ProblemSource::kCustom;
  ProblemSource source = unknown ? unknown_problem() : std::move(problem).value_or(config.problem);
  state_ = std::make_unique<State>(State{&context, &registry, std::move(folder), std::move(config),
                                         std::move(source), unknown, std::move(archive)});
}

Champion::~Champion() = default;

void Champion::pick(std::size_t number) { state_->row = number; }

Model& Champion::model() { return *state_->load(true).model; }

std::string Champion::export_as(std::string format) {
  const std::vector<std::string> known = model().formats();
  if (format.empty() && !known.empty()) format = known.front();
  if (std::ranges::find(known, format) == known.end()) {
    throw InputError(fmt::format("--format must be {} for {}, not {}", detail::alternatives(known),
                                 state_->config.problem, detail::quote(format)));
  }
  return model().export_as(format);
}

std::string Champion::export_best(std::size_t count) {
  const RunFolder& folder = state_->folder;
  const std::optional<Population> saved =
      detail::VectorModel::load(*state_->context, state_->archive);
  if (!saved || folder.is_champion_alone() || !fs::exists(folder.trials()))
    throw InputError("--best needs a run folder with a trials.csv, which --max-trials gives");
  detail::require(saved->ordering().objectives() == 1,
                  "--best is for one objective; the export of several is their front");
  refuse_links(folder.path(), folder.trials().filename());
  return best_trials(folder.trials(), saved->layout(), count);
}

void Champion::export_to(const fs::path& file, const std::string& format,
                         std::optional<std::size_t> best) {
  const RunFolder& folder = state_->folder;
  if (std::error_code missing;
      is_kept_in(folder.path(), file) || fs::equivalent(folder.champion(), file, missing))
    throw InputError(
        fmt::format("--output {} would replace one of the run's own files", file.string()));
  detail::write_output(file, best ? export_best(*best) : export_as(format));
}

std::vector<Figure> Champion::figures() {
  try {
    return state_->load(state_->lacks_inputs()).model->figures();
  } catch (const UnknownNameError&) {
    return model().figures();  // Only the program that ran it has its environment.
  }
}

Evaluation Champion::evaluate(const std::optional<Source>& data, std::optional<std::uint64_t> seed,
                              const ShouldStop& stop) {
  const Config& config = state_->config;
  require_consent_to_commands(*state_->registry, config.settings, state_->folder.path());
  Loaded& loaded = state_->load(data && state_->lacks_inputs());
  // No run has a generation 0, so these cases are fresh even with the run's seed.
  const Step step{seed.value_or(read<detail::SearchOptions>(config.settings).seed), 0};
  return {
      {config.problem, state_->context->device(), state_->context->description(), step.seed},
      data ? loaded.model->score(*data, step)
           : loaded.problem->assess(
                 loaded.best,
                 {.step = step, .afresh = true, .model = loaded.model.get(), .interrupted = stop})};
}

std::vector<std::string> Champion::notes() const {
  if (!state_->loaded) return {};
  std::vector<std::string> lines = state_->loaded->assembly.notes();
  for (const std::string& line : state_->loaded->model->notes()) {
    if (std::ranges::find(lines, line) == lines.end()) lines.push_back(line);
  }
  return lines;
}

}  // namespace brood

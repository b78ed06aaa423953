#include <brood/champion.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <brood/detail/search_options.hpp>
#include <brood/detail/text.hpp>
#include <brood/experiment/consent.hpp>

#include "handover.hpp"
#include "placement.hpp"
#include "recipe.hpp"
#include "run_folder.hpp"

namespace brood {

using namespace experiment;
namespace fs = std::filesystem;

namespace experiment {

/// A problem with the champion loaded, from its input files or `alone`.
struct Loaded {
  Loaded(Context& context, const Registry& registry, const Config& config, const Archive& archive,
         const fs::path& file, bool without_inputs)
      : alone(without_inputs),
        assembly(context, registry, config.settings),
        problem(&assembly.make(config.problem == ProblemSource::kCustom
                                   ? unknown_problem()
                                   : ProblemSource(config.problem))) {
    const Task task = alone ? problem->setup_model(context, assembly, archive)
                            : problem->setup(context, assembly);
    Declarations recipe = recipe_of(assembly);
    std::erase_if(recipe, [](const Declared& option) {
      return option.input_file() != nullptr && !fs::exists(*option.input_file());
    });
    Fingerprint(recipe).check(archive, file);
    count = std::max<std::size_t>(Population::saved_size(archive, "champion"), 1);
    individuals = Population(context, task.layout().of_champion(), count);
    individuals.load(archive, "champion");
    if (!alone) problem->load_model(archive);
  }

  /// With several objectives, a whole front.
  const Population& all() { return first(count); }
  const Population& best() { return first(1); }
  const Population& first(std::size_t size) {
    individuals.resize(size);
    return individuals;
  }

  bool alone;
  Assembly assembly;
  Problem* problem;
  std::size_t count = 0;
  Population individuals;
};

}  // namespace experiment

struct Champion::State {
  Context* context;
  const Registry* registry;
  RunFolder folder;
  Config config;
  Archive archive{};
  std::optional<std::size_t> row{};
  std::unique_ptr<Loaded> loaded{};

  [[nodiscard]] bool lacks_inputs() const {
    return config.problem == ProblemSource::kCustom ||
           std::ranges::any_of(config.settings, [](const auto& named) {
             const Setting& setting = named.second;
             return setting.texts.size() == 1 && setting.texts[0].starts_with("inputs/") &&
                    !fs::exists(setting.folder / setting.texts[0]);
           });
  }

  Loaded& load(bool alone) {
    // A champion of version 1 leaves the names of its inputs to the input files.
    alone = alone && archive.version() > 1;
    if (!loaded || (loaded->alone && !alone)) {
      loaded.reset();
      loaded = wherever_it_runs(*context, [&] {
        return std::make_unique<Loaded>(*context, *registry, config, archive, folder.champion(),
                                        alone);
      });
    }
    if (row) loaded->problem->pick(*row);
    return *loaded;
  }
};

Champion::Champion(Context& context, Registry& registry, const fs::path& path) {
  RunFolder folder = RunFolder::open_champion(path);
  Config config = folder.read_config(registry);
  if (!fs::exists(folder.champion()))
    throw InputError(folder.path().string() + " has no champion yet");
  Archive archive = Archive::read(folder.champion());
  state_ = std::make_unique<State>(
      State{&context, &registry, std::move(folder), std::move(config), std::move(archive)});
}

Champion::~Champion() = default;

void Champion::pick(std::size_t number) { state_->row = number; }

std::vector<std::string> Champion::formats() { return state_->load(true).problem->formats(); }

std::string Champion::export_as(std::string format) {
  const std::vector<std::string> known = formats();
  if (format.empty() && !known.empty()) format = known.front();
  if (std::ranges::find(known, format) == known.end()) {
    throw InputError(fmt::format("--format must be {} for {}, not {}", detail::alternatives(known),
                                 state_->config.problem, detail::quote(format)));
  }
  Loaded& loaded = state_->load(true);
  return loaded.problem->export_champion(loaded.all(), format);
}

void Champion::export_to(const fs::path& file, const std::string& format) {
  const RunFolder& folder = state_->folder;
  if (std::error_code missing;
      is_kept_in(folder.path(), file) || fs::equivalent(folder.champion(), file, missing))
    throw InputError(
        fmt::format("--output {} would replace one of the run's own files", file.string()));
  detail::write_output(file, export_as(format));
}

std::string Champion::predict(const fs::path& table) {
  Loaded& loaded = state_->load(true);
  return loaded.problem->predict(loaded.best(), table);
}

std::vector<Figure> Champion::figures() {
  Loaded& loaded = state_->load(state_->lacks_inputs());
  return loaded.problem->illustrate(loaded.all());
}

Evaluation Champion::evaluate(const std::optional<fs::path>& data,
                              std::optional<std::uint64_t> seed) {
  const Config& config = state_->config;
  require_consent_to_commands(*state_->registry, config.settings, state_->folder.path());
  Loaded& loaded = state_->load(data && state_->lacks_inputs());
  // No run has a generation 0, so these cases are fresh even with the run's seed.
  const Step step{seed.value_or(read<detail::SearchOptions>(config.settings).seed), 0};
  return {{config.problem, state_->context->device(), state_->context->description(), step.seed},
          loaded.problem->assess(loaded.best(), {.step = step, .afresh = true, .data = data})};
}

std::vector<std::string> Champion::notes() const {
  return state_->loaded ? state_->loaded->assembly.notes() : std::vector<std::string>();
}

}  // namespace brood

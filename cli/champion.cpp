// The commands that work on a saved champion: eval, predict and export.
#include <fmt/format.h>

#include <algorithm>

#include <brood/detail/search_options.hpp>
#include <brood/detail/text.hpp>

#include "commands.hpp"
#include "config.hpp"
#include "consent.hpp"
#include "plugins.hpp"
#include "result.hpp"
#include "run_folder.hpp"
#include "run_options.hpp"
#include "saved_champion.hpp"

namespace brood::cli {
namespace {

struct EvaluateOptions {
  std::optional<std::filesystem::path> data;
  std::optional<std::uint64_t> seed;

  void options(Options& options) {
    options.add("data", data, "other cases to score it on, such as another table");
    options.add("seed", seed, "decides the fresh cases; the run's if not given");
  }
};

struct PredictOptions {
  std::filesystem::path data;

  void options(Options& options) {
    options.add("data", data, "a table with the columns that the champion was trained on")
        .required();
  }
};

struct ExportOptions {
  std::string format;
  std::optional<std::filesystem::path> output;

  void options(Options& options) {
    options.add("format", format, "one of the problem's formats; its first if not given");
    options.add("output", output, "the file to write; standard output if not given");
  }
};

struct PickOptions {
  std::optional<std::uint32_t> pick;

  void options(Options& options) {
    options.add("pick", pick, "a row of the run's table of formulas, in place of the chosen one");
  }
};

/// With the row in use that `flags` pick.
struct PickedChampion : SavedChampion {
  PickedChampion(Registry& registry, const RunFolder& folder, Context& context,
                 const Settings& flags, Need need = Need::model)
      : SavedChampion(registry, folder, context, need) {
    if (const auto row = read<PickOptions>(flags).pick) problem.pick(*row);
  }
};

}  // namespace

Declarations evaluate_options() {
  return declared<EvaluateOptions, PickOptions, PluginOptions, DeviceOptions, OutputOptions>();
}

Declarations predict_options() {
  return declared<PredictOptions, PickOptions, PluginOptions, DeviceOptions>();
}

Declarations export_options() { return declared<ExportOptions, PickOptions, PluginOptions>(); }

int evaluate(Registry& registry, const Words& words) {
  Words rest = words;
  take_named_commands(registry, rest);
  const Arguments arguments = parse_arguments(rest, evaluate_options());
  const auto options = read<EvaluateOptions>(arguments.flags);
  const RunFolder folder = RunFolder::open_champion(arguments.folder());
  return on_device(
      read<DeviceOptions>(arguments.flags), [&](Context& context, const Words& /*notes*/) {
        PickedChampion champion(
            registry, folder, context, arguments.flags,
            options.data ? SavedChampion::Need::other_data : SavedChampion::Need::fitness);
        champion.individual.resize(1);
        // No run has a generation 0, so these cases are fresh even with the run's seed.
        const Step step{
            options.seed.value_or(read<detail::SearchOptions>(champion.config.settings).seed), 0};
        const Evaluation evaluation{
            {champion.config.problem, &context, step.seed},
            champion.problem.assess(champion.individual,
                                    {.step = step, .afresh = true, .data = options.data})};
        const bool json = read<OutputOptions>(arguments.flags).json;
        champion.print_notes();
        fmt::print("{}", json ? to_json(evaluation) : to_summary(evaluation));
        return 0;
      });
}

int predict(Registry& registry, const Words& words) {
  const Arguments arguments = parse_arguments(words, predict_options());
  const RunFolder folder = RunFolder::open_champion(arguments.folder());
  const auto options = read<PredictOptions>(arguments.flags);
  return on_device(read<DeviceOptions>(arguments.flags),
                   [&](Context& context, const Words& /*notes*/) {
                     PickedChampion champion(registry, folder, context, arguments.flags);
                     champion.individual.resize(1);
                     fmt::print("{}", champion.problem.predict(champion.individual, options.data));
                     champion.print_notes();
                     return 0;
                   });
}

int export_champion(Registry& registry, const Words& words) {
  const Arguments arguments = parse_arguments(words, export_options());
  auto options = read<ExportOptions>(arguments.flags);
  Context context("cpu");
  const RunFolder folder = RunFolder::open_champion(arguments.folder());
  if (std::error_code missing;
      options.output &&
      (is_kept_in(folder.path(), *options.output) ||
       std::filesystem::equivalent(folder.champion(), *options.output, missing))) {
    throw InputError(fmt::format("--output {} would replace one of the run's own files",
                                 options.output->string()));
  }
  PickedChampion champion(registry, folder, context, arguments.flags);

  const Words formats = champion.problem.formats();
  if (options.format.empty() && !formats.empty()) options.format = formats.front();
  if (std::ranges::find(formats, options.format) == formats.end()) {
    throw InputError(fmt::format("--format must be {} for {}, not {}",
                                 detail::alternatives(formats), champion.config.problem,
                                 detail::quote(options.format)));
  }
  const std::string text = champion.problem.export_champion(champion.individual, options.format);
  champion.print_notes();
  if (options.output) {
    detail::write_output(*options.output, text);
  } else {
    fmt::print("{}", text);
  }
  return 0;
}

}  // namespace brood::cli

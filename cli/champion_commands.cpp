// The commands that work on a saved champion: eval, predict and export.
#include <fmt/format.h>

#include <cstdio>

#include <brood/champion.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/internal/text.hpp>

#include "commands.hpp"
#include "request.hpp"
#include "summary.hpp"

namespace brood::cli {
namespace {

struct EvaluateOptions {
  std::optional<Source> data;
  std::optional<std::uint64_t> seed;

  void options(Options& options) {
    options.add("data", data, "other cases to score it on, such as another table");
    options.add("seed", seed, "decides the fresh cases; the run's if not given");
  }
};

struct PredictOptions {
  std::filesystem::path data;
  bool probabilities = false;

  void options(Options& options) {
    options.add("data", data, "a table with the columns that the champion was trained on")
        .required();
    options.add("probabilities", probabilities, "print each class's probability, as CSV");
  }
};

struct ExportOptions {
  std::string format;
  std::optional<std::filesystem::path> output;
  std::optional<std::uint32_t> best;

  void options(Options& options) {
    options.add("format", format, "one of the problem's formats; its first if not given");
    options.add("output", output, "the file to write; standard output if not given");
    options.add("best", best, "write so many of the best trials as CSV, in place of the champion")
        .at_least(1);
  }
};

struct PickOptions {
  std::optional<std::uint32_t> pick;

  void options(Options& options) {
    options.add("pick", pick, "a row of the run's table of formulas, in place of the chosen one");
  }
};

/// Prints what `use` makes of the champion, after any notes on standard error.
template <class Use>
int print_from_champion(Registry& registry, const Arguments& arguments, const DeviceOptions& device,
                        const Use& use) {
  Context context(device.device, device.threads);
  Champion champion(context, registry, arguments.folder());
  if (const auto row = read<PickOptions>(arguments.flags).pick) champion.pick(*row);
  const std::string text = use(champion);
  for (const std::string& note : champion.notes())
    static_cast<void>(std::fprintf(stderr, "%s\n", note.c_str()));
  fmt::print("{}", text);
  return 0;
}

/// A line for each row, which is empty where there is no answer.
std::vector<std::string> probabilities_of(Model& model, const Source& table) {
  const std::size_t classes = model.classes().size();
  detail::require(classes > 0, "--probabilities needs a champion that tells classes");
  const std::vector<double> all = model.compute(table);
  std::vector<std::string> lines(all.size() / classes);
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const std::span own = rows(std::span(all), classes)[row];
    if (!std::isnan(own.front())) lines[row] = fmt::format("{:.6g}", fmt::join(own, ","));
  }
  return lines;
}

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
  allow_flagged_commands(registry, rest);
  const Arguments arguments = parse_arguments(rest, evaluate_options());
  const auto options = read<EvaluateOptions>(arguments.flags);
  return print_from_champion(
      registry, arguments, read<DeviceOptions>(arguments.flags), [&](Champion& champion) {
        const Evaluation evaluation = champion.evaluate(options.data, options.seed);
        return read<OutputOptions>(arguments.flags).json ? evaluation.to_json()
                                                         : to_summary(evaluation);
      });
}

int predict(Registry& registry, const Words& words) {
  const Arguments arguments = parse_arguments(words, predict_options());
  const auto options = read<PredictOptions>(arguments.flags);
  std::vector<std::string> answers;
  print_from_champion(
      registry, arguments, read<DeviceOptions>(arguments.flags), [&](Champion& champion) {
        Model& model = champion.model();
        answers = options.probabilities ? probabilities_of(model, options.data)
                                        : model.predict(options.data);
        std::vector<std::string> header = model.classes();
        std::ranges::transform(header, header.begin(), detail::csv_cell);
        return (options.probabilities ? fmt::format("{}\n", fmt::join(header, ",")) : "") +
               fmt::format("{}\n", fmt::join(answers, "\n"));
      });
  if (const auto empty = std::ranges::count(answers, std::string()); empty > 0) {
    const std::string note = fmt::format("{} of {} rows {} no answer, and so an empty line", empty,
                                         answers.size(), empty == 1 ? "has" : "have");
    static_cast<void>(std::fprintf(stderr, "%s\n", note.c_str()));
  }
  return 0;
}

int export_champion(Registry& registry, const Words& words) {
  const Arguments arguments = parse_arguments(words, export_options());
  const auto options = read<ExportOptions>(arguments.flags);
  return print_from_champion(registry, arguments, {.device = "cpu"}, [&](Champion& champion) {
    detail::require(!options.best || options.format.empty() || options.format == "csv",
                    "--best writes only --format csv");
    if (!options.output)
      return options.best ? champion.export_best(*options.best)
                          : champion.export_as(options.format);
    champion.export_to(*options.output, options.format, options.best);
    return std::string();
  });
}

}  // namespace brood::cli

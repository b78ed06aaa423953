// The commands study, report and, for a study, resume.
#include <fmt/format.h>

#include <brood/internal/config.hpp>
#include <brood/internal/executor.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/internal/sheet_text.hpp>
#include <brood/report.hpp>
#include <brood/study.hpp>

#include "commands.hpp"
#include "launcher.hpp"
#include "process_executor.hpp"
#include "progress_display.hpp"
#include "request.hpp"
#include "signals.hpp"

namespace brood::cli {
namespace {

int conduct(const Registry& registry, const Config& request, const Destination& destination) {
  const auto output = read<OutputOptions>(request.settings);
  ProgressDisplay display(output.quiet);
  const Observer observer = display.observer();
  catch_stop_signals();
  ProcessExecutor executor(registry, observer, stop_token());
  Study study(registry, request.problem,
              {destination.folder, destination.if_exists, request.settings, observer, stop_token(),
               &executor});
  if (is_launched()) executor.appoint_deputy();
  const Ranks& ranks = join_ranks();
  if (read<StartOptions>(request.settings).dry_run) {
    if (ranks.leads()) fmt::print("{}", study.config());
    return 0;
  }

  const StudyResult result = study.finish(ranks);
  if (output.json) fmt::print("{}", result.json);
  if (!output.json && !result.sheets.empty()) {
    for (const Figure& figure : result.sheets)
      fmt::print("{}\n{}\n", figure.title, detail::to_text(std::get<Sheet>(figure.content)));
    fmt::print("saved in {}\n", result.folder.string());
  }
  const int signal = ranks.largest(stop_signal());
  return signal == 0 && result.some_failed ? 1 : exit_status_after(signal);
}

}  // namespace

int study(Registry& registry, const Words& words) {
  Words rest = words;
  const Words grid = take_flag(rest, "vary");
  const Words arms = take_flag(rest, "arm");
  Request request = read_request(registry, rest, study_options());
  if (!grid.empty()) (request.settings["vary"] = {}).texts = grid;
  if (!arms.empty()) (request.settings["arm"] = {}).texts = arms;
  if (request.recorded_in && !read<StartOptions>(request.settings).dry_run)
    require_consent_to_study(registry, request, *request.recorded_in);
  return conduct(registry, request,
                 destination_of(request.settings, request.problem + "-study", IfExists::resume));
}

int resume_study(Registry& registry, const Words& words) {
  Declarations allowed = declared<GridOptions, DeviceOptions, OutputOptions>();
  std::erase_if(allowed, [](const Declared& option) {
    return option.name == "vary" || option.name == "arm";
  });
  const Arguments arguments = parse_arguments(words, allowed);
  Config request = open_study(registry, arguments.folder());
  require_consent_to_study(registry, request, arguments.folder());
  for (const auto& [name, setting] : arguments.flags) request.settings[name] = setting;
  return conduct(registry, request, {arguments.folder(), IfExists::resume});
}

Declarations report_options() { return declared<PluginOptions>(); }

int report(Registry& registry, const Words& words) {
  fmt::print("{}\n",
             write_report(registry, parse_arguments(words, report_options()).folder()).string());
  return 0;
}

}  // namespace brood::cli

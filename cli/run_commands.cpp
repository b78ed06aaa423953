// The commands run and resume.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <brood/internal/consent.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/run.hpp>

#include "commands.hpp"
#include "launcher.hpp"
#include "progress_display.hpp"
#include "request.hpp"
#include "signals.hpp"
#include "summary.hpp"

namespace brood::cli {
namespace {

/// `all` has `given`, and what a resumed run has recorded.
int carry_out(const Registry& registry, const Config& all, const Settings& given,
              const Destination& destination) {
  // Without islands, each process that a launcher starts has a run of its own.
  const Ranks& ranks = island_options(all.settings).islands > 1 ? join_ranks() : Ranks::alone();
  const auto device = read<DeviceOptions>(all.settings);
  const auto output = read<OutputOptions>(all.settings);
  Context context(ranks.own_device(device.device), device.threads);
  ProgressDisplay display(output.quiet || !ranks.leads());
  Run run(context, all.problem,
          {.out = destination.folder,
           .if_exists = destination.if_exists,
           .settings = without_front_end(given),
           .observer = display.observer(),
           .stop = stop_token(),
           .registry = &registry,
           .ranks = &ranks});
  if (read<StartOptions>(given).dry_run) {
    if (ranks.leads()) fmt::print("{}", run.config());
    return 0;
  }

  catch_stop_signals();
  display.head_for(run.limits());
  const Result result = run.finish();
  display.clear();
  if (ranks.leads())
    fmt::print("{}", output.json ? result.to_json() : to_summary(result, display.notes()));
  return exit_status_after(ranks.largest(stop_signal()));
}

}  // namespace

Declarations resume_options() {
  return declared<PluginOptions, DeviceOptions, LimitOptions, OutputOptions>();
}

int run(Registry& registry, const Words& words) {
  const Request request = read_request(registry, words, run_options());
  if (request.recorded_in && !read<StartOptions>(request.settings).dry_run)
    require_consent_to_commands(registry, request.settings, *request.recorded_in);
  return carry_out(registry, request, request.settings,
                   destination_of(request.settings, request.problem, IfExists::refuse));
}

int resume(Registry& registry, const Words& words) {
  Words rest = words;
  allow_flagged_commands(registry, rest);
  if (std::ranges::any_of(rest, holds_study)) return resume_study(registry, rest);

  const Declarations known = run_options() + declared(registry);
  const Arguments arguments = parse_arguments(rest, known);
  for (const auto& [name, setting] : arguments.flags) {
    if (find(resume_options(), name) == nullptr && !find(known, name)->budget)
      throw InputError(fmt::format("--{} cannot change once a run has started", name));
  }
  Config all = open_run(registry, arguments.folder());
  for (const auto& [name, setting] : arguments.flags) all.settings[name] = setting;
  return carry_out(registry, all, arguments.flags, {arguments.folder(), IfExists::resume});
}

}  // namespace brood::cli

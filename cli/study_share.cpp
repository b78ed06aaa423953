#include "study_share.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "commands.hpp"
#include "consent.hpp"
#include "progress_display.hpp"
#include "run_options.hpp"
#include "signals.hpp"
#include "study.hpp"
#include "study_results.hpp"
#include "workers.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int run_in(Registry& registry, Config request, const fs::path& folder) {
  fs::remove(failure_file(folder));
  if (fs::exists(folder / "checkpoint.brood")) {
    record_consent(registry, request.settings);
    const auto device = read<DeviceOptions>(request.settings);
    return resume(registry, {fs::absolute(folder).string(), "--quiet", "--device", device.device,
                             "--threads", std::to_string(device.threads)});
  }
  request.settings.insert({{"out", folder.string()}, {"overwrite", "true"}, {"quiet", "true"}});
  return start_run(registry, request);
}

std::string outcome_of(const Reply& reply, const fs::path& folder) {
  if (reply.status != 0) return reply.text.empty() ? "it was interrupted" : reply.text;
  Json result = finished_result(folder);
  return fmt::format("{}, fitness {}", result.value("stop_reason", ""),
                     number_of(result["best_fitness"]));
}

}  // namespace

std::string StudyShare::to_message() const {
  return fmt::format("{} {} {} {:d} ={} {}", rank, ranks, most_jobs, quiet, device,
                     folder.string());
}

StudyShare StudyShare::from_message(const std::string& message) {
  StudyShare share;
  std::istringstream stream(message);
  stream >> share.rank >> share.ranks >> share.most_jobs >> share.quiet >> share.device;
  share.device.erase(0, 1);
  share.folder = message.substr(static_cast<std::size_t>(stream.tellg()) + 1);
  return share;
}

int StudyShare::carry_out(Registry& registry) const {
  const StudyPlan plan = read_study(registry, folder);
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    // The shift gives each rank some of every setting.
    const std::size_t variants = plan.variants().size();
    refuse_links(folder, plan.folder_of(run));
    if ((run / variants + run % variants) % ranks == rank &&
        finished_result(folder / plan.folder_of(run)).is_null())
      runs.push_back(run);
  }
  if (runs.empty()) return 0;

  const Settings& settings = plan.request().settings;
  const auto threads = static_cast<std::size_t>(read<DeviceOptions>(settings).threads);
  // On a GPU, one run is set up or saved while the other evolves.
  const std::size_t usual =
      device.starts_with("cuda") ? 2 : usable_cores() / std::max<std::size_t>(threads, 1);
  const std::size_t jobs =
      std::clamp<std::size_t>(read<StudyOptions>(settings).jobs.value_or(usual), 1,
                              most_jobs > 0 ? most_jobs : runs.size());
  const auto work = [&](std::size_t run) -> Reply {
    Config request = plan.request_of(run);
    if (!device.empty()) request.settings["device"] = device;
    if (read<DeviceOptions>(request.settings).threads == 0)
      request.settings["threads"] = std::to_string(std::max<std::size_t>(usable_cores() / jobs, 1));
    return {run_in(registry, request, folder / plan.folder_of(run)), ""};
  };

  ProgressDisplay display({}, quiet || rank > 0);
  int status = 0;
  work_in_processes(runs, jobs, work, [&](std::size_t run, const Reply& reply) {
    if (reply.status != 0 && stop_signal() != 0) return;
    const fs::path own = folder / plan.folder_of(run);
    const std::string outcome = outcome_of(reply, own);
    if (reply.status != 0) {
      status = 1;
      make_folder(own);
      detail::replace_file(failure_file(own), outcome + "\n");
    }
    display.note(fmt::format("{}: {}", plan.folder_of(run).string(), outcome));
  });
  return status;
}

}  // namespace brood::cli

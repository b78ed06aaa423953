#include <brood/internal/executor.hpp>

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <vector>

#include <brood/internal/consent.hpp>
#include <brood/internal/run_options.hpp>
#include <brood/run.hpp>

#include "study_results.hpp"

namespace brood::experiment {
namespace {

namespace fs = std::filesystem;

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::vector<std::size_t> runs_left(const StudyPlan& plan, const StudyShare& share) {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    refuse_links(share.folder, plan.folder_of(run));
    // The shift gives each rank some of every setting.
    const std::size_t variants = plan.variants().size();
    if ((run / variants + run % variants) % share.ranks == share.rank &&
        finished_result(share.folder / plan.folder_of(run)).is_null())
      runs.push_back(run);
  }
  return runs;
}

/// How the run in `folder` searches, if it has started. A setting's later seeds follow its first,
/// so that they stay comparable where another release has other defaults.
Settings search_of(const fs::path& folder, const Registry& registry) {
  if (!fs::exists(folder / kRunConfig)) return {};
  Declarations of_problems;
  for (const Registry::Entry& entry : registry.entries()) {
    if (entry.kind == Problem::kKind) of_problems = std::move(of_problems) + declared(entry);
  }
  const Declarations of_search = declared(registry) - of_problems;
  Settings settings = read_config(folder / kRunConfig).settings;
  std::erase_if(settings, [&](const auto& named) {
    const Declared* option = find(of_search, detail::unqualified(named.first));
    return named.first != "strategy" &&
           (option == nullptr || option->is_path || option->executable);
  });
  return settings;
}

std::size_t jobs_for(const Settings& settings, const StudyShare& share) {
  const auto threads = static_cast<std::size_t>(read<DeviceOptions>(settings).threads);
  // On a GPU, one run is set up or saved while the other evolves.
  const std::size_t usual =
      share.device.starts_with("cuda") ? 2 : usable_cores() / std::max<std::size_t>(threads, 1);
  return share.exclusive ? 1 : read<GridOptions>(settings).jobs.value_or(usual);
}

}  // namespace

Reply attempt(const std::function<std::string()>& work) {
  try {
    return {Reply::Status::done, work()};
  } catch (const InputError& error) {
    return {Reply::Status::refused, error.what()};
  } catch (const std::exception& error) {
    return {Reply::Status::failed, error.what()};
  }
}

void Executor::run(std::span<const std::size_t> tasks, std::size_t /*jobs*/, const Work& work,
                   const Done& done) {
  for (const std::size_t task : tasks) {
    if (!stopped()) done(task, attempt([&] { return work(task); }));
  }
}

bool Executor::carry_out(const StudyShare& share) {
  const StudyPlan plan = plan_in(share.folder, *registry_);
  const std::vector<std::size_t> runs = runs_left(plan, share);
  if (runs.empty()) return true;
  const std::size_t jobs = std::clamp<std::size_t>(jobs_for(plan.request().settings, share), 1,
                                                   std::min(capacity(), runs.size()));

  const auto work = [&](std::size_t number) {
    Config request = plan.request_of(number);
    Settings& settings = request.settings;
    if (const std::size_t first = plan.variant_of(number); first != number)
      settings = laid_over(settings, search_of(share.folder / plan.folder_of(first), *registry_));
    if (!share.device.empty()) settings["device"] = share.device;
    if (read<DeviceOptions>(settings).threads == 0)
      settings["threads"] = std::to_string(std::max<std::size_t>(usable_cores() / jobs, 1));
    const fs::path folder = share.folder / plan.folder_of(number);
    fs::remove(failure_file(folder));
    const auto device = read<DeviceOptions>(settings);
    Context context(device.device, device.threads);
    const bool resumes = fs::exists(folder / "checkpoint.brood");
    const Result result = Run(context, request.problem,
                              {.out = folder,
                               .if_exists = resumes ? IfExists::resume : IfExists::overwrite,
                               .settings = without_front_end(settings),
                               .observer = {.poll = observer_->poll},
                               .stop = stop_,
                               .registry = registry_})
                              .finish();
    if (result.stop_reason == StopReason::interrupted) throw Error("it was interrupted");
    return fmt::format("{}, fitness {}", to_string(result.stop_reason),
                       result.progress.best_fitness);
  };

  bool all_well = true;
  run(runs, jobs, work, [&](std::size_t number, const Reply& reply) {
    if (reply.status != Reply::Status::done) {
      if (stopped()) return;
      all_well = false;
      make_folder(share.folder / plan.folder_of(number));
      detail::replace_file(failure_file(share.folder / plan.folder_of(number)), reply.text + "\n");
    }
    if (share.rank == 0 && observer_->note)
      observer_->note(fmt::format("{}: {}", plan.folder_of(number).string(), reply.text));
  });
  return all_well;
}

}  // namespace brood::experiment

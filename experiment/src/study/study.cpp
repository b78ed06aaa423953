#include <brood/study.hpp>

#include <fmt/format.h>

#include <numeric>
#include <optional>
#include <utility>

#include <brood/internal/config.hpp>
#include <brood/internal/consent.hpp>
#include <brood/internal/executor.hpp>
#include <brood/internal/gpus.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/internal/run_options.hpp>

#include "study_results.hpp"

namespace brood {
namespace experiment {

/// Where a study's runs can all go.
struct StudyDevice {
  std::string description;
  bool on_gpu = true;
  bool exclusive = false;
};

}  // namespace experiment

namespace {

using namespace experiment;
namespace fs = std::filesystem;

StudyDevice check_settings(const Registry& registry, const StudyPlan& plan, Executor& executor) {
  std::vector<std::size_t> firsts(plan.variants().size());
  std::iota(firsts.begin(), firsts.end(), 0);
  const auto set_up = [&](std::size_t number) {
    const Config request = plan.request_of(number);
    const auto device = read<DeviceOptions>(request.settings);
    Context context(device.device, device.threads);
    const Run run(context, request.problem,
                  {.settings = without_front_end(request.settings), .registry = &registry});
    const bool exclusive =
        context.on_gpu() && detail::is_exclusive(std::stoi(context.device().substr(5)));
    return fmt::format("{:d}{}", exclusive, context.description());
  };
  StudyDevice device;
  executor.run(firsts, 1, set_up, [&](std::size_t number, const Reply& reply) {
    const std::string& label = plan.variants()[number].label;
    if (reply.status == Reply::Status::refused)
      throw InputError(label.empty() ? reply.text : fmt::format("with {}: {}", label, reply.text));
    if (reply.status != Reply::Status::done || !device.on_gpu) return;
    device = {reply.text.substr(1), reply.text.substr(1).starts_with("cuda"), reply.text[0] == '1'};
  });
  return device;
}

StudyResult summarize(const StudyPlan& plan, const fs::path& folder) {
  const Json results = study_results(plan, folder);
  detail::replace_file(folder / "study.json", dump(results));
  for (const std::string list : {"runs", "settings", "comparisons"})
    detail::replace_file(folder / (list + ".csv"), to_csv(results[list]));
  return {folder, dump(results), study_sheets(results)};
}

}  // namespace

struct Study::State {
  State(const Registry& own_registry, std::string problem, StudyOptions own_options)
      : registry(&own_registry),
        options(std::move(own_options)),
        request{std::move(problem), options.settings},
        in_process(own_registry, options.observer, options.stop),
        executor(options.executor != nullptr ? options.executor : &in_process) {}

  [[nodiscard]] StudyPlan plan() const { return plan_of(request, *registry); }

  [[nodiscard]] std::string device_name() const {
    return read<DeviceOptions>(request.settings).device;
  }

  [[nodiscard]] bool goes_on() const {
    return options.if_exists == IfExists::resume && fs::exists(StudyPlan::file_in(options.out));
  }

  [[nodiscard]] LockedFolder claim_folder() const {
    const StudyPlan own = plan();
    const auto record = [&](const std::optional<fs::path>& folder) {
      for (std::size_t run = 0; run < own.variants().size(); ++run)
        record_consent(*registry, own.request_of(run).settings, folder);
    };
    record({});
    const bool earlier = goes_on();
    LockedFolder folder =
        earlier ? LockedFolder(options.out)
                : LockedFolder::start(options.out, options.if_exists, own.first_files());
    if (earlier) {
      if (const auto name = own.difference(plan_in(folder.path(), *registry))) {
        throw InputError(fmt::format(
            "{} holds a study with another {}: use 'brood resume', another --out, or --overwrite",
            folder.path().string(), *name));
      }
      folder.put(own.first_files());
    }
    record(folder.path());
    return folder;
  }

  const Registry* registry;
  StudyOptions options;
  Config request;
  Executor in_process;
  Executor* executor;
  StudyDevice device;
};

Study::Study(const Registry& registry, std::string problem, StudyOptions options)
    : state_(std::make_unique<State>(registry, std::move(problem), std::move(options))) {
  Settings& settings = state_->request.settings;
  if (!registry.plugins().empty())
    (settings["plugin"] = {}).texts.assign(registry.plugins().begin(), registry.plugins().end());
  if (state_->goes_on() && state_->device_name() == "auto") {
    const Settings earlier = read_config(StudyPlan::file_in(state_->options.out)).settings;
    if (earlier.contains("device")) settings["device"] = earlier.at("device");
  }
  state_->device = check_settings(registry, state_->plan(), *state_->executor);
}

Study::~Study() = default;

StudyResult Study::finish(const Ranks& ranks) {
  State& state = *state_;
  // The settings may not all have been checked.
  if (ranks.largest(state.options.stop.stop_requested() ? 1 : 0) != 0) return {};
  const bool on_gpu = ranks.largest(state.device.on_gpu ? 0 : 1) == 0;
  const bool varies_device = std::ranges::any_of(state.plan().variants(), [](const auto& variant) {
    return variant.settings.contains("device");
  });
  if (state.device_name() == "auto" && !varies_device)
    state.request.settings["device"] = on_gpu ? "cuda" : "cpu";

  std::optional<LockedFolder> locked;
  if (ranks.leads()) locked = state.claim_folder();
  if (locked && state.options.observer.note) {
    state.options.observer.note(fmt::format(
        "{} runs of {} on {}", state.plan().runs(), state.request.problem,
        on_gpu == state.device.on_gpu ? state.device.description : "cpu, as some rank has no GPU"));
  }
  const fs::path folder = ranks.from_leader(locked ? locked->path().string() : "");
  const bool all_well =
      state.executor->carry_out({folder, ranks.rank(), ranks.size(),
                                 varies_device ? "" : ranks.own_device(state.device_name()),
                                 on_gpu && state.device.exclusive});

  const bool some_failed = ranks.largest(all_well ? 0 : 1) != 0;
  StudyResult result = locked ? summarize(plan_in(folder, *state.registry), folder) : StudyResult();
  result.some_failed = some_failed;
  return result;
}

std::string Study::config() const { return config_text(state_->plan().request()); }

Config experiment::open_study(Registry& registry, const fs::path& folder) {
  load_configured_plugins(registry, read_config(StudyPlan::file_in(folder)), folder);
  return plan_in(folder, registry).request();
}

void experiment::require_consent_to_study(const Registry& registry, const Config& request,
                                          const fs::path& folder) {
  const StudyPlan plan = plan_of(request, registry);
  for (std::size_t run = 0; run < plan.variants().size(); ++run)
    require_consent_to_commands(registry, plan.request_of(run).settings, folder);
}

}  // namespace brood

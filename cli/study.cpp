// The commands study and, for a study, resume.
#include "study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include <brood/detail/gpus.hpp>
#include <brood/detail/sheet_text.hpp>

#include "commands.hpp"
#include "consent.hpp"
#include "plugins.hpp"
#include "progress_display.hpp"
#include "ranks.hpp"
#include "run_options.hpp"
#include "signals.hpp"
#include "study_results.hpp"
#include "study_share.hpp"
#include "workers.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

/// Where a study's runs can all go.
struct StudyDevice {
  std::string description;
  bool on_gpu = true;
  bool exclusive = false;
};

/// Sets each setting up once, so that a mistake shows before any run.
StudyDevice check_settings(const Registry& registry, const StudyPlan& plan) {
  std::vector<std::size_t> firsts(plan.variants().size());
  std::iota(firsts.begin(), firsts.end(), 0);
  const auto set_up = [&](std::size_t run) {
    Config request = plan.request_of(run);
    request.settings["dry-run"] = "true";
    Reply reply;
    start_run(registry, request, [&reply](const Context& context) {
      const bool exclusive =
          context.on_gpu() && detail::is_exclusive(std::stoi(context.device().substr(5)));
      reply.text = (exclusive ? "1" : "0") + context.description();
    });
    return reply;
  };
  StudyDevice device;
  work_in_processes(firsts, 1, set_up, [&](std::size_t run, const Reply& reply) {
    const std::string& label = plan.variants()[run].label;
    if (reply.status == 2)
      throw InputError(label.empty() ? reply.text : fmt::format("with {}: {}", label, reply.text));
    if (reply.status != 0 || !device.on_gpu) return;
    device = {reply.text.substr(1), reply.text.substr(1).starts_with("cuda"), reply.text[0] == '1'};
  });
  return device;
}

class Study {
 public:
  Study(Registry& registry, Config request)
      : registry_(&registry),
        start_(read<StartOptions>(request.settings)),
        output_(read<OutputOptions>(request.settings)),
        request_(std::move(request)) {
    if (!registry.plugins().empty())
      (request_.settings["plugin"] = {})
          .texts.assign(registry.plugins().begin(), registry.plugins().end());
    if (goes_on() && is_device_open()) {
      const Settings earlier = read_config(StudyPlan::file_in(*start_.out)).settings;
      if (earlier.contains("device")) request_.settings["device"] = earlier.at("device");
    }
  }

  int run() {
    catch_stop_signals();
    const StudyDevice device = check_settings(*registry_, plan());
    if (stop_signal() != 0) return exit_status_after(stop_signal());
    // MPI allows no fork once it has started.
    std::optional<Worker> deputy;
    if (Ranks::launched()) {
      deputy.emplace([this](const std::string& order) -> Reply {
        return {StudyShare::from_message(order).carry_out(*registry_), ""};
      });
    }
    const Ranks ranks = Ranks::join();
    if (start_.dry_run) {
      if (ranks.leads()) fmt::print("{}", config_text(plan().request()));
      return 0;
    }

    const bool on_gpu = ranks.largest(device.on_gpu ? 0 : 1) == 0;
    const bool varies_device = plan().variants().front().settings.contains("device");
    if (is_device_open() && !varies_device) request_.settings["device"] = on_gpu ? "cuda" : "cpu";
    std::optional<LockedFolder> folder;
    if (ranks.leads()) {
      folder = claim_folder();
      ProgressDisplay({}, output_.quiet)
          .note(fmt::format(
              "{} runs of {} on {}", plan().runs(), request_.problem,
              on_gpu == device.on_gpu ? device.description : "cpu, as some rank has no GPU"));
    }

    const StudyShare share{
        ranks.from_leader(folder ? folder->path().string() : ""),
        ranks.rank(),
        ranks.size(),
        varies_device ? "" : Ranks::own_device(read<DeviceOptions>(request_.settings).device),
        on_gpu && device.exclusive ? 1U : 0U,
        output_.quiet};
    const int own_status = deputy ? delegate(*deputy, share) : share.carry_out(*registry_);
    const int signal = ranks.largest(stop_signal());
    const int status = ranks.largest(own_status);
    if (ranks.leads()) announce(share.folder);
    return signal == 0 ? status : exit_status_after(signal);
  }

 private:
  [[nodiscard]] StudyPlan plan() const {
    return {request_, study_options() + declared(*registry_)};
  }

  [[nodiscard]] bool is_device_open() const {
    return read<DeviceOptions>(request_.settings).device == "auto";
  }

  [[nodiscard]] bool goes_on() const {
    return start_.out && !start_.overwrite && fs::exists(StudyPlan::file_in(*start_.out));
  }

  [[nodiscard]] LockedFolder claim_folder() const {
    const StudyPlan own = plan();
    const auto record = [&](const std::optional<fs::path>& folder) {
      for (std::size_t run = 0; run < own.variants().size(); ++run)
        record_consent(*registry_, own.request_of(run).settings, folder);
    };
    record({});
    const bool earlier = goes_on();
    LockedFolder folder = earlier ? LockedFolder(*start_.out)
                                  : LockedFolder::start(start_.out, request_.problem + "-study",
                                                        start_.overwrite, own.first_files());
    if (earlier) {
      if (const auto name = own.difference(read_study(*registry_, folder.path()))) {
        throw InputError(fmt::format(
            "{} holds a study with another {}: use 'brood resume', another --out, or --overwrite",
            folder.path().string(), *name));
      }
      folder.put(own.first_files());
    }
    record(folder.path());
    return folder;
  }

  static int delegate(Worker& deputy, const StudyShare& share) {
    deputy.give(share.to_message());
    const Reply reply = deputy.reply();
    if (!reply.text.empty()) throw Error(reply.text);
    return reply.status;
  }

  void announce(const fs::path& folder) const {
    const Json results = study_results(read_study(*registry_, folder), folder);
    detail::replace_file(folder / "study.json", dump(results));
    for (const std::string list : {"runs", "settings", "comparisons"})
      detail::replace_file(folder / (list + ".csv"), to_csv(results[list]));
    if (output_.json) return fmt::print("{}", dump(results));
    for (const Figure& figure : study_sheets(results))
      fmt::print("{}\n{}\n", figure.title, detail::to_text(std::get<Sheet>(figure.content)));
    fmt::print("saved in {}\n", folder.string());
  }

  Registry* registry_;
  StartOptions start_;
  OutputOptions output_;
  Config request_;
};

/// Release 0.1 named a study's input files where they lay. Its runs have copies of what they read.
Config with_runs_copies(const StudyPlan& plan, const fs::path& folder) {
  const std::string own = fs::absolute(folder / "inputs").lexically_normal().string();
  return plan.with_inputs([&](const std::string& option, const fs::path& file) {
    for (std::size_t run = 0; run < plan.runs() && !file.string().starts_with(own); ++run) {
      const fs::path copy =
          folder / plan.folder_of(run) / "inputs" / (option + file.extension().string());
      if (plan.request_of(run).settings.at(option).texts[0] == file && fs::exists(copy))
        return fs::absolute(copy).string();
    }
    return file.string();
  });
}

void require_consent_to_grid(const Registry& registry, const StudyPlan& plan,
                             const fs::path& folder) {
  for (std::size_t run = 0; run < plan.variants().size(); ++run)
    require_consent_to_commands(registry, plan.request_of(run).settings, folder);
}

}  // namespace

Declarations study_options() { return declared<StudyOptions>() + run_options(); }

int study(Registry& registry, const Words& words) {
  Words rest = words;
  const Words grid = take_flag(rest, "vary");
  Config request = read_request(registry, rest, study_options());
  if (!grid.empty()) (request.settings["vary"] = {}).texts = grid;
  Words scanned = words;
  if (const Words files = take_flag(scanned, "config");
      !files.empty() && is_recorded_config(files.back()) &&
      !read<StartOptions>(request.settings).dry_run) {
    require_consent_to_grid(registry, {request, study_options() + declared(registry)},
                            fs::path(files.back()).parent_path());
  }
  return Study(registry, request).run();
}

bool names_study(const Words& words) {
  return std::ranges::any_of(words, [](const std::string& word) {
    std::error_code error;
    return !fs::exists(fs::path(word) / "config.toml", error) && !word.empty() &&
           fs::exists(StudyPlan::file_in(word), error);
  });
}

StudyPlan read_study(Registry& registry, const fs::path& folder) {
  const Config config = read_config(StudyPlan::file_in(folder));
  load_configured_plugins(registry, config, folder);
  const Declarations known = study_options() + declared(registry);
  check_names(config, known - declared<StartOptions>());
  return {with_runs_copies({config, known}, folder), known};
}

int resume_study(Registry& registry, const Words& words) {
  Declarations allowed = declared<StudyOptions, DeviceOptions, OutputOptions>();
  std::erase_if(allowed, [](const Declared& option) { return option.name == "vary"; });
  Arguments arguments = parse_arguments(words, allowed);
  const StudyPlan plan = read_study(registry, arguments.folder());
  require_consent_to_grid(registry, plan, arguments.folder());
  Config request = plan.request();
  arguments.flags["out"] = arguments.folder();
  arguments.flags.merge(request.settings);
  return Study(registry, {request.problem, arguments.flags}).run();
}

}  // namespace brood::cli

#include "study_plan.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>

#include <brood/internal/run_options.hpp>
#include "run/recipe.hpp"

namespace brood::experiment {
namespace {

std::string anchored(const std::filesystem::path& folder, std::string_view path) {
  return std::filesystem::absolute(folder / path).lexically_normal().string();
}

struct Axis {
  std::string name;
  std::vector<std::string> values;
};

Axis axis_of(std::string_view text) {
  const std::size_t sign = std::min(text.find('='), text.size());
  const std::string_view list = text.substr(std::min(sign + 1, text.size()));
  const auto values = detail::split(list, list.find(';') == std::string::npos ? "," : ";");
  return {std::string(detail::trim(text.substr(0, sign))), {values.begin(), values.end()}};
}

std::string text_of(const Axis& axis) {
  return fmt::format("{}={};", axis.name, fmt::join(axis.values, ";"));
}

/// One --arm.
struct ArmOption {
  std::string arm;
  /// Empty if it only names the arm.
  std::string name;
  std::string value;

  explicit ArmOption(std::string_view text) : arm(detail::trim(text.substr(0, text.find(':')))) {
    const std::size_t colon = text.find(':');
    const std::size_t sign = text.find('=');
    if (arm.empty() || (sign == std::string::npos) != (colon == std::string::npos) || sign < colon)
      throw InputError("--arm takes NAME or NAME:OPTION=VALUE, not " + detail::quote(text));
    if (colon == std::string::npos) return;
    name = detail::trim(text.substr(colon + 1, sign - colon - 1));
    value = text.substr(sign + 1);
  }
  [[nodiscard]] std::string text() const {
    return name.empty() ? arm : fmt::format("{}:{}={}", arm, name, value);
  }
};

/// Throws InputError, naming the `flag`, unless a study's settings may differ in that option.
const Declared& variable_option(const char* flag, const std::string& name,
                                const Declarations& known) {
  const Declared* option = find(known, name);
  if (option == nullptr) {
    throw InputError(fmt::format("{}: there is no option {}{}", flag, detail::quote(name),
                                 detail::suggestion(name, names_of(known))));
  }
  if (name == "seed" || name == "plugin" ||
      find(declared<StartOptions, OutputOptions, GridOptions, FrontOptions>(), name) != nullptr)
    throw InputError(fmt::format("{} cannot change {}", flag, name));
  return *option;
}

void require_few_settings(std::size_t count) {
  if (count > kMaxSettings)
    throw InputError(fmt::format("a study may have at most {} settings", kMaxSettings));
}

/// Its name, and its folder's where that is needed, so that a label stays when a study is moved.
std::string label_of(const std::filesystem::path& file, const std::vector<std::string>& all) {
  const auto namesakes = std::ranges::count(all, file.filename(), [](const std::string& other) {
    return std::filesystem::path(other).filename();
  });
  return (namesakes > 1 ? file.parent_path().filename() / file.filename() : file.filename())
      .string();
}

/// Release 0.1 named a study's input files where they lay. Its runs have copies of what they read.
Config with_runs_copies(const StudyPlan& plan, const std::filesystem::path& folder) {
  const std::string own = std::filesystem::absolute(folder / "inputs").lexically_normal().string();
  return plan.with_inputs([&](const std::string& option, const Source& source) {
    const std::filesystem::path& file = source.path();
    for (std::size_t run = 0; run < plan.runs() && !file.string().starts_with(own); ++run) {
      const std::filesystem::path copy =
          folder / plan.folder_of(run) / "inputs" / (option + file.extension().string());
      const Settings settings = plan.request_of(run).settings;
      if (settings.contains(option) && settings.at(option).texts[0] == file &&
          std::filesystem::exists(copy))
        return std::filesystem::absolute(copy).string();
    }
    return file.string();
  });
}

}  // namespace

StudyPlan::StudyPlan(Config request, const Declarations& known)
    : request_(std::move(request)),
      seeds_(read<GridOptions>(request_.settings).seeds),
      first_seed_(read<detail::SearchOptions>(request_.settings).seed) {
  for (const Declared& option : declared<StartOptions, OutputOptions>())
    request_.settings.erase(option.name);
  for (const Declared& option : known) {
    if (option.is_path && option.name != "plugin") inputs_.insert(option.name);
  }
  // The study must find its files from any folder.
  for (auto& [name, setting] : request_.settings) {
    if (const Declared* option = find(known, name); option == nullptr || !option->is_path) continue;
    for (std::string& text : setting.texts) text = anchored(setting.folder, text);
    // The study's copy of a table in memory must be read whole.
    if (setting.input && detail::unqualified(name) == "data")
      request_.settings.try_emplace("keep-summary-rows", "true");
  }
  if (request_.settings.contains("arm")) add_arms(request_.settings["arm"], known);
  if (!request_.settings.contains("vary")) return;
  Setting& grid = request_.settings["vary"];
  for (const std::string& text : std::exchange(grid.texts, {})) vary(text, grid, known);
}

void StudyPlan::add_arms(Setting& given, const Declarations& known) {
  if (!given.texts.empty()) variants_.clear();
  for (std::string& text : given.texts) {
    ArmOption option(text);
    auto variant = std::ranges::find(variants_, option.arm, &Variant::label);
    if (variant == variants_.end()) variant = variants_.insert(variant, {option.arm, {}});
    if (text.find(':') == std::string::npos) continue;
    if (variable_option("--arm", option.name, known).is_path)
      option.value = anchored(given.folder, option.value);
    variant->settings[option.name] = option.value;
    text = option.text();
  }
  require_few_settings(variants_.size());
}

void StudyPlan::vary(const std::string& text, const Setting& given, const Declarations& known) {
  const auto [name, values] = axis_of(text);
  if (values.empty()) throw InputError("--vary takes NAME=A,B, not " + detail::quote(text));
  const Declared* option = &variable_option("--vary", name, known);
  for (const Variant& variant : variants_) {
    if (variant.settings.contains(name))
      throw InputError(
          "--vary has " + name +
          (request_.settings.contains("arm") ? " twice, or an --arm has it too" : " twice"));
  }
  require_few_settings(variants_.size() * values.size());

  std::vector<std::string> kept;
  kept.reserve(values.size());
  for (const std::string_view value : values)
    kept.push_back(option->is_path ? anchored(given.folder, value) : std::string(value));
  request_.settings["vary"].texts.push_back(text_of({name, kept}));
  for (const Variant& before : std::exchange(variants_, {})) {
    for (const std::string& value : kept) {
      Variant& variant = variants_.emplace_back(before);
      variant.label += fmt::format("{}{}={}", before.label.empty() ? "" : ", ", name,
                                   option->is_path ? label_of(value, kept) : value);
      variant.settings[name] = value;
      variant.settings[name].origin = given.origin;
    }
  }
}

StudyPlan::Path StudyPlan::folder_of(std::size_t run) const {
  return fmt::format("setting-{}/seed-{}", variant_of(run) + 1, seed_of(run));
}

Config StudyPlan::request_of(std::size_t run) const {
  Config request{request_.problem, variants_[variant_of(run)].settings};
  request.settings["seed"] = std::to_string(seed_of(run));
  request.settings.insert(request_.settings.begin(), request_.settings.end());
  for (const Declared& option : declared<GridOptions>()) request.settings.erase(option.name);
  return request;
}

Config StudyPlan::with_inputs(const Rename& rename) const {
  Config request = request_;
  for (auto& [name, setting] : request.settings) {
    for (std::string& text : setting.texts) {
      if (inputs_.contains(name)) text = rename(name, setting.input.value_or(text));
      if (name == "arm") {
        ArmOption option(text);
        if (inputs_.contains(option.name)) option.value = rename(option.name, option.value);
        text = option.text();
      }
      if (name != "vary") continue;
      Axis axis = axis_of(text);
      for (std::string& value : axis.values) {
        if (inputs_.contains(axis.name)) value = rename(axis.name, value);
      }
      text = text_of(axis);
    }
    if (inputs_.contains(name)) setting.input.reset();
  }
  return request;
}

FirstFiles StudyPlan::first_files() const {
  FirstFiles files{kStudyConfig, "", {}};
  files.config =
      config_text(with_inputs([&files](const std::string& /*option*/, const Source& source) {
        const Path kept =
            Path("inputs") / std::to_string(files.inputs.size() + 1) / source.path().filename();
        files.inputs[kept] = source;
        return kept.string();
      }));
  return files;
}

std::optional<std::string> StudyPlan::difference(const StudyPlan& other) const {
  constexpr std::array kFree{"seeds", "jobs", "device", "threads", "checkpoint-every", "plugin"};
  if (request_.problem != other.request_.problem) return "problem";
  const auto texts_in = [](const Config& request, const std::string& name) {
    return request.settings.contains(name) ? request.settings.at(name).texts
                                           : std::vector<std::string>();
  };
  const auto content = [](const std::string& /*option*/, const Source& source) {
    return identify_content(source);
  };
  const Config own = with_inputs(content);
  const Config others = other.with_inputs(content);
  for (const Config* either : {&own, &others}) {
    for (const auto& [name, setting] : either->settings) {
      if (std::ranges::find(kFree, name) == kFree.end() &&
          texts_in(own, name) != texts_in(others, name))
        return name;
    }
  }
  return std::nullopt;
}

StudyPlan plan_of(const Config& request, const Registry& registry) {
  return {request, study_options() + declared(registry)};
}

StudyPlan plan_in(const std::filesystem::path& folder, const Registry& registry) {
  const Config config = read_config(StudyPlan::file_in(folder));
  check_names(config, study_options() - declared<StartOptions>() + declared(registry));
  return plan_of(with_runs_copies(plan_of(config, registry), folder), registry);
}

}  // namespace brood::experiment

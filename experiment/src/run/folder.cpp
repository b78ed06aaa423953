#include "folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <brood/error.hpp>

#include <brood/internal/config.hpp>

namespace brood::experiment {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInputs = "inputs";
/// Where the first files wait. While it is there, `inputs` is this folder's own.
constexpr const char* kDraft = ".partial";
// In the order to remove them: while the config is there, the folder can be resumed.
constexpr std::array kRunFiles{"result.json",    "front.csv",        "individuals.csv",
                               "champion.brood", "checkpoint.brood", "trials.csv",
                               "history.csv",    kRunConfig};
constexpr std::array kStudyFiles{"study.json", "runs.csv", "settings.csv", "comparisons.csv",
                                 kStudyConfig};

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// Only those that its config names, since `inputs` may be a folder of the user's too.
std::vector<fs::path> kept_inputs(const fs::path& config) {
  const fs::path folder = config.parent_path();
  if (!fs::exists(config) || !fs::is_directory(fs::symlink_status(folder / kInputs))) return {};
  std::string named;
  try {
    for (const auto& [name, setting] : read_config(config).settings)
      named += fmt::format(";{};", fmt::join(setting.texts, ";"));
  } catch (const InputError&) {
    return {};
  }
  std::vector<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder / kInputs)) {
    if (named.find(file.lexically_relative(folder).string() + ";") != std::string::npos)
      files.push_back(file);
  }
  return files;
}

void clear(const fs::path& folder) {
  std::vector<fs::path> inputs = kept_inputs(folder / kRunConfig);
  std::ranges::move(kept_inputs(folder / kStudyConfig), std::back_inserter(inputs));
  fs::remove(folder / "report.html");
  for (const char* name : kRunFiles) fs::remove(folder / name);
  if (fs::exists(folder / kStudyConfig)) {
    for (int k = 1; k <= kMaxSettings; ++k) fs::remove_all(folder / fmt::format("setting-{}", k));
    for (const char* name : kStudyFiles) fs::remove(folder / name);
  }
  for (fs::path file : inputs) {
    for (std::error_code full; file != folder && fs::remove(file, full);) file = file.parent_path();
  }
}

void refuse_to_replace(const fs::path& folder, const std::string& config) {
  const auto refuse = [&](const std::string& what, bool resumes) {
    throw InputError(fmt::format("{} already holds {}: use {}another --out, or --overwrite",
                                 folder.string(), what, resumes ? "'brood resume', " : ""));
  };
  if (is_there(folder / kStudyConfig)) refuse("a study", true);
  if (is_there(folder / "history.csv") && is_there(folder / kRunConfig)) refuse("a run", true);
  for (const char* name : kRunFiles) {
    if (is_there(folder / name)) refuse(name, true);
  }
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.filename() == kDraft || (file.filename() == kInputs && is_there(folder / kDraft)))
      continue;
    if (file.filename() == kInputs) refuse(kInputs, false);
    if (config == kStudyConfig) {
      throw InputError(folder.string() +
                       " is not empty and holds no study: use another --out, or --overwrite");
    }
  }
}

/// A copy has the permissions of its source.
void write_draft(const fs::path& draft, const FirstFiles& files) {
  make_folder(draft);
  for (const fs::path& stale : fs::directory_iterator(draft)) fs::remove_all(stale);
  for (const auto& [name, source] : files.inputs) {
    make_folder((draft / name).parent_path());
    if (source.input() != nullptr) {
      detail::replace_file(draft / name, source.input()->text());
      continue;
    }
    if (std::error_code error; !fs::copy_file(source.path(), draft / name, error))
      throw Error(fmt::format("cannot copy {} to {}: {}", source.path().string(), draft.string(),
                              error.message()));
    detail::File(draft / name, O_RDONLY).sync();
  }
  detail::replace_file(draft / files.name, files.config);
}

void move_in(const fs::path& folder, const FirstFiles& files) {
  for (const auto& [name, source] : files.inputs) {
    refuse_links(folder, name.parent_path());
    make_folder((folder / name).parent_path());
    fs::rename(folder / kDraft / name, folder / name);
  }
  detail::replace_file(folder / files.name, files.config);
  fs::remove_all(folder / kDraft);
}

/// Beside `path`, so that it can take that name in one step.
fs::path draft_for(const fs::path& path) {
  const fs::path plain = path.has_filename() ? path : path.parent_path();
  return plain.parent_path() / fmt::format(".{}{}", plain.filename().string(), kDraft);
}

/// Its draft exists afterwards, which keeps other processes from the name.
fs::path fresh_name(const std::string& first) {
  make_folder(fs::absolute(first).parent_path());
  for (int copy = 1;; ++copy) {
    fs::path path = copy == 1 ? first : fmt::format("{}-{}", first, copy);
    if (!fs::create_directory(draft_for(path))) continue;
    if (!is_there(path)) return path;
    fs::remove(draft_for(path));
  }
}

}  // namespace

LockedFolder::LockedFolder(Path path)
    : path_(std::move(path)), lock_(std::make_unique<detail::File>(path_, O_RDONLY | O_DIRECTORY)) {
  if (!lock_->try_lock()) throw InputError("another process is running in " + path_.string());
}

LockedFolder LockedFolder::start(const Path& path, IfExists if_exists, const FirstFiles& files) {
  const bool overwrite = if_exists == IfExists::overwrite;
  const Path target = if_exists == IfExists::rename ? fresh_name(path) : path;
  if (std::error_code error; !fs::exists(fs::symlink_status(target, error))) {
    const Path draft = draft_for(target);
    refuse_links(draft.parent_path(), draft.filename());
    make_folder(draft);
    LockedFolder folder(draft);
    write_draft(draft, files);
    fs::rename(draft, target);
    folder.path_ = target;
    return folder;
  }
  make_folder(target);
  LockedFolder folder(target);
  if (!overwrite) refuse_to_replace(target, files.name);
  // An input may be one of the old run's, so it is copied first.
  refuse_links(target, kDraft);
  write_draft(target / kDraft, files);
  if (overwrite) clear(target);
  move_in(target, files);
  return folder;
}

void LockedFolder::put(const FirstFiles& files) const {
  refuse_links(path_, kDraft);
  write_draft(path_ / kDraft, files);
  move_in(path_, files);
}

bool holds_study(const fs::path& folder) {
  std::error_code error;
  return !folder.empty() && !fs::exists(folder / kRunConfig, error) &&
         fs::exists(folder / kStudyConfig, error);
}

bool is_recorded_config(const fs::path& file) {
  const auto beside = [&file](const char* name) {
    return name != file.filename() && is_there(file.parent_path() / name);
  };
  if (file.filename() == kRunConfig) return std::ranges::any_of(kRunFiles, beside);
  return file.filename() == kStudyConfig &&
         (std::ranges::any_of(kStudyFiles, beside) || beside("setting-1"));
}

bool is_kept_in(const fs::path& folder, const fs::path& file) {
  std::error_code missing;
  const auto same = [&](const fs::path& own) { return fs::equivalent(own, file, missing); };
  return std::ranges::any_of(kRunFiles, [&](const char* name) { return same(folder / name); }) ||
         std::ranges::any_of(kept_inputs(folder / kRunConfig), same);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    throw InputError(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
  }
}

void refuse_links(const fs::path& folder, const fs::path& inner) {
  fs::path reached = folder;
  for (const fs::path& part : inner) {
    reached /= part;
    if (std::error_code error; fs::is_symlink(reached, error))
      throw InputError(reached.string() + " is a link, which Brood does not follow");
  }
}

}  // namespace brood::experiment

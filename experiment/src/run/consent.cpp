#include <brood/internal/consent.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <mutex>
#include <optional>
#include <set>

#include <brood/internal/files.hpp>

namespace brood::experiment {
namespace {

namespace fs = std::filesystem;

/// For where the store cannot be written.
std::set<std::string> records_of_this_process;
std::mutex records_mutex;

/// No copy or unpacked archive has the same. With `content`, no later change has either.
std::string identity_of(const fs::path& path, bool content = false) {
  struct statx status{};
  if (statx(AT_FDCWD, path.empty() ? "." : path.c_str(), 0, STATX_INO | STATX_BTIME | STATX_CTIME,
            &status) != 0)
    return {};
  const statx_timestamp time = content ? status.stx_ctime : status.stx_btime;
  return fmt::format("{} {}.{}", status.stx_ino, time.tv_sec, time.tv_nsec);
}

/// The name only finds the file: its content must equal the record.
std::optional<fs::path> file_of(const std::string& record) {
  const auto folder = detail::user_folder("XDG_STATE_HOME", ".local/state");
  if (!folder) return std::nullopt;
  return *folder / "consent" / detail::checksum_name(record);
}

bool is_kept(const std::string& record) {
  if (const std::scoped_lock lock(records_mutex); records_of_this_process.contains(record))
    return true;
  const std::optional<fs::path> file = file_of(record);
  std::error_code error;
  return file && fs::is_regular_file(*file, error) && detail::read_file(*file) == record;
}

void keep(const std::string& record) {
  const std::optional<fs::path> file = is_kept(record) ? std::nullopt : file_of(record);
  const std::scoped_lock lock(records_mutex);
  records_of_this_process.insert(record);
  if (!file) return;
  try {
    fs::create_directories(file->parent_path());
    fs::permissions(file->parent_path(), fs::perms::owner_all);  // A command may hold a secret.
    // Processes that write it at once write the same bytes.
    detail::File(*file, O_WRONLY | O_CREAT).write(record);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the user is asked again
  }
}

}  // namespace

Executable Executable::plugin(const fs::path& file) {
  std::error_code error;
  return {"plugin", fs::weakly_canonical(file, error).string(), identity_of(file, true)};
}

Executable Executable::command(const std::string& option, const std::string& text) {
  return {option, text, identity_of(".")};
}

std::string Executable::record(const std::string& place) const {
  return fmt::format("format 1\n{}\n{}\n{}", place, option_, name_);
}

void Executable::allow() const { keep(record("with " + signature_)); }

void Executable::allow_for(const fs::path& folder) const {
  keep(record("for " + identity_of(folder)));
}

void Executable::require_consent(const fs::path& folder, const std::string& origin) const {
  if (is_kept(record("with " + signature_)) || is_kept(record("for " + identity_of(folder))))
    return;
  throw InputError(fmt::format(
      "{}: you have not run the {} {:?} here before; if you trust it, name it again with --{}",
      origin, option_, name_, option_));
}

std::vector<std::string> command_options(const Registry& registry) {
  std::vector<std::string> names;
  for (const Declared& option : declared(registry)) {
    if (option.executable && !detail::is_qualified(option.name)) names.push_back(option.name);
  }
  return names;
}

namespace {

Settings commands_in(const Registry& registry, Settings settings) {
  const Declarations known = declared(registry);
  std::erase_if(settings, [&](const auto& named) {
    return std::ranges::none_of(known, [&](const Declared& option) {
      return option.executable && option.name == named.first;
    });
  });
  return settings;
}

}  // namespace

void require_consent_to_commands(const Registry& registry, const Settings& settings,
                                 const fs::path& folder) {
  for (const auto& [key, setting] : commands_in(registry, settings)) {
    if (setting.origin.empty()) continue;
    for (const std::string& text : setting.texts)
      Executable::command(detail::unqualified(key), text).require_consent(folder, setting.origin);
  }
}

void record_consent(const Registry& registry, const Settings& settings,
                    const std::optional<fs::path>& folder) {
  const auto allow = [&folder](const Executable& executable) {
    executable.allow();
    if (folder) executable.allow_for(*folder);
  };
  for (const fs::path& file : registry.plugins()) allow(Executable::plugin(file));
  for (const auto& [key, setting] : commands_in(registry, settings)) {
    for (const std::string& text : setting.texts)
      allow(Executable::command(detail::unqualified(key), text));
  }
}

}  // namespace brood::experiment

// A folder is data. A plugin or command that it names runs only if this user has run the same here
// before, or names it again. What was run is kept under $XDG_STATE_HOME, where no folder can write.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <brood/registry.hpp>

#include <brood/internal/config.hpp>

namespace brood::experiment {

/// Something that runs with the user's rights.
class Executable {
 public:
  /// Outside its own folders, a plugin is known only while the file is unchanged, and a command
  /// only in the current folder, where it finds its scripts.
  static Executable plugin(const std::filesystem::path& file);
  static Executable command(const std::string& option, const std::string& text);

  /// The user has named it.
  void allow() const;
  /// It has run for `folder`, which stays its own when it is moved.
  void allow_for(const std::filesystem::path& folder) const;
  /// Throws InputError, which starts with `origin`, unless one of those holds.
  void require_consent(const std::filesystem::path& folder, const std::string& origin) const;

 private:
  Executable(std::string option, std::string name, std::string signature)
      : option_(std::move(option)), name_(std::move(name)), signature_(std::move(signature)) {}
  [[nodiscard]] std::string record(const std::string& place) const;

  std::string option_;
  std::string name_;
  std::string signature_;
};

/// The options whose text is run.
std::vector<std::string> command_options(const Registry& registry);
/// For the commands among `settings` that come from a file in `folder`.
void require_consent_to_commands(const Registry& registry, const Settings& settings,
                                 const std::filesystem::path& folder);
/// Allows the loaded plugins and the commands among `settings`, here and for any `folder`.
void record_consent(const Registry& registry, const Settings& settings,
                    const std::optional<std::filesystem::path>& folder = {});

}  // namespace brood::experiment

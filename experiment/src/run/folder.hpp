// How the folder of a run or a study comes to be, and makes way for another.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <brood/experiment/folders.hpp>
#include <brood/internal/files.hpp>
#include <brood/source.hpp>

namespace brood::experiment {

inline constexpr const char* kRunConfig = "config.toml";
inline constexpr const char* kStudyConfig = "study.toml";
/// Of a study, each in a folder of its own.
inline constexpr int kMaxSettings = 256;

/// What a folder needs to resume.
struct FirstFiles {
  /// kRunConfig or kStudyConfig, and its content.
  std::string name;
  std::string config;
  /// For each path within the folder, what to keep there.
  std::map<std::filesystem::path, Source> inputs;
};

/// A folder that no other process writes while this lives.
class LockedFolder {
 public:
  using Path = std::filesystem::path;

  /// Throws InputError if another process has it.
  explicit LockedFolder(Path path);
  /// Whenever it is killed, the folder either resumes or can be started again. Throws InputError if
  /// that would replace anything, unless told to overwrite.
  static LockedFolder start(const Path& path, IfExists if_exists, const FirstFiles& files);

  [[nodiscard]] const Path& path() const { return path_; }
  /// Writes the files in place of any with their names, the config last.
  void put(const FirstFiles& files) const;

 private:
  Path path_;
  std::unique_ptr<detail::File> lock_;
};

/// Whether `file` is one that Brood keeps in `folder`.
bool is_kept_in(const std::filesystem::path& folder, const std::filesystem::path& file);

/// Throws InputError.
void make_folder(const std::filesystem::path& path);
/// Throws InputError if a link leads from `folder` to `folder / inner`: it could lead anywhere.
void refuse_links(const std::filesystem::path& folder, const std::filesystem::path& inner);

}  // namespace brood::experiment

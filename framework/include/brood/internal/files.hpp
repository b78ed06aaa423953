#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace brood::detail {

/// An open file. Every failure throws Error with the file's name and the system's reason.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// Returns 0 at the end.
  std::size_t read(char* to, std::size_t bytes);
  void write(std::string_view bytes);
  /// Gives it the permissions and, where allowed, the owner of `other`, if that is a regular file.
  void take_permissions_of(const std::filesystem::path& other);
  /// Returns once what was written would survive a power cut.
  void sync();
  /// Takes the advisory lock until this process ends; false if another has it.
  bool try_lock();

 private:
  [[noreturn]] void fail(std::string_view doing) const;

  std::filesystem::path path_;
  int descriptor_;
};

/// Replaces a file in one step: until commit() succeeds, the old content stays. So do the old
/// permissions, and no link is followed.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  void write(std::string_view bytes) { file_.write(bytes); }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  File file_;
};

void replace_file(const std::filesystem::path& path, std::string_view content);

/// The same for a path that the user named, which may also be a device, a pipe or a link.
void write_output(const std::filesystem::path& path, std::string_view content);

/// A file's bytes. Throws InputError if it cannot be read or is longer than `limit`.
std::string read_file(const std::filesystem::path& path,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());

/// Brood's folder under the one that an XDG `variable` names, or else under `usual` in the home.
std::optional<std::filesystem::path> user_folder(const char* variable, const char* usual);
/// A file name that stands for `content`.
std::string checksum_name(std::string_view content);

struct DecodedText {
  /// Without a byte-order mark.
  std::string utf8;
  /// The first byte that is not UTF-8, if the file is in none of the encodings.
  std::optional<std::size_t> damage{};
};

/// From UTF-8, UTF-16 or Windows-1252. Throws InputError, naming `file`, for damaged UTF-16.
DecodedText decode(std::string bytes, const std::string& file);

/// Any damage stays as it is, since it may be in a comment.
inline std::string read_text(const std::filesystem::path& path, std::size_t limit) {
  return decode(read_file(path, limit), path.string()).utf8;
}

}  // namespace brood::detail

#include <brood/internal/files.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <boost/crc.hpp>
#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kReadableAndWritable = 0666;

fs::path vacated(fs::path path) {
  ::unlink(path.c_str());
  return path;
}

}  // namespace

File::File(fs::path path, int flags)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, kReadableAndWritable)) {
  if (descriptor_ < 0) fail("open");
}

File::~File() { ::close(descriptor_); }

void File::fail(std::string_view doing) const {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", doing, path_.string(), reason));
}

std::size_t File::read(char* to, std::size_t bytes) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, to, bytes));
  if (count < 0) fail("read");
  return static_cast<std::size_t>(count);
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) fail("write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::take_permissions_of(const fs::path& other) {
  struct stat old{};
  if (::lstat(other.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
  const bool same_group = ::fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                          ::fchown(descriptor_, ::geteuid(), old.st_gid) == 0;
  // Some file systems have no modes to set.
  ::fchmod(descriptor_, old.st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0)));
}

void File::sync() {
  // EINVAL comes from file systems that have nothing to flush.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

bool File::try_lock() {
  // Some network file systems have no locks; a run there goes unguarded.
  return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

Replacement::Replacement(fs::path path)
    : path_(std::move(path)),
      draft_(vacated(path_.string() + ".partial")),
      file_(draft_, O_WRONLY | O_CREAT | O_EXCL) {
  file_.take_permissions_of(path_);
}

Replacement::~Replacement() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void Replacement::commit() {
  file_.sync();
  std::error_code error;
  fs::rename(draft_, path_, error);
  if (error) throw Error(fmt::format("cannot write {}: {}", path_.string(), error.message()));
  File(fs::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

std::optional<std::filesystem::path> user_folder(const char* variable, const char* usual) {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets them
  const char* named = std::getenv(variable);
  const char* home = std::getenv("HOME");
  // NOLINTEND(concurrency-mt-unsafe)
  std::filesystem::path folder = named != nullptr ? named : "";
  if (!folder.is_absolute() && home != nullptr) folder = std::filesystem::path(home) / usual;
  return folder.is_absolute() ? std::optional(folder / "brood") : std::nullopt;
}

std::string checksum_name(std::string_view content) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> crc;
  crc.process_bytes(content.data(), content.size());
  return fmt::format("{:016x}", crc.checksum());
}

void replace_file(const fs::path& path, std::string_view content) {
  Replacement replacement(path);
  replacement.write(content);
  replacement.commit();
}

void write_output(const fs::path& path, std::string_view content) {
  if (!fs::is_directory(fs::absolute(path).parent_path()) || fs::is_directory(path)) {
    throw InputError(
        fmt::format("cannot write {}: it is not a file in an existing folder", path.string()));
  }
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status) || fs::is_regular_file(status)) return replace_file(path, content);
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write(content);
}

std::string read_file(const fs::path& path, std::size_t limit) {
  constexpr std::size_t kChunk = 1U << 20U;
  std::string bytes;
  try {
    File file(path, O_RDONLY);
    // A pipe or a device has no size, so the limit is checked again while reading.
    bool too_long = fs::is_regular_file(path) && fs::file_size(path) > limit;
    if (fs::is_regular_file(path) && !too_long) bytes.reserve(fs::file_size(path) + kChunk);
    for (std::size_t count = 1; count > 0 && !too_long; too_long = bytes.size() > limit) {
      const std::size_t before = bytes.size();
      bytes.resize(before + kChunk);
      count = file.read(&bytes[before], kChunk);
      bytes.resize(before + count);
    }
    if (!too_long) return bytes;
  } catch (const Error& error) {
    throw InputError(error.what());
  }
  throw InputError(fmt::format("{} is larger than the limit of {}", path.string(),
                               format_bytes(static_cast<double>(limit))));
}

}  // namespace brood::detail

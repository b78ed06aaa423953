// Temporary folders, and shell commands that run in them.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace brood::test {

struct Outcome {
  /// The exit status, or minus the signal that killed the process.
  int status = 0;
  std::string out;
  std::string err;
};

/// A fresh folder that is removed afterwards.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  std::filesystem::path write(const std::string& name, std::string_view content) const;

  /// Runs a shell command here.
  [[nodiscard]] Outcome attempt(const std::string& command) const;
  /// The same for one that must succeed. Returns its standard output.
  std::string run(const std::string& command) const;
  /// Starts a program here, and sends it `signal` once `ready` returns true.
  [[nodiscard]] Outcome interrupt(const std::string& command, int signal,
                                  const std::function<bool()>& ready) const;
  /// Whether a program is installed. If not, the test counts as skipped.
  [[nodiscard]] bool can_run(const std::string& program) const;
  /// The same for Python's modules, named with commas.
  [[nodiscard]] bool can_import(const std::string& modules) const;

 private:
  [[nodiscard]] pid_t start(const std::string& command) const;
  [[nodiscard]] Outcome finish(pid_t process) const;

  std::filesystem::path path_;
};

std::vector<std::string> lines_of(std::string_view text);

}  // namespace brood::test

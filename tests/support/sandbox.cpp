#include "support/sandbox.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

namespace fs = std::filesystem;

/// Leaves the exit status to be collected.
bool has_ended(pid_t process) {
  siginfo_t ending{};
  return waitid(P_PID, process, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid != 0;
}

}  // namespace

Sandbox::Sandbox() {
  std::string pattern = fs::temp_directory_path() / "brood-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool Sandbox::has(const std::string& name) const { return fs::exists(path_ / name); }

std::string Sandbox::read(const std::string& name) const { return detail::read_file(path_ / name); }

fs::path Sandbox::write(const std::string& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  fs::remove(file);  // Some file systems flush to the disk when a file is overwritten.
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

pid_t Sandbox::start(const std::string& command) const {
  // Each sandbox is a user of its own, who has consented to nothing yet.
  std::string script =
      R"(cd "$0" || exit; export XDG_STATE_HOME="$0/.state"; exec </dev/null >.out 2>.err; )" +
      command;
  std::string shell = "/bin/sh";
  std::string option = "-c";
  std::string folder = path_;
  const std::array<char*, 5> words{shell.data(), option.data(), script.data(), folder.data()};
  pid_t process = 0;
  REQUIRE(posix_spawn(&process, shell.c_str(), nullptr, nullptr, words.data(), environ) == 0);
  return process;
}

Outcome Sandbox::finish(pid_t process) const {
  int status = 0;
  REQUIRE(waitpid(process, &status, 0) == process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".out"), read(".err")};
}

Outcome Sandbox::attempt(const std::string& command) const { return finish(start(command)); }

std::string Sandbox::run(const std::string& command) const {
  const Outcome outcome = attempt(command);
  CAPTURE(command, outcome.out, outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

Outcome Sandbox::interrupt(const std::string& command, int signal,
                           const std::function<bool()>& ready) const {
  const pid_t process = start("exec " + command);
  while (!ready() && !has_ended(process))
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  kill(process, signal);
  return finish(process);
}

bool Sandbox::can_import(const std::string& modules) const {
  if (attempt("python3 -c 'import " + modules + "'").status == 0) return true;
  skip("Python cannot import " + modules);
  return false;
}

bool Sandbox::can_run(const std::string& program) const {
  const bool installed = attempt("command -v " + program).status == 0;
  if (!installed) skip(fmt::format("{} is not installed", program));
  return installed;
}

std::vector<std::string> lines_of(std::string_view text) {
  const auto lines = detail::split(text, "\n");
  return {lines.begin(), lines.end()};
}

}  // namespace brood::test

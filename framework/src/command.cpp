#include "command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include <brood/internal/text.hpp>

namespace brood::detail {

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const auto runs = [](const std::filesystem::path& file) {
    return access(file.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos)
    return runs(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
  const char* folders = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  for (const std::filesystem::path folder : split(folders != nullptr ? folders : "/usr/bin", ":")) {
    if (runs(folder / name)) return std::filesystem::absolute(folder / name);
  }
  return std::nullopt;
}

bool run_program(std::vector<std::string> words, const std::filesystem::path& log,
                 const ShouldStop& stop) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw Error(fmt::format("cannot run {}: {}", words[0], std::generic_category().message(error)));

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (says_stop(stop)) {
      kill(child, SIGTERM);
      waitpid(child, &status, 0);
      throw Interrupted();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return status == 0;
}

}  // namespace brood::detail

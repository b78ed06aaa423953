#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include <brood/internal/text.hpp>
#include <brood/operators.hpp>
#include <brood/problems.hpp>
#include <brood/version.hpp>

#include "commands.hpp"
#include "launcher.hpp"
#include "request.hpp"
#include "signals.hpp"

namespace brood::cli {

std::span<const Command> commands() {
  static constexpr std::array kCommands{
      Command{"run", "PROBLEM [options]", "evolves a solution", run, run_options},
      Command{"resume", "DIR [options]", "continues a run or a study", resume, resume_options},
      Command{"eval", "DIR [options]", "scores a run's champion afresh", evaluate,
              evaluate_options},
      Command{"predict", "DIR --data FILE", "applies a run's champion to each row of a table",
              predict, predict_options},
      Command{"export", "DIR [options]", "writes a run's champion in another format",
              export_champion, export_options},
      Command{"study", "PROBLEM [options]",
              "repeats a run over seeds and settings, and compares them", study, study_options},
      Command{"report", "DIR", "writes a page with pictures for a run or a study", report,
              report_options},
      Command{"list", "", "lists the problems, environments, operators and devices", list, nullptr},
      Command{"help", "[NAME | --all]", "explains a command, or anything that list shows", help,
              nullptr},
  };
  return kCommands;
}

namespace {

int dispatch(Words words) {
  Registry registry;
  register_operators(registry);
  register_problems(registry);
  load_flagged_plugins(registry, words);

  if (words.empty()) throw InputError("a command is needed; see 'brood help'");
  const std::string name = words.front();
  words.erase(words.begin());
  if (name == "--version") {
    fmt::print("brood {}\n", kVersion);
    return 0;
  }
  const auto asks_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (asks_help(name)) return help(registry, {});
  if (std::ranges::any_of(words, asks_help)) {
    return help(registry, {name == "run" && !words[0].starts_with('-') ? words[0] : name});
  }

  Words names;
  for (const Command& command : commands()) {
    if (command.name == name) return command.run(registry, words);
    names.emplace_back(command.name);
  }
  const std::string hint = detail::suggestion(name, names);
  throw InputError(fmt::format("there is no command {}{}", detail::quote(name),
                               hint.empty() ? "; see 'brood help'" : hint));
}

int fail(const char* message, int status) {
  yield_to_leader();
  // If standard error is broken too, the status is all that is left.
  static_cast<void>(std::fprintf(stderr, "brood: %s\n", message));
  abort_ranks(status);
  return status;
}

}  // namespace
}  // namespace brood::cli

namespace {

int exit_status_of(int argc, char** argv) {
  using brood::cli::fail;
  try {
    brood::cli::report_write_failures();
    // Kernels then load with CUDA's start-up, and not in the middle of the first generations.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);  // NOLINT(concurrency-mt-unsafe): no threads yet
    const int status = brood::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) return fail("cannot write to standard output", 1);
    brood::cli::leave_ranks();
    return status;
  } catch (const brood::InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int status = exit_status_of(argc, argv);
  if (const int signal = brood::cli::stop_signal()) brood::cli::die_of(signal);
  return status;
}

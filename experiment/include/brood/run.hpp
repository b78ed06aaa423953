// A search with its limits, its validation and a folder that it can resume from.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include <brood/experiment/folders.hpp>
#include <brood/experiment/ranks.hpp>
#include <brood/registry.hpp>
#include <brood/result.hpp>
#include <brood/search.hpp>
#include <brood/vectors.hpp>

namespace brood {

/// How a run or a study tells what it does. Each function may be empty.
struct Observer {
  /// After each generation, or each epoch of islands.
  std::function<void(const Progress&)> progress{};
  std::function<void(const std::string& line)> note{};
  /// Before each look at the stop token, from any thread: for a front end that must poll to learn
  /// of a request to stop.
  std::function<void()> poll{};
  /// Each evaluation that trials.csv would get, in a run that has no folder. They come as they
  /// finish, from any thread but one at a time. A validation has the number 0.
  std::function<void(std::uint64_t number, std::span<const std::byte> genome,
                     std::span<const double> fitness)>
      trial{};
};

struct RunOptions {
  /// The run folder. Without one, nothing is stored.
  std::optional<std::filesystem::path> out{};
  IfExists if_exists = IfExists::refuse;
  /// With none on generations, evaluations or time: those of a resumed run, or else the problem's.
  Limits limits{};
  /// Any other option, as a flag would give it: {{"seed", "7"}, {"strategy", "de"}}.
  Settings settings{};
  Observer observer{};
  /// Ends the run as a signal ends the command, with a checkpoint.
  std::stop_token stop{};
  /// Where names are looked up; the built-in strategies and operators if null. Like the next, it
  /// must outlive the run.
  const Registry* registry = nullptr;
  /// Those that share its islands.
  const experiment::Ranks* ranks = &experiment::Ranks::alone();
};

class Run {
 public:
  /// Sets the problem up, and loads any checkpoint. Nothing is written yet. An automatic `context`
  /// moves to the CPU if some part has no GPU code.
  Run(Context& context, const ProblemSource& problem, RunOptions options = {});
  /// A run whose caller scores the candidates, with ask() and tell().
  Run(Context& context, Task task, RunOptions options = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  /// Stops a run that is between ask() and tell(), with a checkpoint.
  ~Run();

  /// Runs to a limit, validates the champion, and stores the result. Where the caller scores, it
  /// runs no further generation.
  Result finish();

  /// The candidates to score, on the device; null once a limit is reached. The last of a noisy task
  /// are copies of the champion, which validate it.
  const Population* ask();
  /// `fitness`, on the host or the device, has each candidate's objectives.
  void tell(std::span<const double> fitness);

  /// After finish(): the best individual or, with several objectives, the Pareto front. Before, the
  /// best so far of its first island.
  [[nodiscard]] const Population& champion() const;
  /// The genes of its first individual.
  template <class Gene = double>
  [[nodiscard]] std::vector<Gene> best() const {
    return download(champion().context(), champion().genomes<Gene>()[0]);
  }
  /// The champion for predictions, exports and pictures. It lives as long as the run.
  Model& model();
  /// Writes report.html into the folder, and returns its path.
  std::filesystem::path report() const;

  /// With the default that bounds a run which was given none.
  [[nodiscard]] const Limits& limits() const;
  /// Every resolved option, as a config that repeats the run.
  [[nodiscard]] std::string config() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood

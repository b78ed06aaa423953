// Runs of one problem over seeds and settings, with their statistics.
#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <brood/figure.hpp>
#include <brood/run.hpp>

namespace brood {
namespace experiment {
class Executor;
}

struct StudyOptions {
  std::filesystem::path out;
  /// To resume, the settings that decide a run's result must be those of the folder's study.
  IfExists if_exists = IfExists::resume;
  /// Those of a run, and "seeds", "vary", "arm" and "jobs".
  Settings settings{};
  /// Is told as each run ends.
  Observer observer{};
  std::stop_token stop{};
  /// If null, the runs go on one after another in this process. It must outlive the study.
  experiment::Executor* executor = nullptr;
};

struct StudyResult {
  std::filesystem::path folder;
  /// The content of study.json.
  std::string json;
  /// The same for people.
  std::vector<Figure> sheets;
  bool some_failed = false;
};

class Study {
 public:
  /// Sets up each setting once, so that a mistake throws InputError before any run. Nothing is
  /// written yet. `registry` must outlive the study.
  Study(const Registry& registry, std::string problem, StudyOptions options);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  ~Study();

  /// Does the runs that have not ended. Every rank calls it, and the first gets the statistics.
  StudyResult finish(const experiment::Ranks& ranks = experiment::Ranks::alone());

  /// What was asked, as a config.
  [[nodiscard]] std::string config() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood

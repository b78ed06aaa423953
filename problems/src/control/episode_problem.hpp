#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <brood/detail/environment.hpp>

#include "neural/neural_problem.hpp"
#include "policy_evaluation.hpp"

namespace brood::detail {

/// A network's fitness is its mean return in an environment. Each generation has fresh episodes,
/// which all its networks share.
class EpisodeProblem : public NeuralProblem {
 public:
  void reserve(const Population& candidates) override;
  void evaluate(Population& candidates, Step step) override;
  bool review(const Population& champion, Step step, const ShouldStop& stop) override;
  Verdict assess(const Population& champion, const Assessment& assessment) override;
  Counters counters() override;
  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override;

 protected:
  /// What the problem calls an episode and a step.
  struct Nouns {
    const char* episodes;
    const char* steps;
  };

  EpisodeProblem(Nouns nouns, std::uint32_t episodes, std::uint32_t validations)
      : episodes_(episodes), validations_(validations), nouns_(nouns) {}

  /// Where a population is scored, and where its champion is.
  struct Environments {
    Environment* training;
    Environment* judging;
  };

  /// For a problem in any registered environment, whose name goes into `name`.
  void environment_options(Options& options, std::string& name);

  /// The environments are set up, and have given `traits`.
  Task episode_task(Context& context, Environments environments, const Environment::Traits& traits,
                    const std::string& usual_network);

  std::uint32_t episodes_;
  std::uint32_t validations_;
  bool fast_math_ = false;
  /// The environment's, unless it is set before.
  std::optional<double> threshold_;
  Environments environments_{};

 private:
  void play(Environment& environment, const Population& players, Streams streams,
            Rows<double> returns, bool fast_math);
  PolicyEvaluation::Player player_of(const Population& champion);

  Nouns nouns_;
  NetworkPlan plan_;
  Buffer<double> returns_;
  PolicyEvaluation evaluation_;
  Buffer<std::uint64_t> steps_;
  Buffer<std::uint64_t> jobs_taken_;
};

}  // namespace brood::detail

#include "episode_problem.hpp"

#include <fmt/format.h>

#include "policy_model.hpp"

namespace brood::detail {

void EpisodeProblem::environment_options(Options& options, std::string& name) {
  options.add("env", name, "the environment; see 'brood list'");
  options.add("episodes", episodes_, "that score a network in a generation").range(1, 1e6);
  options.add("validation-episodes", validations_, "fresh ones that judge a champion")
      .range(100, 1e7);
  options.add("threshold", threshold_,
              "the mean return that counts as solved; the environment's if not given");
}

Task EpisodeProblem::episode_task(Context& context, Environments environments,
                                  const Environment::Traits& traits,
                                  const std::string& usual_network) {
  require(traits.observations > 0,
          "this environment has nothing for a network to observe; try monte-carlo");
  Task task =
      network_task(context, traits.observations, traits.actions, usual_network, traits.defaults);
  task.noisy = true;
  task.validations = 1;
  environments_ = environments;
  if (!threshold_) threshold_ = traits.threshold;
  signature_ = {.factors = {traits.scales.begin(), traits.scales.end()}, .action = traits.action};
  plan_ = NetworkPlan(space_);
  evaluation_ = PolicyEvaluation(context, nouns_.episodes, validations_, threshold_);
  steps_ = Buffer<std::uint64_t>(context, 1);
  jobs_taken_ = Buffer<std::uint64_t>(context, 1);
  return task;
}

void EpisodeProblem::reserve(const Population& candidates) {
  const std::size_t jobs = candidates.size() * episodes_;
  candidates.context().require_memory(
      static_cast<double>(jobs * sizeof(double)),
      fmt::format("{} {} for each of {}", episodes_, nouns_.episodes, candidates.size()));
  returns_ = Buffer<double>(candidates.context(), jobs);
}

void EpisodeProblem::play(Environment& environment, const Population& players, Streams streams,
                          Rows<double> returns, bool fast_math) {
  jobs_taken_.zero();
  environment.play(players.context(), {plan_, networks(players), returns, streams,
                                       steps_.span().data(), jobs_taken_.span().data(), fast_math});
}

void EpisodeProblem::evaluate(Population& candidates, Step step) {
  if (returns_.size() < candidates.size() * episodes_) reserve(candidates);
  const Rows<double> returns{returns_.span().data(), candidates.size(), episodes_};
  play(*environments_.training, candidates, step.streams("episodes"), returns, fast_math_);
  average_returns(candidates.context(), returns, candidates.fitness());
}

PolicyEvaluation::Player EpisodeProblem::player_of(const Population& champion) {
  return [this, &champion](Streams streams, Rows<double> returns) {
    play(*environments_.judging, champion, streams, returns, false);
  };
}

bool EpisodeProblem::review(const Population& champion, Step step, const ShouldStop& stop) {
  return evaluation_.review(champion_fitness(champion), player_of(champion), step, stop);
}

Verdict EpisodeProblem::assess(const Population& champion, const Assessment& assessment) {
  return evaluation_.assess(player_of(champion), assessment);
}

Counters EpisodeProblem::counters() {
  return {.work = {{nouns_.steps, static_cast<double>(steps_.download().front())}}};
}

std::unique_ptr<Model> EpisodeProblem::model(const Population& champion,
                                             const Archive* /*stored*/) {
  return std::make_unique<PolicyModel>(network_of(champion), champion.context(),
                                       environments_.judging);
}

}  // namespace brood::detail

#include <string>

#include <brood/environment.hpp>

#include "catalog.hpp"
#include "control/episode_problem.hpp"
#include "game.hpp"

namespace brood::detail {
namespace {

class Reversi final : public EpisodeProblem {
 public:
  Reversi() : EpisodeProblem({"games", "positions"}, 32, 5000) {}

  void options(Options& options) override {
    EpisodeProblem::options(options);
    options.add("opponent", opponent_, "greedy turns over the most discs that it can")
        .choices({"greedy", "random"});
    options.add("opening", opening_, "random moves that a game starts with").range(0, 40);
    options.add("games", episodes_, "that a network plays in a generation").range(1, 1e6);
    options.add("validation-games", validations_, "fresh ones that judge a champion")
        .range(100, 1e7);
    options.add("softness", softness_, "in training, only a lead of this many discs is a whole win")
        .range(0, 64);
    options.add("win-rate", win_rate_, "the share of wins that counts as solved").range(0, 1);
  }

  Task setup(Context& context, Assembly& /*assembly*/) override {
    const bool greedy = opponent_ == "greedy";
    training_.emplace(reversi::Game{greedy, opening_, softness_}).setup(context);
    Environment::Traits traits = judging_.emplace(reversi::Game{greedy, opening_}).setup(context);
    traits.threshold = win_rate_;
    traits.defaults = {{"generations", "2000"},
                       {"population", "128"},
                       {"gene-rate", "0.05"},
                       {"crossover-unit", "weight"},
                       {"crossover-rate", "1"}};
    Task task = episode_task(context, {&*training_, &*judging_}, traits, "in-out");
    refuse_recurrence();
    return task;
  }

 private:
  std::string opponent_ = "greedy";
  int opening_ = 8;
  int softness_ = 24;
  double win_rate_ = 0.85;
  std::optional<RolloutEnvironmentOf<reversi::Game>> training_;
  std::optional<RolloutEnvironmentOf<reversi::Game>> judging_;
};

}  // namespace

void register_reversi(Registry& registry) {
  registry.problem<Reversi>("reversi", "a network that scores moves, and plays either colour");
}

}  // namespace brood::detail

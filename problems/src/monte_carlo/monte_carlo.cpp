// Monte Carlo control. An individual is a learner: a Q-table, and all the agents that share it.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <brood/vectors.hpp>

#include "catalog.hpp"
#include "control/policy_evaluation.hpp"
#include "grid_judge.hpp"
#include "grid_world.hpp"
#include "q_table_model.hpp"
#include "trainer.hpp"

namespace brood::detail {
namespace {

class MonteCarlo final : public Problem {
 public:
  void options(Options& options) override {
    options.add("env", name_,
                "a grid world, or any environment that numbers its states; FrozenLake-v1 if not "
                "given, or GridWorld-v0 with a --map");
    options.add("agents", settings_.agents, "that share a table; each plays an episode in a round")
        .range(1, 1 << 26);
    options.add("rounds", rounds_, "in a generation; if not given, enough for 65536 episodes")
        .range(1, 1e7);
    options.add("sharing", sharing_, "when an agent's experience reaches the others")
        .choices({"sync", "async", "nested-async"});
    options.add("visits", visits_, "which of an episode's visits to a state and action count")
        .choices({"first", "every"});
    options.add("exploring-starts", exploring_starts_,
                "episodes start anywhere, with any action; true if the environment can");
    options.add("epsilon", epsilon_, "the first chance of a random action").range(0, 1);
    options
        .add("epsilon-up-to", highest_epsilon_, "if given, learners differ in epsilon up to this")
        .range(0, 1);
    options
        .add("epsilon-halving", settings_.epsilon_halving,
             "after n times this many generations, epsilon is 1/(1 + n) of it")
        .at_least(0.001);
    options
        .add("gamma", gamma_,
             "the discount; if not given, 0.99, or more for a goal over 1000 steps away")
        .range(0, 1);
    options.add("recency", settings_.recency, "a return weighs its generation to this power")
        .range(0, 16);
    options.add("episodes", episodes_, "that score a greedy policy in a generation").range(1, 1e6);
    options.add("validation-episodes", validations_, "fresh ones that judge a champion")
        .range(100, 1e7);
    options
        .add("tolerance", tolerance_,
             "a grid world is solved within this share of the best value and chance of a goal")
        .range(0, 1);
  }

  Task setup(Context& context, Assembly& assembly) override {
    const bool has_map = std::ranges::any_of(
        assembly.settings(), [](const auto& named) { return unqualified(named.first) == "map"; });
    name_ = name_.value_or(has_map ? "GridWorld-v0" : "FrozenLake-v1");
    auto& environment = assembly.make<Environment>(*name_);
    world_ = dynamic_cast<GridWorld*>(&environment);
    const Environment::Traits traits = environment.setup(context);
    kernels_ = environment.monte_carlo();
    if (!kernels_) {
      throw InputError("monte-carlo needs numbered states and discrete actions, unlike " +
                       name_.value_or(""));
    }
    assembly.prefer(traits.defaults_for("monte-carlo"));
    assembly.configure(*this);
    const double gamma = *(gamma_ = gamma_.value_or(usual_gamma()));
    settings_.gamma = static_cast<float>(gamma);
    if (world_ != nullptr) {
      require(
          gamma <= kMaxGridGamma,
          "--gamma must be at most 0.9999 in a grid world, whose exact values would not settle");
      judge_.emplace(world_->grid(), gamma, tolerance_);
    }
    actions_ = traits.actions;
    resolve_options();
    evaluation_ = PolicyEvaluation(context, "episodes", validations_, traits.threshold);
    counts_ = Buffer<MonteCarloCounts>(context, 1);
    return task();
  }

  void reserve(const Population& candidates) override {
    trainer_ = std::make_unique<TableTrainer>(candidates.context(), *kernels_, settings_, entries_,
                                              counts_.span().data());
    returns_ = Buffer<double>(candidates.context(), candidates.size() * episodes_);
  }

  void evaluate(Population& candidates, Step step) override { evaluate_rest(candidates, step, {}); }

  /// A generation that is cut short is taken back, to be played again as a whole.
  void evaluate_rest(Population& candidates, Step step, const BatchProgress& progress) override {
    if (!trainer_ || returns_.size() < candidates.size() * episodes_) reserve(candidates);
    if (std::exchange(undo_due_, false)) trainer_->undo(candidates);
    if (!trainer_->train(candidates, step, progress.stop)) {
      // Until the first is whole, what the first learner has so far makes a champion.
      undo_due_ = step.generation == 1;
      if (undo_due_) {
        score(candidates, step, 1);
        progress.scored.front() = 1;
      } else {
        trainer_->undo(candidates);
      }
      counts_.upload({&latest_, 1});
      throw Interrupted();
    }
    score(candidates, step, candidates.size());
    std::ranges::fill(progress.scored, 1);

    latest_ = counts_.download().front();
    if (latest_.bad_numbers > 0) {
      throw Error(fmt::format("the environment's number() must be from 0 to {}, and was not",
                              entries_ / actions_ - 1));
    }
    if (latest_.returns_merged != latest_.returns_found) {
      throw Error(fmt::format("only {} of {} returns reached the table", latest_.returns_merged,
                              latest_.returns_found));
    }
  }

  bool review(const Population& champion, Step step, const ShouldStop& stop) override {
    if (judge_) return judge_->solves(policy_of(champion), stop);
    return evaluation_.review(champion_fitness(champion), player_of(champion), step, stop);
  }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    Verdict verdict = evaluation_.assess(player_of(champion), assessment);
    if (!judge_) return verdict;
    const std::vector<int> policy = policy_of(champion);
    judge_->complete(verdict, policy, assessment.interrupted, assessment.out_of_time);
    constexpr int kMaxShown = 60;
    const GridMap& map = world_->map();
    verdict.details =
        std::max(map.width, static_cast<int>(map.cells.size()) / map.width) <= kMaxShown
            ? draw_policy(map, policy)
            : fmt::format("{:<11} too large to show; 'brood export' draws it\n", "policy");
    return verdict;
  }

  std::string tabulate(const Population& population) override {
    const std::vector<double> fitness = download(population.context(), population.fitness().flat());
    const std::vector<float> genes =
        download(population.context(), population.genomes<float>().flat());
    std::string table = "learner,fitness,epsilon\n";
    for (std::size_t i = 0; i < genes.size(); ++i)
      table += fmt::format("{},{},{}\n", i, fitness[i], genes[i]);
    return table;
  }

  /// The episodes that score a policy are left out.
  Counters counters() override { return {{{"env_steps", latest_.steps}}, totals()}; }
  void save(Archive& archive) const override {
    for (const auto& [name, count] : totals()) archive.put(name, count);
  }
  void load(const Archive& archive) override {
    earlier_returns_ = archive.get<std::uint64_t>("returns");
    earlier_refusals_ = archive.get<std::uint64_t>("refused_launches");
  }

  std::unique_ptr<Model> model(const Population& champion, const Archive* /*stored*/) override {
    return std::make_unique<QTableModel>(
        values_of(champion), actions_,
        world_ != nullptr ? std::optional(world_->map()) : std::nullopt);
  }
  std::unique_ptr<Model> load_model(Context& /*context*/, const Archive& champion) override {
    return std::make_unique<QTableModel>(champion);
  }

 private:
  static constexpr std::uint32_t kMaxEntries = 1U << 30U;
  static constexpr double kMaxGridGamma = 0.9999;

  [[nodiscard]] std::map<std::string, std::uint64_t> totals() const {
    return {{"returns", latest_.returns_merged + earlier_returns_},
            {"refused_launches", latest_.refused_launches + earlier_refusals_}};
  }

  /// A goal must not be discounted to less than a table of floats can show.
  [[nodiscard]] double usual_gamma() const {
    const int way = world_ == nullptr ? 0 : world_->map().longest_way;
    if (way <= 1000) return 0.99;
    return way <= 10'000 ? 0.999 : kMaxGridGamma;
  }

  [[nodiscard]] Task task() const {
    const auto epsilon = epsilon_.value_or(0);
    return {.space = Floats{1, epsilon, highest_epsilon_.value_or(epsilon)},
            .noisy = true,
            .validations = 1,
            .interruptible = true,
            .state = TableTrainer::columns(entries_),
            .defaults = {{"strategy", "independent"},
                         {"generations", "1000"},
                         {"crossover-rate", "0"},
                         {"mutation-rate", "1"}}};
  }

  /// The first `count` of them.
  void score(Population& learners, Step step, std::size_t count) {
    const Rows<double> returns{returns_.span().data(), count, episodes_};
    player_of(learners)(step.streams("episodes"), returns);
    average_returns(learners.context(), returns, learners.fitness());
  }

  void resolve_options() {
    const MonteCarloKernels::Traits traits = kernels_->traits();
    require(traits.states > 0 && std::cmp_less_equal(traits.states, kMaxEntries / actions_),
            "an environment's states() times its actions must be from 1 to 2^30");
    entries_ = static_cast<std::size_t>(traits.states) * actions_;
    settings_.exploring_starts =
        *(exploring_starts_ = exploring_starts_.value_or(traits.starts_anywhere));
    require(traits.starts_anywhere || !settings_.exploring_starts,
            "--exploring-starts needs an environment with any_state()");
    epsilon_ = epsilon_.value_or(settings_.exploring_starts ? 0 : 0.5F);
    require(highest_epsilon_.value_or(1) >= *epsilon_,
            "--epsilon-up-to must be at least --epsilon");
    settings_.rounds = *(rounds_ = rounds_.value_or(ceil_div(65'536U, settings_.agents)));
    settings_.sharing = sharing_ == "async" ? Sharing::async : Sharing::nested_async;
    if (sharing_ == "sync") settings_.sharing = Sharing::sync;
    settings_.first_visit = visits_ == "first";
  }

  PolicyEvaluation::Player player_of(const Population& learners) {
    return [this, &learners](Streams streams, Rows<double> returns) {
      kernels_->play(learners.context(),
                     GreedyEpisodes{learners.state<const float>(TableTrainer::kValues), returns,
                                    streams, counts_.span().data()});
    };
  }

  static std::vector<float> values_of(const Population& champion) {
    return download(champion.context(), champion.state<float>(TableTrainer::kValues)[0]);
  }
  [[nodiscard]] std::vector<int> policy_of(const Population& champion) const {
    return greedy_policy(values_of(champion), actions_);
  }

  std::optional<std::string> name_;
  std::optional<std::uint32_t> rounds_;
  std::string sharing_ = "sync";
  std::string visits_ = "first";
  std::optional<bool> exploring_starts_;
  std::optional<float> epsilon_;
  std::optional<float> highest_epsilon_;
  std::optional<double> gamma_;
  std::uint32_t episodes_ = 256;
  std::uint32_t validations_ = 10'000;
  double tolerance_ = 0.01;

  MonteCarloSettings settings_;
  std::unique_ptr<MonteCarloKernels> kernels_;
  GridWorld* world_ = nullptr;
  std::optional<GridJudge> judge_;
  std::uint32_t actions_ = 0;
  std::size_t entries_ = 0;
  std::unique_ptr<TableTrainer> trainer_;
  PolicyEvaluation evaluation_;
  Buffer<double> returns_;
  Buffer<MonteCarloCounts> counts_;
  MonteCarloCounts latest_{};
  std::uint64_t earlier_returns_ = 0;
  std::uint64_t earlier_refusals_ = 0;
  /// Whether the learners still hold the part of a first generation.
  bool undo_due_ = false;
};

}  // namespace

void register_monte_carlo(Registry& registry) {
  registry.problem<MonteCarlo>("monte-carlo",
                               "Monte Carlo control, with a Q-table that many agents share");
}

}  // namespace brood::detail

// Monte Carlo control. An individual is a learner: a Q-table, and all the agents that share it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <brood/vectors.hpp>

#include "catalog.hpp"
#include "control/saved_traits.hpp"
#include "control/trials.hpp"
#include "grid_judge.hpp"
#include "grid_world.hpp"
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
    return setup_in(make_environment(assembly), context, assembly);
  }

  Task setup_model(Context& context, Assembly& assembly, const Archive& champion) override {
    Environment& environment = make_environment(assembly);
    if (world_ != nullptr) world_->restore_map(champion.text("map"));
    if (world_ != nullptr || !misses_a_file(assembly))
      return setup_in(environment, context, assembly);
    actions_ = champion.get<std::uint32_t>("actions");
    entries_ = champion.get<std::uint64_t>("entries");
    require(actions_ > 0 && entries_ <= kMostEntries, "the champion's file is damaged");
    return task();
  }

  void save_model(Archive& archive) const override {
    if (world_ != nullptr) archive.put("map", world_->map_text());
    archive.put("actions", actions_);
    archive.put<std::uint64_t>("entries", entries_);
  }

  void reserve(const Population& candidates) override {
    trainer_ = std::make_unique<TableTrainer>(candidates.context(), *kernels_, settings_, entries_,
                                              counts_.span().data());
    returns_ = Buffer<double>(candidates.context(), candidates.size() * episodes_);
  }

  void evaluate(Population& candidates, Step step) override { evaluate_rest(candidates, step, {}); }

  /// A generation that is cut short is taken back, to be played again as a whole.
  void evaluate_rest(Population& candidates, Step step, const Backlog& backlog) override {
    if (!trainer_ || returns_.size() < candidates.size() * episodes_) reserve(candidates);
    if (std::exchange(undo_due_, false)) trainer_->undo(candidates);
    if (!trainer_->train(candidates, step, backlog.stop)) {
      // Until the first is whole, what the first learner has so far makes a champion.
      undo_due_ = step.generation == 1;
      if (undo_due_) {
        score(candidates, step, 1);
        backlog.scored.front() = 1;
      } else {
        trainer_->undo(candidates);
      }
      counts_.upload({&latest_, 1});
      throw Interrupted();
    }
    score(candidates, step, candidates.size());
    std::ranges::fill(backlog.scored, 1);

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

  void watch(const ShouldStop& interrupted) override { interrupted_ = interrupted; }

  bool review(const Population& champion, Step step, const ShouldStop& stop) override {
    if (judge_) return judge_->solves(policy_of(champion), stop);
    return trials_.review(champion_fitness(champion), player_of(champion), step, stop);
  }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    require(kernels_ != nullptr, "the environment needs its input files to play");
    Verdict verdict = trials_.assess(player_of(champion), assessment, interrupted_);
    if (!judge_) return verdict;
    const std::vector<int> policy = policy_of(champion);
    judge_->complete(verdict, policy, interrupted_, assessment.out_of_time);
    constexpr int kLargestShown = 60;
    verdict.details =
        std::max(grid_->width, grid_->states() / grid_->width) <= kLargestShown
            ? draw_policy(*grid_, policy)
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
  std::map<std::string, double> work() override { return {{"env_steps", latest_.steps}}; }
  [[nodiscard]] std::map<std::string, std::uint64_t> counts() const override {
    return {{"returns", latest_.returns_merged + earlier_returns_},
            {"refused_launches", latest_.refused_launches + earlier_refusals_}};
  }
  void save(Archive& archive) const override {
    for (const auto& [name, count] : counts()) archive.put(name, count);
  }
  void load(const Archive& archive) override {
    earlier_returns_ = archive.get<std::uint64_t>("returns");
    earlier_refusals_ = archive.get<std::uint64_t>("refused_launches");
  }

  [[nodiscard]] std::vector<std::string> formats() const override { return {"text", "csv"}; }
  std::string export_champion(const Population& champion, std::string_view format) override {
    const std::vector<int> policy = policy_of(champion);
    const bool csv = format == "csv";
    if (!csv && grid_ != nullptr) return draw_policy(*grid_, policy);
    const std::vector<float> values = values_of(champion);
    std::string text = csv ? "state,action,value\n" : "";
    for (std::size_t state = 0; state < policy.size(); ++state) {
      text += fmt::format(fmt::runtime(csv ? "{},{},{}\n" : "state {}: action {}, worth {}\n"),
                          state, policy[state], values[state * actions_ + policy[state]]);
    }
    return text;
  }

  std::vector<Figure> illustrate(const Population& champion) override {
    if (grid_ == nullptr) return {};
    const std::vector<int> policy = policy_of(champion);
    const std::vector<float> values = values_of(champion);
    HeatMap map{static_cast<std::size_t>(grid_->width), std::vector<double>(policy.size(), NAN),
                policy_marks(*grid_, policy)};
    for (const int cell : grid_->footholds)
      map.values[cell] = values[static_cast<std::size_t>(cell) * actions_ + policy[cell]];
    return {{"The greedy policy, over the values that it has learnt", std::move(map)}};
  }

 private:
  static constexpr std::uint32_t kMostEntries = 1U << 30U;
  static constexpr double kLargestGridGamma = 0.9999;

  /// A goal must not be discounted to less than a table of floats can show.
  [[nodiscard]] double usual_gamma() const {
    const int way = world_ == nullptr ? 0 : world_->longest_way();
    if (way <= 1000) return 0.99;
    return way <= 10'000 ? 0.999 : kLargestGridGamma;
  }

  Environment& make_environment(Assembly& assembly) {
    name_ = name_.value_or(assembly.settings().contains("map") ? "GridWorld-v0" : "FrozenLake-v1");
    auto& environment = assembly.make<Environment>(*name_);
    world_ = dynamic_cast<GridWorld*>(&environment);
    return environment;
  }

  Task setup_in(Environment& environment, Context& context, Assembly& assembly) {
    const Environment::Traits traits = environment.setup(context);
    kernels_ = environment.monte_carlo();
    if (!kernels_) {
      throw InputError("monte-carlo needs numbered states and discrete actions, unlike " +
                       name_.value_or(""));
    }
    assembly.prefer(traits.defaults_for("monte-carlo"));
    configure(*this, assembly.settings());
    const double gamma = *(gamma_ = gamma_.value_or(usual_gamma()));
    settings_.gamma = static_cast<float>(gamma);
    if (world_ != nullptr) {
      require(
          gamma <= kLargestGridGamma,
          "--gamma must be at most 0.9999 in a grid world, whose exact values would not settle");
      grid_ = &world_->grid();
      judge_.emplace(*grid_, gamma, tolerance_);
    }
    actions_ = traits.actions;
    resolve_options();
    trials_ = Trials(context, "episodes", validations_, traits.threshold);
    counts_ = Buffer<MonteCarloCounts>(context, 1);
    return task();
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
    require(traits.states > 0 && std::cmp_less_equal(traits.states, kMostEntries / actions_),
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

  Trials::Player player_of(const Population& learners) {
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
    const std::vector<float> values = values_of(champion);
    std::vector<int> policy(values.size() / actions_);
    for (std::size_t state = 0; state < policy.size(); ++state) {
      const std::span row = rows(std::span(values), actions_)[state];
      policy[state] = static_cast<int>(std::ranges::max_element(row) - row.begin());
    }
    return policy;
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
  const Grid* grid_ = nullptr;
  std::optional<GridJudge> judge_;
  std::uint32_t actions_ = 0;
  std::size_t entries_ = 0;
  std::unique_ptr<TableTrainer> trainer_;
  Trials trials_;
  Buffer<double> returns_;
  Buffer<MonteCarloCounts> counts_;
  MonteCarloCounts latest_{};
  std::uint64_t earlier_returns_ = 0;
  std::uint64_t earlier_refusals_ = 0;
  /// Whether the learners still hold the part of a first generation.
  bool undo_due_ = false;
  ShouldStop interrupted_;
};

}  // namespace

void register_monte_carlo(Registry& registry) {
  registry.problem<MonteCarlo>("monte-carlo",
                               "Monte Carlo control, with a Q-table that many agents share");
}

}  // namespace brood::detail

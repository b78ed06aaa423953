// Deep Q-learning. An individual is a learner: evaluating it trains it for a while, and then scores
// its greedy policy on episodes of their own.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <brood/detail/dqn_learner.hpp>
#include <brood/internal/search_options.hpp>

#include "catalog.hpp"
#include "control/episode_problem.hpp"
#include "fixed_arithmetic.hpp"
#include "learners.hpp"
#include "q_network_model.hpp"

namespace brood::detail {
namespace {

class Dqn final : public EpisodeProblem {
 public:
  Dqn() : EpisodeProblem({"episodes", "env_steps"}, 10, 200) {}

  void options(Options& options) override {
    environment_options(options, name_);
    shape_options(options);
    options
        .add("arithmetic", arithmetic_,
             "floats, the integer model of the hardware, or the hardware itself under Verilator")
        .choices({"float", "fixed", "rtl"});
    options.add("steps", settings_.steps, "that a learner trains for in a generation")
        .range(1, 1e7);
    options.add("max-episodes", max_episodes_, "stop once each learner has trained on this many")
        .at_least(1)
        .budget();
    sweep_options_.options(options);
    options.add("batch", batch_, "samples in an update").range(1, kMaxBatch);
    options.add("loss", loss_, "of the error in a Q-value").choices({"huber", "squared"});
    options.add("double", settings_.double_q,
                "the online network chooses the next action, as in Double DQN");
    options.add("clip-norm", settings_.largest_norm, "the gradient's largest norm; 0 for no limit")
        .at_least(0);
    options.add("replay-size", settings_.capacity, "the latest steps, which updates draw from")
        .range(1, 2e9);
    options
        .add("replay", replay_, "whether a sample's inputs are rebuilt from its states, or stored")
        .choices({"rebuilt", "stored"});
    options.add("warmup", settings_.warmup, "random steps before the first update").at_least(1);
    options.add("train-every", settings_.train_every, "steps between updates").at_least(1);
    options.add("act-every", settings_.act_every, "updates between copies to the acting network")
        .at_least(1);
    options
        .add("epsilon-start", settings_.epsilon_start,
             "the chance of a random action after the warm-up")
        .range(0, 1);
    options
        .add("epsilon-steps", settings_.epsilon_steps, "steps over which it falls to --epsilon-end")
        .at_least(1);
    options.add("tf32", settings_.tf32, "lets a GPU round the factors of products to 11 bits");
  }

  Task setup(Context& context, Assembly& assembly) override {
    settings_.fixed_point = arithmetic_ != "float";
    if (arithmetic_ == "rtl" && context.on_gpu())
      context.fall_back("--arithmetic rtl runs on the CPU");
    auto& environment = assembly.make<Environment>(name_);
    Environment::Traits traits = environment.setup(context);
    kernels_ = environment.dqn();
    if (!kernels_) {
      throw InputError(fmt::format(
          "dqn needs observations, discrete actions and a state of up to 8 kB, unlike {}", name_));
    }
    const Settings given = assembly.settings_of(*this);
    const Settings usual = traits.defaults_for("dqn");
    assembly.prefer(settings_.fixed_point ? FixedArithmetic::defaults(usual) : usual);
    assembly.configure(*this);
    const std::string strategy = read<SearchOptions>(given).strategy;
    sweep_ = sweep_options_.resolve(given, !strategy.empty() && strategy != "independent",
                                    settings_.fixed_point);

    Task task =
        episode_task(context, {&environment, &environment}, traits, "in-64:relu-64:relu-out");
    settings_.shape = QShape::of(space_, batch_);
    settings_.huber = loss_ == "huber";
    settings_.stored = replay_ == "stored";
    if (max_episodes_) settings_.max_episodes = *max_episodes_;
    if (settings_.fixed_point) fixed_.emplace(settings_, sweep_, arithmetic_ == "rtl");
    interrupts_ = traits.simulated;
    work_ = Buffer<DqnWork>(context, 1);

    task.space = Floats{static_cast<int>(sweep_options_.genes()), 0, 1};
    task.state = learner_columns(settings_, space_.genes(), *kernels_);
    task.defaults = {{"strategy", "independent"}, {"generations", max_episodes_ ? "1e9" : "400"},
                     {"crossover-rate", "0"},     {"mutation", "gaussian"},
                     {"mutation-rate", "1"},      {"gene-rate", "1"}};
    // A generational strategy holds each learner twice, and its usual 1,024 would not fit.
    if (!strategy.empty() && strategy != "independent") task.defaults.insert({"population", "32"});
    return task;
  }

  void reserve(const Population& candidates) override {
    EpisodeProblem::reserve(candidates);
    hyperparameters_ = Buffer<Hyperparameters>(candidates.context(), candidates.size());
    kernels_->reserve(candidates.context(), settings_, candidates.size());
    if (fixed_) fixed_->reserve(candidates, settings_.shape);
  }

  void evaluate(Population& candidates, Step step) override {
    train(candidates, step, settings_.steps);
    score(candidates, step);
  }

  /// A generation that is cut short is rolled back, and trained again as a whole on resuming.
  void evaluate_rest(Population& candidates, Step step, const BatchProgress& progress) override {
    if (unfinished_.size() > 0) candidates.copy(0, std::exchange(unfinished_, {}));
    if (slicer_.takes_whole(settings_.steps) && !interrupts_) return evaluate(candidates, step);
    Population before;
    try {
      before = Population(candidates.context(), candidates.layout(), candidates.size());
    } catch (const InputError&) {
      if (interrupts_) throw;
      return evaluate(candidates, step);  // There is no room for a way back.
    }
    before.copy(0, candidates);
    try {
      const bool whole = slicer_.run(settings_.steps, progress.stop,
                                     [&](std::size_t /*first*/, std::size_t count) {
                                       train(candidates, step, static_cast<std::uint32_t>(count));
                                     });
      if (whole) return score(candidates, step);
      if (step.generation > 1) throw Interrupted();
      // If the first generation is cut short, the partly trained learners still give a champion.
      score(candidates, step);
    } catch (const Interrupted&) {
      candidates.copy(0, before);
      throw;
    }
    std::ranges::fill(progress.scored, 1);
    unfinished_ = std::move(before);
    throw Interrupted();
  }

  bool exhausted(const Population& population) override {
    return max_episodes_ &&
           std::ranges::all_of(clocks_of(population), [this](const LearnerClock& clock) {
             return clock.episodes >= settings_.max_episodes;
           });
  }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    Verdict verdict = EpisodeProblem::assess(champion, assessment);
    const LearnerClock clock = clocks_of(champion).front();
    verdict.figures = {{"training_episodes", clock.episodes},
                       {"training_steps", clock.steps},
                       {"training_updates", clock.updates}};
    verdict.details = fmt::format("{:<11} {} episodes, {} steps and {} updates\n", "trained",
                                  clock.episodes, clock.steps, clock.updates);
    if (fixed_) FixedArithmetic::report(tallies_of(champion).front(), clock, verdict);
    if (sweep_.low == sweep_.high) return verdict;
    verdict.details += fmt::format("{:<11}", "with");
    const auto values = sweep_options_.texts(hyperparameters_of(champion));
    for (std::size_t i = 0; i < values.size(); ++i)
      verdict.details += fmt::format(" --{} {}", sweep_options_.names()[i], values[i]);
    verdict.details += '\n';
    return verdict;
  }

  std::string tabulate(const Population& population) override {
    const std::vector<LearnerClock> clocks = clocks_of(population);
    const std::vector<double> fitness = download(population.context(), population.fitness().flat());
    const std::vector<float> genes =
        download(population.context(), population.genomes<float>().flat());
    const std::vector<FixedTally> tallies =
        fixed_ ? tallies_of(population) : std::vector<FixedTally>();
    std::string table =
        fmt::format("learner,fitness,episodes,steps,updates,{}{}\n",
                    fmt::join(sweep_options_.names(), ","), fixed_ ? ",saturations" : "");
    for (std::size_t i = 0; i < clocks.size(); ++i) {
      const Hyperparameters own = sweep_.decode(rows(std::span(genes), sweep_options_.genes())[i]);
      table += fmt::format("{},{},{},{},{},{}", i, fitness[i], clocks[i].episodes, clocks[i].steps,
                           clocks[i].updates, fmt::join(sweep_options_.texts(own), ","));
      table += fixed_ ? fmt::format(",{}\n", tallies[i].saturations) : "\n";
    }
    return table;
  }

  /// The episodes that score a policy are left out.
  Counters counters() override {
    const DqnWork done = work_.download().front();
    return {.work = {{"env_steps", done.steps}, {"updates", done.updates}}};
  }

  std::unique_ptr<Model> model(const Population& champion, const Archive* /*stored*/) override {
    std::optional<RtlParameters> parameters;
    if (fixed_) {
      const Hyperparameters own = hyperparameters_of(champion);
      parameters = {own.value, own.weight, batch_, settings_.capacity};
    }
    return std::make_unique<QNetworkModel>(network_of(champion), champion.context(),
                                           environments_.judging, parameters);
  }
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override {
    return std::make_unique<QNetworkModel>(DescribedNetwork::load(champion, "state.online"),
                                           context, nullptr, RtlParameters::load(champion));
  }

 private:
  [[nodiscard]] Rows<const std::uint32_t> networks(const Population& population) const override {
    return population.state<const std::uint32_t>(kOnline);
  }
  void train(Population& learners, Step step, std::uint32_t steps) {
    if (hyperparameters_.size() < learners.size()) reserve(learners);
    DqnSettings settings = settings_;
    settings.steps = steps;
    DqnJob job = prepare_job(learners, settings, sweep_, hyperparameters_.span(),
                             work_.span().data(), step.seed);
    if (fixed_) fixed_->equip(job);
    kernels_->train(learners.context(), job);
  }

  void score(Population& learners, Step step) {
    EpisodeProblem::evaluate(learners, step);
    disqualify_diverged(learners);
  }

  static std::vector<LearnerClock> clocks_of(const Population& population) {
    return download(population.context(), population.state<LearnerClock>(kClock).flat());
  }

  static std::vector<FixedTally> tallies_of(const Population& population) {
    return download(population.context(), population.state<FixedTally>(kTally).flat());
  }
  [[nodiscard]] Hyperparameters hyperparameters_of(const Population& champion) const {
    return sweep_.decode(download(champion.context(), champion.genomes<float>()[0]));
  }

  std::string name_ = "CartPole-v1";
  std::optional<std::uint64_t> max_episodes_;
  std::string arithmetic_ = "float";
  int batch_ = 32;
  std::string loss_ = "huber";
  std::string replay_ = "rebuilt";
  SweepOptions sweep_options_;

  DqnSettings settings_;
  Sweep sweep_{};
  std::unique_ptr<DqnKernels> kernels_;
  std::optional<FixedArithmetic> fixed_;
  Buffer<Hyperparameters> hyperparameters_;
  Buffer<DqnWork> work_;
  bool interrupts_ = false;
  TimeSlicer slicer_{8};
  /// The learners as they were before a first generation that was cut short.
  Population unfinished_;
};

}  // namespace

void register_dqn(Registry& registry) {
  registry.problem<Dqn>("dqn", "deep Q-learning in an environment, by one learner or thousands");
}

}  // namespace brood::detail

// The strategies for a function of real, whole and categorical variables, and when each is the
// default.
#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>

#include "catalog.hpp"
#include "optimizers/batch_cma.hpp"
#include "optimizers/bayesian.hpp"
#include "optimizers/cma_distribution.hpp"
#include "optimizers/optimizer_strategy.hpp"
#include "optimizers/portfolio.hpp"
#include "optimizers/shade.hpp"
#include "population_setup.hpp"

namespace brood::detail {
namespace optimizers {

/// Past this, a full covariance matrix takes longer to learn than most budgets allow.
constexpr std::size_t kMaxFull = 200;
constexpr double kSigma = 0.15;
constexpr const char* kSigmaHelp = "the first standard deviation, as a part of a variable's range";

void add_workers(Options& options, std::uint32_t& workers) {
  options.add("workers", workers, kWorkersHelp).range(0, 256);
}

/// A plan stays as it is when a resumed run gets another limit.
struct PlannedBudget {
  std::optional<std::uint64_t> evaluations;

  void options(Options& options) {
    options.add("planned-evaluations", evaluations,
                "the budget to plan for; --max-evaluations, or 0 if unknown");
  }
  std::uint64_t resolve(std::optional<std::uint64_t> budget) {
    return *(evaluations = evaluations.value_or(budget.value_or(0)));
  }
};

/// Whether the limits count evaluations or time. Where they count generations, those must be large.
bool counts_evaluations(const Limits& limits) {
  return !limits.patience && (limits.max_evaluations || !limits.generations);
}

std::string described(const Task& task, const Limits& limits, std::uint32_t workers) {
  const Encoding encoding(task);
  const Domain& domain = encoding.domain();
  std::vector<std::string> facts{
      counted(domain.size(), domain.is_continuous() ? "real variable" : "mixed variable")};
  if (task.constraints.count() > 0)
    facts.push_back(counted(task.constraints.count(), "constraint"));
  if (task.noisy) facts.emplace_back("noise");
  if (limits.max_evaluations) facts.push_back(counted(*limits.max_evaluations, "evaluation"));
  if (task.costly && counts_evaluations(limits))
    facts.push_back(fmt::format("--workers {}", std::max(workers, 1U)));
  return fmt::format("{}", fmt::join(facts, ", "));
}

class BayesStrategy final : public OptimizerStrategy {
 public:
  void options(Options& options) override {
    budget_.options(options);
    add_workers(options, workers_);
  }

  [[nodiscard]] std::optional<Recommendation> recommend(const Task& task,
                                                        const Limits& limits) const override {
    if (!task.state.empty() || !limits.max_evaluations || limits.patience) return std::nullopt;
    const Encoding encoding(task);
    const std::size_t size = encoding.domain().size();
    // Elsewhere lq-CMA-ES does better, but that takes one evaluation at a time and knows no
    // constraint.
    const bool plain = encoding.domain().is_continuous() && task.constraints.count() == 0 &&
                       !task.noisy && workers_ <= 1;
    if (size > kMaxSize ||
        *limits.max_evaluations > (plain ? std::min<std::size_t>(30 * size, 300) : kMaxBudget))
      return std::nullopt;
    return Recommendation{described(task, limits, workers_)};
  }

 private:
  static constexpr std::size_t kMaxSize = 30;
  static constexpr std::size_t kMaxBudget = 600;

  std::unique_ptr<Optimizer> make_optimizer(const Task& /*task*/, const Domain& domain,
                                            std::optional<std::uint64_t> limit) override {
    const std::uint64_t planned = budget_.resolve(limit);
    const std::uint64_t budget = planned > 0 ? planned : kMaxBudget;
    // While one evaluation lasts, each other worker may finish several.
    const std::uint64_t window =
        workers_ <= 1 ? 1 : std::clamp<std::uint64_t>(budget / 5, workers_, 6 * workers_);
    return std::make_unique<Bayesian>(domain, std::min(2 * domain.size() + 8, budget / 4 + 1),
                                      window);
  }

  PlannedBudget budget_;
  std::uint32_t workers_ = 0;
};

class PortfolioStrategy final : public OptimizerStrategy {
 public:
  void options(Options& options) override {
    budget_.options(options);
    add_workers(options, workers_);
    options.add("sigma", sigma_, kSigmaHelp).range(1e-12, 1);
  }

  [[nodiscard]] std::optional<Recommendation> recommend(const Task& task,
                                                        const Limits& limits) const override {
    constexpr int kMaxSize = 2000;
    if (!task.state.empty() || !counts_evaluations(limits) ||
        task.space.as<Reals>().size > kMaxSize)
      return std::nullopt;
    return Recommendation{described(task, limits, workers_)};
  }

 private:
  std::unique_ptr<Optimizer> make_optimizer(const Task& task, const Domain& domain,
                                            std::optional<std::uint64_t> limit) override {
    constexpr std::size_t kMaxModelled = 24;
    const std::size_t size = domain.size();
    const std::uint64_t budget = budget_.resolve(limit);
    Portfolio::Settings settings{default_cma_population(size), sigma_, size > kMaxFull};
    settings.budget = budget;
    if (workers_ > 1) {
      // With many evaluations for each worker, few wait at a generation's end.
      const std::uint64_t rounds =
          std::clamp<std::uint64_t>(budget > 0 ? budget / workers_ / 25 : 8, 1, 8);
      settings.population =
          std::max(rounds, ceil_div<std::uint64_t>(settings.population, workers_)) * workers_;
      settings.least_batch = settings.population;
    }
    if (domain.noisy) {
      // One run, since the latest generation gives the champion. Its population averages the noise.
      settings.population =
          std::max(settings.population,
                   budget > 0 ? std::min<std::size_t>(budget / (60 + 6 * size), 4096) : 64);
      return std::make_unique<Portfolio>(domain, settings);
    }
    settings.returns_to_best = true;
    const bool smooth = domain.is_continuous() && domain.constraints == 0;
    settings.shares =
        domain.constraints > 0 ? std::array{0.25, 0.25, 0.5} : std::array{0.55, 0.35, 0.1};
    if (!domain.is_continuous()) settings.shares = {0.1, 0.6, 0.3};
    settings.opens_with_line_search =
        domain.constraints == 0 && size >= workers_ && (budget == 0 || budget >= 15 * size);
    // A model takes milliseconds for each evaluation that it saves.
    if (smooth && size <= kMaxModelled && workers_ <= 1 &&
        (budget > 0 ? budget <= 2000 * size : task.costly))
      settings.surrogate = 250 * size;
    return std::make_unique<Portfolio>(domain, settings);
  }

  PlannedBudget budget_;
  std::uint32_t workers_ = 0;
  double sigma_ = 0.1;
};

class ShadeStrategy final : public OptimizerStrategy {
 public:
  void options(Options& options) override {
    options.add("population", size_, "individuals at first; 18 for each variable if not given")
        .range(4, 1e7);
    budget_.options(options);
  }

 private:
  std::unique_ptr<Optimizer> make_optimizer(const Task& /*task*/, const Domain& domain,
                                            std::optional<std::uint64_t> limit) override {
    const std::uint64_t planned = budget_.resolve(limit);
    const std::uint64_t budget = planned > 0 ? planned : 10'000 * domain.size();
    size_ = size_.value_or(
        std::clamp<std::uint64_t>(budget / 20, 4, 18 * std::min<std::size_t>(domain.size(), 100)));
    return std::make_unique<Shade>(domain, Shade::Settings{*size_, 4, budget});
  }

  std::optional<std::uint64_t> size_;
  PlannedBudget budget_;
};

class HostCma final : public OptimizerStrategy {
 public:
  explicit HostCma(const Portfolio::Settings& settings) : settings_(settings) {}

 private:
  std::unique_ptr<Optimizer> make_optimizer(const Task& /*task*/, const Domain& domain,
                                            std::optional<std::uint64_t> /*limit*/) override {
    return std::make_unique<Portfolio>(domain, settings_);
  }

  Portfolio::Settings settings_;
};

/// Hands over to HostCma or, for large generations, to batch_cma().
class CmaStrategy final : public Strategy {
 public:
  using Space = Reals;

  void options(Options& options) override {
    options
        .add("population", size_,
             "samples in a generation at first; 4 + 3 ln(variables) if not given")
        .range(2, 1e7);
    options.add("sigma", sigma_, kSigmaHelp).range(1e-12, 1);
    options
        .add("restarts", restarts_,
             "what follows convergence; bipop, or with a --population the same again")
        .choices({"none", "same", "ipop", "bipop"});
  }

  [[nodiscard]] std::optional<Recommendation> recommend(const Task& task,
                                                        const Limits& limits) const override {
    if (!task.state.empty() || task.space.as<Reals>().genes() > kMaxFull) return std::nullopt;
    Recommendation advice{described(task, limits, 0)};
    if (!limits.max_evaluations)
      advice.settings["population"] = std::to_string(task.population.value_or(1024));
    return advice;
  }

  void allow(std::optional<std::uint64_t> evaluations) override {
    if (inner_) inner_->allow(evaluations);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    // The multiplications of a generation's samples, from which a device pays.
    constexpr double kLarge = 0x1p24;
    const std::size_t variables = Encoding(task).domain().size();
    const std::string restarts =
        *(restarts_ = restarts_.value_or(task.noisy ? "none" : (size_ ? "same" : "bipop")));
    const std::uint64_t size = *(size_ = size_.value_or(default_cma_population(variables)));
    const auto n = static_cast<double>(variables);
    context.require_memory(32 * n * (n + static_cast<double>(size)), "the matrices of CMA-ES");
    const bool grows = restarts.ends_with("ipop");
    if (static_cast<double>(size) * n * n >= kLarge && !grows && task.constraints.count() == 0) {
      inner_ = batch_cma(size, sigma_, restarts == "same");
    } else {
      Portfolio::Settings settings{size, sigma_};
      settings.shares = {restarts == "none" ? 0.0 : 1.0, restarts == "bipop" ? 1.0 : 0.0, 0};
      settings.doubles = grows;
      inner_ = std::make_unique<HostCma>(settings);
    }
    inner_->setup(context, task, assembly);
  }

  Population& candidates() override { return inner_->candidates(); }
  [[nodiscard]] std::size_t demand(std::uint64_t generation) const override {
    return inner_->demand(generation);
  }
  void ask(Step step) override { inner_->ask(step); }
  bool ask_ahead(Step next, std::span<const std::uint32_t> best) override {
    return inner_->ask_ahead(next, best);
  }
  void start_from(const Population& starts, Step step) override {
    inner_->start_from(starts, step);
  }
  void tell(Step step) override { inner_->tell(step); }
  [[nodiscard]] bool converged() const override { return inner_->converged(); }
  [[nodiscard]] const Population& population() const override { return inner_->population(); }
  void admitted() override { inner_->admitted(); }
  void save(Archive& archive) const override { inner_->save(archive); }
  void load(const Archive& archive) override { inner_->load(archive); }

 private:
  std::optional<std::uint64_t> size_;
  double sigma_ = kSigma;
  std::optional<std::string> restarts_;
  std::unique_ptr<Strategy> inner_;
};

}  // namespace optimizers

void register_optimizer_strategies(Registry& registry) {
  using namespace optimizers;
  registry.strategy<BayesStrategy>("bayes", "Bayesian optimisation, for a few hundred evaluations");
  registry.strategy<PortfolioStrategy>("portfolio",
                                       "line searches, CMA-ES and differential evolution in turn");
  registry.strategy<CmaStrategy>("cma-es", "CMA-ES with a full covariance matrix, and restarts");
  registry.strategy<ShadeStrategy>(
      "l-shade", "differential evolution that adapts its rates and shrinks its population");
}

}  // namespace brood::detail

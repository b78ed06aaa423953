// Strategies that keep the best of parents and children together. They differ in what "best" is.
#include <numeric>
#include <optional>
#include <string>

#include <brood/tours.hpp>

#include "catalog.hpp"
#include "plus_strategy.hpp"
#include "selection/pareto_ranking.hpp"
#include "selection/size_ranking.hpp"

namespace brood::detail {
namespace plus {

void gather(Context& context, std::span<const double> from, std::span<const std::uint32_t> picks,
            std::span<double> to) {
  for_each(context, to.size(), [=] BROOD_HD(std::size_t i) { to[i] = from[picks[i]]; });
}

class MuPlusLambda final : public PlusStrategy {
 public:
  /// With so few parents it is an iterated local search, with a few tries at once.
  [[nodiscard]] std::optional<Recommendation> recommend(const Task& task,
                                                        const Limits& /*limits*/) const override {
    if (!task.space.is(Tours::kName)) return std::nullopt;
    const int cities = task.space.as<Tours>().size;
    return Recommendation{"tours of " + std::to_string(cities) + " cities",
                          {{"population", "2"},
                           {"crossover-rate", "0"},
                           {"mutation-rate", "1"},
                           {"kicks", std::to_string(std::min(cities, 2000))}}};
  }

 private:
  void assign_merit(std::span<double> merit, Step /*step*/) override {
    compute_merit(pool_, merit);
  }
};

class SizePareto final : public PlusStrategy {
 public:
  void setup(Context& context, const Task& task, Assembly& assembly) override {
    PlusStrategy::setup(context, task, assembly);
    by_size_ = SizeRanking(context, pool_.size());
  }

 private:
  void assign_merit(std::span<double> merit, Step /*step*/) override {
    by_size_.assign(pool_, merit);
  }

  SizeRanking by_size_;
};

class Nsga2 final : public PlusStrategy {
 public:
  static constexpr bool kSeveralObjectives = true;

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    PlusStrategy::setup(context, task, assembly);
    pareto_ = ParetoRanking(context, pool_.size(), task.objectives.size());
  }

 private:
  void assign_merit(std::span<double> merit, Step /*step*/) override {
    pareto_.assign(pool_, parents_.size(), merit);
  }

  ParetoRanking pareto_;
};

}  // namespace plus

void PlusStrategy::options(Options& options) {
  options.add("population", size_, "parents that survive a generation").range(1, kMaxPopulation);
  options.add("offspring", offspring_, "children in a generation; as many if not given")
      .range(1, kMaxPopulation);
  options.add("selection", selection_name_, "how parents are chosen");
  breeder_.options(options);
}

void PlusStrategy::setup(Context& context, const Task& task, Assembly& assembly) {
  // Truncation of the survivors already gives strong selection pressure.
  assembly.prefer({{"tournament-size", "2"}});
  const std::size_t offspring = *(offspring_ = offspring_.value_or(size_));
  Layout layout = task.layout();
  selection_ = &assembly.make<Selection>(selection_name_);
  selection_->request(task, layout);
  layout.cohort = 0;  // Survival compares everyone.
  allocate(context, task, layout, size_, offspring);
  breeder_.setup(context, task.space, assembly, offspring);
  selection_->reserve(parents_);
  breeder_.reserve(parents_);
  ranking_ = Ranking(context, pool_.size());
  pool_merit_ = Buffer<double>(context, pool_.size());
  merit_ = Buffer<double>(context, size_);
}

void PlusStrategy::ask(Step step) {
  open_pool(step);
  if (step.generation == 1) return breeder_.initialize(pool_, step);
  selection_->select(parents_, merit_.span(), breeder_.parents(), step.streams("selection"));
  breeder_.breed(parents_, pool_, 0, step);
}

/// Children come first in the pool, so they win ties and the search can drift across a plateau.
void PlusStrategy::tell(Step step) {
  complete_pool(step);
  const std::span merit = pool_merit_.span().first(pool_.size());
  assign_merit(merit, step);
  const auto survivors = ranking_.rank(merit).order.first(size_);
  parents_.gather(0, pool_, survivors);
  plus::gather(pool_.context(), merit, survivors, merit_.span());
}

/// The survivors are stored best first.
std::vector<std::uint32_t> PlusStrategy::ranking() const {
  std::vector<std::uint32_t> order(size_);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void PlusStrategy::save(Archive& archive) const {
  ElitistStrategy::save(archive);
  archive.put("merit", parents_.context(), merit_.span());
}
void PlusStrategy::load(const Archive& archive) {
  ElitistStrategy::load(archive);
  archive.get("merit", parents_.context(), merit_.span());
}

void register_plus_strategies(Registry& registry) {
  registry.strategy<plus::MuPlusLambda>("mu-plus-lambda", "keeps the best of parents and children");
  registry.strategy<plus::Nsga2>("nsga2", "keeps the best Pareto fronts, for several objectives");
  registry.strategy<plus::SizePareto>("size-pareto",
                                      "keeps those that few beat in both fitness and size");
}

}  // namespace brood::detail

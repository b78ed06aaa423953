// Strategies that keep the best of parents and children together. They differ in what "best" is.
#include <numeric>
#include <optional>
#include <string>

#include "breeder.hpp"
#include "catalog.hpp"
#include "elitist_strategy.hpp"
#include "selection/pareto_ranking.hpp"
#include "selection/size_ranking.hpp"

namespace brood::detail {
namespace plus {

void gather(Context& context, std::span<const double> from, std::span<const std::uint32_t> picks,
            std::span<double> to) {
  for_each(context, to.size(), [=] BROOD_HD(std::size_t i) { to[i] = from[picks[i]]; });
}

class PlusStrategy : public ElitistStrategy {
 public:
  void options(Options& options) override {
    options.add("population", size_, "parents that survive a generation").range(1, kMaxPopulation);
    options.add("offspring", offspring_, "children in a generation; as many if not given")
        .range(1, kMaxPopulation);
    options.add("selection", selection_name_, "how parents are chosen");
    breeder_.options(options);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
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

  void ask(Step step) final {
    open_pool(step);
    if (step.generation == 1) return breeder_.initialize(pool_, step);
    selection_->select(parents_, merit_.span(), breeder_.parents(), step.streams("selection"));
    breeder_.breed(parents_, pool_, 0, step);
  }

  /// Children come first in the pool, so they win ties and the search can drift across a plateau.
  void tell(Step step) final {
    complete_pool(step);
    const std::span merit = pool_merit_.span().first(pool_.size());
    assign_merit(merit);
    const auto survivors = ranking_.rank(merit).order.first(size_);
    parents_.gather(0, pool_, survivors);
    gather(pool_.context(), merit, survivors, merit_.span());
  }

  /// The survivors are stored best first.
  [[nodiscard]] std::vector<std::uint32_t> ranking() const final {
    std::vector<std::uint32_t> order(size_);
    std::iota(order.begin(), order.end(), 0);
    return order;
  }

  void save(Archive& archive) const final {
    ElitistStrategy::save(archive);
    archive.put("merit", parents_.context(), merit_.span());
  }
  void load(const Archive& archive) final {
    ElitistStrategy::load(archive);
    archive.get("merit", parents_.context(), merit_.span());
  }

 protected:
  /// Gives each individual of the pool the merit by which it survives.
  virtual void assign_merit(std::span<double> merit) = 0;

 private:
  std::uint32_t size_ = 256;
  std::optional<std::uint32_t> offspring_;
  std::string selection_name_;

  Selection* selection_ = nullptr;
  Breeder breeder_;
  Ranking ranking_;
  Buffer<double> pool_merit_;
  Buffer<double> merit_;
};

class MuPlusLambda final : public PlusStrategy {
  void assign_merit(std::span<double> merit) override { compute_merit(pool_, merit); }
};

class SizePareto final : public PlusStrategy {
 public:
  void setup(Context& context, const Task& task, Assembly& assembly) override {
    PlusStrategy::setup(context, task, assembly);
    by_size_ = SizeRanking(context, pool_.size());
  }

 private:
  void assign_merit(std::span<double> merit) override { by_size_.assign(pool_, merit); }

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
  void assign_merit(std::span<double> merit) override {
    pareto_.assign(pool_, parents_.size(), merit);
  }

  ParetoRanking pareto_;
};

}  // namespace plus

void register_plus_strategies(Registry& registry) {
  registry.strategy<plus::MuPlusLambda>("mu-plus-lambda", "keeps the best of parents and children");
  registry.strategy<plus::Nsga2>("nsga2", "keeps the best Pareto fronts, for several objectives");
  registry.strategy<plus::SizePareto>("size-pareto",
                                      "keeps those that few beat in both fitness and size");
}

}  // namespace brood::detail

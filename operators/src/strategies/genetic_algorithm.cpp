// The generational genetic algorithm: the elite survives, and children replace everyone else.
#include <memory>
#include <string>
#include <utility>

#include <brood/internal/statistics_reducer.hpp>
#include <brood/launch.hpp>

#include "breeder.hpp"
#include "catalog.hpp"
#include "population_setup.hpp"
#include "selection/ranking.hpp"

namespace brood::detail {
namespace {

/// Computes merits and the breeding plan in one launch, since launches bound a small population's
/// speed.
struct Preparation {
  Merits merits;
  std::span<double> merit;
  BreedingPlan plan;

  BROOD_HD void operator()(std::size_t i) const {
    merit[i] = merits[i];
    if (i < plan.children()) plan(i);
  }
};

class GeneticAlgorithm final : public Strategy {
 public:
  void options(Options& options) override {
    options.add("population", size_, "individuals in a generation").range(1, kMaxPopulation);
    options.add("elites", elites_, "the best individuals, which pass on unchanged");
    options.add("selection", selection_name_, "how parents are chosen");
    options.add("parsimony", parsimony_, "fitness that a unit of size costs a parent").at_least(0);
    breeder_.options(options);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    if (elites_ >= size_) {
      throw InputError("--elites (" + std::to_string(elites_) +
                       ") must be less than --population (" + std::to_string(size_) + ")");
    }

    Layout layout = task.layout();
    selection_ = &assembly.make<Selection>(selection_name_);
    selection_->request(task, layout);
    require_room(context, task, layout, size_, 2.0 * size_);
    breeder_.setup(context, task.space, assembly, size_ - elites_);
    parents_ = Population(context, layout, size_);
    children_ = Population(context, layout, size_);
    merit_ = Buffer<double>(context, size_);
    selection_->reserve(parents_);
    breeder_.reserve(parents_);
    if (elites_ == 1) reducer_ = StatisticsReducer(context, size_, parents_.ordering());
    if (elites_ > 1) ranking_ = Ranking(context, size_);
    if (only_launches(selection_) && breeder_.only_launches())
      graph_ = Engine::backend(context).make_graph();
  }

  Population& candidates() override { return children_; }

  void ask(Step step) override {
    if (step.generation == 1) return breeder_.initialize(children_, step);
    breed(step, find_elite());
  }

  bool ask_ahead(Step next, std::span<const std::uint32_t> best) override {
    graph_->run([&] { breed(next, elites_ == 1 ? best : find_elite()); });
    return true;
  }

  void tell(Step /*step*/) override { std::swap(parents_, children_); }

  [[nodiscard]] const Population& population() const override { return parents_; }

  void save(Archive& archive) const override { parents_.save(archive, "population"); }
  void load(const Archive& archive) override { parents_.load(archive, "population"); }

 private:
  void breed(Step step, std::span<const std::uint32_t> elite) {
    // The problem scores the elite again, so a lucky score does not keep its place.
    children_.gather(0, parents_, elite);
    for_each(parents_.context(), size_,
             Preparation{{parents_, parsimony_}, merit_.span(), breeder_.plan(step)});
    selection_->select(parents_, merit_.span(), breeder_.parents(), step.streams("selection"));
    breeder_.follow_plan(parents_, children_, elites_, step);
  }

  /// By fitness alone: with parsimony counted, the best could be lost.
  std::span<const std::uint32_t> find_elite() {
    if (elites_ == 0) return {};
    if (elites_ == 1) {  // The usual case, and far cheaper than a sort.
      reducer_.run(parents_);
      return reducer_.best();
    }
    compute_merit(parents_, merit_.span());
    return ranking_.rank(merit_.span()).order.first(elites_);
  }

  std::uint32_t size_ = 1024;
  std::uint32_t elites_ = 1;
  std::string selection_name_;
  double parsimony_ = 0;

  Selection* selection_ = nullptr;
  Breeder breeder_;
  Population parents_;
  Population children_;
  Buffer<double> merit_;
  StatisticsReducer reducer_;
  Ranking ranking_;
  std::unique_ptr<LaunchGraph> graph_ = std::make_unique<LaunchGraph>();
};

}  // namespace

void register_genetic_algorithm(Registry& registry) {
  registry.strategy<GeneticAlgorithm>("ga", "generational genetic algorithm with elitism");
}

}  // namespace brood::detail

// Strategies for individuals that learn. Each keeps its slot, so state is stored once and only a
// replaced individual's is copied.
#include <algorithm>
#include <cmath>
#include <string>

#include <brood/internal/row_copies.hpp>

#include "breeder.hpp"
#include "catalog.hpp"
#include "population_setup.hpp"
#include "selection/ranking.hpp"

namespace brood::detail {
namespace training {

class InPlace : public Strategy {
 public:
  explicit InPlace(std::uint32_t size) : size_(size) {}

  void options(Options& options) override {
    options.add("population", size_, "individuals in a generation").range(1, kMaxPopulation);
  }

  void setup(Context& context, const Task& task, Assembly& /*assembly*/) override {
    require_room(context, task, task.layout(), size_, size_);
    individuals_ = Population(context, task.layout(), size_);
  }

  Population& candidates() final { return individuals_; }
  [[nodiscard]] const Population& population() const final { return individuals_; }

  void save(Archive& archive) const override { individuals_.save(archive, "population"); }
  void load(const Archive& archive) override { individuals_.load(archive, "population"); }

 protected:
  std::uint32_t size_;
  Population individuals_;
};

class Independent final : public InPlace {
 public:
  Independent() : InPlace(1) {}

  void options(Options& options) override {
    InPlace::options(options);
    options.add("initialization", initialization_name_, "how the first generation is drawn");
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    InPlace::setup(context, task, assembly);
    initialization_ = &assembly.make<Initialization>(initialization_name_, task.space);
    initialization_->setup(task.space);
  }

  void ask(Step step) override {
    if (step.generation == 1)
      initialization_->initialize(individuals_, step.streams("initialization"));
  }
  void tell(Step /*step*/) override {}

 private:
  std::string initialization_name_;
  Initialization* initialization_ = nullptr;
};

void pick_among(Context& context, std::span<const std::uint32_t> best,
                std::span<std::uint32_t> picks, Streams streams) {
  for_each(context, picks.size(), [=] BROOD_HD(std::size_t i) {
    picks[i] = best[streams[i].below(static_cast<std::uint32_t>(best.size()))];
  });
}

/// Jaderberg and others, 2017, with truncation.
class PopulationBasedTraining final : public InPlace {
 public:
  PopulationBasedTraining() : InPlace(64) {}

  void options(Options& options) override {
    InPlace::options(options);
    options.add("replace-share", share_, "the worst part, which children of the best part replace")
        .range(0, 0.5);
    breeder_.options(options);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    InPlace::setup(context, task, assembly);
    const auto replaced =
        std::min(static_cast<std::uint32_t>(std::ceil(share_ * size_)), size_ / 2);
    breeder_.setup(context, task.space, assembly, replaced);
    breeder_.reserve(individuals_);
    children_ = Population(context, {.space = task.space}, replaced);
    merit_ = Buffer<double>(context, size_);
    ranking_ = Ranking(context, size_);
  }

  /// It changes neither the parents nor their merit, so it can be repeated after a resume.
  void ask(Step step) override {
    if (step.generation == 1) return breeder_.initialize(individuals_, step);
    const std::size_t count = children_.size();
    if (count == 0) return;
    Context& context = individuals_.context();
    const std::span<const std::uint32_t> order = ranking_.rank(merit_.span()).order;
    pick_among(context, order.first(count), breeder_.parents(), step.streams("selection"));
    breeder_.breed(individuals_, children_, 0, step);

    RowCopies genomes(context, count, order.last(count), {});
    genomes.add(individuals_.genomes<std::byte>(), children_.genomes<std::byte>());
    genomes.launch();
    RowCopies state(context, count, order.last(count), breeder_.parents().first(count));
    for (std::size_t i = 0; i < individuals_.layout().state.size(); ++i) {
      const Rows<std::byte> column = individuals_.state<std::byte>(i);
      state.add(column, individuals_.layout().state[i].inherited ? column : Rows<std::byte>());
    }
    state.launch();
  }

  void tell(Step /*step*/) override { compute_merit(individuals_, merit_.span()); }
  void admitted() override { tell({}); }

  void save(Archive& archive) const override {
    InPlace::save(archive);
    archive.put("merit", individuals_.context(), merit_.span());
  }
  void load(const Archive& archive) override {
    InPlace::load(archive);
    archive.get("merit", individuals_.context(), merit_.span());
  }

 private:
  double share_ = 0.25;

  Breeder breeder_;
  /// Their genomes only.
  Population children_;
  Buffer<double> merit_;
  Ranking ranking_;
};

}  // namespace training

void register_training_strategies(Registry& registry) {
  registry.strategy<training::Independent>(
      "independent", "scores the same individuals again and again, for those that learn");
  registry.strategy<training::PopulationBasedTraining>(
      "pbt", "population-based training: the worst take over the state of the best");
}

}  // namespace brood::detail

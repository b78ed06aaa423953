// Small groups that search apart. In each, the best replace the rest and all are mutated, with no
// elite, so that a mutation that anneals can leave a local optimum. A deme that stalls starts anew.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <brood/launch.hpp>

#include "breeder.hpp"
#include "catalog.hpp"
#include "population_setup.hpp"

namespace brood::detail {
namespace demes {

/// What a deme has reached. Its layout is that of a checkpoint.
struct Record {
  double merit = kNoMerit;
  std::uint64_t founded = 1;
  /// The generation that reached that merit.
  std::uint64_t reached = 1;
};

class Demes final : public Strategy {
 public:
  void options(Options& options) override {
    options.add("population", size_, "individuals in a generation").range(1, kMaxPopulation);
    options.add("deme-size", deme_size_, "individuals that compete with each other")
        .range(1, kMaxPopulation);
    options.add("deme-survivors", survivors_, "the best part of a deme, which breeds").range(0, 1);
    options
        .add("deme-patience", patience_,
             "a deme stalls after this many generations, and as many as its record took")
        .at_least(1);
    breeder_.options(options);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    records_.resize(ceil_div(size_, deme_size_));
    require_room(context, task, task.layout(), size_, 3.0 * size_ + 3.0 * count());
    breeder_.setup(context, task.space, assembly, size_);
    parents_ = Population(context, task.layout(), size_);
    children_ = Population(context, task.layout(), size_);
    founders_ = Population(context, task.layout(), count());
    pool_ = Population(context, task.layout(), size_ + count() + 1);
    best_ = Population(context, task.layout(), 1);
    places_ = Buffer<std::uint32_t>(context, size_);
    breeder_.reserve(pool_);
  }

  Population& candidates() override { return children_; }
  [[nodiscard]] const Population& population() const override { return parents_; }

  void ask(Step step) override {
    if (step.generation > 1) return breed(step);
    breeder_.initialize(founders_, step);
    std::vector<std::uint32_t> demes(size_);
    for (std::uint32_t i = 0; i < size_; ++i) demes[i] = i / deme_size_;
    places_.upload(demes);
    children_.gather(0, founders_, places_.span());
  }

  void tell(Step step) override {
    const std::vector<bool> stalled = stalled_before(step.generation);
    std::swap(parents_, children_);
    const std::vector<Quality> qualities = parents_.qualities();
    std::optional<std::uint32_t> best;
    for (std::uint32_t i = 0; i < size_; ++i) {
      Record& record = records_[i / deme_size_];
      if (i % deme_size_ == 0 && stalled[i / deme_size_])
        record = {kNoMerit, step.generation, step.generation};
      if (qualities[i].merit > record.merit)
        record = {qualities[i].merit, record.founded, step.generation};
      if (qualities[i].merit <= best_merit_) continue;
      best_merit_ = qualities[i].merit;
      best = i;
    }
    if (!best) return;
    copy(parents_.context(), places_.span().first(1), std::span(&*best, 1));
    best_.gather(0, parents_, places_.span().first(1));
  }

  void save(Archive& archive) const override {
    parents_.save(archive, "population");
    best_.save(archive, "demes.best");
    archive.put("demes.best_merit", best_merit_);
    archive.put("demes.records", std::span(records_));
  }
  void load(const Archive& archive) override {
    parents_.load(archive, "population");
    best_.load(archive, "demes.best");
    best_merit_ = archive.get<double>("demes.best_merit");
    const auto records = archive.array<Record>("demes.records");
    require(records.size() == records_.size(), "the checkpoint has another number of demes");
    records_.assign(records.begin(), records.end());
  }

 private:
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(records_.size()); }

  /// Of several demes, the one with the best record goes on.
  [[nodiscard]] std::vector<bool> stalled_before(std::uint64_t generation) const {
    const Record& leader = *std::ranges::max_element(records_, {}, &Record::merit);
    std::vector<bool> stalled;
    stalled.reserve(count());
    for (const Record& record : records_) {
      stalled.push_back((count() == 1 || &record != &leader) &&
                        generation - record.reached > patience_ + record.reached - record.founded);
    }
    return stalled;
  }

  /// The mothers are a deme's survivors. If it has stalled, they are crossed with the best
  /// individual so far, or else give way to a new founder.
  void breed(Step step) {
    BreedingPlan plan = breeder_.plan(step);
    const double crossover_rate = std::exchange(plan.crossover_rate, 0);
    const std::vector<bool> stalled = stalled_before(step.generation);
    const std::vector<Quality> qualities = parents_.qualities();
    std::vector<std::uint32_t> picks(std::size_t{2} * size_, size_ + count());
    std::vector<std::uint8_t> crossed(size_);
    bool founds = false;
    for (std::uint32_t deme = 0; deme < count(); ++deme) {
      const std::uint32_t first = deme * deme_size_;
      const std::span mothers =
          std::span(picks).subspan(first, std::min(deme_size_, size_ - first));
      Rng rng = step.streams("demes")[deme];
      choose(mothers, first, qualities, rng);
      if (!stalled[deme]) continue;
      if (best_merit_ != kNoMerit && rng.chance(crossover_rate)) {
        std::ranges::fill(std::span(crossed).subspan(first, mothers.size()), 1);
      } else {
        std::ranges::fill(mothers, size_ + deme);
        founds = true;
      }
    }

    Context& context = pool_.context();
    if (founds) breeder_.initialize(founders_, step);
    pool_.copy(0, parents_);
    pool_.copy(size_, founders_);
    pool_.copy(size_ + count(), best_);
    copy(context, breeder_.parents(), picks);
    for_each(context, size_, plan);
    copy(context, plan.flags[0], crossed);
    breeder_.follow_plan(pool_, children_, 0, step);
  }

  /// Ties go by chance, so that equal lines drift.
  void choose(std::span<std::uint32_t> mothers, std::uint32_t first,
              std::span<const Quality> qualities, Rng& rng) const {
    for (std::uint32_t i = 0; i < mothers.size(); ++i) {
      mothers[i] = first + i;
      std::swap(mothers[i], mothers[rng.below(i + 1)]);
    }
    std::ranges::stable_sort(mothers,
                             [&](auto a, auto b) { return qualities[a].beats(qualities[b]); });
    const auto kept = std::max<std::size_t>(
        static_cast<std::size_t>(std::lround(survivors_ * static_cast<double>(mothers.size()))), 1);
    for (std::size_t i = kept; i < mothers.size(); ++i) mothers[i] = mothers[i % kept];
  }

  std::uint32_t size_ = 1024;
  std::uint32_t deme_size_ = 64;
  double survivors_ = 0.15;
  std::uint64_t patience_ = 20;

  Breeder breeder_{1};
  Population parents_;
  Population children_;
  Population founders_;
  /// The parents, a founder for each deme, and the best.
  Population pool_;
  Population best_;
  double best_merit_ = kNoMerit;
  std::vector<Record> records_;
  Buffer<std::uint32_t> places_;
};

}  // namespace demes

void register_demes(Registry& registry) {
  registry.strategy<demes::Demes>("demes",
                                  "small groups with no elite, which restart when they stall");
}

}  // namespace brood::detail

// SMS-EMOA (Beume, Naujoks and Emmerich, 2007), with several children at a time. Its answer is an
// archive, so that the population can be small enough to converge soon.
#include <algorithm>
#include <string>

#include <brood/internal/dominance.hpp>

#include "catalog.hpp"
#include "plus_strategy.hpp"
#include "selection/hypervolume_selection.hpp"

namespace brood::detail {
namespace {

class SmsEmoa final : public PlusStrategy {
 public:
  static constexpr bool kSeveralObjectives = true;

  SmsEmoa() : PlusStrategy(100, 1) {}

  void options(Options& options) override {
    PlusStrategy::options(options);
    options.add("front-size", front_size_, "the most points of the answer").range(1, kMaxSize);
  }

  [[nodiscard]] std::optional<Recommendation> recommend(const Task& task,
                                                        const Limits& limits) const override {
    if (task.objectives.size() == 1 || !task.state.empty() || parents() > kMaxSize / 5)
      return std::nullopt;
    const std::uint64_t size =
        std::clamp<std::uint64_t>(limits.max_evaluations.value_or(~0ULL) / 16, 8, 100);
    return Recommendation{std::to_string(task.objectives.size()) + " objectives",
                          {{"population", std::to_string(size)}}};
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    PlusStrategy::setup(context, task, assembly);
    require(pool_.size() <= 2 * kMaxSize,
            "sms-emoa takes up to 10,000 parents and children; choose nsga2");
    noisy_ = task.noisy;
    archive_ = Population(context, parents_.layout(), 0);
  }

  [[nodiscard]] Population front() const override {
    return noisy_ ? Strategy::front() : thinned(joined(parents_, parents_.size()), Rng(0));
  }

  void save(Archive& archive) const override {
    PlusStrategy::save(archive);
    archive_.save(archive, "front");
  }

  void load(const Archive& archive) override {
    PlusStrategy::load(archive);
    archive_ =
        Population(parents_.context(), parents_.layout(), Population::saved_size(archive, "front"));
    archive_.load(archive, "front");
  }

 private:
  static constexpr std::uint32_t kMaxSize = 5000;

  void assign_merit(std::span<double> merit, Step step) override {
    Rng rng = step.streams("directions")[0];
    copy(pool_.context(), merit, hypervolume_merits(pool_, parents_.size(), rng));
    // A noisy score must not outlast its generation.
    if (noisy_) return;
    archive_ = joined(pool_, demand(step.generation));
    if (archive_.size() > 2 * front_size_) archive_ = thinned(archive_, rng);
  }

  /// The archive, and the first `count` of `more`.
  [[nodiscard]] Population joined(const Population& more, std::size_t count) const {
    Population both(more.context(), more.layout(), archive_.size() + more.size());
    if (archive_.size() > 0) both.copy(0, archive_);
    both.copy(archive_.size(), more);
    both.resize(archive_.size() + count);
    more.context().synchronize();
    return both;
  }

  /// Those that none dominates, as many as the answer may have.
  [[nodiscard]] Population thinned(const Population& all, Rng rng) const {
    Population front = pareto_front(all);
    if (front.size() <= front_size_) return front;
    const std::vector<double> merits = hypervolume_merits(front, front_size_, rng);
    std::vector<std::uint32_t> kept;
    for (std::uint32_t i = 0; i < merits.size(); ++i) {
      if (merits[i] == 0) kept.push_back(i);
    }
    Population fewer(all.context(), all.layout(), kept.size());
    fewer.gather(0, front, Buffer<std::uint32_t>(all.context(), kept).span());
    return fewer;
  }

  std::size_t front_size_ = 500;
  bool noisy_ = false;
  /// It has the front of all children so far, thinned, and the latest children whatever they are.
  Population archive_;
};

}  // namespace

void register_sms_emoa(Registry& registry) {
  registry.strategy<SmsEmoa>("sms-emoa",
                             "keeps those that add the most hypervolume, for several objectives");
}

}  // namespace brood::detail

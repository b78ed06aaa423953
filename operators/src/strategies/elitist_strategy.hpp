#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/strategy.hpp>

#include "population_setup.hpp"

namespace brood::detail {

/// The base of strategies in which children compete with their parents for a place. Where fitness
/// is noisy the parents are scored again beside them, so that a lucky score does not last.
class ElitistStrategy : public Strategy {
 public:
  Population& candidates() final { return pool_; }
  [[nodiscard]] std::size_t demand(std::uint64_t generation) const final {
    if (generation == 1) return parents_.size();
    return children_ + (noisy_ ? parents_.size() : 0);
  }
  [[nodiscard]] const Population& population() const final { return parents_; }

  void save(Archive& archive) const override { parents_.save(archive, "population"); }
  void load(const Archive& archive) override { parents_.load(archive, "population"); }

 protected:
  void allocate(Context& context, const Task& task, const Layout& layout, std::size_t parents,
                std::size_t children) {
    require_room(context, task, layout, parents,
                 2.0 * static_cast<double>(parents) + static_cast<double>(children));
    noisy_ = task.noisy;
    children_ = children;
    parents_ = Population(context, layout, parents);
    pool_ = Population(context, layout, parents + children);
  }

  /// Sizes the pool for ask(). The first generation fills it; later children go at its start.
  void open_pool(Step step) {
    pool_.resize(demand(step.generation));
    if (step.generation > 1 && noisy_) pool_.copy(children_, parents_);
  }

  /// For tell(): puts the parents after the children, if they are not there yet.
  void complete_pool(Step step) {
    if (step.generation == 1 || noisy_) return;
    pool_.resize(children_ + parents_.size());
    pool_.copy(children_, parents_);
  }

  Population parents_;
  Population pool_;

 private:
  bool noisy_ = false;
  std::size_t children_ = 0;
};

}  // namespace brood::detail

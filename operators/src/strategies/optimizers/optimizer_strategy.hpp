#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <brood/strategy.hpp>

#include "encoding.hpp"

namespace brood::detail {

/// The base of strategies that an Optimizer drives. A generation is what that asks for, or as much
/// of it as the budget has left. The population is that and, unless fitness is noisy, the best so
/// far.
class OptimizerStrategy : public Strategy {
 public:
  using Space = Reals;

  void allow(std::optional<std::uint64_t> evaluations) override { allowed_ = evaluations; }
  void setup(Context& context, const Task& task, Assembly& assembly) override;
  Population& candidates() final { return candidates_.individuals; }
  [[nodiscard]] std::size_t demand(std::uint64_t generation) const final;
  void ask(Step step) final;
  /// The starts are a generation of their own.
  void start_from(const Population& /*starts*/, Step /*step*/) final {}
  const Population* upcoming() final;
  void tell(Step step) final;
  [[nodiscard]] bool converged() const final { return optimizer_->converged(); }
  [[nodiscard]] const Population& population() const final { return population_.individuals; }
  void admitted() final;
  void save(Archive& archive) const final;
  void load(const Archive& archive) final;

 protected:
  /// `domain` outlives the optimiser. `budget` is empty where there is no limit on evaluations.
  virtual std::unique_ptr<Optimizer> make_optimizer(const Task& task, const Domain& domain,
                                                    std::optional<std::uint64_t> budget) = 0;

 private:
  /// A population whose size changes, with a copy of its values on the host.
  struct Mirrored {
    Population individuals;
    std::size_t capacity = 0;
    std::vector<double> genomes;
    std::vector<double> fitness;

    void resize(std::size_t size);
  };

  /// Makes `to` the queue's points from `first` on.
  void show(std::size_t first, std::size_t count, Mirrored& to) const;
  [[nodiscard]] std::size_t within_budget(std::size_t count) const;
  void keep_population();
  Rng next_rng(Step step);

  std::optional<std::uint64_t> allowed_;
  std::unique_ptr<const Encoding> encoding_;
  std::unique_ptr<Optimizer> optimizer_;
  /// Until they are scored.
  std::vector<std::vector<std::byte>> starts_;
  /// The points that were asked for and not yet told, of which the first are scored.
  std::vector<Trial> queue_;
  std::size_t scored_ = 0;
  /// Random numbers follow this, so that they do not depend on where a budget cut a generation.
  std::uint64_t calls_ = 0;
  Mirrored candidates_;
  Mirrored upcoming_;
  Mirrored population_;
  bool has_population_ = false;
};

}  // namespace brood::detail

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "breeder.hpp"
#include "elitist_strategy.hpp"
#include "selection/ranking.hpp"

namespace brood::detail {

/// The base of strategies that keep the best of parents and children together. They differ in what
/// "best" is.
class PlusStrategy : public ElitistStrategy {
 public:
  void options(Options& options) override;
  void setup(Context& context, const Task& task, Assembly& assembly) override;
  void ask(Step step) final;
  void tell(Step step) final;
  [[nodiscard]] std::vector<std::uint32_t> ranking() const final;
  void save(Archive& archive) const override;
  void load(const Archive& archive) override;

 protected:
  PlusStrategy() = default;
  PlusStrategy(std::uint32_t size, double mutation_rate) : size_(size), breeder_(mutation_rate) {}

  [[nodiscard]] std::size_t parents() const { return size_; }
  /// Gives each individual of the pool the merit by which it survives.
  virtual void assign_merit(std::span<double> merit, Step step) = 0;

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

}  // namespace brood::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <brood/registry.hpp>

namespace brood::detail {

/// The operators that write a strategy's genomes, and how often each is used.
class Breeder {
 public:
  void options(Options& options);
  /// Takes the operators from `assembly`, and allocates for `children` at a time.
  void setup(Context& context, const Space& space, Assembly& assembly, std::size_t children);

  void reserve(const Population& parents, Direction direction) {
    crossover_->reserve(parents, direction);
  }

  void initialize(Population& population, Step step);

  /// For the caller to fill before breed(): a mother for each child, then a father for each.
  std::span<std::uint32_t> parents() { return parents_.span(); }
  /// Writes the children into `to`, from individual `first` on.
  void breed(const Population& from, Population& to, std::size_t first, Step step);

  /// Decides for each child whether it is crossed, and which mutation it gets.
  void plan(Context& context, Step step);

 private:
  std::string initialization_name_;
  std::string crossover_name_;
  std::vector<std::string> mutation_names_;
  double crossover_rate_ = 0.9;
  double mutation_rate_ = 0.3;
  std::string variation_ = "both";

  Initialization* initialization_ = nullptr;
  Crossover* crossover_ = nullptr;
  std::vector<Mutation*> mutations_;
  /// The mutations' weights, summed up to each, as shares of the total.
  Buffer<double> shares_;
  Buffer<std::uint32_t> parents_;
  /// A flag for each child: a row for the crossover, then one for each mutation.
  Buffer<std::uint8_t> plan_;
};

}  // namespace brood::detail

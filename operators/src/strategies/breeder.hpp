#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <brood/registry.hpp>

namespace brood::detail {

inline bool only_launches(const Component* component) {
  return dynamic_cast<const OnlyLaunches*>(component) != nullptr;
}

/// Decides for each child whether it is crossed, and which mutation it gets.
struct BreedingPlan {
  /// A flag for each child: a row for the crossover, then one for each mutation.
  Rows<std::uint8_t> flags;
  /// The mutations' cumulative probabilities.
  std::span<const double> shares;
  Streams streams;
  double crossover_rate;
  double mutation_rate;
  bool either;

  [[nodiscard]] BROOD_HD std::size_t children() const { return flags.width; }

  BROOD_HD void operator()(std::size_t child) const {
    Rng rng = streams[child];
    const double lot = rng.uniform();
    const bool crossed = lot < crossover_rate;
    const bool mutated =
        either ? !crossed && lot < crossover_rate + mutation_rate : rng.chance(mutation_rate);
    flags[0][child] = crossed ? 1 : 0;
    const double which = rng.uniform();
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const bool drawn = which < shares[k] && (k == 0 || which >= shares[k - 1]);
      flags[1 + k][child] = mutated && drawn ? 1 : 0;
    }
  }
};

/// The operators that write a strategy's genomes, and how often each is used.
class Breeder {
 public:
  explicit Breeder(double mutation_rate = 0.3) : mutation_rate_(mutation_rate) {}
  void options(Options& options);
  /// Takes the operators from `assembly`, and allocates for `children` at a time.
  void setup(Context& context, const Space& space, Assembly& assembly, std::size_t children);

  void reserve(const Population& parents) { crossover_->reserve(parents); }

  /// Whether breed() may run in a LaunchGraph. A user's class may wait for the device.
  [[nodiscard]] bool only_launches() const;

  void initialize(Population& population, Step step);

  /// For the caller to fill before breed(): a mother for each child, then a father for each.
  std::span<std::uint32_t> parents() { return parents_.span(); }
  /// Writes the children into `to`, from individual `first` on.
  void breed(const Population& from, Population& to, std::size_t first, Step step);

  /// The two halves of breed(), so that a caller can fuse the first into a kernel of its own.
  BreedingPlan plan(Step step);
  void follow_plan(const Population& from, Population& to, std::size_t first, Step step);

 private:
  std::string initialization_name_;
  std::string crossover_name_;
  std::vector<std::string> mutation_names_;
  double crossover_rate_ = 0.9;
  double mutation_rate_;
  std::string variation_ = "both";

  Initialization* initialization_ = nullptr;
  Crossover* crossover_ = nullptr;
  std::vector<Mutation*> mutations_;
  Buffer<double> shares_;
  Buffer<std::uint32_t> parents_;
  Buffer<std::uint8_t> plan_;
};

}  // namespace brood::detail

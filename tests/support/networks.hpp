// Random networks, and the plain reference that every schedule is held to.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <brood/evaluators/neural.hpp>
#include <brood/rng.hpp>

namespace brood::test {

using Words = std::vector<std::uint32_t>;

/// `count` genomes end to end, whose sums are of the order of 1 where weights are floats.
Words random_networks(const Networks& space, std::size_t count, std::uint64_t seed = 1);

/// Numbers from -2 to 2.
std::vector<float> random_inputs(std::size_t count, std::uint64_t seed = 1);

/// A graph of up to six layers with odd widths and every kind of value, weight and link.
std::string random_description(Rng rng);

/// Takes one weight at a time, in doubles, with the C library's functions.
class ReferenceNetwork {
 public:
  ReferenceNetwork(const Networks& space, std::span<const std::uint32_t> genome);

  std::vector<double> step(std::span<const float> inputs);
  /// Whether a sum so far was so near a threshold that rounding may have decided a bit.
  [[nodiscard]] bool on_edge() const { return on_edge_; }

 private:
  const Networks* space_;
  std::span<const std::uint32_t> genome_;
  std::vector<std::vector<double>> values_;
  bool on_edge_ = false;
};

}  // namespace brood::test

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/detail/network_plan.hpp>
#include <brood/detail/simd.hpp>

namespace brood::detail {

/// kTileLanes networks that a CPU thread steps together, a vector lane each.
class NetworkTile {
 public:
  template <class T>
  struct alignas(64) Row {
    T lanes[kTileLanes];
  };

  /// With `shared`, all lanes run the network that was loaded last, and read it where it is.
  NetworkTile(const NetworkPlan& plan, bool shared);

  /// Starts a sequence in one lane.
  void load(std::uint32_t lane, std::span<const std::uint32_t> genome);

  /// Steps at least the lanes whose bit is set in `live`. Each array has a row for each neuron.
  void step(std::uint32_t live, const Row<float>* inputs, Row<float>* outputs);
  /// The same on the words of an input layer that is computed already.
  void step(std::uint32_t live, std::span<const std::uint32_t> input_words, Row<float>* outputs);

 private:
  template <class Lanes>
  void step_lanes(std::uint32_t lane, const Row<float>* inputs, Row<float>* outputs);

  const NetworkPlan* plan_;
  Simd simd_ = usable_simd();
  const std::uint32_t* genome_ = nullptr;
  /// Empty if the lanes share a genome.
  std::vector<Row<std::uint32_t>> weights_;
  std::vector<Row<std::uint32_t>> values_;
};

}  // namespace brood::detail

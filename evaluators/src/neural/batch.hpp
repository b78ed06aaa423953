#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/buffer.hpp>
#include <brood/detail/network_plan.hpp>

namespace brood::detail {

/// One call of the evaluator, checked. A tile is kTileLanes sequences.
struct NetworkBatch {
  Rows<const std::uint32_t> genomes;
  /// The input layer's words: a row for each step of each tile.
  Rows<const std::uint32_t> input_words;
  /// A row for each case of each network.
  Rows<float> outputs;
  std::size_t sequences;
  std::size_t steps;

  [[nodiscard]] constexpr std::size_t tiles() const {
    return ceil_div<std::size_t>(sequences, kTileLanes);
  }
  [[nodiscard]] constexpr std::span<float> output(std::size_t network, std::size_t sequence,
                                                  std::size_t step) const {
    return outputs[(network * sequences + sequence) * steps + step];
  }
};

void run_on_cpu(Context& context, const NetworkPlan& plan, const NetworkBatch& batch);
/// `spill` grows to hold the values of networks that are too wide for shared memory.
void run_on_gpu(Context& context, const NetworkPlan& plan, const NetworkBatch& batch,
                Buffer<std::uint32_t>& spill);

}  // namespace brood::detail

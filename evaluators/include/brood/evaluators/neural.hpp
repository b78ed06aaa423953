// Runs batches of neural networks of one shape on many cases at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <brood/buffer.hpp>
#include <brood/networks.hpp>

namespace brood {

/// The space that a text such as "4-16:tanh-2" describes; docs/networks.md has the grammar. Unless
/// they are 0, the network must have these `inputs` and `outputs`, and may call those layers "in"
/// and "out" without a width. Throws InputError.
Networks parse_network(std::string_view description, std::uint32_t inputs = 0,
                       std::uint32_t outputs = 0);

/// As a description spells them.
std::string_view to_string(Activation activation);
std::string_view to_string(Weights weights);

/// Every device gives the same bits.
class NetworkEvaluator {
 public:
  NetworkEvaluator(Context& context, const Networks& space);
  NetworkEvaluator(NetworkEvaluator&& other) noexcept;
  NetworkEvaluator& operator=(NetworkEvaluator&& other) noexcept;
  NetworkEvaluator(const NetworkEvaluator&) = delete;
  NetworkEvaluator& operator=(const NetworkEvaluator&) = delete;
  ~NetworkEvaluator();

  /// Runs each of `genomes`, which must pass the space's check(), on each case. `inputs` has a row
  /// for each case, and `outputs` gets, network after network, a row for each case. For a recurrent
  /// network, each run of `steps` cases is a sequence. Each array may be in host or device memory.
  /// If the outputs are in a GPU's, the call returns before the work is done.
  void evaluate(std::span<const std::uint32_t> genomes, std::span<const float> inputs,
                std::span<float> outputs, std::size_t steps = 1);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood

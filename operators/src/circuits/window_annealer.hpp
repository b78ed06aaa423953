#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "annealer.hpp"

namespace brood::detail {

/// Anneals circuits of any size: the host cuts each into windows, all of which walk at once.
class WindowAnnealer {
 public:
  WindowAnnealer(Context& context, const Circuits& space, std::uint32_t window_inputs,
                 Cooling cooling);

  /// Changes the `chosen` rows of `genomes`, which are on the device. Row i draws from
  /// `streams[i]`.
  void anneal(Rows<Circuits::Gene> genomes, std::span<const std::uint32_t> chosen, Streams streams);
  [[nodiscard]] double moves() const { return annealer_.moves(); }

 private:
  struct Job;
  void prepare(Job& job, Rng rng) const;
  void finish(Job& job) const;

  Context* context_;
  Circuits space_;
  std::uint32_t window_inputs_;
  Annealer annealer_;
  Buffer<std::uint32_t> words_;
};

}  // namespace brood::detail

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <brood/detail/environment.hpp>
#include <brood/detail/monte_carlo_adapter.hpp>

#include "grid_map.hpp"

namespace brood::detail {

/// An environment on a map. It has no observations, so only a table can learn it.
class GridWorld : public Environment {
 public:
  void options(Options& options) override;
  Traits setup(Context& context) final;
  void play(Context& context, const Rollouts& rollouts) final;
  std::unique_ptr<MonteCarloKernels> monte_carlo() final;

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const GridMap& map() const { return map_; }

 protected:
  /// What holds on any map, unless the user says otherwise.
  struct Rules {
    bool slippery = false;
    /// Follows from the map if not given.
    std::optional<int> max_steps{};
    /// Whether a map must have cliffs or must have none, since they decide its rewards.
    std::optional<bool> cliffs{};
  };

  GridWorld() = default;
  explicit GridWorld(const Rules& rules) : rules_(rules) {}

  [[nodiscard]] virtual GridMap make_map() const = 0;

 private:
  Rules rules_;
  GridMap map_;
  std::optional<bool> slippery_;
  std::optional<int> max_steps_;
  std::optional<Data> data_;
  Grid grid_;
};

/// Exists only in a build with CUDA.
AsyncKernels<Grid> grid_async_kernels();

}  // namespace brood::detail

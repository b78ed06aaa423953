#include "grid_world.hpp"

#include <algorithm>

#include <brood/environment.hpp>

#include "catalog.hpp"

namespace brood::detail {
namespace {

constexpr int kMaxGridSteps = 1'000'000;

class MappedWorld : public GridWorld {
 public:
  /// Without usual `rows`, the user must give a map.
  MappedWorld(const char* rows, const Rules& rules) : GridWorld(rules), rows_(rows) {}

  void options(Options& options) override {
    options.add("map", file_, "a file of S, F, H, G, C and W, in place of the usual map");
    GridWorld::options(options);
  }

 private:
  [[nodiscard]] GridMap make_map() const override {
    if (file_) return read_map(*file_);
    require(rows_ != nullptr, "this environment needs a --map");
    return parse_map(rows_, {});
  }

  const char* rows_;
  std::optional<Source> file_;
};

struct FrozenLake final : MappedWorld {
  FrozenLake() : MappedWorld("SFFF\nFHFH\nFFFH\nHFFG", {true, 100, false}) {}
};

struct FrozenLake8x8 final : MappedWorld {
  FrozenLake8x8()
      : MappedWorld(
            "SFFFFFFF\nFFFFFFFF\nFFFHFFFF\nFFFFFHFF\nFFFHFFFF\nFHHFFFHF\nFHFFHFHF\nFFFHFFFG",
            {true, 200, false}) {}
};

struct CliffWalking final : MappedWorld {
  CliffWalking()
      : MappedWorld("FFFFFFFFFFFF\nFFFFFFFFFFFF\nFFFFFFFFFFFF\nSCCCCCCCCCCG", {.cliffs = true}) {}
};

struct OwnGrid final : MappedWorld {
  OwnGrid() : MappedWorld(nullptr, {}) {}
};

class GridMaze final : public GridWorld {
 public:
  void options(Options& options) override {
    options.add("maze-size", side_, "cells along a side, an odd number").range(3, kMaxMapSide - 1);
    options.add("maze-seed", seed_, "decides where the walls are");
    GridWorld::options(options);
  }

 private:
  [[nodiscard]] GridMap make_map() const override {
    require(side_ % 2 == 1, "--maze-size must be odd");
    return generate_maze(side_, Step{seed_}.streams("maze")[0]);
  }

  int side_ = 15;
  std::uint64_t seed_ = 1;
};

/// The default step limit: the number of cells, clamped to 200 to 4,096, or more if the goal is
/// further.
int steps_for(const GridMap& map, bool slippery) {
  // On open ice, a walker gains a cell in about three steps.
  const int needed = std::min(map.longest_way * (slippery ? 6 : 1), kMaxGridSteps);
  return std::max(std::clamp(static_cast<int>(map.cells.size()), 200, 4096), needed);
}

}  // namespace

void GridWorld::options(Options& options) {
  options.add("slippery", slippery_, "two steps in three go sideways; true in FrozenLake");
  options
      .add("max-steps", max_steps_,
           "after which an episode is cut off; if not given, Gymnasium's, or enough for the map")
      .range(1, kMaxGridSteps);
}

Environment::Traits GridWorld::setup(Context& context) {
  GridMap map = map_ = make_map();
  const bool has_cliffs = map.has_cliffs();
  // A run's config sets both rules, so there the environment's name does not matter.
  if (rules_.cliffs.value_or(has_cliffs) != has_cliffs && !(slippery_ && max_steps_)) {
    throw InputError(
        has_cliffs
            ? "FrozenLake has no cliffs; use this map with --env CliffWalking-v1, or without --env"
            : "CliffWalking needs a cliff, C; use this map with --env FrozenLake-v1, or without "
              "--env");
  }
  slippery_ = slippery_.value_or(rules_.slippery);
  max_steps_ = max_steps_.value_or(rules_.max_steps.value_or(steps_for(map, *slippery_)));
  std::vector<Move> moves = map.moves();
  Data& data = data_.emplace(context);
  grid_ = {data.place(std::move(map.cells)),
           data.place(std::move(moves)),
           data.place(std::move(map.starts)),
           data.place(std::move(map.nonterminal)),
           map.width,
           *max_steps_,
           *slippery_,
           has_cliffs};
  return {.actions = Grid::kActions};
}

void GridWorld::play(Context& /*context*/, const Rollouts& /*rollouts*/) {
  throw Error("a network cannot play in a grid world");
}

std::unique_ptr<MonteCarloKernels> GridWorld::monte_carlo() {
  if constexpr (kHasKernels)
    return std::make_unique<MonteCarloOf<Grid>>(grid_, grid_async_kernels());
  return std::make_unique<MonteCarloOf<Grid>>(grid_);
}

void register_grid_worlds(Registry& registry) {
  registry.environment<FrozenLake>("FrozenLake-v1",
                                   "crosses 4x4 cells of ice with holes, for monte-carlo");
  registry.environment<FrozenLake8x8>("FrozenLake8x8-v1", "the same on 8x8 cells");
  registry.environment<CliffWalking>("CliffWalking-v1", "walks along a cliff, for monte-carlo");
  registry.environment<OwnGrid>("GridWorld-v0", "walks on your own --map, for monte-carlo");
  registry.environment<GridMaze>("GridMaze-v0",
                                 "finds the way through a generated maze, for monte-carlo");
}

}  // namespace brood::detail

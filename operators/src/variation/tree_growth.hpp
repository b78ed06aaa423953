// Random trees.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <brood/internal/tree_edit.hpp>
#include <brood/launch.hpp>

namespace brood::detail {

struct Primitive {
  Node node;
  NodeValue value{};
};

/// The nodes that one branch may use. An ADF's leaves are its arguments, an output's the inputs.
class Primitives {
 public:
  BROOD_HD Primitives(const Programs& space, std::uint32_t branch)
      : space_(&space), branch_(branch) {}

  [[nodiscard]] BROOD_HD std::uint32_t leaves() const {
    return is_adf() ? space_->adf_arguments : space_->inputs;
  }
  [[nodiscard]] BROOD_HD Node leaf(std::uint32_t index) const {
    return is_adf() ? Node::argument(index) : Node::input(index);
  }
  BROOD_HD Primitive draw_leaf(Rng& rng) const {
    if (space_->has_constants() && rng.uniform() < space_->constant_share)
      return {Node::constant(), {2 * rng.normal()}};
    return {leaf(rng.below(leaves()))};
  }
  [[nodiscard]] BROOD_HD std::uint32_t functions() const {
    return space_->function_count + std::min(branch_, space_->adfs);
  }
  [[nodiscard]] BROOD_HD Node function(std::uint32_t index) const {
    if (index < space_->function_count) return space_->functions[index];
    return Node::call(index - space_->function_count, space_->adf_arguments);
  }

 private:
  [[nodiscard]] BROOD_HD bool is_adf() const { return branch_ < space_->adfs; }

  const Programs* space_;
  std::uint32_t branch_;
};

struct Growth {
  /// Above this depth every node is a function; from it on, any primitive is as likely as another.
  std::uint32_t full_depth = 0;
  std::uint32_t max_depth = 0;
  /// A function that would pass one of these gives way to a leaf.
  std::uint32_t max_size = 1;
  std::uint64_t max_cost = 1;
};

struct Grown {
  std::uint32_t size = 0;
  std::uint64_t cost = 0;
};

/// Draws a tree, and hands its nodes to `emit(place, primitive)`.
template <class Emit>
BROOD_HD Grown grow_tree(Rng& rng, Primitives primitives, const Growth& growth,
                         const AdfCosts& costs, Emit emit) {
  std::array<std::uint32_t, Programs::kMaxDepth + 1> missing;  // Nodes still due, at each depth.
  missing[0] = 1;
  Grown promised{1, 1};  // What the tree comes to if every node still due is a leaf.
  std::uint32_t depth = 0;
  for (std::uint32_t place = 0; place < promised.size; ++place) {
    while (missing[depth] == 0) --depth;
    --missing[depth];

    const std::uint32_t leaves = depth < growth.full_depth ? 0 : primitives.leaves();
    const std::uint32_t choice = rng.below(primitives.functions() + leaves);
    if (depth < growth.max_depth && choice < primitives.functions()) {
      const Node function = primitives.function(choice);
      const Grown next{promised.size + function.arity(),
                       promised.cost + function.arity() + cost_of(function, costs) - 1};
      if (next.size <= growth.max_size && next.cost <= growth.max_cost) {
        promised = next;
        missing[++depth] = function.arity();
        emit(place, Primitive{function});
        continue;
      }
    }
    emit(place, primitives.draw_leaf(rng));
  }
  return promised;
}

/// A small tree that a team builds. It has one at a time.
class Subtree {
 public:
  static constexpr std::uint32_t kMax = 127;

  BROOD_HD Subtree(Team team, const Programs& space, std::uint32_t branch)
      : team_(team), space_(&space), branch_(branch) {}

  BROOD_HD void add(Primitive primitive) {
    if (team_.rank() == 0) put(size_, primitive);
    ++size_;
  }
  /// Adds `part` of `genome`.
  BROOD_HD void add(std::span<const Node> genome, std::span<const Node> part) {
    const auto values = space_->values(genome, part);
    team_.for_each(part.size(), [&](std::size_t i) {
      put(size_ + i, {part[i], values.empty() ? NodeValue{} : values[i]});
    });
    size_ += static_cast<std::uint32_t>(part.size());
  }
  BROOD_HD void grow(Rng& rng, std::uint32_t full_depth, std::uint32_t max_depth,
                     std::uint32_t max_size) {
    grow_tree(rng, {*space_, branch_}, {full_depth, max_depth, max_size, space_->max_cost}, {},
              [this](std::uint32_t /*place*/, Primitive primitive) { add(primitive); });
  }

  /// Takes the place of nodes `begin` to `end`, unless the program would pass a limit.
  BROOD_HD void replace(std::span<Node> genome, std::uint32_t begin, std::uint32_t end) {
    team_.sync();
    try_edit(team_, *space_, genome,
             {branch_, begin, end, {room().nodes.data(), size_}, room().values.data()});
  }

 private:
  struct Room {
    std::array<Node, kMax> nodes;
    std::array<NodeValue, kMax> values;
  };

#ifdef __CUDA_ARCH__
  /// A copy for each thread would overflow the L1 cache.
  __device__ static Room& room() {
    alignas(Room) __shared__ std::byte rooms[kBlockThreads / kWarpThreads][sizeof(Room)];
    return *reinterpret_cast<Room*>(rooms[threadIdx.x / kWarpThreads]);
  }
#else
  BROOD_HD Room& room() { return room_; }
  Room room_;
#endif

  BROOD_HD void put(std::size_t place, Primitive primitive) {
    room().nodes[place] = primitive.node;
    room().values[place] = primitive.value;
  }

  Team team_;
  const Programs* space_;
  std::uint32_t branch_;
  std::uint32_t size_ = 0;
};

}  // namespace brood::detail

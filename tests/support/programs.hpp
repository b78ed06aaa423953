// Builds Boolean programs, and runs them in the plainest way: recursively, one case at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/evaluators/boolean.hpp>
#include <brood/rng.hpp>

namespace brood::test {

using Tree = std::vector<Node>;
using Genome = std::vector<Node>;
using Bools = std::vector<bool>;

inline Tree input(std::uint32_t index) { return {Node::input(index)}; }
inline Tree argument(std::uint32_t index) { return {Node::argument(index)}; }
Tree join(Node function, const std::vector<Tree>& operands);

/// The genome with these branches, ADFs first. Throws unless it belongs to `space`.
Genome assemble(const Programs& space, const std::vector<Tree>& branches);
/// A program whose branches have any size up to the space's limits.
Genome random_program(const Programs& space, Rng& rng);
/// A space with every function.
Programs full_space(std::uint32_t inputs, std::uint32_t outputs = 1);

/// A value for each output.
Bools run_program(const Programs& space, std::span<const Node> genome, const Bools& inputs);
/// The nodes that computing `branch` executes, counting an ADF's at each call.
std::uint64_t cost_of(const Programs& space, std::span<const Node> genome, std::uint32_t branch);
std::uint32_t depth_of(std::span<const Node> tree);

/// The digits of `number`, lowest first.
Bools bits_of(std::uint64_t number, std::uint32_t count);
Bools random_bits(Rng& rng, std::uint32_t count);

}  // namespace brood::test

// The tests' own device code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/registry.hpp>

namespace brood::test {

/// For each of `count` items, how often for_each() and for_each_team() visited it together.
std::vector<std::uint32_t> count_visits(Context& context, std::size_t count);

/// The sum of the numbers below `count`, as a team works it out.
std::uint64_t team_sum(Context& context, std::size_t count);

/// Elements of one array that a team takes to another place in it.
struct Transfer {
  std::size_t to;
  std::size_t from;
  std::size_t count;
};

/// Makes transfer i in row i of `on_device`, with Team::move() or else Team::copy().
void transfer(Context& context, Rows<std::uint16_t> on_device, std::span<const Transfer> transfers,
              bool may_overlap);

/// A digest of every kind of draw, for each of `count` streams.
std::vector<std::uint64_t> draw_from_streams(Context& context, Streams streams, std::size_t count);

/// How many of all floats have a rough_tanh() that is further than `bound` from the exact one.
std::uint64_t count_too_rough(Context& context, float bound);

/// A digest of the exact tanh of every float but NaN.
std::uint64_t digest_of_tanh(Context& context);

/// Operators as a user writes them: the selection "first", and the mutation "stump", which cuts a
/// program down to the input that --stump-input names.
void register_plain_operators(Registry& registry);

}  // namespace brood::test

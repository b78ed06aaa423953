// The built-in components, and a problem that exists to catch the loop out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <brood/search.hpp>

namespace brood::test {

/// The built-ins, and the problem "toy". Its genomes are small programs, it counts its "calls" as
/// work(), --minimize turns it round, and --landscape is one of:
///
///   rugged    a number in [0, 1) that follows from the genome
///   holes     the same, but NaN on a fifth of the space
///   void      always NaN
///   flat      always 0
///   noise     a fresh draw with mean 0 and variance 1
const Registry& registry();

/// The names of every component of one kind.
std::vector<std::string> names_of(std::string_view kind);

inline Limits generations(std::uint64_t count) {
  return {.generations = count, .stop_when_solved = false};
}

}  // namespace brood::test

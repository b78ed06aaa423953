// The built-in components, and a problem that exists to catch the loop out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <brood/search.hpp>

namespace brood::test {

/// The built-ins, and the problem "toy". --genome names its space and --size its length, it
/// counts its "calls" as work and refuses any genome outside the space, --minimize turns it
/// round, and --landscape is one of:
///
///   rugged    a number in [0, 1) that follows from the genome
///   holes     the same, but NaN on a fifth of the space
///   void      always NaN
///   flat      always 0
///   noise     a fresh draw with mean 0 and variance 1
const Registry& registry();

/// The names of every component of one kind that works on `space`.
std::vector<std::string> names_of(std::string_view kind, std::string_view space = "programs");

/// The strategies whose generations vary in size.
inline const std::vector<std::string> kOptimizers{"bayes", "portfolio", "cma-es", "l-shade"};

/// Settings for the toy: every other strategy with every selection that it takes and, unless `few`,
/// with every crossover and mutation of the fixed-length genomes.
std::vector<Settings> methods(bool few = false);

/// The same settings as a config gives them, so that a search need not use them all.
inline Settings configured(Settings settings) {
  for (auto& [name, setting] : settings) setting.origin = "test.toml";
  return settings;
}

/// A method's settings on one line.
std::string describe(const Settings& settings);

inline Limits generations(std::uint64_t count) {
  return {.generations = count, .stop_when_solved = false};
}

inline std::string strategy_of(const Settings& settings) {
  return settings.at("strategy").texts.front();
}

/// Of the toy's population, after that many generations.
inline std::uint64_t digest_after(Context& context, const Settings& settings, std::uint64_t count) {
  Search search(context, registry(), "toy", settings);
  search.run(generations(count));
  return search.population().digest();
}

}  // namespace brood::test

#include <set>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

/// For each generation, the distinct genomes in each of three demes.
std::vector<std::array<std::set<std::vector<std::byte>>, 3>> demes_over_time(Settings settings) {
  settings.insert(
      {{"strategy", "demes"}, {"genome", "reals"}, {"population", "11"}, {"deme-size", "4"}});
  Search search(device(), registry(), "toy", settings);
  std::vector<std::array<std::set<std::vector<std::byte>>, 3>> history;
  search.run(generations(6), [&](const Progress& /*progress*/) {
    auto& demes = history.emplace_back();
    for (std::size_t i = 0; i < search.population().size(); ++i)
      demes.at(i / 4).insert(download(device(), search.population().genomes<std::byte>()[i]));
  });
  return history;
}

TEST_CASE("Demes keep apart, and all but the best start anew once they stall",
          "[operators][device]") {
  const auto history =
      demes_over_time({{"mutation-rate", "0"}, {"crossover-rate", "0"}, {"deme-patience", "3"}});
  CHECK(history[0][0] != history[0][1]);
  CHECK(history[3] == history[0]);
  int renewed = 0;
  for (std::size_t deme = 0; deme < 3; ++deme) {
    CHECK(history[4].at(deme).size() == 1);
    renewed += history[4].at(deme) != history[3].at(deme) ? 1 : 0;
  }
  CHECK(renewed == 2);
  CHECK(history[5] == history[4]);
}

TEST_CASE("A deme that stalls may be crossed with the best instead", "[operators][device]") {
  const auto history =
      demes_over_time({{"mutation-rate", "0"}, {"crossover-rate", "1"}, {"deme-patience", "3"}});
  CHECK(history[3] == history[0]);
  CHECK(std::ranges::count_if(history[4], [](const auto& deme) { return deme.size() > 1; }) == 2);
}

}  // namespace
}  // namespace brood::test

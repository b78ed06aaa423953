// Buffers of more than 2^32 bytes.
#include <algorithm>
#include <bit>
#include <numeric>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

constexpr std::size_t kFourGibibytes = std::size_t{1} << 32U;

bool has_room() {
  try {
    device().require_memory(2.5 * kFourGibibytes, "this test");
    return true;
  } catch (const InputError& error) {
    skip(error.what());
    return false;
  }
}

/// Each individual's fitness after two generations.
std::vector<double> fitness_after(Search& search) {
  search.run(generations(2));
  return download(device(), search.population().fitness().flat());
}

TEST_CASE("Bit strings past 2^32 bytes are bred and scored", "[huge][device]") {
  if (!has_room()) return;
  Search search(device(), registry(), "onemax",
                {{"size", "1000000"}, {"population", "35000"}, {"seed", "1"}});
  const std::vector<double> fitness = fitness_after(search);
  const auto genomes = search.population().genomes<std::uint32_t>();
  REQUIRE(genomes.flat().size_bytes() > kFourGibibytes);
  const std::vector<std::uint32_t> last = download(device(), genomes[genomes.count - 1]);
  CHECK(fitness.back() == std::transform_reduce(last.begin(), last.end(), 0, std::plus<>(),
                                                std::popcount<std::uint32_t>));
  // A genome that nothing wrote to would have no ones.
  CHECK(std::ranges::min(fitness) > 490'000);
}

TEST_CASE("Room that is never used changes no result, even past 2^32 bytes", "[huge][device]") {
  struct Roomy {
    std::string problem;
    Settings settings;
    std::string limit;
    std::string enough;
    std::string huge;
  };
  const Roomy run =
      GENERATE(Roomy{"multiplexer",
                     {{"bits", "11"}, {"population", "33000"}, {"max-depth", "7"}},
                     "max-size",
                     "255",
                     "65535"},
               Roomy{"dqn",
                     {{"population", "12"}, {"steps", "100"}, {"warmup", "50"}, {"episodes", "2"}},
                     "replay-size",
                     "200",
                     "10000000"});
  if (!has_room()) return;
  const auto fitness_with = [&run](const std::string& limit) {
    Settings settings = run.settings;
    settings.insert({{run.limit, limit}, {"seed", "1"}});
    Search search(device(), registry(), run.problem, settings);
    const Population& population = search.population();
    std::size_t widest = population.genomes<std::byte>().width;
    for (std::size_t i = 0; i < population.layout().state.size(); ++i)
      widest = std::max(widest, population.state<std::byte>(i).width);
    CHECK((widest * population.size() > kFourGibibytes) == (limit == run.huge));
    return fitness_after(search);
  };
  CHECK(fitness_with(run.huge) == fitness_with(run.enough));
}

}  // namespace
}  // namespace brood::test

// A GPU takes the launches of a long run as graphs. These all go on until it does.
#include <algorithm>
#include <numeric>

#include <brood/detail/backend.hpp>
#include <brood/internal/row_copies.hpp>
#include <brood/operators.hpp>
#include <brood/problems.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

constexpr std::size_t kRounds = 48;

TEST_CASE("A graph follows its launches when they change, or fail", "[framework][device]") {
  std::vector<std::uint8_t> numbers(kRounds + 2);
  std::iota(numbers.begin(), numbers.end(), 1);
  const Buffer<std::uint8_t> from(device(), numbers);
  Buffer<std::uint8_t> to(device(), numbers.size());
  const auto launch_copy = [&](std::size_t place) {
    detail::RowCopies copies(device(), 1, {}, {});
    copies.add(rows(std::as_writable_bytes(to.span().subspan(place, 1)), 1),
               rows(std::as_bytes(from.span().subspan(place, 1)), 1));
    copies.launch();
  };

  const auto graph = detail::Engine::backend(device()).make_graph();
  for (std::size_t place = 0; place < kRounds; ++place) graph->run([&] { launch_copy(place); });
  CHECK_REFUSED("no room", graph->run([] { throw InputError("no room"); }));
  graph->run([&] {
    launch_copy(kRounds);
    launch_copy(kRounds + 1);
  });
  CHECK(to.download() == numbers);
}

TEST_CASE("Each operator breeds in a graph as it does on the CPU", "[framework][device]") {
  Settings settings = GENERATE(from_range(methods(briefly())));
  if (strategy_of(settings) != "ga") return;
  settings.insert({{"population", "20"}, {"elites", "2"}, {"seed", "1"}});
  CAPTURE(describe(settings));
  Context alone("cpu", 1);
  CHECK(digest_after(device(), settings, kRounds) == digest_after(alone, settings, kRounds));
}

/// Picks the best, on the host.
class Waiting final : public Selection {
 public:
  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams /*streams*/) override {
    Context& context = population.context();
    const std::vector<double> merits = download(context, merit);
    const auto best = static_cast<std::uint32_t>(std::ranges::max_element(merits) - merits.begin());
    copy(context, picks, std::vector(picks.size(), best));
    context.synchronize();
  }
};

TEST_CASE("A user's operator may wait for the device in any generation", "[framework][device]") {
  Registry own;
  register_operators(own);
  register_problems(own);
  own.selection<Waiting>("waiting");
  Search search(device(), own, "onemax",
                {{"size", "16"}, {"population", "64"}, {"selection", "waiting"}, {"seed", "1"}});
  search.run(generations(kRounds));
  CHECK(search.progress().best_fitness == 16);
}

}  // namespace
}  // namespace brood::test

#include <brood/population.hpp>

#include <brood/vectors.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"

namespace brood::test {
namespace {

using Row = std::vector<std::uint8_t>;

constexpr std::size_t kLearnt = 0;
constexpr std::size_t kPrivate = 1;

/// Its state columns have widths that no vector load divides.
Population random_population(Context& context, std::size_t size, std::uint64_t seed) {
  const Programs space = full_space(5);
  Population population(context,
                        {.space = space,
                         .ordering = Ordering(std::vector(2, Direction::maximize)),
                         .miss_words = 3,
                         .state = {{"learnt", 37, true}, {"private", 5, false}}},
                        size);
  Rng rng(seed);
  const auto scramble = [&]<class T>(std::span<T> column) {
    std::vector<T> values(column.size());
    for (T& value : values) value = static_cast<T>(1 + rng.below(255));
    copy(context, column, values);
  };
  for (std::size_t i = 0; i < size; ++i) {
    copy(context, population.genomes<Node>()[i], random_program(space, rng));
  }
  scramble(population.fitness().flat());
  scramble(population.sizes());
  scramble(population.misses().flat());
  scramble(population.state<std::uint8_t>(kLearnt).flat());
  scramble(population.state<std::uint8_t>(kPrivate).flat());
  return population;
}

Row state_of(const Population& population, std::size_t column, std::size_t i) {
  return download(population.context(), population.state<std::uint8_t>(column)[i]);
}

/// Everything that a population holds about one individual.
auto individual(const Population& population, std::size_t i) {
  Context& context = population.context();
  return std::tuple(download(context, population.genomes<Node>()[i]),
                    download(context, population.fitness()[i]),
                    download(context, population.sizes().subspan(i, 1)),
                    download(context, population.misses()[i]), state_of(population, kLearnt, i),
                    state_of(population, kPrivate, i));
}

struct Generations {
  Population parents = random_population(device(), 7, 1);
  Population children = random_population(device(), 5, 2);
  Population untouched = random_population(device(), 5, 2);
  std::vector<std::uint32_t> picks{6, 0, 6};
  Buffer<std::uint32_t> picks_on_device{device(), picks};
};

TEST_CASE_METHOD(Generations, "gather() copies whole individuals, and only those",
                 "[framework][device]") {
  children.gather(1, parents, picks_on_device.span());
  for (std::size_t i = 0; i < picks.size(); ++i) {
    CHECK((individual(children, 1 + i) == individual(parents, picks[i])));
  }
  for (const std::size_t i : {0, 4}) CHECK((individual(children, i) == individual(untouched, i)));
}

TEST_CASE_METHOD(Generations, "inherit() passes on some state and clears the rest",
                 "[framework][device]") {
  children.inherit(1, parents, picks_on_device.span());
  for (std::size_t i = 0; i < picks.size(); ++i) {
    CHECK(state_of(children, kLearnt, 1 + i) == state_of(parents, kLearnt, picks[i]));
    CHECK(state_of(children, kPrivate, 1 + i) == Row(5, 0));
  }
  for (const std::size_t i : {0, 4}) CHECK((individual(children, i) == individual(untouched, i)));
  CHECK(children.digest() == untouched.digest());
}

TEST_CASE(
    "Wide state and many columns are copied whole, and a champion leaves out what it need not keep",
    "[framework][device]") {
  Layout layout{.space = Bits{1}};
  for (const std::size_t bytes : {1, 16'384, 16'385, 100'003, 7, 32, 5}) {
    layout.state.push_back(
        {.name = std::to_string(bytes), .bytes = bytes, .in_champion = bytes != 7});
  }
  const Population source(device(), layout, 3);
  Rng rng(1);
  for (std::size_t column = 0; column < layout.state.size(); ++column) {
    std::vector<std::uint8_t> bytes(3 * layout.state[column].bytes);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(rng.bits());
    copy(device(), source.state<std::uint8_t>(column).flat(), bytes);
  }
  Population champion(device(), layout.of_champion(), 1);
  champion.gather(0, source, Buffer<std::uint32_t>(device(), std::vector{2U}).span());
  for (std::size_t column = 0; column < layout.state.size(); ++column) {
    const auto kept = download(device(), champion.state<std::uint8_t>(column)[0]);
    CHECK((layout.state[column].in_champion
               ? kept == download(device(), source.state<std::uint8_t>(column)[2])
               : kept.empty()));
  }
}

TEST_CASE_METHOD(Generations, "A digest follows genomes, fitness and order, not the device",
                 "[framework][device]") {
  REQUIRE(children.digest() == random_population(cpu(), 5, 2).digest());
  SECTION("a genome") {
    copy(device(), children.genomes<Node>()[4], download(device(), parents.genomes<Node>()[0]));
  }
  SECTION("a fitness") { copy(device(), children.fitness()[4].last(1), std::vector{0.5}); }
  SECTION("the order") {
    const std::vector<std::uint32_t> swapped{1, 0};
    children.gather(0, untouched, Buffer<std::uint32_t>(device(), swapped).span());
  }
  CHECK(children.digest() != untouched.digest());
}

TEST_CASE_METHOD(Generations, "A saved population loads whole, or is refused",
                 "[framework][device]") {
  Archive archive;
  parents.save(archive, "parents");
  Population loaded = random_population(cpu(), 7, 3);
  loaded.load(archive, "parents");
  for (std::size_t i = 0; i < loaded.size(); ++i)
    CHECK((individual(loaded, i) == individual(parents, i)));
  CHECK_REFUSED("size", children.load(archive, "parents"));

  Population blank(device(), parents.layout(), 7);
  blank.save(archive, "blank");
  CHECK_REFUSED("branch 0", parents.load(archive, "blank"));
}

}  // namespace
}  // namespace brood::test

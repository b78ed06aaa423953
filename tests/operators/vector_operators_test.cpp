#include <algorithm>
#include <climits>
#include <set>

#include <brood/vectors.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

constexpr std::size_t kCount = 200;

/// Applies operators to a random population, and shows the genomes as plain numbers.
template <class Genomes>
class Bench {
 public:
  using Genome = std::vector<double>;

  explicit Bench(const Genomes& space, const Settings& settings = {})
      : space_(space), assembly_(device(), registry(), settings) {
    make<Initialization>("random").initialize(parents_, Streams(1));
    parents = read(parents_);
  }

  /// Child i has parent i for its mother, and parent i + 1 for its father.
  std::vector<Genome> cross(const std::string& name) {
    std::vector<std::uint32_t> picks(kCount + 1);
    for (std::uint32_t i = 0; i < picks.size(); ++i) picks[i] = i % std::uint32_t{kCount};
    const Buffer<std::uint32_t> on_device(device(), picks);
    make<Crossover>(name).cross(
        children_, 0,
        {&parents_, on_device.span().first(kCount), on_device.span().last(kCount), all_.span()},
        Streams(2));
    return read(children_);
  }

  std::vector<Genome> mutate(const std::string& name) {
    children_.copy(0, parents_);
    make<Mutation>(name).mutate(children_, 0, all_.span(), Streams(3));
    return read(children_);
  }

  [[nodiscard]] const Genome& father(std::size_t child) const {
    return parents[(child + 1) % kCount];
  }

  std::vector<Genome> parents;

 private:
  template <class Kind>
  Kind& make(std::string name) {
    Kind& made = assembly_.make<Kind>(name, space_);
    made.setup(space_);
    return made;
  }

  /// Also holds each genome to the space: bounds, padding, or being a permutation.
  std::vector<Genome> read(const Population& population) const {
    const auto genes = download(device(), population.genomes<typename Genomes::Gene>().flat());
    std::vector<Genome> genomes(kCount);
    for (std::size_t i = 0; i < kCount; ++i) {
      const auto genome = rows(std::span(genes), space_.genes())[i];
      space_.check(genome);
      for (int k = 0; k < space_.size; ++k)
        genomes[i].push_back(detail::view_of(space_, genome)[k]);
    }
    return genomes;
  }

  Genomes space_;
  Assembly assembly_;
  Population parents_{device(), {.space = space_}, kCount};
  Population children_{device(), {.space = space_}, kCount};
  Buffer<std::uint8_t> all_{device(), std::vector<std::uint8_t>(kCount, 1)};
};

std::vector<std::size_t> differences(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i]) places.push_back(i);
  }
  return places;
}

template <class Genomes>
void check_every_operator(const Genomes& space) {
  Bench bench(space, {{"sigma", "1"},
                      {"gene-rate", "1"},
                      {"sbx-index", "0"},
                      {"polynomial-index", "0"},
                      {"points", "16"}});
  for (const std::string& name : names_of("crossover", Genomes::kName))
    CHECK_NOTHROW(bench.cross(name));
  for (const std::string& name : names_of("mutation", Genomes::kName))
    CHECK_NOTHROW(bench.mutate(name));
}

TEST_CASE("No operator leaves its space, at any size or setting", "[operators][device]") {
  const int size = GENERATE(1, 2, 32, 33, 131);
  check_every_operator(Bits{size});
  check_every_operator(Integers{size, -2, 5});
  check_every_operator(Integers{size, INT_MIN, INT_MAX});
  check_every_operator(Reals{size, 0, 1});
  check_every_operator(Reals{size, 0.1, 0.1});
  check_every_operator(Reals{size, 1420405700, 1420405800});
  check_every_operator(Reals{size, -1e300, 1e300});
  check_every_operator(Floats{size, -1e30F, 1e30F});
  check_every_operator(Permutations{size});
}

TEST_CASE("Random genomes reach every value", "[operators][device]") {
  std::set<double> integers;
  for (const auto& genome : Bench(Integers{3, -2, 5}).parents) integers.insert(genome[2]);
  CHECK(integers.size() == 8);
  const auto orders = Bench(Permutations{3}).parents;
  CHECK(std::set(orders.begin(), orders.end()).size() == 6);
}

TEST_CASE("n-point crossover changes parent exactly n times", "[operators][device]") {
  const std::size_t points = GENERATE(1, 2, 5);
  Bench bench(Reals{70, 0, 1}, {{"points", std::to_string(points)}});
  const auto children = bench.cross("n-point");
  for (std::size_t i = 0; i < kCount; ++i) {
    std::size_t changes = 0;
    for (std::size_t k = 0; k < 70; ++k) {
      if (children[i][k] != (changes % 2 == 0 ? bench.parents[i] : bench.father(i))[k]) ++changes;
      REQUIRE(children[i][k] == (changes % 2 == 0 ? bench.parents[i] : bench.father(i))[k]);
    }
    CHECK(changes == points);
  }

  // Bits draw the same cuts, so they must take the same places from the father.
  Bench bits(Bits{70}, {{"points", std::to_string(points)}});
  const auto strings = bits.cross("n-point");
  for (std::size_t i = 0; i < kCount; ++i) {
    std::vector<double> expected = bits.parents[i];
    for (const std::size_t k : differences(children[i], bench.parents[i]))
      expected[k] = bits.father(i)[k];
    CHECK(strings[i] == expected);
  }
}

template <class Genomes>
void check_uniform_crossover(const Genomes& space) {
  Bench bench(space);
  const auto children = bench.cross("uniform");
  std::size_t open = 0;
  std::size_t taken = 0;
  for (std::size_t i = 0; i < kCount; ++i) {
    const std::size_t apart = differences(bench.parents[i], bench.father(i)).size();
    const std::size_t from_father = differences(children[i], bench.parents[i]).size();
    CHECK(from_father + differences(children[i], bench.father(i)).size() == apart);
    open += apart;
    taken += from_father;
  }
  CHECK(plausible(taken, open, 0.5));
}

TEST_CASE("Uniform crossover takes half of the genes from each parent", "[operators][device]") {
  check_uniform_crossover(Bits{70});
  check_uniform_crossover(Integers{70, 0, 9});
}

TEST_CASE("SBX spreads children as its index says", "[operators][device]") {
  Bench bench(Reals{100, -1, 1}, {{"sbx-index", "2"}});
  const auto children = bench.cross("sbx");
  std::size_t close = 0;
  for (std::size_t i = 0; i < kCount; ++i) {
    for (const std::size_t k : differences(children[i], bench.parents[i])) {
      const double a = bench.parents[i][k];
      const double b = bench.father(i)[k];
      close += std::abs(2 * children[i][k] - a - b) < 0.8 * std::abs(a - b) ? 1 : 0;
    }
  }
  // Half of the genes are crossed, and P(spread < x) is x^3 / 2.
  CHECK(plausible(close, kCount * 100, 0.5 * 0.8 * 0.8 * 0.8 / 2));
}

TEST_CASE("Mutations change genes at the rate asked for", "[operators][device]") {
  const auto changed = [](auto bench, const std::string& name) {
    const auto children = bench.mutate(name);
    std::size_t count = 0;
    for (std::size_t i = 0; i < kCount; ++i)
      count += differences(children[i], bench.parents[i]).size();
    return count;
  };
  CHECK(plausible(changed(Bench(Bits{100}), "flip"), kCount * 100, 0.01));
  for (const std::string& name : names_of("mutation", "reals")) {
    CHECK(plausible(changed(Bench(Reals{100, 0, 1}, {{"gene-rate", "0.3"}}), name), kCount * 100,
                    0.3));
  }
}

/// Davis's order crossover, as textbooks give it.
std::vector<double> order_child(std::vector<double> child, const std::vector<double>& father,
                                std::size_t first, std::size_t last) {
  const std::set<double> kept(&child[first], &child[last] + 1);
  for (std::size_t i = 1, place = last + 1; i <= child.size(); ++i) {
    const double item = father[(last + i) % child.size()];
    if (!kept.contains(item)) child[place++ % child.size()] = item;
  }
  return child;
}

TEST_CASE("Operators on permutations do what their names say", "[operators][device]") {
  Bench bench(Permutations{GENERATE(9, 75)});
  const auto inverted = bench.mutate("inversion");
  const auto swapped = bench.mutate("swap");
  const auto crossed = bench.cross("order");
  for (std::size_t i = 0; i < 20; ++i) {
    std::vector<double> expected = bench.parents[i];
    const auto places = differences(inverted[i], expected);
    REQUIRE(!places.empty());
    std::reverse(&expected[places.front()], &expected[places.back()] + 1);
    CHECK(inverted[i] == expected);
    CHECK(differences(swapped[i], bench.parents[i]).size() == 2);

    bool explained = false;
    for (std::size_t first = 0; first < expected.size(); ++first) {
      for (std::size_t last = first;
           last < expected.size() && crossed[i][last] == bench.parents[i][last]; ++last) {
        explained =
            explained || crossed[i] == order_child(bench.parents[i], bench.father(i), first, last);
      }
    }
    CHECK(explained);
  }
  CHECK(crossed != bench.parents);
}

}  // namespace
}  // namespace brood::test

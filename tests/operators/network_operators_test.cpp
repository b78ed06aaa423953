#include <algorithm>
#include <map>
#include <set>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/networks.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

constexpr std::size_t kNetworks = 300;
constexpr const char* kMixed = "in=35:sign-h=5/byte-3:step/sign-out=2/bit,in-out,h~h/sign";

/// A weight, or with `from` equal to -1 a threshold.
struct Gene {
  int from;
  int to;
  std::uint32_t input;
  std::uint32_t neuron;
  WeightMatrix matrix;
};

std::vector<Gene> genes_of(const Networks& space) {
  std::vector<Gene> genes;
  const auto add = [&](int from, int to, const WeightMatrix& matrix) {
    for (std::uint32_t neuron = 0; neuron < matrix.neurons; ++neuron) {
      for (std::uint32_t input = 0; input < matrix.inputs; ++input) {
        genes.push_back({from, to, input, neuron, matrix});
      }
    }
  };
  for (const Networks::Link& link : space.links()) add(link.from, link.to, link.matrix);
  for (int i = 1; i < std::ssize(space.layers()); ++i) add(-1, i, space.layers()[i].thresholds);
  return genes;
}

/// Two parents whose genes are all 1 and all below 1, and what operators make of them.
class Family {
 public:
  explicit Family(const Settings& settings, const std::string& description = kMixed)
      : space(parse_network(description)), assembly_(device(), registry(), settings) {
    set_parent(0, 1);
    set_parent(1, -1);
    set_parent(2, -1);
  }

  void set_parent(std::size_t index, float value) {
    Words genome(space.genes());
    for (const Gene& gene : genes) gene.matrix.set(genome, gene.input, gene.neuron, value);
    copy(device(), parents_.genomes<std::uint32_t>()[index], genome);
  }

  /// Each child's genes.
  using Children = std::vector<std::vector<float>>;

  Children initialize() {
    make<Initialization>("random").initialize(children_, Streams(1));
    return read();
  }

  /// The father is the parent whose genes are 1.
  Children cross(const std::string& name, const std::vector<double>& fitness = {0, 0, 0},
                 Direction direction = Direction::maximize) {
    Layout layout = parents_.layout();
    layout.ordering = Ordering({&direction, 1});
    Population parents(device(), layout, parents_.size());
    parents.copy(0, parents_);
    copy(device(), parents.fitness().flat(), fitness);
    const Buffer<std::uint32_t> mothers(device(), Words(kNetworks, 1));
    auto& crossover = make<Crossover>(name);
    crossover.reserve(parents);
    crossover.cross(children_, 0, {&parents, mothers.span(), zeros_.span(), all_.span()},
                    Streams(2));
    return read();
  }

  Children mutate(const std::string& name) {
    children_.gather(0, parents_, zeros_.span());
    make<Mutation>(name).mutate(children_, 0, all_.span(), Streams(3));
    return read();
  }

  Networks space;
  std::vector<Gene> genes = genes_of(space);

 private:
  template <class Kind>
  Kind& make(std::string name) {
    Kind& made = assembly_.make<Kind>(name, space);
    made.setup(space);
    return made;
  }

  Children read() {
    const Words words = download(device(), children_.genomes<std::uint32_t>().flat());
    Children children(kNetworks);
    for (std::size_t i = 0; i < kNetworks; ++i) {
      const std::span genome = rows(std::span(words), space.genes())[i];
      space.check(genome);
      for (const Gene& gene : genes) {
        children[i].push_back(gene.matrix.get(genome, gene.input, gene.neuron));
      }
    }
    return children;
  }

  Assembly assembly_;
  Population parents_{device(), {.space = space}, 3};
  Population children_{device(), {.space = space}, kNetworks};
  Buffer<std::uint32_t> zeros_{device(), kNetworks};
  Buffer<std::uint8_t> all_{device(), std::vector<std::uint8_t>(kNetworks, 1)};
};

std::size_t count_of(const Family::Children& children, std::size_t gene, bool (*test)(float)) {
  return std::ranges::count_if(children, [&](const auto& child) { return test(child[gene]); });
}

std::size_t ones_in(const Family::Children& children) {
  std::size_t ones = 0;
  for (const auto& child : children) ones += std::ranges::count(child, 1);
  return ones;
}

/// What a gene belongs to.
std::array<std::size_t, 2> unit_of(const std::string& unit, const Gene& gene, std::size_t index) {
  if (unit == "weight") return {index, 0};
  if (unit == "layer") return {static_cast<std::size_t>(gene.to), 0};
  if (unit == "outgoing" && gene.from >= 0)
    return {static_cast<std::size_t>(gene.from), gene.input};
  return {static_cast<std::size_t>(gene.to), gene.neuron};
}

TEST_CASE("A crossover keeps each unit whole, and no two together", "[operators][device]") {
  const std::string name = GENERATE("uniform", "weighted", "n-point");
  const std::string unit = GENERATE("weight", "incoming", "outgoing", "layer");
  CAPTURE(name, unit);
  Family family(Settings{{"crossover-unit", unit}, {"points", unit == "weight" ? "16" : "2"}});
  const Family::Children children = family.cross(name);

  std::map<std::array<std::size_t, 2>, std::set<std::vector<bool>>> fates_by_unit;
  std::set<std::vector<bool>> fates;
  for (std::size_t i = 0; i < family.genes.size(); ++i) {
    std::vector<bool> fate;
    for (const auto& child : children) fate.push_back(child[i] == 1);
    fates_by_unit[unit_of(unit, family.genes[i], i)].insert(fate);
    fates.insert(fate);
  }
  CHECK(std::ranges::all_of(fates_by_unit, [](const auto& one) { return one.second.size() == 1; }));
  // Two weights that lie side by side may never be cut apart in these few children.
  CHECK(fates.size() >= fates_by_unit.size() - (name == "n-point" ? 3 : 0));
}

TEST_CASE("n-point crossover changes parent that many times", "[operators][device]") {
  Family family(Settings{{"crossover-unit", "weight"}, {"points", "3"}});
  for (const auto& child : family.cross("n-point")) {
    int changes = 0;
    for (std::size_t i = 1; i < child.size(); ++i)
      changes += (child[i] == 1) != (child[i - 1] == 1) ? 1 : 0;
    REQUIRE(changes == 3);
  }
}

TEST_CASE("Weighted crossover follows the lead over the worst, in either direction",
          "[operators][device]") {
  Family family(Settings{{"crossover-unit", "weight"}});
  const auto share_is = [&](double share, const char* name, const std::vector<double>& fitness,
                            Direction direction = Direction::maximize) {
    return plausible(ones_in(family.cross(name, fitness, direction)),
                     kNetworks * family.genes.size(), share);
  };
  CHECK(share_is(0.5, "uniform", {-7, -9, -10}));
  CHECK(share_is(0.75, "weighted", {-7, -9, -10}));
  CHECK(share_is(0.2, "weighted", {9, 6, 10}, Direction::minimize));
  CHECK(share_is(0.5, "weighted", {3, 3, 3}));
  CHECK(share_is(0, "weighted", {std::nan(""), 2, 1}));
}

TEST_CASE("A mutation changes each weight with its probability", "[operators][device]") {
  const double rate = GENERATE(0.0, 0.03, 0.5, 1.0);
  const bool all_floats = GENERATE(false, true);
  Family family(Settings{{"gene-rate", std::to_string(rate)}}, all_floats ? "9-13-2" : kMixed);
  const Family::Children children = family.mutate("gaussian");
  const std::size_t all = kNetworks * family.genes.size();
  CHECK(plausible(all - ones_in(children), all, rate));
  for (std::size_t gene = 0; gene < family.genes.size(); ++gene) {
    REQUIRE(plausible(count_of(children, gene, [](float x) { return x != 1; }), kNetworks, rate));
  }
}

TEST_CASE("A mutation by count changes exactly that many", "[operators][device]") {
  const std::size_t count = GENERATE(1, 40, 100'000);
  Family family(Settings{{"gene-count", std::to_string(count)}});
  const std::size_t changed = std::min(count, family.genes.size());
  const Family::Children children = family.mutate("gaussian");
  for (const auto& child : children)
    REQUIRE(child.size() - std::ranges::count(child, 1) == changed);
  for (std::size_t gene = 0; gene < family.genes.size() && count == 40; ++gene) {
    REQUIRE(plausible(count_of(children, gene, [](float x) { return x != 1; }), kNetworks,
                      40.0 / static_cast<double>(family.genes.size())));
  }
}

TEST_CASE("Bytes saturate and never wrap, and floats stay within their limit",
          "[operators][device]") {
  Family family(Settings{{"gene-rate", "1"}, {"weight-sigma", "0.5"}}, "9-4/byte-3");
  family.set_parent(0, 8);
  for (const auto& child : family.mutate("gaussian")) REQUIRE(std::ranges::min(child) > 1);
}

TEST_CASE("New weights are as likely above 0 as not", "[operators][device]") {
  Family family(Settings{{"gene-rate", "1"}, {"init-sigma", "2"}},
                "in=35:sign-5/byte-3/sign-out=2/bit,in-out");
  const Family::Children children =
      GENERATE(false, true) ? family.mutate("reset") : family.initialize();
  for (std::size_t gene = 0; gene < family.genes.size(); ++gene) {
    REQUIRE(plausible(count_of(children, gene, [](float x) { return x > 0; }), kNetworks, 0.5));
  }
}

TEST_CASE("Float networks take what works on floats, and others do not", "[operators]") {
  const Networks floats = parse_network("3-4-1");
  CHECK(registry().find("strategy", "de", floats).space == "floats");
  CHECK(registry().find("crossover", "sbx", floats).space == "floats");
  CHECK(registry().find("mutation", "gaussian", floats).space == "networks");
  CHECK(registry().find("crossover", "", floats).space == "networks");
  CHECK_REFUSED("choose ga, mu-plus-lambda, nsga2",
                registry().find("strategy", "de", parse_network("3-4/byte-1")));
}

}  // namespace
}  // namespace brood::test

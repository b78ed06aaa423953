// A problem with data of its own, and a mutation that suits it.
#include <fstream>
#include <vector>

#include <brood/plugin.hpp>

#include "lander.hpp"

struct Item {
  int weight;
  int value;
};

/// A weight and a value on each line.
std::vector<Item> read_items(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<Item> items;
  for (Item item{}; !(file >> std::ws).eof(); items.push_back(item)) {
    if (!(file >> item.weight >> item.value)) {
      throw brood::InputError("cannot read item " + std::to_string(items.size() + 1) + " of " +
                              path.string());
    }
  }
  return items;
}

std::vector<Item> random_items(int count) {
  brood::Rng rng(1);
  std::vector<Item> items(count);
  for (Item& item : items)
    item = {1 + static_cast<int>(rng.below(50)), 1 + static_cast<int>(rng.below(50))};
  return items;
}

struct Knapsack {
  int capacity = 1000;
  brood::InputFile file;
  brood::Array<Item> items;

  void options(brood::Options& options) {
    options.add("capacity", capacity, "the most weight that fits").at_least(0);
    options.add("items", file, "a weight and a value on each line; 100 random items if not given");
  }
  void setup(brood::Data& data) {
    items = data.place(file ? read_items(file.path()) : random_items(100));
  }
  brood::Bits space() const { return {static_cast<int>(items.size())}; }

  BROOD_HD double fitness(brood::BitView packed) const {
    double weight = 0;
    double value = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!packed[i]) continue;
      weight += items[i].weight;
      value += items[i].value;
    }
    return weight <= capacity ? value : capacity - weight;
  }
};

/// Trades a packed item for another, which single flips cannot do once the knapsack is full.
struct Exchange {
  using Space = brood::Bits;
  int tries = 8;

  void options(brood::Options& options) {
    options.add("exchange-tries", tries, "pairs of items to look at").range(1, 1000);
  }

  BROOD_HD void mutate(brood::Rng& rng, const Space& space, brood::BitSpan packed) const {
    for (int tried = 0; tried < tries; ++tried) {
      const auto out = rng.below(space.size);
      const auto in = rng.below(space.size);
      if (!packed[out] || packed[in]) continue;
      packed.flip(out);
      packed.flip(in);
      return;
    }
  }
};

BROOD_PLUGIN(registry) {
  registry.problem<Knapsack>("knapsack", "packs the most value within a weight");
  registry.mutation<Exchange>("exchange", "trades a one for a zero");
  registry.environment<Lander>("lander", "comes down gently");
}

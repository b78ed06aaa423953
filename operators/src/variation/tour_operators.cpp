// Operators that know a tour's distances. A local search goes its own way through memory, so they
// run on the host's threads whatever the device.
#include <algorithm>
#include <functional>
#include <numeric>

#include "catalog.hpp"
#include "three_opt.hpp"

namespace brood::detail {
namespace tours {

template <class Kind>
class TourOperator : public Kind {
 public:
  using Space = Tours;

  void setup(const brood::Space& space) override { tours_ = space.as<Tours>(); }

 protected:
  /// Calls `change(i, tour)` for each of the `genomes`, in host memory.
  void change_each(Context& context, Rows<int> genomes,
                   const std::function<void(std::size_t, std::span<int>)>& change) {
    if (neighbours_.order().empty()) neighbours_ = Neighbours(context, tours_);
    std::vector<int> all = download(context, genomes.flat());
    Engine::parallel_for(context, genomes.count, 1, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) change(i, rows(std::span(all), genomes.width)[i]);
    });
    copy(context, genomes.flat(), all);
  }

  Tours tours_;
  Neighbours neighbours_;
};

class NearestNeighbour final : public TourOperator<Initialization> {
 public:
  void initialize(Population& population, Streams streams) override {
    change_each(population.context(), population.genomes<int>(),
                [&](std::size_t i, std::span<int> tour) {
                  build(static_cast<int>(streams[i].below(tours_.size)), tour);
                });
  }

 private:
  void build(int city, std::span<int> tour) const {
    // The cities not yet visited form a ring, in the neighbours' order.
    std::vector<int> after(tour.size());
    std::vector<int> before(tour.size());
    for (int last = neighbours_.order().back(); const int next : neighbours_.order()) {
      after[last] = next;
      before[next] = last;
      last = next;
    }
    std::vector<bool> visited(tour.size());
    for (std::size_t step = 0; step < tour.size(); ++step) {
      tour[step] = city;
      visited[city] = true;
      after[before[city]] = after[city];
      before[after[city]] = before[city];
      const auto near = neighbours_.of(city);
      const auto open =
          std::ranges::find_if(near, [&](const auto& leg) { return !visited[leg.city]; });
      city = open != near.end() ? open->city
                                : nearest_in_ring(city, after, before, tour.size() - step);
    }
  }

  [[nodiscard]] int nearest_in_ring(int city, std::span<const int> after,
                                    std::span<const int> before, std::size_t count) const {
    constexpr std::size_t kMaxEachWay = 500;
    int nearest = after[city];
    for (const std::span<const int> way : {after, before}) {
      int other = city;
      for (std::size_t k = 0; k < std::min(count / 2, kMaxEachWay); ++k) {
        other = way[other];
        if (tours_.distance(city, other) < tours_.distance(city, nearest)) nearest = other;
      }
    }
    return nearest;
  }
};

class LocalSearch final : public TourOperator<Mutation> {
 public:
  void options(Options& options) override {
    options.add("kicks", kicks_, "double bridges to try after the descent, each with its own")
        .range(0, 1e6);
  }

  void mutate(Population& population, std::size_t first, std::span<const std::uint8_t> chosen,
              Streams streams) override {
    const std::vector<std::uint8_t> flags = download(population.context(), chosen);
    change_each(population.context(), population.genomes<int>().slice(first, flags.size()),
                [&](std::size_t i, std::span<int> tour) {
                  if (flags[i] == 0) return;
                  Rng rng = streams[i];
                  ThreeOpt search(tours_, neighbours_, tour);
                  search.descend(rng);
                  for (std::uint32_t kick = 0; kick < kicks_; ++kick) search.kick(rng);
                });
  }

 private:
  std::uint32_t kicks_ = 10;
};

}  // namespace tours

void register_tour_operators(Registry& registry) {
  registry.initialization<tours::NearestNeighbour>(
      "nearest", "goes from a random city to the nearest not yet visited");
  registry.mutation<tours::LocalSearch>(
      "3-opt", "a local search with 2-opt, Or-opt and 3-opt moves on neighbour lists");
}

}  // namespace brood::detail

#include <cmath>
#include <string>

#include <brood/vectors.hpp>

#include "catalog.hpp"
#include "tsplib.hpp"

namespace brood::detail {
namespace tsp {

struct TourLength {
  static constexpr Direction direction = Direction::minimize;
  InputFile file;
  Array<City> cities;

  void options(Options& options) {
    options.add("data", file, "the cities, a TSPLIB file of type EUC_2D").required();
  }
  void setup(Data& data) { cities = data.place(read_tsplib(file.path())); }
  [[nodiscard]] Permutations space() const { return {static_cast<int>(cities.size())}; }

  [[nodiscard]] BROOD_HD double fitness(std::span<const int> tour) const {
    double length = 0;
    City from = cities[tour.back()];
    for (const int next : tour) {
      const City to = cities[next];
      const double dx = to.x - from.x;
      const double dy = to.y - from.y;
      length += std::floor(std::sqrt(dx * dx + dy * dy) + 0.5);  // TSPLIB rounds each leg.
      from = to;
    }
    return length;
  }
};

/// Writes a tour in the file's numbers, which start at 1.
class Tsp final : public ProblemOf<TourLength> {
 public:
  std::string export_champion(const Population& champion, std::string_view /*format*/) override {
    std::string text = "node\n";
    for (const int city : download(champion.context(), champion.genomes<int>()[0])) {
      text += std::to_string(city + 1) + "\n";
    }
    return text;
  }

  std::vector<Figure> illustrate(const Population& champion) override {
    if (plain_.cities.size() == 0) return {};  // A champion alone has no coordinates.
    const std::span<const int> tour = champion.genomes<int>()[0];
    Chart::Series route{"", {}, {}};
    for (std::size_t i = 0; i <= tour.size(); ++i) {
      const City city = plain_.cities[tour[i % tour.size()]];
      route.x.push_back(city.x);
      route.y.push_back(city.y);
    }
    return {{"The tour", Chart{"x", "y", {route}}}};
  }
};

}  // namespace tsp

void register_tsp(Registry& registry) {
  registry.problem<tsp::Tsp>("tsp", "the shortest tour through your own cities");
}

}  // namespace brood::detail

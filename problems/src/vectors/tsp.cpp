#include <cmath>
#include <string>

#include <brood/internal/vector_model.hpp>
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

class Tour final : public VectorModel {
 public:
  /// A champion alone has no `cities`.
  Tour(const Population& champion, Array<City> cities) : VectorModel(champion), cities_(cities) {}

  /// In the file's numbers, which start at 1.
  std::string export_as(std::string_view /*format*/) override {
    std::string text = "node\n";
    for (const int city : download(individuals_.context(), individuals_.genomes<int>()[0]))
      text += std::to_string(city + 1) + "\n";
    return text;
  }

  std::vector<Figure> figures() override {
    if (cities_.size() == 0) return {};
    const std::span<const int> tour = individuals_.genomes<int>()[0];
    Chart::Series route{"", {}, {}};
    for (std::size_t i = 0; i <= tour.size(); ++i) {
      const City city = cities_[tour[i % tour.size()]];
      route.x.push_back(city.x);
      route.y.push_back(city.y);
    }
    return {{"The tour", Chart{"x", "y", {route}}}};
  }

 private:
  Array<City> cities_;
};

class Tsp final : public ProblemOf<TourLength> {
 public:
  std::unique_ptr<Model> model(const Population& champion, const Archive* /*stored*/) override {
    return std::make_unique<Tour>(champion, plain_.cities);
  }
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override {
    const std::optional<Population> saved = VectorModel::load(context, champion);
    return saved ? std::make_unique<Tour>(*saved, Array<City>()) : nullptr;
  }
};

}  // namespace tsp

void register_tsp(Registry& registry) {
  registry.problem<tsp::Tsp>("tsp", "the shortest tour through your own cities");
}

}  // namespace brood::detail

#include <string>

#include <brood/internal/vector_model.hpp>
#include <brood/tours.hpp>

#include "catalog.hpp"
#include "tsplib.hpp"

namespace brood::detail {
namespace tsp {

struct TourLength {
  static constexpr Direction direction = Direction::minimize;
  InputFile file;
  Tours tours;

  void options(Options& options) {
    options.add("data", file, "the cities, a symmetric TSPLIB file").required();
  }
  void setup(Data& data) {
    TspInstance read = read_tsplib(file.path());
    tours = {read.size, read.metric, data.place(std::move(read.distances)),
             data.place(std::move(read.cities))};
  }
  static Settings defaults() { return {{"generations", "500"}}; }
  [[nodiscard]] Tours space() const { return tours; }
  [[nodiscard]] BROOD_HD double fitness(std::span<const int> tour) const {
    return tours.length(tour);
  }
};

class Tour final : public VectorModel {
 public:
  /// There may be no `cities` to draw.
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
    return std::make_unique<Tour>(champion, plain_.tours.cities);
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

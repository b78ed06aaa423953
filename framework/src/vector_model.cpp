#include <brood/internal/vector_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include <brood/detail/adapter.hpp>
#include <brood/internal/text.hpp>
#include <brood/vectors.hpp>

namespace brood::detail {
namespace {

using Table = std::vector<std::vector<std::string>>;

/// Calls `visit` with an empty space of each built-in kind.
template <class Visit>
void for_each_kind(const Visit& visit) {
  std::apply([&](auto... kinds) { (visit(kinds), ...); },
             std::tuple<Bits, Integers, Reals, Floats, Permutations>());
}

}  // namespace

Table genes_as_text(const Population& population) {
  Table table(population.size() + 1);
  for_each_kind([&]<class Genomes>(Genomes /*kind*/) {
    if (population.layout().space.name() != Genomes::kName) return;
    const auto& space = population.layout().space.as<Genomes>();
    const auto genes =
        download(population.context(), population.genomes<typename Genomes::Gene>().flat());
    for (int k = 0; k < space.size; ++k) table[0].push_back(fmt::format("x{}", k));
    for (std::size_t i = 0; i < population.size(); ++i) {
      const auto genome = view_of(space, rows(std::span(genes), space.genes())[i]);
      for (int k = 0; k < space.size; ++k) table[i + 1].push_back(fmt::format("{}", +genome[k]));
    }
  });
  return table;
}

VectorModel::VectorModel(const Population& champion)
    : individuals_(champion.context(), champion.layout(), champion.size()) {
  individuals_.copy(0, champion);
}

void VectorModel::save(Archive& archive) const {
  const Layout& layout = individuals_.layout();
  std::vector<Direction> objectives(layout.ordering.objectives());
  for (std::size_t k = 0; k < objectives.size(); ++k) objectives[k] = layout.ordering.direction(k);
  for_each_kind([&]<class Genomes>(Genomes /*kind*/) {
    if (layout.space.name() != Genomes::kName) return;
    archive.put("space", Genomes::kName);
    archive.put("space.size", layout.space.as<Genomes>().size);
    archive.put("objectives", std::span(objectives));
    archive.put<std::uint8_t>("constrained", layout.ordering.constrained() ? 1 : 0);
  });
}

std::optional<Population> VectorModel::load(Context& context, const Archive& champion) {
  if (!champion.has("space")) return std::nullopt;
  Layout layout{.space = {},
                .ordering = Ordering(champion.array<Direction>("objectives"),
                                     champion.get<std::uint8_t>("constrained") != 0)};
  for_each_kind([&]<class Genomes>(Genomes space) {
    if (champion.text("space") != Genomes::kName) return;
    space.size = champion.get<int>("space.size");
    // No operator will read the genes, so any bounds will do.
    if constexpr (requires { space.lower; }) {
      space.upper = Genomes::kMaxMagnitude;
      space.lower = -space.upper - (std::is_same_v<Genomes, Integers> ? 1 : 0);
    }
    layout.space = space;
  });
  const std::size_t count = Population::saved_size(champion, "champion");
  const std::size_t bytes = champion.array<std::byte>("champion.genome").size();
  require(bytes > 0 && layout.space.genome_bytes() * count == bytes,
          "the champion does not fit the space that it names");
  Population individuals(context, layout, count);
  individuals.load(champion, "champion");
  return individuals;
}

std::string VectorModel::export_as(std::string_view /*format*/) {
  Table table = genes_as_text(individuals_);
  if (table[0].empty()) {
    throw InputError(
        fmt::format("{} cannot be written as CSV", individuals_.layout().space.name()));
  }

  const std::size_t objectives = individuals_.ordering().objectives();
  const std::vector<double> fitness =
      download(individuals_.context(), individuals_.fitness().flat());
  for (std::size_t k = 0; k < objectives && objectives > 1; ++k) {
    table[0].push_back(fmt::format("f{}", k));
    for (std::size_t i = 0; i < individuals_.size(); ++i) {
      table[i + 1].push_back(fmt::format("{}", fitness[i * individuals_.ordering().width() + k]));
    }
  }
  std::string text;
  for (const auto& row : table) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

std::vector<Figure> VectorModel::figures() {
  std::vector<Figure> figures;
  const Rows<double> fitness = individuals_.fitness();
  for (std::size_t k = 1; k < individuals_.ordering().objectives(); ++k) {
    Chart::Series front{"", {}, {}, Chart::Mark::dots};
    for (std::size_t i = 0; i < fitness.count; ++i) {
      front.x.push_back(fitness[i][0]);
      front.y.push_back(fitness[i][k]);
    }
    figures.push_back({"Pareto front", Chart{"f0", fmt::format("f{}", k), {front}}});
  }
  Chart::Series genes{"", {}, {}, Chart::Mark::dots};
  for (const Table table = genes_as_text(individuals_); const std::string& gene : table[1]) {
    genes.x.push_back(static_cast<double>(genes.y.size()));
    genes.y.push_back(parse_number<double>(gene).value_or(0));
  }
  if (!genes.x.empty()) figures.push_back({"Genes", Chart{"place", "value", {genes}}});
  return figures;
}

}  // namespace brood::detail

#include <brood/internal/vector_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include <brood/detail/adapter.hpp>
#include <brood/internal/text.hpp>
#include <brood/vectors.hpp>

namespace brood::detail {
namespace {

/// Calls `visit` with an empty space of each built-in kind.
template <class Visit>
void for_each_kind(const Visit& visit) {
  std::apply([&](auto... kinds) { (visit(kinds), ...); },
             std::tuple<Bits, Integers, Reals, Floats, Permutations>());
}

std::string as_cells(std::vector<std::string> texts) {
  for (std::string& text : texts) text = csv_cell(text);
  return fmt::format("{}", fmt::join(texts, ","));
}

void save_variables(Archive& archive, std::span<const Variable> variables) {
  std::vector<std::string> names;
  std::vector<double> bounds;
  std::vector<Variable::Kind> kinds;
  for (const Variable& variable : variables) {
    if (variable.kind == Variable::Kind::choice)
      archive.put_texts(fmt::format("variables.choices.{}", names.size()), variable.choices);
    names.push_back(variable.name);
    bounds.insert(bounds.end(), {variable.lower, variable.upper});
    kinds.push_back(variable.kind);
  }
  archive.put_texts("variables", names);
  archive.put("variables.bounds", std::span(bounds));
  archive.put("variables.kinds", std::span(kinds));
}

Variables saved_variables(const Archive& archive) {
  const std::vector<std::string> names = archive.texts("variables");
  const auto bounds = archive.array<double>("variables.bounds");
  const auto kinds = archive.array<Variable::Kind>("variables.kinds");
  require(bounds.size() == 2 * names.size() && kinds.size() == names.size(),
          "the champion's variables lack their bounds");
  Variables variables;
  for (std::size_t i = 0; i < names.size(); ++i) {
    variables.push_back({names[i], kinds[i], bounds[2 * i], bounds[2 * i + 1]});
    if (kinds[i] == Variable::Kind::choice)
      variables.back().choices = archive.texts(fmt::format("variables.choices.{}", i));
  }
  return variables;
}

Space saved_space(const Archive& archive) {
  if (archive.has("variables")) return saved_variables(archive);
  Space saved;
  for_each_kind([&]<class Genomes>(Genomes space) {
    if (archive.text("space") != Genomes::kName) return;
    space.size = archive.get<int>("space.size");
    // No operator will read the genes, so any bounds will do.
    if constexpr (requires { space.lower; }) {
      space.upper = Genomes::kMaxMagnitude;
      space.lower = -space.upper - (std::is_same_v<Genomes, Integers> ? 1 : 0);
    }
    saved = space;
  });
  return saved;
}

std::vector<std::byte> first_genome(const Population& population) {
  return download(population.context(), population.genomes<std::byte>()[0]);
}

}  // namespace

std::vector<std::string> gene_names(const Space& space) {
  std::vector<std::string> names;
  for (const Variable& variable : space.variables()) names.push_back(variable.name);
  for_each_kind([&]<class Genomes>(Genomes /*kind*/) {
    while (space.is(Genomes::kName) && std::ssize(names) < space.as<Genomes>().size)
      names.push_back(fmt::format("x{}", names.size()));
  });
  return names;
}

std::vector<std::string> gene_texts(const Space& space, std::span<const std::byte> genome) {
  std::vector<std::string> texts;
  const std::span<const Variable> variables = space.variables();
  for_each_kind([&]<class Genomes>(Genomes /*kind*/) {
    if (!space.is(Genomes::kName)) return;
    const auto& typed = space.as<Genomes>();
    const auto genes = view_of(
        typed,
        std::span(reinterpret_cast<const typename Genomes::Gene*>(genome.data()), typed.genes()));
    for (std::size_t k = 0; k < genes.size(); ++k) {
      texts.push_back(variables.empty() ? fmt::format("{}", +genes[k])
                                        : variables[k].text(static_cast<double>(genes[k])));
    }
  });
  return texts;
}

std::vector<std::string> fitness_names(const Ordering& ordering) {
  std::vector<std::string> names;
  for (const auto& [letter, count] :
       {std::pair('f', ordering.objectives()), std::pair('g', ordering.constraints().inequalities),
        std::pair('h', ordering.constraints().equalities)}) {
    for (std::uint32_t k = 0; k < count; ++k) names.push_back(fmt::format("{}{}", letter, k));
  }
  return names;
}

std::string gene_header(const Space& space) { return as_cells(gene_names(space)); }

std::string gene_cells(const Space& space, std::span<const std::byte> genome) {
  std::vector<std::string> texts = gene_texts(space, genome);
  for (std::size_t k = 0; const Variable& variable : space.variables()) {
    if (variable.kind == Variable::Kind::choice) texts[k] = csv_cell(texts[k]);
    ++k;
  }
  return fmt::format("{}", fmt::join(texts, ","));
}

Verdict verdict_on(const Population& champion, std::span<const double> fitness) {
  constexpr std::size_t kMaxListed = 10'000;
  Verdict verdict{.fitness = fitness[0]};
  if (champion.ordering().constrained()) verdict.violation = champion.ordering().violation(fitness);
  const Space& space = champion.layout().space;
  const bool whole = space.name() == Integers::kName;
  if ((!whole && space.name() != Reals::kName && space.name() != Floats::kName) ||
      (space.variables().empty() && space.genome_bytes() > kMaxListed * space.gene_bytes()))
    return verdict;
  const std::vector<std::string> texts = gene_texts(space, first_genome(champion));
  for (const std::string& name : gene_names(space)) {
    const std::size_t k = verdict.best.size();
    const auto is = [&](Variable::Kind kind) {
      return !space.variables().empty() && space.variables()[k].kind == kind;
    };
    auto& value = verdict.best.emplace_back(name, texts[k]).second;
    if (whole || is(Variable::Kind::integer)) {
      value = parse_number<std::int64_t>(texts[k]).value_or(0);
    } else if (!is(Variable::Kind::choice)) {
      value = parse_number<double>(texts[k]).value_or(0);
    }
  }
  return verdict;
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
    if (!layout.space.is(Genomes::kName)) return;
    archive.put("space", Genomes::kName);
    archive.put("space.size", layout.space.as<Genomes>().size);
    archive.put("objectives", std::span(objectives));
  });
  if (!layout.space.variables().empty()) save_variables(archive, layout.space.variables());
  if (!layout.ordering.constrained()) return;
  archive.put("inequalities", layout.ordering.constraints().inequalities);
  archive.put("equalities", layout.ordering.constraints().equalities);
  archive.put("tolerance", layout.ordering.constraints().tolerance);
}

std::optional<Population> VectorModel::load(Context& context, const Archive& champion) {
  if (!champion.has("space")) return std::nullopt;
  Constraints constraints;
  if (champion.has("inequalities")) {
    constraints = {champion.get<std::uint32_t>("inequalities"),
                   champion.get<std::uint32_t>("equalities"), champion.get<double>("tolerance")};
  }
  const Layout layout{.space = saved_space(champion),
                      .ordering = Ordering(champion.array<Direction>("objectives"), constraints)};
  const std::size_t count = Population::saved_size(champion, "champion");
  const std::size_t bytes = champion.array<std::byte>("champion.genome").size();
  require(bytes > 0 && layout.space.genome_bytes() * count == bytes,
          "the champion does not fit the space that it names");
  Population individuals(context, layout, count);
  individuals.load(champion, "champion");
  return individuals;
}

std::string VectorModel::export_as(std::string_view /*format*/) {
  const Space& space = individuals_.layout().space;
  const Ordering& ordering = individuals_.ordering();
  std::string text = gene_header(space);
  if (text.empty()) throw InputError(fmt::format("{} cannot be written as CSV", space.name()));
  const bool is_front = ordering.objectives() > 1;
  text += is_front ? fmt::format(",{}\n", fmt::join(fitness_names(ordering), ",")) : "\n";
  Context& context = individuals_.context();
  const std::vector<std::byte> genomes =
      download(context, individuals_.genomes<std::byte>().flat());
  const std::vector<double> fitness = download(context, individuals_.fitness().flat());
  for (std::size_t i = 0; i < individuals_.size(); ++i) {
    const auto values = rows(std::span(fitness), ordering.width())[i];
    text += gene_cells(space, rows(std::span(genomes), space.genome_bytes())[i]);
    text += is_front ? fmt::format(",{}\n", fmt::join(values, ",")) : "\n";
  }
  return text;
}

std::vector<Figure> VectorModel::figures() {
  constexpr std::size_t kMaxInPairs = 4;
  std::vector<Figure> figures;
  const Rows<double> fitness = individuals_.fitness();
  const std::size_t objectives = individuals_.ordering().objectives();
  for (std::size_t j = 0; j < (objectives <= kMaxInPairs ? objectives : 1); ++j) {
    for (std::size_t k = j + 1; k < objectives; ++k) {
      Chart::Series front{"", {}, {}, Chart::Mark::dots};
      for (std::size_t i = 0; i < fitness.count; ++i) {
        front.x.push_back(fitness[i][j]);
        front.y.push_back(fitness[i][k]);
      }
      figures.push_back(
          {"Pareto front", Chart{fmt::format("f{}", j), fmt::format("f{}", k), {front}}});
    }
  }
  const Space& space = individuals_.layout().space;
  const std::vector<std::string> texts = gene_texts(space, first_genome(individuals_));
  if (!space.variables().empty()) {
    Sheet sheet{{{"variable", "value"}}};
    for (std::size_t k = 0; k < texts.size(); ++k)
      sheet.rows.push_back({space.variables()[k].name, texts[k]});
    figures.push_back({objectives > 1 ? "The best point in f0" : "Variables", sheet});
  } else if (!texts.empty()) {
    Chart::Series genes{"", {}, {}, Chart::Mark::dots};
    for (const std::string& gene : texts) {
      genes.x.push_back(static_cast<double>(genes.y.size()));
      genes.y.push_back(parse_number<double>(gene).value_or(0));
    }
    figures.push_back({"Genes", Chart{"place", "value", {genes}}});
  }
  return figures;
}

}  // namespace brood::detail

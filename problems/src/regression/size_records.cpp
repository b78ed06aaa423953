#include "size_records.hpp"

#include <cmath>
#include <limits>

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

constexpr std::uint64_t kNobody = ~std::uint64_t{0};

}  // namespace

SizeRecords::SizeRecords(Context& context, const Programs& space)
    : space_(space),
      holders_(context, {.space = space}, space.max_cost),
      challengers_(context, std::vector(holders_.size(), kNobody)) {
  const std::vector<Node> first = genome_of(space, {Node::input(0)});
  std::vector<Node> genomes;
  for (std::size_t i = 0; i < holders_.size(); ++i)
    genomes.insert(genomes.end(), first.begin(), first.end());
  copy(context, holders_.genomes<Node>().flat(), genomes);
  copy(context, holders_.fitness().flat(),
       std::vector(holders_.size(), std::numeric_limits<double>::infinity()));
}

void SizeRecords::update(const Population& candidates) {
  const Programs space = space_;
  const std::span challengers = challengers_.span();
  const std::span losses = candidates.fitness().flat();
  const std::span sizes = candidates.sizes();
  for_each(candidates.context(), losses.size(), [=] BROOD_HD(std::size_t i) {
    if (std::isnan(losses[i])) return;
    const std::uint64_t loss = bit_cast<std::uint32_t>(static_cast<float>(losses[i]));
    atomic_min(challengers[sizes[i] - 1], loss << 32U | i);
  });

  const Rows<const Node> genomes = candidates.genomes<Node>();
  const Rows<Node> holders = holders_.genomes<Node>();
  const std::span records = holders_.fitness().flat();
  for_each_team(candidates.context(), holders.count, [=] BROOD_HD(Team team, std::size_t size) {
    const auto best = static_cast<std::uint32_t>(challengers[size]);
    const bool beaten = challengers[size] != kNobody && !(losses[best] >= records[size]);
    team.sync();
    if (beaten) space.copy(team, holders[size], genomes[best]);
    if (team.rank() > 0) return;
    if (beaten) records[size] = losses[best];
    challengers[size] = kNobody;
  });
}

std::vector<Formula> SizeRecords::formulas() const {
  const std::vector<Node> genomes = download(holders_.context(), holders_.genomes<Node>().flat());
  const std::vector<double> losses = download(holders_.context(), holders_.fitness().flat());
  std::vector<Formula> found;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < losses.size(); ++i) {
    // One that a smaller program beats narrowly may still come out ahead once it is simplified.
    if (!(losses[i] < 1.1 * least)) continue;
    least = std::min(least, losses[i]);
    found.push_back(formula_of(space_, rows(std::span(genomes), space_.genes())[i]));
  }
  return found;
}

void SizeRecords::save(Archive& archive) const { holders_.save(archive, "records"); }

void SizeRecords::load(const Archive& archive) { holders_.load(archive, "records"); }

}  // namespace brood::detail

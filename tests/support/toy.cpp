#include "support/toy.hpp"

#include <cmath>
#include <limits>

#include <brood/operators.hpp>
#include <brood/problems.hpp>

#include "support/programs.hpp"

namespace brood::test {
namespace {

/// Scores on the host, so it needs no kernel.
class Toy final : public Problem {
 public:
  void options(Options& options) override {
    options.add("landscape", landscape_, "").choices({"rugged", "holes", "void", "flat", "noise"});
    options.add("minimize", minimize_, "");
  }

  Task setup(Context& /*context*/) override {
    space_.max_size = 15;
    return {.space = space_,
            .objectives = {minimize_ ? Direction::minimize : Direction::maximize},
            .noisy = landscape_ == "noise",
            .miss_words = 1};
  }

  void evaluate(Population& candidates, Step step) override {
    Context& context = candidates.context();
    const Genome genes = download(context, candidates.genomes<Node>().flat());
    const auto genomes = rows(std::span(genes), space_.genes());
    std::vector<double> fitness;
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint32_t> misses;
    for (std::size_t i = 0; i < genomes.count; ++i, ++calls_) {
      Rng traits = traits_of(genomes[i]);
      fitness.push_back(score(traits, step.streams("noise")[i]));
      sizes.push_back(space_.size(genomes[i]));
      if (candidates.layout().miss_words > 0) misses.push_back(traits.bits());
    }
    copy(context, candidates.fitness().flat(), fitness);
    copy(context, candidates.sizes(), sizes);
    if (!misses.empty()) copy(context, candidates.misses().flat(), misses);
  }

  Verdict assess(const Population& /*champion*/, const Assessment& /*assessment*/) override {
    return {};
  }
  std::map<std::string, double> work() override { return {{"calls", calls_}}; }
  [[nodiscard]] std::vector<std::string> formats() const override { return {}; }
  std::string export_champion(const Population& /*champion*/,
                              std::string_view /*format*/) override {
    return {};
  }

 private:
  [[nodiscard]] Rng traits_of(std::span<const Node> genome) const {
    std::uint64_t hash = 0;
    for (const Node node : space_.tree(genome, 0)) {
      hash = detail::mix(hash + 1 + std::uint64_t{node.index()} * 8 + node.arity());
    }
    return Rng(hash);
  }

  [[nodiscard]] double score(Rng& traits, Rng luck) const {
    if (landscape_ == "flat") return 0;
    if (landscape_ == "noise") return (luck.uniform() - 0.5) * std::sqrt(12.0);
    if (landscape_ == "void" || (landscape_ == "holes" && traits.chance(0.2))) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    return traits.uniform();
  }

  std::string landscape_ = "rugged";
  bool minimize_ = false;
  Programs space_ = boolean_programs(8);
  double calls_ = 0;
};

}  // namespace

const Registry& registry() {
  static const Registry all = [] {
    Registry made;
    register_operators(made);
    register_problems(made);
    made.problem<Toy>("toy");
    return made;
  }();
  return all;
}

std::vector<std::string> names_of(std::string_view kind) {
  std::vector<std::string> names;
  for (const Registry::Entry& entry : registry().entries()) {
    if (entry.kind == kind) names.push_back(entry.name);
  }
  return names;
}

}  // namespace brood::test

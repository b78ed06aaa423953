#include "support/toy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <brood/circuits.hpp>
#include <brood/evaluators/neural.hpp>
#include <brood/operators.hpp>
#include <brood/problems.hpp>
#include <brood/tours.hpp>
#include <brood/vectors.hpp>

#include "support/programs.hpp"

namespace brood::test {
namespace {

/// Scores on the host, so it needs no kernel.
class Toy final : public Problem {
 public:
  void options(Options& options) override {
    options.add("landscape", landscape_, "").choices({"rugged", "holes", "void", "flat", "noise"});
    options.add("minimize", minimize_, "");
    options.add("genome", genome_, "");
    options.add("size", size_, "");
  }

  Task setup(Context& /*context*/, Assembly& /*assembly*/) override {
    Programs programs = boolean_programs(8);
    programs.max_size = size_;
    const Networks networks =
        parse_network("in:sign-h=3:step/byte-2/sign,h~h", static_cast<std::uint32_t>(size_));
    std::vector<City> cities(size_);
    for (Rng rng(1); City & city : cities) city = {99.0 * rng.uniform(), 99.0 * rng.uniform()};
    const Tours tours{size_, Tours::Metric::euclidean, {}, data_.place(cities)};
    for (const Space& space : std::initializer_list<Space>{
             programs, Bits{4 * size_}, Integers{size_, -3, 900}, Reals{size_, -1, 2},
             Floats{size_, -1, 2}, Permutations{size_}, tours, networks}) {
      if (space.name() == genome_) space_ = space;
    }
    return {.space = space_,
            .objectives = {minimize_ ? Direction::minimize : Direction::maximize},
            .noisy = landscape_ == "noise",
            .miss_words = 1};
  }

  void evaluate(Population& candidates, Step step) override {
    Context& context = candidates.context();
    const auto bytes = download(context, candidates.genomes<std::byte>().flat());
    const auto genomes = rows(std::span(bytes), space_.genome_bytes());
    std::vector<double> fitness;
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint32_t> misses;
    for (std::size_t i = 0; i < genomes.count; ++i, ++calls_) {
      space_.check(genomes[i]);
      Rng traits = traits_of(genomes[i]);
      fitness.push_back(score(traits, step.streams("noise")[i]));
      sizes.push_back(1 + traits.below(15));
      if (candidates.layout().miss_words > 0) misses.push_back(traits.bits());
    }
    copy(context, candidates.fitness().flat(), fitness);
    copy(context, candidates.sizes(), sizes);
    if (!misses.empty()) copy(context, candidates.misses().flat(), misses);
  }

  Counters counters() override { return {.work = {{"calls", calls_}}}; }

 private:
  static Rng traits_of(std::span<const std::byte> genome) {
    std::uint64_t hash = 0;
    for (const std::byte byte : genome)
      hash = detail::mix(hash + 1 + static_cast<std::uint64_t>(byte));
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
  std::string genome_ = "programs";
  int size_ = 15;
  Data data_;
  Space space_;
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

std::vector<std::string> names_of(std::string_view kind, std::string_view space) {
  std::vector<std::string> names;
  for (const Registry::Entry& entry : registry().entries()) {
    if (entry.kind == kind && (entry.space.empty() || entry.space == space))
      names.push_back(entry.name);
  }
  return names;
}

std::vector<Settings> methods(bool few) {
  std::vector<Settings> all;
  for (const Registry::Entry& strategy : registry().entries()) {
    if (strategy.kind != Strategy::kKind || std::ranges::count(kOptimizers, strategy.name) > 0)
      continue;
    if (!strategy.space.empty()) {
      all.push_back({{"strategy", strategy.name}, {"genome", strategy.space}});
      continue;
    }
    for (const std::string& selection : names_of(Selection::kKind)) {
      all.push_back({{"strategy", strategy.name}, {"selection", selection}});
      if ((few && strategy.name != "ga") || strategy.name == "demes") break;
    }
    for (const Registry::Entry& entry : registry().entries()) {
      const bool varies = entry.kind == Crossover::kKind || entry.kind == Mutation::kKind;
      if (few || !varies || entry.space == Programs::kName) continue;
      // Circuits have no random genome, formulas need a table, and demes breed as the GA does.
      if (entry.space == Circuits::kName || entry.space == "formulas" || strategy.name == "demes")
        continue;
      if (entry.space == Floats::kName && strategy.name != "ga") continue;
      all.push_back(
          {{"strategy", strategy.name}, {"genome", entry.space}, {entry.kind, entry.name}});
    }
  }
  for (Settings& method : all) method = configured(method);
  return all;
}

std::string describe(const Settings& settings) {
  std::string text;
  for (const auto& [name, setting] : settings) text += " --" + name + " " + setting.texts.front();
  return text;
}

}  // namespace brood::test

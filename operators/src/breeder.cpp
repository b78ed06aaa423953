#include "breeder.hpp"

#include <cmath>

#include <brood/detail/text.hpp>

namespace brood::detail {
namespace {

/// The weight of "NAME" or "NAME:WEIGHT".
double weight_of(const std::string& mutation) {
  const std::size_t colon = mutation.find(':');
  if (colon == std::string::npos) return 1;
  const auto weight = parse_number<double>(trim(std::string_view(mutation).substr(colon + 1)));
  if (!weight || !std::isfinite(*weight) || *weight <= 0) {
    throw InputError("--mutation takes NAME or NAME:WEIGHT with a weight above 0, not " +
                     quote(mutation));
  }
  return *weight;
}

template <class Kind>
Kind* make_variation(Assembly& assembly, std::string& name, const Space& space) {
  Kind& made = assembly.make<Kind>(name, space);
  made.setup(space);
  return &made;
}

}  // namespace

void Breeder::options(Options& options) {
  options.add("initialization", initialization_name_, "how the first generation is drawn");
  options.add("crossover", crossover_name_, "how two parents are crossed");
  options.add("crossover-rate", crossover_rate_, "the chance that a child is crossed").range(0, 1);
  options.add("mutation", mutation_names_, "the mutations to choose from, as NAME or NAME:WEIGHT");
  options.add("mutation-rate", mutation_rate_, "the chance that a child is mutated").range(0, 1);
  options.add("variation", variation_, "whether a child may be both crossed and mutated")
      .choices({"both", "either"});
}

void Breeder::setup(Context& context, const Space& space, Assembly& assembly,
                    std::size_t children) {
  constexpr double kRounding = 1e-9;
  if (variation_ == "either" && crossover_rate_ + mutation_rate_ > 1 + kRounding) {
    throw InputError(
        "with --variation either, --crossover-rate and --mutation-rate must add up to at most 1");
  }
  initialization_ = make_variation<Initialization>(assembly, initialization_name_, space);
  crossover_ = make_variation<Crossover>(assembly, crossover_name_, space);

  if (mutation_names_.empty()) mutation_names_.emplace_back();
  std::vector<double> shares;
  for (std::string& item : mutation_names_) {
    std::string name(trim(std::string_view(item).substr(0, item.find(':'))));
    mutations_.push_back(make_variation<Mutation>(assembly, name, space));
    if (item.empty()) item = name;
    shares.push_back(weight_of(item) + (shares.empty() ? 0 : shares.back()));
  }
  for (double& share : shares) share /= shares.back();

  shares_ = Buffer<double>(context, shares);
  parents_ = Buffer<std::uint32_t>(context, 2 * children);
  plan_ = Buffer<std::uint8_t>(context, (1 + mutations_.size()) * children);
}

void Breeder::initialize(Population& population, Step step) {
  initialization_->initialize(population, step.streams("initialization"));
}

void Breeder::plan(Context& context, Step step) {
  const Rows<std::uint8_t> flags = rows(plan_.span(), parents_.size() / 2);
  const std::span<const double> shares = shares_.span();
  const Streams streams = step.streams("plan");
  const double crossover_rate = crossover_rate_;
  const double mutation_rate = mutation_rate_;
  const bool either = variation_ == "either";
  for_each(context, flags.width, [=] BROOD_HD(std::size_t child) {
    Rng rng = streams[child];
    const double lot = rng.uniform();
    const bool crossed = lot < crossover_rate;
    const bool mutated =
        either ? !crossed && lot < crossover_rate + mutation_rate : rng.chance(mutation_rate);
    flags[0][child] = crossed ? 1 : 0;
    const double which = rng.uniform();
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const bool drawn = which < shares[k] && (k == 0 || which >= shares[k - 1]);
      flags[1 + k][child] = mutated && drawn ? 1 : 0;
    }
  });
}

void Breeder::breed(const Population& from, Population& to, std::size_t first, Step step) {
  plan(to.context(), step);
  const std::size_t children = parents_.size() / 2;
  const Rows<const std::uint32_t> picks = rows(parents_.span(), children);
  const Rows<const std::uint8_t> flags = rows(plan_.span(), children);
  crossover_->cross(to, first, {&from, picks[0], picks[1], flags[0]}, step.streams("crossover"));
  to.inherit(first, from, picks[0]);
  // A child gets one mutation at most, so they can share their streams.
  for (std::size_t k = 0; k < mutations_.size(); ++k) {
    mutations_[k]->mutate(to, first, flags[1 + k], step.streams("mutation"));
  }
}

}  // namespace brood::detail

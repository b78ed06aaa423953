#include "breeder.hpp"

#include <algorithm>
#include <cmath>

#include <brood/internal/text.hpp>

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

bool Breeder::only_launches() const {
  return detail::only_launches(crossover_) &&
         std::ranges::all_of(mutations_, detail::only_launches);
}

void Breeder::initialize(Population& population, Step step) {
  initialization_->initialize(population, step.streams("initialization"));
}

BreedingPlan Breeder::plan(Step step) {
  return {.flags = rows(plan_.span(), parents_.size() / 2),
          .shares = shares_.span(),
          .streams = step.streams("plan"),
          .crossover_rate = crossover_rate_,
          .mutation_rate = mutation_rate_,
          .either = variation_ == "either"};
}

void Breeder::breed(const Population& from, Population& to, std::size_t first, Step step) {
  const BreedingPlan planned = plan(step);
  for_each(to.context(), planned.children(), planned);
  follow_plan(from, to, first, step);
}

void Breeder::follow_plan(const Population& from, Population& to, std::size_t first, Step step) {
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

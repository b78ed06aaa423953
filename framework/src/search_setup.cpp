#include "search_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

#include <brood/detail/text.hpp>

namespace brood::detail {
namespace {

/// Each option that some component has, with the first such component.
std::map<std::string, std::string> owners_of_options(const Registry& registry) {
  std::map<std::string, std::string> owners;
  for (const Registry::Entry& entry : registry.entries()) {
    const auto component = entry.make();
    Options options;
    component->options(options);
    for (const Declaration& option : options.declarations())
      owners.try_emplace(option.name, entry.title());
  }
  return owners;
}

}  // namespace

void require_several_objectives(const Registry& registry, const Task& task, std::string& name) {
  std::vector<std::string> able;
  for (const Registry::Entry& entry : registry.entries()) {
    if (entry.several_objectives) able.push_back(entry.name);
  }
  if (name.empty() && !able.empty()) name = able.front();
  const Registry::Entry& chosen = registry.find(Strategy::kKind, name, task.space);
  if (!chosen.several_objectives) {
    throw InputError(
        fmt::format("the strategy {} takes one objective, and this problem has {}; choose {}",
                    chosen.name, task.objectives.size(), detail::alternatives(able)));
  }
}

void fit_population(const Options& options, const Task& task, const Limits& limits) {
  constexpr std::int64_t kFewestGenerations = 4;
  constexpr std::int64_t kFewestIndividuals = 4;
  const auto population =
      std::ranges::find(options.declarations(), "population", &Declaration::name);
  if (!limits.max_evaluations || population == options.declarations().end()) return;
  const std::optional<Value> usual = population->get();
  if (!usual || !std::holds_alternative<std::int64_t>(*usual)) return;
  const auto budget = static_cast<std::int64_t>(std::min<std::uint64_t>(
      *limits.max_evaluations - std::min(limits.validations(task), *limits.max_evaluations),
      std::numeric_limits<std::int64_t>::max()));
  const std::int64_t fitting = std::max(budget / kFewestGenerations,
                                        std::clamp<std::int64_t>(budget, 2, kFewestIndividuals));
  population->set(std::min(std::get<std::int64_t>(*usual), fitting));
}

void check_all_taken(const Settings& settings, const Options& own, const Registry& registry,
                     Assembly& assembly) {
  std::vector<std::string> taken;
  const auto add = [&taken](const Options& options) {
    for (const Declaration& option : options.declarations()) taken.push_back(option.name);
  };
  add(own);
  for (const Assembly::Part& part : assembly.parts()) add(part.options);

  for (const auto& [name, setting] : settings) {
    if (std::ranges::find(taken, name) != taken.end()) continue;
    const auto owners = owners_of_options(registry);
    if (!owners.contains(name)) {
      for (const auto& [known, owner] : owners) taken.push_back(known);
      throw InputError(
          fmt::format("there is no option {}{}", quote(name), suggestion(name, taken)));
    }
    const std::string fault =
        fmt::format("{} is an option of {}, which this run does not use", name, owners.at(name));
    if (setting.origin.empty()) throw InputError("--" + fault);
    assembly.note(fmt::format("{}: {}", setting.origin, fault));
  }
}

}  // namespace brood::detail

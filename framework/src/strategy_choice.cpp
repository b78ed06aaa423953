#include "strategy_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

void add_names(std::set<std::string>& names, const Options& options, const std::string& component) {
  for (const Declaration& option : options.declarations())
    names.insert({option.name, qualified(component, option.name)});
}

/// The settings that only some strategy or operator can be meant to take.
std::set<std::string> search_settings(const Registry& registry, const Assembly& assembly) {
  std::set<std::string> of_search;
  for (const Registry::Entry& entry : registry.entries()) {
    if (entry.kind == Problem::kKind) continue;
    const auto component = entry.make();
    Options options;
    component->options(options);
    add_names(of_search, options, entry.name);
  }
  std::set<std::string> of_problem;
  for (const Assembly::Part& part : assembly.parts())
    add_names(of_problem, part.options, part.name);
  std::erase_if(of_search, [&](const std::string& name) {
    return !assembly.settings().contains(name) || of_problem.contains(name);
  });
  return of_search;
}

}  // namespace

std::string recommended_strategy(const Registry& registry, const Task& task, const Limits& limits,
                                 Assembly& assembly) {
  const std::set<std::string> needed = search_settings(registry, assembly);
  for (const Registry::Entry& entry : registry.entries()) {
    if (entry.kind != Strategy::kKind || (!entry.space.empty() && !task.space.is(entry.space)) ||
        (task.objectives.size() > 1 && !entry.several_objectives))
      continue;
    const auto component = entry.make();
    Options options;
    component->options(options);
    std::set<std::string> taken;
    add_names(taken, options, entry.name);
    if (!std::ranges::includes(taken, needed)) continue;
    try {
      options.apply(assembly.settings(), entry.name);
    } catch (const InputError&) {
      continue;  // Another may have a wider range, or will say the same.
    }
    if (const auto advice = static_cast<const Strategy&>(*component).recommend(task, limits)) {
      assembly.prefer(advice->settings);
      assembly.note(fmt::format("chose --strategy {} for {}", entry.name, advice->reason));
      return entry.name;
    }
  }
  return {};
}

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

}  // namespace brood::detail

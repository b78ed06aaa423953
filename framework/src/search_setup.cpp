#include "search_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

/// Each option that some component has, with the first such component.
std::map<std::string, std::string> owners_of_options(const Registry& registry) {
  std::map<std::string, std::string> owners;
  for (const Registry::Entry& entry : registry.entries()) {
    const auto component = entry.make();
    Options options;
    component->options(options);
    for (const Declaration& option : options.declarations()) {
      owners.try_emplace(option.name, entry.title());
      owners.try_emplace(qualified(entry.name, option.name), entry.title());
    }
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
  constexpr std::int64_t kMinGenerations = 4;
  constexpr std::int64_t kMinIndividuals = 4;
  const auto population =
      std::ranges::find(options.declarations(), "population", &Declaration::name);
  if (!limits.max_evaluations || population == options.declarations().end()) return;
  const std::optional<OptionValue> usual = population->get();
  if (!usual || !std::holds_alternative<std::int64_t>(*usual)) return;
  const auto budget = static_cast<std::int64_t>(std::min<std::uint64_t>(
      *limits.max_evaluations - std::min(limits.validations(task), *limits.max_evaluations),
      std::numeric_limits<std::int64_t>::max()));
  const std::int64_t fitting =
      std::max(budget / kMinGenerations, std::clamp<std::int64_t>(budget, 2, kMinIndividuals));
  population->set(std::min(std::get<std::int64_t>(*usual), fitting));
}

Population starts_of(Context& context, const Task& task, std::size_t candidates) {
  if (task.starts.empty()) return {};
  if (task.starts.size() > candidates) {
    throw InputError(fmt::format(
        "--population must be at least {}, to hold each genome to start from", task.starts.size()));
  }
  Population starts(context, {.space = task.space}, task.starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    try {
      task.space.check(task.starts[i]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("start {}: {}", i + 1, error.what()));
    }
    copy(context, starts.genomes<std::byte>()[i], task.starts[i]);
  }
  return starts;
}

void check_all_taken(const Settings& settings, const Options& own, const Registry& registry,
                     Assembly& assembly) {
  std::vector<std::string> taken;
  for (const Declaration& option : own.declarations()) taken.push_back(option.name);
  std::map<std::string, std::string> replaced;
  for (const Assembly::Part& part : assembly.parts()) {
    for (const Declaration& option : part.options.declarations()) {
      taken.push_back(qualified(part.name, option.name));
      if (settings.contains(taken.back())) {
        replaced[option.name] = taken.back();
      } else {
        taken.push_back(option.name);
      }
    }
  }

  for (const auto& [name, setting] : settings) {
    if (std::ranges::find(taken, name) != taken.end()) continue;
    if (replaced.contains(name))
      throw InputError(
          fmt::format("--{} would set nothing, since --{} is given too", name, replaced.at(name)));
    const auto owners = owners_of_options(registry);
    if (!owners.contains(name)) {
      for (const auto& [known, owner] : owners) taken.push_back(known);
      std::erase_if(taken, [&name = name](const std::string& known) {
        return is_qualified(known) != is_qualified(name);
      });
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

#include "search_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <vector>

#include <brood/internal/text.hpp>
#include <brood/internal/vector_model.hpp>
#include <brood/vectors.hpp>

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

std::optional<std::uint64_t> trials_to_keep(const Objective* problem, const Task& task,
                                            Search::Role role, std::optional<std::uint64_t> asked) {
  // A cheap function would otherwise fill the disk.
  constexpr std::uint64_t kMaxTrials = 1'000'000;
  constexpr std::uint64_t kMaxValues = 20'000'000;
  if (!asked && !task.costly) return std::nullopt;
  const std::size_t genes = gene_names(task.space).size();
  if (dynamic_cast<const VectorProblem*>(problem) != nullptr && genes > 0 && task.state.empty() &&
      role == Search::Role::alone)
    return asked.value_or(std::min(kMaxTrials, kMaxValues / genes));
  require(
      asked.value_or(0) == 0,
      "--max-trials is for a fitness function of bits, numbers or permutations, without --islands");
  return asked;
}

void add_variables_start(Task& task) {
  const std::span<const Variable> variables = task.space.variables();
  if (std::ranges::none_of(variables, [](const Variable& v) { return v.start.has_value(); }))
    return;
  const auto& space = task.space.as<Reals>();
  std::vector<double> start;
  for (const Variable& variable : variables) {
    const std::size_t i = start.size();
    start.push_back(variable.start.value_or(
        space.value_at(i, std::midpoint(space.first_position(i), space.last_position(i)))));
  }
  task.start_from(start);
  std::ranges::rotate(task.starts, task.starts.end() - 1);
}

void fit_population(const Options& options, const Task& task, const Limits& limits,
                    const Settings& settings) {
  constexpr std::int64_t kMinGenerations = 4;
  constexpr std::int64_t kMinIndividuals = 4;
  const auto population =
      std::ranges::find(options.declarations(), "population", &Declaration::name);
  if (population == options.declarations().end()) return;
  std::optional<OptionValue> usual = population->get();
  if (!usual || !std::holds_alternative<std::int64_t>(*usual)) return;
  const auto wanted =
      limits.time_limit && task.timed_population ? task.timed_population : task.population;
  if (wanted && !settings.contains("population")) population->set(*(usual = std::int64_t{*wanted}));
  if (!limits.max_evaluations) return;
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

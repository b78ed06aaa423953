#include "run_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/plugins.hpp>
#include <brood/internal/search_options.hpp>

#include "placement.hpp"
#include "recipe.hpp"

namespace brood::experiment {
namespace {

/// Makes one of the run's searches. Throws InputError if the budget allows them no generation.
SearchMaker search_maker(Context& context, const Registry& registry, const ProblemSource& problem,
                         Settings settings) {
  const Limits limits = read<LimitOptions>(settings).limits;
  const std::uint64_t count = island_options(settings).islands;
  for (const Declared& option : run_options() - declared<detail::SearchOptions>())
    settings.erase(option.name);
  return [=, &context, &registry] {
    Limits own = limits;
    if (own.max_evaluations) *own.max_evaluations /= count;
    auto search = std::make_unique<Search>(context, registry, problem, settings, own,
                                           count > 1 ? Search::Role::island : Search::Role::alone);
    const std::uint64_t population = search->population().size() * count;
    const std::uint64_t validations = limits.validations(search->task());
    if (limits.max_evaluations && *limits.max_evaluations < population + validations) {
      throw InputError(
          fmt::format("--max-evaluations must allow for one generation of {}{}", population,
                      validations > 0 ? fmt::format(" and {} validations", validations) : ""));
    }
    return search;
  };
}

/// The island model's options are a mistake among the flags of a run that has none.
void refuse_idle_islands(const Settings& settings) {
  if (settings.contains("islands")) return;
  for (const Declared& option : declared<IslandOptions>()) {
    if (settings.contains(option.name) && settings.at(option.name).origin.empty()) {
      throw InputError(fmt::format("--{} is an option of {}, which this run does not use",
                                   option.name, kIslandModel));
    }
  }
}

}  // namespace

Settings settings_of(const RunOptions& options) {
  Settings settings = options.settings;
  LimitOptions given{options.limits};
  Options bound;
  given.options(bound);
  const Declarations usual = declared<LimitOptions>();
  for (const Declared& option : declared(bound)) {
    if (option.value && option.value != find(usual, option.name)->value)
      settings[option.name] = detail::to_text(*option.value);
  }
  // Limits that have a budget are taken whole, also where a resumed run had others.
  if (const Limits& limits = options.limits;
      limits.generations || limits.max_evaluations || limits.time_limit)
    settings.try_emplace("stop-when-solved", detail::to_text(limits.stop_when_solved));
  return settings;
}

void check_front_end_settings(const Settings& settings, const Context& context) {
  for (const Declared& option : declared<StartOptions, OutputOptions, PluginOptions>()) {
    if (settings.contains(option.name))
      throw InputError(
          fmt::format("{} is an option of the command; a Run has RunOptions", option.name));
  }
  const auto [device, threads] = read<DeviceOptions>(settings);
  if ((!device.starts_with("auto") && device.starts_with("cuda") != context.on_gpu()) ||
      (threads > 0 && !context.on_gpu() && threads != context.threads()))
    throw InputError(
        "the settings device and threads must agree with the Context, which decides them");
}

Settings resumed_settings(Settings given, Config recorded, const std::string& problem,
                          const Registry& registry) {
  if (recorded.problem != problem)
    throw InputError(
        fmt::format("the folder holds a run of {}, not {}", recorded.problem, problem));
  std::vector<std::string> budget{"generations", "max-evaluations", "time-limit"};
  for (const Declared& option : declared(registry)) {
    if (option.budget) budget.push_back(option.name);
  }
  // A new budget replaces the whole old one, which would otherwise stop the run at once.
  if (std::ranges::any_of(budget, [&](const auto& name) { return given.contains(name); })) {
    for (const std::string& name : budget) recorded.settings.erase(name);
  }
  return laid_over(std::move(given), std::move(recorded.settings));
}

std::unique_ptr<Evolution> make_evolution(Context& context, const Registry& registry,
                                          const ProblemSource& problem, const Settings& settings,
                                          const Ranks& ranks) {
  refuse_idle_islands(settings);
  const IslandOptions options = island_options(settings);
  const SearchMaker make = search_maker(context, registry, problem, settings);
  return wherever_it_runs(context, [&] {
    return options.islands > 1 ? islands(make, options, ranks, read<LimitOptions>(settings).limits)
                               : one_search(make);
  });
}

Declarations recipe_of(const Evolution& evolution, const Settings& settings) {
  IslandOptions islands = island_options(settings);
  Options options;
  if (islands.islands > 1) islands.options(options);
  return recipe_of(evolution.search()) + declared(options, kIslandModel);
}

}  // namespace brood::experiment

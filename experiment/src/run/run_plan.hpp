// From what a caller asks for to the settings of a run, and the searches that they make.
#pragma once

#include <memory>

#include <brood/internal/config.hpp>
#include <brood/run.hpp>

#include "evolution.hpp"

namespace brood::experiment {

/// The options' settings, with their limits among them.
Settings settings_of(const RunOptions& options);
/// Throws InputError for a setting that a Run would pass over, since only a front end can act on
/// it.
void check_front_end_settings(const Settings& settings, const Context& context);

/// `given`, and for the rest what `recorded` has. Throws InputError unless that run can go on.
Settings resumed_settings(Settings given, Config recorded, const std::string& problem,
                          const Registry& registry);

/// Throws InputError if the settings do not fit each other.
std::unique_ptr<Evolution> make_evolution(Context& context, const Registry& registry,
                                          const ProblemSource& problem, const Settings& settings,
                                          const Ranks& ranks);

/// The resolved options that decide its result.
Declarations recipe_of(const Evolution& evolution, const Settings& settings);

}  // namespace brood::experiment

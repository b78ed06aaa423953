// What a search decides about its settings before its first generation.
#pragma once

#include <string>

#include <brood/registry.hpp>
#include <brood/search.hpp>

namespace brood::detail {

/// Sets an empty `name` to the first strategy that takes several objectives. Throws InputError for
/// one that does not.
void require_several_objectives(const Registry& registry, const Task& task, std::string& name);

/// Shrinks the population among a strategy's `options`, so that `limits` allow a few generations.
void fit_population(const Options& options, const Task& task, const Limits& limits);

/// Throws InputError for a setting that neither `own` nor a part of `assembly` has taken. One from
/// a config only gets a note if it is some other component's: a flag may have replaced that.
void check_all_taken(const Settings& settings, const Options& own, const Registry& registry,
                     Assembly& assembly);

/// Task::starts on the device. Throws InputError for one outside the space, or more than
/// `candidates`.
Population starts_of(Context& context, const Task& task, std::size_t candidates);

}  // namespace brood::detail

// What a search decides about its settings before its first generation.
#pragma once

#include <string>

#include <brood/registry.hpp>
#include <brood/search.hpp>

namespace brood::detail {

/// How many evaluations a search keeps, unless that is `asked`. Throws InputError if it can keep
/// none of them.
std::optional<std::uint64_t> trials_to_keep(const Objective* problem, const Task& task,
                                            Search::Role role, std::optional<std::uint64_t> asked);

/// Shrinks the population among a strategy's `options`, so that `limits` allow a few generations.
void fit_population(const Options& options, const Task& task, const Limits& limits,
                    const Settings& settings);

/// Throws InputError for a setting that neither `own` nor a part of `assembly` has taken. One from
/// a config only gets a note if it is some other component's: a flag may have replaced that.
void check_all_taken(const Settings& settings, const Options& own, const Registry& registry,
                     Assembly& assembly);

/// Task::starts on the device.  Throws InputError for one outside the space, or more than
/// `candidates`.
Population starts_of(Context& context, const Task& task, std::size_t candidates);

/// Puts the start that the variables give, if any does, first among the task's.
void add_variables_start(Task& task);

}  // namespace brood::detail

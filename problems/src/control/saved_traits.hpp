// Lets a champion do without the files that its environment read.
#pragma once

#include <brood/archive.hpp>
#include <brood/detail/environment.hpp>
#include <brood/registry.hpp>

namespace brood::detail {

/// Whether an option of the assembly's latest part names a file that is not there.
bool misses_a_file(const Assembly& assembly);

/// Leaves out the defaults and the threshold, which a run's config records.
void save_traits(const Environment::Traits& traits, Archive& archive);
Environment::Traits load_traits(const Archive& archive);

}  // namespace brood::detail

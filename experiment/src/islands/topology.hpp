#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace brood::experiment {

/// For each island, those that send it migrants, in order. `name` is ring, torus, complete, or
/// links such as "0-1,1>2". Throws InputError.
std::vector<std::vector<std::size_t>> island_sources(const std::string& name, std::size_t islands);

}  // namespace brood::experiment

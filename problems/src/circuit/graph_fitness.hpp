#pragma once

#include <cstdint>
#include <span>

#include <brood/circuits.hpp>
#include <brood/population.hpp>

namespace brood::detail {

/// Gives each circuit its gates, then its depth if that is an objective, and then by how much it
/// passes any limit on the depth. A circuit with `errors` gets NaN.
void write_fitness(const Population& circuits, const Circuits& space,
                   std::span<const std::uint32_t> errors, std::span<const std::uint32_t> depths);

}  // namespace brood::detail

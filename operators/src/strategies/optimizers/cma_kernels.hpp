// What BatchCma does to each of its samples, on either device.
#pragma once

#include <cstdint>
#include <span>

#include <brood/population.hpp>
#include <brood/rng.hpp>

#include "cube.hpp"

namespace brood::detail {

void draw_normal(Context& context, Rows<double> z, Streams streams);

/// Makes each genome the mean plus `sigma` times its step, folded into the space.
void place_samples(const Population& candidates, std::span<const Edge> edges,
                   std::span<const double> mean, double sigma, Rows<const double> steps);

/// Gives each sample the weight of its place in `order`, and writes the merit of the first and of
/// the middle one to `marks`.
void weigh_samples(Context& context, std::span<const std::uint32_t> order,
                   std::span<const double> by_place, std::span<const double> merit,
                   std::span<double> weights, std::span<double> marks);

}  // namespace brood::detail

#pragma once

#include <cstddef>
#include <memory>

#include <brood/strategy.hpp>

namespace brood::detail {

/// CMA-ES for large generations, whose samples stay on the device. It takes no constraints, and
/// restarts with the same population or not at all.
std::unique_ptr<Strategy> batch_cma(std::size_t population, double sigma, bool restarts);

}  // namespace brood::detail

#pragma once

#include <memory>

#include <brood/detail/environment.hpp>
#include <brood/simulator.hpp>

namespace brood::detail {

/// Learner i trains in the copy `first_copy + i`. Both references must outlive the result.
std::unique_ptr<DqnKernels> simulated_dqn(Simulator& simulator, const Environment::Traits& traits,
                                          std::uint32_t first_copy);

}  // namespace brood::detail

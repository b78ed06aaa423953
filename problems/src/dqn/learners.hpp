// A population of DQN learners: their state columns, and the work on them that needs no
// environment.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/detail/dqn.hpp>
#include <brood/population.hpp>

#include "sweep.hpp"

namespace brood::detail {

enum LearnerColumn : std::uint8_t {
  kOnline,
  kClock,
  kTarget,
  kActing,
  kFirstMoment,
  kSecondMoment,
  kState,
  kReplay,
  /// Only in fixed point.
  kTally
};

/// In that order. A child inherits all of them, and a champion keeps the first two and the
/// tally.
std::vector<StateColumn> learner_columns(const DqnSettings& settings, std::size_t genes,
                                         const DqnKernels& kernels);

/// Fills `hyperparameters` from the genomes, and draws the networks of learners that have taken no
/// step.
DqnJob prepare_job(const Population& learners, const DqnSettings& settings, const Sweep& sweep,
                   std::span<Hyperparameters> hyperparameters, DqnWork* work, std::uint64_t seed);

/// Gives a NaN fitness to each learner with a weight that is not finite.
void disqualify_diverged(const Population& learners);

}  // namespace brood::detail

#pragma once

#include <memory>
#include <string>

#include <brood/detail/dqn.hpp>
#include <brood/problem.hpp>

#include "rtl_trainer.hpp"
#include "sweep.hpp"

namespace brood::detail {

/// What DQN needs for --arithmetic fixed and rtl.
class FixedArithmetic {
 public:
  /// Defaults for the environment's, which suit Adam and much memory.
  static Settings defaults(Settings environment);

  /// Throws InputError unless every learner of the sweep can be trained.
  FixedArithmetic(const DqnSettings& settings, const Sweep& sweep, bool in_rtl);

  void reserve(const Population& learners, const QShape& shape);
  /// Gives it the trainer or the workspaces.
  void equip(DqnJob& job);

  static void report(const FixedTally& tally, const LearnerClock& clock, Verdict& verdict);

 private:
  std::unique_ptr<RegisterBus> bus_;
  std::unique_ptr<RtlTrainer> trainer_;
  Buffer<std::int32_t> workspaces_;
};

}  // namespace brood::detail

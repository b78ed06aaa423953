// The figures of the model of an update's time, in a processor's cycles. They are a least-squares
// fit to the logarithms of about 1,100 timings of teams on an H100 and an H200, and leave an error
// of about 7% between teams of one shape.
#pragma once

namespace brood::detail::q_cost {

// A warp's time for a job, and for each part of it.
inline constexpr double kWideTile = 1030;
inline constexpr double kWideAtom = 209;
inline constexpr double kNarrowTile = 792;
inline constexpr double kNarrowAtom = 71;
inline constexpr double kFarLoads = 345;
inline constexpr double kAdam = 98;
inline constexpr double kAdamRound = 88;
inline constexpr double kFarAdamRound = 133;
inline constexpr double kGather = 268;
inline constexpr double kGatherRound = 1250;
inline constexpr double kBarrier = 42;

// The learner's own work: building inputs, playing, and the rest of a step.
inline constexpr double kInputs = 2300;
inline constexpr double kPlay = 3270;
inline constexpr double kStep = 1020;
inline constexpr double kTeamStep = 404;

// What a block takes from the others on its processor, and how that slows them.
inline constexpr double kBusyJob = 18;
inline constexpr double kBusyAccess = 5.6;
inline constexpr double kBusyStep = 142;
inline constexpr double kBusyWarp = 20;
inline constexpr double kDelayByOthers = 0.1;
inline constexpr double kBoundByOthers = 1.46;

// A quad from the L2 cache, for one processor and for all at once.
inline constexpr double kFarQuad = 0.18;
inline constexpr double kCrowdedFarQuad = 0.54;
/// The share of that cache which the workspaces may fill, and the bytes beyond that a cycle moves.
inline constexpr double kUsableCache = 0.45;
inline constexpr double kMemoryBytes = 508;

}  // namespace brood::detail::q_cost

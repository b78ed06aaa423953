#pragma once

namespace brood {

/// What a step of an environment comes to.
struct Transition {
  float reward = 0;
  /// Whether the new state is an end, with no future. Running out of steps is not.
  bool terminated = false;
};

}  // namespace brood

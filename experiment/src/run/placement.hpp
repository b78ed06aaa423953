#pragma once

#include <brood/registry.hpp>

namespace brood::experiment {

/// Returns what `make` does. If a component has no GPU code, an automatic context moves to the CPU
/// for another try.
template <class Make>
auto wherever_it_runs(Context& context, const Make& make) {
  try {
    return make();
  } catch (const CpuOnlyError& error) {
    context.fall_back(error.what());
  }
  return make();
}

}  // namespace brood::experiment

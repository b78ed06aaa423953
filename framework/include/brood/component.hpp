#pragma once

#include <brood/options.hpp>

namespace brood {

/// Anything that a registry makes: a problem, a strategy or an operator. It is constructed, asked
/// for its options, given their values, and only then set up.
class Component {
 public:
  /// A component that hides this with `true` is refused on a GPU.
  static constexpr bool kCpuOnly = false;

  Component() = default;
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component() = default;

  virtual void options(Options& /*options*/) {}
};

}  // namespace brood

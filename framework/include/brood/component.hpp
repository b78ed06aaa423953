#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <brood/options.hpp>

namespace brood {

/// What a component has counted, for a run's result.
struct Counters {
  /// Work that this object has really done, such as "gp_ops". It is shown as a rate.
  std::map<std::string, double> work{};
  /// Totals over the whole run, such as "failures".
  std::map<std::string, std::uint64_t> totals{};
};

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
  virtual Counters counters() { return {}; }
};

}  // namespace brood

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace brood::detail {

/// Keeps each evaluation as soon as it is finished, so that a kill loses none. They are numbered
/// from 1, in the order in which a strategy proposes them. One thread calls it at a time.
class TrialLog {
 public:
  TrialLog() = default;
  TrialLog(const TrialLog&) = delete;
  TrialLog& operator=(const TrialLog&) = delete;
  virtual ~TrialLog() = default;

  virtual void add(std::uint64_t number, std::span<const std::byte> genome,
                   std::span<const double> fitness) = 0;
  /// What was added survives the process from here on.
  virtual void flush() = 0;
  /// Whether an earlier process has finished that evaluation. If so, it fills `fitness`.
  virtual bool recall(std::uint64_t number, std::span<const std::byte> genome,
                      std::span<double> fitness) = 0;
};

}  // namespace brood::detail

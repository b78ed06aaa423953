#pragma once

#include <chrono>
#include <cstdint>

#include <brood/search.hpp>

namespace brood::detail {

class Stopwatch {
 public:
  explicit Stopwatch(double already = 0) : already_(already) {}
  [[nodiscard]] double seconds() const {
    return already_ + std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  double already_;
  Clock::time_point start_ = Clock::now();
};

/// Divides each generation's time between breeding and evaluation. Timing a phase makes the host
/// wait for a GPU, so only a few generations are timed, and the others are divided in the same
/// ratio.
class PhaseClock {
 public:
  explicit PhaseClock(Context& context) : context_(&context) {}

  /// Whether this generation and the next may overlap on the GPU, because neither is timed.
  [[nodiscard]] bool allows_overlap() const { return !probing_ && !probe_due_; }

  void start_generation() {
    constexpr double kSecondsBetweenProbes = 0.02;
    probing_ = probe_due_;
    generation_ = Stopwatch();
    if (probing_) {
      ++probes_;
      since_probe_ = Stopwatch();
    }
    // The first generation is drawn, not bred, and so cannot stand for the others.
    probe_due_ =
        !context_->on_gpu() || probes_ < 2 || since_probe_.seconds() > kSecondsBetweenProbes;
  }

  template <class Work>
  void evaluate(Work work) {
    if (!probing_) return work();
    context_->synchronize();
    const Stopwatch stopwatch;
    work();
    context_->synchronize();
    evaluation_ = stopwatch.seconds();
  }

  void end_generation(Timings& timings) {
    const double seconds = generation_.seconds();
    if (probing_ && seconds > 0) share_ = evaluation_ / seconds;
    timings.evaluation += seconds * share_;
    timings.breeding += seconds * (1 - share_);
  }

 private:
  Context* context_;
  Stopwatch generation_;
  Stopwatch since_probe_;
  std::uint64_t probes_ = 0;
  bool probe_due_ = true;
  bool probing_ = false;
  double evaluation_ = 0;
  double share_ = 0;
};

}  // namespace brood::detail

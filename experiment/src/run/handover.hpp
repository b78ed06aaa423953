// Ask and tell: the run goes on in a thread of its own, whose problem hands each batch to the
// caller and waits. So it has the same loop, limits and checkpoints as any other, and only one of
// the two threads works at a time.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <semaphore>
#include <span>
#include <thread>

#include <brood/registry.hpp>

namespace brood::experiment {

class Handover {
 public:
  Handover() = default;
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover() { stop(); }

  /// A problem of that task, whose fitness comes from tell().
  ProblemSource problem(Task task);

  /// The first call starts `run`. Null once that has returned; what it throws is thrown here.
  const Population* ask(const std::function<void()>& run);
  void tell(std::span<const double> fitness);
  /// Interrupts the run, and waits for its end. The next ask() throws what that threw.
  void stop();
  [[nodiscard]] bool stopped() const { return stopped_; }

  /// For the problem: returns once the caller has scored the candidates, or throws Interrupted.
  void have_scored(Population& candidates);

 private:
  /// Lets the run go on until it has candidates, or ends.
  void take_turn(const std::function<void()>& run);

  std::thread thread_;
  std::binary_semaphore callers_turn_{0};
  std::binary_semaphore runs_turn_{0};
  /// Null while none wait for their fitness.
  Population* candidates_ = nullptr;
  bool ended_ = false;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
};

/// A problem that only loads champions of bits, numbers or permutations.
ProblemSource unknown_problem();

}  // namespace brood::experiment

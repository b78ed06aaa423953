#include "handover.hpp"

#include <fmt/format.h>

#include <memory>
#include <utility>

namespace brood::experiment {
namespace {

class HandedProblem final : public detail::VectorProblem {
 public:
  HandedProblem(Handover* handover, Task task) : handover_(handover), given_(std::move(task)) {}

  Task setup(Context& /*context*/, Assembly& /*assembly*/) override {
    require_caller();
    return described(given_);
  }

  void evaluate_rest(Population& candidates, Step /*step*/,
                     const BatchProgress& /*progress*/) override {
    require_caller();
    handover_->have_scored(candidates);
  }

 private:
  void require_caller() const {
    detail::require(
        handover_ != nullptr,
        "this run was of a program's own problem, which that program must give to Champion");
  }

  Handover* handover_;
  Task given_;
};

}  // namespace

ProblemSource unknown_problem() {
  return [] { return std::make_unique<HandedProblem>(nullptr, Task()); };
}

ProblemSource Handover::problem(Task task) {
  return [this, task = std::move(task)] { return std::make_unique<HandedProblem>(this, task); };
}

const Population* Handover::ask(const std::function<void()>& run) {
  if (candidates_ == nullptr && !ended_) take_turn(run);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return candidates_;
}

void Handover::take_turn(const std::function<void()>& run) {
  if (thread_.joinable()) {
    runs_turn_.release();
  } else {
    thread_ = std::thread([this, run] {
      try {
        run();
      } catch (...) {
        failure_ = std::current_exception();
      }
      ended_ = true;
      callers_turn_.release();
    });
  }
  callers_turn_.acquire();
}

void Handover::tell(std::span<const double> fitness) {
  detail::require(candidates_ != nullptr, "tell() needs an ask() before it");
  const std::span wanted = candidates_->fitness().flat();
  if (fitness.size() != wanted.size())
    throw InputError(fmt::format("tell() needs {} values, not {}", wanted.size(), fitness.size()));
  copy(candidates_->context(), wanted, fitness);
  candidates_ = nullptr;
}

void Handover::stop() {
  stopped_ = true;
  if (!thread_.joinable()) return;
  runs_turn_.release();
  thread_.join();
}

void Handover::have_scored(Population& candidates) {
  if (stopped_) throw Interrupted();
  candidates_ = &candidates;
  callers_turn_.release();
  runs_turn_.acquire();
  if (std::exchange(candidates_, nullptr) != nullptr) throw Interrupted();
}

}  // namespace brood::experiment

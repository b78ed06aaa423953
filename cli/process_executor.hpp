#pragma once

#include <limits>
#include <optional>

#include <brood/internal/executor.hpp>

#include "worker_process.hpp"

namespace brood::cli {

/// Does a study's runs in forked processes, which keep their device between runs. One that fails or
/// dies is replaced, and costs only its run.
class ProcessExecutor final : public experiment::Executor {
 public:
  using Executor::Executor;

  /// From now on a share is left to a process that is forked here, since MPI allows no fork once it
  /// has started.
  void appoint_deputy();

  [[nodiscard]] std::size_t capacity() const override {
    return std::numeric_limits<std::size_t>::max();
  }
  void run(std::span<const std::size_t> tasks, std::size_t jobs, const Work& work,
           const Done& done) override;
  bool carry_out(const experiment::StudyShare& share) override;

 private:
  std::optional<WorkerProcess> deputy_;
};

}  // namespace brood::cli

#pragma once

#include <poll.h>
#include <sys/types.h>

#include <brood/internal/executor.hpp>
#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace brood::cli {

using experiment::Reply;

/// A forked process that does `work` for each order that it is given. This process must not have
/// used a GPU, TBB or MPI.
class WorkerProcess {
 public:
  /// How late a stop signal may be passed on.
  static constexpr int kPollMilliseconds = 20;
  using Work = std::function<std::string(const std::string& order)>;

  explicit WorkerProcess(const Work& work);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  void give(std::string order);
  [[nodiscard]] const std::string& order() const { return order_; }
  /// What to poll for its reply. A stop signal that this process has caught is passed on.
  [[nodiscard]] pollfd readiness() const;
  /// Waits for it.
  Reply reply();

 private:
  pid_t process_ = -1;
  int socket_ = -1;
  std::string order_;
};

}  // namespace brood::cli

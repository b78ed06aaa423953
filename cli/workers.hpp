#pragma once

#include <poll.h>
#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace brood::cli {

struct Reply {
  /// As the command would exit.
  int status = 0;
  /// What the work returned, or what went wrong.
  std::string text;
};

/// A forked process that does `work` for each order that it is given.
class Worker {
 public:
  using Work = std::function<Reply(const std::string& order)>;

  explicit Worker(const Work& work);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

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

/// Does `work` for each task in up to `count` forked processes. One that fails or dies is replaced,
/// and costs only its task. A stop signal is passed on, and starts no further task. This process
/// must not have used a GPU, TBB or MPI.
void work_in_processes(std::span<const std::size_t> tasks, std::size_t count,
                       const std::function<Reply(std::size_t task)>& work,
                       const std::function<void(std::size_t task, const Reply& reply)>& done);

}  // namespace brood::cli

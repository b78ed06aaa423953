#include "worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

#include <brood/error.hpp>

#include "signals.hpp"

namespace brood::cli {
namespace {

constexpr std::size_t kMaxMessageLength = 8192;

/// Empty if the other end is gone.
std::string receive(int socket) {
  std::string message(kMaxMessageLength, '\0');
  message.resize(std::max<ssize_t>(recv(socket, message.data(), message.size(), 0), 0));
  return message;
}

[[noreturn]] void serve(int socket, pid_t parent, const WorkerProcess::Work& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A plugin's own output must not mix with the study's.
  if (const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC); sink >= 0)
    dup2(sink, STDOUT_FILENO);
  for (std::string order; getppid() == parent && !(order = receive(socket)).empty();) {
    const Reply reply = experiment::attempt([&] { return work(order); });
    const std::string message = static_cast<char>(reply.status) + reply.text;
    send(socket, message.data(), std::min(message.size(), kMaxMessageLength), MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

WorkerProcess::WorkerProcess(const Work& work) {
  std::array<int, 2> ends{-1, -1};
  const pid_t parent = getpid();
  static_cast<void>(std::fflush(nullptr));
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0) process_ = fork();
  if (process_ < 0) throw Error("cannot start a worker: " + std::generic_category().message(errno));
  if (process_ == 0) serve(ends[1], parent, work);
  close(ends[1]);
  socket_ = ends[0];
}

WorkerProcess::~WorkerProcess() {
  close(socket_);
  if (process_ <= 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void WorkerProcess::give(std::string order) {
  order_ = std::move(order);
  send(socket_, order_.data(), order_.size(), MSG_NOSIGNAL);
}

pollfd WorkerProcess::readiness() const {
  if (stop_signal() != 0 && process_ > 0) kill(process_, SIGTERM);
  return {socket_, POLLIN, 0};
}

Reply WorkerProcess::reply() {
  for (pollfd socket = readiness(); poll(&socket, 1, kPollMilliseconds) <= 0;) socket = readiness();
  if (const std::string message = receive(socket_); !message.empty())
    return {static_cast<Reply::Status>(message[0]), message.substr(1)};
  int status = 0;
  waitpid(std::exchange(process_, -1), &status, 0);
  if (!WIFSIGNALED(status))
    return {Reply::Status::failed, fmt::format("it exited with status {}", WEXITSTATUS(status))};
  return {Reply::Status::failed, fmt::format("it was ended by signal {}", WTERMSIG(status))};
}

}  // namespace brood::cli

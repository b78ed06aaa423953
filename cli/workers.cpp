#include "workers.hpp"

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
#include <list>
#include <system_error>
#include <utility>
#include <vector>

#include <brood/error.hpp>

#include "ranks.hpp"
#include "signals.hpp"

namespace brood::cli {
namespace {

constexpr std::size_t kLongestMessage = 8192;
constexpr int kPollMilliseconds = 20;

Reply attempt(const Worker::Work& work, const std::string& order) {
  try {
    return work(order);
  } catch (const InputError& error) {
    return {2, error.what()};
  } catch (const std::exception& error) {
    return {1, error.what()};
  }
}

/// Empty if the other end is gone.
std::string receive(int socket) {
  std::string message(kLongestMessage, '\0');
  message.resize(std::max<ssize_t>(recv(socket, message.data(), message.size(), 0), 0));
  return message;
}

[[noreturn]] void serve(int socket, pid_t parent, const Worker::Work& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Ranks::detach();
  if (const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC); sink >= 0)
    dup2(sink, STDOUT_FILENO);
  for (std::string order; getppid() == parent && !(order = receive(socket)).empty();) {
    const Reply reply = attempt(work, order);
    const std::string message = static_cast<char>(reply.status) + reply.text;
    send(socket, message.data(), std::min(message.size(), kLongestMessage), MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

Worker::Worker(const Work& work) {
  std::array<int, 2> ends{-1, -1};
  const pid_t parent = getpid();
  static_cast<void>(std::fflush(nullptr));
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0) process_ = fork();
  if (process_ < 0) throw Error("cannot start a worker: " + std::generic_category().message(errno));
  if (process_ == 0) serve(ends[1], parent, work);
  close(ends[1]);
  socket_ = ends[0];
}

Worker::~Worker() {
  close(socket_);
  if (process_ <= 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Worker::give(std::string order) {
  order_ = std::move(order);
  send(socket_, order_.data(), order_.size(), MSG_NOSIGNAL);
}

pollfd Worker::readiness() const {
  if (stop_signal() != 0 && process_ > 0) kill(process_, SIGTERM);
  return {socket_, POLLIN, 0};
}

Reply Worker::reply() {
  for (pollfd socket = readiness(); poll(&socket, 1, kPollMilliseconds) <= 0;) socket = readiness();
  if (const std::string message = receive(socket_); !message.empty())
    return {static_cast<unsigned char>(message[0]), message.substr(1)};
  int status = 0;
  waitpid(std::exchange(process_, -1), &status, 0);
  if (!WIFSIGNALED(status))
    return {1, fmt::format("it exited with status {}", WEXITSTATUS(status))};
  return {1, fmt::format("it was ended by signal {}", WTERMSIG(status))};
}

void work_in_processes(std::span<const std::size_t> tasks, std::size_t count,
                       const std::function<Reply(std::size_t task)>& work,
                       const std::function<void(std::size_t task, const Reply& reply)>& done) {
  const Worker::Work numbered = [&work](const std::string& order) {
    return work(std::stoull(order));
  };
  const auto more = [&tasks] { return !tasks.empty() && stop_signal() == 0; };
  const auto give_next = [&tasks](Worker& worker) {
    worker.give(std::to_string(tasks.front()));
    tasks = tasks.subspan(1);
  };
  std::list<Worker> workers;
  while (more() || !workers.empty()) {
    while (more() && workers.size() < count) give_next(workers.emplace_back(numbered));
    std::vector<pollfd> sockets;
    for (const Worker& worker : workers) sockets.push_back(worker.readiness());
    poll(sockets.data(), sockets.size(), kPollMilliseconds);
    auto worker = workers.begin();
    for (const pollfd& socket : sockets) {
      const auto own = worker++;
      if (socket.revents == 0) continue;
      const Reply reply = own->reply();
      done(std::stoull(own->order()), reply);
      // A failure may have left its GPU unusable for that process.
      if (reply.status == 0 && more()) {
        give_next(*own);
      } else {
        workers.erase(own);
      }
    }
  }
}

}  // namespace brood::cli

#include "process_executor.hpp"

#include <fmt/format.h>

#include <list>
#include <sstream>
#include <vector>

namespace brood::cli {
namespace {

using experiment::StudyShare;

std::string to_order(const StudyShare& share) {
  return fmt::format("{} {} {:d} ={} {}", share.rank, share.ranks, share.exclusive, share.device,
                     share.folder.string());
}

StudyShare share_in(const std::string& order) {
  StudyShare share;
  std::istringstream stream(order);
  stream >> share.rank >> share.ranks >> share.exclusive >> share.device;
  share.device.erase(0, 1);
  share.folder = order.substr(static_cast<std::size_t>(stream.tellg()) + 1);
  return share;
}

}  // namespace

void ProcessExecutor::appoint_deputy() {
  deputy_.emplace([this](const std::string& order) {
    return std::string(Executor::carry_out(share_in(order)) ? "well" : "");
  });
}

bool ProcessExecutor::carry_out(const StudyShare& share) {
  if (!deputy_) return Executor::carry_out(share);
  deputy_->give(to_order(share));
  const Reply reply = deputy_->reply();
  if (reply.status != Reply::Status::done) throw Error(reply.text);
  return !reply.text.empty();
}

void ProcessExecutor::run(std::span<const std::size_t> tasks, std::size_t jobs, const Work& work,
                          const Done& done) {
  const WorkerProcess::Work numbered = [&work](const std::string& order) {
    return work(std::stoull(order));
  };
  const auto more = [&] { return !tasks.empty() && !stopped(); };
  const auto give_next = [&tasks](WorkerProcess& worker) {
    worker.give(std::to_string(tasks.front()));
    tasks = tasks.subspan(1);
  };
  std::list<WorkerProcess> workers;
  while (more() || !workers.empty()) {
    while (more() && workers.size() < jobs) give_next(workers.emplace_back(numbered));
    std::vector<pollfd> sockets;
    for (const WorkerProcess& worker : workers) sockets.push_back(worker.readiness());
    poll(sockets.data(), sockets.size(), WorkerProcess::kPollMilliseconds);
    auto worker = workers.begin();
    for (const pollfd& socket : sockets) {
      const auto own = worker++;
      if (socket.revents == 0) continue;
      const Reply reply = own->reply();
      done(std::stoull(own->order()), reply);
      // A failure may have left its GPU unusable for that process.
      if (reply.status == Reply::Status::done && more()) {
        give_next(*own);
      } else {
        workers.erase(own);
      }
    }
  }
}

}  // namespace brood::cli

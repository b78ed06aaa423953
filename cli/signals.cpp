#include "signals.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

namespace brood::cli {
namespace {

std::atomic<int> caught{0};
std::atomic<std::time_t> caught_at{0};

// With no callbacks, asking it to stop is one atomic operation, which a handler may do.
std::stop_source stop_source;

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void on_stop(int signal) {
  const std::time_t now = std::time(nullptr);
  if (caught.exchange(signal) == 0) {
    caught_at = now;
    stop_source.request_stop();
  } else if (signal == SIGINT && now > caught_at + 1) {
    // Wrappers such as timeout(1) deliver one signal twice, so only a later one means "now".
    die_of(signal);
  }
}

}  // namespace

void catch_stop_signals() {
  handle(SIGINT, on_stop);
  handle(SIGTERM, on_stop);
  // Under nohup, the run is meant to outlive its terminal.
  struct sigaction hangup{};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    handle(SIGHUP, on_stop);
}

std::stop_token stop_token() { return stop_source.get_token(); }

int stop_signal() { return caught; }

void die_of(int signal) {
  handle(signal, SIG_DFL);
  static_cast<void>(std::raise(signal));
}

void report_write_failures() {
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
}

}  // namespace brood::cli

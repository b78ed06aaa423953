#include "host.hpp"

#include <pthread.h>
#include <unistd.h>

#include <optional>

#include <brood/operators.hpp>
#include <brood/problems.hpp>

namespace brood::python {
namespace {

// The GIL guards these.
int all_inside = 0;
thread_local int own_inside = 0;
std::optional<std::thread::id> ending_thread;

void raise_if_ending() {
  if (!ending_thread || *ending_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void run_signal_handlers() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace

Inside::Inside() {
  [[maybe_unused]] static const int status =
      pthread_atfork(nullptr, nullptr, [] { all_inside = own_inside; });
  raise_if_ending();
  ++all_inside;
  ++own_inside;
}

Inside::~Inside() {
  --all_inside;
  --own_inside;
}

void Inside::end_others() {
  ending_thread = std::this_thread::get_id();
  while (all_inside > own_inside) {
    run_signal_handlers();
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Shared share(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire acquired;
            delete held;
          }};
}

Host::Host(const std::string& device, int threads) : context_(device, threads), process_(getpid()) {
  register_operators(registry_);
  register_problems(registry_);
}

void Host::begin_work() {
  if (context_.on_gpu() && getpid() != process_) {
    throw Error(
        "a GPU cannot be used across a fork: make this object in the new process, and start that "
        "with multiprocessing's method \"spawn\"");
  }
  worker_ = std::this_thread::get_id();
}

ShouldStop Host::interrupted() {
  return [this] {
    poll();
    return raised_.load();
  };
}

void Host::poll() {
  constexpr std::chrono::milliseconds kPeriod{50};
  if (std::this_thread::get_id() != worker_ || std::chrono::steady_clock::now() < next_poll_)
    return;
  attempt([] {
    run_signal_handlers();
    raise_if_ending();
  });
  next_poll_ = std::chrono::steady_clock::now() + kPeriod;
}

}  // namespace brood::python

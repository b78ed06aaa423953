#pragma once

#include <nanobind/nanobind.h>
#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>

#include <brood/registry.hpp>
#include <brood/run.hpp>

namespace brood::python {

namespace nb = nanobind;

/// A Python object that may be copied and dropped without the GIL.
using Shared = std::shared_ptr<const nb::object>;
Shared share(nb::object object);

/// Counts a thread as being inside the library. Python would end a daemon thread by unwinding it,
/// which aborts there.
class Inside {
 public:
  /// With the GIL. Raises SystemExit once Python ends.
  Inside();
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside();

  /// For atexit: stops the work of other threads, and waits for it.
  static void end_others();
};

/// What a Python object needs to use the library: a context, a registry, and a way through the
/// library for Python's exceptions. One of those stops the work as a signal stops the command, with
/// a checkpoint, and is raised once that is over.
class Host {
 public:
  Host(const std::string& device, int threads);

  Context& context() { return context_; }
  Registry& registry() { return registry_; }
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }
  void request_stop() { stop_.request_stop(); }
  /// Lets Python's signal handlers run, if they have not for a while. Any thread may call it.
  void poll();
  /// For work that has no stop token, and may be followed by more.
  ShouldStop interrupted();

  /// Runs `body` without the GIL, and while no other thread works here.
  template <class Body>
  auto work(const Body& body) {
    const Inside inside;
    const nb::gil_scoped_release released;
    const std::scoped_lock lock(working_);
    begin_work();
    try {
      if constexpr (std::is_void_v<decltype(body())>) {
        body();
        raise_kept();
      } else {
        auto result = body();
        raise_kept();
        return result;
      }
    } catch (...) {
      raise_kept();
      throw;
    }
  }

  /// From within work(): runs `body` with the GIL. Returns false if Python raised.
  template <class Body>
  bool attempt(const Body& body) {
    const nb::gil_scoped_acquire acquired;
    try {
      body();
      return true;
    } catch (const nb::python_error&) {
      if (!kept_) kept_ = std::current_exception();
      raised_ = true;
      request_stop();
      return false;
    }
  }
  /// The same, for a place that cannot go on without the answer.
  template <class Body>
  void call(const Body& body) {
    if (kept_ || !attempt(body)) throw Interrupted();
  }

 private:
  void begin_work();
  void raise_kept() {
    raised_ = false;
    if (kept_) std::rethrow_exception(std::exchange(kept_, {}));
  }

  Context context_;
  Registry registry_;
  pid_t process_;
  /// A callback may ask the run that called it for its champion.
  std::recursive_mutex working_;
  std::thread::id worker_;
  std::chrono::steady_clock::time_point next_poll_;
  std::stop_source stop_;
  std::exception_ptr kept_;
  /// Whether there is one, for other threads.
  std::atomic<bool> raised_ = false;
};

using HostPointer = std::shared_ptr<Host>;

}  // namespace brood::python

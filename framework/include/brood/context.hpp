#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brood/detail/backend.hpp>

namespace brood {

namespace detail {
struct Engine;
}

/// A device, with its threads or its stream. It must outlive everything made with it, and is used
/// from one thread at a time.
class Context {
 public:
  /// `device` is "cpu", "cuda", "cuda:N", "auto" or "auto:N". `threads` is for work on the host; 0
  /// takes every core. Only "auto" falls back to the CPU, and description() then says why.
  explicit Context(std::string_view device = "auto", int threads = 0);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// A line for each device that a context can be made on, or for why there is no GPU.
  static std::vector<std::string> devices();

  /// Moves to the CPU, for work that has no GPU code. Throws InputError with `reason` unless the
  /// device was "auto" and holds no buffer.
  void fall_back(const std::string& reason);
  [[nodiscard]] bool may_fall_back() const;

  [[nodiscard]] bool on_gpu() const;
  /// "cpu" or "cuda:N".
  [[nodiscard]] const std::string& device() const;
  /// The device and its hardware, for people.
  [[nodiscard]] std::string description() const;
  [[nodiscard]] int threads() const;

  /// The most memory that this context's buffers have held at once.
  [[nodiscard]] std::size_t peak_bytes() const;
  /// Throws InputError, naming `what`, unless `bytes` more would fit.
  void require_memory(double bytes, std::string_view what) const;

  /// The energy that the whole device has used since some earlier moment, if it has a meter.
  std::optional<double> joules();

  /// Waits for the work given so far.
  void synchronize();

 private:
  friend struct detail::Engine;
  struct State;
  std::unique_ptr<State> state_;
};

/// The part of a context that buffers and launches use.
struct detail::Engine {
  static Backend& backend(Context& context);
  static void* allocate(Context& context, std::size_t count, std::size_t item_bytes);
  static void release(Context& context, void* memory, std::size_t bytes) noexcept;
  /// Runs `body` on the host's threads, over ranges that split down to about `grain` items.
  static void parallel_for(Context& context, std::size_t count, std::size_t grain,
                           const RangeBody& body);
};

}  // namespace brood

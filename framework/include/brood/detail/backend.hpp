#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace brood::detail {

/// A few bytes that a kernel writes and the host reads, without waiting for any later work.
class Mailbox {
 public:
  static constexpr std::size_t kBytes = 64;

  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  virtual ~Mailbox() = default;

  [[nodiscard]] virtual void* address() = 0;
  /// Marks the point in the stream that wait() waits for.
  virtual void seal() {}
  virtual void wait() {}
};

/// Hands a device a series of launches in one piece, which costs the host less than each by itself.
class LaunchGraph {
 public:
  LaunchGraph() = default;
  LaunchGraph(const LaunchGraph&) = delete;
  LaunchGraph& operator=(const LaunchGraph&) = delete;
  virtual ~LaunchGraph() = default;

  /// `launches` should give the same kernels each time. None starts before it returns, so it must
  /// not wait for them, or allocate.
  virtual void run(const std::function<void()>& launches) { launches(); }
};

/// The base of operators that may run in a LaunchGraph.
struct OnlyLaunches {};

/// What differs between devices, apart from kernels. Work is done in the order it is given.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string hardware() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// The energy that the device has used since some fixed moment, if it has a meter.
  virtual std::optional<double> joules() { return std::nullopt; }
  /// The cudaStream_t that kernels go on, with its device made current. Null on the CPU.
  [[nodiscard]] virtual void* stream() const = 0;

  /// Whether kernels can use this memory at full speed.
  [[nodiscard]] virtual bool holds(const void* memory) const = 0;
  /// Returns null when memory has run out.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// Either side may be host memory. A host destination is ready after synchronize().
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
  virtual std::unique_ptr<Mailbox> make_mailbox() = 0;

  /// Scratch memory that sort() and prefix_sum() need for `count` items.
  [[nodiscard]] virtual std::size_t scratch_bytes(std::size_t count) const = 0;
  /// Sorts in place by ascending key. Equal keys keep their order.
  virtual void sort(std::span<std::uint64_t> keys, std::span<std::uint32_t> values,
                    std::span<std::byte> scratch) = 0;
  /// An inclusive sum in place.
  virtual void prefix_sum(std::span<std::uint64_t> values, std::span<std::byte> scratch) = 0;

  virtual std::unique_ptr<LaunchGraph> make_graph() { return std::make_unique<LaunchGraph>(); }
};

using RangeBody = std::function<void(std::size_t begin, std::size_t end)>;

}  // namespace brood::detail

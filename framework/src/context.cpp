#include <brood/context.hpp>

#include <fmt/format.h>
#include <pthread.h>
#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

#include "backends.hpp"

namespace brood {
namespace {

/// Whether this process is a fork of one with worker threads. It has none of them, but has any lock
/// that they held.
bool lost_threads = false;

void watch_for_forks() {
  [[maybe_unused]] static const int status =
      pthread_atfork(nullptr, nullptr, [] { lost_threads = true; });
}

int gpu_ordinal(std::string_view device) {
  if (device == "cuda" || device == "auto") return 0;
  if (device.starts_with("cuda:") || device.starts_with("auto:")) {
    const auto ordinal = detail::parse_number<int>(device.substr(device.find(':') + 1));
    if (ordinal && *ordinal >= 0) return *ordinal;
  }
  throw InputError(
      fmt::format("--device must be auto, cpu, cuda or cuda:N, not {}", detail::quote(device)));
}

}  // namespace

struct Context::State {
  std::string device = "cpu";
  bool automatic = false;
  std::string why_not_gpu;
  std::unique_ptr<detail::Backend> backend;
  int threads = 1;
  std::optional<tbb::global_control> oversubscription;
  tbb::task_arena arena;
  /// Retained genomes may be released by any thread.
  std::atomic<std::size_t> held_bytes = 0;
  std::size_t peak_bytes = 0;
};

Context::Context(std::string_view device, int threads) : state_(std::make_unique<State>()) {
  state_->automatic = device.starts_with("auto");
  if (device != "cpu") {
    const int ordinal = gpu_ordinal(device);
    try {
      state_->backend = detail::make_cuda_backend(ordinal);
      state_->device = fmt::format("cuda:{}", ordinal);
    } catch (const InputError& error) {
      if (!state_->automatic) {
        throw InputError(fmt::format("--device {}: no such GPU: {}", device, error.what()));
      }
      state_->why_not_gpu = error.what();
    }
  }
  if (!state_->backend) state_->backend = detail::make_cpu_backend();

  if (lost_threads || threads == 1) return;
  watch_for_forks();
  const int cores = tbb::info::default_concurrency();
  state_->threads = threads > 0 ? threads : cores;
  if (threads > cores) {
    state_->oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  state_->arena.initialize(state_->threads);
}

Context::~Context() = default;

std::vector<std::string> Context::devices() {
  std::vector<std::string> lines{Context("cpu").description()};
  try {
    for (int ordinal = 0, count = detail::count_gpus(); ordinal < count; ++ordinal) {
      lines.push_back(Context(fmt::format("cuda:{}", ordinal)).description());
    }
  } catch (const InputError& error) {
    lines.push_back(fmt::format("no GPU: {}", error.what()));
  }
  return lines;
}

void Context::fall_back(const std::string& reason) {
  if (!may_fall_back())
    throw InputError(fmt::format("--device {}: {}; use --device cpu", device(), reason));
  state_->backend = detail::make_cpu_backend();
  state_->device = "cpu";
  state_->why_not_gpu = reason;
  state_->peak_bytes = 0;
}

bool Context::may_fall_back() const { return state_->automatic && state_->held_bytes == 0; }

bool Context::on_gpu() const { return state_->device != "cpu"; }

const std::string& Context::device() const { return state_->device; }

int Context::threads() const { return state_->threads; }

std::size_t Context::peak_bytes() const { return state_->peak_bytes; }

std::optional<double> Context::joules() { return state_->backend->joules(); }

void Context::synchronize() { state_->backend->synchronize(); }

std::string Context::description() const {
  const std::string hardware = state_->backend->hardware();
  if (on_gpu()) return fmt::format("{} ({})", device(), hardware);
  return fmt::format("cpu ({}, {} thread{}{}{})", hardware, threads(), threads() == 1 ? "" : "s",
                     state_->why_not_gpu.empty() ? "" : "; no GPU: ", state_->why_not_gpu);
}

void Context::require_memory(double bytes, std::string_view what) const {
  const auto free = static_cast<double>(state_->backend->free_bytes());
  if (bytes > free) {
    throw InputError(fmt::format("{} needs {} of memory, but {} has {} free", what,
                                 detail::format_bytes(bytes), device(),
                                 detail::format_bytes(free)));
  }
}

namespace detail {

Backend& Engine::backend(Context& context) { return *context.state_->backend; }

void* Engine::allocate(Context& context, std::size_t count, std::size_t item_bytes) {
  if (count == 0) return nullptr;
  // Linux overcommits, and kills the process on first use, so a large request is checked
  // beforehand.
  constexpr double kWorthAsking = 1 << 24;
  const double wanted = static_cast<double>(count) * static_cast<double>(item_bytes);
  if (wanted > kWorthAsking) context.require_memory(wanted, "a buffer of this run");

  Context::State& state = *context.state_;
  const std::size_t bytes = count * item_bytes;
  void* memory = state.backend->allocate(bytes);
  if (memory == nullptr) {
    throw InputError(fmt::format("{} has no room for {} more, after {} for this run", state.device,
                                 format_bytes(wanted),
                                 format_bytes(static_cast<double>(state.held_bytes))));
  }
  state.backend->zero(memory, bytes);
  state.peak_bytes = std::max(state.peak_bytes, state.held_bytes += bytes);
  return memory;
}

void Engine::release(Context& context, void* memory, std::size_t bytes) noexcept {
  context.state_->backend->release(memory);
  context.state_->held_bytes -= bytes;
}

void Engine::parallel_for(Context& context, std::size_t count, std::size_t grain,
                          const RangeBody& body) {
  if (context.threads() == 1 || lost_threads || count <= grain) return body(0, count);
  context.state_->arena.execute([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, grain),
                      [&](const auto& range) { body(range.begin(), range.end()); });
  });
}

}  // namespace detail
}  // namespace brood

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <numeric>
#include <optional>
#include <string>

#include <brood/internal/text.hpp>

#include "backends.hpp"

namespace brood::detail {
namespace {

/// The text after the colon in the first line of a /proc file that starts with `key`.
std::string field(const char* file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return {};
}

std::optional<std::size_t> number_in(const std::string& text) {
  return parse_number<std::size_t>(text.substr(0, text.find(' ')));
}

/// What this process may take: the machine's free memory, or a container's or ulimit's share.
std::size_t available_memory() {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  if (const auto kib = number_in(field("/proc/meminfo", "MemAvailable"))) bytes = *kib * 1024;
  std::string container;
  std::ifstream("/sys/fs/cgroup/memory.max") >> container;
  bytes = std::min(bytes, number_in(container).value_or(bytes));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min(bytes, limit.rlim_cur);
  return bytes;
}

struct Pair {
  std::uint64_t key;
  std::uint32_t position;
  std::uint32_t value;
};

class CpuMailbox final : public Mailbox {
 public:
  [[nodiscard]] void* address() override { return bytes_.data(); }

 private:
  alignas(std::max_align_t) std::array<std::byte, kBytes> bytes_{};
};

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string hardware() const override {
    const std::string model = field("/proc/cpuinfo", "model name");
    return model.empty() ? "unknown processor" : model;
  }
  [[nodiscard]] std::size_t free_bytes() const override { return available_memory(); }
  [[nodiscard]] void* stream() const override { return nullptr; }

  [[nodiscard]] bool holds(const void* /*memory*/) const override { return true; }
  void* allocate(std::size_t bytes) override {
    // Rows of a population lie far apart, so small pages would keep missing the TLB.
    constexpr std::size_t kHugePage = 2U << 20U;
    constexpr std::size_t kCacheLine = 64;
    void* memory = nullptr;
    if (posix_memalign(&memory, bytes >= kHugePage ? kHugePage : kCacheLine, bytes) != 0) {
      return nullptr;
    }
    if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }
  void release(void* memory) noexcept override { std::free(memory); }
  void zero(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void synchronize() override {}
  std::unique_ptr<Mailbox> make_mailbox() override { return std::make_unique<CpuMailbox>(); }

  [[nodiscard]] std::size_t scratch_bytes(std::size_t count) const override {
    return count * sizeof(Pair);
  }
  void sort(std::span<std::uint64_t> keys, std::span<std::uint32_t> values,
            std::span<std::byte> scratch) override {
    const std::span pairs(reinterpret_cast<Pair*>(scratch.data()), keys.size());
    for (std::uint32_t i = 0; i < pairs.size(); ++i) pairs[i] = {keys[i], i, values[i]};
    std::ranges::sort(pairs, [](const Pair& a, const Pair& b) {
      return a.key != b.key ? a.key < b.key : a.position < b.position;
    });
    std::ranges::transform(pairs, keys.begin(), &Pair::key);
    std::ranges::transform(pairs, values.begin(), &Pair::value);
  }
  void prefix_sum(std::span<std::uint64_t> values, std::span<std::byte> /*scratch*/) override {
    std::inclusive_scan(values.begin(), values.end(), values.begin());
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace brood::detail

#include "launcher.hpp"

#include <chrono>
#include <cstdlib>
#include <memory>
#include <optional>
#include <thread>

#include <brood/error.hpp>
#include <brood/internal/gpus.hpp>
#include <brood/internal/text.hpp>

#include "transport.hpp"

namespace brood::cli {
namespace {

class LaunchedRanks final : public experiment::Ranks {
 public:
  [[nodiscard]] std::size_t rank() const override { return place_.rank; }
  [[nodiscard]] std::size_t size() const override { return place_.size; }
  [[nodiscard]] bool launched() const override { return true; }

  /// By its place on its machine.
  [[nodiscard]] std::string own_device(const std::string& device) const override {
    if (device != "auto" && device != "cuda") return device;
    std::size_t gpus = 0;
    try {
      gpus = static_cast<std::size_t>(detail::count_gpus());
    } catch (const InputError&) {
      return device;  // The context will say why there is none.
    }
    const std::size_t own = gpus == 0 ? 0 : place_.local_rank % gpus;
    return own == 0 ? device : device + ":" + std::to_string(own);
  }

  [[nodiscard]] std::vector<std::string> exchange(
      std::vector<std::string> messages) const override {
    return transport::exchange(messages);
  }
  [[nodiscard]] std::vector<std::string> share(const std::string& message) const override {
    return transport::share(message, size());
  }

 private:
  transport::Place place_ = transport::start();
};

std::unique_ptr<LaunchedRanks> joined;

std::optional<int> launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (value != nullptr) return detail::parse_number<int>(value);
  }
  return std::nullopt;
}

}  // namespace

bool is_launched() { return launched_rank().has_value(); }

const experiment::Ranks& join_ranks() {
  if (!is_launched()) return experiment::Ranks::alone();
  if (!joined) joined = std::make_unique<LaunchedRanks>();
  return *joined;
}

void leave_ranks() {
  if (joined) transport::finish();
}

void yield_to_leader() {
  if (launched_rank().value_or(0) > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
}

void abort_ranks(int status) {
  if (joined && joined->size() > 1) transport::abort(status);
}

}  // namespace brood::cli

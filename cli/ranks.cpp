#include "ranks.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include <brood/detail/gpus.hpp>
#include <brood/detail/text.hpp>
#include <brood/error.hpp>

#include "transport.hpp"

namespace brood::cli {
namespace {

std::optional<transport::Place> place;
bool detached = false;

std::optional<int> launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (value != nullptr) return detail::parse_number<int>(value);
  }
  return std::nullopt;
}

}  // namespace

Ranks Ranks::join() {
  Ranks ranks;
  if (!launched()) return ranks;
  if (!place) place = transport::start();
  ranks.rank_ = place->rank;
  ranks.size_ = place->size;
  return ranks;
}

void Ranks::detach() { detached = true; }

bool Ranks::launched() { return !detached && launched_rank(); }

void Ranks::abort(int status) {
  if (place && place->size > 1) transport::abort(status);
}

void Ranks::leave() {
  if (place) transport::finish();
}

void Ranks::yield_to_leader() {
  if (launched_rank().value_or(0) > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
}

std::string Ranks::own_device(const std::string& device) {
  if (!place || (device != "auto" && device != "cuda")) return device;
  std::size_t gpus = 0;
  try {
    gpus = static_cast<std::size_t>(detail::count_gpus());
  } catch (const InputError&) {
    return device;  // The context will say why there is none.
  }
  const std::size_t own = gpus == 0 ? 0 : place->local_rank % gpus;
  return own == 0 ? device : "cuda:" + std::to_string(own);
}

std::vector<std::string> Ranks::exchange(std::vector<std::string> messages) const {
  return size_ == 1 ? std::move(messages) : transport::exchange(messages);
}

std::vector<std::string> Ranks::share(const std::string& message) const {
  return size_ == 1 ? std::vector{message} : transport::share(message, size_);
}

std::string Ranks::from_leader(const std::string& message) const {
  return exchange(std::vector(size_, leads() ? message : "")).front();
}

int Ranks::largest(int value) const {
  for (const std::string& message : share({reinterpret_cast<const char*>(&value), sizeof value})) {
    int other = 0;
    message.copy(reinterpret_cast<char*>(&other), sizeof other);
    value = std::max(value, other);
  }
  return value;
}

}  // namespace brood::cli

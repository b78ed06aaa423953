#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace brood::experiment {

/// The processes that share islands or a study. This base is one process alone.
class Ranks {
 public:
  static const Ranks& alone();

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  [[nodiscard]] virtual std::size_t size() const { return 1; }
  [[nodiscard]] bool leads() const { return rank() == 0; }
  /// Whether a launcher such as mpirun may kill this process soon after asking it to stop.
  [[nodiscard]] virtual bool launched() const { return false; }
  /// This rank's GPU, if `device` leaves the choice open.
  [[nodiscard]] virtual std::string own_device(const std::string& device) const { return device; }

  // Every rank must make each of these calls.

  /// Sends a message to each rank, and returns the one from each.
  [[nodiscard]] virtual std::vector<std::string> exchange(std::vector<std::string> messages) const {
    return messages;
  }
  /// Each rank's message. They are short, and equally long.
  [[nodiscard]] virtual std::vector<std::string> share(const std::string& message) const {
    return {message};
  }
  [[nodiscard]] std::string from_leader(const std::string& message) const;
  [[nodiscard]] int largest(int value) const;
};

}  // namespace brood::experiment

#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace brood::cli {

/// The processes that share a command. By default this one is alone.
class Ranks {
 public:
  /// Those that mpirun or srun started, if one did.
  static Ranks join();
  /// For a forked process: from now on join() leaves it alone.
  static void detach();
  /// Whether join() would start MPI. A process must not fork after that.
  static bool launched();
  /// Ends this process's part.
  static void leave();
  /// After a failure, ends all ranks, which would otherwise wait for this one.
  static void abort(int status);
  /// Gives rank 0 the time to report a fault that all ranks have, and to end the job.
  static void yield_to_leader();

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool leads() const { return rank_ == 0; }
  /// The GPU of this rank's place on its machine, if `device` leaves the choice open.
  static std::string own_device(const std::string& device);

  // Every rank must make each of these calls.

  /// Sends a message to each rank, and returns the one from each.
  [[nodiscard]] std::vector<std::string> exchange(std::vector<std::string> messages) const;
  /// Each rank's message. They are short, and equally long.
  [[nodiscard]] std::vector<std::string> share(const std::string& message) const;
  [[nodiscard]] std::string from_leader(const std::string& message) const;
  [[nodiscard]] int largest(int value) const;

 private:
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
};

}  // namespace brood::cli

// How a study's work gets done: in this process, unless a front end knows better.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>

#include <brood/registry.hpp>

namespace brood {

struct Observer;

namespace experiment {

/// How one task ended.
struct Reply {
  enum class Status : std::uint8_t { done, failed, refused };

  Status status = Status::done;
  /// What it returned, or what went wrong.
  std::string text;
};

/// Turns what `work` throws into a reply.
Reply attempt(const std::function<std::string()>& work);

/// One rank's part of the study in a folder.
struct StudyShare {
  std::filesystem::path folder;
  std::size_t rank = 0;
  std::size_t ranks = 1;
  /// This rank's name for the study's device; empty where the study varies that.
  std::string device;
  /// Whether that takes only one process at a time.
  bool exclusive = false;
};

class Executor {
 public:
  using Work = std::function<std::string(std::size_t task)>;
  using Done = std::function<void(std::size_t task, const Reply& reply)>;

  /// Both references must outlive it.
  Executor(const Registry& registry, const Observer& observer, std::stop_token stop)
      : registry_(&registry), observer_(&observer), stop_(std::move(stop)) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// How many tasks it can do at once.
  [[nodiscard]] virtual std::size_t capacity() const { return 1; }
  /// Does up to `jobs` of the tasks at a time. After a stop it starts no further one.
  virtual void run(std::span<const std::size_t> tasks, std::size_t jobs, const Work& work,
                   const Done& done);
  /// Does those of the share's runs that have not ended, through run(). Returns whether all went
  /// well.
  virtual bool carry_out(const StudyShare& share);

 protected:
  [[nodiscard]] bool stopped() const { return stop_.stop_requested(); }

 private:
  const Registry* registry_;
  const Observer* observer_;
  std::stop_token stop_;
};

}  // namespace experiment
}  // namespace brood

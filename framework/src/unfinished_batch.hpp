#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <brood/archive.hpp>
#include <brood/problem.hpp>

namespace brood::detail {

/// The scores of a generation that a stop has cut short. A strategy asks for the same candidates
/// again, and only the others are then scored.
class UnfinishedBatch {
 public:
  /// Has `score` do what is left of `candidates`. If that throws Interrupted, their scores so far
  /// are kept.
  void finish(Population& candidates,
              const std::function<void(std::span<std::uint8_t> scored)>& score);
  void clear() { scored_.clear(); }

  /// How many are scored.
  [[nodiscard]] std::size_t count() const;
  /// How many candidates reach to the last of those.
  [[nodiscard]] std::size_t extent() const;
  /// The place of the best of them in `candidates`, unless all are NaN.
  [[nodiscard]] std::optional<std::uint32_t> best(const Population& candidates) const;

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  std::vector<std::uint8_t> scored_;
  std::vector<double> fitness_;
};

}  // namespace brood::detail

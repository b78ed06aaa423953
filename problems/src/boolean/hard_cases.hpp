#pragma once

#include <cstdint>

#include <brood/archive.hpp>
#include <brood/rng.hpp>

#include "cases.hpp"

namespace brood::detail {

/// Keeps cases that the best program got wrong in the next generations' samples. A search stalls
/// on the last few percent of a function, which a uniform sample hardly rewards.
///
/// Such a case simply holds its place in the sample for a random time, instead of being redrawn.
class HardCases {
 public:
  HardCases() = default;
  /// They may take up `share` of `sample`, at its end, and stay for `lifetime` generations.
  HardCases(Context& context, const BooleanCases& sample, double share, double lifetime);

  [[nodiscard]] bool enabled() const { return held_.size() > 0; }

  /// Puts the held cases into a freshly drawn sample, after releasing a few.
  void insert(const BooleanCases& sample, Rng rng);
  /// Holds the cases of that sample that a program missed on any output.
  void hold(Rows<const std::uint32_t> misses);

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  Context* context_ = nullptr;
  double release_rate_ = 1;
  /// A bit for each case of the sample's last words.
  Buffer<std::uint32_t> held_;
  /// Those words of each input, as they were in the latest sample.
  Buffer<std::uint32_t> inputs_;
};

}  // namespace brood::detail

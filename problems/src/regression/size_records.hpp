#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/internal/formula.hpp>
#include <brood/population.hpp>

namespace brood::detail {

/// The program with the least loss that each size has had, on the device.
class SizeRecords {
 public:
  SizeRecords(Context& context, const Programs& space);

  [[nodiscard]] Population& holders() { return holders_; }
  void update(const Population& candidates);

  [[nodiscard]] std::vector<Formula> formulas() const;

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  Programs space_;
  Population holders_;
  /// For each size, the best candidate's loss as a float's bits, above its place.
  Buffer<std::uint64_t> challengers_;
};

}  // namespace brood::detail

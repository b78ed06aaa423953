#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <brood/evaluators/boolean.hpp>

#include "arrays.hpp"

namespace brood::python {

inline std::uint32_t width_of(const AnyArray& table) {
  return static_cast<std::uint32_t>(strided(table).columns);
}

/// A table of Boolean cases on a device, from arrays with a row for each.
class DeviceCases {
 public:
  DeviceCases() = default;
  /// A target that is NaN does not matter.
  DeviceCases(Context& context, const AnyArray& inputs, const AnyArray& targets) {
    const std::vector<float> given = host_values<float>(inputs);
    const std::vector<float> wanted = host_values<float>(targets);
    BooleanTable table(width_of(inputs), width_of(targets),
                       static_cast<std::uint32_t>(inputs.shape(0)));
    view_ = table.cases();
    for (std::uint32_t row = 0; row < view_.count; ++row) {
      for (std::uint32_t k = 0; k < view_.inputs; ++k)
        table.set_input(row, k, rows(std::span(given), view_.inputs)[row][k] != 0);
      for (std::uint32_t k = 0; k < view_.outputs; ++k) {
        const float target = rows(std::span(wanted), view_.outputs)[row][k];
        if (!std::isnan(target)) table.set_target(row, k, target != 0);
      }
    }
    words_ = Buffer<std::uint32_t>(context, std::span(view_.data, view_.words()));
    view_.data = words_.span().data();
  }

  [[nodiscard]] const BooleanCases& view() const { return view_; }

 private:
  BooleanCases view_;
  Buffer<std::uint32_t> words_;
};

}  // namespace brood::python

#pragma once

#include <cstddef>
#include <cstdint>

#include "cases.hpp"
#include "device_lists.hpp"
#include "truth_table.hpp"

namespace brood::detail {

/// Works out on a device what a truth table says about cases.
class Labeller {
 public:
  Labeller() = default;
  Labeller(Context& context, const Cover& table);

  /// Fills the targets and the cares of `cases` from their inputs.
  void label(const BooleanCases& cases) const;
  /// What labelling 32 cases costs, in tests of a cube.
  [[nodiscard]] std::size_t cube_tests() const { return cube_tests_; }

 private:
  Context* context_ = nullptr;
  bool lists_off_ = false;
  bool exclusive_ = false;
  bool inverted_ = false;
  std::size_t cube_tests_ = 0;
  DeviceLists<Literal> cubes_;
  /// For each output its ON, OFF and don't-care cubes.
  DeviceLists<std::uint32_t> covers_;
  /// In place of those, for a narrow table of many cubes: each cover as a bit for every case.
  Buffer<std::uint32_t> expanded_;
};

}  // namespace brood::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <brood/archive.hpp>
#include <brood/rng.hpp>

#include "cases.hpp"
#include "device_lists.hpp"
#include "hard_cases.hpp"
#include "labeller.hpp"

namespace brood::detail {

/// The latest cases that refuted a program, as a row of bits for each input.
class Counterexamples {
 public:
  Counterexamples() = default;
  Counterexamples(Context& context, std::uint32_t inputs, std::uint32_t capacity);

  /// Once there is no more room, each replaces the oldest.
  void add(const Case& refuting);
  /// Puts them in place of the first cases of each table.
  void insert(const BooleanCases& cases) const;

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  Context* context_ = nullptr;
  std::uint32_t capacity_ = 0;
  std::uint64_t added_ = 0;
  Buffer<std::uint32_t> bits_;
};

/// Draws labelled cases. They are uniform, unless some output is seldom ON or seldom OFF: then half
/// of them come from the cubes where it is, or from just outside.
class Sampler {
 public:
  Sampler() = default;
  Sampler(Context& context, const Cover& table);

  /// `first_table` numbers the first of these tables among all that share `streams`.
  void draw(const BooleanCases& cases, Streams streams, std::size_t first_table = 0,
            const Counterexamples* counterexamples = nullptr, HardCases* hard = nullptr) const;

  [[nodiscard]] const Labeller& labeller() const { return labeller_; }

 private:
  Context* context_ = nullptr;
  Labeller labeller_;
  /// Whether a case next to a cube is known to be ON or OFF.
  bool neighbours_matter_ = false;
  DeviceLists<Literal> cubes_;
  /// For each rare side of an output, its cubes.
  DeviceLists<std::uint32_t> rare_sides_;
};

/// Fills the inputs with uniform random bits.
void draw_uniform(Context& context, const BooleanCases& cases, Streams streams,
                  std::size_t first_table = 0);

}  // namespace brood::detail

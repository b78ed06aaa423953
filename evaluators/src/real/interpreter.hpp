// What the evaluator asks of a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <brood/evaluators/real.hpp>
#include <brood/internal/losses.hpp>

#include "code.hpp"

namespace brood::detail::real {

/// Rows are summed in doubles, in one order on both devices. A chunk has 32 lanes, each of which
/// adds four rows in every 128. The lanes are added by halves, and the chunks one after another.
inline constexpr std::uint32_t kChunk = 4 * RealCases::kTile;
inline constexpr std::uint32_t kLanes = 32;

/// Weighted sums over the rows of a program's values f and the target y.
struct Sums {
  double f;
  double ff;
  double fy;
  // Only where rows are reweighted.
  double weight;
  double y;
  double loss;

  BROOD_HD void add(const Sums& more) {
    *this = {f + more.f,           ff + more.ff, fy + more.fy,
             weight + more.weight, y + more.y,   loss + more.loss};
  }
};

/// One row's share of plain least squares.
BROOD_HD inline Sums terms_of(double f, double y) { return {f, f * f, f * y, 0, 0, 0}; }

/// The same for a step of reweighted least squares from the line `before`.
BROOD_HD inline Sums terms_of(RealLoss loss, double f, double y, double row_weight,
                              const RealScore& before) {
  const double prediction = before.offset + before.slope * f;
  const Parabola near = parabola_at(loss, prediction, y, 1e-4 * before.loss + 1e-60);
  const double weight = row_weight * near.weight;
  const double aim = prediction + near.error;
  return {weight * f, weight * f * f, weight * f * aim,
          weight,     weight * aim,   row_weight * near.loss};
}

/// Programs over rows. One with no instructions is skipped.
struct Pass {
  enum class Goal : std::uint8_t { squares, reweighted, outputs };

  Goal goal;
  /// What the reweighting tends to.
  RealLoss loss;
  Code code;
  RealCases cases;
  /// For reweighting, what each program has scored so far.
  const RealScore* scores;
  /// A row for each chunk, with a column for each program.
  Rows<Sums> sums;
  /// A row for each program.
  Rows<float> outputs;

  [[nodiscard]] BROOD_HD std::size_t programs() const { return code.summaries.size(); }
  [[nodiscard]] BROOD_HD std::uint32_t chunks() const { return ceil_div(cases.rows, kChunk); }
};

/// A request to fit constants. The code of a program that is not fitted is emptied, and that of a
/// fitted one gets its new constants.
struct Fit {
  Code code;
  RealCases cases;
  RealScoring scoring;
  const RealScore* scores;
  /// Null for all.
  const std::uint8_t* chosen;
  std::uint32_t steps;
  bool has_adfs;
  std::uint64_t* operations;
};

class Interpreter {
 public:
  Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  virtual ~Interpreter() = default;

  virtual void run(const Pass& pass) = 0;
  virtual void run(const Fit& fit) = 0;
};

/// `space` must outlive it.
std::unique_ptr<Interpreter> make_cpu_interpreter(Context& context, const Programs& space);
/// Exists only in a build with CUDA.
std::unique_ptr<Interpreter> make_gpu_interpreter(Context& context, const Programs& space);

}  // namespace brood::detail::real

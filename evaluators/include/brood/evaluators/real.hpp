// Scores batches of real-valued programs on the rows of a table, and fits their constants.
//
// Arithmetic is IEEE 754 in floats, and nothing is protected: 1/0 and an overflow are infinite, and
// 0/0, log(-1) and sqrt(-1) are NaN. Both devices give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <brood/buffer.hpp>
#include <brood/programs.hpp>

namespace brood {

/// The real functions. Their numbers are stored in genomes. `pow`, `min` and `max` are C's pow,
/// fmin and fmax. `aq` is the analytic quotient, a/sqrt(1 + b^2).
namespace arithmetic {
inline constexpr Node kAdd = Node::function(0, 2);
inline constexpr Node kSub = Node::function(1, 2);
inline constexpr Node kMul = Node::function(2, 2);
inline constexpr Node kDiv = Node::function(3, 2);
inline constexpr Node kPow = Node::function(4, 2);
inline constexpr Node kMin = Node::function(5, 2);
inline constexpr Node kMax = Node::function(6, 2);
inline constexpr Node kSquare = Node::function(7, 1);
inline constexpr Node kSqrt = Node::function(8, 1);
inline constexpr Node kExp = Node::function(9, 1);
inline constexpr Node kLog = Node::function(10, 1);
inline constexpr Node kSin = Node::function(11, 1);
inline constexpr Node kCos = Node::function(12, 1);
inline constexpr Node kTanh = Node::function(13, 1);
inline constexpr Node kAbs = Node::function(14, 1);
inline constexpr Node kAsin = Node::function(15, 1);
inline constexpr Node kAq = Node::function(16, 2);

/// The one with that Node::index().
constexpr Node function(std::uint32_t index) {
  return Node::function(index, index <= kMax.index() || index == kAq.index() ? 2 : 1);
}

/// "add", "sub", "mul" and so on, by Node::index().
const std::vector<std::string>& names();
}  // namespace arithmetic

/// The space of programs with constants, one output and the named functions. The first four may
/// also be named "+", "-", "*" and "/".
Programs real_programs(std::uint32_t inputs,
                       const std::vector<std::string>& functions = arithmetic::names());

/// A view of a table: a column for each input, and then the target's.
struct RealCases {
  /// Columns are padded to a multiple of this many rows, and start on a multiple of 16 bytes.
  static constexpr std::uint32_t kTile = 256;

  const float* data = nullptr;
  std::uint32_t inputs = 0;
  std::uint32_t rows = 0;
  /// From one column to the next.
  std::uint32_t stride = 0;
  /// If not null, a column of what each row's loss is multiplied by. None is negative.
  const float* weights = nullptr;

  [[nodiscard]] BROOD_HD constexpr const float* column(std::uint32_t index) const {
    return data + std::size_t{index} * stride;
  }
  /// `count` rows from `first` on, which is a multiple of kTile.
  [[nodiscard]] constexpr RealCases slice(std::uint32_t first, std::uint32_t count) const {
    return {data + first, inputs, count, stride, weights == nullptr ? nullptr : weights + first};
  }
};

/// A table in the memory of a context's device.
class RealTable {
 public:
  RealTable() = default;
  /// Each of `rows`, in host memory, has the inputs and then the target. With `picks`, the table
  /// has only those, in that order. `weights` is empty, or has one for each of `rows`.
  RealTable(Context& context, Rows<const float> rows, std::span<const std::uint32_t> picks = {},
            std::span<const float> weights = {});

  [[nodiscard]] const RealCases& cases() const { return cases_; }

 private:
  Buffer<float> values_;
  RealCases cases_;
};

/// For `logistic`, a target is 0 or 1 and a program gives the logarithm of the odds of 1.
enum class RealLoss : std::uint8_t { mse, mae, logistic };

template <class Number>
struct Interval {
  Number low;
  Number high;
};

struct RealBounds {
  /// Both ends are infinite if the program may have a pole, or no value.
  Interval<float> values{};
  /// The widest range of the argument of a sine or cosine.
  float widest_angle = 0;
};

struct RealScoring {
  RealLoss loss = RealLoss::mse;
  /// Whether each program gets the offset and slope that suit it best.
  bool linear_scaling = false;
};

struct RealScore {
  /// Of offset + slope * program. NaN if the program is not finite on every row.
  double loss = 0;
  float offset = 0;
  float slope = 1;
};

struct RealFitting {
  /// Of Levenberg and Marquardt's method.
  std::uint32_t steps = 10;
  /// The rows that the steps look at, in the device's memory. With none, all.
  RealCases sample{};
  /// If given, only the programs with a value other than 0 here are fitted.
  std::span<const std::uint8_t> chosen{};
  /// Whether the scores are those of the genomes already, which saves a pass.
  bool scored = false;
};

/// Genomes must pass the space's check(). Each array may be in host or device memory, but a table
/// must be in the device's. If the results are in a GPU's, a call returns before the work is done.
class RealEvaluator {
 public:
  RealEvaluator(Context& context, const Programs& space, RealScoring scoring = {});
  RealEvaluator(RealEvaluator&& other) noexcept;
  RealEvaluator& operator=(RealEvaluator&& other) noexcept;
  RealEvaluator(const RealEvaluator&) = delete;
  RealEvaluator& operator=(const RealEvaluator&) = delete;
  ~RealEvaluator();

  void evaluate(std::span<const Node> genomes, const RealCases& cases, std::span<RealScore> scores);
  /// The same, but also changes up to 32 of each program's constants, if that lowers its loss.
  void fit(std::span<Node> genomes, const RealCases& cases, std::span<RealScore> scores,
           const RealFitting& fitting = {});
  /// Gives each program's value on each row, without scaling.
  void run(std::span<const Node> genomes, const RealCases& cases, std::span<float> outputs);
  /// Bounds each program by interval arithmetic, where each input lies in its interval of `box`.
  void bound(std::span<const Node> genomes, std::span<const Interval<float>> box,
             std::span<RealBounds> bounds);

  /// Nodes times rows that all calls have executed, an ADF's at each call. A pass of fitting counts
  /// like any other, with or without its derivatives.
  [[nodiscard]] std::uint64_t operations() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood

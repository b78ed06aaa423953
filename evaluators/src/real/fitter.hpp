// Levenberg and Marquardt's method on a program's constants, by one team. A tile of rows goes
// forwards through the code and backwards for the derivatives. The offset and slope of linear
// scaling are solved for at every step, as in Golub and Pereyra's variable projection.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/team.hpp>

#include "interpreter.hpp"

namespace brood::detail::real {

inline constexpr std::uint32_t kMaxFitted = 32;

/// A team's memory, which its Tiles follow.
struct alignas(64) FitterState {
  /// Ones, the program's values, the derivative by each constant, and the residual.
  static constexpr std::uint32_t kColumns = kMaxFitted + 3;
  using Matrix = std::array<std::array<double, kColumns>, kColumns>;

  /// The products of the columns, on and above the diagonal: now, and at the best constants.
  Matrix products;
  Matrix best_products;
  std::array<double, kColumns> solution;
  /// Each column's mean on the first tile. Subtracting it keeps the normal equations well
  /// conditioned.
  std::array<float, kColumns> centres;
  std::array<float, kColumns> best_centres;
  std::array<float, kMaxFitted> constants;
  std::array<float, kMaxFitted> best_constants;
  std::array<std::uint16_t, kMaxFitted> origins;
};

struct alignas(64) Tile {
  std::array<float, RealCases::kTile> rows;
};

/// The tiles that fitting `instructions` takes, with those that hold the state.
BROOD_HD constexpr std::size_t fitter_tiles(std::size_t instructions) {
  return ceil_div(sizeof(FitterState), sizeof(Tile)) + FitterState::kColumns + 2 + 2 * instructions;
}

class Fitter {
 public:
  BROOD_HD Fitter(Team team, const Fit& fit, std::size_t program, Tile* room)
      : team_(team),
        fit_(&fit),
        summary_(&fit.code.summaries[program]),
        code_(fit.code.rooms[program].first(summary_->instructions)),
        state_(reinterpret_cast<FitterState*>(room)),
        tiles_(room + ceil_div(sizeof(FitterState), sizeof(Tile))),
        score_(fit.scores[program]),
        wanted_(fit.chosen == nullptr || fit.chosen[program] != 0) {}

  BROOD_HD void run() {
    const bool improved = wanted_ && score_.loss > 0 && find_constants() && descend();
    team_.for_each(improved ? code_.size() : 0, [&](std::size_t i) {
      const auto renew = [&](Operand operand, std::uint32_t& bits) {
        if (const std::uint32_t k = constant_of(operand); k < count_)
          bits = bit_cast<std::uint32_t>(state_->best_constants[k]);
      };
      renew(code_[i].operand<0>(), code_[i].bits[0]);
      renew(code_[i].operand<1>(), code_[i].bits[1]);
    });
    if (team_.rank() > 0) return;
    if (passes_ > 0)
      atomic_add(*fit_->operations, std::uint64_t{passes_} * summary_->nodes * fit_->cases.rows);
    if (!improved) *summary_ = {};
  }

 private:
  static constexpr std::uint32_t kTile = RealCases::kTile;
  /// The columns before the constants'.
  static constexpr std::uint32_t kLinear = 2;

  [[nodiscard]] BROOD_HD float* column(std::uint32_t index) const {
    return tiles_[index].rows.data();
  }
  [[nodiscard]] BROOD_HD float* spare(std::uint32_t index) const {
    return column(kLinear + count_ + 1 + index);
  }
  [[nodiscard]] BROOD_HD float* values(std::uint32_t instruction) const {
    return spare(2 + 2 * instruction);
  }
  [[nodiscard]] BROOD_HD float* adjoints(std::uint32_t instruction) const {
    return spare(3 + 2 * instruction);
  }
  [[nodiscard]] BROOD_HD std::uint32_t residual() const { return kLinear + count_; }
  [[nodiscard]] BROOD_HD std::uint32_t last() const {
    return static_cast<std::uint32_t>(code_.size()) - 1;
  }
  [[nodiscard]] BROOD_HD bool scales() const { return fit_->scoring.linear_scaling; }
  [[nodiscard]] BROOD_HD bool absolute() const { return fit_->scoring.loss == RealLoss::mae; }

  /// Its number among those that are fitted, or else their count.
  [[nodiscard]] BROOD_HD std::uint32_t constant_of(const Operand& operand) const {
    if (operand.source != Source::constant) return count_;
    std::uint32_t k = 0;
    while (k < count_ && state_->origins[k] != operand.origin) ++k;
    return k;
  }

  BROOD_HD bool find_constants() {
    const auto note = [this](const Operand& operand) {
      if (operand.source != Source::constant || constant_of(operand) < count_ ||
          count_ == kMaxFitted)
        return;
      if (team_.rank() == 0) {
        state_->origins[count_] = operand.origin;
        state_->constants[count_] = bit_cast<float>(operand.bits);
      }
      ++count_;
      team_.sync();
    };
    for (const Instruction& instruction : code_) {
      note(instruction.operand<0>());
      note(instruction.operand<1>());
    }
    return count_ > 0;
  }

  /// Returns whether it found better constants.
  BROOD_HD bool descend() {
    double damping = 1e-3;
    double least = std::numeric_limits<double>::infinity();
    RealScore at_best = score_;
    bool improved = false;
    for (std::uint32_t step = 0;; ++step) {
      const double loss = measure(step < fit_->steps);
      const bool better = loss < least;
      if (step == 0 && !better) return false;
      const bool settled = better && loss > least * (1 - kMinGain);
      if (better) {
        least = loss;
        at_best = score_;
        improved = step > 0;
        team_.for_each(count_,
                       [&](std::size_t k) { state_->best_constants[k] = state_->constants[k]; });
        if (step < fit_->steps) keep_measurement();
      }
      damping = better ? std::max(damping / 10, 1e-7) : std::max(damping * 30, 1e-2);
      score_ = at_best;
      if (step == fit_->steps || settled || !propose(damping)) return improved;
    }
  }
  static constexpr double kMinGain = 1e-4;

  BROOD_HD void keep_measurement() {
    best_slope_ = projected_slope_;
    copy(state_->best_products, state_->products);
    team_.for_each(residual() - 1,
                   [&](std::size_t i) { state_->best_centres[1 + i] = state_->centres[1 + i]; });
  }
  BROOD_HD void copy(FitterState::Matrix& to, const FitterState::Matrix& from) const {
    team_.for_each(residual() + 1, [&](std::size_t j) {
      for (std::size_t i = 0; i <= j; ++i) to[i][j] = from[i][j];
    });
  }

  /// The loss with the present constants and the best scaling for them. Leaves the products.
  BROOD_HD double measure(bool with_jacobian) {
    ++passes_;
    for (std::uint32_t first = 0; first < fit_->cases.rows; first += kTile) {
      forward(first);
      if (with_jacobian) backward(first);
      fill_columns(first, with_jacobian);
      for (std::uint32_t j = 0; j <= residual(); ++j) {
        for (std::uint32_t i = 0; i <= j; ++i) {
          if (!with_jacobian && (is_derivative(i) || is_derivative(j))) continue;
          const double sum = dot(column(i), column(j));
          if (team_.rank() == 0)
            state_->products[i][j] = (first == 0 ? 0 : state_->products[i][j]) + sum;
        }
      }
    }
    team_.sync();
    const FitterState::Matrix& p = state_->products;
    const std::uint32_t r = residual();
    double loss = p[r][r];
    if (scales()) {
      const double spread = p[1][1] - p[0][1] * p[0][1] / p[0][0];
      const double joint = p[1][r] - p[0][1] * p[0][r] / p[0][0];
      loss = std::max(loss - p[0][r] * p[0][r] / p[0][0] - joint * joint / spread, 1e-6 * loss);
      if (!(spread > 0)) return kNan;
      projected_slope_ = score_.slope + joint / spread;
    }
    // For absolute errors, the reweighted squares are an upper bound only when averaged with the
    // previous loss.
    return absolute() ? (loss + p[r][r]) / 2 : loss;
  }
  [[nodiscard]] BROOD_HD bool is_derivative(std::uint32_t index) const {
    return index >= kLinear && index < residual();
  }

  /// `place` is the spare tile that a constant may fill.
  [[nodiscard]] BROOD_HD const float* rows_of(const Operand& operand, std::uint32_t first,
                                              std::uint32_t place) const {
    if (operand.source == Source::input) return fit_->cases.column(operand.bits) + first;
    if (operand.source == Source::result) return values(operand.origin);
    const std::uint32_t k = constant_of(operand);
    fill(spare(place), k < count_ ? state_->constants[k] : bit_cast<float>(operand.bits));
    return spare(place);
  }
  BROOD_HD static void fill(float* to, float value) {
    each_row(kTile, [=](std::size_t row) { to[row] = value; });
  }

  BROOD_HD void forward(std::uint32_t first) const {
    for (std::uint32_t i = 0; i <= last(); ++i) {
      const float* a = rows_of(code_[i].left(), first, 0);
      const float* b = rows_of(code_[i].right(), first, 1);
      float* to = values(i);
      with_function(
          faster(code_[i].function, a, kTile), [=]<Function kFunction>(Chosen<kFunction>) {
            each_row(kTile, [=](std::size_t row) { to[row] = apply<kFunction>(a[row], b[row]); });
          });
    }
  }

  /// Where the program's derivative by `operand` adds up; null if it depends on no fitted constant.
  [[nodiscard]] BROOD_HD float* adjoints_of(const Operand& operand) const {
    if (const std::uint32_t k = constant_of(operand); k < count_) return column(kLinear + k);
    const bool tuned =
        operand.source == Source::result && code_[operand.origin].is(Instruction::kTuned);
    return tuned ? adjoints(operand.origin) : nullptr;
  }

  BROOD_HD void backward(std::uint32_t first) const {
    for (std::uint32_t k = 0; k < count_; ++k) fill(column(kLinear + k), 0);
    for (std::uint32_t i = 0; i <= last(); ++i) {
      if (code_[i].is(Instruction::kTuned)) fill(adjoints(i), i == last() ? 1 : 0);
    }
    for (std::uint32_t i = last() + 1; i-- > 0;) {
      const Instruction instruction = code_[i];
      if (!instruction.is(Instruction::kTuned)) continue;
      const float* a = rows_of(instruction.left(), first, 0);
      const float* b = rows_of(instruction.right(), first, 1);
      const float* value = values(i);
      const float* outer = adjoints(i);
      float* by_a = adjoints_of(instruction.left());
      float* by_b = adjoints_of(instruction.right());
      with_function(faster(instruction.function, a, kTile),
                    [=]<Function kFunction>(Chosen<kFunction>) {
                      if (by_a != nullptr) chain<kFunction, false>(by_a, outer, a, b, value);
                      if (is_binary(kFunction) && by_b != nullptr)
                        chain<kFunction, is_binary(kFunction)>(by_b, outer, a, b, value);
                    });
    }
  }
  template <Function kFunction, bool kSecond>
  BROOD_HD static void chain(float* to, const float* outer, const float* a, const float* b,
                             const float* value) {
    each_row(kTile, [=](std::size_t row) {
      to[row] += outer[row] * derivative<kFunction, kSecond>(a[row], b[row], value[row]);
    });
  }

  /// Centres the columns and weighs their rows. The padding has no weight.
  BROOD_HD void fill_columns(std::uint32_t first, bool with_jacobian) const {
    const std::uint32_t used = std::min(fit_->cases.rows - first, +kTile);
    const float* target = fit_->cases.column(fit_->cases.inputs) + first;
    const float* value = values(last());
    float* weights = column(0);
    float* own = column(1);
    float* errors = column(residual());
    each_row(kTile, [=, offset = score_.offset, factor = score_.slope](std::size_t row) {
      const bool real = static_cast<std::uint32_t>(row) < used;
      weights[row] = real ? 1 : 0;
      own[row] = value[row];
      errors[row] = real ? target[row] - (offset + factor * value[row]) : 0;
    });
    if (absolute()) {
      // With a lower floor, the rows that happen to fit would hold the constants back.
      each_row(kTile, [=, least = static_cast<float>(0.1 * score_.loss)](std::size_t row) {
        weights[row] /= std::sqrt(std::fabs(errors[row]) + least);
        errors[row] *= weights[row];
      });
    }
    for (std::uint32_t i = 1; i < (with_jacobian ? residual() : kLinear); ++i) {
      float* rows = column(i);
      if (first == 0) {
        const float mean = scales() ? dot(rows, weights) / dot(weights, weights) : 0;
        if (team_.rank() == 0) state_->centres[i] = mean;
        team_.sync();
      }
      each_row(kTile, [=, centre = state_->centres[i]](std::size_t row) {
        rows[row] = (rows[row] - centre) * weights[row];
      });
    }
  }

  /// A dot product in a fixed order: each lane adds every 32nd row, and the lanes are then added
  /// pairwise.
  BROOD_HD float dot(const float* a, const float* b) const {
    if constexpr (kOnGpu) {
      float sum = 0;
      each_row(kTile, [&](std::size_t row) { sum += a[row] * b[row]; });
      for (std::uint32_t gap = kLanes / 2; gap > 0; gap /= 2)
        sum += team_.from(team_.rank() ^ gap, sum);
      return sum;
    } else {
      std::array<float, kLanes> sums{};
      for (std::uint32_t first = 0; first < kTile; first += kLanes)
        each_row(kLanes,
                 [&](std::size_t lane) { sums[lane] += a[first + lane] * b[first + lane]; });
      each_row(16, [&](std::size_t lane) { sums[lane] += sums[lane + 16]; });
      each_row(8, [&](std::size_t lane) { sums[lane] += sums[lane + 8]; });
      each_row(4, [&](std::size_t lane) { sums[lane] += sums[lane + 4]; });
      return (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
  }

  /// Solves the damped normal equations at the best constants, and takes that step. Returns whether
  /// the new constants are finite.
  BROOD_HD bool propose(double damping) {
    FitterState::Matrix& p = state_->products;
    const std::uint32_t start = scales() ? 0 : kLinear;
    const std::uint32_t r = residual();
    copy(p, state_->best_products);
    team_.for_each(count_, [&](std::size_t k) {
      double& own = p[kLinear + k][kLinear + k];
      own += damping * own + 1e-60;
    });
    for (std::uint32_t pivot = start; pivot < r; ++pivot) {
      team_.for_each(r - pivot, [&](std::size_t later) {
        const std::size_t j = pivot + 1 + later;
        const double share = p[pivot][j] / p[pivot][pivot];
        for (std::size_t i = pivot + 1; i <= j; ++i) p[i][j] -= share * p[pivot][i];
      });
    }
    auto& x = state_->solution;
    for (std::uint32_t i = r; team_.rank() == 0 && i-- > start;) {
      double rest = p[i][r];
      for (std::uint32_t j = i + 1; j < r; ++j) rest -= p[i][j] * x[j];
      x[i] = rest / p[i][i];
    }
    team_.sync();
    return take_step();
  }

  BROOD_HD bool take_step() {
    const auto& x = state_->solution;
    double factor = 1;
    if (scales()) {
      factor = best_slope_;
      double shift = x[0];
      for (std::uint32_t i = 1; i < residual(); ++i) shift -= x[i] * state_->best_centres[i];
      score_.offset += static_cast<float>(shift);
      score_.slope += static_cast<float>(x[1]);
    }
    std::uint32_t faults = 0;
    team_.for_each(count_, [&](std::size_t k) {
      state_->constants[k] =
          state_->best_constants[k] + static_cast<float>(x[kLinear + k] / factor);
      faults += std::fabs(state_->constants[k]) < kInfinity ? 0 : 1;
    });
    return team_.sum(faults) == 0;
  }

  Team team_;
  const Fit* fit_;
  Summary* summary_;
  std::span<Instruction> code_;
  FitterState* state_;
  Tile* tiles_;
  /// Each thread of the team has its own copy of the members from here on.
  RealScore score_;
  /// The slope that suits the constants last measured, and the best ones.
  double projected_slope_ = 1;
  double best_slope_ = 1;
  bool wanted_;
  std::uint32_t count_ = 0;
  std::uint32_t passes_ = 0;
};

}  // namespace brood::detail::real

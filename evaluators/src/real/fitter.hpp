// Levenberg and Marquardt's method on a program's constants, by one team. Derivatives are taken
// forwards, a tile of rows at a time, and a step is tried without them. The offset and slope of
// linear scaling are solved for at every step, as in Golub and Pereyra's variable projection.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/team.hpp>

#include "fit_plan.hpp"

// A call would move a GPU's values out of its registers.
#ifdef __CUDACC__
#define BROOD_INLINE __forceinline__
#else
#define BROOD_INLINE
#endif

namespace brood::detail::real {

/// A team's memory. The program's steps, two triangles and the tiles follow it.
struct alignas(16) FitterRoom {
  /// The columns of the least squares: these three, and then the derivative by each constant.
  static constexpr std::uint32_t kResidual = 0;
  static constexpr std::uint32_t kOnes = 1;
  static constexpr std::uint32_t kValue = 2;
  static constexpr std::uint32_t kLinear = 3;

  /// Where each part starts, in bytes, and where the last ends.
  struct Layout {
    std::uint32_t triangles;
    std::uint32_t slots;
    std::uint32_t columns;
    std::uint32_t end;
  };

  /// The products of a trial's three columns, and the sum of its rows' losses.
  std::array<double, packed(kLinear, 0) + 1> trial;
  std::array<double, kLinear + kMaxFitted> solution;
  /// Each column's value on the first row. Subtracting it keeps the normal equations well
  /// conditioned.
  std::array<float, kLinear + kMaxFitted> centres;
  std::array<float, kMaxFitted> constants;
  std::array<float, kMaxFitted> best_constants;
  FitPlan plan;

  template <class Lanes>
  BROOD_HD static Layout layout(std::uint32_t instructions, std::uint32_t slots,
                                std::uint32_t constants) {
    constexpr std::uint32_t kTileBytes = kFitTile * sizeof(float);
    const std::uint32_t columns = kLinear + std::min(constants, +kMaxFitted);
    const auto triangles =
        static_cast<std::uint32_t>(sizeof(FitterRoom) + instructions * sizeof(FitStep));
    const std::uint32_t tiles = ceil_div(triangles + 2 * packed(columns, 0) * 8, 64U) * 64;
    const std::uint32_t first_column = tiles + (Lanes::kSpareTiles + slots) * kTileBytes;
    return {triangles, tiles + Lanes::kSpareTiles * kTileBytes, first_column,
            first_column + columns * kTileBytes};
  }
  /// The bytes that will do for any program of `space`.
  template <class Lanes>
  static std::size_t largest(const Programs& space) {
    return layout<Lanes>(most_nodes(space), most_slots(space), kMaxFitted).end;
  }
};

/// `Lanes` says how a team holds the values of a tile's rows: see CpuLanes and GpuLanes.
template <class Lanes>
class Fitter {
 public:
  BROOD_HD Fitter(const Fit& fit, std::size_t program)
      : fit_(&fit), program_(program), summary_(fit.code.summaries[program]) {
    layout_ = FitterRoom::layout<Lanes>(summary_.instructions, summary_.slots,
                                        fit.has_adfs ? kMaxFitted : summary_.constants);
  }

  /// `room` has FitterRoom::largest() bytes, and starts on a multiple of 64.
  BROOD_INLINE BROOD_HD void run(std::byte* room) {
    room_ = room;
    const std::span code = fit_->code.rooms[program_].first(summary_.instructions);
    const bool wanted = (fit_->chosen == nullptr || fit_->chosen[program_] != 0) &&
                        fit_->scores[program_].loss > 0 && summary_.constants > 0;
    if (wanted && team_.rank() == 0) state().plan.make(code, steps(), state().constants.data());
    team_.sync();
    const bool improved = wanted && state().plan.count > 0 && descend();
    if (improved) use(state().best_constants);
    share(improved ? summary_.instructions : 0,
          [&](std::uint32_t i) { code[i] = steps()[i].instruction; });
    if (team_.rank() > 0) return;
    if (passes_ > 0)
      atomic_add(*fit_->operations, std::uint64_t{passes_} * summary_.nodes * fit_->cases.rows);
    if (!improved) fit_->code.summaries[program_] = {};
  }

 private:
  using Values = typename Lanes::Values;
  using Results = typename Lanes::Results;
  static constexpr std::uint32_t kResidual = FitterRoom::kResidual;
  static constexpr std::uint32_t kOnes = FitterRoom::kOnes;
  static constexpr std::uint32_t kValue = FitterRoom::kValue;
  static constexpr std::uint32_t kLinear = FitterRoom::kLinear;

  template <class T>
  [[nodiscard]] BROOD_HD T* at(std::size_t bytes) const {
    return reinterpret_cast<T*>(room_ + bytes);
  }
  [[nodiscard]] BROOD_HD FitterRoom& state() const { return *at<FitterRoom>(0); }
  [[nodiscard]] BROOD_HD FitStep* steps() const { return at<FitStep>(sizeof(FitterRoom)); }
  /// The products of all columns at the best constants.
  [[nodiscard]] BROOD_HD double* products() const { return at<double>(layout_.triangles); }
  [[nodiscard]] BROOD_HD float* slot(std::uint32_t index) const {
    return at<float>(layout_.slots + index * kFitTile * sizeof(float));
  }
  /// Only a CPU has these, for what a GPU keeps in registers.
  [[nodiscard]] BROOD_HD float* spare(std::uint32_t index) const {
    return kOnGpu ? nullptr : slot(0) - std::size_t{index + 1} * kFitTile;
  }
  [[nodiscard]] BROOD_HD float* column(std::uint32_t index) const {
    return at<float>(layout_.columns + index * kFitTile * sizeof(float));
  }
  [[nodiscard]] BROOD_HD bool scales() const { return fit_->scoring.linear_scaling; }

  /// As Team::for_each, in few instructions.
  template <class Body>
  BROOD_HD void share(std::uint32_t count, Body body) const {
    team_.sync();
    BROOD_ROLLED
    for (std::uint32_t i = team_.rank(); i < count; i += team_.size()) body(i);
    team_.sync();
  }

  /// Returns whether it found better constants.
  BROOD_INLINE BROOD_HD bool descend() {
    constexpr double kMinGain = 1e-4;
    double damping = 1e-3;
    double expected = 0;
    bool improved = false;
    RealScore best = fit_->scores[program_];
    RealScore line = best;
    keep_constants();
    // One call of measure() serves both kinds of pass, which keeps a GPU's code small.
    for (std::uint32_t left = fit_->steps, derivatives = 1;;) {
      const RealScore reached = measure(line, derivatives != 0);
      if (derivatives != 0) {
        if (!(reached.loss > 0)) return improved;
        best = reached;
        derivatives = 0;
      } else if (--left; reached.loss < best.loss) {
        keep_constants();
        // A small step that did all that it promised has left little to gain, unless its rows are
        // to be reweighted.
        const bool done = fit_->scoring.loss != RealLoss::mae && reached.loss > 0.9 * best.loss &&
                          reached.loss < 1.001 * expected;
        if (left == 0 || done || reached.loss > best.loss * (1 - kMinGain)) return true;
        improved = true;
        damping = std::max(damping / 10, 1e-7);
        line = reached;
        derivatives = 1;
        continue;
      } else {
        if (left == 0) return improved;
        damping = std::max(damping * 30, 1e-2);
      }
      expected = solve(damping);
      if (!(expected < best.loss * (1 - kMinGain)) || !take_step(line)) return improved;
    }
  }

  BROOD_HD void keep_constants() const {
    share(state().plan.count,
          [&](std::uint32_t k) { state().best_constants[k] = state().constants[k]; });
  }

  /// Writes them into the steps.
  BROOD_HD void use(const std::array<float, kMaxFitted>& constants) const {
    share(2 * summary_.instructions, [&](std::uint32_t i) {
      FitStep& step = steps()[i / 2];
      const std::uint32_t k = step.chains[i % 2].constant;
      const std::size_t place = i % 2 ^ (step.instruction.is(Instruction::kSwapped) ? 1U : 0U);
      if (k < kMaxFitted) step.instruction.bits[place] = bit_cast<std::uint32_t>(constants[k]);
    });
  }

  /// The mean loss with the present constants, and the best scaling for them, which is near `line`.
  BROOD_INLINE BROOD_HD RealScore measure(RealScore line, bool derivatives) {
    ++passes_;
    const std::uint32_t count = kLinear + (derivatives ? state().plan.count : 0);
    double* sums = derivatives ? products() : state().trial.data();
    double& row_losses = state().trial.back();
    share(packed(count, 0), [&](std::uint32_t i) { sums[i] = row_losses = 0; });
    float centre = 0;
    for (std::uint32_t first = 0; first < fit_->cases.rows; first += kFitTile) {
      const Values values = forward(first, derivatives);
      if (first == 0 && scales()) centre = team_.from(0, values[0]);
      if (derivatives) merge_columns();
      if (derivatives && first == 0) keep_centres(centre);
      weigh_columns(first, values, centre, line, count);
      Lanes::add_products(column(0), count, sums);
    }
    team_.sync();

    const double rows = fit_->cases.rows;
    line.loss = (fit_->scoring.loss == RealLoss::mse ? sums[0] : row_losses) / rows;
    if (derivatives) linearized_ = line;
    if (scales()) {
      const double weight = sums[packed(kOnes, kOnes)];
      const double mean = sums[packed(kValue, kOnes)] / weight;
      const double level = sums[packed(kOnes, kResidual)] / weight;
      const double spread = sums[packed(kValue, kValue)] - mean * mean * weight;
      const double joint = sums[packed(kValue, kResidual)] - mean * level * weight;
      const double turn = spread > 0 ? joint / spread : kNan;
      const double gain = (level * level * weight + joint * turn) / rows;
      line = {std::max(line.loss - gain, 1e-6 * line.loss),
              line.offset + static_cast<float>(level - turn * (mean + centre)),
              line.slope + static_cast<float>(turn)};
    }
    team_.sync();
    return line;
  }

  [[nodiscard]] BROOD_INLINE BROOD_HD Values rows_of(const Operand& operand, std::uint32_t first,
                                                     std::uint32_t place) const {
    if (operand.source == Source::input)
      return Lanes::read(fit_->cases.column(operand.bits) + first);
    if (operand.source == Source::result) return Lanes::load(slot(operand.bits));
    Results same = Lanes::results(spare(place));
    Lanes::each([&](std::size_t row) { same[row] = bit_cast<float>(operand.bits); });
    return same;
  }

  /// The program's values on a tile. Leaves any derivatives in their columns.
  [[nodiscard]] BROOD_INLINE BROOD_HD Values forward(std::uint32_t first, bool derivatives) const {
    Values latest{};
    for (const FitStep* next = steps(); next != steps() + summary_.instructions; ++next) {
      const Instruction now = next->instruction;
      if (!now.is(Instruction::kChained)) latest = rows_of(now.operand<0>(), first, 0);
      Values a = latest;
      Values b = latest;
      if (is_binary(now.function)) b = rows_of(now.operand<1>(), first, 1);
      if (now.is(Instruction::kSwapped)) {
        a = b;
        b = latest;
      }
      Results value = Lanes::results(slot(now.slot));
      const Function function = Lanes::fastest(now.function, a);
      if (derivatives && now.is(Instruction::kTuned)) {
        differentiate(function, now, next->chains, a, b, value);
      } else {
        with_function(function, [&]<Function kFunction>(Chosen<kFunction>) {
          Lanes::each([&](std::size_t row) { value[row] = apply<kFunction>(a[row], b[row]); });
        });
      }
      if (now.is(Instruction::kKept)) Lanes::store(value, slot(now.slot));
      latest = value;
    }
    return latest;
  }

  BROOD_INLINE BROOD_HD void differentiate(Function function, const Instruction& now,
                                           std::array<Chain, 2> chains, const Values& a,
                                           const Values& b, Results& value) const {
    // A constant's own column is the function's derivative.
    const bool a_is_new = now.left().source == Source::constant && chains[0].count > 0;
    const bool b_is_new = now.right().source == Source::constant && chains[1].count > 0;
    Results by_a = Lanes::results(a_is_new ? column(kLinear + chains[0].to) : spare(2));
    Results by_b = Lanes::results(b_is_new ? column(kLinear + chains[1].to) : spare(3));
    with_function(function, [&]<Function kFunction>(Chosen<kFunction>) {
      Lanes::each([&](std::size_t row) {
        const float x = a[row];
        const float y = b[row];
        const float own = apply<kFunction>(x, y);
        by_a[row] = derivative<kFunction, false>(x, y, own);
        if constexpr (is_binary(kFunction)) by_b[row] = derivative<kFunction, true>(x, y, own);
        value[row] = own;
      });
    });
    const bool adds = function == Function::add;
    follow(chains[0], by_a, a_is_new, adds || function == Function::sub);
    follow(chains[1], by_b, b_is_new, adds);
  }

  BROOD_INLINE BROOD_HD void follow(Chain chain, const Results& by, bool is_new,
                                    bool by_one) const {
    if (is_new) return Lanes::store(by, column(kLinear + chain.to));
    if (by_one && chain.from == chain.to) return;
    BROOD_ROLLED
    for (std::uint32_t k = kLinear; k < kLinear + chain.count; ++k) {
      rewrite(chain.from + k, chain.to + k,
              [&](std::size_t row, float inner) { return inner * by[row]; });
    }
  }

  /// Column `to` becomes `change(row, value)` of column `from`.
  template <class Change>
  BROOD_INLINE BROOD_HD void rewrite(std::uint32_t from, std::uint32_t to, Change change) const {
    const Values old = Lanes::load(column(from));
    Results changed = Lanes::results(column(to));
    Lanes::each([&](std::size_t row) { changed[row] = change(row, old[row]); });
    Lanes::store(changed, column(to));
  }

  /// Adds up the columns of a constant that ADFs use several times.
  BROOD_INLINE BROOD_HD void merge_columns() const {
    const FitPlan& plan = state().plan;
    if (plan.columns == plan.count) return;
    BROOD_ROLLED
    for (std::uint32_t k = 0, begun = 0; k < plan.columns; ++k) {
      const bool is_first = plan.labels[k] == begun;
      begun += is_first ? 1 : 0;
      const Values sum = Lanes::load(column(kLinear + plan.labels[k]));
      rewrite(kLinear + k, kLinear + plan.labels[k],
              [&](std::size_t row, float own) { return is_first ? own : sum[row] + own; });
    }
  }

  BROOD_HD void keep_centres(float of_value) const {
    share(1 + state().plan.count, [&](std::uint32_t k) {
      const std::uint32_t own = kValue + k;
      state().centres[own] = k == 0 || !scales() ? of_value : *column(own);
    });
  }

  /// Fills the first three of `count` columns, and centres and weighs them all. The padding has no
  /// weight.
  BROOD_INLINE BROOD_HD void weigh_columns(std::uint32_t first, const Values& values, float centre,
                                           const RealScore& line, std::uint32_t count) const {
    const RealCases& cases = fit_->cases;
    const Values targets = Lanes::read(cases.column(cases.inputs) + first);
    Results weights = Lanes::results(column(kOnes));
    Results errors = Lanes::results(column(kResidual));
    Lanes::each([&, used = cases.rows - first](std::size_t row) {
      weights[row] = Lanes::row_of(row) < used ? 1 : 0;
      errors[row] = targets[row] - (line.offset + line.slope * values[row]);
    });
    if (cases.weights != nullptr) {
      const Values given = Lanes::read(cases.weights + first);
      Lanes::each([&](std::size_t row) { weights[row] *= std::sqrt(given[row]); });
    }
    if (fit_->scoring.loss != RealLoss::mse) {
      Results roots = Lanes::results(column(kValue));
      Lanes::each([&, floor = static_cast<float>(0.1 * line.loss)](std::size_t row) {
        const Parabola near = parabola_at(
            fit_->scoring.loss, line.offset + line.slope * values[row], targets[row], floor);
        roots[row] = weights[row] * std::sqrt(std::max(near.loss, 0.F));
        weights[row] *= std::sqrt(near.weight);
        errors[row] = near.error;
      });
      Lanes::store(roots, column(kValue));
      Lanes::add_products(column(kValue), 1, &state().trial.back());
    }
    Results own = Lanes::results(column(kValue));
    Lanes::each([&](std::size_t row) {
      own[row] = (values[row] - centre) * weights[row];
      errors[row] *= weights[row];
    });
    Lanes::store(errors, column(kResidual));
    Lanes::store(weights, column(kOnes));
    Lanes::store(own, column(kValue));
    BROOD_ROLLED
    for (std::uint32_t k = kLinear; k < count; ++k) {
      rewrite(k, k, [&, middle = state().centres[k]](std::size_t row, float derivative) {
        return (derivative - middle) * weights[row];
      });
    }
  }

  /// Solves the damped normal equations by elimination, from the last column to the residual.
  /// Returns the mean loss that they expect.
  [[nodiscard]] BROOD_HD double solve(double damping) const {
    const std::uint32_t count = kLinear + state().plan.count;
    const std::uint32_t start = scales() ? kOnes : kLinear;
    double* p = products() + packed(count, 0);
    share(packed(count, 0), [&](std::uint32_t i) { p[i] = products()[i]; });
    share(count - kLinear, [&](std::uint32_t k) {
      const std::uint32_t own = kLinear + k;
      p[packed(own, own)] += damping * p[packed(own, own)] + 1e-60;
    });
    for (std::uint32_t pivot = count - 1; pivot >= start; --pivot) {
      const double* row = p + packed(pivot, 0);
      const double inverse = 1 / row[pivot];
      share(pivot, [&](std::uint32_t i) {
        const double ratio = row[i] * inverse;
        double* own = p + packed(i, 0);
        BROOD_ROLLED
        for (std::uint32_t j = 0; j <= i; ++j) own[j] -= ratio * row[j];
      });
    }
    auto& x = state().solution;
    BROOD_ROLLED
    for (std::uint32_t known = start; known < count; ++known) {
      const double own = p[packed(known, kResidual)] / p[packed(known, known)];
      share(count - known, [&](std::uint32_t later) {
        const std::uint32_t i = known + later;
        if (later == 0) x[known] = own;
        if (later > 0) p[packed(i, kResidual)] -= p[packed(i, known)] * own;
      });
    }
    const double expected = linearized_.loss - (products()[0] - p[0]) / fit_->cases.rows;
    team_.sync();
    return expected;
  }

  /// Moves the constants and `line` by the solution. Returns whether the constants are finite.
  BROOD_HD bool take_step(RealScore& line) const {
    const auto& x = state().solution;
    line = linearized_;
    if (scales()) {
      double shift = x[kOnes];
      BROOD_ROLLED
      for (std::uint32_t i = kValue; i < kLinear + state().plan.count; ++i)
        shift -= x[i] * state().centres[i];
      line.offset += static_cast<float>(shift);
      line.slope += static_cast<float>(x[kValue]);
    }
    std::uint32_t faults = 0;
    // Dividing by the new slope makes the step exact for the coefficients of a sum.
    share(state().plan.count, [&](std::uint32_t k) {
      state().constants[k] =
          state().best_constants[k] + static_cast<float>(x[kLinear + k] / line.slope);
      faults += std::fabs(state().constants[k]) < kInfinity ? 0 : 1;
    });
    use(state().constants);
    return team_.sum(faults) == 0;
  }

  Team team_;
  const Fit* fit_;
  std::size_t program_;
  Summary summary_;
  FitterRoom::Layout layout_{};
  std::byte* room_ = nullptr;
  /// The line, and its loss, at which products() were taken.
  RealScore linearized_;
  std::uint32_t passes_ = 0;
};

}  // namespace brood::detail::real

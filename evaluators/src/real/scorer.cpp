#include "scorer.hpp"

#include <algorithm>
#include <cmath>

#include <brood/internal/intervals.hpp>
#include <brood/launch.hpp>

namespace brood::detail::real {

BROOD_HD Sums total_of(Rows<const Sums> sums, std::size_t program) {
  Sums total{};
  for (std::size_t chunk = 0; chunk < sums.count; ++chunk) total.add(sums[chunk][program]);
  return total;
}

/// The line of least squares. A program that varies by no more than its rounding gets no slope.
BROOD_HD RealScore best_line(const Sums& sums) {
  const double spread = sums.ff - sums.f * sums.f / sums.weight;
  const double joint = sums.fy - sums.f * sums.y / sums.weight;
  const auto slope = static_cast<float>(spread > 1e-12 * sums.ff ? joint / spread : 0);
  return {0, static_cast<float>((sums.y - slope * sums.f) / sums.weight), slope};
}

BROOD_HD RealScore scored(RealScore score, double loss) {
  score.loss = std::isfinite(loss) ? std::max(loss, 0.0) : kNan;
  return score;
}

void translate_all(Context& context, const Programs& space, Rows<const Node> genomes,
                   const Code& code) {
  for_each(context, genomes.count + 1, [=] BROOD_HD(std::size_t i) {
    if (i < genomes.count) {
      code.summaries[i] = Translator(space, genomes[i], code.rooms[i]).translate();
    } else {
      code.rooms[i][0] = {Function::move, 0, 0, {space.inputs, space.inputs}, {}};
      code.summaries[i] = {1, 0, 0, 1};
    }
  });
}

void count_operations(Context& context, std::span<const Summary> summaries, std::uint64_t rows,
                      std::uint64_t* operations) {
  constexpr std::size_t kShare = 256;
  for_each_team(
      context, ceil_div(summaries.size(), +kShare), [=] BROOD_HD(Team team, std::size_t part) {
        std::uint64_t nodes = 0;
        team.for_each(std::min(+kShare, summaries.size() - part * kShare),
                      [&](std::size_t i) { nodes += summaries[part * kShare + i].nodes; });
        nodes = team.sum(nodes);
        if (team.rank() == 0) atomic_add(*operations, nodes * rows);
      });
}

void score_squares(Context& context, const Pass& pass, bool scales, std::span<RealScore> scores) {
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    if (pass.code[i].empty()) {
      scores[i].loss = kNan;
      return;
    }
    const Sums target = total_of(pass.sums, scores.size());
    Sums sums = total_of(pass.sums, i);
    sums.weight = pass.cases.rows;
    sums.y = target.f;
    const RealScore line = scales ? best_line(sums) : RealScore{};
    const double a = line.offset;
    const double b = line.slope;
    const double squares = target.ff - 2 * (a * sums.y + b * sums.fy) + a * a * sums.weight +
                           b * (2 * a * sums.f + b * sums.ff);
    scores[i] = scored(line, squares / sums.weight);
  });
}

/// Takes the loss of each line that `pass` has tried. If it `improves`, the line moves on.
void score_reweighted(Context& context, const Pass& pass, bool improves,
                      std::span<RealScore> scores) {
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    if (pass.code[i].empty()) {
      scores[i].loss = kNan;
      return;
    }
    const Sums sums = total_of(pass.sums, i);
    scores[i] = scored(improves ? best_line(sums) : scores[i], sums.loss / pass.cases.rows);
  });
}

void set_lines(Context& context, std::span<RealScore> scores, float slope) {
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) { scores[i] = {1, 0, slope}; });
}

/// The first weights for absolute errors need a size of error.
void take_roots(Context& context, std::span<RealScore> scores) {
  for_each(context, scores.size(),
           [=] BROOD_HD(std::size_t i) { scores[i].loss = std::sqrt(scores[i].loss); });
}

void bound_all(Context& context, const Code& code, std::span<const Interval<float>> box,
               Rows<Interval<float>> slots, std::span<RealBounds> bounds) {
  for_each(context, bounds.size(), [=] BROOD_HD(std::size_t i) {
    const auto bounds_of = [&](const Operand& operand) -> Interval<float> {
      if (operand.source == Source::input) return box[operand.bits];
      if (operand.source == Source::result) return slots[i][operand.bits];
      return {bit_cast<float>(operand.bits), bit_cast<float>(operand.bits)};
    };
    RealBounds own;
    for (const Instruction& now : code[i]) {
      const Interval<float> left = bounds_of(now.left());
      if (now.function == Function::sin || now.function == Function::cos)
        own.widest_angle = std::fmax(own.widest_angle, left.high - left.low);
      own.values = slots[i][now.slot] =
          bound(now.function, left, bounds_of(now.right()),
                [](Function function, float a, float b) { return value_of(function, a, b); });
    }
    bounds[i] = own;
  });
}

void keep_better(Context& context, const Programs& space, Rows<Node> genomes, const Code& code,
                 std::span<const RealScore> trials, std::span<RealScore> scores) {
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    if (!(trials[i].loss < scores[i].loss)) return;
    scores[i] = trials[i];
    for (const Instruction& instruction : code[i]) {
      for (const Operand& operand : {instruction.operand<0>(), instruction.operand<1>()}) {
        if (operand.source == Source::constant)
          space.values(genomes[i], genomes[i])[operand.origin] = {bit_cast<float>(operand.bits)};
      }
    }
  });
}

Scorer::Scorer(Context& context, const Programs& space, RealScoring scoring)
    : context_(&context), space_(space), scoring_(scoring), operations_(context, 1) {
  if constexpr (kHasKernels) {
    if (context.on_gpu()) interpreter_ = make_gpu_interpreter(context, space_);
  }
  if (!interpreter_) interpreter_ = make_cpu_interpreter(context, space_);
}

std::size_t Scorer::largest_batch(std::uint32_t rows) const {
  constexpr std::size_t kMaxBytes = 1U << 29U;
  const std::size_t each =
      (most_nodes(space_) + 2) * sizeof(Instruction) + ceil_div(rows, kChunk) * sizeof(Sums);
  return std::max<std::size_t>(kMaxBytes / each, 1);
}

void Scorer::translate(Rows<const Node> genomes) {
  const std::size_t room = most_nodes(space_) + 2;
  code_ = {rows(grown(rooms_, (genomes.count + 1) * room), room),
           grown(summaries_, genomes.count + 1)};
  translate_all(*context_, space_, genomes, code_);
}

void Scorer::score(const RealCases& cases, std::span<RealScore> scores) {
  constexpr int kReweightings = 5;
  const bool scales = scoring_.linear_scaling;
  Pass pass{Pass::Goal::squares, RealLoss::mse, code_, cases, scores.data(), {}, {}};
  pass.sums = rows(grown(sums_, pass.chunks() * pass.programs()), pass.programs());
  std::uint64_t passes = 0;
  const auto reweigh = [&](RealLoss loss, int improvements) {
    pass.goal = Pass::Goal::reweighted;
    pass.loss = loss;
    pass.code.summaries = code_.summaries.first(scores.size());
    for (int left = scales ? improvements : 0; left >= 0; --left, ++passes) {
      interpreter_->run(pass);
      score_reweighted(*context_, pass, left > 0, scores);
    }
  };

  if (scoring_.loss == RealLoss::logistic) {
    set_lines(*context_, scores, scales ? 0 : 1);
    reweigh(RealLoss::logistic, kReweightings);
  } else if (cases.weights != nullptr) {
    set_lines(*context_, scores, scales ? 0 : 1);
    reweigh(RealLoss::mse, 1);
  } else {
    interpreter_->run(pass);
    score_squares(*context_, pass, scales, scores);
    ++passes;
  }
  if (scoring_.loss == RealLoss::mae) {
    take_roots(*context_, scores);
    reweigh(RealLoss::mae, kReweightings);
  }
  count_operations(*context_, code_.summaries, passes * cases.rows, operations_.span().data());
}

void Scorer::bound(std::span<const Interval<float>> box, std::span<RealBounds> bounds) {
  const std::size_t slots = most_slots(space_);
  bound_all(*context_, code_, box, rows(grown(slot_bounds_, bounds.size() * slots), slots), bounds);
}

void Scorer::run(const RealCases& cases, Rows<float> outputs) {
  interpreter_->run(Pass{Pass::Goal::outputs,
                         RealLoss::mse,
                         {code_.rooms, code_.summaries.first(outputs.count)},
                         cases,
                         nullptr,
                         {},
                         outputs});
  count_operations(*context_, code_.summaries, cases.rows, operations_.span().data());
}

void Scorer::fit(Rows<Node> genomes, const RealCases& cases, std::span<RealScore> scores,
                 const RealFitting& fitting) {
  interpreter_->run(Fit{{code_.rooms, code_.summaries.first(scores.size())},
                        fitting.sample.rows > 0 ? fitting.sample : cases,
                        scoring_,
                        scores.data(),
                        fitting.chosen.empty() ? nullptr : fitting.chosen.data(),
                        fitting.steps,
                        space_.adfs > 0,
                        operations_.span().data()});
  const std::span trials = grown(trials_, scores.size());
  score(cases, trials);
  keep_better(*context_, space_, genomes, code_, trials, scores);
}

}  // namespace brood::detail::real

#include "scorer.hpp"

#include <algorithm>
#include <cmath>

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

BROOD_HD RealScore with_loss(RealScore score, double loss) {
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
      code.summaries[i] = {1, 0};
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
    scores[i] = with_loss(line, squares / sums.weight);
    // The first weights for absolute errors need a size of error.
    if (pass.scores != nullptr) scores[i].loss = std::sqrt(scores[i].loss);
  });
}

void score_absolutes(Context& context, const Pass& pass, bool improves,
                     std::span<RealScore> scores) {
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    if (pass.code[i].empty()) return;
    const Sums sums = total_of(pass.sums, i);
    scores[i] = with_loss(improves ? best_line(sums) : scores[i], sums.error / pass.cases.rows);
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
    if (context.on_gpu()) interpreter_ = make_gpu_interpreter(context, space);
  }
  if (!interpreter_) interpreter_ = make_cpu_interpreter(context, space);
}

std::size_t Scorer::largest_batch(const RealCases& cases) const {
  constexpr std::size_t kMaxBytes = 1U << 29U;
  const std::size_t each =
      (most_nodes(space_) + 2) * sizeof(Instruction) + ceil_div(cases.rows, kChunk) * sizeof(Sums);
  return std::max<std::size_t>(kMaxBytes / each, 1);
}

void Scorer::translate(Rows<const Node> genomes) {
  const std::size_t room = most_nodes(space_) + 2;
  code_ = {rows(grown(rooms_, (genomes.count + 1) * room), room),
           grown(summaries_, genomes.count + 1)};
  translate_all(*context_, space_, genomes, code_);
}

void Scorer::score(const RealCases& cases, std::span<RealScore> scores) {
  const bool absolute = scoring_.loss == RealLoss::mae;
  Pass pass{Pass::Goal::squares, code_, cases, absolute ? scores.data() : nullptr, {}, {}};
  pass.sums = rows(grown(sums_, pass.chunks() * pass.programs()), pass.programs());
  interpreter_->run(pass);
  score_squares(*context_, pass, scoring_.linear_scaling, scores);

  constexpr int kReweightings = 5;
  const int more = absolute ? 1 + (scoring_.linear_scaling ? kReweightings : 0) : 0;
  pass.goal = Pass::Goal::absolutes;
  pass.code.summaries = code_.summaries.first(scores.size());
  for (int left = more; left > 0; --left) {
    interpreter_->run(pass);
    score_absolutes(*context_, pass, left > 1, scores);
  }
  count_operations(*context_, code_.summaries, std::uint64_t{cases.rows} * (1 + more),
                   operations_.span().data());
}

void Scorer::run(const RealCases& cases, Rows<float> outputs) {
  interpreter_->run(Pass{Pass::Goal::outputs,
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
                        operations_.span().data()});
  const std::span trials = grown(trials_, scores.size());
  score(cases, trials);
  keep_better(*context_, space_, genomes, code_, trials, scores);
}

}  // namespace brood::detail::real

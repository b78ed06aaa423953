#include <algorithm>
#include <limits>

#include <brood/evaluators/circuit.hpp>
#include <brood/launch.hpp>

#include "staged.hpp"

namespace brood {
namespace detail {

/// A job is one circuit on one tile of cases. Each team takes every so-manyth job, and has a row
/// for each gate, in which a member reads only the words that it wrote.
struct CircuitSimulation {
  static constexpr std::uint32_t kTileWords = 64;

  Circuits space;
  Rows<const Circuits::Gene> genomes;
  BooleanCases cases;
  BooleanScores scores;
  std::span<std::uint32_t> depths;
  Rows<std::uint32_t> scratch;

  [[nodiscard]] BROOD_HD std::size_t tiles() const {
    return ceil_div(cases.used_words(), +kTileWords);
  }

  BROOD_HD void operator()(Team team, std::size_t number) const {
    std::uint32_t* own = scratch[number].data();
    for (std::size_t job = number; job < genomes.count * tiles(); job += scratch.count) {
      const std::size_t index = job / tiles();
      const auto first = static_cast<std::uint32_t>(job % tiles() * kTileWords);
      team.sync();
      if (first == 0 && !depths.empty() && team.rank() == 0) depths[index] = depth_of(index, own);
      team.sync();
      simulate(team, index, first, own);
    }
  }

  BROOD_HD std::uint32_t depth_of(std::size_t index, std::uint32_t* levels) const {
    const CircuitGenes circuit = space.view(genomes[index]);
    const auto level = [&](Signal signal) {
      return signal.wire() > space.inputs ? levels[signal.wire() - space.inputs - 1] : 0;
    };
    for (std::uint32_t i = 0; i < circuit.size(); ++i)
      levels[i] = 1 + std::max(level(circuit.gate(i).a), level(circuit.gate(i).b));
    std::uint32_t depth = 0;
    for (std::uint32_t i = 0; i < space.outputs; ++i)
      depth = std::max(depth, level(circuit.output(i)));
    return depth;
  }

  /// The first row of `values` is the constant's.
  BROOD_HD void simulate(Team team, std::size_t index, std::uint32_t first,
                         std::uint32_t* values) const {
    const CircuitGenes circuit = space.view(genomes[index]);
    const std::uint32_t words = std::min(cases.used_words() - first, +kTileWords);
    const auto row = [&](Signal signal) -> const std::uint32_t* {
      const std::uint32_t wire = signal.wire();
      if (wire == 0) return values;
      return wire <= space.inputs ? &cases.input(wire - 1)[first]
                                  : values + std::size_t{wire - space.inputs} * kTileWords;
    };
    const auto flip = [](Signal signal) { return signal.inverted() ? ~0U : 0; };

    for (std::uint32_t w = team.rank(); w < words; w += team.size()) values[w] = 0;
    for (std::uint32_t i = 0; i < circuit.size(); ++i) {
      const Gate gate = circuit.gate(i);
      const std::uint32_t* a = row(gate.a);
      const std::uint32_t* b = row(gate.b);
      std::uint32_t* value = values + std::size_t{i + 1} * kTileWords;
      for (std::uint32_t w = team.rank(); w < words; w += team.size()) {
        const std::uint32_t x = a[w] ^ flip(gate.a);
        const std::uint32_t y = b[w] ^ flip(gate.b);
        value[w] = gate.is_xor ? x ^ y : x & y;
      }
    }

    std::uint32_t errors = 0;
    for (std::uint32_t i = 0; i < space.outputs; ++i) {
      const Signal output = circuit.output(i);
      for (std::uint32_t w = team.rank(); w < words; w += team.size()) {
        const std::uint32_t wrong =
            (row(output)[w] ^ flip(output) ^ cases.target(i)[first + w]) & cases.care(i)[first + w];
        errors += popcount(wrong);
        if (!scores.misses.empty())
          scores.misses[(index * space.outputs + i) * cases.used_words() + first + w] = wrong;
      }
    }
    errors = team.sum(errors);
    if (errors > 0 && team.rank() == 0) atomic_add(scores.errors[index], errors);
  }
};

}  // namespace detail

struct CircuitEvaluator::State {
  Context* context;
  Circuits space;
  Buffer<std::uint32_t> scratch{};
  detail::Staged<const Circuits::Gene> genomes{*context};
  detail::Staged<std::uint32_t> cases{*context};
  detail::Staged<std::uint32_t> errors{*context};
  detail::Staged<std::uint32_t> misses{*context};
  detail::Staged<std::uint32_t> depths{*context};

  Rows<std::uint32_t> scratch_for(std::size_t jobs) {
    constexpr std::size_t kMaxWords = std::size_t{1} << 27U;
    constexpr std::size_t kGpuTeams = 8192;
    const std::size_t width =
        (space.max_gates + std::size_t{1}) * detail::CircuitSimulation::kTileWords;
    const std::size_t teams = std::min(
        {jobs, context->on_gpu() ? kGpuTeams : static_cast<std::size_t>(context->threads()),
         kMaxWords / width});
    if (scratch.size() < teams * width) scratch = Buffer<std::uint32_t>(*context, teams * width);
    return rows(scratch.span().first(teams * width), width);
  }
};

CircuitEvaluator::CircuitEvaluator(Context& context, const Circuits& space)
    : state_(new State{&context, space}) {
  space.check();
}

CircuitEvaluator::CircuitEvaluator(CircuitEvaluator&& other) noexcept = default;
CircuitEvaluator& CircuitEvaluator::operator=(CircuitEvaluator&& other) noexcept = default;
CircuitEvaluator::~CircuitEvaluator() = default;

void CircuitEvaluator::evaluate(std::span<const Circuits::Gene> genomes, const BooleanCases& cases,
                                BooleanScores scores, std::span<std::uint32_t> depths) {
  using detail::require;
  State& state = *state_;
  const std::size_t count = scores.errors.size();
  const std::size_t miss_words = std::size_t{cases.used_words()} * cases.outputs;
  require(genomes.size() == count * state.space.genes(),
          "there must be one genome for each error count");
  require(cases.inputs == state.space.inputs && cases.outputs == state.space.outputs,
          "the cases and the circuits differ in their inputs or outputs");
  require(cases.tables == 1 && cases.count > 0 &&
              miss_words <= std::numeric_limits<std::uint32_t>::max() / 32,
          "circuits take one table, of 1 to 2^32 target bits");
  require(scores.misses.empty() || scores.misses.size() == count * miss_words,
          "misses must have used_words() for each output of each circuit");
  require(depths.empty() || depths.size() == count, "there must be one depth for each circuit");
  if (count == 0) return;

  detail::CircuitSimulation simulation{
      state.space,
      rows(state.genomes.in(genomes), state.space.genes()),
      cases,
      {state.errors.out(scores.errors), state.misses.out(scores.misses)},
      state.depths.out(depths),
      {}};
  simulation.cases.data = state.cases.in({cases.data, cases.words()}).data();
  simulation.scratch = state.scratch_for(count * simulation.tiles());
  detail::Engine::backend(*state.context)
      .zero(simulation.scores.errors.data(), simulation.scores.errors.size_bytes());
  for_each_team(*state.context, simulation.scratch.count, simulation, 1);
  state.errors.finish();
  state.misses.finish();
  state.depths.finish();
}

}  // namespace brood

#include "trainer.hpp"

#include <brood/math.hpp>

#include "neural/case_scorer.hpp"

namespace brood::detail {

/// The cross-entropy: -log of the right class's probability, in units of kUnit.
struct CrossEntropy {
  static constexpr float kUnit = 0x1p-24F;
  std::span<const std::uint32_t> classes;
  float sharpness;

  BROOD_HD std::uint32_t operator()(std::size_t i, std::span<const float> outputs) const {
    constexpr float kMaxLead = 60;
    const float right = outputs[classes[i]];
    float odds = 1;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (k == classes[i]) continue;
      const float lead = sharpness * (outputs[k] - right);
      odds += math::exp(lead < kMaxLead ? lead : kMaxLead);  // NaN counts as wrong.
    }
    return static_cast<std::uint32_t>(math::log(odds) / kUnit);
  }
  [[nodiscard]] BROOD_HD static double fitness(double mean) {
    return math::exp(-static_cast<float>(mean) * kUnit);
  }
};

void apply_decay(Population& networks, float decay) {
  // Whole numbers add up the same in any order.
  constexpr double kUnit = 0x1p-20;
  const auto space = networks.layout().space.as<Networks>();
  const Rows<const std::uint32_t> genomes = networks.genomes<std::uint32_t>();
  const std::span fitness = networks.fitness().flat();
  for_each_team(networks.context(), genomes.count, [=] BROOD_HD(Team team, std::size_t i) {
    std::uint64_t squares = 0;
    for (const Networks::Link& link : space.links()) {
      const WeightMatrix matrix = link.matrix;
      for (std::uint32_t input = 0; matrix.bits() > 1 && input < matrix.inputs; ++input) {
        team.for_each(matrix.neurons, [&](std::size_t neuron) {
          const double weight = matrix.get(genomes[i], input, static_cast<std::uint32_t>(neuron));
          squares += static_cast<std::int64_t>(std::fmin(weight * weight, 1e6) / kUnit);
        });
      }
    }
    squares = team.sum(squares);
    if (team.rank() == 0)
      fitness[i] *= math::exp(-static_cast<double>(squares) * kUnit * decay / 2);
  });
}

Trainer::Trainer(Context& context, const Networks& space, std::span<const float> inputs,
                 std::span<const std::uint32_t> classes, std::size_t sample)
    : scorer_(std::make_unique<CaseScorer>(context, space)),
      inputs_(context, inputs),
      classes_(context, classes) {
  if (sample >= classes_.size()) return;
  sample_inputs_ = Buffer<float>(context, sample * space.inputs());
  sample_classes_ = Buffer<std::uint32_t>(context, sample);
}

Trainer::~Trainer() = default;

void Trainer::score(Population& networks, Step step, const ClassLoss& loss) {
  Rows<float> inputs = rows(inputs_.span(), inputs_.size() / classes_.size());
  std::span classes = classes_.span();
  if (samples()) {
    const Rows<float> drawn = rows(sample_inputs_.span(), inputs.width);
    const std::span drawn_classes = sample_classes_.span();
    const Streams streams = step.streams("sample");
    for_each_team(networks.context(), drawn.count, [=] BROOD_HD(Team team, std::size_t i) {
      const std::uint32_t row = streams[i].below(static_cast<std::uint32_t>(inputs.count));
      team.copy(drawn[i].data(), inputs[row].data(), inputs.width);
      if (team.rank() == 0) drawn_classes[i] = classes[row];
    });
    inputs = drawn;
    classes = drawn_classes;
  }
  scorer_->score(networks.genomes<std::uint32_t>(), inputs.flat(),
                 CrossEntropy{classes, loss.sharpness}, networks.fitness());
  if (loss.decay > 0) apply_decay(networks, loss.decay);
}

}  // namespace brood::detail

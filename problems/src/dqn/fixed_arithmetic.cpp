#include "fixed_arithmetic.hpp"

#include <fmt/format.h>

#include <array>

namespace brood::detail {
namespace fixed_arithmetic {

void require_supported(const DqnSettings& settings) {
  constexpr std::uint32_t kMaxSteps = 1U << 20U;
  const std::span hidden = std::span(settings.shape.layers).first(settings.shape.count - 1);
  require(!hidden.empty() && std::ranges::all_of(hidden,
                                                 [](const QShape::Layer& layer) {
                                                   return layer.activation == Activation::relu;
                                                 }),
          "in fixed point, a Q-network has at least one hidden layer, and all are relu");
  require(settings.largest_norm == 0, "fixed point has no --clip-norm; Huber's loss bounds a step");
  require(!settings.stored, "--replay stored is for --arithmetic float");
  require(settings.capacity <= kMaxSteps, "in fixed point, --replay-size is at most 1,048,576");
}

void require_supported(const FixedSettings& settings, float learning_rate) {
  for (const auto& [name, format] :
       {std::pair{"value", settings.value}, {"weight", settings.weight}}) {
    if (format.bits() <= FixedFormat::kMaxBits) continue;
    throw InputError(fmt::format("--{0}-integer and --{0}-fraction may add up to {1} bits, not {2}",
                                 name, FixedFormat::kMaxBits, format.bits()));
  }
  if (settings.step_shift >= 0 && settings.step_shift <= FixedSettings::kMaxStepShift) return;
  throw InputError(
      fmt::format("--learning-rate {} is too {} for a batch of {}, --value-fraction {} and "
                  "--weight-fraction {}",
                  learning_rate, settings.step_shift < 0 ? "large" : "small", settings.shape.batch,
                  settings.value.fraction, settings.weight.fraction));
}

}  // namespace fixed_arithmetic

Settings FixedArithmetic::defaults(Settings environment) {
  Settings all{{"learning-rate", "0.03125"}, {"clip-norm", "0"}, {"replay-size", "8192"}};
  all.merge(environment);
  all.insert({{"network", "in-32:relu-out"}, {"n-step", "8"}});
  return all;
}

FixedArithmetic::FixedArithmetic(const DqnSettings& settings, const Sweep& sweep, bool in_rtl) {
  fixed_arithmetic::require_supported(settings);
  if (in_rtl) {
    bus_ = simulate_trainer();
    trainer_ = std::make_unique<RtlTrainer>(*bus_);
  }
  // Each limit is reached at a corner of the sweep.
  for (std::uint32_t corner = 0; corner < 1U << Sweep::kGenes; ++corner) {
    std::array<float, Sweep::kGenes> genome{};
    for (std::size_t i = 0; i < genome.size(); ++i)
      genome.at(i) = static_cast<float>(corner >> i & 1U);
    const Hyperparameters own = sweep.decode(genome);
    fixed_arithmetic::require_supported(settings.in_fixed_point(own), own.learning_rate);
  }
  if (!trainer_) return;
  std::array<float, Sweep::kGenes> largest{};
  largest.fill(1);
  trainer_->require_fit(settings.in_fixed_point(sweep.decode(largest)), settings.capacity);
}

void FixedArithmetic::reserve(const Population& learners, const QShape& shape) {
  if (trainer_) return;
  const std::size_t words = learners.size() * FixedQNetworks::words_for(shape);
  learners.context().require_memory(static_cast<double>(words * sizeof(std::int32_t)),
                                    fmt::format("training {} learners", learners.size()));
  workspaces_ = Buffer<std::int32_t>(learners.context(), words);
}

void FixedArithmetic::equip(DqnJob& job) {
  job.device = trainer_.get();
  job.workspaces = rows(workspaces_.span(), FixedQNetworks::words_for(job.settings.shape));
}

void FixedArithmetic::report(const FixedTally& tally, const LearnerClock& clock, Verdict& verdict) {
  verdict.figures["saturations"] = static_cast<double>(tally.saturations);
  verdict.details += fmt::format("{:<11} {} numbers\n", "saturated", tally.saturations);
  if (tally.update_cycles == 0) return;
  const std::uint64_t cycles = tally.acting_cycles + tally.update_cycles;
  const double each = static_cast<double>(tally.update_cycles) / static_cast<double>(clock.updates);
  verdict.figures["cycles"] = static_cast<double>(cycles);
  verdict.figures["cycles_per_update"] = each;
  verdict.details += fmt::format("{:<11} {}, and {:.0f} for an update\n", "cycles", cycles, each);
}

}  // namespace brood::detail

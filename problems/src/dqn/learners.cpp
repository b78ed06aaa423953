#include "learners.hpp"

#include <cmath>
#include <limits>

#include <brood/launch.hpp>

namespace brood::detail {

std::vector<StateColumn> learner_columns(const DqnSettings& settings, std::size_t genes,
                                         const DqnKernels& kernels) {
  const std::size_t network = genes * sizeof(float);
  const auto for_training = [](const char* name, std::size_t bytes) {
    return StateColumn{.name = name, .bytes = bytes, .in_champion = false};
  };
  const std::size_t moments = settings.fixed_point ? 0 : network;
  std::vector<StateColumn> columns{
      {"online", network},
      {"clock", sizeof(LearnerClock)},
      for_training("target", network),
      for_training("acting", settings.act_every > 1 ? network : 0),
      for_training("first_moment", moments),
      for_training("second_moment", moments),
      for_training("environment", kernels.state_bytes(settings)),
      for_training("replay", settings.capacity * kernels.record_bytes(settings.stored))};
  if (settings.fixed_point) columns.push_back({"tally", sizeof(FixedTally)});
  return columns;
}

DqnJob prepare_job(const Population& learners, const DqnSettings& settings, const Sweep& sweep,
                   std::span<Hyperparameters> hyperparameters, DqnWork* work, std::uint64_t seed) {
  const DqnJob job{settings,
                   hyperparameters.data(),
                   learners.state<LearnerClock>(kClock).data,
                   learners.state<float>(kOnline),
                   learners.state<float>(kTarget),
                   learners.state<float>(kActing),
                   learners.state<float>(kFirstMoment),
                   learners.state<float>(kSecondMoment),
                   learners.state<std::byte>(kState),
                   learners.state<std::byte>(kReplay),
                   Step{seed}.streams("training"),
                   work,
                   settings.fixed_point ? learners.state<FixedTally>(kTally).data : nullptr};
  const Rows<const float> genomes = learners.genomes<const float>();
  const Streams streams = Step{seed}.streams("weights");
  for_each_team(learners.context(), learners.size(), [=] BROOD_HD(Team team, std::size_t i) {
    if (team.rank() == 0) hyperparameters[i] = sweep.decode(genomes[i]);
    if (job.clocks[i].steps > 0) return;
    const QWeights weights = job.weights(i);
    for (int k = 0; k < job.settings.shape.count; ++k) {
      const QShape::Layer& layer = job.settings.shape.layers[k];
      const float reach = 1 / std::sqrt(static_cast<float>(layer.inputs));
      for_each_q_weight(layer, 0, static_cast<int>(team.rank()), static_cast<int>(team.size()),
                        [&](int gene, int /*place*/) {
                          weights.online[gene] = weights.target[gene] =
                              streams[i].part(gene).uniform(-reach, reach);
                          if (weights.acting != nullptr)
                            weights.acting[gene] = weights.online[gene];
                        });
    }
  });
  return job;
}

void disqualify_diverged(const Population& learners) {
  const Rows<const float> online = learners.state<const float>(kOnline);
  const Rows<double> fitness = learners.fitness();
  for_each_team(learners.context(), learners.size(), [=] BROOD_HD(Team team, std::size_t i) {
    int faults = 0;
    team.for_each(online.width,
                  [&](std::size_t k) { faults += std::isfinite(online[i][k]) ? 0 : 1; });
    if (team.sum(faults) > 0 && team.rank() == 0)
      fitness[i][0] = std::numeric_limits<double>::quiet_NaN();
  });
}

}  // namespace brood::detail

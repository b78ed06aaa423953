#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <brood/problem.hpp>

#include "network_model.hpp"
#include "time_slicer.hpp"

namespace brood::detail {

/// What problems for networks have in common: the network's options, and its model.
class NeuralProblem : public Problem {
 public:
  void options(Options& options) override;
  /// Scores them in slices, since a network's fitness does not depend on the others or on its
  /// place.
  void evaluate_rest(Population& candidates, Step step, const BatchProgress& progress) override;
  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override;
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override;

 protected:
  /// The part of options() that is not about evolving weights.
  void shape_options(Options& options);
  /// Where a population has its networks.
  [[nodiscard]] virtual Rows<const std::uint32_t> networks(const Population& population) const {
    return population.genomes<const std::uint32_t>();
  }
  [[nodiscard]] DescribedNetwork network_of(const Population& champion) const;

  /// Makes the space, from `usual_network` unless the user gave one. The task has `defaults`, and
  /// where those are silent the ones that suit networks.
  Task network_task(const Context& context, std::uint32_t inputs, std::uint32_t outputs,
                    const std::string& usual_network, Settings defaults);
  /// For a problem whose cases have no order.
  void refuse_recurrence() const;

  Networks space_;
  Signature signature_;

 private:
  [[nodiscard]] std::string description() const;

  TimeSlicer slicer_{64};
  std::vector<std::string> chains_;
  float weight_limit_ = Networks().limit;
};

}  // namespace brood::detail

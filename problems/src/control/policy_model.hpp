#pragma once

#include <utility>

#include "neural/figures.hpp"
#include "neural/network_model.hpp"

namespace brood::detail {

/// A network that acts in an environment.
class PolicyModel : public NetworkModel {
 public:
  /// With an `environment`, which must outlive it, its figures show an episode.
  PolicyModel(DescribedNetwork network, Context& context, Environment* environment)
      : NetworkModel(std::move(network)), context_(&context), environment_(environment) {}

  std::vector<Figure> figures() override {
    std::vector<Figure> all = NetworkModel::figures();
    if (environment_ == nullptr) return all;
    for (Figure& figure : episode_figures(*context_, network_, *environment_))
      all.push_back(std::move(figure));
    return all;
  }

 private:
  Context* context_;
  Environment* environment_;
};

}  // namespace brood::detail

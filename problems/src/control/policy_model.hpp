#pragma once

#include <memory>
#include <utility>

#include <brood/detail/network_tile.hpp>

#include "neural/network_model.hpp"

namespace brood::detail {

/// A network that acts in an environment.
class PolicyModel : public NetworkModel {
 public:
  /// With an `environment`, which must outlive it, its figures show an episode.
  PolicyModel(DescribedNetwork network, Context& context, Environment* environment)
      : NetworkModel(std::move(network)), context_(&context), environment_(environment) {}

  std::vector<Figure> figures() override;
  Action act(std::span<const float> observation, bool first) override;

 private:
  Context* context_;
  Environment* environment_;
  NetworkPlan plan_{network_.space};
  /// Its first lane holds the episode that act() plays.
  std::unique_ptr<NetworkTile> tile_;
};

}  // namespace brood::detail

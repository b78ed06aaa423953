#include "policy_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "neural/figures.hpp"

namespace brood::detail {

Action ActionRule::apply(std::span<const float> outputs) const {
  if (!continuous)
    return first + static_cast<int>(std::ranges::max_element(outputs) - outputs.begin());
  std::vector<float> controls(outputs.begin(), outputs.end());
  for (std::size_t k = 0; k < controls.size(); ++k) {
    float& control = controls[k];
    // NaN gives the lower limit, as in an episode on a device.
    if (limit) control = (control > -1 ? std::min(control, 1.F) : -1) * *limit;
    if (!reaches.empty())
      control = control * static_cast<float>(reaches[k]) + static_cast<float>(centres[k]);
  }
  return controls;
}

std::vector<Figure> PolicyModel::figures() {
  std::vector<Figure> all = NetworkModel::figures();
  if (environment_ == nullptr) return all;
  for (Figure& figure : episode_figures(*context_, network_, *environment_))
    all.push_back(std::move(figure));
  return all;
}

Action PolicyModel::act(std::span<const float> observation, bool first) {
  const Signature& around = network_.signature;
  const Networks& space = network_.space;
  if (observation.size() != space.inputs()) {
    throw InputError(fmt::format("an observation must have {} numbers, not {}", space.inputs(),
                                 observation.size()));
  }
  if (!tile_ || first) {
    tile_ = std::make_unique<NetworkTile>(plan_, true);
    tile_->load(0, network_.genome);
  }
  std::vector<NetworkTile::Row<float>> inputs(space.inputs());
  std::vector<NetworkTile::Row<float>> rows(space.outputs());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i].lanes[0] =
        observation[i] * (around.factors.empty() ? 1 : static_cast<float>(around.factors[i]));
  tile_->step(1, inputs.data(), rows.data());
  std::vector<float> outputs(rows.size());
  std::ranges::transform(rows, outputs.begin(), [](const auto& row) { return row.lanes[0]; });
  return around.action.apply(outputs);
}

}  // namespace brood::detail

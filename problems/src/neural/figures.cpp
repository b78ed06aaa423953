#include "figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <brood/evaluators/neural.hpp>

namespace brood::detail {

Figure network_figure(const Networks& space) {
  Diagram diagram;
  std::map<std::uint32_t, double> in_row;
  for (std::uint32_t i = 0; i < space.layer_count; ++i) {
    std::uint32_t row = 0;
    for (const Networks::Link& link : space.links()) {
      if (link.to == i && link.from < i && !link.recurrent)
        row = std::max(row, diagram.boxes[link.from].row + 1);
    }
    const Networks::Layer& layer = space.layers()[i];
    const char* role = i == space.output_layer ? "output: " : "";
    diagram.boxes.push_back({fmt::format("{}{} {}", i == 0 ? "input: " : role, layer.width,
                                         to_string(layer.activation)),
                             in_row[row]++, row});
  }
  for (const Networks::Link& link : space.links()) {
    diagram.lines.push_back({link.from, link.to,
                             fmt::format("{}{}", to_string(link.matrix.weights),
                                         link.recurrent ? ", previous step" : "")});
  }
  return {"Layers and weights", diagram};
}

std::vector<Figure> episode_figures(Context& context, const Network& model,
                                    Environment& environment) {
  constexpr std::size_t kMaxInputsShown = 7;
  const Networks& space = model.space;
  NetworkEvaluator evaluator(context, space);
  const auto policy = [&](std::span<const float> inputs) {
    // The evaluator keeps no state, so a recurrent network sees the whole episode again.
    if (!space.recurrent()) inputs = inputs.last(space.inputs());
    const std::size_t steps = inputs.size() / space.inputs();
    std::vector<float> outputs(steps * space.outputs());
    evaluator.evaluate(model.genome, inputs, outputs, steps);
    return std::vector(outputs.end() - space.outputs(), outputs.end());
  };
  const Trace trace = environment.trace(policy, Step{}.streams("trace")[0]);
  if (trace.rewards.empty()) return {};

  Chart::Series earned{"", {}, {}};
  for (double total = 0; const float reward : trace.rewards) {
    earned.x.push_back(static_cast<double>(earned.x.size() + 1));
    earned.y.push_back(total += reward);
  }
  Chart seen{"step", "value"};
  for (std::size_t k = 0; k < std::min<std::size_t>(space.inputs(), kMaxInputsShown); ++k) {
    Chart::Series input{fmt::format("input {}", k), earned.x, {}};
    for (std::size_t i = k; i < trace.inputs.size(); i += space.inputs())
      input.y.push_back(trace.inputs[i]);
    seen.series.push_back(std::move(input));
  }
  return {
      {space.inputs() > kMaxInputsShown ? "An episode: the first inputs" : "An episode: the inputs",
       seen},
      {"Its return", Chart{"step", "return so far", {earned}}}};
}

}  // namespace brood::detail

#include "neural_problem.hpp"

#include <fmt/format.h>

#include <brood/detail/text.hpp>
#include <brood/evaluators/neural.hpp>

#include "figures.hpp"

namespace brood::detail {

void NeuralProblem::shape_options(Options& options) {
  options.add("network", chains_,
              "chains of layers, such as in-16:tanh-out or in-h=8:sign/byte-out,h~h");
}

void NeuralProblem::options(Options& options) {
  shape_options(options);
  options.add("weight-limit", weight_limit_, "how far from 0 a float or byte weight may be")
      .range(0.001, 1e6);
}

Task NeuralProblem::network_task(const Context& context, std::uint32_t inputs,
                                 std::uint32_t outputs, const std::string& usual_network,
                                 Settings defaults) {
  if (chains_.empty()) chains_ = {usual_network};
  space_ = parse_network(fmt::format("{}", fmt::join(chains_, ",")), inputs, outputs);
  space_.limit = weight_limit_;
  defaults.insert({{"population", "256"}, {"crossover-rate", "0.5"}, {"mutation-rate", "1"}});
  // A GPU is quick only with the whole batch.
  return {.space = space_, .interruptible = !context.on_gpu(), .defaults = std::move(defaults)};
}

void NeuralProblem::evaluate_rest(Population& candidates, Step step, const Backlog& backlog) {
  Context& context = candidates.context();
  if (pacer_.takes_whole(candidates.size())) return evaluate(candidates, step);
  std::vector<std::uint32_t> left;
  for (std::uint32_t i = 0; i < candidates.size(); ++i) {
    if (backlog.scored[i] == 0) left.push_back(i);
  }
  const bool whole =
      pacer_.run(left.size(), backlog.stop, [&](std::size_t first, std::size_t count) {
        const std::span places = std::span(left).subspan(first, count);
        Population slice(context, candidates.layout(), count);
        slice.gather(0, candidates, places);
        evaluate(slice, step);
        candidates.scatter(places, slice);
        for (const std::uint32_t place : places) backlog.scored[place] = 1;
      });
  if (!whole) throw Interrupted();
}

void NeuralProblem::refuse_recurrence() const {
  if (space_.recurrent()) {
    throw InputError("this problem has no previous step, so its --network may have no ~");
  }
}

std::string NeuralProblem::export_champion(const Population& champion, std::string_view format) {
  const NetworkModel model = model_of(champion);
  if (format == "c") return network_as_c(model);
  if (format == "onnx") return network_as_onnx(model);
  if (format == "dot") return network_as_dot(model);
  throw InputError("a network cannot be written as " + quote(format));
}

std::vector<Figure> NeuralProblem::illustrate(const Population& /*champion*/) {
  return {network_figure(space_)};
}

}  // namespace brood::detail

#include "neural_problem.hpp"

#include <fmt/format.h>

#include <brood/evaluators/neural.hpp>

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
  space_ = parse_network(description(), inputs, outputs);
  space_.limit = weight_limit_;
  defaults.insert({{"population", "256"}, {"crossover-rate", "0.5"}, {"mutation-rate", "1"}});
  // A GPU is quick only with the whole batch.
  return {.space = space_, .interruptible = !context.on_gpu(), .defaults = std::move(defaults)};
}

void NeuralProblem::evaluate_rest(Population& candidates, Step step,
                                  const BatchProgress& progress) {
  Context& context = candidates.context();
  if (slicer_.takes_whole(candidates.size())) return evaluate(candidates, step);
  std::vector<std::uint32_t> left;
  for (std::uint32_t i = 0; i < candidates.size(); ++i) {
    if (progress.scored[i] == 0) left.push_back(i);
  }
  const bool whole =
      slicer_.run(left.size(), progress.stop, [&](std::size_t first, std::size_t count) {
        if (count == 0) return;
        const std::span places = std::span(left).subspan(first, count);
        Population slice(context, candidates.layout(), count);
        slice.gather(0, candidates, places);
        evaluate(slice, step);
        candidates.scatter(places, slice);
        for (const std::uint32_t place : places) progress.scored[place] = 1;
      });
  if (!whole) throw Interrupted();
}

void NeuralProblem::refuse_recurrence() const {
  if (space_.recurrent()) {
    throw InputError("this problem has no previous step, so its --network may have no ~");
  }
}

std::string NeuralProblem::description() const {
  return fmt::format("{}", fmt::join(chains_, ","));
}

DescribedNetwork NeuralProblem::network_of(const Population& champion) const {
  return {{space_, download(champion.context(), networks(champion)[0]), signature_}, description()};
}

std::unique_ptr<Model> NeuralProblem::model(const Population& champion, const Archive* /*stored*/) {
  return std::make_unique<NetworkModel>(network_of(champion));
}

std::unique_ptr<Model> NeuralProblem::load_model(Context& /*context*/, const Archive& champion) {
  return std::make_unique<NetworkModel>(DescribedNetwork::load(champion));
}

}  // namespace brood::detail

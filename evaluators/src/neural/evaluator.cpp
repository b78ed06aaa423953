#include <brood/detail/network_run.hpp>
#include <brood/evaluators/neural.hpp>
#include <brood/launch.hpp>

#include "batch.hpp"
#include "staged.hpp"

namespace brood {
namespace detail::networks {

/// Computes the input layer once for all networks.
void pack_inputs(Context& context, const NetworkPlan& plan, Rows<const float> cases,
                 std::size_t steps, Rows<std::uint32_t> tiles) {
  for_each(context, cases.count, [=] BROOD_HD(std::size_t i) {
    const std::size_t sequence = i / steps;
    const Strided words{&tiles[sequence / kTileLanes * steps + i % steps][sequence % kTileLanes]};
    network_run<Scalar, SerialSchedule>(plan, nullptr, words).take_inputs([&](std::uint32_t k) {
      return cases[i][k];
    });
  });
}

}  // namespace detail::networks

struct NetworkEvaluator::State {
  Context* context;
  detail::NetworkPlan plan;
  Buffer<std::uint32_t> input_words{};
  Buffer<std::uint32_t> spill{};
  detail::Staged<const std::uint32_t> genomes{*context};
  detail::Staged<const float> inputs{*context};
  detail::Staged<float> outputs{*context};
};

NetworkEvaluator::NetworkEvaluator(Context& context, const Networks& space)
    : state_(new State{&context, detail::NetworkPlan(space)}) {}

NetworkEvaluator::NetworkEvaluator(NetworkEvaluator&& other) noexcept = default;
NetworkEvaluator& NetworkEvaluator::operator=(NetworkEvaluator&& other) noexcept = default;
NetworkEvaluator::~NetworkEvaluator() = default;

void NetworkEvaluator::evaluate(std::span<const std::uint32_t> genomes,
                                std::span<const float> inputs, std::span<float> outputs,
                                std::size_t steps) {
  State& state = *state_;
  Context& context = *state.context;
  const detail::NetworkPlan& plan = state.plan;
  const std::size_t cases = inputs.size() / plan.input().width;
  if (genomes.size() % plan.genes != 0) throw InputError("the genomes must be whole ones");
  if (inputs.size() % plan.input().width != 0 || steps == 0 || cases % steps != 0) {
    throw InputError("the inputs must be whole cases, and the cases whole sequences");
  }
  if (outputs.size() != genomes.size() / plan.genes * cases * plan.output().width) {
    throw InputError("the outputs must have a row for each case of each network");
  }
  if (outputs.empty()) return;

  detail::NetworkBatch batch{.genomes = rows(state.genomes.in(genomes), plan.genes),
                             .input_words = {},
                             .outputs = rows(state.outputs.out(outputs), plan.output().width),
                             .sequences = cases / steps,
                             .steps = steps};
  const std::size_t tile_words = std::size_t{plan.input().words()} * detail::kTileLanes;
  if (const std::size_t words = batch.tiles() * steps * tile_words;
      state.input_words.size() < words) {
    state.input_words = Buffer<std::uint32_t>(context, words);
  }
  const Rows<std::uint32_t> tiles = rows(state.input_words.span(), tile_words);
  detail::networks::pack_inputs(context, plan, rows(state.inputs.in(inputs), plan.input().width),
                                steps, tiles);
  batch.input_words = tiles;

  if (!context.on_gpu()) {
    detail::run_on_cpu(context, plan, batch);
  } else if constexpr (detail::kHasKernels) {
    detail::run_on_gpu(context, plan, batch, state.spill);
  }
  state.outputs.finish();
}

}  // namespace brood

// Every schedule for episodes, held to a plain loop around the batch evaluator.
#include <numeric>

#include <brood/detail/environment.hpp>
#include <brood/detail/rough_tanh.hpp>

#include "problems/src/control/classic_control.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/kernels.hpp"
#include "support/networks.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using detail::classic::CartPole;

constexpr Streams kStarts(5);

struct Played {
  std::vector<double> returns;
  std::uint64_t steps = 0;
};

Played play(Context& context, std::string name, const Networks& space, const Words& genomes,
            std::size_t episodes, bool fast_math = false) {
  Assembly assembly(context, registry(), {});
  auto& environment = assembly.make<detail::Environment>(name);
  environment.setup(context);
  const Buffer<std::uint32_t> on_device(context, genomes);
  Buffer<double> returns(context, genomes.size() / space.genes() * episodes);
  Buffer<std::uint64_t> counters(context, 2);
  environment.play(context, {detail::NetworkPlan(space), rows(on_device.span(), space.genes()),
                             rows(returns.span(), episodes), kStarts, &counters.span()[0],
                             &counters.span()[1], fast_math});
  return {returns.download(), counters.download()[0]};
}

/// A recurrent network is given the whole episode so far at each step.
double plain_cart_pole(const Networks& space, std::span<const std::uint32_t> genome, Rng rng) {
  const CartPole env;
  NetworkEvaluator evaluator(cpu(), space);
  CartPole::State state = env.reset(rng);
  std::vector<float> seen;
  for (int step = 1;; ++step) {
    if (!space.recurrent()) seen.clear();
    for (const float value : env.observe(state)) seen.push_back(value);
    std::vector<float> outputs(seen.size() / 2);
    evaluator.evaluate(genome, seen, outputs, seen.size() / 4);
    const int action = outputs.back() > outputs[outputs.size() - 2] ? 1 : 0;
    if (env.step(state, action).terminated || step == 500) return step;
  }
}

/// Random networks with small thresholds, so that what they do depends on what they see.
Words lively_networks(const Networks& space, std::size_t count) {
  Words genomes = random_networks(space, count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::span genome = rows(std::span(genomes), space.genes())[i];
    for (const Networks::Layer& layer : space.layers().subspan(1)) {
      for (std::uint32_t neuron = 0; neuron < layer.width; ++neuron) {
        layer.thresholds.set(genome, 0, neuron, layer.thresholds.get(genome, 0, neuron) / 100);
      }
    }
  }
  return genomes;
}

TEST_CASE("Every schedule plays as a plain loop does", "[problems][device]") {
  using Shape = std::tuple<const char*, std::size_t, std::size_t>;
  const auto [description, networks, episodes] = GENERATE(
      // In a GPU's registers, whole and padded.
      Shape{"4-16-2", 45, 3}, Shape{"4-5-2", 1, 1}, Shape{"4-50-2", 9, 2},
      // In shared memory.
      Shape{"4-2", 70, 1}, Shape{"4-33-18:relu-2", 7, 3},
      Shape{"in=4-h=9:sign/byte-2/byte,h~h/sign", 13, 5},
      // Read where they are, by a thread or by a block.
      Shape{"4-70:relu-2", 3, 17}, Shape{"in=4-h=70-33:step/sign-2,h~h/byte", 5, 2},
      Shape{"4-300-300-2", 2, 2});
  INFO(description);
  const Networks space = parse_network(description);
  const Words genomes = lively_networks(space, networks);
  Played wanted;
  for (std::size_t job = 0; job < networks * episodes; ++job) {
    wanted.returns.push_back(plain_cart_pole(
        space, rows(std::span(genomes), space.genes())[job / episodes], kStarts[job % episodes]));
    wanted.steps += static_cast<std::uint64_t>(wanted.returns.back());
  }
  const Played played = play(device(), "CartPole-v1", space, genomes, episodes);
  CHECK(played.returns == wanted.returns);
  CHECK(played.steps == wanted.steps);
}

TEST_CASE("Scores that an estimate cannot tell apart give the CPU's action", "[problems][device]") {
  const Networks space = parse_network(GENERATE("4-16-2", "4-40-2"));
  Words genomes = lively_networks(space, 40);
  for (std::size_t i = 0; i < 40; ++i) {
    const std::span genome = rows(std::span(genomes), space.genes())[i];
    const auto& matrix = space.links().back().matrix;
    for (std::uint32_t neuron = 0; neuron < matrix.inputs; ++neuron)
      matrix.set(genome, neuron, 1, std::nextafter(matrix.get(genome, neuron, 0), 0.F));
    for (std::uint32_t action = 0; action < 2; ++action)
      space.layers().back().thresholds.set(genome, 0, action, 0);
  }
  CHECK(play(device(), "CartPole-v1", space, genomes, 3).returns ==
        play(cpu(), "CartPole-v1", space, genomes, 3).returns);
}

TEST_CASE("The GPU's own tanh is as near as the estimates assume", "[problems][device]") {
  if (!device().on_gpu()) return;
  CHECK(count_too_rough(device(), detail::kRoughTanhError) == 0);
  CHECK(count_too_rough(device(), 1e-7F) > 0);
}

TEST_CASE("The exact tanh of every float has the same bits on both devices", "[problems][device]") {
  if (!device().on_gpu()) return;
  Context all_cores("cpu");
  CHECK(digest_of_tanh(device()) == digest_of_tanh(all_cores));
}

TEST_CASE("Every environment gives the same bits on both devices", "[problems][device]") {
  std::string name = GENERATE(from_range(names_of(detail::Environment::kKind)));
  const char* description = GENERATE("in-16-out", "in-h=4:relu-out,h~h", "in-200-out");
  CAPTURE(name, description);
  if (name == "GridWorld-v0") return;  // It has no map of its own.
  Assembly assembly(cpu(), registry(), {});
  const auto traits = assembly.make<detail::Environment>(name).setup(cpu());
  if (traits.observations == 0) return;  // A grid world, in which no network plays.
  const Networks space = parse_network(description, traits.observations, traits.actions);
  const Words genomes = lively_networks(space, 5);
  Context alone("cpu", 1);
  CHECK(play(device(), name, space, genomes, 2).returns ==
        play(alone, name, space, genomes, 2).returns);
}

TEST_CASE("More episodes than the device has lanes are all played", "[problems][device][large]") {
  const Networks space = parse_network(GENERATE("4-16-2", "4-3:relu-2"));
  const Words genomes = lively_networks(space, 1009);
  const SimdLimit limit("baseline");
  Context alone("cpu", 1);
  CHECK(play(device(), "CartPole-v1", space, genomes, 211).returns ==
        play(alone, "CartPole-v1", space, genomes, 211).returns);
}

TEST_CASE("Crews of every size play a chain of layers alike", "[problems][device][large]") {
  const Networks space = parse_network(GENERATE("4-7:sigmoid-5-2", "4-30-13:relu-2"));
  // A GPU's crews shrink as the episodes grow in number.
  const std::size_t episodes = GENERATE(3, 9, 17, 33, 65);
  if (!device().on_gpu()) return;
  const Words genomes = lively_networks(space, 503);
  CHECK(play(device(), "CartPole-v1", space, genomes, episodes).returns ==
        play(cpu(), "CartPole-v1", space, genomes, episodes).returns);
}

TEST_CASE("Episodes go on unchanged when a GPU packs them into fewer warps", "[problems][device]") {
  const bool fast_math = GENERATE(false, true);
  const Networks space = parse_network("4-16-2");
  const Words genomes = lively_networks(space, 1009);
  // An H100 packs from 17,000 episodes on, so it plays those of `few` where they start.
  const std::size_t episodes = briefly() ? 19 : 64;
  constexpr std::size_t kFew = 3;
  const Played many = play(device(), "CartPole-v1", space, genomes, episodes, fast_math);
  const Played few = play(device(), "CartPole-v1", space, genomes, kFew, fast_math);
  std::vector<double> firsts;
  for (std::size_t job = 0; job < many.returns.size(); ++job) {
    if (job % episodes < kFew) firsts.push_back(many.returns[job]);
  }
  CHECK(firsts == few.returns);
  CHECK(static_cast<double>(many.steps) == std::reduce(many.returns.begin(), many.returns.end()));
}

TEST_CASE("An episode that does not terminate is cut off at its limit", "[problems][device]") {
  const Networks space = parse_network("2-3");
  const Played idle = play(device(), "MountainCar-v0", space, Words(space.genes()), 3);
  CHECK(idle.returns == std::vector<double>(3, -200));
  CHECK(idle.steps == 600);
}

TEST_CASE("A continuous action is held to its limit", "[problems][device]") {
  const Networks space = parse_network("2-1");
  Words genome(space.genes());
  space.layers()[1].thresholds.set(genome, 0, 0, 5);
  const Played reversing = play(device(), "MountainCarContinuous-v0", space, genome, 1);
  CHECK(std::abs(reversing.returns[0] + 0.1 * 999) < 1e-3);
}

TEST_CASE("Fast math changes few episodes", "[problems][device]") {
  const Networks space = parse_network("4-16-2");
  const Words genomes = lively_networks(space, 500);
  const Played exact = play(device(), "CartPole-v1", space, genomes, 1);
  const Played fast = play(device(), "CartPole-v1", space, genomes, 1, true);
  std::size_t same = 0;
  for (std::size_t i = 0; i < 500; ++i) same += exact.returns[i] == fast.returns[i] ? 1 : 0;
  CHECK(same >= 450);
}

}  // namespace
}  // namespace brood::test

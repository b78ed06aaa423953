// DQN's updates, held to a reference in doubles whose gradient comes from finite differences.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <brood/detail/dqn_learner.hpp>
#include <brood/evaluators/neural.hpp>

#include "problems/src/control/classic_control.hpp"
#include "problems/src/dqn/learners.hpp"
#include "problems/src/dqn/maze.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using namespace detail;
using Doubles = std::vector<double>;
using Stored = Record<StoredInputs<classic::CartPole>>;

template <class T>
std::vector<T> column(const Search& search, LearnerColumn which) {
  return download(search.population().context(), search.population().state<T>(which).flat());
}

/// A learner between two steps.
struct Snapshot {
  explicit Snapshot(const Search& search)
      : online(numbers(search, kOnline)),
        target(numbers(search, kTarget)),
        first(numbers(search, kFirstMoment)),
        second(numbers(search, kSecondMoment)),
        replay(column<Stored>(search, kReplay)),
        clock(column<LearnerClock>(search, kClock).front()) {}

  static Doubles numbers(const Search& search, LearnerColumn which) {
    const std::vector<float> floats = column<float>(search, which);
    return {floats.begin(), floats.end()};
  }

  Doubles online, target, first, second;
  std::vector<Stored> replay;
  LearnerClock clock;
};

struct Recipe {
  std::string network;
  int batch;
  std::string loss;
  bool double_q;
  int n_step;
  double clip_norm;
  bool tf32 = false;
};

constexpr double kGamma = 0.9;
constexpr double kLearningRate = 0.003;

/// The loss of the batch that a learner's next step draws.
class Loss {
 public:
  Loss(const Recipe& recipe, const Snapshot& learner, std::uint64_t seed)
      : shape_(QShape::of(parse_network(recipe.network), recipe.batch)),
        huber_(recipe.loss == "huber") {
    const std::uint64_t steps = learner.clock.steps;
    const std::size_t capacity = learner.replay.size();
    const StepDraws draws(Step{seed}.streams("training"), 0, steps);
    for (int i = 0; i < recipe.batch; ++i) {
      std::size_t place = draws.sample(i).below(static_cast<std::uint32_t>(capacity));
      const Stored& start = learner.replay[place];
      double goal = 0;
      for (int taken = 1;; ++taken, place = (place + 1) % capacity) {
        const Stored& record = learner.replay[place];
        goal += std::pow(kGamma, taken - 1) * record.outcome.reward;
        if (record.outcome.terminated != 0) break;
        if (taken < recipe.n_step && record.outcome.last == 0 && place != (steps - 1) % capacity)
          continue;
        const Doubles chosen_by =
            q_values(recipe.double_q ? learner.online : learner.target, record.after.values);
        goal += std::pow(kGamma, taken) *
                q_values(learner.target, record.after.values)[chosen_by[1] > chosen_by[0] ? 1 : 0];
        break;
      }
      samples_.emplace_back(start, goal);
    }
  }

  [[nodiscard]] double delta(Doubles& weights, std::size_t index) const {
    constexpr double kNudge = 1e-7;
    const double weight = weights[index];
    weights[index] = weight + kNudge;
    const double above = at(weights);
    weights[index] = weight - kNudge;
    const double below = at(weights);
    weights[index] = weight;
    return (above - below) / (2 * kNudge);
  }

 private:
  [[nodiscard]] Doubles q_values(const Doubles& weights, std::span<const float> inputs) const {
    Doubles values(inputs.begin(), inputs.end());
    for (const QShape::Layer& layer : std::span(shape_.layers).first(shape_.count)) {
      Doubles sums(layer.outputs);
      for (int i = 0; i < layer.inputs; ++i) {
        for (int j = 0; j < layer.outputs; ++j)
          sums[j] += values[i] * weights[layer.weights_at + i * layer.outputs + j];
      }
      for (int j = 0; j < layer.outputs; ++j) {
        sums[j] -= weights[layer.thresholds_at + j];
        if (layer.activation == Activation::relu) sums[j] = std::max(sums[j], 0.0);
        if (layer.activation == Activation::tanh) sums[j] = std::tanh(sums[j]);
      }
      values = sums;
    }
    return values;
  }

  [[nodiscard]] double at(const Doubles& weights) const {
    double sum = 0;
    for (const auto& [start, goal] : samples_) {
      const double error =
          std::abs(q_values(weights, start.before.values)[start.outcome.action] - goal);
      const double huber = error > 1 ? error - 0.5 : error * error / 2;
      sum += huber_ ? huber : error * error;
    }
    return sum / static_cast<double>(samples_.size());
  }

  QShape shape_;
  bool huber_;
  std::vector<std::pair<Stored, double>> samples_;
};

double length_of(const Doubles& vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

/// How far two vectors are apart, as a share of the second's length.
struct Gap {
  void add(double found, double expected) {
    errors.push_back(found - expected);
    sizes.push_back(expected);
  }
  [[nodiscard]] double share() const { return length_of(errors) / length_of(sizes); }

  Doubles errors, sizes;
};

TEST_CASE("An update follows finite differences and Adam in doubles", "[problems][device]") {
  const Recipe recipe =
      GENERATE(values<Recipe>({{"4-2", 1, "squared", false, 1, 0},
                               {"4-7:relu-2", 5, "huber", true, 3, 0.05},
                               {"4-17:tanh-9:relu-3:tanh-2", 41, "squared", true, 4, 0.5},
                               {"4-17:tanh-9:tanh-2", 41, "huber", false, 2, 100, true},
                               {"4-64:relu-64:relu-2", 32, "huber", true, 3, 0},
                               {"4-64:relu-64:relu-2", 32, "squared", true, 3, 0, true},
                               {"4-130:tanh-90:tanh-2", 70, "squared", true, 1, 0, true},
                               {"4-256:relu-256:relu-2", 8, "squared", false, 1, 0}}));
  CAPTURE(recipe.network, recipe.tf32);
  const std::uint32_t warmup = briefly() ? 7 : 45;
  const std::uint32_t updates = briefly() ? 5 : 18;
  // By the last update the ring has wrapped, and the target network is an older online one.
  Search search(device(), registry(), "dqn",
                {{"network", recipe.network},
                 {"batch", std::to_string(recipe.batch)},
                 {"loss", recipe.loss},
                 {"double", recipe.double_q ? "true" : "false"},
                 {"n-step", std::to_string(recipe.n_step)},
                 {"clip-norm", std::to_string(recipe.clip_norm)},
                 {"tf32", recipe.tf32 ? "true" : "false"},
                 {"gamma", std::to_string(kGamma)},
                 {"learning-rate", std::to_string(kLearningRate)},
                 {"replay", "stored"},
                 {"replay-size", std::to_string(warmup * 5 / 6)},
                 {"warmup", std::to_string(warmup)},
                 {"target-every", std::to_string(updates / 2 + 1)},
                 {"episodes", "1"},
                 {"steps", "1"}});
  search.run(generations(warmup + updates - 1));
  Snapshot before(search);
  search.run(generations(warmup + updates));
  const Snapshot after(search);
  REQUIRE(after.clock.updates == updates);
  CHECK(after.target == before.target);
  CHECK(after.target != before.online);

  const Loss loss(recipe, before, search.seed());
  const std::size_t stride = recipe.clip_norm > 0 ? 1 : before.online.size() / 150 + 1;
  Doubles gradient;
  for (std::size_t i = 0; i < before.online.size(); i += stride)
    gradient.push_back(loss.delta(before.online, i));
  const double scale =
      recipe.clip_norm > 0 ? std::min(recipe.clip_norm / length_of(gradient), 1.0) : 1;
  CHECK((scale < 1) == (recipe.clip_norm > 0 && recipe.clip_norm < 1));

  Gap gradients;
  Gap seconds;
  Gap moves;
  for (std::size_t i = 0; i < before.online.size(); i += stride) {
    const double delta = scale * gradient[i / stride];
    const double first = 0.9 * before.first[i] + 0.1 * delta;
    const double second = 0.999 * before.second[i] + 0.001 * delta * delta;
    gradients.add((after.first[i] - 0.9 * before.first[i]) / 0.1, delta);
    seconds.add(after.second[i], second);
    moves.add(before.online[i] - after.online[i],
              kLearningRate * first / (1 - std::pow(0.9, updates)) /
                  (std::sqrt(second / (1 - std::pow(0.999, updates))) + 1e-8));
  }
  const double tolerance = recipe.tf32 && device().on_gpu() ? 1e-2 : 1e-4;
  CHECK(gradients.share() < tolerance);
  CHECK(seconds.share() < tolerance);
  CHECK(moves.share() < tolerance);
}

std::vector<std::uint32_t> weights_after(Context& context, Settings settings, std::uint64_t count) {
  settings.insert({{"warmup", briefly() ? "7" : "50"},
                   {"replay-size", briefly() ? "8" : "60"},
                   {"target-every", "4"},
                   {"epsilon-steps", "20"},
                   {"episodes", "1"},
                   {"population", "2"},
                   {"steps", briefly() ? "12" : "90"}});
  Search search(context, registry(), "dqn", settings);
  search.run(generations(count));
  return column<std::uint32_t>(search, kOnline);
}

TEST_CASE("Stored and rebuilt replay give the same weights", "[problems][device]") {
  const std::string name = GENERATE("Maze-v0", "Acrobot-v1");
  const auto rebuilt = weights_after(device(), {{"env", name}}, 1);
  CHECK(rebuilt == weights_after(device(), {{"env", name}, {"replay", "stored"}}, 1));
  CHECK(rebuilt != weights_after(device(), {{"env", name}, {"learning-rate", "0"}}, 1));
}

TEST_CASE("Where a generation ends makes no difference to a learner", "[problems][device]") {
  const std::string act_every = GENERATE("1", "7");
  const auto whole = weights_after(device(), {{"act-every", act_every}, {"train-every", "2"}}, 1);
  CHECK(whole ==
        weights_after(
            device(),
            {{"act-every", act_every}, {"train-every", "2"}, {"steps", briefly() ? "2" : "15"}},
            6));
}

TEST_CASE("The acting network is the online one of some updates ago", "[problems][device]") {
  Search search(device(), registry(), "dqn",
                {{"act-every", "3"}, {"warmup", "1"}, {"steps", "2"}, {"episodes", "1"}});
  search.run(generations(2));
  const auto copied = column<float>(search, kOnline);
  search.run(generations(3));
  CHECK(column<float>(search, kActing) == copied);
  CHECK(column<float>(search, kOnline) != copied);
}

/// Between the first floats of `found` and all of `expected`.
double gap_between(std::span<const std::uint32_t> found, std::span<const std::uint32_t> expected) {
  Gap gap;
  for (std::size_t i = 0; i < expected.size(); ++i)
    gap.add(std::bit_cast<float>(found[i]), std::bit_cast<float>(expected[i]));
  return gap.share();
}

// On a GPU the population decides how a learner is divided among blocks.
TEST_CASE("Each learner of many trains as it would among few", "[problems][device]") {
  const auto [network, batch] =
      GENERATE(table<const char*, const char*>({{"in-5:relu-out", "32"},
                                                {"in-120:tanh-84:tanh-out", "128"},
                                                {"in-200:tanh-96:tanh-40:tanh-out", "50"}}));
  const std::string population = GENERATE("3", "16", "300");
  if (!device().on_gpu() && (population != "3" || std::string_view(batch) == "128")) return;
  CAPTURE(network, population);
  Settings settings{
      {"warmup", "7"}, {"steps", "11"}, {"network", network}, {"batch", batch}, {"tf32", "false"}};
  const auto few = weights_after(cpu(), settings, 1);
  settings["population"] = population;
  CHECK(gap_between(weights_after(device(), settings, 1), few) <= (device().on_gpu() ? 1e-4 : 0));
  CHECK(few.front() != few[few.size() / 2]);
}

TEST_CASE("Every width of vector trains the same weights", "[problems]") {
  const auto widest = weights_after(cpu(), {}, 1);
  const SimdLimit limit(GENERATE("baseline", "avx2"));
  CHECK(weights_after(cpu(), {}, 1) == widest);
}

TEST_CASE("Without TF32, both devices train the same weights but for rounding",
          "[problems][device]") {
  const Settings settings{{"tf32", "false"},
                          {"steps", briefly() ? "9" : "55"},
                          {"env", GENERATE("CartPole-v1", "Maze-v0")},
                          {"train-every", "1"}};
  CHECK(gap_between(weights_after(device(), settings, 1), weights_after(cpu(), settings, 1)) <
        1e-4);
}

TEST_CASE("A maze is new each time, has a way to its goal, and is seen from the walker",
          "[problems]") {
  const Maze maze;
  Maze::Tiles earlier = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Rng rng(seed);
    Maze::State state = maze.reset(rng);
    CHECK(std::exchange(earlier, state.open) != state.open);
    const Maze::View view = maze.observe(state);
    std::array<int, 3> lit{};
    for (std::uint32_t i = 0; i < Maze::View::size(); ++i) lit.at(i / 256) += view[i] > 0 ? 1 : 0;
    CHECK(lit == std::array{std::popcount(state.open), 1, 0});
    CHECK(view[8 * 16 + 8] == 1);

    int steps = 0;
    while (steps < 1'000'000 && !maze.step(state, static_cast<int>(rng.below(4))).terminated)
      ++steps;
    CHECK(state.walker == state.goal);
    CHECK((state.visited & ~state.open) == 0);
  }
  CHECK(50 * sizeof(Record<Maze::State>) < sizeof(Record<StoredInputs<Maze>>));
}

TEST_CASE("A random walker finds the goal in 16% of the mazes", "[problems]") {
  const Maze maze;
  Rng rng(1);
  std::size_t found = 0;
  for (int episode = 0; episode < 10'000; ++episode) {
    Maze::State state = maze.reset(rng);
    for (int step = 0; step < Maze::max_steps && state.walker != state.goal; ++step)
      maze.step(state, static_cast<int>(rng.below(Maze::kActions)));
    found += state.walker == state.goal ? 1 : 0;
  }
  INFO(found);
  CHECK(plausible(found, 10'000, 0.16));
}

}  // namespace
}  // namespace brood::test

// The design under Verilator, held to the integer model through its bus alone.
#ifdef BROOD_HAS_VERILATOR
#include <Vbrood_small.h>

#include <brood/detail/fixed_learner.hpp>
#include <brood/evaluators/neural.hpp>

#include "hardware/sim/axi_master.hpp"
#include "problems/src/dqn/registers.hpp"
#include "problems/src/dqn/rtl_trainer.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

using namespace detail;
namespace reg = registers;
using SmallBus = AxiMaster<Vbrood_small>;

FixedSettings settings_for(const char* network, int batch, FixedFormat value, FixedFormat weight) {
  return {.shape = QShape::of(parse_network(network), batch),
          .value = value,
          .weight = weight,
          .step_shift = step_shift_for(0.125F, batch, value, weight),
          .gamma = FixedSettings::kDiscount.quantize(0.95F),
          .n_step = 3};
}
FixedSettings small_settings() {
  return settings_for("6-10:relu-5:relu-9:relu-3", 3, {4, 5}, {3, 8});
}

/// Random steps, of which a few have numbers beyond any format.
struct RandomReplay {
  struct Step {
    Outcome outcome;
    std::vector<float> before;
    std::vector<float> after;
  };
  RingBuffer ring;
  std::vector<Step> steps{ring.capacity};

  void draw(Rng& rng, const QShape& shape) {
    const auto number = [&] { return rng.normal() * (rng.chance(0.01) ? 300.F : 1.F); };
    const auto terminated = static_cast<std::uint8_t>(rng.chance(0.1));
    Step& step = steps[ring.head] = {
        {number(), static_cast<std::uint16_t>(rng.below(shape.layers.at(shape.count - 1).outputs)),
         terminated, static_cast<std::uint8_t>(terminated != 0 || rng.chance(0.1))},
        {},
        {}};
    for (int i = 0; i < shape.layers[0].inputs; ++i) {
      step.before.push_back(number());
      step.after.push_back(number());
    }
  }

  template <class Put>
  static void show(std::span<const float> inputs, Put put) {
    for (int i = 0; std::cmp_less(i, inputs.size()); ++i) put(i, inputs[i]);
  }
  [[nodiscard]] Outcome outcome(std::uint32_t slot) const { return steps[slot].outcome; }
  template <class Put>
  void before(std::uint32_t slot, Put put) const {
    show(steps[slot].before, put);
  }
  template <class Put>
  void after(std::uint32_t slot, Put put) const {
    show(steps[slot].after, put);
  }
};

/// The three networks' weights.
struct AllWeights {
  std::vector<float> online;
  std::vector<float> target = online;
  std::vector<float> acting = online;

  QWeights view() { return {online.data(), target.data(), acting.data(), nullptr, nullptr}; }
  bool operator==(const AllWeights&) const = default;
};

/// The model and the hardware, given the same steps.
class Twins {
 public:
  static constexpr std::uint32_t kCapacity = 37;

  Twins(RegisterBus& bus, const FixedSettings& settings)
      : settings_(settings), workspace_(FixedQNetworks::words_for(settings.shape)), device_(bus) {
    const QShape::Layer& last = settings.shape.layers.at(settings.shape.count - 1);
    std::vector<float> genes(last.thresholds_at + last.outputs);
    for (float& gene : genes) gene = rng_.uniform(-0.6F, 0.6F);
    expected = {genes};
    model_.load(expected.view());
    model_.store(expected.view());
    hardware_.load(expected.view());
  }

  /// Acts, remembers and updates. Returns whether the actions were the same.
  bool step() {
    replay_.draw(rng_, settings_.shape);
    const auto observe = [&](auto put) { replay_.before(replay_.ring.head, put); };
    const bool agree = model_.act(observe) == hardware_.act(observe);
    hardware_.remember(replay_, replay_.ring.head);
    replay_.ring.advance();
    const FixedUpdate command{rng_.bits() | 1U, rng_.chance(0.1), rng_.chance(0.5)};
    model_.update(command, replay_);
    hardware_.update(command, replay_);
    saturations = model_.store(expected.view());
    return agree;
  }

  AllWeights found() {
    AllWeights weights = expected;
    tally = hardware_.finish(weights.view());
    return weights;
  }

  /// The first of that many steps after which they differ, or `count`.
  int first_difference(int count) {
    for (int i = 0; i < count; ++i) {
      if (!step() || found() != expected || tally.saturations != saturations) return i;
    }
    return count;
  }

  AllWeights expected;
  std::uint64_t saturations = 0;
  FixedTally tally{};

 private:
  FixedSettings settings_;
  Rng rng_{7};
  RandomReplay replay_{{kCapacity, 0}};
  std::vector<std::int32_t> workspace_;
  FixedQNetworks model_{Team(), settings_, workspace_.data()};
  RtlTrainer device_;
  DeviceTrainer hardware_{device_, settings_, kCapacity};
};

TEST_CASE("Every weight is the integer model's after each of 10,000 updates", "[hardware]") {
  const int updates = briefly() ? 40 : 10'000;
  const int shape = GENERATE(0, 1, 2);
  CAPTURE(shape);
  FixedSettings settings =
      std::array{small_settings(), settings_for("4-32:relu-2", 4, {8, 8}, {4, 12}),
                 settings_for("3-5:relu-3:relu-4", 2, {6, 12}, {1, 17})}
          .at(shape);
  settings.huber = shape != 2;
  settings.double_q = shape != 1;
  std::unique_ptr<RegisterBus> bus = std::make_unique<SmallBus>(/*scramble=*/5);
  if (shape > 0) bus = simulate_trainer();
  Twins twins(*bus, settings);
  const AllWeights start = twins.expected;
  CHECK(twins.first_difference(updates) == updates);
  CHECK((twins.saturations > 0 || briefly()));
  CHECK(twins.expected.online != start.online);
}

TEST_CASE("Networks of any depth and width that fit give the model's weights", "[hardware]") {
  const char* network =
      GENERATE("1-1:relu-1", "16-16:relu-16:relu-17", "40-33:relu-1:relu-18:relu-2:relu-49:relu-2");
  CAPTURE(network);
  const auto bus = simulate_trainer();
  FixedSettings settings = settings_for(network, 1, {3, 4}, {2, 5});
  settings.n_step = 40;
  CHECK(Twins(*bus, settings).first_difference(12) == 12);
}

TEST_CASE("An update of 4-32-2 at batch 32 takes 2,075 cycles", "[hardware]") {
  const auto bus = simulate_trainer();
  Twins twins(*bus, settings_for("4-32:relu-2", 32, {8, 8}, {4, 12}));
  REQUIRE(twins.first_difference(50) == 50);
  CHECK(twins.tally.update_cycles / 50 == 2075);
}

TEST_CASE("A bus that stalls changes nothing", "[hardware]") {
  SmallBus bus(/*scramble=*/6);
  Rng rng(3);
  bus.stalls = [&rng, left = 0U]() mutable {
    left = left > 0 ? left - 1 : rng.chance(0.01) ? 500 : rng.below(3);
    return left > 0;
  };
  CHECK(Twins(bus, small_settings()).first_difference(20) == 20);
}

TEST_CASE("A write that makes no sense is refused, and changes nothing", "[hardware]") {
  SmallBus bus;
  bus.write(reg::kCommand, reg::kUpdate);  // There is no step to draw.
  CHECK(bus.read(reg::kStatus) == reg::kRefused);
  bus.write(reg::kStatus, 0);
  Twins twins(bus, small_settings());
  REQUIRE(twins.first_difference(3) == 3);

  std::vector<std::pair<std::uint32_t, std::uint32_t>> writes{
      {reg::kCommand, 0},
      {reg::kCommand, 3},
      {reg::kCommand, 18},
      {reg::kOutcome, 3U << 20U},
      {reg::kWeightAt, 3U << 30U},
      {reg::kWeightAt, 1U << 20U},
      {reg::kId, 1},
      {reg::kCycles, 1},
      {reg::word(reg::kSettings, reg::kBatch), 0},
      {reg::word(reg::kSettings, reg::kBatch), 7},
      {reg::word(reg::kSettings, reg::kBatch), 1U << 31U | 2U},
      {reg::word(reg::kSettings, reg::kValueBits), 8}};
  const auto is_unknown = [](std::uint32_t offset) {
    if (offset >= reg::kObservation) return offset % reg::kObservation >= 4 * 6;
    return offset > reg::kWeight &&
           (offset < reg::kSettings || offset > reg::word(reg::kSettings, reg::kWeightFraction));
  };
  for (std::uint32_t offset = 0; offset < 0x4000; offset += 4) {
    if (is_unknown(offset)) writes.emplace_back(offset, 2);
  }
  std::size_t refused = 0;
  for (const auto& [offset, value] : writes) {
    bus.write(offset, value);
    refused += bus.read(reg::kStatus) == reg::kRefused ? 1 : 0;
    bus.write(reg::kStatus, 0);
  }
  CHECK(refused == writes.size());
  bus.write(reg::word(reg::kSettings, reg::kBatch), 1, /*strobes=*/1);
  CHECK(bus.read(reg::kStatus) == reg::kRefused);
  bus.write(reg::kStatus, 0);
  CHECK(twins.first_difference(10) == 10);
}

TEST_CASE("A reset at any cycle of an update leaves all weights old or all new", "[hardware]") {
  SmallBus bus(/*scramble=*/8);
  const auto start_update = [&] {
    auto twins = std::make_unique<Twins>(bus, small_settings());
    REQUIRE(twins->first_difference(2) == 2);
    bus.write(reg::kSeed, 99);
    bus.write(reg::kCommand, reg::kUpdate | reg::kCopyToTarget);
    return twins;
  };
  const auto whole = start_update();
  const AllWeights old = whole->expected;
  const AllWeights updated = whole->found();
  REQUIRE(old != updated);

  std::array<int, 2> seen{};
  for (std::uint64_t cycle = 0; cycle < whole->tally.update_cycles / 2 + 9;
       cycle += briefly() ? 7 : 1) {
    const auto twins = start_update();
    bus.idle(cycle);
    bus.reset(1);
    const AllWeights found = twins->found();
    REQUIRE((found == old || found == updated));
    ++seen.at(found == old ? 0 : 1);
    REQUIRE(bus.read(reg::kSaturations) == 0);
  }
  CHECK(seen[0] > 0);
  CHECK(seen[1] > 0);
}

TEST_CASE("What does not fit the hardware is refused with what it needs", "[hardware]") {
  SmallBus bus;
  const RtlTrainer trainer(bus);
  CHECK_REFUSED("Hidden = 11, not 10; ValueBits = 8, not 9",
                trainer.require_fit(settings_for("6-11:relu-3", 3, {3, 5}, {3, 8}), 50));
  CHECK_REFUSED("ReplaySteps = 51, not 50; ReplayValues = 306, not 300",
                trainer.require_fit(small_settings(), 51));
  CHECK_NOTHROW(trainer.require_fit(small_settings(), 50));
}

}  // namespace
}  // namespace brood::test
#endif

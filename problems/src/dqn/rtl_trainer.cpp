#include "rtl_trainer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>
#include <string>
#include <utility>

#include <brood/error.hpp>

#include "registers.hpp"

namespace brood::detail {
namespace rtl {

using namespace registers;

struct Value {
  std::uint32_t setting;
  /// The parameter that limits it.
  const char* parameter;
  std::int64_t value;
};

std::vector<Value> values_of(const FixedSettings& settings, std::uint32_t capacity) {
  const QShape& shape = settings.shape;
  std::vector<Value> all{{kInputs, "Inputs", shape.layers[0].inputs},
                         {kLayers, "Layers", shape.count - 1},
                         {kActions, "Actions", shape.layers.at(shape.count - 1).outputs},
                         {kBatch, "Batch", shape.batch},
                         {kCapacity, "ReplaySteps", capacity},
                         {kNStep, "n-step", settings.n_step},
                         {kGamma, "gamma", settings.gamma},
                         {kHuber, "huber", settings.huber ? 1 : 0},
                         {kDouble, "double", settings.double_q ? 1 : 0},
                         {kStepShift, "step shift", settings.step_shift},
                         {kValueBits, "ValueBits", settings.value.bits()},
                         {kValueFraction, "ValueFraction", settings.value.fraction},
                         {kWeightBits, "WeightBits", settings.weight.bits()},
                         {kWeightFraction, "WeightFraction", settings.weight.fraction}};
  for (std::uint32_t i = 0; std::cmp_less(i + 1, shape.count); ++i)
    all.push_back({kWidth + i, "Hidden", shape.layers.at(i).outputs});
  return all;
}

/// In the order of the rows of hardware/rtl/brood.sv.
std::vector<int> genes_by_place(const QShape& shape, int lanes) {
  std::vector<int> genes;
  const auto add_row = [&](int first, int stride, int count) {
    for (int lane = 0; lane < lanes; ++lane)
      genes.push_back(lane < count ? first + lane * stride : -1);
  };
  for (const QShape::Layer& layer : std::span(shape.layers).first(shape.count - 1)) {
    for (int neuron = 0; neuron < layer.outputs; neuron += lanes) {
      for (int input = 0; input < layer.inputs; ++input)
        add_row(layer.weights_at + input * layer.outputs + neuron, 1, layer.outputs - neuron);
      add_row(layer.thresholds_at + neuron, 1, layer.outputs - neuron);
    }
  }
  const QShape::Layer& last = shape.layers.at(shape.count - 1);
  for (int action = 0; action < last.outputs; ++action) {
    for (int input = 0; input < last.inputs; input += lanes)
      add_row(last.weights_at + input * last.outputs + action, last.outputs, last.inputs - input);
    add_row(last.thresholds_at + action, 1, 1);
  }
  return genes;
}

constexpr std::uint32_t first_weight_of(std::uint32_t network) { return network << 30U; }

}  // namespace rtl

RtlTrainer::RtlTrainer(RegisterBus& bus)
    : bus_(&bus), lanes_(static_cast<int>(bus.read(rtl::kLanes))) {
  if (bus.read(rtl::kId) != rtl::kIdentity) throw Error("this is not Brood's trainer");
}

void RtlTrainer::require_fit(const FixedSettings& settings, std::uint32_t capacity) const {
  std::set<std::string> needs;
  const auto check = [&](const char* parameter, std::int64_t value, std::int64_t least,
                         std::int64_t most) {
    if (value < least || value > most)
      needs.insert(fmt::format("{} = {}, not {}", parameter, value, value < least ? least : most));
  };
  for (const auto& [setting, parameter, value] : rtl::values_of(settings, capacity)) {
    check(parameter, value, bus_->read(rtl::word(rtl::kLeast, setting)),
          bus_->read(rtl::word(rtl::kMost, setting)));
  }
  check("ReplayValues", std::int64_t{capacity} * settings.shape.layers[0].inputs, 0,
        bus_->read(rtl::kReplayValues));
  if (!needs.empty())
    throw InputError(
        fmt::format("this does not fit the hardware: it needs {}", fmt::join(needs, "; ")));
}

void RtlTrainer::set(std::uint32_t setting, std::uint32_t value) const {
  bus_->write(rtl::word(rtl::kSettings, setting), value);
}

void RtlTrainer::load(const FixedSettings& settings, std::uint32_t capacity,
                      const QWeights& weights) {
  require_fit(settings, capacity);
  if (settings.shape.layers[0].inputs != settings_.shape.layers[0].inputs) slots_.clear();
  slots_.resize(capacity);
  settings_ = settings;
  genes_ = rtl::genes_by_place(settings.shape, lanes_);
  for (const rtl::Value& value : rtl::values_of(settings, capacity))
    set(value.setting, static_cast<std::uint32_t>(value.value));
  std::uint32_t network = 0;
  for (const float* stored : {weights.online, weights.target,
                              weights.acting != nullptr ? weights.acting : weights.online}) {
    bus_->write(rtl::kWeightAt, rtl::first_weight_of(network++));
    for (const int gene : genes_)
      bus_->write(rtl::kWeight, gene < 0 ? 0 : settings.weight.quantize(stored[gene]));
  }
  tally_ = {};
  cycles_ = bus_->read(rtl::kCycles);
  saturations_ = bus_->read(rtl::kSaturations);
}

FixedTally RtlTrainer::store(const QWeights& weights) {
  if ((bus_->read(rtl::kStatus) & rtl::kRefused) != 0) throw Error("the hardware refused a write");
  std::uint32_t network = 0;
  for (float* stored : {weights.online, weights.target, weights.acting}) {
    if (stored == nullptr) continue;
    bus_->write(rtl::kWeightAt, rtl::first_weight_of(network++));
    for (const int gene : genes_) {
      const auto weight = static_cast<std::int32_t>(bus_->read(rtl::kWeight));
      if (gene >= 0) stored[gene] = settings_.weight.to_float(weight);
    }
  }
  return tally_;
}

void RtlTrainer::remember(std::uint32_t slot, Outcome outcome, std::span<const float> before,
                          std::span<const float> after) {
  constexpr std::uint32_t kRewardBits = (1U << 18U) - 1;
  const std::uint32_t action = std::min<int>(
      outcome.action, settings_.shape.layers.at(settings_.shape.count - 1).outputs - 1);
  std::vector<std::uint32_t> words;
  for (const std::span<const float> inputs : {before, after}) {
    for (const float input : inputs) words.push_back(settings_.value.quantize(input));
  }
  words.push_back(action << 20U | (outcome.last != 0 ? 1U : 0U) << 19U |
                  (outcome.terminated != 0 ? 1U : 0U) << 18U |
                  (settings_.value.quantize(outcome.reward) & kRewardBits));
  if (words == slots_.at(slot)) return;
  set(rtl::kHead, slot);
  for (std::uint32_t i = 0; i < before.size(); ++i) {
    bus_->write(rtl::word(rtl::kBefore, i), words[i]);
    bus_->write(rtl::word(rtl::kAfter, i), words[before.size() + i]);
  }
  bus_->write(rtl::kOutcome, words.back());
  slots_[slot] = std::move(words);
}

int RtlTrainer::act(std::span<const float> inputs) {
  for (std::uint32_t i = 0; i < inputs.size(); ++i)
    bus_->write(rtl::word(rtl::kObservation, i), settings_.value.quantize(inputs[i]));
  bus_->write(rtl::kCommand, rtl::kAct);
  count(tally_.acting_cycles);
  return static_cast<int>(bus_->read(rtl::kAction));
}

void RtlTrainer::update(FixedUpdate command, const RingBuffer& ring) {
  set(rtl::kHead, ring.head);
  set(rtl::kFilled, ring.filled);
  bus_->write(rtl::kSeed, command.seed);
  bus_->write(rtl::kCommand, rtl::kUpdate | (command.copies_to_target ? rtl::kCopyToTarget : 0) |
                                 (command.copies_to_action ? rtl::kCopyToAction : 0));
  count(tally_.update_cycles);
}

/// The hardware's counters wrap around.
void RtlTrainer::count(std::uint64_t& cycles) {
  const auto growth = [this](std::uint32_t offset, std::uint32_t& known) {
    const std::uint32_t before = std::exchange(known, bus_->read(offset));
    return known - before;
  };
  cycles += growth(rtl::kCycles, cycles_);
  tally_.saturations += growth(rtl::kSaturations, saturations_);
}

}  // namespace brood::detail

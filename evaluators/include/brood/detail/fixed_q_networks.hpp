// The integer model of the trainer in hardware/rtl, which must give the same bits. Its sums are
// exact, so their order does not matter, and neither does the device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

#include <brood/detail/fixed_point.hpp>
#include <brood/detail/q_networks.hpp>
#include <brood/team.hpp>

namespace brood::detail {

/// One learner's, as the hardware's registers hold them.
struct FixedSettings {
  static constexpr FixedFormat kDiscount{2, 15};
  static constexpr int kMaxStepShift = 31;

  QShape shape{};
  FixedFormat value;
  FixedFormat weight;
  /// A step is the sum of a batch's gradients, less this many bits.
  int step_shift = 0;
  std::int32_t gamma = 0;
  std::uint32_t n_step = 1;
  bool huber = true;
  bool double_q = true;
};

/// The shift that makes `learning_rate` over the batch a power of 2, the nearest by ratio.
BROOD_HD inline int step_shift_for(float learning_rate, int batch, FixedFormat value,
                                   FixedFormat weight) {
  const float divisor = static_cast<float>(batch) / learning_rate * std::numbers::sqrt2_v<float>;
  const int power = static_cast<int>(bit_cast<std::uint32_t>(divisor) >> 23U) - 127;
  return power + 2 * value.fraction - weight.fraction;
}

struct FixedUpdate {
  /// Not 0. It draws the samples, and its upper bits round the step.
  std::uint32_t seed;
  bool copies_to_target;
  bool copies_to_action;
};

/// What a sample's TD error needs besides Q-values.
struct FixedSample {
  std::uint32_t first;
  std::uint32_t last;
  std::int32_t action;
  std::int32_t reward;
  std::int32_t discount;
};

/// A team runs it. A `Replay` has a `ring`, outcome(slot), and before(slot, put) and after(slot,
/// put), which call put(index, input).
class FixedQNetworks {
 public:
  enum Network : std::uint8_t { kEvaluation, kTarget, kAction, kNetworks };

  static constexpr std::size_t words_for(const QShape& shape) {
    return std::size_t{kNetworks} * genes_of(shape) +
           std::size_t{1} * shape.batch * ((kNetworks + 1) * width_of(shape) + kSampleWords);
  }

  BROOD_HD FixedQNetworks(Team team, const FixedSettings& settings, std::int32_t* workspace)
      : team_(team), settings_(&settings), workspace_(workspace) {}

  BROOD_HD void load(const QWeights& stored) const {
    team_.for_each(genes_, [&](std::size_t i) {
      const FixedFormat format = settings_->weight;
      weights(kEvaluation)[i] = format.quantize(stored.online[i]);
      weights(kTarget)[i] = format.quantize(stored.target[i]);
      weights(kAction)[i] =
          format.quantize((stored.acting != nullptr ? stored.acting : stored.online)[i]);
    });
  }
  /// Returns how many numbers have saturated.
  BROOD_HD std::uint64_t store(const QWeights& stored) const {
    team_.for_each(genes_, [&](std::size_t i) {
      const FixedFormat format = settings_->weight;
      stored.online[i] = format.to_float(weights(kEvaluation)[i]);
      stored.target[i] = format.to_float(weights(kTarget)[i]);
      if (stored.acting != nullptr) stored.acting[i] = format.to_float(weights(kAction)[i]);
    });
    return team_.sum(saturations_);
  }

  /// The greedy action. `observe(put)` gives the inputs.
  template <class Observe>
  BROOD_HD int act(Observe observe) {
    team_.for_each(1, [&](std::size_t /*only*/) { observe(into(kAction, 0)); });
    forward(kAction, 1);
    return best_action(kAction, 0);
  }

  template <class Replay>
  BROOD_HD void update(FixedUpdate command, const Replay& replay) {
    const int batch = shape().batch;
    std::uint32_t random = command.seed;
    int drawn = 0;
    team_.for_each(batch, [&](std::size_t i) {
      const auto sample = static_cast<int>(i);
      for (; drawn <= sample; ++drawn) random = xorshift(random);
      const FixedSample own = samples()[i] = follow(replay, random);
      replay.before(own.first, into(kEvaluation, sample));
      replay.after(own.last, into(kTarget, sample));
      for (int k = 0; k < shape().layers[0].inputs; ++k)
        values(kAction, sample)[k] = values(kTarget, sample)[k];
    });
    forward(kEvaluation, batch);
    forward(kTarget, batch);
    if (settings_->double_q) forward(kAction, batch);
    team_.for_each(batch, [&](std::size_t i) { find_error(static_cast<int>(i)); });
    backward();
    descend(command);
  }

 private:
  static constexpr int kSampleWords = sizeof(FixedSample) / sizeof(std::int32_t);
  static constexpr auto kDeltas = kNetworks;

  static constexpr int genes_of(const QShape& shape) {
    int genes = 0;
    for (int i = 0; i < shape.count; ++i)
      genes += (shape.layers[i].inputs + 1) * shape.layers[i].outputs;
    return genes;
  }
  /// A sample's row has the inputs, and then each layer's values.
  static constexpr int width_of(const QShape& shape) {
    int width = shape.layers[0].inputs;
    for (int i = 0; i < shape.count; ++i) width += shape.layers[i].outputs;
    return width;
  }
  static constexpr std::uint32_t xorshift(std::uint32_t x) {
    x ^= x << 13U;
    x ^= x >> 17U;
    return x ^ x << 5U;
  }

  [[nodiscard]] BROOD_HD const QShape& shape() const { return settings_->shape; }
  [[nodiscard]] BROOD_HD int actions() const { return shape().layers[shape().count - 1].outputs; }
  [[nodiscard]] BROOD_HD std::int32_t* weights(Network network) const {
    return workspace_ + std::ptrdiff_t{network} * genes_;
  }
  [[nodiscard]] BROOD_HD std::int32_t* values(int network, int sample) const {
    return weights(kNetworks) + (std::ptrdiff_t{network} * shape().batch + sample) * width_;
  }
  [[nodiscard]] BROOD_HD std::int32_t* outputs(Network network, int sample) const {
    return values(network, sample) + width_ - actions();
  }
  [[nodiscard]] BROOD_HD FixedSample* samples() const {
    return reinterpret_cast<FixedSample*>(values(kDeltas + 1, 0));
  }

  struct Inputs {
    std::int32_t* row;
    FixedFormat format;
    BROOD_HD void operator()(int index, float input) const { row[index] = format.quantize(input); }
  };
  [[nodiscard]] BROOD_HD Inputs into(Network network, int sample) const {
    return {values(network, sample), settings_->value};
  }

  /// Calls `body(row, column)` for each place of a matrix, shared among the team.
  template <class Body>
  BROOD_HD void each(int rows, int columns, Body body) const {
    team_.sync();
    for (int row = 0, column = static_cast<int>(team_.rank());;
         column += static_cast<int>(team_.size())) {
      for (; column >= columns; column -= columns) ++row;
      if (row >= rows) break;
      body(row, column);
    }
    team_.sync();
  }

  /// Of a sum of weights times values.
  BROOD_HD std::int32_t value_of(std::int64_t sum) {
    return settings_->value.saturate(shift_rounding(sum, settings_->weight.fraction), saturations_);
  }

  BROOD_HD void forward(Network network, int count) {
    const std::int32_t* genes = weights(network);
    for (int i = 0, at = 0; i < shape().count; at += shape().layers[i++].inputs) {
      const QShape::Layer layer = shape().layers[i];
      each(count, layer.outputs, [&](int sample, int neuron) {
        std::int32_t* inputs = values(network, sample) + at;
        std::int64_t sum =
            std::int64_t{genes[layer.thresholds_at + neuron]} * -settings_->value.one();
        for (int k = 0; k < layer.inputs; ++k)
          sum += std::int64_t{genes[layer.weights_at + k * layer.outputs + neuron]} * inputs[k];
        inputs[layer.inputs + neuron] =
            value_of(layer.activation == Activation::relu ? std::max<std::int64_t>(sum, 0) : sum);
      });
    }
  }

  [[nodiscard]] BROOD_HD int best_action(Network network, int sample) const {
    const std::int32_t* q = outputs(network, sample);
    int best = 0;
    for (int action = 1; action < actions(); ++action) best = q[action] > q[best] ? action : best;
    return best;
  }

  template <class Replay>
  [[nodiscard]] BROOD_HD FixedSample follow(const Replay& replay, std::uint32_t random) const {
    constexpr int kFraction = FixedSettings::kDiscount.fraction;
    const auto slot =
        static_cast<std::uint32_t>(std::uint64_t{random >> 8U} * replay.ring.filled >> 24U);
    FixedSample sample{slot, slot, std::min<int>(replay.outcome(slot).action, actions() - 1), 0,
                       1 << kFraction};
    for (std::uint32_t left = settings_->n_step;;
         --left, sample.last = replay.ring.after(sample.last)) {
      const auto outcome = replay.outcome(sample.last);
      const auto discounted = [&](std::int64_t number) {
        return static_cast<std::int32_t>(shift_rounding(number * sample.discount, kFraction));
      };
      sample.reward += discounted(settings_->value.quantize(outcome.reward));
      sample.discount = outcome.terminated != 0 ? 0 : discounted(settings_->gamma);
      if (left == 1 || outcome.last != 0 || replay.ring.after(sample.last) == replay.ring.head)
        return sample;
    }
  }

  BROOD_HD void find_error(int index) {
    const FixedSample sample = samples()[index];
    const std::int64_t ahead =
        outputs(kTarget, index)[best_action(settings_->double_q ? kAction : kTarget, index)];
    const std::int64_t error =
        outputs(kEvaluation, index)[sample.action] - sample.reward -
        shift_rounding(ahead * sample.discount, FixedSettings::kDiscount.fraction);
    const std::int64_t one = settings_->value.one();
    const std::int32_t delta = settings_->value.saturate(
        settings_->huber ? std::min(std::max(error, -one), one) : error, saturations_);
    for (int action = 0; action < actions(); ++action)
      outputs(kDeltas, index)[action] = action == sample.action ? delta : 0;
  }

  BROOD_HD void backward() {
    for (int i = shape().count - 1, at = width_ - actions(); i > 0; --i) {
      const QShape::Layer layer = shape().layers[i];
      at -= layer.inputs;
      each(shape().batch, layer.inputs, [&](int sample, int input) {
        const std::int32_t* row =
            weights(kEvaluation) + layer.weights_at + std::ptrdiff_t{input} * layer.outputs;
        std::int32_t* deltas = values(kDeltas, sample) + at;
        std::int64_t sum = 0;
        for (int k = 0; k < layer.outputs; ++k)
          sum += std::int64_t{row[k]} * deltas[layer.inputs + k];
        deltas[input] = value_of(values(kEvaluation, sample)[at + input] > 0 ? sum : 0);
      });
    }
  }

  BROOD_HD void descend(FixedUpdate command) {
    const int shift = settings_->step_shift;
    const std::int64_t dither = command.seed >> 1U & ((1U << shift) - 1);
    for (int i = 0, at = 0; i < shape().count; at += shape().layers[i++].inputs) {
      const QShape::Layer layer = shape().layers[i];
      each(layer.inputs + 1, layer.outputs, [&](int input, int neuron) {
        const bool is_threshold = input == layer.inputs;
        const std::int32_t* inputs = values(kEvaluation, 0) + at + input;
        const std::int32_t* deltas = values(kDeltas, 0) + at + layer.inputs + neuron;
        std::int64_t sum = dither;
        for (std::ptrdiff_t k = 0; k < std::ptrdiff_t{shape().batch} * width_; k += width_)
          sum += std::int64_t{is_threshold ? -settings_->value.one() : inputs[k]} * deltas[k];
        const int gene = neuron + (is_threshold ? layer.thresholds_at
                                                : layer.weights_at + input * layer.outputs);
        std::int32_t& weight = weights(kEvaluation)[gene];
        weight = settings_->weight.saturate(weight - (sum >> shift), saturations_);
        if (command.copies_to_target) weights(kTarget)[gene] = weight;
        if (command.copies_to_action) weights(kAction)[gene] = weight;
      });
    }
  }

  Team team_;
  const FixedSettings* settings_;
  std::int32_t* workspace_;
  int genes_ = genes_of(settings_->shape);
  int width_ = width_of(settings_->shape);
  /// This member's.
  std::uint64_t saturations_ = 0;
};

}  // namespace brood::detail

#include "descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <brood/detail/neurons.hpp>
#include <brood/detail/simd.hpp>
#include <brood/math.hpp>

namespace brood::detail {
namespace {

/// to += factor * from. With every product in this form, no vector width changes a sum's order.
void add_scaled(float* to, const float* from, float factor, std::size_t count) {
  if (factor == 0) return;
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) to[i] += factor * from[i];
}

float activation_of(Activation activation, float sum) {
  if (activation == Activation::step) return sum > 0 ? 1 : 0;
  if (activation == Activation::sign) return sum > 0 ? 1 : -1;
  return activate<Scalar>(activation, sum);
}

/// A step, and a curve that is much narrower than the sums spread, get the slope of a ramp.
float slope_of(Activation activation, float sum, float value, float reach) {
  using enum Activation;
  if (activation == identity) return 1;
  if (activation == relu) return sum > 0 ? 1 : 0;
  if (activation == step || activation == sign || reach > 1)
    return std::fabs(sum) < reach ? 1 / reach : 0;
  if (activation == sigmoid) return value * (1 - value);
  return (1 - value * value) * (activation == bipolar_sigmoid ? 0.5F : 1);
}

/// How far from 0 the float behind a weight may be.
float limit_of(const WeightMatrix& matrix, const Networks& space) {
  if (matrix.bits() == 1) return 1;
  if (matrix.weights == Weights::real) return space.limit;
  return std::floor(std::min(space.limit / WeightMatrix::kByteUnit, 127.F)) *
         WeightMatrix::kByteUnit;
}

}  // namespace

void Descent::Parameters::step(float rate, float limit) {
  const std::size_t count = values.size();
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    // The floor also keeps the averages from decaying into slow subnormal numbers.
    const float gradient = std::exchange(gradients[i], 0) + 1e-15F;
    means[i] += 0.1F * (gradient - means[i]);
    squares[i] += 0.01F * (gradient * gradient - squares[i]);
    values[i] = std::min(
        std::max(values[i] - rate * means[i] / (std::sqrt(squares[i]) + 1e-6F), -limit), limit);
  }
}

Descent::Descent(const Networks& space, ScaledExamples examples, float decay, Rng rng)
    : space_(&space), examples_(examples), decay_(decay), rng_(rng) {
  for (const Networks::Layer& shape : space.layers()) {
    const std::vector<float> batch(std::size_t{kBatch} * shape.width);
    layers_.push_back({Parameters(shape.width), 1, batch, batch, batch});
  }
  for (const Networks::Link& shape : space.links()) {
    const WeightMatrix& matrix = shape.matrix;
    const std::size_t count = std::size_t{matrix.inputs} * matrix.neurons;
    Link& link = links_.emplace_back(Link{Parameters(count), std::vector<float>(count)});
    const float root = std::sqrt(static_cast<float>(matrix.inputs));
    // A layer without bounds hands its spread on.
    const Activation before = space.layers()[shape.from].activation;
    const float inputs = before == Activation::identity || before == Activation::relu
                             ? layers_[shape.from].reach
                             : 1;
    const float size =
        std::min(matrix.bits() == 1 ? 0.1F : 1 / (root * inputs), limit_of(matrix, space));
    for (float& weight : link.weights.values) weight = rng_.uniform(-size, size);
    if (matrix.bits() == 1)
      layers_[shape.to].reach = std::max(layers_[shape.to].reach, root * inputs);
    learns_sharpness_ = learns_sharpness_ || (matrix.bits() == 1 && shape.to == space.output_layer);
  }
  const Activation last = space.layers()[space.output_layer].activation;
  const bool unbounded = last == Activation::identity || last == Activation::relu;
  learns_sharpness_ = learns_sharpness_ || !unbounded;
  if (unbounded) sharpness_.values[0] = -math::log(layers_[space.output_layer].reach);
  round_weights();
}

void Descent::round_weights() {
  for (std::size_t k = 0; k < links_.size(); ++k) {
    const auto round = [&link = links_[k]](auto nearest) {
      std::ranges::transform(link.weights.values, link.rounded.begin(), nearest);
    };
    const Weights type = space_->links()[k].matrix.weights;
    if (type == Weights::real) {
      round([](float weight) { return weight; });
    } else if (type == Weights::byte) {
      round([](float weight) {
        return nearest_whole(weight / WeightMatrix::kByteUnit) * WeightMatrix::kByteUnit;
      });
    } else {
      round([low = type == Weights::sign ? -1.F : 0.F](float weight) {
        return weight > 0 ? 1 : low;
      });
    }
  }
}

void Descent::forward(std::span<const std::uint32_t> batch) {
  for (std::uint32_t to = 0; to < layers_.size(); ++to) {
    Layer& layer = layers_[to];
    const Networks::Layer& shape = space_->layers()[to];
    for (std::size_t i = 0; i < batch.size(); ++i) {
      float* sums = &layer.sums[i * shape.width];
      for (std::size_t j = 0; j < shape.width; ++j)
        sums[j] = to == 0 ? examples_.inputs[batch[i]][j] : -layer.thresholds.values[j];
      for (std::size_t k = 0; k < links_.size(); ++k) {
        const Networks::Link& link = space_->links()[k];
        const float* inputs = &layers_[link.from].values[i * link.matrix.inputs];
        for (std::size_t j = 0; link.to == to && j < link.matrix.inputs; ++j)
          add_scaled(sums, &links_[k].rounded[j * shape.width], inputs[j], shape.width);
      }
    }
    for (std::size_t i = 0; i < batch.size() * shape.width; ++i)
      layer.values[i] = activation_of(shape.activation, layer.sums[i]);
    std::ranges::fill(layer.gradients, 0);
  }
}

void Descent::start_gradients(std::span<const std::uint32_t> batch) {
  Layer& last = layers_[space_->output_layer];
  const float sharpness = loss().sharpness;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::span outputs = rows(std::span(last.values), space_->outputs())[i];
    const std::span gradients = rows(std::span(last.gradients), space_->outputs())[i];
    const float highest = std::ranges::max(outputs);
    float sum = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k)
      sum += gradients[k] = math::exp(std::fmax(sharpness * (outputs[k] - highest), -30.F));
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const float miss = gradients[k] / sum - (k == examples_.classes[batch[i]] ? 1.F : 0.F);
      gradients[k] = sharpness * miss / static_cast<float>(batch.size());
      sharpness_.gradients[0] += gradients[k] * outputs[k];
    }
  }
}

void Descent::backward(std::size_t count) {
  for (std::size_t to = layers_.size(); --to > 0;) {
    Layer& layer = layers_[to];
    const std::size_t width = space_->layers()[to].width;
    for (std::size_t i = 0; i < count * width; ++i)
      layer.gradients[i] *=
          slope_of(space_->layers()[to].activation, layer.sums[i], layer.values[i], layer.reach);
    for (std::size_t i = 0; i < count; ++i)
      add_scaled(layer.thresholds.gradients.data(), &layer.gradients[i * width], -1, width);
    for (std::size_t k = 0; k < links_.size(); ++k) {
      const Networks::Link& link = space_->links()[k];
      if (link.to != to) continue;
      Layer& before = layers_[link.from];
      const std::size_t inputs = link.matrix.inputs;
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < inputs; ++j)
          add_scaled(&links_[k].weights.gradients[j * width], &layer.gradients[i * width],
                     before.values[i * inputs + j], width);
      }
      if (link.from == 0) continue;
      transposed_.resize(inputs * width);
      for (std::size_t j = 0; j < inputs; ++j) {
        for (std::size_t n = 0; n < width; ++n)
          transposed_[n * inputs + j] = links_[k].rounded[j * width + n];
      }
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t n = 0; n < width; ++n)
          add_scaled(&before.gradients[i * inputs], &transposed_[n * inputs],
                     layer.gradients[i * width + n], inputs);
      }
    }
  }
}

void Descent::step(float rate) {
  constexpr float kMaxSharpness = 8;
  for (std::uint32_t k = 0; k < links_.size(); ++k) {
    const WeightMatrix& matrix = space_->links()[k].matrix;
    Parameters& weights = links_[k].weights;
    if (matrix.bits() > 1)
      add_scaled(weights.gradients.data(), weights.values.data(), decay_, weights.values.size());
    weights.step(rate, limit_of(matrix, *space_));
  }
  for (std::uint32_t k = 1; k < layers_.size(); ++k)
    layers_[k].thresholds.step(rate * layers_[k].reach, space_->threshold_limit(k));
  sharpness_.step(learns_sharpness_ ? rate : 0, kMaxSharpness);
  round_weights();
}

bool Descent::train(std::vector<std::uint32_t> rows, std::uint32_t steps, const ShouldStop& stop) {
  constexpr float kRate = 0.02F;
  const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(kBatch, rows.size()));
  const Simd simd = usable_simd();
  for (std::uint32_t done = 0, next = 0; done < steps; ++done, next += count) {
    if (says_stop(stop)) return false;
    if (next + count > rows.size()) next = 0;
    for (std::uint32_t i = next; i < next + count; ++i)
      std::swap(rows[i], rows[i + rng_.below(static_cast<std::uint32_t>(rows.size()) - i)]);
    const std::span batch = std::span(rows).subspan(next, count);
    with_simd(simd, [&](auto /*bytes*/) {
      forward(batch);
      start_gradients(batch);
      backward(count);
      step(kRate * (1 - static_cast<float>(done) / static_cast<float>(steps)));
    });
  }
  return true;
}

std::vector<float> Descent::logits(std::span<const std::uint32_t> rows) {
  std::vector<float> all;
  for (std::size_t first = 0; first < rows.size(); first += kBatch) {
    const std::span batch = rows.subspan(first, std::min<std::size_t>(kBatch, rows.size() - first));
    forward(batch);
    const std::span outputs =
        std::span(layers_[space_->output_layer].values).first(batch.size() * space_->outputs());
    all.insert(all.end(), outputs.begin(), outputs.end());
  }
  for (float& logit : all) logit *= loss().sharpness;
  return all;
}

std::vector<std::uint32_t> Descent::genome() const {
  std::vector<std::uint32_t> words(space_->genes());
  const auto write = [&words](const WeightMatrix& matrix, const std::vector<float>& values) {
    for (std::uint32_t i = 0; i < values.size(); ++i)
      matrix.set(words, i / matrix.neurons, i % matrix.neurons,
                 std::isnan(values[i]) ? 0 : values[i]);
  };
  for (std::size_t k = 0; k < links_.size(); ++k)
    write(space_->links()[k].matrix, links_[k].rounded);
  for (std::size_t k = 1; k < layers_.size(); ++k)
    write(space_->layers()[k].thresholds, layers_[k].thresholds.values);
  return words;
}

ClassLoss Descent::loss() const { return {math::exp(sharpness_.values[0]), decay_}; }

}  // namespace brood::detail

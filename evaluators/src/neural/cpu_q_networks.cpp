#include <brood/detail/cpu_q_networks.hpp>

#include <cstring>
#include <numeric>
#include <utility>

#include <brood/detail/neurons.hpp>

namespace brood::detail {
namespace {

constexpr int kLineFloats = 16;

/// to = left x right. Element (i, k) of `left` is at i * down + k * along, so it may be a
/// transpose. The columns are whole lines.
struct Product {
  const float* left;
  std::ptrdiff_t down;
  std::ptrdiff_t along;
  const float* right;
  float* to;
  std::ptrdiff_t to_stride;
  int rows;
  int depth;
  int columns;

  /// Its sums stay in registers.
  template <std::size_t kBytes, int kRows, int kVectors>
  void tile(int row, int column) const {
    using Vector [[gnu::vector_size(kBytes)]] = float;
    constexpr std::ptrdiff_t kLanes = kBytes / sizeof(float);
    Vector sums[kRows][kVectors]{};
    for (std::ptrdiff_t k = 0; k < depth; ++k) {
      for (int j = 0; j < kVectors; ++j) {
        Vector factors;
        std::memcpy(&factors, right + k * columns + column + j * kLanes, kBytes);
        for (int i = 0; i < kRows; ++i) sums[i][j] += factors * left[(row + i) * down + k * along];
      }
    }
    for (int i = 0; i < kRows; ++i) {
      for (int j = 0; j < kVectors; ++j)
        std::memcpy(to + (row + i) * to_stride + column + j * kLanes, &sums[i][j], kBytes);
    }
  }

  template <std::size_t kBytes, int kRows, int kVectors>
  void strip(int column) const {
    int row = 0;
    for (; row + kRows <= rows; row += kRows) tile<kBytes, kRows, kVectors>(row, column);
    for (; row < rows; ++row) tile<kBytes, 1, kVectors>(row, column);
  }

  void compute(Simd simd) const {
    with_simd(simd, [self = *this]<std::size_t kBytes>(VectorBytes<kBytes>) {
      constexpr int kLanes = kBytes / sizeof(float);
      constexpr int kWide = kBytes == 64 ? 4 : 2;
      int column = 0;
      for (; column + kWide * kLanes <= self.columns; column += kWide * kLanes)
        self.strip<kBytes, 4, kWide>(column);
      for (; column < self.columns; column += kLanes) self.strip<kBytes, 8, 1>(column);
    });
  }
};

/// Calls `body(i)` for each i below `count`, in vectors.
template <class Body>
void in_vectors(Simd simd, std::size_t count, Body body) {
  with_simd(simd, [count, body](auto /*bytes*/) {
    const Body own = body;  // What it has captured then cannot alias what it writes.
    for (std::size_t i = 0; i < count; ++i) own(i);
  });
}

/// Calls `body(activation)` with a constant, so that loops in it have no branch.
template <class Body>
void with_hidden(Activation activation, Body body) {
  if (activation == Activation::relu) body(std::integral_constant<Activation, Activation::relu>());
  if (activation == Activation::tanh) body(std::integral_constant<Activation, Activation::tanh>());
}

}  // namespace

CpuQNetworks::Matrix::Matrix(int rows, int columns)
    : stride(ceil_div(columns, kLineFloats) * kLineFloats),
      lines(static_cast<std::size_t>(rows) * stride / kLineFloats) {}

CpuQNetworks::CpuQNetworks(const QShape& shape) : shape_(shape) {
  const int samples = row_of(Pass::choice, shape.batch);
  values_[0] = Matrix(samples, shape.layers[0].inputs + 1);
  for (int i = 0; i < shape.count; ++i) {
    const QShape::Layer& layer = shape.layers[i];
    online_[i] = Matrix(layer.inputs + 1, layer.outputs);
    if (i > 0) transposed_[i] = Matrix(layer.outputs, layer.inputs);
    values_[i + 1] = Matrix(samples, layer.outputs + 1);
    deltas_[i] = Matrix(shape.batch, layer.outputs);
  }
  target_ = gradient_ = first_moment_ = second_moment_ = online_;
}

template <class Visit>
void CpuQNetworks::pair_with(const QWeights& weights, Visit visit) {
  const std::array<std::pair<float*, Layers*>, 5> pairs{{{weights.online, &online_},
                                                         {weights.target, &target_},
                                                         {weights.acting, &acting_},
                                                         {weights.first_moment, &first_moment_},
                                                         {weights.second_moment, &second_moment_}}};
  for (const auto& pair : pairs) {
    for (int i = 0; i < shape_.count && pair.first != nullptr; ++i) {
      Matrix& held = (*pair.second)[i];
      for_each_q_weight(shape_.layers[i], held.stride, 0, 1,
                        [&](int gene, int place) { visit(pair.first[gene], held.row(0)[place]); });
    }
  }
}

void CpuQNetworks::load(const QWeights& weights) {
  has_acting_ = weights.acting != nullptr;
  if (has_acting_) acting_ = online_;
  pair_with(weights, [](float stored, float& held) { held = stored; });
}

void CpuQNetworks::store(const QWeights& weights) {
  pair_with(weights, [](float& stored, float held) { stored = held; });
}

void CpuQNetworks::run(Pass pass) {
  Layers& learnt = pass == Pass::acting && has_acting_ ? acting_ : online_;
  Layers& network = pass == Pass::target ? target_ : learnt;
  const int samples = pass == Pass::acting ? 1 : shape_.batch;
  for (int i = 0; i < shape_.count; ++i) {
    const QShape::Layer& layer = shape_.layers[i];
    const std::ptrdiff_t from_stride = values_[i].stride;
    const std::ptrdiff_t to_stride = values_[i + 1].stride;
    float* from = values_[i].row(row_of(i == 0 ? std::min(pass, Pass::target) : pass, 0));
    float* to = values_[i + 1].row(row_of(pass, 0));
    for (int sample = 0; sample < samples; ++sample) from[sample * from_stride + layer.inputs] = -1;
    Product{from,
            from_stride,
            1,
            network[i].row(0),
            to,
            to_stride,
            samples,
            layer.inputs + 1,
            network[i].stride}
        .compute(simd_);
    with_hidden(layer.activation, [&](auto activation) {
      in_vectors(simd_, samples * to_stride,
                 [=](std::size_t at) { to[at] = activate<Scalar>(activation, to[at]); });
    });
  }
}

void CpuQNetworks::forward(Passes passes) {
  for (const Pass pass : {Pass::acting, Pass::online, Pass::target, Pass::choice}) {
    if (passes.first <= pass && pass <= passes.last) run(pass);
  }
}

void CpuQNetworks::backward() {
  for (int i = shape_.count - 1;; --i) {
    const QShape::Layer& layer = shape_.layers[i];
    Matrix& deltas = deltas_[i];
    const float* inputs = values_[i].row(row_of(Pass::online, 0));
    const std::ptrdiff_t stride = values_[i].stride;
    Product{inputs,
            1,
            stride,
            deltas.row(0),
            gradient_[i].row(0),
            deltas.stride,
            layer.inputs + 1,
            shape_.batch,
            deltas.stride}
        .compute(simd_);
    if (i == 0) return;

    Matrix& earlier = deltas_[i - 1];
    for (int output = 0; output < layer.outputs; ++output) {
      float* to = transposed_[i].row(output);
      for (int input = 0; input < layer.inputs; ++input) to[input] = online_[i].row(input)[output];
    }
    Product{deltas.row(0),         deltas.stride,  1,
            transposed_[i].row(0), earlier.row(0), earlier.stride,
            shape_.batch,          layer.outputs,  earlier.stride}
        .compute(simd_);
    with_hidden(shape_.layers[i - 1].activation, [&](auto activation) {
      for (int sample = 0; sample < shape_.batch; ++sample) {
        in_vectors(simd_, earlier.stride,
                   [activation, to = earlier.row(sample), values = inputs + sample * stride](
                       std::size_t at) { to[at] *= derivative_at(activation, values[at]); });
      }
    });
  }
}

void CpuQNetworks::descend(const AdamStep& step) {
  Line squares{};
  for (int i = 0; i < shape_.count && step.largest_norm > 0; ++i) {
    for (const Line& line : gradient_[i].lines) {
      for (int lane = 0; lane < kLineFloats; ++lane)
        squares.lanes[lane] += line.lanes[lane] * line.lanes[lane];
    }
  }
  const auto rule = step.rule(std::accumulate(squares.lanes.begin(), squares.lanes.end(), 0.F));
  for (int i = 0; i < shape_.count; ++i) {
    in_vectors(simd_, online_[i].lines.size() * kLineFloats,
               [rule, gradient = gradient_[i].row(0), first = first_moment_[i].row(0),
                second = second_moment_[i].row(0), weights = online_[i].row(0)](std::size_t at) {
                 rule(gradient[at], first[at], second[at], weights[at]);
               });
  }
}

}  // namespace brood::detail

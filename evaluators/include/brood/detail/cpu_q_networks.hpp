#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <brood/detail/q_networks.hpp>
#include <brood/detail/simd.hpp>

namespace brood::detail {

/// One thread trains one learner. Every width of vector gives the same bits.
class CpuQNetworks {
 public:
  explicit CpuQNetworks(const QShape& shape);

  void load(const QWeights& weights);
  void store(const QWeights& weights);

  void set_input(Pass pass, int sample, int index, float input) {
    values_[0].row(row_of(pass, sample))[index] = input;
  }
  float q(Pass pass, int sample, int action) {
    return values_[shape_.count].row(row_of(pass, sample))[action];
  }
  /// Of the loss, by an output of the online pass.
  void set_delta(int sample, int action, float delta) {
    deltas_[shape_.count - 1].row(sample)[action] = delta;
  }

  void forward(Passes passes);
  /// Turns the deltas into the gradient.
  void backward();
  void descend(const AdamStep& step);
  /// Makes the target or acting network a copy of the online one.
  void refresh(Pass pass) { (pass == Pass::target ? target_ : acting_) = online_; }

 private:
  struct alignas(64) Line {
    std::array<float, 16> lanes;
  };
  /// Its rows are padded with zeros to whole lines.
  struct Matrix {
    Matrix() = default;
    Matrix(int rows, int columns);

    float* row(int index) {
      return reinterpret_cast<float*>(lines.data()) + std::ptrdiff_t{index} * stride;
    }

    int stride = 0;
    std::vector<Line> lines;
  };
  using Layers = std::array<Matrix, QShape::kMaxLayers>;

  [[nodiscard]] int row_of(Pass pass, int sample) const {
    return pass == Pass::acting ? 0 : 1 + (static_cast<int>(pass) - 1) * shape_.batch + sample;
  }
  /// Calls `visit(stored, held)` for each number of `weights`.
  template <class Visit>
  void pair_with(const QWeights& weights, Visit visit);
  void run(Pass pass);

  QShape shape_;
  Simd simd_ = usable_simd();
  bool has_acting_ = false;
  Layers online_;
  Layers target_;
  Layers acting_;
  Layers gradient_;
  Layers first_moment_;
  Layers second_moment_;
  Layers transposed_;
  /// A row for each sample. The inputs come first.
  std::array<Matrix, QShape::kMaxLayers + 1> values_;
  Layers deltas_;
};

}  // namespace brood::detail

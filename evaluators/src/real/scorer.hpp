#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "interpreter.hpp"

namespace brood::detail::real {

/// The evaluator's work on one batch, all of whose arrays are on the device.
class Scorer {
 public:
  Scorer(Context& context, const Programs& space, RealScoring scoring);

  /// The most programs in a batch, so that their code and sums take little memory.
  [[nodiscard]] std::size_t largest_batch(std::uint32_t rows) const;

  /// Gives the next calls their programs.
  void translate(Rows<const Node> genomes);
  void score(const RealCases& cases, std::span<RealScore> scores);
  void run(const RealCases& cases, Rows<float> outputs);
  void bound(std::span<const Interval<float>> box, std::span<RealBounds> bounds);
  /// `scores` must be those of the programs so far.
  void fit(Rows<Node> genomes, const RealCases& cases, std::span<RealScore> scores,
           const RealFitting& fitting);

  [[nodiscard]] std::uint64_t operations() const { return operations_.download().front(); }

 private:
  template <class T>
  std::span<T> grown(Buffer<T>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer = Buffer<T>(*context_, size);
    return buffer.span().first(size);
  }

  Context* context_;
  Programs space_;
  RealScoring scoring_;
  std::unique_ptr<Interpreter> interpreter_;
  /// After the batch's programs comes one that gives the target, for that one's sums.
  Code code_;
  Buffer<Instruction> rooms_;
  Buffer<Summary> summaries_;
  Buffer<Sums> sums_;
  Buffer<RealScore> trials_;
  Buffer<Interval<float>> slot_bounds_;
  Buffer<std::uint64_t> operations_;
};

}  // namespace brood::detail::real

// A stack machine whose stack is in registers, so that shared memory serves nothing but leaves.
// A warp runs one branch on it, every lane on `kWords` words of each row.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "gpu_bits.cuh"
#include "gpu_reader.cuh"

namespace brood::detail::gpu {

/// Where a lane finds its part of rows.
struct Memory {
  /// The address in shared memory that places count from.
  std::uint32_t shared;
  /// The table's first input, and the words from one to the next.
  const std::uint32_t* inputs;
  std::uint32_t pitch;
  /// Room in global memory for the bottom of a tall stack.
  std::uint32_t* spill;
};

template <int kWords>
class Machine {
 public:
  using Row = Bits<kWords>;

  __device__ Machine(Reader<row_bytes(kWords)>& reader, const Memory& memory)
      : reader_(&reader), memory_(memory) {}

  /// The result of the branch that the reader has open.
  __device__ __forceinline__ Row run() {
    do {
      if (reader_->at_end_of_line()) reader_->next_line();
      held_ = run_leaves_and_gates();
    } while (reader_->at_end_of_line() || run_other());
    return stack_[0];
  }

 private:
  static constexpr int kMaxHeld = 12;
  /// How many values are spilled or reloaded at a time.
  static constexpr int kSlide = 5;
  static_assert(kSlide + Programs::kMaxArguments - 1 <= kMaxHeld);

  /// Registers cannot be indexed, so each height of the stack has code of its own, and each node
  /// jumps to that for the next. Returns the height at which another kind of node comes.
  __device__ __forceinline__ int run_leaves_and_gates() {
    // clang-format off
#define BROOD_GO_ON_AT(height)                                                                \
    if ((height) < kMaxHeld && reader_->template at_leaf<__COUNTER__>()) goto leaf_##height; \
    goto gate_##height
#define BROOD_HEIGHT(below, here, above)                                                      \
  case here:                                                                                  \
    BROOD_GO_ON_AT(here);                                                                     \
  leaf_##here:                                                                                \
    at(here).load(__cvta_shared_to_generic(reader_->take_leaf(memory_.shared)));              \
    BROOD_GO_ON_AT(above);                                                                    \
  gate_##here:                                                                                \
    if ((here) > 1 && reader_->at_plain_gate()) {                                             \
      at((here) - 2).template apply_gate<false>(reader_->take_gate(), at((here) - 1));        \
      BROOD_GO_ON_AT(below);                                                                  \
    }                                                                                         \
    if ((here) > 1 && reader_->at_inverted_gate()) {                                          \
      at((here) - 2).template apply_gate<true>(reader_->take_gate(), at((here) - 1));         \
      BROOD_GO_ON_AT(below);                                                                  \
    }                                                                                         \
    return here

    switch (held_) {
      default:
      BROOD_HEIGHT(0, 0, 1);
      BROOD_HEIGHT(0, 1, 2);
      BROOD_HEIGHT(1, 2, 3);
      BROOD_HEIGHT(2, 3, 4);
      BROOD_HEIGHT(3, 4, 5);
      BROOD_HEIGHT(4, 5, 6);
      BROOD_HEIGHT(5, 6, 7);
      BROOD_HEIGHT(6, 7, 8);
      BROOD_HEIGHT(7, 8, 9);
      BROOD_HEIGHT(8, 9, 10);
      BROOD_HEIGHT(9, 10, 11);
      BROOD_HEIGHT(10, 11, 12);
      BROOD_HEIGHT(11, 12, 12);
    }
#undef BROOD_HEIGHT
#undef BROOD_GO_ON_AT
    // clang-format on
  }

  /// Returns whether the branch goes on.
  __device__ __forceinline__ bool run_other() {
    const Node node = reader_->node();
    const auto arity = static_cast<int>(node.arity());
    if (reader_->is_start(node)) return reader_->go_back();
    if (arity > held_) {
      unspill();
    } else if (node.is_call()) {
      at_height([&](auto held) { pass_arguments<held>(node); });
      held_ -= arity;
      reader_->call(node.index());
    } else if (arity > 0) {
      at_height([&](auto held) { apply_function<held>(arity); });
      held_ -= arity - 1;
      reader_->advance();
    } else if (held_ == kMaxHeld) {
      spill();
    } else {
      Row::copy(shared(reader_->guest()),
                memory_.inputs + std::size_t{node.index()} * memory_.pitch);
      reader_->admit();
    }
    return true;
  }

  /// Calls `body` with the height as a constant.
  template <int kLow = 1, int kHigh = kMaxHeld, class Body>
  __device__ __forceinline__ void at_height(Body body) const {
    constexpr int kMiddle = (kLow + kHigh) / 2;
    if constexpr (kLow == kHigh) {
      body(std::integral_constant<int, kLow>());
    } else if (held_ <= kMiddle) {
      at_height<kLow, kMiddle>(body);
    } else {
      at_height<kMiddle + 1, kHigh>(body);
    }
  }

  template <int kHeld>
  __device__ void pass_arguments(Node call) {
    const std::uint32_t first = reader_->arguments_of(call.index());
    for (int k = 0; k < std::min<int>(kHeld, Programs::kMaxArguments); ++k) {
      if (k == 0 || k < call.arity())
        at(kHeld - 1 - k).store(shared(first + k * row_bytes(kWords)));
    }
  }

  /// "not", "xor" or "if".
  template <int kHeld>
  __device__ void apply_function(int arity) {
    Row& a = at(kHeld - 1);
    Row& b = at(kHeld - 2);
    Row& c = at(kHeld - 3);
    for (int i = 0; i < kWords && arity == 1; ++i) a[i] = ~a[i];
    for (int i = 0; i < kWords && arity == 2; ++i) b[i] ^= a[i];
    for (int i = 0; i < kWords && arity == 3; ++i) c[i] = (a[i] & b[i]) | (~a[i] & c[i]);
  }

  __device__ void spill() {
    for (int i = 0; i < kSlide; ++i) stack_[i].store(spilled_row(i));
    for (int i = kSlide; i < kMaxHeld; ++i) move(stack_[i - kSlide], stack_[i]);
    spilled_ += kSlide;
    held_ -= kSlide;
  }
  __device__ void unspill() {
    spilled_ -= kSlide;
    held_ += kSlide;
    // It held fewer values than a function has operands.
    for (int i = Programs::kMaxArguments - 2; i >= 0; --i) move(stack_[i + kSlide], stack_[i]);
    for (int i = 0; i < kSlide; ++i) stack_[i].load(spilled_row(i));
  }

  /// An "or" with 0 in place of a copy, since the compiler would move a copy into the inner loops.
  __device__ void move(Row& to, Row& from) const {
    for (int i = 0; i < kWords; ++i) to[i] = from[i] | memory_.pitch >> 31U;
  }

  /// Places beyond the stack occur only in code that never runs.
  __device__ Row& at(int place) { return stack_[place < 0 || place >= kMaxHeld ? 0 : place]; }
  [[nodiscard]] __device__ void* shared(std::uint32_t place) const {
    return __cvta_shared_to_generic(memory_.shared + place);
  }
  [[nodiscard]] __device__ std::uint32_t* spilled_row(int i) const {
    return memory_.spill + (spilled_ + i) * kWords * kWarpThreads;
  }

  Reader<row_bytes(kWords)>* reader_;
  Memory memory_;
  Row stack_[kMaxHeld]{};
  int held_ = 0;
  int spilled_ = 0;
};

}  // namespace brood::detail::gpu

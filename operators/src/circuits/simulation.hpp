// A row of values for each slot of a walk, a case to a bit. A lane has the same chunks of every
// row, so simulating needs no waits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "wiring.hpp"

namespace brood::detail {

struct SlotRows {
  std::byte* first;
  /// In bytes.
  std::uint32_t stride;
  std::uint32_t chunks;
};

template <class Lanes>
class Simulation {
 public:
  using Chunk = typename Lanes::Chunk;

  template <class Memory>
  constexpr Simulation(const Walk& walk, const WalkCases& cases, Memory& arena)
      : cases_(cases),
        outputs_(walk.outputs),
        chunks_(cases.words / Lanes::kChunkWords),
        // An odd stride spreads a word of all the rows over a cache's sets and banks.
        stride_((chunks_ | 1U) * sizeof(Chunk)),
        rows_(arena.template take<std::byte>(std::size_t{walk.slots()} * stride_)),
        targets_(arena.template take<Chunk>(std::size_t{walk.outputs} * chunks_)) {}

  [[nodiscard]] constexpr std::uint32_t chunks() const { return chunks_; }
  template <class Part = Chunk>
  [[nodiscard]] BROOD_LANES Part* row(std::uint32_t slot) const {
    return reinterpret_cast<Part*>(rows_ + std::uint64_t{slot} * stride_);
  }
  [[nodiscard]] BROOD_LANES Chunk value(Signal signal, std::uint32_t chunk) const {
    return row(signal.wire())[chunk] ^ Lanes::flip(signal.inverted());
  }

  /// Calls `body(c)` for the run of chunks that starts at `first`.
  template <class Body>
  BROOD_LANES void each_in_run(std::uint32_t first, Body body) const {
    const std::uint32_t count = Lanes::kRun == 1 ? 1 : std::min(chunks_ - first, +Lanes::kRun);
    for (std::uint32_t c = 0; c < count; ++c) body(first + c);
  }
  template <class Body>
  BROOD_LANES void each_chunk(Body body) const {
    share<Lanes>(0, chunks_, body);
  }

  /// What the circuit computes now is what it must go on computing.
  BROOD_LANES void start(const Wiring<Lanes>& wiring) const {
    each_chunk([&](std::uint32_t c) { row(0)[c] = Lanes::flip(false); });
    BROOD_UNROLL(1)
    for (std::uint32_t slot = 1; slot < wiring.first_gate(); ++slot)
      each_chunk([&](std::uint32_t c) { row(slot)[c] = table_row(cases_.inputs, slot - 1)[c]; });
    simulate(wiring, wiring.first_gate(), wiring.end());
    BROOD_UNROLL(1)
    for (std::uint32_t i = 0; i < outputs_; ++i)
      each_chunk([&](std::uint32_t c) { targets_[i * chunks_ + c] = value(wiring.output(i), c); });
  }

  /// Inverts the pivot, and sees where an output then goes wrong. Those cases are its care set, of
  /// which `on` and `off` get the two sides. The rows of the cone stay wrong until the next call.
  BROOD_LANES void find_care(const Wiring<Lanes>& wiring, std::uint32_t pivot, Chunk* off,
                             Chunk* on) const {
    std::uint16_t* reached = wiring.spare();
    std::uint32_t count = 0;
    in_rounds<Lanes>(0, outputs_, [&](std::uint32_t i, bool valid) {
      Lanes::append(reached, count, i, valid && wiring.in_cone(wiring.output(i).wire()));
    });
    Lanes::sync();
    simulate(wiring, wiring.stale(), wiring.divisors() + 1);
    each_chunk([&](std::uint32_t c) {
      row(pivot)[c] = value(!Signal::of(pivot), c);
      off[c] = Lanes::flip(false);
    });
    simulate(wiring, wiring.cone(), wiring.end());
    BROOD_UNROLL(1)
    for (std::uint32_t k = 0; k < count; ++k) add_errors(wiring, reached[k], off);
    each_chunk([&](std::uint32_t c) {
      on[c] = off[c] & value(!Signal::of(pivot), c);
      off[c] = off[c] ^ on[c];
    });
  }

 private:
  [[nodiscard]] BROOD_LANES const Chunk* table_row(const std::uint64_t* table,
                                                   std::uint32_t index) const {
    return reinterpret_cast<const Chunk*>(table) + index * chunks_;
  }

  BROOD_LANES void add_errors(const Wiring<Lanes>& wiring, std::uint32_t index,
                              Chunk* errors) const {
    const Signal output = wiring.output(index);
    each_chunk([&](std::uint32_t c) {
      const Chunk wrong = value(output, c) ^ targets_[index * chunks_ + c];
      errors[c] =
          errors[c] | (cases_.cares == nullptr ? wrong : wrong & table_row(cases_.cares, index)[c]);
    });
  }

  BROOD_LANES void simulate(const Wiring<Lanes>& wiring, std::uint32_t begin,
                            std::uint32_t end) const {
    Lanes::simulate(wiring.order() + begin, end - begin, wiring.gates(), {rows_, stride_, chunks_});
  }

  WalkCases cases_;
  std::uint32_t outputs_;
  std::uint32_t chunks_;
  std::uint32_t stride_;
  std::byte* rows_;
  Chunk* targets_;
};

}  // namespace brood::detail

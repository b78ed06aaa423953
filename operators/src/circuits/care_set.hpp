// The cases on which a move has yet to get its pivot right, in two sides: where the pivot must be
// 0, and where it must be 1. A divisor's signal is unate for a side if it is 0 on all of that.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "simulation.hpp"

namespace brood::detail {

template <class Lanes>
class CareSet {
 public:
  using Chunk = typename Lanes::Chunk;

  /// A few words of one side. They rule out most divisors, and are a sample to rank the rest by.
  struct Probe {
    static constexpr std::uint32_t kWords = WalkCases::kChunkWords;

    std::array<std::uint32_t, kWords> places;
    std::array<std::uint64_t, kWords> words;

    /// Calls `body` with each word's cases on which `signal` is 1.
    template <class Body>
    BROOD_LANES void each_hit(const Simulation<Lanes>& values, Signal signal, Body body) const {
      const auto* row = values.template row<std::uint64_t>(signal.wire());
      const std::uint64_t flip = signal.inverted() ? ~std::uint64_t{0} : 0;
      for (std::uint32_t k = 0; k < kWords; ++k) body((row[places[k]] ^ flip) & words[k]);
    }
    [[nodiscard]] BROOD_LANES bool misses(const Simulation<Lanes>& values, Signal signal) const {
      std::uint64_t all = 0;
      each_hit(values, signal, [&](std::uint64_t cases) { all |= cases; });
      return all == 0;
    }
    [[nodiscard]] BROOD_LANES std::uint32_t hits(const Simulation<Lanes>& values,
                                                 Signal signal) const {
      std::uint32_t count = 0;
      each_hit(values, signal, [&](std::uint64_t cases) { count += Lanes::ones(cases); });
      return count;
    }
  };

  struct Signals {
    const std::uint16_t* codes;
    std::uint32_t count;
  };

  template <class Memory>
  constexpr CareSet(const Walk& walk, const WalkCases& cases, Memory& arena)
      : words_(cases.words),
        slots_(walk.slots()),
        sides_(arena.template take<std::uint64_t>(std::size_t{2} * words_)),
        occupied_(arena.template take<std::uint16_t>(std::size_t{2} * words_)),
        unates_(arena.template take<std::uint16_t>(std::size_t{2} * slots_)) {}

  BROOD_LANES void find(const Wiring<Lanes>& wiring, const Simulation<Lanes>& values,
                        std::uint32_t pivot) {
    values.find_care(wiring, pivot, chunks(false), chunks(true));
    changed(false);
    changed(true);
  }

  [[nodiscard]] constexpr bool empty(bool side) const { return occupied_count_[side] == 0; }

  /// Takes out of `side` the cases on which `signal` is 1.
  BROOD_LANES void remove(const Simulation<Lanes>& values, bool side, Signal signal) {
    Chunk* cases = chunks(side);
    values.each_chunk([&](std::uint32_t c) { cases[c] = cases[c] & values.value(!signal, c); });
    changed(side);
  }

  /// The cases on which `signal` is 1 change sides.
  BROOD_LANES void exchange(const Simulation<Lanes>& values, Signal signal) {
    Chunk* off = chunks(false);
    Chunk* on = chunks(true);
    values.each_chunk([&](std::uint32_t c) {
      const Chunk moving = (off[c] | on[c]) & values.value(signal, c);
      off[c] = off[c] ^ moving;
      on[c] = on[c] ^ moving;
    });
    changed(false);
    changed(true);
  }

  /// From the `first`th word that holds a case, going round. The side must not be empty.
  [[nodiscard]] BROOD_LANES Probe probe(bool side, std::uint32_t first) const {
    Probe made{};
    for (std::uint32_t k = 0; k < Probe::kWords; ++k) {
      made.places[k] = occupied_[(side ? words_ : 0) + first];
      made.words[k] = sides_[(side ? words_ : 0) + made.places[k]];
      first = first + 1 < occupied_count_[side] ? first + 1 : 0;
    }
    return made;
  }
  [[nodiscard]] constexpr std::uint32_t occupied(bool side) const { return occupied_count_[side]; }

  BROOD_LANES Signals unates(const Wiring<Lanes>& wiring, const Simulation<Lanes>& values,
                             bool side) {
    std::uint16_t* list = unates_ + (side ? slots_ : 0);
    if (unate_count_[side] != kUnknown) return {list, unate_count_[side]};
    const Probe first = probe(side, 0);
    const std::uint64_t one_case = first.words[0] & (0 - first.words[0]);
    std::uint32_t count = 0;
    in_rounds<Lanes>(1, wiring.divisors(), [&](std::uint32_t place, bool valid) {
      const std::uint32_t slot = wiring.order()[place];
      // Any one case says which of a divisor's two signals could be unate.
      const std::uint64_t word = values.template row<std::uint64_t>(slot)[first.places[0]];
      const Signal signal = Signal::of(slot) ^ ((word & one_case) != 0);
      Lanes::append(list, count, signal.code, both(first.misses(values, signal), valid));
    });
    unate_count_.set(side, sieve_rest(values, side, list, count));
    return {list, unate_count_[side]};
  }

  /// The divisors' signals that equal `side` on the whole care set, in the wiring's spare list.
  BROOD_LANES Signals matches(const Wiring<Lanes>& wiring, const Simulation<Lanes>& values,
                              bool side) {
    const Signals from = unates(wiring, values, side);
    const std::uint32_t count = sieve(values, probe(!side, 0), from, true, wiring.spare());
    return {wiring.spare(), sieve_rest(values, !side, wiring.spare(), count)};
  }

 private:
  static constexpr std::uint32_t kUnknown = ~0U;

  [[nodiscard]] BROOD_LANES Chunk* chunks(bool side) const {
    return reinterpret_cast<Chunk*>(sides_ + (side ? words_ : 0));
  }

  BROOD_LANES void changed(bool side) {
    const std::uint32_t offset = side ? words_ : 0;
    std::uint32_t count = 0;
    Lanes::sync();
    in_rounds<Lanes>(0, words_, [&](std::uint32_t word, bool valid) {
      Lanes::append(occupied_ + offset, count, word, sides_[offset + word] != 0 && valid);
    });
    Lanes::sync();
    occupied_count_.set(side, count);
    unate_count_.set(side, kUnknown);
  }

  /// Copies the signals that are 0 on the probe, each inverted first if `invert`. A lane takes one.
  BROOD_LANES static std::uint32_t sieve(const Simulation<Lanes>& values, const Probe& cases,
                                         Signals from, bool invert, std::uint16_t* to) {
    std::uint32_t count = 0;
    Lanes::sync();
    in_rounds<Lanes>(0, from.count, [&](std::uint32_t place, bool valid) {
      const Signal signal = Signal{from.codes[place]} ^ invert;
      Lanes::append(to, count, signal.code, both(cases.misses(values, signal), valid));
    });
    return count;
  }

  /// Of signals that passed the side's first probe, keeps those that are 0 on all of it.
  BROOD_LANES std::uint32_t sieve_rest(const Simulation<Lanes>& values, bool side,
                                       std::uint16_t* list, std::uint32_t count) const {
    constexpr std::uint32_t kFewWords = 4 * Probe::kWords;
    const bool sparse = occupied(side) <= kFewWords;
    const std::uint32_t probed = sparse ? occupied(side) : Lanes::kProbes * Probe::kWords;
    BROOD_UNROLL(1)
    for (std::uint32_t first = Probe::kWords; count > 0 && first < probed; first += Probe::kWords)
      count = sieve(values, probe(side, first), {list, count}, false, list);
    BROOD_UNROLL(1)
    for (std::uint32_t first = 0; !sparse && count > 0 && first < values.chunks();
         first += Lanes::kSize * Lanes::kRun)
      count = sieve_run(values, chunks(side), first + Lanes::rank() * Lanes::kRun, list, count);
    Lanes::sync();
    return count;
  }

  /// Here a lane takes a run of chunks, and all take the signals together.
  BROOD_LANES static std::uint32_t sieve_run(const Simulation<Lanes>& values, const Chunk* cases,
                                             std::uint32_t run, std::uint16_t* list,
                                             std::uint32_t count) {
    std::uint32_t kept = 0;
    run = Lanes::kSize == 1 ? run : std::min(run, values.chunks() - 1);
    Lanes::sync();
    BROOD_UNROLL(1)
    for (std::uint32_t base = 0; base < count; base += Lanes::kSize) {
      const std::uint32_t signals = std::min(count - base, +Lanes::kSize);
      std::uint32_t hit = 0;
      BROOD_UNROLL(4)
      for (std::uint32_t k = 0; k < signals; ++k) {
        const Signal signal{list[base + k]};
        Chunk met = Lanes::flip(false);
        values.each_in_run(
            run, [&](std::uint32_t c) { met = met | (values.value(signal, c) & cases[c]); });
        hit |= (Lanes::any(met) ? 1U : 0U) << k;
      }
      const bool missed = (Lanes::unite(hit) >> Lanes::rank() & 1U) == 0;
      const std::uint32_t own = list[base + std::min(Lanes::rank(), signals - 1)];
      Lanes::append(list, kept, own, missed && Lanes::rank() < signals);
    }
    return kept;
  }

  std::uint32_t words_;
  std::uint32_t slots_;
  std::uint64_t* sides_;
  /// For each side, the places of its words that are not 0.
  std::uint16_t* occupied_;
  std::uint16_t* unates_;
  BySide<std::uint32_t> occupied_count_;
  BySide<std::uint32_t> unate_count_;
};

}  // namespace brood::detail

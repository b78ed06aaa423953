// Simulated annealing by resubstitution. A move takes the next gate, the pivot, and builds a chain
// such as a & (b | (c & d)) that equals it on its care set, from signals that do not depend on it.
// The chain may not end in one of the pivot's operands, so that something changes. Each signal of
// the chain settles as many cases as it can. Metropolis's draw comes first, and so bounds the
// search.
#pragma once

#include <algorithm>
#include <cstdint>

#include "care_set.hpp"

namespace brood::detail {

template <class Lanes>
class Walker {
 public:
  /// `lists` is small and busy, and `rows` is large.
  template <class Memory>
  constexpr Walker(const Walk& walk, const WalkCases& cases, Memory& lists, Memory& rows)
      : walk_(walk),
        xors_(cases.xors),
        wiring_(walk, lists),
        values_(walk, cases, rows),
        care_(walk, cases, lists),
        random_(walk.seed) {}

  BROOD_LANES void run() {
    const CircuitGenes genes(walk_.genes, walk_.outputs);
    wiring_.load(genes);
    values_.start(wiring_);
    // The last sixth of the walk is cold.
    const std::uint32_t cooling = walk_.heat / (walk_.moves - walk_.moves / 6 + 1);
    std::uint32_t heat = walk_.heat;
    pivot_ = wiring_.first_gate() + below(wiring_.size());
    for (std::uint32_t i = 0; i < walk_.moves && wiring_.size() > 0; ++i) {
      pivot_ = wiring_.next_gate(pivot_);
      move(heat);
      heat -= std::min(heat, cooling);
    }
    wiring_.store(genes);
  }

 private:
  /// The chain's gates, outermost first. A step is a signal, and what the pivot is where that is 1.
  struct Chain {
    std::uint64_t steps = 0;
    std::uint32_t xors = 0;
    std::uint32_t length = 0;

    constexpr void push(Signal signal, bool value, bool is_xor) {
      steps = steps << 16U | signal.code << 1U | (value ? 1U : 0U);
      xors = xors << 1U | (is_xor ? 1U : 0U);
      ++length;
    }
    [[nodiscard]] constexpr Signal signal() const {
      return {static_cast<std::uint32_t>(steps & 0xFFFFU) >> 1U};
    }
    [[nodiscard]] constexpr bool value() const { return (steps & 1U) != 0; }
    [[nodiscard]] constexpr bool is_xor() const { return (xors & 1U) != 0; }
    constexpr void pop() {
      steps >>= 16U;
      xors >>= 1U;
      --length;
    }
  };

  /// No search gives a constant, so that stands for none.
  static constexpr bool found(Signal signal) { return signal.wire() != 0; }

  BROOD_LANES void move(std::uint32_t heat) {
    wiring_.focus(pivot_);
    care_.find(wiring_, values_, pivot_);
    const PackedGate gate = wiring_.gate(pivot_);
    const bool first = coin();
    dropped_ = (first ? gate.a() : gate.b()).wire();
    other_ = (first ? gate.b() : gate.a()).wire();
    set_bounds(heat);

    size_ = wiring_.size() - 1 - wiring_.release(gate.a()) - wiring_.release(gate.b());
    chain_ = {};
    if (care_.empty(false) || care_.empty(true)) {
      wiring_.hold({});
      return accept(Signal{} ^ care_.empty(false));
    }
    if (const Signal last = search(); found(last)) return accept(last);
    BROOD_UNROLL(1)
    for (; chain_.length > 0; chain_.pop()) wiring_.release(chain_.signal());
    wiring_.hold(gate.a());
    wiring_.hold(gate.b());
  }

  BROOD_LANES void set_bounds(std::uint32_t heat) {
    std::uint32_t uphill = 0;
    BROOD_UNROLL(1)
    while (uphill < Walk::kMaxSteps && draw() < heat) ++uphill;
    max_level_ = wiring_.timed() ? wiring_.latest_level() : Wiring<Lanes>::kNever;
    // A gate that makes an output late never gets later, and may pay to be earlier.
    if (const int level = wiring_.level(pivot_); level > max_level_) {
      const bool hurries = coin();
      max_level_ = hurries ? level - 1 : level;
      if (hurries) uphill += 2;
    }
    max_size_ = std::min(wiring_.size() + uphill, walk_.capacity);
  }

  /// Grows the chain until one signal does the rest, and returns that signal, held.
  BROOD_LANES Signal search() {
    for (bool side = coin();;) {
      if (const Signal last = best_match(side); found(last)) {
        const std::uint32_t revived = wiring_.hold(last);
        if (size_ + revived <= max_size_) {
          size_ += revived;
          return last ^ !side;
        }
        wiring_.release(last);
      }
      if (chain_.length == Walk::kMaxSteps || size_ == max_size_) return {};

      const bool is_xor = xors_ && below(3) == 0;
      Signal next;
      if (is_xor) {
        next = near_signal();
      } else {
        side = chain_.length > 0 ? coin() : side;
        BROOD_UNROLL(1)
        for (int tries = 0; tries < 2 && !found(next); ++tries) {
          side = side != (tries > 0);
          next = best_step(side);
        }
      }
      if (!found(next)) return {};
      chain_.push(next, !side, is_xor);
      size_ += 1 + wiring_.hold(next);
      if (size_ > max_size_) return {};
      if (is_xor) {
        care_.exchange(values_, next);
      } else {
        care_.remove(values_, !side, next);
      }
      if (care_.empty(false) || care_.empty(true)) return {};
    }
  }

  /// Prefers a signal with many readers, so that the others lose their last.
  BROOD_LANES Signal best_match(bool side) {
    constexpr std::uint32_t kMany = 255;
    return best_of(care_.matches(wiring_, values_, side), 0, [&](Signal signal) {
      const bool allowed = signal.wire() != dropped_ || chain_.length == 0;
      return allowed ? 1 + std::min(wiring_.fanouts(signal.wire()), +kMany) : 0;
    });
  }

  /// The signal, unate for `side`, that settles most of a sample of the other side.
  BROOD_LANES Signal best_step(bool side) {
    const auto unates = care_.unates(wiring_, values_, side);
    const auto sample = care_.probe(!side, below(care_.occupied(!side)));
    // Greed alone would never balance some trees.
    const std::uint32_t enough = wiring_.timed() && below(4) == 0 ? 1 : ~0U;
    return best_of(unates, 1, [&](Signal signal) {
      const std::uint32_t hits = std::min(sample.hits(values_, signal), enough);
      return signal.wire() == dropped_ ? 0 : hits - (signal.wire() == other_ ? hits / 4 : 0);
    });
  }

  /// Of the signals that can take `gates` more on their way to the pivot, the one whose score,
  /// below 512, is highest and not 0. Ties go by chance.
  template <class Score>
  BROOD_LANES Signal best_of(typename CareSet<Lanes>::Signals signals, std::uint32_t gates,
                             Score score) {
    const std::uint32_t salt = draw() | 1U;
    std::uint32_t best = 0;
    share<Lanes>(0, signals.count, [&](std::uint32_t i) {
      const Signal signal{signals.codes[i]};
      const std::uint32_t key =
          score(signal) << 23U | signal.code * salt >> 24U << 15U | signal.code;
      best = std::max(best, in_time(signal, gates) ? key : 0);
    });
    best = Lanes::max(best);
    return best >> 23U == 0 ? Signal{} : Signal{best & 0x7FFFU};
  }

  /// Any signal can be an xor's operand, and those just below the pivot are likeliest to help.
  BROOD_LANES Signal near_signal() {
    std::uint32_t slot = coin() ? dropped_ : other_;
    for (; slot >= wiring_.first_gate() && (slot == dropped_ || coin());)
      slot = (coin() ? wiring_.gate(slot).a() : wiring_.gate(slot).b()).wire();
    if (slot == dropped_ || below(4) == 0) slot = wiring_.order()[below(wiring_.divisors())];
    return in_time(Signal::of(slot), 1) ? Signal::of(slot) : Signal{};
  }

  [[nodiscard]] BROOD_LANES bool in_time(Signal signal, std::uint32_t gates) const {
    return wiring_.level(signal.wire()) + static_cast<int>(chain_.length + gates) <= max_level_;
  }

  BROOD_LANES void accept(Signal rest) {
    BROOD_UNROLL(1)
    for (std::uint32_t index = 0; chain_.length > 0; chain_.pop(), ++index) {
      const bool value = chain_.value();
      rest = chain_.is_xor() ? wiring_.add(index, {chain_.signal(), rest, true})
                             : wiring_.add(index, {!chain_.signal(), rest ^ value}) ^ value;
    }
    wiring_.replace(pivot_, rest, size_);
  }

  /// A hashed counter: Philox would cost a GPU a tenth of a move.
  BROOD_LANES std::uint32_t draw() {
    std::uint32_t x = random_ += 0x9E3779B9U;
    x = (x ^ x >> 16U) * 0x21F0AAADU;
    x = (x ^ x >> 15U) * 0x735A2D97U;
    return x ^ x >> 15U;
  }
  BROOD_LANES std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(std::uint64_t{draw()} * bound >> 32U);
  }
  BROOD_LANES bool coin() { return draw() >> 31U != 0; }

  Walk walk_;
  bool xors_;
  Wiring<Lanes> wiring_;
  Simulation<Lanes> values_;
  CareSet<Lanes> care_;
  std::uint32_t random_;

  // The move in hand.
  std::uint32_t pivot_ = 0;
  std::uint32_t dropped_ = 0;
  std::uint32_t other_ = 0;
  Chain chain_;
  /// Of the circuit, with the chain in place of the pivot.
  std::uint32_t size_ = 0;
  std::uint32_t max_size_ = 0;
  int max_level_ = 0;
};

/// The bytes of a walk's two arenas.
struct WalkBytes {
  std::size_t lists = 0;
  std::size_t rows = 0;
};

template <class Lanes>
constexpr WalkBytes bytes_of(const Walk& walk, const WalkCases& cases) {
  ArenaSize lists;
  ArenaSize rows;
  static_cast<void>(Walker<Lanes>(walk, cases, lists, rows));
  return {lists.bytes, rows.bytes};
}

}  // namespace brood::detail

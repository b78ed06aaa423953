// The graph that a walk changes. A gate keeps its slot, and so its row of values, while `order_`
// says which gates come first.
#pragma once

#include <algorithm>
#include <cstdint>

#include <brood/circuits.hpp>

#include "lanes.hpp"
#include "walks.hpp"

namespace brood::detail {

/// A gate in one word. Its signals are those of slots.
struct PackedGate {
  std::uint32_t bits;

  static constexpr PackedGate of(Gate gate) {
    return {gate.a.code | gate.b.code << 15U | (gate.is_xor ? 1U << 30U : 0)};
  }
  [[nodiscard]] constexpr Signal a() const { return {bits & 0x7FFFU}; }
  [[nodiscard]] constexpr Signal b() const { return {bits >> 15U & 0x7FFFU}; }
  [[nodiscard]] constexpr bool is_xor() const { return bits >> 30U != 0; }
};

template <class Lanes>
class Wiring {
 public:
  template <class Memory>
  constexpr Wiring(const Walk& walk, Memory& arena)
      : first_(1 + walk.inputs),
        output_count_(walk.outputs),
        times_(walk.times),
        gates_(arena.template take<PackedGate>(walk.slots())),
        marks_(arena.template take<std::uint32_t>(walk.slots())),
        fanouts_(arena.template take<std::uint16_t>(walk.slots())),
        order_(arena.template take<std::uint16_t>(walk.slots() + Walk::kMaxSteps)),
        free_(arena.template take<std::uint16_t>(walk.slots())),
        spare_(arena.template take<std::uint16_t>(std::max(walk.slots(), walk.outputs + 1))),
        outputs_(arena.template take<std::uint16_t>(walk.outputs)),
        levels_(arena.template take<std::uint32_t>(times_ != nullptr ? walk.slots() : 0)) {}

  /// The slots before this are the constant and the inputs.
  [[nodiscard]] constexpr std::uint32_t first_gate() const { return first_; }
  [[nodiscard]] constexpr std::uint32_t size() const { return size_; }
  [[nodiscard]] constexpr const PackedGate* gates() const { return gates_; }
  [[nodiscard]] constexpr PackedGate gate(std::uint32_t slot) const { return gates_[slot]; }
  [[nodiscard]] constexpr Signal output(std::uint32_t index) const { return {outputs_[index]}; }
  [[nodiscard]] constexpr std::uint32_t fanouts(std::uint32_t slot) const { return fanouts_[slot]; }
  [[nodiscard]] constexpr bool timed() const { return times_ != nullptr; }
  [[nodiscard]] constexpr int level(std::uint32_t slot) const {
    return timed() ? static_cast<int>(levels_[slot]) : 0;
  }
  /// A list that is free between the calls of this class.
  [[nodiscard]] constexpr std::uint16_t* spare() const { return spare_; }

  // After focus(), the order has the divisors, the pivot, a gap for new gates, and its fanout cone.

  [[nodiscard]] constexpr const std::uint16_t* order() const { return order_; }
  /// From here on, the rows and levels are out of date.
  [[nodiscard]] constexpr std::uint32_t stale() const { return stale_; }
  [[nodiscard]] constexpr std::uint32_t divisors() const { return divisors_; }
  [[nodiscard]] constexpr std::uint32_t cone() const { return divisors_ + 1 + Walk::kMaxSteps; }
  [[nodiscard]] constexpr std::uint32_t end() const { return end_; }
  [[nodiscard]] constexpr bool in_cone(std::uint32_t slot) const { return marks_[slot] != 0; }

  BROOD_LANES void load(CircuitGenes<std::uint32_t> genes) {
    top_ = end_ = first_ + genes.size();
    divisors_ = first_;
    Lanes::sync();
    share<Lanes>(0, top_, [&](std::uint32_t slot) {
      gates_[slot] = PackedGate::of(slot < first_ ? Gate{} : genes.gate(slot - first_));
      order_[slot] = static_cast<std::uint16_t>(slot);
      marks_[slot] = fanouts_[slot] = 0;
      if (timed()) levels_[slot] = slot > 0 && slot < first_ ? times_[slot - 1] : 0;
    });
    share<Lanes>(0, output_count_, [&](std::uint32_t i) {
      outputs_[i] = static_cast<std::uint16_t>(genes.output(i).code);
    });
    Lanes::sync();
    BROOD_UNROLL(1)
    for (std::uint32_t i = 0; i < output_count_; ++i) size_ += hold(output(i));
  }

  BROOD_LANES void store(CircuitGenes<std::uint32_t> genes) {
    const std::uint32_t before = genes.size();
    std::uint32_t count = 0;
    in_rounds<Lanes>(1, end_, [&](std::uint32_t place, bool valid) {
      const std::uint32_t slot = order_[place];
      Lanes::append(spare_, count, slot, valid && (slot >= first_ ? fanouts_[slot] : slot) > 0);
    });
    Lanes::sync();
    std::uint32_t* wires = marks_;
    share<Lanes>(0, count, [&](std::uint32_t i) { wires[spare_[i]] = 1 + i; });
    Lanes::sync();
    const auto stored = [&](Signal of) { return Signal::of(wires[of.wire()]) ^ of.inverted(); };
    share<Lanes>(0, std::max(before, size_), [&](std::uint32_t i) {
      const PackedGate held = i < size_ ? gates_[spare_[first_ - 1 + i]] : PackedGate{};
      genes.set_gate(i, {stored(held.a()), stored(held.b()), held.is_xor()});
    });
    share<Lanes>(0, output_count_,
                 [&](std::uint32_t i) { genes.set_output(i, stored(output(i))); });
    write<Lanes>(genes.size(), size_);
  }

  /// The next gate after `slot`, going round. There must be one.
  [[nodiscard]] BROOD_LANES std::uint32_t next_gate(std::uint32_t slot) const {
    do {
      slot = slot + 1 < top_ ? slot + 1 : first_;
    } while (fanouts_[slot] == 0);
    return slot;
  }

  /// Moves `pivot` and all that depends on it to the back, and frees the gates that nothing reads.
  BROOD_LANES void focus(std::uint32_t pivot) {
    std::uint32_t others = first_;
    std::uint32_t inside = 0;
    stale_ = first_;
    in_rounds<Lanes>(first_, end_, [&](std::uint32_t place, bool valid) {
      const std::uint32_t slot = valid ? order_[place] : 0;
      const bool live = both(slot != 0, fanouts_[slot] > 0);
      const bool depends = mark(slot, live, pivot);
      if (Lanes::kSize > 1 || !live) Lanes::append(free_, free_count_, slot, !live && slot != 0);
      Lanes::append(order_, others, slot, both(live, !depends));
      Lanes::append(spare_, inside, slot, depends);
      stale_ += Lanes::ones(Lanes::ballot(both(both(live, !depends), place < divisors_)));
    });
    divisors_ = others;
    end_ = cone() + inside - 1;
    Lanes::sync();
    share<Lanes>(0, 1 + Walk::kMaxSteps, [&](std::uint32_t i) {
      order_[divisors_ + i] = static_cast<std::uint16_t>(i == 0 ? pivot : 0);
    });
    share<Lanes>(1, inside, [&](std::uint32_t i) { order_[cone() + i - 1] = spare_[i]; });
    Lanes::sync();
  }

  /// Brings the levels up to date, and returns the highest that the pivot could have without making
  /// an output late.
  BROOD_LANES int latest_level() {
    if (Lanes::rank() == 0) {
      BROOD_UNROLL(1)
      for (std::uint32_t place = stale_; place < end_; ++place) {
        const std::uint32_t slot = order_[place];
        if (slot == 0) continue;
        const std::uint32_t a = gates_[slot].a().wire();
        const std::uint32_t b = gates_[slot].b().wire();
        levels_[slot] = 1 + std::max(levels_[a], levels_[b]);
        // A mark in the cone becomes the number of gates on the longest path from the pivot.
        if (place >= divisors_) marks_[slot] = 1 + std::max(marks_[a], marks_[b]);
      }
    }
    Lanes::sync();
    std::uint32_t haste = 0;
    share<Lanes>(0, output_count_, [&](std::uint32_t i) {
      if (const std::uint32_t path = marks_[output(i).wire()]; path > 0)
        haste = std::max(haste, kNever + path - 1 - times_[first_ - 1 + i]);
    });
    return kNever - static_cast<int>(Lanes::max(haste));
  }

  /// Counts one more reader of `signal`, and returns how many gates that brings back to life.
  BROOD_LANES std::uint32_t hold(Signal signal) { return count_reader<true>(signal.wire()); }
  /// The reverse. Gates that it frees stay in the order until the next focus().
  BROOD_LANES std::uint32_t release(Signal signal) { return count_reader<false>(signal.wire()); }

  /// Adds the `index`th gate of a move. It takes over a hold on each operand, and has one itself.
  BROOD_LANES Signal add(std::uint32_t index, Gate added) {
    const std::uint32_t slot = free_count_ > 0 ? free_[--free_count_] : top_++;
    if (Lanes::rank() == 0) {
      gates_[slot] = PackedGate::of(added);
      fanouts_[slot] = 1;
      order_[divisors_ + 1 + index] = static_cast<std::uint16_t>(slot);
    }
    return Signal::of(slot);
  }

  /// Lets the readers of `pivot`, whose operands are released, read `by`, which is held once.
  BROOD_LANES void replace(std::uint32_t pivot, Signal by, std::uint32_t new_size) {
    const auto moved = [&](Signal of) { return of.wire() == pivot ? by ^ of.inverted() : of; };
    Lanes::sync();
    share<Lanes>(cone(), end_, [&](std::uint32_t place) {
      PackedGate& reader = gates_[order_[place]];
      reader = PackedGate::of({moved(reader.a()), moved(reader.b()), reader.is_xor()});
    });
    share<Lanes>(0, output_count_, [&](std::uint32_t i) {
      outputs_[i] = static_cast<std::uint16_t>(moved(output(i)).code);
    });
    if (Lanes::rank() == 0) {
      fanouts_[by.wire()] = static_cast<std::uint16_t>(fanouts_[by.wire()] + fanouts_[pivot] - 1);
      fanouts_[pivot] = 0;
    }
    size_ = new_size;
    Lanes::sync();
  }

  static constexpr int kNever = 1 << 30;

 private:
  /// Marks the lanes' gates that depend on `pivot`. The gates before theirs are marked already.
  BROOD_LANES bool mark(std::uint32_t slot, bool live, std::uint32_t pivot) {
    // Until this round is settled, a gate's mark is the bit of its lane.
    if constexpr (Lanes::kSize > 1) {
      if (live) marks_[slot] = 1U << Lanes::rank();
      Lanes::sync();
    }
    const std::uint32_t reads = marks_[gates_[slot].a().wire()] | marks_[gates_[slot].b().wire()];
    const std::uint32_t reads_or_is = slot == pivot ? ~0U : reads;
    bool depends = (live ? reads_or_is : 0) == ~0U;
    if constexpr (Lanes::kSize > 1) {
      for (std::uint32_t known = 0, now = Lanes::ballot(depends); now != known;) {
        known = now;
        depends = both(live, (reads & known) != 0) ? true : depends;
        now = Lanes::ballot(depends);
      }
      Lanes::sync();
    }
    if (Lanes::kSize == 1 || live) marks_[slot] = depends ? ~0U : 0;
    return depends;
  }

  template <bool kMore>
  BROOD_LANES std::uint32_t count_reader(std::uint32_t slot) {
    std::uint32_t turned = 0;
    for (std::uint32_t waiting = 0;;) {
      const PackedGate held = gates_[slot];
      const std::uint32_t readers = fanouts_[slot];
      write<Lanes>(fanouts_[slot], kMore ? readers + 1 : readers - 1);
      if (readers == (kMore ? 0U : 1U) && slot >= first_) {
        ++turned;
        write<Lanes>(spare_[waiting++], held.b().wire());
        slot = held.a().wire();
      } else if (waiting > 0) {
        slot = spare_[--waiting];
      } else {
        return turned;
      }
    }
  }

  std::uint32_t first_;
  std::uint32_t output_count_;
  const std::uint32_t* times_;
  PackedGate* gates_;
  std::uint32_t* marks_;
  /// Readers, outputs included.
  std::uint16_t* fanouts_;
  /// A 0 after the first place is a gap.
  std::uint16_t* order_;
  std::uint16_t* free_;
  std::uint16_t* spare_;
  std::uint16_t* outputs_;
  std::uint32_t* levels_;

  std::uint32_t size_ = 0;
  /// The slots from here on have never been used.
  std::uint32_t top_ = 0;
  std::uint32_t free_count_ = 0;
  std::uint32_t stale_ = 0;
  std::uint32_t divisors_ = 0;
  std::uint32_t end_ = 0;
};

}  // namespace brood::detail

// Experience replay. It keeps either an environment's states, from which a network's inputs are
// built whenever they are needed (after Köster, Groß and Krüger, 2022), or those inputs themselves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/detail/episode.hpp>

namespace brood::detail {

/// Checkpoints hold its bytes, so any bytes must be safe to use.
struct Outcome {
  float reward;
  std::uint16_t action;
  std::uint8_t terminated;
  /// Whether the episode ended, for that reason or because it ran out of steps.
  std::uint8_t last;
};

/// One step. `after` is the episode's real next state, never the start of another.
template <class Seen>
struct Record {
  Outcome outcome;
  Seen before;
  Seen after;
};

template <class Env>
struct StoredInputs {
  std::array<float, kObservations<Env>> values;
};

/// Inputs are built in runs of this many, within which the compiler can share an image row's work.
inline constexpr int kInputRun = 16;

/// Calls `put(i, input)` for the inputs from `first`, which starts a run, to before `end`.
template <class Env, class Put>
BROOD_HD void build_inputs(const Env& env, const typename Env::State& state, int first, int end,
                           Put put) {
  const auto seen = env.observe(state);
  for (int run = first / kInputRun; (run + 1) * kInputRun <= end; ++run, first += kInputRun) {
    for (int k = 0; k < kInputRun; ++k) {
      const auto i = static_cast<std::uint32_t>(run * kInputRun | k);
      put(static_cast<int>(i), input_of(env, seen, i));
    }
  }
  for (int i = first; i < end; ++i) put(i, input_of(env, seen, i));
}
template <class Env, class Put>
BROOD_HD void build_inputs(const Env& /*env*/, const StoredInputs<Env>& stored, int first, int end,
                           Put put) {
  for (int i = first; i < end; ++i) put(i, stored.values[i]);
}

/// What the update needs of a sample, besides its inputs.
struct TdTerms {
  int action;
  /// The discounted sum of its steps' rewards.
  float reward;
  /// Of the value where it ends: 0 after termination, but not after truncation.
  float discount;
};

/// The places of a ring of records.
struct RingBuffer {
  std::uint32_t capacity;
  /// Where the next record goes.
  std::uint32_t head;
  std::uint32_t filled;

  BROOD_HD RingBuffer(std::uint32_t size, std::uint64_t added)
      : capacity(size),
        head(static_cast<std::uint32_t>(added % size)),
        filled(added < size ? static_cast<std::uint32_t>(added) : size) {}

  [[nodiscard]] BROOD_HD std::uint32_t after(std::uint32_t place) const {
    return place + 1 == capacity ? 0 : place + 1;
  }
  BROOD_HD void advance() {
    head = after(head);
    if (filled < capacity) ++filled;
  }

  /// Follows up to `steps` steps from `place`, as far as the episode and the ring go. Leaves
  /// `place` at the last.
  template <class Seen>
  BROOD_HD TdTerms follow(const Record<Seen>* records, std::uint32_t& place, std::uint32_t steps,
                          float gamma) const {
    Outcome outcome = records[place].outcome;
    TdTerms terms{outcome.action, outcome.reward, gamma};
    for (; steps > 1 && outcome.last == 0 && after(place) != head; --steps) {
      place = after(place);
      outcome = records[place].outcome;
      terms.reward += terms.discount * outcome.reward;
      terms.discount *= gamma;
    }
    if (outcome.terminated != 0) terms.discount = 0;
    return terms;
  }
};

}  // namespace brood::detail

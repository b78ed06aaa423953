// One step of a network, written once for every schedule on both devices. A schedule decides what
// a word is (neurons.hpp), where the genome and the values lie, and who computes which neuron.
// Each neuron's terms are always added in the same order, so all schedules give the same bits.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <brood/detail/network_plan.hpp>
#include <brood/detail/neurons.hpp>

namespace brood::detail {

/// The words of one lane of a tile.
template <class Word>
struct Strided {
  Word* first;
  std::uint32_t stride = kTileLanes;

  BROOD_HD Word& operator[](std::uint32_t index) const { return first[index * stride]; }
};

/// A schedule divides a layer among workers, which take turns at groups of 32 neurons. A worker is
/// kAbreast threads. This schedule is a single thread.
struct SerialSchedule {
  static constexpr std::uint32_t kAbreast = 1;

  BROOD_HD static std::uint32_t member() { return 0; }
  BROOD_HD static std::uint32_t members() { return 1; }
  /// This thread's number within its worker.
  BROOD_HD static std::uint32_t thread_in_worker() { return 0; }
  /// Combines the bits of all the worker's threads.
  template <class Word>
  BROOD_HD static Word merge(Word bits) {
    return bits;
  }
  BROOD_HD static void sync() {}
};

/// Calls `body(i)` for each i below `count`, shared among the schedule's threads, and then
/// synchronises them.
template <class Schedule, class Body>
BROOD_HD void share_out(std::uint32_t count, Body body) {
  const std::uint32_t threads = Schedule::members() * Schedule::kAbreast;
  for (std::uint32_t i = Schedule::member() * Schedule::kAbreast + Schedule::thread_in_worker();
       i < count; i += threads)
    body(i);
  Schedule::sync();
}

/// `genome[i]` is a Word, or one that all lanes share. `values[i]` is a Word.
template <class Lanes, class Schedule, class Genome, class Store>
class NetworkRun {
  using Word = typename Lanes::Word;
  using Int = typename Lanes::Int;
  using Real = typename Lanes::Real;
  using Stage = NetworkPlan::Stage;
  using Source = NetworkPlan::Source;

  /// A thread on its own takes several neurons at once, which share the reading of each input.
  static constexpr std::uint32_t kTogether = Schedule::kAbreast == 1 ? 4 : 1;
  template <class T>
  using Several = std::array<T, kTogether>;

 public:
  BROOD_HD NetworkRun(const NetworkPlan& plan, Genome genome, Store values)
      : plan_(&plan), genome_(genome), values_(values) {}

  /// Clears the recurrent state, to start a sequence.
  BROOD_HD void forget() const {
    share_out<Schedule>(plan_->value_words - plan_->memory_at,
                        [&](std::uint32_t i) { values_[plan_->memory_at + i] = Word{}; });
  }

  /// Passes `input(i)` through the input layer's activation.
  template <class Input>
  BROOD_HD void take_inputs(Input input) const {
    fill(plan_->input(), [&](const Several<std::uint32_t>& neurons) {
      Several<Real> inputs;
      for (std::uint32_t t = 0; t < kTogether; ++t) inputs[t] = input(neurons[t]);
      return inputs;
    });
  }

  /// The same for the words that take_inputs() made elsewhere.
  template <class Words>
  BROOD_HD void take_input_words(Words words) const {
    share_out<Schedule>(plan_->input().words(), [&](std::uint32_t i) { values_[i] = words[i]; });
  }

  BROOD_HD void step() const {
    step([](const Stage& /*stage*/) { return false; });
  }

  /// `shortcut(stage)` may compute a layer in its own way, and says whether it did.
  template <class Shortcut>
  BROOD_HD void step(Shortcut shortcut) const {
    for (std::uint32_t i = 1; i < plan_->stage_count; ++i) {
      const Stage& stage = plan_->stages[i];
      if (shortcut(stage)) continue;
      fill(stage, [&](const Several<std::uint32_t>& neurons) { return excess(stage, neurons); });
    }
    for (std::uint32_t i = 0; i < plan_->stage_count && plan_->memory_at < plan_->value_words;
         ++i) {
      const Stage& stage = plan_->stages[i];
      if (stage.previous_at == 0) continue;
      share_out<Schedule>(stage.words(), [&](std::uint32_t k) {
        values_[stage.previous_at + k] = values_[stage.values_at + k];
      });
    }
  }

  [[nodiscard]] BROOD_HD Real output(std::uint32_t index) const {
    return value(plan_->output().values, plan_->output().values_at, index);
  }

 private:
  [[nodiscard]] BROOD_HD Real value(Values kind, std::uint32_t at, std::uint32_t index) const {
    if (kind == Values::real) return bit_cast<Real>(values_[at + index]);
    return bit_value<Lanes>(values_[at + index / 32] >> index % 32, kind == Values::sign);
  }
  [[nodiscard]] BROOD_HD Word gene(std::uint32_t index) const { return Lanes::all(genome_[index]); }

  /// Sets each neuron of `stage` to the activation of what `sums_of` gives it.
  template <class Sums>
  BROOD_HD void fill(const Stage& stage, Sums sums_of) const {
    for (std::uint32_t group = Schedule::member(); group * 32 < stage.width;
         group += Schedule::members()) {
      const std::uint32_t end = std::min(group * 32 + 32, stage.width);
      Word bits{};
      for (std::uint32_t first = group * 32 + Schedule::thread_in_worker(); first < end;
           first += Schedule::kAbreast * kTogether) {
        // Past the end, the last neuron is simply computed again.
        Several<std::uint32_t> neurons;
        for (std::uint32_t t = 0; t < kTogether; ++t) neurons[t] = std::min(first + t, end - 1);
        const Several<Real> sums = sums_of(neurons);
        for (std::uint32_t t = 0; t < kTogether; ++t) {
          if (stage.values == Values::real) {
            values_[stage.values_at + neurons[t]] =
                bit_cast<Word>(activate<Lanes>(stage.activation, sums[t]));
          } else {
            bits |= Lanes::if_positive(sums[t], Lanes::all(1U << neurons[t] % 32), Word{});
          }
        }
      }
      if (stage.values == Values::real) continue;
      bits = Schedule::merge(bits);
      if (Schedule::thread_in_worker() == 0) values_[stage.values_at + group] = bits;
    }
    Schedule::sync();
  }

  /// The pre-activation: the sum over each link in turn, less the threshold.
  [[nodiscard]] BROOD_HD Several<Real> excess(const Stage& stage,
                                              const Several<std::uint32_t>& neurons) const {
    Several<Real> sums{};
    for (std::uint32_t i = stage.first_source; i < stage.end_source; ++i) {
      const Source& source = plan_->sources[i];
      const Several<Real> dots = source.weights == Weights::real || source.values == Values::real
                                     ? real_dots(source, stage.width, neurons)
                                     : whole_dots(source, stage.width, neurons);
      for (std::uint32_t t = 0; t < kTogether; ++t) {
        sums[t] += source.weights == Weights::byte ? dots[t] * WeightMatrix::kByteUnit : dots[t];
      }
    }
    for (std::uint32_t t = 0; t < kTogether; ++t) {
      sums[t] -= bit_cast<Real>(gene(stage.thresholds_at + neurons[t]));
    }
    return sums;
  }

  /// Folds `count` terms into a sum for each neuron. Term k takes `input(k)` and word
  /// k / kPerWord of the neuron's weights, and `add(sum, weights, input, k)` adds it.
  template <class Sum, std::uint32_t kPerWord, class Input, class Add>
  [[nodiscard]] BROOD_HD Several<Sum> fold(const Source& source, std::uint32_t width,
                                           const Several<std::uint32_t>& neurons,
                                           std::uint32_t count, Input input, Add add) const {
    Several<Sum> sums{};
    for (std::uint32_t k = 0; k < count; ++k) {
      const auto x = input(k);
      const std::uint32_t row = source.weights_at + k / kPerWord * width;
      for (std::uint32_t t = 0; t < kTogether; ++t)
        sums[t] = add(sums[t], gene(row + neurons[t]), x, k);
    }
    return sums;
  }

  [[nodiscard]] BROOD_HD Several<Real> real_dots(const Source& source, std::uint32_t width,
                                                 const Several<std::uint32_t>& neurons) const {
    const auto input = [&](std::uint32_t k) { return value(source.values, source.values_at, k); };
    if (source.weights == Weights::real) {
      const auto add = [](Real sum, Word w, Real x, std::uint32_t) {
        return sum + bit_cast<Real>(w) * x;
      };
      if (source.values != Values::real)
        return fold<Real, 1>(source, width, neurons, source.inputs, input, add);
      // Without a branch for each term, several terms' loads can be under way.
      const auto real = [&](std::uint32_t k) { return value(Values::real, source.values_at, k); };
      return fold<Real, 1>(source, width, neurons, source.inputs, real, add);
    }
    if (source.weights == Weights::byte) {
      return fold<Real, 4>(source, width, neurons, source.inputs, input,
                           [](Real sum, Word w, Real x, std::uint32_t k) {
                             return sum + Lanes::to_real(signed_byte<Lanes>(w, k % 4)) * x;
                           });
    }
    const bool sign = source.weights == Weights::sign;
    return fold<Real, 32>(source, width, neurons, source.inputs, input,
                          [sign](Real sum, Word w, Real x, std::uint32_t k) {
                            return sum + bit_value<Lanes>(w >> k % 32, sign) * x;
                          });
  }

  [[nodiscard]] BROOD_HD Several<Real> whole_dots(const Source& source, std::uint32_t width,
                                                  const Several<std::uint32_t>& neurons) const {
    const Several<Int> sums = source.weights == Weights::byte ? byte_dots(source, width, neurons)
                                                              : bit_dots(source, width, neurons);
    Several<Real> dots;
    for (std::uint32_t t = 0; t < kTogether; ++t) dots[t] = Lanes::to_real(sums[t]);
    return dots;
  }

  [[nodiscard]] BROOD_HD Several<Int> byte_dots(const Source& source, std::uint32_t width,
                                                const Several<std::uint32_t>& neurons) const {
    constexpr std::uint32_t kLowBits = 0x01010101;
    const Word low_byte = Lanes::all(source.values == Values::sign ? 0xFFU : 0U);
    const auto four_bytes = [&](std::uint32_t k) {
      // The product puts bit i at bit 8 i.
      const Word on = (values_[source.values_at + k / 8] >> k % 8 * 4 & 15U) * 0x204081U & kLowBits;
      return on | (on ^ kLowBits) * low_byte;
    };
    return fold<Int, 1>(
        source, width, neurons, ceil_div(source.inputs, 4U), four_bytes,
        [](Int sum, Word w, Word x, std::uint32_t) { return add_products<Lanes>(sum, w, x); });
  }

  [[nodiscard]] BROOD_HD Several<Int> bit_dots(const Source& source, std::uint32_t width,
                                               const Several<std::uint32_t>& neurons) const {
    const auto count = [&](auto term) {
      return fold<Int, 1>(
          source, width, neurons, ceil_div(source.inputs, 32U),
          [&](std::uint32_t k) { return values_[source.values_at + k]; },
          [term](Int sum, Word w, Word x, std::uint32_t) { return sum + term(w, x); });
    };
    const bool sign_weights = source.weights == Weights::sign;
    const bool sign_values = source.values == Values::sign;
    if (sign_weights && sign_values) {
      Several<Int> sums = count([](Word w, Word x) { return Lanes::ones(w ^ x); });
      for (Int& sum : sums) sum = bit_cast<Int>(Lanes::all(source.inputs)) - 2 * sum;
      return sums;
    }
    if (sign_weights || sign_values) {
      // The dot product of bits and signs: each set bit adds -1, and 2 more if its sign is
      // positive.
      return count([sign_weights](Word w, Word x) {
        return 2 * Lanes::ones(w & x) - Lanes::ones(sign_weights ? x : w);
      });
    }
    return count([](Word w, Word x) { return Lanes::ones(w & x); });
  }

  const NetworkPlan* plan_;
  Genome genome_;
  Store values_;
};

template <class Lanes, class Schedule, class Genome, class Store>
BROOD_HD NetworkRun<Lanes, Schedule, Genome, Store> network_run(const NetworkPlan& plan,
                                                                Genome genome, Store values) {
  return {plan, genome, values};
}

}  // namespace brood::detail

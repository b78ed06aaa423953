// The CPU's schedule: each lane of a vector has a case or an episode of its own.
#include <algorithm>
#include <cstring>
#include <utility>

#include <brood/detail/network_run.hpp>
#include <brood/detail/network_tile.hpp>

#include "batch.hpp"

namespace brood::detail {
namespace {

/// It compares nothing, and never mixes a variable into a vector's arithmetic: for both, g++ would
/// choose lane-by-lane instructions before it knows the instruction set.
template <class Words, class Ints, class Reals>
struct Vector {
  using Word = Words;
  using Int = Ints;
  using Real = Reals;

  static Word all(Word word) { return word; }
  static Word all(std::uint32_t word) {
    return [word]<std::size_t... kLane>(std::index_sequence<kLane...>) {
      Word first{};
      std::memcpy(&first, &word, sizeof word);
      return __builtin_shufflevector(first, first, (kLane * 0)...);
    }(std::make_index_sequence<sizeof(Word) / sizeof word>());
  }

  static Real to_real(Int whole) { return __builtin_convertvector(whole, Real); }

  static Int ones(Word word) {
    word -= word >> 1U & 0x55555555U;
    word = (word & 0x33333333U) + (word >> 2U & 0x33333333U);
    return bit_cast<Int>(((word + (word >> 4U)) & 0x0F0F0F0FU) * 0x01010101U >> 24U);
  }

  /// As whole numbers, the floats above 0 run from 1 to infinity's bits.
  static Word if_positive(Real x, Word then, Word otherwise) {
    constexpr std::uint32_t kInfinity = 0x7F800000;
    const Word less = bit_cast<Word>(x) - 1U;
    const auto mask = bit_cast<Word>(bit_cast<Int>(~less & (less - kInfinity)) >> 31);
    return (then & mask) | (otherwise & ~mask);
  }
};

template <class T, std::size_t kBytes>
struct Wide {
  using Type [[gnu::vector_size(kBytes)]] = T;
};
template <std::size_t kBytes>
using VectorOf =
    Vector<typename Wide<std::uint32_t, kBytes>::Type, typename Wide<std::int32_t, kBytes>::Type,
           typename Wide<float, kBytes>::Type>;

/// The vectors that start at `lane` in each of `rows`.
template <class Word, class Row>
Strided<Word> vectors(Row* rows, std::uint32_t lane) {
  return {reinterpret_cast<Word*>(&rows->lanes[lane]), sizeof(Row) / sizeof(Word)};
}

void run_tile(NetworkTile& tile, std::span<NetworkTile::Row<float>> outputs,
              const NetworkBatch& batch, std::size_t network, std::size_t index) {
  const std::size_t first = index * kTileLanes;
  const auto lanes =
      static_cast<std::uint32_t>(std::min<std::size_t>(kTileLanes, batch.sequences - first));
  for (std::uint32_t lane = 0; lane < lanes; ++lane) tile.load(lane, batch.genomes[network]);
  for (std::size_t step = 0; step < batch.steps; ++step) {
    tile.step(bits_before(lanes, 0), batch.input_words[index * batch.steps + step], outputs.data());
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      const std::span to = batch.output(network, first + lane, step);
      for (std::size_t i = 0; i < to.size(); ++i) to[i] = outputs[i].lanes[lane];
    }
  }
}

}  // namespace

NetworkTile::NetworkTile(const NetworkPlan& plan, bool shared)
    : plan_(&plan), weights_(shared ? 0 : plan.genes), values_(plan.value_words) {}

void NetworkTile::load(std::uint32_t lane, std::span<const std::uint32_t> genome) {
  genome_ = genome.data();
  for (std::size_t i = 0; i < weights_.size(); ++i) weights_[i].lanes[lane] = genome[i];
  network_run<Scalar, SerialSchedule>(*plan_, genome_, vectors<std::uint32_t>(values_.data(), lane))
      .forget();
}

template <class Lanes>
void NetworkTile::step_lanes(std::uint32_t lane, const Row<float>* inputs, Row<float>* outputs) {
  using Word = typename Lanes::Word;
  using Real = typename Lanes::Real;
  const Strided<Word> values = vectors<Word>(values_.data(), lane);
  const auto shared = network_run<Lanes, SerialSchedule>(*plan_, genome_, values);
  if (inputs != nullptr) {
    shared.take_inputs([&](std::uint32_t i) { return vectors<const Real>(inputs, lane)[i]; });
  }
  if (weights_.empty()) {
    shared.step();
  } else {
    network_run<Lanes, SerialSchedule>(*plan_, vectors<Word>(weights_.data(), lane), values).step();
  }
  for (std::uint32_t i = 0; i < plan_->output().width; ++i) {
    vectors<Real>(outputs, lane)[i] = shared.output(i);
  }
}

void NetworkTile::step(std::uint32_t live, const Row<float>* inputs, Row<float>* outputs) {
  with_simd(simd_, [&]<std::size_t kBytes>(VectorBytes<kBytes> /*bytes*/) {
    constexpr std::uint32_t kWidth = kBytes / sizeof(float);
    for (std::uint32_t lane = 0; lane < kTileLanes; lane += kWidth) {
      if ((live >> lane) % (1U << kWidth) != 0) step_lanes<VectorOf<kBytes>>(lane, inputs, outputs);
    }
  });
}

void NetworkTile::step(std::uint32_t live, std::span<const std::uint32_t> input_words,
                       Row<float>* outputs) {
  std::memcpy(values_.data(), input_words.data(), input_words.size_bytes());
  step(live, nullptr, outputs);
}

void run_on_cpu(Context& context, const NetworkPlan& plan, const NetworkBatch& batch) {
  constexpr std::size_t kGenesInTask = 20'000;
  const std::size_t tiles = batch.tiles();
  const auto run = [&](std::size_t i, std::size_t end) {
    NetworkTile tile(plan, true);
    std::vector<NetworkTile::Row<float>> outputs(plan.output().width);
    for (; i < end; ++i) run_tile(tile, outputs, batch, i / tiles, i % tiles);
  };
  Engine::parallel_for(context, batch.genomes.count * tiles,
                       ceil_div<std::size_t>(kGenesInTask, plan.genes), run);
}

}  // namespace brood::detail

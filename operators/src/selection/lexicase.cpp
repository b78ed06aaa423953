// Down-sampled lexicase selection. Filtering by one case after another leaves the individuals whose
// misses come first in dictionary order, so one pass that keeps the least needs no list of
// survivors.
#include <algorithm>
#include <array>

#include "catalog.hpp"

namespace brood::detail {
namespace selection {

constexpr std::uint32_t kMaxCases = 256;
/// An individual's misses on this generation's cases.
using Misses = std::array<std::uint32_t, kMaxCases / 32>;

BROOD_HD std::uint32_t bit_of(std::span<const std::uint32_t> words, std::uint32_t index) {
  return words[index / 32] >> (index % 32) & 1U;
}

/// A random order of cases, drawn only as far as it is needed.
class CaseOrder {
 public:
  BROOD_HD CaseOrder(Rng rng, std::uint32_t cases) : rng_(rng), cases_(cases) {
    for (std::uint32_t i = 0; i < cases; ++i) order_[i] = static_cast<std::uint8_t>(i);
  }

  /// Whether `a` passes the first case on which the two differ. There must be one.
  BROOD_HD bool prefers(const Misses& a, const Misses& b) {
    for (std::uint32_t i = 0;; ++i) {
      if (i == drawn_) {
        std::swap(order_[i], order_[i + rng_.below(cases_ - i)]);
        ++drawn_;
      }
      const std::uint32_t missed = bit_of(a, order_[i]);
      if (missed != bit_of(b, order_[i])) return missed == 0;
    }
  }

 private:
  Rng rng_;
  std::uint32_t cases_;
  std::uint32_t drawn_ = 0;
  std::array<std::uint8_t, kMaxCases> order_;
};

BROOD_HD bool same(const Misses& a, const Misses& b) {
  std::uint32_t difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

class Lexicase final : public Selection, public OnlyLaunches {
 public:
  void options(Options& options) override {
    options.add("lexicase-cases", cases_, "cases drawn for a generation's selections")
        .range(1, kMaxCases);
    options.add("lexicase-pool", pool_, "individuals that compete in one selection; 0 for all");
  }

  void request(const Task& task, Layout& layout) override {
    if (task.miss_words == 0) {
      throw InputError("--selection lexicase needs a problem with fitness cases");
    }
    layout.miss_words = task.miss_words;
  }

  void reserve(const Population& population) override {
    cases_in_use_ = Buffer<std::uint32_t>(population.context(),
                                          std::min(cases_, population.layout().miss_words * 32));
    misses_ = Buffer<Misses>(population.context(), population.size());
  }

  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    down_sample(population, streams[picks.size()]);
    const std::span<const Misses> misses = misses_.span();
    const auto count = static_cast<std::uint32_t>(misses.size());
    const auto cases = static_cast<std::uint32_t>(cases_in_use_.size());
    const std::uint32_t pool = pool_ == 0 ? count : std::min(pool_, count);
    for_each(population.context(), picks.size(), [=] BROOD_HD(std::size_t pick) {
      Rng rng = streams[pick];
      CaseOrder order(rng.part(0), cases);
      // Children are bred independently, so neighbours make as random a pool as any.
      std::uint32_t winner = rng.below(count);
      std::uint32_t rival = winner;
      for (std::uint32_t seen = 1, ties = 1; seen < pool; ++seen) {
        rival = rival + 1 < count ? rival + 1 : 0;
        if (merit[rival] == kNoMerit) continue;
        if (merit[winner] != kNoMerit && same(misses[rival], misses[winner])) {
          if (rng.below(++ties) == 0) winner = rival;
        } else if (merit[winner] == kNoMerit || order.prefers(misses[rival], misses[winner])) {
          winner = rival;
          ties = 1;
        }
      }
      picks[pick] = winner;
    });
  }

  /// Draws one case from each of equal strata, so that none repeats, and packs the misses on them.
  void down_sample(const Population& population, Rng rng) {
    const Rows<const std::uint32_t> all = population.misses();
    const std::span cases = cases_in_use_.span();
    for_each(population.context(), cases.size(), [=] BROOD_HD(std::size_t i) {
      const auto first = static_cast<std::uint32_t>(all.width * 32 * i / cases.size());
      const auto end = static_cast<std::uint32_t>(all.width * 32 * (i + 1) / cases.size());
      cases[i] = first + rng.part(i).below(end - first);
    });
    const std::span misses = misses_.span();
    for_each(population.context(), misses.size(), [=] BROOD_HD(std::size_t i) {
      Misses packed{};
      for (std::size_t k = 0; k < cases.size(); ++k) {
        packed[k / 32] |= bit_of(all[i], cases[k]) << (k % 32);
      }
      misses[i] = packed;
    });
  }

 private:
  std::uint32_t cases_ = kMaxCases;
  std::uint32_t pool_ = 256;
  Buffer<std::uint32_t> cases_in_use_;
  Buffer<Misses> misses_;
};

}  // namespace selection

void register_lexicase(Registry& registry) {
  registry.selection<selection::Lexicase>("lexicase",
                                          "filters by fitness cases in a fresh random order");
}

}  // namespace brood::detail

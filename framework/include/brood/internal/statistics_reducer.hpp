#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <brood/buffer.hpp>
#include <brood/population.hpp>

namespace brood::detail {

/// Part of a population, summed up. Parts merge in a fixed order, so every device gets the same.
struct Tally {
  /// Those whose fitness is not NaN, and of them those that the sums cover: the finite ones.
  std::uint32_t valid = 0;
  std::uint32_t finite = 0;
  std::uint64_t total_size = 0;
  /// The sums are of fitness less `origin`, a typical value, which keeps their squares precise.
  double origin = 0;
  double sum = 0;
  double sum_of_squares = 0;
  /// The best individual; of equals, the first.
  double best_merit = kNoMerit;
  double best_fitness = 0;
  std::uint32_t best = 0;
  std::uint32_t best_size = 0;

  [[nodiscard]] BROOD_HD Quality quality() const { return {best_merit, best_size}; }
  [[nodiscard]] double mean() const;
  [[nodiscard]] double deviation() const;
};

/// Tallies the first objective of populations of up to one size.
class StatisticsReducer {
 public:
  StatisticsReducer() = default;
  StatisticsReducer(Context& context, std::size_t size, Ordering ordering);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Starts the work, whose result is on the device, in best().
  void run(const Population& population) { launch(population, nullptr); }
  /// The index of the best individual.
  [[nodiscard]] std::span<const std::uint32_t> best() const { return best_.span(); }

  /// Like run(), and sends the tally of the whole population to the host.
  void report(const Population& population);
  /// Waits for that, but not for any work given since.
  [[nodiscard]] Tally total() const;

  /// Waits for the share of distinct genomes in an evenly spaced sample.
  [[nodiscard]] double diversity(const Population& population);

 private:
  void launch(const Population& population, Tally* total);

  Context* context_ = nullptr;
  std::size_t size_ = 0;
  Ordering ordering_;
  Buffer<Tally> tallies_;
  /// For each tally, how many of those that merge into it are ready.
  Buffer<std::uint32_t> arrivals_;
  Buffer<std::uint32_t> best_;
  Buffer<std::uint64_t> hashes_;
  std::unique_ptr<Mailbox> mailbox_;
};

}  // namespace brood::detail

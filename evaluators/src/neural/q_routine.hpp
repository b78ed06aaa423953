// Deals a routine's jobs to a block's warps, by a model of their cost.
#pragma once

#include <span>
#include <vector>

#include <brood/detail/q_program.hpp>

namespace brood::detail {

/// In a processor's cycles.
struct QTime {
  /// From start to end, with the processor to itself.
  double alone = 0;
  /// For which it keeps other blocks from the processor.
  double busy = 0;

  QTime& operator+=(const QTime& other) {
    alone += other.alone;
    busy += other.busy;
    return *this;
  }
};

/// A routine is a sequence of phases, with a barrier between two.
class QRoutineBuilder {
 public:
  /// A job for a whole matrix of `rows` by `columns` atoms.
  struct Product {
    QJob job;
    int rows;
    int columns;
  };

  /// `far_cycles` is what a quad of global memory costs.
  QRoutineBuilder(int warps, double far_cycles) : far_cycles_(far_cycles), warps_(warps) {}

  /// Says that the first `warps` warps come to the next phase late.
  void delay(int warps, double cycles);
  /// Adds a phase of products, which it cuts into tiles.
  void add_products(std::span<const Product> products, bool may_be_wide);
  /// Adds a phase of runs, which it cuts into even pieces.
  void add_runs(std::span<const QJob> runs);

  [[nodiscard]] QTime time() const { return time_; }
  /// Appends each warp's jobs, and notes where they start.
  void write(std::vector<QJob>& jobs, std::span<int> starts) const;

 private:
  struct Warp {
    std::vector<QJob> jobs;
    int barriers_passed = 0;
    double delay = 0;

    void append(QJob job, int phase);
  };
  struct Deal {
    std::vector<QJob> jobs;
    std::vector<int> warps;
    QTime time;
  };

  [[nodiscard]] Deal deal(std::vector<QJob> jobs) const;
  void add(const Deal& deal);

  double far_cycles_;
  std::vector<Warp> warps_;
  int phases_ = 0;
  QTime time_;
};

}  // namespace brood::detail

#include "q_routine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "q_costs.hpp"

namespace brood::detail {
namespace q_cost {

constexpr int kLanes = 32;

struct Cost {
  /// Of the warp, in cycles.
  double latency = 0;
  /// Loads and stores of a quad for each lane, and those of them that go to global memory.
  double accesses = 0;
  double far_accesses = 0;

  void access(int place, double count) {
    accesses += count;
    if (place >= kWorkspace) far_accesses += count;
  }
};

int results_place(const QJob& job, int place) { return job.sends != 0 ? kWorkspace : place; }

/// The quads that a warp takes at once.
int round_of(const QJob& job) {
  if (job.kind == QJob::kCopy) return kLanes * QJob::kLoads;
  return job.kind == QJob::kAdam ? kLanes : kLanes >> job.sharing();
}

Cost of_tile(const QJob& job) {
  const double side = job.is_wide() ? 2 : 1;
  const double stores = side * (job.last_column + 1);
  Cost cost;
  cost.access(job.tile.left.place, side * job.depth);
  cost.access(job.tile.right.place, side * job.depth);
  const double waits =
      cost.far_accesses > 0 ? ceil_div(+job.depth, QJob::atoms_ahead(job.is_wide())) : 0;
  cost.access(results_place(job, job.tile.results.place), stores);
  if (job.kind == QJob::kDeltas) cost.access(job.tile.values, stores);
  cost.latency =
      job.is_wide() ? kWideTile + kWideAtom * job.depth : kNarrowTile + kNarrowAtom * job.depth;
  cost.latency += waits * kFarLoads;
  return cost;
}

Cost of_run(const QJob& job) {
  const double rounds = ceil_div(job.run.quads, round_of(job));
  const double rows = static_cast<double>(job.run.quads) / kLanes;
  Cost cost;
  if (job.kind == QJob::kAdam) {
    cost.access(job.run.from, rows);
    for (const int place : {job.run.weights, job.run.first, job.run.second})
      cost.access(place, 2 * rows);
    cost.latency = kAdam + rounds * (kAdamRound + (cost.far_accesses > 0 ? kFarAdamRound : 0));
  } else {
    cost.access(kWorkspace, rows * job.depth);
    cost.access(results_place(job, job.run.to), rows);
    cost.latency = kGather + rounds * kGatherRound;
  }
  return cost;
}

Cost of(const QJob& job) { return job.kind < QJob::kSum ? of_tile(job) : of_run(job); }

std::vector<QJob> tiles_of(std::span<const QRoutineBuilder::Product> products, int side) {
  std::vector<QJob> jobs;
  const auto add = [&](QJob job, int row, int column, int rows, int columns) {
    const QMatrix results = job.tile.results.from(row, column);
    job.tile = {job.tile.left.from(row, 0), job.tile.right.from(0, column), results,
                job.tile.values + (results.place - job.tile.results.place)};
    job.last_row = (rows - 1) & 3;
    job.last_column = (columns - 1) & 3;
    jobs.push_back(job);
  };
  const auto cut = [&](const QRoutineBuilder::Product& product, int row, int column) {
    const int rows = std::min(side, product.rows - row);
    const int columns = std::min(side, product.columns - column);
    // A wide tile with an empty half would load as much as a full one.
    const int part = std::min(rows, columns) > 2 ? side : 2;
    for (int i = 0; i < rows; i += part) {
      for (int j = 0; j < columns; j += part) {
        add(product.job, row + i, column + j, std::min(part, rows - i),
            std::min(part, columns - j));
      }
    }
  };
  // In bands of columns, tiles that run together share both factors in the caches.
  const int band = 4 * side;
  for (const QRoutineBuilder::Product& product : products) {
    for (int first = 0; first < product.columns; first += band) {
      for (int row = 0; row < product.rows; row += side) {
        for (int column = first; column < std::min(first + band, product.columns); column += side)
          cut(product, row, column);
      }
    }
  }
  return jobs;
}

}  // namespace q_cost

void QRoutineBuilder::delay(int warps, double cycles) {
  for (Warp& warp : std::span(warps_).first(warps)) warp.delay = cycles;
}

void QRoutineBuilder::add_products(std::span<const Product> products, bool may_be_wide) {
  const Deal narrow = deal(q_cost::tiles_of(products, 2));
  if (!may_be_wide) return add(narrow);
  const Deal wide = deal(q_cost::tiles_of(products, 4));
  add(wide.time.alone < narrow.time.alone ? wide : narrow);
}

void QRoutineBuilder::add_runs(std::span<const QJob> runs) {
  if (runs.empty()) return;
  int rounds = 0;
  for (const QJob& job : runs) rounds += ceil_div(job.run.quads, q_cost::round_of(job));
  const auto delayed =
      std::ranges::count_if(warps_, [](const Warp& warp) { return warp.delay > 0; });
  const auto free = std::max(std::ssize(warps_) - delayed, std::ssize(warps_) / 2);
  std::vector<QJob> pieces;
  for (const QJob& job : runs) {
    const int most = ceil_div(rounds, static_cast<int>(free)) * q_cost::round_of(job);
    for (int done = 0; done < job.run.quads; done += most) {
      QJob::Run& run = pieces.emplace_back(job).run;
      run.quads = std::min(most, run.quads - done);
      for (int* place : {&run.from, &run.to, &run.weights, &run.first, &run.second}) *place += done;
    }
  }
  add(deal(std::move(pieces)));
}

/// The longest job first, to the warp that is free soonest.
QRoutineBuilder::Deal QRoutineBuilder::deal(std::vector<QJob> jobs) const {
  std::vector<q_cost::Cost> costs(jobs.size());
  std::ranges::transform(jobs, costs.begin(), q_cost::of);
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return costs[i].latency; });

  Deal deal;
  std::vector<double> ends(warps_.size());
  std::ranges::transform(warps_, ends.begin(), &Warp::delay);
  double near = 0;
  double far = 0;
  for (const std::size_t i : order) {
    const auto soonest = std::ranges::min_element(ends);
    *soonest += costs[i].latency;
    near += q_cost::kBusyJob + costs[i].accesses * q_cost::kBusyAccess;
    far += costs[i].far_accesses * q_cost::kLanes * far_cycles_;
    deal.jobs.push_back(jobs[i]);
    deal.warps.push_back(static_cast<int>(soonest - ends.begin()));
  }
  deal.time.busy = std::hypot(near, far);
  deal.time.alone = q_cost::kBarrier + std::hypot(std::ranges::max(ends), deal.time.busy);
  return deal;
}

void QRoutineBuilder::Warp::append(QJob job, int phase) {
  for (; phase - barriers_passed > QJob::kMaxBarriers; barriers_passed += QJob::kMaxBarriers) {
    QJob& empty = jobs.emplace_back();
    empty.kind = QJob::kCopy;
    empty.barriers = QJob::kMaxBarriers;
  }
  job.barriers = (phase - std::exchange(barriers_passed, phase)) & QJob::kMaxBarriers;
  jobs.push_back(job);
}

void QRoutineBuilder::add(const Deal& deal) {
  for (std::size_t i = 0; i < deal.jobs.size(); ++i)
    warps_[deal.warps[i]].append(deal.jobs[i], phases_);
  for (Warp& warp : warps_) warp.delay = 0;
  ++phases_;
  time_ += deal.time;
}

void QRoutineBuilder::write(std::vector<QJob>& jobs, std::span<int> starts) const {
  for (std::size_t i = 0; i < warps_.size(); ++i) {
    starts[i] = static_cast<int>(jobs.size());
    Warp warp = warps_[i];
    warp.append({}, phases_ - 1);
    jobs.insert(jobs.end(), warp.jobs.begin(), warp.jobs.end());
  }
}

}  // namespace brood::detail

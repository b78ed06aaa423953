#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <brood/internal/files.hpp>
#include <brood/search.hpp>

namespace brood::experiment {

/// history.csv: a row for each generation.
class History {
 public:
  /// Continues after `generation`. Later rows, which a killed run may have left, are dropped.
  History(const std::filesystem::path& file, const Ordering& ordering, std::uint64_t generation);

  void add(const Progress& progress);
  /// Returns once every row is on the disk.
  void sync();

 private:
  void flush();

  detail::File file_;
  Ordering ordering_;
  std::string pending_;
  double flushed_at_ = 0;
};

/// A history's columns by name. A cell without a number is NaN, and so is a best fitness that is
/// infeasible.
using HistoryColumns = std::map<std::string, std::vector<double>, std::less<>>;

/// The first rows, the last, and up to `most` evenly between. Empty if there is no file yet.
HistoryColumns read_history(const std::filesystem::path& file, std::size_t most);

/// The "evaluations" and "best_fitness" of each row that is feasible and better than all before it.
HistoryColumns read_records(const std::filesystem::path& file, Direction direction);

}  // namespace brood::experiment

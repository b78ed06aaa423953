#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <brood/options.hpp>

#include "training_columns.hpp"

namespace brood::detail {

/// The options that say which table a model learns from, and which of its columns.
class TrainingTable {
 public:
  void options(Options& options, std::string target_help);

  [[nodiscard]] std::string name() const { return data_.path().string(); }
  std::unique_ptr<TableReader> open();
  /// The inputs are the named columns of `table` other than the target and those to ignore.
  [[nodiscard]] TrainingColumns columns_of(const TableReader& table) const;

 private:
  Source data_;
  std::string target_;
  std::vector<std::string> ignored_;
  bool keep_summaries_ = false;
};

/// TableReader::numbers(), with advice on a column that holds something else.
std::vector<double> input_numbers(const TableReader& table, std::span<const std::size_t> columns);

}  // namespace brood::detail

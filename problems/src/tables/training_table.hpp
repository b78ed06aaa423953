#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <brood/options.hpp>

#include "training_columns.hpp"

namespace brood::detail {

/// The options that say which table a model learns from, and what becomes of its columns.
class TrainingTable {
 public:
  struct Wishes {
    /// If not 0, the target holds labels of up to so many classes.
    std::size_t max_classes = 0;
    /// The column of the rows' weights, or empty.
    std::string weights{};
    /// Says which of the rows, which it may reorder, take no part in training.
    std::function<std::vector<bool>(TableRows&)> hold_out;
  };
  struct Read {
    TrainingColumns columns;
    /// The features of each row, and then its target.
    TableRows rows;
    std::vector<bool> held_out;
    /// What became of the table, for the user.
    std::vector<std::string> notes;
  };

  void options(Options& options, std::string target_help);

  /// Throws InputError.
  Read read(const Wishes& wishes);

 private:
  [[nodiscard]] std::vector<InputColumn> inputs_of(const TableReader& table,
                                                   std::span<const std::size_t> places,
                                                   std::vector<std::string>& notes) const;

  Source data_;
  std::string target_;
  std::vector<std::string> ignored_;
  bool keep_summaries_ = false;
  bool prepares_ = true;
  std::vector<std::string> categorical_;
  std::vector<std::string> numeric_;
  std::string date_order_ = "auto";
};

}  // namespace brood::detail

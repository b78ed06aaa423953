// What a model keeps of its training table, so as to read other tables as that one was.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <brood/archive.hpp>

#include "encoding.hpp"
#include "table_reader.hpp"

namespace brood::detail {

struct TrainingColumns {
  /// In the table's order.
  std::vector<std::string> all;
  TableEncoding encoding;
  std::string target;
  MarksInUse marks;
  /// Empty if the target is a number.
  std::vector<std::string> classes{};
  /// The column of the rows' weights, or empty.
  std::string weights{};
  /// Whether an example may have gaps.
  bool takes_gaps = false;

  /// The values of the `wanted` inputs, with 0 for the others, and then the target: a number, or a
  /// place among the classes. Rows with no target are left out.
  [[nodiscard]] TableRows examples(const TableReader& table, std::span<const std::size_t> wanted,
                                   std::vector<std::string>& notes) const;
  /// The features of another table's rows and, if they are examples, the target. The table needs
  /// only the columns of `features`.
  [[nodiscard]] TableRows read(const Source& source, TableUse use,
                               std::span<const std::size_t> features,
                               std::vector<std::string>& notes) const;

  /// One with no header gets the names that its number of columns shows. Throws InputError if that
  /// leaves a doubt.
  [[nodiscard]] std::unique_ptr<TableReader> open(const Source& source, TableUse use,
                                                  std::vector<std::string>& notes) const;

  void save(Archive& archive) const;
  static TrainingColumns load(const Archive& archive);
};

}  // namespace brood::detail

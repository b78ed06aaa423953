// What a model keeps of its training table, so as to read other tables as that one was.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <brood/archive.hpp>

#include "table_reader.hpp"

namespace brood::detail {

struct TrainingColumns {
  /// Each list is in the table's order.
  std::vector<std::string> all;
  std::vector<std::string> inputs;
  std::string target;
  MarksInUse marks;

  /// Opens another table, and adds its `notes`. One with no header gets the names that its
  /// number of columns shows. Throws InputError if that leaves a doubt.
  [[nodiscard]] std::unique_ptr<TableReader> open(const Source& source, TableUse use,
                                                  std::vector<std::string>& notes) const;

  /// The places of the inputs. Throws InputError if one is missing, or there twice.
  [[nodiscard]] std::vector<std::size_t> inputs_in(const TableReader& table) const;

  /// Throws InputError unless it has `count` inputs.
  void require_inputs(std::size_t count) const;

  void save(Archive& archive) const;
  static TrainingColumns load(const Archive& archive);
};

}  // namespace brood::detail

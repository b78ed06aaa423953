// What a model keeps of its training table, so as to read other tables as that one was.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <brood/archive.hpp>
#include <brood/registry.hpp>

#include "table.hpp"

namespace brood::detail {

struct TrainingColumns {
  /// Each list is in the table's order.
  std::vector<std::string> all;
  std::vector<std::string> inputs;
  std::string target;
  MarksInUse marks;

  /// Opens another table, and passes on its notes. One with no header gets the names that its
  /// number of columns shows. Throws InputError if that leaves a doubt.
  [[nodiscard]] Table open(const std::filesystem::path& file, TableUse use,
                           Assembly& assembly) const;

  void save(Archive& archive) const;
  static TrainingColumns load(const Archive& archive);
};

}  // namespace brood::detail

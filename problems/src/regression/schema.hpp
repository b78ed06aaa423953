#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <brood/registry.hpp>

#include "export.hpp"
#include "tables/table.hpp"

namespace brood::detail {

/// How the training table named and wrote its columns: all that reading another one takes.
struct Schema {
  Columns columns;
  MarksInUse marks;

  void save(Archive& archive) const;
  static Schema load(const Archive& archive);

  /// The rows of `file`, each with every input and the target. It needs only the inputs that some
  /// of `formulas` read; the rest are 0.
  [[nodiscard]] std::vector<double> read_examples(const std::filesystem::path& file,
                                                  std::span<const Formula> formulas,
                                                  Assembly& assembly) const;
  /// A line for each row of `file`: the formula's value, unless an input or that is not finite.
  [[nodiscard]] std::string predict(const std::filesystem::path& file, const Formula& formula,
                                    Assembly& assembly) const;
};

}  // namespace brood::detail

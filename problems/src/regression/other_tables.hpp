// Tables other than the one that the formulas were found on.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <brood/detail/formula.hpp>

#include "tables/training_columns.hpp"

namespace brood::detail {

/// The rows of `file`, each with every input and the target. It needs only the inputs that some of
/// `formulas` read; the rest are 0.
std::vector<double> read_examples(const TrainingColumns& columns, const std::filesystem::path& file,
                                  std::span<const Formula> formulas, Assembly& assembly);

/// A line for each row of `file`: the formula's value, unless an input or that is not finite.
std::string predict_rows(const TrainingColumns& columns, const std::filesystem::path& file,
                         const Formula& formula, Assembly& assembly);

}  // namespace brood::detail

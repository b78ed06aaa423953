// The columns that a model learns from.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <brood/registry.hpp>

#include "table.hpp"

namespace brood::detail {

/// The named columns of `table` other than `target` and those in `ignored`.
std::vector<std::size_t> input_columns(const Table& table, std::size_t target,
                                       std::span<const std::string> ignored);

/// Table::numbers(), with advice on a column that holds something else.
std::vector<double> input_numbers(const Table& table, std::span<const std::size_t> columns);

/// Joins a model's answers, a line each, and notes how many are empty.
std::string answer_lines(std::span<const std::string> answers, Assembly& assembly);

}  // namespace brood::detail

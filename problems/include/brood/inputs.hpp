// Data for the built-in problems, made in memory. Each is the value of a setting in place of a
// file:
//
//   {{"data", brood::Table{{"x", xs}, {"y", ys}}}, {"target", "y"}}
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <brood/source.hpp>

namespace brood {

/// For "data" of regression and classify, and for predictions.
class Table final : public Input {
 public:
  using Numbers = std::vector<double>;
  using Texts = std::vector<std::string>;
  struct Column {
    std::string name;
    std::variant<Numbers, Texts> cells;
  };

  /// Throws InputError unless the columns have names of their own and equally many rows.
  explicit Table(std::vector<Column> columns);
  Table(std::initializer_list<Column> columns) : Table(std::vector(columns)) {}

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::size_t rows() const;

  [[nodiscard]] std::string file_name() const override { return "table.csv"; }
  [[nodiscard]] std::string text() const override;

 private:
  std::vector<Column> columns_;
};

/// For "table" of circuit. A case that no row covers does not matter.
class TruthTable final : public Input {
 public:
  /// Throws InputError for a name that is empty, or has a space or a '#'.
  TruthTable(std::vector<std::string> inputs, std::vector<std::string> outputs);

  /// A row as in a PLA, such as add("01-", "1"): a '-' is either value, or an output that does not
  /// matter. Throws InputError for other letters or lengths.
  TruthTable& add(std::string_view inputs, std::string_view outputs);
  /// Adds every case of up to 20 inputs. Bit k of the argument is input k, and of the result output
  /// k.
  TruthTable& fill(const std::function<std::uint64_t(std::uint64_t)>& function);

  [[nodiscard]] std::string file_name() const override { return "table.pla"; }
  [[nodiscard]] std::string text() const override;

 private:
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  std::string rows_;
};

/// For "map" of monte-carlo: rows of the letters S, F, H, G, C and W.
class Map final : public Input {
 public:
  explicit Map(std::vector<std::string> rows) : rows_(std::move(rows)) {}

  [[nodiscard]] std::string file_name() const override { return "grid.map"; }
  [[nodiscard]] std::string text() const override;

 private:
  std::vector<std::string> rows_;
};

}  // namespace brood

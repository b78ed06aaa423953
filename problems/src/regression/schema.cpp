#include "schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "calculator.hpp"
#include "tables/inputs.hpp"

namespace brood::detail {
namespace {

/// Rows with a cell for each input and the target, of which those at `places` come from `file`.
std::vector<double> read_rows(const Schema& schema, const std::filesystem::path& file,
                              std::span<const std::size_t> places, TableUse use,
                              Assembly& assembly) {
  const Columns& columns = schema.columns;
  const Table table(file, schema.marks, use);
  std::vector<std::size_t> found;
  for (const std::size_t k : places)
    found.push_back(table.column(k < columns.inputs.size() ? columns.inputs[k] : columns.target));
  const std::vector<double> numbers =
      use == TableUse::examples ? table.numbers(found) : table.numbers_or_gaps(found);
  for (const std::string& note : table.notes()) assembly.note(note);

  const std::size_t width = columns.inputs.size() + 1;
  std::vector<double> all(table.rows() * width);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    all[i / places.size() * width + places[i % places.size()]] = numbers[i];
  return all;
}

}  // namespace

void Schema::save(Archive& archive) const {
  archive.put_texts("inputs", columns.inputs);
  archive.put("target", columns.target);
  archive.put<std::uint8_t>("marks.points", marks.points ? 1 : 0);
  archive.put<std::uint8_t>("marks.commas", marks.commas ? 1 : 0);
}

Schema Schema::load(const Archive& archive) {
  return {{archive.texts("inputs"), archive.text("target")},
          {archive.get<std::uint8_t>("marks.points") != 0,
           archive.get<std::uint8_t>("marks.commas") != 0}};
}

std::vector<double> Schema::read_examples(const std::filesystem::path& file,
                                          std::span<const Formula> formulas,
                                          Assembly& assembly) const {
  std::set<std::size_t> places{columns.inputs.size()};
  for (const Formula& formula : formulas) {
    for (const std::size_t input : formula.inputs()) places.insert(input);
  }
  return read_rows(*this, file, std::vector(places.begin(), places.end()), TableUse::examples,
                   assembly);
}

std::string Schema::predict(const std::filesystem::path& file, const Formula& formula,
                            Assembly& assembly) const {
  const std::vector<double> cells =
      read_rows(*this, file, formula.inputs(), TableUse::questions, assembly);
  const Rows<const double> table = rows(std::span(cells), columns.inputs.size() + 1);
  const auto finite = [](double number) { return std::isfinite(number); };
  std::vector<std::string> answers;
  for (const double value : values_of(formula, table)) {
    const bool known = finite(value) && std::ranges::all_of(table[answers.size()], finite);
    answers.push_back(known ? fmt::format("{}", value) : "");
  }
  return answer_lines(answers, assembly);
}

}  // namespace brood::detail

#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <brood/model.hpp>

#include "formula_scores.hpp"
#include "tables/training_columns.hpp"

namespace brood::detail {

/// A shortlist of formulas for a table's column, of which one is in use.
class FormulaModel final : public Model {
 public:
  /// What a formula is judged by.
  struct Criteria {
    RealLoss loss;
    std::optional<double> tolerance;
  };

  /// `rows` are those that it was found on, or null. They must outlive it.
  FormulaModel(TrainingColumns columns, Shortlist list, Criteria criteria, const Split* rows)
      : columns_(std::move(columns)), list_(std::move(list)), criteria_(criteria), rows_(rows) {}

  [[nodiscard]] std::vector<std::string> formats() const override { return formula_formats(); }
  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override;
  /// A row has no answer if an input, or the formula's value, is not finite.
  std::vector<std::string> predict(const Source& table) override;
  [[nodiscard]] std::vector<std::string> classes() const override { return columns_.classes; }
  std::vector<double> compute(const Source& table) override;
  /// The table needs only the inputs that some formula reads.
  Verdict score(const Source& data, Step step) override;
  void pick(std::size_t number) override;
  void save(Archive& archive) const override;

  /// On the held-out rows, which it must have been given.
  [[nodiscard]] Verdict validate() const;

 private:
  [[nodiscard]] const Formula& chosen() const { return list_.formulas[list_.chosen]; }
  [[nodiscard]] FormulaScores board(const Samples& validation) const;

  TrainingColumns columns_;
  Shortlist list_;
  Criteria criteria_;
  const Split* rows_;
};

}  // namespace brood::detail

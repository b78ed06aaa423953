#include "formula_scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <brood/internal/sheet_text.hpp>

#include "calculator.hpp"
#include "rounding.hpp"
#include "tables/confusion.hpp"

namespace brood::detail {
namespace {

/// A value for each formula, or none where there are no rows.
struct Scores {
  std::vector<double> losses;
  /// For the logistic loss, McFadden's.
  std::vector<double> r_squared;
  /// Only for that.
  std::vector<double> accuracies;
};

const char* name_of(RealLoss loss) {
  return std::array{"MSE", "MAE", "log loss"}.at(static_cast<std::size_t>(loss));
}

Confusion confusion_of(const Formula& formula, const Samples& samples, const Columns& columns) {
  Confusion confusion(columns.classes);
  for (std::size_t row = 0; const double log_odds : values_of(formula, samples.table())) {
    confusion.add(samples.target(row++) == 0 ? 0 : 1, std::isfinite(log_odds)
                                                          ? std::optional<std::size_t>(log_odds > 0)
                                                          : std::nullopt);
  }
  return confusion;
}

Scores scores_on(const Samples& samples, const FormulaScores& board) {
  Scores scores;
  if (samples.count() == 0) return scores;
  const double unit = samples.unit(board.loss);
  for (const Formula& formula : board.list.formulas) {
    const std::vector<double> values = values_of(formula, samples.table());
    const double loss = samples.loss(values, board.loss) * unit;
    scores.losses.push_back(board.loss == RealLoss::mse ? loss * unit : loss);
    if (board.loss == RealLoss::logistic) {
      const std::vector constant(values.size(), samples.best_constant(board.loss));
      scores.r_squared.push_back(1 - loss / samples.loss(constant, board.loss));
      scores.accuracies.push_back(confusion_of(formula, samples, board.columns).accuracy());
      continue;
    }
    // A constant target has no variance to explain: it is met or not.
    const double left = samples.loss(values, RealLoss::mse);
    const double met = left <= 1e-30 ? 1 : 0;
    scores.r_squared.push_back(samples.spread().deviation > 0 ? 1 - left : met);
  }
  return scores;
}

Sheet sheet_of(const FormulaScores& board, const Scores& training, const Scores& validation) {
  const bool classifies = board.loss == RealLoss::logistic;
  Sheet sheet{{{"pick", "size"}}};
  for (const auto& [name, scores] :
       {std::pair("training", &training), std::pair("validation", &validation)}) {
    if (scores->losses.empty()) continue;
    sheet.rows[0].push_back(fmt::format("{} {}", name, name_of(board.loss)));
    sheet.rows[0].emplace_back(classifies ? "accuracy" : "R2");
  }
  sheet.rows[0].emplace_back("formula");

  const Notation notation = Notation::plain(board.columns.encoding.feature_names());
  for (std::size_t i = 0; i < board.list.formulas.size(); ++i) {
    const Formula& formula = board.list.formulas[i];
    std::vector row{fmt::format("{}{}{}", i + 1, i == board.list.chosen ? " *" : "",
                                i == board.list.linear ? " linear" : ""),
                    std::to_string(formula.size())};
    for (const Scores* scores : {&training, &validation}) {
      if (scores->losses.empty()) continue;
      const double share = (classifies ? scores->accuracies : scores->r_squared)[i];
      row.push_back(fmt::format("{:.4g}", scores->losses[i]));
      row.push_back(fmt::format("{:.6g}", std::round(share * 1e6) / 1e6 + 0.0));
    }
    row.push_back(notation.write(formula));
    sheet.rows.push_back(std::move(row));
  }
  return sheet;
}

std::vector<Verdict::Alternative> front_of(const FormulaScores& board, const Scores& training,
                                           const Scores& validation) {
  const Notation notation = Notation::plain(board.columns.encoding.feature_names());
  std::vector<Verdict::Alternative> front;
  for (std::size_t i = 0; const Formula& formula : board.list.formulas) {
    Verdict::Alternative answer{notation.write(formula),
                                formula.size(),
                                {},
                                i == board.list.chosen,
                                i == board.list.linear};
    for (const auto& [name, scores] :
         {std::pair("training", &training), std::pair("validation", &validation)}) {
      if (scores->losses.empty()) continue;
      answer.scores[fmt::format("{}_loss", name)] = scores->losses[i];
      answer.scores[fmt::format("{}_r2", name)] = scores->r_squared[i];
      if (!scores->accuracies.empty())
        answer.scores[fmt::format("{}_accuracy", name)] = scores->accuracies[i];
    }
    front.push_back(std::move(answer));
    ++i;
  }
  return front;
}

Chart predicted_against_actual(const FormulaScores& board) {
  constexpr std::size_t kMaxPoints = 1000;
  const bool fresh = board.validation.count() > 0;
  const Samples shown = (fresh ? board.validation : board.training).first(kMaxPoints);
  const std::vector<double> actual = shown.column(shown.table().width - 1);
  const auto [least, most] = std::ranges::minmax(actual);
  return {board.columns.target,
          "predicted",
          {{fresh ? "held-out rows" : "training rows", actual,
            values_of(board.list.formulas[board.list.chosen], shown.table()), Chart::Mark::dots},
           {"exact", {least, most}, {least, most}}}};
}

}  // namespace

Verdict FormulaScores::verdict(const Samples& all, std::optional<double> tolerance) const {
  const Scores trained = scores_on(training, *this);
  const Scores validated = scores_on(validation, *this);
  const bool fresh = validation.count() > 0;
  const Scores& shown = fresh ? validated : trained;
  const Formula& chosen = list.formulas[list.chosen];
  const double r_squared = shown.r_squared[list.chosen];
  const bool law = fresh && loss != RealLoss::logistic && Rounding(all).explains(chosen, all);
  const bool tolerable = fresh && tolerance && 1 - r_squared <= *tolerance;
  const bool classifies = loss == RealLoss::logistic;
  const std::vector<double>& shares = classifies ? shown.accuracies : shown.r_squared;
  const std::string beside =
      list.linear && !law ? fmt::format("; the linear model's is {:.6g}", shares[*list.linear])
                          : "";
  Verdict verdict{
      .fitness = shown.losses[list.chosen],
      .held_out = fresh,
      .solved = law || tolerable,
      .evidence = fmt::format("{} is {:.9g} on {} {} rows{}{}", classifies ? "accuracy" : "R2",
                              shares[list.chosen], (fresh ? validation : training).count(),
                              fresh ? "validation" : "training",
                              law ? ", and only the table's rounding is left"
                                  : (tolerable ? ", which is within --tolerance" : ""),
                              beside),
      .evaluations = 1,
      .details = to_text(sheet_of(*this, trained, validated)) + "formula     " +
                 export_formula(chosen, columns, "text"),
      .figures = {{"formula_size", chosen.size()}, {"r2", r_squared}},
      .front = front_of(*this, trained, validated)};
  if (training.count() > 0) verdict.figures["training_r2"] = trained.r_squared[list.chosen];
  if (list.linear) verdict.figures["linear_r2"] = shown.r_squared[*list.linear];
  if (classifies) verdict.figures["accuracy"] = shown.accuracies[list.chosen];
  return verdict;
}

std::vector<Figure> FormulaScores::figures() const {
  const Scores trained = scores_on(training, *this);
  const Scores validated = scores_on(validation, *this);
  if (training.count() == 0) return {{"Formulas", sheet_of(*this, trained, validated)}};
  std::vector<double> sizes;
  sizes.reserve(list.formulas.size());
  for (const Formula& formula : list.formulas) sizes.push_back(static_cast<double>(formula.size()));
  Chart front{"size", name_of(loss), {{"training", sizes, trained.losses}}, true};
  if (validation.count() > 0)
    front.series.push_back({"validation", sizes, validated.losses, Chart::Mark::dots});
  return {{"Formulas", sheet_of(*this, trained, validated)},
          {"Error against size", front},
          loss == RealLoss::logistic
              ? confusion_of(list.formulas[list.chosen],
                             validation.count() > 0 ? validation : training, columns)
                    .figure()
              : Figure{"Predicted against actual", predicted_against_actual(*this)}};
}

}  // namespace brood::detail

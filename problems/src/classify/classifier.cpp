#include "classifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <brood/evaluators/neural.hpp>
#include <brood/internal/sheet_text.hpp>

#include "scaling.hpp"
#include "tables/confusion.hpp"

namespace brood::detail {
namespace {

void append_softmax(std::span<const float> scores, double scale, std::vector<double>& all) {
  all.resize(all.size() + scores.size());
  const std::span row = std::span(all).last(scores.size());
  const double highest = std::ranges::max(scores);
  std::ranges::transform(scores, row.begin(),
                         [&](double score) { return std::exp(scale * (score - highest)); });
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& share : row) share /= sum;
}

Confusion confusion_of(Rows<const double> probabilities, const Examples& examples,
                       const std::vector<std::string>& classes) {
  Confusion confusion(classes);
  for (std::size_t row = 0; row < probabilities.count; ++row)
    confusion.add(examples.classes[row], likeliest(probabilities[row]));
  return confusion;
}

/// How often the answers of about one probability are right.
Chart reliability_of(Rows<const double> probabilities, const Examples& examples) {
  constexpr std::size_t kBins = 10;
  constexpr std::size_t kMinRows = 20;
  std::vector<std::pair<double, bool>> answers;
  for (std::size_t row = 0; row < probabilities.count; ++row) {
    if (const auto best = likeliest(probabilities[row]))
      answers.emplace_back(probabilities[row][*best], *best == examples.classes[row]);
  }
  std::ranges::stable_sort(answers, {}, &std::pair<double, bool>::first);
  const std::size_t bins = std::clamp<std::size_t>(answers.size() / kMinRows, 1, kBins);
  Chart::Series found{"groups of rows", std::vector<double>(bins), std::vector<double>(bins),
                      Chart::Mark::dots};
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const std::size_t first = bin * answers.size() / bins;
    const std::span own =
        std::span(answers).subspan(first, (bin + 1) * answers.size() / bins - first);
    for (const auto& [probability, right] : own) {
      found.x[bin] += probability / static_cast<double>(own.size());
      found.y[bin] += right ? 1 / static_cast<double>(own.size()) : 0;
    }
  }
  return {
      "probability of the answer", "share that is right", {found, {"calibrated", {0, 1}, {0, 1}}}};
}

}  // namespace

Classifier::Classifier(DescribedNetwork network, Context& context, TrainingColumns columns,
                       const Examples* shown)
    : NetworkModel(std::move(network)),
      context_(&context),
      columns_(std::move(columns)),
      shown_(shown) {
  Signature& around = network_.signature;
  around.encoding = columns_.encoding;
  columns_.classes = around.output_names;
  require(around.encoding.features().size() == network_.space.inputs() && !around.offsets.empty() &&
              !around.factors.empty() && !columns_.classes.empty(),
          "the champion's file is damaged");
}

std::string Classifier::export_as(std::string_view format) {
  if (network_.signature.takes_doubles && format != "dot")
    notes_.emplace_back("floats cannot hold this table's columns, so the export takes doubles");
  return NetworkModel::export_as(format);
}

std::vector<Figure> Classifier::figures() {
  std::vector<Figure> all = NetworkModel::figures();
  if (shown_ == nullptr) return all;
  const std::vector<double> cells = probabilities(shown_->inputs);
  const Rows<const double> each = rows(std::span(cells), columns_.classes.size());
  all.insert(all.begin(), {confusion_of(each, *shown_, columns_.classes).figure(),
                           {"Calibration", reliability_of(each, *shown_)}});
  return all;
}

std::vector<std::string> Classifier::predict(const Source& table) {
  return likeliest_classes(compute(table), columns_.classes);
}

std::vector<double> Classifier::compute(const Source& table) {
  return probabilities(
      columns_.read(table, TableUse::questions, columns_.encoding.all_features(), notes_).cells);
}

Verdict Classifier::score(const Source& data, Step /*step*/) {
  const TableRows read =
      columns_.read(data, TableUse::examples, columns_.encoding.all_features(), notes_);
  Examples examples;
  for (std::size_t row = 0; row < read.view().count; ++row) examples.add(read.view()[row]);
  return judge(examples, "rows", true);
}

Verdict Classifier::judge(const Examples& examples, std::string_view rows, bool held_out) const {
  const std::vector<double> cells = probabilities(examples.inputs);
  const Rows<const double> each = brood::rows(std::span(cells), columns_.classes.size());
  const Confusion confusion = confusion_of(each, examples, columns_.classes);
  double log_loss = 0;
  for (std::size_t row = 0; row < each.count; ++row)
    log_loss -= std::log(each[row][examples.classes[row]]) / static_cast<double>(each.count);
  return {
      .fitness = confusion.accuracy(),
      .held_out = held_out,
      .evidence = fmt::format("right on {} of {} {}", confusion.right(), confusion.rows(), rows),
      .evaluations = 1,
      .details = to_text(confusion.sheet()),
      .figures = {{"log_loss", log_loss}}};
}

void Classifier::save(Archive& archive) const {
  NetworkModel::save(archive);
  columns_.save(archive);
}

std::vector<double> Classifier::probabilities(std::span<const double> features) const {
  constexpr std::size_t kRowsAtOnce = 16'384;
  const auto finite = [](std::span<const float> values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  };
  const Networks& space = network_.space;
  const Signature& around = network_.signature;
  const std::vector<float> scaled =
      Scaling{around.offsets, around.factors, around.takes_doubles}.apply(features);
  const Rows<const float> all = rows(std::span(scaled), space.inputs());
  NetworkEvaluator evaluator(*context_, space);
  std::vector<float> outputs;
  std::vector<double> shares;
  for (std::size_t first = 0; first < all.count; first += kRowsAtOnce) {
    const Rows<const float> part = all.slice(first, std::min(kRowsAtOnce, all.count - first));
    outputs.resize(part.count * space.outputs());
    evaluator.evaluate(network_.genome, part.flat(), outputs);
    for (std::size_t row = 0; row < part.count; ++row) {
      const std::span scores = rows(std::span(outputs), space.outputs())[row];
      if (finite(part[row]) && finite(scores)) {
        append_softmax(scores, around.output_scale, shares);
      } else {
        shares.resize(shares.size() + scores.size(), NAN);
      }
    }
  }
  return shares;
}

}  // namespace brood::detail

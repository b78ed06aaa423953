#include "classifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <brood/evaluators/neural.hpp>
#include <brood/internal/text.hpp>

#include "escape.hpp"
#include "scaling.hpp"
#include "tables/unicode.hpp"

namespace brood::detail {
namespace {

constexpr std::uint32_t kNoClass = std::numeric_limits<std::uint32_t>::max();

}  // namespace

Classifier::Classifier(DescribedNetwork network, Context& context, TrainingColumns columns)
    : NetworkModel(std::move(network)), context_(&context), columns_(std::move(columns)) {
  const Signature& around = network_.signature;
  require(columns_.inputs.size() == network_.space.inputs() && !around.offsets.empty() &&
              !around.factors.empty() && !classes().empty(),
          "the champion's file is damaged");
}

std::string Classifier::export_as(std::string_view format) {
  if (network_.signature.takes_doubles && format != "dot")
    notes_.emplace_back("floats cannot hold this table's columns, so the export takes doubles");
  return NetworkModel::export_as(format);
}

std::vector<std::string> Classifier::predict(const Source& table) {
  const std::unique_ptr<TableReader> asked = columns_.open(table, TableUse::questions, notes_);
  std::vector<std::string> lines(classes().size());
  std::ranges::transform(classes(), lines.begin(), on_one_line);
  std::vector<std::string> answers;
  for (const std::uint32_t chosen : choose(asked->numbers_or_gaps(columns_.inputs_in(*asked))))
    answers.push_back(chosen == kNoClass ? "" : lines[chosen]);
  return answers;
}

Verdict Classifier::score(const Source& data, Step /*step*/) {
  return judge(examples_in(*columns_.open(data, TableUse::examples, notes_)), "rows", true);
}

Verdict Classifier::judge(const Examples& examples, std::string_view rows, bool held_out) const {
  const std::vector<std::uint32_t> chosen = choose(examples.inputs);
  std::size_t right = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) right += chosen[i] == examples.classes[i] ? 1 : 0;
  return {.fitness = static_cast<double>(right) / static_cast<double>(chosen.size()),
          .held_out = held_out,
          .evidence = fmt::format("right on {} of {} {}", right, chosen.size(), rows),
          .evaluations = 1};
}

void Classifier::save(Archive& archive) const {
  NetworkModel::save(archive);
  columns_.save(archive);
}

Examples Classifier::examples_in(const TableReader& table) const {
  const std::vector<std::string>& known = classes();
  Labels labels = table.labels(table.column(columns_.target));
  std::vector<std::uint32_t> places;
  for (const std::string& name : labels.names) {
    const auto found = std::ranges::find(known, decomposed(name), decomposed);
    if (found == known.end()) {
      throw InputError(
          fmt::format("the champion knows no class {}{}", quote(name), suggestion(name, known)));
    }
    places.push_back(static_cast<std::uint32_t>(found - known.begin()));
  }
  for (std::uint32_t& label : labels.indices) label = places[label];
  return {table.numbers(columns_.inputs_in(table)), std::move(labels.indices)};
}

std::vector<std::uint32_t> Classifier::choose(std::span<const double> inputs) const {
  std::vector<std::uint32_t> chosen;
  run(inputs, [&chosen](std::span<const float> scores) {
    const auto best = std::ranges::max_element(scores) - scores.begin();
    chosen.push_back(scores.empty() ? kNoClass : static_cast<std::uint32_t>(best));
  });
  return chosen;
}

/// The softmax that training minimised the cross-entropy of.
std::vector<double> Classifier::compute(Rows<const double> inputs) {
  columns_.require_inputs(inputs.width);
  std::vector<double> probabilities;
  run(inputs.flat(), [&](std::span<const float> scores) {
    probabilities.resize(probabilities.size() + classes().size(), NAN);
    if (scores.empty()) return;
    const std::span row = std::span(probabilities).last(scores.size());
    const double highest = std::ranges::max(scores);
    std::ranges::transform(scores, row.begin(),
                           [highest](double score) { return std::exp(score - highest); });
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& share : row) share /= sum;
  });
  return probabilities;
}

void Classifier::run(std::span<const double> inputs,
                     const std::function<void(std::span<const float>)>& visit) const {
  constexpr std::size_t kRowsAtOnce = 16'384;
  const auto finite = [](std::span<const float> values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  };
  const Networks& space = network_.space;
  const Signature& around = network_.signature;
  const std::vector<float> scaled =
      Scaling{around.offsets, around.factors, around.takes_doubles}.apply(inputs);
  const Rows<const float> all = rows(std::span(scaled), space.inputs());
  NetworkEvaluator evaluator(*context_, space);
  std::vector<float> outputs;
  for (std::size_t first = 0; first < all.count; first += kRowsAtOnce) {
    const Rows<const float> part = all.slice(first, std::min(kRowsAtOnce, all.count - first));
    outputs.resize(part.count * space.outputs());
    evaluator.evaluate(network_.genome, part.flat(), outputs);
    for (std::size_t row = 0; row < part.count; ++row) {
      const std::span scores = rows(std::span(outputs), space.outputs())[row];
      visit(finite(part[row]) && finite(scores) ? scores : scores.first(0));
    }
  }
}

}  // namespace brood::detail

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "examples.hpp"
#include "neural/network_model.hpp"
#include "tables/training_columns.hpp"

namespace brood::detail {

/// A network whose signature scales a table's columns and names its classes.
class Classifier final : public NetworkModel {
 public:
  /// Figures show its answers on `shown`, which may be null and must outlive it.
  Classifier(DescribedNetwork network, Context& context, TrainingColumns columns,
             const Examples* shown);

  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override;
  /// A row has no answer if an input or an output is not finite.
  std::vector<std::string> predict(const Source& table) override;
  [[nodiscard]] std::vector<std::string> classes() const override { return columns_.classes; }
  std::vector<double> compute(const Source& table) override;
  Verdict score(const Source& data, Step step) override;
  void save(Archive& archive) const override;

  /// Its accuracy, with `rows` as the evidence's word for the examples. A table sets no threshold,
  /// so a classifier is never solved.
  [[nodiscard]] Verdict judge(const Examples& examples, std::string_view rows, bool held_out) const;

 private:
  /// Each class's, for each row of unscaled `features`. They are NaN unless all outputs are finite.
  [[nodiscard]] std::vector<double> probabilities(std::span<const double> features) const;

  Context* context_;
  TrainingColumns columns_;
  const Examples* shown_;
};

}  // namespace brood::detail

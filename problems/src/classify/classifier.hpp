#pragma once

#include <cstdint>
#include <functional>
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
  Classifier(DescribedNetwork network, Context& context, TrainingColumns columns);

  std::string export_as(std::string_view format) override;
  /// A row has no answer if an input or an output is not finite.
  std::vector<std::string> predict(const Source& table) override;
  std::vector<double> compute(Rows<const double> inputs) override;
  Verdict score(const Source& data, Step step) override;
  void save(Archive& archive) const override;

  /// Throws InputError for a class that it does not know.
  [[nodiscard]] Examples examples_in(const TableReader& table) const;
  /// Its accuracy, with `rows` as the evidence's word for the examples. A table sets no threshold,
  /// so a classifier is never solved.
  [[nodiscard]] Verdict judge(const Examples& examples, std::string_view rows, bool held_out) const;

 private:
  [[nodiscard]] const std::vector<std::string>& classes() const {
    return network_.signature.output_names;
  }
  /// Calls `visit` with the outputs for each row of unscaled `inputs`: none, unless all are finite.
  void run(std::span<const double> inputs,
           const std::function<void(std::span<const float>)>& visit) const;
  /// The class with the largest output, for each such row.
  [[nodiscard]] std::vector<std::uint32_t> choose(std::span<const double> inputs) const;

  Context* context_;
  TrainingColumns columns_;
};

}  // namespace brood::detail

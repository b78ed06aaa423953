#pragma once

#include <optional>
#include <string>
#include <vector>

#include <brood/model.hpp>
#include <brood/population.hpp>

namespace brood::detail {

/// A champion of bits, numbers or a permutation, or a Pareto front of them.
class VectorModel : public Model {
 public:
  explicit VectorModel(const Population& champion);
  /// Nothing unless such a model saved the file.
  static std::optional<Population> load(Context& context, const Archive& champion);

  [[nodiscard]] std::vector<std::string> formats() const override { return {"csv"}; }
  /// A row for each individual: its genes and, if there are several objectives, their values.
  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override;
  void save(Archive& archive) const override;

 protected:
  Population individuals_;
};

/// A header, and a row for each individual. All are empty for a space of a user's own.
std::vector<std::vector<std::string>> genes_as_text(const Population& population);

}  // namespace brood::detail

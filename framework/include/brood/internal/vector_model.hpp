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

/// Those of its variables, or else x0, x1 and so on. None for a space of a user's own.
std::vector<std::string> gene_names(const Space& space);
/// Of a genome in host memory.
std::vector<std::string> gene_texts(const Space& space, std::span<const std::byte> genome);
/// f0, f1 and so on for the objectives, g0 for the first inequality and h0 for the first equality.
std::vector<std::string> fitness_names(const Ordering& ordering);

/// Those names and texts as cells of a CSV file, with commas between.
std::string gene_header(const Space& space);
std::string gene_cells(const Space& space, std::span<const std::byte> genome);

/// Its fitness, its variables and its violation, as far as it has them.
Verdict verdict_on(const Population& champion, std::span<const double> fitness);

}  // namespace brood::detail

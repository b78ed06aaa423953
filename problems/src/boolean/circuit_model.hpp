#pragma once

#include <string>
#include <vector>

#include <brood/model.hpp>
#include <brood/space.hpp>

#include "error_counts.hpp"
#include "export.hpp"
#include "ports.hpp"

namespace brood::detail {

/// A Boolean program, with how wrong it is but none of its table's rows.
class CircuitModel final : public Model {
 public:
  /// `name` is what exports call the circuit.
  CircuitModel(Context& context, std::string name, Ports ports, const Programs& space,
               std::vector<Node> genome, ErrorCounts counts);

  /// Simplified, in and gates.
  [[nodiscard]] Netlist netlist() const;

  [[nodiscard]] std::vector<std::string> formats() const override;
  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override { return to_figures(simplified()); }
  Verdict score(const Source& data, Step step) override;
  void save(Archive& archive) const override;

 private:
  [[nodiscard]] NamedProgram simplified() const;

  Context* context_;
  std::string name_;
  Ports ports_;
  Programs space_;
  std::vector<Node> genome_;
  ErrorCounts counts_;
};

}  // namespace brood::detail

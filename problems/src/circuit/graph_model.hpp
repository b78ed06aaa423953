#pragma once

#include <string>
#include <vector>

#include <brood/model.hpp>
#include <brood/netlist.hpp>

#include "boolean/ports.hpp"

namespace brood::detail {

/// A proved circuit, or a front of them from the smallest to the shallowest.
class GraphModel final : public Model {
 public:
  GraphModel(Context& context, Ports ports, std::vector<Netlist> circuits, bool is_front)
      : context_(&context),
        ports_(std::move(ports)),
        circuits_(std::move(circuits)),
        is_front_(is_front) {}

  /// Whether a champion's file holds one.
  static bool is_in(const Archive& archive);

  [[nodiscard]] const Netlist& circuit() const { return circuits_[picked_]; }
  /// Adds its sizes, and its front.
  void describe(Verdict& verdict) const;

  [[nodiscard]] std::vector<std::string> formats() const override;
  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override;
  Verdict score(const Source& data, Step step) override;
  void pick(std::size_t number) override;
  void save(Archive& archive) const override;

 private:
  [[nodiscard]] std::string front_csv() const;

  Context* context_;
  Ports ports_;
  std::vector<Netlist> circuits_;
  bool is_front_;
  std::size_t picked_ = 0;
};

/// Adds a circuit's gates and depth.
void describe_size(const Netlist& circuit, Verdict& verdict);

}  // namespace brood::detail

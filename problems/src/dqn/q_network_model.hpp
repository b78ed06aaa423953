#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "control/policy_model.hpp"
#include "export_fixed.hpp"
#include "rtl_parameters.hpp"

namespace brood::detail {

class QNetworkModel final : public PolicyModel {
 public:
  QNetworkModel(DescribedNetwork network, Context& context, Environment* environment,
                std::optional<RtlParameters> parameters)
      : PolicyModel(std::move(network), context, environment), parameters_(parameters) {}

  [[nodiscard]] std::vector<std::string> formats() const override {
    std::vector<std::string> all{"c", "c-fixed", "onnx", "dot"};
    if (parameters_) all.emplace_back("rtl");
    return all;
  }
  std::string export_as(std::string_view format) override {
    if (format == "c-fixed") return policy_as_fixed_c(network_, QShape::of(network_.space, 1));
    if (format == "rtl" && parameters_) return parameters_->file_for(QShape::of(network_.space, 1));
    return PolicyModel::export_as(format);
  }
  void save(Archive& archive) const override {
    PolicyModel::save(archive);
    if (parameters_) parameters_->save(archive);
  }

 private:
  std::optional<RtlParameters> parameters_;
};

}  // namespace brood::detail

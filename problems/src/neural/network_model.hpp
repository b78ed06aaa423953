#pragma once

#include <string>
#include <utility>
#include <vector>

#include <brood/model.hpp>

#include "network.hpp"

namespace brood::detail {

/// A network, and the text that its shape was parsed from.
struct DescribedNetwork : Network {
  std::string description;

  /// The weights are the champion's `column`, which this does not save again.
  void save(Archive& archive) const;
  static DescribedNetwork load(const Archive& champion, const std::string& column = "genome");
};

class NetworkModel : public Model {
 public:
  explicit NetworkModel(DescribedNetwork network) : network_(std::move(network)) {}

  [[nodiscard]] std::vector<std::string> formats() const override { return {"c", "onnx", "dot"}; }
  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override;
  void save(Archive& archive) const override { network_.save(archive); }

 protected:
  DescribedNetwork network_;
};

}  // namespace brood::detail

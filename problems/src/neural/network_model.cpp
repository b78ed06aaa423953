#include "network_model.hpp"

#include <brood/evaluators/neural.hpp>
#include <brood/internal/text.hpp>

#include "figures.hpp"

namespace brood::detail {
namespace {

template <class T>
std::vector<T> list_in(const Archive& archive, const std::string& name) {
  const std::span<const T> items = archive.array<T>(name);
  return {items.begin(), items.end()};
}

void save_rule(Archive& archive, const ActionRule& rule) {
  if (rule.limit) archive.put("network.output_limit", *rule.limit);
  archive.put<std::uint8_t>("network.continuous", rule.continuous ? 1 : 0);
  archive.put("network.first_action", rule.first);
  archive.put("network.output_reaches", std::span(rule.reaches));
  archive.put("network.output_centres", std::span(rule.centres));
}

ActionRule saved_rule(const Archive& archive) {
  std::optional<float> limit;
  if (archive.has("network.output_limit")) limit = archive.get<float>("network.output_limit");
  // Earlier releases saved only that.
  if (!archive.has("network.continuous")) return {.continuous = limit.has_value(), .limit = limit};
  return {archive.get<std::uint8_t>("network.continuous") != 0,
          archive.get<int>("network.first_action"), limit,
          list_in<double>(archive, "network.output_reaches"),
          list_in<double>(archive, "network.output_centres")};
}

}  // namespace

void DescribedNetwork::save(Archive& archive) const {
  archive.put("network", description);
  archive.put("network.inputs", space.inputs());
  archive.put("network.outputs", space.outputs());
  archive.put("network.weight_limit", space.limit);
  archive.put("network.offsets", std::span(signature.offsets));
  archive.put("network.factors", std::span(signature.factors));
  archive.put<std::uint8_t>("network.takes_doubles", signature.takes_doubles ? 1 : 0);
  save_rule(archive, signature.action);
  archive.put_texts("network.input_names", signature.input_names);
  archive.put_texts("network.output_names", signature.output_names);
  archive.put("network.output_scale", signature.output_scale);
}

DescribedNetwork DescribedNetwork::load(const Archive& champion, const std::string& column) {
  DescribedNetwork network;
  network.description = champion.text("network");
  Networks& space = network.space;
  space = parse_network(network.description, champion.get<std::uint32_t>("network.inputs"),
                        champion.get<std::uint32_t>("network.outputs"));
  space.limit = champion.get<float>("network.weight_limit");
  network.genome = list_in<std::uint32_t>(champion, "champion." + column);

  Signature& around = network.signature;
  around = {.offsets = list_in<double>(champion, "network.offsets"),
            .factors = list_in<double>(champion, "network.factors"),
            .takes_doubles = champion.get<std::uint8_t>("network.takes_doubles") != 0,
            .input_names = champion.texts("network.input_names"),
            .output_names = champion.texts("network.output_names")};
  around.action = saved_rule(champion);
  if (champion.has("network.output_scale"))
    around.output_scale = champion.get<float>("network.output_scale");

  const auto fits = [](const auto& list, std::size_t size) {
    return list.empty() || list.size() == size;
  };
  require(network.genome.size() == space.genes() && fits(around.offsets, space.inputs()) &&
              fits(around.factors, space.inputs()) && fits(around.input_names, space.inputs()) &&
              fits(around.output_names, space.outputs()) &&
              fits(around.action.reaches, space.outputs()) &&
              around.action.centres.size() == around.action.reaches.size(),
          "the champion's file is damaged");
  // Weights that gradients trained have no limit.
  if (column == "genome") space.check(network.genome);
  return network;
}

std::string NetworkModel::export_as(std::string_view format) {
  if (format == "c") return network_as_c(network_);
  if (format == "onnx") return network_as_onnx(network_);
  if (format == "dot") return network_as_dot(network_);
  throw InputError("a network cannot be written as " + quote(format));
}

std::vector<Figure> NetworkModel::figures() { return {network_figure(network_.space)}; }

}  // namespace brood::detail

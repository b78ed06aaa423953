#include <fmt/format.h>

#include <algorithm>

#include <brood/detail/network_plan.hpp>
#include <brood/error.hpp>

namespace brood::detail {
namespace {

Values values_of(Activation activation) {
  if (activation == Activation::step) return Values::bit;
  return activation == Activation::sign ? Values::sign : Values::real;
}

}  // namespace

NetworkPlan::NetworkPlan(const Networks& space)
    : stage_count(space.layer_count), output_stage(space.output_layer), genes(space.words) {
  space.check();
  for (std::uint32_t i = 0; i < stage_count; ++i) {
    const Networks::Layer& layer = space.layers()[i];
    stages[i].width = layer.width;
    stages[i].thresholds_at = layer.thresholds.start;
    stages[i].values_at = value_words;
    stages[i].activation = layer.activation;
    stages[i].values = values_of(layer.activation);
    value_words += stages[i].words();
    if (i > 0) widest = std::max(widest, layer.width);
  }

  memory_at = value_words;
  std::uint8_t count = 0;
  for (std::uint32_t i = 0; i < stage_count; ++i) {
    stages[i].first_source = count;
    for (const Networks::Link& link : space.links()) {
      if (link.to != i) continue;
      Stage& from = stages[link.from];
      if (link.recurrent && from.previous_at == 0) {
        from.previous_at = value_words;
        value_words += from.words();
      }
      sources[count++] = {link.matrix.start, link.recurrent ? from.previous_at : from.values_at,
                          from.width, link.matrix.weights, from.values};
    }
    stages[i].end_source = count;
  }

  if (value_words > kMaxValueWords) {
    throw InputError(
        fmt::format("its neurons take {} words, and the limit is {}; a float takes one, as do 32 "
                    "bits or signs",
                    value_words, kMaxValueWords));
  }
}

}  // namespace brood::detail

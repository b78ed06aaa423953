#include "hard_cases.hpp"

#include <brood/launch.hpp>

namespace brood::detail {

HardCases::HardCases(Context& context, const BooleanCases& sample, double share, double lifetime)
    : context_(&context),
      release_rate_(1 / lifetime),
      held_(context, static_cast<std::size_t>(share * sample.used_words())),
      inputs_(context, held_.size() * sample.inputs) {}

void HardCases::insert(const BooleanCases& sample, Rng rng) {
  const std::span held = held_.span();
  const auto inputs = rows(inputs_.span(), held.size());
  const double release_rate = release_rate_;
  for_each_team(*context_, held.size(), [=] BROOD_HD(Team team, std::size_t word) {
    std::uint32_t released = 0;
    team.for_each(32, [&](std::size_t bit) {
      released |= (rng.part(word * 32 + bit).chance(release_rate) ? 1U : 0U) << bit;
    });
    const std::uint32_t kept = held[word] & ~team.sum(released);
    team.for_each(sample.inputs, [&](std::size_t input) {
      const auto row = sample.input(static_cast<std::uint32_t>(input));
      std::uint32_t& bits = row[sample.used_words() - held.size() + word];
      bits = (inputs[input][word] & kept) | (bits & ~kept);
      inputs[input][word] = bits;
    });
    if (team.rank() == 0) held[word] = kept;
  });
}

void HardCases::hold(Rows<const std::uint32_t> misses) {
  const std::span held = held_.span();
  for_each(*context_, held.size(), [=] BROOD_HD(std::size_t word) {
    for (std::size_t output = 0; output < misses.count; ++output) {
      held[word] |= misses[output][misses.width - held.size() + word];
    }
  });
}

void HardCases::save(Archive& archive) const {
  if (!enabled()) return;
  archive.put("hard_cases.held", *context_, held_.span());
  archive.put("hard_cases.inputs", *context_, inputs_.span());
}

void HardCases::load(const Archive& archive) {
  if (!enabled()) return;
  archive.get("hard_cases.held", *context_, held_.span());
  archive.get("hard_cases.inputs", *context_, inputs_.span());
}

}  // namespace brood::detail

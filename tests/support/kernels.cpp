#include "support/kernels.hpp"

#include <brood/detail/rough_tanh.hpp>
#include <brood/launch.hpp>
#include <brood/programs.hpp>

namespace brood::test {

struct FirstSelection {
  BROOD_HD std::size_t select(Rng& /*rng*/, std::span<const double> /*merit*/) const { return 0; }
};

struct StumpMutation {
  using Space = Programs;
  std::uint32_t input = 0;

  void options(Options& options) { options.add("stump-input", input, "the input that remains"); }

  BROOD_HD void mutate(Team team, Rng& /*rng*/, const Programs& space,
                       std::span<Node> genome) const {
    const std::span<Node> tree = space.resize(team, genome, 0, 1);
    if (team.rank() == 0) tree[0] = Node::input(input);
  }
};

void register_plain_operators(Registry& registry) {
  registry.selection<FirstSelection>("first");
  registry.mutation<StumpMutation>("stump");
}

std::vector<std::uint32_t> count_visits(Context& context, std::size_t count) {
  Buffer<std::uint32_t> visits(context, count);
  std::uint32_t* counts = visits.span().data();
  for_each(context, count, [=] BROOD_HD(std::size_t i) { ++counts[i]; });
  for_each_team(context, count, [=] BROOD_HD(Team team, std::size_t i) {
    if (team.rank() == 0) ++counts[i];
  });
  return visits.download();
}

std::uint64_t team_sum(Context& context, std::size_t count) {
  Buffer<std::uint64_t> result(context, 1);
  std::uint64_t* total = result.span().data();
  for_each_team(context, 1, [=] BROOD_HD(Team team, std::size_t /*item*/) {
    std::uint64_t sum = 0;
    team.for_each(count, [&](std::size_t i) { sum += i; });
    sum = team.sum(sum);
    if (team.rank() == team.size() - 1) *total = sum;
  });
  return result.download().front();
}

void transfer(Context& context, Rows<std::uint16_t> on_device, std::span<const Transfer> transfers,
              bool may_overlap) {
  const Buffer<Transfer> uploaded(context, transfers);
  const Transfer* plan = uploaded.span().data();
  for_each_team(context, transfers.size(), [=] BROOD_HD(Team team, std::size_t i) {
    std::uint16_t* row = on_device[i].data();
    if (may_overlap) {
      team.move(row + plan[i].to, row + plan[i].from, plan[i].count);
    } else {
      team.copy(row + plan[i].to, row + plan[i].from, plan[i].count);
    }
  });
  context.synchronize();
}

std::vector<std::uint64_t> draw_from_streams(Context& context, Streams streams, std::size_t count) {
  Buffer<std::uint64_t> result(context, count);
  std::uint64_t* digests = result.span().data();
  for_each(context, count, [=] BROOD_HD(std::size_t i) {
    Rng rng = streams[i];
    std::uint64_t digest = rng.bits();
    digest = detail::mix(digest) + rng.below(3'000'000'000U);
    digest = detail::mix(digest) + static_cast<std::uint64_t>(rng.uniform() * 0x1p24F);
    digest = detail::mix(digest) + (rng.chance(0.3) ? 1 : 0);
    digests[i] = detail::mix(digest) + rng.part(i).part(2).bits();
  });
  return result.download();
}

template <class Term>
std::uint64_t sum_over_floats(Context& context, Term term) {
  constexpr std::uint32_t kEach = 1U << 12U;
  Buffer<std::uint64_t> result(context, 1);
  std::uint64_t* sum = result.span().data();
  for_each(context, (std::size_t{1} << 32U) / kEach, [=] BROOD_HD(std::size_t item) {
    std::uint64_t own = 0;
    for (std::uint32_t i = 0; i < kEach; ++i)
      own += term(detail::bit_cast<float>(static_cast<std::uint32_t>(item) * kEach + i));
    detail::atomic_add(*sum, own);
  });
  return result.download().front();
}

struct TooRough {
  float bound;

  BROOD_HD std::uint64_t operator()(float x) const {
    return std::fabs(detail::rough_tanh(x) - detail::tanh_of<detail::Scalar>(x)) > bound ? 1 : 0;
  }
};

struct TanhHash {
  BROOD_HD std::uint64_t operator()(float x) const {
    const std::array pair{x, detail::tanh_of<detail::Scalar>(x)};
    return std::isnan(x) ? 0 : detail::mix(detail::bit_cast<std::uint64_t>(pair));
  }
};

std::uint64_t count_too_rough(Context& context, float bound) {
  return sum_over_floats(context, TooRough{bound});
}

std::uint64_t digest_of_tanh(Context& context) { return sum_over_floats(context, TanhHash{}); }

}  // namespace brood::test

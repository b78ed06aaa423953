#include "expansions.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include <brood/circuits.hpp>
#include <brood/rng.hpp>

namespace brood::detail {
namespace {

class Expander {
 public:
  Expander(std::span<const Split> splits, bool xors, std::uint32_t max_gates)
      : splits_(splits),
        max_wires_(max_gates + static_cast<std::uint32_t>(splits.size()) + 1),
        circuit_(static_cast<std::uint32_t>(splits.size()), xors),
        latest_(splits.size() + 1) {}

  Expansion expand(const std::vector<OnOff>& outputs) {
    for (const OnOff& output : outputs) circuit_.outputs.push_back(build(output).signal);
    return {too_large() ? std::nullopt : std::optional(std::move(circuit_)), work_};
  }

 private:
  /// A signal, and where it is 1.
  struct Built {
    Signal signal;
    CaseSet ones;

    Built operator!() const { return {!signal, ~ones}; }
  };

  [[nodiscard]] bool too_large() const { return circuit_.wires() > max_wires_; }

  Built build(const OnOff& wanted) {
    constexpr double kCall = 150;
    work_ += kCall + 10 * static_cast<double>(wanted.on.words().size());
    const CaseSet none(wanted.on.inputs());
    if (wanted.on.empty() || too_large()) return {Netlist::kFalse, none};
    if (wanted.off.empty()) return {Netlist::kTrue, ~none};
    if (std::optional<Built> found = find(wanted)) return *std::move(found);
    Built made = split(wanted.half(false), wanted.half(true));
    // A function and its inverse are kept as the one that is 0 on case 0.
    const Built kept = (made.ones.words()[0] & 1U) == 0 ? made : !made;
    latest_[none.inputs()].push_back(&*known_.try_emplace(kept.ones, kept.signal).first);
    return made;
  }

  std::optional<Built> find(const OnOff& wanted) {
    const bool inverted = (wanted.on.words()[0] & 1U) != 0;
    const CaseSet& ones = inverted ? wanted.off : wanted.on;
    if (const auto found = known_.find(ones); found != known_.end())
      return Built{found->second ^ inverted, inverted ? ~ones : ones};
    if (wanted.on == ~wanted.off) return std::nullopt;
    constexpr std::size_t kMaxTried = 256;
    for (const auto* known :
         latest_[ones.inputs()] | std::views::reverse | std::views::take(kMaxTried)) {
      work_ += 10;
      const auto& [cases, signal] = *known;
      if (wanted.on.within(cases) && !wanted.off.meets(cases)) return Built{signal, cases};
      if (wanted.off.within(cases) && !wanted.on.meets(cases)) return Built{!signal, ~cases};
    }
    return std::nullopt;
  }

  Built split(const OnOff& low, const OnOff& high) {
    const auto [input, kind] = splits_[low.on.inputs()];
    const Signal x = Netlist::input(input);
    if (!low.on.meets(high.off) && !low.off.meets(high.on)) {
      const Built either = build({low.on | high.on, low.off | high.off});
      return {either.signal, CaseSet::joined(either.ones, either.ones)};
    }
    if (kind == Split::Kind::shannon) {
      const Built a = build(low);
      const Built b = build(high);
      return {choice(x, a, b), CaseSet::joined(a.ones, b.ones)};
    }
    const bool positive = kind == Split::Kind::positive_davio;
    const Built base = build(positive ? low : high);
    const OnOff& other = positive ? high : low;
    const CaseSet swapped = (other.on | other.off) & base.ones;
    const Built change = build({other.on ^ swapped, other.off ^ swapped});
    const CaseSet changed = base.ones ^ change.ones;
    return {circuit_.differ(base.signal, circuit_.both(x ^ !positive, change.signal)),
            positive ? CaseSet::joined(base.ones, changed) : CaseSet::joined(changed, base.ones)};
  }

  Signal choice(Signal x, const Built& low, const Built& high) {
    if (low.signal == !high.signal) return circuit_.differ(x, low.signal);
    if (low.ones.within(high.ones))
      return circuit_.either(low.signal, circuit_.both(x, high.signal));
    if (high.ones.within(low.ones))
      return circuit_.either(high.signal, circuit_.both(!x, low.signal));
    const Signal then = circuit_.both(x, high.signal);
    return circuit_.either(then, circuit_.both(!x, low.signal));
  }

  using Known = std::unordered_map<CaseSet, Signal, CaseSet::Hash>;

  std::span<const Split> splits_;
  std::uint32_t max_wires_;
  Netlist circuit_;
  Known known_;
  /// Those by their number of inputs, for cofactors that leave cases open.
  std::vector<std::vector<const Known::value_type*>> latest_;
  double work_ = 0;
};

/// Climbs from `splits` by moving an input or, if `kinds_vary`, changing a split's kind. It spends
/// `work`.
std::optional<Netlist> climb(const std::vector<OnOff>& outputs, std::vector<Split> splits,
                             bool kinds_vary, bool xors, double& work, Rng rng) {
  const auto inputs = static_cast<std::uint32_t>(splits.size());
  std::optional<Netlist> best;
  std::uint32_t size = Circuits::kMaxGates;
  std::vector<Split> tried = splits;
  for (std::uint32_t idle = 0; work > 0 && idle < inputs * inputs; ++idle) {
    Expansion made = expand(outputs, tried, xors, size);
    work -= made.work;
    if (made.circuit) {
      best = std::move(made.circuit);
      if (std::exchange(size, best->wires() - 1 - inputs) > size) idle = 0;
      splits = tried;
    }
    tried = splits;
    const auto from = tried.begin() + rng.below(inputs);
    Split moved = *from;
    if (kinds_vary && rng.chance(0.5)) {
      from->kind =
          static_cast<Split::Kind>((static_cast<std::uint32_t>(moved.kind) + 1 + rng.below(2)) % 3);
    } else {
      tried.erase(from);
      tried.insert(tried.begin() + rng.below(inputs), moved);
    }
  }
  return best;
}

}  // namespace

Expansion expand(std::vector<OnOff> outputs, std::span<const Split> splits, bool xors,
                 std::uint32_t max_gates) {
  std::vector<std::uint32_t> inputs(splits.size());
  std::iota(inputs.begin(), inputs.end(), 0U);
  for (std::uint32_t place = 0; place < splits.size(); ++place) {
    const auto from =
        static_cast<std::uint32_t>(std::ranges::find(inputs, splits[place].input) - inputs.begin());
    std::swap(inputs[place], inputs[from]);
    for (OnOff& output : outputs) {
      output.on.swap_inputs(place, from);
      output.off.swap_inputs(place, from);
    }
  }
  Expansion made = Expander(splits, xors, max_gates).expand(outputs);
  made.work +=
      4.0 * static_cast<double>(outputs.size() * splits.size() * outputs[0].on.words().size());
  return made;
}

std::vector<Netlist> good_expansions(const std::vector<OnOff>& outputs, bool xors) {
  struct Climb {
    Split::Kind kind;
    bool kinds_vary;
    double work;
  };
  constexpr std::array kClimbs{
      Climb{Split::Kind::shannon, false, 8e7}, Climb{Split::Kind::shannon, false, 4e7},
      Climb{Split::Kind::shannon, false, 2e7}, Climb{Split::Kind::shannon, true, 2e7},
      Climb{Split::Kind::positive_davio, true, 2e7}};
  std::vector<Netlist> found;
  // One expansion of a large table overdraws a climb's work, and then there are fewer climbs.
  constexpr double kMaxDebt = 2e8;
  double debt = 0;
  for (std::size_t k = 0; k < kClimbs.size() && debt < kMaxDebt; ++k) {
    Rng rng(k);
    std::vector<Split> splits;
    for (std::uint32_t input = 0; input < outputs[0].on.inputs(); ++input) {
      splits.push_back({input, kClimbs[k].kind});
      // The first climb starts from the table's own order, which people often choose well.
      if (k > 0) std::swap(splits.back(), splits[rng.below(input + 1)]);
    }
    double work = kClimbs[k].work;
    auto circuit = climb(outputs, splits, kClimbs[k].kinds_vary, xors, work, rng);
    debt += std::max(-work, 0.0);
    if (circuit) found.push_back(*std::move(circuit));
  }
  return found;
}

}  // namespace brood::detail

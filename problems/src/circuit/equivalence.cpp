// SAT sweeping: simulation says which wires may be equal, and each proof merges a pair.
#include "equivalence.hpp"

#include <unordered_map>
#include <utility>

#include <brood/rng.hpp>

#include "boolean/to_netlist.hpp"

namespace brood::detail {
namespace {

/// For each wire, a hash of its values so far, which its inverse has too.
class Signatures {
 public:
  explicit Signatures(const Netlist& circuit) : circuit_(&circuit), hashes_(circuit.wires()) {}

  void add(std::span<const std::uint64_t> inputs) {
    const std::vector<std::uint64_t> values = circuit_->simulate(inputs);
    if (first_.empty()) first_ = values;
    for (std::uint32_t wire = 0; wire < values.size(); ++wire)
      hashes_[wire] = mix(hashes_[wire] + 1) ^ value_of(normal(wire), values);
  }
  /// The wire's signal that is 0 on the first case.
  [[nodiscard]] Signal normal(std::uint32_t wire) const {
    return Signal::of(wire) ^ ((first_[wire] & 1U) != 0);
  }
  [[nodiscard]] std::uint64_t hash(std::uint32_t wire) const { return hashes_[wire]; }

 private:
  const Netlist* circuit_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint64_t> first_;
};

class Sweeper {
 public:
  Sweeper(Netlist first, const Netlist& second, const SolverLimits& limits)
      : first_(std::move(first)), second_(&second), limits_(&limits), theirs_(second) {}

  bool equivalent() {
    draw_cases();
    for (std::size_t i = 0; i < first_.outputs.size(); ++i) {
      if (ours_.hash(first_.outputs[i].wire()) != theirs_.hash(second_->outputs[i].wire()))
        return false;
    }
    std::vector<Signal> signals;
    signals.reserve(second_->wires());
    for (std::uint32_t wire = 0; wire < second_->wires(); ++wire) {
      signals.push_back(second_->is_gate(wire)
                            ? merged(wire, miter_.add(second_->gate(wire), signals))
                            : Signal::of(wire));
    }
    for (std::size_t i = 0; i < first_.outputs.size(); ++i) {
      const Signal theirs = mapped(second_->outputs[i], signals);
      if (compare(first_.outputs[i], theirs, limits_->conflicts) != Solver::Outcome::impossible)
        return false;
    }
    return true;
  }

 private:
  /// Inputs that are mostly 0, or mostly 1, reach into long chains of gates.
  void draw_cases() {
    constexpr std::uint32_t kWords = 64;
    std::vector<std::uint64_t> inputs(first_.inputs());
    const auto word = [&] { return std::uint64_t{rng_.bits()} << 32U | rng_.bits(); };
    for (std::uint32_t k = 0; k < kWords; ++k) {
      for (std::uint64_t& input : inputs) {
        input = word();
        for (std::uint32_t bias = 0; k % 2 == 1 && bias <= k / 4 % 4; ++bias)
          input = k % 4 == 1 ? input & word() : input | word();
      }
      add_cases(inputs, k + 1 == kWords);
    }
  }

  void add_cases(std::span<const std::uint64_t> inputs, bool last) {
    ours_.add(inputs);
    theirs_.add(inputs);
    candidates_.clear();
    for (std::uint32_t wire = 0; last && wire < first_.wires(); ++wire)
      candidates_.try_emplace(ours_.hash(wire), wire);
  }

  /// The solver's case, and 63 that differ from it in one input.
  void add_counterexample() {
    std::vector<std::uint64_t> inputs;
    for (const bool value : solver_.example()) inputs.push_back(value ? ~std::uint64_t{0} : 0);
    for (std::uint32_t bit = 1; bit < 64; ++bit)
      inputs[rng_.below(first_.inputs())] ^= std::uint64_t{1} << bit;
    add_cases(inputs, true);
  }

  /// The first circuit's signal that equals the second's `wire`, or else that wire's `own`.
  Signal merged(std::uint32_t wire, Signal own) {
    constexpr int kTries = 4;
    constexpr int kConflicts = 1000;
    for (int i = 0; i < kTries && own.wire() >= first_.wires(); ++i) {
      const auto found = candidates_.find(theirs_.hash(wire));
      if (found == candidates_.end()) break;
      const Signal twin = ours_.normal(found->second) ^ theirs_.normal(wire).inverted();
      const Solver::Outcome outcome = compare(own, twin, kConflicts);
      if (outcome == Solver::Outcome::impossible) return twin;
      if (outcome == Solver::Outcome::undecided) break;
      add_counterexample();
    }
    return own;
  }

  Solver::Outcome compare(Signal a, Signal b, int conflicts) {
    if (a == b) return Solver::Outcome::impossible;
    const Signal differs = miter_.differ(a, b);
    const Solver::Outcome outcome = solver_.solve({&differs, 1}, conflicts);
    if (says_stop(limits_->stop)) throw Interrupted();
    if (outcome == Solver::Outcome::impossible) solver_.require(!differs);
    return outcome;
  }

  Netlist first_;
  const Netlist* second_;
  const SolverLimits* limits_;
  /// The first circuit, with what the second has besides.
  Netlist miter_ = first_;
  Solver solver_{miter_, limits_->stop};
  Signatures ours_{first_};
  Signatures theirs_;
  std::unordered_map<std::uint64_t, std::uint32_t> candidates_;
  Rng rng_{0};
};

}  // namespace

Answer find_miss(Netlist circuit, const Cover& table, bool hasty, const ShouldStop& stop) {
  const std::vector<Signal> outputs = std::exchange(circuit.outputs, {});
  for (std::uint32_t i = 0; i < outputs.size(); ++i) {
    Netlist miter(circuit.inputs());
    circuit.outputs = {outputs[i]};
    const Signal output = miter.add(circuit).front();
    const auto [target, care] = add_output(miter, table, i, stop);
    // A conflict costs more in a larger circuit.
    constexpr double kWork = 4e8;
    const double conflicts = kWork / static_cast<double>(miter.wires() * outputs.size());
    const Answer answer = satisfy(miter, miter.both(care, miter.differ(output, target)),
                                  {hasty ? static_cast<int>(conflicts) : -1, stop});
    if (says_stop(stop)) throw Interrupted();
    if (!answer.decided || answer.example) return answer;
  }
  return {.decided = true};
}

bool proved_equivalent(const Netlist& first, const Netlist& second, const SolverLimits& limits) {
  return Sweeper(first.compacted(true), second, limits).equivalent();
}

}  // namespace brood::detail

#include "windows.hpp"

#include <algorithm>
#include <utility>

namespace brood::detail {
namespace {

/// Depth first, so that gates that are near in the order are near in the graph.
std::vector<std::uint32_t> random_order(const Netlist& circuit, Rng& rng) {
  std::vector<std::uint32_t> waiting;
  for (const Signal output : circuit.outputs) {
    waiting.push_back(output.wire());
    std::swap(waiting.back(), waiting[rng.below(static_cast<std::uint32_t>(waiting.size()))]);
  }
  std::vector<std::uint8_t> visits(circuit.wires());
  std::vector<std::uint32_t> order;
  while (!waiting.empty()) {
    const std::uint32_t wire = waiting.back();
    if (circuit.is_gate(wire) && visits[wire] == 0) {
      visits[wire] = 1;
      const Gate& gate = circuit.gate(wire);
      const bool swapped = rng.chance(0.5);
      waiting.push_back((swapped ? gate.a : gate.b).wire());
      waiting.push_back((swapped ? gate.b : gate.a).wire());
      continue;
    }
    if (visits[wire] == 1) order.push_back(wire);
    visits[wire] = 2;
    waiting.pop_back();
  }
  return order;
}

class WindowCutter {
 public:
  WindowCutter(const Netlist& circuit, std::uint32_t max_leaves, Rng& rng)
      : circuit_(&circuit),
        max_leaves_(max_leaves),
        rng_(&rng),
        readers_(circuit.wires()),
        home_(circuit.wires(), kNowhere),
        seen_in_(circuit.wires(), kNowhere),
        signals_(circuit.wires()) {}

  std::vector<Window> cut() {
    const std::vector<std::uint32_t> order = random_order(*circuit_, *rng_);
    for (const std::uint32_t wire : order) {
      readers_[circuit_->gate(wire).a.wire()].push_back(wire);
      readers_[circuit_->gate(wire).b.wire()].push_back(wire);
    }
    for (const Signal output : circuit_->outputs) readers_[output.wire()].push_back(0);
    for (const std::uint32_t wire : order) {
      if (home_[wire] != kNowhere) continue;
      if (leaves_.size() + new_leaves(wire) > max_leaves_ || gates_.size() >= kMaxGates) close();
      grow(wire);
    }
    if (!gates_.empty()) close();
    return std::move(windows_);
  }

 private:
  static constexpr std::uint32_t kNowhere = ~0U;
  static constexpr std::size_t kMaxGates = 512;

  [[nodiscard]] std::uint32_t current() const {
    return static_cast<std::uint32_t>(windows_.size());
  }
  [[nodiscard]] bool inside(Signal signal) const { return seen_in_[signal.wire()] == current(); }
  [[nodiscard]] std::size_t new_leaves(std::uint32_t wire) const {
    return (inside(circuit_->gate(wire).a) ? 0 : 1) + (inside(circuit_->gate(wire).b) ? 0 : 1);
  }

  /// Adds a gate, and then every gate that needs no further leaf.
  void grow(std::uint32_t wire) {
    std::vector<std::uint32_t> news;
    for (const Signal operand : {circuit_->gate(wire).a, circuit_->gate(wire).b}) {
      if (inside(operand)) continue;
      seen_in_[operand.wire()] = current();
      leaves_.push_back(operand.wire());
      news.push_back(operand.wire());
    }
    const auto take = [&](std::uint32_t gate) {
      home_[gate] = seen_in_[gate] = current();
      gates_.push_back(gate);
      news.push_back(gate);
    };
    take(wire);
    while (!news.empty()) {
      // An input may have readers in every window, so only a stretch of them is tried.
      constexpr std::size_t kMaxReaders = 128;
      const std::vector<std::uint32_t>& readers = readers_[news.back()];
      news.pop_back();
      const std::size_t first = rng_->below(static_cast<std::uint32_t>(readers.size()));
      for (std::size_t i = 0; i < std::min(readers.size(), kMaxReaders); ++i) {
        const std::uint32_t reader = readers[(first + i) % readers.size()];
        if (reader != 0 && home_[reader] == kNowhere && new_leaves(reader) == 0 &&
            gates_.size() < kMaxGates)
          take(reader);
      }
    }
  }

  void close() {
    Window window{leaves_, {}, Netlist(static_cast<std::uint32_t>(leaves_.size()))};
    for (std::uint32_t i = 0; i < leaves_.size(); ++i) signals_[leaves_[i]] = Netlist::input(i);
    for (const std::uint32_t wire : gates_) {
      signals_[wire] = window.part.add(circuit_->gate(wire), signals_);
      if (std::ranges::all_of(readers_[wire], [&](auto by) { return home_[by] == current(); }))
        continue;
      window.roots.push_back(wire);
      window.part.outputs.push_back(signals_[wire]);
    }
    windows_.push_back(std::move(window));
    leaves_.clear();
    gates_.clear();
  }

  const Netlist* circuit_;
  std::uint32_t max_leaves_;
  Rng* rng_;
  /// An output stands as the constant's wire, which is in no window.
  std::vector<std::vector<std::uint32_t>> readers_;
  /// For each wire, the window that has its gate, and the latest that has it at all.
  std::vector<std::uint32_t> home_;
  std::vector<std::uint32_t> seen_in_;
  std::vector<Signal> signals_;
  std::vector<std::uint32_t> leaves_;
  std::vector<std::uint32_t> gates_;
  std::vector<Window> windows_;
};

}  // namespace

std::vector<Window> cut_windows(const Netlist& circuit, std::uint32_t max_leaves, Rng& rng) {
  return WindowCutter(circuit, max_leaves, rng).cut();
}

Netlist join_windows(const Netlist& circuit, std::span<const Window> windows, bool xors) {
  Netlist joined(circuit.inputs(), xors);
  std::vector<Signal> signals(circuit.wires());
  for (std::uint32_t wire = 0; wire <= circuit.inputs(); ++wire) signals[wire] = Signal::of(wire);
  for (const Window& window : windows) {
    std::vector<Signal> operands;
    operands.reserve(window.leaves.size());
    for (const std::uint32_t leaf : window.leaves) operands.push_back(signals[leaf]);
    const std::vector<Signal> roots = joined.add(window.part, operands);
    for (std::size_t i = 0; i < roots.size(); ++i) signals[window.roots[i]] = roots[i];
  }
  for (const Signal output : circuit.outputs) joined.outputs.push_back(mapped(output, signals));
  return joined;
}

}  // namespace brood::detail

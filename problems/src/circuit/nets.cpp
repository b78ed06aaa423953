#include "nets.hpp"

#include <fmt/format.h>

#include <numeric>

#include <brood/circuits.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {

void Nets::fail(std::size_t line, const std::string& fault) const {
  throw InputError(fmt::format("{}:{}: {}", file_, std::max<std::size_t>(line, 1), fault));
}

void Nets::check_ports(std::size_t line, std::size_t inputs, std::size_t outputs) const {
  if (inputs >= 1 && inputs <= Circuits::kMaxInputs && outputs >= 1 &&
      outputs <= Circuits::kMaxOutputs)
    return;
  fail(line,
       fmt::format("a circuit needs 1 to {} inputs and 1 to {} outputs, and this has {} and {}",
                   Circuits::kMaxInputs, Circuits::kMaxOutputs, inputs, outputs));
}

void Nets::check_gates(std::size_t line, std::size_t gates) const {
  if (gates > Circuits::kMaxGates)
    fail(line, fmt::format("the circuit passes the limit of {} gates", Circuits::kMaxGates));
}

std::uint32_t Nets::read(std::string_view name, std::size_t line) {
  const auto [found, added] =
      numbers_.try_emplace(std::string(name), static_cast<std::uint32_t>(nets_.size()));
  if (added) nets_.push_back({std::string(name), line});
  return found->second;
}

std::uint32_t Nets::drive(std::string_view name, std::size_t line,
                          std::vector<std::uint32_t> operands) {
  const std::uint32_t number = read(name, line);
  Net& net = nets_[number];
  if (net.driven)
    fail(line, fmt::format("{} is defined already, on line {}", quote(name), net.line));
  net = {net.name, line, true, std::move(operands)};
  return number;
}

std::vector<std::uint32_t> Nets::in_order() const {
  enum class State : std::uint8_t { unseen, open, placed };
  std::vector<State> states(nets_.size());
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> waiting(nets_.size());
  std::iota(waiting.rbegin(), waiting.rend(), 0U);
  while (!waiting.empty()) {
    const std::uint32_t number = waiting.back();
    const Net& net = nets_[number];
    if (!net.driven) fail(net.line, fmt::format("{} is used, but never defined", quote(net.name)));
    if (states[number] != State::unseen) {
      if (states[number] == State::open) order.push_back(number);
      states[number] = State::placed;
      waiting.pop_back();
      continue;
    }
    states[number] = State::open;
    for (const std::uint32_t operand : net.operands) {
      if (states[operand] == State::open)
        fail(net.line,
             fmt::format("{} depends on itself: the circuit has a cycle", quote(net.name)));
      waiting.push_back(operand);
    }
  }
  return order;
}

}  // namespace brood::detail

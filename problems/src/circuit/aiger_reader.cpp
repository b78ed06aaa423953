// AIGER: a header, a literal for each input (in ASCII alone) and output, the and gates, and names.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <brood/internal/text.hpp>

#include "netlist_file.hpp"
#include "nets.hpp"

namespace brood::detail {
namespace {

class AigerReader {
 public:
  AigerReader(std::string_view bytes, const std::string& file) : rest_(bytes), nets_(file) {}

  NetlistFile read() {
    read_header();
    NetlistFile result{Ports::of(Cover(inputs_, outputs_)), Netlist(inputs_)};
    nets_.drive("0", line_, {});
    for (std::uint32_t i = 1; i <= inputs_; ++i)
      define(binary_ ? 2 * i : literals<1>("an input")[0], {});
    std::vector<Signal> outputs(outputs_);
    for (Signal& output : outputs) output = use(literals<1>("an output")[0]);
    if (binary_) ++line_;
    std::unordered_map<std::uint32_t, Gate> gates;
    for (std::uint32_t i = 0; i < gates_; ++i) {
      const auto [own, a, b] = binary_ ? packed_gate(i) : literals<3>("an and gate");
      const Gate gate{use(a), use(b)};
      gates[define(own, {gate.a.wire(), gate.b.wire()})] = gate;
    }
    if (binary_) --line_;
    read_names(result.ports);

    // The constant and the inputs were the first nets, so those keep their numbers.
    std::vector<Signal> signals(nets_.size());
    for (const std::uint32_t net : nets_.in_order())
      signals[net] = net <= inputs_ ? Signal::of(net) : result.circuit.add(gates.at(net), signals);
    for (const Signal output : outputs) result.circuit.outputs.push_back(mapped(output, signals));
    return result;
  }

 private:
  [[noreturn]] void fail(const std::string& fault) const { nets_.fail(line_, fault); }

  /// The next line that is not blank; empty at the end.
  std::string_view next_line() {
    std::string_view line;
    while (line.empty() && !rest_.empty()) {
      const std::size_t end = std::min(rest_.find_first_of(binary_ ? "\n" : "\r\n"), rest_.size());
      line = trim(rest_.substr(0, end));
      rest_.remove_prefix(end);
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
      ++line_;
    }
    return line;
  }

  [[nodiscard]] std::uint32_t number(std::string_view word) const {
    const auto value = parse_number<std::uint32_t>(word);
    if (!value) fail(fmt::format("expected a whole number below 2^32, not {}", quote(word)));
    return *value;
  }

  void read_header() {
    binary_ = rest_.starts_with("aig");
    const std::vector<std::string_view> words = split(next_line(), kBlanks);
    if (words.size() < 6 || words.size() > 10 || words[0] != (binary_ ? "aig" : "aag"))
      fail("an AIGER file starts with aag or aig, and then the numbers M I L O A");
    max_variable_ = number(words[1]);
    inputs_ = number(words[2]);
    if (const std::uint32_t latches = number(words[3]); latches > 0)
      fail(fmt::format("the circuit has latches ({}), and only a combinational one will do",
                       latches));
    outputs_ = number(words[4]);
    gates_ = number(words[5]);
    if (std::ranges::any_of(std::span(words).subspan(6),
                            [&](auto word) { return number(word) > 0; }))
      fail("the circuit has properties or constraints to check, and only outputs will do");
    nets_.check_ports(line_, inputs_, outputs_);
    nets_.check_gates(line_, gates_);
    if (max_variable_ < inputs_ + gates_) fail("M must be at least I + L + A");
  }

  template <std::size_t kCount>
  std::array<std::uint32_t, kCount> literals(std::string_view what) {
    const std::vector<std::string_view> words = split(next_line(), kBlanks);
    if (words.empty()) fail(fmt::format("the file ends where {} should follow", what));
    if (words.size() != kCount)
      fail(fmt::format("{} has {} number{}, and this line has {}", what, kCount,
                       kCount == 1 ? "" : "s", words.size()));
    std::array<std::uint32_t, kCount> found{};
    std::ranges::transform(words, found.begin(), [&](auto word) { return number(word); });
    return found;
  }

  /// Each operand is a step down from the literal before it, in 7 bits to a byte.
  std::array<std::uint32_t, 3> packed_gate(std::uint32_t index) {
    std::array<std::uint32_t, 3> found{2 * (inputs_ + 1 + index)};
    for (std::size_t k = 1; k < found.size(); ++k) {
      std::uint64_t step = 0;
      for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        if (rest_.empty()) fail(fmt::format("the file ends in gate {} of {}", index + 1, gates_));
        byte = static_cast<unsigned char>(rest_.front());
        rest_.remove_prefix(1);
        step |= std::uint64_t{byte & 0x7FU} << shift;
        if (step > found[k - 1] || shift > 28)
          fail(fmt::format("gate {} of {} has an operand below 0", index + 1, gates_));
      }
      found[k] = found[k - 1] - static_cast<std::uint32_t>(step);
    }
    return found;
  }

  [[nodiscard]] std::string name_of(std::uint32_t literal) const {
    if (literal / 2 > max_variable_)
      fail(fmt::format("the literal {} is past the header's M of {}", literal, max_variable_));
    return std::to_string(literal / 2 * 2);
  }
  /// A signal whose wire is the net's number.
  Signal use(std::uint32_t literal) {
    return Signal::of(nets_.read(name_of(literal), line_)) ^ (literal % 2 != 0);
  }
  std::uint32_t define(std::uint32_t literal, std::vector<std::uint32_t> operands) {
    if (literal % 2 != 0 || literal == 0)
      fail(fmt::format("an input or a gate needs an even literal above 0, not {}", literal));
    return nets_.drive(name_of(literal), line_, std::move(operands));
  }

  void read_names(Ports& ports) {
    // ABC puts its own data straight after the c that starts the comments.
    for (std::string_view line = next_line(); !line.empty() && !line.starts_with('c');
         line = next_line()) {
      const std::size_t space = std::min(line.find_first_of(kBlanks), line.size());
      const auto index = parse_number<std::size_t>(line.substr(1, space - 1));
      Ports::Side& side = line.starts_with('i') ? ports.inputs : ports.outputs;
      if ((!line.starts_with('i') && !line.starts_with('o')) || !index || space == line.size())
        fail(fmt::format("after the header's {} gates, expected a name such as \"i0 a\", not {}",
                         gates_, quote(line)));
      if (*index >= side.names.size())
        fail(fmt::format("there is no {} to name", quote(line.substr(0, space))));
      side.names[*index] = trim(line.substr(space));
      side.named = true;
    }
  }

  std::string_view rest_;
  Nets nets_;
  /// A binary file's gates count as one.
  std::size_t line_ = 0;
  bool binary_ = false;
  std::uint32_t max_variable_ = 0;
  std::uint32_t inputs_ = 0;
  std::uint32_t outputs_ = 0;
  std::uint32_t gates_ = 0;
};

}  // namespace

NetlistFile parse_aiger(std::string_view bytes, const std::string& file) {
  return AigerReader(bytes, file).read();
}

}  // namespace brood::detail

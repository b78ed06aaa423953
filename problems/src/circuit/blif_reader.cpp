// BLIF: one combinational model, whose logic is .names with their covers.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <optional>

#include <brood/internal/text.hpp>

#include "netlist_file.hpp"
#include "nets.hpp"
#include "starts.hpp"

namespace brood::detail {
namespace {

class BlifReader {
 public:
  BlifReader(std::string_view text, const std::string& file)
      : lines_(text), nets_(file), file_(file) {}

  NetlistFile read() {
    bool open = true;
    while (open && next_statement()) open = take_statement();
    if (open) notes_.push_back(file_ + " has no .end, so it may be cut short");
    if (!started_) fail("expected BLIF, which starts with .model, or AIGER, with aag or aig");
    nets_.check_ports(line_, inputs_.size(), outputs_.size());
    NetlistFile result{std::move(ports_), Netlist(static_cast<std::uint32_t>(inputs_.size())),
                       std::move(notes_)};
    std::vector<Signal> signals(nets_.size());
    for (std::uint32_t i = 0; i < inputs_.size(); ++i) signals[inputs_[i]] = Netlist::input(i);
    for (const std::uint32_t net : nets_.in_order()) {
      if (!covers_.contains(net)) continue;
      std::vector<Signal> operands;
      for (const std::uint32_t operand : nets_.operands(net)) operands.push_back(signals[operand]);
      const Names& names = covers_.at(net);
      signals[net] = add_small_cover(result.circuit, names.cubes, operands) ^ (names.value == '0');
      nets_.check_gates(nets_.line(net), result.circuit.wires() - 1 - inputs_.size());
    }
    for (const std::uint32_t net : outputs_) result.circuit.outputs.push_back(signals[net]);
    return result;
  }

 private:
  struct Names {
    /// Over the operands, as if those were inputs.
    Cubes cubes;
    /// What the output is on those cubes.
    char value = '1';
  };

  [[noreturn]] void fail(const std::string& fault) const { nets_.fail(line_, fault); }

  /// Takes the words of the next line that has any, and of those that continue it.
  bool next_statement() {
    words_.clear();
    for (bool continued = false; continued || words_.empty();) {
      const auto whole = lines_.next();
      if (!whole) return !words_.empty();
      if (words_.empty()) line_ = lines_.number();
      std::string_view line = trim(whole->substr(0, whole->find('#')));
      continued = line.ends_with('\\');
      if (continued) line.remove_suffix(1);
      std::ranges::copy(split(line, kBlanks), std::back_inserter(words_));
    }
    return true;
  }

  /// Returns whether the model goes on.
  bool take_statement() {
    if (!words_[0].starts_with('.')) {
      if (started_) take_row();
      return true;
    }
    const std::string keyword = boost::to_lower_copy(std::string(words_[0]));
    open_.reset();
    if (keyword == ".exdc") notes_.push_back(fmt::format("{}:{}: .exdc is ignored", file_, line_));
    if (keyword == ".end" || keyword == ".exdc" || (keyword == ".model" && started_)) return false;
    started_ = true;
    if (keyword == ".inputs" || keyword == ".outputs") {
      take_ports(keyword == ".inputs");
    } else if (keyword == ".names") {
      take_names();
    } else if (keyword == ".latch" || keyword == ".mlatch" || keyword == ".start_kiss") {
      fail("the circuit has a latch, and only a combinational one will do");
    } else if (keyword == ".subckt" || keyword == ".gate" || keyword == ".search") {
      fail(keyword + " is not read: flatten the circuit into .names");
    } else if (keyword == ".i" || keyword == ".o") {
      fail("this is a PLA, so give it as --table");
    } else if (keyword != ".model") {
      if (notes_.empty())
        notes_.push_back(fmt::format("{}:{}: {} is ignored", file_, line_, quote(words_[0])));
    }
    return true;
  }

  void take_ports(bool inputs) {
    Ports::Side& side = inputs ? ports_.inputs : ports_.outputs;
    side.named = true;
    for (const std::string_view name : std::span(words_).subspan(1)) {
      side.names.emplace_back(name);
      (inputs ? inputs_ : outputs_)
          .push_back(inputs ? nets_.drive(name, line_, {}) : nets_.read(name, line_));
    }
  }

  void take_names() {
    if (words_.size() < 2) fail(".names needs the name of its output");
    std::vector<std::uint32_t> operands;
    for (const std::string_view name : std::span(words_).subspan(1, words_.size() - 2))
      operands.push_back(nets_.read(name, line_));
    open_ = nets_.drive(words_.back(), line_, std::move(operands));
    covers_[*open_] = {};
  }

  void take_row() {
    if (!open_) fail(fmt::format("expected a keyword such as .names, not {}", quote(words_[0])));
    const std::string row = fmt::to_string(fmt::join(words_, ""));
    const std::size_t operands = nets_.operands(*open_).size();
    if (row.size() != operands + 1 || row.find_first_not_of("01-") != std::string::npos ||
        row.back() == '-')
      fail(fmt::format("a row needs 0, 1 or - for each of {} inputs, and then 0 or 1, not {}",
                       operands, quote(fmt::to_string(fmt::join(words_, " ")))));
    Names& names = covers_.at(*open_);
    if (!names.cubes.empty() && names.value != row.back())
      fail("the rows of a .names must all end in 1, or all in 0");
    names.value = row.back();
    Cube& cube = names.cubes.emplace_back();
    for (std::uint32_t i = 0; i < operands; ++i) {
      if (row[i] != '-') cube.push_back(Netlist::input(i) ^ (row[i] == '0'));
    }
  }

  Lines lines_;
  Nets nets_;
  std::string file_;
  std::vector<std::string_view> words_;
  std::size_t line_ = 0;
  /// Text before the first keyword is a title.
  bool started_ = false;
  /// The net whose rows may follow.
  std::optional<std::uint32_t> open_;
  std::unordered_map<std::uint32_t, Names> covers_;
  std::vector<std::uint32_t> inputs_;
  std::vector<std::uint32_t> outputs_;
  Ports ports_;
  std::vector<std::string> notes_;
};

}  // namespace

NetlistFile parse_blif(std::string_view text, const std::string& file) {
  return BlifReader(text, file).read();
}

}  // namespace brood::detail

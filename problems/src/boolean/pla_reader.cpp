// Espresso PLA files with two-valued inputs.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <brood/detail/text.hpp>
#include <brood/programs.hpp>

#include "pla_conflicts.hpp"
#include "truth_table.hpp"

namespace brood::detail {
namespace {

using Words = std::vector<std::string_view>;

class PlaReader {
 public:
  PlaReader(std::string_view text, std::string file) : lines_(text), file_(std::move(file)) {}

  TruthTable read() {
    while (const auto line = lines_.next()) {
      const std::string_view content = trim(*line);
      if (content.empty() || content.starts_with('#')) continue;
      if (directives_.contains(".e")) fail(lines_.number(), "the table goes on after .e");
      if (content.starts_with('.')) {
        read_directive(content);
      } else {
        read_row(content.substr(0, content.find('#')));
      }
    }
    require_whole_row();
    if (inputs_ == 0 || outputs_ == 0) fail(0, "a PLA file needs .i and .o");
    if (directives_.contains(".p") && count(".p", 0, kMostRows) != row_lines_.size()) {
      fail(directives_[".p"].line, fmt::format(".p gives {} rows, but the table has {}",
                                               count(".p", 0, kMostRows), row_lines_.size()));
    }
    if (row_lines_.empty() && !directives_.contains(".p")) fail(0, "the table has no rows");
    return build();
  }

 private:
  static constexpr std::size_t kMostRows = std::size_t{1} << 20U;

  struct Directive {
    std::size_t line = 0;
    Words arguments;
  };

  [[noreturn]] void fail(std::size_t line, std::string_view fault) const {
    throw InputError(line == 0 ? fmt::format("{}: {}", file_, fault)
                               : fmt::format("{}:{}: {}", file_, line, fault));
  }

  [[nodiscard]] std::size_t width() const { return inputs_ + outputs_; }

  std::size_t count(std::string_view name, std::size_t lowest, std::size_t highest) {
    const Directive& directive = directives_[name];
    const std::string given = fmt::format("{}", fmt::join(directive.arguments, " "));
    const auto number = parse_number<std::size_t>(given);
    if (!number || *number < lowest || *number > highest) {
      fail(directive.line,
           fmt::format("{} must be from {} to {}, not {}", name, lowest, highest, quote(given)));
    }
    return *number;
  }

  void read_directive(std::string_view line) {
    require_whole_row();
    Words words = split(line, kBlanks);
    words.erase(std::ranges::find_if(words, [](auto word) { return word.starts_with('#'); }),
                words.end());
    const std::string_view name = words.front() == ".end" ? ".e" : words.front();
    // .phase and .pair only advise a minimiser; they leave the function as it is.
    static const std::vector<std::string> known{".i",    ".o", ".p",     ".ilb", ".ob",
                                                ".type", ".e", ".phase", ".pair"};
    if (std::ranges::find(known, name) == known.end()) {
      fail(lines_.number(), fmt::format("{} is not supported; a table may use {}", quote(name),
                                        alternatives(known)));
    }
    if (!directives_.emplace(name, Directive{lines_.number(), {words.begin() + 1, words.end()}})
             .second) {
      fail(lines_.number(), fmt::format("{} is given twice", name));
    }
    if (name == ".i") inputs_ = count(name, 1, Programs::kMostInputs);
    if (name == ".o") outputs_ = count(name, 1, Programs::kMostOutputs);
  }

  /// A row may wrap over lines, but no line may hold parts of two: one missing value would
  /// otherwise shift all that follow.
  void read_row(std::string_view line) {
    if (inputs_ == 0 || outputs_ == 0) {
      fail(lines_.number(),
           fmt::format("expected .i and .o before {}; an IWLS table's name must end in .truth",
                       quote(line)));
    }
    std::size_t column = cells_.size() % width();
    for (const char letter : line) {
      if (letter == '|' || kBlanks.find(letter) != std::string_view::npos) continue;
      if (column == 0) row_lines_.push_back(lines_.number());
      if (column == width()) {
        const bool wrapped = row_lines_.back() != lines_.number();
        fail_width(wrapped ? "too few or too many" : "too many");
      }
      cells_ += read_value(letter, column++ < inputs_);
    }
    if (row_lines_.size() > kMostRows) {
      fail(lines_.number(), fmt::format("the table passes the limit of {} rows", kMostRows));
    }
  }

  [[nodiscard]] char read_value(char letter, bool is_input) const {
    constexpr std::string_view kSpellings = "01-24~3";
    constexpr std::string_view kMeanings = "01--1~~";
    const std::size_t found = kSpellings.find(letter);
    if (found == std::string_view::npos || (is_input && kMeanings[found] == '~')) {
      fail(lines_.number(),
           fmt::format("{}, not {}",
                       is_input ? "an input is 0, 1 or -" : "an output is 0, 1, - or ~",
                       quote({&letter, 1})));
    }
    return kMeanings[found];
  }

  [[noreturn]] void fail_width(std::string_view how) const {
    fail(row_lines_.back(),
         fmt::format("this row has {} values for .i {} and .o {}", how, inputs_, outputs_));
  }

  void require_whole_row() const {
    if (!cells_.empty() && cells_.size() % width() != 0) fail_width("too few");
  }

  void take_names(std::string_view name, std::vector<std::string>& names) {
    if (!directives_.contains(name)) return;
    const Directive& directive = directives_[name];
    if (directive.arguments.size() != names.size()) {
      fail(directive.line, fmt::format("{} needs {} names, and has {}", name, names.size(),
                                       directive.arguments.size()));
    }
    names.assign(directive.arguments.begin(), directive.arguments.end());
  }

  std::string type() {
    if (!directives_.contains(".type")) return "fd";
    std::string given = fmt::format("{}", fmt::join(directives_[".type"].arguments, " "));
    if (given != "f" && given != "fd" && given != "fr" && given != "fdr") {
      fail(directives_[".type"].line, ".type must be f, fd, fr or fdr, not " + quote(given));
    }
    return given;
  }

  void require_agreement(Rows<const char> cells, const TruthTable& table) const {
    std::optional<Conflict> conflict;
    try {
      conflict = find_conflict(cells, inputs_);
    } catch (const InputError& error) {
      fail(0, error.what());
    }
    if (!conflict) return;
    fail(row_lines_[conflict->off_row],
         fmt::format("this row makes {} 0 on a case where line {} makes it 1",
                     quote(table.output_names[conflict->output]), row_lines_[conflict->on_row]));
  }

  TruthTable build() {
    TruthTable table(inputs_, outputs_);
    take_names(".ilb", table.input_names);
    take_names(".ob", table.output_names);
    table.lists_off = type().find('r') != std::string::npos;
    const bool lists_dont_care = type().find('d') != std::string::npos;
    const Rows<const char> cells = rows(std::span<const char>(cells_), width());
    if (table.lists_off) require_agreement(cells, table);

    std::vector<Literal> literals;
    for (std::size_t row = 0; row < cells.count; ++row) {
      literals.clear();
      for (std::size_t input = 0; input < inputs_; ++input) {
        if (cells[row][input] != '-') literals.emplace_back(input, cells[row][input] == '1');
      }
      const std::uint32_t cube = table.add_cube(literals);
      for (std::size_t output = 0; output < outputs_; ++output) {
        const char value = cells[row][inputs_ + output];
        if (value == '1') table.outputs[output].on.push_back(cube);
        if (value == '0' && table.lists_off) table.outputs[output].off.push_back(cube);
        if (value == '-' && lists_dont_care) table.outputs[output].dont_care.push_back(cube);
      }
    }
    return table;
  }

  Lines lines_;
  std::string file_;
  std::map<std::string_view, Directive> directives_;
  std::size_t inputs_ = 0;
  std::size_t outputs_ = 0;
  /// Every row's values, in their usual spelling.
  std::string cells_;
  std::vector<std::size_t> row_lines_;
};

}  // namespace

TruthTable parse_pla(std::string_view text, const std::string& file) {
  return PlaReader(text, file).read();
}

}  // namespace brood::detail

// Espresso PLA files with two-valued inputs. What Espresso passes over is passed over here too,
// except for signs that rows were lost or damaged: a circuit would be proved against the wrong
// table.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <brood/internal/text.hpp>
#include <brood/programs.hpp>

#include "pla_conflicts.hpp"
#include "truth_table.hpp"

namespace brood::detail {
namespace {

constexpr std::string_view kRowLetters = "01-234~| \t\f\v";

bool is_row(std::string_view line) {
  return line.substr(0, line.find('#')).find_first_not_of(kRowLetters) == std::string_view::npos;
}

/// Whether `text` is words, rather than a row with a slip in it, such as x for a dash.
bool is_prose(std::string_view text) {
  std::ptrdiff_t balance = 0;
  for (const char letter : text) {
    if (letter == '|' || kBlanks.find(letter) != std::string_view::npos) continue;
    const bool rowlike = kRowLetters.find(letter) != std::string_view::npos ||
                         std::string_view("xX?*").find(letter) != std::string_view::npos;
    balance += rowlike ? -1 : 1;
  }
  return balance >= 0 && kRowLetters.find(text.front()) == std::string_view::npos;
}

/// Takes the first word off `line`. It is empty where the line ends or a comment starts.
std::string_view take_word(std::string_view& line) {
  line = trim(line);
  if (line.starts_with('#')) line = {};
  const std::string_view word = line.substr(0, line.find_first_of(kBlanks));
  line.remove_prefix(word.size());
  return word;
}

class PlaReader {
 public:
  PlaReader(std::string_view text, std::string file) : lines_(text), file_(std::move(file)) {}

  Cover read() {
    while (const auto line = lines_.next()) read_line(*line);
    require_whole_row();
    if (!sized()) fail(0, "a PLA file needs .i and .o; an IWLS table's name must end in .truth");
    if (promised_rows_ && *promised_rows_ != row_lines_.size()) {
      const std::string fault =
          fmt::format(".p gives {} rows, but the table has {}", *promised_rows_, row_lines_.size());
      if (*promised_rows_ > row_lines_.size() && !ended_)
        fail(promise_line_, fault + " and no .e, so it seems to be cut short");
      note(promise_line_, fault);
    }
    if (row_lines_.empty() && promised_rows_ != 0U) fail(0, "the table has no rows");
    return build();
  }

 private:
  static constexpr std::size_t kMaxRows = std::size_t{1} << 20U;

  /// What .ilb or .ob gives.
  struct Labels {
    std::size_t line = 0;
    std::vector<std::string_view> names;
  };

  [[noreturn]] void fail(std::size_t line, std::string_view fault) const {
    throw InputError(line == 0 ? fmt::format("{}: {}", file_, fault)
                               : fmt::format("{}:{}: {}", file_, line, fault));
  }

  void note(std::size_t line, std::string_view remark) {
    constexpr std::size_t kMaxNotes = 8;
    if (notes_.size() < kMaxNotes) {
      notes_.push_back(fmt::format("{}:{}: {}", file_, line, remark));
    } else if (notes_.size() == kMaxNotes) {
      notes_.push_back(file_ + ": further notes are left out");
    }
  }

  void ignore(std::string_view text) { note(lines_.number(), quote(text) + " is ignored"); }

  [[nodiscard]] bool sized() const { return inputs_ > 0 && outputs_ > 0; }
  [[nodiscard]] std::size_t width() const { return inputs_ + outputs_; }

  void read_line(std::string_view line) {
    line = trim(line);
    while (line.starts_with('.') && !ended_) {
      read_keyword(line);
      line = trim(line);
    }
    if (line.empty() || line.starts_with('#')) return;
    if (ended_) {
      if (!std::exchange(noted_trailer_, true)) note(lines_.number(), "what follows .e is ignored");
    } else if (open_labels_ != nullptr && !is_row(line)) {
      read_labels(*open_labels_, line);
    } else if (sized()) {
      open_labels_ = nullptr;
      read_row(line.substr(0, line.find('#')));
    } else if (width() > 0 && is_row(line)) {
      fail(lines_.number(), "expected .i and .o before " + quote(line));
    }
  }

  /// Takes a keyword and its arguments off `line`.
  void read_keyword(std::string_view& line) {
    require_whole_row();
    open_labels_ = nullptr;
    const std::string_view whole = line;
    const std::string_view name = take_word(line);
    if (name == ".e" || name == ".end") {
      ended_ = true;
    } else if (name == ".i" && !sized()) {
      inputs_ = read_count(name, line, Programs::kMaxInputs);
    } else if (name == ".o" && !sized()) {
      outputs_ = read_count(name, line, Programs::kMaxOutputs);
    } else if (name == ".mv" && !sized()) {
      read_variables(line);
    } else if (name == ".p") {
      promise_line_ = lines_.number();
      promised_rows_ = parse_number<std::size_t>(take_word(line));
      if (!promised_rows_) ignore(whole);
    } else if (name == ".type") {
      read_type(take_word(line));
    } else if (name == ".ilb" || name == ".ob") {
      Labels& labels = name == ".ilb" ? input_labels_ : output_labels_;
      labels = {lines_.number(), {}};
      read_labels(labels, std::exchange(line, {}));
    } else if (name == ".kiss" || name.starts_with(".symbolic")) {
      refuse_keyword(name);
    } else {
      // .phase and .pair only advise a minimiser; they leave the function as it is.
      if (name != ".phase" && name != ".pair") ignore(whole);
      line = {};
    }
  }

  [[noreturn]] void refuse_keyword(std::string_view name) const {
    fail(lines_.number(), quote(name) + " is not supported: every input must have two values");
  }

  std::size_t read_count(std::string_view name, std::string_view& line, std::size_t most) const {
    const std::string_view given = take_word(line);
    const std::size_t count = parse_number<std::size_t>(given).value_or(0);
    if (count < 1 || count > most)
      fail(lines_.number(),
           fmt::format("{} must be from 1 to {}, not {}", name, most, quote(given)));
    return count;
  }

  /// ".mv 4 3 2" is ".i 3" and ".o 2": the outputs count as one variable of many values.
  void read_variables(std::string_view& line) {
    const auto variables = parse_number<std::size_t>(take_word(line));
    std::string_view ahead = line;
    if (variables != parse_number<std::size_t>(take_word(ahead)).value_or(0) + 1)
      refuse_keyword(".mv");
    inputs_ = read_count("the number of inputs", line, Programs::kMaxInputs);
    outputs_ = read_count("the number of outputs", line, Programs::kMaxOutputs);
  }

  void read_type(std::string_view given) {
    static const std::vector<std::string> types{"f", "fd", "fr", "fdr", "r", "dr"};
    if (std::ranges::find(types, given) == types.end())
      fail(lines_.number(),
           fmt::format(".type must be {}, not {}", alternatives(types), quote(given)));
    if (!type_.empty() && type_ != given && !row_lines_.empty())
      fail(lines_.number(), ".type changes in the middle of the table");
    type_ = given;
  }

  /// While names are missing, the next line may have more.
  void read_labels(Labels& labels, std::string_view line) {
    const std::size_t wanted = &labels == &input_labels_ ? inputs_ : outputs_;
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      const bool continues = word == "\\" && line.empty() && labels.names.size() + 1 < wanted;
      if (!continues) labels.names.push_back(word);
    }
    open_labels_ = labels.names.size() < wanted ? &labels : nullptr;
  }

  /// A row may wrap over lines, but no line may hold parts of two: one missing value would
  /// otherwise shift all that follow.
  void read_row(std::string_view line) {
    std::size_t column = cells_.size() % width();
    if (column > 0 && !std::exchange(noted_wrap_, true))
      note(row_lines_.back(), "a row runs over more than one line");
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (line[i] == '|' || kBlanks.find(line[i]) != std::string_view::npos) continue;
      if (column % width() == 0 && is_prose(line.substr(i))) {
        ignore(trim(line.substr(i)));
        break;
      }
      if (column == 0) row_lines_.push_back(lines_.number());
      if (column == width()) {
        const bool wrapped = row_lines_.back() != lines_.number();
        fail_width(wrapped ? "too few or too many" : "too many");
      }
      cells_ += read_value(line[i], column++ < inputs_);
    }
    if (row_lines_.size() > kMaxRows) {
      fail(lines_.number(), fmt::format("the table passes the limit of {} rows", kMaxRows));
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

  /// Returns whether there are any.
  bool take_names(std::string_view keyword, const Labels& labels, std::vector<std::string>& names) {
    if (labels.line > 0 && labels.names.size() != names.size()) {
      note(labels.line, fmt::format("{} has {} names for {} columns", keyword, labels.names.size(),
                                    names.size()));
    }
    std::copy_n(labels.names.begin(), std::min(labels.names.size(), names.size()), names.begin());
    return !labels.names.empty();
  }

  void require_agreement(Rows<const char> cells, const Cover& table) const {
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

  Cover build() {
    Cover table(inputs_, outputs_);
    table.named_inputs = take_names(".ilb", input_labels_, table.input_names);
    table.named_outputs = take_names(".ob", output_labels_, table.output_names);
    table.notes = std::move(notes_);
    const std::string_view type = type_.empty() ? "fd" : type_;
    table.inverted = !type.starts_with('f');
    table.lists_off = !table.inverted && type.ends_with('r');
    const bool lists_dont_care = type.find('d') != std::string_view::npos;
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
        if (value == (table.inverted ? '0' : '1')) table.outputs[output].on.push_back(cube);
        if (value == '0' && table.lists_off) table.outputs[output].off.push_back(cube);
        if (value == '-' && lists_dont_care) table.outputs[output].dont_care.push_back(cube);
      }
    }
    return table;
  }

  Lines lines_;
  std::string file_;
  std::vector<std::string> notes_;
  bool noted_wrap_ = false;
  bool noted_trailer_ = false;
  bool ended_ = false;
  std::string_view type_;
  std::optional<std::size_t> promised_rows_;
  std::size_t promise_line_ = 0;
  Labels input_labels_;
  Labels output_labels_;
  /// The one of those that the next line may add to.
  Labels* open_labels_ = nullptr;
  std::size_t inputs_ = 0;
  std::size_t outputs_ = 0;
  /// Every row's values, in their usual spelling.
  std::string cells_;
  std::vector<std::size_t> row_lines_;
};

}  // namespace

Cover parse_pla(std::string_view text, const std::string& file) {
  return PlaReader(text, file).read();
}

}  // namespace brood::detail

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include <brood/internal/program_labels.hpp>
#include <brood/internal/text.hpp>

namespace brood {
namespace {

class Parser {
 public:
  Parser(const Programs& space, std::string_view text, ProgramNames names)
      : space_(space), text_(text), names_(std::move(names)), branches_(space.adfs) {
    for (const Node function : std::span(space.functions).first(space.function_count))
      know(function);
    for (std::uint32_t k = 0; k < space.adf_arguments; ++k) know(Node::argument(k));
    for (std::uint32_t adf = 0; adf < space.adfs; ++adf) know(Node::call(adf, space.adf_arguments));
    for (std::uint32_t i = 0; i < space.inputs; ++i)
      inputs_.emplace(names_.inputs[i], Node::input(i));
  }

  std::vector<Node> parse() {
    for (skip_blanks(); place_ < text_.size(); skip_blanks()) {
      std::vector<Node>& tree = read_heading();
      read_tree(tree, 0);
    }
    if (branches_.size() < space_.branches()) {
      fail(fmt::format("expected the output {}", detail::quote(next_output())));
    }
    // An ADF that is left out is never called, but it still needs a body.
    for (std::vector<Node>& tree : branches_) {
      if (tree.empty()) tree.push_back(Node::argument(0));
    }
    return space_.genome(branches_);
  }

 private:
  struct Name {
    std::string text;
    bool quoted;
  };

  void know(Node node) { words_.emplace(detail::label_of(node, {}), node); }

  [[nodiscard]] const std::string& next_output() const {
    return names_.outputs[branches_.size() - space_.adfs];
  }

  [[noreturn]] void fail(std::string_view fault) const {
    const std::string_view before = text_.substr(0, place_);
    throw InputError(fmt::format("line {}, column {} of the program: {}",
                                 std::ranges::count(before, '\n') + 1,
                                 place_ - (before.rfind('\n') + 1) + 1, fault));
  }

  /// Comments too, which run from a # to the end of the line.
  void skip_blanks() {
    while (true) {
      place_ = std::min(text_.find_first_not_of(detail::kBlanks, place_), text_.size());
      if (!text_.substr(place_).starts_with('#')) return;
      place_ = text_.find_first_of("\r\n", place_);
    }
  }

  bool accept(char letter) {
    skip_blanks();
    if (!text_.substr(place_).starts_with(letter)) return false;
    ++place_;
    return true;
  }

  void expect(char letter) {
    if (!accept(letter)) fail(fmt::format("expected '{}'", letter));
  }

  Name read_name() {
    if (!accept('"')) {
      const std::size_t end = std::min(text_.find_first_of("(),=\" \t\r\n", place_), text_.size());
      if (end == place_) fail("expected a name");
      const std::size_t begin = std::exchange(place_, end);
      return {std::string(text_.substr(begin, end - begin)), false};
    }
    std::string name;
    for (; place_ < text_.size() && text_[place_] != '"'; ++place_) {
      if (text_[place_] == '\\' && place_ + 1 < text_.size()) ++place_;
      name += text_[place_];
    }
    expect('"');
    return {name, true};
  }

  /// Reads up to a definition's "=", if it has one, and returns the branch that it defines.
  std::vector<Node>& read_heading() {
    const std::size_t start = place_;
    const Name name = read_name();
    const auto word = name.quoted ? words_.end() : words_.find(name.text);
    if (word != words_.end() && word->second.is_call() && read_parameters()) {
      std::vector<Node>& tree = branches_[word->second.index()];
      if (!tree.empty()) fail(name.text + " is defined twice");
      return tree;
    }
    if (branches_.size() == space_.branches()) {
      place_ = start;
      fail("the program goes on after its last output");
    }
    if (!accept('=')) {
      place_ = start;
    } else if (name.text != next_output()) {
      place_ = start;
      fail(fmt::format("expected the output {}", detail::quote(next_output())));
    }
    return branches_.emplace_back();
  }

  /// Whether "(ARG0, ...) =" follows, which tells an ADF's definition from a call of it.
  bool read_parameters() {
    const std::size_t start = place_;
    bool fits = true;
    for (std::uint32_t k = 0; k < space_.adf_arguments && fits; ++k) {
      fits =
          accept(k == 0 ? '(' : ',') && read_name().text == detail::label_of(Node::argument(k), {});
    }
    if (fits && accept(')') && accept('=')) return true;
    place_ = start;
    return false;
  }

  void read_tree(std::vector<Node>& tree, std::uint32_t depth) {
    skip_blanks();
    if (depth > space_.max_depth)
      fail(fmt::format("this passes the depth limit of {}", space_.max_depth));
    const std::size_t start = place_;
    const Name name = read_name();
    const auto& known = !name.quoted && words_.contains(name.text) ? words_ : inputs_;
    const auto found = known.find(name.text);
    if (found == known.end() ||
        (found->second.is_call() && branches_[found->second.index()].empty())) {
      place_ = start;
      fail(fmt::format("{} is no input, function of this space, or ADF defined before",
                       detail::quote(name.text)));
    }
    const Node node = found->second;
    tree.push_back(node);
    for (std::uint32_t k = 0; k < node.arity(); ++k) {
      expect(k == 0 ? '(' : ',');
      read_tree(tree, depth + 1);
    }
    if (node.arity() > 0) expect(')');
  }

  Programs space_;
  std::string_view text_;
  std::size_t place_ = 0;
  ProgramNames names_;
  std::map<std::string, Node> words_;
  std::map<std::string, Node> inputs_;
  std::vector<std::vector<Node>> branches_;
};

}  // namespace

std::vector<Node> parse_program(const Programs& space, std::string_view text,
                                const ProgramNames& names) {
  space.check();
  return Parser(space, text, detail::completed(space, names)).parse();
}

}  // namespace brood

#include <fmt/format.h>

#include <algorithm>

#include <brood/evaluators/boolean.hpp>

#include "escape.hpp"
#include "export.hpp"

namespace brood::detail {
namespace {

std::span<const Node> tree_of(const NamedProgram& program, std::uint32_t branch) {
  return program.space.tree(std::span(program.genome), branch);
}

/// The outputs' branches, after those of the ADFs that they use.
std::vector<std::uint32_t> used_branches(const NamedProgram& program) {
  std::vector<bool> called(program.space.adfs);
  std::vector<std::uint32_t> branches;
  for (std::uint32_t branch = program.space.branches(); branch-- > 0;) {
    if (branch < program.space.adfs && !called[branch]) continue;
    for (const Node node : tree_of(program, branch)) {
      if (node.is_call()) called[node.index()] = true;
    }
    branches.push_back(branch);
  }
  std::ranges::reverse(branches);
  return branches;
}

/// A user's name, in quotes unless it can be taken for nothing else.
std::string plain_or_quoted(const std::string& name) {
  const bool reserved = name.starts_with("ADF") || name.starts_with("ARG") ||
                        std::ranges::find(gates::names(), name) != gates::names().end();
  if (is_identifier(name) && !reserved) return name;
  std::string quoted = "\"";
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

bool is_input(Node node) { return node.arity() == 0 && !node.is_evolved(); }

std::string label_of(const NamedProgram& program, Node node) {
  if (node.is_evolved()) return fmt::format("{}{}", node.is_call() ? "ADF" : "ARG", node.index());
  return is_input(node) ? program.inputs[node.index()] : gates::names()[node.index()];
}

std::string adf_heading(const NamedProgram& program, std::uint32_t adf) {
  std::vector<std::string> arguments(program.space.adf_arguments);
  for (std::uint32_t k = 0; k < arguments.size(); ++k) {
    arguments[k] = label_of(program, Node::argument(k));
  }
  return fmt::format("ADF{}({})", adf, fmt::join(arguments, ", "));
}

/// Writes the subtree at `place`, and moves `place` past it.
std::string expression(const NamedProgram& program, std::span<const Node> tree,
                       std::size_t& place) {
  const Node node = tree[place++];
  std::string text = label_of(program, node);
  if (is_input(node)) return plain_or_quoted(text);
  for (std::uint32_t k = 0; k < node.arity(); ++k) {
    text += k == 0 ? "(" : ", ";
    text += expression(program, tree, place);
  }
  return node.arity() > 0 ? text + ")" : text;
}

}  // namespace

std::string to_text(const NamedProgram& program) {
  const std::uint32_t adfs = program.space.adfs;
  std::string text;
  for (const std::uint32_t branch : used_branches(program)) {
    std::size_t place = 0;
    text += fmt::format("{} = {}\n",
                        branch < adfs ? adf_heading(program, branch)
                                      : plain_or_quoted(program.outputs[branch - adfs]),
                        expression(program, tree_of(program, branch), place));
  }
  return text;
}

std::string to_dot(const NamedProgram& program) {
  const std::uint32_t adfs = program.space.adfs;
  std::string text = fmt::format("digraph {} {{\n  ordering=out;\n", program.name);
  for (const std::uint32_t branch : used_branches(program)) {
    text += fmt::format(
        "  subgraph cluster_{} {{\n    label={};\n", branch,
        dot_string(branch < adfs ? adf_heading(program, branch) : program.outputs[branch - adfs]));
    const auto tree = tree_of(program, branch);
    std::vector<std::size_t> parents;  // One entry for each child still to come.
    for (std::size_t place = 0; place < tree.size(); ++place) {
      const Node node = tree[place];
      text +=
          fmt::format("    b{}n{} [label={}{}];\n", branch, place,
                      dot_string(label_of(program, node)), node.arity() == 0 ? ", shape=box" : "");
      if (!parents.empty()) {
        text += fmt::format("    b{0}n{1} -> b{0}n{2};\n", branch, parents.back(), place);
        parents.pop_back();
      }
      parents.insert(parents.end(), node.arity(), place);
    }
    text += "  }\n";
  }
  return text + "}\n";
}

}  // namespace brood::detail

#include <fmt/format.h>

#include <brood/internal/program_labels.hpp>

#include "escape.hpp"
#include "export.hpp"
#include "tree_diagram.hpp"

namespace brood::detail {

std::string to_text(const NamedProgram& program) {
  return format_program(program.space, program.genome, {program.inputs, program.outputs});
}

std::string to_dot(const NamedProgram& program) {
  const std::uint32_t adfs = program.space.adfs;
  const ProgramNames names = completed(program.space, {program.inputs, program.outputs});
  std::string text = fmt::format("digraph {} {{\n  ordering=out;\n", program.name);
  for (const std::uint32_t branch : used_branches(program.space, program.genome)) {
    text += fmt::format("  subgraph cluster_{} {{\n    label={};\n", branch,
                        dot_string(branch < adfs ? adf_heading(program.space, branch)
                                                 : names.outputs[branch - adfs]));
    const auto tree = program.space.tree(std::span(program.genome), branch);
    std::vector<std::size_t> parents;  // One entry for each child still to come.
    for (std::size_t place = 0; place < tree.size(); ++place) {
      const Node node = tree[place];
      text +=
          fmt::format("    b{}n{} [label={}{}];\n", branch, place,
                      dot_string(label_of(node, names)), node.arity() == 0 ? ", shape=box" : "");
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

std::vector<Figure> to_figures(const NamedProgram& program) {
  constexpr std::size_t kMaxTrees = 24;
  const std::uint32_t adfs = program.space.adfs;
  const ProgramNames names = completed(program.space, {program.inputs, program.outputs});
  const std::vector<std::uint32_t> branches = used_branches(program.space, program.genome);
  std::vector<Figure> figures;
  for (const std::uint32_t branch : branches) {
    if (figures.size() == kMaxTrees) {
      figures.back().title +=
          fmt::format("; {} more trees are left out", branches.size() - kMaxTrees);
      break;
    }
    const auto tree = program.space.tree(std::span(program.genome), branch);
    Diagram diagram = tree_diagram(tree, [&names](Node node) { return label_of(node, names); });
    figures.push_back(
        {fmt::format(
             "{}, {} nodes{}",
             branch < adfs ? adf_heading(program.space, branch) : names.outputs[branch - adfs],
             tree.size(), diagram.boxes.size() < tree.size() ? "; [n] stands for n of them" : ""),
         std::move(diagram)});
  }
  return figures;
}

}  // namespace brood::detail

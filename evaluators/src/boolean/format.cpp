#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <brood/internal/program_labels.hpp>
#include <brood/internal/text.hpp>

namespace brood {
namespace detail {

ProgramNames completed(const Programs& space, ProgramNames names) {
  const auto complete = [](std::vector<std::string>& list, char letter, std::size_t count) {
    if (!list.empty() && list.size() != count) {
      throw InputError(
          fmt::format("there are {} names where the program needs {}", list.size(), count));
    }
    while (list.size() < count) list.push_back(fmt::format("{}{}", letter, list.size()));
    // Two inputs of one name would be read back as one.
    std::set<std::string> taken(list.begin(), list.end());
    std::set<std::string> seen;
    for (std::string& name : list) {
      if (seen.insert(name).second) continue;
      const std::string stem = name;
      for (int copy = 2; !taken.insert(name).second; ++copy)
        name = fmt::format("{}_{}", stem, copy);
    }
  };
  complete(names.inputs, 'x', space.inputs);
  complete(names.outputs, 'y', space.outputs);
  return names;
}

std::vector<std::uint32_t> used_branches(const Programs& space, std::span<const Node> genome) {
  std::vector<bool> called(space.adfs);
  std::vector<std::uint32_t> branches;
  for (std::uint32_t branch = space.branches(); branch-- > 0;) {
    if (branch < space.adfs && !called[branch]) continue;
    for (const Node node : space.tree(genome, branch)) {
      if (node.is_call()) called[node.index()] = true;
    }
    branches.push_back(branch);
  }
  std::ranges::reverse(branches);
  return branches;
}

std::string label_of(Node node, const ProgramNames& names) {
  if (node.is_evolved()) return fmt::format("{}{}", node.is_call() ? "ADF" : "ARG", node.index());
  return is_input(node) ? names.inputs[node.index()] : gates::names().at(node.index());
}

std::string adf_heading(const Programs& space, std::uint32_t adf) {
  std::vector<std::string> arguments(space.adf_arguments);
  for (std::uint32_t k = 0; k < arguments.size(); ++k)
    arguments[k] = label_of(Node::argument(k), {});
  return fmt::format("ADF{}({})", adf, fmt::join(arguments, ", "));
}

}  // namespace detail

namespace {

/// A user's name, in quotes unless it can be taken for nothing else.
std::string plain_or_quoted(const std::string& name) {
  const bool reserved = name.starts_with("ADF") || name.starts_with("ARG") ||
                        std::ranges::find(gates::names(), name) != gates::names().end();
  if (detail::is_identifier(name) && !reserved) return name;
  std::string quoted = "\"";
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

/// Writes the subtree at `place`, and moves `place` past it.
std::string expression(std::span<const Node> tree, std::size_t& place, const ProgramNames& names) {
  const Node node = tree[place++];
  std::string text = detail::label_of(node, names);
  if (detail::is_input(node)) return plain_or_quoted(text);
  for (std::uint32_t k = 0; k < node.arity(); ++k) {
    text += k == 0 ? "(" : ", ";
    text += expression(tree, place, names);
  }
  return node.arity() > 0 ? text + ")" : text;
}

}  // namespace

std::string format_program(const Programs& space, std::span<const Node> genome,
                           const ProgramNames& names) {
  space.check(genome);
  const ProgramNames all = detail::completed(space, names);
  std::string text;
  for (const std::uint32_t branch : detail::used_branches(space, genome)) {
    std::size_t place = 0;
    text += fmt::format("{} = {}\n",
                        branch < space.adfs ? detail::adf_heading(space, branch)
                                            : plain_or_quoted(all.outputs[branch - space.adfs]),
                        expression(space.tree(genome, branch), place, all));
  }
  return text;
}

}  // namespace brood

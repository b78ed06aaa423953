// A formula in a thread's own memory, while an operator works on it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <brood/internal/real_functions.hpp>
#include <brood/internal/tree_edit.hpp>

#include "formula_space.hpp"

namespace brood::detail {

/// A subtree, and its nodes' values.
struct Piece {
  std::span<const Node> nodes;
  const NodeValue* values;

  /// The formula of a genome, without its ADFs.
  BROOD_HD static Piece of(const Programs& space, std::span<const Node> genome) {
    const std::span tree = space.tree(genome, space.adfs);
    return {tree, space.values(genome, tree).data()};
  }

  [[nodiscard]] BROOD_HD std::uint32_t size() const {
    return static_cast<std::uint32_t>(nodes.size());
  }
  [[nodiscard]] BROOD_HD Piece at(std::uint32_t root) const {
    return {nodes.subspan(root, brood::subtree_end(nodes, root) - root), values + root};
  }

  /// The place of one of the terms that it is a sum of.
  BROOD_HD std::uint32_t draw_term(Rng& rng) const {
    const auto next_term = [this](std::uint32_t place) {
      while (place < size() &&
             (nodes[place] == Node(arithmetic::kAdd) || nodes[place] == Node(arithmetic::kSub)))
        ++place;
      return place;
    };
    // A sum has one term more than it has signs.
    std::uint32_t terms = 0;
    for (std::uint32_t place = next_term(0); place < size();
         place = next_term(brood::subtree_end(nodes, place)))
      ++terms;
    std::uint32_t place = next_term(0);
    for (std::uint32_t left = rng.below(terms); left > 0; --left)
      place = next_term(brood::subtree_end(nodes, place));
    return place;
  }

  /// Without the constant that multiplies it, if one does.
  [[nodiscard]] BROOD_HD Piece bare() const {
    if (nodes[0] != Node(arithmetic::kMul)) return *this;
    if (nodes[1].is_constant()) return at(2);
    return at(1 + at(1).size()).nodes[0].is_constant() ? at(1) : *this;
  }

  /// On one row. It is 1 if that is not finite, or needs an ADF.
  [[nodiscard]] BROOD_HD float value_on(std::span<const float> row) const {
    std::array<float, Programs::kMaxDepth + 2> waiting;
    std::size_t top = 0;
    for (std::size_t i = nodes.size(); i-- > 0;) {
      const Node node = nodes[i];
      if (node.is_call() || top == waiting.size()) return 1;
      float value = values[i].number;
      if (node.arity() > 0) {
        value = real::value_of(static_cast<real::Function>(node.index()), waiting[top - 1],
                               waiting[top - node.arity()]);
      } else if (!node.is_constant()) {
        value = row[node.index()];
      }
      top -= node.arity();
      waiting[top++] = value;
    }
    return std::fabs(waiting[0]) < 1e30F ? waiting[0] : 1;
  }
};

class Draft {
 public:
  [[nodiscard]] BROOD_HD bool is_whole() const { return size_ <= kMax; }
  /// Only if it is_whole().
  [[nodiscard]] BROOD_HD Piece piece() const { return {{nodes_.data(), size_}, values_.data()}; }

  BROOD_HD void add(Node node, float value = 0) {
    if (size_ < kMax) {
      nodes_[size_] = node;
      values_[size_] = {value};
    }
    ++size_;
  }
  BROOD_HD void add(const Piece& piece) {
    for (std::size_t i = 0; i < piece.nodes.size(); ++i)
      add(piece.nodes[i], piece.values[i].number);
  }

  /// Takes the place of the subtree at `root`, unless the formula would pass a limit.
  BROOD_HD bool replace(Team team, const Formulas& space, std::span<Node> genome,
                        std::uint32_t root) const {
    const Piece whole = Piece::of(space.programs, genome);
    const std::uint32_t old = whole.at(root).size();
    if (!is_whole() || (size_ > old && whole.size() - old + size_ > space.max_size)) return false;
    return try_edit(team, space.programs, genome,
                    {space.programs.adfs, root, root + old, piece().nodes, values_.data()});
  }

 private:
  static constexpr std::uint32_t kMax = 127;

  std::uint32_t size_ = 0;
  std::array<Node, kMax> nodes_;
  std::array<NodeValue, kMax> values_;
};

}  // namespace brood::detail

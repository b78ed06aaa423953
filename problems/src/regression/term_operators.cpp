// Variation that knows algebra. Most changes leave a formula's values as they are, and give it a
// constant with which fitting can then take what helps: a new term starts with a coefficient of 0.
#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <brood/internal/formula.hpp>

#include "catalog.hpp"
#include "draft.hpp"

namespace brood::detail {
namespace terms {

struct WeightedText {
  std::string_view text;
  float weight;
};

/// What a pattern's names stand for.
enum class Symbol : std::uint8_t {
  /// The subject, a new term, and a random input.
  s,
  t,
  x,
  /// The subject's value on some row, a rate that suits its spread, one for a wave, and a shift of
  /// its own size.
  knot,
  rate,
  frequency,
  shift,
  /// A number that outweighs the term.
  lead,
  zero,
  one,
};

/// New terms, from inputs or from a subtree `s` of the formula.
constexpr std::array<WeightedText, 10> kTerms{{{"x", 35},
                                               {"x*x", 18},
                                               {"x/x", 12},
                                               {"x*x/x", 4},
                                               {"x*x*x", 2},
                                               {"x - x", 4},
                                               {"x + x", 3},
                                               {"s", 8},
                                               {"s*x", 9},
                                               {"s/x", 5}}};

constexpr std::array<WeightedText, 21> kWrappers{{{"s^2", 10},
                                                  {"(s - knot)^2", 4},
                                                  {"sqrt(s)", 7},
                                                  {"sqrt(s + shift)", 3},
                                                  {"log(s)", 5},
                                                  {"log(s + shift)", 4},
                                                  {"exp(s)", 2},
                                                  {"exp(rate*s)", 8},
                                                  {"sin(s)", 4},
                                                  {"cos(s)", 4},
                                                  {"sin(frequency*s)", 3},
                                                  {"cos(frequency*s)", 3},
                                                  {"tanh(rate*s)", 3},
                                                  {"tanh(rate*(s - knot))", 3},
                                                  {"max(s, knot)", 5},
                                                  {"min(s, knot)", 5},
                                                  {"abs(s - knot)", 2},
                                                  {"one/s", 3},
                                                  {"one/(s + shift)", 5},
                                                  {"asin(s)", 1},
                                                  {"pow(s, one)", 3}}};

constexpr std::array<WeightedText, 13> kChanges{{{"s + zero*t", 25},
                                                 {"s + t", 3},
                                                 {"s - t", 3},
                                                 {"s*t", 10},
                                                 {"s/t", 10},
                                                 {"s*(t + lead)", 8},
                                                 {"s/(t + lead)", 8},
                                                 {"s*(one + zero*t)", 3},
                                                 {"aq(s, t)", 3},
                                                 {"s + zero", 5},
                                                 {"one*s", 6},
                                                 {"t", 10},
                                                 {"knot", 4}}};

/// A choice of patterns, in a form that a kernel can take.
template <std::size_t kCount>
class Patterns {
 public:
  /// Keeps those that need only the space's functions.
  void setup(const std::array<WeightedText, kCount>& texts, const Programs& space) {
    static const std::vector<std::string> kSymbols{"s",         "t",     "x",    "knot", "rate",
                                                   "frequency", "shift", "lead", "zero", "one"};
    float total = 0;
    for (std::size_t k = 0; k < kCount; ++k) {
      bool usable = true;
      Pattern& pattern = patterns_[k] = {};
      read_formulas(texts[k].text, kSymbols).front().walk([&](const Formula& part) {
        usable = usable && (part.node.arity() == 0 || space.has(part.node));
        pattern.nodes.at(pattern.size++) = part.node;
      });
      pattern.up_to = total += usable ? texts[k].weight : 0;
    }
  }

  [[nodiscard]] BROOD_HD bool any() const { return patterns_.back().up_to > 0; }

  /// Writes one out. Only if there is any().
  BROOD_HD void write(Rng& rng, const Formulas& space, const Piece& subject, const Piece& term,
                      Draft& draft) const {
    const float lot = rng.uniform() * patterns_.back().up_to;
    const Pattern* pattern = patterns_.data();
    while (pattern != &patterns_.back() && lot >= pattern->up_to) ++pattern;
    for (const Node node : std::span(pattern->nodes.data(), pattern->size)) {
      const auto symbol = static_cast<Symbol>(node.index());
      if (node.arity() > 0) {
        draft.add(node);
      } else if (symbol == Symbol::s || symbol == Symbol::t) {
        draft.add(symbol == Symbol::s ? subject : term);
      } else if (symbol == Symbol::x) {
        draft.add(Node::input(rng.below(space.programs.inputs)));
      } else {
        draft.add(Node::constant(),
                  constant_for(symbol, rng, space, symbol == Symbol::lead ? term : subject));
      }
    }
  }

 private:
  struct Pattern {
    std::array<Node, 7> nodes{};
    std::uint16_t size = 0;
    /// The weights of this one and those before.
    float up_to = 0;
  };

  BROOD_HD static float constant_for(Symbol symbol, Rng& rng, const Formulas& space,
                                     const Piece& of) {
    if (symbol == Symbol::zero || symbol == Symbol::one) return symbol == Symbol::one ? 1 : 0;
    std::array<float, 3> values{};
    for (std::size_t k = 0; k < (symbol == Symbol::knot ? 1 : values.size()); ++k)
      values[k] =
          of.value_on(space.probes[rng.below(static_cast<std::uint32_t>(space.probes.count))]);
    if (symbol == Symbol::knot) return values[0];
    // NOLINTBEGIN(modernize-min-max-use-initializer-list): a list would be a GPU's array
    const float low = std::min(std::min(values[0], values[1]), values[2]);
    const float high = std::max(std::max(values[0], values[1]), values[2]);
    const float size = std::max(std::max(-low, high), 1e-20F);
    // NOLINTEND(modernize-min-max-use-initializer-list)
    const float spread = high - low > 1e-6F * size ? high - low : size;
    const float sign = rng.chance(0.5) ? 1 : -1;
    if (symbol == Symbol::rate) return sign * math::exp(rng.uniform(-1.5F, 1)) / spread;
    if (symbol == Symbol::frequency) return math::exp(rng.uniform(-0.5F, 3.5F)) / spread;
    if (symbol == Symbol::shift) return size * math::exp(rng.uniform(-2, 1));
    return sign * size * math::exp(rng.uniform(0.5F, 2.5F));
  }

  std::array<Pattern, kCount> patterns_{};
};

/// Replaces a function with one of its operands, which drops a term or a factor.
BROOD_HD inline void prune(Team team, Rng& rng, const Formulas& space, std::span<Node> genome) {
  const Piece whole = Piece::of(space.programs, genome);
  if (whole.size() == 1) return;
  const std::uint32_t root = draw_place(rng, whole.nodes, 1);
  const Piece first = whole.at(root + 1);
  const Piece last = whole.nodes[root].arity() > 1 ? whole.at(root + 1 + first.size()) : first;
  // The larger is the likelier to stay.
  const Piece kept = rng.below(first.size() + last.size()) < first.size() ? first : last;
  try_edit(team, space.programs, genome,
           {space.programs.adfs, root, root + whole.at(root).size(), kept.nodes, kept.values});
}

/// Adds `term` to the formula's sum, or if there is no room puts it in another's place.
BROOD_HD inline void add_term(Team team, Rng& rng, const Formulas& space, std::span<Node> genome,
                              const Piece& term) {
  const Piece whole = Piece::of(space.programs, genome);
  const std::uint32_t place = whole.draw_term(rng);
  Draft draft;
  if (whole.size() + term.size() + 3 <= space.max_size) {
    draft.add(arithmetic::kAdd);
    draft.add(whole.at(place));
  }
  draft.add(arithmetic::kMul);
  draft.add(Node::constant(), 0);
  draft.add(term);
  draft.replace(team, space, genome, place);
}

struct TermMutation {
  using Space = Formulas;
  // The chance of each choice.
  static constexpr float kPrunes = 0.15F;
  static constexpr float kAlsoPrunes = 0.15F;
  static constexpr float kWrapsTerm = 0.35F;
  static constexpr float kAddsTerm = 0.2F;
  static constexpr float kAtRoot = 0.2F;
  static constexpr float kAtTerm = 0.2F;
  static constexpr float kWraps = 0.25F;

  Patterns<kTerms.size()> terms;
  Patterns<kWrappers.size()> wrappers;
  Patterns<kChanges.size()> changes;
  bool has_sums = false;

  void setup(const Formulas& space) {
    terms.setup(kTerms, space.programs);
    wrappers.setup(kWrappers, space.programs);
    changes.setup(kChanges, space.programs);
    has_sums = space.programs.has(arithmetic::kAdd) && space.programs.has(arithmetic::kMul);
  }

  BROOD_HD void mutate(Team team, Rng& rng, const Formulas& space, std::span<Node> genome) const {
    const bool only_prunes = rng.chance(kPrunes);
    if (only_prunes || rng.chance(kAlsoPrunes)) prune(team, rng, space, genome);
    if (only_prunes) return;

    const Piece whole = Piece::of(space.programs, genome);
    Draft plain;
    Draft wrapped;
    terms.write(rng, space, whole.at(draw_place(rng, whole.nodes, 1)).bare(), whole, plain);
    if (!plain.is_whole()) return;
    const bool wraps = wrappers.any() && rng.chance(kWrapsTerm);
    if (wraps) wrappers.write(rng, space, plain.piece(), whole, wrapped);
    if (!wrapped.is_whole()) return;
    const Piece term = (wraps ? wrapped : plain).piece();
    if (has_sums && rng.chance(kAddsTerm)) return add_term(team, rng, space, genome, term);

    const float where = rng.uniform();
    const std::uint32_t root =
        where < kAtRoot
            ? 0
            : (where < kAtRoot + kAtTerm ? whole.draw_term(rng) : draw_place(rng, whole.nodes));
    Draft draft;
    if (wrappers.any() && rng.chance(kWraps)) {
      wrappers.write(rng, space, whole.at(root), term, draft);
    } else {
      changes.write(rng, space, whole.at(root), term, draft);
    }
    if (!draft.replace(team, space, genome, root)) prune(team, rng, space, genome);
  }
};

struct TermCrossover {
  using Space = Formulas;
  static constexpr float kAddsTerm = 0.5F;

  bool has_sums = false;
  double function_bias = 0.3;
  std::uint32_t attempts = 4;

  void options(Options& options) { crossover_options(options, function_bias, attempts); }

  void setup(const Formulas& space) {
    has_sums = space.programs.has(arithmetic::kAdd) && space.programs.has(arithmetic::kMul);
  }

  BROOD_HD void cross(Team team, Rng& rng, const Formulas& space, std::span<Node> child,
                      std::span<const Node> mate) const {
    const Piece donor = Piece::of(space.programs, mate);
    if (has_sums && rng.chance(kAddsTerm))
      return add_term(team, rng, space, child, donor.at(donor.draw_term(rng)).bare());
    const Piece own = Piece::of(space.programs, child);
    for (std::uint32_t attempt = 0; attempt < attempts; ++attempt) {
      Draft draft;
      draft.add(donor.at(draw_place(rng, donor.nodes, function_bias)));
      if (draft.replace(team, space, child, draw_place(rng, own.nodes, function_bias))) return;
    }
  }
};

}  // namespace terms

void register_term_operators(Registry& registry) {
  registry.crossover<terms::TermCrossover>("terms",
                                           "adds one of the mate's terms, or takes a subtree");
  registry.mutation<terms::TermMutation>(
      "terms", "adds, wraps or drops a term or a factor, with constants that suit the table");
}

}  // namespace brood::detail

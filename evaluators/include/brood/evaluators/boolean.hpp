// Scores batches of Boolean programs on many cases at once, a case to a bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/buffer.hpp>
#include <brood/programs.hpp>

namespace brood {

/// The Boolean functions. Their numbers are stored in genomes. `if` is "if a then b else c".
namespace gates {
inline constexpr Node kAnd = Node::function(0, 2);
inline constexpr Node kOr = Node::function(1, 2);
inline constexpr Node kNand = Node::function(2, 2);
inline constexpr Node kNor = Node::function(3, 2);
inline constexpr Node kXor = Node::function(4, 2);
inline constexpr Node kNot = Node::function(5, 1);
inline constexpr Node kIf = Node::function(6, 3);

/// "and", "or", "nand", "nor", "xor", "not" and "if", by Node::index().
const std::vector<std::string>& names();
}  // namespace gates

/// The space of Boolean programs with the named functions, and Programs' default limits.
Programs boolean_programs(std::uint32_t inputs, std::uint32_t outputs = 1,
                          const std::vector<std::string>& functions = {"and", "or", "nand", "nor"});

/// A view of tables of fitness cases. A table has a row of bits for each input, then for each
/// output's target, then for whether each output matters. Case c is bit c % 32 of word c / 32.
/// Past the last case nothing may matter.
struct BooleanCases {
  std::uint32_t* data = nullptr;
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  /// Cases in each table.
  std::uint32_t count = 0;
  std::size_t tables = 1;

  /// The words of a row that hold cases.
  [[nodiscard]] BROOD_HD constexpr std::uint32_t used_words() const {
    return detail::ceil_div(count, 32U);
  }
  /// The words of a row with its padding, which spares the interpreters a partial tile.
  [[nodiscard]] BROOD_HD constexpr std::uint32_t row_words() const {
    const std::uint32_t tile = used_words() <= 128 ? 64 : 256;
    return detail::ceil_div(used_words(), tile) * tile;
  }
  /// The words that `data` must point to.
  [[nodiscard]] BROOD_HD constexpr std::size_t words() const { return tables * table_words(); }

  [[nodiscard]] BROOD_HD constexpr BooleanCases table(std::size_t index) const {
    return {data + index * table_words(), inputs, outputs, count, 1};
  }
  // Rows of the first table.
  [[nodiscard]] BROOD_HD constexpr std::span<std::uint32_t> input(std::uint32_t index) const {
    return {data + std::size_t{index} * row_words(), row_words()};
  }
  [[nodiscard]] BROOD_HD constexpr std::span<std::uint32_t> target(std::uint32_t output) const {
    return input(inputs + output);
  }
  [[nodiscard]] BROOD_HD constexpr std::span<std::uint32_t> care(std::uint32_t output) const {
    return input(inputs + outputs + output);
  }

 private:
  [[nodiscard]] BROOD_HD constexpr std::size_t table_words() const {
    return (inputs + 2 * std::size_t{outputs}) * row_words();
  }
};

/// A table of cases in host memory. At first every input is 0 and no output matters.
class BooleanTable {
 public:
  BooleanTable(std::uint32_t inputs, std::uint32_t outputs, std::uint32_t count);

  void set_input(std::uint32_t index, std::uint32_t input, bool value);
  /// From now on this output matters on case `index`.
  void set_target(std::uint32_t index, std::uint32_t output, bool value);

  BooleanCases cases();

 private:
  BooleanCases shape_;
  std::vector<std::uint32_t> words_;
};

/// Where scores go.
struct BooleanScores {
  /// For each program, the output bits that matter and are wrong.
  std::span<std::uint32_t> errors;
  /// Optional. For each program, those bits themselves: `used_words()` for each output.
  std::span<std::uint32_t> misses{};
};

class BooleanEvaluator {
 public:
  /// `batch` is the usual number of programs in a call; it only sizes the buffers.
  BooleanEvaluator(Context& context, const Programs& space, std::size_t batch);
  BooleanEvaluator(BooleanEvaluator&& other) noexcept;
  BooleanEvaluator& operator=(BooleanEvaluator&& other) noexcept;
  BooleanEvaluator(const BooleanEvaluator&) = delete;
  BooleanEvaluator& operator=(const BooleanEvaluator&) = delete;
  ~BooleanEvaluator();

  /// Scores `genomes`, which must pass the space's check(). With several tables, each run of
  /// `cohort` programs takes the next. Each array may be in host or device memory. If the scores
  /// are in a GPU's, the call returns before the work is done.
  void evaluate(std::span<const Node> genomes, const BooleanCases& cases, BooleanScores scores,
                std::size_t cohort = 0);

  /// The nodes that the programs so far execute on one case, an ADF's at each call.
  [[nodiscard]] std::uint64_t executed_nodes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood

// The labeller would test each case against every row. Here each row marks its own cases.
#include "listed_cases.hpp"

#include <cmath>
#include <span>
#include <unordered_map>
#include <utility>

#include "cases.hpp"

namespace brood::detail {
namespace {

class CaseLister {
 public:
  CaseLister(const Cover& table, std::uint32_t batch)
      : table_(&table), batch_(batch), members_(table.cube_starts.size() - 1) {}

  std::vector<BooleanTable> list(std::span<const std::uint32_t> cubes) {
    for (const std::uint32_t cube : cubes) add_cases(cube);
    for (std::uint32_t output = 0; output < table_->output_count(); ++output) {
      const Cover::Output& covers = table_->outputs[output];
      for (const std::uint32_t cube : covers.on) mark(cube, output, true);
      for (const std::uint32_t cube : covers.off) mark(cube, output, false);
      for (const std::uint32_t cube : covers.dont_care) unmark(cube, output);
    }
    return std::move(batches_);
  }

 private:
  void add_cases(std::uint32_t cube) {
    Case inputs(table_->input_count());
    std::vector<bool> fixed(inputs.size());
    for (const Literal literal : table_->cube(cube)) {
      fixed[literal.input] = true;
      inputs[literal.input] = literal.value != 0;
    }
    std::vector<std::size_t> free;
    for (std::size_t input = 0; input < fixed.size(); ++input) {
      if (!fixed[input]) free.push_back(input);
    }
    for (std::uint32_t values = 0; values < 1U << free.size(); ++values) {
      for (std::size_t k = 0; k < free.size(); ++k) inputs[free[k]] = (values >> k & 1U) != 0;
      members_[cube].push_back(number_of(inputs));
    }
  }

  std::uint32_t number_of(const Case& inputs) {
    const auto [found, added] =
        numbers_.try_emplace(inputs, static_cast<std::uint32_t>(numbers_.size()));
    const std::uint32_t number = found->second;
    if (!added) return number;
    if (number % batch_ == 0)
      batches_.emplace_back(table_->input_count(), table_->output_count(), batch_);
    const BooleanCases cases = batches_.back().cases();
    for (std::uint32_t input = 0; input < cases.inputs; ++input)
      set_bit(cases.input(input), number % batch_, inputs[input]);
    return number;
  }

  void mark(std::uint32_t cube, std::uint32_t output, bool value) {
    for (const std::uint32_t number : members_[cube])
      batches_[number / batch_].set_target(number % batch_, output, value);
  }

  void unmark(std::uint32_t cube, std::uint32_t output) {
    for (const std::uint32_t number : members_[cube])
      set_bit(batches_[number / batch_].cases().care(output), number % batch_, false);
    if (!members_[cube].empty()) return;
    // A row of don't-cares alone was not expanded, since it may be vast.
    for (BooleanTable& batch : batches_) {
      const BooleanCases cases = batch.cases();
      for (std::uint32_t word = 0; word < cases.used_words(); ++word) {
        std::uint32_t inside = cases.care(output)[word];
        for (const Literal literal : table_->cube(cube)) {
          if (inside == 0) break;
          inside &= cases.input(literal.input)[word] ^ (literal.value - 1U);
        }
        cases.care(output)[word] &= ~inside;
      }
    }
  }

  const Cover* table_;
  std::uint32_t batch_;
  /// The numbers of each cube's cases.
  std::vector<std::vector<std::uint32_t>> members_;
  std::unordered_map<Case, std::uint32_t> numbers_;
  std::vector<BooleanTable> batches_;
};

}  // namespace

std::vector<BooleanTable> listed_cases(const Cover& table, std::uint32_t batch) {
  // Rows without dashes fit within these, as many as a file may have.
  constexpr double kMaxListed = 1 << 21;
  constexpr double kMaxValues = 1 << 27;
  if (!table.lists_off) return {};
  std::vector<bool> specifies(table.cube_starts.size() - 1);
  for (const Cover::Output& output : table.outputs) {
    for (const std::uint32_t cube : output.on) specifies[cube] = true;
    for (const std::uint32_t cube : output.off) specifies[cube] = true;
  }
  std::vector<std::uint32_t> cubes;
  double count = 0;
  for (std::uint32_t cube = 0; cube < specifies.size(); ++cube) {
    if (!specifies[cube]) continue;
    cubes.push_back(cube);
    count += std::exp2(static_cast<double>(table.input_count() - table.cube(cube).size()));
  }
  if (count > kMaxListed || count * (table.input_count() + table.output_count()) > kMaxValues)
    return {};
  return CaseLister(table, batch).list(cubes);
}

}  // namespace brood::detail

// IWLS .truth files: a line of 2^n digits for each output, from the all-ones case down to case 0.
#include <fmt/format.h>

#include <bit>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>
#include <brood/programs.hpp>

#include "truth_table.hpp"

namespace brood::detail {
namespace {

constexpr int kMaxInputs = 20;
constexpr std::size_t kMaxDigits = std::size_t{1} << 24U;

/// Covers the ones of `digits` by halving on the highest input, which is skipped where it has no
/// say.
void cover(std::string_view digits, std::vector<Literal>& cube, Cover& table,
           std::vector<std::uint32_t>& on) {
  if (digits.find('1') == std::string_view::npos) return;
  if (digits.find('0') == std::string_view::npos) return on.push_back(table.add_cube(cube));
  const std::size_t half = digits.size() / 2;
  if (digits.substr(0, half) == digits.substr(half))
    return cover(digits.substr(half), cube, table, on);
  for (const bool value : {true, false}) {
    cube.emplace_back(std::countr_zero(half), value);
    cover(digits.substr(value ? 0 : half, half), cube, table, on);
    cube.pop_back();
  }
}

}  // namespace

void cover_digits(std::string_view digits, Cover& table, std::uint32_t output) {
  std::vector<Literal> cube;
  cover(digits, cube, table, table.outputs[output].on);
}

Cover parse_truth(std::string_view text, const std::string& file) {
  std::vector<std::string_view> outputs;
  Lines lines(text);
  const auto fail = [&](const std::string& fault) {
    throw InputError(fmt::format("{}:{}: {}", file, lines.number(), fault));
  };
  while (const auto line = lines.next()) {
    const std::string_view digits = trim(line->substr(0, line->find('#')));
    if (digits.empty()) continue;
    if (const std::size_t bad = digits.find_first_not_of("01"); bad != std::string_view::npos) {
      fail(fmt::format("expected 0 or 1, not {}", quote(digits.substr(bad, 1))));
    }
    if (digits.size() < 2 || !std::has_single_bit(digits.size())) {
      fail(fmt::format("a line needs 2^n digits for n inputs, and this has {}", digits.size()));
    }
    if (!outputs.empty() && digits.size() != outputs.front().size()) {
      fail(fmt::format("this line has {} digits, but the first has {}", digits.size(),
                       outputs.front().size()));
    }
    outputs.push_back(digits);
    if (std::countr_zero(digits.size()) > kMaxInputs || outputs.size() > Programs::kMaxOutputs ||
        outputs.size() * digits.size() > kMaxDigits) {
      fail(fmt::format("the table passes the limit of {} inputs, {} outputs or {} digits",
                       kMaxInputs, Programs::kMaxOutputs, kMaxDigits));
    }
  }
  if (outputs.empty()) throw InputError(fmt::format("{}: the table is empty", file));

  Cover table(std::countr_zero(outputs.front().size()), outputs.size());
  for (std::uint32_t i = 0; i < outputs.size(); ++i) cover_digits(outputs[i], table, i);
  return table;
}

}  // namespace brood::detail

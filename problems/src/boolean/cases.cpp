#include "cases.hpp"

#include <brood/launch.hpp>

namespace brood::detail {

void enumerate_cases(Context& context, const BooleanCases& cases, std::uint32_t first) {
  for_each(context, cases.used_words(), [=] BROOD_HD(std::size_t word) {
    for (std::uint32_t input = 0; input < cases.inputs; ++input) {
      cases.input(input)[word] =
          counting_bits(input, first / 32 + static_cast<std::uint32_t>(word));
    }
  });
}

void count_cared(Context& context, const BooleanCases& cases, std::span<std::uint32_t> counts) {
  for_each_team(context, cases.tables, [=] BROOD_HD(Team team, std::size_t table) {
    const std::uint32_t* care = cases.table(table).care(0).data();
    std::uint32_t count = 0;
    team.for_each(std::size_t{cases.outputs} * cases.row_words(),
                  [&](std::size_t word) { count += popcount(care[word]); });
    count = team.sum(count);
    if (team.rank() == 0) counts[table] = count;
  });
}

}  // namespace brood::detail

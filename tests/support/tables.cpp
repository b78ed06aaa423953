#include "support/tables.hpp"

#include <algorithm>

namespace brood::test {

char value_of(const detail::Cover& table, std::uint32_t output, const Bools& inputs) {
  const auto covering = [&](const std::vector<std::uint32_t>& cubes) {
    return std::ranges::count_if(cubes, [&](std::uint32_t cube) {
      return std::ranges::all_of(table.cube(cube), [&](detail::Literal literal) {
        return inputs[literal.input] == (literal.value != 0);
      });
    });
  };
  const detail::Cover::Output& cubes = table.outputs.at(output);
  if (covering(cubes.dont_care) > 0) return '-';
  if (table.inverted) return covering(cubes.on) > 0 ? '0' : '1';
  if (table.exclusive ? covering(cubes.on) % 2 == 1 : covering(cubes.on) > 0) return '1';
  return !table.lists_off || covering(cubes.off) > 0 ? '0' : '-';
}

std::string column_of(const detail::Cover& table, std::uint32_t output) {
  std::string column;
  for (std::uint32_t number = 0; number < 1U << table.input_count(); ++number) {
    column += value_of(table, output, bits_of(number, table.input_count()));
  }
  return column;
}

HostCases::HostCases(Context& context, const BooleanCases& on_device)
    : words_(download(context, std::span(on_device.data, on_device.words()))), view_(on_device) {
  view_.data = words_.data();
}

Bools HostCases::inputs(std::size_t table, std::uint32_t index) const {
  Bools bits(view_.inputs);
  for (std::uint32_t i = 0; i < view_.inputs; ++i)
    bits[i] = bit_of(view_.table(table).input(i), index);
  return bits;
}

char HostCases::label(std::size_t table, std::uint32_t index, std::uint32_t output) const {
  if (!bit_of(view_.table(table).care(output), index)) return '-';
  return bit_of(view_.table(table).target(output), index) ? '1' : '0';
}

}  // namespace brood::test

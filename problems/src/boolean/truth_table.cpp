#include "truth_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include <brood/error.hpp>

namespace brood::detail {
namespace {

std::vector<std::string> numbered(char letter, std::size_t count) {
  const std::size_t digits = fmt::formatted_size("{}", count - 1);
  std::vector<std::string> names;
  names.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    names.push_back(fmt::format("{}{:0{}}", letter, i, digits));
  return names;
}

}  // namespace

Cover::Cover(std::size_t input_count, std::size_t output_count)
    : input_names(numbered('x', input_count)),
      output_names(numbered('z', output_count)),
      outputs(output_count) {}

std::uint32_t Cover::add_cube(std::span<const Literal> cube) {
  literals.insert(literals.end(), cube.begin(), cube.end());
  cube_starts.push_back(static_cast<std::uint32_t>(literals.size()));
  return static_cast<std::uint32_t>(cube_starts.size() - 2);
}

Cover multiplexer_table(std::uint32_t address_bits) {
  const std::uint32_t lines = 1U << address_bits;
  Cover table(address_bits + lines, 1);
  table.output_names = {"y"};
  table.named_inputs = true;
  for (std::uint32_t bit = 0; bit < address_bits; ++bit) {
    table.input_names[bit] = fmt::format("a{}", bit);
  }
  for (std::uint32_t line = 0; line < lines; ++line) {
    table.input_names[address_bits + line] = fmt::format("d{}", line);
    std::vector<Literal> cube{{address_bits + line, true}};
    for (std::uint32_t bit = 0; bit < address_bits; ++bit) {
      cube.emplace_back(bit, (line >> bit & 1U) != 0);
    }
    table.outputs[0].on.push_back(table.add_cube(cube));
  }
  return table;
}

Cover even_parity_table(std::uint32_t bits) {
  Cover table(bits, 1);
  table.output_names = {"y"};
  table.exclusive = true;
  table.outputs[0].on.push_back(table.add_cube({}));
  for (std::uint32_t bit = 0; bit < bits; ++bit) {
    table.outputs[0].on.push_back(table.add_cube(std::array{Literal(bit, true)}));
  }
  return table;
}

Cover read_truth_table(const Source& source) {
  constexpr std::size_t kMaxBytes = 64'000'000;
  const std::string text = source.text(kMaxBytes);
  const std::filesystem::path& file = source.path();
  std::string extension = file.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (extension == ".aig" || extension == ".aag" || extension == ".blif")
    throw InputError(file.string() + " is a netlist, not a table; circuit takes one as --start");
  return extension == ".truth" ? parse_truth(text, file.string()) : parse_pla(text, file.string());
}

}  // namespace brood::detail

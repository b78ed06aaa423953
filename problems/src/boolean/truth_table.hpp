#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/source.hpp>

namespace brood::detail {

/// One input with one value.
struct Literal {
  std::uint16_t input : 15;
  std::uint16_t value : 1;

  constexpr Literal() : Literal(0, false) {}
  constexpr Literal(std::size_t index, bool is_one)
      : input(index & 0x7FFFU), value(is_one ? 1 : 0) {}
};

/// The function that a circuit must compute, as cubes: sets of cases that share some literals.
/// It labels cases and judges proofs; the search never sees it.
struct Cover {
  /// Numbers of cubes. A case in a don't-care cube does not matter, whatever else covers it.
  struct Output {
    std::vector<std::uint32_t> on{};
    std::vector<std::uint32_t> off{};
    std::vector<std::uint32_t> dont_care{};
  };

  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
  /// Whether those names were given, rather than made up.
  bool named_inputs = false;
  bool named_outputs = false;
  std::vector<Output> outputs;
  /// Whether a case that no cube covers does not matter. Otherwise it is OFF.
  bool lists_off = false;
  /// Whether ON cubes combine by xor rather than or, as parity needs.
  bool exclusive = false;
  /// Whether ON and OFF change places, for a table that lists only where its outputs are OFF.
  bool inverted = false;
  std::vector<Literal> literals;
  std::vector<std::uint32_t> cube_starts{0};
  /// What the reader passed over, for the user.
  std::vector<std::string> notes;

  /// Gives the inputs and outputs the names that ABC gives a PLA's.
  Cover(std::size_t input_count, std::size_t output_count);

  [[nodiscard]] std::uint32_t input_count() const {
    return static_cast<std::uint32_t>(input_names.size());
  }
  [[nodiscard]] std::uint32_t output_count() const {
    return static_cast<std::uint32_t>(outputs.size());
  }
  [[nodiscard]] std::span<const Literal> cube(std::uint32_t index) const {
    return {literals.data() + cube_starts[index], literals.data() + cube_starts[index + 1]};
  }
  /// Returns the new cube's number.
  std::uint32_t add_cube(std::span<const Literal> cube);
};

/// The inputs are `address_bits` of address, lowest first, then the data.
Cover multiplexer_table(std::uint32_t address_bits);
/// True where an even number of inputs is.
Cover even_parity_table(std::uint32_t bits);

/// Makes `output` ON where `digits`, from the all-ones case down to case 0, has a '1'.
void cover_digits(std::string_view digits, Cover& table, std::uint32_t output);

// Each reader throws InputError for a bad table, naming `file` and the line.

Cover parse_pla(std::string_view text, const std::string& file);
Cover parse_truth(std::string_view text, const std::string& file);
/// Chooses the format by the file's extension.
Cover read_truth_table(const Source& source);

}  // namespace brood::detail

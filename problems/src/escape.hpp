// Users' text, written so that no language reads it as anything else.
#pragma once

#include <string>
#include <string_view>

namespace brood::detail {

/// A C string literal, quotes included.
std::string c_string(std::string_view text);

/// A Graphviz label, quotes included.
std::string dot_string(std::string_view text);

/// A JSON string, quotes included, which Python reads too.
std::string json_string(std::string_view text);

/// For LaTeX's text mode, in ASCII that needs no package. A letter that its fonts lack is [U+XXXX].
std::string latex_text(std::string_view text);

/// The text itself or, if it has a line break or starts with a quote, a JSON string. What a
/// spreadsheet would run as a formula is escaped as by csv_cell().
std::string on_one_line(std::string_view text);

/// For formats without escapes: spells control characters, spaces and any of `unsafe` as %XX, and
/// with `ascii_only` every byte above 127 too.
std::string percent_escaped(std::string_view text, std::string_view unsafe,
                            bool ascii_only = false);

}  // namespace brood::detail

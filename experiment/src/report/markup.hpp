#pragma once

#include <string>
#include <string_view>

namespace brood::experiment {

/// Text for an element or a quoted attribute of HTML or SVG.
inline std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      markup.append("&#").append(std::to_string(letter)).append(";");
    } else if (static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t') {
      markup += "&#xFFFD;";
    } else {
      markup += letter;
    }
  }
  return markup;
}

}  // namespace brood::experiment

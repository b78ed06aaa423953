#include <fmt/format.h>

#include <string>

#include "problems/src/escape.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

using detail::latex_text;

TEST_CASE("LaTeX shows a name's letters, or their code points", "[problems]") {
  CHECK(latex_text("Δt") == R"(\ensuremath{\Delta}t)");
  CHECK(latex_text("µm² °C") == R"(\ensuremath{\mu}m\ensuremath{{}^2} \ensuremath{{}^\circ}C)");
  CHECK(latex_text("Größe naïve e\u0301") == R"(Gr\"{o}\ss{}e na\"{\i}ve \'{e})");
  CHECK(latex_text("Цена") == "Tsena");
  CHECK(latex_text("温😀\xFF") == "[U+6E29][U+1F600][U+FFFD]");
}

TEST_CASE_METHOD(Sandbox, "Any name compiles with pdflatex and no package", "[tools]") {
  if (!can_run("pdflatex")) return;
  std::string lines;
  for (unsigned code = 1; code < 0x2300; ++code) {
    const auto byte = [](unsigned bits) { return static_cast<char>(bits); };
    std::string letter{byte(0xE0 | code >> 12), byte(0x80 | (code >> 6 & 0x3F)),
                       byte(0x80 | (code & 0x3F))};
    if (code < 0x800) letter = {byte(0xC0 | code >> 6), letter.back()};
    if (code < 0x80) letter = {byte(code)};
    lines +=
        fmt::format("$\\textit{{{}}}$\n\n", latex_text(fmt::format("{0}{0}a{0}\u0301", letter)));
  }
  write("a.tex", "\\documentclass{article}\\begin{document}\n" + lines + "\\end{document}\n");
  run("TEXMFVAR=$PWD pdflatex -halt-on-error -interaction=batchmode a.tex && ! grep -a 'Missing "
      "char' a.log");
}

}  // namespace
}  // namespace brood::test

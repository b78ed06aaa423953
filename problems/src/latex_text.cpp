// Any text, in what pdflatex's own fonts can show.
#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <brood/internal/text.hpp>

#include "escape.hpp"
#include "tables/unicode.hpp"

namespace brood::detail {
namespace {

// Combining accents, and their commands. The cedilla stands in for the comma and the ogonek.
constexpr std::u32string_view kCombiningAccents =
    U"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030A\u030B\u030C\u0323\u0326\u0327\u0328";
constexpr std::string_view kAccentCommands = "`'^~=u.\"rHvdccc";

// Each word is a letter, followed by what stands for it.
constexpr std::string_view kInMathMode =
    R"(α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ϑ\vartheta ι\iota
    κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi π\pi ϖ\varpi ρ\rho ϱ\varrho σ\sigma ς\varsigma τ\tau
    υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta ∆\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi
    Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega Ω\Omega ά\acute\alpha έ\acute\varepsilon ή\acute\eta
    ί\acute\iota ό\acute{o} ύ\acute\upsilon ώ\acute\omega °{}^\circ ⁰{}^0 ¹{}^1 ²{}^2 ³{}^3 ⁴{}^4
    ⁵{}^5 ⁶{}^6 ⁷{}^7 ⁸{}^8 ⁹{}^9 ⁺{}^+ ⁻{}^- ⁿ{}^n ₀{}_0 ₁{}_1 ₂{}_2 ₃{}_3 ₄{}_4 ₅{}_5 ₆{}_6 ₇{}_7
    ₈{}_8 ₉{}_9 ᵢ{}_i ₙ{}_n ₓ{}_x ′{}' ″{}'' ±\pm ×\times ÷\div ·\cdot ⋅\cdot −- ≤\leq ≥\geq ≠\neq
    ≈\approx ∞\infty ∂\partial ∇\nabla √\surd ∑\Sigma ℏ\hbar ħ\hbar ℓ\ell →\rightarrow ←\leftarrow
    ℃{}^\circ\mathrm{C} ℉{}^\circ\mathrm{F} ½\frac12 ¼\frac14 ¾\frac34)";
constexpr std::string_view kInTextMode =
    R"(\\textbackslash{} ~\textasciitilde{} ^\textasciicircum{} <\textless{} >\textgreater{}
    |\textbar{} {\{ }\} $\$ &\& #\# _\_ %\% `{`} ß\ss{} æ\ae{} Æ\AE{} œ\oe{} Œ\OE{} ø\o{} Ø\O{} ł\l{}
    Ł\L{} ı\i{} Å\r{A} đd ĐD ðdh ÐDh þth ÞTh –{--} —{---} ‘{`} ’{'} “{``} ”{''} …\ldots{} €EUR £GBP
    ¥JPY ‰\%o ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO οo ΡP ΤT ΧX
    аa бb вv гg дd еe ёyo жzh зz иi йy кk лl мm нn оo пp рr сs тt уu фf хkh цts чch шsh щshch ъ{'}
    ыy ь{'} эe юyu яya іi АA БB ВV ГG ДD ЕE ЁYo ЖZh ЗZ ИI ЙY КK ЛL МM НN ОO ПP РR СS ТT УU ФF ХKh ЦTs
    ЧCh ШSh ЩShch ЫY ЭE ЮYu ЯYa ІI)";

std::string accented(char command, std::string_view base) {
  // An accent above takes the place of the dot.
  const bool dotless = (base == "i" || base == "j") && command != 'c' && command != 'd';
  return fmt::format("\\{}{{{}{}}}", command, dotless ? "\\" : "", base);
}

std::map<char32_t, std::string> list_latex_spellings() {
  std::map<char32_t, std::string> spellings;
  for (const std::string_view list : {kInMathMode, kInTextMode}) {
    for (const std::string_view word : split(list, " \n")) {
      const Letter letter = first_letter(word).value_or(Letter{});
      const std::string rest(word.substr(letter.bytes));
      spellings[letter.code] = list == kInMathMode ? "\\ensuremath{" + rest + "}" : rest;
    }
  }
  return spellings;
}

/// A Latin letter comes apart from its accents, unless it has a spelling as a whole.
std::u32string letters_of(std::string_view text, const std::map<char32_t, std::string>& spellings) {
  std::u32string letters;
  while (!text.empty()) {
    const Letter letter = first_letter(text).value_or(Letter{U'\uFFFD', 1});
    const std::u32string parts = decomposed(text.substr(0, letter.bytes));
    const bool whole = spellings.contains(letter.code) || parts.front() >= 0x80;
    letters += whole ? std::u32string(1, letter.code) : parts;
    text.remove_prefix(letter.bytes);
  }
  return letters;
}

}  // namespace

std::string latex_text(std::string_view text) {
  static const std::map<char32_t, std::string> kSpellings = list_latex_spellings();
  constexpr char32_t kRubout = 0x7F;
  std::vector<std::string> pieces;
  for (const char32_t code : letters_of(text, kSpellings)) {
    const std::size_t accent = kCombiningAccents.find(code);
    if (const auto found = kSpellings.find(code); found != kSpellings.end()) {
      pieces.push_back(found->second);
    } else if (accent != std::u32string_view::npos && !pieces.empty() &&
               pieces.back().size() == 1) {
      pieces.back() = accented(kAccentCommands[accent], pieces.back());
    } else if (code < ' ' || code == kRubout || is_space(code)) {
      pieces.emplace_back(" ");
    } else if (code < kRubout) {
      pieces.emplace_back(1, static_cast<char>(code));
    } else {
      pieces.push_back(fmt::format("[U+{:04X}]", static_cast<unsigned>(code)));
    }
  }
  return fmt::format("{}", fmt::join(pieces, ""));
}

}  // namespace brood::detail

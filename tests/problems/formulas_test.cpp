// Simplifying and exporting formulas.
#include <brood/internal/text.hpp>

#include "problems/src/regression/calculator.hpp"
#include "problems/src/regression/digits.hpp"
#include "problems/src/regression/export.hpp"
#include "problems/src/regression/simplify.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/formulas.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

using detail::export_formula;
using detail::simplified;

// NOLINTNEXTLINE(modernize-raw-string-literal): as it stands, it holds no trigraph
const std::vector<std::string> kNames{R"(a"b\)", "*/ int \"\"\" ?\?/", "lambda\n#$%&_{}~^<é"};
const detail::Columns kAwkward{detail::TableEncoding::plain(kNames), "// y\\"};

TEST_CASE("Simplifying collects terms, factors and constants", "[problems]") {
  const auto simple = [](const char* text, bool expand = false) {
    return text_of(simplified(formula(text), expand));
  };
  CHECK(simple("1 + a + a*a") == "a^2 + a + 1");
  CHECK(simple("(a + 0.5)^2 + 0.75", true) == "a^2 + a + 1");
  CHECK(simple("b*a - a*b + c/c") == "1");
  CHECK(simple("2*(a*3)/(b/c)/4") == "1.5*a*c/b");
  CHECK(simple("3*(2*a + 4) - cos(0)") == "6*a + 11");
  CHECK(simple("c*(2*a + 4)*3") == "6*c*(a + 2)");
  CHECK(simple("-a + b") == "b - a");
  CHECK(simple("sqrt(4*a)/2") == "sqrt(a)");
  CHECK(simple("exp(log(a))/sqrt(b + c)^2") == "a/(b + c)");
  CHECK(simple("a^2*b^2/c^2") == "(a*b/c)^2");
  CHECK(simple("-2*(b - a)*c") == "2*c*(a - b)");
  CHECK(simple("a/(b - b)") == "a/(b - b)");
  CHECK(text_of(detail::rounded(formula("0.99999*a + 3.14126"), 3, 1e-4)) == "1*a + 3.14126");
}

TEST_CASE("Simplifying keeps a formula's values", "[problems]") {
  Rng rng(3);
  const std::vector<float> row{1.3F, -0.7F, 2.9F};
  int compared = 0;
  int different = 0;
  for (int i = 0; i < 3000; ++i) {
    const Formula original = random_formula(rng, 3, 5);
    const double expected = value_of(original, row);
    if (!(std::abs(expected) < 1e6)) continue;
    ++compared;
    different += agree(value_of(simplified(original, i % 2 == 0), row), expected, 1e-6) ? 0 : 1;
  }
  CHECK(compared > 1000);
  // Where min or max has hidden a NaN or an infinity, algebra may give it a value.
  CHECK(different <= compared / 200);
}

TEST_CASE("Values and derivatives in doubles are those of the definition", "[problems]") {
  const Formula whole = formula(GENERATE(
      "1.5*a/(b + 2) - sqrt(c + 3)^2", "pow(a, 1.2*b)*exp(0.3*c)",
      "log(2*a)*sin(3*b) + cos(c - 1)*tanh(0.5*a)", "abs(b - 4) + min(a, 2*c) - max(0.1*a, b)"));
  const std::vector<double> row{1.25, 0.75, 2.5};
  const auto value = [](const Formula& own, const std::vector<double>& cells) {
    return detail::values_of(own, rows(std::span(cells), 3))[0];
  };
  CHECK(agree(value(whole, row), value_of(whole, std::vector{1.25F, 0.75F, 2.5F}), 1e-14));

  constexpr double kStep = 1e-7;
  for (const detail::By by : {detail::By::inputs, detail::By::constants}) {
    const std::vector<double> derivatives = derivatives_of(whole, rows(std::span(row), 3), by);
    REQUIRE(!derivatives.empty());
    for (std::size_t k = 0; k < derivatives.size(); ++k) {
      std::vector<double> cells = row;
      std::vector<double> constants = whole.constants();
      (by == detail::By::inputs ? cells : constants)[k] += kStep;
      const double change = value(whole.with_constants(constants), cells) - value(whole, row);
      CHECK(std::abs(change / kStep - derivatives[k]) < 1e-5);
    }
  }
}

TEST_CASE_METHOD(Sandbox, "Exports in C and Python compute what predict does", "[tools]") {
  if (!can_run("cc") || !can_import("numpy")) return;
  const Formula exported = formula(GENERATE(
      "0.123456789*a - (b - -1e-7)/(c*c) + -a^2 - (a - b)", "a/b/c", "log(a) + sqrt(b)", "1/0 - a",
      "exp(a)*tanh(b) + abs(c)", "min(log(a), b) + max(c, sqrt(b))", "pow(a, b)",
      "sin(a)*cos(b + c)", "16777217", "1e47*a + 1700000000", "1e-50*b", "(-2)^2*a"));
  const std::vector<double> table{1.1, 2, 3,   0,    0, 0, 0,  0,    -2, 3,
                                  1,   0, 100, -0.5, 0, 0, -1, -0.5, 7,  0};
  const std::vector<double> expected = detail::values_of(exported, rows(std::span(table), 4));

  write("formula.c", export_formula(exported, kAwkward, "c"));
  write("main.c", fmt::format(R"(#include "formula.c"
    #include <stdio.h>
    int main(void) {{
      const double table[] = {{{}}};
      for (int i = 0; i < 20; i += 4) printf("%.17g\n", brood_predict(table + i));
      printf("%s|%s|%s|%s", brood_input_names[0], brood_input_names[1], brood_input_names[2], brood_target_name);
    }})",
                              fmt::join(table, ", ")));
  write("formula.py", export_formula(exported, kAwkward, "python"));
  write("main.py", fmt::format("from formula import *\n"
                               "print(*predict(np.reshape([{}], (-1, 4))[:, :3]), sep='\\n')\n"
                               "print(*INPUTS, TARGET, sep='|', end='')",
                               fmt::join(table, ", ")));
  for (const char* command : {"cc -std=c99 -Wall -Wextra -pedantic -Werror main.c -lm && ./a.out",
                              "python3 -X utf8 -W error main.py"}) {
    const std::string printed = run(command);
    CAPTURE(text_of(exported), command, printed, expected);
    for (std::size_t row = 0; row < expected.size(); ++row)
      CHECK(agree(std::stod(lines_of(printed).at(row)), expected[row], 1e-14));
    CHECK(printed.ends_with(fmt::format("\n{}|{}", fmt::join(kNames, "|"), kAwkward.target)));
  }
}

TEST_CASE_METHOD(Sandbox, "Names stay text in DOT", "[tools]") {
  if (!can_run("dot")) return;
  write("formula.dot", export_formula(formula("a*b + sin(c)*0.123456789"), kAwkward, "dot"));
  const std::string picture = run("dot -Tsvg formula.dot");
  for (const char* label : {R"(>a&quot;b\<)", R"(>// y\<)", ">0.123456789<", ">sin<"})
    CHECK_THAT(picture, mentions(label));
}

TEST_CASE("Names stay text in LaTeX and in plain text", "[problems]") {
  CHECK(
      export_formula(formula("(a + 1.5e-7)/b^2 - 2*(a - b)"),
                     {detail::TableEncoding::plain({"x", "t_0 \\$"}), "50%"}, "latex") ==
      R"(\textit{50\%} = \frac{x + 1.5 \times 10^{-7}}{{\textit{t\_0 \textbackslash{}\$}}^{2}} - )"
      R"(2 \cdot \left(x - \textit{t\_0 \textbackslash{}\$}\right))"
      "\n");
  const std::string text = export_formula(formula("a - b/c"), kAwkward, "text");
  CHECK(text_of(detail::read_formulas(text, kNames).at(0)) == "a - b/c");
}

}  // namespace
}  // namespace brood::test

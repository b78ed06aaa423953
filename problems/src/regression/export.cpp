#include "export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <brood/internal/text.hpp>

#include "c_source.hpp"
#include "escape.hpp"
#include "tables/encoding_code.hpp"

namespace brood::detail {
namespace {

template <class Spell>
std::vector<std::string> each_input(const Columns& columns, Spell spell) {
  std::vector<std::string> spelt(columns.encoding.features().size());
  for (std::size_t i = 0; i < spelt.size(); ++i) spelt[i] = spell(i);
  return spelt;
}

std::string to_text(const Formula& formula, const Columns& columns) {
  return fmt::format("{} = {}\n{}", formula_name(columns.heading()),
                     Notation::plain(columns.encoding.feature_names()).write(formula),
                     encoding_remarks(columns.encoding, formula.inputs(), "#"));
}

std::string latex_name(const std::string& name) {
  const bool letter = name.size() == 1 && std::isalpha(static_cast<unsigned char>(name[0])) != 0;
  return letter ? name : fmt::format("\\textit{{{}}}", latex_text(name));
}

std::string latex_number(double value) {
  std::string digits = fmt::format("{}", value);
  const std::size_t mark = digits.find('e');
  if (mark == std::string::npos) return digits;
  return fmt::format("{} \\times 10^{{{}}}", digits.substr(0, mark),
                     std::stoi(digits.substr(mark + 1)));
}

std::string to_latex(const Formula& formula, const Columns& columns) {
  const std::vector<std::string> names = columns.encoding.feature_names();
  const Notation notation{
      each_input(columns, [&](std::size_t i) { return latex_name(names[i]); }),
      latex_number,
      {"{} + {}", "{} - {}", R"({} \cdot {})", R"(\frac{{{}}}{{{}}})",
       R"({{\left({}\right)}}^{{{}}})", R"(\min\left({}, {}\right))", R"(\max\left({}, {}\right))",
       "{{{}}}^{{2}}", R"(\sqrt{{{}}})", R"(\exp\left({}\right))", R"(\ln\left({}\right))",
       R"(\sin\left({}\right))", R"(\cos\left({}\right))", R"(\tanh\left({}\right))",
       R"(\left|{}\right|)", R"(\arcsin\left({}\right))",
       R"(\left(\frac{{{}}}{{\sqrt{{1 + \left({}\right)^{{2}}}}}}\right))"},
      R"(\left({}\right))",
      true};
  return fmt::format("{} = {}\n{}", latex_name(columns.heading()), notation.write(formula),
                     encoding_remarks(columns.encoding, formula.inputs(), "%"));
}

/// Returns the number of the formula's root.
std::size_t add_dot_nodes(const Formula& formula, const std::vector<std::string>& inputs,
                          std::size_t& count, std::string& text) {
  const std::size_t own = count++;
  const Node node = formula.node;
  const std::string label = node.is_constant()
                                ? fmt::format("{}", formula.value)
                                : (node.arity() > 0 ? arithmetic::names() : inputs)[node.index()];
  text += fmt::format("  n{} [label={}{}];\n", own, dot_string(label),
                      node.arity() == 0 ? ", shape=box" : "");
  for (const Formula& operand : formula.operands) {
    const std::size_t child = add_dot_nodes(operand, inputs, count, text);
    text += fmt::format("  n{} -> n{};\n", own, child);
  }
  return own;
}

std::string to_dot(const Formula& formula, const Columns& columns) {
  std::string text = fmt::format("digraph regression {{\n  ordering=out;\n  label={};\n",
                                 dot_string(columns.heading()));
  std::size_t count = 0;
  add_dot_nodes(formula, columns.encoding.feature_names(), count, text);
  return text + encoding_remarks(columns.encoding, formula.inputs(), "  //") + "}\n";
}

/// A line of `pattern` for each feature that the formula reads, with its number and `code(number)`.
template <class Code>
std::string feature_lines(const Formula& formula, std::string_view pattern, Code code) {
  std::string lines;
  for (const std::size_t k : formula.inputs())
    lines += fmt::format(fmt::runtime(pattern), k, code(k));
  return lines;
}

std::string c_texts(std::string_view name, const std::vector<std::string>& texts) {
  if (texts.empty()) return {};
  return c_table("const char *const", name, texts.size(),
                 [&](std::size_t i) { return c_string(texts[i]); });
}

std::string to_c(const Formula& formula, const Columns& columns) {
  const Notation notation{
      each_input(columns, [](std::size_t i) { return fmt::format("x{}", i); }),
      [](double value) { return fmt::format("{:#}", value); },
      {"{} + {}", "{} - {}", "{} * {}", "{} / {}", "pow({}, {})", "fmin({}, {})", "fmax({}, {})",
       "square({})", "sqrt({})", "exp({})", "log({})", "sin({})", "cos({})", "tanh({})", "fabs({})",
       "asin({})", "(({}) / sqrt(1 + square({})))"}};
  const std::string body = notation.write(formula);
  const auto code = [&](std::size_t k) { return c_feature(columns.encoding, k, "x", true); };
  return fmt::format(
      R"(/* A formula, evolved by Brood. x holds the inputs in the order of their names, with NaN for a gap. */
#include <math.h>

{}const char *const brood_target_name = {};
{}
{}{}{}double brood_predict(const double *x) {{
{}  return {};
}}
)",
      c_texts("brood_input_names", columns.encoding.column_names()), c_string(columns.target),
      c_texts("brood_class_names", columns.classes), c_value_functions(columns.encoding),
      body.find("square(") == std::string::npos
          ? ""
          : "static double square(double value) { return value * value; }\n\n",
      columns.classes.empty() ? "" : "/* The log odds of the second class. */\n",
      formula.inputs().empty() ? "  (void)x;\n"
                               : feature_lines(formula, "  const double x{} = {};\n", code),
      body);
}

std::string python_list(std::vector<std::string> texts) {
  std::ranges::transform(texts, texts.begin(), json_string);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

constexpr std::string_view kPythonClassifier = R"(

def predict_proba(X):
    """A column for each of CLASSES."""
    second = (1 + np.tanh(log_odds(X) / 2)) / 2
    return np.column_stack([1 - second, second])


def predict(X):
    return np.array(CLASSES, dtype=object)[(log_odds(X) > 0).astype(int)]
)";

std::string to_python(const Formula& formula, const Columns& columns) {
  const Notation notation{each_input(columns, [](std::size_t i) { return fmt::format("x{}", i); }),
                          [](double value) { return fmt::format("f({:#})", value); },
                          {"{} + {}", "{} - {}", "{} * {}", "{} / {}", "np.power({}, {})",
                           "np.fmin({}, {})", "np.fmax({}, {})", "np.square({})", "np.sqrt({})",
                           "np.exp({})", "np.log({})", "np.sin({})", "np.cos({})", "np.tanh({})",
                           "np.abs({})", "np.arcsin({})", "(({}) / np.sqrt(1 + np.square({})))"}};
  const bool classifies = !columns.classes.empty();
  const auto code = [&](std::size_t k) { return python_feature(columns.encoding, k); };
  return fmt::format(
      R"("""A formula, evolved by Brood."""

import numpy as np

INPUTS = {}
TARGET = {}
{}{}
def {}(X):
    """X has a row for each case, and a column for each of INPUTS. A DataFrame's go by their names."""
    f = np.float64
    X = np.asarray(X[INPUTS] if set(INPUTS) <= set(getattr(X, "columns", ())) else X)
    if X.ndim != 2 or X.shape[1] != len(INPUTS):
        raise ValueError(f"X needs rows of {{len(INPUTS)}} columns, and has the shape {{X.shape}}")
{}    with np.errstate(all="ignore"):
        return np.full(len(X), {}, dtype=f)
{})",
      python_list(columns.encoding.column_names()), json_string(columns.target),
      classifies ? "CLASSES = " + python_list(columns.classes) + "\n" : "",
      python_value_functions(columns.encoding, formula.inputs()),
      classifies ? "log_odds" : "predict", feature_lines(formula, "    x{} = {}\n", code),
      notation.write(formula), classifies ? kPythonClassifier : "");
}

/// For sympy.sympify().
std::string to_sympy(const Formula& formula, const Columns& columns) {
  const std::vector<std::string> names = columns.encoding.feature_names();
  const Notation notation{
      each_input(columns,
                 [&](std::size_t i) { return fmt::format("Symbol({})", json_string(names[i])); }),
      [](double value) { return fmt::format("{}", value); },
      {"{} + {}", "{} - {}", "{}*{}", "{}/{}", "Pow({}, {})", "Min({}, {})", "Max({}, {})", "{}**2",
       "sqrt({})", "exp({})", "log({})", "sin({})", "cos({})", "tanh({})", "Abs({})", "asin({})",
       "(({})/sqrt(1 + ({})**2))"}};
  return notation.write(formula) + '\n' + encoding_remarks(columns.encoding, formula.inputs(), "#");
}

using FormulaExporter = std::string (*)(const Formula&, const Columns&);
constexpr std::array<std::pair<std::string_view, FormulaExporter>, 6> kFormulaExporters{
    {{"text", to_text},
     {"latex", to_latex},
     {"dot", to_dot},
     {"c", to_c},
     {"python", to_python},
     {"sympy", to_sympy}}};

}  // namespace

std::string Columns::heading() const {
  return classes.empty() ? target : fmt::format("log odds of {} = {}", target, classes.back());
}

std::vector<std::string> formula_formats() {
  std::vector<std::string> names;
  names.reserve(kFormulaExporters.size());
  for (const auto& [name, exporter] : kFormulaExporters) names.emplace_back(name);
  return names;
}

std::string export_formula(const Formula& formula, const Columns& columns,
                           std::string_view format) {
  for (const auto& [name, exporter] : kFormulaExporters) {
    if (name == format) return exporter(formula, columns);
  }
  throw InputError(fmt::format("there is no format {}", quote(format)));
}

}  // namespace brood::detail

#include "export.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <utility>

#include <brood/internal/text.hpp>

#include "c_source.hpp"
#include "escape.hpp"

namespace brood::detail {
namespace {

template <class Spell>
std::vector<std::string> each_input(const Columns& columns, Spell spell) {
  std::vector<std::string> spelt(columns.inputs.size());
  for (std::size_t i = 0; i < spelt.size(); ++i) spelt[i] = spell(i);
  return spelt;
}

std::string to_text(const Formula& formula, const Columns& columns) {
  return fmt::format("{} = {}\n", formula_name(columns.target),
                     Notation::plain(columns.inputs).write(formula));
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
  const Notation notation{
      each_input(columns, [&](std::size_t i) { return latex_name(columns.inputs[i]); }),
      latex_number,
      {"{} + {}", "{} - {}", R"({} \cdot {})", R"(\frac{{{}}}{{{}}})",
       R"({{\left({}\right)}}^{{{}}})", R"(\min\left({}, {}\right))", R"(\max\left({}, {}\right))",
       "{{{}}}^{{2}}", R"(\sqrt{{{}}})", R"(\exp\left({}\right))", R"(\ln\left({}\right))",
       R"(\sin\left({}\right))", R"(\cos\left({}\right))", R"(\tanh\left({}\right))",
       R"(\left|{}\right|)"},
      R"(\left({}\right))",
      true};
  return fmt::format("{} = {}\n", latex_name(columns.target), notation.write(formula));
}

/// Returns the number of the formula's root.
std::size_t add_dot_nodes(const Formula& formula, const Columns& columns, std::size_t& count,
                          std::string& text) {
  const std::size_t own = count++;
  const Node node = formula.node;
  const std::string label =
      node.is_constant() ? fmt::format("{}", formula.value)
                         : (node.arity() > 0 ? arithmetic::names() : columns.inputs)[node.index()];
  text += fmt::format("  n{} [label={}{}];\n", own, dot_string(label),
                      node.arity() == 0 ? ", shape=box" : "");
  for (const Formula& operand : formula.operands) {
    const std::size_t child = add_dot_nodes(operand, columns, count, text);
    text += fmt::format("  n{} -> n{};\n", own, child);
  }
  return own;
}

std::string to_dot(const Formula& formula, const Columns& columns) {
  std::string text = fmt::format("digraph regression {{\n  ordering=out;\n  label={};\n",
                                 dot_string(columns.target));
  std::size_t count = 0;
  add_dot_nodes(formula, columns, count, text);
  return text + "}\n";
}

std::string to_c(const Formula& formula, const Columns& columns) {
  const Notation notation{
      each_input(columns, [](std::size_t i) { return fmt::format("x[{}]", i); }),
      [](double value) { return fmt::format("{:#}", value); },
      {"{} + {}", "{} - {}", "{} * {}", "{} / {}", "pow({}, {})", "fmin({}, {})", "fmax({}, {})",
       "square({})", "sqrt({})", "exp({})", "log({})", "sin({})", "cos({})", "tanh({})",
       "fabs({})"}};
  const std::string body = notation.write(formula);
  return fmt::format(
      R"(/* A formula, evolved by Brood. x holds the inputs in the order of their names. */
#include <math.h>

{}const char *const brood_target_name = {};

{}double brood_predict(const double *x) {{
{}  return {};
}}
)",
      c_table("const char *const", "brood_input_names", columns.inputs.size(),
              [&](std::size_t i) { return c_string(columns.inputs[i]); }),
      c_string(columns.target),
      body.find("square(") == std::string::npos
          ? ""
          : "static double square(double value) { return value * value; }\n\n",
      body.find("x[") == std::string::npos ? "  (void)x;\n" : "", body);
}

std::string to_python(const Formula& formula, const Columns& columns) {
  const Notation notation{
      each_input(columns, [](std::size_t i) { return fmt::format("X[:, {}]", i); }),
      [](double value) { return fmt::format("f({:#})", value); },
      {"{} + {}", "{} - {}", "{} * {}", "{} / {}", "np.power({}, {})", "np.fmin({}, {})",
       "np.fmax({}, {})", "np.square({})", "np.sqrt({})", "np.exp({})", "np.log({})", "np.sin({})",
       "np.cos({})", "np.tanh({})", "np.abs({})"}};
  return fmt::format(
      R"("""A formula, evolved by Brood."""

import numpy as np

INPUTS = [{}]
TARGET = {}


def predict(X):
    """X has a row for each case, and a column for each of INPUTS."""
    f = np.float64
    X = np.asarray(X, dtype=f)
    if X.ndim != 2 or X.shape[1] != len(INPUTS):
        raise ValueError(f"X needs rows of {{len(INPUTS)}} columns, and has the shape {{X.shape}}")
    with np.errstate(all="ignore"):
        return np.full(len(X), {}, dtype=f)
)",
      fmt::join(each_input(columns, [&](std::size_t i) { return json_string(columns.inputs[i]); }),
                ", "),
      json_string(columns.target), notation.write(formula));
}

/// For sympy.sympify().
std::string to_sympy(const Formula& formula, const Columns& columns) {
  const Notation notation{
      each_input(
          columns,
          [&](std::size_t i) { return fmt::format("Symbol({})", json_string(columns.inputs[i])); }),
      [](double value) { return fmt::format("{}", value); },
      {"{} + {}", "{} - {}", "{}*{}", "{}/{}", "Pow({}, {})", "Min({}, {})", "Max({}, {})", "{}**2",
       "sqrt({})", "exp({})", "log({})", "sin({})", "cos({})", "tanh({})", "Abs({})"}};
  return notation.write(formula) + '\n';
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

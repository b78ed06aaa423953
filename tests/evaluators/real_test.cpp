#include <algorithm>

#include <brood/evaluators/real_text.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/formulas.hpp"
#include "support/programs.hpp"

namespace brood::test {
namespace {

using detail::genome_of;

Programs three_inputs() {
  Programs space = real_programs(3);
  space.max_size = 255;
  return space;
}

std::vector<float> outputs_of(Context& context, const Programs& space, const Genome& genomes,
                              const std::vector<float>& table) {
  const RealTable placed(context, rows(std::span(table), 4));
  std::vector<float> outputs(genomes.size() / space.genes() * placed.cases().rows);
  RealEvaluator(context, space).run(genomes, placed.cases(), outputs);
  return outputs;
}

Genome random_genomes(const Programs& space, int count, int depth) {
  Rng rng(7);
  Genome all;
  for (int i = 0; i < count; ++i) {
    const Genome one = genome_of(space, random_formula(rng, 3, depth));
    all.insert(all.end(), one.begin(), one.end());
  }
  return all;
}

template <class T>
bool same(T a, T b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

RealScore fitted(Genome& genome, const std::vector<float>& table, RealScoring scoring,
                 std::uint32_t steps) {
  const RealTable placed(device(), rows(std::span(table), 4));
  RealScore score;
  RealEvaluator(device(), three_inputs(), scoring)
      .fit(genome, placed.cases(), {&score, 1}, {.steps = steps});
  return score;
}

TEST_CASE("Each real function follows IEEE and libm, on ordinary and on extreme values",
          "[evaluators][device]") {
  const std::vector<float> values{0,      -0.F,   1,      -1,         2,         -2,
                                  -3,     0.5F,   -0.2F,  7.25F,      88,        -80,
                                  100,    -200,   999.5F, 12345.678F, 1e10F,     -1e20F,
                                  1e-30F, 1e-42F, 1e38F,  INFINITY,   -INFINITY, NAN};
  std::vector<float> table;
  for (const float a : values) {
    for (const float b : values) table.insert(table.end(), {a, b, 0, 0});
  }
  const Programs space = three_inputs();
  for (const Node function : std::span(space.functions).first(space.function_count)) {
    Formula call{function, {{Node::input(0)}, {Node::input(1)}}};
    call.operands.resize(function.arity());
    const std::vector<float> outputs = outputs_of(device(), space, genome_of(space, call), table);
    for (std::size_t row = 0; row < outputs.size(); ++row) {
      const auto expected = static_cast<float>(value_of(call, std::span(table).subspan(4 * row)));
      if (agree(outputs[row], expected, function == arithmetic::kPow ? 2e-5 : 1e-6)) continue;
      FAIL_CHECK(text_of(call) << " of " << table[4 * row] << " and " << table[4 * row + 1]
                               << " gives " << outputs[row] << ", not " << expected);
    }
    CHECK(outputs.size() == values.size() * values.size());
  }
}

TEST_CASE("Random formulas give the reference's values, on any number of rows",
          "[evaluators][device]") {
  const Programs space = three_inputs();
  const std::size_t count = GENERATE(1, 33, 256, 1025);
  const Genome genomes = random_genomes(space, briefly() && count > 1 ? 50 : 100, 4);
  const std::vector<float> table = table_of(formula("a"), count);
  const std::vector<float> outputs = outputs_of(device(), space, genomes, table);
  std::size_t right = 0;
  for (std::size_t i = 0; i < outputs.size() / count; ++i) {
    const Formula own = detail::formula_of(space, rows(std::span(genomes), space.genes())[i]);
    for (std::size_t row = 0; row < count; ++row)
      right +=
          agree(outputs[i * count + row], value_of(own, std::span(table).subspan(4 * row)), 1e-4)
              ? 1
              : 0;
  }
  // Floats and doubles part near a pole, and past a float's range.
  CHECK(static_cast<double>(right) >= 0.97 * static_cast<double>(outputs.size()));
}

TEST_CASE("Scores and fitted constants have the same bits on every device and SIMD level",
          "[evaluators][device]") {
  const Programs space = three_inputs();
  const RealScoring scoring{GENERATE(RealLoss::mse, RealLoss::mae, RealLoss::logistic),
                            GENERATE(false, true)};
  const bool classifies = scoring.loss == RealLoss::logistic;
  std::vector<float> table = table_of(formula("a*sin(b) + c"), 1300);
  std::vector<float> weights;
  for (std::size_t i = 3; classifies && i < table.size(); i += 4) {
    weights.push_back(table[i - 1]);
    table[i] = table[i] > 3.5F ? 1 : 0;
  }
  const auto fit_on = [&](Context& context) {
    Genome genomes = random_genomes(space, briefly() ? 8 : 150, 6);
    std::vector<RealScore> scores(genomes.size() / space.genes());
    const RealTable placed(context, rows(std::span(table), 4), {}, weights);
    RealEvaluator(context, space, scoring)
        .fit(genomes, placed.cases(), scores, {3, placed.cases().slice(256, 300)});
    return std::pair(genomes, scores);
  };
  const auto [genomes, scores] = fit_on(device());
  const SimdLimit limit(GENERATE("baseline", "avx2"));
  const auto [expected_genomes, expected_scores] = fit_on(cpu());
  CHECK((genomes == expected_genomes));
  CHECK(std::ranges::equal(scores, expected_scores, same<double>, &RealScore::loss,
                           &RealScore::loss));
  CHECK((briefly() || genomes != random_genomes(space, 150, 6)));
}

TEST_CASE("An ADF's calls compute what its written-out form does", "[evaluators][device]") {
  using namespace arithmetic;
  Programs space = three_inputs();
  space.adfs = 2;
  const Node first = Node::call(0, 2);
  const Node second = Node::call(1, 2);
  const Genome genome =
      space.genome({join(kSub, {join(kSquare, {argument(0)}), argument(1)}),
                    join(kDiv, {join(first, {argument(1), argument(0)}), argument(1)}),
                    join(second, {join(first, {input(0), input(1)}), join(kExp, {input(2)})})});
  const std::string text = format_formula(space, genome);
  CHECK(text == "(exp(x2)^2 - (x0^2 - x1))/exp(x2)");
  const std::vector<float> table = table_of(formula("a"), 300);
  CHECK(outputs_of(device(), space, genome, table) ==
        outputs_of(device(), space, parse_formula(space, text), table));
}

TEST_CASE("Losses are right, and linear scaling finds the best line", "[evaluators][device]") {
  std::vector<float> table = table_of(formula("3*a*b - 7"), 2100);
  Genome product = genome_of(three_inputs(), formula("a*b"));
  double squares = 0;
  double absolutes = 0;
  for (std::size_t i = 0; i < table.size(); i += 4) {
    squares += std::pow(table[i] * table[i + 1] - table[i + 3], 2) / 2100;
    absolutes += std::abs(table[i] * table[i + 1] - table[i + 3]) / 2100.0;
  }
  CHECK(agree(fitted(product, table, {RealLoss::mse}, 0).loss, squares, 1e-6));
  CHECK(agree(fitted(product, table, {RealLoss::mae}, 0).loss, absolutes, 1e-6));
  const RealScore line = fitted(product, table, {RealLoss::mse, true}, 0);
  CHECK((line.loss < 1e-10 && agree(line.slope, 3, 1e-6) && agree(line.offset, -7, 1e-6)));

  for (std::size_t i = 3; i < table.size(); i += 80) table[i] += 100;
  CHECK(agree(fitted(product, table, {RealLoss::mae, true}, 0).offset, -7, 0.01));
  CHECK_FALSE(agree(fitted(product, table, {RealLoss::mse, true}, 0).offset, -7, 0.1));

  Genome undefined =
      genome_of(three_inputs(), formula(GENERATE("log(a - 2)", "1/(a - a)", "exp(99*a)")));
  CHECK(std::isnan(fitted(undefined, table, {RealLoss::mse, true}, 3).loss));
}

TEST_CASE("Fitting finds the constants inside each function", "[evaluators][device]") {
  const std::string pattern =
      GENERATE("a/(b + {})", "{}/(b + a)", "pow(a, {})", "pow({}, a)", "min(a, {})", "max({}, a)",
               "(a - {})^2", "sqrt(a + {})", "exp({}*a)", "log(b + {})", "sin({}*a)", "cos(a + {})",
               "tanh(a/{})", "abs({} - a)", "asin(a/(2*{}))", "aq(a, {}*b)", "aq(a + {}, b)");
  CAPTURE(pattern);
  const RealScoring scoring{GENERATE(RealLoss::mse, RealLoss::mae), GENERATE(false, true)};
  if (briefly() && scoring.loss == RealLoss::mae) return;
  const std::vector<float> table = table_of(formula(fmt::format(fmt::runtime(pattern), 1.7)), 300);
  Genome genome = genome_of(three_inputs(), formula(fmt::format(fmt::runtime(pattern), 1.5)));
  CHECK(fitted(genome, table, scoring, 20).loss < (scoring.loss == RealLoss::mse ? 1e-8 : 1e-3));
}

TEST_CASE("A constant in an ADF is fitted through all of its calls", "[evaluators][device]") {
  using namespace arithmetic;
  Programs space = three_inputs();
  space.adfs = 1;
  const auto call = [](std::uint32_t k) { return join(Node::call(0, 2), {input(k), input(k)}); };
  Genome genome =
      space.genome({join(kDiv, {argument(0), join(kAdd, {argument(1), {Node::constant()}})}),
                    join(kMul, {call(0), call(1)})});
  const std::vector<float> table = table_of(formula("a/(a + 0.7)*b/(b + 0.7)"), 300);
  const RealTable placed(device(), rows(std::span(table), 4));
  RealScore score;
  RealEvaluator(device(), space).fit(genome, placed.cases(), {&score, 1}, {.steps = 12});
  CHECK(score.loss < 1e-10);
}

TEST_CASE("A weight counts as that many copies of its row", "[evaluators][device]") {
  const RealScoring scoring{GENERATE(RealLoss::mse, RealLoss::mae, RealLoss::logistic), true};
  std::vector<float> table = table_of(formula("a*b + c"), 300);
  std::vector<float> weights;
  std::vector<std::uint32_t> copies;
  for (std::uint32_t row = 0; row < 300; ++row) {
    table[4 * row + 3] = table[4 * row + 3] > 6 ? 1 : 0;
    weights.push_back(static_cast<float>(row % 3));
    copies.insert(copies.end(), row % 3, row);
  }
  const Genome genome = genome_of(three_inputs(), formula("a*b"));
  RealEvaluator evaluator(device(), three_inputs(), scoring);
  RealScore weighed;
  RealScore copied;
  const Rows<const float> all = rows(std::span(table), 4);
  evaluator.evaluate(genome, RealTable(device(), all, {}, weights).cases(), {&weighed, 1});
  evaluator.evaluate(genome, RealTable(device(), all, copies).cases(), {&copied, 1});
  CHECK(weighed.slope > 0.1);
  CHECK(agree(weighed.loss, copied.loss, 1e-4));
  CHECK(agree(weighed.slope, copied.slope, 1e-3));
}

TEST_CASE("Intervals hold every value of a formula, and show its poles", "[evaluators][device]") {
  const Programs space = three_inputs();
  const std::vector<Interval<float>> box(3, {1, 3});
  RealEvaluator evaluator(device(), space);
  const auto bounds_of = [&](const char* text) {
    RealBounds own;
    evaluator.bound(genome_of(space, formula(text)), box, {&own, 1});
    return own;
  };
  const auto [least, most] = bounds_of("(a - 2)^2 + 6/b").values;
  CHECK((least == 2 && most == 7));
  CHECK(bounds_of("sin(a*b) + cos(c)").widest_angle == 8);
  for (const char* text : {"1/(a - 2)", "log(a - b)", "sqrt(2 - a)", "asin(a/2)", "sin(1/(a - 2))"})
    CHECK(std::isinf(bounds_of(text).values.high));

  const Genome genomes = random_genomes(space, 400, 3);
  std::vector<RealBounds> bounds(400);
  evaluator.bound(genomes, box, bounds);
  const std::vector<float> outputs =
      outputs_of(device(), space, genomes, table_of(formula("a"), 50));
  int outside = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto [low, high] = bounds[i / 50].values;
    const float slack = 1e-4F * (1 + std::abs(outputs[i]));
    outside +=
        std::isinf(high) || (outputs[i] >= low - slack && outputs[i] <= high + slack) ? 0 : 1;
  }
  CHECK(outside == 0);
  CHECK(std::ranges::count(bounds, INFINITY, [](RealBounds own) { return own.values.high; }) < 250);
}

TEST_CASE("The real evaluator counts its work, and refuses what does not fit",
          "[evaluators][device]") {
  const Programs space = three_inputs();
  const std::vector<float> table = table_of(formula("a"), 10);
  const RealTable placed(device(), rows(std::span(table), 4));
  RealEvaluator evaluator(device(), space);
  const Genome genome = parse_formula(space, "x0*x1 + 2");
  std::vector<RealScore> scores(2);
  evaluator.evaluate(genome, placed.cases(), std::span(scores).first(1));
  CHECK(evaluator.operations() == 50);
  CHECK_REFUSED("room for 1 results", evaluator.evaluate(genome, placed.cases(), scores));
  CHECK_REFUSED(
      "has 1 inputs",
      evaluator.evaluate(genome, RealTable(device(), rows(std::span(table), 2)).cases(), scores));
  CHECK_REFUSED("not 'tan'", real_programs(1, {"+", "tan"}));
}

TEST_CASE("A formula's text gives the same tree back", "[evaluators]") {
  const Programs space = three_inputs();
  const std::vector<std::string> names{"sin", "two\nlines; \"quoted\" \\", "größe"};
  const Genome genomes = random_genomes(space, 500, 5);
  for (std::size_t i = 0; i < 500; ++i) {
    const std::span genome = rows(std::span(genomes), space.genes())[i];
    const std::string text = format_formula(space, genome, names);
    CAPTURE(text);
    CHECK(text.find('\n') == std::string::npos);
    CHECK(std::ranges::equal(parse_formula(space, text, names), genome));
  }
  CHECK(text_of(formula("y = -a**2 + +b^3/ 2e-3 - 2^-a")) == "-a^2 + b^2*b/0.002 - pow(2, -a)");
}

TEST_CASE("A faulty formula is refused with its place", "[evaluators]") {
  CHECK_REFUSED("an operator is expected at 'b'", formula("a b"));
  CHECK_REFUSED("')' is expected at the end", formula("(a + b"));
  CHECK_REFUSED("no function; did you mean sqrt?", formula("sqr(a)"));
  CHECK_REFUSED("'d', which is no input", formula("a*d"));
  CHECK_REFUSED("min takes two operands", formula("min(a)"));
  CHECK_REFUSED("does not fit a double", formula("1e999"));
  CHECK_REFUSED("closing quote", formula("\"a"));
  CHECK_REFUSED("too deep", formula(std::string(100'000, '(')));
  CHECK_REFUSED("too many nodes",
                formula("((((((a^7)^7)^7)^7)^7)^7)^7 + ((((((a^7)^7)^7)^7)^7)^7)^7"));
  CHECK_REFUSED("needs sin", parse_formula(real_programs(1, {"+"}), "sin(x0)"));
}

}  // namespace
}  // namespace brood::test

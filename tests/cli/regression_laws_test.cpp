// What regression may call solved, and what it shows for it.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include <brood/internal/text.hpp>
#include <brood/rng.hpp>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct Laws : CommandLine {
  /// A row for each k from 1.
  void tabulate(const std::string& header, int count,
                const std::function<std::string(int)>& row) const {
    std::string table = header + "\n";
    for (int k = 1; k <= count; ++k) table += row(k) + "\n";
    write("t.csv", table);
  }

  [[nodiscard]] Json fit(const std::string& flags = "") const {
    return json(
        "brood run regression --data t.csv --target y --overwrite --out a --population 512 "
        "--generations 60" +
        on_device() + flags);
  }

  [[nodiscard]] std::string shown() const { return run("brood export a"); }
};

TEST_CASE_METHOD(Laws, "A law is found at any offset and scale", "[cli][device]") {
  struct Case {
    double (*x)(int);
    double (*y)(double);
    std::string formula;
  };
  const auto plain = [](int k) { return 1.0 * k; };
  const auto timestamp = [](int k) { return 1.7e9 + k; };
  const Case law = GENERATE_COPY(
      Case{plain, [](double x) { return 1.7e9 + x; }, "x + 1700000000"},
      Case{plain, [](double x) { return 1e15 - 2 * x; }, "1000000000000000 - 2*x"},
      Case{plain, [](double x) { return 1e-50 * x; }, "1e-50*x"},
      Case{plain, [](double x) { return 1e47 * x; }, "1e+47*x"},
      Case{plain, [](double x) { return 3e200 / x; }, "3e+200/x"},
      Case{plain, [](double x) { return 7e-250 * x * x; }, "7e-250*x^2"},
      Case{[](int k) { return 1e-60 * k; }, [](double x) { return 2 / x; }, "2/x"},
      Case{timestamp, [](double x) { return 2 * x + 5; }, "2*x + 5"},
      Case{timestamp, [](double x) { return std::pow(x - 1.7e9, 2); }, "(x - 1700000000)^2"},
      Case{timestamp, [](double x) { return std::sin(0.3 * (x - 1.7e9)); },
           "sin(0.3*(x - 1700000000))"},
      Case{plain, [](double x) { return x * x + 3 * x + 2; }, "x*(x + 3) + 2"});
  CAPTURE(law.formula);
  tabulate("x,y", 60, [&](int k) { return fmt::format("{},{}", law.x(k), law.y(law.x(k))); });
  CHECK(fit()["solved"] == true);
  CHECK(shown() == "y = " + law.formula + "\n");
  write("new.csv", fmt::format("x\n{}\n", law.x(1000)));
  const std::string predicted = run("brood predict a --data new.csv");
  CHECK(std::abs(std::stod(predicted) / law.y(law.x(1000)) - 1) < 1e-14);
}

TEST_CASE_METHOD(Laws, "A law is found where floats would blur the inputs", "[cli][device]") {
  struct Case {
    double span;
    double (*y)(double a, double b);
    std::string formula;
  };
  const Case law =
      GENERATE(Case{3e7, [](double a, double b) { return b - a; }, "b - a"},
               Case{3e10, [](double a, double b) { return 100 / (b - a); }, "100/(b - a)"},
               Case{0, [](double a, double b) { return a + b; }, "a + b"});
  CAPTURE(law.formula);
  tabulate("a,b,y", 60, [&](int k) {
    Rng rng(k);
    const double a = 1.7e9 + std::floor(rng.uniform() * (law.span > 0 ? law.span : 1e9));
    const double b = law.span > 0 ? a + 1 + rng.below(59) : 1.0 + rng.uniform();
    return fmt::format("{},{},{}", a, b, law.y(a, b));
  });
  CHECK(fit()["stop_reason"] == "solved");
  CHECK(shown() == "y = " + law.formula + "\n");
}

TEST_CASE_METHOD(Laws, "An imitation does not solve a table, and the law does", "[cli][device]") {
  const std::string format = GENERATE("{},{}", "{},{:.15g}", "{},{:.10f}");
  tabulate("v,y", 100, [&](int k) {
    const double v = k * 0.003;
    return fmt::format(fmt::runtime(format), v, 1 / std::sqrt(1 - v * v));
  });
  const std::string brief = " --generations 1 --population 16 --formulas ";
  const Json imitation = fit(brief + "'0.78*sqrt(1/cos(1.6*v)) + 0.22'");
  CHECK(imitation["r2"] > 1 - 1e-8);
  CHECK(imitation["solved"] == false);
  CHECK(imitation["stop_reason"] == "generations");
  CHECK(fit(brief + "'1.1/sqrt(1.2 - v^2)'")["solved"] == true);
  CHECK(shown() == "y = 1/sqrt(1 - v^2)\n");
}

TEST_CASE_METHOD(Laws, "Rounding is no error, and noise is", "[cli][device]") {
  using Written = std::pair<std::string, double>;
  const auto [format, noise] = GENERATE(values<Written>({{"{},{},{:.6g}", 0},
                                                         {"{:.6g},{:.6g},{:.6g}", 0},
                                                         {"{:.4f},{:.4f},{:.4f}", 0},
                                                         {"{:.5f}e9,{:.5f}e9,{:.5f}e18", 0},
                                                         {"{},{},{:.2f}", 0},
                                                         {"{},{},{:.4f}", 2e-4},
                                                         {"{},{},{}", 1e-9}}));
  CAPTURE(format, noise);
  tabulate("a,b,y", 200, [format = format, noise = noise](int k) {
    Rng rng(k);
    const double a = 1 + rng.uniform() * std::numbers::pi;
    const double b = 1 + rng.uniform() * std::numbers::pi;
    return fmt::format(fmt::runtime(format), a, b, 2.5 * a * b + noise * rng.normal());
  });
  CHECK(fit("--generations 20")["solved"] == (noise == 0));
  if (noise == 0) CHECK(shown() == "y = 2.5*a*b\n");
}

TEST_CASE_METHOD(Laws, "A degenerate table is not solved by accident", "[cli][device]") {
  using Row = std::string (*)(int);
  const Row row = GENERATE(
      as<Row>(),
      // Labels lie within half a digit of their mean.
      [](int k) { return fmt::format("{},{}", k, Rng(k).below(2)); },
      // A curve passes through any three points, however often they are repeated.
      [](int k) { return fmt::format("{},{}", k % 3, std::array{4.17, -2.93, 11.31}[k % 3]); },
      [](int k) {
        return fmt::format("{},{}", k, 1'700'000'000'000'000 + 1000L * k + Rng(k).below(4));
      },
      [](int /*k*/) { return std::string("1,2"); },
      [](int k) { return fmt::format("{},{}", k, 1.7e9 + Rng(k).uniform()); });
  tabulate("x,y", 60, row);
  CHECK(fit("--generations 20")["solved"] == false);
}

TEST_CASE_METHOD(Laws, "Every row keeps to the limits, gives its score, and loads again",
                 "[cli][device]") {
  tabulate("a,b,y", 120, [](int k) {
    Rng rng(k);
    const double a = rng.uniform(1, 3);
    const double b = rng.uniform(1, 3);
    return fmt::format("{},{},{}", a, b, 1.23456789 * a * a - 9.87654321 / b + std::sin(a * b));
  });
  const std::string flags =
      GENERATE("", " --adfs 1", " --functions add,mul", " --functions div,tanh");
  const Json result = fit("--generations 15 --holdout 0 --max-size 7" + flags);
  CHECK(result["formula_size"] <= 7);
  const std::vector<std::string> lines = lines_of(result["details"].get<std::string>());
  run("mv a first");
  for (std::size_t row = 1; row + 1 < lines.size(); ++row) {
    const std::string exported = run(fmt::format("brood export first --pick {}", row));
    CAPTURE(flags, lines[row], exported);
    CHECK(lines[row].ends_with(detail::trim(exported.substr(4))));
    CHECK(json(fmt::format("brood eval first --pick {}", row))["formula_size"] <= 7);
    write("start.txt", exported);
    CHECK(fit("--generations 1 --holdout 0 --max-size 7 --formulas \"$(cat start.txt)\"" +
              flags)["r2"] >=
          json(fmt::format("brood eval first --pick {}", row))["r2"].get<double>() - 0.02);
  }
}

}  // namespace
}  // namespace brood::test

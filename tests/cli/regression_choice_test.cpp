// Which formula a noisy table gets, and what its rows count for.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include <brood/rng.hpp>

#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/formulas.hpp"

namespace brood::test {
namespace {

struct Noisy : CommandLine {
  void tabulate(const std::string& header, int count, const std::function<std::string()>& row,
                const std::string& file = "t.csv") const {
    std::string table = header + "\n";
    for (int k = 0; k < count; ++k) table += row() + "\n";
    write(file, table);
  }
  static std::string fit(const std::string& flags = "") {
    return "brood run regression --data t.csv --target y --overwrite --out a --population 256 "
           "--generations 30" +
           on_device() + flags;
  }

  Rng rng{5};
};

TEST_CASE_METHOD(Noisy, "A target of pure noise gets a constant", "[cli][device]") {
  tabulate("a,b,c,y", 60, [&] {
    return fmt::format("{},{},{},{}", rng.normal(), rng.normal(), rng.normal(), rng.normal());
  });
  const Json result = json(fit());
  CHECK(result["formula_size"] == 1);
  CHECK(result["front"].back()["training_r2"] > 0.2);
}

TEST_CASE_METHOD(Noisy, "A law with noise gets no needless constant", "[cli]") {
  rng = Rng(GENERATE(1, 2, 3, 4));
  tabulate("a,b,y", 300, [&] {
    const double a = rng.uniform(1, 5);
    const double b = rng.uniform(1, 5);
    return fmt::format("{},{},{}", a, b, a * b + 0.1 * rng.normal());
  });
  run(fit());
  CHECK(run("brood export a") == "y = a*b\n");
}

TEST_CASE_METHOD(Noisy, "A long law on a short table beats a much worse linear model", "[cli]") {
  rng = Rng(GENERATE(1, 2, 3, 4, 5));
  // Friedman's first function, with five idle inputs.
  const auto row = [&] {
    std::array<double, 10> x{};
    for (double& input : x) input = rng.uniform();
    const double y = 10 * std::sin(std::numbers::pi * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) +
                     10 * x[3] + 5 * x[4] + rng.normal();
    return fmt::format("{},{}", fmt::join(x, ","), y);
  };
  tabulate("a,b,c,d,e,f,g,h,i,j,y", 100, row);
  tabulate("a,b,c,d,e,f,g,h,i,j,y", 500, row, "new.csv");
  run(fit(" --formulas '9*sin(3*a*b) + 15*(c - 0.4)^2 + 9*d + 4*e'"));
  CHECK(json("brood eval a --data new.csv")["r2"] > 0.9);
}

TEST_CASE_METHOD(Noisy, "A short, wide table gets its linear model", "[cli][device]") {
  const int used = GENERATE(3, 36);
  std::string header;
  for (int k = 0; k < 36; ++k) header += fmt::format("x{},", k);
  const auto row = [&] {
    std::string cells;
    double sum = 0.3 * rng.normal();
    for (int k = 0; k < 36; ++k) {
      const double value = rng.normal();
      sum += k < used ? value : 0;
      cells += fmt::format("{},", value);
    }
    return cells + std::to_string(sum);
  };
  tabulate(header + "y", 60, row);
  tabulate(header + "y", 500, row, "new.csv");
  const Json result = json(fit());
  const std::vector<Json> front = result["front"];
  const auto linear =
      std::ranges::find_if(front, [](const Json& own) { return own.value("linear", false); });
  REQUIRE(linear != front.end());
  CHECK(linear->at("chosen") == true);
  CHECK(linear->at("validation_r2") == result["linear_r2"]);
  CHECK(front[0]["size"] == 1);
  CHECK_THAT(result["evidence"].get<std::string>(), mentions("the linear model's is"));
  CHECK(json("brood eval a --data new.csv")["r2"] > 0.94);
  CHECK((result["formula_size"] > 50) == (used == 36));
}

TEST_CASE_METHOD(Noisy, "A pole is taken only where the rows demand it", "[cli][device]") {
  // One outlier, which a pole beside it would fit.
  int count = 0;
  tabulate("x,y", 60, [&] {
    const double x = ++count / 10.0;
    return fmt::format("{},{}", x, x + 0.3 * rng.normal() + (count == 30 ? 2 : 0));
  });
  run(fit("--holdout 0 --formulas 'x + 0.002/(x - 2.999)'"));
  write("new.csv", "x\n2.999\n2.9999\n3.001\n");
  for (const std::string& line : lines_of(run("brood predict a --data new.csv")))
    CHECK(agree(std::stod(line), 3, 0.1));

  tabulate("x,y", 200, [&] {
    const double x = 3 + (rng.chance(0.5) ? 1 : -1) * rng.uniform(0.1F, 2);
    return fmt::format("{},{}", x, 1 / (x - 3) + 0.05 * rng.normal());
  });
  run(fit());
  write("new.csv", "x\n3.05\n");
  CHECK(agree(std::stod(run("brood predict a --data new.csv")), 20, 0.1));
}

TEST_CASE_METHOD(Noisy, "A formula that learns a few rows by heart is not chosen",
                 "[cli][device]") {
  write("t.csv", "x,y\n1,11\n2,23\n3,29\n4,43\n5,48\n6,64\n7,69\n");
  const Json result =
      json(fit("--formulas '1 + 1*x + 1*sqrt(x) + 1/x + 1*exp(x) + 1*log(x) + 1*x^2'"));
  CHECK(result["front"].back()["training_r2"] > 0.999999);
  CHECK(result["formula_size"] <= 5);
}

TEST_CASE_METHOD(Noisy, "Only a law gets a wave that is faster than the rows", "[cli][device]") {
  const double noise = GENERATE(0, 2);
  tabulate("x,y", 40, [&] {
    const double x = rng.below(5000);
    return fmt::format("{},{}", x, noise > 0 ? x / 100 + noise * rng.normal() : std::sin(x));
  });
  const Json result = json(fit("--holdout 0"));
  CHECK((result["front"].dump().find("sin(x)") != std::string::npos) == (noise == 0));
}

TEST_CASE_METHOD(Noisy, "Rows count by their weights", "[cli][device]") {
  write("t.csv", "same,w,y\n0,3,1\n0,1,5\n0,0,99\n");
  run(fit("--weights w"));
  CHECK(run("brood export a") == "y = 2\n");
  write("t.csv", "same,w,y\n0,3,1\n0,-1,5\n");
  check_refused(fit("--weights w"), "t.csv:3");

  tabulate("x,w,y", 300, [&] {
    const double x = rng.uniform(1, 3);
    const double doubt = rng.chance(0.5) ? 0.01 : 10;
    return fmt::format("{},{},{}", x, 1 / (doubt * doubt), 2 / x + doubt * rng.normal());
  });
  run(fit("--weights w"));
  write("new.csv", "x\n1.25\n");
  CHECK(agree(std::stod(run("brood predict a --data new.csv")), 1.6, 0.003));
}

TEST_CASE_METHOD(Noisy, "With the logistic loss a formula tells two classes", "[cli][device]") {
  tabulate("a,b,y", 800, [&] {
    const double a = rng.normal();
    const double b = rng.normal();
    return fmt::format("{},{},{}", a, b,
                       rng.chance(1 / (1 + std::exp(-4 * a * b))) ? "up" : "down");
  });
  const Json result = json(fit("--loss logistic"));
  CHECK(result["accuracy"] > 0.7);
  CHECK(result["linear_r2"] < 0.05);
  CHECK_THAT(run("brood export a"), mentions("log odds of y = up") && mentions("a*b"));
  write("new.csv", "a,b\n1,0.25\n1,-1\n");
  CHECK(run("brood predict a --data new.csv") == "up\ndown\n");
  const std::vector lines = lines_of(run("brood predict a --data new.csv --probabilities"));
  CHECK(lines.at(0) == "down,up");
  CHECK(agree(std::stod(lines.at(1)), 1 / (1 + std::exp(1)), 0.05));
  run("brood report a");
  CHECK_THAT(read("a/report.html"), mentions("Confusion"));

  write("t.csv", "x,y\n1,a\n2,b\n3,c\n");
  check_refused(fit("--loss logistic"), "has 3 classes, and the limit is 2");
}

}  // namespace
}  // namespace brood::test

#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/formulas.hpp"

namespace brood::test {
namespace {

struct Regression : CommandLine {
  void tabulate(const std::string& file, const std::string& law, std::size_t count, float low = 1,
                float high = 3) const {
    const std::vector<float> values = table_of(formula(law), count, low, high);
    std::string table = "a,b,c,y\n";
    for (std::size_t row = 0; row < count; ++row)
      table += fmt::format("{}\n", fmt::join(rows(std::span(values), 4)[row], ","));
    write(file, table);
  }
  static std::string fit(const std::string& flags) {
    return "brood run regression --data t.csv --target y --overwrite --out a" + on_device() + flags;
  }
};

TEST_CASE_METHOD(Regression, "Four rows give x^2 + x + 1", "[cli][device]") {
  write("t.csv", "x,y\n0,1\n1,3\n2,7\n3,13\n");
  const Json result = json(fit("--generations 60"));
  CHECK(run("brood export a") == "y = x^2 + x + 1\n");
  CHECK(result["solved"] == false);
  CHECK(result["validation"].is_null());
  CHECK(run("brood export a --pick 1") == "y = 6\n");
  check_refused("brood export a --pick 99", "--pick must be from 1 to");
}

TEST_CASE_METHOD(Regression, "A law is recovered, and holds outside its rows", "[cli][device]") {
  tabulate("t.csv", "6.674*a*b/(c + 0.37)", 400);
  const std::string flags = GENERATE("", "--loss mae", "--adfs 1", "--sample-rows 128",
                                     "--selection lexicase", "--linear-scaling false");
  if (briefly() && !flags.empty()) return;
  const Json result = json(fit(flags));
  CHECK(result["solved"] == true);
  CHECK(result["stop_reason"] == "solved");
  CHECK(result["formula_size"] == 9);

  run("rm t.csv");
  tabulate("far.csv", "6.674*a*b/(c + 0.37)", 50, 10, 30);
  CHECK(json("brood eval a --data far.csv")["r2"] > 0.999999);
  write("new.csv", "note;C;b;a\nx;0,63;2;1\n");
  CHECK(agree(std::stod(run("brood predict a --data new.csv" + on_device())), 13.348, 1e-4));
}

TEST_CASE_METHOD(Regression, "Regression gives the same bits on any device, and across a resume",
                 "[cli][device]") {
  tabulate("t.csv", "tanh(a*b - c)*abs(a - 2)", 1500);
  const std::string flags =
      GENERATE("", "--sample-rows 300 --adfs 2", "--selection lexicase --loss mae --strategy ga");
  const std::string whole = digest(fit(flags + " --population 101 --generations 12"));
  const std::string table = json("brood eval a")["details"];
  run(fit(flags + " --population 101 --generations 5"));
  CHECK(digest("brood resume a --generations 12 --device cpu --threads 1") == whole);
  CHECK(json("brood eval a --device cpu").value("details", "") == table);
}

TEST_CASE_METHOD(Regression, "A run starts from given formulas, and fits their constants",
                 "[cli][device]") {
  tabulate("t.csv", "sin(2.2*a + b)/sqrt(c + 0.6) + exp(0.3*a*c)", 300);
  const std::string brief = "--generations 3 --population 64 --fit-steps 10 ";
  CHECK(json(fit(brief))["solved"] == false);
  CHECK(
      json(fit(brief + "--formulas 'a; sin(2.1*a + b)/sqrt(c + 0.5) + exp(0.31*a*c)'"))["solved"] ==
      true);
  check_refused(fit("--formulas 'a*b + c' --max-size 3"), "passes --max-size");
  check_refused(fit("--formulas 'y + 1'"), "no input");
}

TEST_CASE_METHOD(Regression, "A degenerate table gives a constant, and no NaN", "[cli][device]") {
  std::string table = "x,same,y\n";
  const int count = GENERATE(1, 40);
  for (int row = 0; row < count; ++row) table += fmt::format("{},7,2.5\n", row);
  write("t.csv", table);
  CHECK(json(fit("--generations 3"))["r2"] == 1);
  CHECK(run("brood export a") == "y = 2.5\n");

  write("t.csv", "same,y\n0,1\n0,2\n0,6\n");
  CHECK(agree(json(fit("--generations 3"))["r2"], 0, 1e-6));
  CHECK(run("brood export a") == "y = 3\n");
}

TEST_CASE_METHOD(Regression, "Predictions keep in line with their rows, and need only the champion",
                 "[cli][device]") {
  tabulate("t.csv", "log(a)", 100);
  run(fit("--generations 20 --prepare false"));
  const std::string exported = run("brood export a --format c");
  run("rm -r t.csv a/inputs");
  CHECK(run("brood export a --format c") == exported);
  write("new.csv", GENERATE("a\n1\n0\n\"\"\n-1\nnan\ninf\n1\n",
                            "b,a\n,1\n1,0\n1,\n1,-1\n1,NA\n1,-inf\n1,1\n"));
  const Outcome outcome = attempt("brood predict a --data new.csv" + on_device());
  CHECK(outcome.out == "0\n\n\n\n\n\n0\n");
  CHECK_THAT(outcome.err, mentions("5 of"));
}

TEST_CASE_METHOD(Regression, "A row of totals is not fitted, except by a run that began with it",
                 "[cli]") {
  write("t.csv", "name,x,y\na,1,3\nb,2,5\nc,3,7\nd,4,9\nTotal,10,24\n");
  const Json result = json(fit("--ignore name --generations 3"));
  CHECK_THAT(result["notes"].dump(), mentions("left out"));
  CHECK(run("brood export a") == "y = 2*x + 1\n");

  // As release 0.1 wrote its config.
  const std::string earlier = digest(fit("--ignore name --generations 3 --keep-summary-rows"));
  run(fit("--ignore name --generations 1 --keep-summary-rows") +
      " && sed -i /keep-summary/d a/config.toml");
  CHECK(digest("brood resume a --generations 3") == earlier);
}

TEST_CASE_METHOD(Regression, "Columns without a header are found by their number", "[cli]") {
  write("t.csv", "3 1\n5 2\n7 3\n9 4\n");
  run(fit("--target x0 --generations 3"));
  CHECK(run("brood export a") == "x0 = 2*x1 + 1\n");
  write("new.csv", GENERATE("10\n20\n", "0 10\n0 20\n"));
  CHECK(run("brood predict a --data new.csv") == "21\n41\n");
}

TEST_CASE_METHOD(Regression, "A table of 1,000 columns works", "[cli][device]") {
  Rng rng(1);
  std::vector<std::string> cells(1000);
  for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = fmt::format("c{}", k);
  std::string table = fmt::format("{},y\n", fmt::join(cells, ","));
  for (int row = 0; row < 200; ++row) {
    for (std::string& cell : cells) cell = std::to_string(rng.below(100));
    table +=
        fmt::format("{},{}\n", fmt::join(cells, ","), std::stoi(cells[987]) * std::stoi(cells[3]));
  }
  write("t.csv", table);
  run(fit(""));
  CHECK(run("brood export a") == "y = c3*c987\n");
}

TEST_CASE_METHOD(Regression, "Regression refuses what it cannot learn from", "[cli]") {
  write("t.csv", "id,x,y\nfirst,1,2\nsecond,2,3\n");
  check_refused(fit("--prepare false"), "('id'): 'first' is not a number");
  check_refused(fit("--ignore id --target z"), "'z'");
  check_refused(fit("--ignore id --functions add,tan"), "not 'tan'");
  check_refused(fit("--ignore id,x"), "no column to learn from");
  CHECK_FALSE(has("a"));
}

}  // namespace
}  // namespace brood::test

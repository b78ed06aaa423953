#include <fmt/format.h>

#include <array>
#include <filesystem>

#include <brood/rng.hpp>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct Classifier : CommandLine {
  /// Three clouds that lie far apart, on very different scales, and a constant column.
  Classifier() {
    std::string table = "id,Width (mm),weight,site,kind\n";
    Rng rng(1);
    for (std::size_t row = 0; row < 120; ++row) {
      const double width = 5000 + (row % 3 == 0 ? 900 : 0) + 50 * rng.normal();
      const double weight = (row % 3 == 1 ? 0.02 : 0.01) + 0.001 * rng.normal();
      table += fmt::format("r{},{:.1f},{:.5f},7,{}\n", row, width, weight, kCells.at(row % 3));
    }
    write("t.csv", table);
  }

  static std::string train(const std::string& flags) {
    return "brood run classify --data t.csv --target kind --ignore id --generations 30 --device " +
           device().device() + " " + flags;
  }

  static constexpr std::array kCells{"wide one", R"("heavy, ""*/\")", "\"two\nlines\""};
};

TEST_CASE_METHOD(Classifier, "A classifier learns text labels, and predicts by column name",
                 "[cli][device]") {
  const Json result = json(train(GENERATE("--out a", "--out a --sample-rows 20")));
  CHECK(result["validation"] == 1);
  CHECK(result["evidence"] == "right on 30 of 30 held-out rows");
  CHECK(digest("brood run --config a/config.toml --device cpu --threads 1") ==
        result["population_digest"].get<std::string>());

  run("rm t.csv");
  write("new.csv",
        "WEIGHT;note;site;width(mm)\r\n0,01;x;7;5900\r\n0,02;;9;5000\r\n0,01;y;7;5000\r\n");
  CHECK(lines_of(run("brood predict a --data new.csv --device " + device().device())) ==
        std::vector<std::string>{"wide one", R"(heavy, "*/\)", R"("two\u000alines")"});
  write("test.csv", "kind,site,weight,Width (mm)\nwide one,7,0.01,5900\nwide one,7,0.01,5000\n");
  CHECK(json("brood eval a --data test.csv")["validation"] == 0.5);
  CHECK(json("brood eval a")["validation"] == 1);
}

TEST_CASE_METHOD(Classifier, "A classifier as C scales its inputs and keeps its labels",
                 "[tools]") {
  if (!can_run("cc")) return;
  run(train("--out a") + " && brood export a --output network.c");
  write("main.c", R"(#include "network.c"
    #include <stdio.h>
    int main(void) {
      float outputs[BROOD_OUTPUTS];
      brood_network((float[]){5000, 0.02f, 7}, outputs);
      printf("%s|%s", brood_input_names[0], brood_output_names[brood_choose(outputs)]);
    })");
  CHECK(run("cc main.c && ./a.out") == R"(Width (mm)|heavy, "*/\)");
}

TEST_CASE_METHOD(Classifier, "A classifier needs no training table, and holds none", "[cli]") {
  run(train("--out a"));
  const std::string uses =
      "brood predict a --data t.csv && brood export a && brood export a --format onnx | cksum && "
      "brood eval a --data t.csv";
  const std::string before = run(uses);
  run("rm -r a/inputs && brood report a");
  CHECK(run(uses) == before);

  run("(cat t.csv; for i in $(seq 50); do tail -n+2 t.csv; done) > long.csv");
  run("brood run classify --data long.csv --target kind --ignore id --generations 1 --out b");
  CHECK(std::filesystem::file_size(*this / "b/champion.brood") < 3000);
}

/// Two classes that a threshold on `x` tells apart, beside a column of no use.
struct Threshold : CommandLine {
  void learn(double first, double step, const std::string& low = "low",
             const std::string& high = "high") {
    std::string table = "x,kind,z\n";
    for (int row = 0; row < 60; ++row) {
      table += fmt::format("{},{},{}\n", first + step * (row < 30 ? row : row + 10),
                           row < 30 ? low : high, row % 2);
    }
    write("t.csv", table);
    CHECK(json("brood run classify --data t.csv --target kind --generations 40 --out a")
              ["validation"] == 1);
  }
};

TEST_CASE_METHOD(Threshold, "Columns that floats cannot hold are learnt and exported",
                 "[cli][tools]") {
  const auto [first, step] = GENERATE(
      table<double, double>({{1.7e9, 1}, {0, 1e-50}, {1e47, 1e47}, {-1e300, 1e298}, {1, 1e-12}}));
  CAPTURE(first, step);
  learn(first, step);
  const double low = first + 20 * step;
  const double high = first + 50 * step;
  write("new.csv", fmt::format("x,z\n{},0\n{},1\n", low, high));
  CHECK(run("brood predict a --data new.csv") == "low\nhigh\n");

  if (!can_run("cc")) return;
  write("main.c", fmt::format(R"(#include "network.c"
    #include <stdio.h>
    int main(void) {{
      const double rows[2][2] = {{{{{:.17e}, 0}}, {{{:.17e}, 1}}}};
      float outputs[BROOD_OUTPUTS];
      for (int i = 0; i < 2; ++i) {{
        brood_network_double(rows[i], outputs);
        puts(brood_output_names[brood_choose(outputs)]);
      }}
    }})",
                              low, high));
  CHECK(run("brood export a > network.c && cc -Wall -Werror main.c && ./a.out") == "low\nhigh\n");

  if (!can_import("onnx, onnxruntime")) return;
  write("a.in", fmt::format("{} 0\n{} 1\n", low, high));
  run("brood export a --format onnx --output a.onnx");
  run("python3 \"$BROOD_SOURCE_DIR/tests/judges/onnx_outputs.py\" a");
  CHECK(run("awk '{ print ($1 > $2 ? \"high\" : \"low\") }' a.out") == "low\nhigh\n");
}

TEST_CASE_METHOD(Threshold, "An export takes floats wherever they are enough", "[cli]") {
  const auto [first, step] =
      GENERATE(table<double, double>({{1.7e9, 86400}, {48.8566, 1e-4}, {0, 1e-20}}));
  learn(first, step);
  CHECK_THAT(run("brood export a"), mentions("void brood_network(const float *inputs"));
}

TEST_CASE_METHOD(Threshold, "Predictions stay in line with their rows", "[cli]") {
  learn(0, 1);
  write("new.csv", "x,z\n1,0\ninf,1\n60,NA\nnan,0\n-inf,0\n,\n1e300,0\n60,1\n");
  const Outcome outcome = attempt("brood predict a --data new.csv");
  CHECK(outcome.out == "low\n\nhigh\nlow\n\n\nhigh\n");
  CHECK_THAT(outcome.err, mentions("3 of 7 rows have no answer"));
  CHECK_THAT(outcome.err, mentions("'x': a gap is filled with 29"));
  CHECK_THAT(outcome.err, mentions("passed over 1 empty row"));
}

TEST_CASE_METHOD(Threshold, "Columns without a header go by their number, with a note", "[cli]") {
  learn(0, 1);
  write("new.csv", GENERATE("1,0\n60,1\n", "1 high 0\n60 high 1\n"));
  const Outcome outcome = attempt("brood predict a --data new.csv");
  CHECK(outcome.out == "low\nhigh\n");
  CHECK_THAT(outcome.err, mentions("with no header, the columns are taken to be"));
  write("wide.csv", "1,2,3,4\n");
  check_refused("brood predict a --data wide.csv", "needs 2 or 3 columns, not 4");

  write("bare.csv", "a,1,7\na,2,8\nb,8,9\nb,9,7\n");
  run("brood run classify --data bare.csv --target x0 --ignore x2 --holdout 0 --out b");
  write("one.csv", "9\n1\n");
  CHECK(run("brood predict b --data one.csv") == "b\na\n");
  write("two.csv", "9,1\n");
  check_refused("brood predict b --data two.csv", "the columns could be");
}

TEST_CASE_METHOD(Threshold, "A predicted class is no formula to a spreadsheet", "[cli]") {
  const auto [cell, line] =
      GENERATE(table<std::string, std::string>({{"=SUM(1)", "'=SUM(1)"},
                                                {"@home", "'@home"},
                                                {"\"=F(1,2)\"", "\"'=F(1,2)\""},
                                                {"\"a,=1+1\"", "\"a,=1+1\""},
                                                {"\"=a\n\"\",=b\"", R"("'=a\u000a\u0022,=b")"}}));
  learn(0, 1, "-1", cell);
  write("new.csv", "x,z\n1,0\n60,1\n");
  CHECK(run("brood predict a --data new.csv") == "-1\n" + line + "\n");
}

TEST_CASE_METHOD(CommandLine, "A row of totals is no class", "[cli]") {
  write("t.csv", "kind,x\noak,1\noak,2\nelm,8\nelm,9\nTotal,20\n");
  const Outcome outcome =
      attempt("brood run classify --data t.csv --target kind --holdout 0 --out a");
  CHECK_THAT(outcome.out, mentions("4 of 4 training rows"));
  CHECK_THAT(outcome.err, mentions("t.csv:6: left out"));
  CHECK(run("brood predict a --data t.csv") == "oak\noak\nelm\nelm\nelm\n");
  CHECK_THAT(run("brood run classify --data t.csv --target kind --holdout 0 --keep-summary-rows"),
             mentions("of 5 training rows"));
}

TEST_CASE_METHOD(CommandLine, "Held-out rows take no part in training", "[cli]") {
  // Labels that are pure chance can be learnt by heart, and not foretold.
  std::string table = "a,b,c,d,e,f,g,h,y\n";
  Rng rng(2);
  for (int row = 0; row < 200; ++row) {
    for (int column = 0; column < 8; ++column) table += fmt::format("{:.4f},", rng.normal());
    table += rng.chance(0.5) ? "yes\n" : "no\n";
  }
  write("t.csv", table);
  const std::string train = "brood run classify --data t.csv --target y --device cpu ";
  const Json result = json(train + "--holdout 0.9 --weight-decay 0");
  CHECK(result["best_fitness"] > 0.9);
  CHECK(result["validation"] < 0.65);
  CHECK(json(train + "--holdout 0 --generations 1")["validation"].is_null());
  CHECK(digest(train + "--generations 1 --split-seed 2") != digest(train + "--generations 1"));
}

TEST_CASE_METHOD(CommandLine, "Probabilities are those of the classes, and mistakes are counted",
                 "[cli]") {
  std::string table = "x,y\n";
  Rng rng(3);
  for (int row = 0; row < 1200; ++row)
    table += fmt::format("{},{}\n", row % 2, rng.chance(row % 2 == 0 ? 0.1 : 0.7) ? "yes" : "no");
  write("t.csv", table);
  run("brood run classify --data t.csv --target y --generations 2 --out a --network " +
      std::string(GENERATE("in-32:relu-out", "in-8/sign-out/sign")));
  write("new.csv", "x\n0\n1\n");
  const std::vector lines = lines_of(run("brood predict a --data new.csv --probabilities"));
  CHECK(std::abs(std::stod(lines.at(1)) - 0.9) < 0.05);
  CHECK(std::abs(std::stod(lines.at(2)) - 0.3) < 0.05);

  write("test.csv", "x,y\n0,no\n0,no\n0,yes\n1,yes\n");
  CHECK(json("brood eval a --data test.csv")["details"] ==
        "class \\ answer  no  yes\nno              2   0\nyes             1   1\n");
  run("brood report a");
  CHECK_THAT(read("a/report.html"), mentions("Confusion") && mentions("Calibration"));
}

TEST_CASE_METHOD(CommandLine, "A table of one class, or of one row, gives a constant model",
                 "[cli]") {
  write("t.csv", GENERATE("x,y\n1,same\n1,same\n1,same\n1,same\n", "x,y\n5,same\n"));
  CHECK(
      json("brood run classify --data t.csv --target y --generations 2 --out a")["best_fitness"] ==
      1);
  CHECK(lines_of(run("brood predict a --data t.csv")).front() == "same");
  CHECK(Json::parse(read("a/result.json"))["solved"] == false);
  CHECK_THAT(run("brood eval a"), mentions("only one class"));
}

TEST_CASE_METHOD(CommandLine, "A few rows to predict are read as the training table was", "[cli]") {
  write("t.tsv", "x\ty\tkind\n900\t0,5\tsmall\n800\t1\tsmall\n2.400\t1\tlarge\n2.500\t1\tlarge\n");
  run("brood run classify --data t.tsv --target kind --holdout 0 --generations 20 --out a");
  write("new.tsv", "x\ty\n2.400\t1\n");
  CHECK(run("brood predict a --data new.tsv") == "large\n");
}

TEST_CASE_METHOD(CommandLine, "No class is given up for the sake of the others", "[cli]") {
  std::string table = "x,y,kind\n";
  Rng rng(3);
  for (int row = 0; row < 360; ++row) {
    table += fmt::format("{:.4f},{:.4f},k{}\n", static_cast<float>(row % 3) + rng.normal() / 20,
                         static_cast<float>(row / 3 % 3) + rng.normal() / 20, row % 9);
  }
  write("t.csv", table);
  CHECK(json("brood run classify --data t.csv --target kind --device cpu")["validation"] > 0.97);
}

TEST_CASE_METHOD(CommandLine, "A class of one row is pointed out", "[cli]") {
  write("t.csv", "x,y\n1,oak\n2,oak\n3,oak.\n");
  CHECK_THAT(run("brood run classify --data t.csv --target y --generations 1"),
             mentions("the class 'oak.' has only one row"));
}

TEST_CASE_METHOD(Classifier, "A table that does not suit is refused with the place", "[cli]") {
  check_refused("brood run classify --data t.csv", "--target");
  check_refused("brood run classify --data t.csv --target kynd", "kind");
  check_refused("brood run classify --data t.csv --target kind --prepare false", "t.csv:2");
  check_refused("brood run classify --data t.csv --target kind --prepare false",
                "'r0' is not a number");
  check_refused(train("--ignore 'id,site,weight,Width (mm)'"), "no column to learn from");
  write("twins.csv", "x,x,y\n1,2,a\n");
  check_refused("brood run classify --data twins.csv --target y", "'x'");

  run(train("--out a"));
  write("new.csv", "weight,site\n1,2\n");
  check_refused("brood predict a --data new.csv", "Width (mm)");
  check_refused("brood predict a", "--data");
  write("test.csv", "kind,site,weight,Width (mm)\nwide two,7,0.01,5900\n");
  check_refused("brood eval a --data test.csv", "knows no class 'wide two'");
}

}  // namespace
}  // namespace brood::test

#include <array>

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
  const Json result = json(train + "--holdout 0.9");
  CHECK(result["best_fitness"] > 0.9);
  CHECK(result["validation"] < 0.65);
  CHECK(json(train + "--holdout 0 --generations 1")["validation"].is_null());
  CHECK(digest(train + "--generations 1 --split-seed 2") != digest(train + "--generations 1"));
}

TEST_CASE_METHOD(CommandLine, "A table of one class, or of one row, gives a constant model",
                 "[cli]") {
  write("t.csv", GENERATE("x,y\n1,same\n1,same\n1,same\n1,same\n", "x,y\n5,same\n"));
  CHECK(
      json("brood run classify --data t.csv --target y --generations 2 --out a")["best_fitness"] ==
      1);
  CHECK(lines_of(run("brood predict a --data t.csv")).front() == "same");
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
  check_refused("brood run classify --data t.csv --target kind", "t.csv:2");
  check_refused("brood run classify --data t.csv --target kind", "--ignore");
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

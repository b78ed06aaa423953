// Tables with text, dates and gaps, as regression and classify take them.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <functional>

#include <brood/rng.hpp>

#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/formulas.hpp"

namespace brood::test {
namespace {

std::vector<double> numbers_in(const std::string& lines) {
  std::vector<double> numbers;
  for (const std::string& line : lines_of(lines)) numbers.push_back(std::stod(line));
  return numbers;
}

struct RawTable : CommandLine {
  static constexpr int kRows = 81;

  /// y = 2*mass + 5*[sex = "male"] + 0.5*[day - 2021-01-01]. The median mass is 40.
  void tabulate(const char* date_pattern = "{0}-{1:02}-{2:02}") const {
    using namespace std::chrono;
    std::string table = "id,name,mass,sex,day,site,y,heavy\n";
    for (int row = 0; row < kRows; ++row) {
      const int mass = row * 7 % kRows;
      const int elapsed = row * row % 97;
      const year_month_day date(sys_days(year(2021) / 1 / 1) + days(elapsed));
      const int y = 4 * mass + (row % 2 == 0 ? 10 : 0) + elapsed;
      table += fmt::format(
          "{},bird {},{},{},\"{}\",north,{},{}\n", row + 1, row,
          mass == 40 ? "NA" : std::to_string(mass),
          std::array{"male", "female", "Male ", "female"}.at(row % 4),
          fmt::format(fmt::runtime(date_pattern), int{date.year()}, unsigned{date.month()},
                      unsigned{date.day()},
                      std::array{"Jan", "Feb", "March", "APR"}.at(unsigned{date.month()} - 1)),
          y / 2.0, mass + (row % 2 == 0 ? 30 : 0) > 55 ? "yes" : "no");
    }
    write("t.csv", table + "82,bird 81,40,male,,north,,\n");
    write("new.csv",
          "mass,sex,day\n10,MALE,2021-01-11\n10,female,1/21/2021 12:00\n,chick,31 Dec 2020\n");
  }

  /// A column x of `cell(row)`, beside one of numbers.
  void column(const std::function<std::string(int)>& cell) const {
    std::string table = "x,z,y\n";
    for (int row = 0; row < 40; ++row)
      table += fmt::format("{},{},{}\n", cell(row), row % 7, row % 2);
    write("t.csv", table);
  }

  static std::string fit(const std::string& flags = "") {
    return "brood run regression --data t.csv --target y --holdout 0 --population 64 "
           "--generations 3 --overwrite --out a " +
           flags;
  }
  [[nodiscard]] std::string notes(const std::string& flags = "") const {
    return json(fit(flags)).value("notes", Json::array()).dump();
  }
};

TEST_CASE_METHOD(RawTable, "Text, dates and gaps become terms, and the run says how", "[cli]") {
  tabulate();
  const std::string said = notes("--ignore heavy");
  for (const char* part :
       {"'id': left out", "'name': left out", "'site': left out", "left out 1 row with no target",
        "'mass': 1 gap filled with 39", "'sex': an indicator for 'female', 'male'",
        "'day': dates became days since 2021-01-01"})
    CHECK_THAT(said, mentions(part));
}

TEST_CASE_METHOD(RawTable, "Predictions and exports prepare a row as training did", "[tools]") {
  tabulate();
  run("sed -i s/,NA,/,40,/ t.csv && " + fit("--ignore heavy"));
  const std::string text = run("brood export a");
  CHECK_THAT(text, mentions("[day - 2021-01-01]") && mentions("[sex = \"") &&
                       mentions("an unseen category sets no indicator"));
  const Outcome outcome = attempt("brood predict a --data new.csv");
  CHECK_THAT(outcome.err, mentions("a gap is filled with 40") && mentions("unseen category"));
  const std::vector<double> expected = numbers_in(outcome.out);
  REQUIRE(expected.size() == 3);
  CHECK(expected[0] == 30);
  CHECK(expected[1] == 30.25);
  // With no indicator, it counts as whichever sex the formula does not name.
  CHECK((expected[2] == 79.5 || expected[2] == 84.5));

  run("brood export a > start.txt");
  run(fit("--ignore heavy --generations 1 --formulas \"$(cat start.txt)\""));
  CHECK(run("brood export a") == text);

  if (!can_run("cc")) return;
  write("main.c", R"(#include "model.c"
    #include <stdio.h>
    int main(void) {
      const double rows[3][3] = {{10, brood_category(1, "MALE"), brood_days(2021, 1, 11)},
                                 {10, brood_category(1, "female"), brood_days(2021, 1, 21) + 0.5},
                                 {NAN, brood_category(1, "chick"), brood_days(2020, 12, 31)}};
      for (int i = 0; i < 3; ++i) printf("%.17g\n", brood_predict(rows[i]));
    })");
  run("brood export a --format c > model.c && cc -Wall -Werror main.c -lm");
  CHECK(numbers_in(run("./a.out")) == expected);

  if (!can_import("numpy")) return;
  write("main.py", R"(import csv, model
print(*model.predict(list(csv.reader(open("new.csv")))[1:]), sep="\n"))");
  CHECK(numbers_in(run("brood export a --format python > model.py && python3 main.py")) ==
        expected);
}

TEST_CASE_METHOD(RawTable, "A classifier's exports prepare a row as training did", "[tools]") {
  tabulate();
  run("brood run classify --data t.csv --target heavy --ignore y --generations 2 --out a");
  std::vector<std::string> lines = lines_of(run("brood predict a --data new.csv --probabilities"));
  REQUIRE(lines.size() == 4);
  CHECK(lines[0] == "no,yes");
  const auto check_scores = [&](const std::string& command) {
    const std::vector<double> shares =
        numbers_in(run(command + " | awk '{ print 1/(1 + exp($2 - $1)) }'"));
    REQUIRE(shares.size() == 3);
    for (std::size_t row = 0; row < 3; ++row)
      CHECK(agree(shares[row], std::stod(lines[row + 1]), 1e-4));
  };

  if (!can_run("cc")) return;
  write("main.c", R"(#include "network.c"
    #include <math.h>
    #include <stdio.h>
    int main(void) {
      const double rows[3][3] = {{10, brood_category(1, "MALE"), brood_days(2021, 1, 11)},
                                 {10, brood_category(1, "female"), brood_days(2021, 1, 21) + 0.5},
                                 {NAN, brood_category(1, "chick"), brood_days(2020, 12, 31)}};
      float outputs[BROOD_OUTPUTS];
      for (int i = 0; i < 3; ++i) {
        brood_network_double(rows[i], outputs);
        printf("%.9g %.9g\n", outputs[0], outputs[1]);
        fprintf(stderr, "%.17g %.17g %.17g\n", rows[i][0], rows[i][1], rows[i][2]);
      }
    })");
  check_scores("brood export a > network.c && cc -Wall -Werror main.c && ./a.out 2> a.in");

  if (!can_import("onnx, onnxruntime")) return;
  run("brood export a --format onnx --output a.onnx");
  check_scores("python3 \"$BROOD_SOURCE_DIR/tests/judges/onnx_outputs.py\" a && cat a.out");
}

TEST_CASE_METHOD(RawTable, "A function of an indicator is shown as a line", "[cli]") {
  write("t.csv", "x,y\nno,2\nno,2\nyes,3\nyes,3\nno,2\nyes,3\n");
  const std::string front =
      json(fit(R"(--formulas 'cos([x = "no"]); exp([x = "no"])')"))["front"].dump();
  CHECK_THAT(front, mentions("[x = ") && !mentions("cos") && !mentions("exp"));
}

TEST_CASE_METHOD(RawTable, "Every spelling of the dates gives the same run", "[cli]") {
  tabulate();
  const std::string expected = digest(fit("--ignore heavy"));
  tabulate(GENERATE("{2}/{1}/{0}", "{1:02}/{2:02}/21", "{2}.{1}.{0}", "{3} {2}, {0}", "{2}-{3}-21",
                    "{0}/{1}/{2} 0:00", "{0}-{1:02}-{2:02}T02:00:00+02:00"));
  CHECK(digest(fit("--ignore heavy")) == expected);
}

TEST_CASE_METHOD(RawTable, "Gaps are filled from the training rows alone", "[cli]") {
  column([](int row) { return row == 0 ? "" : std::to_string(row * row); });
  CHECK_THAT(notes(), mentions("filled with 400,"));
  CHECK(notes("--holdout 0.8 --split-seed 1") != notes("--holdout 0.8 --split-seed 2"));
}

TEST_CASE_METHOD(RawTable, "A slip among numbers or dates is refused with its cell", "[cli]") {
  const std::string command =
      GENERATE(fit(), "brood run classify --data t.csv --target y --generations 1 ");
  column([](int row) { return row == 7 ? "1O.5" : std::to_string(row * 3); });
  check_refused(command, "t.csv:9");
  check_refused(command, "'1O.5'");
  run(command + "--ignore x");

  column([](int row) { return fmt::format("{} kg", row); });
  check_refused(command, "move its unit to the header");

  column([](int row) { return fmt::format("2021-02-{:02}", row == 3 ? 30 : row % 20 + 1); });
  check_refused(command, "'2021-02-30'");

  column([](int row) { return fmt::format("{}/{}/2021", row % 12 + 1, row % 5 + 1); });
  check_refused(command, "day and month could be swapped");
  run(command + "--date-order dmy");

  column([](int row) { return row == 20 ? "1/13/2021" : "13/1/2021"; });
  check_refused(command, "another order");
}

TEST_CASE_METHOD(RawTable, "Options overrule what a column looks like", "[cli]") {
  column([](int row) { return std::to_string(row % 3); });
  CHECK_THAT(notes("--categorical x"), mentions("an indicator for '0', '1', '2'"));
  check_refused(fit("--categorical x --numeric x"), "in both");

  column([](int row) { return std::to_string(row); });
  run("sed -i 1s/x/ID/ t.csv");
  CHECK_THAT(notes(), mentions("it numbers the rows"));
  CHECK_THAT(notes("--numeric id"), !mentions("left out"));

  column([](int row) { return std::array{"1", "2", "3 or more"}.at(row % 3); });
  CHECK_THAT(notes(), mentions("an indicator for '1', '2', '3 or more'"));
}

}  // namespace
}  // namespace brood::test

#include <array>
#include <cmath>
#include <map>

#include <brood/detail/q_table.hpp>
#include <brood/detail/trajectories.hpp>
#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

#include "problems/src/monte_carlo/grid_map.hpp"
#include "problems/src/monte_carlo/trainer.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using namespace detail;

std::filesystem::path grid_file(const std::string& name) {
  return source_folder() / "tests/data/grids" / name;
}

/// The rows of a CSV file without quotes, each by the names in its header.
std::vector<std::map<std::string, std::string>> rows_of(const std::string& name) {
  const std::string text = read_file(grid_file(name));
  const auto lines = split(text, "\n");
  const auto names = split(lines.front(), ",");
  std::vector<std::map<std::string, std::string>> all(lines.size() - 1);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto cells = split(lines[i + 1], ",");
    for (std::size_t k = 0; k < cells.size(); ++k) all[i].emplace(names[k], cells[k]);
  }
  return all;
}

Verdict verdict_of(const Search& search) {
  return search.problem().assess(*search.champion(), {{search.seed()}});
}

std::vector<float> table_of(const Search& search) {
  return download(search.population().context(),
                  search.population().state<float>(TableTrainer::kValues).flat());
}

TEST_CASE("A map's optimum is what Gymnasium's rules give", "[problems]") {
  const auto grids = rows_of("values.csv");
  CHECK(grids.size() == 10);
  for (const auto& grid : grids) {
    CAPTURE(grid.at("map"), grid.at("slippery"));
    Search search(cpu(), registry(), "monte-carlo",
                  {{"map", grid_file(grid.at("map") + ".map").string()},
                   {"slippery", grid.at("slippery")},
                   {"agents", "100"},
                   {"rounds", "1"}});
    search.run(generations(1));
    const auto figures = verdict_of(search).figures;
    CHECK(std::abs(figures.at("optimal_value") / std::stod(grid.at("start_value")) - 1) < 1e-7);
    CHECK(figures.at("policy_value") <= figures.at("optimal_value") + 1e-7);
  }
}

TEST_CASE("The table tends to each action's true value, in Gymnasium's numbering",
          "[problems][device][large]") {
  const auto [name, file] = GENERATE(table<std::string, std::string>(
      {{"FrozenLake-v1", "FrozenLake-4x4.csv"}, {"CliffWalking-v1", "CliffWalking.csv"}}));
  Search search(device(), registry(), "monte-carlo",
                {{"env", name},
                 {"slippery", "false"},
                 {"agents", "2000"},
                 {"rounds", "1"},
                 {"recency", "8"}});
  search.run(generations(150));
  const std::vector<float> values = table_of(search);
  for (const auto& state : rows_of(file)) {
    for (std::size_t action = 0; action < 4 && (state.at("cell") == "F" || state.at("cell") == "S");
         ++action) {
      CAPTURE(name, state.at("state"), action);
      const double truth = std::stod(state.at(fmt::format("q{}", action)));
      CHECK(std::abs(values[std::stoul(state.at("state")) * 4 + action] - truth) <=
            0.002 * std::abs(truth));
    }
  }
}

TEST_CASE("Sharing in rounds gives the same table on every device", "[problems][device]") {
  const Settings settings = GENERATE(values<Settings>(
      {{{"env", "FrozenLake8x8-v1"}, {"agents", "777"}, {"rounds", "2"}, {"population", "2"}},
       {{"env", "CliffWalking-v1"},
        {"agents", "1"},
        {"rounds", "9"},
        {"visits", "every"},
        {"exploring-starts", "false"}},
       {{"env", "GridMaze-v0"},
        {"maze-size", "101"},
        {"max-steps", "30"},
        {"agents", "500"},
        {"rounds", "1"}}}));
  Context one_thread("cpu", 1);
  Search reference(one_thread, registry(), "monte-carlo", settings);
  Search search(device(), registry(), "monte-carlo", settings);
  reference.run(generations(3));
  search.run(generations(3));
  CHECK(table_of(search) == table_of(reference));
  CHECK(search.problem().counters().totals == reference.problem().counters().totals);
  CHECK(search.problem().counters().totals.at("returns") > 0);
}

TEST_CASE("A generation that is cut short leaves no trace", "[problems]") {
  const Settings settings{{"agents", "50"}, {"rounds", "4"}, {"population", "2"}};
  Search whole(cpu(), registry(), "monte-carlo", settings);
  whole.run(generations(2));

  Search cut(cpu(), registry(), "monte-carlo", settings);
  for (std::uint64_t generation = 1; generation <= 2; ++generation) {
    std::array<std::uint8_t, 2> scored{};
    int looks = 0;
    CHECK_THROWS_AS(cut.problem().evaluate_rest(cut.ask(), {cut.seed(), generation},
                                                {scored, [&] { return ++looks == 6; }}),
                    Interrupted);
    // Only the first offers a champion.
    CHECK(scored[0] == (generation == 1 ? 1 : 0));
    cut.run(generations(generation));
  }
  CHECK(table_of(cut) == table_of(whole));
  CHECK(cut.problem().counters().totals == whole.problem().counters().totals);
}

TEST_CASE("A verdict that is due rests on what is known", "[problems]") {
  const auto hurried = [](const std::string& problem, const Settings& settings) {
    Search search(cpu(), registry(), problem, settings);
    search.run(generations(1));
    const Verdict verdict = search.problem().assess(
        *search.champion(), {.step = {search.seed()}, .out_of_time = [] { return true; }});
    CHECK_FALSE(verdict.solved);
    return verdict.evidence;
  };
  std::string map;
  for (int row = 0; row < 316; ++row) map += std::string(316, 'F') + '\n';
  map.front() = 'S';
  map[map.size() - 2] = 'G';
  const Sandbox sandbox;
  CHECK_THAT(hurried("monte-carlo", {{"env", "FrozenLake-v1"},
                                     {"map", sandbox.write("m", map).string()},
                                     {"agents", "9"},
                                     {"rounds", "1"}}),
             mentions("time ran out before all exact values were known"));
  CHECK_THAT(hurried("monte-carlo", {{"agents", "9"}, {"rounds", "1"}}),
             mentions("the optimum 0.542"));
  CHECK_THAT(
      hurried("control",
              {{"env", "MountainCar-v0"}, {"population", "4"}, {"validation-episodes", "1e7"}}),
      mentions("over 256 fresh episodes before time ran out"));
  CHECK_THAT(hurried("bitwise", {{"size", "10"}, {"population", "4"}}),
             mentions("4096 cases before time ran out"));
}

// The largest is far past the 2,048 launches that CUDA lets be pending unless it is told more.
TEST_CASE("No experience is lost without rounds", "[problems][device][nested]") {
  const std::string sharing = GENERATE("async", "nested-async");
  const std::string agents = GENERATE("1", "33", "40000");
  // Random agents walk the same way whatever the table holds.
  const auto search_with = [&agents](const std::string& mode) {
    auto search = std::make_unique<Search>(device(), registry(), "monte-carlo",
                                           Settings{{"sharing", mode},
                                                    {"agents", agents},
                                                    {"rounds", "3"},
                                                    {"epsilon", "1"},
                                                    {"recency", "0"},
                                                    {"max-steps", "1000"}});
    search->run(generations(1));
    return search;
  };
  const auto shared = search_with(sharing);
  const auto reference = search_with("sync");
  CHECK(shared->problem().counters().totals.at("returns") ==
        reference->problem().counters().totals.at("returns"));
  const std::vector<float> values = table_of(*shared);
  const std::vector<float> expected = table_of(*reference);
  for (std::size_t i = 0; i < values.size(); ++i) CHECK(std::abs(values[i] - expected[i]) < 1e-6);
}

TEST_CASE("A trail gives the return of each first visit, or of every one", "[problems]") {
  const auto [words, shared] =
      GENERATE(table<std::uint32_t, bool>({{0, false}, {4, false}, {1, true}}));
  std::vector<Visit> visits(4);
  std::vector<std::uint32_t> marks(words);
  const Trajectories trajectories{visits.data(), marks.data(), 1, 4, words, shared};
  // 5 and 37 have the same bit where marks are shared.
  const std::array<Visit, 4> made{{{5, 1}, {37, 2}, {5, 4}, {70, 8}}};
  for (std::uint32_t step = 0; step < 4; ++step)
    CHECK(trajectories.add(0, step, made.at(step)) == (step != 2 || words == 0));
  std::vector<std::pair<std::uint32_t, float>> returns;
  trajectories.unwind(0, 4, 16, 0.5F, [&](auto /*step*/, std::uint32_t entry, float value) {
    returns.emplace_back(entry, value);
  });
  decltype(returns) expected{{70, 16}, {5, 12}, {37, 8}, {5, 5}};
  if (words > 0) expected.erase(expected.begin() + 1);
  CHECK(returns == expected);
  CHECK(marks == std::vector<std::uint32_t>(words));
}

TEST_CASE("A sum of returns keeps small and negative ones", "[problems]") {
  ReturnSum sum{};
  for (const float value : {-1234.5F, 0x1p-50F, 1234.25F, 0.25F}) sum.add(ReturnSum::of(value));
  CHECK(sum.count == 4);
  CHECK(sum.total() == 0x1p-50);
}

TEST_CASE("A faulty map is refused with the place", "[problems]") {
  CHECK_REFUSED("m:2: column 3: this row has 2 cells, and the first has 3",
                parse_map("SFF\nFG", "m"));
  CHECK_REFUSED("m:3: column 4: 'é' is not S", parse_map("SF\n\n  Fé\nFG", "m"));
  CHECK_REFUSED("m: the map has no start", parse_map("FG", "m"));
  CHECK_REFUSED("m: the map has no goal", parse_map("SF", "m"));
  CHECK_REFUSED("m: the map is empty", parse_map(" \n", "m"));
  CHECK_REFUSED(
      "m:1: column 1: no path leads from this start to a goal, such as the one at line 2, column 2",
      parse_map("SH\n#G", "m"));
  CHECK_REFUSED("m:2: column 1: a map with cliffs", parse_map("SCG\nHFF", "m"));
  CHECK_REFUSED("m:1: column 1025: a map has at most 1024",
                parse_map("SG" + std::string(1023, 'F'), "m"));
  CHECK(parse_map("SW\r\nFG\r\n", "m").cells == parse_map("S#\nFG", "m").cells);
}

TEST_CASE("A generated maze joins all its cells, and has no loop", "[problems]") {
  const int side = GENERATE(3, 15, 101);
  const GridMap maze = generate_maze(side, Rng(1));
  const int rooms = (side + 1) * (side + 1) / 4;
  CHECK(std::ssize(maze.cells) - std::ranges::count(maze.cells, Cell::wall) == 2 * rooms - 1);
  CHECK(std::ssize(maze.nonterminal) == 2 * rooms - 2);
}

}  // namespace
}  // namespace brood::test

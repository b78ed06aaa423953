#include <algorithm>
#include <limits>
#include <numeric>

#include <brood/evaluators/boolean.hpp>
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using Counts = std::vector<std::size_t>;

constexpr std::size_t kPicks = 6007;
constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();

/// Individuals to choose from.
struct Field {
  std::vector<double> fitness;
  Direction direction = Direction::maximize;
  /// If not given, each fails one case for every individual that beats it.
  std::vector<std::uint32_t> misses{};
  std::vector<std::uint32_t> sizes{};
  double parsimony = 0;
  bool in_cohorts = false;
};

std::vector<std::uint32_t> misses_by_rank(const Field& field) {
  std::vector<std::uint32_t> misses;
  for (const double own : field.fitness) {
    const auto better = std::ranges::count_if(field.fitness, [&](double other) {
      return field.direction == Direction::maximize ? other > own : other < own;
    });
    misses.push_back(better >= 32 ? ~0U : (1U << better) - 1);
  }
  return misses;
}

/// How often each individual is picked.
Counts count_picks(const std::string& selection_name, const Field& field,
                   const Settings& settings = {}, std::uint64_t seed = 1,
                   Context& context = device()) {
  Programs leaves = boolean_programs(1);
  leaves.max_size = 1;
  const Task task{.space = leaves,
                  .objectives = {field.direction},
                  .miss_words = 1,
                  .scores_cohorts = field.in_cohorts};
  Assembly assembly(context, registry(), settings);
  std::string name = selection_name;
  auto& selection = assembly.make<Selection>(name);
  Layout layout = task.layout();
  selection.request(task, layout);

  Population population(context, layout, field.fitness.size());
  copy(context, population.fitness().flat(), field.fitness);
  if (!field.sizes.empty()) copy(context, population.sizes(), field.sizes);
  if (layout.miss_words > 0) {
    copy(context, population.misses().flat(),
         field.misses.empty() ? misses_by_rank(field) : field.misses);
  }
  std::vector<double> merits;
  for (std::size_t i = 0; i < population.size(); ++i) {
    const double size = field.sizes.empty() ? 0 : field.sizes[i];
    merits.push_back(layout.ordering.merit({&field.fitness[i], 1}, 0, field.parsimony * size));
  }
  const Buffer<double> merit(context, merits);

  // A pick that is never written stays out of range.
  Buffer<std::uint32_t> picks(context, std::vector(kPicks, ~0U));
  selection.reserve(population);
  selection.select(population, merit.span(), picks.span(), Streams(seed));
  Counts counts(population.size());
  for (const std::uint32_t pick : picks.download()) ++counts.at(pick);
  return counts;
}

void check_chances(const Counts& counts, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  CAPTURE(counts, weights);
  for (std::size_t i = 0; i < counts.size(); ++i)
    CHECK(plausible(counts[i], kPicks, weights.at(i) / total));
}

std::string any_selection() { return GENERATE(from_range(names_of("selection"))); }

TEST_CASE("Selection favours the better, whatever the sign and direction", "[operators][device]") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::string name = any_selection();
  for (const std::vector<double>& ascending :
       std::vector<std::vector<double>>{{1, 100},
                                        {-3, -2, -1},
                                        {-1, 0, 1},
                                        {1e9, 1e9 + 1},
                                        {-1e308, 1e308},
                                        {-kInfinity, 0, kInfinity}}) {
    CAPTURE(name, ascending);
    const Counts maximized = count_picks(name, {ascending, Direction::maximize});
    CHECK(std::ranges::is_sorted(maximized));
    CHECK(maximized.back() > 2 * maximized.front());
    const Counts minimized = count_picks(name, {ascending, Direction::minimize});
    CHECK(std::ranges::is_sorted(minimized, std::greater()));
    CHECK(minimized.front() > 2 * minimized.back());
  }
}

TEST_CASE("Selection treats ties alike", "[operators][device]") {
  const std::string name = any_selection();
  INFO(name);
  check_chances(count_picks(name, {{0, -0.0, 0}}), {1, 1, 1});
  check_chances(count_picks(name, {{kNoScore, kNoScore, kNoScore}}), {1, 1, 1});
  check_chances(count_picks(name, {{7}}), {1});
  const Counts counts = count_picks(name, {{5, 1, 5, 5, 1}});
  const std::size_t best = counts[0] + counts[2] + counts[3];
  for (const std::size_t i : {0, 2, 3}) CHECK(plausible(counts[i], best, 1.0 / 3));
}

TEST_CASE("Selection ranks NaN last", "[operators][device]") {
  const std::string name = any_selection();
  const Direction direction = GENERATE(Direction::maximize, Direction::minimize);
  const Counts counts = count_picks(name, {{-4, kNoScore, 3, 8}, direction});
  CAPTURE(name, counts);
  CHECK(counts[1] == std::ranges::min(counts));
  CHECK(counts[1] < kPicks / 10);
}

TEST_CASE("Selection picks the same on every device", "[operators][device]") {
  const std::string name = any_selection();
  Rng rng(1);
  Field field{};
  for (int i = 0; i < 301; ++i) {
    field.fitness.push_back(rng.chance(0.1) ? kNoScore : rng.below(40) * 0.1 - 2);
    field.misses.push_back(rng.bits());
  }
  Context one_thread("cpu", 1);
  INFO(name);
  CHECK(count_picks(name, field) == count_picks(name, field, {}, 1, one_thread));
}

TEST_CASE("Each selection by merit gives the chances that define it", "[operators][device]") {
  const Field field{{2, 4, 1, 3}};
  check_chances(count_picks("tournament", field, {{"tournament-size", "3"}}),
                {8 - 1, 64 - 27, 1, 27 - 8});
  check_chances(count_picks("truncation", field, {{"truncation-share", "0.5"}}), {0, 1, 0, 1});
  check_chances(count_picks("rank", field, {{"rank-pressure", "1"}}), {1, 1, 1, 1});
  check_chances(count_picks("rank", field, {{"rank-pressure", "2"}}), {3, 7, 1, 5});
  // The lead over the worst, plus the whole range shared among all.
  check_chances(count_picks("roulette", field), {1.75, 3.75, 0.75, 2.75});
}

TEST_CASE("A tournament meets the individuals that its stream draws", "[operators][device]") {
  // Among so many, some draws are rejected for their bias.
  constexpr std::uint32_t kCount = 3'000'000;
  using Setting = std::pair<std::uint32_t, const char*>;
  const auto [size, simd] = GENERATE(Setting{1, "avx512"}, Setting{4, "baseline"},
                                     Setting{7, "avx2"}, Setting{29, "avx512"});
  Field field{.fitness = std::vector<double>(kCount)};
  Rng values(size);
  for (double& fitness : field.fitness) fitness = values.below(20);
  Counts wanted(kCount);
  for (std::size_t pick = 0; pick < kPicks; ++pick) {
    Rng rng = Streams(1)[pick];
    std::uint32_t winner = rng.below(kCount);
    for (std::uint32_t k = 1; k < size; ++k) {
      const std::uint32_t rival = rng.below(kCount);
      if (field.fitness[rival] > field.fitness[winner]) winner = rival;
    }
    ++wanted[winner];
  }
  const SimdLimit limit(simd);
  CHECK((count_picks("tournament", field, {{"tournament-size", std::to_string(size)}}) == wanted));
}

TEST_CASE("A tournament in cohorts compares only within one", "[operators][device]") {
  const Field field{.fitness = {1, 3, 2, 90, 70, 80, 0}, .in_cohorts = true};
  check_chances(count_picks("tournament", field, {{"tournament-size", "3"}}),
                {0, 3, 0, 3, 0, 0, 1});
}

TEST_CASE("Parsimony counts against size in either direction", "[operators][device]") {
  const Direction direction = GENERATE(Direction::maximize, Direction::minimize);
  const Field field{
      .fitness = {1, 2, 3}, .direction = direction, .sizes = {9, 1, 9}, .parsimony = 0.5};
  check_chances(count_picks("truncation", field, {{"truncation-share", "0"}}), {0, 1, 0});
}

/// Filters by every order of the cases, and shares each order out among its survivors.
std::vector<double> lexicase_chances(const std::vector<std::uint32_t>& misses,
                                     std::vector<int> cases) {
  std::vector<double> chances(misses.size());
  do {
    std::vector<std::size_t> survivors(misses.size());
    std::iota(survivors.begin(), survivors.end(), 0);
    for (const int next : cases) {
      const auto fails = [&](std::size_t i) { return (misses[i] >> next & 1U) != 0; };
      if (!std::ranges::all_of(survivors, fails)) std::erase_if(survivors, fails);
    }
    for (const std::size_t i : survivors) chances[i] += 1.0 / static_cast<double>(survivors.size());
  } while (std::ranges::next_permutation(cases).found);
  return chances;
}

TEST_CASE("Lexicase gives the chances of its definition", "[operators][device]") {
  const std::vector<int> cases{0, 7, 8, 20, 31};
  Rng rng(GENERATE(1, 2, 3, 4));
  Field field{.fitness = std::vector<double>(8), .misses = std::vector<std::uint32_t>(8)};
  for (std::uint32_t& misses : field.misses) {
    for (const int next : cases) misses |= rng.chance(0.6) ? 1U << next : 0;
  }
  field.misses.back() = field.misses.front();
  check_chances(count_picks("lexicase", field, {{"lexicase-cases", "32"}, {"lexicase-pool", "0"}}),
                lexicase_chances(field.misses, cases));
}

TEST_CASE("Down-sampled lexicase uses a few cases, and others the next time",
          "[operators][device]") {
  Field specialists{std::vector<double>(32)};
  for (std::uint32_t i = 0; i < 32; ++i) specialists.misses.push_back(~(1U << i));
  const auto winners = [&](std::uint64_t seed) {
    Counts counts = count_picks("lexicase", specialists,
                                {{"lexicase-cases", "4"}, {"lexicase-pool", "0"}}, seed);
    for (std::size_t& count : counts) count = std::min<std::size_t>(count, 1);
    return counts;
  };
  CHECK(std::ranges::count(winners(1), 1U) == 4);
  CHECK(winners(1) != winners(2));
}

}  // namespace
}  // namespace brood::test

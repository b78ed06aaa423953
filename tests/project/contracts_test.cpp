#include <algorithm>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

constexpr std::string_view kBrokenTypes = R"(
#include <brood/environment.hpp>
#include <brood/vectors.hpp>
struct NoSpace {};
struct NoFitness { brood::Reals space() const; float fitness(std::span<const int>) const; };
struct Owning { std::vector<int> data; brood::Bits space() const; int fitness(brood::BitView) const; };
struct Unnamed {};
struct Idle { using Space = brood::Bits; };
struct Stateless { static constexpr int kActions = 2; int max_steps; };
struct Blind : Stateless { using State = int; State reset(brood::Rng&) const; brood::Transition step(State&, int) const; };
struct Still : Stateless { using State = int; State reset(brood::Rng&) const; std::array<float, 1> observe(State) const; };
struct Scalar : Still { brood::Transition step(State&, float) const; };
struct Copying : Still { brood::Transition step(State, int) const; };
void add(brood::Registry& registry) {
  registry.problem<NoSpace>("a");
  registry.problem<NoFitness>("b");
  registry.problem<Owning>("c");
  registry.mutation<Unnamed>("d");
  registry.mutation<Idle>("e");
  registry.crossover<Idle>("f");
  registry.initialization<Idle>("g");
  registry.selection<Idle>("h");
  registry.strategy<Idle>("i");
  registry.environment<Idle>("j");
  registry.environment<Stateless>("k");
  registry.environment<Blind>("l");
  registry.environment<Still>("m");
  registry.environment<Scalar>("n");
  registry.environment<Copying>("o");
}
)";

TEST_CASE_METHOD(Sandbox,
                 "A type that misses its contract gets one error, which says what is missing",
                 "[tools]") {
  if (!can_run("c++")) return;
  write("broken.cpp", kBrokenTypes);
  const Outcome outcome =
      attempt(R"(here=$PWD; cd "$BROOD_SOURCE_DIR" && c++ -std=c++20 -fsyntax-only )"
              R"(-Iframework/include -Ievaluators/include -Iproblems/include "$here/broken.cpp")");
  const std::vector<std::string> missing{
      "needs 'space() const'", "fitness(genome) const", "trivially copyable",
      "must name its genomes", "void mutate(",          "void cross(",
      "void initialize(",      "select(brood::Rng&",    "derive from brood::Strategy",
      "'int max_steps'",       "State reset(",          "observe(const",
      "Transition step(",      "Transition step(",      "Transition step("};
  std::vector<std::string> errors = lines_of(outcome.err);
  std::erase_if(errors,
                [](const std::string& line) { return line.find("error") == std::string::npos; });
  INFO(outcome.err);
  REQUIRE(errors.size() == missing.size());
  for (const std::string& text : missing) {
    CHECK(std::ranges::count_if(errors, [&](const auto& line) {
            return line.find(text) != std::string::npos;
          }) == std::ranges::count(missing, text));
  }
}

}  // namespace
}  // namespace brood::test

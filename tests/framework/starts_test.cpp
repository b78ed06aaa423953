// Warm starts, restarts with another population, and what follows a proof.
#include <algorithm>

#include <brood/vectors.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

std::vector<std::byte> bytes_of(const Population& population) {
  return download(population.context(), population.genomes<std::byte>()[0]);
}

TEST_CASE("Every space and strategy takes a warm start", "[framework][device]") {
  Settings method = GENERATE(from_range(methods(true)));
  const std::string genome =
      GENERATE("programs", "bits", "integers", "reals", "permutations", "networks");
  method.try_emplace("genome", genome);
  CAPTURE(describe(method));
  Search earlier(device(), registry(), "toy",
                 configured({{"genome", method.at("genome")}, {"seed", "9"}}));
  earlier.run(generations(1));

  Task task = earlier.task();
  task.start_from(bytes_of(*earlier.champion()));
  Search search(device(), registry(), task, configured(method));
  CHECK(bytes_of(search.ask()) == task.starts.front());
}

TEST_CASE("A warm start is the mean of a distribution, and must fit", "[framework][device]") {
  Task task{.space = Reals{2, -100, 100}};
  task.start_from(std::vector{70.0, -30.0});
  Search search(device(), registry(), task, {{"strategy", "sep-cma-es"}, {"sigma", "1e-4"}});
  const std::vector<double> genes = download(device(), search.ask().genomes<double>().flat());
  for (std::size_t i = 0; i < genes.size(); ++i)
    CHECK(std::abs(genes[i] - (i % 2 == 0 ? 70 : -30)) < 0.2);

  CHECK_REFUSED("doubles for Reals", task.start_from(std::vector<std::int64_t>{1, 2}));
  Task bits{.space = Bits{4}};
  bits.start_from(std::vector{true, false, true, true});
  Search of_bits(device(), registry(), bits);
  CHECK(download(device(), of_bits.ask().genomes<std::uint32_t>()[0]).front() == 0b1101);

  task.start_from(std::vector{0.0, 101.0});
  CHECK_REFUSED("start 2", Search(device(), registry(), task));
  task.starts.assign(9, task.starts.front());
  CHECK_REFUSED("at least 9",
                Search(device(), registry(), task, {{"strategy", "ga"}, {"population", "8"}}));
}

/// Draws each generation afresh: 40, 400 and then 10 individuals.
class Restarting final : public Strategy {
 public:
  void setup(Context& context, const Task& task, Assembly& assembly) override {
    std::string name;
    initialization_ = &assembly.make<Initialization>(name, task.space);
    initialization_->setup(task.space);
    population_ = Population(context, task.layout(), demand(1));
  }
  [[nodiscard]] std::size_t demand(std::uint64_t generation) const override {
    return std::array<std::size_t, 3>{40, 400, 10}.at(generation - 1);
  }
  void ask(Step step) override {
    resize(demand(step.generation));
    initialization_->initialize(population_, step.streams("restart"));
  }
  void tell(Step /*step*/) override {}
  Population& candidates() override { return population_; }
  [[nodiscard]] const Population& population() const override { return population_; }
  void save(Archive& archive) const override { population_.save(archive, "population"); }
  void load(const Archive& archive) override {
    resize(Population::saved_size(archive, "population"));
    population_.load(archive, "population");
  }

 private:
  void resize(std::size_t size) {
    population_ = Population(population_.context(), population_.layout(), size);
  }

  Initialization* initialization_ = nullptr;
  Population population_;
};

TEST_CASE_METHOD(Sandbox, "A strategy may restart with another population", "[framework][device]") {
  Registry own = registry();
  own.strategy<Restarting>("restarting");
  const std::string problem = GENERATE("multiplexer", "regression", "control", "rastrigin");
  CAPTURE(problem);
  const Settings settings =
      configured({{"strategy", "restarting"},
                  {"target", "y"},
                  {"data", write("t.csv", "x,y\n1,2\n2,7\n3,1\n4,9\n").string()}});
  Search whole(device(), own, problem, settings);
  whole.run(generations(3), [&](const Progress& progress) {
    const std::vector<Quality> all = whole.population().qualities();
    CHECK(progress.latest.quality.merit == std::ranges::max(all, {}, &Quality::merit).merit);
  });
  CHECK(whole.progress().evaluations == 450);

  Search first(device(), own, problem, settings);
  first.run(generations(2));
  Archive checkpoint;
  first.save(checkpoint);
  Search second(device(), own, problem, settings);
  second.load(checkpoint);
  second.run(generations(3));
  CHECK(second.population().digest() == whole.population().digest());
}

TEST_CASE("A proved champion gives way only to a smaller one with a proof", "[framework][device]") {
  // With so small a sample, many wrong programs look perfect.
  Search search(device(), registry(), "multiplexer",
                {{"bits", "6"},
                 {"sample", GENERATE("32", "64")},
                 {"population", "512"},
                 {"parsimony", "0.0005"}});
  REQUIRE(search.run({.generations = 500}) == StopReason::solved);
  const std::uint32_t first = search.progress().quality.size;
  std::uint32_t latest = first;
  search.run(generations(search.progress().generation + 60), [&](const Progress& progress) {
    CHECK(progress.quality.size <= latest);
    latest = progress.quality.size;
    CHECK(search.problem().assess(*search.champion(), {.step = {}, .afresh = true}).solved);
  });
  CHECK(latest < first);
}

}  // namespace
}  // namespace brood::test

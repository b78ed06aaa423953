// The Boolean evaluator against a recursive interpreter, on random bits.
#include <cstdlib>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"
#include "support/tables.hpp"

namespace brood::test {
namespace {

struct Batch {
  Programs space;
  std::uint32_t cases = 33;
  std::vector<Genome> programs{};
  /// Programs to a table; 0 for one table.
  std::size_t cohort = 0;

  Batch& add_random(std::size_t count) {
    Rng rng(programs.size(), cases);
    while (count-- > 0) programs.push_back(random_program(space, rng));
    return *this;
  }
  [[nodiscard]] std::size_t table_of(std::size_t program) const {
    return cohort == 0 ? 0 : program / cohort;
  }
};

/// Every bit is random, padding included, except that nothing past the last case matters.
std::vector<std::uint32_t> random_words(BooleanCases shape) {
  Rng rng(shape.count);
  std::vector<std::uint32_t> words(shape.words());
  for (std::uint32_t& word : words) word = rng.bits();
  shape.data = words.data();
  for (std::size_t table = 0; table < shape.tables; ++table) {
    for (std::uint32_t output = 0; output < shape.outputs; ++output) {
      const auto care = shape.table(table).care(output);
      for (std::size_t bit = shape.count; bit < care.size() * 32; ++bit)
        care[bit / 32] &= ~(1U << bit % 32);
    }
  }
  return words;
}

struct Scores {
  std::vector<std::uint32_t> errors;
  std::vector<std::uint32_t> misses;
  std::uint64_t executed = 0;
};

Scores reference_scores(const Batch& batch, const BooleanCases& cases) {
  const Programs& space = batch.space;
  const HostCases host(device(), cases);
  const std::size_t count = batch.programs.size();
  Scores scores{std::vector<std::uint32_t>(count),
                std::vector<std::uint32_t>(count * space.outputs * cases.used_words())};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::uint32_t index = 0; index < cases.count; ++index) {
      const Bools outputs =
          run_program(space, batch.programs[i], host.inputs(batch.table_of(i), index));
      for (std::uint32_t output = 0; output < space.outputs; ++output) {
        if (host.label(batch.table_of(i), index, output) != (outputs[output] ? '0' : '1')) continue;
        ++scores.errors[i];
        scores.misses[(i * space.outputs + output) * cases.used_words() + index / 32] |=
            1U << index % 32;
      }
    }
    for (std::uint32_t branch = space.adfs; branch < space.branches(); ++branch) {
      scores.executed += cost_of(space, batch.programs[i], branch);
    }
  }
  return scores;
}

void check_scores(BooleanEvaluator& evaluator, const Genome& genes, const BooleanCases& cases,
                  std::size_t cohort, const Scores& expected) {
  const Buffer<Node> genomes(device(), genes);
  // What an earlier batch left behind must not show.
  Buffer<std::uint32_t> errors(device(), std::vector(expected.errors.size(), ~0U));
  Buffer<std::uint32_t> misses(device(), std::vector(expected.misses.size(), ~0U));
  const std::uint64_t executed = evaluator.executed_nodes();

  evaluator.evaluate(genomes.span(), cases, {errors.span()}, cohort);
  CHECK(errors.download() == expected.errors);
  evaluator.evaluate(genomes.span(), cases, {errors.span(), misses.span()}, cohort);
  CHECK(errors.download() == expected.errors);
  CHECK((misses.download() == expected.misses));
  CHECK(evaluator.executed_nodes() - executed == 2 * expected.executed);
}

void check_scores(const Batch& batch, BooleanEvaluator& evaluator) {
  const Programs& space = batch.space;
  CAPTURE(space.inputs, space.outputs, space.adfs, space.adf_arguments, batch.cases, batch.cohort);
  BooleanCases cases{nullptr, space.inputs, space.outputs, batch.cases,
                     batch.table_of(batch.programs.size() - 1) + 1};
  Buffer<std::uint32_t> words(device(), random_words(cases));
  cases.data = words.span().data();
  const Scores expected = reference_scores(batch, cases);

  Genome genes;
  for (const Genome& program : batch.programs)
    genes.insert(genes.end(), program.begin(), program.end());
  check_scores(evaluator, genes, cases, batch.cohort, expected);

  // A GPU takes wider rows for a batch that gives every processor work.
  constexpr std::size_t kEnough = 200;
  if (!device().on_gpu() || batch.cohort != 0 || batch.programs.size() >= kEnough) return;
  const std::size_t copies = detail::ceil_div(kEnough, batch.programs.size());
  const auto repeated = [copies](const auto& items) {
    auto all = items;
    for (std::size_t k = 1; k < copies; ++k) all.insert(all.end(), items.begin(), items.end());
    return all;
  };
  check_scores(evaluator, repeated(genes), cases, 0,
               {repeated(expected.errors), repeated(expected.misses), copies * expected.executed});
}

void check_scores(const Batch& batch) {
  BooleanEvaluator evaluator(device(), batch.space, batch.programs.size());
  check_scores(batch, evaluator);
}

/// Few cases and many take different paths through an interpreter.
std::uint32_t few_or_many_cases() { return GENERATE(70U, 4200U); }

TEST_CASE("Each function alone scores as the reference does", "[evaluators][device]") {
  const std::string function = GENERATE(from_range(gates::names()));
  INFO(function);
  Programs space = boolean_programs(5, 1, {function});
  space.max_size = 31;
  check_scores(Batch{space}.add_random(40));
}

TEST_CASE("No case is lost or counted twice", "[evaluators][device]") {
  const std::uint32_t cases = GENERATE(1U, 31U, 32U, 33U, 512U, 513U, 1025U, 2048U, 2049U, 4096U,
                                       4097U, 8192U, 8193U, 20'011U);
  check_scores(Batch{full_space(11, 2), cases}.add_random(7));
}

TEST_CASE("Programs may have from 1 to 4,096 inputs", "[evaluators][device]") {
  const std::uint32_t inputs = GENERATE(1U, 2U, 37U, 135U, 264U, 1024U, 4096U);
  check_scores(Batch{full_space(inputs), few_or_many_cases()}.add_random(3));
}

TEST_CASE("Programs may have many outputs, which share ADFs", "[evaluators][device]") {
  Programs space = full_space(9, GENERATE(3U, 33U, 1024U));
  space.max_size = 9;
  space.adfs = GENERATE(0U, 2U);
  check_scores(Batch{space}.add_random(3));
}

TEST_CASE("ADFs of any number of arguments call each other", "[evaluators][device]") {
  Programs space = GENERATE(false, true) ? full_space(7) : boolean_programs(7);
  space.max_size = 40;
  space.max_adf_size = 15;
  space.adfs = GENERATE(1U, 4U, 16U);
  space.adf_arguments = GENERATE(range(1U, 7U));
  check_scores(Batch{space}.add_random(30));
  check_scores(Batch{space, 4200}.add_random(2));
}

TEST_CASE("Calls nest through all 16 ADFs, and spare their caller's values",
          "[evaluators][device]") {
  Programs space = full_space(3);
  space.adfs = Programs::kMaxAdfs;
  std::vector<Tree> branches{join(gates::kNor, {argument(0), argument(1)})};
  for (std::uint32_t adf = 0; adf < space.adfs; ++adf) {
    const auto leaf = adf + 1 < space.adfs ? argument : input;
    const Tree call = join(Node::call(adf, 2), {leaf(1), join(gates::kXor, {leaf(0), leaf(1)})});
    branches.push_back(join(gates::kXor, {call, join(gates::kNand, {leaf(0), leaf(1)})}));
  }
  check_scores({space, few_or_many_cases(), {assemble(space, branches)}});
}

/// A tree of xor, in which every node has a say.
Tree full_tree(std::uint32_t depth, std::uint32_t inputs, Rng& rng) {
  if (depth == 0) return input(rng.below(inputs));
  const Tree left = full_tree(depth - 1, inputs, rng);
  return join(gates::kXor, {left, full_tree(depth - 1, inputs, rng)});
}

TEST_CASE("A tree may have 16,383 nodes, or the most that a genome holds", "[evaluators][device]") {
  const std::uint32_t depth = GENERATE(13U, 15U);
  Programs space = full_space(1024);
  space.max_size = (2U << depth) - 1;
  Rng rng(1);
  check_scores(
      Batch{space, 70, {assemble(space, {full_tree(depth, space.inputs, rng)})}}.add_random(2));
}

/// The deepest tree that continues in operand `place`. Every other operand needs a temporary.
Tree comb(Node function, std::uint32_t place, Tree (*leaf)(std::uint32_t), std::uint32_t leaves) {
  Rng rng(place);
  const auto tooth = [&] {
    const std::uint32_t first = rng.below(leaves);
    return join(gates::kNand, {leaf(first), leaf((first + 1) % leaves)});
  };
  Tree tree = tooth();
  for (std::uint32_t depth = 1; depth < Programs::kMaxDepth; ++depth) {
    std::vector<Tree> operands(function.arity());
    for (std::uint32_t k = 0; k < function.arity(); ++k) operands[k] = k == place ? tree : tooth();
    tree = join(function, operands);
  }
  return tree;
}

TEST_CASE("A tree of depth 64 may lean either way", "[evaluators][device]") {
  const Node function = GENERATE(gates::kXor, gates::kIf);
  Programs space = boolean_programs(20, 1, {"nand", gates::names()[function.index()]});
  space.max_size = 511;
  space.max_depth = Programs::kMaxDepth;
  Batch batch{space, few_or_many_cases()};
  for (std::uint32_t place = 0; place < function.arity(); ++place) {
    batch.programs.push_back(assemble(space, {comb(function, place, input, space.inputs)}));
  }
  check_scores(batch.add_random(2));
}

TEST_CASE("A tree of depth 64 may hold five arguments at every level", "[evaluators][device]") {
  Programs space = full_space(20);
  space.adfs = 2;
  space.adf_arguments = Programs::kMaxArguments;
  space.max_size = space.max_adf_size = 1023;
  Tree parity = argument(0);
  for (std::uint32_t k = 1; k < space.adf_arguments; ++k)
    parity = join(gates::kXor, {parity, argument(k)});

  const Node call = Node::call(0, space.adf_arguments);
  Batch batch{space, few_or_many_cases()};
  for (const std::uint32_t place : {0U, 5U}) {
    const Tree deep_adf = comb(call, place, argument, space.adf_arguments);
    Tree result = comb(call, place, input, space.inputs);
    // The deepest call goes to the deep ADF, so both hold all their temporaries at once.
    *std::ranges::find(result.rbegin(), result.rend(), call) = Node::call(1, space.adf_arguments);
    batch.programs.push_back(assemble(space, {parity, deep_adf, result}));
  }
  check_scores(batch);
}

TEST_CASE("A tree may be a chain of one-operand functions", "[evaluators][device]") {
  Programs space = boolean_programs(2, 1, {"not"});
  space.adfs = 1;
  space.adf_arguments = 1;
  space.max_depth = Programs::kMaxDepth;
  space.max_size = space.max_adf_size = space.max_depth + 1;
  Tree adf(space.max_depth - 1, gates::kNot);
  adf.push_back(Node::argument(0));
  Tree result(space.max_depth, Node::call(0, 1));
  result.push_back(Node::input(1));
  check_scores({space, 33, std::vector(17, assemble(space, {adf, result}))});
}

TEST_CASE("Each cohort is scored on its own table, the last one too", "[evaluators][device]") {
  const std::size_t cohort = GENERATE(1, 4, 7, 17, 50);
  check_scores(
      Batch{.space = full_space(37, 2), .cases = few_or_many_cases(), .cohort = cohort}.add_random(
          37));
}

TEST_CASE("An evaluator takes batches of any size, whatever it was made for",
          "[evaluators][device]") {
  const Programs space = full_space(6);
  const std::size_t cohort = GENERATE(0, 3, 16);
  BooleanEvaluator evaluator(device(), space, 5);
  for (const std::size_t count : {5, 203, 1}) {
    check_scores(Batch{.space = space, .cohort = cohort}.add_random(count), evaluator);
  }
}

TEST_CASE("A batch that fills the device scores as the reference does",
          "[evaluators][device][large]") {
  Programs space = full_space(6);
  space.max_size = 15;
  space.adfs = 1;
  check_scores(Batch{.space = space, .cohort = GENERATE(0U, 7U)}.add_random(50'021));
}

TEST_CASE("Every instruction set scores as the reference does", "[evaluators]") {
  const char* level = GENERATE("baseline", "avx2", "avx512");
  INFO(level);
  const SimdLimit limit(level);
  Programs space = full_space(11, 2);
  space.adfs = 2;
  check_scores(Batch{space, few_or_many_cases()}.add_random(20));
}

TEST_CASE("An evaluator refuses what it cannot score", "[evaluators]") {
  const Programs space = boolean_programs(3);
  BooleanEvaluator evaluator(cpu(), space, 1);
  const Genome two(2 * space.genes());
  std::vector<std::uint32_t> errors(2);
  CHECK_REFUSED("one genome for each", evaluator.evaluate({}, {nullptr, 3, 1, 8}, {errors}));
  CHECK_REFUSED("differ", evaluator.evaluate(two, {nullptr, 4, 1, 8}, {errors}));
  CHECK_REFUSED("fewer tables", evaluator.evaluate(two, {nullptr, 3, 1, 8}, {errors}, 1));
  CHECK_REFUSED("misses", evaluator.evaluate(two, {nullptr, 3, 1, 64}, {errors, errors}));
  CHECK_REFUSED("'xnor'", boolean_programs(3, 1, {"xnor"}));
  CHECK_REFUSED("4096", boolean_programs(4097));
  const SimdLimit limit("mmx");
  CHECK_REFUSED("BROOD_SIMD", BooleanEvaluator(cpu(), space, 1));
}

}  // namespace
}  // namespace brood::test

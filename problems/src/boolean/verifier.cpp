#include "verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "expand_cover.hpp"
#include "listed_cases.hpp"
#include "sat.hpp"
#include "to_netlist.hpp"

namespace brood::detail {
namespace {

constexpr std::uint32_t kMaxExhaustiveInputs = 24;
constexpr std::uint32_t kLogCasesAtOnce = 17;
/// Tests of a cube that take a CPU about a second. So much work is always done.
constexpr double kQuickWork = 5e7;

BooleanEvaluator evaluator_for(Context& context, const Programs& space) {
  return {context, space, 1};
}
CircuitEvaluator evaluator_for(Context& context, const Circuits& space) { return {context, space}; }

std::vector<Signal> add_genome(Netlist& netlist, const Programs& space,
                               std::span<const Node> genome) {
  return add_program(netlist, space, genome);
}
std::vector<Signal> add_genome(Netlist& netlist, const Circuits& space,
                               std::span<const Circuits::Gene> genome) {
  return netlist.add(space.decode(genome));
}

constexpr double kNodesPerTest = 100;

/// What running a genome on so many cases may cost, in tests of a cube.
double program_work(const Programs& space, std::uint32_t cases) {
  const double nodes = space.adfs > 0 ? space.max_cost : space.max_size;
  return nodes / kNodesPerTest * space.outputs * ceil_div(cases, 32U);
}
double program_work(const Circuits& space, std::uint32_t cases) {
  return space.max_gates / kNodesPerTest * ceil_div(cases, 32U);
}

/// Adds the set bits of rows of `stride` words to `bits`, and the columns with any to `cases`.
void add_counts(std::span<const std::uint32_t> words, std::size_t stride, std::uint64_t& bits,
                std::uint64_t& cases) {
  std::vector<std::uint32_t> any(stride);
  for (std::size_t i = 0; i < words.size(); ++i) {
    bits += std::popcount(words[i]);
    any[i % stride] |= words[i];
  }
  for (const std::uint32_t word : any) cases += std::popcount(word);
}

std::vector<std::uint32_t> cares_of(Context& context, const BooleanCases& cases) {
  return download(context,
                  std::span(cases.care(0).data(), std::size_t{cases.outputs} * cases.row_words()));
}

bool has_a_bit(std::uint32_t word) { return word != 0; }

}  // namespace

bool can_try_every_case(const Cover& table) {
  return table.input_count() <= kMaxExhaustiveInputs ||
         !listed_cases(table, 1U << kLogCasesAtOnce).empty();
}

template <class Space>
Verifier<Space>::Verifier(Context& context, const Space& space, const Cover& table,
                          const Sampler& sampler)
    : context_(&context),
      space_(space),
      table_(&table),
      sampler_(&sampler),
      evaluator_(evaluator_for(context, space)),
      cases_(context, space.inputs, space.outputs, 1U << std::min(space.inputs, kLogCasesAtOnce)),
      count_(context, 1),
      misses_(context, std::size_t{space.outputs} * cases_.view().used_words()) {
  if (space.inputs > kLogCasesAtOnce) listed_ = listed_cases(table, cases_.view().count);
}

template <class Space>
std::size_t Verifier<Space>::batches() const {
  if (!listed_.empty()) return listed_.size();
  return space_.inputs > kMaxExhaustiveInputs ? 0 : (1U << space_.inputs) / cases_.view().count;
}

template <class Space>
std::string Verifier<Space>::method() const {
  if (!listed_.empty()) return "proved right on every case that the table lists, by trying each";
  return fmt::format("proved right on all 2^{} inputs, {}", space_.inputs,
                     batches() > 0 ? "by trying each" : "by CaDiCaL");
}

template <class Space>
void Verifier<Space>::load_batch(std::size_t batch) {
  const BooleanCases& cases = cases_.view();
  if (listed_.empty()) {
    const std::uint32_t first = static_cast<std::uint32_t>(batch) * cases.count;
    enumerate_cases(*context_, cases, first);
    const std::vector<std::uint32_t> labels = expand_labels(*table_, first, cases);
    copy(*context_, std::span(cases.target(0).data(), labels.size()), labels);
  } else {
    copy(*context_, std::span(cases.data, cases.words()),
         std::span<const std::uint32_t>(listed_[batch].cases().data, cases.words()));
  }
}

template <class Space>
std::vector<std::uint32_t> Verifier<Space>::misses(Genome genome, const BooleanCases& cases) {
  const std::span bits = misses_.span().first(std::size_t{cases.outputs} * cases.used_words());
  evaluator_.evaluate(genome, cases, {count_.span(), bits});
  return count_.download().front() == 0 ? std::vector<std::uint32_t>() : download(*context_, bits);
}

template <class Space>
std::optional<Case> Verifier<Space>::refute(Genome genome, const ShouldStop& stop) {
  return batches() > 0 ? refute_by_trying(genome, stop) : refute_by_solver(genome, stop);
}

template <class Space>
std::optional<Case> Verifier<Space>::refute_by_trying(Genome genome, const ShouldStop& stop) {
  const BooleanCases& cases = cases_.view();
  for (std::size_t batch = 0; batch < batches(); ++batch) {
    if (batch > 0 && stop && stop()) throw Interrupted();
    load_batch(batch);
    const std::vector<std::uint32_t> missed = misses(genome, cases);
    if (missed.empty()) continue;
    const auto wrong = std::ranges::find_if(missed, has_a_bit);
    const auto word = static_cast<std::size_t>(wrong - missed.begin()) % cases.used_words();
    const std::vector<std::uint32_t> inputs =
        download(*context_, std::span(cases.data, std::size_t{cases.inputs} * cases.row_words()));
    Case refuting;
    for (std::size_t at = word; at < inputs.size(); at += cases.row_words())
      refuting.push_back((inputs[at] >> std::countr_zero(*wrong) & 1U) != 0);
    return refuting;
  }
  return std::nullopt;
}

template <class Space>
std::optional<Case> Verifier<Space>::refute_by_solver(Genome genome, const ShouldStop& stop) {
  Netlist netlist(space_.inputs);
  const std::vector<Signal> outputs = add_genome(netlist, space_, download(*context_, genome));
  Signal wrong = Netlist::kFalse;
  for (std::uint32_t output = 0; output < space_.outputs; ++output) {
    const auto [target, care] = add_output(netlist, *table_, output, stop);
    wrong = netlist.either(wrong, netlist.both(care, netlist.differ(outputs[output], target)));
  }
  const Answer answer = satisfy(netlist, wrong, {.stop = [&stop] { return stop && stop(); }});
  if (!answer.decided) throw Interrupted();
  return answer.example;
}

template <class Space>
void Verifier<Space>::tally(Genome genome, const BooleanCases& cases, ErrorCounts& counts) {
  add_counts(misses(genome, cases), cases.used_words(), counts.wrong_bits, counts.wrong_cases);
  add_counts(cares_of(*context_, cases), cases.row_words(), counts.bits, counts.cases);
}

template <class Space>
ErrorCounts Verifier<Space>::count(Genome genome, Streams streams, const ShouldStop& hurry) {
  const BooleanCases& cases = cases_.view();
  if (batches() == 0) return estimate(genome, streams, hurry);
  const double work = program_work(space_, cases.count) +
                      (listed_.empty() ? expansion_work(*table_, cases.count) : 0);
  ErrorCounts counts{.basis = ErrorCounts::Basis::every_case};
  for (std::size_t left = batches(); left > 0; --left) {
    // With one batch left, finishing the exact count is as quick as taking a sample.
    if (left > 1 && work * static_cast<double>(left) > kQuickWork && hurry && hurry())
      return estimate(genome, streams, hurry);
    load_batch(left - 1);
    tally(genome, cases, counts);
  }
  return counts;
}

template <class Space>
ErrorCounts Verifier<Space>::estimate(Genome genome, Streams streams, const ShouldStop& hurry) {
  const auto work_on = [&](std::uint32_t cases) {
    const auto cube_tests = static_cast<double>(sampler_->labeller().cube_tests());
    return program_work(space_, cases) + cube_tests * ceil_div(cases, 32U);
  };
  // A large table gets its sample in parts, so that it can end soon.
  constexpr std::uint32_t kMin = 256;
  std::uint32_t count = cases_.view().count;
  while (count > kMin && work_on(count) > kQuickWork) count /= 2;
  const CaseTables part(*context_, space_.inputs, space_.outputs, count);
  ErrorCounts counts;
  for (std::uint32_t index = 0; index < cases_.view().count / count; ++index) {
    if (index > 0 && hurry && hurry()) break;
    sampler_->draw(part.view(), streams, index);
    tally(genome, part.view(), counts);
  }
  return counts;
}

template <class Space>
void Verifier<Space>::settle(ErrorCounts& counts, Genome genome, const ShouldStop& stop) {
  if (counts.basis != ErrorCounts::Basis::sample || counts.wrong_cases > 0) return;
  try {
    counts.basis =
        refute(genome, stop) ? ErrorCounts::Basis::counterexample : ErrorCounts::Basis::proof;
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): it stays unproved
  }
}

template <class Space>
Verdict Verifier<Space>::verdict(const ErrorCounts& counts, bool held_out) const {
  return {.fitness = counts.accuracy(),
          .held_out = held_out,
          .solved = counts.solved(),
          .evidence = counts.solved() ? method() : counts.shortfall()};
}

template <class Space>
void Verifier<Space>::require_a_case(const std::string& table) {
  if (any_case_matters()) return;
  throw InputError(table + " makes no output 0 or 1 on any case, so there is nothing to get right");
}

template <class Space>
bool Verifier<Space>::any_case_matters() {
  constexpr std::uint32_t kGlance = 256;
  const CaseTables glance(*context_, space_.inputs, space_.outputs, kGlance);
  sampler_->draw(glance.view(), Step{}.streams("glance"));
  if (std::ranges::any_of(cares_of(*context_, glance.view()), has_a_bit)) return true;
  for (std::uint32_t output = 0; output < space_.outputs; ++output) {
    Netlist netlist(space_.inputs);
    const Signal care = add_output(netlist, *table_, output).care;
    if (satisfy(netlist, care, {}).example) return true;
  }
  return false;
}

template <class Space>
Verdict score_on_table(Context& context, const Space& space,
                       std::span<const typename Space::Gene> genome, const Ports& ports,
                       const Source& data, Step step, std::vector<std::string>& notes) {
  Cover table = read_truth_table(data);
  notes.insert(notes.end(), table.notes.begin(), table.notes.end());
  ports.align(table, data.path().string());
  const Sampler sampler(context, table);
  Verifier verifier(context, space, table, sampler);
  verifier.require_a_case(data.path().string());

  const Buffer<typename Space::Gene> placed(context, genome);
  const ShouldStop never = [] { return false; };
  ErrorCounts counts = verifier.count(placed.span(), step.streams("validation"), never);
  verifier.settle(counts, placed.span(), never);
  return verifier.verdict(counts, true);
}

template class Verifier<Programs>;
template class Verifier<Circuits>;
template Verdict score_on_table(Context&, const Programs&, std::span<const Node>, const Ports&,
                                const Source&, Step, std::vector<std::string>&);
template Verdict score_on_table(Context&, const Circuits&, std::span<const Circuits::Gene>,
                                const Ports&, const Source&, Step, std::vector<std::string>&);

}  // namespace brood::detail

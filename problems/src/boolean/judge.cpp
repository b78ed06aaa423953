#include "judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "netlist.hpp"
#include "sat.hpp"

namespace brood::detail {
namespace {

/// Up to here, trying every case takes a fraction of a second even on a CPU.
constexpr std::uint32_t kMostExhaustiveInputs = 24;
constexpr std::uint32_t kLogCasesAtOnce = 17;

}  // namespace

Judge::Judge(Context& context, const Programs& space, const TruthTable& table,
             const Sampler& sampler)
    : context_(&context),
      space_(space),
      table_(&table),
      sampler_(&sampler),
      evaluator_(context, space, 1),
      cases_(context, space.inputs, space.outputs, 1U << std::min(space.inputs, kLogCasesAtOnce)),
      count_(context, 1),
      misses_(context, std::size_t{space.outputs} * cases_.view().used_words()) {}

bool Judge::exhaustive() const { return space_.inputs <= kMostExhaustiveInputs; }

std::string Judge::method() const {
  return fmt::format("proved right on all 2^{} inputs, {}", space_.inputs,
                     exhaustive() ? "by trying each" : "by CaDiCaL");
}

template <class Visit>
void Judge::sweep(Visit visit) {
  for (std::uint32_t first = 0; first < 1U << space_.inputs; first += cases_.view().count) {
    enumerate_cases(*context_, cases_.view(), first);
    sampler_->labeller().label(cases_.view());
    if (visit(first)) return;
  }
}

std::uint32_t Judge::count_errors(std::span<const Node> genome) {
  evaluator_.evaluate(genome, cases_.view(), {count_.span(), misses_.span()});
  return count_.download().front();
}

std::optional<Case> Judge::refute(std::span<const Node> genome, const ShouldStop& stop) {
  return exhaustive() ? refute_by_trying(genome, stop) : refute_by_solver(genome, stop);
}

std::optional<Case> Judge::refute_by_trying(std::span<const Node> genome, const ShouldStop& stop) {
  std::optional<Case> refuting;
  sweep([&](std::uint32_t first) {
    if (first > 0 && stop && stop()) throw Interrupted();
    if (count_errors(genome) == 0) return false;
    const std::vector<std::uint32_t> misses = misses_.download();
    const auto wrong = std::ranges::find_if(misses, [](std::uint32_t word) { return word != 0; });
    const auto word =
        static_cast<std::size_t>(wrong - misses.begin()) % (misses.size() / space_.outputs);
    const std::size_t number = first + word * 32 + std::countr_zero(*wrong);
    refuting.emplace();
    for (std::uint32_t input = 0; input < space_.inputs; ++input) {
      refuting->push_back((number >> input & 1U) != 0);
    }
    return true;
  });
  return refuting;
}

std::optional<Case> Judge::refute_by_solver(std::span<const Node> genome, const ShouldStop& stop) {
  Netlist netlist(space_.inputs);
  const std::vector<Signal> outputs = netlist.add_program(space_, download(*context_, genome));
  Signal wrong = Netlist::kFalse;
  for (std::uint32_t output = 0; output < space_.outputs; ++output) {
    const auto [target, care] = netlist.add_output(*table_, output);
    wrong = netlist.either(wrong, netlist.both(care, netlist.differ(outputs[output], target)));
  }
  const Answer answer = satisfy(netlist, wrong, {.stop = stop});
  if (!answer.decided) throw Interrupted();
  return answer.example;
}

double Judge::score(std::span<const Node> genome, Streams streams, bool on_all_cases) {
  std::uint32_t errors = 0;
  std::uint32_t cared = 0;
  const auto tally = [&](std::uint32_t /*first*/) {
    errors += count_errors(genome);
    count_cared(*context_, cases_.view(), count_.span());
    cared += count_.download().front();
    return false;
  };
  if (on_all_cases) {
    sweep(tally);
  } else {
    sampler_->draw(cases_.view(), streams);
    tally(0);
  }
  return accuracy(errors, cared);
}

}  // namespace brood::detail

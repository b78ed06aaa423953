#include "prover.hpp"

#include <fmt/format.h>

#include "equivalence.hpp"

namespace brood::detail {

Prover::Prover(Context& context, const Circuits& space, const Specification& specification)
    : context_(&context), space_(space), specification_(&specification) {
  if (!specification.table) {
    latest_ = specification.given;
    return;
  }
  sampler_ = Sampler(context, *specification.table);
  verifier_.emplace(context, space, *specification.table, sampler_);
  verifier_->require_a_case("the table");
}

void Prover::check_given(const std::string& file) {
  if (!specification_->table || !specification_->given) return;
  const Netlist& given = *specification_->given;
  const Cover& table = *specification_->table;
  const Circuits space{space_.inputs, space_.outputs, given.size(), true};
  const Buffer<Circuits::Gene> genome(*context_, space.encode(given));
  Verifier verifier(*context_, space, table, sampler_);
  const std::optional<Case> wrong = verifier.tries_every_case()
                                        ? verifier.refute(genome.span(), {})
                                        : find_miss(given, table, false).example;
  if (!wrong) return;
  std::string digits;
  for (const bool value : *wrong) digits += value ? '1' : '0';
  throw InputError(fmt::format("{} does not compute the table: it is wrong where the inputs are {}",
                               file, digits));
}

bool Prover::proves(std::span<const Circuits::Gene> genome, const ShouldStop& stop) {
  if (verifier_ && verifier_->tries_every_case()) return !verifier_->refute(genome, stop);
  constexpr int kConflicts = 100'000;
  Netlist circuit = space_.decode(download(*context_, genome));
  const std::optional<Cover>& table = specification_->table;
  const bool hasty = stop != nullptr;
  const bool right =
      (latest_ && proved_equivalent(*latest_, circuit, {hasty ? kConflicts : -1, stop})) ||
      (table && find_miss(circuit, *table, hasty, stop).impossible());
  if (right) latest_ = std::move(circuit);
  return right;
}

std::string Prover::method() const {
  return verifier_ ? verifier_->method()
                   : fmt::format("proved right on all 2^{} inputs, by CaDiCaL", space_.inputs);
}

void Prover::draw(const BooleanCases& cases) const {
  const Streams streams = Step{}.streams("sample");
  const std::optional<Netlist>& own = specification_->given;
  if (verifier_ || !own) return sampler_.draw(cases, streams);
  const Netlist& given = *own;
  BooleanTable table(cases.inputs, cases.outputs, cases.count);
  const BooleanCases drawn = table.cases();
  std::vector<std::uint64_t> inputs(cases.inputs);
  for (std::uint32_t word = 0; word < cases.used_words(); ++word) {
    Rng rng = streams[word];
    for (std::uint32_t i = 0; i < cases.inputs; ++i) inputs[i] = drawn.input(i)[word] = rng.bits();
    const std::vector<std::uint64_t> values = given.simulate(inputs);
    for (std::uint32_t i = 0; i < cases.outputs; ++i) {
      drawn.target(i)[word] = static_cast<std::uint32_t>(value_of(given.outputs[i], values));
      drawn.care(i)[word] = bits_before(cases.count, word);
    }
  }
  copy(*context_, std::span(cases.data, cases.words()), std::span(drawn.data, drawn.words()));
}

}  // namespace brood::detail

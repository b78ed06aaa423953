#include "annealer.hpp"

#include <algorithm>
#include <cmath>

#include <brood/launch.hpp>

namespace brood::detail {

Annealer::Annealer(Context& context, Rows<const std::uint32_t> cases, std::uint32_t inputs,
                   bool xors, Cooling cooling)
    : context_(&context), cooling_(cooling) {
  constexpr std::size_t kChunk = 2 * WalkCases::kChunkWords;
  const std::size_t width = ceil_div(cases.width, kChunk) * kChunk;
  // Repeating cases to fill the last chunk changes no function.
  std::vector<std::uint32_t> padded(cases.count * width);
  for (std::size_t i = 0; i < padded.size(); ++i)
    padded[i] = cases[i / width][i % width % cases.width];
  const bool all_matter = std::ranges::all_of(std::span(padded).subspan(inputs * width),
                                              [](std::uint32_t word) { return word == ~0U; });
  table_ = Buffer<std::uint64_t>(context, padded.size() / 2);
  copy(context, std::as_writable_bytes(table_.span()), std::as_bytes(std::span(padded)));
  const std::uint64_t* first = table_.span().data();
  cases_ = {first, all_matter ? nullptr : first + inputs * width / 2,
            static_cast<std::uint32_t>(width / 2), xors};
#ifdef BROOD_HAS_CUDA
  if (context.on_gpu()) runner_ = make_gpu_walks(context);
#endif
  if (!runner_) runner_ = make_cpu_walks(context);
}

std::vector<std::uint32_t> Annealer::sizes(Rows<const Circuits::Gene> genomes) {
  if (sizes_.size() < genomes.count) sizes_ = Buffer<std::uint32_t>(*context_, genomes.count);
  const std::span found = sizes_.span().first(genomes.count);
  for_each(*context_, found.size(), [=] BROOD_HD(std::size_t i) { found[i] = genomes[i][0]; });
  return download(*context_, found);
}

std::optional<Walk> Annealer::plan(std::uint32_t inputs, std::uint32_t outputs, std::uint32_t gates,
                                   std::uint32_t room, Rng& rng) const {
  // Heat adds gates. Room for more would take a circuit out of a GPU's shared memory sooner.
  constexpr std::uint32_t kMinGrowth = 16;
  Walk walk{.inputs = inputs,
            .outputs = outputs,
            .capacity = std::min(room, gates + kMinGrowth + std::min(gates / 4, 32 + gates / 12)),
            .seed = rng.bits()};
  if (walk.slots() > Walk::kMaxSlots) return std::nullopt;

  // A sweep takes each gate once. Past some 150 gates of 12 inputs a walk gets fewer, and so takes
  // no longer: the individuals of a generation wait for each other. Many walks gain more from
  // frequent selection than from slow cooling, so they are shorter still.
  constexpr double kWorkOfASweep = 150.0 * 150 * 160;
  constexpr double kWordsOfOverhead = 96;
  constexpr double kMinMoves = 64;
  constexpr double kMaxHaste = 4;
  const double work =
      cooling_.sweeps * kWorkOfASweep / std::min(std::sqrt(cooling_.population), kMaxHaste);
  const double work_of_a_move = (inputs + gates) * (kWordsOfOverhead + cases_.words);
  const double moves = std::min(static_cast<double>(cooling_.sweeps) * gates,
                                std::max(work / work_of_a_move, kMinMoves));
  walk.moves = static_cast<std::uint32_t>(moves);
  // A short walk has no time to shed the gates that much heat adds.
  constexpr double kSweepsForFullHeat = 8;
  const double share = std::min(std::sqrt(moves / std::max(gates, 1U) / kSweepsForFullHeat), 1.0);
  walk.heat = static_cast<std::uint32_t>(cooling_.heat * share * ~0U);
  return walk;
}

void Annealer::run(std::span<const Walk> walks) {
  if (walks.empty()) return;
  runner_->run(walks, cases_);
  for (const Walk& walk : walks) moves_ += walk.moves;
}

}  // namespace brood::detail

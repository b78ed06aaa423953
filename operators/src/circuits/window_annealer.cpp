#include "window_annealer.hpp"

#include <algorithm>

#include "windows.hpp"

namespace brood::detail {
namespace {

/// Case c has the inputs that its number spells.
std::vector<std::uint32_t> counting_rows(std::uint32_t inputs) {
  const std::size_t cases = std::max(1U << inputs, 32U);
  std::vector<std::uint32_t> words(inputs * cases / 32);
  for (std::size_t bit = 0; bit < inputs * cases; ++bit)
    words[bit / 32] |= static_cast<std::uint32_t>(bit % cases >> bit / cases & 1U) << bit % 32;
  return words;
}

Annealer window_walks(Context& context, std::uint32_t inputs, bool xors, Cooling cooling) {
  const std::vector<std::uint32_t> words = counting_rows(inputs);
  // A window is small, and gains more from another cut than from a longer walk.
  constexpr std::uint32_t kFewer = 10;
  cooling.sweeps = ceil_div(cooling.sweeps, kFewer);
  return {context, rows(std::span(words), words.size() / inputs), inputs, xors, cooling};
}

}  // namespace

/// One circuit on its way.
struct WindowAnnealer::Job {
  struct Part {
    std::size_t window;
    Walk walk;
    /// Where its genes start in `words`. Its times follow them, if it has any.
    std::size_t start;
    bool is_late;

    [[nodiscard]] Circuits space(bool xors) const {
      return {walk.inputs, walk.outputs, walk.capacity, xors};
    }
  };

  std::vector<Circuits::Gene> genome;
  Netlist circuit{0};
  std::vector<Window> windows{};
  std::vector<Part> parts{};
  std::vector<std::uint32_t> words{};
  bool timed = false;
};

WindowAnnealer::WindowAnnealer(Context& context, const Circuits& space, std::uint32_t window_inputs,
                               Cooling cooling)
    : context_(&context),
      space_(space),
      window_inputs_(window_inputs),
      annealer_(window_walks(context, window_inputs, space.xors, cooling)) {}

void WindowAnnealer::prepare(Job& job, Rng rng) const {
  job.circuit = space_.decode(job.genome);
  job.windows = cut_windows(job.circuit, window_inputs_, rng);
  const std::vector<std::uint32_t> levels = job.circuit.levels();
  const std::uint32_t depth = job.circuit.depth();
  const auto bound = depth_bound(space_, rng, [&] { return depth; });
  job.timed = bound.has_value();
  // Stretching all levels alike shares out the slack, or the lateness, among the windows.
  const auto due = [&](std::uint32_t wire) {
    return static_cast<std::uint32_t>(std::uint64_t{levels[wire]} * bound.value_or(0) / depth);
  };

  // A large circuit has a share of its windows walk, so that a generation stays short.
  constexpr double kMaxGates = 4000;
  const double share = kMaxGates / job.circuit.wires();
  for (std::size_t i = 0; i < job.windows.size(); ++i) {
    const Window& window = job.windows[i];
    if (!rng.chance(share)) continue;
    const auto walk =
        annealer_.plan(window.part.inputs(), static_cast<std::uint32_t>(window.roots.size()),
                       window.part.size(), Circuits::kMaxGates, rng);
    if (!walk) continue;
    const Job::Part& part = job.parts.emplace_back(
        Job::Part{i, *walk, job.words.size(), bound.value_or(depth) < depth});
    std::ranges::copy(part.space(space_.xors).encode(window.part), std::back_inserter(job.words));
    if (!job.timed) continue;
    std::ranges::transform(window.leaves, std::back_inserter(job.words), due);
    std::ranges::transform(window.roots, std::back_inserter(job.words), due);
  }
}

void WindowAnnealer::finish(Job& job) const {
  for (const Job::Part& part : job.parts) {
    const Circuits space = part.space(space_.xors);
    Netlist walked = space.decode(std::span(job.words).subspan(part.start, space.genes()));
    // Selection sees only the sum over many windows, so each must pay its own way.
    Netlist& kept = job.windows[part.window].part;
    if (part.is_late || walked.size() <= kept.size()) kept = std::move(walked);
  }
  const Netlist joined = join_windows(job.circuit, job.windows, space_.xors);
  if (joined.size() <= space_.max_gates) job.genome = space_.encode(joined);
}

void WindowAnnealer::anneal(Rows<Circuits::Gene> genomes, std::span<const std::uint32_t> chosen,
                            Streams streams) {
  std::vector<Job> jobs;
  for (const std::uint32_t i : chosen) jobs.push_back({download(*context_, genomes[i])});
  Engine::parallel_for(*context_, jobs.size(), 1, [&](std::size_t i, std::size_t end) {
    for (; i < end; ++i) prepare(jobs[i], streams[chosen[i]]);
  });

  std::vector<std::uint32_t> words;
  for (const Job& job : jobs) words.insert(words.end(), job.words.begin(), job.words.end());
  if (words.empty()) return;
  if (words_.size() < words.size()) words_ = Buffer<std::uint32_t>(*context_, 2 * words.size());
  const std::span placed = words_.span().first(words.size());
  copy(*context_, placed, words);
  std::vector<Walk> walks;
  for (std::uint32_t* first = placed.data(); const Job& job : jobs) {
    for (const Job::Part& part : job.parts) {
      Walk& walk = walks.emplace_back(part.walk);
      walk.genes = first + part.start;
      if (job.timed) walk.times = walk.genes + part.space(space_.xors).genes();
    }
    first += job.words.size();
  }
  annealer_.run(walks);

  copy(*context_, std::span(words), placed);
  for (std::size_t first = 0; Job & job : jobs) {
    std::ranges::copy(std::span(words).subspan(first, job.words.size()), job.words.begin());
    first += job.words.size();
  }
  Engine::parallel_for(*context_, jobs.size(), 1, [&](std::size_t i, std::size_t end) {
    for (; i < end; ++i) finish(jobs[i]);
  });
  for (std::size_t i = 0; i < jobs.size(); ++i) copy(*context_, genomes[chosen[i]], jobs[i].genome);
}

}  // namespace brood::detail

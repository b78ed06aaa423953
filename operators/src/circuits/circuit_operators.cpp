// The operators of circuits. Each makes right circuits from right ones.
#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include <brood/internal/row_copies.hpp>

#include "catalog.hpp"
#include "merge.hpp"
#include "window_annealer.hpp"

namespace brood::detail {
namespace circuits {

using Gene = Circuits::Gene;

template <class Kind>
class OnCircuits : public Kind {
 public:
  using Space = Circuits;

  void setup(const brood::Space& space) override { space_ = space.as<Circuits>(); }

 protected:
  Circuits space_;
};

/// The places of the flags, on the device, that are set.
std::vector<std::uint32_t> flagged(Context& context, std::span<const std::uint8_t> flags) {
  const std::vector<std::uint8_t> all = download(context, flags);
  std::vector<std::uint32_t> places;
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (all[i] != 0) places.push_back(i);
  }
  return places;
}

class Starts final : public OnCircuits<Initialization> {
 public:
  void setup(const brood::Space& space) override {
    OnCircuits::setup(space);
    require(space_.starts.count > 0, "a search of circuits needs a right one in Circuits::starts");
  }

  void initialize(Population& population, Streams streams) override {
    const auto count = static_cast<std::uint32_t>(space_.starts.count);
    for (std::size_t i = 0; i < population.size(); ++i) {
      Rng rng = streams[i];
      const std::uint32_t one = rng.below(count);
      copy(population.context(), population.genomes<Gene>()[i],
           space_.starts[std::min(one, rng.below(count))]);
    }
  }
};

class Merge final : public OnCircuits<Crossover> {
 public:
  void cross(Population& children, std::size_t first, const Matings& matings,
             Streams streams) override {
    Context& context = children.context();
    const std::size_t count = matings.mothers.size();
    RowCopies copies(context, count, {}, matings.mothers);
    copies.add(children.genomes<std::byte>().slice(first, count),
               matings.parents->genomes<std::byte>());
    copies.launch();
    const std::vector<std::uint32_t> fathers = download(context, matings.fathers);
    for (const std::uint32_t i : flagged(context, matings.crossed)) {
      const std::span genome = children.genomes<Gene>()[first + i];
      Rng rng = streams[i];
      const Netlist child = merge_circuits(
          space_, space_.decode(download(context, genome)),
          space_.decode(download(context, matings.parents->genomes<Gene>()[fathers[i]])), rng);
      if (child.size() <= space_.max_gates) copy(context, genome, space_.encode(child));
    }
  }
};

class Resubstitution final : public OnCircuits<Mutation> {
 public:
  void options(Options& options) override {
    options.add("heat", cooling_.heat, "the chance, as a walk starts, that a move may add a gate")
        .range(0, 1);
    options
        .add("sweeps", cooling_.sweeps,
             "a walk's moves for each gate; fewer where that would take long")
        .range(1, 10'000);
    options.add("window-inputs", window_inputs_, "the most inputs of a window").range(2, 16);
    options.add("window-share", window_share_, "of the walks that could take a whole circuit")
        .range(0, 1);
  }

  void mutate(Population& population, std::size_t first, std::span<const std::uint8_t> chosen,
              Streams streams) override {
    Context& context = population.context();
    const Rows<Gene> genomes = population.genomes<Gene>().slice(first, chosen.size());
    cooling_.population = static_cast<double>(chosen.size());
    std::vector<std::uint32_t> left = flagged(context, chosen);
    if (space_.cases.count > 0) left = walk_whole(context, genomes, left, streams);
    if (left.empty()) return;
    if (!windows_)
      windows_ = std::make_unique<WindowAnnealer>(context, space_, window_inputs_, cooling_);
    windows_->anneal(genomes, left, streams);
  }

  Counters counters() override {
    return {
        .work = {{"moves", (whole_ ? whole_->moves() : 0) + (windows_ ? windows_->moves() : 0)}}};
  }

 private:
  /// Returns those of `chosen` that are left to windows.
  std::vector<std::uint32_t> walk_whole(Context& context, Rows<Gene> genomes,
                                        std::span<const std::uint32_t> chosen, Streams streams) {
    if (!whole_)
      whole_ =
          std::make_unique<Annealer>(context, space_.cases, space_.inputs, space_.xors, cooling_);
    const std::vector<std::uint32_t> sizes = whole_->sizes(genomes);
    std::vector<std::uint32_t> left;
    std::vector<Walk> walks;
    for (const std::uint32_t i : chosen) {
      Rng rng = streams[i].part(0);
      auto walk = whole_->plan(space_.inputs, space_.outputs, sizes[i], space_.max_gates, rng);
      if (!walk || rng.chance(window_share_)) {
        left.push_back(i);
        continue;
      }
      walk->genes = genomes[i].data();
      const auto depth = [&] { return space_.decode(download(context, genomes[i])).depth(); };
      if (const auto bound = depth_bound(space_, rng, depth)) walk->times = times(context, *bound);
      walks.push_back(*walk);
    }
    whole_->run(walks);
    return left;
  }

  const std::uint32_t* times(Context& context, std::uint32_t depth) {
    Buffer<std::uint32_t>& kept = times_[depth];
    if (kept.size() == 0) {
      std::vector<std::uint32_t> levels(space_.inputs);
      levels.insert(levels.end(), space_.outputs, depth);
      kept = Buffer<std::uint32_t>(context, levels);
    }
    return kept.span().data();
  }

  Cooling cooling_;
  std::uint32_t window_inputs_ = 12;
  double window_share_ = 0;

  std::unique_ptr<Annealer> whole_;
  std::unique_ptr<WindowAnnealer> windows_;
  /// Walk::times for each bound on the depth.
  std::map<std::uint32_t, Buffer<std::uint32_t>> times_;
};

}  // namespace circuits

void register_circuit_operators(Registry& registry) {
  registry.initialization<circuits::Starts>("starts", "draws from the problem's right circuits");
  registry.crossover<circuits::Merge>("merge", "joins equal wires, and picks a cheap cover");
  registry.mutation<circuits::Resubstitution>(
      "resubstitution", "anneals: rebuilds gate after gate from others, where it matters");
}

}  // namespace brood::detail

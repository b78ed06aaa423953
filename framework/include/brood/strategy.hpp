#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/archive.hpp>
#include <brood/component.hpp>
#include <brood/limits.hpp>
#include <brood/population.hpp>
#include <brood/problem.hpp>
#include <brood/rng.hpp>

namespace brood {

/// A strategy's case for being the default.
struct Recommendation {
  /// What it suits, such as "10 variables and 1000 evaluations".
  std::string reason;
  /// For the options that the user leaves open.
  Settings settings{};
};

/// Proposes candidates and learns from their fitness. A strategy for one kind of genome names it,
/// as in `using Space = Reals`, and one for several objectives sets `kSeveralObjectives`.
class Strategy : public Component {
 public:
  static constexpr std::string_view kKind = "strategy";

  /// Where no strategy is named, the first that gives one is taken. It has its options.
  [[nodiscard]] virtual std::optional<Recommendation> recommend(const Task& /*task*/,
                                                                const Limits& /*limits*/) const {
    return std::nullopt;
  }
  /// Is told how many evaluations are left, if there is a limit: before setup() and each ask().
  virtual void allow(std::optional<std::uint64_t> /*evaluations*/) {}
  /// Allocates everything, and takes any operators from `assembly`.
  virtual void setup(Context& context, const Task& task, Assembly& assembly) = 0;

  /// Where ask() puts the candidates, and the problem their fitness. Their number may
  /// change at any ask(), as at a restart, and so may that of population().
  virtual Population& candidates() = 0;
  /// How many candidates ask() will give in a generation; the fewest, if it heeds allow().
  [[nodiscard]] virtual std::size_t demand(std::uint64_t /*generation*/) const {
    return population().size();
  }
  /// A signal can end the run here. What save() then keeps must lead to the same candidates again.
  virtual void ask(Step step) = 0;
  /// Follows the first ask() of a warm start. By default, copies of `starts` replace a sixteenth of
  /// the candidates, and at least one each.
  virtual void start_from(const Population& starts, Step step);
  /// After ask(): what the next generations will start with, whatever this one's fitness. Idle
  /// workers begin on them.
  virtual const Population* upcoming() { return nullptr; }
  virtual void tell(Step step) = 0;
  /// Whether further generations would gain nothing, which ends the run.
  [[nodiscard]] virtual bool converged() const { return false; }
  /// May do ask(next) at once, to keep a GPU busy, and returns whether it did. The run may yet end
  /// before `next`, so population() and save() must not be affected. `best`, on the device, holds
  /// the place of the best individual of population().
  virtual bool ask_ahead(Step /*next*/, std::span<const std::uint32_t> /*best*/) { return false; }

  /// The individuals that stand after tell(), with their fitness.
  [[nodiscard]] virtual const Population& population() const = 0;

  /// With several objectives, the answer: by default, those of population() that none dominates.
  [[nodiscard]] virtual Population front() const;
  /// The places of population(), best first. Migrants leave from the first and replace the last.
  [[nodiscard]] virtual std::vector<std::uint32_t> ranking() const;
  /// Is told that migrants have been written into population(). Throws InputError if they could
  /// have no effect.
  virtual void admitted() {}

  /// The state after tell(), for a checkpoint.
  virtual void save(Archive& archive) const = 0;
  virtual void load(const Archive& archive) = 0;
};

}  // namespace brood

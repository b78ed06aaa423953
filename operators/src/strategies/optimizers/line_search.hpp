#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "optimizer.hpp"

namespace brood::detail {

/// Tests whether the cost is a sum of terms of one coordinate each, and if so searches along all
/// coordinates at once. Each line alternates between parabolas through its dips and Swarzberg,
/// Seront and Bersini's STEP, which splits the stretch that most easily hides a better point
/// (Baudiš and Pošík, 2015).
class LineSearch final : public Optimizer {
 public:
  /// It gives up after that many `evaluations`.
  LineSearch(const Domain& domain, std::uint64_t evaluations);

  void start_from(std::span<const Trial> trials) override { base_ = trials.front(); }
  std::vector<Vector> ask(Rng& rng) override;
  void tell(std::span<const Trial> trials, Rng& rng) override;
  [[nodiscard]] bool converged() const override { return done_; }
  void serialize(const Serializer& state) override;

 private:
  /// For each point of a line, what it adds to the cost of the line's best.
  using Line = std::map<double, double>;

  [[nodiscard]] bool is_testing() const;
  std::vector<Vector> ask_test(Rng& rng) const;
  void tell_test(std::span<const Trial> trials);
  /// Nothing if the line is known in full.
  [[nodiscard]] std::optional<double> next_on(std::size_t axis) const;
  [[nodiscard]] std::optional<double> lowest_parabola(std::size_t axis) const;
  [[nodiscard]] std::optional<double> easiest_split(std::size_t axis) const;

  const Domain* domain_;
  std::uint64_t left_;
  std::size_t tests_ = 0;
  /// The point that the lines go through: the latest to be evaluated, and the best of each line.
  std::optional<Trial> base_;
  Vector best_;
  std::vector<Line> lines_;
  std::uint64_t round_ = 0;
  std::uint64_t last_gain_ = 0;
  bool done_ = false;
};

}  // namespace brood::detail

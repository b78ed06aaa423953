#pragma once

#include <string_view>

#include <brood/archive.hpp>
#include <brood/component.hpp>
#include <brood/population.hpp>
#include <brood/problem.hpp>
#include <brood/rng.hpp>

namespace brood {

class Assembly;

/// Proposes candidates and learns from their fitness.
class Strategy : public Component {
 public:
  static constexpr std::string_view kKind = "strategy";

  /// Allocates everything, and takes any operators from `assembly`.
  virtual void setup(Context& context, const Task& task, Assembly& assembly) = 0;

  /// Where ask() puts the candidates, and the problem their fitness.
  virtual Population& candidates() = 0;
  virtual void ask(Step step) = 0;
  virtual void tell(Step step) = 0;

  /// The individuals that stand after tell(), with their fitness.
  [[nodiscard]] virtual const Population& population() const = 0;

  /// The state after tell(), for a checkpoint.
  virtual void save(Archive& archive) const = 0;
  virtual void load(const Archive& archive) = 0;
};

}  // namespace brood

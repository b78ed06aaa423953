// control and dqn in an environment whose state they cannot see.
#include <brood/simulator.hpp>

#include <array>
#include <map>

#include <brood/problems.hpp>
#include <brood/run.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

/// Shows a sign seven times, and pays 1 for each action that is that sign.
class Signs final : public Simulator {
 public:
  Description describe() override {
    return {{-1}, {1}, /*actions=*/3, /*first_action=*/-1, {}, {}, /*threshold=*/7};
  }
  void reset(std::uint32_t copy, std::uint32_t seed, std::span<float> observation) override {
    signs_[copy] = 0x80U | seed % 0x80U;
    observation[0] = sign_of(copy);
  }
  void step(std::span<const std::uint32_t> copies, std::span<const Action> actions,
            Rows<float> observations, std::span<Outcome> outcomes) override {
    for (std::size_t k = 0; k < copies.size(); ++k) {
      const bool right = static_cast<float>(std::get<int>(actions[k])) == sign_of(copies[k]);
      outcomes[k] = {.reward = right ? 1.0 : 0.0, .truncated = (signs_.at(copies[k]) /= 2) == 1};
      observations[k][0] = sign_of(copies[k]);
    }
  }

 private:
  [[nodiscard]] float sign_of(std::uint32_t copy) const {
    return signs_.at(copy) % 2 == 0 ? -1 : 1;
  }

  /// Those still to come, below a leading 1.
  std::map<std::uint32_t, std::uint32_t> signs_;
};

TEST_CASE_METHOD(Sandbox, "A policy is learnt in a simulator, alike across a resume",
                 "[experiment]") {
  const std::string problem = GENERATE("control", "dqn");
  Registry registry = builtin_operators();
  register_problems(registry);
  register_simulator(registry, "signs", [] { return std::make_unique<Signs>(); });
  const auto options = [&](std::uint64_t generations, const char* folder) {
    return RunOptions{.out = *this / folder,
                      .if_exists = IfExists::resume,
                      .limits = {.generations = generations, .stop_when_solved = false},
                      .settings = {{"env", "signs"}, {"network", "in-8-out"}},
                      .registry = &registry};
  };
  Run whole(cpu(), problem, options(6, "whole"));
  const Result result = whole.finish();
  CHECK(result.solved());
  CHECK(whole.model().act(std::array{-1.F}, true) == Action(-1));

  Run(cpu(), problem, options(2, "halves")).finish();
  CHECK(Run(cpu(), problem, options(6, "halves")).finish().population_digest ==
        result.population_digest);
}

}  // namespace
}  // namespace brood::test

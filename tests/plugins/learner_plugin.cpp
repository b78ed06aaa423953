// An environment whose values are known, for DQN and Monte Carlo.
#include <array>
#include <fstream>

#include <brood/environment.hpp>
#include <brood/plugin.hpp>

namespace learners {

/// One state, in which action 1 earns 1 and action 0 nothing.
struct Treadmill {
  using State = int;
  static constexpr int kActions = 2;
  static constexpr int max_steps = 5;
  bool stops = false;
  int label = 0;
  brood::InputFile wage_file;
  float wage = 1;

  void options(brood::Options& options) {
    options.add("stops", stops, "whether the first step terminates");
    options.add("label", label, "the state's number");
    options.add("wage", wage_file, "a file with what action 1 earns instead");
  }
  void setup(brood::Data& /*data*/) {
    if (wage_file && !(std::ifstream(wage_file.path()) >> wage)) throw brood::InputError("no wage");
  }
  [[nodiscard]] BROOD_HD int states() const { return 1; }
  [[nodiscard]] BROOD_HD int number(State /*state*/) const { return label; }
  BROOD_HD State reset(brood::Rng& /*rng*/) const { return 0; }
  [[nodiscard]] BROOD_HD std::array<float, 1> observe(State /*state*/) const { return {1}; }
  BROOD_HD brood::Transition step(State& /*state*/, int action) const {
    return {wage * static_cast<float>(action), stops};
  }
};

}  // namespace learners

BROOD_PLUGIN(registry) { registry.environment<learners::Treadmill>("treadmill"); }

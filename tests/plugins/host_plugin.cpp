// A plugin with no GPU code, whose fitness function uses the host's files and can fail.
#include <fstream>
#include <mutex>
#include <stdexcept>
#include <string>

#include <brood/environment.hpp>
#include <brood/plugin.hpp>

namespace {

/// Writes a line to calls.txt for each call, and throws while the file "fail" exists.
struct Logged {
  std::string log = "calls.txt";

  [[nodiscard]] brood::Reals space() const { return {2}; }
  double host_fitness(std::span<const double> x, brood::Rng& rng) const {
    if (std::filesystem::exists("fail")) throw std::runtime_error("the simulator is down");
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::ofstream(log, std::ios::app) << "call\n";
    return x[0] + rng.uniform();
  }
};

struct Clashing {
  int seed = 0;

  void options(brood::Options& options) { options.add("seed", seed, "taken by every run"); }
  [[nodiscard]] brood::Bits space() const { return {8}; }
  [[nodiscard]] int fitness(brood::BitView bits) const { return bits.count(); }
};

struct Idle {
  using Space = brood::Bits;
  void mutate(brood::Rng& /*rng*/, const Space& /*space*/, brood::BitSpan /*bits*/) const {}
};

struct Broken {
  using State = int;
  static constexpr int kActions = 2;
  static constexpr int max_steps = 1;

  static State reset(brood::Rng& /*rng*/) { return 0; }
  static std::array<float, 1> observe(State /*state*/) { return {0}; }
  static brood::Transition step(State& /*state*/, int /*action*/) {
    throw std::runtime_error("the simulator is down");
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.problem<Logged>("logged");
  registry.problem<Clashing>("clashing");
  registry.mutation<Idle>("idle");
  registry.environment<Broken>("broken");
}

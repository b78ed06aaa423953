#include <brood/environment.hpp>

#include "catalog.hpp"
#include "classic_control.hpp"

namespace brood::detail {

void register_environments(Registry& registry) {
  using namespace classic;
  registry.environment<CartPole>("CartPole-v1", "balances a pole on a cart");
  registry.environment<CartPoleWithoutVelocities>("CartPoleNoVel-v1",
                                                  "the same, seeing only position and angle");
  registry.environment<Acrobot>("Acrobot-v1", "swings a double pendulum up");
  registry.environment<MountainCar>("MountainCar-v0", "rocks a weak car out of a valley");
  registry.environment<MountainCarContinuous>("MountainCarContinuous-v0",
                                              "the same, with a throttle that costs");
  registry.environment<Pendulum>("Pendulum-v1", "swings a pendulum up and holds it there");
}

}  // namespace brood::detail

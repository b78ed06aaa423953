"""Evolves a thermostat in an environment written in Python, and tries it on a new day."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import brood

Numbers = NDArray[np.float32]


class Room(gymnasium.Env[Numbers, Numbers]):
    """Observes how far inside and outside are from comfort. The action is the heater's power."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,))
    action_space = gymnasium.spaces.Box(0, 1, (1,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Numbers, Any]:
        super().reset(seed=seed)
        self.inside, self.outside = self.np_random.uniform((-1, -3), (1, 0))
        self.hour = 0
        return np.array([self.inside, self.outside], np.float32), {}

    def step(self, action: Numbers) -> tuple[Numbers, float, bool, bool, Any]:
        self.inside += 0.2 * (self.outside - self.inside) + float(action[0])
        self.hour += 1
        seen = np.array([self.inside, self.outside], np.float32)
        return seen, -abs(self.inside), False, self.hour == 24, {}


run = brood.control(Room, generations=60)

room = Room()
observation, _ = room.reset(seed=2030)
for _ in range(24):
    observation, *_ = room.step(run.act(observation))
print(f"mean discomfort over fresh days: {-run.result.validation / 24:.2f}")
print(f"after a new day: {abs(observation[0]):.1f} from comfort")

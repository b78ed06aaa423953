"""Gymnasium's environments, as a Simulator of the library."""

import copy
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

# What a run's config calls an environment that only its caller has.
_CUSTOM = "custom"

_MAX_EPISODE_STEPS = 100_000
_MAX_ACTIONS = 4096


class Environment:
    """Makes copies of an environment, and translates between its spaces and a network's."""

    def __init__(self, source: Any) -> None:
        """`source` is a function that makes one, one to copy, or its name in Gymnasium."""
        import gymnasium
        from gymnasium import spaces

        self.make: Callable[[], Any] = source
        if isinstance(source, str):
            self.make = functools.partial(gymnasium.make, source)
        elif isinstance(source, gymnasium.Env):
            self.make = functools.partial(copy.deepcopy, source)
        sample = self.make() if callable(self.make) else source
        if not isinstance(sample, gymnasium.Env):
            raise TypeError(
                "env must be a name, a gymnasium.Env or a function that makes one, not "
                + type(sample).__name__
            )
        self._observed, self._acted = sample.observation_space, sample.action_space
        self.threshold = None if sample.spec is None else sample.spec.reward_threshold
        sample.close()

        if not self._observed.is_np_flattenable:
            raise ValueError(f"observations must be numbers of a fixed size, not {self._observed}")
        self._flatten = None if isinstance(self._observed, spaces.Box) else spaces.flatten
        flat: Any = spaces.flatten_space(self._observed)
        self.observation_lows, self.observation_highs = flat.low, flat.high
        self.action_lows = self.action_highs = np.zeros(0)
        self.actions = self.first_action = 0
        # Of several discrete actions at once, each combination is one action.
        self._counts: NDArray[Any] | None = None
        acted = self._acted
        if isinstance(acted, spaces.Discrete):
            self.actions, self.first_action = int(acted.n), int(acted.start)
        elif isinstance(acted, spaces.MultiDiscrete | spaces.MultiBinary):
            self._counts = getattr(acted, "nvec", np.full(acted.shape, 2)).ravel()
            self.actions = math.prod(self._counts.tolist())
        elif isinstance(acted, spaces.Box) and np.issubdtype(acted.dtype, np.floating):
            self.action_lows, self.action_highs = acted.low.ravel(), acted.high.ravel()
        else:
            raise ValueError(f"actions must be discrete, or a Box of floats, not {acted}")
        if self.actions > _MAX_ACTIONS:
            raise ValueError(f"there may be {_MAX_ACTIONS} discrete actions, not {self.actions}")

    def join(self, host: _core.Host) -> None:
        _core.add_simulator(host, _CUSTOM, functools.partial(Simulator, self))

    def flatten(self, observation: Any) -> NDArray[np.float32]:
        flat = observation if self._flatten is None else self._flatten(self._observed, observation)
        return np.asarray(flat, np.float32)

    def action_of(self, action: int | list[float]) -> Any:
        space: Any = self._acted
        if isinstance(action, list):
            # Floats may round a bound that is a double.
            return np.array(action, space.dtype).reshape(space.shape).clip(space.low, space.high)
        if self._counts is None:
            return action
        parts = np.array(np.unravel_index(action, self._counts.tolist()), space.dtype)
        return parts.reshape(space.shape) + getattr(space, "start", 0)


class Simulator:
    """The copies that one search steps. src/simulator.cpp calls it."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self._copies: dict[int, Any] = {}
        self._steps: dict[int, int] = {}

    def reset(self, number: int, seed: int) -> bytes:
        if number not in self._copies:
            made = self.environment.make()
            if any(made.unwrapped is other.unwrapped for other in self._copies.values()):
                raise ValueError("env must make a new environment each time that it is called")
            self._copies[number] = made
        self._steps[number] = 0
        observation, _ = self._copies[number].reset(seed=seed)
        return self.environment.flatten(observation).tobytes()

    def step(
        self, numbers: list[int], actions: list[int | list[float]]
    ) -> list[tuple[bytes, float, bool, bool]]:
        environment = self.environment
        steps = []
        for number, action in zip(numbers, actions, strict=True):
            seen, reward, ended, cut, _ = self._copies[number].step(environment.action_of(action))
            steps.append(
                (environment.flatten(seen).tobytes(), float(reward), bool(ended), bool(cut))
            )
            self._steps[number] += 1
            if self._steps[number] > _MAX_EPISODE_STEPS:
                raise ValueError(
                    f"an episode has not ended in {_MAX_EPISODE_STEPS:,} steps: wrap the "
                    "environment in gymnasium.wrappers.TimeLimit"
                )
        return steps

    def __del__(self) -> None:
        for made in self._copies.values():
            made.close()


def environment_of(options: dict[str, Any], host: _core.Host) -> Environment | None:
    """Unless the `options` name one of the host's own, it takes the place of their env."""
    source = options.get("env")
    if source is None or (isinstance(source, str) and not _only_in_gymnasium(source, host)):
        return None
    environment = Environment(source)
    environment.join(host)
    options["env"] = _CUSTOM
    return environment


def _only_in_gymnasium(name: str, host: _core.Host) -> bool:
    if any(component[:2] == ("environment", name) for component in _core.components(host)):
        return False
    try:
        import gymnasium
    except ImportError:
        return False
    return ":" in name or name in gymnasium.registry

"""The host's driver for the DQN trainer in hardware/rtl.

It needs only NumPy, so this file can be copied to a board on its own.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A layer's weights, with a row for each input and a last one for the thresholds.
Layer = NDArray[np.float64]
# The bits before the point, with the sign, and after it.
Format = tuple[int, int]

_IDENTITY = 0xB00D0001
_ID, _STATUS, _LANES, _REPLAY_VALUES, _CYCLES, _SATURATIONS = range(0, 0x18, 4)
_SEED, _COMMAND, _ACTION, _OUTCOME, _WEIGHT_AT, _WEIGHT = range(0x18, 0x30, 4)
_SETTINGS, _LEAST, _MOST = 0x80, 0x100, 0x180
_OBSERVATION, _BEFORE, _AFTER = 0x1000, 0x2000, 0x3000
_ACT, _UPDATE, _COPY_TO_TARGET, _COPY_TO_ACTION = 1, 2, 4, 8
_REFUSED = 2
_WORD = 0xFFFFFFFF
_NETWORKS = ("evaluation", "target", "action")
# In the order of the registers, by the parameter that limits each if there is one.
_SETTING_NAMES = (
    *("Inputs", "Hidden", "Hidden", "Hidden", "Hidden", "Hidden", "Layers", "Actions", "Batch"),
    *("ReplaySteps", "filled", "head", "n_step", "gamma", "huber", "double", "step shift"),
    *("ValueBits", "ValueFraction", "WeightBits", "WeightFraction"),
)


class Bus(Protocol):
    """Words of 32 bits at offsets in bytes, as PYNQ's MMIO has them."""

    def read(self, offset: int, /) -> int: ...
    def write(self, offset: int, value: int, /) -> None: ...


def simulation() -> Bus:
    """The design under Verilator, as `--arithmetic rtl` runs it."""
    from . import _core

    return _core.simulate_trainer()


def _quantize(numbers: ArrayLike, form: Format) -> list[int]:
    scaled = np.floor(np.asarray(numbers, np.float64).ravel() * 2 ** form[1] + 0.5)
    if np.isnan(scaled).any():
        raise ValueError("fixed point has no NaN")
    limit = 2 ** (sum(form) - 1)
    return [int(number) & _WORD for number in scaled.clip(-limit, limit - 1)]


class Trainer:
    """Sets the hardware up for a network of `sizes`, from inputs to actions, with random weights.

    The options are those of `brood run dqn`. Formats that are not given are the hardware's.
    """

    def __init__(
        self,
        bus: Bus,
        sizes: Sequence[int],
        *,
        learning_rate: float = 1 / 32,
        gamma: float = 0.99,
        n_step: int = 8,
        batch: int = 32,
        replay_size: int = 8192,
        huber: bool = True,
        double: bool = True,
        value_format: Format | None = None,
        weight_format: Format | None = None,
        seed: int | None = None,
    ) -> None:
        if bus.read(_ID) != _IDENTITY:
            raise ValueError("this bus does not lead to Brood's trainer")
        if not 3 <= len(sizes) <= 7:
            raise ValueError("sizes has the inputs, one to five hidden layers, and the actions")
        if not (learning_rate > 0 and 0 <= gamma <= 1):
            raise ValueError("learning_rate must be above 0, and gamma from 0 to 1")
        self._bus, self.sizes = bus, tuple(sizes)
        self._rng = np.random.default_rng(seed)
        self.value_format = value_format or self._built_format("Value") or (8, 8)
        self.weight_format = weight_format or self._built_format("Weight") or (4, 12)
        power = round(math.log2(max(batch, 1) / learning_rate / (1 if huber else 2)))
        named = {
            "Layers": len(sizes) - 2,
            "Actions": sizes[-1],
            "Batch": batch,
            "ReplaySteps": replay_size,
            "filled": 0,
            "head": 0,
            "n_step": n_step,
            "gamma": math.floor(gamma * 2**15 + 0.5),
            "huber": huber,
            "double": double,
            "step shift": power + 2 * self.value_format[1] - self.weight_format[1],
            "ValueBits": sum(self.value_format),
            "ValueFraction": self.value_format[1],
            "WeightBits": sum(self.weight_format),
            "WeightFraction": self.weight_format[1],
        }
        settings = dict(enumerate(sizes[:-1]))
        settings |= {_SETTING_NAMES.index(name): value for name, value in named.items()}
        self._require_fit(settings, replay_size * sizes[0])
        bus.write(_STATUS, 0)
        for number, value in settings.items():
            bus.write(_SETTINGS + 4 * number, int(value))
        self._places = self._lay_out(bus.read(_LANES))
        self.set_weights(
            [self._rng.uniform(-1, 1, (n + 1, m)) / math.sqrt(n) for n, m in pairwise(sizes)]
        )
        self._steps = self._updates = 0

    @property
    def cycles(self) -> int:
        """For which it has been busy since its reset, modulo 2^32."""
        return self._bus.read(_CYCLES)

    @property
    def saturations(self) -> int:
        """Numbers that have overflowed in it since its reset, modulo 2^32."""
        return self._bus.read(_SATURATIONS)

    def set_weights(self, layers: Sequence[ArrayLike]) -> None:
        """Of all three networks."""
        if [np.shape(layer) for layer in layers] != [(n + 1, m) for n, m in pairwise(self.sizes)]:
            raise ValueError("each layer needs a row for each input, and one for the thresholds")
        words = [word for layer in layers for word in _quantize(layer, self.weight_format)]
        for network in range(len(_NETWORKS)):
            self._bus.write(_WEIGHT_AT, network << 30)
            for place in self._places:
                self._bus.write(_WEIGHT, words[place] if place >= 0 else 0)

    def weights(self, network: str = "evaluation") -> list[Layer]:
        """A neuron's sum is `inputs @ layer[:-1] - layer[-1]`."""
        if network not in _NETWORKS:
            raise ValueError(f"network is one of {', '.join(_NETWORKS)}, not {network!r}")
        self._bus.write(_WEIGHT_AT, _NETWORKS.index(network) << 30)
        words = np.array([self._bus.read(_WEIGHT) for _ in self._places], np.uint32)
        held = self._places >= 0
        flat = words.view(np.int32)[held][np.argsort(self._places[held])]
        return self._split(flat / 2 ** self.weight_format[1])

    def act(self, observation: ArrayLike) -> int:
        """The action network's greedy choice."""
        self._send(_OBSERVATION, self._inputs(observation))
        self._bus.write(_COMMAND, _ACT)
        return self._bus.read(_ACTION)

    def remember(
        self,
        before: ArrayLike,
        action: int,
        reward: float,
        after: ArrayLike,
        terminated: bool,
        truncated: bool = False,
    ) -> None:
        if not 0 <= action < self.sizes[-1]:
            raise ValueError(f"the actions are 0 to {self.sizes[-1] - 1}, not {action}")
        first, last = self._inputs(before), self._inputs(after)
        paid = _quantize(reward, self.value_format)[0] & (2**18 - 1)
        self._send(_BEFORE, first)
        self._send(_AFTER, last)
        ends = bool(terminated or truncated) << 19 | bool(terminated) << 18
        self._bus.write(_OUTCOME, int(action) << 20 | ends | paid)

    def update(self, copy_to_target: bool = False, copy_to_action: bool = True) -> None:
        """Starts an update on a batch from replay. The next call waits for it."""
        self._bus.write(_SEED, int(self._rng.integers(2**32)) | 1)
        copies = _COPY_TO_TARGET * bool(copy_to_target) | _COPY_TO_ACTION * bool(copy_to_action)
        self._bus.write(_COMMAND, _UPDATE | copies)
        if self._bus.read(_STATUS) & _REFUSED:
            self._bus.write(_STATUS, 0)
            raise RuntimeError(
                "the hardware refused a write: is its replay empty, or was it reset?"
            )

    def train(
        self,
        env: Any,
        episodes: int,
        *,
        warmup: int = 500,
        epsilon_end: float = 0.05,
        epsilon_steps: int = 5000,
        target_every: int = 500,
    ) -> Iterator[float]:
        """Plays a Gymnasium environment with an update in each step, and yields each return."""
        for _ in range(episodes):
            seen, _ = env.reset(seed=int(self._rng.integers(2**32)))
            total, ended = 0.0, False
            while not ended:
                done = min((self._steps - warmup) / epsilon_steps, 1)
                explores = self._rng.random() < 1 + done * (epsilon_end - 1)
                action = int(self._rng.integers(self.sizes[-1])) if explores else self.act(seen)
                after, reward, terminated, truncated, _ = env.step(action)
                self.remember(seen, action, reward, after, terminated, truncated)
                self._steps += 1
                if self._steps > warmup:
                    self._updates += 1
                    self.update(copy_to_target=self._updates % target_every == 0)
                seen, total, ended = after, total + float(reward), terminated or truncated
            yield total

    def _range_of(self, number: int) -> tuple[int, int]:
        return self._bus.read(_LEAST + 4 * number), self._bus.read(_MOST + 4 * number)

    def _built_format(self, kind: str) -> Format | None:
        """None if the hardware takes any."""
        least, bits = self._range_of(_SETTING_NAMES.index(f"{kind}Bits"))
        _, fraction = self._range_of(_SETTING_NAMES.index(f"{kind}Fraction"))
        return (bits - fraction, fraction) if least == bits else None

    def _require_fit(self, settings: dict[int, int], replay_values: int) -> None:
        limits = [(_SETTING_NAMES[n], value, *self._range_of(n)) for n, value in settings.items()]
        limits.append(("ReplayValues", replay_values, 0, self._bus.read(_REPLAY_VALUES)))
        needs = [
            f"{name} = {value}, not {least if value < least else most}"
            for name, value, least, most in limits
            if not least <= value <= most
        ]
        if needs:
            raise ValueError(f"this does not fit the hardware: it needs {'; '.join(needs)}")
        if self.value_format[0] < 2 or self.weight_format[0] < 1:
            raise ValueError("values need 2 bits before the point, and weights 1")

    def _split(self, flat: NDArray[Any]) -> list[NDArray[Any]]:
        shapes = [(n + 1, m) for n, m in pairwise(self.sizes)]
        parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def _lay_out(self, lanes: int) -> NDArray[np.int64]:
        """The number of the weight at each place of a network's memory, or -1 for padding."""

        def padded(matrix: NDArray[np.int64]) -> NDArray[np.int64]:
            return np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % lanes)), constant_values=-1)

        count = sum((n + 1) * m for n, m in pairwise(self.sizes))
        *hidden, last = self._split(np.arange(count))
        rows = [padded(layer).reshape(len(layer), -1, lanes).swapaxes(0, 1) for layer in hidden]
        rows.append(np.hstack([padded(last[:-1].T), padded(last[-1:].T)]))
        return np.concatenate([row.ravel() for row in rows])

    def _inputs(self, observation: ArrayLike) -> list[int]:
        words = _quantize(observation, self.value_format)
        if len(words) != self.sizes[0]:
            raise ValueError(f"an observation has {self.sizes[0]} numbers, not {len(words)}")
        return words

    def _send(self, window: int, words: list[int]) -> None:
        for i, word in enumerate(words):
            self._bus.write(window + 4 * i, word)

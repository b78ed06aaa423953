#!/usr/bin/env python3
"""Neuroevolution on CartPole-v1 with JAX: a speed baseline.

The whole run is one compiled program. It prints a JSON line for each combination of --layout,
--loop and --unroll; quote the fastest. A live step is one inside an episode.
"""

import argparse
import itertools
import json
import math
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random

HORIZON = 500
SIZES = (4, 16, 2)
GENES = sum((n + 1) * m for n, m in itertools.pairwise(SIZES))
FIRST_SIGMA, SIGMA, PARENTS = 0.5, 0.1, 0.1

Array = Any
# Four arrays of one shape, so that the dynamics are element-wise.
State = Sequence[Array]
Carry = tuple[State, Array, Array]


@dataclass
class Tuning:
    layout: str
    loop: str
    unroll: int


def cart_pole(state: State, action: Array) -> tuple[State, Array]:
    x, v, a, w = state
    sin, cos = jnp.sin(a), jnp.cos(a)
    push = (jnp.where(action == 1, 10.0, -10.0) + 0.05 * w * w * sin) / 1.1
    dw = (9.8 * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * cos * cos / 1.1))
    dv = push - 0.05 * dw * cos / 1.1
    state = (x + 0.02 * v, v + 0.02 * dv, a + 0.02 * w, w + 0.02 * dw)
    return state, (jnp.abs(state[0]) > 2.4) | (jnp.abs(state[2]) > math.radians(12))


def make_policy(genomes: Array, layout: str) -> Callable[[State], Array]:
    """`genomes` is [genes, population], and each observation [1, population]."""
    layers, at = [], 0
    for n, m in itertools.pairwise(SIZES):
        end = at + n * m
        layers.append((genomes[at:end].reshape(n, m, -1), genomes[end : end + m]))
        at = end + m
    (w1, b1), (w2, b2) = layers

    def network(w1: Array, b1: Array, w2: Array, b2: Array, seen: Array) -> Array:
        return jnp.argmax(jnp.tanh(seen @ w1 + b1) @ w2 + b2).astype(jnp.int32)

    def vmapped(seen: State) -> Array:
        """The usual way: one network, mapped over the population."""
        weights = (jnp.moveaxis(array, -1, 0) for array in (w1, b1, w2, b2))
        return jax.vmap(network)(*weights, jnp.stack(seen, -1)[0])[None]

    def fused(seen: State) -> Array:
        """The population on the fastest axis, with products and sums in place of tiny matrices."""
        hidden = b1[:, None] + sum(w1[i][:, None] * value for i, value in enumerate(seen))
        scores = b2[:, None] + (w2[:, :, None] * jnp.tanh(hidden)[:, None]).sum(0)
        return (scores[1] > scores[0]).astype(jnp.int32)

    def scalar(seen: State) -> Array:
        """Every neuron spelt out, so that a whole step is element-wise."""

        def layer(w: Array, b: Array, values: State) -> State:
            return [b[j] + sum(w[i, j] * x for i, x in enumerate(values)) for j in range(len(b))]

        scores = layer(w2, b2, [jnp.tanh(x) for x in layer(w1, b1, seen)])
        return (scores[1] > scores[0]).astype(jnp.int32)

    return {"vmap": vmapped, "fused": fused, "scalar": scalar}[layout]


def rollout(genomes: Array, key: Array, tuning: Tuning) -> Array:
    """The live steps of each genome, from a start that they share."""
    shape = (1, genomes.shape[1])
    policy = make_policy(genomes, tuning.layout)

    def step(carry: Carry, _: None) -> tuple[Carry, None]:
        state, alive, steps = carry
        moved, end = cart_pole(state, policy(state))
        state = tuple(jnp.where(alive, new, old) for new, old in zip(moved, state, strict=True))
        return (state, alive & ~end, steps + alive), None

    def advance(carry: Carry, count: int) -> Any:
        return lax.scan(step, carry, None, count, unroll=tuning.unroll)[0]

    start = random.uniform(key, (4, 1, 1), minval=-0.05, maxval=0.05)
    state = tuple(jnp.broadcast_to(value, shape) for value in start)
    carry = (state, jnp.ones(shape, bool), jnp.zeros(shape, jnp.int32))
    if tuning.loop == "scan":
        return advance(carry, HORIZON)[2][0]
    # Stops once every episode is over, looking every 20 steps.
    return lax.while_loop(
        lambda c: (c[0] < HORIZON) & c[1][1].any(),
        lambda c: (c[0] + 20, advance(c[1], 20)),
        (jnp.int32(0), carry),
    )[1][2][0]


def evolve(key: Array, population: int, generations: int, tuning: Tuning) -> Array:
    """Truncation selection, Gaussian mutation and one elite. Gives each generation's live steps."""

    def generation(genomes: Array, key: Array) -> tuple[Array, Array]:
        for_episode, for_parents, for_noise = random.split(key, 3)
        steps = rollout(genomes, for_episode, tuning)
        order = jnp.argsort(-steps)
        picks = random.randint(for_parents, (population,), 0, max(1, int(population * PARENTS)))
        children = genomes[:, order[picks]] + SIGMA * random.normal(for_noise, genomes.shape)
        return children.at[:, 0].set(genomes[:, order[0]]), steps.sum()

    for_start, for_run = random.split(key)
    genomes = FIRST_SIGMA * random.normal(for_start, (GENES, population))
    return lax.scan(generation, genomes, random.split(for_run, generations))[1]


def measure(population: int, generations: int, tuning: Tuning) -> dict[str, Any]:
    key = random.key(0)
    program = jax.jit(lambda k: evolve(k, population, generations, tuning)).lower(key).compile()
    times = []
    for _ in range(4):
        started = time.perf_counter()
        steps = jax.block_until_ready(program(key))
        times.append(time.perf_counter() - started)
    live = int(np.asarray(steps, np.int64).sum())
    seconds = statistics.median(times[1:])  # The first is a warm-up.
    return asdict(tuning) | {
        "jax": jax.__version__,
        "device": jax.devices()[0].device_kind,
        "live_steps": live,
        "seconds": seconds,
        "live_steps_per_s": live / seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--population", type=int, default=65536)
    parser.add_argument("--generations", type=int, default=20)
    layouts, loops = ["vmap", "fused", "scalar"], ["scan", "while"]
    parser.add_argument("--layout", nargs="+", choices=layouts, default=layouts)
    parser.add_argument("--loop", nargs="+", choices=loops, default=["scan"])
    parser.add_argument("--unroll", nargs="+", type=int, default=[4])
    given = parser.parse_args()
    if given.population * HORIZON >= 2**31:
        parser.error("--population overflows the 32-bit count of steps")
    for choice in itertools.product(given.layout, given.loop, given.unroll):
        print(json.dumps(measure(given.population, given.generations, Tuning(*choice))), flush=True)


if __name__ == "__main__":
    main()

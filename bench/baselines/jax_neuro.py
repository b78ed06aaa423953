#!/usr/bin/env python3
"""Neuroevolution on CartPole-v1 and Acrobot-v1 with JAX: a speed baseline.

The whole run is one compiled program. It prints a JSON line for each combination of a case,
--layout, --loop and --unroll; quote the fastest. A live step is one inside an episode.
"""

import argparse
import itertools
import json
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random

HORIZON = 500
GENERATIONS = 20
# Beyond this many weights, a step that is spelt out takes minutes to compile.
MAX_SCALAR_GENES = 500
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


def acrobot(state: State, action: Array) -> tuple[State, Array]:
    def slope(after: float, along: State) -> State:
        shoulder, elbow, swing, bend = (x + after * d for x, d in zip(state, along, strict=True))
        sine, cosine = jnp.sin(elbow), jnp.cos(elbow)
        inertia, coupling = 3.5 + cosine, 1.25 + cosine / 2
        lower = 4.9 * jnp.sin(shoulder + elbow)
        upper = 14.7 * jnp.sin(shoulder) + lower - sine * bend * (bend / 2 + swing)
        drive = action - 1 - swing * swing * sine / 2 - lower
        inverse = 1 / (1.25 * inertia - coupling * coupling)
        swinging = -(1.25 * upper + coupling * drive) * inverse
        return swing, bend, swinging, (coupling * upper + inertia * drive) * inverse

    slopes = [slope(0, (0, 0, 0, 0))]
    for after in (0.1, 0.1, 0.2):
        slopes.append(slope(after, slopes[-1]))
    moved = [x + (a + d + 2 * (b + c)) / 30 for x, a, b, c, d in zip(state, *slopes, strict=True)]
    angles = [x - math.tau * jnp.round(x / math.tau) for x in moved[:2]]
    speeds = [
        jnp.clip(x, -n * math.pi, n * math.pi) for x, n in zip(moved[2:], (4, 9), strict=True)
    ]
    return (*angles, *speeds), -jnp.cos(angles[0]) - jnp.cos(angles[0] + angles[1]) > 1


def acrobot_view(state: State) -> State:
    return [*(f(angle) for angle in state[:2] for f in (jnp.cos, jnp.sin)), *state[2:]]


@dataclass(frozen=True)
class Task:
    step: Callable[[State, Array], tuple[State, Array]]
    observe: Callable[[State], State]
    observations: int
    actions: int
    start: float
    # 1 where long episodes are best, and -1 where short ones are.
    reward: int


TASKS = {
    "CartPole-v1": Task(cart_pole, lambda state: state, 4, 2, 0.05, 1),
    "Acrobot-v1": Task(acrobot, acrobot_view, 6, 3, 0.1, -1),
}


@dataclass(frozen=True)
class Case:
    env: str
    hidden: str
    population: int

    @staticmethod
    def parse(text: str) -> "Case":
        env, hidden, population = text.split(",")
        if env not in TASKS or int(population) * HORIZON >= 2**31:
            raise argparse.ArgumentTypeError("an unknown environment, or too many steps to count")
        return Case(env, hidden, int(population))

    def layers(self) -> list[tuple[int, int]]:
        task = TASKS[self.env]
        sizes = (task.observations, *map(int, self.hidden.split("-")), task.actions)
        return list(itertools.pairwise(sizes))

    def genes(self) -> int:
        return sum((n + 1) * m for n, m in self.layers())


def first_best(scores: State) -> Array:
    """Element-wise, unlike argmax, so that it fuses."""
    action, best = jnp.zeros(scores[0].shape, jnp.int32), scores[0]
    for index in range(1, len(scores)):
        action = jnp.where(scores[index] > best, index, action)
        best = jnp.maximum(best, scores[index])
    return action


def make_policy(case: Case, genomes: Array, layout: str) -> Callable[[State], Array]:
    """`genomes` is [genes, population], and each observation [1, population]."""
    layers, at = [], 0
    for n, m in case.layers():
        end = at + n * m
        layers.append((genomes[at:end].reshape(n, m, -1), genomes[end : end + m]))
        at = end + m
    by_network = jax.tree.map(lambda array: jnp.moveaxis(array, -1, 0), layers)

    def network(own: Any, values: Array) -> Array:
        for w, b in own[:-1]:
            values = jnp.tanh(values @ w + b)
        return jnp.argmax(values @ own[-1][0] + own[-1][1]).astype(jnp.int32)

    def vmapped(seen: State) -> Array:
        """The usual way: one network, mapped over the population."""
        return jax.vmap(network)(by_network, jnp.stack(seen, -1)[0])[None]

    def fused(seen: State) -> Array:
        """The population on the fastest axis, with products and sums in place of tiny matrices."""
        w, b = layers[0]
        sums = b[:, None] + sum(w[i][:, None] * value for i, value in enumerate(seen))
        for w, b in layers[1:]:
            sums = b[:, None] + (w[:, :, None] * jnp.tanh(sums)[:, None]).sum(0)
        return first_best(sums)

    def scalar(seen: State) -> Array:
        """Every neuron spelt out, so that a whole step is element-wise."""
        for w, b in layers:
            sums = [b[j] + sum(w[i, j] * x for i, x in enumerate(seen)) for j in range(len(b))]
            seen = [jnp.tanh(x) for x in sums]
        return first_best(sums)

    return {"vmap": vmapped, "fused": fused, "scalar": scalar}[layout]


def rollout(case: Case, genomes: Array, key: Array, tuning: Tuning) -> Array:
    """The live steps of each genome, from a start that they share."""
    shape = (1, genomes.shape[1])
    task = TASKS[case.env]
    policy = make_policy(case, genomes, tuning.layout)

    def step(carry: Carry, _: None) -> tuple[Carry, None]:
        state, alive, steps = carry
        moved, end = task.step(state, policy(task.observe(state)))
        state = tuple(jnp.where(alive, new, old) for new, old in zip(moved, state, strict=True))
        return (state, alive & ~end, steps + alive), None

    def advance(carry: Carry, count: int) -> Any:
        return lax.scan(step, carry, None, count, unroll=tuning.unroll)[0]

    start = random.uniform(key, (4, 1, 1), minval=-task.start, maxval=task.start)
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


def evolve(case: Case, key: Array, tuning: Tuning) -> Array:
    """Truncation selection, Gaussian mutation and one elite. Gives each generation's live steps."""
    population = case.population

    def generation(genomes: Array, key: Array) -> tuple[Array, Array]:
        for_episode, for_parents, for_noise = random.split(key, 3)
        steps = rollout(case, genomes, for_episode, tuning)
        order = jnp.argsort(-TASKS[case.env].reward * steps)
        picks = random.randint(for_parents, (population,), 0, max(1, int(population * PARENTS)))
        children = genomes[:, order[picks]] + SIGMA * random.normal(for_noise, genomes.shape)
        return children.at[:, 0].set(genomes[:, order[0]]), steps.sum()

    for_start, for_run = random.split(key)
    genomes = FIRST_SIGMA * random.normal(for_start, (case.genes(), population))
    return lax.scan(generation, genomes, random.split(for_run, GENERATIONS))[1]


def compiled(case: Case, tuning: Tuning) -> Any:
    return jax.jit(lambda key: evolve(case, key, tuning)).lower(random.key(0)).compile()


def live_steps_per_second(program: Any) -> float:
    key = random.key(0)
    times = []
    for _ in range(3):
        started = time.perf_counter()
        steps = jax.block_until_ready(program(key))
        times.append(time.perf_counter() - started)
    return int(np.asarray(steps, np.int64).sum()) / min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="+", type=Case.parse, help="ENV,HIDDEN,POPULATION: CartPole-v1,32-32,4096"
    )
    layouts, loops = ["vmap", "fused", "scalar"], ["scan", "while"]
    parser.add_argument("--layout", nargs="+", choices=layouts, default=layouts)
    parser.add_argument("--loop", nargs="+", choices=loops, default=["scan"])
    parser.add_argument("--unroll", nargs="+", type=int, default=[4])
    given = parser.parse_args()
    runs = [
        (case, Tuning(layout, loop, unroll))
        for case in given.cases
        for layout, loop, unroll in itertools.product(given.layout, given.loop, given.unroll)
        if layout != "scalar" or case.genes() <= MAX_SCALAR_GENES
    ]
    with ThreadPoolExecutor() as pool:
        programs = list(pool.map(lambda run: compiled(*run), runs))
    for (case, tuning), program in zip(runs, programs, strict=True):
        rate = {"live_steps_per_s": live_steps_per_second(program)}
        print(json.dumps(asdict(case) | asdict(tuning) | rate), flush=True)


if __name__ == "__main__":
    main()

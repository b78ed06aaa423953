#!/usr/bin/env python3
"""Independent DQN learners on CartPole-v1 with JAX: a speed baseline.

The whole run of all learners is one compiled program, warm-up steps included. After those, each
learner makes one Adam update for each step. It prints a JSON line for each combination of a case
and --unroll; quote the fastest. A GPU may use TF32.
"""

import argparse
import itertools
import json
import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax, random

HORIZON = 500
REPLAY, WARMUP, TARGET_EVERY = 10_000, 500, 100
LEARNING_RATE, GAMMA, EPSILON_END, EPSILON_SHARE = 1e-3, 0.99, 0.05, 0.2

Array = Any
Network = list[tuple[Array, Array]]
# The state, the episode's steps so far, and the replay ring.
World = tuple[Array, Array, Array]
# The network, Adam's two moments, and the world.
Learner = tuple[Network, Network, Network, World]


@dataclass(frozen=True)
class Case:
    hidden: str
    batch: int
    learners: int
    updates: int

    @staticmethod
    def parse(text: str) -> "Case":
        hidden, *numbers = text.split(",")
        case = Case(hidden, *map(int, numbers))
        if case.updates <= 0 or case.updates % TARGET_EVERY:
            raise argparse.ArgumentTypeError(f"updates must be a multiple of {TARGET_EVERY}")
        return case


def cartpole(state: Array, action: Array) -> tuple[Array, Array]:
    _, speed, angle, spin = state
    sin, cos = jnp.sin(angle), jnp.cos(angle)
    push = (jnp.where(action == 1, 10.0, -10.0) + 0.05 * spin * spin * sin) / 1.1
    turn = (9.8 * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * cos * cos / 1.1))
    state = state + 0.02 * jnp.stack([speed, push - 0.05 * turn * cos / 1.1, spin, turn])
    return state, (jnp.abs(state[0]) > 2.4) | (jnp.abs(state[2]) > math.radians(12))


def q_values(network: Network, values: Array) -> Array:
    for weights, biases in network[:-1]:
        values = jax.nn.relu(values @ weights + biases)
    return values @ network[-1][0] + network[-1][1]


def greedy(network: Network, state: Array) -> Array:
    values = q_values(network, state)
    return values[1] > values[0]


def act(world: World, clock: Array, action: Array, draws: Array) -> World:
    """All learners have the same clock, so under vmap the write is a slice and not a scatter."""
    state, age, ring = world
    after, fell = cartpole(state, action)
    row = jnp.concatenate(
        [state, action[None].astype(state.dtype), after, fell[None].astype(state.dtype)]
    )
    ring = lax.dynamic_update_slice(ring, row[None], (clock % REPLAY, 0))
    over = fell | (age + 1 >= HORIZON)
    return jnp.where(over, 0.1 * draws[:4] - 0.05, after), jnp.where(over, 0, age + 1), ring


def loss(network: Network, target: Network, rows: Array) -> Array:
    ahead = q_values(target, rows[:, 5:9]).max(1)
    values = q_values(network, rows[:, :4])
    chosen = jnp.where(rows[:, 4] > 0, values[:, 1], values[:, 0])
    return jnp.square(chosen - (1 + GAMMA * (1 - rows[:, 9]) * ahead)).mean()


def adam(learner: Learner, gradient: Network, updates: Array) -> Learner:
    network, first, second, world = learner
    first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, gradient)
    second = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, second, gradient)
    first_share, second_share = 1 - 0.9**updates, 1 - 0.999**updates

    def descend(weights: Array, m: Array, v: Array) -> Array:
        return weights - LEARNING_RATE * (m / first_share) / (jnp.sqrt(v / second_share) + 1e-8)

    return jax.tree.map(descend, network, first, second), first, second, world


def warm_up(key: Array, hidden: str) -> Learner:
    for_network, for_start, for_steps = random.split(key, 3)
    network = []
    for index, (n, m) in enumerate(itertools.pairwise((4, *map(int, hidden.split("-")), 2))):
        own = random.fold_in(for_network, index)
        both = random.uniform(own, (n + 1, m), minval=-(n**-0.5), maxval=n**-0.5)
        network.append((both[:n], both[n]))
    start = random.uniform(for_start, (4,), minval=-0.05, maxval=0.05)
    world, _ = lax.scan(
        lambda world, x: (act(world, x[0], x[1][4] < 0.5, x[1]), None),
        (start, jnp.int32(0), jnp.zeros((REPLAY, 10))),
        (jnp.arange(WARMUP), random.uniform(for_steps, (WARMUP, 5))),
    )
    zeros = jax.tree.map(jnp.zeros_like, network)
    return network, zeros, zeros, world


def learn(key: Array, case: Case, unroll: int) -> Network:
    for_warm_up, for_run = random.split(key)

    def period(learner: Learner, index: Array) -> tuple[Learner, None]:
        """The life of one target network, whose random numbers are drawn in one go."""
        target = learner[0]

        def step(learner: Learner, given: tuple[Array, Array]) -> tuple[Learner, None]:
            (network, first, second, world), (done, draws) = learner, given
            fall = (1 - EPSILON_END) * done / (EPSILON_SHARE * case.updates)
            explores = draws[5] < jnp.maximum(EPSILON_END, 1 - fall)
            action = jnp.where(explores, draws[4] < 0.5, greedy(network, world[0]))
            world = act(world, WARMUP + done, action, draws)
            filled = jnp.minimum(WARMUP + done + 1, REPLAY)
            picks = jnp.minimum((draws[6:] * filled).astype(jnp.int32), filled - 1)
            rows = world[2].at[picks].get(mode="promise_in_bounds")
            gradient = jax.grad(loss)(network, target, rows)
            return adam((network, first, second, world), gradient, done + 1), None

        draws = random.uniform(random.fold_in(for_run, index), (TARGET_EVERY, 6 + case.batch))
        clock = index * TARGET_EVERY + jnp.arange(TARGET_EVERY)
        return lax.scan(step, learner, (clock, draws), unroll=unroll)[0], None

    periods = jnp.arange(case.updates // TARGET_EVERY)
    learner: Learner = lax.scan(period, warm_up(for_warm_up, case.hidden), periods)[0]
    return learner[0]


def greedy_return(network: Network, key: Array) -> Array:
    def step(carry: tuple[Array, Array], _: None) -> tuple[tuple[Array, Array], Array]:
        state, alive = carry
        after, fell = cartpole(state, greedy(network, state))
        return (jnp.where(alive, after, state), alive & ~fell), alive

    start = random.uniform(key, (4,), minval=-0.05, maxval=0.05)
    return lax.scan(step, (start, jnp.bool_(True)), None, HORIZON)[1].sum()


def keys_of(case: Case) -> Array:
    return random.split(random.key(0), case.learners)


def compiled(case: Case, unroll: int) -> Any:
    return jax.jit(jax.vmap(lambda key: learn(key, case, unroll))).lower(keys_of(case)).compile()


def measure(case: Case, program: Any) -> dict[str, float]:
    keys = keys_of(case)
    seconds = math.inf
    for _ in range(2):
        start = time.perf_counter()
        networks = jax.block_until_ready(program(keys))
        seconds = min(seconds, time.perf_counter() - start)
    score = jax.jit(jax.vmap(greedy_return))(networks, keys)
    return {
        "updates_per_s": case.learners * case.updates / seconds,
        "mean_return": float(score.mean()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="+", type=Case.parse, help="HIDDEN,BATCH,LEARNERS,UPDATES: 64-64,32,1,10000"
    )
    parser.add_argument("--unroll", nargs="+", type=int, default=[2])
    given = parser.parse_args()
    runs = list(itertools.product(given.cases, given.unroll))
    with ThreadPoolExecutor() as pool:
        programs = list(pool.map(lambda run: compiled(*run), runs))
    for (case, unroll), program in zip(runs, programs, strict=True):
        print(json.dumps(asdict(case) | {"unroll": unroll} | measure(case, program)), flush=True)


if __name__ == "__main__":
    main()

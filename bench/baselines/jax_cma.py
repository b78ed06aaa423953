#!/usr/bin/env python3
"""CMA-ES with its active update on Rosenbrock's function with JAX: a speed baseline.

All generations are one compiled program. It prints generations a second, as JSON, for each way to
take the covariance matrix's root: by eigenvectors, as pycma and evosax do, or by Cholesky's
factor, as Brood does.
"""

import argparse
import functools
import json
import math
import time
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, random

Array = Any
# The mean, the step size, both paths and the covariance matrix.
State = tuple[Array, Array, Array, Array, Array]


def rosenbrock(x: Array) -> Array:
    return jnp.sum(100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2, axis=1)


def eigen_root(covariance: Array) -> Array:
    values, vectors = jnp.linalg.eigh(covariance)
    return (vectors * jnp.sqrt(values)) @ vectors.T


def rate(n: int, population: int, root_of: Any, dtype: Any, generations: int = 120) -> float:
    raw = np.log((population + 1) / 2 / np.arange(1, population + 1))
    good, bad = raw[raw > 0], raw[raw < 0]
    mu = float(good.sum() ** 2 / (good**2).sum())
    c_sigma, c_c = (mu + 2) / (n + mu + 5), (4 + mu / n) / (n + 4 + 2 * mu / n)
    damping = 1 + 2 * max(0, math.sqrt((mu - 1) / (n + 1)) - 1) + c_sigma
    c_1 = 2 / ((n + 1.3) ** 2 + mu)
    c_mu = min(1 - c_1, 2 * (mu - 1.75 + 1 / mu) / ((n + 2) ** 2 + mu))
    negative = min(1 + c_1 / c_mu, (1 - c_1 - c_mu) / (n * c_mu))
    by_place = jnp.array(np.where(raw > 0, raw / good.sum(), -negative * raw / bad.sum()), dtype)
    # As in Brood, the root is renewed only once the matrix may have changed by much.
    gap = 1 + int(0.5 / ((c_1 + c_mu) * min(n, 5 * (1 + math.sqrt(n / mu)) ** 2)))

    def generation(root: Array, state: State, key: Array) -> tuple[State, Array]:
        mean, sigma, p_sigma, p_c, covariance = state
        z = random.normal(key, (population, n), dtype)
        steps = z @ root.T
        costs = rosenbrock(mean + sigma * steps)
        weights = jnp.zeros(population, dtype).at[jnp.argsort(costs)].set(by_place)
        positive = jnp.maximum(weights, 0)
        step = positive @ steps
        p_sigma = (1 - c_sigma) * p_sigma + math.sqrt(c_sigma * (2 - c_sigma) * mu) * (positive @ z)
        p_c = (1 - c_c) * p_c + math.sqrt(c_c * (2 - c_c) * mu) * step
        weights = jnp.where(weights < 0, weights * n / jnp.sum(z * z, axis=1), weights)
        covariance = (1 - c_1 - c_mu * (1 - negative)) * covariance + c_1 * jnp.outer(p_c, p_c)
        covariance += (steps.T * (c_mu * weights)) @ steps
        growth = jnp.exp(c_sigma / damping * (jnp.linalg.norm(p_sigma) / math.sqrt(n) - 1))
        return (mean + sigma * step, sigma * growth, p_sigma, p_c, covariance), costs.min()

    def epoch(state: State, keys: Array) -> tuple[State, Array]:
        state, best = lax.scan(functools.partial(generation, root_of(state[-1])), state, keys)
        return state, best[-1]

    zeros = jnp.zeros(n, dtype)
    first = (zeros + 2.5, jnp.array(3, dtype), zeros, zeros, jnp.eye(n, dtype=dtype))
    run = jax.jit(lambda keys: lax.scan(epoch, first, keys)[1])
    keys = random.split(random.key(1), (max(generations // gap, 2), gap))
    run(keys).block_until_ready()
    start = time.perf_counter()
    best = run(keys).block_until_ready()
    seconds = time.perf_counter() - start
    if not best[-1] < best[0]:
        raise RuntimeError("the search made no progress")
    return float(keys.size / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int)
    parser.add_argument("population", type=int)
    arguments = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    roots = {"eigenvectors": eigen_root, "Cholesky": jnp.linalg.cholesky}
    rates = {
        f"{method} in {numbers}": rate(arguments.size, arguments.population, root_of, dtype)
        for method, root_of in roots.items()
        for numbers, dtype in (("doubles", jnp.float64), ("floats", jnp.float32))
    }
    print(json.dumps(rates))


if __name__ == "__main__":
    main()

"""Benchmarks of Brood's defaults on a user's own function, beside other optimisers."""

import csv
import math
import os
import shlex
import statistics
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import peers
import suites
from harness import ROOT, TEN_SEEDS, THREE_SEEDS, UNSOLVED, Brood, Result, Row, json_from

BBOB_INSTANCES = (101, 102)
BBOB_TARGETS = [10 ** (2 - k / 5) for k in range(51)]
FRONTS = [
    *("zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz2/2"),
    *(f"dtlz{k}/3" for k in range(1, 8)),
    *("dtlz1/4", "dtlz2/4", "dtlz1/5", "dtlz2/5", "dtlz7/5"),
]
# As TSPLIB publishes them.
SHORTEST_TOURS = {"a280": 2579, "dsj1000": 18660188, "pr1002": 259045}


def minimize(brood: Brood, name: str, budget: int, seed: int, *options: object) -> Result:
    problem = suites.load(name)
    space = brood.scratch / "space.toml"
    space.write_text(problem.space_file())
    return brood.run(
        *("external", "--command", shlex.join([sys.executable, suites.__file__, name])),
        *("--space", space, "--objectives", ",".join(["minimize"] * problem.objectives)),
        *("--constraints", problem.inequalities, "--equalities", problem.equalities),
        *("--max-evaluations", budget, "--seed", seed, "--threads", 1, *options),
    )


def least(result: Result) -> float:
    return float(result["best_fitness"]) if result["feasible"] else math.inf


def share_of_targets(values: Iterable[float]) -> float:
    return statistics.mean(value <= target for value in values for target in BBOB_TARGETS)


def bbob(brood: Brood) -> Iterator[Row]:
    for size in (5, 10, 20):
        cases = [
            (f"bbob/{function}/{instance}/{size}", seed)
            for seed, instance in enumerate(BBOB_INSTANCES, 1)
            for function in range(1, 25)
        ]
        ipop, bipop = (
            [peers.pycma(name, 10_000 * size, small_runs, seed) for name, seed in cases]
            for small_runs in (False, True)
        )
        for budget in (100 * size, 1000 * size, 10_000 * size):
            ours = share_of_targets(
                least(minimize(brood, name, budget, seed, "--target-fitness", 1e-8))
                for name, seed in cases
            )
            theirs = [
                share_of_targets(min(v for at, v in run if at <= budget) for run in runs)
                for runs in (ipop, bipop)
            ]
            yield (
                f"BBOB, {size}-D, {budget:,} evaluations",
                f"{ours:.3f}, against {theirs[0]:.3f} (IPOP) and {theirs[1]:.3f} (BIPOP)",
            )


def vessel(brood: Brood) -> Iterator[Row]:
    for name in ("vessel", "penalized/vessel"):
        near = suites.load(name).optimum * 1.0001
        found = [least(minimize(brood, name, 10_000, seed)) for seed in TEN_SEEDS]
        yield name, f"{sum(cost <= near for cost in found)} of 10; the worst {max(found):.2f}"


def constrained(brood: Brood) -> Iterator[Row]:
    budget = 50_000
    unsolved: dict[str, list[str]] = {"Brood": [], "DE": [], "SRES": [], "ISRES": []}
    for number in range(1, 14):
        name = f"pymoo/g{number}"
        near = suites.load(name).optimum + 1e-4
        for seed in THREE_SEEDS:
            for method, misses in unsolved.items():
                if method == "Brood":
                    cost = least(minimize(brood, name, budget, seed, f"--target-fitness={near}"))
                else:
                    cost = min(peers.pymoo(name, budget, method, seed), default=[math.inf])[0]
                if cost > near:
                    misses.append(f"G{number}")
    runs = 13 * len(THREE_SEEDS)
    for method, misses in unsolved.items():
        yield method, f"{runs - len(misses)} of {runs}; missed {' '.join(misses) or 'none'}"


def mixed(brood: Brood) -> Iterator[Row]:
    seeds = range(1, 8)
    for name in ("vessel", "beam", "reducer", "training", "ackley"):
        ours = statistics.median(least(minimize(brood, name, 256, seed)) for seed in seeds)
        theirs = statistics.median(peers.tpe(name, 256, seed) for seed in seeds)
        yield name, f"{ours:.5g}, against {theirs:.5g}"


def front_of(brood: Brood, name: str, budget: int, seed: int) -> list[list[float]]:
    minimize(brood, name, budget, seed)
    count = suites.load(name).objectives
    rows = csv.DictReader(brood.export().splitlines())
    return [[float(row[f"f{k}"]) for k in range(count)] for row in rows]


def fronts(brood: Brood) -> Iterator[Row]:
    budget = 25_000
    for name in (f"pymoo/{problem}" for problem in FRONTS):
        found = [[front_of(brood, name, budget, seed) for seed in THREE_SEEDS]]
        for method in ("NSGA-II", "NSGA-III"):
            found.append([peers.pymoo(name, budget, method, seed) for seed in THREE_SEEDS])
        ours, second, third = (
            statistics.median(suites.hypervolume(name, front) for front in runs) for runs in found
        )
        yield name, f"{ours:.4f}, against {second:.4f} (NSGA-II) and {third:.4f} (NSGA-III)"


def tours(brood: Brood) -> Iterator[Row]:
    folder = Path(os.environ["BROOD_TEST_DATA"]) / "tours"
    for name, shortest in SHORTEST_TOURS.items():
        data = folder / f"{name}.tsp"
        found = brood.solve("tsp", "--data", data, "--time-limit", 10, seeds=THREE_SEEDS)
        yield name, f"{max(least(result) for result in found) / shortest - 1:.2%} at worst"


def cma_rate(brood: Brood) -> Iterator[Row]:
    result = brood.run(
        *("sphere", "--size", 10, "--strategy", "cma-es", "--restarts", "same"),
        *("--threads", 1, "--max-evaluations", 2_000_000, *UNSOLVED),
    )
    ours, theirs = result["evaluations"] / result["seconds"], peers.pycma_rate(10)
    yield "CMA-ES, 10-D", f"{ours:.3g}/s, {ours / theirs:.1f} times pycma's {theirs:.3g}/s"


def large_cma(brood: Brood) -> Iterator[Row]:
    size, population, generations = 1000, 16_384, 3000
    result = brood.run(
        *("rosenbrock", "--size", size, "--strategy", "cma-es", "--population", population),
        *("--generations", generations),
    )
    ours = result["generations"] / result["seconds"]
    yield "CMA-ES, 1,000-D", f"{ours:.3g} generations/s, to {result['best_fitness']:.3g}"
    baseline = (sys.executable, ROOT / "bench/baselines/jax_cma.py", size, population)
    for variant, theirs in json_from(*baseline).items():
        yield f"JAX, {variant}", f"{theirs:.3g}/s; Brood has {ours / theirs:.2f} times that"

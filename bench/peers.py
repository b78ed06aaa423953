"""Other optimisers on the problems of `suites`, each with the settings that its makers advise."""

import contextlib
import math
import time
from typing import Any

import suites

# The evaluation at which each new best value was found, and that value.
Records = list[tuple[int, float]]


def pycma(name: str, budget: int, bipop: bool, seed: int) -> Records:
    import cma
    import numpy as np

    problem = suites.load(name)
    size = len(problem.variables)
    random = np.random.default_rng(seed)
    records: Records = []
    calls = 0

    def objective(x: Any) -> float:
        nonlocal calls
        calls += 1
        value = problem.evaluate(x)[0]
        if not records or value < records[-1][1]:
            records.append((calls, value))
        if calls == budget or value <= 1e-8:
            raise TimeoutError
        return value

    # Without bounds it is faster, and on these functions no worse.
    options = {"verbose": -9, "seed": seed, "tolfun": 1e-11, "tolfunhist": 1e-12}
    with contextlib.suppress(TimeoutError):
        cma.fmin2(
            objective, lambda: random.uniform(-4, 4, size), 2, options, restarts=99, bipop=bipop
        )
    return records


def pycma_rate(size: int) -> float:
    """Evaluations a second of a sum of squares."""
    import cma

    search = cma.CMAEvolutionStrategy([3.0] * size, 2, {"verbose": -9, "seed": 1})
    start = time.perf_counter()
    for _ in range(1000):
        points = search.ask()
        search.tell(points, [point @ point for point in points])
    return float(search.countevals / (time.perf_counter() - start))


def tpe(name: str, budget: int, seed: int) -> float:
    """The least feasible value."""
    import optuna

    problem = suites.load(name)
    best = math.inf

    def suggest(trial: Any, label: str, variable: suites.Variable) -> Any:
        if "choice" in variable:
            return trial.suggest_categorical(label, variable["choice"])
        if "int" in variable:
            return trial.suggest_int(label, *variable["int"])
        return trial.suggest_float(label, *variable["real"], log=variable["log"])

    def objective(trial: Any) -> float:
        nonlocal best
        cost, *limits = problem.evaluate(
            [suggest(trial, f"x{i}", variable) for i, variable in enumerate(problem.variables)]
        )
        for k, limit in enumerate(limits):
            trial.set_constraint(f"g{k}", limit)
        if all(limit <= 0 for limit in limits):
            best = min(best, cost)
        return cost

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True)
    optuna.create_study(sampler=sampler).optimize(objective, n_trials=budget)
    return best


def pymoo(name: str, budget: int, algorithm: str, seed: int) -> list[list[float]]:
    """The objectives of the best feasible point, or of the front."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.algorithms.soo.nonconvex.de import DE
    from pymoo.algorithms.soo.nonconvex.isres import ISRES
    from pymoo.algorithms.soo.nonconvex.sres import SRES
    from pymoo.optimize import minimize
    from pymoo.util.ref_dirs import get_reference_directions

    problem = suites.pymoo_problem(*name.split("/")[1:])
    if algorithm == "NSGA-III":
        partitions = {2: 99, 3: 12, 4: 7, 5: 5}[problem.n_obj]
        method = NSGA3(
            get_reference_directions("das-dennis", problem.n_obj, n_partitions=partitions)
        )
    else:
        method = {
            "NSGA-II": NSGA2,
            "DE": lambda: DE(pop_size=50, variant="DE/rand/1/bin", CR=0.9, F=0.7),
            "SRES": SRES,
            "ISRES": ISRES,
        }[algorithm]()
    found = minimize(problem, method, ("n_eval", budget), seed=seed).F
    return [] if found is None else list(found.reshape(-1, problem.n_obj).tolist())

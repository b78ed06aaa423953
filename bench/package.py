"""Benchmarks of the Python package, beside pycma and Stable-Baselines3."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from harness import ROOT, SEEDS, THREE_SEEDS, Brood, Row

EVALUATIONS = 20_000
FRESH_SEEDS = range(1_000_000, 1_000_100)


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def minimize(command: Brood) -> Iterator[Row]:
    import cma
    import numpy as np

    import brood

    def rastrigin(x: Any) -> Any:
        return (x * x - 10 * np.cos(2 * np.pi * x)).sum(-1)

    def sphere(x: Any) -> Any:
        return x @ x if x.ndim == 1 else np.einsum("ij,ij->i", x, x)

    def ours(function: Any, whole: bool, seed: int) -> float:
        # Both keep the default population, and start again when they have converged.
        start = time.perf_counter()
        result = brood.minimize(
            function,
            [(-5, 5)] * 10,
            strategy="cma-es",
            restarts="same",
            vectorized=whole,
            budget=EVALUATIONS,
            seed=seed,
        )
        return float(result.nfev / (time.perf_counter() - start))

    def theirs(function: Any, whole: bool, seed: int) -> float:
        # Its own loop without bounds, logs or stopping tests is pycma at its fastest.
        start = time.perf_counter()
        for restart in range(10):
            options = {"seed": 10 * seed + restart, "verbose": -9}
            search = cma.CMAEvolutionStrategy([2] * 10, 1.5, options)
            while search.countevals < EVALUATIONS / 10:
                points = search.ask()
                values = function(np.array(points)) if whole else map(function, points)
                search.tell(points, list(values))
        return EVALUATIONS / (time.perf_counter() - start)

    for function in (sphere, rastrigin):
        for whole in (False, True):
            rates = [(ours(function, whole, s), theirs(function, whole, s)) for s in SEEDS]
            a, b = (statistics.median(column) for column in zip(*rates, strict=True))
            yield (
                f"`minimize`, CMA-ES, {function.__name__}, 10-D{', vectorised' * whole}",
                f"{a:.3g} evaluations/s, {a / b:.1f} times pycma's {b:.3g}",
            )


def start_up(command: Brood) -> Iterator[Row]:
    import brood

    source = ROOT / "examples/plugin/knapsack.cpp"
    brood.compile(source)
    for work, before, timed in (
        ("`import brood`", "", "import brood"),
        ("A cached `compile`", "import brood", f"brood.compile({str(source)!r})"),
        ("`import scipy.optimize`", "", "import scipy.optimize"),
    ):
        code = f"from time import time\n{before}\nt = time()\n{timed}\nprint(time() - t)"
        times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
        yield work, f"{1000 * statistics.median(times):.3g} ms"

    digest = brood.run("multiplexer", seed=7, device=command.device).result.population_digest
    same = digest == command.run("multiplexer", "--seed", 7)["population_digest"]
    yield "The digests of `run` and of the command, for one seed", "equal" if same else "different"


def fresh_return(name: str, act: Callable[[Any], Any]) -> float:
    import gymnasium

    env = gymnasium.make(name)
    total = 0.0
    for seed in FRESH_SEEDS:
        observation, _ = env.reset(seed=seed)
        ended = cut = False
        while not (ended or cut):
            observation, reward, ended, cut, _ = env.step(act(observation))
            total += float(reward)
    return total / len(FRESH_SEEDS)


def summary(runs: list[tuple[float, float]], threshold: float) -> str:
    """Of each run's seconds and fresh return."""
    seconds, returns = (sorted(column) for column in zip(*runs, strict=True))
    return (
        f"{statistics.median(seconds):.3g} s ({seconds[0]:.3g} to {seconds[-1]:.3g}); returns "
        f"{returns[0]:.0f} to {returns[-1]:.0f}, {sum(r >= threshold for r in returns)} of "
        f"{len(runs)} at least {threshold}"
    )


def trained(seed: int) -> tuple[float, float]:
    import brood

    start = time.perf_counter()
    run = brood.dqn("gymnasium:CartPole-v1", seed=seed, quiet=True)
    return time.perf_counter() - start, fresh_return("CartPole-v1", run.act)


def baselines3(seed: int) -> tuple[float, float]:
    """With RL Zoo's tuned settings, until 10 episodes reach 475. Only its training is timed."""
    import gymnasium
    import torch
    from stable_baselines3 import DQN
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.monitor import Monitor

    torch.set_num_threads(1)  # Its fastest for a network this small.
    model = DQN(
        "MlpPolicy",
        "CartPole-v1",
        learning_rate=2.3e-3,
        batch_size=64,
        buffer_size=100_000,
        learning_starts=1000,
        target_update_interval=10,
        train_freq=256,
        gradient_steps=128,
        exploration_fraction=0.08,
        exploration_final_eps=0.04,
        policy_kwargs={"net_arch": [256, 256]},
        seed=seed,
        device="cpu",
    )
    judge = Monitor(gymnasium.make("CartPole-v1"))
    judging = 0.0

    def goes_on(*_: object) -> bool:
        nonlocal judging
        if model.num_timesteps % 1024 != 0:
            return True
        start = time.perf_counter()
        mean, _ = evaluate_policy(model, judge, 10)
        judging += time.perf_counter() - start
        return bool(mean < 475)

    # Twice its 50,000 steps, with the same 8,000 for epsilon to fall.
    seconds = seconds_of(model.learn, 100_000, goes_on) - judging
    return seconds, fresh_return("CartPole-v1", lambda o: model.predict(o, deterministic=True)[0])


def cartpole(command: Brood) -> Iterator[Row]:
    ours = [trained(seed) for seed in SEEDS]
    yield "`dqn` on Gymnasium's CartPole-v1, with its validation", summary(ours, 475)
    yield "Stable-Baselines3's DQN, without any", summary([baselines3(s) for s in SEEDS], 475)


def lunar_lander(command: Brood) -> Iterator[Row]:
    import brood

    for seed in THREE_SEEDS:
        run = brood.control("LunarLander-v3", seed=seed, quiet=True)
        steps = run.result.throughput["env_steps"] * run.result.seconds
        score = fresh_return("LunarLander-v3", run.act)
        yield f"`control` on LunarLander-v3, seed {seed}", f"{score:.0f}, after {steps:.2g} steps"


def ask_and_tell(command: Brood) -> Iterator[Row]:
    import torch

    import brood

    def generation(search: brood.Search) -> float:
        """Returns Brood's seconds: all but the fitness, which is timed until it is done."""
        start = time.perf_counter()
        candidates = torch.from_dlpack(search.ask())
        asked = time.perf_counter()
        fitness = candidates.square().sum(dim=1)
        torch.cuda.current_stream().synchronize()
        scored = time.perf_counter()
        search.tell(fitness)
        return asked - start + time.perf_counter() - scored

    for dtype in ("float64", "float32"):
        search = brood.Search(
            [(-5, 5)] * 100, strategy="de", population=65_536, device="cuda", dtype=dtype
        )
        share = statistics.mean([generation(search) for _ in range(600)][100:])
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            for _ in range(10):
                generation(search)
        names = [event.name for event in profile.events()]
        copies = sum("HtoD" in name or "DtoH" in name for name in names)
        yield (
            f"Ask and tell with PyTorch, `de`, 65,536 by 100 in {dtype}",
            f"{1e6 * share:.0f} µs a generation; {copies} host copies among the {len(names)} "
            "events of 10 generations",
        )

"""Benchmarks of DQN and Monte Carlo control."""

import json
import statistics
import sys
from collections.abc import Iterator

from harness import (
    ROOT,
    TEN_SEEDS,
    THREE_SEEDS,
    UNSOLVED,
    Brood,
    Result,
    Row,
    json_from,
    output_of,
    solving,
)

MAZE = ("dqn", "--env", "Maze-v0", "--checkpoint", "false")


def rate_of(runs: list[Result], work: str) -> float:
    return float(statistics.median(run["throughput"][work] for run in runs))


def dqn(brood: Brood) -> Iterator[Row]:
    runs = brood.solve("dqn", "--max-episodes", 300, seeds=TEN_SEEDS)
    episodes = statistics.median(run["training_episodes"] for run in runs)
    yield (
        "CartPole, one learner, within 300 episodes",
        f"{solving(runs)}, after {episodes:g} episodes",
    )


def pbt(brood: Brood) -> Iterator[Row]:
    for name in ("acrobot", "mountain-car"):
        config = f"examples/pbt-{name}.toml"
        runs = brood.solve("--config", ROOT / config, "--time-limit", 60)
        score = statistics.median(run["validation"] for run in runs)
        yield f"`{config}`", f"{score:.1f} in {solving(runs)}"


def updates(brood: Brood) -> Iterator[Row]:
    on_gpu = brood.device != "cpu"
    for learners in (1, 4096 if on_gpu else 16):
        printed = output_of(
            *(sys.executable, ROOT / "bench/baselines/jax_dqn.py", "--learners", learners),
            *("--unroll", *((1, 2, 4) if learners == 1 else (2,))),
        )
        peer = max(json.loads(line)["updates_per_s"] for line in printed.splitlines())
        config = ("--config", ROOT / "bench/dqn-updates.toml", "--population", learners)
        runs = brood.solve(*config, "--checkpoint", "false", seeds=THREE_SEEDS)
        rate = rate_of(runs, "updates")
        energy = f"; {runs[-1]['energy_joules']:.0f} J" if on_gpu and learners > 1 else ""
        yield (
            f"`bench/dqn-updates.toml`, population {learners}",
            f"{rate:.3g} updates/s, {rate / peer:.2f} times JAX's {peer:.3g}{energy}",
        )


def maze(brood: Brood) -> Iterator[Row]:
    limit = 30 if brood.device == "cpu" else 10
    runs = brood.solve(*MAZE, "--time-limit", limit, seeds=THREE_SEEDS)
    score = statistics.median(run["validation"] for run in runs)
    yield (
        f"New mazes solved by one learner after up to {limit} s",
        f"{score:.0%}",
    )


def replay(brood: Brood) -> Iterator[Row]:
    for learners in (1, 128) if brood.device != "cpu" else (1,):
        short = (*MAZE, *UNSOLVED, "--population", learners, "--generations", 2)
        dense = (*short, "--train-every", 1, "--replay-size", 10_000)
        rebuilt, stored = (
            rate_of(brood.solve(*dense, "--replay", kind, seeds=THREE_SEEDS), "updates")
            for kind in ("rebuilt", "stored")
        )
        yield (
            f"Rebuilt replay, population {learners}",
            f"{rebuilt:.3g} updates/s, {rebuilt / stored:.2f} times stored replay",
        )
        if brood.device != "cpu":
            program = brood.program.parent / "host_samples"
            fed = json_from(program, learners, 1000)["updates_per_s"]
            yield (
                "The same, against only building the samples on the CPU and copying them",
                f"{rebuilt / fed:.1f} times its {fed:.3g}",
            )


def lakes(brood: Brood) -> Iterator[Row]:
    for path in sorted((ROOT / "tests/data/grids").glob("FrozenLake*.map")):
        for slippery in ("false", "true"):
            flags = ("--map", path, "--slippery", slippery, "--tolerance", 0.02)
            runs = brood.solve("monte-carlo", *flags, "--time-limit", 30)
            yield f"{path.stem}, `--slippery {slippery}`", solving(runs)


def sharing(brood: Brood) -> Iterator[Row]:
    """A run of each mode goes on for at most 2 s, and its rate is that of the same run."""
    for agents in (16, 256, 4096, 65_536, 1_048_576):
        for mode in ("sync", "async", "nested-async"):
            runs = brood.solve(
                *("monte-carlo", "--env", "FrozenLake8x8-v1", "--tolerance", 0.02),
                *("--agents", agents, "--sharing", mode, "--time-limit", 2),
                seeds=THREE_SEEDS,
            )
            yield (
                f"{agents:,} agents, `{mode}`",
                f"{rate_of(runs, 'env_steps'):.2g} steps/s; {solving(runs)}",
            )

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
WARM_UP = 500
# Hidden layers, the batch, and how many learners are many.
GPU_GRID = (
    ("32-32", 32, 4096),
    ("64-64", 32, 4096),
    ("128-128", 64, 1024),
    ("120-84", 128, 1024),
    ("256-256", 32, 256),
    ("256-256", 64, 256),
    ("400-300", 100, 64),
    ("512-512", 128, 64),
)
CPU_GRID = (("64-64", 32, 16), ("120-84", 128, 4))


def rate_of(runs: list[Result], work: str) -> float:
    return float(statistics.median(run["throughput"][work] for run in runs))


def network_of(hidden: str) -> str:
    return "-".join(("in", *(f"{width}:relu" for width in hidden.split("-")), "out"))


def dqn(brood: Brood) -> Iterator[Row]:
    for hidden, batch in (("64-64", 32), ("120-84", 128), ("256-256", 64)):
        shape = ("--network", network_of(hidden), "--batch", batch)
        runs = brood.solve("dqn", *shape, "--max-episodes", 300, seeds=TEN_SEEDS)
        episodes = statistics.median(run["training_episodes"] for run in runs)
        yield (
            f"CartPole, one learner of {hidden}, batch {batch}, within 300 episodes",
            f"{solving(runs)}, after {episodes:g} episodes",
        )


def pbt(brood: Brood) -> Iterator[Row]:
    for name in ("acrobot", "mountain-car"):
        config = f"examples/pbt-{name}.toml"
        runs = brood.solve("--config", ROOT / config, "--time-limit", 60)
        score = statistics.median(run["validation"] for run in runs)
        yield f"`{config}`", f"{score:.1f} in {solving(runs)}"


def updates(brood: Brood) -> Iterator[Row]:
    grid = [
        (hidden, batch, learners, 10_000 if learners == 1 else 3000)
        for hidden, batch, many in (CPU_GRID if brood.device == "cpu" else GPU_GRID)
        for learners in (1, many)
    ]
    cases = (",".join(map(str, cell)) for cell in grid)
    peers = output_of(sys.executable, ROOT / "bench/baselines/jax_dqn.py", *cases).splitlines()
    for (hidden, batch, learners, count), line in zip(grid, peers, strict=True):
        run = brood.run(
            *("--config", ROOT / "bench/dqn-updates.toml", "--checkpoint", "false"),
            *("--network", network_of(hidden), "--batch", batch, "--population", learners),
            *("--steps", WARM_UP + count, "--seed", 1),
        )
        rate, peer = rate_of([run], "updates"), json.loads(line)["updates_per_s"]
        yield (
            f"{hidden}, batch {batch}, population {learners}",
            f"{rate:.3g} updates/s, {rate / peer:.2f} times JAX's {peer:.3g}",
        )


def hardware(brood: Brood) -> Iterator[Row]:
    """Trains in the RTL, and has Gymnasium judge the policy on 100 episodes."""
    for name, options, seeds in (
        ("CartPole-v1", ("dqn", "--max-episodes", 300), TEN_SEEDS),
        # The search for these settings saw none of these seeds.
        ("Acrobot-v1", ("--config", ROOT / "examples/fixed-acrobot.toml"), range(2001, 2011)),
    ):
        for seed in seeds:
            run = brood.run(*options, "--arithmetic", "rtl", "--seed", seed)
            policy = brood.scratch / "policy.onnx"
            export = (brood.program, "export", brood.scratch / "run")
            output_of(*export, "--format", "onnx", "--output", policy)
            judge = ROOT / "tests/judges/gymnasium_score.py"
            score = float(output_of(sys.executable, judge, policy, name, 100))
            yield (
                f"{name}, seed {seed}",
                f"{score:.1f} after {run['training_episodes']:g} episodes and "
                f"{run['seconds']:.0f} s; {run['cycles_per_update']:.0f} cycles an update",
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

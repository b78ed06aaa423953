"""Benchmarks of networks."""

import json
import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, TEN_SEEDS, THREE_SEEDS, Brood, Row, json_from, output_of, solving

SIGN_NETWORK = "in-64:sign/sign-out/sign"
BOTH_LOOPS = ("--loop", "scan", "while")
# The environment, the hidden layers and the population.
NARROW_POLICIES = ["CartPole-v1,16,65536", "CartPole-v1,16,4096", "Acrobot-v1,16,65536"]
WIDE_POLICIES = [
    "CartPole-v1,64,16384",
    "CartPole-v1,32-32,16384",
    "Acrobot-v1,64-64,4096",
    "CartPole-v1,128-128,2048",
]


def control(brood: Brood) -> Iterator[Row]:
    limit = 12 if brood.device == "cpu" else 2
    for name, *flags in (
        ("CartPole-v1",),
        ("CartPole-v1", "--network", "in-32-32-out"),
        ("Acrobot-v1",),
        ("Acrobot-v1", "--network", "in-64-64-out"),
        ("MountainCar-v0",),
        ("CartPole-v1", "--network", "in-16:sign/byte-out/byte"),
        ("CartPoleNoVel-v1",),
        ("MountainCarContinuous-v0",),
    ):
        runs = brood.solve("control", "--env", name, *flags, "--time-limit", limit, seeds=TEN_SEEDS)
        yield " ".join((name, *flags)), solving(runs)


def jax_rollouts(cases: list[str], *tunings: object) -> list[float]:
    """Its best rate on each case."""
    printed = output_of(sys.executable, ROOT / "bench/baselines/jax_neuro.py", *cases, *tunings)
    best: dict[str, float] = {}
    for line in map(json.loads, printed.splitlines()):
        case = f"{line['env']},{line['hidden']},{line['population']}"
        best[case] = max(best.get(case, 0), line["live_steps_per_s"])
    return [best[case] for case in cases]


def rollouts(brood: Brood) -> Iterator[Row]:
    # The settings that can win on each case. The others take minutes to compile or to run.
    if brood.device == "cpu":
        cases = ["CartPole-v1,16,4096", "CartPole-v1,32-32,1024"]
        peers = jax_rollouts(cases, "--layout", "vmap", "scalar", *BOTH_LOOPS, "--unroll", 1)
    else:
        cases = [*NARROW_POLICIES, *WIDE_POLICIES]
        peers = jax_rollouts(NARROW_POLICIES, "--layout", "scalar", *BOTH_LOOPS, "--unroll", 4, 10)
        peers += jax_rollouts(WIDE_POLICIES, "--layout", "vmap", "fused", "--loop", "while")
    for case, peer in zip(cases, peers, strict=True):
        name, hidden, population = case.split(",")
        runs = brood.solve(
            *("--config", ROOT / "bench/rollouts.toml", "--env", name, "--checkpoint", "false"),
            *("--network", f"in-{hidden}-out", "--population", population),
            seeds=THREE_SEEDS,
        )
        rate = statistics.median(run["throughput"]["env_steps"] for run in runs)
        yield (
            f"{name}, {hidden}, population {population}",
            f"{rate:.3g} steps/s, {rate / peer:.2f} times JAX's {peer:.3g}",
        )


def layers(brood: Brood) -> Iterator[Row]:
    networks = 64 if brood.device == "cpu" else 4096
    program = brood.program.parent / "time_layers"
    times = {}
    peer = 0.0
    if brood.device != "cpu":
        peer = json_from(sys.executable, ROOT / "bench/baselines/torch_layers.py")["seconds"]
        yield "PyTorch's batched products in bf16", f"{peer * 1e3:.3g} ms"
    for weights, values in (("float", ""), ("byte", ":sign"), ("sign", ":sign")):
        network = f"256{values}-256{values}/{weights}-256{values}/{weights}-10/{weights}"
        result = json_from(program, brood.device, network, networks, 1024)
        seconds = times[weights] = result["seconds"]
        yield (
            f"{networks} of `{network}` on 1,024 cases",
            f"{seconds * 1e3:.3g} ms, {times['float'] / seconds:.1f} times as fast as floats"
            + (f" and {peer / seconds:.2g} as PyTorch" if peer > 0 else "")
            + f"; {result['weight_bytes'] / 1e6:.4g} MB of weights",
        )


def spread(scores: list[float]) -> str:
    return f"{statistics.mean(scores):.1%} ({min(scores):.1%} to {max(scores):.1%})"


def classify(brood: Brood) -> Iterator[Row]:
    if "BROOD_TEST_DATA" not in os.environ:
        yield "Classification", "skipped: BROOD_TEST_DATA is not set"
        return
    for name in ("iris", "breast_w"):
        table = Path(os.environ["BROOD_TEST_DATA"], f"tables/pmlb_{name}.tsv")
        runs = brood.solve("classify", "--data", table, "--target", "target", seeds=range(1, 21))
        seconds = statistics.median(run["seconds"] for run in runs)
        accuracy = spread([run["validation"] for run in runs])
        yield f"PMLB's {name}, held-out accuracy", f"{accuracy} in {seconds:.2g} s"


def digits(brood: Brood) -> Iterator[Row]:
    from sklearn.datasets import load_digits

    table = brood.scratch / "digits.csv"
    load_digits(as_frame=True).frame.to_csv(table, index=False)
    for name, options in {"default": (), "sign weights": ("--network", SIGN_NETWORK)}.items():
        runs = brood.solve("classify", "--data", table, "--target", "target", *options)
        seconds = statistics.median(run["seconds"] for run in runs)
        accuracy = spread([run["validation"] for run in runs])
        yield f"scikit-learn's digits, {name}, held-out accuracy", f"{accuracy} in {seconds:.2g} s"


def reversi(brood: Brood) -> Iterator[Row]:
    runs = brood.solve("reversi")
    wins = spread([run["validation"] for run in runs])
    yield "Reversi, wins against the greedy opponent", f"{wins}; {solving(runs)}"

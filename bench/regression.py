"""Benchmarks of symbolic regression."""

import math
import os
import random
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import public_tables
from feynman import LAWS, Law
from harness import ROOT, SEEDS, Brood, Result, Row, json_from, output_of

SECONDS = 10
# The rest of the time goes to making the shortlist.
BUDGET = ("--time-limit", SECONDS - 0.5)


def scored_on(brood: Brood, table: Path) -> Result:
    return json_from(brood.program, "eval", brood.scratch / "run", "--data", table, "--json")


def r2_of(result: Result) -> float:
    """A formula that is not finite on some row has the worst score."""
    r2 = result["r2"]
    return -math.inf if r2 is None or math.isnan(r2) else float(r2)


def rate_table(folder: Path) -> Path:
    """16,384 rows of random whole numbers from 1 to 99, and y = a*b/(c + d), rounded down."""
    rng = random.Random(1)
    rows = ([rng.randint(1, 99) for _ in "abcd"] for _ in range(16384))
    path = folder / "rate.csv"
    path.write_text(
        "a,b,c,d,y\n" + "".join(f"{a},{b},{c},{d},{a * b // (c + d)}\n" for a, b, c, d in rows)
    )
    return path


def rate(brood: Brood) -> Iterator[Row]:
    def measured(*options: object) -> str:
        runs = brood.solve(*options)
        speed = statistics.median(run["throughput"]["gp_ops"] for run in runs)
        return f"{speed:.3g}/s, for {statistics.median(run['seconds'] for run in runs):.2g} s"

    if "BROOD_TEST_DATA" in os.environ:
        table = Path(os.environ["BROOD_TEST_DATA"], "tables", "operon_Concrete.csv")
        yield "Concrete", measured("regression", "--data", table, "--target", "Y")
    config = ("--config", ROOT / "bench/regression-gpu.toml")
    yield "`bench/regression-gpu.toml`", measured(*config, "--data", rate_table(brood.scratch))


def attempt(brood: Brood, law: Law, noise: float) -> Result:
    table = law.write(brood.scratch / "law.csv", noise)
    run = brood.run("regression", "--data", table, "--target", "y", *BUDGET)
    found = output_of(brood.program, "export", brood.scratch / "run", "--format", "sympy")
    return {"recovered": law.is_recovered_by(found), "seconds": run["seconds"], "found": found}


def laws(brood: Brood) -> Iterator[Row]:
    for noise in (0, 0.01):
        attempts = {law.name: attempt(brood, law, noise) for law in LAWS}
        times = [own["seconds"] for own in attempts.values() if own["recovered"]]
        missed = ", ".join(name for name, own in attempts.items() if not own["recovered"])
        yield (
            f"Feynman's laws with {noise:.0%} noise, within {SECONDS} s each",
            f"{len(times)} of {len(LAWS)} recovered, "
            f"in a median of {statistics.median(times):.2g} s; missed: {missed or 'none'}",
        )


def contest(brood: Brood, frame: Any, target: str, seed: int) -> Result:
    """The held-out R2 of Brood and its peers on one split. Operon meets only the CPU."""
    training, held_out = public_tables.split(frame, target, seed, brood.scratch)
    data = ("--data", training, "--target", target, "--holdout", 0)
    brood.run("regression", *data, *BUDGET, "--seed", seed)
    ours = scored_on(brood, held_out)
    program = (sys.executable, ROOT / "bench/baselines/table_peers.py")
    peers = json_from(*program, training, held_out, seed, SECONDS if brood.device == "cpu" else 0)
    return {"brood": r2_of(ours), "size": ours["formula_size"], **peers}


def standings(contests: dict[str, list[Result]]) -> Iterator[Row]:
    medians = {
        name: {key: statistics.median(split[key] for split in splits) for key in splits[0]}
        for name, splits in contests.items()
    }
    for name, own in medians.items():
        yield name, ", ".join(f"{key} {value:.4g}" for key, value in own.items())
    for peer in ("operon", "boosting", "ridge"):
        if leads := [own["brood"] - own[peer] for own in medians.values() if peer in own]:
            ahead = f"ahead on {sum(lead > 0 for lead in leads)} of {len(leads)} tables"
            yield f"Against {peer}", f"{ahead}, by a median of {statistics.median(leads):.3f}"
    runs = [(s["brood"] - s["ridge"], name) for name, splits in contests.items() for s in splits]
    yield "The worst run against ridge", "{:.3f}, on {}".format(*min(runs))
    yield "The most nodes", str(max(s["size"] for splits in contests.values() for s in splits))


def tables(brood: Brood) -> Iterator[Row]:
    yield from standings(
        {
            name: [contest(brood, frame, target, seed) for seed in SEEDS]
            for name, frame, target in public_tables.tables()
        }
    )

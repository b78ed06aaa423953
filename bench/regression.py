"""Benchmarks of symbolic regression."""

import csv
import math
import os
import random
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, SEEDS, Brood, Result, Row, json_from
from physics import LAWS

TABLES = (
    "operon_Concrete.csv",
    "operon_Nikuradse_1.csv",
    "operon_Pagie-1.csv",
    "pmlb_560_bodyfat.tsv",
)
SECONDS = 10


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
        table = Path(os.environ["BROOD_TEST_DATA"], "tables", TABLES[0])
        yield "Concrete", measured("regression", "--data", table, "--target", "Y")
    config = ("--config", ROOT / "bench/regression-gpu.toml")
    yield "`bench/regression-gpu.toml`", measured(*config, "--data", rate_table(brood.scratch))


def laws(brood: Brood) -> Iterator[Row]:
    limit = 30 if brood.device == "cpu" else 10
    times, missed, solved = [], [], 0
    for law in LAWS:
        inside = law.write(brood.scratch / "inside.csv", outside=False)
        run = brood.run("regression", "--data", inside, "--target", "y", "--time-limit", limit)
        score = scored_on(brood, law.write(brood.scratch / "outside.csv", outside=True))
        solved += run["solved"]
        if r2_of(score) > 0.9999:
            times.append(run["seconds"])
        else:
            missed.append(law.name)
    yield (
        f"Laws of physics, within {limit} s each",
        f"{len(times)} of {len(LAWS)} recovered and {solved} solved, in "
        f"{statistics.median(times):.2g} s (up to {max(times):.2g}); "
        f"missed: {', '.join(missed) or 'none'}",
    )


def split(table: Path, seed: int, folder: Path) -> tuple[Path, Path, str]:
    """Writes three quarters of the rows and the rest, and also returns the target's name."""
    with table.open(newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t" if table.suffix == ".tsv" else ",")
    random.Random(seed).shuffle(rows)
    cut = len(rows) // 4
    paths = folder / "training.csv", folder / "held-out.csv"
    for path, part in zip(paths, (rows[cut:], rows[:cut]), strict=True):
        path.write_text("".join(",".join(row) + "\n" for row in (header, *part)))
    return *paths, header[-1]


def medians(scores: list[Result], size: str) -> str:
    r2 = statistics.median(r2_of(score) for score in scores)
    return f"R2 {r2:.4f} with {statistics.median(score[size] for score in scores):g} nodes"


def tables(brood: Brood) -> Iterator[Row]:
    if "BROOD_TEST_DATA" not in os.environ:
        yield "Regression tables", "skipped: BROOD_TEST_DATA is not set"
        return
    for name in TABLES:
        ours, peers = [], []
        for seed in SEEDS:
            table = Path(os.environ["BROOD_TEST_DATA"], "tables", name)
            training, held_out, target = split(table, seed, brood.scratch)
            # The rest of the time goes to making the shortlist.
            budget = ("--time-limit", SECONDS - 0.5 if brood.device == "cpu" else 2)
            data = ("--data", training, "--target", target, "--holdout", 0)
            brood.run("regression", *data, *budget, "--seed", seed)
            ours.append(scored_on(brood, held_out))
            if brood.device == "cpu":
                peer = (sys.executable, ROOT / "bench/baselines/operon_fit.py")
                peers.append(json_from(*peer, training, held_out, SECONDS, seed))
        against = f"; Operon {medians(peers, 'size')}" if peers else ""
        yield name, medians(ours, "formula_size") + against

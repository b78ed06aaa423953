"""Benchmarks of islands on MPI ranks."""

import statistics
from collections.abc import Iterator

from harness import SEEDS, Brood, Row, json_from

MPIRUN = ("mpirun", "--allow-run-as-root", "--bind-to", "core", "-n")


def scaling(brood: Brood) -> Iterator[Row]:
    search = ("multiplexer", "--bits", 20, "--islands", 4, "--generations", 40)
    flags = ("--stop-when-solved", "false", "--device", "cpu", "--threads", 1, "--quiet", "--json")
    folder = ("--out", brood.scratch / "run", "--overwrite")
    gains = []
    for seed in SEEDS:
        one, two = (
            json_from(
                *MPIRUN, ranks, brood.program, "run", *search, *flags, *folder, "--seed", seed
            )
            for ranks in (1, 2)
        )
        gains.append(one["seconds"] / two["seconds"])
    yield (
        "4 islands of the 20-mux: two ranks against one",
        f"{statistics.median(gains):.2f} times ({min(gains):.2f} to {max(gains):.2f})",
    )


def messages(brood: Brood) -> Iterator[Row]:
    flags = ("--islands", 2, "--generations", 31, "--stop-when-solved", "false")
    for problem in (
        ("multiplexer", "--bits", 37, "--population", 256),
        ("control", "--population", 256),
        ("dqn", "--strategy", "pbt", "--population", 4),
    ):
        run = brood.run(*problem, *flags)
        size = run["migration_bytes"] / run["migrations"] / 2
        yield f"A message of 2 migrants, {problem[0]}", f"{size:,.0f} bytes"

"""Benchmarks of the loop itself: its latency, and how it grows with generations, size and cores."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import UNSOLVED, Brood, Row
from regression import rate_table

Work = tuple[object, ...]


def generation(brood: Brood) -> Iterator[Row]:
    onemax = ("onemax", "--size", 256, "--population", 1024, "--generations", 10_000, *UNSOLVED)
    times = sorted(run["seconds"] / run["generations"] * 1e6 for run in brood.solve(*onemax))
    yield (
        "A generation of 1,024 on 256-bit onemax",
        f"{statistics.median(times):.3g} µs ({times[0]:.3g} to {times[-1]:.3g})",
    )


def resident_megabytes(brood: Brood, *options: object) -> float:
    """The most host memory that a run held. getrusage() would count this script's too."""
    process = subprocess.Popen(brood.command(*options), stdout=subprocess.DEVNULL)
    kibibytes = 0
    while process.poll() is None:
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            kibibytes = int(peak[1])
        time.sleep(0.001)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return kibibytes * 1024 / 1e6


def memory(brood: Brood) -> Iterator[Row]:
    works: list[Work] = [("onemax", "--size", 256)]
    if brood.device == "cpu":
        works += [
            ("multiplexer", "--bits", 11, "--sample", 256, "--max-size", 63),
            ("zdt1", "--size", 4),
        ]
    for work in works:
        short, long = (
            resident_megabytes(brood, *work, "--population", 8, "--generations", count, *UNSOLVED)
            for count in (100_000, 1_000_000)
        )
        yield (
            f"`{work[0]}`, 100,000 and 1,000,000 generations",
            f"{short:.1f} and {long:.1f} MB",
        )


def populations(brood: Brood) -> Iterator[Row]:
    on_gpu = brood.device != "cpu"
    works: tuple[tuple[Work, int], ...] = (
        (("multiplexer", "--bits", 37 if on_gpu else 20), 16384 if on_gpu else 4096),
        (("rastrigin", "--size", 100, "--strategy", "de"), 65536 if on_gpu else 4096),
        (("control", "--env", "Pendulum-v1"), 65536 if on_gpu else 256),
        (
            ("regression", "--data", rate_table(brood.scratch), "--target", "y"),
            4096 if on_gpu else 256,
        ),
    )
    for work, size in works:
        brief = (*work, "--generations", 10, "--seed", 1, "--checkpoint", "false", *UNSOLVED)
        usual, large = (brood.run(*brief, "--population", count) for count in (size, 10 * size))
        wait, room = (large[key] / usual[key] for key in ("seconds", "buffer_bytes"))
        yield (
            f"`{work[0]}`, ten times {size:,} individuals",
            f"{wait:.1f} times the time, {room:.1f} times the memory",
        )


def cores(brood: Brood) -> Iterator[Row]:
    counts = [count for count in (1, 2, 4, 8, 16) if count <= len(os.sched_getaffinity(0))]
    works: tuple[Work, ...] = (
        ("multiplexer", "--bits", 37, "--generations", 60),
        (
            "rastrigin",
            "--size",
            100,
            "--strategy",
            "de",
            "--population",
            16384,
            "--generations",
            60,
        ),
        ("control", "--env", "Pendulum-v1", "--population", 4096, "--generations", 10),
        ("dqn", "--population", 16, "--generations", 1, "--steps", 5000),
    )
    for work in works:
        brief = (*work, "--seed", 1, "--checkpoint", "false", *UNSOLVED)
        times = [brood.run(*brief, "--threads", count)["seconds"] for count in counts]
        yield (
            f"`{work[0]}` on {', '.join(map(str, counts))} threads",
            f"{', '.join(f'{times[0] / each:.1f}' for each in times)} times one's {times[0]:.2g} s",
        )

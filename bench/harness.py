"""Runs Brood and its peers, and words their results."""

import json
import statistics
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SEEDS = range(1, 6)
THREE_SEEDS = range(1, 4)
TEN_SEEDS = range(1, 11)
UNSOLVED = ("--stop-when-solved", "false")

Result = dict[str, Any]
Row = tuple[str, str]


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def json_from(*command: object) -> Result:
    result: Result = json.loads(output_of(*command))
    return result


@dataclass
class Brood:
    program: Path
    device: str
    scratch: Path

    def command(self, *options: object) -> list[str]:
        words = (
            *(self.program, "run", *options, "--device", self.device),
            *("--out", self.scratch / "run", "--overwrite", "--quiet", "--json"),
        )
        return [str(word) for word in words]

    def run(self, *options: object) -> Result:
        return json_from(*self.command(*options))

    def export(self) -> str:
        """The champion of the latest run."""
        return output_of(self.program, "export", self.scratch / "run")

    def solve(self, *options: object, seeds: Iterable[int] = SEEDS) -> list[Result]:
        return [self.run(*options, "--seed", seed) for seed in seeds]


def solving(results: list[Result]) -> str:
    """The median time, in which a run that did not solve counts as endless."""
    seconds = sorted(r["seconds"] if r["solved"] else float("inf") for r in results)
    solved = sum(r["solved"] for r in results)
    return (
        f"{statistics.median(seconds):.3g} s ({seconds[0]:.3g} to {seconds[-1]:.3g}), "
        f"{solved} of {len(results)} solved"
    )

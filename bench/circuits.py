"""Benchmarks of graphs of gates, on the functions of the IWLS contest."""

import csv
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import TypeVar

from harness import Brood, Result, Row, output_of

T = TypeVar("T")

ABC = os.environ.get("ABC", "yosys-abc")
ABC_STARTS = (
    "collapse; strash; &get; &ttopt -I {inputs} -O {outputs} -X 40; &put; dc2",
    "collapse; sop; fx; strash; dc2; dc2",
)
# These two in turn did better than either alone, or than with &eslim or &transduction as a third.
ABC_STEPS = (
    "&get; &deepsyn -T {seconds} -S {seed}; &put",
    "rewire -I 100000000 -T {seconds} -S {seed}",
)


@dataclass
class Function:
    table: Path
    inputs: int
    outputs: int
    record: int

    @property
    def is_small(self) -> bool:
        return self.inputs <= 12 and self.record <= 200


def functions() -> list[Function]:
    folder = Path(os.environ["BROOD_TEST_DATA"]) / "iwls"
    rows = csv.DictReader((folder / "best_known.tsv").read_text().splitlines(), delimiter="\t")
    listed = (
        Function(
            folder / f"{r['id']}.truth", *(int(r[k]) for k in ("inputs", "outputs", "best_2025"))
        )
        for r in rows
    )
    return [function for function in listed if function.table.exists()]


def disguised(function: Function, folder: Path) -> Function:
    """With its inputs and outputs shuffled, and half of them inverted."""
    rng = random.Random(function.table.name)
    cases = [rng.getrandbits(function.inputs)]
    for place in rng.sample(range(function.inputs), function.inputs):
        cases += [case ^ 1 << place for case in cases]
    lines = function.table.read_text().split()
    rng.shuffle(lines)
    spellings = (str.maketrans("01", rng.choice(("01", "10"))) for _ in lines)
    rows = ("".join(line[case] for case in cases).translate(next(spellings)) for line in lines)
    table = folder / function.table.name
    table.write_text("\n".join(rows) + "\n")
    return replace(function, table=table)


def gates_in(function: Function, aiger: Path) -> int:
    """Counts the and gates, once ABC has confirmed the circuit."""
    verdict = output_of(ABC, "-q", f"read_truth -xf {function.table}; strash; cec -n {aiger}")
    if "Networks are equivalent" not in verdict:
        raise RuntimeError(f"{aiger} does not compute {function.table}: {verdict}")
    return int(aiger.read_bytes().split(maxsplit=6)[5])


def evolve(brood: Brood, function: Function, seconds: float) -> Result:
    """On a GPU or one core. Its "gates" are those of the export."""
    own = replace(brood, scratch=brood.scratch / function.table.stem)
    result = own.run("circuit", "--table", function.table, "--time-limit", seconds, "--threads", 1)
    aiger = own.scratch / "brood.aig"
    output_of(own.program, "export", own.scratch / "run", "--format", "aiger", "--output", aiger)
    return result | {"gates": gates_in(function, aiger)}


def abc_gates(function: Function, seconds: float) -> int:
    """From the better start, the steps take turns of a sixth of the time."""
    deadline = time.monotonic() + seconds
    best, made = (function.table.with_suffix(f".{name}.aig") for name in ("best", "made"))
    sizes: list[int] = []

    def attempt(commands: str, allowed: float) -> None:
        made.unlink(missing_ok=True)
        # A step may overrun its own limit. It then gets a grace, and is dropped after that.
        with suppress(subprocess.TimeoutExpired):
            command = [ABC, "-q", f"{commands}; strash; write_aiger {made}"]
            subprocess.run(command, capture_output=True, timeout=allowed + 2, check=False)
        if made.exists():
            sizes.append(int(made.read_bytes().split(maxsplit=6)[5]))
            if sizes[-1] == min(sizes):
                made.replace(best)

    for start in ABC_STARTS:
        shaped = start.format(inputs=function.inputs, outputs=function.outputs)
        attempt(f"read_truth -xf {function.table}; {shaped}", seconds / (6 if sizes else 1))
    for seed, step in enumerate(cycle(ABC_STEPS), 1):
        turn = round(min(seconds / 6, deadline - time.monotonic()))
        if turn < 1:
            break
        attempt(f"read {best}; {step.format(seconds=turn, seed=seed % 100)}", 1.5 * turn)
    return gates_in(function, best)


def in_parallel(work: Callable[[Function], T], chosen: list[Function], jobs: int) -> list[T]:
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, chosen))


def cores() -> int:
    """One is left for a GPU's host, where there are many."""
    count = len(os.sched_getaffinity(0))
    return count - 1 if count > 4 else count


def against_records(chosen: list[Function], gates: list[int]) -> str:
    ratios = [found / function.record for function, found in zip(chosen, gates, strict=True)]
    return (
        f"{statistics.geometric_mean(ratios):.3f} times the records; "
        f"{sum(r <= 1 for r in ratios)} of {len(ratios)} matched, "
        f"{sum(r < 1 for r in ratios)} of them beaten"
    )


def small_functions(brood: Brood) -> Iterator[Row]:
    chosen = [disguised(function, brood.scratch) for function in functions() if function.is_small]
    on_gpu = brood.device != "cpu"
    results = in_parallel(lambda f: evolve(brood, f, 10), chosen, 1 if on_gpu else cores())
    yield "Small IWLS functions, 10 s", against_records(chosen, [r["gates"] for r in results])
    yield (
        "Their gates",
        " ".join(f"{f.table.stem}:{r['gates']}" for f, r in zip(chosen, results, strict=True)),
    )


def move_rates(brood: Brood) -> Iterator[Row]:
    """Each function has the GPU and one core at once, with the other cores idle."""
    ratios = []
    for function in (disguised(f, brood.scratch) for f in functions() if f.is_small):
        both = (brood, Brood(brood.program, "cpu", brood.scratch / "cpu"))
        with ThreadPoolExecutor(2) as pool:
            gpu, cpu = pool.map(evolve, both, (function, function), (3, 3))
        ratios.append(gpu["throughput"]["moves"] / cpu["throughput"]["moves"])
        yield function.table.stem, f"{gpu['throughput']['moves']:.3g}/s, {ratios[-1]:.0f} times"
    yield "Moves a second, against one core", f"{statistics.geometric_mean(ratios):.0f} times"


def all_functions(brood: Brood) -> Iterator[Row]:
    chosen = [disguised(function, brood.scratch) for function in functions()]
    quick = in_parallel(lambda f: evolve(brood, f, 1)["gates"], chosen, cores())
    yield "All IWLS functions, 1 s", against_records(chosen, quick)
    with ThreadPoolExecutor(cores()) as pool:
        evolved = pool.map(lambda f: evolve(brood, f, 60)["gates"], chosen)
        pairs = list(zip(evolved, pool.map(lambda f: abc_gates(f, 60), chosen), strict=True))
    yield "All IWLS functions, 60 s", against_records(chosen, [ours for ours, _ in pairs])
    yield "ABC, 60 s", against_records(chosen, [theirs for _, theirs in pairs])
    yield (
        "Brood against ABC",
        (f"smaller on {sum(a < b for a, b in pairs)}, larger on {sum(a > b for a, b in pairs)}"),
    )
    yield (
        "Their gates",
        " ".join(f"{f.table.stem}:{a}/{b}" for f, (a, b) in zip(chosen, pairs, strict=True)),
    )

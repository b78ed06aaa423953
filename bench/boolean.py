"""Benchmarks of Boolean programs."""

import os
import random
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, SEEDS, THREE_SEEDS, Brood, Result, Row, json_from, solving


def gp_rate(results: list[Result]) -> float:
    return statistics.median(float(result["throughput"]["gp_ops"]) for result in results)


def disguised_multiplexer(address_bits: int, folder: Path) -> Path:
    """A PLA of the multiplexer with its inputs shuffled, and half of them inverted."""
    rng = random.Random(address_bits)
    inputs = address_bits + 2**address_bits
    places = rng.sample(range(inputs), inputs)
    inverted = [rng.randrange(2) for _ in places]
    lines = [f".i {inputs}", ".o 1"]
    for line in range(2**address_bits):
        values = {bit: line >> bit & 1 for bit in range(address_bits)} | {address_bits + line: 1}
        cube = (str(values[i] ^ inverted[i]) if i in values else "-" for i in places)
        lines.append("".join(cube) + " 1")
    path = folder / "disguised.pla"
    path.write_text("\n".join(lines) + "\n")
    return path


def gpu_solving(brood: Brood) -> Iterator[Row]:
    yield "20-mux", "1 s", solving(brood.solve("multiplexer", "--bits", 20))
    yield "37-mux", "1 s", solving(brood.solve("multiplexer", "--bits", 37))
    yield "70-mux", "15 s", solving(brood.solve("multiplexer", "--bits", 70))
    table = disguised_multiplexer(5, brood.scratch)
    yield "37-mux as a disguised PLA", "as fast", solving(brood.solve("circuit", "--table", table))
    yield "Even-11-parity, 2 ADFs", "10 s", solving(brood.solve("parity", "--bits", 11))


def record(brood: Brood) -> Iterator[Row]:
    runs = brood.solve("multiplexer", "--bits", 135, "--time-limit", 300, seeds=THREE_SEEDS)
    yield "135-mux", "2 of 3 in 300 s", solving(runs)


def gpu_rate(brood: Brood) -> Iterator[Row]:
    result = brood.run("--config", ROOT / "bench/mux37-gpu.toml")
    measured = f"{gp_rate([result]):.3g}/s in {result['buffer_bytes'] / 1e9:.2f} GB"
    yield "`bench/mux37-gpu.toml`", "3e14/s in 1.5 GB", measured


def langdon(brood: Brood, bits: int, target: str) -> Iterator[Row]:
    config = f"examples/langdon-{bits}.toml"
    plain = brood.solve("--config", ROOT / config)
    yield f"`{config}`", target, f"{solving(plain)}, {gp_rate(plain):.3g}/s"
    adfs = brood.solve(
        "--config", ROOT / config, "--adfs", 2, seeds=THREE_SEEDS if bits == 37 else SEEDS
    )
    ratio = gp_rate(adfs) / gp_rate(plain)
    yield "The same, `--adfs 2`", "solved, 0.8 of that rate", f"{solving(adfs)}, {ratio:.2f} of it"


def cpu_solving(brood: Brood) -> Iterator[Row]:
    yield "11-mux", "a few seconds", solving(brood.solve("multiplexer", "--bits", 11))
    yield "20-mux", "a minute", solving(brood.solve("multiplexer", "--bits", 20))


def cpu_rate(brood: Brood) -> Iterator[Row]:
    ours, theirs = [], []
    for seed in SEEDS:  # In turns, so that both meet the same load on the machine.
        ours.append(brood.run("--config", ROOT / "bench/mux11-cpu.toml", "--seed", seed))
        baseline = ROOT / "bench/baselines/deap_mux.py"
        peer = json_from(sys.executable, baseline, 11, 4000, 40, "tuned", "--seed", seed)
        theirs.append(peer["gpops_total"])
    rate, deap = gp_rate(ours), statistics.median(theirs)
    measured = f"{rate:.3g}/s, {rate / deap:.0f} times DEAP's {deap:.3g}/s"
    yield "`bench/mux11-cpu.toml`", "100 times tuned DEAP", measured


def small_tables(brood: Brood) -> Iterator[Row]:
    if "BROOD_TEST_DATA" not in os.environ:
        yield "Small tables", "10 s", "skipped: BROOD_TEST_DATA is not set"
        return
    for name in ("dekoder", "wim", "newtag"):
        table = Path(os.environ["BROOD_TEST_DATA"], f"circuits/espresso_{name}.pla")
        yield f"Espresso's {name}", "10 s", solving(brood.solve("circuit", "--table", table))

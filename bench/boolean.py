"""Benchmarks of Boolean programs."""

import os
import random
import statistics
import sys
import tomllib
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
    for bits in (20, 37, 70, 135):
        runs = brood.solve("multiplexer", "--bits", bits)
        yield f"{bits}-mux", f"{solving(runs)}, {gp_rate(runs):.3g}/s"
    table = disguised_multiplexer(5, brood.scratch)
    yield (
        "37-mux as a disguised PLA",
        solving(brood.solve("circuit", "--genome", "tree", "--table", table)),
    )
    yield "Even-11-parity, 2 ADFs", solving(brood.solve("parity", "--bits", 11))


def record(brood: Brood) -> Iterator[Row]:
    runs = brood.solve("multiplexer", "--bits", 264, "--time-limit", 540, seeds=THREE_SEEDS)
    yield "264-mux", f"{solving(runs)}, {gp_rate(runs):.3g}/s"


def gpu_rate(brood: Brood) -> Iterator[Row]:
    result = brood.run("--config", ROOT / "bench/mux37-gpu.toml")
    measured = f"{gp_rate([result]):.3g}/s in {result['buffer_bytes'] / 1e9:.2f} GB"
    yield "`bench/mux37-gpu.toml`", measured


def langdon(brood: Brood, bits: int) -> Iterator[Row]:
    config = f"examples/langdon-{bits}.toml"
    plain = brood.solve("--config", ROOT / config)
    yield f"`{config}`", f"{solving(plain)}, {gp_rate(plain):.3g}/s"
    adfs = brood.solve(
        "--config", ROOT / config, "--adfs", 2, seeds=THREE_SEEDS if bits == 37 else SEEDS
    )
    ratio = gp_rate(adfs) / gp_rate(plain)
    yield "The same, `--adfs 2`", f"{solving(adfs)}, {ratio:.2f} of it"


def cpu_solving(brood: Brood) -> Iterator[Row]:
    yield "11-mux", solving(brood.solve("multiplexer", "--bits", 11))
    yield "20-mux", solving(brood.solve("multiplexer", "--bits", 20))


def cpu_rate(brood: Brood) -> Iterator[Row]:
    config = ROOT / "bench/mux11-cpu.toml"
    ours, theirs = [], []
    for seed in SEEDS:  # In turns, so that both meet the same load on the machine.
        ours.append(brood.run("--config", config, "--seed", seed))
        baseline = ROOT / "bench/baselines/deap_mux.py"
        peer = json_from(sys.executable, baseline, 11, 4000, 40, "tuned", "--seed", seed)
        theirs.append(peer["gpops_total"])
    # DEAP does not score a child that no operator has touched, so those do not count for Brood.
    settings = tomllib.loads(config.read_text())
    untouched = (1 - settings["crossover-rate"]) * (1 - settings["mutation-rate"])
    rate, deap = gp_rate(ours) * (1 - untouched), statistics.median(theirs)
    yield "`bench/mux11-cpu.toml`", f"{rate:.3g}/s, {rate / deap:.0f} times DEAP's {deap:.3g}/s"


def small_tables(brood: Brood) -> Iterator[Row]:
    if "BROOD_TEST_DATA" not in os.environ:
        yield "Small tables", "skipped: BROOD_TEST_DATA is not set"
        return
    for name in ("dekoder", "wim", "newtag"):
        table = Path(os.environ["BROOD_TEST_DATA"], f"circuits/espresso_{name}.pla")
        yield (
            f"Espresso's {name}",
            solving(brood.solve("circuit", "--genome", "tree", "--table", table)),
        )

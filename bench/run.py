#!/usr/bin/env python3
"""Runs the benchmarks for one device, and prints their table in Markdown."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SEEDS = range(1, 6)

Result = dict[str, Any]
Row = tuple[str, str, str]


def json_from(*command: object) -> Result:
    output = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE)
    result: Result = json.loads(output.stdout)
    return result


@dataclass
class Brood:
    program: Path
    device: str
    scratch: Path

    def run(self, *options: object) -> Result:
        return json_from(
            *(self.program, "run", *options, "--device", self.device),
            *("--out", self.scratch / "run", "--overwrite", "--quiet", "--json"),
        )

    def solve(self, *options: object) -> list[Result]:
        return [self.run(*options, "--seed", seed) for seed in SEEDS]


def gp_rate(results: list[Result]) -> float:
    return statistics.median(float(result["throughput"]["gp_ops"]) for result in results)


def solving(results: list[Result]) -> str:
    """The median time, in which a run that did not solve counts as endless."""
    seconds = sorted(r["seconds"] if r["solved"] else float("inf") for r in results)
    solved = sum(r["solved"] for r in results)
    return (
        f"{statistics.median(seconds):.3g} s ({seconds[0]:.3g} to {seconds[-1]:.3g}), "
        f"{solved} of {len(results)} solved"
    )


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
    yield "37-mux", "5 s", solving(brood.solve("multiplexer", "--bits", 37))
    table = disguised_multiplexer(5, brood.scratch)
    yield "37-mux as a disguised PLA", "as fast", solving(brood.solve("circuit", "--table", table))
    yield "Even-11-parity, 2 ADFs", "10 s", solving(brood.solve("parity", "--bits", 11))


def gpu_rate(brood: Brood) -> Iterator[Row]:
    result = brood.run("--config", ROOT / "bench/mux37-gpu.toml")
    measured = f"{gp_rate([result]):.3g}/s in {result['buffer_bytes'] / 1e9:.2f} GB"
    yield "`bench/mux37-gpu.toml`", "1e14/s in 1.5 GB", measured


def langdon(brood: Brood, bits: int, target: str) -> Iterator[Row]:
    config = f"examples/langdon-{bits}.toml"
    plain = brood.solve("--config", ROOT / config)
    yield f"`{config}`", target, f"{solving(plain)}, {gp_rate(plain):.3g}/s"
    adfs = brood.solve("--config", ROOT / config, "--adfs", 2)
    ratio = gp_rate(adfs) / gp_rate(plain)
    yield "The same, `--adfs 2`", "solved, 0.5 of that rate", f"{solving(adfs)}, {ratio:.2f} of it"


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
    yield "`bench/mux11-cpu.toml`", "30 times tuned DEAP", measured


def small_tables(brood: Brood) -> Iterator[Row]:
    if "BROOD_TEST_DATA" not in os.environ:
        yield "Small tables", "10 s", "skipped: BROOD_TEST_DATA is not set"
        return
    for name in ("dekoder", "wim", "newtag"):
        table = Path(os.environ["BROOD_TEST_DATA"], f"circuits/espresso_{name}.pla")
        yield f"Espresso's {name}", "10 s", solving(brood.solve("circuit", "--table", table))


def evaluation_rate(results: list[Result]) -> float:
    return statistics.median(float(r["evaluations"] / r["seconds"]) for r in results)


def best_fitness(results: list[Result]) -> str:
    best = sorted(result["best_fitness"] for result in results)
    return f"{statistics.median(best):.3g} ({best[0]:.3g} to {best[-1]:.3g})"


def cpu_de(brood: Brood) -> Iterator[Row]:
    config = ROOT / "bench/de-cpu.toml"
    pagmo = brood.scratch / "pagmo_de"
    source = ROOT / "bench/baselines/pagmo_de.cpp"
    libraries = ("-lpagmo", "-lboost_serialization")
    subprocess.run(["c++", "-std=c++17", "-O3", source, "-o", pagmo, *libraries], check=True)
    settings = tomllib.loads(config.read_text())
    shared = [settings[key] for key in ("size", "population", "generations", "de-weight")]
    for crossover, rate in (("exponential", settings["de-crossover-rate"]), ("binomial", 0.02)):
        ours, theirs = [], []
        for seed in SEEDS:
            flags = ("--de-crossover", crossover, "--de-crossover-rate", rate, "--seed", seed)
            ours.append(brood.run("--config", config, *flags))
            theirs.append(json_from(pagmo, *shared, rate, crossover, seed))
        speed, peer = evaluation_rate(ours), evaluation_rate(theirs)
        yield (
            f"`bench/de-cpu.toml`, {crossover}, CR {rate}",
            "pagmo2's rate and result",
            f"{speed:.3g}/s, {speed / peer:.1f} times its {peer:.3g}/s; "
            f"best {best_fitness(ours)} against {best_fitness(theirs)}",
        )


def gpu_de(brood: Brood) -> Iterator[Row]:
    for crossover in ("exponential", "binomial"):
        result = brood.run("--config", ROOT / "bench/de-gpu.toml", "--de-crossover", crossover)
        yield f"`bench/de-gpu.toml`, {crossover}", "2e8/s", f"{evaluation_rate([result]):.3g}/s"


def plugin(brood: Brood) -> Iterator[Row]:
    library = brood.program.parent.parent / "lib/libtwin_plugin.so"
    config = ROOT / ("bench/de-cpu.toml" if brood.device == "cpu" else "bench/de-gpu.toml")
    twin = brood.scratch / "twin.toml"
    twin.write_text(config.read_text().replace('"rastrigin"', '"rastrigin-twin"'))
    built_in, loaded = [], []
    for _ in range(3):
        built_in.append(brood.run("--config", config))
        loaded.append(brood.run("--config", twin, "--plugin", library))
    ratio = evaluation_rate(loaded) / evaluation_rate(built_in)
    yield "Rastrigin from a plugin", "as fast as built in", f"{ratio:.2f} of its rate"


BENCHMARKS: dict[str, dict[str, Callable[[Brood], Iterator[Row]]]] = {
    "cuda": {
        "solving": gpu_solving,
        "rate": gpu_rate,
        "langdon-20": lambda brood: langdon(brood, 20, "10 s"),
        "langdon-37": lambda brood: langdon(brood, 37, "120 s"),
        "de": gpu_de,
        "plugin": plugin,
    },
    "cpu": {
        "solving": cpu_solving,
        "tables": small_tables,
        "rate": cpu_rate,
        "de": cpu_de,
        "plugin": plugin,
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=BENCHMARKS)
    parser.add_argument("names", nargs="*", help="the benchmarks to run; all if none is named")
    parser.add_argument("--brood", type=Path, default=ROOT / "build/bin/brood")
    arguments = parser.parse_args()
    benchmarks = BENCHMARKS[arguments.device]
    if not set(arguments.names) <= set(benchmarks):
        parser.error(f"the benchmarks for {arguments.device} are {', '.join(benchmarks)}")

    with tempfile.TemporaryDirectory() as scratch:
        brood = Brood(arguments.brood, arguments.device, Path(scratch))
        print(brood.run("multiplexer", "--generations", 1)["hardware"])
        print("\n| Work | Target | Measured |\n|---|---|---|")
        for name in arguments.names or benchmarks:
            for row in benchmarks[name](brood):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

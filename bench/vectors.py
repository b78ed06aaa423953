"""Benchmarks of differential evolution, and of a plugin."""

import statistics
import subprocess
import tomllib
from collections.abc import Iterator

from harness import ROOT, SEEDS, Brood, Result, Row, json_from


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
            f"{speed:.3g}/s, {speed / peer:.1f} times its {peer:.3g}/s; "
            f"best {best_fitness(ours)} against {best_fitness(theirs)}",
        )


def gpu_de(brood: Brood) -> Iterator[Row]:
    for crossover in ("exponential", "binomial"):
        result = brood.run("--config", ROOT / "bench/de-gpu.toml", "--de-crossover", crossover)
        yield f"`bench/de-gpu.toml`, {crossover}", f"{evaluation_rate([result]):.3g}/s"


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
    yield "Rastrigin from a plugin", f"{ratio:.2f} of its rate"

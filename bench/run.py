#!/usr/bin/env python3
"""Runs the benchmarks for one device, and prints their table in Markdown."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import boolean
import circuits
import islands
import learners
import neural
import optimizers
import package
import regression
import scaling
import vectors
from harness import ROOT, Brood, Row

Groups = dict[str, Callable[[Brood], Iterator[Row]]]

EITHER_DEVICE: Groups = {
    "iwls-small": circuits.small_functions,
    "plugin": vectors.plugin,
    "control": neural.control,
    "rollouts": neural.rollouts,
    "layers": neural.layers,
    "classify": neural.classify,
    "digits": neural.digits,
    "reversi": neural.reversi,
    "dqn": learners.dqn,
    "updates": learners.updates,
    "maze": learners.maze,
    "replay": learners.replay,
    "laws": regression.laws,
    "formulas": regression.tables,
    "generation": scaling.generation,
    "memory": scaling.memory,
    "populations": scaling.populations,
}
BENCHMARKS: dict[str, Groups] = {
    "cuda": {
        "solving": boolean.gpu_solving,
        "record": boolean.record,
        "rate": boolean.gpu_rate,
        "moves": circuits.move_rates,
        "langdon-20": lambda brood: boolean.langdon(brood, 20),
        "langdon-37": lambda brood: boolean.langdon(brood, 37),
        "de": vectors.gpu_de,
        "cma": optimizers.large_cma,
        "ask-tell": package.ask_and_tell,
        "real-rate": regression.rate,
        "pbt": learners.pbt,
        "sharing": learners.sharing,
        **EITHER_DEVICE,
    },
    "cpu": {
        "solving": boolean.cpu_solving,
        "tables": boolean.small_tables,
        "iwls": circuits.all_functions,
        "rate": boolean.cpu_rate,
        "de": vectors.cpu_de,
        "bbob": optimizers.bbob,
        "vessel": optimizers.vessel,
        "constrained": optimizers.constrained,
        "mixed": optimizers.mixed,
        "fronts": optimizers.fronts,
        "tours": optimizers.tours,
        "cma": optimizers.cma_rate,
        "minimize": package.minimize,
        "start-up": package.start_up,
        "cartpole": package.cartpole,
        "lander": package.lunar_lander,
        "cores": scaling.cores,
        "ranks": islands.scaling,
        "messages": islands.messages,
        "lakes": learners.lakes,
        "hardware": learners.hardware,
        **EITHER_DEVICE,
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
        print("\n| Work | Measured |\n|---|---|")
        for name in arguments.names or benchmarks:
            for row in benchmarks[name](brood):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

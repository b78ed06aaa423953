#!/usr/bin/env python3
"""Fits Operon to one table for some seconds, and scores it on another. The target is last."""

import json
import sys
import time

import numpy as np
from pyoperon.sklearn import SymbolicRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.preprocessing import StandardScaler


def main() -> None:
    training, held_out = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:3])
    scaler = StandardScaler().fit(training[:, :-1])
    inputs, target = scaler.transform(training[:, :-1]), training[:, -1]
    # Its own choice, by description length, needs the size of the noise.
    forest = RandomForestRegressor(oob_score=True, random_state=0).fit(inputs, target)
    noise = float(np.sqrt(np.mean((forest.oob_prediction_ - target) ** 2)))
    model = SymbolicRegressor(
        # The analytic quotient, and the root and logarithm of a magnitude, have no gaps.
        allowed_symbols="add,sub,mul,aq,square,sqrtabs,exp,logabs,sin,cos,constant,variable",
        objectives=["r2", "length"],
        optimizer="lm",
        optimizer_iterations=5,
        generations=10**8,
        max_evaluations=2**31 - 1,
        max_time=int(sys.argv[3]),
        n_threads=2,
        random_state=int(sys.argv[4]),
        uncertainty=[noise],
    )
    start = time.perf_counter()
    model.fit(inputs, target)
    seconds = time.perf_counter() - start
    errors = model.predict(scaler.transform(held_out[:, :-1])) - held_out[:, -1]
    r2 = float(1 - np.mean(errors**2) / np.var(held_out[:, -1]))
    # Operon's leaves carry a weight. Its complexity counts one as three nodes, as Brood would.
    size = int(model.stats_["model_complexity"])
    print(json.dumps({"r2": r2, "size": size, "seconds": seconds}))


if __name__ == "__main__":
    main()

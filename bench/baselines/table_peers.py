#!/usr/bin/env python3
"""Fits Brood's peers to one table and scores them on another. The target is the last column.

Usage: table_peers.py TRAINING HELD_OUT SEED OPERON_SECONDS
"""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

Doubles = NDArray[np.float64]


def prepared(training: Any, held_out: Any) -> tuple[Doubles, Doubles]:
    """As a careful user would: days for dates, indicators, medians in gaps, and standard scores."""
    both = pd.concat([training, held_out], ignore_index=True).iloc[:, :-1]
    for name in both.select_dtypes(exclude="number"):
        dates = pd.to_datetime(both[name], format="ISO8601", errors="coerce")
        if dates.count() == both[name].count():
            both[name] = (dates - dates.min()).dt.days
        elif both[name].nunique() > both[name].count() / 2:
            del both[name]
        else:
            both[name] = both[name].astype("string")
    both = pd.get_dummies(both, dtype=float)
    both = both.fillna(both[: len(training)].median())
    scaled = StandardScaler().fit(both[: len(training)]).transform(both)
    return scaled[: len(training)], scaled[len(training) :]


def operon(inputs: Doubles, target: Doubles, seed: int, seconds: int) -> Any:
    from pyoperon.sklearn import SymbolicRegressor

    # Its own choice, by description length, needs the size of the noise.
    forest = RandomForestRegressor(oob_score=True, random_state=0).fit(inputs, target)
    noise = float(np.sqrt(np.mean((forest.oob_prediction_ - target) ** 2)))
    return SymbolicRegressor(
        # The analytic quotient, and the root and logarithm of a magnitude, have no gaps.
        allowed_symbols="add,sub,mul,aq,square,sqrtabs,exp,logabs,sin,cos,constant,variable",
        objectives=["r2", "length"],
        optimizer="lm",
        optimizer_iterations=5,
        generations=10**8,
        max_evaluations=2**31 - 1,
        max_time=seconds,
        n_threads=2,
        random_state=seed,
        uncertainty=[noise],
    )


def main() -> None:
    tables = [pd.read_csv(path) for path in sys.argv[1:3]]
    training, held_out = (table.dropna(subset=table.columns[-1]) for table in tables)
    seed, seconds = map(int, sys.argv[3:5])
    inputs, asked = prepared(training, held_out)
    target, right = (np.array(table.iloc[:, -1], float) for table in (training, held_out))
    peers = {
        "ridge": RidgeCV(np.logspace(-4, 4, 33)),
        "boosting": GradientBoostingRegressor(random_state=seed),
    }
    if seconds > 0:
        peers["operon"] = operon(inputs, target, seed, seconds)
    scores = {}
    for name, peer in peers.items():
        errors = peer.fit(inputs, target).predict(asked) - right
        scores[name] = float(1 - np.mean(errors**2) / np.var(right))
    if seconds > 0:
        # Operon's leaves carry a weight. Its complexity counts one as three nodes, as Brood would.
        scores["operon_size"] = int(peers["operon"].stats_["model_complexity"])
    print(json.dumps(scores))


if __name__ == "__main__":
    main()

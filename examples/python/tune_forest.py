"""Tunes a random forest's settings of three kinds, in two processes, under a limit on its size."""

from typing import Any

from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

import brood

X, y = load_wine(return_X_y=True)
SPACE = {
    "n_estimators": brood.Int(2, 30),
    "max_depth": brood.Int(1, 8),
    "min_impurity_decrease": brood.Real(1e-4, 1e-1, log=True),
    "criterion": brood.Choice(["gini", "entropy"]),
}


def log_loss(settings: dict[str, Any]) -> float:
    forest = RandomForestClassifier(**settings, random_state=0)
    return -float(cross_val_score(forest, X, y, cv=3, scoring="neg_log_loss").mean())


def leaves_over_200(settings: dict[str, Any]) -> float:
    return float(settings["n_estimators"] * 2 ** settings["max_depth"] - 200)


result = brood.minimize(log_loss, SPACE, constraints=[leaves_over_200], budget=40, workers=2)
print(result.trials.to_pandas().query("feasible").nsmallest(5, "fitness"))
print(f"best: {result.x}")

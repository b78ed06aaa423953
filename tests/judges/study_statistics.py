"""Works out a study's statistics from its runs.csv with SciPy, and compares them with its own."""

import csv
import json
import math
import sys
from pathlib import Path

import numpy as np
from scipy import stats

folder = Path(sys.argv[1])
study = json.loads((folder / "study.json").read_text())
with (folder / "runs.csv").open(newline="") as file:
    runs = list(csv.DictReader(file))


def sample(setting, measure):
    return [float(run[measure]) for run in runs if int(run["setting"]) == setting]


def check(ours, theirs):
    assert np.allclose(ours, theirs, rtol=1e-9, atol=1e-15), (ours, theirs)


for row in study["settings"]:
    own = [run for run in runs if int(run["setting"]) == row["setting"]]
    solved = [int(run["evaluations"]) for run in own if run["success"] == "true"]
    interval = stats.binomtest(len(solved), len(own)).proportion_ci(method="wilson")
    check([row["success_low"], row["success_high"]], interval)
    for measure in ("best_fitness", "evaluations", "seconds"):
        quartiles = np.percentile(sample(row["setting"], measure), [25, 50, 75])
        check([row[f"{measure}_{name}"] for name in ("q1", "median", "q3")], quartiles)
    efforts = []
    for budget in solved:
        failure = 1 - sum(spent <= budget for spent in solved) / len(own)
        restarts = next(n for n in range(1, 10**6) if failure**n <= 0.01 + 1e-12)
        efforts.append(budget * restarts)
    assert row["effort"] == min(efforts, default=None)

for row in study["comparisons"]:
    first, second = (sample(row[side], row["measure"]) for side in ("first", "second"))
    test = stats.mannwhitneyu(first, second)
    p = 1 if math.isnan(test.pvalue) else test.pvalue
    check([row["u"], row["p"]], [test.statistic, p])
    check(row["effect"], np.mean([(a > b) + (a == b) / 2 for a in first for b in second]))
    family = sorted(r["p"] for r in study["comparisons"] if r["measure"] == row["measure"])
    steps = [(len(family) - k) * p for k, p in enumerate(family) if p <= row["p"]]
    check(row["p_holm"], min(max(steps), 1))

print(len(study["comparisons"]))

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import brood

RANDOM = np.random.default_rng(1)


@parametrize_with_checks(
    [
        brood.SymbolicRegressor(population=64, generations=10),
        brood.NetworkClassifier(population=64, generations=30),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_formula_speaks_of_the_columns():
    X = pd.DataFrame(RANDOM.uniform(1, 2, (60, 3)), columns=["y", "speed (m/s)", "E"])
    X[" still"] = 1.0
    y = 0.5 * X["y"] * X["speed (m/s)"] ** 2
    model = brood.SymbolicRegressor(population=512, random_state=0).fit(X, y)
    mass, speed = sympy.Symbol("y"), sympy.Symbol("speed (m/s)")
    assert sympy.simplify(model.sympy() - mass * speed**2 / 2) == 0
    front = model.front_.to_pandas()
    assert front.text[front.chosen].tolist() == [model.formula_]
    for pick, loss in enumerate(front.training_loss):
        assert np.mean((model.predict(X, pick=pick) - y) ** 2) == pytest.approx(loss)
    assert pickle.loads(pickle.dumps(model)).predict(X * 2) == pytest.approx(y * 8)


def test_a_frame_may_hold_text_dates_and_gaps():
    X = pd.DataFrame(
        {
            "mass": RANDOM.permutation(np.arange(41.0)),
            "sex": pd.Categorical(RANDOM.choice(["f", "m"], 41)),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(RANDOM.integers(0, 99, 41), "D"),
        }
    )
    y = 2 * X["mass"] + 5 * (X["sex"] == "m") + X["day"].dt.dayofyear
    model = brood.SymbolicRegressor(population=64, generations=3, random_state=0).fit(X, y)
    new = pd.DataFrame({"mass": [None, 1], "sex": ["m", "f"], "day": ["2021-01-10", "2 Feb 2021"]})
    assert model.predict(new) == pytest.approx([55, 35])
    classifier = brood.NetworkClassifier(generations=2, random_state=0).fit(X, X["sex"] == "m")
    assert classifier.predict(new).tolist() == [True, False]

    run = brood.run("classify", data=X, target="sex", generations=1)
    shares = run.probabilities(new).to_pandas()
    assert shares.columns.tolist() == ["f", "m"]
    assert shares.idxmax(axis=1).tolist() == run.predict(new).tolist()


def test_rows_count_by_their_weights():
    model = brood.SymbolicRegressor(population=16, generations=1)
    assert model.fit([[0], [0]], [1, 5], row_weights=[3, 1]).predict([[0]]) == [2]


def test_probabilities_follow_the_classes_in_a_grid_search():
    y = RANDOM.permutation(np.repeat([f"class {k}" for k in range(12)], 10))
    X = pd.get_dummies(y).to_numpy() * 100.0
    pipeline = make_pipeline(StandardScaler(), brood.NetworkClassifier(generations=5))
    grid = GridSearchCV(pipeline, {"networkclassifier__network": ["in-1-out", "in-out"]}, cv=2).fit(
        X, y
    )
    assert grid.best_params_ == {"networkclassifier__network": "in-out"}
    assert np.array_equal(grid.classes_[grid.predict_proba(X).argmax(axis=1)], y)
    with pytest.raises(ValueError, match="too large"):
        grid.predict(X * 1e100)

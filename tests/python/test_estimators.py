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


def test_probabilities_follow_the_classes_in_a_grid_search():
    y = RANDOM.permutation(np.repeat([f"class {k}" for k in range(12)], 10))
    X = pd.get_dummies(y).to_numpy() * 100.0
    pipeline = make_pipeline(StandardScaler(), brood.NetworkClassifier(generations=5))
    grid = GridSearchCV(pipeline, {"networkclassifier__network": ["in-1-out", "in-out"]}, cv=2).fit(X, y)
    assert grid.best_params_ == {"networkclassifier__network": "in-out"}
    assert np.array_equal(grid.classes_[grid.predict_proba(X).argmax(axis=1)], y)
    with pytest.raises(ValueError, match="too large"):
        grid.predict(X * 1e100)

"""The problems regression and classify, as scikit-learn's estimators."""

import functools
import numbers
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import _core
from ._arrays import Doubles
from ._folders import folder_with
from ._options import documented, table_of
from ._records import records_of
from ._result import Result
from ._run import exported, row_number
from ._running import run


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Keeps only the champion's file, so a pickle has no rows and opens in later releases."""

    random_state: Any
    time_limit: float | None
    options: Mapping[str, Any] | None
    verbose: bool

    def _table(self, X: Any, reset: bool) -> dict[str, Any]:
        """X's columns by name. A DataFrame's may hold text and dates."""
        if hasattr(X, "iloc") and X.ndim == 2 and any(t.kind not in "biuf" for t in X.dtypes):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = [X.iloc[:, place] for place in range(X.shape[1])]
        else:
            rules = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if reset else 1}
            columns = list(validate_data(self, X, reset=reset, dtype=np.float64, **rules).T)
        names = [name.strip() for name in getattr(self, "feature_names_in_", ())]
        if len(set(names) - {""}) != len(columns):
            names = [f"x{i}" for i in range(len(columns))]
        return dict(zip(names, columns, strict=True))

    def _fit(self, problem: str, data: dict[str, Any], **columns: NDArray[Any]) -> Result:
        """`columns` join the table, each as the option of its name."""
        keywords = self.get_params(deep=False)
        for own in ("random_state", "options", "verbose"):
            del keywords[own]
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        # Validation is the caller's business here, and every row is a case.
        keywords.update(holdout=0, keep_summary_rows=True, checkpoint=False, seed=seed)
        keywords.update(self.options or {})
        for option, column in columns.items():
            check_consistent_length(next(iter(data.values())), column)
            keywords[option] = "y" if option == "target" else option
            while keywords[option] in data:
                keywords[option] += "_"
            data[keywords[option]] = column
        ended = run(problem, data=data, quiet=not self.verbose, **keywords)
        self.champion_ = (ended.folder / "champion.brood").read_bytes()
        self.result_ = ended.result
        return self.result_

    def _champion(self, pick: int | None = None) -> _core.Champion:
        check_is_fitted(self)
        return _opened(self.champion_, row_number(pick, self.result_))[0]

    def _compute(self, X: Any, pick: int | None = None) -> Doubles:
        champion = self._champion(pick)
        return champion.compute(table_of(self._table(X, reset=False)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.time_limit is not None
        return tags


@functools.lru_cache(8)
def _opened(content: bytes, pick: int | None) -> tuple[_core.Champion, object]:
    folder = folder_with({"champion.brood": content})
    return _core.Champion(_core.Host("cpu", 0), folder.path / "champion.brood", pick), folder


@documented("regression")
class SymbolicRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Finds a formula that gives y from the columns of X.

    None leaves a parameter at Brood's default, and `options` is a dict of any other keywords below.
    After fit(), formula_ is the chosen formula, and front_ has the best of each size. `pick` takes
    another row of that.
    """

    def __init__(
        self,
        *,
        time_limit: float | None = None,
        generations: int | None = None,
        population: int | None = None,
        functions: Sequence[str] | None = None,
        max_size: int | None = None,
        loss: str | None = None,
        random_state: Any = None,
        device: str = "auto",
        threads: int | None = None,
        verbose: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.time_limit = time_limit
        self.generations = generations
        self.population = population
        self.functions = functions
        self.max_size = max_size
        self.loss = loss
        self.random_state = random_state
        self.device = device
        self.threads = threads
        self.verbose = verbose
        self.options = options

    def fit(self, X: Any, y: Any, *, row_weights: Any = None) -> Self:
        """`row_weights` say how much each row's error counts."""
        columns = {"target": validate_data(self, y=y, y_numeric=True).astype(np.float64)}
        if row_weights is not None:
            columns["weights"] = np.asarray(row_weights, np.float64)
        front = self._fit("regression", self._table(X, reset=True), **columns).front
        self.front_ = records_of(
            (name, np.array([row[name] for row in front], object if name == "text" else None))
            for name in front[0]
        )
        self.formula_ = next(row["text"] for row in front if row["chosen"])
        return self

    def predict(self, X: Any, *, pick: int | None = None) -> Doubles:
        """NaN where the formula has no finite value."""
        return self._compute(X, pick)[:, 0]

    def sympy(self, pick: int | None = None) -> Any:
        import sympy

        return sympy.sympify(self.export("sympy", pick=pick))

    def export(self, format: str = "text", *, pick: int | None = None) -> Any:
        """As text, latex, dot, c or python."""
        return exported(self._champion(pick), format)


@documented("classify")
class NetworkClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Evolves a network that tells the class y from the columns of X.

    None leaves a parameter at Brood's default, and `options` is a dict of any other keywords below.
    """

    def __init__(
        self,
        *,
        network: str | None = None,
        time_limit: float | None = None,
        generations: int | None = None,
        population: int | None = None,
        random_state: Any = None,
        device: str = "auto",
        threads: int | None = None,
        verbose: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.network = network
        self.time_limit = time_limit
        self.generations = generations
        self.population = population
        self.random_state = random_state
        self.device = device
        self.threads = threads
        self.verbose = verbose
        self.options = options

    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y)
        table = self._table(X, reset=True)
        check_classification_targets(y)
        classes, places = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has one class, and a classifier needs at least two")
        self._fit("classify", table, target=places)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Doubles:
        """A column for each of classes_."""
        probabilities = self._compute(X)
        if (rows := np.isnan(probabilities[:, 0])).any():
            raise ValueError(f"row {rows.argmax()} of X is too large for the network's floats")
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        places = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[places])

    def export(self, format: str = "c") -> Any:
        """In a format of `brood export`. Its classes are the places in classes_."""
        return exported(self._champion(), format)

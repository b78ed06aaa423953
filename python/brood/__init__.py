"""Evolutionary computation on GPUs and CPUs."""

from typing import TYPE_CHECKING

from ._core import DeviceArray, Map, TruthTable, devices
from ._core import version as __version__
from ._errors import Error, InputError
from ._evaluators import BooleanEvaluator, CircuitEvaluator, NetworkEvaluator, RealEvaluator
from ._minimize import minimize
from ._options import describe
from ._plugins import Plugin, compile
from ._records import Records
from ._result import Result
from ._run import Run
from ._running import control, dqn, load, run
from ._search import Search
from ._space import Choice, Int, Real
from ._study import Study, study

if TYPE_CHECKING:
    from ._estimators import NetworkClassifier as NetworkClassifier
    from ._estimators import SymbolicRegressor as SymbolicRegressor
else:

    def __getattr__(name: str) -> object:
        # scikit-learn is optional, and slow to import.
        if name not in ("NetworkClassifier", "SymbolicRegressor"):
            raise AttributeError(f"module 'brood' has no attribute {name!r}")
        from . import _estimators

        return getattr(_estimators, name)


__all__ = [
    "BooleanEvaluator",
    "CircuitEvaluator",
    "Choice",
    "DeviceArray",
    "Error",
    "InputError",
    "Int",
    "Map",
    "NetworkEvaluator",
    "Plugin",
    "Real",
    "RealEvaluator",
    "Records",
    "Result",
    "Run",
    "Search",
    "Study",
    "TruthTable",
    "__version__",
    "compile",
    "control",
    "describe",
    "devices",
    "dqn",
    "load",
    "minimize",
    "run",
    "study",
]

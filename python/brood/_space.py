"""Search spaces, and their points as the caller sees them."""

import math
import numbers
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Doubles, to_host


@dataclass(frozen=True)
class Real:
    """From `lower` to `upper`. With `log`, each order of magnitude is searched alike."""

    lower: float
    upper: float
    log: bool = False
    start: float | None = None


@dataclass(frozen=True)
class Int:
    """From `lower` to `upper`, both included."""

    lower: int
    upper: int
    start: int | None = None


class _NoStart:
    def __repr__(self) -> str:
        return "<none>"


@dataclass(frozen=True)
class Choice:
    """One of several objects, which have no order."""

    choices: Sequence[Any]
    # None may be a choice.
    start: Any = field(default_factory=_NoStart)


Variable = Real | Int | Choice


class Space:
    """A dict of variables has dicts as its points, and a list of bounds has arrays."""

    def __init__(self, bounds: Any, x0: Any = None) -> None:
        self.named = isinstance(bounds, Mapping)
        if not self.named:
            bounds = {f"x{i}": pair for i, pair in enumerate(_pairs_of(bounds, x0))}
        self.variables = {name: _variable_of(name, given) for name, given in bounds.items()}
        if not self.variables:
            raise ValueError("a search needs at least one variable")
        if not self.named and any(isinstance(v, Choice) for v in self.variables.values()):
            raise TypeError("a Choice needs a name: give the variables as a dict")
        self._starts = [] if x0 is None else self._genes_of(x0)
        self._declared = [_declare(name, variable) for name, variable in self.variables.items()]

    def __reduce__(self) -> tuple[Any, ...]:
        bounds = self.variables if self.named else list(self.variables.values())
        return Space, (bounds, [self.point(np.array(s)) for s in self._starts] or None)

    def task(
        self,
        maximize: list[bool],
        inequalities: int = 0,
        equalities: int = 0,
        tolerance: float = 1e-4,
        noisy: bool = False,
    ) -> _core.Task:
        if not isinstance(tolerance, numbers.Real) or not tolerance >= 0:
            raise ValueError(f"equality_tolerance must be at least 0, not {tolerance!r}")
        return _core.Task(
            self._declared,
            self.named,
            self._starts,
            maximize,
            inequalities,
            equalities,
            float(tolerance),
            bool(noisy),
        )

    def point(self, genes: Doubles) -> Any:
        if not self.named:
            return genes
        return {
            name: _value_of(variable, gene)
            for (name, variable), gene in zip(self.variables.items(), genes.tolist(), strict=True)
        }

    def points(self, genes: Doubles) -> Any:
        return [self.point(row) for row in genes] if self.named else genes

    def columns(self, genes: Doubles) -> dict[str, ArrayLike]:
        """Each variable's values in these rows."""
        columns: dict[str, ArrayLike] = {}
        for (name, variable), column in zip(self.variables.items(), genes.T, strict=True):
            if isinstance(variable, Choice):
                choices = np.fromiter(variable.choices, object)
                columns[name] = choices[column.astype(np.int64)]
            else:
                columns[name] = column.astype(np.int64 if isinstance(variable, Int) else np.float64)
        return columns

    def read(self, name: str, cells: list[str]) -> list[float]:
        """The genes that a column of trials.csv stands for."""
        variable = self.variables[name]
        if isinstance(variable, Choice):
            places = {text: place for place, text in enumerate(_texts_of(variable))}
            # An apostrophe keeps a spreadsheet from running a cell.
            return [places[cell if cell in places else cell[1:]] for cell in cells]
        return [float(cell) for cell in cells]

    def first_genes(self) -> Doubles:
        """Those of the start, or else of the middle."""
        middles = [_middle_of(variable) for variable in self.variables.values()]
        return np.array(self._starts[0] if self._starts else middles)

    def signature(self) -> str:
        """Tells this space from any other, in a run's config."""
        parts = [
            (name, _texts_of(v) if isinstance(v, Choice) else replace(v, start=None))
            for name, v in self.variables.items()
        ]
        return f"{len(parts)} variables, {zlib.crc32(repr(parts).encode()):08x}"

    def _genes_of(self, x0: Any) -> list[list[float]]:
        if self.named:
            points = [x0] if isinstance(x0, Mapping) else x0
            names = self.variables.keys()
            if not isinstance(points, Iterable) or not all(
                isinstance(point, Mapping) and point.keys() == names for point in points
            ):
                raise ValueError(f"x0 must be a dict with a value for each of {list(names)}")
            rows = [[point[name] for name in names] for point in points]
        else:
            array = np.atleast_2d(to_host(x0, "x0"))
            if array.ndim != 2 or array.shape[1] != len(self.variables):
                raise ValueError(
                    f"x0 has the shape {np.shape(x0)}, but there are {len(self.variables)} bounds"
                )
            rows = array.tolist()
        starts = []
        for row in rows:
            pairs = list(zip(self.variables.items(), row, strict=True))
            for (name, variable), value in pairs:
                _declare(name, replace(variable, start=value))
            starts.append([_gene_of(name, variable, value) for (name, variable), value in pairs])
        return starts


def directions_of(objectives: int | str | Sequence[str]) -> list[bool]:
    """For each objective, whether larger is better."""
    if isinstance(objectives, numbers.Integral):
        objectives = ["minimize"] * min(int(objectives), 65)
    words = [objectives] if isinstance(objectives, str) else objectives
    if not isinstance(words, Sequence) or any(w not in ("minimize", "maximize") for w in words):
        raise ValueError(
            f"objectives must be a count, or a list of 'minimize' and 'maximize', not {words!r}"
        )
    if not 1 <= len(words) <= 64:
        raise ValueError("a search needs from 1 to 64 objectives")
    return [word == "maximize" for word in words]


def _pairs_of(bounds: Any, x0: Any) -> Iterable[Any]:
    if hasattr(bounds, "lb") and hasattr(bounds, "ub"):  # SciPy's Bounds
        shape = np.shape(x0)[-1:] or np.shape(bounds.lb)
        return zip(
            np.broadcast_to(bounds.lb, shape), np.broadcast_to(bounds.ub, shape), strict=True
        )
    if not isinstance(bounds, Iterable) or isinstance(bounds, str):
        raise TypeError(
            f"bounds must be a (lower, upper) for each variable, or a dict, not {bounds!r}"
        )
    return bounds


def _variable_of(name: object, given: Any) -> Variable:
    if not isinstance(name, str):
        raise TypeError(f"a variable's name must be a string, not {name!r}")
    if isinstance(given, Choice):
        if isinstance(given.choices, str | set) or not isinstance(given.choices, Iterable):
            raise TypeError(f"the choices of {name} must be a list, not {given.choices!r}")
        return replace(given, choices=list(given.choices))
    if not isinstance(given, Real | Int):
        if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != 2:
            raise ValueError(
                f"{name} must be a (lower, upper), a Real, an Int or a Choice, not {given!r}"
            )
        given = Real(*given)
    lower, upper = (_number_of(f"a bound of {name}", b) for b in (given.lower, given.upper))
    return replace(given, lower=lower, upper=upper)  # type: ignore[no-any-return]


def _number_of(what: str, value: Any) -> float:
    if isinstance(value, str) or not hasattr(value, "__float__"):
        raise TypeError(f"{what} must be a finite number, not {value!r}")
    return float(value)


def _texts_of(variable: Choice) -> list[str]:
    """What stands for each choice in files: its own text, if that is fit to."""
    texts = [getattr(choice, "__name__", None) or str(choice) for choice in variable.choices]
    lines = all(text and text.isprintable() and " at 0x" not in text for text in texts)
    if lines and len(set(texts)) == len(texts):
        return texts
    return [f"#{place}" for place in range(len(texts))]


def _declare(name: str, variable: Variable) -> _core.Variable:
    """Raises unless it is valid."""
    if isinstance(variable, Choice):
        given = not isinstance(variable.start, _NoStart)
        start = _gene_of(name, variable, variable.start) if given else None
        last = len(variable.choices) - 1
        return _core.Variable(name, _core.Kind.choice, 0, last, start, _texts_of(variable))
    start = None if variable.start is None else _gene_of(name, variable, variable.start)
    if isinstance(variable, Int):
        kind = _core.Kind.integer
    else:
        kind = _core.Kind.log if variable.log else _core.Kind.real
    return _core.Variable(name, kind, variable.lower, variable.upper, start, [])


def _gene_of(name: str, variable: Variable, value: Any) -> float:
    if not isinstance(variable, Choice):
        return _number_of(f"the start of {name}", value)
    if value not in variable.choices:
        raise ValueError(f"the start of {name} must be one of {variable.choices}, not {value!r}")
    return variable.choices.index(value)


def _value_of(variable: Variable, gene: float) -> Any:
    if isinstance(variable, Choice):
        return variable.choices[int(gene)]
    return int(gene) if isinstance(variable, Int) else gene


def _middle_of(variable: Variable) -> float:
    if isinstance(variable, Choice):
        return 0
    if isinstance(variable, Int):
        return math.floor((variable.lower + variable.upper) / 2)
    return (variable.lower + variable.upper) / 2

"""The caller's functions, as rows of fitness: objectives, then inequalities, then equalities."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Doubles, to_host
from ._space import Space

Function = Callable[..., Any]
# As src/function.cpp takes them.
Answers = Iterator[tuple[int, float | bytes] | None]


@dataclass
class Constraint:
    """Its function's values must lie between `lower` and `upper`."""

    function: Function
    lower: ArrayLike
    upper: ArrayLike
    args: tuple[Any, ...] = ()
    # SciPy's take one point at a time.
    pointwise: bool = False


def constraints_of(given: Any, lower: float) -> list[Constraint]:
    """A plain function's values must lie between `lower` and 0."""
    if given is None:
        return []
    constraints = []
    for item in given if isinstance(given, list | tuple) else [given]:
        if callable(item):
            constraints.append(Constraint(item, lower, 0))
        elif isinstance(item, Mapping) and item.get("type") in ("eq", "ineq") and "fun" in item:
            upper = 0 if item["type"] == "eq" else np.inf
            constraints.append(Constraint(item["fun"], 0, upper, tuple(item.get("args", ())), True))
        elif hasattr(item, "lb") and hasattr(item, "ub"):
            function = item.A.dot if hasattr(item, "A") else item.fun
            constraints.append(Constraint(function, item.lb, item.ub, pointwise=True))
        else:
            raise TypeError(f"a constraint must be a function or one of SciPy's, not {item!r}")
    return constraints


class Scorer:
    def __init__(
        self,
        fun: Function,
        args: tuple[Any, ...],
        space: Space,
        objectives: int,
        constraints: list[Constraint],
        vectorized: bool,
    ) -> None:
        self._fun, self._args, self._space = fun, args, space
        self._constraints, self._vectorized = constraints, vectorized
        self.objectives = objectives

        # Only a call tells how many values a constraint has.
        first = space.first_genes()[None]
        self._widths = [self._constrain(c, first, None).shape[1] for c in constraints]
        pairs = list(zip(constraints, self._widths, strict=True))
        self._lower = np.concatenate([[], *(np.broadcast_to(c.lower, n) for c, n in pairs)])
        self._upper = np.concatenate([[], *(np.broadcast_to(c.upper, n) for c, n in pairs)])
        if not np.all(self._lower <= self._upper):
            raise ValueError("a constraint's lower bound is above its upper, or NaN")
        self._equal = self._lower == self._upper
        self._capped = np.isfinite(self._upper) & ~self._equal
        self._floored = np.isfinite(self._lower) & ~self._equal
        self.inequalities = int(self._capped.sum() + self._floored.sum())
        self.equalities = int(self._equal.sum())

    def __call__(self, batch: bytearray, due: int) -> Answers:
        points = np.frombuffer(batch).reshape(due, -1)
        fun, args, point = self._fun, self._args, self._space.point
        # The usual cases skip rows(), which takes longer than a cheap function.
        if self._vectorized and not self._constraints and not self._space.named:
            yield 0, _table(fun(points, *args), due, self.objectives, "fun").tobytes()
        elif self._vectorized:
            yield 0, self.rows(points).tobytes()
        elif self._constraints or self.objectives > 1:
            for row in range(due):
                yield row, self.rows(points[row : row + 1]).tobytes()
        else:
            for row, genes in enumerate(points):
                value = fun(point(genes), *args)
                if not isinstance(value, float):
                    value = _table(value, None, 1, "fun").tobytes()
                yield row, value

    def rows(self, points: Doubles) -> Doubles:
        fitness = self._call(
            self._fun, self._args, points, self._vectorized, self.objectives, "fun"
        )
        if not self._constraints:
            return fitness
        pairs = zip(self._constraints, self._widths, strict=True)
        values = np.hstack([self._constrain(c, points, width) for c, width in pairs])
        capped, floored, equal = self._capped, self._floored, self._equal
        return np.hstack(
            [
                fitness,
                values[:, capped] - self._upper[capped],
                self._lower[floored] - values[:, floored],
                values[:, equal] - self._upper[equal],
            ]
        )

    def _constrain(self, constraint: Constraint, points: Doubles, width: int | None) -> Doubles:
        whole = self._vectorized and not constraint.pointwise
        return self._call(
            constraint.function, constraint.args, points, whole, width, "a constraint"
        )

    def _call(
        self,
        function: Function,
        args: tuple[Any, ...],
        points: Doubles,
        whole: bool,
        width: int | None,
        what: str,
    ) -> Doubles:
        own = points.copy()  # A function may change its argument.
        if whole:
            batch = self._space.columns(own) if self._space.named else own
            return _table(function(batch, *args), len(own), width, what)
        answers = (function(self._space.point(genes), *args) for genes in own)
        return np.concatenate([_table(answer, None, width, what) for answer in answers])


def _table(answer: Any, rows: int | None, width: int | None, what: str) -> Doubles:
    """The answer for so many rows, or with None for one point, with `width` values in each."""
    values = to_host(answer, f"what {what} returns")
    if what != "fun" and values.dtype == bool:
        raise TypeError(f"{what} must return a number that is at most 0 where it holds, not a bool")
    values = values.astype(np.float64, copy=False)
    if rows is None:
        if width not in (None, values.size):
            hint = "; for several, give objectives=" if what == "fun" and width == 1 else ""
            raise ValueError(f"{what} returned {values.size} values in place of {width}{hint}")
        return values.reshape(1, -1)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or len(values) != rows or width not in (None, values.shape[1]):
        wanted = (rows,) if width in (None, 1) else (rows, width)
        raise ValueError(
            f"{what} is vectorized, so for {rows} points it must return the shape {wanted}, "
            f"not {np.shape(answer)}"
        )
    return values

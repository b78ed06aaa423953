import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import for_core
from ._options import count_of, host_for, settings_of
from ._space import Space, directions_of

_MAX_FULL_COVARIANCE = 200


class Search:
    """A search whose caller scores the candidates: `search.tell(fitness_of(search.ask()))`.

    bounds, x0, objectives, noisy, equality_tolerance: as for minimize().
    constraints, equalities: how many values of each kind follow the objectives in a row of
        fitness. The former hold where they are at most 0, and the latter at 0.
    device: on "cuda", ask() gives a DeviceArray, and tell() reads a GPU's array in place.
    dtype: float32 halves the memory of plain real variables, for strategies that take floats.

    Other keywords are seed, strategy, threads and the strategy's own: see brood.describe().
    A search can be pickled, and goes on from the latest tell().
    """

    def __init__(
        self,
        bounds: Any,
        *,
        x0: Any = None,
        objectives: int | str | Sequence[str] = 1,
        constraints: int = 0,
        equalities: int = 0,
        equality_tolerance: float = 1e-4,
        noisy: bool = False,
        device: str = "cpu",
        dtype: DTypeLike = np.float64,
        **options: Any,
    ) -> None:
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise ValueError(f"dtype must be float64 or float32, not {dtype!r}")
        constraints = count_of("constraints", constraints, 0, 10_000)
        equalities = count_of("equalities", equalities, 0, 10_000)
        shape = (directions_of(objectives), constraints, equalities, equality_tolerance, noisy)
        space = Space(bounds, x0)
        # The library's default batch is for a device that scores it.
        if device == "cpu" and options.keys() <= {"seed", "threads"} and len(shape[0]) == 1:
            small = len(space.variables) <= _MAX_FULL_COVARIANCE and np.dtype(dtype) == np.float64
            options["strategy"] = "cma-es" if small else None
        self._start(space, shape, dtype, {**options, "device": device})

    def _start(
        self, space: Space, shape: tuple[Any, ...], dtype: DTypeLike, options: dict[str, Any]
    ) -> None:
        self._recipe = (space, shape, dtype, dict(options))
        self._space = space
        self._objectives = len(shape[0])
        self._width = self._objectives + shape[1] + shape[2]
        self._host = host_for(options)
        for placed in ("device", "threads"):
            options.pop(placed, None)
        own = [option for option in _core.run_options() if option.name in ("seed", "strategy")]
        settings = settings_of(options, self._host, own)
        floats = np.dtype(dtype) == np.float32
        self._search = _core.Search(self._host, space.task(*shape), floats, settings)
        self._asked: int | None = None

    def ask(self) -> Any:
        """The next candidates: an array with a row for each, or for a dict of variables a list of
        dicts. Until tell(), they are the same each time. A DeviceArray is the search's own memory,
        whose values change after tell()."""
        candidates = self._search.ask()
        self._asked = len(candidates)
        return self._space.points(np.asarray(candidates)) if self._space.named else candidates

    def tell(self, fitness: Any) -> None:
        """`fitness` has a value for each candidate, or a row of objectives and constraints."""
        if self._asked is None:
            raise ValueError("tell() needs an ask() before it")
        values, shape = for_core(fitness, "the fitness", self._host)
        wanted = (self._asked, self._width)
        if shape != wanted and (*shape, 1) != wanted:
            shown = wanted if self._width > 1 else wanted[:1]
            raise ValueError(f"the fitness must have the shape {shown}, not {shape}")
        self._search.tell(values)
        self._asked = None

    @property
    def x(self) -> Any:
        """The best point so far, or with several objectives the front. None before any."""
        champion = self._search.champion()
        if champion is None:
            return None
        genes = champion[0]
        return self._space.points(genes) if self._objectives > 1 else self._space.point(genes[0])

    @property
    def fun(self) -> Any:
        """The fitness of x."""
        if self._objectives == 1:
            return self._search.progress().best_fitness
        champion = self._search.champion()
        return math.nan if champion is None else champion[1][:, : self._objectives]

    @property
    def feasible(self) -> bool:
        """Whether x meets the constraints."""
        return self._search.feasible()

    @property
    def nfev(self) -> int:
        return self._search.progress().evaluations

    @property
    def nit(self) -> int:
        return self._search.progress().generation

    @property
    def converged(self) -> bool:
        """Whether further generations would gain nothing."""
        return self._search.converged()

    @property
    def device(self) -> str:
        return self._host.device

    def __getstate__(self) -> tuple[Any, ...]:
        return self._recipe, self._search.save(), self._asked

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (space, shape, dtype, options), saved, asked = state
        self._start(space, shape, dtype, dict(options))
        self._search.load(saved)
        if asked is not None:
            self.ask()

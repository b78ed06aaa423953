import contextlib
import inspect
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Doubles
from ._options import count_of, documented, host_for, settings_of
from ._progress import Display
from ._records import Records, read_columns, records_of
from ._result import Result, keep_with, result_of
from ._run import Run
from ._scoring import Answers, Function, Scorer, constraints_of
from ._space import Space, directions_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

_EVALUATIONS_PER_VARIABLE = 2000


@documented()
def minimize(
    fun: Function,
    space: Any = None,
    *,
    bounds: Any = None,
    x0: Any = None,
    args: Any = (),
    budget: float | None = None,
    objectives: int | str | Sequence[str] = 1,
    constraints: Any = (),
    equalities: Any = (),
    equality_tolerance: float = 1e-4,
    vectorized: bool = False,
    noisy: bool = False,
    workers: int = 1,
    executor: "Executor | None" = None,
    callback: Callable[[Any], object] | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Searches for the point where `fun(x, *args)` is least. NaN counts as worse than any number.

    space, bounds: a (lower, upper), Real or Int for each variable, and then x is a float64 array;
        or a dict of those and Choices, and then x is a dict.
    x0: a point to start from, or several.
    budget: the most calls of fun. With no limit at all, 2,000 for each variable.
    objectives: how many values fun returns, or "minimize" or "maximize" for each.
    constraints: functions of x that are at most 0 where they hold, or SciPy's constraints.
    equalities: functions of x that must be within equality_tolerance of 0.
    vectorized: fun and the constraints take an array with a row for each point, or a dict of
        columns, and return a row for each.
    noisy: the same x may get another value. The answer is then validated, within the budget.
    workers: processes that call fun at once; -1 for one on each core. They are forks, unless an
        `executor` of concurrent.futures takes the calls.
    callback: gets x, fun, nfev and nit after each generation, and ends the run by returning True.
    out: a run folder. The same call resumes it, unless `overwrite`.

    The result has x, fun, nfev, nit, success, message, feasible and trials, and with `out` a run.
    With several objectives, x and fun have a row for each point of the front, and there is a
    hypervolume. An exception has the result so far as its brood_result.
    """
    if "jac" in options and "hess" in options:  # scipy.optimize.minimize(method=...) is calling.
        space, x0, callback = None, space, _scipy_callback(callback)
        budget, quiet = _take_scipy_options(options, budget, quiet)
    if not callable(fun) or not (callback is None or callable(callback)):
        raise TypeError("fun and callback must be functions")
    if (space is None) == (bounds is None):
        raise ValueError("minimize needs its bounds, once: a (lower, upper) for each variable")
    searched = Space(bounds if space is None else space, x0)
    maximize = directions_of(objectives)
    workers = _workers_of(workers, vectorized, executor)
    folder = None if out is None else Path(out).absolute()
    resumes = folder is not None and not overwrite and (folder / "config.toml").exists()

    options.setdefault("device", "cpu")
    if budget is not None:
        options["max_evaluations"] = budget
    limits = (options.get(name) for name in ("max_evaluations", "generations", "time_limit"))
    if not resumes and all(limit is None for limit in limits):
        options["max_evaluations"] = _EVALUATIONS_PER_VARIABLE * len(searched.variables)
    host = host_for(options)
    settings = settings_of(options, host, _core.run_options())

    conditions = constraints_of(constraints, -math.inf) + constraints_of(equalities, 0)
    args = args if isinstance(args, tuple) else (args,)
    scorer = Scorer(fun, args, searched, len(maximize), conditions, vectorized)
    shape = (maximize, scorer.inequalities, scorer.equalities, equality_tolerance, noisy)
    task = searched.task(*shape)
    settings["space"] = [f"{searched.signature()}; {shape}"]
    if workers > 1 and not resumes:  # A resumed search keeps to its plan.
        settings["workers"] = [str(workers)]
    outcome = _Outcome(searched, scorer, equality_tolerance, folder)

    with contextlib.ExitStack() as stack:
        score: Callable[[bytearray, int], Answers] = scorer
        if workers > 1:
            from ._workers import pool_of

            pool = pool_of(scorer.rows, len(searched.variables), workers, executor)
            score = stack.enter_context(pool)
        if_exists = _core.IfExists.overwrite if overwrite else _core.IfExists.resume
        run = _core.Run(host, _core.Problem(host, task, score), settings, folder, if_exists)
        display = stack.enter_context(Display(quiet))

        def observe(progress: _core.Progress) -> float | None:
            due = display.update(progress, run)
            if callback is None:
                return due
            try:
                return None if callback(outcome.so_far(run, progress)) else 0
            except StopIteration:
                return None

        try:
            run.finish(observe)
        except BaseException as error:
            if run.result() is not None:
                keep_with(error, outcome.final(run))
            raise
    return outcome.final(run)


class _Outcome:
    """Puts what a run has found in the caller's terms."""

    def __init__(self, space: Space, scorer: Scorer, tolerance: float, folder: Path | None) -> None:
        self._space, self._scorer, self._tolerance, self._folder = space, scorer, tolerance, folder
        self._names = [
            *(["fitness"] if scorer.objectives == 1 else _numbered("f", scorer.objectives)),
            *_numbered("g", scorer.inequalities),
            *_numbered("h", scorer.equalities),
        ]

    def so_far(self, run: _core.Run, progress: _core.Progress) -> Result:
        return Result(self._best(run), nfev=progress.evaluations, nit=progress.generation)

    def final(self, run: _core.Run) -> Result:
        facts = result_of(run.result() or "{}")
        result = Result(self._best(run), nfev=facts.evaluations, nit=facts.generations)
        if facts.get("validation") is not None and self._scorer.objectives == 1:
            result["fun"] = float(facts.validation)
        message = f"stopped: {facts.stop_reason}"
        if result.x is None:
            message += "; no point had a value"
        elif not facts.feasible:
            message += f"; no point met the constraints, the best by {facts.violation}"
        finite = bool(np.isfinite(result.fun).any())
        success = finite and facts.feasible and facts.stop_reason != "interrupted"
        result.update(feasible=facts.feasible, success=success, status=int(not success))
        result.update(message=message, trials=self._trials(run))
        shown = ("violation", "hypervolume", "seconds", "notes", "population_digest")
        result.update({name: facts[name] for name in shown if name in facts})
        if self._folder is not None:
            result["run"] = Run(self._folder)
        return result

    def _best(self, run: _core.Run) -> dict[str, Any]:
        champion = run.champion()
        if champion is None:
            return {"x": None, "fun": math.nan, "feasible": False}
        genes, fitness = champion
        feasible = bool(self._feasible(fitness)[0])
        if self._scorer.objectives > 1:
            values = fitness[:, : self._scorer.objectives]
            return {"x": self._space.points(genes), "fun": values, "feasible": feasible}
        return {"x": self._space.point(genes[0]), "fun": float(fitness[0, 0]), "feasible": feasible}

    def _feasible(self, fitness: Doubles) -> Any:
        first = self._scorer.objectives
        f, g, h = np.split(fitness, [first, first + self._scorer.inequalities], axis=1)
        return ~np.isnan(f).any(1) & (g <= 0).all(1) & (abs(h) <= self._tolerance).all(1)

    def _trials(self, run: _core.Run) -> Records:
        names = list(self._space.variables)
        width = len(names) + len(self._names)
        if self._folder is not None and (self._folder / "trials.csv").exists():
            columns = [cells for _, cells in read_columns(self._folder / "trials.csv")][
                1 : 1 + width
            ]
            genes = [
                self._space.read(name, cells) for name, cells in zip(names, columns, strict=False)
            ]
            table = np.array([*genes, *columns[len(names) :]], object).astype(np.float64).T
        else:
            kept = run.take_trials().reshape(-1, 1 + width)
            places = np.where(kept[:, 0] > 0, kept[:, 0], np.inf)  # Validations come last.
            table = kept[np.argsort(places, kind="stable"), 1:]
        fitness = table[:, len(names) :]
        named = [*self._space.columns(table[:, : len(names)]).items()]
        named += zip(self._names, fitness.T, strict=True)
        if len(self._names) > self._scorer.objectives:
            named.append(("feasible", self._feasible(fitness)))
        return records_of(named)


def _numbered(letter: str, count: int) -> list[str]:
    return [f"{letter}{k}" for k in range(count)]


def _workers_of(workers: int, vectorized: bool, executor: object) -> int:
    if workers != -1:
        count_of("workers", workers, 1, 256)
    if vectorized and workers != 1:
        raise ValueError("a vectorized function takes all points at once, so it has no workers")
    if executor is not None and workers == 1:
        raise ValueError("an executor needs workers=, the number of calls that it takes at once")
    return min(len(os.sched_getaffinity(0)), 256) if workers == -1 else int(workers)


def _take_scipy_options(
    options: dict[str, Any], budget: float | None, quiet: bool
) -> tuple[float | None, bool]:
    for unused in ("jac", "hess", "hessp", "tol"):
        options.pop(unused, None)
    if "maxiter" in options:
        options["generations"] = options.pop("maxiter")
    return options.pop("maxfev", options.pop("maxfun", budget)), not options.pop("disp", not quiet)


def _scipy_callback(callback: Callable[..., object] | None) -> Callable[[Any], object] | None:
    """SciPy's take the point, unless their parameter has this name."""
    if callback is None:
        return None
    with contextlib.suppress(ValueError):  # A built-in function may have no signature.
        if set(inspect.signature(callback).parameters) == {"intermediate_result"}:
            return lambda result: callback(intermediate_result=result)
    return lambda result: callback(result.x) is True

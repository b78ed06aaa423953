import os
import tomllib
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import to_host
from ._environments import Environment
from ._folders import Folder, Stored
from ._options import is_table, settings_of, table_of
from ._progress import Display
from ._records import Records, read_records, records_of
from ._result import Result, keep_with, result_of


class Run(Stored):
    """A run and its champion. run(), control(), dqn() and load() give one.

    `pick` is an index into result.front, for another formula than the chosen one.
    """

    def __init__(
        self,
        folder: Folder | Path,
        options: dict[str, Any] | None = None,
        environment: Environment | None = None,
    ) -> None:
        super().__init__(folder, options)
        self._environment = environment
        self._champions: dict[int | None, _core.Champion] = {}

    @property
    def result(self) -> Result:
        """The content of result.json."""
        return result_of(self._file("result.json", "has not ended").read_text(encoding="utf-8"))

    @property
    def config(self) -> dict[str, Any]:
        """Every resolved option, as config.toml has it."""
        return tomllib.loads(self._file("config.toml", "has no config").read_text(encoding="utf-8"))

    @property
    def history(self) -> Records:
        """A row for each generation."""
        return read_records(self._file("history.csv", "has no history"))

    @property
    def trials(self) -> Records:
        """A row for each evaluation."""
        return read_records(self._file("trials.csv", "keeps no trials: see max_trials"))

    @property
    def front(self) -> Records:
        """With several objectives, the points that no other beats in all."""
        return read_records(self._file("front.csv", "has no front of several objectives"))

    @property
    def formats(self) -> list[str]:
        """Those of export(), the most usual first."""
        return self._champion().formats()

    def export(
        self,
        format: str | None = None,
        output: str | os.PathLike[str] | None = None,
        *,
        pick: int | None = None,
    ) -> Any:
        """The champion as text, or for a binary format as bytes. `output` gets it too."""
        champion = self._champion(pick)
        if output is not None:
            champion.export_to(output, format or "")
        return exported(champion, format)

    def predict(self, data: Any, *, pick: int | None = None) -> NDArray[Any]:
        """The answer for each row of a DataFrame, a dict of columns or a file. Numbers come with
        NaN where there is no answer; classes and bits are texts."""
        champion = self._champion(pick)
        if "sympy" in self.formats and not champion.classes():
            return champion.compute(_cases_of(data))[:, 0]
        return np.array(champion.predict(_cases_of(data)), object)

    def probabilities(self, data: Any, *, pick: int | None = None) -> Records:
        """A column for each class, with NaN in a row that has no answer."""
        champion = self._champion(pick)
        if not champion.classes():
            raise ValueError("probabilities need a champion that tells classes")
        return records_of(zip(champion.classes(), champion.compute(_cases_of(data)).T, strict=True))

    def evaluate(
        self, data: Any = None, *, seed: int | None = None, pick: int | None = None
    ) -> Result:
        """Scores the champion on fresh cases, which `seed` decides, or on other `data`."""
        cases = None if data is None else _cases_of(data)
        return result_of(self._champion(pick).evaluate(cases, seed))

    def act(self, observation: Any, *, first: bool = False) -> Any:
        """The policy's action. `first` tells a recurrent one that an episode starts."""
        environment = self._environment
        seen = observation if environment is None else environment.flatten(observation)
        action = self._champion().act(to_host(seen, "the observation").ravel(), first)
        if environment is not None:
            return environment.action_of(action)
        return action if isinstance(action, int) else np.array(action, np.float32)

    def resume(self, *, quiet: bool = False, **options: Any) -> Self:
        """Goes on from the checkpoint. The keywords are new limits, or the device."""
        options.setdefault("device", None)
        host = self._host(**options)
        problem = _core.open_run(host, self.folder)
        options.pop("plugin", None)
        return self._carry_out(host, problem, options, _core.IfExists.resume, quiet)

    def save(self, folder: str | os.PathLike[str]) -> Self:
        """Copies it to a new folder, and is kept there from now on."""
        self._champions.clear()  # They read from the old one.
        return super().save(folder)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_champions": {}}

    def __repr__(self) -> str:
        if not (self.folder / "result.json").exists():
            return f"<brood.Run in {self.folder}, not ended>"
        result = self.result
        return (
            f"<brood.Run of {result.problem}: {'solved, ' if result.solved else ''}fitness "
            f"{result.best_fitness} after {result.generations} generations, in {self.folder}>"
        )

    def _carry_out(
        self,
        host: _core.Host,
        problem: str,
        options: dict[str, Any],
        if_exists: _core.IfExists,
        quiet: bool,
    ) -> Self:
        settings = settings_of(options, host, _core.run_options())
        run = _core.Run(host, _core.Problem(problem), settings, self.folder, if_exists)
        self._champions.clear()
        with Display(quiet) as display:
            try:
                run.finish(lambda progress: display.update(progress, run))
            except BaseException as error:
                if run.result() is not None:
                    keep_with(error, self)
                raise
        return self

    def _host(self, **options: Any) -> _core.Host:
        host = super()._host(**options)
        if self._environment is not None:
            self._environment.join(host)
        return host

    def _champion(self, pick: int | None = None) -> _core.Champion:
        if pick not in self._champions:
            row = None if pick is None else row_number(pick, self.result)
            self._champions[pick] = _core.Champion(self._host(), self.folder, row)
        return self._champions[pick]

    def _file(self, name: str, fault: str) -> Path:
        if not (self.folder / name).exists():
            raise AttributeError(f"the run in {self.folder} {fault}")
        return self.folder / name


def exported(champion: _core.Champion, format: str | None) -> str | bytes:
    content = champion.export_as(format or "")
    return content if (format or champion.formats()[0]) in ("onnx", "aiger") else content.decode()


def row_number(pick: int | None, result: Result) -> int | None:
    """The library counts a front's rows from 1."""
    rows = len(result.get("front", ()))
    if pick is not None and not -rows <= pick < rows:
        raise ValueError(f"pick must be an index into a front of {rows} answers, not {pick}")
    return None if pick is None else pick % rows + 1


def _cases_of(data: Any) -> Any:
    if is_table(data):
        return table_of(data)
    if not isinstance(data, str | os.PathLike | _core.TruthTable):
        raise TypeError(
            f"data must be a DataFrame, a dict of columns or a file, not {type(data).__name__}"
        )
    return data

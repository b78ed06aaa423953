import os
from collections.abc import Mapping, Sequence
from typing import Any

from . import _core
from ._environments import environment_of
from ._folders import Folder, Stored
from ._options import documented, host_for, settings_of
from ._plugins import Plugin, problem_of
from ._progress import Display
from ._records import Records, read_records
from ._result import Result, keep_with, result_of


class Study(Stored):
    """Runs of one problem over seeds and settings. study() and load() give one."""

    _tables = ""

    @property
    def result(self) -> Result:
        """The content of study.json."""
        return result_of((self.folder / "study.json").read_text(encoding="utf-8"))

    @property
    def runs(self) -> Records:
        """A row for each run."""
        return read_records(self.folder / "runs.csv")

    @property
    def settings(self) -> Records:
        """A row of statistics for each setting."""
        return read_records(self.folder / "settings.csv")

    @property
    def comparisons(self) -> Records:
        """A row for each test of a difference between two settings."""
        return read_records(self.folder / "comparisons.csv")

    def __repr__(self) -> str:
        return f"{self._tables}<brood.Study in {self.folder}>"


@documented(own=_core.study_options)
def study(
    problem: str | Plugin,
    *,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Study:
    """Repeats a run over seeds and settings and compares them, as `brood study` does.

    arms: the settings to compare, each a name and its own keywords.
    vary: for each keyword, the values to compare.
    out: the study's folder. The same call resumes it, unless `overwrite`.

    The other keywords are those of run(), for every setting.
    """
    name = problem_of(problem, options)
    made = Study(Folder(out), {"plugin": options.get("plugin")})
    host = host_for(options)
    environment_of(options, host)
    settings = settings_of(options, host, _core.study_options())

    def texts(keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
        pairs = []
        for option, setting in settings_of(keywords, host, _core.run_options()).items():
            if not isinstance(setting, list):
                raise TypeError(f"{option} must be a file, to differ between settings")
            pairs.append((option, ",".join(setting)))
        return pairs

    if arms is not None:
        if not isinstance(arms, Mapping) or not all(isinstance(a, Mapping) for a in arms.values()):
            raise TypeError("arms must be a dict that has a dict of keywords for each name")
        settings["arm"] = [
            text
            for arm, keywords in arms.items()
            for text in [f"{arm}:{option}={value}" for option, value in texts(keywords)] or [arm]
        ]
    if vary is not None:
        if not isinstance(vary, Mapping) or any(isinstance(v, str) for v in vary.values()):
            raise TypeError("vary must be a dict that has a list of values for each keyword")
        settings["vary"] = [
            f"{keyword.replace('_', '-')}="
            + ";".join(text for value in values for _, text in texts({keyword: value}))
            for keyword, values in vary.items()
        ]

    if_exists = _core.IfExists.overwrite if overwrite else _core.IfExists.resume
    with Display(quiet) as display:
        try:
            made._tables = _core.study(host, name, settings, made.folder, if_exists, display.show)
        except BaseException as error:
            if _core.holds_study(made.folder):
                keep_with(error, made)
            raise
    return made

import os
from dataclasses import dataclass
from pathlib import Path

from . import _core


@dataclass(frozen=True)
class Plugin:
    """A compiled plugin. Give it to run() as the problem, or to any function as `plugin=`."""

    source: Path
    problems: tuple[str, ...]

    def __fspath__(self) -> str:
        return str(self.source)


def compile(source: str | os.PathLike[str]) -> Plugin:
    """Builds a plugin from a C++ file, or from a string that holds its source.

    It is built for the GPU too where nvcc is installed, and only once: the cache goes by the
    source, its headers, the compiler and Brood. A ValueError has the compiler's errors.
    """
    is_code = isinstance(source, str) and any(sign in source for sign in "\n{;")
    path = _core.plugin_source(str(source)) if is_code else Path(source).absolute()
    added = _core.Host("cpu", 1).load_plugin(path)
    return Plugin(path, tuple(name for kind, name in added if kind == "problem"))


def problem_of(problem: str | Plugin, options: dict[str, object]) -> str:
    """The problem's name. A plugin that stands for it joins those of the `options`."""
    if isinstance(problem, str):
        return problem
    if not isinstance(problem, Plugin):
        raise TypeError(f"a problem is a name or a compiled plugin, not {type(problem).__name__}")
    if len(problem.problems) != 1:
        raise ValueError(
            f"{problem.source} has the problems {list(problem.problems)}: name one, with plugin="
        )
    others = options.get("plugin") or []
    options["plugin"] = [problem, *(others if isinstance(others, list | tuple) else [others])]
    return problem.problems[0]

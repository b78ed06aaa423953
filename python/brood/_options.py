"""Keywords as the library's settings, and their declarations as text."""

import difflib
import functools
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import as_keywords
from ._plugins import Plugin

Setting = list[str] | _core.Table | _core.TruthTable | _core.Map
Documented = TypeVar("Documented", bound=Callable[..., Any])

# What only the command has, and what Python has a parameter for.
_NOT_KEYWORDS = {"config", "dry-run", "json", "jobs", "vary", "arm", "out", "overwrite", "quiet"}


def count_of(keyword: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise ValueError(f"{keyword} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def host_for(options: dict[str, Any]) -> _core.Host:
    """On the device that they name, and with their plugins, which it takes from them."""
    device, threads = options.get("device"), options.get("threads")
    threads = 0 if threads is None else count_of("threads", threads, 0, 4096)
    host = _core.Host("auto" if device is None else str(device), threads)
    if device is not None:
        options["device"] = str(device)
    plugins = options.pop("plugin", None) or []
    for plugin in [plugins] if isinstance(plugins, str | os.PathLike) else plugins:
        host.load_plugin(plugin)
    return host


def settings_of(
    options: Mapping[str, Any], host: _core.Host, own: Iterable[_core.Option]
) -> dict[str, Setting]:
    """`own` are the options that no component has. None leaves an option at its default."""
    known = {option.name for option in own} - _NOT_KEYWORDS
    for _, component, _, declared in _core.components(host):
        known.update(name for o in declared for name in (o.name, f"{component}.{o.name}"))
    settings = {}
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if name not in known:
            near = [n.replace("-", "_") for n in difflib.get_close_matches(name, known, 1)]
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"there is no option {keyword!r} here{hint}")
        if value is not None:
            settings[name] = _setting_of(keyword, value)
    return settings


def _setting_of(keyword: str, value: Any) -> Setting:
    if isinstance(value, _core.Table | _core.TruthTable | _core.Map):
        return value
    if is_table(value):
        return table_of(value)
    if isinstance(value, list | tuple | range) or np.ndim(value) == 1:
        return [text_of(keyword, item) for item in value]
    return [text_of(keyword, value)]


def text_of(keyword: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Real):
        return str(value).removesuffix(".0")
    raise TypeError(f"{keyword} cannot be of the type {type(value).__name__}")


def is_table(value: object) -> bool:
    return isinstance(value, Mapping) or hasattr(value, "columns")


def table_of(data: Any) -> _core.Table:
    """Of a DataFrame, or a dict of columns."""
    columns = []
    for name in data if isinstance(data, Mapping) else data.columns:
        cells = np.asarray(data[name])
        if cells.ndim != 1:
            raise ValueError(f"the column {name!r} must have one dimension, and a name of its own")
        columns.append((str(name).strip(), _cells_of(cells)))
    return _core.Table(columns)


def _cells_of(column: NDArray[Any]) -> NDArray[np.float64] | list[str]:
    if column.dtype.kind in "iuf":
        return column.astype(np.float64)
    return ["" if _is_gap(cell) else str(cell) for cell in column]


def _is_gap(cell: object) -> bool:
    """None, or what does not equal itself: NaN, and pandas' NaT and NA."""
    same = cell == cell
    return cell is None or not (isinstance(same, bool | np.bool_) and same)


def describe(name: str | Plugin) -> str:
    """The keywords of a problem, strategy, operator or environment, or of a plugin's."""
    if isinstance(name, Plugin):
        host = _core.Host("cpu", 1)
        added = host.load_plugin(name)
        return "\n\n".join(_section(*c) for c in _core.components(host) if c[:2] in added)
    found = [component for component in _built_in() if component[1] == name]
    if not found:
        names = ", ".join(dict.fromkeys(component[1] for component in _built_in()))
        raise ValueError(f"nothing is called {name!r}; there are {names}")
    return "\n\n".join(_section(*component) for component in found)


def documented(
    *problems: str, own: Callable[[], list[_core.Option]] = _core.run_options
) -> Callable[[Documented], Documented]:
    """Adds keywords to a docstring: those of the problems, of which "*" is all, and `own`."""

    def add(function: Documented) -> Documented:
        sections = [
            _section(kind, name, summary, options)
            for kind, name, summary, options in _built_in()
            if kind == "problem" and (name in problems or "*" in problems)
        ]
        lines = ["Options of every run; brood.describe() has a strategy's:", *_lines(own())]
        text = "\n\n".join(["\n".join(lines), *sections]).replace("\n", "\n    ")
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n    {text}\n"
        return function

    return add


@functools.cache
def _built_in() -> list[tuple[str, str, str, list[_core.Option]]]:
    return _core.components(_core.Host("cpu", 1))


def _section(kind: str, name: str, summary: str, options: list[_core.Option]) -> str:
    return "\n".join([f"The {kind} {name}: {summary}", *_lines(options)])


def _lines(options: list[_core.Option]) -> list[str]:
    lines = []
    for option in options:
        if option.name not in _NOT_KEYWORDS:
            usual = f"; {option.default} by default" if option.default else ""
            need = "; required" if option.required else usual
            keyword = option.name.replace("-", "_")
            lines.append(f"    {keyword}: {as_keywords(option.help)} ({option.expectation}{need})")
    return lines

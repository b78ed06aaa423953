from __future__ import annotations

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas


class Records(np.ndarray[Any, Any]):
    """A table, as a NumPy structured array: `table["name"]` is a column, and `table[0]` a row."""

    @property
    def columns(self) -> list[str]:
        return list(self.dtype.names or ())

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame({name: self[name] for name in self.columns})

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        return np.asarray(part) if isinstance(key, str) else part


def records_of(columns: Iterable[tuple[str, ArrayLike]]) -> Records:
    """A name that is taken gets an underscore."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, cells in columns:
        while name in arrays:
            name += "_"
        arrays[name] = np.asarray(cells)
    rows = len(next(iter(arrays.values()), ()))
    table = Records(rows, [(name, array.dtype) for name, array in arrays.items()])
    for name, array in arrays.items():
        table[name] = array
    return table


def read_columns(file: Path) -> list[tuple[str, list[str]]]:
    """Of one of Brood's own CSV files, whose last line a running search may not have finished."""
    with file.open(encoding="utf-8", newline="\n") as lines:
        header, *rows = list(csv.reader(line for line in lines if line.endswith("\n"))) or [[]]
    return [(name, [row[k] for row in rows]) for k, name in enumerate(header)]


def read_records(file: Path) -> Records:
    """Columns are numbers where they can be."""
    return records_of((name, _typed(cells)) for name, cells in read_columns(file))


def _typed(cells: list[str]) -> ArrayLike:
    if cells and set(cells) <= {"true", "false"}:
        return [cell == "true" for cell in cells]
    for kind in (np.int64, np.float64):
        try:
            return np.array([cell or "nan" for cell in cells], kind)
        except (ValueError, OverflowError):
            continue
    return np.array(cells, object)

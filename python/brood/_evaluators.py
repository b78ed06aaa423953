"""The evaluators alone, for searches of your own.

Arrays are NumPy's, or any that DLPack carries. A result is a DeviceArray if the programs, weights
or cases that it is made from came from a GPU, and otherwise a NumPy array.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Doubles, for_core, on_gpu, to_host
from ._options import count_of, host_for


class _ProgramEvaluator:
    """Programs are texts, or an array with a genome in each row, as encode() gives."""

    _host: _core.Host
    _evaluator: _core.ProgramEvaluator

    def encode(self, programs: Sequence[str]) -> NDArray[np.uint16]:
        """Their genomes, which spare each call the parsing."""
        return self._genomes(programs)

    def decode(self, genomes: Any) -> list[str]:
        return [text.rstrip() for text in self._evaluator.decode(self._genomes(genomes))]

    def _genomes(self, programs: Any) -> NDArray[np.uint16]:
        if isinstance(programs, str):
            raise TypeError("programs must be a list of texts, even of one")
        if not hasattr(programs, "shape") or str(programs.dtype)[:2] in ("<U", "ob", "st"):
            programs = list(programs)
            if all(isinstance(program, str) for program in programs):
                return self._evaluator.encode([str(program) for program in programs])
        return _genomes_of(programs, "programs", self._evaluator.genes, np.uint16)

    def _in_place(self, *arrays: Any) -> bool:
        return self._host.device != "cpu" and any(on_gpu(array) for array in arrays)


class BooleanEvaluator(_ProgramEvaluator):
    """Scores Boolean programs, such as "and(x0, not(x1))", on a table of cases.

    `inputs` and `targets` have a row of 0 and 1 for each case; a target that is NaN does not
    matter. A program has a line for each output, after those of any ADFs.
    """

    _evaluator: _core.BooleanEvaluator

    def __init__(
        self,
        inputs: Any,
        targets: Any,
        *,
        names: Sequence[str] | None = None,
        max_size: int = 255,
        adfs: int = 0,
        adf_arguments: int = 2,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        given, wanted = _bits_of(inputs, targets)
        self._host = host_for({"device": device, "threads": threads})
        self._on_gpu = self._in_place(inputs)
        self._evaluator = _core.BooleanEvaluator(
            self._host,
            given,
            wanted,
            _names_of(names, inputs, given),
            count_of("max_size", max_size, 1, 65_535),
            count_of("adfs", adfs, 0, 16),
            count_of("adf_arguments", adf_arguments, 1, 6),
        )

    def errors(self, programs: Any) -> Any:
        """For each program, the output bits that matter and are wrong."""
        in_place = self._on_gpu or self._in_place(programs)
        return self._evaluator.errors(self._genomes(programs), in_place)


class CircuitEvaluator:
    """Scores circuits of and and xor gates on a table of cases, as BooleanEvaluator has it.

    A circuit is a pair of its gates and its outputs, or a row of the array that encode() gives. A
    gate is ("and", a, b) or ("xor", a, b). Signals are AIGER's: 0 is false, 2 the first input, the
    gates follow the inputs, and adding 1 inverts.
    """

    def __init__(
        self,
        inputs: Any,
        targets: Any,
        *,
        max_gates: int = 1023,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        given, wanted = _bits_of(inputs, targets)
        self._outputs = int(wanted.shape[1])
        self._max_gates = count_of("max_gates", max_gates, 0, 1_000_000)
        self._host = host_for({"device": device, "threads": threads})
        self._on_gpu = on_gpu(inputs)
        self._evaluator = _core.CircuitEvaluator(self._host, given, wanted, self._max_gates)

    def encode(self, circuits: Any) -> NDArray[np.uint32]:
        """Their genomes, which spare each call the conversion."""
        genes = 1 + self._outputs + 2 * self._max_gates
        if not hasattr(circuits, "shape"):
            rows = [self._genes(gates, outputs) for gates, outputs in circuits]
            circuits = np.array([row + [0] * (genes - len(row)) for row in rows]).reshape(-1, genes)
        return _genomes_of(circuits, "circuits", genes, np.uint32)

    def errors(self, circuits: Any) -> Any:
        """For each circuit, the output bits that matter and are wrong."""
        return self._score(circuits, depth=False)

    def depths(self, circuits: Any) -> Any:
        """For each circuit, the most gates on a path from an input to an output."""
        return self._score(circuits, depth=True)

    def _score(self, circuits: Any, *, depth: bool) -> Any:
        in_place = self._host.device != "cpu" and (self._on_gpu or on_gpu(circuits))
        return self._evaluator.score(self.encode(circuits), depth, in_place)

    def _genes(self, gates: Sequence[tuple[str, int, int]], outputs: Sequence[int]) -> list[int]:
        if len(gates) > self._max_gates or len(outputs) != self._outputs:
            raise ValueError(
                f"a circuit has up to {self._max_gates} gates and {self._outputs} outputs, "
                f"not {len(gates)} and {len(outputs)}"
            )
        xor_bit = 1 << 31
        genes = [len(gates), *outputs]
        for kind, a, b in gates:
            if kind not in ("and", "xor") or not 0 <= a < xor_bit:
                raise ValueError(f'a gate is "and" or "xor" and two signals, not {(kind, a, b)}')
            genes += [int(a) + xor_bit if kind == "xor" else a, b]
        return genes


class RealEvaluator(_ProgramEvaluator):
    """Scores formulas, such as "2*x0 + sin(x1)", on the rows of X and y, in float32.

    `loss` is "mse" or "mae". With `linear_scaling`, each formula gets its best offset and slope.
    """

    _evaluator: _core.RealEvaluator

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        names: Sequence[str] | None = None,
        loss: str = "mse",
        linear_scaling: bool = False,
        max_size: int = 63,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        given, wanted = _cases_of(X, y)
        if loss not in ("mse", "mae"):
            raise ValueError(f"loss must be 'mse' or 'mae', not {loss!r}")
        if wanted.shape[1] != 1:
            raise ValueError(f"y must have one column, not {wanted.shape[1]}")
        table = np.hstack([given, wanted])
        if not (abs(table) <= np.finfo(np.float32).max).all():
            raise ValueError("X and y must be finite, and within the range of float32")
        self._host = host_for({"device": device, "threads": threads})
        self._on_gpu = self._in_place(X)
        self._scaled = bool(linear_scaling)
        self._evaluator = _core.RealEvaluator(
            self._host,
            table,
            _names_of(names, X, given),
            count_of("max_size", max_size, 1, 60_000),
            loss == "mae",
            self._scaled,
        )

    def losses(self, formulas: Any) -> Doubles:
        """On the host. NaN for a formula that is not finite on every row."""
        return self._evaluator.score(self._genomes(formulas), 0)[1][:, 0]

    def fit(self, formulas: Any, steps: int = 10) -> tuple[list[str], Doubles]:
        """The formulas with their constants fitted and any scaling written out, and the losses."""
        steps = count_of("steps", steps, 1, 1000)
        genomes, scores = self._evaluator.score(self._genomes(formulas), steps)
        texts = self.decode(genomes)
        if self._scaled:
            scalings = zip(texts, scores[:, 1:].tolist(), strict=True)
            texts = [f"{offset:.9g} + {slope:.9g}*({text})" for text, (offset, slope) in scalings]
        return texts, scores[:, 0]

    def outputs(self, formulas: Any) -> Any:
        """A row for each formula, with its value on each row of X, without scaling."""
        in_place = self._on_gpu or self._in_place(formulas)
        return self._evaluator.run(self._genomes(formulas), in_place)


class NetworkEvaluator:
    """Runs many networks of one shape, such as "4-16:tanh-2", on many cases.

    A network is a row of `size` floats: the matrices of `layout` in turn, row after row. Each entry
    of that has the layer that a matrix reads, the layer that it feeds, and its shape. One that
    reads None holds thresholds, which are subtracted. Bytes, bits and signs take the nearest value.
    """

    def __init__(self, network: str, *, device: str = "auto", threads: int = 0) -> None:
        self._host = host_for({"device": device, "threads": threads})
        self._evaluator = _core.NetworkEvaluator(self._host, network)
        self.layout = [(a, b, (rows, columns)) for a, b, rows, columns in self._evaluator.layout()]
        self.size = sum(math.prod(shape) for _, _, shape in self.layout)

    def outputs(self, weights: Any, inputs: Any, *, steps: int = 1) -> Any:
        """Has the shape (networks, cases, outputs). For a recurrent network, each run of `steps`
        cases is a sequence."""
        arrays = []
        for array, what, rows, width in (
            (weights, "weights", "networks", self.size),
            (inputs, "inputs", "cases", self._evaluator.inputs),
        ):
            values, shape = for_core(array, what, self._host)
            if len(shape) != 2 or shape[1] != width:
                raise ValueError(f"{what} must have the shape ({rows}, {width}), not {shape}")
            arrays.append(values)
        return self._evaluator.run(arrays[0], arrays[1], count_of("steps", steps, 1, 2**31))


def _cases_of(inputs: Any, targets: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    given, wanted = to_host(inputs, "the inputs"), to_host(targets, "the targets")
    if wanted.ndim == 1:
        wanted = wanted[:, None]
    if given.ndim != 2 or wanted.ndim != 2 or len(given) != len(wanted) or given.size == 0:
        raise ValueError(
            "inputs and targets must each have a row for every case, "
            f"not the shapes {given.shape} and {wanted.shape}"
        )
    return given, wanted


def _bits_of(inputs: Any, targets: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    given, wanted = _cases_of(inputs, targets)
    if not np.isin(given, (0, 1)).all() or not np.isin(wanted[wanted == wanted], (0, 1)).all():
        raise ValueError("inputs and targets must be 0 or 1")
    return given, wanted


def _genomes_of(array: Any, kind: str, genes: int, gene: type[np.unsignedinteger]) -> NDArray[Any]:
    given = to_host(array, "the genomes")
    if given.ndim != 2 or given.shape[1] != genes:
        raise ValueError(f"genomes must have the shape ({kind}, {genes}), not {given.shape}")
    with np.errstate(invalid="ignore"):
        genomes = np.ascontiguousarray(given, gene)
    if given.dtype != gene and not np.array_equal(genomes, given):
        raise ValueError(f"a gene must be a whole number from 0 to {np.iinfo(gene).max}")
    return genomes


def _names_of(names: Sequence[str] | None, table: Any, given: NDArray[Any]) -> list[str]:
    """Those of a DataFrame's columns if none are given, or else none: x0, x1 and so on."""
    if names is None:
        names = [name for name in getattr(table, "columns", ()) if isinstance(name, str)]
    if len(names) > 0 and len(set(names)) != given.shape[1]:
        raise ValueError(f"there must be {given.shape[1]} different names, not {list(names)}")
    return list(names)

"""Arrays of any library, made ready for the core."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Doubles = NDArray[np.float64]

# DLPack's numbers for CUDA's own and managed memory.
_GPU_KINDS = (2, 13)


def on_gpu(values: Any) -> bool:
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] in _GPU_KINDS


def for_core(values: Any, what: str, host: _core.Host) -> tuple[Any, tuple[int, ...]]:
    """The array where it is, and its shape. Brood's stream waits for its producer's."""
    if not on_gpu(values):
        array = to_host(values, what)
        return array, array.shape
    if host.device == "cpu":
        raise ValueError(f"{what} is on a GPU, and this works on the CPU: give it device='cuda'")
    return _detached(values).__dlpack__(stream=host.stream), tuple(values.shape)


def to_host(values: Any, what: str) -> NDArray[Any]:
    """Real numbers as a NumPy array, which is a copy only if it must be."""
    if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.aligned:
        return values  # At once, since a cheap fitness takes less time than the rest.
    if on_gpu(values):
        host = _core.Host(f"cuda:{values.__dlpack_device__()[1]}", 1)
        return _core.host_copy(host, for_core(values, what, host)[0])
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(_detached(values))
    except ValueError as error:
        raise ValueError(f"{what} must be an array of numbers: {error}") from None
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind in "biuf" and size <= 8 and array.dtype.isnative and array.flags.aligned:
        return array
    if kind == "O":
        for item in array.flat:
            if not hasattr(item, "__float__"):
                raise TypeError(f"{what} must hold numbers, not {type(item).__name__}")
    elif not np.can_cast(array.dtype, np.longdouble):
        raise TypeError(f"{what} must hold real numbers, not {array.dtype.name}")
    return array.astype(np.float64)


def _detached(values: Any) -> Any:
    """PyTorch exports no tensor that tracks its gradient."""
    return values.detach() if getattr(values, "requires_grad", False) else values

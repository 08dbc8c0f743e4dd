"""NumPy arrays to and from the loops of arrays.c. Only this module needs NumPy."""

from __future__ import annotations

import ctypes
from ctypes import c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import LANES, CAccess, Error, integer

Records = np.recarray[Any, Any]


def unsigned(name: str, values: ArrayLike, bits: int = 64) -> NDArray[np.uint64]:
    """The values as uint64 in C order, copied only if they must be."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iub":
        if isinstance(values, np.ndarray) and array.dtype != object:
            raise TypeError(f"{name} must be integers, not {array.dtype}")
        # NumPy takes a list for floats or objects as soon as one item exceeds int64.
        items = [integer(name, item, bits) for item in np.asarray(values, object).flat]
        array = np.array(items, np.uint64).reshape(array.shape)
    if array.size and array.dtype.kind == "i":
        integer(name, int(array.min()), bits)
    if array.size and bits < 64:
        integer(name, int(array.max()), bits)
    if array.dtype == np.int64:
        array = array.view(np.uint64)
    return np.require(array, np.uint64, ["C", "A"])


def records(shape: tuple[int, ...], struct: type[ctypes.Structure],
            fields: tuple[str, ...]) -> Records:
    """Room for C structs, of which only these fields show."""
    return np.zeros(shape, struct)[list(fields)].view(np.recarray)


class CColumns(ctypes.Structure):
    _fields_ = [("common", c_void_p), ("address", c_void_p), ("lanes", c_void_p),
                ("bytes", c_void_p), ("op", c_void_p), ("sm", c_void_p), ("mask", c_void_p),
                ("time_ps", c_void_p), ("count", c_size_t), ("done", c_size_t)]


class Columns:
    """Accesses that differ in their addresses and, where those are arrays, in a few more fields."""

    def __init__(self, addresses: ArrayLike, common: CAccess, **fields: ArrayLike | None):
        array = unsigned("addresses", addresses)
        has_lanes = array.ndim == 2 and array.shape[1] == LANES
        if array.ndim != 1 and not has_lanes:
            raise Error(f"addresses must have the shape (n,) or (n, {LANES}), not {array.shape}")
        if fields["mask"] is None:
            fields["mask"] = 2**LANES - 1 if has_lanes else 0
        self.count = len(array)
        self.struct = CColumns(common=ctypes.addressof(common), count=self.count)
        self._common = common
        self._arrays = {"lanes" if has_lanes else "address": array}
        for name, values in fields.items():
            if values is not None:
                self._add(name, values)
        for name, column in self._arrays.items():
            setattr(self.struct, name, column.ctypes.data)

    def _add(self, name: str, values: ArrayLike) -> None:
        field = "bytes" if name == "size" else name
        column = unsigned(name, values, 62 if name == "time_ps" else 32)
        if column.shape not in ((), (self.count,)):
            raise Error(f"{name} must be one number or {self.count}, not of shape {column.shape}")
        if column.ndim == 0 and name != "time_ps":
            setattr(self._common, field, int(column))
        else:
            self._arrays[field] = np.ascontiguousarray(np.broadcast_to(column, self.count))

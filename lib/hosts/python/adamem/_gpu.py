"""The GPU's calls on arrays. NumPy is imported only when one is made."""

from __future__ import annotations

from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import (NEVER, SIGNATURES, CLocation, CResponse, Entry, Error, Location, Op, Response,
                    integer, make_access)

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._arrays import Columns, Records

SIGNATURES.update({
    "python_decode": [None, c_void_p, c_void_p, c_size_t, c_void_p],
    "python_translate": [c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p],
    "python_touch": [c_int, c_void_p, c_void_p, c_void_p, c_void_p],
    "python_send": [c_int, c_void_p, c_void_p, c_uint64, c_void_p, c_void_p],
})


class Gpu(_core.Gpu):
    __doc__ = _core.Gpu.__doc__

    def decode_many(self, addresses: ArrayLike) -> Records:
        """decode() for an array of any shape. The records have the fields of Location."""
        from . import _arrays
        array = _arrays.unsigned("addresses", addresses)
        locations = _arrays.records(array.shape, CLocation, Location._fields)
        self._call("python_decode", array.ctypes.data, array.size, locations.ctypes.data)
        return locations

    def translate_many(self, addresses: ArrayLike) -> NDArray[np.uint64]:
        """translate() for an array of any shape."""
        from . import _arrays
        array = _arrays.unsigned("addresses", addresses).copy()
        self._attempt("python_translate", array.ctypes.data, array.size, array.ctypes.data)
        return array

    def touch_many(self, addresses: ArrayLike, size: ArrayLike = 4, op: ArrayLike = Op.LOAD,
                   entry: Entry = Entry.SM, *, sm: ArrayLike = 0, mask: ArrayLike | None = None,
                   **fields: Any) -> Records:
        """touch() for each address in turn, or for each row of 32 lanes' addresses.

        `size`, `op`, `sm` and `mask` may be arrays too. The records have the fields of Response,
        with the index for a tag.
        """
        from . import _arrays
        columns = _arrays.Columns(addresses, make_access(entry=entry, **fields), size=size, op=op,
                                  sm=sm, mask=mask)
        return self._perform("python_touch", columns)

    def send_many(self, addresses: ArrayLike, size: ArrayLike = 4, op: ArrayLike = Op.LOAD,
                  entry: Entry = Entry.SM, *, sm: ArrayLike = 0, mask: ArrayLike | None = None,
                  time_ps: ArrayLike | None = None, in_flight: int | None = None,
                  **fields: Any) -> Records:
        """As touch_many(), but with timing. It returns when all have been answered.

        Each is sent as soon as the one before it has been, its entry has room, its `time_ps` has
        come, and fewer than `in_flight` are unanswered.
        """
        from . import _arrays
        columns = _arrays.Columns(addresses, make_access(entry=entry, **fields), size=size, op=op,
                                  sm=sm, mask=mask, time_ps=time_ps)
        limit = NEVER if in_flight is None else integer("in_flight", in_flight, 64)
        if limit == 0:
            raise Error("in_flight must be at least 1")
        with self._lock:
            if any(map(self.outstanding, Entry)):
                raise Error("earlier accesses are outstanding; drain() first")
            return self._perform("python_send", columns, limit)

    def _perform(self, name: str, columns: Columns, *arguments: object) -> Records:
        from . import _arrays
        responses = _arrays.records((columns.count,), CResponse, Response._fields)
        try:
            self._attempt(name, byref(columns.struct), *arguments, responses.ctypes.data)
        except Error as error:
            raise Error(f"access {columns.struct.done}: {error}") from None
        return responses

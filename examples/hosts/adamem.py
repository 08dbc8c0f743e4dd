"""libadamem from Python, with nothing but ctypes. Copy this file next to a notebook.

    with adamem.Gpu("rtx4090", {"l1.ways": 8}) as gpu:
        print(gpu.decode(0x1000).slice)
        gpu.send(0x1000, 128)
        print(gpu.drain()[0].time_ps, gpu.counters()["dram.read_bytes"])

The library is the file that ADAMEM_LIBRARY names, or else the system's.
"""

from __future__ import annotations

import ctypes
import ctypes.util
import enum
import functools
import os
from collections.abc import Mapping
from ctypes import byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

_OK, _BUSY = 0, 2
_NEVER = 2**64 - 1
_ANY_SM = 2**32 - 1


class Entry(enum.IntEnum):
    SM = 0
    CROSSBAR = 1
    DRAM = 2


class Op(enum.IntEnum):
    LOAD = 0
    STORE = 1
    ATOMIC = 2
    REDUCTION = 3
    FENCE = 4


class Level(enum.IntEnum):
    NONE = 0
    SHARED = 1
    L1 = 2
    L2 = 3
    DRAM = 4


class Response(NamedTuple):
    tag: int
    level: Level
    sent_ps: int
    time_ps: int
    address: int
    op: Op
    sm: int


class Location(NamedTuple):
    l1_set: int
    slice: int
    l2_set: int
    controller: int
    channel: int
    bank: int
    column: int
    row: int


class Error(Exception):
    """The library refused something; the text is its message."""


class _Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 2048), ("reserved", c_uint32 * 7)]


class _Access(ctypes.Structure):
    """The start of struct adamem_access: `size` tells the library where it ends."""

    _fields_ = [("size", c_uint32), ("entry", c_int), ("op", c_int), ("bytes", c_uint32),
                ("address", c_uint64), ("tag", c_uint64), ("sm", c_uint32), ("mask", c_uint32),
                ("stride", c_int64)]


class _Response(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("level", c_int), ("tag", c_uint64), ("time_ps", c_uint64),
                ("sent_ps", c_uint64), ("address", c_uint64), ("op", c_int), ("sm", c_uint32)]

    def unpack(self) -> Response:
        return Response(self.tag, Level(self.level), self.sent_ps, self.time_ps, self.address,
                        Op(self.op), self.sm)


class _Location(ctypes.Structure):
    _fields_ = [(name, c_uint64 if name == "row" else c_uint32)
                for name in ("size", *Location._fields)]


class _CounterInfo(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("name", c_char_p)]


# The result, then the arguments.
_SIGNATURES: dict[str, list[Any]] = {
    "config_load": [c_int, c_char_p, c_void_p, c_void_p],
    "config_set": [c_int, c_void_p, c_char_p, c_char_p, c_void_p],
    "config_destroy": [None, c_void_p],
    "gpu_create": [c_int, c_void_p, c_void_p, c_void_p],
    "gpu_destroy": [None, c_void_p],
    "gpu_send": [c_int, c_void_p, c_void_p, c_void_p],
    "gpu_touch": [c_int, c_void_p, c_void_p, c_void_p, c_void_p],
    "gpu_pop": [c_bool, c_void_p, c_uint32, c_void_p],
    "gpu_advance": [c_int, c_void_p, c_uint64],
    "gpu_now_ps": [c_uint64, c_void_p],
    "gpu_next_event_ps": [c_uint64, c_void_p],
    "gpu_decode": [None, c_void_p, c_uint64, c_void_p],
    "gpu_flush": [None, c_void_p],
    "gpu_reset": [c_int, c_void_p, c_void_p],
    "gpu_reset_counters": [None, c_void_p],
    "gpu_counter": [c_uint64, c_void_p, c_char_p],
    "counter_count": [c_size_t],
    "counter_info_at": [ctypes.POINTER(_CounterInfo), c_size_t],
}


@functools.cache
def _functions() -> dict[str, Any]:
    path = os.environ.get("ADAMEM_LIBRARY") or ctypes.util.find_library("adamem")
    if not path:
        raise Error("libadamem was not found: install it, or set ADAMEM_LIBRARY to its path")
    library = ctypes.CDLL(path)
    functions = {name: library[f"adamem_{name}"] for name in _SIGNATURES}
    for name, function in functions.items():
        function.restype, *arguments = _SIGNATURES[name]
        function.argtypes = arguments
    return functions


def _call(name: str, *arguments: object) -> Any:
    return _functions()[name](*arguments)


def _try(name: str, *arguments: object) -> bool:
    """Calls a function that ends in an error argument. False if it was busy."""
    error = _Error()
    status = _call(name, *arguments, byref(error))
    if status not in (_OK, _BUSY):
        raise Error(error.message.decode(errors="replace"))
    return bool(status == _OK)


def _unsigned(name: str, value: int, bits: int) -> int:
    """ctypes would drop the high bits silently."""
    if not 0 <= value < 2**bits:
        raise Error(f"{name} must be between 0 and 2**{bits} - 1, not {value}")
    return int(value)


class Gpu:
    """One GPU with cold caches, from a preset or a YAML file and optional overrides."""

    def __init__(self, config: str = "rtx4090", overrides: Mapping[str, object] | None = None):
        self._pointer = c_void_p()
        settings = c_void_p()
        _try("config_load", os.fsencode(config), byref(settings))
        try:
            for key, value in (overrides or {}).items():
                _try("config_set", settings, key.encode(), str(value).encode())
            _try("gpu_create", settings, byref(self._pointer))
        finally:
            _call("config_destroy", settings)

    def close(self) -> None:
        if self._pointer:
            _call("gpu_destroy", self._pointer)
            self._pointer = c_void_p()

    __del__ = close

    def __enter__(self) -> Gpu:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _gpu(self) -> c_void_p:
        if not self._pointer:
            raise Error("this GPU was closed")
        return self._pointer

    def send(self, address: int, size: int = 4, op: Op = Op.LOAD, entry: Entry = Entry.SM, *,
             tag: int = 0, sm: int = 0, mask: int = 0, stride: int = 0) -> bool:
        """Sends an access; False if the entry is full. With a mask, `size` is each lane's."""
        access = _Access(ctypes.sizeof(_Access), entry, op, _unsigned("size", size, 32),
                         _unsigned("address", address, 64), _unsigned("tag", tag, 64),
                         _unsigned("sm", sm, 32), _unsigned("mask", mask, 32), stride)
        return _try("gpu_send", self._gpu, byref(access))

    def touch(self, address: int, size: int = 4, op: Op = Op.LOAD, entry: Entry = Entry.SM, *,
              sm: int = 0) -> Response:
        """Performs an access at once and without timing."""
        access = _Access(ctypes.sizeof(_Access), entry, op, _unsigned("size", size, 32),
                         _unsigned("address", address, 64), sm=_unsigned("sm", sm, 32))
        response = _Response(ctypes.sizeof(_Response))
        _try("gpu_touch", self._gpu, byref(access), byref(response))
        return response.unpack()

    @property
    def now_ps(self) -> int:
        return int(_call("gpu_now_ps", self._gpu))

    @property
    def next_event_ps(self) -> int | None:
        """None when the model is idle."""
        time_ps = int(_call("gpu_next_event_ps", self._gpu))
        return None if time_ps == _NEVER else time_ps

    def advance(self, time_ps: int) -> list[Response]:
        """Runs up to and including that time, and takes the responses that are waiting."""
        if _call("gpu_advance", self._gpu, _unsigned("the time", time_ps, 64)) != _OK:
            raise Error(f"cannot advance from {self.now_ps} ps to {time_ps} ps")
        response = _Response(ctypes.sizeof(_Response))
        responses = []
        while _call("gpu_pop", self._gpu, _ANY_SM, byref(response)):
            responses.append(response.unpack())
        return responses

    def drain(self) -> list[Response]:
        """Runs until the model is idle, and takes all responses."""
        responses = []
        while (time_ps := self.next_event_ps) is not None:
            responses += self.advance(time_ps)
        return responses

    def decode(self, address: int) -> Location:
        location = _Location(ctypes.sizeof(_Location))
        _call("gpu_decode", self._gpu, _unsigned("address", address, 64), byref(location))
        return Location(*(getattr(location, name) for name in Location._fields))

    def counters(self) -> dict[str, int]:
        names = (_call("counter_info_at", i).contents.name for i in range(_call("counter_count")))
        return {name.decode(): _call("gpu_counter", self._gpu, name) for name in names}

    def flush(self) -> None:
        _call("gpu_flush", self._gpu)

    def reset(self) -> None:
        _try("gpu_reset", self._gpu)

    def reset_counters(self) -> None:
        _call("gpu_reset_counters", self._gpu)

"""One GPU, driven access by access, with nothing but ctypes.

    with adamem.Gpu("rtx4090", {"l1.ways": 8}) as gpu:
        print(gpu.decode(0x1000).slice)
        gpu.send(0x1000, 128)
        print(gpu.drain()[0].time_ps, gpu.counters()["dram.read_bytes"])

This file also works alone, copied next to a notebook as adamem.py. The library is then the file
that ADAMEM_LIBRARY names, or else the system's. <adamem/adamem.h> explains the names.
"""

from __future__ import annotations

import contextlib
import ctypes
import ctypes.util
import enum
import functools
import operator
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from ctypes import (POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64,
                    c_void_p)
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar, Union

OK, BUSY = 0, 2
NEVER = 2**64 - 1
ANY_SM = 2**32 - 1
LANES = 32

PathName = Union[str, "os.PathLike[str]"]
Self = TypeVar("Self")


class Error(Exception):
    """Something was refused; the text says why."""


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


class Cache(enum.IntFlag):
    DEFAULT = 0
    SKIP_L1 = 1
    EVICT_FIRST = 2
    EVICT_LAST = 4
    NO_ALLOCATE = 8
    FETCH_HALF = 16
    FETCH_LINE = 32
    FETCH_PAIR = 64


class Space(enum.IntEnum):
    GLOBAL = 0
    SHARED = 1


class Scope(enum.IntEnum):
    DEVICE = 0
    BLOCK = 1
    SYSTEM = 2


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


# ---- The C interface, and the checks that ctypes leaves out ----

class Sized(ctypes.Structure):
    """A struct that starts with its size, which tells the library where it ends."""

    def __init__(self, **fields: object):
        super().__init__(size=ctypes.sizeof(self), **fields)


class CError(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 2048), ("reserved", c_uint32 * 7)]


class CAccess(Sized):
    _fields_ = [("size", c_uint32), ("entry", c_uint32), ("op", c_uint32), ("bytes", c_uint32),
                ("address", c_uint64), ("tag", c_uint64), ("sm", c_uint32), ("mask", c_uint32),
                ("stride", c_int64), ("lanes", POINTER(c_uint64)), ("sectors", c_uint32),
                ("cache", c_uint32), ("space", c_uint32), ("scope", c_uint32), ("site", c_uint64),
                ("byte_mask", c_uint64 * 2)]


class CResponse(Sized):
    _fields_ = [("size", c_uint32), ("level", c_uint32), ("tag", c_uint64), ("time_ps", c_uint64),
                ("sent_ps", c_uint64), ("address", c_uint64), ("op", c_uint32), ("sm", c_uint32)]


class CLocation(Sized):
    _fields_ = [(name, c_uint64 if name == "row" else c_uint32)
                for name in ("size", *Location._fields)]


class CCounterInfo(Sized):
    _fields_ = [("size", c_uint32), ("name", c_char_p)]


# The result, then the arguments.
SIGNATURES: dict[str, list[Any]] = {
    "config_load": [c_int, c_char_p, c_void_p, c_void_p],
    "config_set": [c_int, c_void_p, c_char_p, c_char_p, c_void_p],
    "config_destroy": [None, c_void_p],
    "counter_count": [c_size_t],
    "counter_info_at": [POINTER(CCounterInfo), c_size_t],
    "gpu_create": [c_int, c_void_p, c_void_p, c_void_p],
    "gpu_destroy": [None, c_void_p],
    "gpu_send": [c_int, c_void_p, c_void_p, c_void_p],
    "gpu_check": [c_int, c_void_p, c_void_p, c_void_p],
    "gpu_free_places": [c_uint64, c_void_p, c_uint32, c_uint32],
    "gpu_outstanding": [c_uint64, c_void_p, c_uint32, c_uint32],
    "gpu_touch": [c_int, c_void_p, c_void_p, c_void_p, c_void_p],
    "gpu_pop": [c_bool, c_void_p, c_uint32, c_void_p],
    "gpu_advance": [c_int, c_void_p, c_uint64],
    "gpu_now_ps": [c_uint64, c_void_p],
    "gpu_next_event_ps": [c_uint64, c_void_p],
    "gpu_decode": [None, c_void_p, c_uint64, c_void_p],
    "gpu_translate": [c_int, c_void_p, c_uint64, c_void_p, c_void_p],
    "gpu_copy": [c_int, c_void_p, c_uint64, c_uint64, c_void_p],
    "gpu_flush": [None, c_void_p],
    "gpu_flush_l1": [None, c_void_p],
    "gpu_reset": [c_int, c_void_p, c_void_p],
    "gpu_reset_counters": [None, c_void_p],
    "gpu_counter": [c_uint64, c_void_p, c_char_p],
}


@functools.cache
def _library() -> ctypes.CDLL:
    """The copy that pip installed; in a checkout, ADAMEM_LIBRARY or else the system's."""
    inside = Path(__file__).with_name("_native.so")
    path = str(inside) if inside.exists() else (os.environ.get("ADAMEM_LIBRARY")
                                                or ctypes.util.find_library("adamem"))
    if not path:
        raise Error("libadamem was not found: install it, or set ADAMEM_LIBRARY to its path")
    return ctypes.CDLL(path)


@functools.cache
def function(name: str) -> Any:
    try:
        found = _library()[f"adamem_{name}"]
    except AttributeError as error:
        raise Error(f"{error}; install this package with pip to get that call") from None
    found.restype, *arguments = SIGNATURES[name]
    found.argtypes = arguments
    return found


def attempt(name: str, *arguments: object) -> bool:
    """Calls a function that ends in an error argument. False if it was busy."""
    error = CError()
    status = function(name)(*arguments, byref(error))
    if status not in (OK, BUSY):
        raise Error(error.message.decode(errors="replace"))
    return bool(status == OK)


@contextlib.contextmanager
def owned(create: str, destroy: str, *arguments: object) -> Iterator[c_void_p]:
    pointer = c_void_p()
    attempt(create, *arguments, byref(pointer))
    try:
        yield pointer
    finally:
        function(destroy)(pointer)


def integer(name: str, value: Any, bits: int, signed: bool = False) -> int:
    """ctypes would silently drop high bits. A float passes if it is whole, as 1e6 is."""
    if isinstance(value, float) and not value.is_integer():
        raise Error(f"{name} must be a whole number, not {value}")
    try:
        number = int(value) if isinstance(value, float) else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    power = bits - signed
    if not (-2**power if signed else 0) <= number < 2**power:
        lowest = f"-2**{power}" if signed else "0"
        raise Error(f"{name} must be between {lowest} and 2**{power} - 1, not {number}")
    return number


def c_string(text: PathName) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise Error(f"{text!r} holds a null character")
    return encoded


def as_text(value: Any) -> str:
    """A key's or a parameter's value, as the command line would give it."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, (list, tuple)):
        return f"[{', '.join(map(as_text, plain))}]"
    return str(plain).lower() if isinstance(plain, bool) else str(plain)


@contextlib.contextmanager
def configuration(name: PathName, overrides: Mapping[str, object] | None) -> Iterator[c_void_p]:
    with owned("config_load", "config_destroy", c_string(name)) as config:
        for key, value in (overrides or {}).items():
            attempt("config_set", config, c_string(key), c_string(as_text(value)))
        yield config


# ---- The GPU ----

def make_access(address: int = 0, size: int = 4, op: Op = Op.LOAD, entry: Entry = Entry.SM, *,
                lanes: Sequence[int] | None = None, stride: int = 0, byte_mask: int = 0,
                **fields: int) -> CAccess:
    access = CAccess(address=integer("address", address, 64), bytes=integer("size", size, 32),
                     op=integer("op", op, 32), entry=integer("entry", entry, 32),
                     stride=integer("stride", stride, 64, signed=True))
    for name, value in fields.items():
        if name not in ("tag", "sm", "mask", "sectors", "cache", "space", "scope", "site"):
            raise TypeError(f"an access has no field {name!r}")
        setattr(access, name, integer(name, value, 64 if name in ("tag", "site") else 32))
    access.byte_mask[1], access.byte_mask[0] = divmod(integer("byte_mask", byte_mask, 128), 2**64)
    if lanes is not None:
        addresses = [integer("a lane's address", lane, 64) for lane in lanes]
        if not 0 < len(addresses) <= LANES or access.mask >> len(addresses):
            raise Error(f"lanes must have 1 to {LANES} addresses, and one for each bit of the mask")
        access.lanes = (c_uint64 * LANES)(*addresses)
        access.mask = access.mask or 2**len(addresses) - 1
    return access


def _unpack(response: CResponse) -> Response:
    return Response(response.tag, Level(response.level), response.sent_ps, response.time_ps,
                    response.address, Op(response.op), response.sm)


def _queue(entry: Entry, queue: int | None) -> tuple[int, int]:
    return Entry(entry), ANY_SM if queue is None else integer("queue", queue, 31)


class Gpu:
    """One GPU with cold caches, from a preset or a YAML file and optional overrides.

    Calls on one GPU take turns. Different GPUs run in parallel on different threads.
    """

    _pointer = c_void_p()

    def __init__(self, config: PathName = "rtx4090", overrides: Mapping[str, object] | None = None):
        self._lock = threading.RLock()
        pointer = c_void_p()
        with configuration(config, overrides) as settings:
            attempt("gpu_create", settings, byref(pointer))
        self._destroy = function("gpu_destroy")
        self._pointer = pointer

    def close(self) -> None:
        if self._pointer:
            with self._lock:
                pointer, self._pointer = self._pointer, Gpu._pointer
                self._destroy(pointer)

    __del__ = close

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Gpu cannot be copied or pickled; make another from its configuration")

    @property
    def _gpu(self) -> c_void_p:
        if not self._pointer:
            raise Error("this GPU was closed")
        return self._pointer

    def _call(self, name: str, *arguments: object) -> Any:
        with self._lock:
            return function(name)(self._gpu, *arguments)

    def _attempt(self, name: str, *arguments: object) -> bool:
        with self._lock:
            return attempt(name, self._gpu, *arguments)

    def send(self, address: int = 0, size: int = 4, op: Op = Op.LOAD, entry: Entry = Entry.SM, *,
             tag: int = 0, sm: int = 0, mask: int = 0, stride: int = 0,
             lanes: Sequence[int] | None = None, sectors: int = 0, byte_mask: int = 0,
             cache: Cache = Cache.DEFAULT, space: Space = Space.GLOBAL, scope: Scope = Scope.DEVICE,
             site: int = 0) -> bool:
        """Sends an access; False if the entry is full.

        With a mask, `size` is each lane's. `lanes` without a mask makes each of them active.
        """
        access = make_access(address, size, op, entry, tag=tag, sm=sm, mask=mask, stride=stride,
                             lanes=lanes, sectors=sectors, byte_mask=byte_mask, cache=cache,
                             space=space, scope=scope, site=site)
        return self._attempt("gpu_send", byref(access))

    def can_send(self, address: int = 0, size: int = 4, op: Op = Op.LOAD, entry: Entry = Entry.SM,
                 **fields: Any) -> bool:
        """What send() would return or raise."""
        return self._attempt("gpu_check", byref(make_access(address, size, op, entry, **fields)))

    def touch(self, address: int = 0, size: int = 4, op: Op = Op.LOAD, entry: Entry = Entry.SM,
              **fields: Any) -> Response:
        """Performs an access at once and without timing. The arguments are those of send()."""
        response = CResponse()
        self._attempt("gpu_touch", byref(make_access(address, size, op, entry, **fields)),
                      byref(response))
        return _unpack(response)

    def free_places(self, entry: Entry = Entry.SM, queue: int | None = None) -> int:
        """Of one SM's or channel's queue, or of the whole entry."""
        return int(self._call("gpu_free_places", *_queue(entry, queue)))

    def outstanding(self, entry: Entry = Entry.SM, queue: int | None = None) -> int:
        """The accesses whose responses have not been taken yet."""
        return int(self._call("gpu_outstanding", *_queue(entry, queue)))

    @property
    def now_ps(self) -> int:
        return int(self._call("gpu_now_ps"))

    @property
    def next_event_ps(self) -> int | None:
        """None when the model is idle."""
        time_ps = int(self._call("gpu_next_event_ps"))
        return None if time_ps == NEVER else time_ps

    def advance(self, time_ps: int) -> list[Response]:
        """Runs up to and including that time, and takes the responses that are waiting."""
        if self._call("gpu_advance", integer("the time", time_ps, 64)) != OK:
            raise Error(f"cannot advance from {self.now_ps} ps to {time_ps} ps")
        response = CResponse()
        responses = []
        while self._call("gpu_pop", ANY_SM, byref(response)):
            responses.append(_unpack(response))
        return responses

    def drain(self) -> list[Response]:
        """Runs until the model is idle, and takes all responses."""
        responses = []
        while (time_ps := self.next_event_ps) is not None:
            responses += self.advance(time_ps)
        return responses

    def decode(self, address: int) -> Location:
        """Where a physical address lives. Only `l1_set` takes it as virtual."""
        location = CLocation()
        self._call("gpu_decode", integer("address", address, 64), byref(location))
        return Location(*(getattr(location, name) for name in Location._fields))

    def translate(self, address: int) -> int:
        """The physical address of a virtual one. A new page gets its frame here."""
        physical = c_uint64()
        self._attempt("gpu_translate", integer("address", address, 64), byref(physical))
        return physical.value

    def counters(self) -> dict[str, int]:
        names = (function("counter_info_at")(index).contents.name
                 for index in range(function("counter_count")()))
        return {name.decode(): self._call("gpu_counter", name) for name in names}

    def copy_from_host(self, address: int, size: int) -> None:
        """Leaves a virtual range in L2, clean, in no time."""
        self._attempt("gpu_copy", integer("address", address, 64), integer("size", size, 64))

    def flush(self) -> None:
        """Empties the caches and TLBs."""
        self._call("gpu_flush")

    def flush_l1(self) -> None:
        """Empties only the L1 caches, as the end of a kernel does."""
        self._call("gpu_flush_l1")

    def reset(self) -> None:
        self._attempt("gpu_reset")

    def reset_counters(self) -> None:
        self._call("gpu_reset_counters")

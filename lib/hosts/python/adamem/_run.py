"""Whole inputs, as adamem_run runs them."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from ctypes import (CFUNCTYPE, POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_uint32,
                    c_uint64, c_void_p)
from typing import Any

from ._core import (SIGNATURES, Error, PathName, Sized, as_text, attempt, c_string, configuration,
                    function, integer, owned)

_EXACT, _ESTIMATE, _UNTIMED = range(3)

KeepGoing = CFUNCTYPE(c_bool, c_void_p)


class CInputOptions(Sized):
    _fields_ = [("size", c_uint32), ("format", c_char_p), ("kernels", c_char_p),
                ("parameters", POINTER(c_char_p)), ("parameter_count", c_size_t),
                ("entry", c_char_p), ("access_bytes", c_uint32), ("max_in_flight", c_uint32),
                ("radix", c_uint32), ("loads_in_flight", c_uint32), ("on_warning", c_void_p),
                ("keep_going", KeepGoing), ("context", c_void_p), ("get_listing", c_void_p),
                ("columns", c_char_p)]


class CRunOptions(Sized):
    _fields_ = [("size", c_uint32), ("copies_fill_l2", c_bool), ("context", c_void_p),
                ("on_result", c_void_p), ("keep_going", KeepGoing), ("on_warning", c_void_p),
                ("on_interval", c_void_p), ("interval_ps", c_uint64), ("ranges", c_void_p),
                ("range_count", c_size_t), ("mode", c_int), ("threads", c_uint32)]


class CReportOptions(Sized):
    _fields_ = [("size", c_uint32), ("total_only", c_bool), ("reuse", c_bool), ("charts", c_bool),
                ("per", c_char_p),
                ("overrides", POINTER(c_char_p)), ("override_count", c_size_t),
                ("parameters", POINTER(c_char_p)), ("parameter_count", c_size_t)]


SIGNATURES.update({
    "input_open": [c_int, c_char_p, c_void_p, c_void_p, c_void_p],
    "input_has_parameter": [c_bool, c_void_p, c_char_p],
    "input_close": [None, c_void_p],
    "report_create": [c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p],
    "report_run_input": [c_int, c_void_p, c_char_p, c_void_p, c_void_p, c_void_p],
    "report_warn": [None, c_void_p, c_char_p, c_char_p],
    "report_json": [c_char_p, c_void_p],
    "report_destroy": [None, c_void_p],
})


def _optional(text: str | None) -> bytes | None:
    return None if text is None else c_string(text)


def _assignments(values: Mapping[str, object]) -> ctypes.Array[c_char_p]:
    texts = [c_string(f"{name}={as_text(value)}") for name, value in values.items()]
    return (c_char_p * len(texts))(*texts)


def run(path: PathName | Iterable[PathName], config: PathName = "rtx4090",
        set: Mapping[str, object] | None = None, params: Mapping[str, object] | None = None, *,
        format: str | None = None, kernels: str | None = None, columns: str | None = None,
        entry: str | None = None, access_bytes: int = 0, in_flight: int = 0, radix: int = 0,
        loads_in_flight: int = 0, copies_fill_l2: bool = False, estimate: bool = False,
        untimed: bool = False, threads: int = 0, reuse: bool = False,
        per: str | None = None) -> dict[str, Any]:
    """Runs one input, or several in order with L2 kept warm, and returns the JSON report.

    `set` overrides keys, and `params` a description's parameters. The other arguments are the
    options of adamem_run that have the same names.
    """
    paths = [c_string(name)
             for name in ([path] if isinstance(path, (str, bytes, os.PathLike)) else path)]
    if not paths:
        raise Error("there is no input to run")
    if estimate and untimed:
        raise Error("estimate and untimed exclude each other")
    overrides, parameters = dict(set or {}), dict(params or {})
    interrupted = threading.Event()
    keep_going = KeepGoing(lambda _: not interrupted.is_set())
    reporting = CReportOptions(
        reuse=reuse, per=_optional(per), overrides=_assignments(overrides),
        override_count=len(overrides), parameters=_assignments(parameters),
        parameter_count=len(parameters))
    reading = CInputOptions(
        format=_optional(format), kernels=_optional(kernels), columns=_optional(columns),
        entry=_optional(entry), access_bytes=integer("access_bytes", access_bytes, 32),
        max_in_flight=integer("in_flight", in_flight, 32), radix=integer("radix", radix, 32),
        loads_in_flight=integer("loads_in_flight", loads_in_flight, 32),
        parameters=reporting.parameters, parameter_count=len(parameters), keep_going=keep_going,
        on_warning=ctypes.cast(function("report_warn"), c_void_p))
    running = CRunOptions(
        copies_fill_l2=copies_fill_l2, keep_going=keep_going,
        mode=_ESTIMATE if estimate else _UNTIMED if untimed else _EXACT,
        threads=integer("threads", threads, 32))

    def simulate() -> dict[str, Any]:
        with contextlib.ExitStack() as stack:
            keep = stack.enter_context
            settings = keep(configuration(config, overrides))
            gpu = keep(owned("gpu_create", "gpu_destroy", settings))
            report = keep(owned("report_create", "report_destroy", settings, gpu, byref(reporting)))
            reading.context = report
            inputs = [keep(owned("input_open", "input_close", name, byref(reading)))
                      for name in paths]
            for name in parameters:
                if not any(function("input_has_parameter")(one, c_string(name)) for one in inputs):
                    raise Error(f"no input has a parameter named {name}")
            for file, opened in zip(paths, inputs):
                attempt("report_run_input", report, file, opened, byref(running))
            text = function("report_json")(report)
        if text is None:
            raise MemoryError
        result = {**json.loads(text), "selection": kernels}
        if not result["kernels"]:
            raise Error(f"{kernels!r} matches no kernel" if kernels
                        else "there is no kernel to run")
        return result

    # Ctrl-C reaches only the main thread, and only while that is not inside the library.
    with ThreadPoolExecutor(1) as worker:
        try:
            return worker.submit(simulate).result()
        finally:
            interrupted.set()

#!/usr/bin/env python3
"""Compares the Python package's calls on arrays with the same loops in C, which loops.c has."""

import argparse
import subprocess
import time
from collections.abc import Callable

import numpy as np

import adamem
from meter import existing

REPEATS = 5
LINE_BYTES = 128
LINES = np.arange(1 << 20, dtype=np.uint64) * np.uint64(LINE_BYTES)
CALLS: dict[str, Callable[[adamem.Gpu], object]] = {
    "decode_many": lambda gpu: gpu.decode_many(LINES),
    "touch_many": lambda gpu: gpu.touch_many(LINES, LINE_BYTES),
    "send_many": lambda gpu: gpu.send_many(LINES, LINE_BYTES),
}


def cpu_s(call: Callable[[adamem.Gpu], object]) -> float:
    with adamem.Gpu() as gpu:
        start_s = time.process_time()
        call(gpu)
        return time.process_time() - start_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loops", type=existing, help="the program made of loops.c")
    loops = parser.parse_args().loops
    in_c, in_python = [], []
    for _ in range(REPEATS):
        in_c.append([float(word) for word in subprocess.check_output([loops]).split()])
        in_python.append([cpu_s(call) for call in CALLS.values()])
    for name, c_s, python_s in zip(CALLS, np.min(in_c, axis=0), np.min(in_python, axis=0)):
        print(f"{name:<12}{1e9 * python_s / len(LINES):6.0f} ns an address, "
              f"{python_s / c_s:.2f} times that of C")


if __name__ == "__main__":
    main()

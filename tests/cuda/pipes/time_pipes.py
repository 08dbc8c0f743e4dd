#!/usr/bin/env python3
"""Times pipes.cu on a GPU, and writes its listing and cycles. It needs CUDA and CuPy."""

import argparse
import csv
import lzma
import re
import subprocess
import tempfile
from pathlib import Path

import cupy

ROUNDS = 100
THREADS = {"1": (32,), "4": (32, 128, 256, 1024)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the two files go")
    folder = parser.parse_args().folder
    architecture = f"sm_{cupy.cuda.Device().compute_capability}"
    with tempfile.TemporaryDirectory() as scratch:
        cubin = f"{scratch}/pipes.cubin"
        subprocess.run(["nvcc", "-O3", f"-arch={architecture}", "-cubin", "-o", cubin,
                        Path(__file__).with_name("pipes.cu")], check=True)
        listing = subprocess.check_output(["nvdisasm", "-hex", cubin], text=True)
        module = cupy.RawModule(path=cubin)
        rows = [("kernel", "threads", "rounds", "cycles")]
        for name, chains in sorted(set(re.findall(r"^\.text\.(\w+_(\d)):", listing, re.MULTILINE))):
            for threads in THREADS[chains]:
                cycles, data = cupy.zeros(8, cupy.uint32), cupy.zeros(8192, cupy.uint32)
                for _ in range(2):
                    module.get_function(name)(
                        (1,), (threads,), (cycles, data, cupy.uint32(1), cupy.int32(ROUNDS)))
                rows.append((name, threads, ROUNDS, int(cycles[0])))
    (folder / f"pipes.{architecture}.sass.xz").write_bytes(lzma.compress(listing.encode()))
    with open(folder / "pipes.csv", "w", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()

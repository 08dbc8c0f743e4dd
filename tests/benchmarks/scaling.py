#!/usr/bin/env python3
"""Shows that ten times the trace takes about ten times as long, in bounded memory.

It makes up Accel-Sim traces of three shapes in TMPDIR, each at a size and at a tenth of it, and
runs adamem_run on them. Their kernel adds two arrays that are far larger than L2.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from meter import Failure, Meter, Usage, existing, metering
from workloads import EXIT, HEAP, Kernel, access, arithmetic, trace_lines

BLOCK_WARPS = 8
RESIDENT_BLOCKS = 768  # what an RTX 4090 holds of these at once
ARRAY_BYTES = 1 << 30
WARP_BYTES = 128
MAX_MIB = 256
MAX_GROWTH = 1.5  # of the time for each byte

STEP = [
    arithmetic("IMAD", "R6", "R6 R3"),
    arithmetic("ISETP.GE.AND", "", "R6"),
    *(arithmetic("IMAD.WIDE", f"R{address}", "R6 R7") for address in (2, 4, 10)),
    access(arithmetic("LDG.E", "R8", "R2"), 4, "1 {0:#x} 4"),
    access(arithmetic("LDG.E", "R9", "R4"), 4, "1 {1:#x} 4"),
    arithmetic("FADD", "R9", "R8 R9"),
    access(arithmetic("STG.E", "", "R10 R9"), 4, "1 {2:#x} 4"),
    arithmetic("BRA"),
]
LINES = [f"{16 * index:04x} {line}\n" for index, line in enumerate([*STEP, EXIT])]
STEP_TEXT = "".join(LINES[:-1])
STEP_BYTES = len(STEP_TEXT.format(HEAP, HEAP, HEAP))

# A shape takes the number of steps, and gives text with that many in it, or a few more.
Shape = Callable[[int], Iterator[str]]


def addresses(step: int) -> tuple[int, int, int]:
    first = HEAP + step * WARP_BYTES % ARRAY_BYTES
    return first, first + ARRAY_BYTES, first + 2 * ARRAY_BYTES


def header(blocks: int) -> str:
    return next(trace_lines(Kernel("add", (blocks, 1), (32 * BLOCK_WARPS, 1), lambda *_: [])))


def blocks_of(blocks: int, trips: int) -> Iterator[str]:
    yield header(blocks)
    for block in range(blocks):
        yield f"\n#BEGIN_TB\n\nthread block = {block},0,0\n"
        for warp in range(BLOCK_WARPS):
            yield f"\nwarp = {warp}\ninsts = {trips * len(STEP) + 1}\n"
            for trip in range(trips):
                yield STEP_TEXT.format(*addresses((trip * blocks + block) * BLOCK_WARPS + warp))
            yield LINES[-1]
        yield "\n#END_TB\n"


def grouped(steps: int) -> Iterator[str]:
    """Ever more blocks of short warps."""
    return blocks_of(-(-steps // BLOCK_WARPS), 1)


def long_warps(steps: int) -> Iterator[str]:
    """A GPU full of ever longer warps."""
    return blocks_of(RESIDENT_BLOCKS, -(-steps // (RESIDENT_BLOCKS * BLOCK_WARPS)))


def raw(steps: int) -> Iterator[str]:
    """Ever more blocks, with the lines of the resident warps taking turns."""
    blocks = -(-steps // BLOCK_WARPS)
    yield header(blocks)
    for first in range(0, blocks, RESIDENT_BLOCKS):
        warps = [(f"{block} 0 0 {warp} ", addresses(block * BLOCK_WARPS + warp))
                 for warp in range(BLOCK_WARPS)
                 for block in range(first, min(first + RESIDENT_BLOCKS, blocks))]
        for line in LINES:
            yield "".join(key + line.format(*places) for key, places in warps)


SHAPES: dict[str, Shape] = {"grouped": grouped, "raw": raw, "long-warps": long_warps}


def measure(meter: Meter, program: Path, shape: Shape, megabytes: int) -> tuple[float, Usage]:
    """The trace's real size in MB, and what it cost."""
    trace = meter.scratch / "kernel-1.trace"
    stores = 0
    with trace.open("w", encoding="ascii", newline="\n") as file:
        for text in shape(megabytes * 10**6 // STEP_BYTES):
            stores += text.count("STG")
            file.write(text)
    usage = meter.once([program, "--json", trace])
    counted = json.loads(usage.output)["total"]["counters"]["l1.store_requests"]
    if counted != stores:
        raise Failure(f"the trace has {stores} stores, and {counted} were simulated")
    return trace.stat().st_size / 10**6, usage


def compare(meter: Meter, program: Path, name: str, megabytes: int) -> bool:
    """Prints a row, and tells whether the shape is within its bounds."""
    small_mb, small = measure(meter, program, SHAPES[name], megabytes // 10)
    large_mb, large = measure(meter, program, SHAPES[name], megabytes)
    sizes, times = large_mb / small_mb, large.cpu_s / small.cpu_s
    within = times <= MAX_GROWTH * sizes and max(small.peak_mib, large.peak_mib) < MAX_MIB
    print(f"{name:<11} {small_mb:5.0f} MB: {small.cpu_s:6.2f} s, {small.peak_mib:3.0f} MiB;",
          f"{large_mb:5.0f} MB: {large.cpu_s:6.2f} s, {large.peak_mib:3.0f} MiB;",
          f"{sizes:.1f} times the trace, {times:.1f} times the CPU time",
          *([] if within else ["(out of bounds)"]), flush=True)
    return within


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=existing, help="the Meson build folder")
    parser.add_argument("--megabytes", type=int, default=2000,
                        help="of the larger traces (default 2000); TMPDIR needs twice as much")
    parser.add_argument("--shape", action="append", choices=SHAPES, help="run only this shape")
    options = parser.parse_args()
    if options.megabytes < 10:
        parser.error("--megabytes must be at least 10")
    program = options.build / "tools" / "run" / "adamem_run"
    with metering(options.build) as meter:
        within = [compare(meter, program, name, options.megabytes)
                  for name in options.shape or SHAPES]
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())

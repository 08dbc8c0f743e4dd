#!/usr/bin/env python3
"""Writes the benchmark's inputs: Accel-Sim trace folders and DRAM request lists.

The traces are made up, in the layout of tracer version 5. They claim binary version 86, which an
RTX 4090 runs and which Accel-Sim, unlike 89, accepts. The same arguments give the same bytes.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

LANES = 32
FLOAT_BYTES = 4
LINE_BYTES = 128
SECTOR_BYTES = 32
PAGE_BYTES = 2 << 20
HEAP = 0x7F0000000000
FULL = "ffffffff"
CHASE_HOPS = 1000000
SHORT_CHASE_HOPS = 200
DRAM_REQUESTS = 400000
DRAM_FOOTPRINT_BYTES = 1 << 30
SATURATING_DRAM = ("--entry", "dram", "--access-bytes", "32", "--set", "host.dram_entries=1024")

Dimensions = tuple[int, int]


@dataclass(frozen=True)
class Kernel:
    """A launch. `warp` gives the instructions, less their PCs, of (block x, block y, warp)."""

    name: str
    grid: Dimensions
    block: Dimensions
    warp: Callable[[int, int, int], list[str]]
    # A loop's instructions share their PCs: this maps a position in the warp to an instruction.
    static_index: Callable[[int], int] = int
    shared_bytes: int = 0


def arrays(count: int, size_bytes: int) -> list[int]:
    """The bases of separate allocations."""
    pitch = -(-size_bytes // PAGE_BYTES) * PAGE_BYTES
    return [HEAP + index * pitch for index in range(count)]


def arithmetic(opcode: str, destination: str = "", sources: str = "", mask: str = FULL) -> str:
    """An instruction without addresses. Registers are separated by spaces."""
    written, read = destination.split(), sources.split()
    return " ".join([mask, str(len(written)), *written, opcode, str(len(read)), *read, "0 0 "])


def access(instruction: str, width_bytes: int, addresses: str) -> str:
    """Gives an instruction of arithmetic() a width and addresses."""
    return f"{instruction.removesuffix('0 0 ')}{width_bytes} {addresses} 0 "


def strided(base: int, stride_bytes: int) -> str:
    return f"1 {base:#x} {stride_bytes}"


def scattered(addresses: list[int]) -> str:
    deltas = (str(after - before) for before, after in zip(addresses, addresses[1:]))
    return " ".join(["2", hex(addresses[0]), *deltas])


THREAD_INDEX = [
    arithmetic("MOV", "R1"),
    arithmetic("S2R", "R6"),
    arithmetic("S2R", "R3"),
    arithmetic("IMAD", "R6", "R6 R3"),
    arithmetic("ISETP.GE.AND", "", "R6"),
    arithmetic("EXIT", mask="00000000"),
    arithmetic("MOV", "R7"),
    arithmetic("ULDC.64"),
]
EXIT = arithmetic("EXIT")


def vector_add(floats: int = 1 << 20) -> Kernel:
    """c[g] = a[g] + b[g], in the 16 instructions that nvcc makes of it."""
    a, b, c = arrays(3, floats * FLOAT_BYTES)

    def warp(block: int, _: int, index: int) -> list[str]:
        offset = (block * 256 + index * LANES) * FLOAT_BYTES
        return THREAD_INDEX + [
            arithmetic("IMAD.WIDE", "R4", "R6 R7"),
            arithmetic("IMAD.WIDE", "R2", "R6 R7"),
            access(arithmetic("LDG.E", "R4", "R4"), 4, strided(b + offset, 4)),
            access(arithmetic("LDG.E", "R3", "R2"), 4, strided(a + offset, 4)),
            arithmetic("IMAD.WIDE", "R6", "R6 R7"),
            arithmetic("FADD", "R9", "R4 R3"),
            access(arithmetic("STG.E", "", "R6 R9"), 4, strided(c + offset, 4)),
            EXIT,
        ]

    return Kernel("vadd", (floats // 256, 1), (256, 1), warp)


def transpose(side: int = 1024) -> Kernel:
    """out[x][y] = in[y][x], in blocks of 32 by 32 threads."""
    source, target = arrays(2, side * side * FLOAT_BYTES)

    def warp(block_x: int, block_y: int, index: int) -> list[str]:
        x, y = block_x * LANES, block_y * LANES + index
        row = strided(source + (y * side + x) * FLOAT_BYTES, FLOAT_BYTES)
        column = strided(target + (x * side + y) * FLOAT_BYTES, side * FLOAT_BYTES)
        return THREAD_INDEX + [
            arithmetic("S2R", "R0"),
            arithmetic("S2R", "R5"),
            arithmetic("IMAD", "R0", "R0 R5"),
            arithmetic("IMAD", "R2", "R0 R6"),
            arithmetic("IMAD.WIDE", "R2", "R2 R7"),
            access(arithmetic("LDG.E", "R3", "R2"), 4, row),
            arithmetic("IMAD", "R4", "R6 R0"),
            arithmetic("IMAD.WIDE", "R4", "R4 R7"),
            access(arithmetic("STG.E", "", "R4 R3"), 4, column),
            EXIT,
        ]

    return Kernel("transpose", (side // LANES, side // LANES), (LANES, LANES), warp)


def gather(loads: int = 65536, footprint_bytes: int = 256 << 20) -> Kernel:
    """Each thread loads one float from anywhere in the footprint, and waits for it."""
    def warp(block: int, _: int, index: int) -> list[str]:
        draw = random.Random(block * 8 + index)
        addresses = [HEAP + draw.randrange(0, footprint_bytes, FLOAT_BYTES) for _ in range(LANES)]
        return THREAD_INDEX + [
            arithmetic("IMAD.WIDE", "R2", "R6 R7"),
            access(arithmetic("LDG.E", "R3", "R2"), 4, scattered(addresses)),
            arithmetic("FADD", "R9", "R3 R3"),
            EXIT,
        ]

    return Kernel("gather", (loads // 256, 1), (256, 1), warp)


def tiled_product(side: int = 256, tile: int = 16) -> Kernel:
    """c = a b through shared tiles, with one element of c for each thread."""
    a, b, c = arrays(3, side * side * FLOAT_BYTES)
    shared = 0x7FB139000000

    def two_rows(base: int, row: int, column: int, pitch: int, step: int = 1) -> str:
        return scattered([base + ((row + lane // tile) * pitch + column + lane % tile * step)
                          * FLOAT_BYTES for lane in range(LANES)])

    def trip(x: int, y: int, row: int, start: int) -> list[str]:
        b_tile = shared + tile * tile * FLOAT_BYTES
        lines = [
            access(arithmetic("LDG.E", "R8", "R2"), 4, two_rows(a, y * tile + row, start, side)),
            access(arithmetic("LDG.E", "R9", "R4"), 4, two_rows(b, start + row, x * tile, side)),
            access(arithmetic("STS", "", "R6 R8"), 4, two_rows(shared, row, 0, tile)),
            access(arithmetic("STS", "", "R6 R9"), 4, two_rows(b_tile, row, 0, tile)),
            arithmetic("BAR.SYNC"),
        ]
        for k in range(0, tile, 4):
            lines.append(access(arithmetic("LDS.128", "R8", "R7"), 16,
                                two_rows(shared, row, k, tile, step=0)))
            lines += [access(arithmetic("LDS", f"R{12 + i}", "R6"), 4,
                             two_rows(b_tile, 0, (k + i) * tile, 0)) for i in range(4)]
            lines += [arithmetic("FFMA", "R0", f"R{8 + i} R{12 + i} R0") for i in range(4)]
        return lines + [arithmetic("BAR.SYNC")]

    def warp(x: int, y: int, index: int) -> list[str]:
        trips = [line for start in range(0, side, tile) for line in trip(x, y, 2 * index, start)]
        result = two_rows(c, y * tile + 2 * index, x * tile, side)
        return trips + [access(arithmetic("STG.E", "", "R2 R0"), 4, result), EXIT]

    length = len(trip(0, 0, 0, 0))
    end = length * side // tile
    return Kernel("tiled", (side // tile, side // tile), (tile, tile), warp,
                  lambda position: position % length + length * (position >= end),
                  shared_bytes=2 * tile * tile * FLOAT_BYTES)


def histogram(values: int = 65536, bins: int = 4096) -> Kernel:
    """Each thread loads a value, and adds 1 to a random bin."""
    data, counts = arrays(2, values * FLOAT_BYTES)

    def warp(block: int, _: int, index: int) -> list[str]:
        draw = random.Random(block * 8 + index)
        own = strided(data + (block * 256 + index * LANES) * FLOAT_BYTES, FLOAT_BYTES)
        places = [counts + draw.randrange(bins) * FLOAT_BYTES for _ in range(LANES)]
        return THREAD_INDEX + [
            arithmetic("IMAD.WIDE", "R2", "R6 R7"),
            access(arithmetic("LDG.E", "R3", "R2"), 4, own),
            arithmetic("IMAD.WIDE", "R4", "R3 R7"),
            access(arithmetic("RED.E.ADD.STRONG.GPU", "", "R4 R7"), 4, scattered(places)),
            EXIT,
        ]

    return Kernel("histogram", (values // 256, 1), (256, 1), warp)


def chase(hops: int = CHASE_HOPS) -> Kernel:
    """One lane follows pointers through lines that it never sees twice, so each hop is DRAM's."""
    def warp(*_: int) -> list[str]:
        load = arithmetic("LDG.E.64", "R2", "R2", mask="00000001")
        lines = random.Random(0).sample(range(2 * hops), hops)
        return [access(load, 8, scattered([HEAP + line * LINE_BYTES])) for line in lines] + [EXIT]

    return Kernel("chase", (1, 1), (LANES, 1), warp, lambda position: position // hops)


def empty() -> Kernel:
    return Kernel("empty", (1, 1), (LANES, 1), lambda *_: [EXIT])


KERNELS: dict[str, Callable[[], Kernel]] = {
    "vadd": vector_add,
    "transpose": transpose,
    "gather": gather,
    "tiled": tiled_product,
    "histogram": histogram,
    "chase": chase,
    "short-chase": lambda: chase(SHORT_CHASE_HOPS),
    "empty": empty,
}


def trace_lines(kernel: Kernel) -> Iterator[str]:
    yield f"""-kernel name = {kernel.name}
-kernel id = 1
-grid dim = ({kernel.grid[0]},{kernel.grid[1]},1)
-block dim = ({kernel.block[0]},{kernel.block[1]},1)
-shmem = {kernel.shared_bytes}
-nregs = 16
-binary version = 86
-cuda stream id = 0
-shmem base_addr = 0x00007fb139000000
-local mem base_addr = 0x00007fb137000000
-nvbit version = 1.7
-accelsim tracer version = 5
-enable lineinfo = 0

#traces format = PC mask dest_num [dests] opcode src_num [srcs] width [mode addresses] immediate
"""
    for y in range(kernel.grid[1]):
        for x in range(kernel.grid[0]):
            yield f"\n#BEGIN_TB\n\nthread block = {x},{y},0"
            for index in range(kernel.block[0] * kernel.block[1] // LANES):
                instructions = kernel.warp(x, y, index)
                yield f"\nwarp = {index}\ninsts = {len(instructions)}"
                for position, instruction in enumerate(instructions):
                    yield f"{16 * kernel.static_index(position):04x} {instruction}"
            yield "\n#END_TB"


def write_lines(path: Path, lines: Iterator[str]) -> None:
    """Writes under another name first, so that a kept input is never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(line + "\n" for line in lines)
    partial.replace(path)


def write_trace(name: str, folder: Path) -> Path:
    """Makes folder/name, an Accel-Sim trace folder, unless it is there. Returns the trace."""
    trace = folder / name / "kernel-1.traceg"
    if not trace.exists():
        write_lines(trace.with_name("kernelslist.g"), iter([trace.name]))
        write_lines(trace, trace_lines(KERNELS[name]()))
    return trace


def dram_requests(pattern: str, count: int) -> Iterator[tuple[int, bool]]:
    """(address, is a write) of sectors: "stream", "random", or either with "-mixed" after it."""
    draw = random.Random(0)
    for index in range(count):
        write = pattern.endswith("-mixed") and draw.randrange(3) == 0
        if pattern.startswith("stream"):
            yield index * SECTOR_BYTES, write
        else:
            yield draw.randrange(0, DRAM_FOOTPRINT_BYTES, SECTOR_BYTES), write


def dramsim3_line(address: int, write: bool) -> str:
    return f"{address:#x} {'WRITE' if write else 'READ'} 0"


def ramulator_line(address: int, write: bool) -> str:
    return f"{'ST' if write else 'LD'} {address:#x}"


DRAM_FORMATS = {"dramsim3": dramsim3_line, "ramulator": ramulator_line}


def write_dram_trace(pattern: str, layout: str, folder: Path, count: int = DRAM_REQUESTS) -> Path:
    """Makes folder/dram-pattern.layout unless it is there, and returns it."""
    trace = folder / f"dram-{pattern}.{layout}"
    if not trace.exists():
        requests = dram_requests(pattern, count)
        write_lines(trace, (DRAM_FORMATS[layout](*request) for request in requests))
    return trace


def main() -> None:
    names = [*KERNELS, "dram-stream", "dram-random"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the inputs go")
    parser.add_argument("names", nargs="+", choices=names, metavar="name", help=", ".join(names))
    options = parser.parse_args()
    for name in options.names:
        if name in KERNELS:
            print(write_trace(name, options.folder).parent)
        else:
            for layout in DRAM_FORMATS:
                print(write_dram_trace(name.removeprefix("dram-"), layout, options.folder))


if __name__ == "__main__":
    main()

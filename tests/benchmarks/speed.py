#!/usr/bin/env python3
"""Measures adamem_run's CPU time and peak memory against other simulators, and against md5sum.

A peer whose path is given runs now. For the others, the recorded times stand in, scaled by how
fast md5sum runs here; such figures are marked "recorded". docs/performance.md has the method.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import peers
import workloads
from meter import Command, Failure, Meter, Usage, existing, metering
from rivals import Cost, Rivals

HERE = Path(__file__).resolve().parent
COPY_FLOATS = (1 << 24, 1 << 28)


def counters(usage: Usage) -> dict[str, int]:
    return dict(json.loads(usage.output)["total"]["counters"])


def require(usage: Usage, name: str, expected: int) -> None:
    """A fast run is worth nothing unless it did the work."""
    if counters(usage)[name] != expected:
        raise Failure(f"{name} is {counters(usage)[name]}, and should be {expected}")


def line_requests(usage: Usage) -> int:
    return counters(usage)["l2.read_requests"] + counters(usage)["l2.write_requests"]


class Bench:
    """Each row prints its measurements, then its ratios, some with a bound."""

    def __init__(self, options: argparse.Namespace, meter: Meter, inputs: Path) -> None:
        self.options = options
        self.meter = meter
        self.inputs = inputs
        self.rivals = Rivals(options, meter, inputs)
        self.broken = 0

    def command(self, *arguments: str | Path) -> Command:
        return [self.options.adamem_run, "--json", "--threads", "1", *arguments]

    def copy_command(self, floats: int) -> Command:
        return self.command("-D", f"n={floats}", HERE / "copy.kernel")

    @staticmethod
    def show(name: str, usage: Usage | Cost) -> None:
        recorded = isinstance(usage, Cost) and usage.recorded
        origin = "  (recorded, scaled by md5sum)" if recorded else ""
        print(f"  {name:<34}{usage.cpu_s * 1e3:>12.2f} ms{usage.peak_mib:>9.1f} MiB{origin}")

    @staticmethod
    def figure(name: str, value: float, remark: str = "") -> None:
        digits = 0 if value >= 100 else 2
        print(f"  {name:<34}{value:>12.{digits}f}    {remark}".rstrip())

    def judge(self, name: str, value: float, bound: str, within: bool) -> None:
        self.broken += not within
        self.figure(name, value, f"{'within' if within else 'OUTSIDE'} the bound: {bound}")

    def at_most(self, name: str, value: float, limit: float) -> None:
        self.judge(name, value, f"at most {limit:g}", value <= limit)

    def beside_md5sum(self, path: Path, *arguments: str | Path) -> tuple[Usage, float]:
        """Our run on a file, and its CPU time over that of md5sum on the same file."""
        ours, baseline = self.meter.best([self.command(*arguments, path), ["md5sum", path]],
                                         self.options.repeats)
        self.show("adamem_run", ours)
        self.show(f"md5sum of the {path.stat().st_size / 1e6:.1f} MB input", baseline)
        return ours, ours.cpu_s / baseline.cpu_s

    def against(self, ours: Usage, costs: dict[str, Cost | None]) -> None:
        known = {peer: cost for peer, cost in costs.items() if cost is not None}
        for peer, cost in known.items():
            self.show(peer, cost)
        if not known:
            print("  no peer is given or recorded: md5sum is the only baseline")
            return
        peer = min(known, key=lambda name: known[name].cpu_s)
        self.figure(f"times faster than {peer}", known[peer].cpu_s / ours.cpu_s)
        self.figure(f"memory over that of {peer}", ours.peak_mib / known[peer].peak_mib)

    def vadd(self) -> None:
        """Vector add of 2^20 floats, from a text trace"""
        cost = self.rivals.accel_sim("vadd")
        ours, over_md5sum = self.beside_md5sum(workloads.write_trace("vadd", self.inputs))
        require(ours, "dram.read_bytes", 8 << 20)
        self.against(ours, {"Accel-Sim": cost})
        self.figure("time over md5sum", over_md5sum)
        self.at_most("peak MiB", ours.peak_mib, 64)

    def kernel(self, name: str, counter: str, expected: int) -> None:
        cost = self.rivals.accel_sim(name)
        ours, over_md5sum = self.beside_md5sum(workloads.write_trace(name, self.inputs))
        require(ours, counter, expected)
        self.against(ours, {"Accel-Sim": cost})
        self.figure("time over md5sum", over_md5sum)

    def transpose(self) -> None:
        """Naive transpose of 1024 by 1024 floats, from a text trace"""
        self.kernel("transpose", "l2.write_requests", 1 << 20)

    def gather(self) -> None:
        """65536 random 4-byte loads over 256 MiB, from a text trace"""
        self.kernel("gather", "l1.load_requests", 65536 // workloads.LANES)

    def tiled(self) -> None:
        """A 16 by 16 tiled product of 256 by 256 floats, from a text trace"""
        self.kernel("tiled", "l1.store_requests", 256 * 256 // workloads.LANES)

    def dram(self, pattern: str) -> None:
        costs = self.rivals.dram(pattern)
        trace = workloads.write_dram_trace(pattern, "ramulator", self.inputs)
        ours, over_md5sum = self.beside_md5sum(trace, *workloads.SATURATING_DRAM)
        require(ours, "dram.read_bytes", workloads.DRAM_REQUESTS * workloads.SECTOR_BYTES)
        self.against(ours, costs)
        self.figure("simulated GB/s", workloads.DRAM_REQUESTS * workloads.SECTOR_BYTES
                    / json.loads(ours.output)["total"]["time_ns"])
        self.figure("requests a second", workloads.DRAM_REQUESTS / ours.cpu_s)
        self.figure("time over md5sum", over_md5sum)

    def dram_stream(self) -> None:
        """400000 streaming reads of 32 B, DRAM alone"""
        self.dram("stream")

    def dram_random(self) -> None:
        """400000 random reads of 32 B, DRAM alone"""
        self.dram("random")

    def chase(self) -> None:
        """A chase of a million DRAM hops, against a saturated copy"""
        short, empty = self.rivals.accel_sim("short-chase"), self.rivals.accel_sim("empty")
        described, traced, copy = self.meter.best(
            [self.command(HERE / "chase.kernel"),
             self.command(workloads.write_trace("chase", self.inputs)),
             self.copy_command(COPY_FLOATS[0])], min(self.options.repeats, 3))
        for name, usage in (("description", described), ("trace", traced)):
            require(usage, "dram.read_requests", workloads.CHASE_HOPS)
            self.show(f"adamem_run, from a {name}", usage)
        self.show("adamem_run, copy of 2^24 floats", copy)
        hop_s = described.cpu_s / workloads.CHASE_HOPS
        self.at_most("a hop over a request of the copy",
                     hop_s / (copy.cpu_s / line_requests(copy)), 3)
        self.figure("hops a second, from the trace", workloads.CHASE_HOPS / traced.cpu_s)
        if short is not None and empty is not None:
            self.show(f"Accel-Sim, {workloads.SHORT_CHASE_HOPS} hops", short)
            self.figure("hops a second of Accel-Sim",
                        workloads.SHORT_CHASE_HOPS / (short.cpu_s - empty.cpu_s), "less start-up")

    def startup(self) -> None:
        """Start-up, on an empty kernel"""
        cost = self.rivals.accel_sim("empty")
        ours, baseline = self.meter.best(
            [self.command(workloads.write_trace("empty", self.inputs)), ["true"]],
            4 * self.options.repeats)
        require(ours, "sm.instructions", 1)
        self.show("adamem_run", ours)
        self.show("true", baseline)
        if cost is not None:
            self.show("Accel-Sim", cost)
        ratio = ours.cpu_s / baseline.cpu_s
        self.judge("time over true", ratio, "at most 5, or 10 ms", ratio <= 5 or ours.cpu_s <= 0.01)

    def copy(self) -> None:
        """A copy of 2^24 and of 2^28 floats, from a kernel description"""
        small, large = self.meter.best([self.copy_command(floats) for floats in COPY_FLOATS],
                                       min(self.options.repeats, 2))
        for floats, usage in zip(COPY_FLOATS, (small, large)):
            require(usage, "l1.store_requests", floats // workloads.LANES)
            self.show(f"adamem_run, 2^{floats.bit_length() - 1} floats", usage)
        ratio = (large.cpu_s / line_requests(large)) / (small.cpu_s / line_requests(small))
        self.judge("time a request, large over small", ratio, "0.8 to 1.2", 0.8 <= ratio <= 1.2)
        self.at_most("memory, large over small", large.peak_mib / small.peak_mib, 1.1)


ROWS: dict[str, Callable[[Bench], None]] = {
    row.__name__.replace("_", "-"): row
    for row in (Bench.vadd, Bench.transpose, Bench.gather, Bench.tiled, Bench.dram_stream,
                Bench.dram_random, Bench.chase, Bench.startup, Bench.copy)
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=existing, help="the Meson build folder")
    add("--row", action="append", choices=ROWS, help="run only this row; may be repeated")
    add("--inputs", type=Path, metavar="FOLDER", help="keep the inputs here, and reuse them")
    add("--repeats", type=int, default=7, help="runs of which the fastest counts (default 7)")
    add("--strict", action="store_true", help="exit with 1 if a figure is outside its bound")
    add("--accel-sim", nargs=3, type=existing, metavar=("PROGRAM", "GPGPUSIM", "TRACE"),
        help="accel-sim.out, and the gpgpusim.config and trace.config of its SM86_RTX3070")
    peers.add_dram_options(parser)
    add("--records", type=Path, default=HERE / "recorded_peers.json", metavar="FILE",
        help="the peers' recorded costs")
    add("--record", action="store_true", help="save the costs of the peers that run to that file")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.adamem_run = options.build / "tools" / "run" / "adamem_run"
    options.launcher = options.build / "tests/benchmarks" / "usage"
    for program in (options.adamem_run, options.launcher, "md5sum"):
        if shutil.which(program) is None:
            parser.error(f"cannot run {program}")
    return options


def main() -> int:
    options = parse_options()
    with metering(options.build) as meter:
        inputs = (options.inputs or meter.scratch).resolve()
        bench = Bench(options, meter, inputs)
        for name in options.row or ROWS:
            print(f"{name}: {ROWS[name].__doc__}", flush=True)
            ROWS[name](bench)
    print(f"figures outside their bounds: {bench.broken}")
    return int(options.strict and bench.broken > 0)


if __name__ == "__main__":
    sys.exit(main())

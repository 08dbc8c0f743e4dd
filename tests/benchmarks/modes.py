#!/usr/bin/env python3
"""Shows what each way of running adamem_run costs, as a ratio to one thread's exact simulation."""

import argparse
import json
import shutil
import sys
from pathlib import Path

import workloads
from meter import Command, Meter, existing, metering

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples" / "kernels"
LOGS = ("requests", "l2-misses", "dram-commands")


def inputs(folder: Path) -> dict[str, Command]:
    def dram(pattern: str) -> Command:
        trace = workloads.write_dram_trace(pattern, "ramulator", folder)
        return [*workloads.SATURATING_DRAM, trace]

    return {
        "tiled": ["-D", "n=512", EXAMPLES / "matmul.kernel"],
        "triad": ["-D", f"n={1 << 24}", HERE / "long" / "triad.kernel"],
        "vadd": [workloads.write_trace("vadd", folder)],
        "dram-stream": dram("stream"),
        "dram-random": dram("random"),
        "chase": [HERE / "chase.kernel"],
    }


def compare(options: argparse.Namespace, meter: Meter, name: str, arguments: Command) -> None:
    def ours(*mode: str, threads: int = 1) -> Command:
        return [options.adamem_run, "--json", "--threads", str(threads), *mode, *arguments]

    others: dict[str, Command] = {}
    if options.baseline:
        others["the baseline"] = [options.baseline, "--json", *arguments]
    if name in ("tiled", "triad"):
        others["--threads 2, wall time"] = ours(threads=2)
        others |= {mode: ours(mode) for mode in ("--untimed", "--reuse")}
        others |= {f"--log {kind}": ours("--log", f"{kind}={kind}.csv") for kind in LOGS}
    exact, *usages = meter.best([ours(), *others.values()], options.repeats)
    print(f"{name}: {exact.cpu_s:.3f} s, {exact.peak_mib:.0f} MiB", flush=True)
    for mode, usage in zip(others, usages):
        ratio = usage.wall_s / exact.wall_s if "wall" in mode else usage.cpu_s / exact.cpu_s
        print(f"  {mode:<28}{ratio:6.2f}{usage.peak_mib:6.0f} MiB", flush=True)


def compare_compiled(options: argparse.Namespace, meter: Meter) -> None:
    """A tiny launch of each kernel tells what compiling and reading it costs, which is left out."""
    kernels = {"described tiled product": (EXAMPLES / "matmul.kernel", 512, 16),
               "register-tiled product": (HERE / "long" / "compiled_sgemm.kernel", 1024, 128)}
    if shutil.which("nvcc"):
        kernels["compiled tiled product"] = (EXAMPLES / "compiled" / "matmul.kernel", 512, 16)
    for name, (path, *sides) in kernels.items():
        large, tiny = meter.best([[options.adamem_run, "--json", "--threads", "1", f"-Dn={side}",
                                   path] for side in sides], options.repeats)
        cpu_s = large.cpu_s - tiny.cpu_s
        instructions = json.loads(large.output)["total"]["counters"]["sm.instructions"]
        print(f"{name}: {cpu_s:.3f} s, {1e9 * cpu_s / instructions:.0f} ns a warp instruction")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=existing, help="the Meson build folder")
    add("--baseline", type=existing, metavar="PROGRAM", help="another adamem_run to compare with")
    add("--repeats", type=int, default=3, help="runs of which the fastest counts (default 3)")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.adamem_run = options.build / "tools" / "run" / "adamem_run"
    with metering(options.build) as meter:
        for name, arguments in inputs(meter.scratch).items():
            compare(options, meter, name, arguments)
        compare_compiled(options, meter)
    return 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Compares --estimate with exact simulation on long workloads, and prints a Markdown table.

The exact runs take about ten minutes, and an hour more with the two that must be named.
"""

import argparse
import json
import random
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import workloads
from meter import Command, Meter, existing, metering

HERE = Path(__file__).resolve().parent
MATMUL = HERE.parent.parent / "examples" / "kernels" / "matmul.kernel"


def written(path: Path, lines: Iterator[str]) -> Path:
    if not path.exists():
        workloads.write_lines(path, lines)
    return path


def launches(folder: Path) -> Command:
    """An Accel-Sim folder that runs a vector add and a gather 60 times each."""
    traces = [workloads.write_trace(name, folder) for name in ("vadd", "gather")]
    names = [str(trace.relative_to(folder)) for trace in traces]
    return [written(folder / "kernelslist.g", iter(names * 60))]


def many_sms(folder: Path) -> Command:
    """An address list in which 128 SMs stream, and then read a table at random."""
    def lines() -> Iterator[str]:
        draw = random.Random(0)
        yield "sm,op,address,size"
        for i in range(3 << 20):
            yield f"{i % 128},{'RRW'[i % 3]},{(1 << 32) + 128 * i:#x},128"
        for i in range(3 << 20):
            yield f"{i % 128},R,{draw.randrange(0, 96 << 20, 32):#x},32"
    return [written(folder / "many-sms.csv", lines())]


def dram_trace(folder: Path) -> Command:
    return [workloads.write_dram_trace("random-mixed", "dramsim3", folder, 12 << 20)]


def fixed(*arguments: str | Path) -> Callable[[Path], Command]:
    return lambda _: arguments


WORKLOADS: dict[str, Callable[[Path], Command]] = {
    **{path.stem: fixed(path) for path in sorted((HERE / "long").glob("*.kernel"))},
    "copy": fixed("-D", "n=134217728", HERE / "copy.kernel"),
    "matmul": fixed("-D", "n=1024", MATMUL),
    "launches": launches,
    "many_sms": many_sms,
    "dram_trace": dram_trace,
}
ONLY_BY_NAME = {
    "copy_4gib": fixed("-D", "n=1073741824", HERE / "copy.kernel"),
    "matmul_4096": fixed("-D", "n=4096", MATMUL),
}


def run(meter: Meter, command: Command, kept: Path | None = None) -> dict[str, float]:
    if kept is not None and kept.exists():
        return dict(json.loads(kept.read_text(encoding="ascii")))
    usage = meter.once(command)
    total = json.loads(usage.output)["total"]
    result = {"cpu_s": usage.cpu_s, "time_ns": total["time_ns"], **total.get("estimate", {})}
    if kept is not None:
        workloads.write_lines(kept, iter([json.dumps(result)]))
    return result


def compare(options: argparse.Namespace, meter: Meter, folder: Path) -> None:
    print("| Workload | Exact, CPU s | Estimate, CPU s | Times less | Timed | Error | Stated |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    errors, gains = [], []
    for name in options.names or WORKLOADS:
        command = [options.build / "tools" / "run" / "adamem_run", "--json", "--threads", "1",
                   *(WORKLOADS | ONLY_BY_NAME)[name](folder)]
        exact = run(meter, command, folder / f"{name}.exact.json")
        estimate = run(meter, [*command, "--estimate"])
        errors.append(estimate["time_ns"] / exact["time_ns"] - 1)
        gains.append(exact["cpu_s"] / estimate["cpu_s"])
        print(f"| `{name}` | {exact['cpu_s']:.0f} | {estimate['cpu_s']:.1f} | {gains[-1]:.1f} "
              f"| {100 * estimate['timed_share']:.1f} % | {100 * errors[-1]:+.1f} % "
              f"| {100 * estimate['error']:.1f} % |", flush=True)
    print(f"\nThe error is {100 * statistics.fmean(map(abs, errors)):.1f} % on average and "
          f"{100 * max(map(abs, errors)):.1f} % at worst. The geometric mean of the gains is "
          f"{statistics.geometric_mean(gains):.1f}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=existing, help="the Meson build folder")
    parser.add_argument("names", nargs="*", metavar="name",
                        help=", ".join(WORKLOADS | ONLY_BY_NAME))
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="keep the inputs and the exact runs' results here, and reuse them")
    options = parser.parse_intermixed_args()
    for name in set(options.names) - set(WORKLOADS | ONLY_BY_NAME):
        parser.error(f"there is no workload {name}")
    with metering(options.build) as meter:
        compare(options, meter, (options.keep or meter.scratch).resolve())
    return 0


if __name__ == "__main__":
    sys.exit(main())

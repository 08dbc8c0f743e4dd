"""What each peer costs on an input: measured now where its path is given, or else as recorded."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from operator import attrgetter
from pathlib import Path

import peers
import workloads
from meter import Failure, Meter, Usage

RECORD_VERSION = 1
# DRAMsim3's driver offers one request a cycle, which is what two channels can serve.
DRAM_CHANNELS = {"dramsim3": 2, "ramulator": 32}
MD5SUM_REPEATS = 5
PEER_REPEATS = 3
REPEAT_BELOW_S = 10
# The name, the option that gives its path, which is also its trace format, and how to run it.
DRAM_PEERS: list[tuple[str, str, Callable[[Meter, Path, Path, int], peers.DramRun]]] = [
    ("DRAMsim3", "dramsim3", peers.dramsim3),
    ("Ramulator 2", "ramulator", peers.ramulator),
]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    peak_mib: float
    input_md5sum_s: float  # of the peer's own input
    yardstick_s: float  # md5sum of the vector add's trace, which tells how fast the machine was
    recorded: bool = False


def fastest(run: Callable[[], Usage]) -> Usage:
    """The model's fastest run counts, and so does a peer's, unless it is too slow to repeat."""
    runs = [run()]
    while len(runs) < PEER_REPEATS and runs[0].cpu_s < REPEAT_BELOW_S:
        runs.append(run())
    return min(runs, key=attrgetter("cpu_s"))


def whole_trace(run: peers.DramRun) -> Usage:
    """The cost of all requests, from that of those that were served before the peer stopped."""
    return replace(run.usage, cpu_s=run.usage.cpu_s * workloads.DRAM_REQUESTS / run.requests)


class Rivals:
    def __init__(self, options: argparse.Namespace, meter: Meter, inputs: Path) -> None:
        self.options = options
        self.meter = meter
        self.inputs = inputs

    def md5sum_s(self, path: Path) -> float:
        return self.meter.best([["md5sum", path]], MD5SUM_REPEATS)[0].cpu_s

    def yardstick_s(self) -> float:
        return self.md5sum_s(workloads.write_trace("vadd", self.inputs))

    def read_records(self) -> dict[str, dict[str, float]]:
        path: Path = self.options.records
        if not path.exists():
            return {}
        content = json.loads(path.read_text(encoding="utf-8"))
        if content.get("version") != RECORD_VERSION:
            raise Failure(f"{path}: expected version {RECORD_VERSION}")
        return dict(content["costs"])

    def recall(self, name: str) -> Cost | None:
        """A recorded cost, scaled to this machine by md5sum."""
        fields = self.read_records().get(name)
        if fields is None:
            return None
        scale = self.yardstick_s() / fields["yardstick_s"]
        return Cost(fields["cpu_s"] * scale, fields["peak_mib"], fields["input_md5sum_s"] * scale,
                    fields["yardstick_s"] * scale, recorded=True)

    def note(self, name: str, usage: Usage, trace: Path) -> Cost:
        cost = Cost(usage.cpu_s, usage.peak_mib, self.md5sum_s(trace), self.yardstick_s())
        if self.options.record:
            fields = {key: round(value, 6) for key, value in asdict(cost).items()
                      if key != "recorded"}
            content = {"version": RECORD_VERSION, "costs": self.read_records() | {name: fields}}
            workloads.write_lines(self.options.records, iter([json.dumps(content, indent=2)]))
        return cost

    def accel_sim(self, kernel: str) -> Cost | None:
        name = f"Accel-Sim {kernel}"
        if self.options.accel_sim is None:
            return self.recall(name)
        trace = workloads.write_trace(kernel, self.inputs)
        program, *configs = self.options.accel_sim
        usage = fastest(lambda: peers.accel_sim(self.meter, program, configs, trace))
        return self.note(name, usage, trace)

    def dram(self, pattern: str) -> dict[str, Cost | None]:
        costs = {}
        for peer, layout, run in DRAM_PEERS:
            name, path = f"{peer} {pattern}", getattr(self.options, layout)
            if path is None:
                costs[peer] = self.recall(name)
                continue
            trace = workloads.write_dram_trace(pattern, layout, self.inputs)
            channels = DRAM_CHANNELS[layout]
            usage = fastest(lambda: whole_trace(run(self.meter, path, trace, channels)))
            costs[peer] = self.note(name, usage, trace)
        return costs

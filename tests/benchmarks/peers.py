"""Runs other simulators, which the user has built, with settings that match this model's."""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from meter import Failure, Meter, Usage, existing

# Accel-Sim's RTX 3070, scaled to 128 SMs, 24 channels and 72 MiB of L2 and otherwise untuned.
ACCEL_SIM_SCALE = {
    "-gpgpu_n_clusters": "128",
    "-gpgpu_n_mem": "24",
    # Its polynomial set hash stops at 64 sets, so this takes its XOR hash.
    "-gpgpu_cache:dl2": "S:1024:128:12,L:B:m:L:X,A:192:4,32:0,32",
}
# Its cheaper crossbar arbiter, no idle cycles at launch, and no optional statistics.
ACCEL_SIM_FASTEST = {
    "-icnt_arbiter_algo": "0",
    "-gpgpu_kernel_launch_latency": "0",
    "-gpgpu_runtime_stat": "100000000",
    "-gpgpu_memlatency_stat": "0",
    "-enable_ptx_file_line_stats": "0",
}

# GDDR6 at 14 Gb/s in command clocks, from Ramulator 2's GDDR6_14000_1350mV_double.
CLOCK_NS = 0.57
BURST = 2
GDDR6 = {
    "CL": 24, "CWL": 6, "RCDRD": 27, "RCDWR": 16, "RP": 27, "RAS": 53, "RC": 80, "WR": 27,
    "RTP": 4, "CCDL": 4, "RRD": 8, "WTRS": 9, "WTRL": 11, "FAW": 29, "REFI": 3333, "RFC": 211,
}
# From read data to write data. Ramulator 2 has no key for it: it waits CL + 1 between commands.
READ_TO_WRITE = GDDR6["CWL"] + 1 - BURST
QUEUE_ENTRIES = 32


@dataclass(frozen=True)
class DramRun:
    usage: Usage
    requests: int  # that were served
    cycles: int


def add_dram_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dramsim3", type=existing, metavar="PROGRAM", help="dramsim3main")
    parser.add_argument("--ramulator", type=existing, metavar="FOLDER",
                        help="the python folder of Ramulator 2.1, built for this Python")


def accel_sim(meter: Meter, program: Path, configs: list[Path], trace: Path) -> Usage:
    """`configs` are the gpgpusim.config and the trace.config of SM86_RTX3070."""
    command: list[str | Path] = [program, "-trace", trace.with_name("kernelslist.g")]
    for config in configs:
        command += ["-config", config]
    for setting in (ACCEL_SIM_SCALE | ACCEL_SIM_FASTEST).items():
        command += setting
    usage = meter.once(command)
    if not re.search(r"^gpu_tot_sim_insn = [1-9]", usage.output, re.MULTILINE):
        raise Failure(f"Accel-Sim did not finish {trace}:\n{usage.output[-2000:]}")
    return usage


def dramsim3_config(channels: int, entries: int) -> str:
    # It takes a GDDR6 burst as one clock, so the missing one goes into the gaps that follow data.
    short = BURST - 1
    timing = {
        "tCK": CLOCK_NS, "CL": GDDR6["CL"], "CWL": GDDR6["CWL"], "tCCD_S": BURST,
        "tCCD_L": GDDR6["CCDL"], "tRRD_S": GDDR6["RRD"], "tRRD_L": GDDR6["RRD"], "t32AW": 0,
        "tWR": GDDR6["WR"] + short, "tWTR_S": GDDR6["WTRS"] + short, "tPPD": 1,
        "tWTR_L": GDDR6["WTRL"] + short, "tRTRS": READ_TO_WRITE + short,
    } | {"t" + key: GDDR6[key] for key in "RCDRD RCDWR RP RAS RTP FAW REFI RFC".split()}
    sections: dict[str, dict[str, object]] = {
        "dram_structure": {"protocol": "GDDR6", "bankgroups": 4, "banks_per_group": 4,
                           "rows": 65536, "columns": 32, "device_width": 16, "BL": 16},
        "timing": dict(timing),
        "system": {"channel_size": 1024, "channels": channels, "bus_width": 16,
                   "address_mapping": "rorababgcoch", "row_buf_policy": "OPEN_PAGE",
                   "queue_structure": "PER_BANK", "cmd_queue_size": 8,
                   "trans_queue_size": entries},
        "other": {"epoch_period": 2000000000, "output_level": 0},
    }
    return "".join(f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())
                   for name, keys in sections.items())


def dramsim3(meter: Meter, program: Path, trace: Path, channels: int,
             entries: int = QUEUE_ENTRIES) -> DramRun:
    """Runs nearly all of the trace, and no idle cycles after it.

    DRAMsim3 stops at a cycle, not at the end of its input, so a first run finds its pace. It takes
    at most one request a cycle, which keeps that run within the trace.
    """
    config = meter.scratch / "dramsim3.ini"
    config.write_text(dramsim3_config(channels, entries), encoding="ascii")

    def run(cycles: int) -> DramRun:
        usage = meter.once([program, config, "-t", trace, "-c", str(cycles)])
        report = json.loads((meter.scratch / "dramsim3.json").read_text(encoding="ascii"))
        served = sum(part["num_read_cmds"] + part["num_write_cmds"] for part in report.values())
        return DramRun(usage, served, cycles)

    requests = trace.read_bytes().count(b"\n")
    pace = run(requests // 2)
    return run(int(0.97 * requests * pace.cycles / pace.requests))


def ramulator_script(package: Path, trace: Path, channels: int, entries: int,
                     scheduler: str) -> str:
    timing = {"n" + key: GDDR6[key] for key in GDDR6 if key not in ("RRD", "RFC")}
    timing |= {"nRRDS": GDDR6["RRD"], "nRRDL": GDDR6["RRD"], "nRFCab": GDDR6["RFC"]}
    return f"""
import json, sys
sys.path.insert(0, {str(package)!r})
import ramulator as r
controllers = [r.controller.GenericDDR(
    dram=r.dram.GDDR6(org_preset="GDDR6_8Gb_x16", timing_preset="GDDR6_14000_1350mV_double",
                      row=65536, column=512, **{timing!r}),
    read_buffer_size={entries}, write_buffer_size={entries}, scheduler=r.scheduler.{scheduler}(),
    refresh_manager=r.refresh_manager.AllBank(), row_policy=r.row_policy.Open(),
    addr_mapper=r.addr_mapper.RoBaRaCoCh()) for _ in range({channels})]
simulation = r.Simulation(
    r.frontend.LoadStoreTrace(clock_ratio={-(-channels // BURST)}, path={str(trace)!r}),
    r.memory_system.GenericDRAM(clock_ratio=1, controllers=controllers,
                                channel_mapper=r.channel_mapper.CacheLineInterleave()))
simulation.run()
print(json.dumps(simulation.stats["memory_system"]["controller"]))
"""


def ramulator(meter: Meter, package: Path, trace: Path, channels: int,
              entries: int = QUEUE_ENTRIES, scheduler: str = "FRFCFS") -> DramRun:
    """`package` is the `python` folder of Ramulator 2.1, built for this Python.

    It is offered requests as fast as its buses could serve them, so it ticks no idle cycles.
    """
    script = ramulator_script(package, trace, channels, entries, scheduler)
    usage = meter.once([sys.executable, "-c", script])
    report = json.loads(usage.output.splitlines()[-1])
    parts = report if isinstance(report, list) else [report]
    served = sum(part["num_read_reqs_served"] + part["num_write_reqs_served"] for part in parts)
    return DramRun(usage, served, parts[0]["cycles"])

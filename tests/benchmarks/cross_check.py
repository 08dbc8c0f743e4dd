#!/usr/bin/env python3
"""Compares the DRAM part's bandwidth with that of DRAMsim3 and Ramulator 2, on one channel.

All three get the same requests, GDDR6 timings and address map: column, bank group, bank and row,
from the lowest bits up. Prints a Markdown table, and exits with 1 if the model is further than
the tolerance from a peer.
"""

import argparse
import json
import sys
from pathlib import Path

import peers
import workloads
from meter import Failure, Meter, existing, metering

REQUESTS = 100000
PATTERNS = {
    "stream": "Streaming reads",
    "random": "Random reads",
    "stream-mixed": "Streaming, a third writes",
    "random-mixed": "Random, a third writes",
}
TIMING_KEYS = {
    "cl": "CL", "cwl": "CWL", "rcd_read": "RCDRD", "rcd_write": "RCDWR", "rp": "RP", "ras": "RAS",
    "rc": "RC", "wr": "WR", "rtp": "RTP", "ccd_long": "CCDL", "rrd": "RRD", "wtr_short": "WTRS",
    "wtr_long": "WTRL", "faw": "FAW", "refi": "REFI", "rfc": "RFC",
}


def model_settings(entries: int) -> dict[str, object]:
    clocks = {key: peers.GDDR6[name] for key, name in TIMING_KEYS.items()}
    clocks["rtw"] = peers.READ_TO_WRITE
    pins = 16
    return {
        "dram.controllers": 1,
        "dram.channels": 1,
        "dram.pins": pins,
        "dram.bank_hash": "bits",
        "dram.data_rate_gbps": 8 * workloads.SECTOR_BYTES / (pins * peers.BURST * peers.CLOCK_NS),
        "dram.read_entries": entries,
        "dram.write_entries": entries,
        "dram.write_batch": entries * 4 // 5,  # Ramulator 2's high watermark
        "dram.row_idle_ns": 1000000,  # the peers leave rows open
        "dram.latency_ns": 0,
        "host.dram_entries": 8 * entries,
        "pages.placement": "identity",
        # The model rounds up to whole clocks, so half a clock less is safe from rounding errors.
    } | {f"dram.{key}_ns": (count - 0.5) * peers.CLOCK_NS for key, count in clocks.items()}


def model_gbs(meter: Meter, program: Path, trace: Path, entries: int) -> float:
    command: list[str | Path] = [program, "--json", "--entry", "dram", "--access-bytes", "32"]
    for key, value in model_settings(entries).items():
        command += ["--set", f"{key}={value}"]
    total = json.loads(meter.once([*command, trace]).output)["total"]
    moved_bytes = total["counters"]["dram.read_bytes"] + total["counters"]["dram.write_bytes"]
    if moved_bytes != REQUESTS * workloads.SECTOR_BYTES:
        raise Failure(f"the model moved {moved_bytes} bytes of {trace}")
    return float(moved_bytes / total["time_ns"])


def peer_gbs(run: peers.DramRun) -> float:
    return run.requests * workloads.SECTOR_BYTES / (run.cycles * peers.CLOCK_NS)


def compare(options: argparse.Namespace, meter: Meter, pattern: str) -> tuple[float, list[float]]:
    """The model's bandwidth in GB/s, and that of each peer that is given."""
    def trace(layout: str) -> Path:
        return workloads.write_dram_trace(pattern, layout, meter.scratch, REQUESTS)

    theirs = []
    if options.dramsim3:
        theirs.append(peers.dramsim3(meter, options.dramsim3, trace("dramsim3"), 1,
                                     options.entries))
    if options.ramulator:
        theirs.append(peers.ramulator(meter, options.ramulator, trace("ramulator"), 1,
                                      options.entries, "FRFCFSRowHit"))
    program = options.build / "tools" / "run" / "adamem_run"
    ours = model_gbs(meter, program, trace("ramulator"), options.entries)
    return ours, [peer_gbs(run) for run in theirs]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=existing, help="the Meson build folder")
    peers.add_dram_options(parser)
    parser.add_argument("--entries", type=int, default=peers.QUEUE_ENTRIES,
                        help="of the read queue and of the write queue (default %(default)s)")
    parser.add_argument("--tolerance", type=float, default=10, metavar="PERCENT",
                        help="(default %(default)s)")
    options = parser.parse_args()
    if not options.dramsim3 and not options.ramulator:
        parser.error("give --dramsim3, --ramulator or both")
    if options.entries < 2:
        parser.error("--entries must be at least 2")
    return options


def main() -> int:
    options = parse_options()
    names = [name for name, path in (("DRAMsim3", options.dramsim3),
                                     ("Ramulator 2", options.ramulator)) if path]
    print("| Traffic | Model, GB/s |" + "".join(f" {name}, GB/s | Gap |" for name in names))
    print("|---|" + "---:|" * (1 + 2 * len(names)))
    worst = 0.0
    with metering(options.build) as meter:
        for pattern, title in PATTERNS.items():
            ours, theirs = compare(options, meter, pattern)
            gaps = [100 * (ours / gbs - 1) for gbs in theirs]
            worst = max(worst, max(gaps), -min(gaps))
            cells = "".join(f" {gbs:.2f} | {gap:+.1f} % |" for gbs, gap in zip(theirs, gaps))
            print(f"| {title} | {ours:.2f} |{cells}", flush=True)
    return int(worst > options.tolerance)


if __name__ == "__main__":
    sys.exit(main())

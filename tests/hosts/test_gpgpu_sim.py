"""The adapter for GPGPU-Sim, linked into or preloaded under a stand-in for that simulator."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

HOST, *PRELOAD = sys.argv[1:]
BASE = 0x7f5c_1000_0000  # a virtual address, as traces have them


def attempt(*lines, **environment):
    return subprocess.run([HOST], input="\n".join([*lines, "kernel"]), text=True, timeout=200,
                          env={**os.environ, "LD_PRELOAD": "".join(PRELOAD), **environment},
                          capture_output=True)


def run(*lines, **environment):
    """What the host and the adapter printed after the last kernel."""
    result = attempt(*lines, **environment)
    assert result.returncode == 0 and not result.stderr, result.stderr
    pairs = (line.removeprefix("adamem_").split(" = ") for line in result.stdout.splitlines())
    return Counter({pair[0]: float(pair[1]) for pair in pairs if pair[-1][0].isdigit()})


def warps(op, count, stride=4, hits=0, sm=0):
    return [f"{op} {sm} {BASE + warp * 32 * stride} {stride} {hits}" for warp in range(count)]


class Hooks(unittest.TestCase):
    def expect(self, figures, expected):
        self.assertEqual({name: figures[name] for name in expected}, expected)

    def test_the_sectors_of_a_line_become_one_request(self):
        for op, kind in ("load", "read"), ("store", "write"):
            for order in [], ["drift 3"]:
                self.expect(run(*warps(op, 40, sm=3), *order), {
                    f"l2.{kind}_requests": 40, f"l2.{kind}_sectors": 160, "replies": 160})

    def test_sectors_that_hit_in_l1_are_neither_fetched_nor_waited_for(self):
        whole, part = run(*warps("load", 1)), run(*warps("load", 1, hits=0b0110))
        self.expect(part, {"l2.read_requests": 1, "dram.read_bytes": 64, "replies": 2})
        self.assertLessEqual(part["cycles"], whole["cycles"])

    def test_two_instructions_stay_two_requests(self):
        figures = run(*warps("load", 1, hits=0b1100), *warps("load", 1, hits=0b0011))
        self.expect(figures, {"l2.read_requests": 2, "replies": 4})

    def test_a_store_writes_only_the_bytes_of_its_mask(self):
        reload = ["kernel", *warps("load", 1)]
        self.expect(run(*warps("store", 1), *reload), {"dram.read_bytes": 0})
        # The first and the last word of a sector leave a gap, which has to come from DRAM.
        self.assertGreaterEqual(run(*warps("store", 1, stride=28), *reload)["dram.read_bytes"], 128)

    def test_atomics_are_performed_once(self):
        figures = run(*warps("atomic", 3), *warps("reduction", 2, sm=1))
        self.expect(figures, {"atomics": 20, "replies": 20, "l2.atomic_requests": 5})

    def test_a_write_back_gets_no_reply(self):
        self.expect(run(f"write-back 2 {BASE} 128"),
                    {"replies": 0, "deleted": 1, "l2.write_sectors": 4})

    def test_a_larger_packet_is_answered_by_sector(self):
        self.expect(run(f"constant 1 {BASE + 64} 64"),
                    {"sector_replies": 2, "l2.read_requests": 1, "dram.read_bytes": 64})

    def test_a_copy_from_the_host_warms_l2(self):
        figures = run(f"copy {BASE} 1280", *warps("load", 12))
        self.expect(figures, {"l2.read_sector_hits": 40, "dram.read_bytes": 256})

    def test_a_full_queue_holds_the_host_back_and_loses_nothing(self):
        figures = run(*warps("load", 20, stride=128), ADAMEM_SET="host.entries=8")
        self.expect(figures, {"replies": 640, "deleted": 640})
        self.assertGreater(figures["refusals"], 0)

    def test_the_report_has_each_kernel_in_the_cycles_of_the_host(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.json")
            figures = run(*warps("load", 2), "kernel", *warps("load", 1), ADAMEM_REPORT=str(path),
                          ADAMEM_CONFIG="l40", ADAMEM_SET="sm.clock_mhz=2000")
            cold, warm = json.loads(path.read_text())["kernels"]
        self.assertEqual([one["counters"]["dram.read_bytes"] for one in (cold, warm)], [256, 0])
        self.assertAlmostEqual(warm["time_ns"], figures["cycles"] / 2, delta=0.01)

    def test_too_many_clusters(self):
        result = attempt(ADAMEM_SET="sm.count=2")
        self.assertEqual(result.returncode, 1)
        self.assertIn("4 clusters", result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

"""Runs the example programs and the plugin, and checks what they print."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(os.environ["ADAMEM_SOURCE"])
BUILD = Path(os.environ["ADAMEM_BUILD"])
RUN = BUILD / "tools" / "run" / "adamem_run"


def example(name, given=None, check=True):
    return subprocess.run([BUILD / "examples" / name], input=given, capture_output=True, text=True,
                          check=check)


def numbers(pattern, text):
    return [float(found) for found in re.findall(pattern, text)]


class Embedding(unittest.TestCase):
    def test_the_first_response_takes_twenty_lines_and_comes_from_dram(self):
        text = (SOURCE / "examples" / "embedding" / "first_response.c").read_text()
        self.assertLessEqual(len(text.splitlines()), 20)
        self.assertIn(text, (SOURCE / "docs" / "embedding.md").read_text())
        [latency_ns] = numbers(r"load 7 took (\S+) ns", example("first_response").stdout)
        self.assertAlmostEqual(latency_ns, 255, delta=15)

    def test_own_memory_sees_only_misses_and_adds_its_latency(self):
        text = example("own_memory").stdout
        self.assertEqual(numbers(r"(\d+) lines", text), [1, 1, 32])
        self.assertEqual(numbers(r"(\d+) to memory", text), [1, 0, 31])
        miss_ns, hit_ns, _ = numbers(r"(\S+) ns", text)
        self.assertAlmostEqual(miss_ns - hit_ns, 100, delta=1)

    def test_own_cores_miss_once_and_then_hit(self):
        text = example("own_cores").stdout
        self.assertIn(f"{4 * 256 * 4} sectors hit in L2, and {4 * 256 * 128} bytes", text)
        cold_ns, warm_ns = numbers(r"(\S+) ns a load", text)
        self.assertGreater(cold_ns, 3 * warm_ns)

    def test_own_functions_end_the_thrashing(self):
        # After the first five, evicting the most recent line misses once in four accesses.
        hits = numbers(r"(\d+) hits", example("own_functions").stdout)
        self.assertEqual(hits, [0, 495, 495 - 495 // 4])

    def test_the_followed_load_passes_every_station_in_order(self):
        text = example("follow_load").stdout
        self.assertEqual([line[11:25].strip() for line in text.splitlines()], [
            "issue", "register read", "coalescer", "L1", "TLB", "crossbar", "L2", "controller",
            "activate", "read", "read", "read", "read", "L2 fill", "L1 fill", "return"])


class Hosts(unittest.TestCase):
    def test_the_c_hosts_get_the_times_of_a_replay(self):
        for name, count in ("gem5_order", 8500), ("gpu_like", 12288):
            with self.subTest(name):
                self.assertEqual(example("replay", example(name).stdout).stdout,
                                 f"{count} of {count} times match\n")

    def test_the_replay_notices_one_picosecond(self):
        lines = example("gem5_order").stdout.splitlines()
        fields = lines[-1].split()
        fields[2] = str(int(fields[2]) + 1)
        result = example("replay", "\n".join(lines[:-1] + [" ".join(fields)]), check=False)
        self.assertEqual((result.returncode, result.stdout), (1, "8499 of 8500 times match\n"))
        self.assertEqual(example("replay", "", check=False).returncode, 1)


@unittest.skipUnless(RUN.exists(), "the tools are not built")
class Plugin(unittest.TestCase):
    def total(self, *options):
        """Reads 3 MiB four times, through an L2 of 2.25 MiB."""
        command = [RUN, "--json", "--plugin", os.environ["ADAMEM_PLUGIN"], "--set", "l2.sets=32",
                   "--set", "l2.set_hash=bits", *options, SOURCE / "examples/plugin/loop.kernel"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["total"]

    def hits(self, *options):
        return self.total(*options)["counters"]["l2.read_sector_hits"]

    def test_the_policy_keeps_part_of_a_loop_that_lru_loses(self):
        reread_sectors = 3 * (3 << 20) // 32
        self.assertEqual(self.hits("--set", "l2.policy=lru"), 0)
        self.assertGreater(self.hits("--set", "l2.policy=bimodal"), reread_sectors // 2)

    def test_the_policy_lets_streaming_loads_pass(self):
        self.assertEqual(self.hits("--set", "l2.policy=bimodal", "-D", "stream=1"), 0)

    def test_the_hash_puts_4_kib_in_one_slice(self):
        small = ["-D", "bytes=4KiB", "-D", "passes=20"]
        spread = self.total(*small)["time_ns"]
        self.assertGreater(self.total(*small, "--set", "l2.slice_hash=interleave")["time_ns"],
                           spread)


if __name__ == "__main__":
    unittest.main()

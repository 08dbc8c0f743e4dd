"""--log and --reuse."""

import collections
import csv
import gzip
import io
import lzma
import os
import random
import signal
import subprocess
import time
import unittest

from support import BUILD, ENDLESS, TIMEOUT_S, ToolTest

# An L2 of 576 KiB, so that a small kernel makes it write back.
SMALL_L2 = ("--set", "l2.sets=8", "--set", "l2.set_hash=mix")
MIXED = """
    const n = 1 << 18
    float a[n], b[n], bins[64]
    launch k grid(n / 256) block(256) {
        int i = globalIdx.x
        b[i] = a[i] + a[random(i / 8, n)]
        if (i % 512 == 0) atomicAdd(&bins[i / 512 % 64], 1.0)
    }"""
KINDS = ("requests", "l1-misses", "l2-misses", "dram-commands")


class Logs(ToolTest):
    def logged(self, *kinds):
        options = [word for kind in kinds for word in ("--log", f"{kind}={kind}.csv")]
        return self.total(*SMALL_L2, *options, self.kernel(MIXED))

    def rows(self, kind):
        return list(csv.DictReader(io.StringIO(self.read(f"{kind}.csv"))))

    def test_logs_are_in_time_order_and_change_no_result(self):
        self.assertEqual(self.logged(*KINDS), self.total(*SMALL_L2, "k.kernel"))
        for kind in KINDS:
            times = [float(row["time_ns"]) for row in self.rows(kind)]
            self.assertGreater(len(times), 10000)
            self.assertTrue(times == sorted(times), kind)

    def test_each_request_has_its_latency_and_level(self):
        path = self.write("a.csv", "pc,op,address\n0x10,R,0x1000\n0x20,R,0x1000\n0x30,W,0x2000\n")
        self.run_tool("--in-flight", 1, "--log", "requests=requests.csv", path)
        rows = self.rows("requests")
        self.assertEqual([(row["pc"], row["op"], row["address"], row["level"]) for row in rows],
                         [("0x10", "load", "0x1000", "DRAM"), ("0x20", "load", "0x1000", "L1"),
                          ("0x30", "store", "0x2000", "L2")])
        self.assertAlmostEqual(float(rows[0]["latency_ns"]), float(rows[1]["time_ns"]), delta=1)
        self.assertEqual(self.counters("requests.csv")["l1.load_requests"], 2)

    def test_a_miss_log_gives_the_same_bytes_at_the_next_level(self):
        first = self.logged("l1-misses", "l2-misses")["counters"]
        self.assertGreater(first["dram.write_bytes"], 0)
        at_l2 = self.counters(*SMALL_L2, "--entry", "l2", "l1-misses.csv")
        for name in ("l2.read_sectors", "l2.write_sectors", "l2.atomic_sectors"):
            self.assertEqual(at_l2[name], first[name], name)
        at_dram = self.counters("--entry", "dram", "l2-misses.csv")
        self.assertEqual(at_dram["dram.read_bytes"], first["dram.read_bytes"])
        self.assertEqual(at_dram["dram.write_bytes"], 32 * first["l2.write_back_sectors"])

    def check_timing(self):
        return subprocess.run([BUILD / "tests/run/check_dram_log"], capture_output=True, text=True,
                              env={**os.environ,
                                   "ADAMEM_DRAM_LOG": str(self.folder / "dram-commands.csv")})

    def test_the_dram_log_passes_the_timing_checker(self):
        counters = self.logged("dram-commands")["counters"]
        commands = collections.Counter(row["command"] for row in self.rows("dram-commands"))
        self.assertEqual((commands["read"], commands["activate"]),
                         (counters["dram.column_reads"], counters["dram.activates"]))
        self.assertGreater(min(commands["write"], commands["refresh"]), 0)
        verdict = self.check_timing()
        self.assertEqual(verdict.returncode, 0, verdict.stdout)
        self.run_tool("--set", "dram.rcd_read_ns=5", "--log", "dram-commands=dram-commands.csv",
                      "k.kernel")
        self.assertIn("RCD", self.check_timing().stdout)

    def test_the_name_chooses_the_compression(self):
        path = self.write("a.txt", "".join(f"R {128 * i:#x}\n" for i in range(100)))
        self.run_tool("--log", "requests=plain.csv", path)
        for name, module in (("r.csv.gz", gzip), ("r.csv.xz", lzma), ("r.csv.zst", None)):
            self.run_tool("--log", f"requests={name}", path)
            self.assertEqual(self.counters(name), self.counters("plain.csv"))
            if module:
                self.assertEqual(module.decompress((self.folder / name).read_bytes()).decode(),
                                 self.read("plain.csv"))

    def test_a_log_is_whole_or_absent(self):
        good = self.write("good.txt", "R 0x1000\n")
        bad = self.write("bad.txt", "R 0x1000\n" * 100000 + "R oops\n")
        self.run_tool("--log", "requests=r.csv", good, bad, status=1)
        process = self.start("--log", "requests=r.csv", self.write("endless.kernel", ENDLESS))
        while len(self.files()) == 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT_S), 130)
        self.assertEqual(self.files(), ["bad.txt", "endless.kernel", "good.txt"])

    def test_bad_requests_are_refused(self):
        path = self.write("a.txt", "R 0x1000\n")
        self.assert_refused("takes requests=FILE", "--log", "misses=m.csv", path, status=2)
        self.assert_refused("--estimate", "--estimate", "--log", "requests=r.csv", path, status=2)


def misses_by_brute_force(lines, capacity):
    """Whether each access misses in a fully associative LRU cache."""
    stack = []
    for line in lines:
        yield line not in stack[:capacity]
        stack = [line, *(other for other in stack if other != line)]


class Reuse(ToolTest):
    def test_the_split_and_the_curve_equal_a_brute_force_count(self):
        draw = random.Random(1)
        lines = [draw.choice((draw.randrange(60), 8 * draw.randrange(24))) for _ in range(3000)]
        path = self.write("a.txt", "".join(f"R {128 * line:#x}\n" for line in lines))
        reuse = self.total("--reuse", "--in-flight", 1, "--set", "l1.sets=8", "--set",
                           "l1.hash=bits", "--set", "l1.policy=lru", "--set", "l1.carveout=none",
                           "--log", "requests=r.csv", path)["reuse"]
        missed = [row["level"] != "L1" for row in csv.DictReader(io.StringIO(self.read("r.csv")))]
        twin = list(misses_by_brute_force(lines, 32))
        compulsory = len(set(lines))
        capacity = sum(real and ideal for real, ideal in zip(missed, twin)) - compulsory
        conflict = sum(real and not ideal for real, ideal in zip(missed, twin))
        self.assertGreater(min(capacity, conflict), 100)
        self.assertEqual([reuse["l1"][cause] for cause in ("compulsory", "capacity", "conflict")],
                         [compulsory, capacity, conflict])
        self.assertGreater(len(reuse["l1"]["curve"]), 5)
        for size, rate in reuse["l1"]["curve"][::3]:
            self.assertAlmostEqual(rate * len(lines),
                                   sum(misses_by_brute_force(lines, size // 128)), places=3)
        self.assertEqual(reuse["l2"]["compulsory"], compulsory)

    def test_arrays_and_lines_add_up_to_the_misses(self):
        kernel = self.kernel(MIXED.replace("if (", "// ("))
        self.assert_adds_up(self.total("--reuse", *SMALL_L2, kernel))
        self.assert_adds_up(self.total("--reuse", "--untimed", *SMALL_L2, kernel))

    def assert_adds_up(self, total):
        for level, counter in (("l1", "l1.load_sector_misses"), ("l2", "l2.read_sector_misses")):
            causes = ("compulsory", "capacity", "conflict")
            whole = [total["reuse"][level][cause] for cause in causes]
            self.assertEqual(sum(whole), total["counters"][counter])
            for rows in (total["arrays"], total["sites"]):
                self.assertEqual([sum(row["reuse"][level][cause] for row in rows)
                                  for cause in causes], whole)


if __name__ == "__main__":
    unittest.main()

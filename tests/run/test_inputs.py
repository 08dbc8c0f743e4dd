"""Odd inputs give a result, bad ones give status 1, and nothing is lost or half written."""

import gzip
import json
import lzma
import os
import pty
import resource
import select
import signal
import subprocess
import time
import unittest

from support import ENDLESS, EXIT, LOAD, STORE, TIMEOUT_S, VECTOR_ADD, ToolTest, trace

BARRIER = "0030 ffffffff 0 BAR.SYNC 0 0"
GOOD = trace([LOAD, STORE, EXIT], name="good")
CUT_OFF = trace([LOAD, STORE, EXIT], name="cut").split(EXIT)[0]


class GiveAResult(ToolTest):
    def check(self, content, expected, name="k.traceg"):
        """Twice in one run, so that a warning which is not counted shows up twice."""
        result = self.run_tool("--json", self.write(name, content), name)
        report = json.loads(result.stdout)
        for counter, value in expected.items():
            self.assertEqual(report["kernels"][0]["counters"][counter], value, counter)
        self.assertEqual(result.stderr.splitlines(),
                         ["adamem_run: warning: " + line for line in report["warnings"]])
        self.assertEqual(len(report["warnings"]), len(set(report["warnings"])))
        return report["warnings"]

    def test_odd_headers(self):
        for header in ({"binary_version": 89}, {"binary_version": 120}, {"binary_version": 0},
                       {"nregs": 21955}, {"shmem": 228 * 1024}):
            with self.subTest(header):
                self.check(trace([LOAD, EXIT], **header), {"l1.load_sectors": 4})

    def test_unknown_opcodes_share_one_counted_warning(self):
        warp = [f"00{i}0 ffffffff 1 R1 NOVEL{i} 1 R2 0" for i in range(5)]
        [warning] = self.check(trace(warp), {"sm.instructions": 5})
        self.assertRegex(warning, r"NOVEL0.*\d+ more like it")

    def test_an_option_for_another_kind_of_input_gives_a_warning(self):
        warps, stream = self.write("k.traceg", GOOD), self.write("list", "0x1004\n")
        [warning] = self.report("--entry", "dram", warps)["warnings"]
        self.assertRegex(warning, "--entry.* no effect")
        [warning] = self.report("--loads-in-flight", 2, warps, stream)["warnings"]
        self.assertRegex(warning, "--loads-in-flight has no effect")
        self.assertEqual(self.report("--entry", "dram", warps, stream)["warnings"], [])

    def test_an_access_at_pc_0_has_its_place(self):
        name = self.write("k.traceg", trace(["0000" + LOAD[4:], STORE, EXIT]))
        self.assertRegex(self.run_tool(name).stdout, r"pc 0000 +LDG")

    def test_odd_accesses(self):
        for line, expected in (
            ("00000000 1 R2 LDG.E 1 R4 4 1 0x0 0", {"l1.load_requests": 0, "sm.instructions": 2}),
            ("ffffffff 1 R2 LDG.E 1 R4 4 1 0x7f0000000002 4", {"l1.load_sectors": 5}),
            ("00000001 1 R4 LDG.E.128 1 R2 16 2 0x7f0000000078", {"l2.read_requests": 2}),
            ("ffffffff 1 R2 LDG.E 1 R4 4 1 0x0 0", {"l1.load_sectors": 1}),
            ("ffffffff 0 STL.64 2 R1 R2 8 1 0xfffbd0 0", {"local.store_sectors": 8}),
        ):
            with self.subTest(line):
                self.check(trace(["0010 " + line, EXIT]), expected)

    def test_odd_warps(self):
        self.check(trace([], [LOAD, EXIT]), {"sm.instructions": 2})
        self.check(trace([EXIT], [BARRIER, LOAD, EXIT]), {"l1.load_sectors": 4})
        self.check(trace([EXIT]), {"sm.instructions": 1, "crossbar.requests": 0})

    def test_a_single_write(self):
        self.check("0x1000 WRITE 0\n", {"dram.write_requests": 1}, "dram.trace")
        self.check("W 0x1000\n", {"l2.write_requests": 1}, "list.txt")

    def test_ldgsts_as_one_line_or_two(self):
        shared = "0010 ffffffff 0 LDGSTS.E 2 R1 R4 4 1 0x0 4"
        source = "0010 ffffffff 0 LDGSTS.E 2 R1 R4 4 1 0x7f0000000000 4"
        for lines in ([source], [shared, source]):
            self.check(trace([*lines, EXIT]), {"l1.load_sectors": 4, "dram.read_bytes": 128})

    def test_more_inputs_than_open_files(self):
        def few_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

        paths = [self.write("k.traceg", GOOD)] * 50
        self.assertEqual(len(self.report(*paths, preexec_fn=few_files)["kernels"]), 50)


class Refused(ToolTest):
    def test_bad_files(self):
        packed = GOOD.encode()
        flipped = bytearray(gzip.compress(packed))
        flipped[-6] ^= 1
        for name, content, pattern in (
            ("empty", b"", "empty:1: .*empty"),
            ("binary", bytes(range(256)) * 8, "binary.*: "),
            ("cut.traceg", CUT_OFF, r"cut.traceg:\d+: "),
            ("corrupt.traceg", GOOD.replace("0x7f0000200000", "0xZZ"), r"corrupt.traceg:\d+: "),
            ("cut.gz", gzip.compress(packed)[:-9], "cut.gz.*: "),
            ("cut.xz", lzma.compress(packed)[:-20], "cut.xz.*: "),
            ("flipped.gz", bytes(flipped), "flipped.gz.*: "),
            ("sheet.csv", "op,address\nR,1.4E+14\n", "sheet.csv:2: .*1.4E"),
            ("bad.kernel", VECTOR_ADD.replace("b[g", "d[g"), r"bad.kernel:5:\d+: "),
        ):
            with self.subTest(name):
                self.assert_refused(pattern, self.write(name, content))
        self.assert_refused("missing: ", "missing")

    def test_a_missing_file_is_found_before_anything_runs(self):
        self.write("t/kernel-1.traceg", GOOD)
        self.write("t/kernelslist.g", "kernel-1.traceg\nkernel-2.traceg\n")
        self.assert_refused("kernelslist.g:2: .*kernel-2.traceg", "--json",
                            self.write("endless.kernel", ENDLESS), "t")

    def test_a_footprint_beyond_the_card_names_the_key(self):
        kernel = self.write("big.kernel", "adamem-kernel 1\nfloat a[1 << 33]\n"
                                          "launch k grid(1) block(1) { a[0] = 0 }\n")
        self.assert_refused(r"big.kernel:\d+.*dram\.capacity", kernel)
        pages = self.write("pages.txt", "".join(f"R {i << 21:#x}\n" for i in range(600)))
        self.assert_refused(r"pages.txt:513: .*dram\.capacity", "--set", "dram.capacity_mib=1024",
                            pages)
        far = self.write("k.traceg", trace([LOAD, STORE, EXIT]))
        self.assert_refused(r"k.traceg:\d+: .*dram\.capacity", "--set", "dram.capacity_mib=2", far)


class Partial(ToolTest):
    def setUp(self):
        super().setUp()
        self.good = self.write("good.traceg", GOOD)

    def test_an_error_keeps_the_finished_kernels(self):
        inputs = (self.good, self.write("cut.traceg", CUT_OFF))
        report = self.report(*inputs, status=1)
        self.assertTrue(report["partial"])
        self.assertIn("cut.traceg", report["error"])
        self.assertEqual(report["total"], self.report(self.good)["total"])
        text = self.run_tool("--html", "r.html", *inputs, status=1).stdout
        for page in (text, self.read("r.html")):
            self.assertRegex(page, "(?s)Partial.*only the 1 kernel that finished")

    def interrupt(self, *inputs, lag_s=0):
        # Enough kernels to fill the output's buffer, which shows that the run is under way.
        process = self.start("--json", *[self.good] * 4, *inputs)
        self.assertTrue(select.select([process.stdout], [], [], TIMEOUT_S)[0])
        time.sleep(lag_s)
        process.send_signal(signal.SIGINT)
        report = json.load(process.stdout)
        self.assertEqual(process.wait(TIMEOUT_S), 130)
        self.assertEqual((report["partial"], report["error"]), (True, "interrupted"))
        self.assertEqual({kernel["name"] for kernel in report["kernels"]}, {"good"})

    def test_ctrl_c_keeps_the_finished_kernels(self):
        self.interrupt(self.write("endless.kernel", ENDLESS))

    def test_ctrl_c_while_the_reader_of_the_report_lags(self):
        many = "adamem-kernel 1\nrepeat (1000000) { launch good grid(1) block(32) { return } }\n"
        self.interrupt(self.write("many.kernel", many), lag_s=0.2)

    def test_ctrl_c_while_standard_input_is_silent(self):
        for options in ((), ("--sweep", "l1.ways=2,4")):
            process = self.start(*options, "-", stdin=subprocess.PIPE)
            # More than a pipe holds, so the tool is reading by the time that this returns.
            process.stdin.write("R 0x1000\n" * 10000)
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(TIMEOUT_S), 130)

    def test_progress_shows_on_a_terminal(self):
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = self.start(self.write("endless.kernel", ENDLESS), stderr=its_end)
        os.close(its_end)
        shown = b""
        while b" faster" not in shown and select.select([terminal], [], [], TIMEOUT_S)[0]:
            shown += os.read(terminal, 4096)
        self.assertRegex(shown, rb"kernel 1, .*, \d+ % done, .* left; --estimate is faster")
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT_S), 128 + signal.SIGTERM)


class Output(ToolTest):
    def setUp(self):
        super().setUp()
        self.good = self.write("good.traceg", GOOD)

    def test_a_file_gets_what_standard_output_would(self):
        for name, options in (("r.txt", ()), ("r.json", ("--json",))):
            self.assertEqual(self.run_tool("-o", name, self.good).stdout, "")
            self.assertEqual(self.read(name), self.run_tool(*options, self.good).stdout)
        self.assertEqual(self.files(), ["good.traceg", "r.json", "r.txt"])

    def test_a_failure_leaves_the_older_file(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

        self.write("r", "older")
        for option in ("--output", "--html"):
            result = self.run_tool(option, "r", self.good, status=1, preexec_fn=small_disk)
            self.assertIn("cannot write r: File too large", result.stderr)
            self.run_tool(option, "r", "missing", status=1)
        self.assertEqual((self.read("r"), self.files()), ("older", ["good.traceg", "r"]))

    def test_a_bad_path_is_found_before_anything_runs(self):
        self.assert_refused("cannot write no/r", "--html", "no/r", self.write("e.kernel", ENDLESS))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            for options in ((), ("--json",), ("--print-config",), ("--sweep", "l1.ways=2,4")):
                result = self.run_tool(*options, self.good, status=1, stdout=full)
                self.assertRegex(result.stderr, "^adamem_run: error: cannot write.*No space.*\n$")

    def test_closed_standard_output_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for options in ({"stdout": writer},
                        {"stdout": subprocess.DEVNULL, "preexec_fn": lambda: os.close(1)}):
            self.assertIn("cannot write", self.run_tool(self.good, status=1, **options).stderr)


if __name__ == "__main__":
    unittest.main()

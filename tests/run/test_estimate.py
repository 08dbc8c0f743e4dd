"""--estimate against exact runs, on a GPU that is small enough for those to be quick."""

import random
import unittest

from support import ToolTest

SMALL = [word for setting in ("sm.count=8", "crossbar.groups=2", "l2.slices=3", "l2.sets=256",
                              "dram.controllers=1") for word in ("--set", setting)]


class Estimates(ToolTest):
    def check(self, *arguments, most_timed=0.5):
        exact = self.total(*SMALL, *arguments)
        total = self.total(*SMALL, "--estimate", *arguments)
        error = abs(total["time_ns"] / exact["time_ns"] - 1)
        self.assertLess(total["estimate"]["timed_share"], most_timed)
        self.assertLess(error, min(total["estimate"]["error"], 0.06))
        self.assertLess(total["estimate"]["error"], 0.15)
        self.assertEqual(total["counters"]["dispatch.blocks"], exact["counters"]["dispatch.blocks"])
        for level in ("shared", "l1", "l2"):
            requests = exact["levels"][level]["requests"]
            self.assertAlmostEqual(total["levels"][level]["requests"], requests,
                                   delta=0.06 * requests)
        return total

    def test_stores_that_slow_down_once_l2_is_full(self):
        kernel = self.kernel("""
            float a[1 << 23]
            launch k grid(1 << 15) block(256) { a[globalIdx.x] = 0 }""")
        total = self.check(kernel)
        self.assertEqual(total, self.total(*SMALL, "--estimate", "--threads", 2, kernel))
        self.assertRegex(self.run_tool(*SMALL, "--estimate", kernel).stdout,
                         r"\nTime +~[\d.]+ us.*\n(.*\n)*DRAM +~[\d,]+ ")

    def test_blocks_whose_work_grows(self):
        self.check(self.kernel("""
            const n = 8192
            float a[n][n / 2]
            launch k grid(n) block(64) {
                for (int i = threadIdx.x; i < blockIdx.x / 2; i += 64) use(a[blockIdx.x][i])
            }"""))

    def test_blocks_that_turn_from_rows_to_columns(self):
        self.check(self.kernel("""
            const n = 2048
            float a[n][n], b[n][n]
            launch k grid(n / 32, n / 8) block(32, 8) {
                int x = globalIdx.x, y = globalIdx.y
                if (4 * y < 3 * n) b[y][x] = a[y][x]
                else b[y][x] = a[x][y]
            }"""))

    def test_long_blocks_with_a_last_partial_wave(self):
        self.check(self.kernel("""
            launch k grid(48 + 2) block(256) {
                volatile shared float tile[256]
                float sum = 0
                for (int i = 0; i < 16000; i++) sum += tile[(threadIdx.x + i) % 256]
                use(sum)
            }"""))

    def test_many_like_launches(self):
        self.check(self.kernel("""
            float a[1 << 16], b[1 << 16]
            repeat (200) {
                launch forth grid(256) block(256) { b[globalIdx.x] = a[globalIdx.x] }
                launch back grid(256) block(256) { a[globalIdx.x] += b[globalIdx.x] }
            }"""))

    def test_a_trace_of_many_sms_that_starts_to_hit(self):
        draw = random.Random(0)
        rows = [f"{i % 8},{32 * i:#x}\n" for i in range(1000000)]
        rows += [f"{i % 8},{draw.randrange(0, 1 << 20, 32):#x}\n" for i in range(1000000)]
        self.check(self.write("a.csv", "sm,address\n" + "".join(rows)))

    def test_a_trace_keeps_its_own_times(self):
        rows = (f"{2 * i + 100000 * (i // 70000)},{64 * i:#x}\n" for i in range(1500000))
        self.check("--entry", "dram", self.write("a.csv", "time_ns,address\n" + "".join(rows)),
                   most_timed=0.7)


if __name__ == "__main__":
    unittest.main()

"""Each finding, on a kernel that following its advice makes faster. `fixed=1` follows it."""

import unittest

from support import SOURCE, ToolTest, trace

EXAMPLES = SOURCE / "examples/kernels"


class Advice(ToolTest):
    def assert_helps(self, kind, bad, good):
        """Returns the finding."""
        before, after = self.total(*bad), self.total(*good)
        costs = [finding["cost_ns"] for finding in before["findings"]]
        self.assertEqual(costs, sorted(costs, reverse=True))
        found = [finding for finding in before["findings"] if finding["kind"] == kind]
        self.assertTrue(found, before["findings"])
        self.assertNotIn(kind, [finding["kind"] for finding in after["findings"]])
        self.assertLess(after["time_ns"], 0.9 * before["time_ns"])
        self.assertLess(found[0]["cost_ns"], before["time_ns"])
        return found[0]

    def assert_fixed(self, kind, text, *options):
        kernel = self.kernel("param fixed = 0" + text)
        return self.assert_helps(kind, (*options, kernel), (*options, "-Dfixed=1", kernel))

    def test_uncoalesced(self):
        finding = self.assert_fixed("uncoalesced", """
            float a[512][512], b[512][512]
            launch k grid(16, 64) block(32, 8) {
                int x = globalIdx.x, y = globalIdx.y
                b[fixed ? y : x][fixed ? x : y] = a[y][x]
            }""")
        self.assertEqual([finding[key] for key in ("line", "op", "array")], [6, "store", "b"])
        self.assertIn("between L1 and L2, and none of them come from DRAM", finding["cause"])

    def test_bank_conflicts(self):
        finding = self.assert_fixed("bank_conflicts", """
            float out[65536]
            launch k grid(256) block(256) {
                volatile shared float tile[32][32 + fixed]
                float sum = 0
                for (int i = 0; i < 8; i++) sum += tile[laneId][i]
                out[globalIdx.x] = sum
            }""")
        self.assertEqual((finding["array"], finding["cause"][:6]), ("tile", "32-way"))

    def test_local_memory(self):
        self.assert_fixed("local_memory", """
            float out[65536]
            launch k grid(256) block(256) {
                local float spill[16]
                float v = 1
                for (int i = 0; i < 16 * (1 - fixed); i++) spill[i] = v
                out[globalIdx.x] = v
            }""")

    def test_narrow_access(self):
        self.assert_fixed("narrow_access", """
            const n = 2 << 20
            char a[n], b[n]
            launch k grid(n / 256 / (fixed ? 16 : 1)) block(256) {
                int i = globalIdx.x
                if (fixed) store.int4(b[16 * i], load.int4(a[16 * i]))
                else b[i] = a[i]
            }""")

    def test_idle_sms(self):
        finding = self.assert_fixed("idle_sms", """
            const n = 1 << 18, blocks = fixed ? 512 : 8
            float a[n], b[n]
            launch k grid(blocks) block(256) {
                for (int i = globalIdx.x; i < n; i += 256 * blocks) b[i] = a[i]
            }""")
        self.assertIn("120 of 128 SMs are idle", finding["cause"])

    def test_partial_wave(self):
        finding = self.assert_fixed("partial_wave", """
            const blocks = fixed ? 128 : 130
            float out[blocks * 128]
            launch k grid(blocks) block(128) {
                for (int i = 0; i < 100 * 130 / blocks; i++) cost(fma, 60)
                out[globalIdx.x] = 0
            }""")
        self.assertIn("only 2 of 128 blocks", finding["cause"])

    def test_low_occupancy(self):
        self.assert_fixed("low_occupancy", """
            float a[1 << 18], b[1 << 18]
            launch k grid(4096) block(64) shared_bytes(fixed ? 0 : 60000) {
                b[globalIdx.x] = a[globalIdx.x]
            }""")

    def test_tiny_blocks(self):
        self.assert_fixed("tiny_blocks", """
            const n = 1 << 19, threads = fixed ? 256 : 32
            float a[n]
            launch k grid(n / threads) block(threads) { a[globalIdx.x] = 0 }""")

    def test_hot_address(self):
        self.assert_fixed("hot_address", """
            float total[64][32]
            launch k grid(64) block(256) {
                atomicAdd(&total[fixed ? blockIdx.x : 0][0], 1.0)
            }""")

    def test_many_launches(self):
        self.assert_fixed("many_launches", """
            float a[8][256]
            repeat (fixed ? 1 : 8) {
                launch k grid(fixed ? 8 : 1) block(256) { a[blockIdx.x][threadIdx.x] = 0 }
            }""")

    def test_register_conflicts(self):
        def arithmetic(registers):
            lines = [f"{16 * i:04x} ffffffff 1 R{40 + i % 16} FFMA 3 {registers(i % 4)} 0"
                     for i in range(3000)]
            return trace(*[[*lines, "fff0 ffffffff 0 EXIT 0 0"]] * 4, nregs=64)

        same_bank = arithmetic(lambda i: f"R{6 * i} R{6 * i + 2} R{6 * i + 4}")
        both_banks = arithmetic(lambda i: f"R30 R{2 * i} R{2 * i + 1}")
        self.assert_helps("register_conflicts", [self.write("a.traceg", same_bank)],
                          [self.write("b.traceg", both_banks)])

    def strided(self, stride, *options):
        text = "".join(f"R {i % 1024 * stride:#x}\n" for i in range(4096))
        return (*options, self.write(f"{stride}.txt", text))

    def test_hot_slice(self):
        options = ("--entry", "l2", "--set", "l2.slice_hash=bits", "--set", "l2.slices=32",
                   "--set", "dram.controllers=8")
        self.assert_helps("hot_slice", self.spread(4096, *options), self.spread(4224, *options))

    def spread(self, stride, *options):
        rows = "".join(f"{i % 128},{i % 2047 * stride:#x}\n" for i in range(65536))
        return (*options, self.write(f"{stride}.csv", "sm,address\n" + rows))

    def test_hot_channel(self):
        options = ("--entry", "dram", "--access-bytes", "64")
        self.assert_helps("hot_channel", self.strided(0, *options), self.strided(128, *options))

    def test_hot_bank(self):
        options = ("--entry", "dram", "--set", "dram.bank_hash=bits", "--set", "dram.controllers=1",
                   "--set", "l2.slices=1", "--set", "dram.channels=1")
        self.assert_helps("hot_bank", self.strided(1 << 16, *options),
                          self.strided((1 << 16) + 1024, *options))

    def test_entry_queue(self):
        stream = self.strided(64, "--entry", "dram", "--access-bytes", "64")
        self.assert_helps("entry_queue", ("--set", "host.dram_entries=4", *stream), stream)


class GoodKernels(ToolTest):
    def assert_no_findings(self, *arguments):
        self.assertEqual(self.total(*arguments)["findings"], [])
        self.assertNotRegex(self.run_tool(*arguments).stdout, "wastes|-way conflict|scattered")

    def test_examples(self):
        for name in ("vadd", "copy", "transpose_tiled"):
            with self.subTest(name):
                self.assert_no_findings(EXAMPLES / f"{name}.kernel")

    def test_a_broadcast_wastes_nothing(self):
        self.assert_no_findings(self.kernel("""
            float scale[1], a[1 << 19]
            launch k grid(2048) block(256) { a[globalIdx.x] *= scale[0] }"""))

    def test_bytes_that_the_next_load_takes_from_l1_are_not_wasted(self):
        self.assert_no_findings(self.kernel("""
            float pairs[1 << 20], sums[1 << 19]
            launch k grid(2048) block(256) {
                sums[globalIdx.x] = pairs[2 * globalIdx.x] + pairs[2 * globalIdx.x + 1]
            }"""))


class Limits(ToolTest):
    def test_bank_conflicts_are_the_limit_and_not_l1(self):
        limit = self.total(self.kernel("""
            launch k grid(256) block(256) {
                volatile shared float tile[32][32]
                for (int i = 0; i < 16; i++) use(tile[laneId][i])
            }"""))["limit"]
        self.assertEqual((limit["name"], limit["level"]), ("shared.banks", "shared"))
        self.assertIn("bank conflicts", limit["text"])

    def test_one_busy_channel_is_not_averaged_with_its_twin(self):
        limit = self.total("--format", "ramulator", "--set", "dram.latency_ns=10",
                           self.write("same.txt", "0x1000 R\n" * 4000))["limit"]
        self.assertEqual(limit["name"], "dram.bus")
        self.assertGreater(limit["busiest_share"], 0.98)

    def test_no_interval_exceeds_a_peak(self):
        report = self.report("--interval", "20ns", "--full", EXAMPLES / "transpose_tiled.kernel")
        peak_gb_per_s = 36 * 64 * 2.6
        self.assertLess(max(row["levels"]["l2"]["read_bytes"] for row in report["intervals"]),
                        20 * peak_gb_per_s)
        self.assertLess(max(row["levels"]["dram"]["bytes"] for row in report["intervals"]),
                        20 * 1008 * 1.05)

    def test_local_memory_has_a_row(self):
        total = self.total(self.kernel("""
            float a[32]
            launch k grid(1) block(32) { local float spill[4]; a[threadIdx.x] = spill[0] }"""))
        self.assertEqual([(row["name"], row["space"]) for row in total["arrays"]],
                         [("(local)", "local"), ("a", "global")])

    def test_write_backs_are_the_cost_of_the_line_that_stores(self):
        total = self.total("--set", "l2.sets=8", self.kernel("""
            float a[1 << 20]
            launch k grid(4096) block(256) { a[globalIdx.x] = 0 }"""))
        self.assertGreater(total["sites"][0]["cost_ns"], 0.5 * total["time_ns"])


if __name__ == "__main__":
    unittest.main()

"""What the report tells its reader."""

import re
import unittest

from support import EXIT, LOAD, STORE, TRANSPOSE, VECTOR_ADD, ToolTest, trace

CHASE = [f"{16 * i:04x} 00000001 1 R4 LDG.E.64 1 R4 8 2 {0x7f0000000000 + 4096 * i:#x}"
         for i in range(64)]
NO_OVERHEAD = ("--set", "gpu.launch_overhead_ns=0")


class Text(ToolTest):
    def assert_fits_a_screen(self, text):
        lines = text.splitlines()
        self.assertLessEqual(len(lines), 45, text)
        self.assertLessEqual(max(map(len, lines)), 100, text)

    def test_answers_the_questions_with_the_figures_of_the_json(self):
        kernel = self.write("vadd.kernel", VECTOR_ADD)
        text, total = self.run_tool(kernel).stdout, self.report(kernel)["total"]
        self.assert_fits_a_screen(text)
        self.assertIn(f"{total['time_ns'] / 1000:.2f} us, or {total['cycles']:,} SM cycles", text)
        self.assertRegex(text, r"\nLimit +launch overhead")
        self.assertRegex(text, r"\nLatency +p50 [\d.]+ ns, p90 .* over 256 loads")
        self.assertRegex(text, r"\nStalls +[\d.]+ % of warp time long_scoreboard")
        self.assertRegex(text, r"\nL1 +384 +32.00 KiB +16.00 KiB +[\d.]+ GB/s +[\d.]+ % +0.0 %")
        dram = total["levels"]["dram"]
        self.assertRegex(text, rf"\nDRAM .* {dram['gb_per_s']:.1f} GB/s +"
                               rf"{100 * dram['peak_share']:.1f} %")

    def test_share_of_peak_is_that_of_the_data_sheet(self):
        total = self.report("--set", "dram.data_rate_gbps=21", "-D", "n=262144",
                            self.write("vadd.kernel", VECTOR_ADD))["total"]
        dram = total["levels"]["dram"]
        self.assertAlmostEqual(dram["peak_share"], dram["gb_per_s"] / 1008, delta=0.001)

    def test_points_out_wasted_sectors_and_conflicts(self):
        kernel = self.write("t.kernel", TRANSPOSE)
        text = self.run_tool(kernel).stdout
        self.assertRegex(text, r"\nline 8 +store out .* 32.0 sectors .* wastes 88 % in L2")
        self.assertRegex(text, r"\nline 8 +load tile .* 32.0 wavefronts +32-way conflict")
        self.assertRegex(text, r"\nin +[\d.]+ ns +128 +4.0 sectors +16.00 KiB +16.00 KiB\n")
        self.assertNotIn("-way conflict", self.run_tool("-D", "pad=1", kernel).stdout)

    def test_a_trace_is_split_by_pc(self):
        text = self.run_tool(self.write("k.traceg", trace([LOAD, STORE, EXIT]))).stdout
        self.assertRegex(text, r"\npc 0010 +LDG.E +[\d.]+ ns +1 +4.0 sectors.*\npc 0020 +STG.E ")

    def test_many_kernels_fit_a_screen(self):
        launches = "".join(
            f"launch {'long_name_' * 12}{i} grid(1) block(32) {{ a{i}[threadIdx.x * 8] = 0 }}\n"
            for i in range(60))
        arrays = "".join(f"float a{i}[256]\n" for i in range(60))
        kernel = self.write("many.kernel", f"adamem-kernel 1\n{arrays}{launches}")
        text = self.run_tool(kernel).stdout
        self.assert_fits_a_screen(text)
        self.assertIn("60 kernels", text)
        self.assertIn("and 55 smaller", text)
        self.assertIn("long_name_" * 12 + "59", self.run_tool("--full", kernel).stdout)
        self.assertEqual(self.run_tool("--each", kernel).stdout.count("\nTime "), 61)

    def test_full_gives_nsight_names(self):
        text = self.run_tool("--full", self.write("vadd.kernel", VECTOR_ADD)).stdout
        self.assertRegex(text, r"\nl1.load_sectors +1,024 +sectors +"
                               r"l1tex__t_sectors_pipe_lsu_mem_global_op_ld\n")

    def test_says_what_a_reader_assumed(self):
        lanes = " ".join(f"{0x7f0000000000 + 4 * lane:#018x}" for lane in range(32))
        log = self.write("log.txt", 4 * (
            f"MEMTRACE: CTX 0x1 - grid_launch_id 0 - CTA 0,0,0 - warp 0 - LDG.E - {lanes}\n"))
        assumed = self.report("--loads-in-flight", "3", log)["inputs"][0]["assumptions"]
        self.assertIn("3", assumed)
        text = self.run_tool("--loads-in-flight", "3", log).stdout
        self.assertIn(assumed, " ".join(text.split()))

    def test_names_stay_text(self):
        name = 'a"b\\c\x1b[2J\udcff<é>'
        path = self.write("k.traceg", trace([EXIT], name=name))
        self.assertEqual(self.report(path)["kernels"][0]["name"], name.replace("\udcff", "\ufffd"))
        self.assertIn('a"b\\c?[2J\ufffd<é>', self.run_tool(path).stdout)


class Limit(ToolTest):
    def limit(self, *arguments):
        return self.report(*NO_OVERHEAD, *arguments)["total"]["limit"]

    def test_a_stream_is_held_by_the_dram_bus(self):
        limit = self.limit("-D", "n=524288", self.write("vadd.kernel", VECTOR_ADD))
        self.assertEqual((limit["name"], limit["assumption"]), ("dram.bus", None))

    def test_a_chase_is_held_by_latency(self):
        path = self.write("k.traceg", trace(CHASE))
        self.assertEqual(self.limit(path)["name"], "latency")
        self.assertAlmostEqual(self.report(path)["total"]["latency_ns"]["p50"], 250, delta=25)

    def test_one_hot_bank_is_uneven_and_rests_on_an_assumption(self):
        path = self.write("rows.txt", "".join(f"R {i << 16:#x}\n" for i in range(1, 400)))
        one_bank = ("--entry", "dram", "--set", "dram.bank_hash=bits",
                    "--set", "dram.controllers=1", "--set", "l2.slices=1", path)
        limit = self.limit(*one_bank)
        self.assertRegex(limit["name"], "^dram.bank")
        self.assertIn("uneven", limit["text"])
        text = " ".join(self.run_tool(*one_bank).stdout.split())
        self.assertIn("assumed mechanism: " + limit["assumption"], text)


class Breakdowns(ToolTest):
    def setUp(self):
        super().setUp()
        self.vadd = self.write("vadd.kernel", VECTOR_ADD)

    def test_units_add_up_for_each_kernel(self):
        report = self.report("--per", "sm,slice", "--per", "controller,bank", *[self.vadd] * 2)
        for part in (*report["kernels"], report["total"]):
            for kind, count in (("sm", 128), ("slice", 36), ("controller", 12), ("bank", 384)):
                self.assertTrue(part["per"][kind])
                for name, values in part["per"][kind].items():
                    self.assertEqual((len(values), sum(values)), (count, part["counters"][name]))

    def test_units_as_text(self):
        lines = self.run_tool("--per", "slice", self.vadd).stdout.splitlines()
        heading, *rows = (line.split() for line in lines[-37:])
        column = heading.index("l2.read_sectors")
        self.assertEqual(sum(int(row[column]) for row in rows), 1024)

    def test_intervals_tile_the_run(self):
        report = self.report("--interval", "0.25us", self.vadd, self.vadd)
        rows = report["intervals"]
        self.assertEqual([row["start_ns"] for row in rows], [250.0 * i for i in range(len(rows))])
        self.assertAlmostEqual(rows[-1]["end_ns"], report["total"]["time_ns"], delta=2)
        for name, value in report["total"]["counters"].items():
            self.assertEqual(sum(row["counters"][name] for row in rows), value, name)
        text = self.run_tool("--interval", "250ns", self.vadd, self.vadd).stdout
        self.assertEqual(len(re.findall(r"\n +[\d.]+ ns .*GB/s", text)), len(rows))

    def test_watching_changes_no_result(self):
        watched = self.report("--interval", "7ns", "--follow", "9", "--html", "r.html", self.vadd)
        self.assertEqual(watched["total"], self.report(self.vadd)["total"])


class Follow(ToolTest):
    def test_a_cold_load_goes_to_dram_and_back(self):
        path = self.write("k.traceg", trace([LOAD, STORE, EXIT]))
        steps = self.report("--follow", "1", path)["journey"]["steps"]
        stations = [step["station"] for step in steps]
        self.assertEqual((stations[0], stations[-1]), ("issue", "return"))
        self.assertEqual((stations.count("activate"), stations.count("read")), (1, 4))
        self.assertEqual(steps[-1]["served_by"], "DRAM")
        times = [step["time_ns"] for step in steps]
        self.assertEqual(times, sorted(times))
        text = self.run_tool("--follow", "pc=0010", path).stdout
        self.assertIn("LDG.E (pc 0x10)", text)
        self.assertRegex(text, rf"{times[-1] - times[0]:.1f} ns +return +SM 0, served by DRAM\n$")

    def test_chooses_by_place(self):
        kernel = self.write("t.kernel", TRANSPOSE)
        journey = self.report("--follow", "kernel=2,block=3,warp=5,line=8", kernel,
                              kernel)["journey"]
        self.assertEqual([journey[key] for key in ("kernel", "block", "warp", "line")],
                         [2, 3, 5, 8])
        self.assertIn(32, [step.get("wavefronts") for step in journey["steps"]])

    def test_follows_an_access_of_a_stream(self):
        path = self.write("a.txt", "R 0x1000\nR 0x2000\nR 0x1000\n")
        served = [self.report("--in-flight", "1", "--follow", number, path)["journey"]["steps"][-1]
                  for number in (2, 3)]
        self.assertEqual([step["served_by"] for step in served], ["DRAM", "L1"])

    def test_no_match_is_an_error_after_the_report(self):
        result = self.run_tool("--follow", "line=99", self.write("t.kernel", TRANSPOSE), status=1)
        self.assertIn("--follow", result.stderr)
        self.assertIn("transpose", result.stdout)


if __name__ == "__main__":
    unittest.main()

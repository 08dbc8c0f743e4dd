"""The names, options and exit statuses that users' scripts rely on."""

import json
import re
import unittest

import counter_reference
from support import EXIT, LOAD, PLUGIN, SOURCE, TOOL, VECTOR_ADD, ToolTest, trace

COUNTERS = """sm.instructions l1.load_requests l1.load_sectors l1.store_requests l1.store_sectors
l1.load_sector_hits l1.tag_wavefronts shared.wavefronts tlb.hits tlb.misses l2.read_requests
l2.read_sectors l2.write_requests l2.write_sectors l2.read_sector_hits dram.read_bytes
dram.write_bytes dram.activates dram.refreshes""".split()


class Contract(ToolTest):
    def setUp(self):
        super().setUp()
        self.kernel = self.write("vadd.kernel", VECTOR_ADD)

    def test_json_has_the_promised_shape(self):
        result = self.run_tool("--json", self.kernel)
        report = json.loads(result.stdout)
        self.assertEqual(result.stderr, "")
        self.assertEqual((report["schema"], report["config"], report["overrides"],
                          report["warnings"], report["partial"]), (1, "rtx4090", {}, [], False))
        self.assertEqual(self.run_tool("--version").stdout, f"adamem_run {report['version']}\n")
        [kernel] = report["kernels"]
        self.assertEqual(kernel["name"], "vadd")
        for part in (kernel, report["total"]):
            self.assertIsInstance(part["time_ns"], float)
            self.assertIsInstance(part["cycles"], int)
            self.assertLessEqual(set(COUNTERS), set(part["counters"]))
            self.assertEqual(part["counters"]["l1.load_sectors"], 2 * 4096 * 4 // 32)
            self.assertEqual(part["counters"]["dram.read_bytes"], 2 * 4096 * 4)
            self.assertEqual(part["counters"]["dram.write_bytes"], 0)

    def test_inputs_run_in_order_on_a_warm_l2_and_add_up(self):
        other = self.write("other.traceg", trace([LOAD, EXIT], name="other"))
        report = self.report(self.kernel, other, self.kernel)
        kernels, total = report["kernels"], report["total"]
        self.assertEqual([(k["name"], k["input"]) for k in kernels],
                         [("vadd", 0), ("other", 1), ("vadd", 2)])
        self.assertEqual([k["counters"]["dram.read_bytes"] for k in kernels], [32768, 128, 0])
        self.assertAlmostEqual(total["time_ns"], sum(k["time_ns"] for k in kernels), places=6)
        self.assertEqual(total["cycles"], sum(k["cycles"] for k in kernels))
        for name, value in total["counters"].items():
            self.assertEqual(value, sum(k["counters"][name] for k in kernels), name)

    def test_standard_input_equals_the_file(self):
        self.assertEqual(self.report("-", stdin=VECTOR_ADD)["total"],
                         self.report(self.kernel)["total"])

    def test_two_runs_are_identical(self):
        self.assertEqual(self.run_tool("--json", self.kernel).stdout,
                         self.run_tool("--json", self.kernel).stdout)

    def test_overrides_apply_and_are_listed(self):
        report = self.report("--set", "sm.clock_mhz=1000", self.kernel, "--set=l1.ways=8")
        self.assertEqual(report["overrides"], {"sm.clock_mhz": "1000", "l1.ways": "8"})
        self.assertAlmostEqual(report["total"]["cycles"], report["total"]["time_ns"], delta=1)

    def test_presets_differ(self):
        names = ["rtx4090", "l40", "l40s"]
        reports = [self.report("--config", name, self.kernel) for name in names]
        self.assertEqual([report["config"] for report in reports], names)
        self.assertEqual(len({report["total"]["time_ns"] for report in reports}), 3)

    def test_printed_configuration_loads_again(self):
        options = ("--config", "l40", "--set", "dram.data_rate_gbps=12")
        printed = self.run_tool(*options, "--print-config").stdout
        self.write("saved.yaml", printed)
        self.assertEqual(self.report("--config", "saved.yaml", self.kernel)["total"],
                         self.report(*options, self.kernel)["total"])

    def test_parameters(self):
        self.assertEqual(self.counters("-D", "n=512", self.kernel)["l1.store_sectors"], 64)
        self.assert_refused("no input has a parameter 'm'", "--param", "m=1", self.kernel)
        self.assert_refused("--set", "-D", "l1.ways=8", self.kernel)

    def test_host_copies_fill_l2_only_on_request(self):
        self.write("t/kernel-1.traceg", trace([LOAD, EXIT]))
        self.write("t/kernelslist.g", "MemcpyHtoD,0x7f0000000000,4096\nkernel-1.traceg\n")
        for options, fills, words in (((), False, "do not fill L2"),
                                      (("--copies-fill-l2",), True, "copies fill L2")):
            report = self.report(*options, "t")
            self.assertEqual(report["copies_fill_l2"], fills)
            self.assertEqual(report["total"]["counters"]["dram.read_bytes"], 0 if fills else 128)
            self.assertIn(words, self.run_tool(*options, "t").stdout)

    def test_kernels_are_picked_by_number_and_name(self):
        for number, name in enumerate(("warm", "gemm_a", "gemm_b"), 1):
            self.write(f"t/kernel-{number}.traceg", trace([EXIT], name=name, kernel_id=number))
        self.write("t/kernelslist.g", "kernel-1.traceg\nkernel-2.traceg\nkernel-3.traceg\n")
        for choice, names in (("1,3", ["warm", "gemm_b"]), ("gemm*", ["gemm_a", "gemm_b"])):
            kernels = self.report("--kernels", choice, "t")["kernels"]
            self.assertEqual([kernel["name"] for kernel in kernels], names)
        self.assert_refused("matches no kernel", "--kernels", "nothing", "t")

    def test_options_for_traces_without_warps(self):
        name = self.write("a.txt", "".join(f"R {4096 * i}\n" for i in range(1, 9)))
        decimal = ("--format", "addresses", "--radix", "10", name)
        self.assertEqual(self.counters("--access-bytes", "64", *decimal)["l1.load_sectors"], 16)
        for entry, counts in (("l1", (8, 8, 8)), ("l2", (0, 8, 8)), ("dram", (0, 0, 8))):
            counters = self.counters("--entry", entry, *decimal)
            self.assertEqual((counters["l1.load_requests"], counters["l2.read_requests"],
                              counters["dram.read_requests"]), counts)
        serial, parallel = (self.report("--in-flight", count, *decimal)["total"]["time_ns"]
                            for count in (1, 8))
        self.assertGreater(serial, 2 * parallel)
        arrays = self.report("--array", "low=0x1000:8K", *decimal)["total"]["arrays"]
        self.assertEqual([(array["name"], array["requests"]) for array in arrays], [("low", 2)])

    def test_plugin_adds_a_policy(self):
        twice = (self.kernel, self.kernel)
        choice = ("--set", "l2.policy=forgetful")
        self.assertEqual(self.counters("--plugin", PLUGIN, *twice)["dram.read_bytes"], 32768)
        self.assertEqual(self.counters(*choice, "--plugin", PLUGIN, *twice)["dram.read_bytes"],
                         65536)
        self.assert_refused("forgetful", *choice, self.kernel)
        self.assert_refused("cannot load the plugin", "--plugin", self.kernel, self.kernel)

    def test_bad_configuration_is_status_1(self):
        self.assert_refused("l1.wayz", "--set", "l1.wayz=8", self.kernel)
        self.assert_refused("l1.ways", "--set", "l1.ways=0", "--print-config")
        self.assert_refused("rtx9090", "--config", "rtx9090", self.kernel)
        self.write("bad.yaml", "extend: rtx4090\nl1:\n  wayz: 8\n")
        self.assert_refused("bad.yaml:3", "--config", "bad.yaml", self.kernel)

    def test_bad_usage_is_status_2(self):
        self.assert_refused("no input", status=2)
        self.assert_refused("needs a value", self.kernel, "--config", status=2)
        for options in ("--nonsense", "-Z", "--json=1", "--set l1.ways", "--format nonsense",
                        "-D n", "--entry l3", "--radix 8", "--in-flight 0", "--jobs -1",
                        "--access-bytes 4x", "--array a=1", "--array a=1:0", "--per warp",
                        "--interval 5", "--interval nanus", "--follow lane=1", "--follow 0",
                        "--shard 1/2", "--sweep n=1 --shard 0/2", "--sweep n=1 --shard 3/2",
                        "--sweep n=1 --html x", "--sweep n=2..1", "--sweep n=1,,2",
                        "--sweep n=1 --sweep n=2", "--sweep n=0..99999999999", "- -",
                        "-o vadd.kernel", "--html x -o x"):
            with self.subTest(options):
                self.assert_refused("--help", *options.split(), self.kernel, status=2)
        self.assertEqual(self.read(self.kernel), VECTOR_ADD)


class Manual(ToolTest):
    def test_every_option_is_documented(self):
        options = re.findall(r"^  (?:-., )?--([a-z0-9-]+)", self.run_tool("--help").stdout, re.M)
        self.assertIn("print-config", options)
        pages = {}
        for name in ("docs/adamem_run.md", "tools/run/adamem_run.1.scd"):
            pages[name] = (SOURCE / name).read_text()
        for name, page in pages.items():
            self.assertEqual([o for o in options if "--" + o not in page], [], name)

    def test_counter_reference_is_current(self):
        manual = (SOURCE / "docs/adamem_run.md").read_text()
        self.assertEqual(manual, counter_reference.updated(TOOL, manual),
                         "run tests/run/counter_reference.py")

    def test_keys_are_listed_with_their_values(self):
        self.assertRegex(self.run_tool("--list-keys", "--set", "l1.ways=8").stdout,
                         r"\nl1\.ways +8 ")


if __name__ == "__main__":
    unittest.main()

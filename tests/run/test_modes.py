"""--threads and --untimed, and --estimate on work that is too short to sample."""

import unittest

from support import EXIT, LOAD, SOURCE, STORE, VECTOR_ADD, ToolTest, trace

EXAMPLES = SOURCE / "examples/kernels"


class Threads(ToolTest):
    def assert_same_bytes(self, *arguments):
        reports = {self.run_tool("--json", "--per", "sm,bank", "--threads", count,
                                 *arguments).stdout for count in (1, 2, 5)}
        self.assertEqual(len(reports), 1)

    def test_descriptions(self):
        self.assert_same_bytes("-Dn=128", EXAMPLES / "matmul.kernel")
        self.assert_same_bytes("-Dn=131072", EXAMPLES / "gather.kernel")

    def test_a_trace(self):
        block = trace(*[[LOAD, STORE] * 20 + [EXIT]] * 4, grid_dim="(300,1,1)")
        header, body = block.split("#BEGIN_TB")
        blocks = ("#BEGIN_TB" + body.replace("= 0,0,0", f"= {i},0,0")
                  .replace("0x7f0000000", f"0x7f{i:07x}") for i in range(300))
        self.assert_same_bytes(self.write("k.traceg", header + "".join(blocks)))

    def test_the_first_mistake_is_the_same(self):
        kernel = self.kernel("""
            float a[1 << 16]
            launch k grid(1024) block(256) {
                for (int i = 0; i < 40; i++) a[globalIdx.x % 65536 + (i == 39 ? 40000 : 0)] = 0
            }""")
        errors = {self.run_tool("--threads", count, kernel, status=1).stderr for count in (1, 2, 5)}
        self.assertEqual(len(errors), 1, errors)


class Untimed(ToolTest):
    def test_counts_are_those_of_a_timed_run(self):
        kernel = self.write("vadd.kernel", VECTOR_ADD)
        timed, untimed = self.total(kernel, kernel), self.total("--untimed", kernel, kernel)
        self.assertEqual([untimed[key] for key in ("time_ns", "cycles", "limit")], [None] * 3)
        for level in ("l1", "l2", "dram"):
            self.assertEqual(untimed["levels"][level]["bytes"], timed["levels"][level]["bytes"])
        self.assertEqual(untimed["levels"]["l2"]["hit_rate"], 0.5)
        self.assertRegex(self.run_tool("--untimed", kernel).stdout, "Time +not simulated")

    def test_an_upload_writes_back_what_it_evicts(self):
        kernel = self.kernel("""
            float a[16384], b[1 << 20]
            launch dirty grid(64) block(256) { a[globalIdx.x] = 1 }
            upload(b)
            launch later grid(64) block(256) { use(a[globalIdx.x]) }""")
        for mode in ((), ("--untimed",)):
            counters = self.counters(*mode, "--set", "l2.sets=8", "--copies-fill-l2", kernel)
            self.assertEqual(counters["dram.write_bytes"], 65536)


class ShortEstimates(ToolTest):
    def test_short_work_is_simulated_exactly(self):
        inputs = (self.write("vadd.kernel", VECTOR_ADD), self.write("a.txt", "R 0x1000\n" * 1000))
        report = self.report("--estimate", *inputs)
        for part in (*report["kernels"], report["total"]):
            self.assertEqual(part.pop("estimate"), {"error": 0, "timed_share": 1})
        self.assertEqual(report, self.report(*inputs))
        self.assertNotIn("~", self.run_tool("--estimate", *inputs).stdout)


if __name__ == "__main__":
    unittest.main()

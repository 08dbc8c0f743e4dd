"""The example prefetchers and DRAM scheduler, and a trace that starts at the controllers."""

import random
import unittest

from support import BUILD, SOURCE, ToolTest

WALK = SOURCE / "examples/plugin/walk.kernel"
PEAK_BYTES_PER_NS = 984


class Plugins(ToolTest):
    def total(self, plugin, *arguments):
        return self.report("--plugin", BUILD / f"examples/{plugin}.so", *arguments)["total"]

    def test_both_prefetchers_speed_up_a_walk_through_neighbouring_lines(self):
        plain = self.total("prefetch", WALK)
        for choice in ["l1.prefetcher=next-line", "l1.prefetcher=stride",
                       "l2.prefetcher=next-line"]:
            with self.subTest(choice):
                total = self.total("prefetch", "--set", choice, WALK)
                issued, useful, late = (total["counters"][f"{choice[:2]}.prefetch_{kind}sectors"]
                                        for kind in ["", "useful_", "late_"])
                self.assertLess(total["time_ns"], 0.7 * plain["time_ns"])
                self.assertTrue(issued >= useful > 0.8 * issued and useful >= late)
                self.assertEqual(total["counters"]["dram.read_bytes"],
                                 plain["counters"]["dram.read_bytes"] + 32 * (issued - useful))

    def test_only_the_stride_prefetcher_follows_a_stride(self):
        useful = {name: self.total("prefetch", "--set", f"l1.prefetcher={name}", "-D", "step=3",
                                   WALK)["counters"]["l1.prefetch_useful_sectors"]
                  for name in ["next-line", "stride"]}
        self.assertEqual(useful, {"next-line": 0, "stride": 4 * (1024 - 3)})

    def test_the_scheduler_opens_fewer_rows_than_first_come_first_served(self):
        sectors = random.Random(0).sample(range(1 << 14), 8000)
        lines = (f"R,{32 * at:#x},32\n" for at in sectors)
        trace = self.write("random.csv", "op,address,size\n" + "".join(lines))
        activates = {name: self.total("scheduler", "--set", f"dram.scheduler={name}",
                                      "--entry", "dram", trace)["counters"]["dram.activates"]
                     for name in ["fcfs", "busiest-row"]}
        self.assertLess(activates["busiest-row"], activates["fcfs"] / 2)

    def test_a_sequential_trace_at_the_controllers_reaches_the_bandwidth(self):
        for size in [32, 64, 128]:
            with self.subTest(size):
                lines = (f"R,{at:#x},{size}\n" for at in range(0, 4 << 20, size))
                trace = self.write("stream.csv", "op,address,size\n" + "".join(lines))
                total = self.report("--entry", "dram", trace)["total"]
                self.assertGreater((4 << 20) / total["time_ns"], 0.9 * PEAK_BYTES_PER_NS)


if __name__ == "__main__":
    unittest.main()

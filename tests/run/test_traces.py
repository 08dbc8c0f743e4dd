"""Every real trace under $ADAMEM_SHARED, against the counts that come with it."""

import os
import pathlib
import sys
import unittest

from support import ToolTest

TRACES = pathlib.Path(os.environ.get("ADAMEM_SHARED", "")) / "traces"
COUNTED = ("sm.instructions", "l1.load_requests", "l1.load_sectors", "l1.store_requests",
           "l1.store_sectors")
SKIPPED = 77


def published_counts(folder):
    for line in (TRACES / "README.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        if cells[1:2] == [folder]:
            return [int(cell.split()[0]) for cell in cells[3:8]], "a file" in cells[3]
    raise KeyError(folder)


class RealTraces(ToolTest):
    def test_accel_sim_folders_give_their_counts(self):
        folders = sorted(TRACES.glob("as-*"))
        self.assertTrue(folders)
        for folder in folders:
            with self.subTest(folder.name):
                counts, of_each_kernel = published_counts(folder.name)
                report = self.report(folder)
                for part in report["kernels"] if of_each_kernel else [report["total"]]:
                    self.assertEqual([part["counters"][name] for name in COUNTED], counts)

    def test_raw_and_grouped_agree(self):
        raw, grouped = (self.counters(path) for path in
                        sorted(TRACES.glob("as-sm75-vecaddsub-xz/kernel-1-*")))
        self.assertEqual(raw, grouped)

    def test_every_other_file_runs(self):
        files = [path for path in sorted(TRACES.glob("*/*")) if not path.match("as-*/*")]
        self.assertTrue(files)
        for path in files:
            with self.subTest(path.name):
                # Its lines could as well be an address list's, and the tool does not guess.
                options = ("--format", "ramulator") if path.name == "dram.trace" else ()
                levels = self.report(*options, path)["total"]["levels"]
                self.assertGreater(levels["dram"]["requests"], 0)

    def test_dramsim3_requests_all_arrive(self):
        counters = self.counters(TRACES / "dramsim3-example/example.trace")
        self.assertEqual((counters["dram.read_requests"], counters["dram.write_requests"]),
                         (5365, 33009))

    def test_nvbit_launches_fit_a_screen(self):
        log = TRACES / "nvbit-bfs-stock/bfs_chesapeake.out"
        counters = self.counters(log)
        self.assertEqual((counters["sm.instructions"], counters["shared.requests"]), (531, 360))
        self.assertLessEqual(len(self.run_tool(log).stdout.splitlines()), 40)


if __name__ == "__main__":
    if not os.environ.get("ADAMEM_SHARED") or not TRACES.is_dir():
        print("ADAMEM_SHARED does not name the shared data")
        sys.exit(SKIPPED)
    unittest.main()

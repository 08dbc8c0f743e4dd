"""Sweeps: order, failed points, shards and resuming."""

import csv
import io
import json
import os
import pathlib
import shutil
import signal
import subprocess
import time
import unittest

from support import ENDLESS, PLUGIN, SOURCE, TIMEOUT_S, TOOL, TRANSPOSE, ToolTest

SWEEP = ("--sweep", "sm.clock_mhz=1000,2000", "--sweep", "pad=0..4:2,1", "t.kernel")
SMALL_SWEEP = ("--sweep", "sm.clock_mhz=1000", "--sweep", "pad=0,1", "t.kernel")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class SweepTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("t.kernel", TRANSPOSE)


class Rows(SweepTest):
    def test_rows_are_the_single_runs_in_order(self):
        text = self.run_tool("--jobs", 5, *SWEEP).stdout
        self.assertEqual(text, self.run_tool("--jobs", 1, *SWEEP).stdout)
        rows = rows_of(text)
        lines = [json.loads(line) for line in self.run_tool("--json", *SWEEP).stdout.splitlines()]
        points = [(clock, pad) for clock in (1000, 2000) for pad in (0, 2, 4, 1)]
        self.assertEqual((len(rows), len(lines)), (8, 8))
        for number, (clock, pad) in enumerate(points):
            total = self.report("--set", f"sm.clock_mhz={clock}", f"-Dpad={pad}",
                                "t.kernel")["total"]
            row, line = rows[number], lines[number]
            self.assertEqual([row[key] for key in ("point", "sm.clock_mhz", "pad", "status")],
                             [str(number), str(clock), str(pad), "ok"])
            self.assertEqual(line["values"], {"sm.clock_mhz": clock, "pad": pad})
            self.assertEqual((float(row["time_ns"]), line["time_ns"]), (total["time_ns"],) * 2)
            self.assertEqual(line["counters"], total["counters"])
            self.assertEqual({key: int(row[key]) for key in total["counters"]}, total["counters"])

    def values(self, sweep):
        rows = rows_of(self.run_tool("--fields", "cycles", "--sweep", sweep, "t.kernel").stdout)
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        return [row[sweep.split("=")[0]] for row in rows]

    def test_doublings_fractions_and_presets(self):
        self.assertEqual(self.values("l1.ways=1..8:x2"), ["1", "2", "4", "8"])
        self.assertEqual(self.values("dram.cl_ns=10..10.3:0.1"), ["10", "10.1", "10.2", "10.3"])
        rows = rows_of(self.run_tool("--sweep", "config=l4,rtx4090", "t.kernel").stdout)
        self.assertEqual([int(row["cycles"]) for row in rows],
                         [self.total("--config", name, "t.kernel")["cycles"]
                          for name in ("l4", "rtx4090")])

    def test_fields_pick_the_columns(self):
        [row] = rows_of(self.run_tool("--fields", "dram.gb_per_s,l2.hit_rate", "--sweep", "pad=1",
                                      "t.kernel").stdout)
        self.assertEqual(list(row), ["point", "pad", "status", "dram.gb_per_s", "l2.hit_rate",
                                     "warnings", "error"])
        self.assertAlmostEqual(float(row["dram.gb_per_s"]),
                               self.total("-Dpad=1", "t.kernel")["levels"]["dram"]["gb_per_s"], 3)
        self.assert_refused("l2.hitrate", "--fields", "l2.hitrate", *SMALL_SWEEP, status=2)

    def test_columns_have_distinct_names(self):
        self.write("t.kernel", TRANSPOSE.replace("pad", "cycles"))
        header = self.run_tool("--sweep", "cycles=1,2", "t.kernel").stdout.split()[0].split(",")
        self.assertEqual((header[1], len(set(header))), ("param.cycles", len(header)))

    def test_an_edit_meanwhile_never_mixes_versions(self):
        process = self.start("--jobs", 1, "--fields", "l1.load_requests", "--sweep",
                             "gpu.seed=1..60", "t.kernel")
        process.stdout.readline()
        first = process.stdout.readline()
        self.write("t.kernel", TRANSPOSE.replace("grid(2, 2)", "grid(1, 1)"))
        rows = [line.split(",") for line in [first, *process.stdout]]
        self.assertEqual({row[3] for row in rows if row[2] == "ok"}, {"128"})

    def test_workers_end_with_a_sweep_that_is_killed(self):
        process = self.start("--jobs", 2, "--sweep", "l1.ways=2,4",
                             self.write("endless.kernel", ENDLESS))
        children = pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children")
        if not children.exists():
            self.skipTest("the system does not list a process's children")
        while len(children.read_text().split()) < 2:
            time.sleep(0.01)
        process.kill()
        # The workers hold standard error open for as long as they live.
        self.assertNotIn("Sanitizer", process.communicate(timeout=TIMEOUT_S)[1])

    def test_an_axis_overrides_a_fixed_value(self):
        self.assertEqual(self.run_tool("-Dpad=7", "--set", "sm.clock_mhz=500", *SMALL_SWEEP).stdout,
                         self.run_tool(*SMALL_SWEEP).stdout)

    def test_standard_input_serves_every_point(self):
        self.assertEqual(self.run_tool(*SMALL_SWEEP[:-1], "-", stdin=TRANSPOSE).stdout,
                         self.run_tool(*SMALL_SWEEP).stdout)

    def test_failed_points_do_not_stop_the_rest(self):
        result = self.run_tool("--sweep", "l1.ways=4,0", "--sweep", "pad=100,1", "t.kernel",
                               status=1)
        rows = rows_of(result.stdout)
        self.assertEqual([row["status"] for row in rows], ["failed", "ok", "failed", "failed"])
        self.assertIn("too much padding", rows[0]["error"])
        self.assertEqual((rows[0]["time_ns"], rows[1]["error"]), ("", ""))
        self.assertIn("point 3 (l1.ways=0 pad=1): ", result.stderr)
        self.assertIn("3 of 4 points failed", result.stderr)

    def test_a_plugin_that_dies_fails_one_point(self):
        result = self.run_tool("--plugin", PLUGIN, "--sweep", "l2.policy=fatal,forgetful",
                               "t.kernel", status=1)
        first, second = rows_of(result.stdout)
        self.assertIn("signal 9", first["error"])
        self.assertEqual(second["status"], "ok")

    def test_cells_are_not_formulas(self):
        values = ['=SUM(1,"2")', "@x", "+1+1", "-1+1", "-1"]
        result = self.run_tool("--sweep", "l1.ways=" + ",".join(values), "t.kernel", status=1)
        self.assertEqual([row["l1.ways"] for row in rows_of(result.stdout)],
                         ["'" + value for value in values[:-1]] + ["-1"])

    def test_mistakes_are_refused_at_once(self):
        self.assert_refused("l1.wayz", "--sweep", "l1.wayz=1,2", "t.kernel")
        self.assert_refused("no input has a parameter 'pud'", "--sweep", "pud=1,2", "t.kernel")
        self.assert_refused("missing", *SWEEP, "missing")

    def test_shards_join_to_the_whole(self):
        # The second has more shards than points.
        for sweep, count, headers in ((SWEEP, 3, 1), (("--json", *SMALL_SWEEP), 3, 0)):
            whole = self.run_tool(*sweep).stdout.splitlines()
            joined = whole[:headers]
            for shard in range(1, count + 1):
                lines = self.run_tool("--shard", f"{shard}/{count}", *sweep).stdout.splitlines()
                self.assertEqual(lines[:headers], whole[:headers])
                joined += lines[headers:]
            self.assertEqual(joined, whole)


class Resume(SweepTest):
    """The last point is endless, so the sweep is always stopped after the same two."""

    def setUp(self):
        super().setUp()
        self.write("e.kernel", ENDLESS)
        self.sweep = ("-j", 1, "-o", "s.csv", "--sweep", "n=1,2,16777216", "e.kernel")
        self.journal = self.folder / "s.csv.partial"

    def start_and_wait(self):
        process = self.start(*self.sweep)
        deadline = time.monotonic() + TIMEOUT_S
        while not self.journal.exists() or self.journal.read_text().count("\n") < 3:
            self.assertLess(time.monotonic(), deadline)
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        return process

    def stop(self, process):
        process.send_signal(signal.SIGINT)
        self.assertIn("interrupted after 2 of 3 points", process.communicate(timeout=TIMEOUT_S)[1])
        self.assertEqual(process.returncode, 130)
        self.assertEqual(self.files(), ["e.kernel", "s.csv.partial", "t.kernel"])

    def test_finished_points_are_not_run_again(self):
        self.stop(self.start_and_wait())
        # Stand in for the endless point, and leave half a record in place of the second.
        title, first, second = self.journal.read_text().splitlines()
        last = json.dumps({"point": 2, "row": "from the journal", "error": None})
        self.journal.write_text("\n".join([title, last, first, second[:40]]))
        self.assertIn("resuming: 2 of 3", self.run_tool(*self.sweep).stderr)
        first_two = self.run_tool("--sweep", "n=1,2", "e.kernel").stdout
        self.assertEqual(self.read("s.csv"), first_two + "from the journal\n")
        self.assertFalse(self.journal.exists())

    def test_another_sweep_is_refused(self):
        process = self.start_and_wait()
        self.assert_refused("in use by another sweep", *self.sweep)
        self.stop(process)
        before = self.journal.read_text()
        for change in (("--set", "l1.ways=8"), ("--sweep", "l1.ways=4"), ("--json",),
                       ("--shard", "1/2"), ("--copies-fill-l2",), ("t.kernel",)):
            self.assert_refused("from a different sweep", *self.sweep, *change)
        self.write("e.kernel", ENDLESS + "\n")
        self.assert_refused("inputs have changed", *self.sweep)
        self.assertEqual(self.journal.read_text(), before)


class Examples(SweepTest):
    def script(self, name, *arguments, **environment):
        return subprocess.run(
            [SOURCE / "examples/sweeps" / name, *arguments], cwd=self.folder, check=True, text=True,
            stdout=subprocess.PIPE, timeout=TIMEOUT_S,
            env={**os.environ, "ADAMEM_RUN": TOOL, **environment}).stdout

    def test_odd_padding_removes_the_conflicts(self):
        rows = [line.split() for line in self.script("padding.sh", "-Dn=64").splitlines()[1:]]
        self.assertEqual([int(row[0]) for row in rows if row[2] == "0"], [1, 3, 5, 7])
        self.assertLess(float(rows[1][1]), float(rows[0][1]))

    @unittest.skipUnless(shutil.which("parallel"), "needs GNU Parallel")
    def test_parallel_gives_the_whole(self):
        self.assertEqual(self.script("parallel.sh", "3", *SWEEP, HOME=str(self.folder)),
                         self.run_tool(*SWEEP).stdout)

    def test_slurm_tasks_write_the_shards(self):
        for task in ("1", "2"):
            self.script("slurm.sh", "out", *SMALL_SWEEP, SLURM_ARRAY_TASK_ID=task,
                        SLURM_ARRAY_TASK_MAX="2")
        self.assertEqual(
            rows_of(self.read("out/shard-00001.csv")) + rows_of(self.read("out/shard-00002.csv")),
            rows_of(self.run_tool(*SMALL_SWEEP).stdout))


if __name__ == "__main__":
    unittest.main()

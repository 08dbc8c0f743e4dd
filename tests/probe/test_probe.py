"""adamem_probe as its users see it, and its figures against the published files."""
import csv
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PROBE = Path(os.environ["ADAMEM_BUILD"]) / "tools/probe/adamem_probe"
SOURCE = Path(os.environ["ADAMEM_SOURCE"]) / "tools/probe"
MEASUREMENTS = Path(os.environ.get("ADAMEM_SHARED", "/nonexistent")) / "measurements"


def probe(*arguments):
    return subprocess.run([PROBE, *arguments], capture_output=True, text=True, check=False)


def readings(*arguments):
    report = json.loads(probe("--json", *arguments).stdout)
    return {r["name"]: r for found in report["probes"] for r in found["readings"]}


class Usage(unittest.TestCase):
    def test_table_names_model_measurement_and_source(self):
        result = probe("shared")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"immediate address +23 +23 cycles +\+0.0 % +exact +READ")
        self.assertIn("F. Finn", result.stdout)
        self.assertNotIn("RRZE", result.stdout)

    def test_names_choose_groups_probes_and_points(self):
        self.assertIn("l2-set", probe("--list", "caches").stdout.split())
        self.assertEqual(probe("--list", "l?-set").stdout.split(), ["l1-set", "l2-set"])
        self.assertEqual(probe("--list", "slices/1*").stdout.split(), ["slices/1", "slices/18"])

    def test_a_configuration_chooses_its_cards_probes(self):
        for config, card in (("l40s", "l40"), ("rtx4090", "rtx4090")):
            lines = probe("--list", "--config", config).stdout.splitlines()
            self.assertEqual({line.split()[2] for line in lines}, {card})

    def test_a_file_is_the_configuration_that_runs(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "wide.yaml"
            path.write_text("extend: rtx4090\nl1:\n  ways: 8\n")
            found = readings("--config", path, "l1-set")
        self.assertEqual(found["most lines that all hit"]["model"], 8)

    def test_part_of_a_curve_has_no_summary(self):
        self.assertEqual(list(readings("l40-latency/10")), ["10 KiB"])

    def test_threads_change_nothing(self):
        names = ["--json", "sectors", "fences", "slices/[12]"]
        self.assertEqual(probe("-j1", *names).stdout, probe("-j4", *names).stdout)

    def test_mistakes_are_named(self):
        for arguments, status, word in (
            (["sectors", "nonsense"], 2, "nonsense"),
            (["--nonsense"], 2, "nonsense"),
            (["--jobs", "0"], 2, "--jobs"),
            (["--set", "l1.ways"], 2, "l1.ways"),
            (["--set", "l1.wys=8", "sectors"], 1, "l1.wys"),
            (["--config", "nonsense"], 1, "nonsense"),
        ):
            with self.subTest(arguments):
                result = probe(*arguments)
                self.assertEqual((result.returncode, result.stdout), (status, ""))
                self.assertIn(word, result.stderr)

    def test_a_probe_that_cannot_run_fails_and_the_rest_go_on(self):
        result = probe("--json", "--set", "sm.warp_slots=2", "tlb", "sectors")
        report = json.loads(result.stdout)
        self.assertEqual((result.returncode, report["pass"]), (1, False))
        self.assertIn("tlb", result.stderr)
        passed = {p["name"]: all(r["pass"] for r in p["readings"]) for p in report["probes"]}
        self.assertEqual(passed, {"sectors": True, "tlb": False})


class Sensitivity(unittest.TestCase):
    """A probe is worth something only if a wrong model fails it."""

    def test_a_wrong_model_fails(self):
        for assignment, name in (
            ("l1.ways=8", "l1-set"),
            ("l1.policy=random", "l1-set"),
            ("l2.ways=8", "l2-set"),
            ("tlb.entries=32", "tlb"),
            ("l2.clock_mhz=1500", "slices/1"),
            ("dram.rc_ns=70", "rows"),
            ("dram.rfc_ns=100", "refresh"),
            ("dram.data_rate_gbps=14", "kernel-times/vadd-1m"),
        ):
            with self.subTest(assignment):
                result = probe("--set", assignment, name)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stdout, r"\d.*FAIL")


@unittest.skipUnless(MEASUREMENTS.is_dir(), "ADAMEM_SHARED is not set")
class Figures(unittest.TestCase):
    """The figures in the source are the published ones."""

    def published(self, name):
        with open(MEASUREMENTS / f"{name}.csv", newline="") as file:
            return list(csv.reader(file))[1:]

    def check_curve(self, array, published):
        text = re.search(array + r"_points\[\] = (.*?);", (SOURCE / "curves.c").read_text(), re.S)
        carried = re.findall(r"\{([\d.]+), ([\d.]+), (\d+)\}", text[1])
        self.assertEqual(sum(int(weight) for _, _, weight in carried), len(published))
        for x, value, _ in carried:
            self.assertEqual(float(value), published[float(x)], f"{array} at {x}")

    def test_curves(self):
        for array, name in (("rtx4090_latency", "rtx4090_latency"), ("l40_latency", "l40_latency"),
                            ("cache_bw", "l40_cache_bw"), ("l2_bw", "l40_l2_bw")):
            self.check_curve(array, {float(x): float(y) for x, y in self.published(name)})
        for column, array in enumerate(("init", "read", "scale"), 2):
            self.check_curve(array, {int(row[0]) * int(row[1]): float(row[column])
                                     for row in self.published("l40_stream")})

    def test_kernels(self):
        carried = re.findall(r'"(\w+)",[^"]*START_\w+,\s+(\d+),\s+([\d.]+),\s+"(\w+)"',
                             (SOURCE / "kernels.c").read_text())
        published = [(r[0], r[4] or "0", r[5], r[6]) for r in self.published("rtx4090_kernels")]
        self.assertEqual(carried, published)


if __name__ == "__main__":
    unittest.main()

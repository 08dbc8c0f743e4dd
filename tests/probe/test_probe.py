"""adamem_probe as its users see it, and its figures against the published files."""
import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROBE = Path(os.environ["ADAMEM_BUILD"]) / "tools/probe/adamem_probe"
SOURCE = Path(os.environ["ADAMEM_SOURCE"]) / "tools/probe/data"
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

    def test_a_kind_chooses_its_rows_in_every_probe(self):
        names = probe("--list", "transpose").stdout.split()
        self.assertEqual({name.split("/")[0] for name in names}, {"kernel-times", "varied"})
        self.assertTrue(all("/transpose-" in name for name in names))

    def test_a_configuration_chooses_its_cards_probes(self):
        for config, card in (("l40s", "l40"), ("rtx4090", "rtx4090")):
            lines = probe("--list", "--config", config).stdout.splitlines()
            self.assertEqual({line.split()[2] for line in lines}, {card, "several"})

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


class OwnRows(unittest.TestCase):
    """--rows, on a description with a short launch and a long one."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.table = Path(folder.name) / "rows.csv"
        (self.table.parent / "two.kernel").write_text(
            "adamem-kernel 1\nparam n = 2000\n"
            "launch brief grid(1) block(32) { use(cost(fma, 1000, threadIdx.x)) }\n"
            "launch slow grid(1) block(32) { use(cost(fma, n, threadIdx.x)) }\n")

    def write(self, *rows, encoding="utf-8"):
        lines = ["name,kernel,set,params,less,launch,scale,formula,measured,tolerance", *rows]
        self.table.write_text("\r\n".join(lines), encoding=encoding)

    def test_each_column_acts(self):
        clock = "two.kernel,sm.clock_mhz=1000 sm.fma_latency_cycles=4 gpu.launch_overhead_ns=500"
        self.write(f'"a, ""b""",{clock},,,,,t,1', f"second,{clock},,,second,,t,1",
                   f"diff,{clock},n=3000,,diff,,t,1", f"less,{clock},,n=1500,,2,t/10,1",
                   f"rate,{clock},,,diff,,2 * 4e3/t,1", f"scaled,{clock},,,,3,t,1",
                   f"both,{clock},,,last2,,t,1", encoding="utf-16")
        found = {name: r["model"] for name, r in readings("--rows", self.table).items()}
        last = found['a, "b"']
        for name, value in {"second": last, "diff": 8000, "less": 400, "rate": 2,
                            "scaled": 3 * last - 1000, "both": 2 * last - 4000}.items():
            self.assertAlmostEqual(found[name] / value, 1, delta=0.005, msg=name)

    def test_only_a_tolerance_can_fail_a_row(self):
        for tolerance, status in ("", 0), ("20", 1):
            self.write(f"a,two.kernel,,,,,,t,1,{tolerance}")
            self.assertEqual(probe("--rows", self.table).returncode, status)

    def test_mistakes_are_named(self):
        for row, words in (
            ("a,two.kernel,,,,,,t+1,1", "rows.csv:2: the column 'formula' has 't+1'"),
            ("a,two.kernel,,,,,,5,1", "'formula'"),
            ("a,two.kernel,,,,first,,t,1", "one of: last"),
            ("a,two.kernel,,,,,,t", "'measured'"),
            ("a,two.kernel,,,,,-1,t,1", "'scale'"),
            ("a,,,,,,,t,1", "'kernel'"),
            ('"a,two.kernel', "quote"),
            ("a,absent.kernel,,,,,,t,1", "absent.kernel"),
            ("a,two.kernel,,m=1,,,,t,1", "no parameter 'm'"),
            ("a,two.kernel,l1.wys=1,,,,,t,1", "l1.wys"),
            ("", "no rows"),
        ):
            with self.subTest(row):
                self.write(row)
                result = probe("--rows", self.table)
                self.assertEqual(result.returncode, 1)
                self.assertIn(words, result.stderr)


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
    """The figures in tools/probe/data are the published ones."""

    def published(self, name):
        with open(MEASUREMENTS / f"{name}.csv", newline="") as file:
            return list(csv.reader(file))[1:]

    def carried(self, table, name):
        with open(SOURCE / f"{table}.csv", newline="") as file:
            return {row["name"].removeprefix(f"{name}/"): row for row in csv.DictReader(file)
                    if row["name"].startswith(f"{name}/")}

    def check_curve(self, name, published):
        carried = self.carried("curves", name)
        self.assertEqual(sum(int(row["weight"]) for row in carried.values()), len(published))
        for x, row in carried.items():
            self.assertEqual(float(row["measured"]), published[float(x)], row["name"])

    def test_curves(self):
        for name in "rtx4090_latency", "l40_latency", "l40_cache_bw", "l40_l2_bw":
            self.check_curve(name.replace("_", "-"),
                             {float(x): float(y) for x, y in self.published(name)})
        for column, name in enumerate(("init", "read", "scale"), 2):
            self.check_curve(f"l40-stream-{name}", {int(row[0]) * int(row[1]): float(row[column])
                                                    for row in self.published("l40_stream")})

    def test_kernels(self):
        self.assertEqual(
            [(row["kernel"], row["set"].removeprefix("sm.clock_mhz="), row["measured"],
              row["source"]) for row in self.carried("kernels", "kernel-times").values()],
            [(f"{row[0]}.kernel", *row[4:]) for row in self.published("rtx4090_kernels")])
        self.assertEqual(
            [(name, *(row[column] for column in ("config", "set", "formula", "measured", "unit")))
             for name, row in self.carried("kernels", "varied").items()],
            [(row[0], *row[2:4], *row[8:11]) for row in self.published("varied/cases")])


if __name__ == "__main__":
    unittest.main()

"""The launches of h200/ against what Nsight Compute counted for them on an H200."""

import csv
import unittest

from support import SOURCE, ToolTest

DATA = SOURCE / "tests/cuda/h200"
# Each counter, and the columns whose sum it must be.
COLUMNS = {
    "sm.instructions": ["instructions"],
    "l1.load_sectors": ["load_sectors"],
    "l1.store_sectors": ["store_sectors"],
    "l1.atomic_sectors": ["reduction_sectors", "atomic_sectors"],
    "local.load_sectors": ["local_load_sectors"],
    "local.store_sectors": ["local_store_sectors"],
    "shared.load_wavefronts": ["shared_load_wavefronts"],
    "shared.store_wavefronts": ["shared_store_wavefronts"],
}
GLOBAL_SECTORS = [name for name in COLUMNS if name.startswith("l1.")]


def rows(is_long):
    with open(DATA / "counters.csv", newline="") as table:
        return [row for row in csv.DictReader(table) if row["case"].startswith("one_sm") == is_long]


class Short(ToolTest):
    is_long = False

    def check(self, architecture, names):
        self.assertEqual(len(rows(self.is_long)), 21 if self.is_long else 15)
        for row in rows(self.is_long):
            text = (DATA / "launches" / f"{row['case']}.kernel").read_text()
            text = text.replace("../given.sm_90", f"{DATA}/given.{architecture}")
            counters = self.counters(self.write("launch.kernel", text))
            for name in names:
                with self.subTest(case=row["case"], counter=name):
                    self.assertEqual(counters[name], sum(int(row[c]) for c in COLUMNS[name]))

    def test_the_code_that_ran_gives_its_counts(self):
        self.check("sm_90", COLUMNS)

    def test_code_for_ada_gives_the_same_global_sectors(self):
        self.check("sm_89", GLOBAL_SECTORS)


class Long(Short):
    is_long = True

    def test_one_sm_takes_the_cycles_that_it_took(self):
        errors = {}
        for row in rows(is_long=True):
            total = self.total("--config", "hopper-sm", "--set", "gpu.launch_overhead_ns=0",
                               DATA / "launches" / f"{row['case']}.kernel")
            errors[row["case"]] = abs(total["cycles"] / int(row["sm_cycles"]) - 1)
        self.assertLess(sum(errors.values()) / len(errors), 0.03, errors)
        self.assertLess(max(errors.values()), 0.1, errors)


if __name__ == "__main__":
    unittest.main()

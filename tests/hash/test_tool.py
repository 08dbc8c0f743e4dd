"""adamem_hash, as its users run it."""

import csv
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(os.environ["ADAMEM_SOURCE"])
TOOL = Path(os.environ["ADAMEM_BUILD"]) / "tools/hash/adamem_hash"
PUBLISHED_L1 = ("0xc3901e00,0x119a80a00,0x167041b00,0xdbc21d80,"
                "0x47810400,0x1b4e09180,0xb6405400,0xdc202c80")


def run(command, data=b""):
    return subprocess.run([TOOL, *command.split()], input=data, capture_output=True)


def text(command, data=b""):
    result = run(command, data)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def report(command):
    return json.loads(text(command + " --json"))


def places(addresses, options=""):
    lines = text(f"where --json {options}", "\n".join(addresses).encode()).splitlines()
    return [json.loads(line) for line in lines]


class Where(unittest.TestCase):
    def test_the_presets_match_the_published_functions(self):
        with open(SOURCE / "tests/vectors/address_map.csv") as file:
            rows = list(csv.DictReader(file))
        addresses = [row["address"] for row in rows]
        names = set()
        for row, at, on_l40 in zip(rows, places(addresses), places(addresses, "--config l40"),
                                   strict=True):
            self.assertEqual((at["address"], at["l1_set"], at["slice"], on_l40["slice"]),
                             (row["address"], int(row["l1_set"]), int(row["slice_of_36"]),
                              int(row["slice_of_48"])))
            names.add((at["slice"], at["l2_set"], row["l2_set_label"]))
        self.assertEqual(len(names), len({name[:2] for name in names}))
        self.assertEqual(len(names), len({name[::2] for name in names}))

    def test_the_fields_are_the_contracts(self):
        self.assertEqual(list(report("where 0xffffffffffffffff")),
                         "address l1_set slice l2_set controller channel bank row column".split())

    def test_the_working_can_be_redone_by_hand(self):
        address = 0x38ca123a0
        for options in ["", "--config l40", "--set l2.slice_hash=prime --set dram.bank_hash=bits"]:
            at = report(f"where --explain {options} {address}")
            known = {"address": address}
            for step in at["steps"]:
                value = known[step["name"]] = int(step["value"], 16)
                rule = step["rule"].replace("div", "//").replace("mod", "%")
                if "masks" in step:
                    self.assertEqual(value, sum(
                        (int(mask, 16) & int(step["input"], 16)).bit_count() % 2 << bit
                        for bit, mask in enumerate(step["masks"])))
                elif set(re.findall("[a-z_]+", rule)) <= set(known):
                    self.assertEqual(eval(rule, {}, known), value, step)
            for name in set(at) - {"address", "steps"}:
                self.assertEqual(known[name], at[name])

    def test_a_terminal_shows_the_bits_that_a_mask_takes(self):
        self.assertRegex(text("where --config teach-xor 0x1000"),
                         r"0x21080  \.\.\.\. \.\.0\. \.\.\.1 \.\.\.\. 0\.\.\. \.\.\.\. 1 -> bit 0")

    def test_input_may_be_saved_in_any_way(self):
        expected = text("where --brief 128 0x1000 7")
        for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]:
            saved = "\ufeff" * encoding.endswith("be") + "128,\t0x1000 # \u00e9\r\n\r\n7"
            self.assertEqual(text("where", saved.encode(encoding)), expected)

    def test_a_bad_address_is_named_with_its_line(self):
        self.assertIn(b"standard input:3: '0xg'", run("where", b"1\r\n\r\n0xg\r\n").stderr)
        self.assertIn(b":1: the line is longer", run("where", b"1 " * 100000).stderr)

    def test_a_hash_that_no_longer_fits_is_reported(self):
        self.assertIn(b"l2.slice_hash", run("where --set l2.slices=40 0").stderr)


class Stride(unittest.TestCase):
    def results(self, options):
        return {(result["hash"], result["stride_bytes"]):
                (result["units"], result["used"], result["worst"], result["miss_rate"])
                for result in report("stride " + options)["results"]}

    def test_each_function_has_its_own_bad_stride(self):
        got = self.results("--config teach-bits --strides 3968..4224+128 --count 32 --masks b7,b12")
        self.assertEqual(got["bits", 4096], (32, 1, 32, 1))
        self.assertEqual(got["config", 4096], got["bits", 4096])
        self.assertEqual(got["xor", 4096], (32, 32, 1, 0))
        self.assertEqual(got["xor", 4224], (32, 1, 32, 1))
        self.assertEqual(got["prime", 3968], (32, 1, 32, 1))
        self.assertEqual(got["masks", 4096], (4, 2, 16, 1))

    def test_a_plugin_supplies_a_hash_but_not_a_policy(self):
        plugin = "--plugin " + os.path.relpath(TOOL.parents[2] / "tests/run/test_plugin.so")
        got = self.results(f"{plugin} --strides 128 --hash config --set l1.hash=last")
        self.assertEqual(got["config", 128], (256, 1, 512, 1))
        self.assertIn(b"built-in", run(f"stride {plugin} --set l1.policy=forgetful").stderr)

    def test_slices_sets_and_banks(self):
        got = self.results("--level slice --strides 512 --count 3600")
        self.assertEqual([got[name, 512][:2] for name in ["bits", "xor", "prime", "config"]],
                         [(36, 9), (32, 32), (36, 31), (36, 36)])
        got = self.results("--level l2-set --strides 128 --hash config --base 0K --count 36K")
        self.assertEqual(got["config", 128], (36864, 36864, 1, 0))
        got = self.results("--level bank --strides 128,384K --hash bits")
        self.assertEqual(got["bits", 128], (384, 384, 1, 0.125))
        self.assertEqual(got["bits", 384 << 10], (384, 1, 3072, 1))

    def test_misses_are_split_and_counted(self):
        command = "stride --config teach-bits --hash bits --split --strides"
        for options, counts in [("1K --count 19", [15, 19, 0, 15]),
                                ("128 --count 136", [40, 136, 40, 0]),
                                ("16 --count 8", [0, 4, 0, 0])]:
            result = report(f"{command} {options}")["results"][0]
            self.assertEqual([result[name] for name in ["misses", "compulsory", "capacity",
                                                        "conflict"]], counts)
            table = text(f"{command} {options}")
            self.assertEqual(table.replace("|", "").split()[-4:], list(map(str, counts)))
            self.assertNotIn("config", table)

    def test_the_table_fits_a_terminal(self):
        table = text("stride")
        self.assertRegex(table, r"32 KiB \| +1 +512 100% \| +256 +2 +0%")
        self.assertLessEqual(max(map(len, table.splitlines())), 80)


class Evict(unittest.TestCase):
    def test_both_methods_find_a_minimal_set(self):
        small_l2 = "--level l2 --set l2.sets=4 --set l2.set_masks=[1,2]"
        for options, ways, fields in [("", 4, ["l1_set"]), ("--timing", 4, ["l1_set"]),
                                      ("--timing --set l1.policy=random", 4, ["l1_set"]),
                                      ("--level l2", 16, ["slice", "l2_set"]),
                                      (small_l2 + " --timing", 16, ["slice", "l2_set"])]:
            found = report(f"evict 0x12345678 {options}")
            lines = ["0x12345600", *found["eviction_set"]]
            at = places(lines, " ".join(re.findall(r"--set \S+", options)))
            self.assertTrue(found["confirmed"])
            self.assertEqual(len({int(line, 16) // 128 for line in lines}), ways + 1)
            self.assertEqual(len({tuple(place[name] for name in fields) for place in at}), 1)


class Check(unittest.TestCase):
    def test_rank_and_strides(self):
        found = report("check b7^b9,b8,b7^b8^b9")
        self.assertEqual((found["rank"], found["sets"]), (2, 8))
        self.assertEqual([(stride["stride_bytes"], stride["used"]) for stride in found["strides"]],
                         [(128, 4), (256, 4), (512, 2), (1024, 1)])

    def test_masks_are_read_as_by_a_key(self):
        as_key = report("check --config teach-xor --set l1.masks=[0x80^b9,b8,1K^b12,b11,b13]")
        self.assertEqual(as_key, report("check 0x80^b9,b8,1K^b12,b11,b13"))
        self.assertEqual(as_key["masks"][:3], ["0x280", "0x100", "0x1400"])

    def test_partitions(self):
        self.assertTrue(report("check b7^b9,b8 b8,b7^b8^b9")["same_partition"])
        self.assertEqual(report("check b7^b9,b8 b7,b8")["witness"], "0x280")


class Recover(unittest.TestCase):
    def test_the_4090s_l1(self):
        found = report("recover")
        self.assertEqual([found[name] for name in ["line_bytes", "sector_bytes", "ways", "sets"]],
                         [128, 32, 4, 256])
        masks = ",".join(found["masks"])
        self.assertTrue(report(f"check {PUBLISHED_L1} {masks}")["same_partition"])
        self.assertTrue(found["matches"] and found["steps"])

    def test_other_policies_and_mysteries(self):
        for options in ["--wild 3", "--config teach-bits --set l1.policy=fifo",
                        "--config teach-xor --set l1.policy=random"]:
            self.assertTrue(report("recover " + options)["matches"], options)

    def test_a_mystery_of_the_course_takes_no_more_loads_than_a_student_has(self):
        for seed in range(10):
            found = report(f"recover --seed {seed}")
            self.assertTrue(found["matches"] and found["loads"] <= 20000, seed)

    def test_too_few_bits_do_not_match(self):
        self.assertFalse(report("recover --bits 32")["matches"])


class Refusals(unittest.TestCase):
    def test_status_and_message(self):
        for status, command, words in [
                (2, "", "name a command"), (2, "wher", "unknown command"),
                (2, "where --timing 0", "not take --timing"), (2, "evict", "needs an argument"),
                (2, "stride --level l3", "l1, slice, l2-set or bank"),
                (2, "stride --strides 8..4", "--strides"), (2, "stride --strides 1..1G+1", "4096"),
                (2, "stride --hash masks", "--masks"), (2, "recover --seed 1 --wild 2", "--wild"),
                (2, "lab 6", "6"), (2, "lab 1 pitches=4", "pitches"), (2, "serve evict", "--seed"),
                (2, "lab 1 --student a,b", "a to z"), (2, "lab 1 wide", "KEY=ANSWER"),
                (2, "stride --split --level bank", "--split"),
                (1, "where 1 0x1g", "0x1g"), (1, "where --config missing.yaml 0", "missing.yaml"),
                (1, "stride --masks b3,b9", "within a line"), (1, "check b7,x", "'x'"),
                (1, "stride --level slice --masks b7,b7", "not independent"),
                (1, "stride --base 0xffffffffffffff00", "past the last address"),
                (1, "check --config teach-prime", "l1.hash"),
                (1, "recover --json --config teach-prime", "not linear")]:
            with self.subTest(command):
                result = run(command)
                self.assertEqual((result.returncode, result.stdout), (status, b""))
                self.assertIn(words, result.stderr.decode())


if __name__ == "__main__":
    unittest.main()

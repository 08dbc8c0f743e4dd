"""Today's tools against what release 0.1.0 read and wrote.

Simulated times may change, so these tests hold names, types, counts and meanings. If one fails,
mend the tool: the files under inputs/ and outputs/ stand for what users have stored.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from commands import (FORMATS, HERE, PRESETS, SMALL, TOOLS, WITH_JSON, WITH_TEXT, WITHOUT_JSON,
                      tools_in_a_folder)

SOURCE = Path(os.environ["ADAMEM_SOURCE"])
PATHS = {tool: os.environ[f"ADAMEM_{tool.upper()}"] for tool in TOOLS}
# Members that are null or not by what the simulation finds.
MAY_BE_NULL = r".*/limit/assumption|.*/tolerance_(percent|absolute)"


def stored(name):
    return (HERE / "outputs" / name).read_text()


def parse_json(text):
    values = [json.loads(line) for line in text.splitlines()]
    return values[0] if len(values) == 1 else values


def leaves(value, place="", member=""):
    """Yields each scalar with its place, and with its member's path, in which lists have no index.

    An element of a list goes by its name where it has one, so that new elements may come between.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{place}/{key}", f"{member}/{key}")
    elif isinstance(value, list):
        seen = []
        for item in value:
            name = item.get("name", item.get("key", "")) if isinstance(item, dict) else ""
            repeats = seen.count(name)
            seen.append(name)
            label = f"{name}{repeats}" if repeats or not name else name
            yield from leaves(item, f"{place}/{label}", f"{member}/*")
    else:
        yield place[1:], member[1:], value


def differences(old, new, lasting):
    """What a script that was written for `old` would miss in `new`."""
    values, types = {}, {}
    for place, member, value in leaves(new):
        values[place] = value
        types.setdefault(member, set()).add(type(value))
    found = set()
    for place, member, value in leaves(old):
        if member not in types:
            found.add(f"{member} is gone")
        elif value is None and member.endswith("/array"):
            continue  # an access that belonged to no array may have been given one
        elif re.fullmatch(lasting, place) and values.get(place, "gone") != value:
            found.add(f"{place} was {value!r} and is {values.get(place, 'gone')!r}")
        elif value is not None and type(value) not in types[member]:
            if not re.fullmatch(MAY_BE_NULL, member):
                found.add(f"{member} is no longer of type {type(value).__name__}")
    return sorted(found)


def settings(printed):
    """The keys and values of a printed configuration."""
    found, section = {}, ""
    for indent, key, value in re.findall(r"^( *)([\w.]+): *([^#\n]*)", printed, re.MULTILINE):
        if not indent and not value:
            section = key
        elif indent:
            found[f"{section}.{key}"] = value.strip()
    return found


class Release(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        context = tools_in_a_folder(PATHS, os.environ["ADAMEM_PLUGIN"])
        self.tools = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)

    def assert_kept(self, old, new):
        self.assertTrue(old)
        self.assertEqual([item for item in old if item not in new], [])

    def test_json_keeps_its_members_types_and_counts(self):
        for name, (command, lasting) in WITH_JSON.items():
            with self.subTest(command):
                old, new = stored(f"{name}.json"), self.tools.output(command)
                self.assertEqual(differences(parse_json(old), parse_json(new), lasting), [])

    def test_the_comparison_sees_each_kind_of_break(self):
        old = {"kernels": [{"name": "k", "time_ns": 1.5, "cycles": 3, "sectors": 4}]}
        for change, count in [({}, 0), ({"time_ns": 2.5, "more": 1}, 0), ({"cycles": 3.5}, 1),
                              ({"time_ns": None}, 1), ({"sectors": 5}, 1), ({"name": "j"}, 1)]:
            new = {"kernels": [{**old["kernels"][0], **change}]}
            self.assertEqual(len(differences(old, new, ".*/sectors")), count, change)
        self.assertEqual(len(differences(old, {"launches": old["kernels"]}, "")), 4)

    def test_the_other_commands_run(self):
        for command in WITHOUT_JSON:
            with self.subTest(command):
                self.tools.output(command)
        for name in "report.txt", "report.html", "sweep.csv":
            self.assertIn("128", (self.tools.folder / name).read_text())

    def test_these_commands_use_every_flag_and_the_help_still_names_it(self):
        commands = [*WITHOUT_JSON, *(command for command, _ in WITH_JSON.values())]
        flag = r"(?<![\w-])(?:--[a-z][a-z0-9-]+|-[A-Za-z]\b)"
        for tool in TOOLS:
            flags = re.findall(flag, stored(f"{tool}-help.txt"))
            used = " ".join(command for command in commands if command.startswith(tool))
            self.assert_kept(flags, used.split())
            self.assert_kept(flags, re.findall(flag, self.tools.output(f"{tool} --help")))

    def test_exit_statuses(self):
        for command, status in [("run missing.kernel", 1), ("run --set l1.ways=0 copy.kernel", 1),
                                ("run --nonsense", 2), ("hash where nonsense", 1), ("hash", 2),
                                ("probe --set l2.ways=8 l2-set", 1),
                                ("probe --nonsense", 2)]:
            self.assertEqual(self.tools.attempt(command).returncode, status, command)

    def test_each_format_keeps_its_name(self):
        inputs = {"native": "every.trace", "kernel": "copy.kernel",
                  **{name: f"formats/{name}" for name in FORMATS}}
        self.assertCountEqual(re.search("Formats: (.*)", stored("run-help.txt"))[1].split(), inputs)
        for name, path in inputs.items():
            report = json.loads(self.tools.output(f"run --json {SMALL} --format {name} {path}"))
            self.assertEqual(report["inputs"][0]["format"], name)

    def test_each_preset_keeps_its_name_and_keys(self):
        self.assertEqual(re.search("Presets: (.*)", stored("run-help.txt"))[1].split(), PRESETS)
        for name in PRESETS:
            with self.subTest(name):
                printed = self.tools.output(WITH_TEXT[f"{name}.yaml"])
                self.assert_kept(settings(stored(f"{name}.yaml")), settings(printed))

    def test_a_printed_configuration_loads_with_every_value_and_runs(self):
        for name in [*PRESETS, "small"]:
            with self.subTest(name):
                shutil.copy(HERE / "outputs" / f"{name}.yaml", self.tools.folder / "saved.yaml")
                printed = self.tools.output("run --config saved.yaml --print-config")
                self.assert_kept(settings(stored(f"{name}.yaml")).items(),
                                 settings(printed).items())
                report = json.loads(self.tools.output("run --json --config saved.yaml copy.kernel"))
                self.assertEqual(report["total"]["counters"]["dram.read_bytes"], 4096)

    def test_a_configuration_keeps_the_values_that_it_sets(self):
        old = settings(stored("small.yaml"))
        keys = ("sm.count sm.clock_mhz l1.sets l1.ways l1.policy l1.hash l1.masks pages.map "
                "l2.slices l2.sets dram.controllers dram.banks dram.capacity_mib").split()
        self.assert_kept([(key, old[key]) for key in keys],
                         settings(self.tools.output(WITH_TEXT["small.yaml"])).items())

    def test_each_counter_keeps_its_unit_and_who_keeps_it(self):
        old, new = ([line.split()[:3] for line in text.splitlines()] for text in
                    (stored("counters.txt"), self.tools.output(WITH_TEXT["counters.txt"])))
        self.assert_kept(old, new)

    def test_each_probe_and_point_keeps_its_name(self):
        self.assert_kept(stored("probes.txt").splitlines(),
                         self.tools.output(WITH_TEXT["probes.txt"]).splitlines())

    def test_a_seed_gives_the_same_mystery_cache(self):
        old, new = stored("serve.txt"), self.tools.output(WITH_TEXT["serve.txt"])
        self.assert_kept(old.splitlines()[0].split(), new.splitlines()[0].split())
        self.assertEqual(new.splitlines()[1], old.splitlines()[1])
        self.assertEqual(new.splitlines()[2].split()[0], "fail")

    def test_lab_answers_still_pass(self):
        for path in (self.tools.folder / "answers").iterdir():
            marks = subprocess.run(
                [sys.executable, "-B", SOURCE / "examples/course/course.py", "check", path.parent,
                 "--lab", path.stem[3:], "--tool", PATHS["hash"]], capture_output=True, text=True)
            self.assert_kept(re.findall(r"^(\w+) =", path.read_text(), re.MULTILINE),
                             re.findall(r"pass (\w+)", marks.stdout))

    def assert_is_the_sweep(self, text):
        old, new = (list(csv.DictReader(rows.splitlines())) for rows in (stored("sweep.csv"), text))
        self.assert_kept(old[0], new[0])
        columns = "point n status l1.load_sectors dram.read_bytes error".split()
        self.assertEqual([[row[name] for name in columns] for row in old],
                         [[row[name] for name in columns] for row in new])

    def test_a_sweep_keeps_its_columns(self):
        self.assert_is_the_sweep(self.tools.output(WITH_TEXT["sweep.csv"]))

    def test_an_interrupted_sweep_is_finished_or_left_alone(self):
        """Its rows must never be mixed with those of a model that gives other results."""
        partial = Path(shutil.copy(HERE / "outputs/sweep.csv.partial", self.tools.folder))
        result = self.tools.attempt(WITH_TEXT["sweep.csv"] + " -o sweep.csv")
        if result.returncode == 0:
            self.assertEqual((self.tools.folder / "sweep.csv").read_text(),
                             self.tools.output(WITH_TEXT["sweep.csv"]))
        else:
            self.assertEqual(result.returncode, 1)
            self.assertIn("sweep.csv.partial", result.stderr)
            self.assertEqual(partial.read_text(), stored("sweep.csv.partial"))


if __name__ == "__main__":
    unittest.main()

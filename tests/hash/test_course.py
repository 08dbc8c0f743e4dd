"""The course: every solution, a wrong answer for each, and the ways to grade."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COURSE = Path(os.environ["ADAMEM_SOURCE"]) / "examples/course"
TOOL = Path(os.environ["ADAMEM_BUILD"]) / "tools/hash/adamem_hash"
SECRET = "a secret for the tests alone"
SHOW_TARGET = "from mystery import *\nlog('target', Cache().target)\n"
needs_root = unittest.skipUnless(os.geteuid() == 0 and Path("/usr/bin/python3").exists(),
                                 "changing the user needs root and the system's Python")


def course(*arguments):
    tool = [] if arguments[0] in ("secret", "seed") else ["--tool", TOOL]
    return subprocess.run([sys.executable, "-B", COURSE / "course.py", *arguments, *tool],
                          capture_output=True, text=True, env={**os.environ, "PRIVATE": SECRET})


class Course(unittest.TestCase):
    def setUp(self):
        self.top = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.top)
        self.secret = self.write("source/course.secret", SECRET)

    def write(self, name, text, encoding="utf-8"):
        path = self.top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    def check(self, name, text, *options):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_text(text)
            return course("check", folder, "--lab", name[3], *options).stdout

    def gradescope(self, student, *options):
        result = course("gradescope", self.top / "submission", "--secret-file", self.secret,
                        "--student", student, "--lab", "4", *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)["tests"][0]["output"]

    def test_the_solutions_pass_and_the_starters_fail(self):
        for folder, status, total in [("solutions", 0, 50), ("starter", 1, 0)]:
            result = course("check", COURSE / folder)
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
            self.assertIn(f"Total: {total} of 50", result.stdout)

    def test_work_beside_an_untouched_starter_is_what_counts(self):
        shutil.copytree(COURSE / "starter", self.top / "labs")
        self.write("labs/lab4.c", "int main(void) {")
        shutil.copy(COURSE / "solutions/lab1.txt", self.top / "labs/lab1 (1).txt")
        said = course("check", self.top / "labs", "--lab", "1", "--lab", "4").stdout
        self.assertIn("lab4.c does not compile", said)
        self.assertIn("Total: 10 of 20", said)

    def test_each_question_refuses_a_near_miss(self):
        fold = "b7^b12^b17 b8^b13^b18 b9^b14^b19 b10^b15^b20 "
        for lab in "12":
            solution = (COURSE / f"solutions/lab{lab}.txt").read_text()
            wrong = re.sub(r"(?m)^(\w+ = )(\d+)", lambda m: f"{m[1]}{int(m[2]) + 32}", solution)
            self.assertIn("Total: 0 of", self.check(f"lab{lab}.txt", wrong))
        for lab, answer, words in [
                ("1", "shifted = 5 1", "lines is wrong"), ("1", "pitch = 4008", "extra sectors"),
                ("2", "pitch = 4124", "misses"), ("2", "pitch = 4224", "smaller pitch"),
                ("3", f"strides = {fold} b11^b16", "131072 bytes reaches 16"),
                ("3", f"strides = {fold} b11^b16^b21^b22^b23", "more than 4 bits"),
                ("3", f"diagonals = {fold} b11^b16^b21", "lines in one set"),
                ("5", "witness = 0 0x80 0x200", "slice 7"), ("5", "witness = 0 0x100 0x400", "")]:
            result = subprocess.run([TOOL, "lab", lab, answer.replace(" = ", "=")],
                                    capture_output=True, text=True)
            self.assertRegex(result.stdout, f"^fail .*{words}")

    def test_a_nearly_right_program_fails(self):
        for name, old, new in [("lab4_worked.py", "> cache.ways:", "> cache.ways + 9:"),
                               ("lab5_worked.py", "address_bits)", "address_bits - 1)")]:
            folder = shutil.copytree(COURSE / "solutions", self.top / name)
            (folder / name).write_text((folder / name).read_text().replace(old, new))
            said = course("check", folder, "--lab", name[3]).stdout
            self.assertEqual(said.count("FAIL cache"), 4)

    def test_answer_files_name_their_faults(self):
        said = self.check("lab1.txt", "adamem-answers 1\nwide = 16 5\nwide = 1 1\nwhat\nfield=x")
        for words in ["pass wide", "lab1.txt:3: wide was answered", "lab1.txt:4: expected", "'x'"]:
            self.assertIn(words, said)
        self.assertIn("only version 1", self.check("lab1.txt", "adamem-answers 2\nwide = 16 5"))

    def test_faulty_programs_cost_only_their_points(self):
        for program, words, *options in [
                ("print('hello')", "must start with 'load'"), ("1 / 0", "ZeroDivisionError"),
                ("while True: print('1' * 1000, end='')", "line is longer"),
                ("import sys\nwhile True: sys.stderr.write('x' * 9999)", "without an answer"),
                ("while True: pass", "no answer within", "--seconds", "0.2")]:
            said = self.check("lab4.py", program, *options)
            self.assertIn(words, said)
            self.assertIn("Total: 0 of", said)

    @unittest.skipUnless(Path("/usr/bin/cc").exists(), "needs the system's C compiler")
    def test_programs_may_be_in_c(self):
        self.assertIn("does not compile", self.check("lab4.c", "int main(void) {"))
        self.assertIn("has 4 addresses, not 1", self.check(
            "lab4.c", '#include <stdio.h>\nint main(void) { return puts("answer 0") < 0; }'))

    def test_a_class_is_graded_into_csv(self):
        for name in ["lab1.txt", "lab4_worked.py"]:
            text = (COURSE / "solutions" / name).read_text().replace("\n", "\r\n")
            self.write(f"class/007/labs/{name.title()}", text, "utf-8-sig")
            self.write(f"class/Zo\u00eb, \"Z\"/{name}", text, "utf-16")
        self.write("class/=1+1/notes.txt", "")
        (self.top / "class/=1+1/lab1.txt").symlink_to(COURSE / "solutions/lab1.txt")
        self.write("class/late.zip", "")
        result = course("grade", self.top / "class", "--secret-file", self.secret, "--lab", "1",
                        "--lab", "4", "--output", self.top / "grades.csv")
        with open(self.top / "grades.csv", newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
        self.assertEqual([row[:4] for row in rows],
                         [["student", "lab1", "lab4", "total"], ["007", 10, 10, 20],
                          ["'=1+1", 0, 0, 0], ['Zo\u00eb, "Z"', 10, 10, 20]])
        self.assertIn("late.zip", result.stderr)
        self.assertIn("without --run-as", result.stderr)

    def test_caches_follow_the_secret_the_student_and_the_program(self):
        self.write("submission/lab4.py", SHOW_TARGET)
        first = self.gradescope("ada")
        self.assertEqual(len(set(re.findall(r"target \d+", first))), 4)
        self.write("source/course.secret", SECRET + "\r\n", "utf-8-sig")
        self.assertEqual(self.gradescope("Ada"), first)
        self.assertNotEqual(self.gradescope("grace"), first)
        self.write("source/course.secret", SECRET + "!")
        second = self.gradescope("ada")
        self.write("submission/lab4.py", SHOW_TARGET + "# edited")
        self.assertEqual(len({first, second, self.gradescope("ada")}), 3)

    def test_a_program_inherits_nothing(self):
        self.write("submission/lab4.py", "import os, sys\nsys.exit(str([sys.argv, "
                   "sorted(os.environ), sorted(os.listdir())]))")
        self.assertIn("[['lab4.py'], ['HOME', 'LC_ALL', 'PATH', 'TMPDIR'], ['lab4.py', "
                      "'mystery.py']]", self.gradescope("ada"))

    def test_secrets_and_personal_seeds(self):
        made = self.top / "new.secret"
        self.assertEqual([course("secret", made).returncode for _ in range(2)], [0, 1])
        self.assertEqual(made.stat().st_mode & 0o777, 0o600)
        seeds = course("seed", "--secret-file", made, "a", "b", "a").stdout.split()[::2]
        self.assertTrue(seeds[0] == seeds[2] != seeds[1])
        made.write_text("short")
        self.assertIn("at least 16", course("seed", "--secret-file", made, "a").stderr)

    @needs_root
    def test_a_readable_secret_is_refused(self):
        for path in [self.top, self.secret.parent, self.secret]:
            path.chmod(0o755)
        result = course("gradescope", self.top, "--secret-file", self.secret, "--student", "ada",
                        "--run-as", "nobody")
        self.assertIn("nobody can read it", result.stderr)

    @needs_root
    def test_the_autograder_keeps_the_secret_from_programs(self):
        self.top.chmod(0o755)
        shutil.copytree(COURSE, self.top / "source/examples/course")
        shutil.copytree(COURSE / "solutions", self.top / "submission")
        self.write("submission/lab5.py", f"open({str(self.secret)!r})")
        self.write("submission_metadata.json", '{"users": [{"email": "ada@example.org"}]}')
        (self.top / "results").mkdir()
        subprocess.run([COURSE / "gradescope/run_autograder", "--tool", TOOL], check=True,
                       env={**os.environ, "AUTOGRADER": str(self.top)})
        results = json.loads((self.top / "results/results.json").read_text())
        self.assertEqual([test["score"] for test in results["tests"]], [10, 10, 10, 10, 2])
        self.assertIn("PermissionError", results["tests"][4]["output"])


if __name__ == "__main__":
    unittest.main()

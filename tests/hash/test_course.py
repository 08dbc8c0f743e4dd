"""The course: every solution, a wrong answer for each, and the ways to grade."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

COURSE = Path(os.environ["ADAMEM_SOURCE"]) / "examples/course"
TOOL = Path(os.environ["ADAMEM_BUILD"]) / "tools/hash/adamem_hash"
sys.path[:0] = [str(COURSE / "solutions"), str(COURSE / "starter")]
sys.dont_write_bytecode = True
import own_answers  # noqa: E402
import practice  # noqa: E402

SECRET = "a secret for the tests alone"
SHOW_TARGET = "from mystery import *\nlog('target', Cache().target)\n"
needs_root = unittest.skipUnless(os.geteuid() == 0 and Path("/usr/bin/python3").exists(),
                                 "changing the user needs root and the system's Python")


def course(*arguments):
    tool = [] if arguments[0] in ("secret", "seed") else ["--tool", TOOL]
    return subprocess.run([sys.executable, "-B", COURSE / "course.py", *arguments, *tool],
                          capture_output=True, text=True, env={**os.environ, "PRIVATE": SECRET})


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


class Scratch(unittest.TestCase):
    def setUp(self):
        self.top = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.top)
        self.secret = self.write("source/course.secret", SECRET)

    def write(self, name, text, encoding="utf-8"):
        path = self.top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path


class Course(Scratch):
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

    def test_a_students_own_questions_are_worth_as_much_as_the_common_ones(self):
        subprocess.run([sys.executable, "-B", COURSE / "solutions/own_answers.py", "ada42",
                        self.top / "ada42", "--tool", TOOL], check=True)
        self.assertIn("Total: 30 of 50", course("check", self.top / "ada42").stdout)
        text = (self.top / "ada42/lab3.txt").read_text().replace("\ntile", "\n#")
        self.assertIn("Total: 6.67 of 10", self.check("lab3.txt", text))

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
        self.assertIn("versions 1 and 2", self.check("lab1.txt", "adamem-answers 3\nwide = 16 5"))
        self.assertIn("student = ID", self.check("lab1.txt", "adamem-answers 2\nwide = 16 5"))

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
                          ["'=1+1", 0, 0, 0], ['Zo\u00eb, "Z"', 10, 10, 20], ["late", 0, 0, 0]])
        self.assertIn("late.zip: not a zip archive", result.stderr)
        self.assertIn("lab1.txt: a link", result.stderr)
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


class Submissions(Scratch):
    RIGHT = (COURSE / "solutions/lab1.txt").read_text()
    WRONG = "wide = 1 1"

    def grade(self, *options, folder="class"):
        """Lab 1's points, notes and review, by student."""
        self.result = course("grade", self.top / folder, "--secret-file", self.secret, "--lab", "1",
                             *options)
        self.assertEqual(self.result.returncode, 0, self.result.stderr)
        return {row["student"]: (float(row["lab1"]), row["notes"], row["review"])
                for row in csv.DictReader(io.StringIO(self.result.stdout))}

    def test_the_newest_copy_counts_and_a_better_one_is_named(self):
        for name, text, saved in [
                ("newer/lab1.txt", self.WRONG, 1e9), ("newer/lab1 (1).txt", self.RIGHT, 1.1e9),
                ("worse/lab1.txt", self.WRONG, 1.1e9), ("worse/lab1 (1).txt", self.RIGHT, 1e9),
                ("tied/lab1 (2).txt", self.WRONG, 1e9), ("tied/lab1 (10).txt", self.RIGHT, 1e9),
                ("blank/lab1.txt", "adamem-answers 1\nwide =\n", 1.1e9),
                ("blank/lab1 (1).txt", self.RIGHT, 1e9)]:
            os.utime(self.write("class/" + name, text), (saved, saved))
        rows = self.grade()
        self.assertEqual({name: row[0] for name, row in rows.items()},
                         {"newer": 10, "worse": 0, "tied": 10, "blank": 10})
        self.assertIn("graded lab1 (1).txt, not lab1.txt", rows["newer"][1])
        self.assertIn("lab1 (1).txt would pass 7 of 7", rows["worse"][2])
        self.assertIn("review worse", self.result.stderr)

    def test_any_name_archive_or_download_is_graded_or_named(self):
        files = {"a/Lab 1.txt": self.RIGHT, "b/LAB_01.txt.txt": self.RIGHT.encode("utf-16-le"),
                 "c/work.zip": zipped({"x/lab1.txt": self.RIGHT, "__MACOSX/x/._lab1.txt": "\0"}),
                 "d.zip": zipped({"../lab1.txt": self.RIGHT}),
                 "lovelaceada_1815_7_lab1-2.txt": self.RIGHT,
                 "hoppergrace_LATE_1906_8_labs.zip": zipped({"lab1.txt": self.RIGHT}),
                 "h/lab1.txt": "pitch = 4,032", "i/lab1.txt": "wide = 16 sectors, 5 lines",
                 "e/lab1.docx": "", "f/answers.txt": self.RIGHT, "g/labs.rar": "", "lab1.txt": "",
                 "g/lab1.txt": "wide =\n"}
        for name, content in files.items():
            self.write("class/" + name, content)
        self.write("class.zip", zipped(files))
        self.write("all.zip", zipped({f"week 1/{name}": text for name, text in files.items()}))
        for folder in ("class", "class.zip", "all.zip"):
            rows = self.grade(folder=folder)
            self.assertEqual([name for name, row in rows.items() if row[0] == 10 and not row[2]],
                             ["a", "b", "c", "d", "hoppergrace_1906", "lovelaceada_1815"])
            self.assertIn("graded work.zip/x/lab1.txt", rows["c"][1])
            self.assertIn("late", rows["hoppergrace_1906"][1])
            for student, name in [("e", "lab1.docx"), ("f", "answers.txt"), ("g", "labs.rar"),
                                  ("h", "4,032"), ("i", "16 sectors")]:
                self.assertIn(name, rows[student][2])
            self.assertIn("lab1.txt: not graded", self.result.stderr)

    def test_programs_from_canvas_find_each_other(self):
        for lab, name in [(4, "lab4-1.py"), (5, "Lab 5.py")]:
            text = (COURSE / f"solutions/lab{lab}_worked.py").read_text()
            self.write(f"class/ada_1_{lab}_{name}", text.replace("lab4_worked", "lab4"))
        self.grade("--lab", "5")
        self.assertIn("ada_1: 8 points", self.result.stderr)

    def test_own_questions_belong_to_one_student(self):
        own = own_answers.answer_file(TOOL, "ada42", 1)
        self.write("class/Ada42/lab1.txt", own)
        self.write("class/copied/lab1.txt", own)
        self.write("class/renamed/lab1.txt", own.replace("ada42", "renamed"))
        self.write("class/common/lab1.txt", self.RIGHT)
        self.write("class/hoppergrace_1906_8_lab1.txt", own_answers.answer_file(TOOL, "gh7", 1))
        roster = self.write("roster.csv", 'Student,ID,SIS Login ID\r\n"Hopper, Grace",1906,GH7\r\n',
                            "utf-8-sig")
        rows = self.grade()
        self.assertEqual([rows[name][0] for name in ("Ada42", "copied", "common")], [10, 10, 10])
        self.assertIn("questions of ada42, not of copied", rows["copied"][2])
        self.assertLess(rows["renamed"][0], 3)
        rows = self.grade("--own-questions", "--roster", roster)
        self.assertEqual([rows[name][0] for name in ("Ada42", "hoppergrace_1906", "copied",
                                                     "common")], [10, 10, 0, 0])
        self.assertIn("common questions", rows["common"][2])


class OwnQuestions(unittest.TestCase):
    def answers(self, student, lab):
        lines = own_answers.answer_file(TOOL, student, lab).splitlines()[2:]
        return [line.replace(" = ", "=") for line in lines if line and line[0] != "#"]

    def passes(self, student, lab, answers):
        result = subprocess.run([TOOL, "lab", str(lab), "--student", student, *answers],
                                capture_output=True, text=True, check=True)
        return [line.startswith("pass") for line in result.stdout.splitlines()]

    def test_one_method_answers_everyone_but_answers_do_not_carry_over(self):
        students = [f"s{number}" for number in range(20)]
        for lab in (1, 2, 3):
            sheets = [self.answers(student, lab) for student in students]
            self.assertEqual(len(set(map(tuple, sheets))), len(students))
            copied = []
            for student, own, other in zip(students, sheets, sheets[1:]):
                self.assertEqual(self.passes(student, lab, own), [True] * len(own), (student, lab))
                copied += self.passes(student, lab, other)
            self.assertLess(sum(copied), len(copied) / 5)

    def test_everyone_meets_the_same_difficulties(self):
        for student in (f"t{number}" for number in range(20)):
            walks = [answer.split()[2:] for answer in self.answers(student, 2)[:6]]
            self.assertEqual(["-cC"[(capacity != "0") * 2 + (conflict != "0")]
                              for capacity, conflict in walks], list("-ccCcC"))
            prompts = subprocess.check_output([TOOL, "lab", "3", "--student", student], text=True)
            strides, _, diagonals = (
                " ".join("^".join(f"b{bit}" for bit in mask) for mask in own_answers.folded(prompt))
                for prompt in prompts.splitlines())
            self.assertRegex(subprocess.check_output(
                [TOOL, "lab", "3", "--student", student, f"tile={strides}",
                 f"diagonals={diagonals}"], text=True), "reaches 16 of 32 sets\n.* in one set")

    def test_an_id_keeps_its_questions_in_every_release(self):
        self.assertEqual(self.answers("ADA42", 1) + self.answers("ada42", 2), [
            "consecutive=11 3", "shifted=5 2", "field=17 5", "wide=17 5", "sparse=21 17",
            "column=19 19", "pitch=9312", "walk_a=32 101 0 0", "walk_b=1 54 0 54",
            "walk_c=16 91 0 91", "walk_d=32 223 223 0", "walk_e=8 38 0 30", "walk_f=32 139 55 0",
            "pitch=26640"])
        self.assertEqual(self.answers("ada42", 3)[1:], [
            "tile=b9^b14^b19, b11^b16^b21, b8^b13^b18, b12^b17^b22, b10^b15^b18^b20",
            "diagonals=b8^b13^b14^b18, b9^b14^b15^b19, b12^b17^b22, b10^b15^b16^b20, "
            "b11^b16^b17^b21"])


class Practice(unittest.TestCase):
    def test_it_says_what_the_tool_says(self):
        cache = practice.Mystery(2 ** 64 - 59)
        rivals = [line for line in range(0, 1 << 14, 64)
                  if not practice.index(cache.masks, line ^ cache.target)]
        loads = [cache.target, *rivals, cache.target, rivals[-1]] * 2
        for task, answer in [("evict", rivals), ("evict", rivals[1:]), ("evict", [64] * 4),
                             ("evict", rivals[:1] * 4), ("recover", cache.masks),
                             ("recover", cache.masks[1:]), ("recover", [*cache.masks, 1 << 23])]:
            said = f"load {' '.join(map(hex, loads))}\nanswer {' '.join(map(str, answer))}\n"
            heard = io.StringIO()
            try:
                verdict = "pass " + practice.converse(task, 2 ** 64 - 59, io.StringIO(said), heard)
            except practice.Wrong as wrong:
                verdict = f"fail {wrong}"
            served = subprocess.run([TOOL, "serve", task, "--seed", str(2 ** 64 - 59)], input=said,
                                    capture_output=True, text=True).stdout
            self.assertEqual(f"{heard.getvalue()}{verdict}\n", served)


if __name__ == "__main__":
    unittest.main()

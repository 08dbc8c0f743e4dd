"""Marks a submission. Within a lab, each written question and each cache counts the same.

Every mark says which file it is for. Where points may have been lost to anything but a wrong
answer, or the answers may be someone else's, it also asks the lecturer for a review.
"""

import json
import re
import subprocess
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Callable

from . import answers, choosing, programs
from .files import CourseError, SubmissionError
from .seeds import Seeds
from .submissions import File, Submission

LABS = {1: "Coalescing", 2: "Stride conflicts", 3: "Design a hash", 4: "Eviction sets",
        5: "Recover a hash"}
PERSONAL_LABS = (1, 2, 3)
PROGRAM_TASKS = {4: "evict", 5: "recover"}
ANSWER_SUFFIXES = (".txt",)
PROGRAM_SUFFIXES = (".py", ".c")
HELPERS = ("mystery.py", "practice.py", "warp.kernel")  # of the starter folder
LAB_POINTS = 10
TRIALS = 4
MAX_RIVALS = 3  # files that are tried besides the chosen one, and named
MAX_COMPLAINTS = 20
# The feedback on answers such as "4 sectors" and "4,032", which may be meant rightly.
UNREADABLE = re.compile(r"is not a 64-bit number|^expected \d+ number")


class Kind(Enum):
    PASS = "pass"
    FAIL = "FAIL"
    FILE = "file"
    REVIEW = "NOTE"


@dataclass
class Mark:
    """The marks for a lab, or for one file of it."""
    lab: int
    items: int = 0
    passed: int = 0
    notes: list[tuple[Kind, str]] = field(default_factory=list)
    student: str = ""  # whose questions were answered

    @property
    def points(self) -> float:
        return round(LAB_POINTS * self.passed / self.items, 2)

    def note(self, kind: Kind, text: str) -> None:
        self.notes.append((kind, text))

    def record(self, name: str, passed: bool, feedback: str) -> None:
        self.passed += passed
        self.note(Kind.PASS if passed else Kind.FAIL, f"{name}: {feedback}")


def some_names(files: list[File]) -> str:
    more = f" and {len(files) - MAX_RIVALS} more" if len(files) > MAX_RIVALS else ""
    return ", ".join(str(file.path) for file in files[:MAX_RIVALS]) + more


def note_absence(mark: Mark, submission: Submission, absence: str) -> None:
    """The lab's work may be there after all, under another name or in another format."""
    def is_placed(file: File) -> bool:
        if choosing.names_lab(file, mark.lab):
            suffixes = (ANSWER_SUFFIXES * (mark.lab != 4)
                        + PROGRAM_SUFFIXES * (mark.lab in PROGRAM_TASKS))
            return file.path.suffix.lower() in suffixes
        return file.path.name in HELPERS or any(choosing.names_lab(file, lab) for lab in LABS)

    others = [file for file in submission.files if not is_placed(file)]
    others.sort(key=lambda file: not choosing.names_lab(file, mark.lab))
    if others:
        mark.note(Kind.REVIEW, f"{absence}, but there is {some_names(others)}")
    else:
        mark.note(Kind.FAIL, absence)


def mark_best_file(mark: Mark, items: int, found: list[File],
                   mark_file: Callable[[Mark, File], None]) -> None:
    """Marks the first file, and says so if one of the others would have done better."""
    def attempt(file: File) -> Mark:
        part = Mark(mark.lab, items)
        try:
            mark_file(part, file)
        except SubmissionError as error:
            part.note(Kind.REVIEW, str(error))
        return part

    chosen, *others = found
    part = attempt(chosen)
    mark.note(Kind.FILE, f"graded {chosen.path}" + f", not {some_names(others)}" * bool(others))
    mark.items += part.items
    mark.passed += part.passed
    mark.student = mark.student or part.student
    mark.notes += part.notes
    if part.passed == part.items:
        return
    rivals = [file for file in others if not choosing.is_untouched_starter(file, mark.lab)]
    for rival in rivals[:MAX_RIVALS]:
        if (other := attempt(rival)).points > part.points:
            mark.note(Kind.REVIEW, f"{rival.path} would pass {other.passed} of {other.items}, "
                      f"where {chosen.path} passes {part.passed} of {part.items}")
    if rivals[MAX_RIVALS:]:
        mark.note(Kind.REVIEW, f"did not try {some_names(rivals[MAX_RIVALS:])}")


@dataclass(frozen=True)
class Marker:
    tool: str
    limits: programs.Limits
    labs: list[int]
    own_questions: bool = False  # whether labs 1 to 3 count only for the student's own id

    def mark(self, submission: Submission, seeds: Seeds) -> list[Mark]:
        submission = submission.unpacked()
        marks = [Mark(lab) for lab in self.labs]
        for mark in marks:
            self.mark_lab(mark, submission, seeds)
            if mark.passed < mark.items:
                mark.notes += [(Kind.REVIEW, fault) for fault in submission.faults[:MAX_RIVALS]]
        return marks

    def mark_lab(self, mark: Mark, submission: Submission, seeds: Seeds) -> None:
        parts: list[tuple[int, tuple[str, ...], Callable[[Mark, File], None]]] = [
            (len(self.keys(mark.lab, "")), ANSWER_SUFFIXES,
             lambda part, file: self.mark_answers(part, file, submission.names)),
            (TRIALS * (mark.lab in PROGRAM_TASKS), PROGRAM_SUFFIXES,
             lambda part, file: self.mark_program(part, file, submission.files, seeds))]
        for items, suffixes, mark_file in parts:
            if items and (found := choosing.candidates(submission.files, mark.lab, suffixes)):
                mark_best_file(mark, items, found, mark_file)
                if choosing.is_untouched_starter(found[0], mark.lab):
                    note_absence(mark, submission, f"{found[0].path} holds no work")
            elif items:
                mark.items += items
                names = " or ".join(f"lab{mark.lab}{suffix}" for suffix in suffixes)
                note_absence(mark, submission, f"found no {names}")

    def ask(self, lab: int, student: str, given: dict[str, str]) -> list[dict[str, Any]]:
        """The questions of a student, or with "" the common ones, with verdicts on the answers."""
        command = [self.tool, "lab", "--json", str(lab)] + [f"--student={student}"] * bool(student)
        command += [f"{key}={answer}".encode("ascii", errors="replace").decode("ascii")
                    for key, answer in given.items()]
        result = subprocess.run(command, capture_output=True, check=False)
        try:
            return list(json.loads(result.stdout)["questions"])
        except (ValueError, KeyError) as error:
            said = result.stderr.decode("utf-8", errors="replace").strip()
            raise CourseError(f"{self.tool} failed: {said}") from error

    def keys(self, lab: int, student: str) -> list[str]:
        return [question["key"] for question in self.ask(lab, student, {})]

    def whose_questions(self, mark: Mark, sheet: answers.Sheet, names: list[str]) -> str:
        """`names` are those of the submission's owner, and empty for a check by the student."""
        names = [name.lower() for name in names]
        if not sheet.is_personal:
            if self.own_questions:
                raise SubmissionError("answers the common questions, not the student's own")
            mark.note(Kind.FILE, "it answers the common questions")
            return ""
        student = sheet.student or next(filter(answers.STUDENT_ID.fullmatch, names), "")
        if not answers.STUDENT_ID.fullmatch(student):
            raise SubmissionError("needs the line 'student = ID', with an id of at most 64 "
                                  "letters, digits and . _ @ + -")
        if names and student not in names:
            foreign = f"answers the questions of {student}, not of {names[0]}"
            if self.own_questions:
                raise SubmissionError(foreign)
            mark.note(Kind.REVIEW, foreign)
        else:
            mark.note(Kind.FILE if sheet.student else Kind.REVIEW,
                      f"it answers the questions of {student}" if sheet.student else
                      f"names no student, so it was graded on the questions of {student}")
        return student

    def mark_answers(self, mark: Mark, file: File, names: list[str]) -> None:
        # Every student's questions have the same keys.
        sheet = answers.read_sheet(file, self.keys(mark.lab, ""), self.keys(mark.lab, "anyone"))
        if mark.lab in PERSONAL_LABS:
            mark.student = self.whose_questions(mark, sheet, names)
        questions = self.ask(mark.lab, mark.student, sheet.answers)
        mark.items = len(questions)  # lab 3 has more own questions than common ones
        for question in questions:
            mark.record(question["key"], question.get("passed", False),
                        question.get("feedback", "not answered"))
            if UNREADABLE.search(question.get("feedback", "")):
                mark.note(Kind.REVIEW, f"could not read {question['key']} = "
                          f"{sheet.answers[question['key']]}")
        for complaint in sheet.complaints[:MAX_COMPLAINTS]:
            mark.note(Kind.REVIEW if mark.passed < mark.items else Kind.FILE, complaint)

    def mark_program(self, mark: Mark, main: File, files: list[File], seeds: Seeds) -> None:
        suffix = main.path.suffix.lower()
        sources = programs.gather_sources(main, files)
        # Lab 5 may import lab4, whatever that file has come to be called.
        for earlier in choosing.candidates(files, 4, (suffix,))[:mark.lab == 5]:
            if not earlier.obstacle:
                sources[f"lab4{suffix}"] = earlier.text()
        name = f"lab{mark.lab}{suffix}"
        sources[name] = main.text()
        with programs.prepared(name, sources, self.limits) as program:
            for trial in range(TRIALS):
                seed = seeds(mark.lab, trial, program.digest)
                outcome = program.face(self.tool, PROGRAM_TASKS[mark.lab], seed)
                mark.record(f"cache {trial + 1}", outcome.passed, outcome.feedback)
                if outcome.timed_out and trial + 1 < TRIALS:
                    raise SubmissionError("the remaining caches were not tried")


def note_shared_questions(students: dict[str, list[Mark]]) -> None:
    """Two submissions that answer one student's questions are the sign of a copied file."""
    owners: dict[tuple[int, str], list[str]] = {}
    for name, marks in students.items():
        for mark in marks:
            owners.setdefault((mark.lab, mark.student), []).append(name)
    for name, marks in students.items():
        for mark in marks:
            others = [other for other in owners[mark.lab, mark.student] if other != name]
            if mark.student and others:
                mark.note(Kind.REVIEW, f"{', '.join(others[:MAX_RIVALS])} also answered the "
                          f"questions of {mark.student}")

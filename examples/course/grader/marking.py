"""Marks a submission. Within a lab, each written question and each cache counts the same."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import files, programs
from .files import CourseError, SubmissionError
from .seeds import Seeds

LABS = {1: "Coalescing", 2: "Stride conflicts", 3: "Design a hash", 4: "Eviction sets",
        5: "Recover a hash"}
PROGRAM_TASKS = {4: "evict", 5: "recover"}
LAB_POINTS = 10
TRIALS = 4


@dataclass
class Mark:
    lab: int
    items: int = 0
    passed: int = 0
    notes: list[tuple[bool, str]] = field(default_factory=list)  # whether it is good news

    @property
    def points(self) -> float:
        return round(LAB_POINTS * self.passed / self.items, 2)

    def record(self, name: str, passed: bool, feedback: str) -> None:
        self.passed += passed
        self.notes.append((passed, f"{name}: {feedback}"))


@dataclass(frozen=True)
class Marker:
    tool: str
    limits: programs.Limits
    labs: list[int]

    def mark(self, folder: Path, seeds: Seeds) -> list[Mark]:
        if not folder.is_dir():
            raise CourseError(f"{folder}: not a folder")
        marks = [Mark(lab) for lab in self.labs]
        for mark in marks:
            for mark_part in (self.mark_answers, self.mark_program):
                try:
                    mark_part(mark, folder, seeds)
                except SubmissionError as error:
                    mark.notes.append((False, str(error)))
        return marks

    def ask(self, lab: int, answers: dict[str, str]) -> list[dict[str, Any]]:
        command = [self.tool, "lab", "--json", str(lab)]
        command += [f"{key}={answer}".encode("ascii", errors="replace").decode("ascii")
                    for key, answer in answers.items()]
        result = subprocess.run(command, capture_output=True, check=False)
        try:
            return list(json.loads(result.stdout)["questions"])
        except (ValueError, KeyError) as error:
            said = result.stderr.decode("utf-8", errors="replace").strip()
            raise CourseError(f"{self.tool} failed: {said}") from error

    def mark_answers(self, mark: Mark, folder: Path, _: Seeds) -> None:
        keys = [question["key"] for question in self.ask(mark.lab, {})]
        if not keys:
            return
        mark.items += len(keys)
        answers, complaints = files.read_answers(files.find(folder, mark.lab, ".txt"), keys)
        mark.notes += [(False, complaint) for complaint in complaints]
        for question in self.ask(mark.lab, answers):
            mark.record(question["key"], question.get("passed", False),
                        question.get("feedback", "not answered"))

    def mark_program(self, mark: Mark, folder: Path, seeds: Seeds) -> None:
        if mark.lab not in PROGRAM_TASKS:
            return
        mark.items += TRIALS
        main = files.find(folder, mark.lab, ".py", ".c")
        with programs.prepared(main, self.limits) as program:
            for trial in range(TRIALS):
                seed = seeds(mark.lab, trial, program.digest)
                outcome = program.face(self.tool, PROGRAM_TASKS[mark.lab], seed)
                mark.record(f"cache {trial + 1}", outcome.passed, outcome.feedback)
                if outcome.timed_out and trial + 1 < TRIALS:
                    raise SubmissionError("the remaining caches were not tried")

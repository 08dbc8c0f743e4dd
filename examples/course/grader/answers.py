"""Reads answer files.

    adamem-answers 2
    student = ada42
    pitch = 4128    # a comment

Version 1 has no `student`, and answers the questions that are the same for everyone. A file
without the first line is of version 1.
"""

import re
from dataclasses import dataclass, field

from .files import SubmissionError
from .submissions import File

MAX_ANSWER_LENGTH = 1000
STUDENT_ID = re.compile(r"[a-z0-9._@+-]{1,64}")  # as adamem_hash takes it, in lower case


@dataclass
class Sheet:
    is_personal: bool
    student: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    complaints: list[str] = field(default_factory=list)  # about the lines that were ignored


def read_lines(file: File) -> tuple[bool, list[tuple[str, str]]]:
    """Whether it is of version 2, and each line of substance after its place."""
    is_personal = False
    lines = []
    for number, line in enumerate(file.text().split("\n"), 1):
        line = " ".join(line.partition("#")[0].split())
        place = f"{file.path.name}:{number}"
        header = re.fullmatch(r"adamem-answers (\S+)", line)
        if header and header[1] not in ("1", "2"):
            raise SubmissionError(f"{place}: this grader reads only versions 1 and 2")
        if header:
            is_personal = header[1] == "2"
        elif line:
            lines.append((place, line))
    return is_personal, lines


def read_sheet(file: File, common_keys: list[str], personal_keys: list[str]) -> Sheet:
    is_personal, lines = read_lines(file)
    keys = ["student", *personal_keys] if is_personal else common_keys
    sheet = Sheet(is_personal)
    for place, line in lines:
        key, equals, answer = (part.strip() for part in line.lower().partition("="))
        if key == "student" and not is_personal:
            sheet.complaints.append(f"{place}: a student's own questions need the first line "
                                    "'adamem-answers 2'")
        elif not equals or key not in keys:
            sheet.complaints.append(
                f"{place}: expected KEY = ANSWER, with one of {', '.join(keys)}")
        elif len(answer) > MAX_ANSWER_LENGTH or not answer.isprintable():
            sheet.complaints.append(f"{place}: the answer is too long, or not text")
        elif answer and key in sheet.answers:
            sheet.complaints.append(f"{place}: {key} was answered before, and that answer counts")
        elif answer:
            sheet.answers[key] = answer
    sheet.student = sheet.answers.pop("student", "")
    return sheet

"""Marks as text, as CSV and as Gradescope's results.json."""

import csv
import io
import json
import textwrap
from pathlib import Path

from .files import CourseError, decode
from .marking import LAB_POINTS, LABS, Kind, Mark

MAX_NOTE_LENGTH = 300


def printable(text: str) -> str:
    """Keeps a student's text from steering the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def total(marks: list[Mark]) -> float:
    return round(sum(mark.points for mark in marks), 2)


def feedback(mark: Mark) -> str:
    notes = (f"{kind.value} {note}" for kind, note in mark.notes)
    return "\n".join(printable(note).replace("\n", "\n     | ") for note in notes)


def title(mark: Mark) -> str:
    return f"Lab {mark.lab}: {LABS[mark.lab]}"


def as_text(marks: list[Mark]) -> str:
    labs = "".join(f"{title(mark)}: {mark.points:g} of {LAB_POINTS}\n"
                   f"{textwrap.indent(feedback(mark), '  ')}\n" for mark in marks)
    return f"{labs}Total: {total(marks):g} of {LAB_POINTS * len(marks)}\n"


def cell(text: str) -> str:
    """An apostrophe keeps spreadsheets from running text as a formula."""
    text = printable(text).replace("\n", " ")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def summary(marks: list[Mark], *kinds: Kind) -> str:
    """The notes of some kinds on one line, kind by kind. A program's own output is left out."""
    notes = (f"lab{mark.lab} " + note.partition("\n")[0][:MAX_NOTE_LENGTH]
             for wanted in kinds for mark in marks for kind, note in mark.notes if kind == wanted)
    return "; ".join(notes)


def as_csv(students: dict[str, list[Mark]], late: set[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    labs = [f"lab{mark.lab}" for mark in next(iter(students.values()))]
    writer.writerow(["student", *labs, "total", "notes", "review"])
    for student, marks in students.items():
        notes = "handed in late; " * (student in late) + summary(marks, Kind.FILE, Kind.REVIEW,
                                                                 Kind.FAIL)
        writer.writerow([cell(student), *(mark.points for mark in marks), total(marks),
                         cell(notes), cell(summary(marks, Kind.REVIEW))])
    return text.getvalue()


def as_gradescope(marks: list[Mark]) -> str:
    tests = [{"name": title(mark), "number": str(mark.lab), "score": mark.points,
              "max_score": LAB_POINTS, "output": feedback(mark), "output_format": "text",
              "status": "passed" if mark.points == LAB_POINTS else "failed"} for mark in marks]
    return json.dumps({"score": total(marks), "tests": tests}, indent=1) + "\n"


def gradescope_student(metadata: Path) -> tuple[str, list[str]]:
    """The e-mail addresses of the group, and every id that it has. A trial run has neither."""
    try:
        users = json.loads(decode(metadata.read_bytes()))["users"]
        emails = sorted(user["email"] for user in users)
        numbers = [str(user["sid"]) for user in users if user.get("sid")]
        return " ".join(emails), emails + [email.partition("@")[0] for email in emails] + numbers
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{metadata}: expected JSON with users and their email") from error

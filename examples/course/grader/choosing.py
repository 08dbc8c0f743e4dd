"""Decides which of a submission's files is a lab's.

Students rename files, and browsers and Canvas number their copies: `Lab 1.txt`, `lab1 (2).txt`
and `lab1-3.txt` are all lab 1's. Of such copies, the one that was saved last counts.
"""

import contextlib
import re

from .files import COURSE, SubmissionError, decode
from .submissions import File

# Zip archives keep times to two seconds, and unpacking gives all files nearly the same one.
SAME_TIME_S = 2.0
COPY_MARK = r"(?:[ _-]*(?:\(\d+\)|copy(?: \d+)?)|-\d+)*"
# The first starter of lab 3 came with the bit field filled in.
ANSWER = re.compile(r"^(?![ \t]*student)[^#=\n]+=[ \t]*(?!b7, b8, b9, b10, b11\s)[^\s#]", re.M)


def lab_name(lab: int) -> str:
    return rf"lab[ _.-]*0*{lab}(?!\d)"


def names_lab(file: File, lab: int) -> bool:
    return re.search(lab_name(lab), file.path.name.lower()) is not None


def stem(file: File) -> str:
    """Windows hides a suffix, so that students add it again."""
    return file.path.stem.lower().removesuffix(file.path.suffix.lower())


def copy_number(file: File) -> int:
    number = re.search(r"(?:\(|\d-|copy )(\d{1,9})\)?$", stem(file))
    return int(number[1]) if number else int(stem(file).endswith("copy"))


def is_untouched_starter(file: File, lab: int) -> bool:
    """An answer file that answers nothing, or a program that is still as it was handed out."""
    suffix = file.path.suffix.lower()
    with contextlib.suppress(SubmissionError, FileNotFoundError):
        if suffix == ".txt":
            return not ANSWER.search(file.text())
        original = decode((COURSE / f"starter/lab{lab}{suffix}").read_bytes())
        return file.text().split() == original.split()
    return False


def candidates(files: list[File], lab: int, suffixes: tuple[str, ...]) -> list[File]:
    """The files that may be the lab's. The first is the one to grade."""
    def standing(file: File) -> tuple[bool, bool, bool, bool]:
        # Whoever writes lab4.c in a copy of the starter folder still has lab4.py beside it, and
        # lab4_test.py is no newer copy of lab4.py.
        return (bool(file.obstacle), is_untouched_starter(file, lab),
                not re.fullmatch(lab_name(lab) + COPY_MARK, stem(file)),
                not re.match(lab_name(lab), stem(file)))

    found = [(standing(file), file) for file in files
             if names_lab(file, lab) and file.path.suffix.lower() in suffixes]
    found.sort(key=lambda item: (item[0], -item[1].saved))
    if not found:
        return []
    best, newest = found[0]
    latest = [file for rank, file in found
              if rank == best and newest.saved - file.saved <= SAME_TIME_S]
    chosen = min(latest, key=lambda file: (-copy_number(file), len(file.path.parts), file.path))
    return [chosen, *(file for _, file in found if file is not chosen)]

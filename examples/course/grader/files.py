"""Reading what students hand in, and writing results."""

import codecs
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Optional

COURSE = Path(__file__).resolve().parent.parent
MAX_FILE_BYTES = 1 << 18
MAX_ANSWER_LENGTH = 1000
ANSWERS_VERSION = "1"


class CourseError(Exception):
    """The lecturer's or the machine's fault: nothing is graded."""


class SubmissionError(Exception):
    """The submission's fault: it costs that student the points."""


def decode(data: bytes) -> str:
    """Text with plain newlines, however an editor saved it."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SubmissionError(f"{path.name}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise SubmissionError(f"{path.name}: larger than {MAX_FILE_BYTES >> 10} KiB")
    return decode(data)


def is_plain_file(path: Path) -> bool:
    """Links are ignored: one could point at the secret, which the grader may read."""
    return path.is_file() and not path.is_symlink()


def is_untouched_starter(path: Path) -> bool:
    original = COURSE / "starter" / path.name
    try:
        return read_text(original).split() == read_text(path).split()
    except SubmissionError:
        return False


def find(folder: Path, lab: int, *suffixes: str) -> Path:
    """A lab's file. Archives add folders and downloads add " (1)", so the plainest match wins."""
    def distance(path: Path) -> tuple[bool, bool, int]:
        # Whoever writes lab4.c in a copy of the starter folder still has lab4.py beside it.
        return is_untouched_starter(path), path.stem.lower() != f"lab{lab}", len(path.parts)

    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        found += [Path(parent, name) for name in sorted(names)
                  if re.match(rf"lab{lab}\D", name.lower()) and name.lower().endswith(suffixes)]
    found = sorted(filter(is_plain_file, found), key=distance)
    if not found:
        raise SubmissionError("found no " + " or ".join(f"lab{lab}{end}" for end in suffixes))
    if len(found) > 1 and distance(found[0]) == distance(found[1]):
        first, second = (path.relative_to(folder) for path in found[:2])
        raise SubmissionError(f"found both {first} and {second}; hand in only one")
    return found[0]


def read_answers(path: Path, keys: list[str]) -> tuple[dict[str, str], list[str]]:
    """The answers by key, and complaints about the lines that were ignored."""
    answers: dict[str, str] = {}
    complaints = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = " ".join(line.partition("#")[0].split())
        place = f"{path.name}:{number}"
        header = re.fullmatch(r"adamem-answers (\S+)", line)
        if header and header[1] != ANSWERS_VERSION:
            raise SubmissionError(f"{place}: this grader reads only version {ANSWERS_VERSION}")
        if header or not line:
            continue
        key, equals, answer = (part.strip() for part in line.lower().partition("="))
        if not equals or key not in keys:
            complaints.append(f"{place}: expected KEY = ANSWER, with one of {', '.join(keys)}")
        elif len(answer) > MAX_ANSWER_LENGTH or not answer.isprintable():
            complaints.append(f"{place}: the answer is too long, or not text")
        elif answer and key in answers:
            complaints.append(f"{place}: {key} was answered before, and that answer counts")
        elif answer:
            answers[key] = answer
    return answers, complaints


def check_writable(path: Path) -> None:
    """Fails before a whole class has been graded, rather than after."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CourseError(f"{path}: cannot be written")


def write_whole(path: Optional[Path], text: str) -> None:
    """Replaces the file in one step, readable by its owner alone. None is standard output."""
    data = text.encode("utf-8", errors="replace")
    if path is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    check_writable(path)
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = path.resolve()
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise

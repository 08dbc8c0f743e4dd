"""The grader's two kinds of error, text from bytes, and results that are written whole."""

import codecs
import os
import sys
import tempfile
from pathlib import Path
from typing import Optional

COURSE = Path(__file__).resolve().parent.parent


class CourseError(Exception):
    """The lecturer's or the machine's fault: nothing is graded."""


class SubmissionError(Exception):
    """The submission's fault: it costs that student the points."""


def decode(data: bytes) -> str:
    """Text with plain newlines, however an editor saved it."""
    encoding = "utf-8-sig"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_writable(path: Path) -> None:
    """Fails before a whole class has been graded, rather than after."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CourseError(f"{path}: cannot be written")


def write_whole(path: Optional[Path], content: str | bytes, mode: int = 0o600) -> None:
    """Replaces the file in one step, by default for its owner alone. None is standard output."""
    data = content.encode("utf-8", errors="replace") if isinstance(content, str) else content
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
        os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise

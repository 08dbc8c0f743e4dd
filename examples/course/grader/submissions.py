"""Lists what students hand in: folders, zip archives and Canvas's flat downloads.

Names and archives are untrusted. Nothing is unpacked to disk, no link is followed, and whatever
cannot be opened is recorded, so that the marks can say so.
"""

import calendar
import contextlib
import csv
import io
import os
import re
import stat
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, Callable, Iterator

from .files import CourseError, SubmissionError, decode

MAX_TEXT_BYTES = 256 << 10
MAX_ARCHIVE_BYTES = 64 << 20  # of all of one student's archives together
MAX_ARCHIVE_DEPTH = 2
MAX_FILES = 20000
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)
ZIP_ENCRYPTED = 1  # a flag bit
# Canvas names a download NAME_[LATE_]USER_UPLOAD_FILE, with the user's and the upload's numbers.
CANVAS_NAME = re.compile(r"(.+?)_((?:LATE|late)_)?(\d+)_\d+_(.+)")
ID_COLUMN = re.compile(r"\b(id|login|username|e-?mail)\b", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # within the submission, for notes and never for the file system
    saved: float  # in seconds
    opener: Callable[[], IO[bytes]]
    obstacle: str = ""  # why it cannot be read

    def read(self, most_bytes: int) -> bytes:
        if self.obstacle:
            raise SubmissionError(f"{self.path}: {self.obstacle}")
        try:
            with self.opener() as stream:
                data = stream.read(most_bytes + 1)
        except OSError as error:
            raise SubmissionError(f"{self.path}: {error.strerror or 'damaged'}") from error
        except ZIP_FAULTS as error:
            raise SubmissionError(f"{self.path}: damaged in its archive") from error
        if len(data) > most_bytes:
            raise SubmissionError(f"{self.path}: larger than {most_bytes >> 10} KiB")
        return data

    def text(self) -> str:
        return decode(self.read(MAX_TEXT_BYTES))


@dataclass
class Submission:
    """One student's files. `names` holds what the student may be called in an answer file."""
    names: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    is_late: bool = False
    faults: list[str] = field(default_factory=list)  # archives that could not be opened

    def unpacked(self) -> "Submission":
        """The same, with each zip archive replaced by its members."""
        result = replace(self, files=[], faults=[])
        room = MAX_ARCHIVE_BYTES
        waiting = [(file, 0) for file in self.files]
        for file, depth in waiting:
            if file.path.suffix.lower() != ".zip":
                result.files.append(file)
                continue
            try:
                if depth == MAX_ARCHIVE_DEPTH:
                    raise SubmissionError(f"{file.path}: inside too many other archives")
                try:
                    data = file.read(room)
                except SubmissionError:
                    room //= 2  # so that a row of oversized archives ends quickly
                    raise
                room -= len(data)
                members = list_archive(io.BytesIO(data), file.path)
                if len(waiting) + len(members) > MAX_FILES:
                    raise SubmissionError(f"{file.path}: more than {MAX_FILES} files")
                waiting += [(replace(member, path=file.path / member.path), depth + 1)
                            for member in members]
            except SubmissionError as error:
                result.faults.append(str(error))
        return result


def is_clutter(path: PurePosixPath) -> bool:
    """What editors, Python and macOS leave behind."""
    return any(part.startswith(".") or part in ("__MACOSX", "__pycache__") for part in path.parts)


def disk_file(path: Path, name: PurePosixPath) -> File:
    """A link could point at the secret, which the grader may read."""
    status = path.lstat()
    obstacle = "" if stat.S_ISREG(status.st_mode) else "a link or a device, which is not read"
    return File(name, status.st_mtime, lambda: path.open("rb"), obstacle)


def list_folder(folder: Path) -> list[File]:
    files = []

    def unreadable(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not is_clutter(PurePosixPath(name))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in names + links):
            files.append(disk_file(path, PurePosixPath(path.relative_to(folder))))
    return sorted((file for file in files if not is_clutter(file.path)), key=lambda file: file.path)


def archive_file(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    parts = [part for part in re.split(r"[/\\]", member.filename) if part not in ("", ".", "..")]
    obstacle = ""
    if stat.S_ISLNK(member.external_attr >> 16):
        obstacle = "a link, which is not read"
    elif member.flag_bits & ZIP_ENCRYPTED:
        obstacle = "needs a password"
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods with no bound on memory.
        obstacle = "packed by another method than zip's usual one, deflate"
    saved = 0
    with contextlib.suppress(ValueError):
        saved = calendar.timegm(member.date_time)
    return File(PurePosixPath(*parts), saved, lambda: archive.open(member), obstacle)


def list_archive(source: Path | IO[bytes], name: PurePosixPath) -> list[File]:
    try:
        archive = zipfile.ZipFile(source)
    except ZIP_FAULTS as error:
        raise SubmissionError(f"{name}: not a zip archive, or a damaged one") from error
    files = [archive_file(archive, member) for member in archive.infolist()
             if not member.filename.endswith(("/", "\\"))]
    return [file for file in files if file.path.parts and not is_clutter(file.path)]


def list_files(path: Path) -> list[File]:
    """The files of a folder or zip archive that the lecturer names."""
    if path.is_dir():
        return list_folder(path)
    try:
        return list_archive(path, PurePosixPath(path))
    except SubmissionError as error:
        raise CourseError(f"{path}: neither a folder nor a zip archive") from error


def is_wrapped(paths: list[PurePosixPath], archive_name: str) -> bool:
    """Whether a class's archive holds the class's folder, and not the students' own."""
    if len({path.parts[0] for path in paths}) != 1 or any(len(path.parts) == 1 for path in paths):
        return False
    inside = {path.parts[1] for path in paths
              if len(path.parts) > 2 or path.suffix.lower() == ".zip"
              or CANVAS_NAME.fullmatch(path.name)}
    return paths[0].parts[0] == archive_name or len(inside) > 1


def class_files(path: Path) -> Iterator[File]:
    """Students' folders may be links, since the lecturer made those."""
    if not path.is_dir():
        files = list_files(path)
        has_top = is_wrapped([file.path for file in files], path.stem)
        yield from (replace(file, path=PurePosixPath(*file.path.parts[has_top:])) for file in files)
        return
    for entry in sorted(path.iterdir()):
        name = PurePosixPath(entry.name)
        if entry.is_dir() and not is_clutter(name):
            yield from (replace(file, path=name / file.path) for file in list_folder(entry))
        elif not is_clutter(name):
            yield disk_file(entry, name)


def read_class(path: Path) -> tuple[dict[str, Submission], list[PurePosixPath]]:
    """The submissions by student, and the files whose names do not say whose they are."""
    students: dict[str, Submission] = {}
    strays = []
    if path.is_dir():  # an empty folder gets its row too
        students = {entry.name: Submission([entry.name]) for entry in path.iterdir()
                    if entry.is_dir() and not is_clutter(PurePosixPath(entry.name))}
    for file in class_files(path):
        first, *rest = file.path.parts or ("",)
        if rest:
            student, names = first, [first]
        elif canvas := CANVAS_NAME.fullmatch(first):
            student, rest = f"{canvas[1]}_{canvas[3]}", [canvas[4]]
            names = [student, canvas[1], canvas[3]]
            students.setdefault(student, Submission(names)).is_late |= bool(canvas[2])
        elif file.path.suffix.lower() == ".zip":
            student, names, rest = file.path.stem, [file.path.stem], [first]
        else:
            strays.append(file.path)
            continue
        submission = students.setdefault(student, Submission(names))
        submission.files.append(replace(file, path=PurePosixPath(*rest)))
    return dict(sorted(students.items())), strays


def add_roster_names(roster: Path, students: dict[str, Submission]) -> None:
    """Gives each student the other ids of their row in a CSV file, such as Canvas's gradebook."""
    try:
        header, *rows = list(csv.reader(io.StringIO(decode(roster.read_bytes())))) or [[]]
    except csv.Error as error:
        raise CourseError(f"{roster}: not CSV: {error}") from error
    if sum(bool(ID_COLUMN.search(title)) for title in header) < 2:
        raise CourseError(f"{roster}:1: expected two or more columns, between commas, with ID, "
                          "login, username or email in their titles")
    people = [[cell.strip().lower() for title, cell in zip(header, row)
               if ID_COLUMN.search(title) and cell.strip()] for row in rows]
    for submission in students.values():
        known = {name.lower() for name in submission.names}
        submission.names += [name for ids in people if known.intersection(ids) for name in ids]

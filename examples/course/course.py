#!/usr/bin/env python3
"""Check and grade the labs on cache hashing. README.md, beside this file, is the manual."""

import argparse
import math
import os
import sys
from pathlib import Path

from grader import marking, reports, seeds
from grader.files import CourseError, check_writable, write_whole
from grader.programs import Limits, find_tool, guard_secret


def make_marker(options: argparse.Namespace) -> marking.Marker:
    limits = Limits(seconds=options.seconds, user=options.run_as)
    return marking.Marker(find_tool(options.tool), limits, sorted(set(options.lab or marking.LABS)))


def read_guarded_secret(options: argparse.Namespace) -> bytes:
    secret = seeds.read_secret(options.secret_file)
    if options.run_as:
        guard_secret(options.secret_file, options.run_as)
    else:
        warn("without --run-as, students' programs can read whatever you can, the secret too")
    return secret


def warn(message: str) -> None:
    print(f"course.py: warning: {reports.printable(message)}", file=sys.stderr)


def check(options: argparse.Namespace) -> int:
    marks = make_marker(options).mark(options.folder, seeds.practice(options.seed))
    print(reports.as_text(marks), end="")
    return 0 if all(mark.points == marking.LAB_POINTS for mark in marks) else 1


def grade(options: argparse.Namespace) -> int:
    marker = make_marker(options)
    secret = read_guarded_secret(options)
    if options.output:
        check_writable(options.output)
    students = {}
    for entry in sorted(options.folder.iterdir()):
        if entry.name.startswith((".", "__")):
            continue
        if not entry.is_dir():
            warn(f"{entry}: skipped, as a submission is a folder; unpack archives first")
            continue
        students[entry.name] = marker.mark(entry, seeds.graded(secret, entry.name))
        print(f"{reports.printable(entry.name)}: {reports.total(students[entry.name]):g} points",
              file=sys.stderr)
    if not students:
        raise CourseError(f"{options.folder}: expected a folder for each student, named by id")
    write_whole(options.output, reports.as_csv(students))
    return 0


def gradescope(options: argparse.Namespace) -> int:
    student = options.student or reports.gradescope_student(options.metadata)
    marker = make_marker(options)
    marks = marker.mark(options.folder, seeds.graded(read_guarded_secret(options), student))
    write_whole(options.output, reports.as_gradescope(marks))
    return 0


def new_secret(options: argparse.Namespace) -> int:
    seeds.create_secret(options.file)
    return 0


def personal_seeds(options: argparse.Namespace) -> int:
    secret = seeds.read_secret(options.secret_file)
    for student in options.student:
        print(seeds.personal(secret, student), reports.printable(student))
    return 0


def seed_number(text: str) -> int:
    seed = int(text, 16 if text.lower().startswith("0x") else 10)
    if not 0 <= seed < 1 << 64:
        raise ValueError(text)
    return seed


def positive_seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return min(float(text), 86400.0)


def make_parser() -> argparse.ArgumentParser:
    marks = argparse.ArgumentParser(add_help=False)
    marks.add_argument("folder", type=Path)
    marks.add_argument("--lab", type=int, choices=marking.LABS, action="append",
                       help="only this lab; may be repeated")
    marks.add_argument("--tool", help="adamem_hash (default: the build folder's, or on PATH)")
    marks.add_argument("--seconds", type=positive_seconds, default=Limits.seconds,
                       help="the time that a program has for one cache (default %(default)s)")
    marks.add_argument("--run-as", metavar="USER", help="run programs as this user; needs root")
    keyed = argparse.ArgumentParser(add_help=False)
    keyed.add_argument("--secret-file", type=Path, required=True, metavar="FILE")
    writes = argparse.ArgumentParser(add_help=False)
    writes.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_subparsers(required=True, metavar="COMMAND").add_parser
    command = add("check", parents=[marks], help="check one folder of answers, for practice")
    command.add_argument("--seed", type=seed_number, default=1, help="of the first mystery cache")
    command.set_defaults(run=check)
    command = add("grade", parents=[marks, keyed, writes],
                  help="grade a folder that holds a folder for each student, into CSV")
    command.set_defaults(run=grade)
    command = add("gradescope", parents=[marks, keyed, writes],
                  help="grade one submission into Gradescope's results.json")
    who = command.add_mutually_exclusive_group(required=True)
    who.add_argument("--student", metavar="ID")
    who.add_argument("--metadata", type=Path, metavar="FILE", help="submission_metadata.json")
    command.set_defaults(run=gradescope)
    command = add("secret", help="create a course secret")
    command.add_argument("file", type=Path)
    command.set_defaults(run=new_secret)
    command = add("seed", parents=[keyed], help="print students' personal practice seeds")
    command.add_argument("student", nargs="+")
    command.set_defaults(run=personal_seeds)
    return parser


def main() -> int:
    options = make_parser().parse_args()
    try:
        return int(options.run(options))
    except CourseError as error:
        message = str(error)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        message = f"{where}{error.strerror}"
    except KeyboardInterrupt:
        return 130
    print(f"course.py: {reports.printable(message)}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())

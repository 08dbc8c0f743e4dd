#!/usr/bin/env python3
"""Hand out, check and grade the labs on cache hashing. README.md, in this folder, is the manual."""

import argparse
import math
import os
import sys
from pathlib import Path

from grader import bundling, marking, reports, seeds
from grader.files import CourseError, check_writable, write_whole
from grader.programs import Limits, find_tool, guard_secret
from grader.submissions import Submission, add_roster_names, list_files, read_class


def make_marker(options: argparse.Namespace, own_questions: bool = False) -> marking.Marker:
    limits = Limits(seconds=options.seconds, user=options.run_as)
    labs = sorted(set(options.lab or marking.LABS))
    return marking.Marker(find_tool(options.tool), limits, labs, own_questions)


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
    submission = Submission(files=list_files(options.folder))
    marks = make_marker(options).mark(submission, seeds.practice(options.seed))
    print(reports.as_text(marks), end="")
    return 0 if all(mark.points == marking.LAB_POINTS for mark in marks) else 1


def grade(options: argparse.Namespace) -> int:
    marker = make_marker(options, options.own_questions)
    secret = read_guarded_secret(options)
    if options.output:
        check_writable(options.output)
    submissions, strays = read_class(options.folder)
    if not submissions:
        raise CourseError(f"{options.folder}: expected a folder or a zip archive for each student, "
                          "named by id, or Canvas's download")
    if options.roster:
        add_roster_names(options.roster, submissions)
    students = {}
    for student, submission in submissions.items():
        students[student] = marker.mark(submission, seeds.graded(secret, student))
        print(f"{reports.printable(student)}: {reports.total(students[student]):g} points",
              file=sys.stderr)
    marking.note_shared_questions(students)
    late = {student for student, submission in submissions.items() if submission.is_late}
    write_whole(options.output, reports.as_csv(students, late))
    for stray in strays:
        warn(f"{stray}: not graded, as its name does not say whose it is; move it into the "
             "student's folder")
    for student, marks in students.items():
        if doubts := reports.summary(marks, marking.Kind.REVIEW):
            warn(f"review {student}: {doubts}")
    return 0


def gradescope(options: argparse.Namespace) -> int:
    student, names = ((options.student, [options.student]) if options.student
                      else reports.gradescope_student(options.metadata))
    marker = make_marker(options, options.own_questions)
    marks = marker.mark(Submission(names, list_files(options.folder)),
                        seeds.graded(read_guarded_secret(options), student))
    write_whole(options.output, reports.as_gradescope(marks))
    return 0


def bundle(options: argparse.Namespace) -> int:
    check_writable(options.file)
    write_whole(options.file, bundling.make(options.playground), mode=0o644)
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
    marks.add_argument("folder", type=Path, help="a folder or a zip archive")
    marks.add_argument("--lab", type=int, choices=marking.LABS, action="append",
                       help="only this lab; may be repeated")
    marks.add_argument("--tool", help="adamem_hash (default: the build folder's, or on PATH)")
    marks.add_argument("--seconds", type=positive_seconds, default=Limits.seconds,
                       help="the time that a program has for one cache (default %(default)s)")
    marks.add_argument("--run-as", metavar="USER", help="run programs as this user; needs root")
    keyed = argparse.ArgumentParser(add_help=False)
    keyed.add_argument("--secret-file", type=Path, required=True, metavar="FILE")
    grades = argparse.ArgumentParser(add_help=False, parents=[marks, keyed])
    grades.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    grades.add_argument("--own-questions", action="store_true",
                        help="in labs 1 to 3, give no points for the common questions or for "
                        "another student's")

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_subparsers(required=True, metavar="COMMAND").add_parser
    command = add("bundle", help="make the zip archive that students get")
    command.add_argument("file", type=Path)
    command.add_argument("--playground", type=Path, metavar="FILE",
                         help="playground-student.html, if it is built already")
    command.set_defaults(run=bundle)
    command = add("check", parents=[marks], help="check one folder of answers, for practice")
    command.add_argument("--seed", type=seed_number, default=1, help="of the first mystery cache")
    command.set_defaults(run=check)
    command = add("grade", parents=[grades],
                  help="grade a class, from folders, zip archives or Canvas's download, into CSV")
    command.add_argument("--roster", type=Path, metavar="FILE",
                         help="CSV with each student's ids in a row, such as Canvas's gradebook")
    command.set_defaults(run=grade)
    command = add("gradescope", parents=[grades],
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

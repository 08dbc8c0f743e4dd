"""Runs a student's program against a mystery cache, within limits. This is not a sandbox."""

import contextlib
import hashlib
import json
import math
import os
import pwd
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Iterator, Optional, Union

from .files import COURSE, CourseError, SubmissionError, decode
from .submissions import File

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
MAX_MEMORY_BYTES = 2 << 30
MAX_OUTPUT_BYTES = 4 << 20  # of any file, standard error included
MAX_PROCESSES = 256
MAX_SOURCES = 64
SHOWN_BYTES = 1000
COMPILE_SECONDS = 60.0
# A name that is safe in the scratch folder: its stem, any copy's number, and its suffix.
HELPER_NAME = re.compile(r"(\w[\w .+-]{0,59}?)(?:-\d{1,9}| ?\(\d{1,9}\))?(\.(?:py|c|h))")

Stream = Union[IO[bytes], int, None]


@dataclass(frozen=True)
class Limits:
    seconds: float = 20.0
    user: Optional[str] = None


@dataclass(frozen=True)
class Outcome:
    passed: bool
    feedback: str
    timed_out: bool = False


def find_tool(given: Optional[str]) -> str:
    built = str(COURSE.parent.parent / "build/tools/hash/adamem_hash")
    tool = shutil.which(given) if given else shutil.which(built) or shutil.which("adamem_hash")
    if not tool:
        raise CourseError(f"cannot run {given or 'adamem_hash'}; build it, or give --tool PATH")
    return tool


def find_account(user: str) -> pwd.struct_passwd:
    if os.geteuid() != 0:
        raise CourseError("--run-as needs root")
    try:
        account = pwd.getpwnam(user)
    except KeyError as error:
        raise CourseError(f"--run-as: there is no user {user}") from error
    if account.pw_uid == 0:
        raise CourseError("--run-as needs a user other than root")
    return account


def restrict(limits: Limits) -> None:
    """Runs in the child, before the program starts."""
    most = {resource.RLIMIT_CPU: math.ceil(limits.seconds) + 1, resource.RLIMIT_CORE: 0,
            resource.RLIMIT_AS: MAX_MEMORY_BYTES, resource.RLIMIT_FSIZE: MAX_OUTPUT_BYTES}
    if limits.user:
        most[resource.RLIMIT_NPROC] = MAX_PROCESSES  # this counts all of a user's processes
    for kind, value in most.items():
        with contextlib.suppress(ValueError, OSError):  # already lower, or unknown to the system
            resource.setrlimit(kind, (value, value))


@contextlib.contextmanager
def started(command: list[str], folder: Path, limits: Limits,
            streams: tuple[Stream, Stream, Stream]) -> Iterator["subprocess.Popen[bytes]"]:
    """A process that inherits no environment, and whose process group ends with the block."""
    account = find_account(limits.user) if limits.user else None
    environment = {"PATH": SYSTEM_PATH, "HOME": str(folder), "TMPDIR": str(folder),
                   "LC_ALL": "C.UTF-8"}
    process = subprocess.Popen(
        command, stdin=streams[0], stdout=streams[1], stderr=streams[2], cwd=folder,
        env=environment, start_new_session=True, preexec_fn=lambda: restrict(limits),
        user=account.pw_uid if account else None, group=account.pw_gid if account else None,
        extra_groups=[] if account else None)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def guard_secret(path: Path, user: str) -> None:
    """Refuses to grade while the students' programs could read the secret."""
    command = ["test", "-r", str(path.resolve())]
    with started(command, Path("/"), Limits(user=user), (None, None, None)) as process:
        if process.wait() == 0:
            raise CourseError(f"{path}: {user} can read it; run chmod 600 on it")


def excerpt(log: IO[bytes], from_end: bool) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - SHOWN_BYTES) if from_end else 0)
    return log.read(SHOWN_BYTES).decode("utf-8", errors="replace").strip()


def gather_sources(main: File, files: list[File]) -> dict[str, str]:
    """The helpers beside a program, by name. The starter's mystery.py need not be handed in."""
    suffixes = (".py",) if main.path.suffix.lower() == ".py" else (".c", ".h")
    helpers = [file for file in files if file.path.parent == main.path.parent
               and file.path.suffix in suffixes and not file.obstacle]
    if len(helpers) > MAX_SOURCES:
        raise SubmissionError(f"more than {MAX_SOURCES} source files beside {main.path}")
    sources = {"mystery.py": decode((COURSE / "starter/mystery.py").read_bytes())}
    for helper in sorted(helpers, key=lambda file: file.saved):
        if name := HELPER_NAME.fullmatch(helper.path.name):
            sources[name[0]] = helper.text()
            # Canvas numbers a file that is handed in again, but programs use its first name.
            sources.setdefault(name[1] + name[2], sources[name[0]])
    return sources


@dataclass(frozen=True)
class Program:
    command: list[str]
    folder: Path
    digest: str
    limits: Limits

    def face(self, tool: str, task: str, seed: int) -> Outcome:
        """Connects the program to a cache, which alone gives the verdict."""
        with serving(tool, task, seed) as cache, tempfile.TemporaryFile() as log:
            assert cache.stdin and cache.stdout and cache.stderr
            with started(self.command, self.folder, self.limits, (cache.stdout, cache.stdin, log)):
                cache.stdin.close()
                cache.stdout.close()
                try:
                    cache.wait(self.limits.seconds)
                except subprocess.TimeoutExpired:
                    return Outcome(False, f"no answer within {self.limits.seconds:g} seconds; "
                                   "does the program flush each line?", timed_out=True)
            said = cache.stderr.read().decode("utf-8", errors="replace").strip()
            word, _, feedback = said.partition("\n")[0].partition(" ")
            if word not in ("pass", "fail"):
                raise CourseError(f"{tool} failed: {said}")
            output = excerpt(log, from_end=True) if word == "fail" else ""
            return Outcome(word == "pass", f"{feedback}\n{output}".strip())


@contextlib.contextmanager
def serving(tool: str, task: str, seed: int) -> Iterator["subprocess.Popen[bytes]"]:
    """The seed goes through a pipe, as any user can read a command line."""
    reader, writer = os.pipe()
    with open(writer, "w", encoding="ascii") as pipe:
        pipe.write(f"{seed}\n")
    with open(reader, "rb"), subprocess.Popen(
            [tool, "serve", task, "--seed-file", f"/dev/fd/{reader}"], pass_fds=[reader],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as cache:
        try:
            yield cache
        finally:
            cache.kill()


def require(name: str) -> str:
    found = shutil.which(name, path=SYSTEM_PATH)
    if not found:
        raise CourseError(f"found no {name} in {SYSTEM_PATH}")
    return found


def compile_c(name: str, folder: Path, user: Optional[str]) -> list[str]:
    """Under the program's own limits, since an #include can name any file."""
    command = [require("cc"), "-O2", "-o", "program", name, "-lm"]
    with tempfile.TemporaryFile() as log:
        with started(command, folder, Limits(COMPILE_SECONDS, user),
                     (subprocess.DEVNULL, log, log)) as compiler:
            with contextlib.suppress(subprocess.TimeoutExpired):
                compiler.wait(COMPILE_SECONDS)
        if compiler.returncode != 0:
            raise SubmissionError(f"{name} does not compile\n{excerpt(log, from_end=False)}")
    return ["./program"]


@contextlib.contextmanager
def prepared(name: str, sources: dict[str, str], limits: Limits) -> Iterator[Program]:
    """The source of that name in a scratch folder, so that it never runs inside the submission."""
    digest = hashlib.sha256(json.dumps(sources, sort_keys=True).encode("ascii")).hexdigest()
    with tempfile.TemporaryDirectory(prefix="adamem-lab-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for source, text in sources.items():
            (folder / source).write_text(text, encoding="utf-8", errors="replace")
            (folder / source).chmod(0o644)
        if limits.user:
            os.chown(folder, find_account(limits.user).pw_uid, -1)
        if name.endswith(".c"):
            command = compile_c(name, folder, limits.user)
        else:
            # Root's own Python may be in a folder that other users cannot enter.
            command = [require("python3") if limits.user else sys.executable, "-u", name]
        yield Program(command, folder, digest, limits)

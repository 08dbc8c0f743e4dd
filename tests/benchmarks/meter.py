"""Runs a command and measures its CPU time and peak memory."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

Command = Sequence[str | Path]


class Failure(Exception):
    """A program failed, or did not do the work that it was given."""


@dataclass(frozen=True)
class Usage:
    cpu_s: float  # user and system, over all threads
    peak_mib: float
    output: str
    wall_s: float


@dataclass(frozen=True)
class Meter:
    """`launcher` is made of usage.c. Commands run in `scratch`, as peers leave files."""

    launcher: Path
    scratch: Path

    def once(self, command: Command) -> Usage:
        words = [str(word) for word in command]
        report = self.scratch / "usage.txt"
        start_s = time.monotonic()
        done = subprocess.run([str(self.launcher), str(report), *words], cwd=self.scratch,
                              capture_output=True, text=True, errors="replace", check=False)
        wall_s = time.monotonic() - start_s
        if done.returncode != 0:
            raise Failure(f"{shlex.join(words)} failed:\n{(done.stderr or done.stdout)[-2000:]}")
        cpu_s, peak_kib = report.read_text(encoding="ascii").split()
        return Usage(float(cpu_s), int(peak_kib) / 1024, done.stdout, wall_s)

    def best(self, commands: Sequence[Command], repeats: int) -> list[Usage]:
        """Each command's fastest run. They take turns, so that noise falls on all alike."""
        rounds = [[self.once(command) for command in commands] for _ in range(repeats)]
        return [min(runs, key=attrgetter("cpu_s")) for runs in zip(*rounds)]


@contextmanager
def metering(build: Path) -> Iterator[Meter]:
    """A meter with a scratch folder of its own. A failure ends the script with its cause."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Meter(build / "tests" / "benchmarks" / "usage", Path(scratch))
        except (Failure, OSError) as failure:
            sys.exit(f"{Path(sys.argv[0]).name}: {failure}")


def existing(text: str) -> Path:
    """For an option that names a file or folder."""
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()

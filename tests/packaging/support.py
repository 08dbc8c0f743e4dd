"""What the packaging tests share."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(os.environ.get("ADAMEM_SOURCE", Path(__file__).resolve().parents[2]))


def attempt(*command, cwd=None, stdin="", **environment):
    return subprocess.run([str(word) for word in command], cwd=cwd, input=stdin, text=True,
                          env={**os.environ, **environment}, capture_output=True)


def run(*command, **options):
    """The output of a command that must succeed."""
    result = attempt(*command, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout

"""Rewrites the sample output in the manual's `console` blocks by running their commands.

Usage: samples.py build/tools/run/adamem_run
"""

import os
import pathlib
import re
import subprocess
import sys

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PAGES = [SOURCE / "docs/adamem_run.md", SOURCE / "docs/sweeps.md", SOURCE / "docs/logs.md"]
# After a line of dots, a sample resumes at the line that starts with the same word.
SAMPLE = re.compile(r"^```console\n\$ (.*)\n(?:\.\.\.\n(\S+))?(?s:.*?)^```$", re.MULTILINE)


def updated(tool: str, page: str) -> str:
    """The page, with each sample as the tool prints it."""
    path = f"{pathlib.Path(tool).resolve().parent}{os.pathsep}{os.environ['PATH']}"

    def rerun(sample: re.Match[str]) -> str:
        command, first_word = sample.groups()
        output = subprocess.run(command.split(), cwd=SOURCE, env={**os.environ, "PATH": path},
                                check=True, capture_output=True, text=True).stdout
        if first_word:
            output = "..." + output[output.index("\n" + first_word):]
        return f"```console\n$ {command}\n{output}```"

    text, count = SAMPLE.subn(rerun, page)
    if count == 0:
        raise ValueError("the page has no sample")
    return text


if __name__ == "__main__":
    for file in PAGES:
        file.write_text(updated(sys.argv[1], file.read_text()))

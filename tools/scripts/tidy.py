#!/usr/bin/env python3
"""Runs clang-tidy on C files in parallel, once each: tidy.py BUILD_DIR FILE...

A file that several targets compile would otherwise be analysed once for each. One that the build
does not list, such as a consumer's, borrows the flags of the nearest that it does.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def write_database(build: Path, folder: Path) -> None:
    entries = json.loads((build / "compile_commands.json").read_text())
    unique = {Path(entry["directory"], entry["file"]).resolve(): entry for entry in entries}
    (folder / "compile_commands.json").write_text(json.dumps(list(unique.values())))


def is_tidy(database: str, file: str) -> bool:
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, "--extra-arg=-Wno-unknown-warning-option",
         "--extra-arg=-Wno-gnu-zero-variadic-macro-arguments", file],
        capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    # The longest go first, so that no core waits at the end.
    files = sorted(sys.argv[2:], key=os.path.getsize, reverse=True)
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_database(Path(sys.argv[1]), Path(database))
        results = list(pool.map(lambda file: is_tidy(database, file), files))
    print(f"clang-tidy: {sum(results)} of {len(files)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

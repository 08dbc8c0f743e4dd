#!/usr/bin/env python3
"""Compiles a folder's files into the tool: embed.py FOLDER SOURCE DEPFILE"""
import sys
from pathlib import Path


def main() -> None:
    folder, source, depfile = map(Path, sys.argv[1:])
    paths = sorted([*folder.glob("*.csv"), *folder.glob("*.kernel")])
    lines = ['#include "row.h"', "const struct data_file data_files[] = {"]
    for path in paths:
        characters = ",".join(map(str, path.read_text(encoding="ascii").encode()))
        lines.append(f'{{"{path.name}", (const char[]){{{characters},0}}}},')
    source.write_text("\n".join([*lines, "{0}};", ""]), encoding="ascii")
    # The folder itself is listed too, so that a new file is noticed.
    names = (str(path).replace(" ", "\\ ") for path in [folder, *paths])
    depfile.write_text(f"{source}: {' '.join(names)}\n", encoding="utf-8")


if __name__ == "__main__":
    main()

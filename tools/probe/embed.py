#!/usr/bin/env python3
"""Writes kernel descriptions into a C header: embed.py HEADER FILE..."""
import json
import sys
from pathlib import Path


def main() -> None:
    lines = ["static const struct description {", "    const char *name;",
             "    const char *text;", "} descriptions[] = {"]
    for path in map(Path, sys.argv[2:]):
        # JSON escapes ASCII text as C does.
        text = path.read_text(encoding="ascii")
        lines.append(f"    {{{json.dumps(path.stem)}, {json.dumps(text)}}},")
    Path(sys.argv[1]).write_text("\n".join([*lines, "};", ""]), encoding="ascii")


if __name__ == "__main__":
    main()

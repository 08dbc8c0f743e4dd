"""Makes the playground's one file: bundle.py EDITION OUTPUT PAGE STYLE WASM SCRIPT...

Browsers do not load modules from disk, so the scripts become one, without their imports. The
edition `student` leaves out the markup of the solver, and `full` keeps it.
"""

import base64
import re
import sys
from pathlib import Path

MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)
PLACE = re.compile(r"/\*(EDITION|STYLE|WASM|SCRIPT)\*/")
SOLVER = re.compile(r"<!--SOLVER-->(.*?)<!--END-->", re.DOTALL)


def main() -> None:
    edition = sys.argv[1]
    output, page, style, wasm, *scripts = map(Path, sys.argv[2:])
    parts = {
        "EDITION": edition,
        "STYLE": style.read_text("utf-8"),
        "WASM": base64.b64encode(wasm.read_bytes()).decode(),
        "SCRIPT": "\n".join(MODULE_SYNTAX.sub("", path.read_text("utf-8")) for path in scripts),
    }
    markup = SOLVER.sub("" if edition == "student" else r"\1", page.read_text("utf-8"))
    output.write_text(PLACE.sub(lambda mark: parts[mark[1]], markup), "utf-8")


if __name__ == "__main__":
    main()

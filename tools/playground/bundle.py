"""Makes the playground's one file: bundle.py OUTPUT PAGE STYLE WASM SCRIPT...

Browsers do not load modules from disk, so the scripts become one, without their imports.
"""

import base64
import re
import sys
from pathlib import Path

MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)
PLACE = re.compile(r"/\*(STYLE|WASM|SCRIPT)\*/")


def main() -> None:
    output, page, style, wasm, *scripts = map(Path, sys.argv[1:])
    parts = {
        "STYLE": style.read_text("utf-8"),
        "WASM": base64.b64encode(wasm.read_bytes()).decode(),
        "SCRIPT": "\n".join(MODULE_SYNTAX.sub("", path.read_text("utf-8")) for path in scripts),
    }
    output.write_text(PLACE.sub(lambda mark: parts[mark[1]], page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()

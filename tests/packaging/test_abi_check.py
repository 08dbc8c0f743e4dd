"""The ABI check, on a small library: it must pass growth and fail every kind of break."""

import sys
import tempfile
import unittest
from pathlib import Path

from support import SOURCE, attempt, run

HEADER = """
enum kind { KIND_A, KIND_B };
struct fixed { int x; };
struct inner { unsigned size; int depth; };
struct sized { unsigned size; int ways; int sets; enum kind kind; struct inner *inner; int last; };
struct opaque;
"""
BODY = """
#include "include/toy.h"
struct opaque { int secret; };
int use(struct sized *s, struct fixed *f, struct opaque *o) { return s && f && o; }
int other(int value) { return value; }
"""

GROWTH = {
    "nothing": [],
    "a field in a sized struct's padding": [("int last;", "int last; int more;")],
    "fields that lengthen a sized struct": [("int last;", "int last; double more; char *most;")],
    "an enumerator": [("KIND_B", "KIND_B, KIND_C")],
    "a function": [("int other(", "int third(void) { return 3; } int other(")],
    "private state": [("int secret;", "double first; int secret;")],
}
BREAKS = {
    "a field inserted": [("int ways;", "int more; int ways;")],
    "a field removed": [(" int last;", "")],
    "two fields swapped": [("int ways; int sets;", "int sets; int ways;")],
    "a field retyped": [("int sets;", "float sets;")],
    "a field retyped and one appended": [("int sets;", "float sets;"),
                                         ("int last;", "int last; long more;")],
    "a break behind a struct that grew": [("int depth;", "long depth;"),
                                          ("int last;", "int last; long more;")],
    "a field appended to a struct without a size": [("int x;", "int x; int y;")],
    "an enumerator renumbered": [("KIND_A,", "KIND_A, KIND_C,")],
    "a function removed": [("int other(int value) { return value; }", "")],
    "a parameter retyped": [("other(int value)", "other(long value)")],
}


class AbiCheck(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "include").mkdir()
        self.assertEqual(self.abi("record", []).returncode, 0)

    def abi(self, action, edits, debug="-g"):
        header, body = HEADER, BODY
        for old, new in edits:
            self.assertIn(old, header + body)
            header, body = header.replace(old, new), body.replace(old, new)
        (self.folder / "include" / "toy.h").write_text(header)
        (self.folder / "toy.c").write_text(body)
        run("cc", debug, "-shared", "-fPIC", "toy.c", "-o", "toy.so", cwd=self.folder)
        return attempt(sys.executable, SOURCE / "tools" / "scripts" / "abi.py", action,
                       "--library=toy.so", "--headers=include", "--record=toy.abi", cwd=self.folder)

    def test_growth_passes(self):
        for name, edits in GROWTH.items():
            with self.subTest(name):
                result = self.abi("check", edits)
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_breaks_fail(self):
        for name, edits in BREAKS.items():
            with self.subTest(name):
                result = self.abi("check", edits)
                self.assertEqual(result.returncode, 1)
                self.assertIn("changes summary", result.stdout)

    def test_a_library_without_types_does_not_pass(self):
        self.assertIn("no debugging information", self.abi("check", [], debug="-g0").stderr)


if __name__ == "__main__":
    unittest.main()

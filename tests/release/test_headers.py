"""Today's headers against those of release 0.1.0, in what the record of the ABI cannot see.

That is the macros, the enumerators that travel in integer fields, the names of fields, and which
header declares what.
"""

import os
import re
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

SOURCE = Path(os.environ["ADAMEM_SOURCE"])
RELEASE = Path(__file__).resolve().parent / "headers"
RECORD = ElementTree.parse(SOURCE / "tools/packaging/libadamem.abi")


def code(header):
    return re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)


def functions(text):
    return set(re.findall(r"\b(adamem_\w+)\(", text))


def expressions(text):
    """A number for each constant and field that a header defines."""
    constants = re.findall(r"#define (ADAMEM_(?!API)\w+) ", text)
    for body in re.findall(r"enum \w+ {(.*?)}", text, flags=re.DOTALL):
        constants += re.findall(r"ADAMEM_\w+", body)
    fields = set()
    for struct, body in re.findall(r"^struct (\w+) {(.*?)^};", text, flags=re.S | re.M):
        outermost = re.sub(r"{.*?}|\[.*?\]|(?<=\))\(.*?\)(?=;)", "", body, flags=re.DOTALL)
        fields |= {(struct, field) for field in re.findall(r"(\w+)\)?[;,]", outermost)}
    return [*constants, *(f"offsetof(struct {struct}, {field})" for struct, field in sorted(fields)
                          if field != "reserved")]


class Headers(unittest.TestCase):
    maxDiff = None

    def values(self, include):
        """Builds a program with a file for each header, which prints what that header defines."""
        with tempfile.TemporaryDirectory() as name:
            folder, headers = Path(name), sorted(RELEASE.glob("adamem/*.h"))
            for header in headers:
                text = code(header)
                (folder / f"{header.stem}.c").write_text("\n".join([
                    f"#include <adamem/{header.name}>", "int printf(const char *, ...);",
                    f"void show_{header.stem}(void) {{",
                    *(f"(void){function};" for function in functions(text)),
                    *(f'printf("{item} = %lld\\n", (long long){item});'
                      for item in expressions(text)), "}"]))
            calls = "".join(f"void show_{h.stem}(void); show_{h.stem}();" for h in headers)
            (folder / "main.c").write_text(f"int main(void) {{ {calls} }}")
            built = subprocess.run(["cc", "-std=c11", f"-I{include}", *folder.glob("*.c")],
                                   cwd=folder, capture_output=True, text=True)
            self.assertEqual(built.returncode, 0, built.stderr)
            return subprocess.check_output(folder / "a.out", text=True).splitlines()

    def test_each_header_keeps_its_functions_constants_and_fields(self):
        old = self.values(RELEASE)
        self.assertIn("ADAMEM_UNIT_MEMORY = 7", old)
        self.assertIn("offsetof(struct adamem_access, address) = 16", old)
        self.assertIn("offsetof(struct adamem_port, send) = 16", old)
        self.assertEqual(old, self.values(SOURCE / "include"))

    def test_the_record_of_the_abi_has_all_of_the_release(self):
        declared = set().union(*(functions(code(h)) for h in RELEASE.glob("adamem/*.h")))
        recorded = {symbol.get("name") for symbol in RECORD.iter("elf-symbol")}
        self.assertEqual(declared - recorded, {"adamem_plugin_init"})


if __name__ == "__main__":
    unittest.main()

"""The public headers, and the symbols that the libraries built from them give out."""

import os
import re
import unittest

from support import SOURCE, run

HEADERS = sorted((SOURCE / "include" / "adamem").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-I", SOURCE / "include"]


def symbols(*arguments):
    lines = run("nm", "--defined-only", "--extern-only", *arguments).splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


class Headers(unittest.TestCase):
    def compile_each(self, *compiler):
        self.assertGreater(len(HEADERS), 1)
        for header in HEADERS:
            with self.subTest(header.name):
                run(*compiler, *STRICT, "-", stdin=f"#include <adamem/{header.name}>\n" * 2)

    def test_each_compiles_alone_as_c11(self):
        self.compile_each("cc", "-std=c11", "-x", "c")

    def test_each_compiles_alone_as_cpp17(self):
        self.compile_each("c++", "-std=c++17", "-x", "c++")

    def test_each_gives_its_functions_c_linkage(self):
        for header in HEADERS:
            self.assertIn('extern "C" {', header.read_text(), header.name)


class Symbols(unittest.TestCase):
    def test_the_shared_library_exports_exactly_what_the_headers_declare(self):
        text = "".join(header.read_text() for header in HEADERS)
        declared = set(re.findall(r"^ADAMEM_API[^(;]*\b(adamem_\w+)\(", text, re.MULTILINE))
        declared.remove("adamem_plugin_init")  # plugins define it
        self.assertEqual(symbols("--dynamic", os.environ["ADAMEM_SHARED_LIBRARY"]), declared)

    def test_the_static_library_keeps_to_its_prefixes(self):
        names = symbols(os.environ["ADAMEM_STATIC_LIBRARY"])
        self.assertIn("adamem_gpu_create", names)
        self.assertEqual({name for name in names if not re.match("adamem_|adm_", name)}, set())


if __name__ == "__main__":
    unittest.main()

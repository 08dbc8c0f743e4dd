"""From CUDA source to a report. It needs nvcc, ptxas and nvdisasm on the PATH."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from cuda_support import CompiledTest
from support import SOURCE

EXAMPLES = SOURCE / "examples/kernels"
STRIDED = """#ifndef STEP
#define STEP 1
#endif
__global__ void touch(float *a) { a[threadIdx.x * STEP] = 1; }
"""


class Compile(CompiledTest):
    def launching(self, file):
        return self.kernel(f'float a[1024]\nlaunch touch(a) grid(1) block(32) from "{file}"\n')

    def test_each_example_takes_as_long_compiled_as_described(self):
        paths = sorted((EXAMPLES / "compiled").glob("*.kernel"))
        self.assertEqual(len(paths), len(list(EXAMPLES.glob("*.kernel"))))
        for path in paths:
            with self.subTest(path.name):
                compiled, described = self.total(path), self.total(EXAMPLES / path.name)
                self.assertAlmostEqual(described["time_ns"] / compiled["time_ns"], 1, delta=0.1)
                for name in ("l1.load_sectors", "l1.store_sectors"):
                    self.assertEqual(compiled["counters"][name], described["counters"][name])

    def test_source_ptx_and_cubin_give_the_same_counts(self):
        self.write("a.cu", STRIDED)
        for kind in ("ptx", "cubin"):
            subprocess.run(["nvcc", "-arch=sm_89", f"-{kind}", "a.cu"], cwd=self.folder, check=True)
        counters = [self.counters(self.launching(f"a.{kind}")) for kind in ("cu", "ptx", "cubin")]
        self.assertEqual(counters[0]["l1.store_sectors"], 4)
        self.assertEqual(counters, [counters[0]] * 3)

    def test_flags_come_from_the_command_line(self):
        path = self.launching(self.write("a.cu", STRIDED))
        self.assertEqual(self.counters(path, "--compile-flag=-DSTEP=8")["l1.store_sectors"], 32)

    def test_a_files_name_stays_text(self):
        path = self.launching(self.write("$(touch made) a.cu", STRIDED))
        self.assertIn("threadIdx.x * STEP", self.run_tool(path).stdout)
        self.assertNotIn("made", self.files())

    def test_a_sweep_compiles_once(self):
        self.write("bin/nvcc", f'#!/bin/sh\necho >> "{self.folder}/calls"\n'
                               f'exec "{shutil.which("nvcc")}" "$@"\n')
        (self.folder / "bin/nvcc").chmod(0o755)
        self.run_tool(self.launching(self.write("a.cu", STRIDED)), "--sweep", "l1.ways=1,2,4",
                      env={**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"})
        self.assertEqual(self.read("calls"), "\n")

    def test_the_compilers_error_is_shown(self):
        self.assert_refused(r"k.kernel:3.*a.cu.*\(1\).*nothing",
                            self.launching(self.write("a.cu", "int x = nothing;\n")))

    def test_the_manuals_change_removes_its_finding(self):
        manual = (SOURCE / "docs/cuda.md").read_text()
        self.write("transpose.cu", re.search("```cuda\n(.*?)```", manual, re.DOTALL)[1])
        path = self.write("transpose.kernel", re.search("```c\n(.*?)```", manual, re.DOTALL)[1])
        before, after = self.total(path), self.total(path, "--compile-flag=-DPAD=1")
        self.assertIn("bank", before["findings"][0]["cause"])
        self.assertNotIn("bank", str(after["findings"]))
        self.assertLess(after["time_ns"], 0.9 * before["time_ns"])


if __name__ == "__main__":
    if not all(map(shutil.which, ("nvcc", "ptxas", "nvdisasm"))):
        sys.exit(77)  # Meson's code for a skipped test
    unittest.main()

"""What the end-to-end tests of adamem_run share."""

import json
import os
import pathlib
import subprocess
import tempfile
import textwrap
import unittest

SOURCE = pathlib.Path(os.environ["ADAMEM_SOURCE"])
BUILD = pathlib.Path(os.environ["ADAMEM_BUILD"])
TOOL = str(BUILD / "tools/run/adamem_run")
PLUGIN = str(BUILD / "tests/run/test_plugin.so")
TIMEOUT_S = 120

VECTOR_ADD = """adamem-kernel 1
param n = 4096
float a[n], b[n], c[n]
launch vadd grid(n / 256) block(256) {
    c[globalIdx.x] = a[globalIdx.x] + b[globalIdx.x]
}
"""

# The tile is read by columns, on line 8.
TRANSPOSE = """adamem-kernel 1
param pad = 0
assert(pad < 100, "too much padding")
float in[64][64], out[64][64]
launch transpose grid(2, 2) block(32, 32) {
    shared float tile[32][32 + pad]
    tile[threadIdx.y][threadIdx.x] = in[globalIdx.y][globalIdx.x]; __syncthreads()
    out[globalIdx.x][globalIdx.y] = tile[threadIdx.x][threadIdx.y]
}
"""

# Takes minutes, for tests that stop it.
ENDLESS = """adamem-kernel 1
param n = 1 << 24
float a[1 << 24]
launch endless grid(n) block(1024) {
    a[globalIdx.x % (1 << 24)] = 0
}
"""

LOAD = "0010 ffffffff 1 R2 LDG.E 1 R4 4 1 0x7f0000000000 4"
STORE = "0020 ffffffff 0 STG.E 2 R6 R2 4 1 0x7f0000200000 4"
EXIT = "00f0 ffffffff 0 EXIT 0 0"


def trace(*warps, name="kernel", **header):
    """An Accel-Sim trace of one block. Each warp is a list of instruction lines."""
    fields = {"kernel name": name, "kernel id": 1, "grid dim": "(1,1,1)",
              "block dim": f"({32 * len(warps)},1,1)", "shmem": 0, "nregs": 16,
              "binary version": 86, "cuda stream id": 0, "nvbit version": "1.5.5",
              "accelsim tracer version": 3}
    fields.update((key.replace("_", " "), value) for key, value in header.items())
    lines = [f"-{key} = {value}" for key, value in fields.items()]
    lines += ["", "#traces format = PC mask dest_num ...", "#BEGIN_TB", "thread block = 0,0,0"]
    for index, warp in enumerate(warps):
        lines += [f"warp = {index}", f"insts = {len(warp)}", *warp]
    return "\n".join([*lines, "#END_TB", ""])


class ToolTest(unittest.TestCase):
    """Each test has a folder of its own, in which the tool runs."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        path.write_bytes(content)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def start(self, *arguments, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen([TOOL, *map(str, arguments)], cwd=self.folder, encoding="utf-8",
                                   **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def run_tool(self, *arguments, status=0, stdin=None, **options):
        if stdin is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*arguments, **options)
        output, errors = process.communicate(stdin, timeout=TIMEOUT_S)
        self.assertEqual(process.returncode, status, errors)
        # The sanitizers also exit with 1.
        self.assertNotRegex(errors or "", "Sanitizer|runtime error")
        return subprocess.CompletedProcess(arguments, status, output, errors)

    def report(self, *arguments, **options):
        return json.loads(self.run_tool("--json", *arguments, **options).stdout)

    def total(self, *arguments, **options):
        return self.report(*arguments, **options)["total"]

    def kernel(self, text, name="k.kernel"):
        return self.write(name, "adamem-kernel 1\n" + textwrap.dedent(text))

    def counters(self, *arguments, **options):
        return self.report(*arguments, **options)["total"]["counters"]

    def assert_refused(self, pattern, *arguments, status=1, **options):
        result = self.run_tool(*arguments, status=status, **options)
        self.assertRegex(result.stderr, pattern)
        self.assertEqual(result.stdout, "")

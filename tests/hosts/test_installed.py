"""The adapters as a user gets them: installed from this build, and found through pkg-config."""

import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import adamem
from support import SOURCE, attempt, run

EXAMPLES = SOURCE / "examples" / "hosts"
STRICT = ["-Wall", "-Wextra", "-Werror"]


def setUpModule():
    global WORK, PREFIX, LIBRARIES
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    WORK = Path(folder.name)
    run("meson", "install", "--no-rebuild", "-C", os.environ["ADAMEM_BUILD"], "--destdir", WORK)
    PREFIX = f"{WORK}{os.environ['ADAMEM_PREFIX']}"
    LIBRARIES = next(WORK.glob("**/pkgconfig/adamem.pc")).parents[1]


def pkg_config(*arguments):
    if not (LIBRARIES / "pkgconfig" / f"{arguments[-1]}.pc").exists():
        raise unittest.SkipTest(f"{arguments[-1]} is not built")
    return run("pkg-config", f"--define-variable=prefix={PREFIX}", *arguments,
               PKG_CONFIG_PATH=str(LIBRARIES / "pkgconfig")).split()


def run_host(*command):
    return run(*command, cwd=WORK, LD_LIBRARY_PATH=str(LIBRARIES))


def rows(text):
    return [list(map(int, line.split())) for line in text.splitlines() if line[:1].isdigit()]


def replay(log, entry, overrides=None):
    """When the C interface answers a host's accesses, if they are sent at the same times."""
    responses = []
    with adamem.Gpu(overrides=overrides) as gpu:
        for tag, (sent_ps, _, op, port, address, size, *_) in enumerate(log):
            responses += gpu.advance(sent_ps)
            assert gpu.send(address, size, op, entry, sm=port, tag=tag)
        return [response.time_ps for response in sorted(responses + gpu.drain())]


class Dramsim3(unittest.TestCase):
    def check_stream(self, text):
        self.assertGreater(float(text.removesuffix(" GB/s\n")), 850)

    def test_pkg_config(self):
        run("c++", "-std=c++11", *STRICT, EXAMPLES / "dramsim3_host.cpp", "-o", WORK / "stream",
            *pkg_config("--cflags", "--libs", "adamem-dramsim3"))
        self.check_stream(run_host(WORK / "stream"))
        mistake = attempt(WORK / "stream", "rtx9090", LD_LIBRARY_PATH=str(LIBRARIES))
        self.assertEqual(mistake.returncode, 1)
        self.assertRegex(mistake.stderr, "^adamem: .*rtx9090")

    def test_the_tree_that_gem5_looks_for_and_the_statistics(self):
        tree = WORK / "ext" / "DRAMsim3"
        tree.parent.mkdir()
        tree.symlink_to(*pkg_config("--variable=tree", "adamem-dramsim3"))
        run("c++", "-xc++", "-", f"-I{tree.parent}", f"-L{tree}", "-ldramsim3",
            f"-Wl,-rpath,{tree}", "-o", WORK / "wrapper", stdin="""
            #include "DRAMsim3/src/dramsim3.h"
            int main(int, char **argv) {
                auto *memory = dramsim3::GetMemorySystem("DDR4.ini", argv[1], nullptr, nullptr);
                for (int reads : {5, 3}) {
                    memory->ResetStats();
                    while (reads--) memory->AddTransaction(64 * reads, false);
                    for (int tick = 0; tick < 2000; tick++) memory->ClockTick();
                }
                memory->PrintStats();
            }""")
        self.assertIn("adamem_dram.read_bytes = 192\n", run(WORK / "wrapper", tree.parent))
        report = json.loads((tree.parent / "adamem.json").read_text())
        self.assertEqual(report["total"]["counters"]["dram.read_bytes"], 192)


class Simulators(unittest.TestCase):
    @unittest.skipUnless(shutil.which("verilator"), "Verilator is not installed")
    def test_verilator_gets_the_times_of_the_c_interface(self):
        run("verilator", "--binary", "-Wall", *pkg_config("--variable=module", "adamem-dpi"),
            EXAMPLES / "testbench.sv", "--top", "testbench", "-MAKEFLAGS", "OPT_FAST= OPT_GLOBAL=",
            "-LDFLAGS", " ".join(pkg_config("--libs", "adamem-dpi")), cwd=WORK)
        text = run_host(WORK / "obj_dir" / "Vtestbench")
        self.assertIn("L2 took 300 stores", text)
        report = json.loads((WORK / "adamem.json").read_text())
        self.assertEqual(report["total"]["counters"]["l2.read_requests"], 900)
        for entry in adamem.Entry.CROSSBAR, adamem.Entry.DRAM:
            log = sorted((row[1:] for row in rows(text) if row[0] == entry),
                         key=lambda row: (row[0], row[3]))
            self.assertEqual(len(log), 1200)
            self.assertEqual([row[1] for row in log],
                             replay(log, entry, {"host.entries": 32, "host.dram_entries": 4}))
            # Port 0 never holds a response back, and takes one at each edge.
            seen_ps = -500
            for _, answered_ps, *_, edge_ps in sorted((row for row in log if row[3] == 0),
                                                      key=lambda row: row[-1]):
                seen_ps = max(seen_ps + 500, -(-answered_ps // 500) * 500)
                self.assertEqual(edge_ps, seen_ps)

    def test_the_systemc_target_is_found_through_pkg_config(self):
        """examples/hosts/check.sh runs it."""
        headers = run("c++", "-std=c++17", "-M", "-xc++", "-",
                      *pkg_config("--cflags", "adamem-systemc"), stdin="#include <adamem_tlm.hpp>")
        self.assertIn(f"{PREFIX}/include/adamem/systemc/adamem_tlm.hpp", headers)


class Pip(unittest.TestCase):
    @unittest.skipIf(attempt(sys.executable, "-c", "import mesonpy, numpy").returncode,
                     "meson-python or NumPy is not installed")
    def test_the_package_holds_the_library(self):
        # An unoptimised build is several times quicker.
        run(sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index",
            "--config-settings=setup-args=-Doptimization=0", "--target", WORK / "site", SOURCE)
        package = WORK / "site" / "adamem"
        sources = {path.name for path in (SOURCE / "lib/hosts/python/adamem").glob("*.*")}
        self.assertEqual({path.name for path in package.glob("*.*")}, sources | {"_native.so"})
        self.assertNotIn("libadamem", run("readelf", "-d", package / "_native.so"))
        alone = {"PYTHONPATH": str(WORK / "site"), "ADAMEM_LIBRARY": "", "cwd": WORK}
        script = ("import adamem, sys; print(adamem.run(sys.argv[1], params={'n': 1024})"
                  "['total']['counters']['dram.read_bytes'],"
                  "adamem.Gpu().touch_many([0, 0]).level)")
        self.assertEqual(run(sys.executable, "-c", script, SOURCE / "examples/kernels/vadd.kernel",
                             **alone), "8192 [4 2]\n")


if __name__ == "__main__":
    unittest.main()

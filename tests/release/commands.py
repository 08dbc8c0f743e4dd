"""Command lines that use every flag of release 0.1.0, and the parts of their output that must last.

outputs/ holds what the release printed for each. To write those files, once for each release:

    commands.py FOLDER_OF_ITS_TOOLS PLUGIN
"""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOLS = ["run", "hash", "probe"]
PRESETS = "rtx4090 l40 l40s teach-bits teach-prime teach-xor".split()
FORMATS = "accel-sim nvbit addresses din lackey dramsim3 ramulator".split()

# Patterns of the JSON members whose values follow from the input, and not from simulated times.
SETUP = (r"schema|config|overrides/.*|parameters/.*|copies_fill_l2|partial|inputs/.*/(path|format)"
         r"|kernels/[^/]*/(name|input|launch/(grid|block)/.)")
# Which interval has a count is a matter of time.
GLOBAL_COUNTS = (r"(?!intervals).*/counters/"
                 r"(dispatch.blocks|sm.warps|l1.(load|store)_(requests|sectors))"
                 r"|.*/arrays/[^/]*/(name|space)")
# A trace also fixes the instructions, which for a description are the compiler's choice.
TRACE_COUNTS = (r".*/counters/(sm.instructions|l1.atomic_.*|local.(load|store)_(requests|sectors)"
                r"|shared.(requests|wavefronts|bank_conflicts)|lsu.fences|l2.write_sectors)"
                r"|.*/(arrays|sites)/[^/]*/(line|op|array|requests|bytes|sectors)")
DESCRIPTION = f"{SETUP}|{GLOBAL_COUNTS}"
TRACE = f"{DESCRIPTION}|{TRACE_COUNTS}"
STREAM = f"{DESCRIPTION}|.*/counters/dram.read_bytes"
ALL_BUT_PROSE = r"(?!.*(steps|rule|prompt|feedback|loads)(/|$)).*"
SWEEP = r".*/(schema|point|values/.*|status)|" + GLOBAL_COUNTS

SMALL = "--config small.yaml"
PLUGIN = "--plugin ./plugin.so --set l1.hash=first"
WITH_JSON = {
    "trace": (f"run --json {SMALL} --copies-fill-l2 --per sm,slice,controller,bank every.trace",
              TRACE),
    "description": (f"run --json {SMALL} every.kernel", DESCRIPTION),
    "options": (f"run --json {SMALL} --set l1.ways=2 --param n=512 --kernels 1 --interval 2us "
                "--follow kernel=1,block=0,warp=0,line=5 copy.kernel copy.kernel", DESCRIPTION),
    "stream": (f"run --json {SMALL} --format addresses --radix 10 --entry l2 --access-bytes 64 "
               "--in-flight 1 --array low=0x1000:4KiB plain.txt", STREAM),
    "formats": (f"run --json {SMALL} --loads-in-flight 2 "
                + " ".join(f"formats/{name}" for name in FORMATS), DESCRIPTION),
    # The plugin's policy keeps nothing, so the second launch reads DRAM again.
    "plugin": (f"run --json {SMALL} {PLUGIN} --set l2.policy=forgetful --set dram.scheduler=newest "
               "-D n=128 copy.kernel copy.kernel", STREAM),
    "sweep": (f"run --json {SMALL} --sweep l1.ways=2,4 --sweep n=128..256:128 --jobs 2 --shard 2/2 "
              "copy.kernel", SWEEP),
    "where": ("hash where --json --config rtx4090 --explain 0x38ca12380", ALL_BUT_PROSE),
    "where-plugin": (f"hash where --json {PLUGIN} --brief 4096 0x12345680", ALL_BUT_PROSE),
    "stride": ("hash stride --json --config teach-bits --level l1 --hash bits,xor,prime,config,mix "
               "--masks b7^b12,0x2100 --strides 128..256,4K --count 64 --base 0x1000", ".*"),
    "evict": ("hash evict --json --config teach-xor --level l1 0x1000", ALL_BUT_PROSE),
    "evict-timing": ("hash evict --json --config teach-xor --timing 0x1000",
                     "schema|level|method|address|set|confirmed"),
    "check": ("hash check --json b7^b12,b8^b13 b8^b13,b7^b8", ".*"),
    "recover": ("hash recover --json --config teach-xor --bits 24", ALL_BUT_PROSE),
    "recover-seed": ("hash recover --json --seed 7", ALL_BUT_PROSE),
    "recover-wild": ("hash recover --json --wild 7", ALL_BUT_PROSE),
    "lab": ("hash lab --json 2 'stride_128=32 0' pitch=8192",
            "schema|lab|questions/(stride_128|pitch)/passed"),
    "probe": ("probe --json --config rtx4090 --set gpu.seed=2 --full --jobs 2 sectors "
              "kernel-times/vadd-1m",
              r"schema|overrides/.*|full|probes/[^/]*/(card|config"
              r"|readings/[^/]*/(measured|unit|source|weight))"),
}
# Reports for people, whose wording may change.
WITHOUT_JSON = [
    f"run {SMALL} --each --full --quiet --output report.txt --html report.html copy.kernel",
    f"run {SMALL} -q -j 1 -o sweep.csv --sweep n=128,256 copy.kernel",
    "run --list-keys", "run --list-counters", "run --print-config", "probe -j 1 sectors",
    "probe --list", "hash serve evict --seed-file seed.txt",
    *(f"{tool} {flag}" for tool in TOOLS for flag in ("-h", "--help", "--version")),
]
WITH_TEXT = {
    **{f"{tool}-help.txt": f"{tool} --help" for tool in TOOLS},
    **{f"{name}.yaml": f"run --config {name} --print-config" for name in PRESETS},
    "small.yaml": f"run {SMALL} --print-config",
    "counters.txt": "run --list-counters",
    "probes.txt": "probe --list *",
    "serve.txt": "hash serve evict --seed 7",
    "sweep.csv": f"run {SMALL} --sweep n=128..512:128 --jobs 1 copy.kernel",
}


class Tools:
    """Runs the three tools in a folder that holds a copy of inputs/."""

    def __init__(self, paths, folder):
        self.paths, self.folder = paths, folder

    def attempt(self, command, **options):
        tool, *arguments = shlex.split(command)
        return subprocess.run([self.paths[tool], *arguments], cwd=self.folder, text=True,
                              input=(self.folder / "conversation.txt").read_text(),
                              capture_output=True, timeout=200, **options)

    def output(self, command):
        result = self.attempt(command)
        if result.returncode != 0:
            raise AssertionError(f"adamem_{command} ended with {result.returncode}:\n"
                                 f"{result.stderr}")
        return result.stdout


@contextmanager
def tools_in_a_folder(paths, plugin):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(HERE / "inputs", Path(name, "inputs")))
        shutil.copy(plugin, folder / "plugin.so")
        # An interrupted sweep knows its inputs by their size and time.
        os.utime(folder / "copy.kernel", (0, 0))
        yield Tools(paths, folder)


def record(programs, plugin):
    def limit_files():
        """Interrupts the sweep in the middle of a row, as a full disk would."""
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))

    paths = {tool: Path(programs, f"adamem_{tool}").resolve() for tool in TOOLS}
    commands = {**WITH_TEXT, **{f"{name}.json": case[0] for name, case in WITH_JSON.items()}}
    with tools_in_a_folder(paths, plugin) as tools:
        for name, command in commands.items():
            (HERE / "outputs" / name).write_text(tools.output(command))
        tools.attempt(WITH_TEXT["sweep.csv"] + " -o sweep.csv", preexec_fn=limit_files)
        shutil.copy(tools.folder / "sweep.csv.partial", HERE / "outputs")


if __name__ == "__main__":
    record(*sys.argv[1:])

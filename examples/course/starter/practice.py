"""Tries your program for lab 4 or 5 on four mystery caches. It needs only Python 3.10.

    python3 practice.py lab4.py
    python3 practice.py lab5.py --seed 1234
    python3 practice.py ./lab4          a program that you have compiled

A seed gives the same cache here as in the playground, and the verdicts are the grader's. Your
program is graded on other caches, and has no use for anything in this file.
"""

import argparse
import contextlib
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

ADDRESS_BITS, LINE_BITS, INDEX_BITS, WAYS = 24, 6, 6, 4
MAX_LOADS, MAX_BATCH, MAX_MASKS, SECONDS, TRIALS = 20000, 4096, 24, 20, 4
TOO_SLOW = f"FAIL no answer within {SECONDS} seconds; does the program flush each line?"
TASKS = {"4": "evict", "5": "recover"}


class Wrong(Exception):
    """Ends a trial as failed, and says why."""


class Random:
    """O'Neill's PCG, with the XSH-RR output."""

    def __init__(self, seed: int) -> None:
        self.state = seed

    def draw(self) -> int:
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        bits, turn = ((self.state >> 18 ^ self.state) >> 27) % 2**32, self.state >> 59
        return (bits >> turn | bits << 32 - turn) % 2**32


def index(masks: list[int], address: int) -> int:
    return sum((mask & address).bit_count() % 2 << bit for bit, mask in enumerate(masks))


def collision(joined: list[int], parted: list[int]) -> int:
    """An address that is in the set of 0 under the first masks alone, or else 0."""
    reached: list[tuple[int, int]] = []  # independent indices, each with an address that has it
    for bit in range(ADDRESS_BITS):
        rest, address = index(joined, 1 << bit), 1 << bit
        for known, its_address in reached:
            if rest ^ known < rest:
                rest, address = rest ^ known, address ^ its_address
        if rest:
            reached.append((rest, address))
        elif index(parted, address):
            return address
    return 0


class Mystery:
    def __init__(self, seed: int) -> None:
        random = Random(seed)
        flips = [1 << bit for bit in range(INDEX_BITS)]  # of the index, by each address bit
        while LINE_BITS + len(flips) < ADDRESS_BITS:
            flip = random.draw() % 2**INDEX_BITS
            if flip.bit_count() == 3 and flip not in flips:
                flips.append(flip)
        self.masks = [sum((flip >> bit & 1) << LINE_BITS + at for at, flip in enumerate(flips))
                      for bit in range(INDEX_BITS)]
        self.target = random.draw() & (2**ADDRESS_BITS - 2**LINE_BITS)
        self.sets: dict[int, list[int]] = {}  # their lines, the last used first
        self.loads = 0

    def load(self, address: int) -> int:
        self.loads += 1
        line, lines = address >> LINE_BITS, self.sets.setdefault(index(self.masks, address), [])
        noise = Random(self.loads).draw()
        latency = 36 + noise % 8 if line in lines else 200 + noise % 64
        lines[:] = [line, *(other for other in lines if other != line)][:WAYS]
        return latency

    def judge_eviction_set(self, lines: list[int]) -> None:
        if len(lines) != WAYS:
            raise Wrong(f"a minimal eviction set has {WAYS} addresses, not {len(lines)}")
        for at, line in enumerate(lines):
            if index(self.masks, line ^ self.target):
                raise Wrong(f"{line:#x} is not in the target's set")
            for other in [*lines[:at], self.target]:
                if line >> LINE_BITS == other >> LINE_BITS:
                    raise Wrong(f"{line:#x} and {other:#x} are one line")
        check_addresses(lines)

    def judge_masks(self, masks: list[int]) -> None:
        if len(masks) > MAX_MASKS:
            raise Wrong(f"more than {MAX_MASKS} masks")
        if address := collision(masks, self.masks):
            raise Wrong(f"0x0 and {address:#x} collide under your masks, but not in the cache")
        if address := collision(self.masks, masks):
            raise Wrong(f"0x0 and {address:#x} do not collide under your masks, but do in the "
                        "cache")


def check_addresses(addresses: list[int]) -> None:
    for address in addresses:
        if address >> ADDRESS_BITS:
            raise Wrong(f"{address:#x} has more than {ADDRESS_BITS} bits")


def read_number(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,19}|0[xX][0-9a-fA-F]{1,16}", word):
        raise Wrong(f"'{word}' is not a number such as 4224 or 0x1080")
    return int(word, 16 if "x" in word.lower() else 10)


def converse(task: str, seed: int, hearing: IO[str], saying: IO[str]) -> str:
    """Plays the cache of lab 4's protocol. Returns the words for a right answer."""
    cache = Mystery(seed)
    reply = (f"adamem-lab 1 task={task} address_bits={ADDRESS_BITS} line_bytes={2**LINE_BITS} "
             f"ways={WAYS} sets={2**INDEX_BITS} loads={MAX_LOADS} target={cache.target:#x}")
    while True:
        with contextlib.suppress(OSError):  # a program may answer and end without listening
            print(reply, file=saying, flush=True)
        if not (line := hearing.readline(1 << 17)):
            raise Wrong("the program ended without an answer")
        verb, *words = line.replace(",", " ").split() or [""]
        if verb not in ("load", "answer"):
            raise Wrong("a line must start with 'load' or 'answer'; print anything else on "
                        "standard error")
        numbers = [read_number(word) for word in words]
        if verb == "answer":
            (cache.judge_eviction_set if task == "evict" else cache.judge_masks)(numbers)
            return f"right, in {cache.loads} loads"
        if not 1 <= len(numbers) <= MAX_BATCH:
            raise Wrong(f"more than {MAX_BATCH} numbers" if numbers else "a load needs an address")
        if cache.loads + len(numbers) > MAX_LOADS:
            raise Wrong(f"more than {MAX_LOADS} loads")
        check_addresses(numbers)
        reply = " ".join(str(cache.load(address)) for address in numbers)


def trial(command: list[str], task: str, seed: int) -> str:
    program = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                               errors="replace")
    assert program.stdin and program.stdout
    timer = threading.Timer(SECONDS, program.kill)
    timer.start()
    try:
        return "pass " + converse(task, seed, program.stdout, program.stdin)
    except Wrong as wrong:
        if timer.finished.wait(0.1):  # the pause also lets a failing program finish its message
            return TOO_SLOW
        return f"FAIL {wrong}"
    finally:
        timer.cancel()
        program.kill()
        program.communicate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="its name must hold lab4 or lab5")
    parser.add_argument("--seed", type=int, default=1, help="of the first cache")
    options = parser.parse_args()
    lab = re.search(r"lab[ _-]*([45])", options.program.name.lower())
    if not lab or not options.program.is_file() or options.program.suffix == ".c":
        parser.error(f"{options.program}: expected lab4.py, lab5.py, or a compiled lab4 or lab5")
    interpreter = [sys.executable] if options.program.suffix == ".py" else []
    command = [*interpreter, str(options.program.resolve())]
    verdicts: list[str] = []
    for seed in range(options.seed, options.seed + TRIALS):
        try:
            verdicts.append(trial(command, TASKS[lab[1]], seed % 2**64))
        except OSError as error:
            sys.exit(f"{options.program}: cannot be run: {error.strerror}")
        print(f"Seed {seed}: {verdicts[-1]}", flush=True)
        if verdicts[-1] == TOO_SLOW:
            break
    return 0 if all(verdict.startswith("pass") for verdict in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

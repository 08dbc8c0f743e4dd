#!/usr/bin/env python3
"""Labs 1 to 3, worked for one student: writes lab1.txt to lab3.txt into a new folder.

Each answer comes from the question's words by the reasoning of the lectures, with no simulation.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from grader.files import CourseError  # noqa: E402
from grader.programs import find_tool  # noqa: E402

SECTOR, LINE, SETS, WAYS, INDEX_BITS = 32, 128, 32, 4, 5


def numbers(prompt: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", prompt)]


def coalescing(key: str, prompt: str) -> list[int]:
    if key == "pitch":
        # 128 bytes take 4 sectors only if they start on one, so round the row up to a sector.
        return [math.ceil(4 * numbers(prompt)[2] / SECTOR) * SECTOR]
    # Each lane is aligned to its size, so it lies in one sector.
    lanes, _, first, step = numbers(prompt)
    return [len({(first + step * i) // unit for i in range(lanes)}) for unit in (SECTOR, LINE)]


def conflicts(key: str, prompt: str) -> list[int]:
    if key == "pitch":
        # Unpadded rows take turns among a few sets. Padding must move them on by a line before
        # each of those sets has had more than WAYS rows.
        row_bytes = 4 * numbers(prompt)[2]
        return [row_bytes + LINE // (WAYS * SETS // math.gcd(row_bytes // LINE, SETS))]
    loads, _, stride = numbers(prompt)
    sets = SETS // math.gcd(stride // LINE, SETS)
    # Under LRU, every line of an overfull set misses again, and no other does.
    shares = [len(range(turn, loads, sets)) for turn in range(sets)]
    again = sum(share for share in shares if share > WAYS)
    # A fully associative cache misses everything again if the walk is longer than the cache.
    return [sets, loads, again, 0] if loads > SETS * WAYS else [sets, loads, 0, again]


def folded(prompt: str) -> list[list[int]]:
    """Bits that are 5 apart share a mask, so any 5 neighbouring bits are in 5 different masks."""
    start = [int(bit) for bit in re.findall(r"\bb(\d+)", prompt)]
    return [[bit, bit + INDEX_BITS, bit + 2 * INDEX_BITS] for bit in start]


def design(prompts: dict[str, str]) -> dict[str, list[list[int]]]:
    """The bits of each mask."""
    fold = folded(prompts["strides"])

    # The tile has two bits in one mask, and none in another. Add the higher of the two to that.
    across, down, columns, rows = numbers(prompts["tile"])[-4:]
    tile = {bit for step, count in ((across, columns), (down, rows))
            for bit in range(step.bit_length() - 1, (step * count).bit_length() - 1)}
    clash = next(max(tile.intersection(mask)) for mask in fold if len(tile.intersection(mask)) > 1)

    # On a diagonal the two lowest fields rise together and cancel. The second field, added again
    # one place lower, leaves 16 sets: enough for 64 lines in 4 ways.
    return {"strides": fold,
            "tile": [mask if tile.intersection(mask) else [*mask, clash] for mask in fold],
            "diagonals": [mask if mask == max(fold) else [*mask, mask[1] + 1]
                          for mask in folded(prompts["diagonals"])]}


def answer_file(tool: str, student: str, lab: int) -> str:
    result = subprocess.run([tool, "lab", str(lab), "--json", f"--student={student}"],
                            capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise CourseError(result.stderr.strip())
    prompts = {item["key"]: item["prompt"] for item in json.loads(result.stdout)["questions"]}
    if lab == 3:
        answers = {key: ", ".join("^".join(f"b{bit}" for bit in sorted(mask)) for mask in masks)
                   for key, masks in design(prompts).items()}
    else:
        solve = coalescing if lab == 1 else conflicts
        answers = {key: " ".join(map(str, solve(key, prompt))) for key, prompt in prompts.items()}
    return f"adamem-answers 2\nstudent = {student}\n" + "".join(
        f"\n# {prompts[key]}\n{key} = {answer}\n" for key, answer in answers.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("student", help="the id")
    parser.add_argument("folder", type=Path, help="which must not exist yet")
    parser.add_argument("--tool", help="adamem_hash (default: the build folder's, or on PATH)")
    options = parser.parse_args()
    if not options.student:
        parser.error("the id is empty")
    try:
        texts = [answer_file(find_tool(options.tool), options.student, lab) for lab in (1, 2, 3)]
        options.folder.mkdir(parents=True)
        for lab, text in enumerate(texts, 1):
            (options.folder / f"lab{lab}.txt").write_text(text, encoding="utf-8")
    except (CourseError, OSError) as error:
        sys.exit(f"own_answers.py: {error}")


if __name__ == "__main__":
    main()

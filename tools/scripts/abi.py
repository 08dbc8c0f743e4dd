#!/usr/bin/env python3
"""Checks the shared library's ABI against tools/packaging/libadamem.abi, or records it there.

New functions, new enumerators at the end, and new fields at the end of a struct that starts with
`size` are compatible. Every other change that abidiff reports is not.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORD = ROOT / "tools" / "packaging" / "libadamem.abi"


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def build_library(folder: Path) -> Path:
    """Builds with debugging information, which is where the types come from."""
    run("meson", "setup", folder, ROOT, "-Dbuildtype=debug", "-Dtools=disabled",
        "-Dtests=disabled", "-Dexamples=false")
    run("ninja", "-C", folder)
    return (folder / "lib" / "libadamem.so").resolve()


def hide_private_structs(abi: ElementTree.Element, headers: Path) -> None:
    """Makes each struct opaque that no public header defines.

    abidw's own option goes by file name alone, and would take lib/engine/clock.h for public.
    """
    text = "".join(header.read_text() for header in headers.glob("*.h"))
    public = set(re.findall(r"struct (\w+) {", text))
    for struct in list(abi.iter("class-decl")):
        if struct.get("name") not in public and struct.get("is-anonymous") != "yes":
            kept = {name: struct.attrib[name] for name in ("name", "is-struct", "id")}
            struct.clear()
            struct.attrib = {**kept, "is-declaration-only": "yes"}


def drop_unreachable_types(abi: ElementTree.Element) -> None:
    types = {node.attrib["id"]: node for unit in abi.iter("abi-instr") for node in unit
             if "id" in node.attrib}
    pending = [node for node in abi.iter() if "elf-symbol-id" in node.attrib]
    reached = set(pending)
    while pending:
        for node in pending.pop().iter():
            used = types.get(node.get("type-id", ""))
            if used is not None and used not in reached:
                reached.add(used)
                pending.append(used)
    for unit in abi.findall("abi-instr"):
        unit[:] = [node for node in unit if types.get(node.get("id", ""), node) in reached]
        if len(unit) == 0:
            abi.remove(unit)


def describe(library: Path, headers: Path) -> str:
    """The ABI as XML, without private types or anything that depends on the machine."""
    abi = ElementTree.fromstring(run(
        "abidw", "--exported-interfaces-only", "--drop-undefined-syms", "--no-architecture",
        "--no-corpus-path", "--no-comp-dir-path", "--no-elf-needed", "--no-show-locs",
        "--no-parameter-names", "--short-locs", "--type-id-style", "hash", library))
    if abi.find("abi-instr/function-decl") is None:
        sys.exit(f"{library} has no debugging information, so its types cannot be compared")
    hide_private_structs(abi, headers)
    drop_unreachable_types(abi)
    ElementTree.indent(abi)
    return ElementTree.tostring(abi, encoding="unicode") + "\n"


def field_names(struct: ElementTree.Element) -> list[str]:
    return [field.get("name", "") for field in struct.findall("data-member/var-decl")]


def drop_appended_fields(old: ElementTree.Element, new: ElementTree.Element) -> None:
    """Cuts each sized struct that has only grown at its end back to its recorded length.

    abidiff's own suppression for appended fields also hides other changes to the same struct.
    """
    sized = {struct.get("name"): struct for struct in old.iter("class-decl")
             if field_names(struct)[:1] == ["size"]}
    for struct in new.iter("class-decl"):
        recorded = sized.get(struct.get("name"))
        if recorded is None:
            continue
        known = field_names(recorded)
        appended = struct.findall("data-member")[len(known):]
        if appended and field_names(struct)[:len(known)] == known:
            for member in appended:
                struct.remove(member)
            struct.set("size-in-bits", recorded.attrib["size-in-bits"])


def incompatibilities(record: Path, description: str) -> str:
    """abidiff's report, or nothing if programs built against the record still work."""
    new = ElementTree.fromstring(description)
    drop_appended_fields(ElementTree.parse(record).getroot(), new)
    with tempfile.NamedTemporaryFile(suffix=".abi") as trimmed:
        ElementTree.ElementTree(new).write(trimmed.name)
        result = subprocess.run(
            ["abidiff", "--no-default-suppression", "--no-added-syms", record, trimmed.name],
            capture_output=True, text=True)
    if result.returncode == 0:
        return ""
    return f"{result.stdout}{result.stderr}abidiff ended with status {result.returncode}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("--library", type=Path, help="one built with -g; by default builds one")
    parser.add_argument("--headers", type=Path, default=ROOT / "include" / "adamem")
    parser.add_argument("--record", type=Path, default=RECORD)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        description = describe(options.library or build_library(Path(folder)), options.headers)
    if options.action == "record":
        options.record.write_text(description)
        return 0
    report = incompatibilities(options.record, description)
    print(report or "The ABI is compatible with its record.")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())

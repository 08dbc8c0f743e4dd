#!/usr/bin/env python3
"""Runs adamem_probe and rewrites the tables and plots of docs/accuracy.md. Needs matplotlib."""
import argparse
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]
from matplotlib.ticker import FuncFormatter, NullFormatter  # type: ignore[import]

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
MEASURED = "#444444"
MODEL = "#d55e00"
KERNELS = ["kernel-times", "varied"]
KINDS = {
    "stream": "Streams through DRAM",
    "stride": "Strided access",
    "gather": "Random gathers",
    "transpose": "Transposes",
    "in-l2": "Data that stays in L2",
    "low-occupancy": "Few warps, bound by latency",
    "small": "Launches of a few microseconds",
    "reduction": "Reductions, scans and norms",
    "sgemm": "Matrix products",
    "local": "Local memory",
    "atomic": "Atomics on one address",
    "chase": "Pointer chases",
    "ecc": "Streams with ECC",
}
# Each image, and the curves that are its panels.
PLOTS = {
    "latency": ["rtx4090-latency", "l40-latency"],
    "bandwidth": ["l40-cache-bw", "l40-l2-bw"],
    "stream": ["l40-stream-init", "l40-stream-read", "l40-stream-scale"],
}
CURVES = [name for names in PLOTS.values() for name in names]


def figure_text(value: float | None, unit: str = "") -> str:
    if value is None:
        return "none"
    digits = f"{value:.0f}" if abs(value) >= 1000 else f"{round(value, 3) + 0:.4g}"
    return f"{digits} {unit}".strip()


def error_text(reading: Json) -> str:
    error = reading["error_percent"]
    text = "" if error is None else f"{round(error, 1) + 0:+.1f} %"
    return text if reading["pass"] else f"**{text} outside**"


def tolerance_text(reading: Json) -> str:
    if reading["tolerance_percent"] is not None:
        return f"{reading['tolerance_percent']:g} %"
    limit = reading["tolerance_absolute"]
    if limit is None:
        return "none"
    return f"±{limit:g}" if limit else "exact"


def table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [heads, ["---"] * len(heads), *rows])


def comparison(reading: Json) -> list[str]:
    unit = reading["unit"]
    return [figure_text(reading["model"], unit), figure_text(reading["measured"], unit),
            error_text(reading), tolerance_text(reading), reading["source"]]


COMPARISON = ["Model", "Measured", "Error", "Tolerance", "Source"]


def points(probe: Json) -> list[Json]:
    return [reading for reading in probe["readings"] if not reading["summary"]]


def errors_of(readings: list[Json]) -> list[float]:
    return [abs(reading["error_percent"]) for reading in readings]


def summary(probe: Json, name: str) -> Json | None:
    return next((r for r in probe["readings"] if r["summary"] and r["name"] == name), None)


def summary_table(probes: dict[str, Json]) -> str:
    rows = []
    for name in [*KERNELS, *CURVES]:
        errors = errors_of(points(probes[name]))
        mean = summary(probes[name], "mean error")
        assert mean
        verdict = "" if mean["pass"] else " **outside**"
        rows.append([f"`{name}`", probes[name]["meaning"], str(len(errors)),
                     f"{mean['model']:.1f} %{verdict}", f"{mean['tolerance_absolute']:g} %",
                     f"{sum(errors) / len(errors):.1f} %", f"{max(errors):.1f} %"])
    return table(["Probe", "Experiment", "Points", "Mean error", "Tolerance", "Unweighted",
                  "Worst point"], rows)


def kernels_by_kind(probes: dict[str, Json]) -> dict[str, list[Json]]:
    """The kinds that the model has most nearly right come first."""
    kinds: dict[str, list[Json]] = {}
    for name in KERNELS:
        for reading in points(probes[name]):
            kinds.setdefault(reading["kind"], []).append(reading)
    return dict(sorted(kinds.items(), key=lambda kind: statistics.fmean(errors_of(kind[1]))))


def kind_table(probes: dict[str, Json]) -> str:
    kinds = kernels_by_kind(probes)
    rows = [(f"{KINDS[kind]} (`{kind}`)", readings) for kind, readings in kinds.items()]
    rows.append(("**All**", [reading for readings in kinds.values() for reading in readings]))
    return table(["Kind of kernel", "Rows", "Cards", "Mean error", "Worst"], [
        [name, str(len(readings)), ", ".join(sorted({r["card"] for r in readings})),
         f"{statistics.fmean(errors_of(readings)):.1f} %", f"{max(errors_of(readings)):.1f} %"]
        for name, readings in rows])


def kernel_table(probes: dict[str, Json]) -> str:
    rows = [[f"`{r['name']}`" + (" (estimated)" if r["extrapolated"] else ""), kind, *comparison(r)]
            for kind, readings in kernels_by_kind(probes).items() for r in readings]
    return table(["Kernel", "Kind", *COMPARISON], rows)


def knee_table(probes: dict[str, Json]) -> str:
    rows = []
    for knee in ("L1 knee", "L2 knee"):
        for name in CURVES:
            if reading := summary(probes[name], knee):
                rows.append([knee, f"`{name}`", *comparison(reading)])
    return table(["Knee", "Probe", *COMPARISON], rows)


def reading_table(probes: dict[str, Json]) -> str:
    rows = []
    for name, probe in probes.items():
        if name not in (*KERNELS, *CURVES):
            for index, reading in enumerate(probe["readings"]):
                title = "" if index else f"`{name}`: {probe['meaning']}"
                rows.append([title, reading["name"], *comparison(reading)])
    return table(["Probe", "Reading", *COMPARISON], rows)


def size_label(kib: float, _position: int) -> str:
    for unit, scale in (("GiB", 1 << 20), ("MiB", 1 << 10)):
        if kib >= scale:
            return f"{kib / scale:g} {unit}"
    return f"{kib:g} KiB"


def draw_curve(axes: Any, probe: Json) -> None:
    readings = points(probe)
    x = [reading["x"] for reading in readings]
    axes.plot(x, [r["measured"] for r in readings], "o", color=MEASURED, markersize=4,
              markerfacecolor="none", label=f"measured ({readings[0]['source']})")
    axes.plot(x, [r["model"] for r in readings], ".-", color=MODEL, markersize=3, label="model")
    sizes = probe["x_meaning"].endswith(", KiB")
    axes.set_xscale("log", base=8 if sizes else 4)
    axes.xaxis.set_major_formatter(FuncFormatter(size_label) if sizes else "{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set(title=probe["name"], xlabel=probe["x_meaning"].removesuffix(", KiB"),
             ylabel=readings[0]["unit"], ylim=(0, None))
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)


def draw_kernels(axes: Any, probes: dict[str, Json]) -> None:
    kinds = kernels_by_kind(probes)
    for kind, readings in kinds.items():
        axes.plot([r["error_percent"] for r in readings], [KINDS[kind]] * len(readings), "o",
                  color=MODEL, alpha=0.6)
    axes.axvline(0, color=MEASURED, linewidth=0.8)
    axes.invert_yaxis()
    axes.set(xlabel="error of each row, % (positive: the model's figure is higher)")
    axes.grid(alpha=0.25)


def draw_plots(probes: dict[str, Json], folder: Path) -> None:
    # Text stays text and nothing is dated or salted, so equal results give equal, small files.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "adamem", "font.size": 9})
    folder.mkdir(exist_ok=True)
    figures = {"kernels": Figure(figsize=(9, 4), layout="constrained")}
    draw_kernels(figures["kernels"].subplots(), probes)
    for image, names in PLOTS.items():
        figures[image] = Figure(figsize=(9, 3.2), layout="constrained")
        for axes, name in zip(figures[image].subplots(1, len(names)), names):
            draw_curve(axes, probes[name])
    for image, figure in figures.items():
        figure.savefig(folder / f"accuracy-{image}.svg", metadata={"Date": None, "Creator": None})


def fill(page: str, parts: dict[str, str]) -> str:
    """Replaces what stands between <!-- begin NAME --> and <!-- end NAME -->."""
    for name, text in parts.items():
        found = re.search(f"<!-- begin {name} -->\n(.*?)<!-- end {name} -->", page, re.DOTALL)
        if not found:
            raise ValueError(f"the page has no markers for '{name}'")
        page = page[:found.start(1)] + text + "\n" + page[found.end(1):]
    return page


def publish(reports: list[Json], page: Path) -> None:
    probes = {probe["name"]: probe for report in reports for probe in report["probes"]}
    sources = {key: text for report in reports for key, text in report["sources"].items()}
    for name in [*KERNELS, *CURVES]:
        if name not in probes or not summary(probes[name], "mean error"):
            raise ValueError(f"the results lack points of {name}")
    text = fill(page.read_text(encoding="utf-8"), {
        "summary": summary_table(probes),
        "kinds": kind_table(probes),
        "kernels": kernel_table(probes),
        "knees": knee_table(probes),
        "readings": reading_table(probes),
        "sources": table(["Key", "Source"], [list(pair) for pair in sorted(sources.items())]),
    })
    draw_plots(probes, page.parent / "images")
    page.write_text(text, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probe", type=Path, default=ROOT / "build/tools/probe/adamem_probe")
    parser.add_argument("--results", type=Path, nargs="+", metavar="FILE",
                        help="use these outputs of adamem_probe --json instead of running it")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/accuracy.md")
    options = parser.parse_args()
    try:
        # A reading outside its tolerance makes the tool exit with 1, and is published all the same.
        outputs = [path.read_bytes() for path in options.results or []] or [subprocess.run(
            [options.probe, "--full", "--json"], stdout=subprocess.PIPE, check=False).stdout]
        reports = [json.loads(output) for output in outputs]
        publish(reports, options.page)
    except (OSError, ValueError, KeyError) as error:
        print(f"accuracy.py: {error}", file=sys.stderr)
        return 1
    return 0 if all(report["pass"] for report in reports) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Draws each kernel's speed over the baseline's, from the JSON of run.py."""

from __future__ import annotations

import argparse
import importlib
import json
from pathlib import Path

from harness import Row
from report import speeds


def plot(results: Row, path: Path) -> None:
    rows = results["kernels"]
    baseline = "CUDA" if any("cuda_ms" in row for row in rows) else "Node"
    configurations = results["configurations"]
    figure = importlib.import_module("matplotlib.figure").Figure(figsize=(10, 4), layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(configurations)
    for position, configuration in enumerate(configurations):
        ratios = {i: ratio for i, row in enumerate(rows) if (ratio := speeds(row, configuration).get(baseline))}
        bars = axes.bar([i - 0.4 + (position + 0.5) * width for i in ratios], [ratio - 1 for ratio in ratios.values()],
                        width, bottom=1, label="{}, --tune {}".format(*configuration.split(":")))
        axes.bar_label(bars, [f"{ratio:.2g}" for ratio in ratios.values()], fontsize=7, padding=2)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set_xticks(range(len(rows)), [row["name"] for row in rows], fontsize=8)
    axes.set_ylabel(f"speed ÷ the same loop in {baseline}")
    axes.set_title(results["device"]["name"])
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="upper left", fontsize=8, frameon=False, bbox_to_anchor=(0.08, 0.94))
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path, help="a .png or .svg file")
    options = parser.parse_args()
    plot(json.loads(options.results.read_text()), options.picture)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Draws each kernel's speed over each peer's, from the JSON of run.py."""

from __future__ import annotations

import argparse
import importlib
import json
import statistics
from pathlib import Path

from harness import Row
from report import BEST, all_speeds, peers_of

TITLES = {"CUDA": "the same loop in CUDA", "PyTorch": "PyTorch", "Node": "the same JavaScript in Node"}
FASTER, SLOWER = "#2a6fb0", "#d0762c"


def plot(results: Row, path: Path) -> None:
    """One panel for each peer, and one bar for each kernel, in the first configuration."""
    peers = peers_of(results["kernels"])
    compared = all_speeds(results["kernels"], results["configurations"][0])
    names = sorted(compared[peers[0]], key=compared[peers[0]].__getitem__)
    figure = importlib.import_module("matplotlib.figure").Figure(figsize=(10, 1.3 + 0.22 * len(names)), layout="constrained")
    for axes, peer in zip(figure.subplots(1, len(peers), sharey=True, squeeze=False)[0], peers):
        speeds = compared[peer]
        bars = axes.barh([names.index(name) for name in speeds], [speed - 1 for speed in speeds.values()], 0.7, left=1,
                         color=[FASTER if speed >= 1 else SLOWER for speed in speeds.values()])
        axes.bar_label(bars, [f"{speed:.{2 if speed < 10 else 0}f}" for speed in speeds.values()], fontsize=8, padding=3)
        axes.set_xscale("log", base=2)
        axes.set_xlim(min(*speeds.values(), 1) / 1.7, max(*speeds.values(), 1) * 1.7)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_yticks(range(len(names)), names, fontsize=9)
        axes.set_ylim(-0.7, len(names) - 0.3)
        axes.grid(axis="y", color="0.93")
        axes.set_axisbelow(True)
        axes.tick_params(left=False)
        axes.spines[["top", "right", "left"]].set_visible(False)
        mean = statistics.geometric_mean(speeds.values())
        axes.set_title(f"speed ÷ {TITLES[peer]}\ngeometric mean {mean:.2f}, of {len(speeds)} kernels", fontsize=10)
    best = f"; {statistics.geometric_mean(compared[BEST].values()):.2f} of the best peer's speed" if len(peers) > 1 else ""
    figure.suptitle(results["device"]["name"].split("/")[0] + best, fontsize=11)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path, help="a .png or .svg file")
    options = parser.parse_args()
    plot(json.loads(options.results.read_text()), options.picture)


if __name__ == "__main__":
    main()

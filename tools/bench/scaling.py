#!/usr/bin/env python3
"""What it costs to split a run: among slabs, through a device that is too small, and between two ranks on one device.

It prints Markdown. Each section is timed in one go on one device, so that its ratios mean something.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
KERNELS = HERE / "scaling.js"
GIB = 1 << 30


class Timer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.device = ""

    def step_ms(self, kernel: str, rows: int, columns: int, steps: int, *, flags: tuple[str, ...] = (), ranks: int = 1,
                memory_bytes: int | None = None) -> float:
        """The median time of a step, on resident data."""
        launcher = [*shlex.split(self.options.mpirun), "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, str(self.options.kernelc), "bench", str(KERNELS), "--kernel", kernel, "--json",
                   "--backend", self.options.backend, "--arg", f"u=random:{rows},{columns}", "--feed", "u",
                   "--steps", str(steps), "--warmup", str(self.options.seconds), "--duration", str(self.options.seconds),
                   *flags]
        limit = {"KERNELC_MEMORY_BYTES": str(memory_bytes)} if memory_bytes else {}
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | limit).stdout)
        self.device = report["device"]
        return float(report["median_ms"]) / steps


def rows_for(gibibytes: float, columns: int) -> int:
    return max(1, round(gibibytes * GIB / 4 / columns))


def slabs(timer: Timer) -> None:
    columns = timer.options.columns
    print("| kernel | GiB | ms a step | cells a nanosecond | ÷ the first size |\n| --- | --- | --- | --- | --- |")
    for kernel in ("heat", "life"):
        speeds = []
        for size in timer.options.gibibytes:
            rows = rows_for(size, columns)
            step_ms = timer.step_ms(kernel, rows, columns, timer.options.steps)
            speeds.append(rows * columns / step_ms / 1e6)
            print(f"| {kernel} | {size:g} | {step_ms:.3g} | {speeds[-1]:.3g} | {speeds[-1] / speeds[0]:.2f} |", flush=True)


def streaming(timer: Timer) -> None:
    size = timer.options.gibibytes[0]
    rows = rows_for(size, timer.options.columns)
    resident = timer.step_ms("heat", rows, timer.options.columns, 1)
    streamed = timer.step_ms("heat", rows, timer.options.columns, 1, memory_bytes=round(size * GIB / 2))
    print(f"A step on {size:g} GiB takes {resident:.3g} ms. With half that much memory it takes {streamed:.3g} ms, "
          f"in which {2 * size * GIB / streamed / 1e6:.2g} GB/s go through the device.")


def halos(timer: Timer) -> None:
    """The grid has so few rows that a step is nearly all exchange. `scale` has the same slabs, and needs no halo."""
    rows, steps = 64, 10 * timer.options.steps
    print("| bytes in a row | one process, µs | two ranks, no halo | two ranks | one process, two devices |\n"
          "| --- | --- | --- | --- | --- |")
    for columns in timer.options.widths:
        times = [timer.step_ms("life", rows, columns, steps),
                 timer.step_ms("scale", rows, columns, steps, ranks=2),
                 timer.step_ms("life", rows, columns, steps, ranks=2),
                 timer.step_ms("life", rows, columns, steps, flags=("--device", "0,0"))]
        print(f"| {4 * columns:,} | " + " | ".join(f"{math.ceil(1000 * each):,}" for each in times) + " |", flush=True)


def main() -> None:
    sections = {section.__name__: section for section in (slabs, streaming, halos)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelc", type=Path, default=HERE.parent.parent / "build" / "kernelc")
    parser.add_argument("--backend", default="compute")
    parser.add_argument("--mpirun", default="mpirun --bind-to none", help="the launcher, with its flags")
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--gibibytes", nargs="+", type=float, default=[1, 12], help="the sizes of the stencil's array")
    parser.add_argument("--columns", type=int, default=16384, help="its width")
    parser.add_argument("--widths", nargs="+", type=int, default=[1024, 16384, 262144], help="for the halos")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=1, help="to warm up, and again to time")
    timer = Timer(parser.parse_args())
    for name in timer.options.sections:
        print(f"\n## {name}\n", flush=True)
        sections[name](timer)
    print(f"\nOn {timer.device}, {timer.options.backend} back end.")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""kernelc's benchmark. It checks every result, prints Markdown, and exits with 1 if any row failed.

It needs NumPy. With CuPy it compares with CUDA; without, it needs Node. Every time is the median of single runs on
resident data, each waited for, after a warm-up; compile time is reported apart.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import loops
from figures import SECTIONS
from harness import HERE, Bench, Row, load_cupy
from report import failures, markdown


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelc", type=Path, default=HERE.parent.parent / "build" / "kernelc",
                        help="the command; kernelc_probe must stand beside it")
    parser.add_argument("--sections", nargs="+", choices=["kernels", *SECTIONS], default=["kernels", *SECTIONS])
    parser.add_argument("--kernels", nargs="+", choices=[*loops.GROUPS, *loops.SIZES], default=list(loops.SIZES))
    parser.add_argument("--on", nargs="+", metavar="BACKEND[:TUNE]",
                        help="such as compute compute:off fragment webgpu; by default compute, and on a software "
                             "renderer compute:off too. The other sections use the first one's back end")
    parser.add_argument("--warmup", type=float, default=0.25, help="seconds before each timing")
    parser.add_argument("--duration", type=float, default=0.2, help="seconds of each timing")
    parser.add_argument("--timeout", type=float, default=60, help="seconds after which one row fails")
    parser.add_argument("--json", type=Path, help="also write the results here, after each row, for plot.py")
    parser.add_argument("--markdown", type=Path, help="also write the tables here")
    return parser.parse_args()


def default_device(kernelc: Path) -> Row:
    listing = subprocess.run([kernelc, "devices", "--json"], stdout=subprocess.PIPE, check=True).stdout
    devices: list[Row] = json.loads(listing)["devices"]
    return min(devices, key=lambda device: bool(device["software"]))


def run_all(bench: Bench, options: argparse.Namespace, results: Row) -> None:
    kernels = [name for choice in options.kernels for name in loops.GROUPS.get(choice, [choice])]
    names = [name for section in options.sections for name in (kernels if section == "kernels" else [section])]
    for name in names:
        start = time.perf_counter()
        rows = results["figures" if name in SECTIONS else "kernels"]
        try:
            rows += SECTIONS[name](bench) if name in SECTIONS else [loops.measure(bench, name, results["configurations"])]
        except Exception as error:  # Whatever it was, the other rows are still wanted.
            rows.append({"name": name, "runs": {}, "error": f"{type(error).__name__}: {error}"})
        bench.clear()
        print(f"{name}: {time.perf_counter() - start:.1f} s", file=sys.stderr, flush=True)
        if options.json:
            options.json.write_text(json.dumps(results, indent=1) + "\n")
        if options.markdown:
            options.markdown.write_text(markdown(results))


def main() -> int:
    options = parse_options()
    kernelc = options.kernelc.resolve()
    device = default_device(kernelc)
    chosen = options.on or (["compute", "compute:off"] if device["software"] else ["compute"])
    configurations = [name if ":" in name else f"{name}:auto" for name in chosen]
    results: Row = {"device": device, "command": shlex.join(["tools/bench/run.py", *sys.argv[1:]]),
                    "configurations": configurations, "kernels": [], "figures": []}

    # Inputs and results pass through files, of up to 1 GiB.
    memory = os.statvfs("/dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm" if memory.f_bavail * memory.f_frsize > 2**31 else None) as scratch:
        bench = Bench(kernelc, Path(scratch), device["software"], configurations[0].split(":")[0], options.warmup,
                      options.duration, options.timeout, None if device["software"] else load_cupy())
        if bench.cupy:  # A cold GPU's clocks are low.
            block = bench.cupy.ones(2**26, dtype="float32")
            for _ in range(3):
                bench.time_cupy(lambda: block * block)
        run_all(bench, options, results)
    print(markdown(results))
    return 1 if failures(results) else 0


if __name__ == "__main__":
    sys.exit(main())

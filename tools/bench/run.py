#!/usr/bin/env python3
"""kernelc's benchmark. It checks every result, prints Markdown, and exits with 1 if any row failed.

It needs NumPy and Node. With CuPy it compares with CUDA, and with PyTorch too if that is installed. Every time is the
median of single runs on resident data, each waited for, after a warm-up; compile time is reported apart.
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
from typing import Callable, Iterable

from cases import GROUPS, cases_of, chosen_cases, gallery
from figures import SECTIONS
from harness import HERE, Bench, Row, load_cupy
from report import failures, markdown
from slowdowns import find_slowdowns
from speeds import measure


def parse_options() -> argparse.Namespace:
    sections = ["kernels", *SECTIONS, "slowdowns"]
    kernels = [*GROUPS, *(case.name for case in chosen_cases(list(GROUPS), software=False))]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelc", type=Path, default=HERE.parent.parent / "build" / "kernelc",
                        help="the command; kernelc_batch and kernelc_probe must stand beside it")
    parser.add_argument("--sections", nargs="+", choices=sections, default=sections[:-1],
                        help="by default all but slowdowns, which races default flags against --tune off")
    parser.add_argument("--kernels", nargs="+", choices=[*kernels, "gallery"], default=[*GROUPS, "gallery"],
                        help="only the section slowdowns runs the gallery")
    parser.add_argument("--on", nargs="*", metavar="BACKEND[:TUNE]",
                        help="such as compute compute:off fragment webgpu; by default compute, and on a software "
                             "renderer compute:off too. The other sections use the first one's back end. "
                             "With none, only the peers are timed")
    parser.add_argument("--warmup", type=float, default=0.1, help="seconds before each timing")
    parser.add_argument("--duration", type=float, default=0.1, help="seconds of each timing")
    parser.add_argument("--timeout", type=float, default=60, help="seconds after which one row fails")
    parser.add_argument("--fuzzed", type=int, default=200, help="fuzzed loops in the section slowdowns")
    parser.add_argument("--seed", type=int, default=1, help="of the first of them")
    parser.add_argument("--keep", type=Path, help="a folder for those of them that fail, or are slow to run or compile")
    parser.add_argument("--json", type=Path, help="also write the results here, after each row, for plot.py")
    parser.add_argument("--markdown", type=Path, help="also write the tables here")
    return parser.parse_args()


def default_device(kernelc: Path) -> Row:
    listing = subprocess.run([kernelc, "devices", "--json"], stdout=subprocess.PIPE, check=True).stdout
    devices: list[Row] = json.loads(listing)["devices"]
    return min(devices, key=lambda device: bool(device["software"]))


def run_all(bench: Bench, options: argparse.Namespace, results: Row) -> None:
    def record(table: str, name: str, rows: Callable[[], Iterable[Row]]) -> None:
        start = time.perf_counter()
        try:
            results[table] += rows()
        except Exception as error:  # Whatever it was, the other rows are still wanted.
            results["errors"].append(f"{name}: {type(error).__name__}: {error}")
        bench.clear()
        print(f"{name}: {time.perf_counter() - start:.1f} s", file=sys.stderr, flush=True)
        if options.json:
            options.json.write_text(json.dumps(results, indent=1) + "\n")
        if options.markdown:
            options.markdown.write_text(markdown(results))

    cases = chosen_cases(options.kernels, bench.software)
    for section in options.sections:
        if section == "kernels":
            values = bench.make_inputs({case.name: case.arguments for case in cases})
            for case in cases:
                record("kernels", case.name, lambda: [measure(bench, case, values[case.name], results["configurations"])])
        elif section == "slowdowns":
            pictures = cases_of(gallery, bench.software) if "gallery" in options.kernels else []
            seeds = range(options.seed, options.seed + options.fuzzed)
            record("races", section, lambda: find_slowdowns(bench, cases + pictures, seeds, options.keep))
        else:
            record("figures", section, lambda: SECTIONS[section](bench))


def main() -> int:
    options = parse_options()
    kernelc = options.kernelc.resolve()
    device = default_device(kernelc)
    usual = ["compute", "compute:off"] if device["software"] else ["compute"]
    configurations = [name if ":" in name else f"{name}:auto" for name in (usual if options.on is None else options.on)]
    results: Row = {"device": device, "command": shlex.join(["tools/bench/run.py", *sys.argv[1:]]),
                    "configurations": configurations, "kernels": [], "figures": [], "races": [], "errors": []}

    # Inputs and results pass through files, which come to 6 GiB at a GPU's sizes.
    memory = os.statvfs("/dev/shm")
    place = "/dev/shm" if memory.f_bavail * memory.f_frsize > 2**33 else None
    with tempfile.TemporaryDirectory(dir=place) as scratch, tempfile.TemporaryDirectory(dir=place) as inputs:
        backend = (configurations or usual)[0].split(":")[0]
        bench = Bench(kernelc, Path(scratch), Path(inputs), device["software"], backend, options.warmup,
                      options.duration, options.timeout, None if device["software"] else load_cupy())
        if bench.cupy:  # A cold GPU's clocks are low.
            block = bench.cupy.ones(2**26, dtype="float32")
            for _ in range(5):
                bench.time_cuda(lambda: block * block)
        try:
            run_all(bench, options, results)
        finally:
            bench.batch.close()
    print(markdown(results))
    return 1 if failures(results) else 0


if __name__ == "__main__":
    sys.exit(main())

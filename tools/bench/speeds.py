"""Times a case on each back end and tune mode, beside its peers, and checks every side's result."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, Callable

import numpy as np

from cases import Case
from harness import Array, Bench, Failure, Row, check
from peers import load_pytorch, run_cuda, run_node, run_pytorch

SAMPLED_CELLS = 4000


def run_peers(bench: Bench, case: Case, values: list[Any], row: Row) -> Callable[[Array], None]:
    """Gives a check of every cell against CUDA, or against Node at a software renderer's sizes; else of a sample."""
    stride = 1 if bench.cupy or bench.software else math.prod(case.grid) // SAMPLED_CELLS | 1

    def checker(got: Array) -> None:
        check(got.reshape(-1, case.components)[::stride].ravel(), expected, 1e-12 if case.doubles else 5e-5,
              case.wrong_share)

    if not bench.cupy:
        milliseconds, expected = run_node(bench, case, values, stride)
        if stride == 1:
            row["peers"]["Node"] = milliseconds
        return checker

    resident = [bench.cupy.asarray(np.load(value)) if isinstance(value, Path) else value for value in values]
    row["peers"]["CUDA"], expected = run_cuda(bench, case, resident)
    if case.pytorch and load_pytorch():
        try:
            milliseconds, cells = run_pytorch(bench, case, resident)
            checker(cells)
            row["peers"]["PyTorch"] = milliseconds
        except (Failure, RuntimeError) as error:
            row["error"] = f"PyTorch: {error}"
    return checker


def measure(bench: Bench, case: Case, values: dict[str, Any], configurations: list[str]) -> Row:
    """A configuration is BACKEND:TUNE."""
    row: Row = {"name": case.name, "grid": case.grid, "targets": case.targets or {}, "peers": {}, "runs": {}}
    checker = None
    try:
        checker = run_peers(bench, case, list(values.values()), row)
    except Exception as error:  # The timings are still worth having, marked as unchecked.
        row["error"] = f"no reference result: {error}"

    result = bench.scratch / "result.npy"
    for configuration in configurations:
        backend, tune = configuration.split(":")
        if case.doubles and backend == "webgpu":  # WebGPU has no doubles.
            continue
        run = row["runs"][configuration] = {}
        try:
            run.update(bench.time_kernelc(*case.command_line(values), "--backend", backend, "--tune", tune, "-o", result))
            if checker is None:
                raise Failure("unchecked")
            checker(bench.take(result))
        except Failure as error:
            run["error"] = str(error)
    return row

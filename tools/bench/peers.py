"""Runs a case in CUDA, in PyTorch or in Node. Each gives its time in milliseconds and its cells, in one axis."""

from __future__ import annotations

import functools
import importlib
import json
import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from cases import Case
from harness import HERE, Array, Bench


@functools.cache
def load_pytorch() -> Any:
    """PyTorch, if it is installed and has a GPU; else None."""
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        return None
    # TF32 keeps 10 bits of each float, which would be another computation.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)")
    return torch if torch.cuda.is_available() else None


@functools.cache
def cuda_module(cupy: Any) -> Any:
    return cupy.RawModule(code=(HERE / "kernels.cu").read_text())


def cell_type(case: Case) -> Any:
    return np.float64 if case.doubles else np.float32


def run_cuda(bench: Bench, case: Case, resident: list[Any]) -> tuple[float, Array]:
    """The time is that of the better of two usual block shapes."""
    width, height, depth = (case.grid + [1, 1])[:3]
    out = bench.cupy.zeros(width * height * depth * case.components, dtype=cell_type(case))
    arguments: list[Any] = [out, np.int32(width), np.int32(height), np.int32(depth)]
    for value in resident:
        if isinstance(value, bench.cupy.ndarray):
            arguments += [value, *(np.int32(length) for length in value.shape)]
        else:
            arguments.append(np.int32(value) if isinstance(value, int) else np.float32(value))

    function = cuda_module(bench.cupy).get_function(case.name)
    times = []
    for across, up in [(128, 1), (256, 1)] if height == 1 else [(32, 8), (16, 16)]:
        groups = (math.ceil(width / across), math.ceil(height / up), depth)
        times.append(bench.time_cuda(functools.partial(function, groups, (across, up, 1), tuple(arguments))))
    return min(times), out


def run_pytorch(bench: Bench, case: Case, resident: list[Any]) -> tuple[float, Array]:
    assert case.pytorch
    torch = load_pytorch()
    tensors = [torch.from_dlpack(value) if isinstance(value, bench.cupy.ndarray) else value for value in resident]
    work = functools.partial(case.pytorch, torch, *tensors)
    milliseconds = bench.time_cuda(work)
    cells = bench.cupy.from_dlpack(work()).ravel()
    torch.cuda.empty_cache()
    return milliseconds, cells


def run_node(bench: Bench, case: Case, values: list[Any], stride: int) -> tuple[float, Array]:
    """Gives every `stride`th cell. Five runs let the JIT warm up, where the time is wanted."""

    def described(path: Path) -> dict[str, Any]:
        array = np.load(path, mmap_mode="r")
        return {"path": str(path), "shape": array.shape, "type": array.dtype.name, "offset": array.offset}

    output = bench.scratch / "node.bin"
    request = {"file": str(case.file), "kernel": case.kernel, "size": case.grid,
               "args": [described(value) if isinstance(value, Path) else value for value in values],
               "stride": stride, "components": case.components, "type": np.dtype(cell_type(case)).name,
               "runs": 5 if stride == 1 and bench.duration > 0 else 1, "output": str(output)}
    milliseconds = bench.execute(["node", HERE / "reference.js"], json.dumps(request))
    return milliseconds, np.fromfile(output, dtype=cell_type(case))

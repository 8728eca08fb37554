"""The plain kernels, on each back end and tune mode, beside the same loops in CUDA or in Node."""

from __future__ import annotations

import functools
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np

from harness import HERE, Array, Bench, Failure, Row, check, random_floats

SIZES = json.loads((HERE / "sizes.json").read_text())
GROUPS = {
    "basic": ["saxpy", "jacobi", "convolve", "mandelbrot", "nbody", "matmul"],
    "general": ["batched", "minplus", "distances", "blur", "life", "forces"],
}
SAMPLED_CELLS = 4000


@dataclass
class Case:
    file: Path
    kernel: str
    size: list[int]
    arguments: dict[str, Any]  # Numbers and NumPy arrays, in the kernel's order.
    paths: dict[str, Path]

    @property
    def components(self) -> int:
        return 3 if self.kernel == "forces" else 1

    @property
    def wrong_share(self) -> float:
        """At the edge of the Mandelbrot set, one rounding changes the count."""
        return 0.01 if self.kernel == "mandelbrot" else 0

    def flags(self) -> list[str]:
        flags = ["--kernel", self.kernel, "--size", ",".join(map(str, self.size))]
        for name, value in self.arguments.items():
            flags += ["--arg", f"{name}={self.paths.get(name, value)}"]
        return flags


def make_case(bench: Bench, name: str) -> Case:
    """Reads the case's flags, and makes each `random:` array a file that every side can load."""
    kernel = name.removesuffix("_odd")
    words = SIZES[name]["software" if bench.software else "gpu"].split()
    file = HERE / ("kernels.js" if kernel in GROUPS["basic"] else "general.js")
    case = Case(file, kernel, [int(size) for size in words[1].split(",")], {}, {})
    for seed, word in enumerate(words[3::2]):
        key, text = word.split("=")
        if text.startswith("random:"):
            case.arguments[key] = random_floats(tuple(map(int, text.removeprefix("random:").split(","))), seed)
            case.paths[key] = bench.save(key, case.arguments[key])
        else:
            case.arguments[key] = json.loads(text)
    return case


@functools.cache
def cuda_module(cupy: Any) -> Any:
    return cupy.RawModule(code=(HERE / "kernels.cu").read_text())


def run_cuda(bench: Bench, case: Case, row: Row) -> Array:
    """Times the CUDA version, at the better of two usual block shapes, and gives its result."""
    cupy = bench.cupy
    width, height, depth = (case.size + [1, 1])[:3]
    out = cupy.zeros(width * height * depth * case.components, dtype=np.float32)
    arguments: list[Any] = [out, np.int32(width), np.int32(height), np.int32(depth)]
    arrays = []
    for value in case.arguments.values():
        if isinstance(value, np.ndarray):
            arrays.append(cupy.asarray(value))
            arguments += [arrays[-1], *(np.int32(length) for length in value.shape)]
        else:
            arguments.append(np.int32(value) if isinstance(value, int) else np.float32(value))

    function = cuda_module(cupy).get_function(case.kernel)
    times = []
    for across, up in [(128, 1), (256, 1)] if height == 1 else [(32, 8), (16, 16)]:
        groups = (math.ceil(width / across), math.ceil(height / up), depth)
        times.append(bench.time_cupy(functools.partial(function, groups, (across, up, 1), tuple(arguments))))
    row["cuda_ms"] = min(times)

    if case.kernel == "matmul":  # CuPy leaves TF32 off unless CUPY_TF32 is set.
        product = cupy.empty((height, width), dtype=np.float32)
        row["cublas_ms"] = bench.time_cupy(lambda: cupy.dot(arrays[0], arrays[1], out=product))
        check(product.ravel(), out)
    return out


def run_node(bench: Bench, case: Case, row: Row, stride: int) -> Array:
    output = bench.scratch / "node.bin"
    arguments = [{"path": str(case.paths[name]), "shape": value.shape} if name in case.paths else value
                 for name, value in case.arguments.items()]
    request = {"file": str(case.file), "kernel": case.kernel, "size": case.size, "args": arguments,
               "stride": stride, "components": case.components, "output": str(output)}
    milliseconds = bench.execute(["node", HERE / "reference.js"], json.dumps(request))
    if stride == 1:
        row["node_ms"] = milliseconds
    return np.fromfile(output, dtype=np.float32)


def make_checker(bench: Bench, case: Case, row: Row) -> Callable[[Array], None]:
    """Checks every cell against CUDA, or against Node at a software renderer's sizes; else a sample against Node."""
    stride = 1 if bench.cupy or bench.software else math.prod(case.size) // SAMPLED_CELLS | 1
    expected = run_cuda(bench, case, row) if bench.cupy else run_node(bench, case, row, stride)
    return lambda got: check(got.reshape(-1, case.components)[::stride].ravel(), expected, wrong_share=case.wrong_share)


def measure(bench: Bench, name: str, configurations: list[str]) -> Row:
    """A configuration is BACKEND:TUNE."""
    case = make_case(bench, name)
    row: Row = {"name": name, "size": case.size, "runs": {}}
    checker = None
    try:
        checker = make_checker(bench, case, row)
    except Exception as error:  # The timings are still worth having, marked as unchecked.
        row["error"] = f"no reference result: {error}"

    result = bench.scratch / "result.npy"
    for configuration in configurations:
        backend, tune = configuration.split(":")
        run = row["runs"][configuration] = {}
        try:
            run.update(bench.time_kernelc(case.file, *case.flags(), "--backend", backend, "--tune", tune, "-o", result))
            if checker is None:
                raise Failure("unchecked")
            checker(bench.take(result))
        except Failure as error:
            run["error"] = str(error)
    return row

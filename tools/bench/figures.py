"""The sections other than the plain kernels. Each yields figures, most of them beside a baseline from the same run."""

from __future__ import annotations

from pathlib import Path
from typing import Callable, Iterator

import numpy as np

from algorithms import algorithms
from harness import HERE, Array, Bench, Failure, Row, check, figure, random_floats

MIB = 2**20


def transfers(bench: Bench) -> Iterator[Row]:
    mib = 64 if bench.software else 256
    ours = bench.probe("transfers", bench.backend, mib)
    up = down = None
    if bench.cupy:
        host = np.ones(mib * MIB // 4, dtype=np.float32)
        resident = bench.cupy.empty(host.shape, dtype=np.float32)
        up = bench.time_cuda(lambda: resident.set(host))
        down = bench.time_cuda(lambda: resident.get(out=host))
    yield figure(f"upload {mib} MiB", ours["upload_ms"], "ms", "CuPy", up)
    yield figure(f"download {mib} MiB", ours["download_ms"], "ms", "CuPy", down)


def calls(bench: Bench) -> Iterator[Row]:
    ours = bench.probe("calls", bench.backend)
    yield figure("a tiny kernel, queued back to back", ours["queued_us"], "µs")
    yield figure("a tiny kernel, waited for", ours["waited_us"], "µs")
    yield figure("shaders for 100 small sizes", ours["shaders"], "")
    scalars = bench.probe("scalars", bench.backend, 2**15 if bench.software else 2**22)
    yield figure("shaders for 100 values of a scalar", scalars["shaders"], "")


def memory(bench: Bench) -> Iterator[Row]:
    result = bench.scratch / "result.npy"

    def peak(side: int) -> float:
        a = random_floats((side, side), 0)
        path = bench.save("a", a)
        run = bench.probe("peak-memory", bench.kernelc, "run", HERE / "kernels.js", "--kernel", "saxpy", "--backend",
                          bench.backend, "--arg", "alpha=2.5", "--arg", f"a={path}", "--arg", f"b={path}", "-o", result)
        check(bench.take(result), 3.5 * bench.xp.asarray(a))
        return float(run["peak_mib"])

    side = 4096 if bench.software else 8192
    yield figure(f"peak host memory of a {side}² saxpy, over a tiny one", peak(side) - peak(4), "MiB",
                 "its inputs and output", 3 * 4 * side * side / MIB)


def reduction(bench: Bench) -> Iterator[Row]:
    power = 22 if bench.software else 28
    values = random_floats((2**power,), 0)
    ours = bench.time_kernelc(HERE / "collective.js", "--kernel", "total", "--reduce", "sum",
                              "--arg", f"values={bench.save('values', values)}", "-o", bench.scratch / "sum.npy")
    resident = bench.xp.asarray(values)
    check(bench.take(bench.scratch / "sum.npy").reshape(1), resident.sum(dtype=np.float64, keepdims=True), 1e-6)
    theirs = bench.time_cuda(resident.sum) if bench.cupy else None
    yield figure(f"sum of 2^{power} floats", ours["median_ms"], "ms", "CuPy", theirs)


def histogram(bench: Bench) -> Iterator[Row]:
    power = 22 if bench.software else 28
    uniform = np.random.default_rng(0).integers(0, 256, 2**power, dtype=np.uint8)
    zeros = bench.save("zeros", np.zeros(256, dtype=np.int32))
    result = bench.scratch / "counts.npy"
    for kind, data in [("uniform", uniform), ("all one value", np.full_like(uniform, 77))]:
        ours = bench.time_kernelc(HERE / "collective.js", "--kernel", "histogram", "--arg", f"counts={zeros}",
                                  "--arg", f"bytes={bench.save('bytes', data)}", "-o", f"counts={result}")
        resident = bench.xp.asarray(data)
        check(bench.take(result), bench.xp.bincount(resident, minlength=256), 0)
        theirs = bench.time_cuda(lambda: bench.cupy.bincount(resident, minlength=256)) if bench.cupy else None
        yield figure(f"histogram of 2^{power} bytes, {kind}", ours["median_ms"], "ms", "cupy.bincount", theirs)


def pipeline(bench: Bench) -> Iterator[Row]:
    side, steps = (256, 100) if bench.software else (2048, 1000)
    start = random_floats((side, side), 0)
    flags = ["--size", f"{side},{side}", "--arg", f"u={bench.save('u', start)}"]
    result = bench.scratch / "heat.npy"
    whole = bench.time_kernelc(HERE / "heat.js", "--kernel", "heat", *flags, "--arg", f"steps={steps}", "-o", result)
    single = bench.time_kernelc(HERE / "heat.js", "--kernel", "diffuse", *flags)
    u = bench.xp.array(start)
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.5 * u[1:-1, 1:-1] + 0.125 * (u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1])
    check(bench.take(result), u)
    yield figure(f"{steps} steps of a {side}² heat pipeline", whole["median_ms"], "ms",
                 "single runs, back to back", steps * single["queued_ms"])


def react(bench: Bench, u: Array, v: Array) -> tuple[Array, Array]:
    """One step of kernels/reaction.js."""

    def laplacian(a: Array) -> Array:
        roll = bench.xp.roll
        return roll(a, 1, 1) + roll(a, -1, 1) + roll(a, 1, 0) + roll(a, -1, 0) - 4 * a

    made = u * v * v
    return u + 0.2 * laplacian(u) - made + 0.037 * (1 - u), v + 0.1 * laplacian(v) + made - (0.037 + 0.06) * v


def stepping(bench: Bench) -> Iterator[Row]:
    side, steps = (128, 1000) if bench.software else (1024, 10000)
    kernel = HERE.parent.parent / "kernels" / "reaction.js"
    u, v = bench.scratch / "u.npy", bench.scratch / "v.npy"
    whole = bench.time_kernelc(kernel, "--arg", f"u=random:{side},{side}", "--arg", f"v=random:{side},{side}",
                               "--steps", steps, "--counter", "step", "--every", steps // 20,
                               "-o", f"v={bench.scratch}/v_%05d.png", "-o", f"u={u}", "-o", f"v={v}")
    if len(list(bench.scratch.glob("v_*.png"))) != 20:
        raise Failure("wrong result: there are not 20 pictures")

    # Rounding grows over thousands of steps, so the check is that a pattern formed, and of one more step from it.
    result = bench.scratch / "next.npy"
    single = bench.time_kernelc(kernel, "--arg", f"u={u}", "--arg", f"v={v}", "--arg", "step=1", "-o", f"v={result}")
    expected = react(bench, bench.take(u), bench.take(v))[1]
    if not float(expected.std()) > 0.01:
        raise Failure("wrong result: no pattern formed")
    check(bench.take(result), expected, 1e-6)
    yield figure(f"{steps} steps of {side}² reaction and diffusion, with 20 pictures", whole["median_ms"], "ms",
                 "the kernel alone, back to back", steps * single["queued_ms"])


def modern(bench: Bench) -> Iterator[Row]:
    """Array methods and classes, beside the plain loops that give the same result."""
    result = bench.scratch / "result.npy"

    def compare(name: str, files: tuple[Path, Path], flags: list[str], tolerance: float, wrong_share: float = 0) -> Row:
        times, results = [], []
        for file in files:
            times.append(bench.time_kernelc(file, *flags, "-o", result)["median_ms"])
            results.append(bench.take(result).astype(np.float32))
        check(results[0], results[1], tolerance, wrong_share)
        return figure(name, times[0], "ms", "the plain form", times[1])

    n = 256 if bench.software else 4096
    a = bench.save("a", random_floats((n, n), 0))
    yield compare(f"{n}² matrix product by reduce", (HERE / "modern.js", HERE / "kernels.js"),
                  ["--kernel", "matmul", "--size", f"{n},{n}", "--arg", f"a={a}", "--arg", f"b={a}"], 1e-6)
    x, y = (256, 64) if bench.software else (1024, 8192)
    yield compare("softmax by map and reduce", (HERE / "modern.js", HERE / "field.js"),
                  ["--kernel", "softmax", "--size", f"{x},{y}", "--arg", f"scores={bench.save('scores', random_floats((y, x), 0))}"],
                  1e-6)
    yield compare("ray tracer with classes", (HERE / "vectors.js", HERE.parent.parent / "kernels" / "raytrace.js"),
                  ["--kernel", "raytrace", "--size", "192,108" if bench.software else "3840,2160"], 0.01, 0.001)


def transpiler(bench: Bench) -> Iterator[Row]:
    short, long = (bench.probe("transpile", lines)["ms"] for lines in (100, 1000))
    yield figure("source to GLSL, 100 lines", short, "ms")
    yield figure("source to GLSL, 1,000 lines", long, "ms", "100 lines", short)


def files(bench: Bench) -> Iterator[Row]:
    def load(path: object, values: Array) -> Row:
        times = bench.probe("load", path)
        check(np.array([times["sum"]]), np.array([values.sum(dtype=np.float64)]), 1e-7)
        return times

    values = random_floats((8192, 8192), 0)
    npy = load(bench.save("large", values), values)
    yield figure("load a 256 MiB .npy", npy["load_ms"], "ms", "read the file into a buffer in use", npy["read_ms"])

    table = values[:1000, :100]
    rows = "".join(",".join(map(str, row)) + "\n" for row in table)
    times = []
    for copies in (1, 10):
        (bench.scratch / "table.csv").write_text(rows * copies)
        times.append(load(bench.scratch / "table.csv", np.tile(table, (copies, 1)))["load_ms"])
    yield figure("load a CSV of 1,000,000 numbers", times[1], "ms", "100,000 numbers", times[0])


SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    section.__name__: section
    for section in (transfers, calls, memory, reduction, histogram, algorithms, pipeline, stepping, modern, transpiler,
                    files)
}

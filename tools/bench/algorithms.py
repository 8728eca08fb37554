"""The section on whole algorithms, each beside the faster of CuPy and PyTorch."""

from __future__ import annotations

from typing import Any, Callable, Iterator

import numpy as np

from harness import HERE, Array, Bench, Row, check, figure, random_floats
from peers import load_pytorch

Peer = Callable[..., object]  # Takes its library, and then the arrays.


def fastest_peer(bench: Bench, arrays: list[Array], in_cupy: list[Peer], in_pytorch: list[Peer]) -> tuple[str, float | None]:
    if not bench.cupy:
        return "", None
    times = [(bench.time_cuda(lambda: work(bench.cupy, *arrays)), "CuPy") for work in in_cupy]
    if torch := load_pytorch():
        tensors = [torch.from_dlpack(array) for array in arrays]
        times += [(bench.time_cuda(lambda: work(torch, *tensors)), "PyTorch") for work in in_pytorch]
        torch.cuda.empty_cache()
    milliseconds, name = min(times)
    return name, milliseconds


def time_entry(bench: Bench, file: str, entry: str, *flags: Any) -> tuple[float, Array]:
    result = bench.scratch / "result.npy"
    return bench.time_kernelc(HERE / file, "--kernel", entry, *flags, "-o", result)["median_ms"], bench.take(result)


def axis_sums(bench: Bench) -> Iterator[Row]:
    side = 1024 if bench.software else 16384
    values = random_floats((side, side), 0)
    path, resident = bench.save("values", values), bench.xp.asarray(values)
    for axis in (0, 1):
        ours, sums = time_entry(bench, "algorithms.js", "sums", "--arg", f"values={path}", "--arg", f"axis={axis}")
        check(sums, resident.sum(axis, dtype=np.float64), 1e-6)
        work: list[Peer] = [lambda _, a: a.sum(axis)]
        yield figure(f"sums along axis {axis} of {side}²", ours, "ms", *fastest_peer(bench, [resident], work, work))


def scan(bench: Bench) -> Iterator[Row]:
    power = 20 if bench.software else 28
    values = random_floats((2**power,), 0)
    resident = bench.xp.asarray(values)
    ours, totals = time_entry(bench, "algorithms.js", "totals", "--arg", f"values={bench.save('values', values)}")
    check(totals, resident.cumsum(dtype=np.float64), 1e-6)
    work: list[Peer] = [lambda _, a: a.cumsum(0)]
    yield figure(f"scan of 2^{power} floats", ours, "ms", *fastest_peer(bench, [resident], work, work))


def sort(bench: Bench) -> Iterator[Row]:
    power = 16 if bench.software else 26
    values = np.random.default_rng(0).standard_normal(2**power, dtype=np.float32)
    resident = bench.xp.asarray(values)
    ours, ordered = time_entry(bench, "algorithms.js", "ordered", "--arg", f"values={bench.save('values', values)}")
    check(ordered, bench.xp.sort(resident), 0)
    work: list[Peer] = [lambda library, a: library.sort(a)]
    yield figure(f"sort of 2^{power} floats", ours, "ms", *fastest_peer(bench, [resident], work, work))


def scatter_add(bench: Bench) -> Iterator[Row]:
    power = 18 if bench.software else 26
    values = random_floats((2**power,), 0)
    path = bench.save("values", values)
    for cells in (256, 2**20):
        places = np.random.default_rng(1).integers(0, cells, 2**power, dtype=np.int32)
        zeros = np.zeros(cells, dtype=np.float32)
        ours, sums = time_entry(bench, "collective.js", "deposit", "--arg", f"places={bench.save('places', places)}",
                                "--arg", f"values={path}", "--arg", f"sums={bench.save('sums', zeros)}")
        arrays = [bench.xp.asarray(array) for array in (zeros, places, values)]
        check(sums, bench.xp.bincount(arrays[1], arrays[2].astype(np.float64), cells), 1e-4)
        by_counting: Peer = lambda library, _, i, v: library.bincount(i, v, cells)
        peer = fastest_peer(bench, arrays, [lambda cupy, s, i, v: cupy.add.at(s, i, v), by_counting],
                            [lambda _, s, i, v: s.index_add_(0, i, v), by_counting])
        yield figure(f"scatter-add of 2^{power} floats into {cells:,} cells", ours, "ms", *peer)


def solve_poisson(xp: Any, b: Array, tolerance: float) -> tuple[Array, int]:
    """poisson.js, in place wherever it can be."""
    x, r, d = xp.zeros_like(b), b.copy(), b.copy()
    rr = float((r * r).sum())
    goal, iterations = tolerance**2 * rr, 0
    while rr > goal:
        ad = 4 * d
        ad[:, 1:] -= d[:, :-1]
        ad[:, :-1] -= d[:, 1:]
        ad[1:] -= d[:-1]
        ad[:-1] -= d[1:]
        step = rr / float((d * ad).sum())
        x += step * d
        r -= step * ad
        before, rr = rr, float((r * r).sum())
        d *= rr / before
        d += r
        iterations += 1
    return x, iterations


def conjugate_gradients(bench: Bench) -> Iterator[Row]:
    side, tolerance = 64 if bench.software else 2048, 1e-2
    b = random_floats((side, side), 0) - np.float32(0.5)
    resident, result = bench.xp.asarray(b), bench.scratch / "x.npy"
    ours = bench.time_kernelc(HERE / "poisson.js", "--arg", f"b={bench.save('b', b)}", "--arg", f"tolerance={tolerance}",
                              "-o", f"x={result}")
    expected, iterations = solve_poisson(bench.xp, resident, tolerance)
    check(bench.take(result), expected, 1e-2)
    theirs = bench.time_cuda(lambda: solve_poisson(bench.cupy, resident, tolerance)) if bench.cupy else None
    yield figure(f"conjugate gradients on {side}², {iterations} iterations", ours["median_ms"], "ms", "CuPy", theirs)


def algorithms(bench: Bench) -> Iterator[Row]:
    for part in (axis_sums, scan, sort, scatter_add, conjugate_gradients):
        yield from part(bench)
        bench.clear()

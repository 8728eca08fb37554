"""Every kernel of the benchmark: its grid, its arguments, its version in PyTorch, and the speed that it should reach.

The kernel itself is in a .js file, and its loop in CUDA has the case's name in kernels.cu.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np

from harness import HERE, Array, Recipe

# Chooses between a size for a GPU and one for a software renderer.
Pick = Callable[[Any, Any], Any]


@dataclass
class Case:
    name: str
    file: Path
    grid: list[int]
    arguments: dict[str, float | Recipe]  # In the kernel's order.
    pytorch: Callable[..., Array] | None = None  # Takes the torch module, and then the arguments.
    # The least speed, as a multiple of a peer's or of another case's.
    targets: dict[str, float] | None = None
    kernel: str = ""  # By default the case's name.
    flags: tuple[str, ...] = ()
    components: int = 1  # Numbers in a cell.
    doubles: bool = False
    wrong_share: float = 0  # Of the cells, where one rounding can change a decision.

    def __post_init__(self) -> None:
        self.kernel = self.kernel or self.name

    def command_line(self, values: dict[str, Any]) -> list[str]:
        """`values` has a number or a file for each argument."""
        words = [str(self.file), "--kernel", self.kernel, "--size", ",".join(map(str, self.grid)), *self.flags]
        words += ["--precision", "double"] if self.doubles else []
        return words + [word for name, value in values.items() for word in ("--arg", f"{name}={value}")]


def floats(*shape: int, dtype: Any = np.float32) -> Recipe:
    """In 0..1."""
    return lambda rng: rng.random(shape, dtype=np.promote_types(dtype, np.float32)).astype(dtype, copy=False)


def indices(count: int, limit: int) -> Recipe:
    return lambda rng: rng.integers(0, limit, count, dtype=np.int32)


def row_starts(rows: int) -> Recipe:
    """Of rows that have 4 to 60 entries, and exactly 32 on average."""

    def make(rng: np.random.Generator) -> Array:
        half = rng.integers(4, 61, rows // 2)
        return np.concatenate([[0], rng.permutation(np.concatenate([half, 64 - half])).cumsum()]).astype(np.int32)

    return make


def product(_: Any, a: Array, b: Array) -> Array:
    """PyTorch calls cuBLAS."""
    return a @ b


def jacobi(_: Any, u: Array, f: Array) -> Array:
    result = u.clone()
    result[1:-1, 1:-1] = 0.25 * (u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1] + f[1:-1, 1:-1])
    return result


def box_sums(torch: Any, image: Array, side: int, edges: str) -> Array:
    padded = torch.nn.functional.pad(image[None], [side // 2] * 4, mode=edges)
    return torch.nn.functional.avg_pool2d(padded, side, stride=1, divisor_override=1)[0]


def life(torch: Any, board: Array) -> Array:
    alive = board > 0.5
    count = box_sums(torch, alive.float(), 3, "circular")
    return ((count == 3) | ((count == 4) & alive)).float()


@functools.lru_cache(maxsize=1)  # A user makes the matrix once, so that is not timed.
def sparse_matrix(torch: Any, starts: Array, columns: Array, values: Array, width: int) -> Array:
    return torch.sparse_csr_tensor(starts, columns, values, (len(starts) - 1, width), check_invariants=False)


def basic(pick: Pick) -> Iterator[Case]:
    file = HERE / "kernels.js"
    node = {"Node": 1.0}

    n = pick(8192, 1024)
    yield Case("saxpy", file, [n, n], dict(alpha=2.5, a=floats(n, n), b=floats(n, n)),
               lambda torch, alpha, a, b: torch.add(b, a, alpha=alpha), node)
    yield Case("jacobi", file, [n, n], dict(u=floats(n, n), f=floats(n, n)), jacobi, node)

    n = pick(4096, 512)
    yield Case("convolve", file, [n, n], dict(image=floats(n + 8, n + 8), weights=floats(9, 9)),
               lambda torch, image, weights: torch.conv2d(image[None], weights[None, None]), node)

    n = pick(4096, 256)
    yield Case("mandelbrot", file, [n, n], dict(limit=1000), targets=node, wrong_share=0.01)

    n = pick(32768, 2048)
    yield Case("nbody", file, [n], dict(bodies=floats(4, n)), targets=node)

    n = pick(4096, 256)
    yield Case("matmul", file, [n, n], dict(a=floats(n, n), b=floats(n, n)), product, {"PyTorch": 0.85, **node})


def general(pick: Pick) -> Iterator[Case]:
    file = HERE / "general.js"

    x, y, z, k = pick((509, 499, 61, 521), (101, 97, 11, 103))
    shape = (z, y)
    yield Case("batched", file, [x, y, z], dict(a=floats(z * y * k), b=floats(z * k * x), depth=k),
               lambda torch, a, b, depth: a.view(*shape, depth) @ b.view(shape[0], depth, -1))

    x, y, k = pick((2039, 2053, 2063), (251, 241, 257))
    yield Case("minplus", file, [x, y], dict(a=floats(y, k), b=floats(k, x)))

    x, y = pick((3001, 5003), (307, 503))
    yield Case("distances", file, [x, y], dict(points=floats(y, 99), centres=floats(x, 99)),
               lambda torch, points, centres: torch.cdist(points, centres))

    x, y = pick((4099, 4093), (521, 509))
    yield Case("blur", file, [x, y], dict(image=floats(y, x)),
               lambda torch, image: box_sums(torch, image, 7, "replicate") / 49)

    x, y = pick((6007, 5987), (1021, 1019))
    yield Case("life", file, [x, y], dict(board=floats(y, x)), life)

    n = pick(30011, 2003)
    yield Case("forces", file, [n], dict(bodies=floats(n, 4)), components=3)

    n = pick(4093, 253)
    yield Case("matmulOdd", HERE / "kernels.js", [n, n], dict(a=floats(n, n), b=floats(n, n)), product, kernel="matmul")


def field(pick: Pick) -> Iterator[Case]:
    file = HERE / "field.js"

    n = pick(8192, 1024)
    yield Case("matvec", file, [n], dict(matrix=floats(n, n), vector=floats(n)), product, {"PyTorch": 0.8})

    x, rows = pick((512, 100_000), (128, 5000))
    yield Case("columnMeans", file, [x], dict(table=floats(rows, x)), lambda torch, table: table.mean(0), {"CUDA": 10})

    x, y = pick((1024, 8192), (256, 64))
    yield Case("softmax", file, [x, y], dict(scores=floats(y, x)),
               lambda torch, scores: scores.softmax(1), {"PyTorch": 0.5, "Node": 1})

    x, y = pick((768, 16384), (192, 128))
    yield Case("layerNorm", file, [x, y], dict(values=floats(y, x), gain=floats(x), bias=floats(x)),
               lambda torch, values, gain, bias: torch.layer_norm(values, gain.shape, gain, bias), {"PyTorch": 0.5})

    x, y = pick((4000, 3000), (200, 150))
    yield Case("median", file, [x, y], dict(image=floats(y, x)), targets={"CUDA": 0.85})

    n = pick(1_000_000, 20_000)
    yield Case("sparseRows", file, [n],
               dict(starts=row_starts(n), columns=indices(32 * n, n), values=floats(32 * n), vector=floats(n)),
               lambda torch, starts, columns, values, vector:
               sparse_matrix(torch, starts, columns, values, len(vector)) @ vector, {"CUDA": 0.85})

    n, centres = pick((1_000_000, 256), (5000, 64))
    yield Case("nearestCentre", file, [n], dict(points=floats(n, 32), centres=floats(centres, 32)),
               lambda torch, points, centres: torch.cdist(points, centres).argmin(1), {"CUDA": 1}, wrong_share=2e-4)

    yield Case("rayMarch", file, pick([3840, 2160], [256, 144]), dict(steps=128), targets={"CUDA": 0.85},
               wrong_share=0.01)

    n = pick(50_000_000, 500_000)
    yield Case("chain", HERE / "chain.js", [n], dict(a=floats(n), b=floats(n), offset=0.25),
               lambda torch, a, b, offset: (torch.lerp(a, b, 0.25) - offset).relu().square(), {"CUDA": 0.85})

    x, y = pick((8000, 6000), (1000, 750))
    yield Case("transpose", file, [x, y], dict(matrix=floats(x, y)),
               lambda torch, matrix: matrix.t().contiguous(), {"CUDA": 1.2})

    n, c = pick((254, 128), (62, 16))
    yield Case("convLayer", file, [n, n, c], dict(input=floats(c, n + 2, n + 2), weights=floats(c, c, 3, 3), bias=floats(c)),
               lambda torch, image, weights, bias: torch.conv2d(image, weights, bias), {"PyTorch": 0.6})

    n = pick(2048, 128)
    yield Case("sines", file, [n, n], dict(waves=floats(64, 4)), targets={"CUDA": 0.85})

    # The arithmetic is in f32 on every side.
    n = pick(4096, 256)
    halves = floats(n, n, dtype=np.float16)
    yield Case("matmulF16", HERE / "kernels.js", [n, n], dict(a=halves, b=halves),
               lambda torch, a, b: a.float() @ b.float(), pick({"matmul": 1}, None), kernel="matmul")

    n = pick(2048, 128)
    doubles = floats(n, n, dtype=np.float64)
    yield Case("matmulF64", HERE / "kernels.js", [n, n], dict(a=doubles, b=doubles), product, kernel="matmul",
               doubles=True)


def gallery(pick: Pick) -> Iterator[Case]:
    """These have no peers, and are only raced against their own untuned shaders."""

    def case(name: str, grid: list[int], *flags: str, **arguments: float | Recipe) -> Case:
        return Case(f"gallery-{name}", HERE.parent.parent / "kernels" / f"{name}.js", grid, arguments, flags=flags,
                    kernel="kernel" if name == "double" else name)

    x, y = pick((3840, 2160), (96, 54))
    stars = pick(32768, 512)
    yield case("raytrace", [x, y])
    yield case("blur", [x, y], image=floats(y, x, 4), radius=6)
    yield case("edges", [x, y], "--bounds", "clamp", image=floats(y, x, 4))
    yield case("mandelbrot", [x, y], re=-0.7453, im=0.1127, height=0.012)
    yield case("clouds", [x, y])
    yield case("life", [x, y], board=floats(y, x))
    yield case("reaction", [x, y], u=floats(y, x), v=floats(y, x), step=1)
    yield case("nbody", [stars], stars=floats(stars, 4), step=1)
    yield case("starlight", [x // 2, y // 2], stars=floats(stars // 16, 4))
    yield case("dense", [x, y], inputs=floats(y, 784), weights=floats(x, 784), biases=floats(x))
    yield case("double", [x * y], data=floats(x * y))


GROUPS = {group.__name__: group for group in (basic, general, field)}


def cases_of(group: Callable[[Pick], Iterator[Case]], software: bool) -> list[Case]:
    return list(group(lambda gpu, renderer: renderer if software else gpu))


def chosen_cases(names: list[str], software: bool) -> list[Case]:
    """Each name is a case's or a group's."""
    return [case for name, group in GROUPS.items() for case in cases_of(group, software)
            if name in names or case.name in names]

"""What every section of the benchmark uses: the programs under test, a scratch folder, timing and checking."""

from __future__ import annotations

import importlib
import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np

HERE = Path(__file__).resolve().parent
Array = Any  # NumPy's or CuPy's.
Row = dict[str, Any]


class Failure(Exception):
    """One measurement went wrong; the others go on."""


def load_cupy() -> Any:
    """CuPy, if it is installed and has a GPU; else None."""
    try:
        cupy = importlib.import_module("cupy")
        return cupy if cupy.cuda.runtime.getDeviceCount() > 0 else None
    except (ImportError, RuntimeError):
        return None


@dataclass
class Bench:
    kernelc: Path
    scratch: Path
    software: bool
    backend: str  # For the sections that use only one.
    warmup: float
    duration: float
    timeout: float
    cupy: Any

    @property
    def xp(self) -> Any:
        """The quickest array library at hand, for checking."""
        return self.cupy or np

    def execute(self, command: list[Any], stdin: str = "") -> Any:
        """Runs a program, with no disk cache to shorten its compile, and reads the JSON that it prints."""
        words = [str(word) for word in command]
        try:
            done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=self.timeout,
                                  env={**os.environ, "KERNELC_CACHE": ""}, check=False)
        except subprocess.TimeoutExpired as error:
            raise Failure(f"no answer in {self.timeout} s") from error
        if done.returncode != 0:
            raise Failure(f"exit status {done.returncode}: {done.stderr.strip()[-600:]}")
        return json.loads(done.stdout) if done.stdout else None

    def time_kernelc(self, file: Path, *flags: Any) -> Row:
        """`kernelc bench`. A later --backend among the flags overrides ours."""
        timings: Row = self.execute([self.kernelc, "bench", file, "--json", "--backend", self.backend,
                                     "--warmup", self.warmup, "--duration", self.duration, *flags])
        return timings

    def probe(self, *arguments: Any) -> Row:
        figures: Row = self.execute([self.kernelc.parent / "kernelc_probe", *arguments])
        return figures

    def time_cupy(self, work: Callable[[], object]) -> float:
        """The median of single runs in milliseconds, each waited for, as `kernelc bench` takes it."""
        wait = self.cupy.cuda.Stream.null.synchronize

        def repeat(seconds: float) -> list[float]:
            times: list[float] = []
            while not times or sum(times) < seconds:
                start = time.perf_counter()
                work()
                wait()
                times.append(time.perf_counter() - start)
            return times

        repeat(0)  # It may compile.
        repeat(self.warmup)
        return 1000 * statistics.median(repeat(self.duration))

    def save(self, name: str, array: Array) -> Path:
        path = self.scratch / f"{name}.npy"
        np.save(path, array)
        return path

    def take(self, path: Path) -> Array:
        """Loads a result and removes its file, so that no later check can read it by mistake."""
        array = self.xp.asarray(np.load(path))
        path.unlink()
        return array

    def clear(self) -> None:
        for path in self.scratch.iterdir():
            path.unlink()
        if self.cupy:
            self.cupy.get_default_memory_pool().free_all_blocks()


def random_floats(shape: tuple[int, ...], seed: int) -> Array:
    return np.random.default_rng(seed).random(shape, dtype=np.float32)


def check(got: Array, expected: Array, tolerance: float = 5e-5, wrong_share: float = 0) -> None:
    """Raises Failure unless the cells are within `tolerance` times the largest expected magnitude."""
    if got.shape != expected.shape:
        raise Failure(f"wrong result: its shape is {got.shape}, not {expected.shape}")
    allowed = tolerance * float(abs(expected).max())
    error = abs(got - expected)
    wrong = got.size - int((error <= allowed).sum())  # NaN counts as wrong.
    if wrong > wrong_share * got.size:
        raise Failure(f"wrong result: {wrong} of {got.size} cells are off, by up to {float(error.max()):.3g}")

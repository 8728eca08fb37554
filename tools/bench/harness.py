"""What every section of the benchmark uses: the programs under test, a scratch folder, timing and checking."""

from __future__ import annotations

import functools
import importlib
import json
import os
import select
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np

HERE = Path(__file__).resolve().parent
Array = Any  # NumPy's, CuPy's or PyTorch's.
Recipe = Callable[[np.random.Generator], Array]  # Makes an input.
Row = dict[str, Any]

# No disk cache may shorten a compile.
ENVIRONMENT = {**os.environ, "KERNELC_CACHE": "", "MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}


class Failure(Exception):
    """One measurement went wrong; the others go on."""


def load_cupy() -> Any:
    """CuPy, if it is installed and has a GPU; else None."""
    try:
        cupy = importlib.import_module("cupy")
        return cupy if cupy.cuda.runtime.getDeviceCount() > 0 else None
    except (ImportError, RuntimeError):
        return None


class Server:
    """A program that answers each line of JSON with another. It stays alive, since opening a GPU takes 400 ms."""

    def __init__(self, command: list[Any], timeout: float) -> None:
        self.command = [str(word) for word in command]
        self.timeout = timeout
        self.process: subprocess.Popen[str] | None = None

    def ask(self, request: Any) -> Any:
        """After a crash or a hang, the next request starts the program again."""
        self.process = self.process or subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                        text=True, env=ENVIRONMENT)
        assert self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        has_spoken = select.select([self.process.stdout], [], [], self.timeout)[0]
        answer = self.process.stdout.readline() if has_spoken else ""
        if not answer:
            status = self.close()
            raise Failure(f"it ended with status {status}" if has_spoken else f"no answer in {self.timeout} s")
        return json.loads(answer)

    def close(self) -> int:
        process, self.process = self.process, None
        if process is None:
            return 0
        with process:
            process.kill()
        return process.returncode


@dataclass
class Bench:
    kernelc: Path
    scratch: Path  # Emptied after each row.
    inputs: Path  # Kept for the whole run.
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

    @functools.cached_property
    def batch(self) -> Server:
        return Server([self.kernelc.parent / "kernelc_batch"], self.timeout)

    def execute(self, command: list[Any], stdin: str = "") -> Any:
        """Runs a program, and reads the JSON that it prints."""
        words = [str(word) for word in command]
        try:
            done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=self.timeout,
                                  env=ENVIRONMENT, check=False)
        except subprocess.TimeoutExpired as error:
            raise Failure(f"no answer in {self.timeout} s") from error
        if done.returncode != 0:
            raise Failure(f"exit status {done.returncode}: {done.stderr.strip()[-600:]}")
        return json.loads(done.stdout) if done.stdout else None

    def time_kernelc(self, *flags: Any) -> Row:
        """`kernelc bench`. A --backend among the flags overrides ours."""
        words = ["bench", "--json", "--backend", self.backend, "--warmup", self.warmup, "--duration", self.duration, *flags]
        stdout, stderr = self.scratch / "stdout", self.scratch / "stderr"
        status = self.batch.ask({"folder": str(self.scratch), "arguments": [str(word) for word in words],
                                 "stdout": str(stdout), "stderr": str(stderr)})
        if status != 0:
            raise Failure(f"exit status {status}: {stderr.read_text().strip()[-600:]}")
        timings: Row = json.loads(stdout.read_text())
        return timings

    def probe(self, *arguments: Any) -> Row:
        figures: Row = self.execute([self.kernelc.parent / "kernelc_probe", *arguments])
        return figures

    def time_cuda(self, work: Callable[[], object]) -> float:
        """The median of single runs in milliseconds, each waited for, as `kernelc bench` takes it.

        CuPy and PyTorch both use CUDA's default stream.
        """
        wait = self.cupy.cuda.Stream.null.synchronize

        def repeat(seconds: float) -> list[float]:
            times: list[float] = []
            while not times or seconds > 0:
                start = time.perf_counter()
                work()
                wait()
                times.append(time.perf_counter() - start)
                seconds -= times[-1]
            return times

        repeat(0)  # It may compile.
        repeat(self.warmup)
        return 1000 * statistics.median(repeat(self.duration))

    def make_inputs(self, calls: dict[str, dict[str, float | Recipe]]) -> dict[str, dict[str, Any]]:
        """Gives each named set of arguments with files in place of its recipes. All the cores help."""

        def make(call: str, position: int, value: float | Recipe) -> Any:
            if not callable(value):
                return value
            path = self.inputs / f"{call}-{position}.npy"
            if not path.exists():
                np.save(path, value(np.random.default_rng(position)))
            return path

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            made = {call: {name: pool.submit(make, call, i, value) for i, (name, value) in enumerate(arguments.items())}
                    for call, arguments in calls.items()}
        return {call: {name: value.result() for name, value in values.items()} for call, values in made.items()}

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


def figure(name: str, value: float, unit: str, baseline_name: str = "", baseline: float | None = None) -> Row:
    return {"name": name, "value": value, "unit": unit, "baseline_name": baseline_name, "baseline": baseline}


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

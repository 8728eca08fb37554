"""The command against NumPy itself: each reads the other's files, and steps agree. $KERNELC is the command."""

from __future__ import annotations

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
Array = Any


class InteropTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "copy.js").write_text("function copy(a) { return a[this.thread.z][this.thread.y][this.thread.x]; }")

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([os.environ["KERNELC"], "run", *map(str, arguments)], cwd=self.folder,
                              capture_output=True, text=True, check=False)

    def result(self, *arguments: object) -> Array:
        done = self.attempt(*arguments, "-o", "out.npy")
        self.assertEqual(done.returncode, 0, done.stderr)
        return np.load(self.folder / "out.npy")

    def assert_copied(self, array: Array, *flags: str, version: tuple[int, int] = (1, 0)) -> None:
        with open(self.folder / "a.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)  # type: ignore[no-untyped-call]
        np.testing.assert_array_equal(self.result("copy.js", "--arg", "a=a.npy", *flags), array)

    def test_every_dtype_in_both_byte_orders(self) -> None:
        numbers = np.arange(-7, 17).reshape(2, 3, 4)
        for code in ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]:
            for order in "<>":
                with self.subTest(dtype=order + code):
                    values = abs(numbers) if code[0] == "u" else numbers / 4 if code[0] == "f" else numbers
                    self.assert_copied(values.astype(order + code))

    def test_fortran_order_and_later_versions(self) -> None:
        array = np.asfortranarray(np.arange(24, dtype=np.float32).reshape(2, 3, 4))
        for major in (1, 2, 3):
            self.assert_copied(array, version=(major, 0))

    def test_wide_values_stay_exact_or_are_refused(self) -> None:
        self.assert_copied(np.array([[[-2**31, 2**31 - 1]]], dtype=np.int64), "--result-type", "i32")
        self.assert_copied(np.array([[[0, 2**32 - 1]]], dtype=np.int64), "--result-type", "u32")
        self.assert_copied(np.array([[[np.pi, np.nan]]]), "--precision", "double")
        self.assert_copied(np.array([[[1, 2**40 + 1]]]), "--precision", "double")
        self.assert_copied(np.array([[[-1, 2**53 - 1]]]))
        self.assert_copied(np.array([[[np.nan, 2**24 + 1]]]))
        np.save(self.folder / "a.npy", np.array([[[1, 2**60 + 1]]]))
        refused = self.attempt("copy.js", "--arg", "a=a.npy")
        self.assertEqual(refused.returncode, 1)
        self.assertIn("element [0][0][1] is a whole number past 2^53", refused.stderr)

    def test_text_files_both_ways(self) -> None:
        table = np.random.default_rng(1).normal(size=(5, 3)).astype(np.float32)
        np.savetxt(self.folder / "in.csv", table, delimiter=",", header="a,b,c")
        (self.folder / "twice.js").write_text("function twice(a) { return 2 * a[this.thread.y][this.thread.x]; }")
        self.result("twice.js", "--arg", "a=in.csv", "-o", "out.csv")
        np.testing.assert_array_equal(np.loadtxt(self.folder / "out.csv", delimiter=",", dtype=np.float32), 2 * table)
        np.savetxt(self.folder / "in.txt", table, header="run 1\na b c", footer="5 rows")
        self.result("twice.js", "--arg", "a=in.txt", "-o", "out.txt")
        np.testing.assert_array_equal(np.loadtxt(self.folder / "out.txt", dtype=np.float32), 2 * table)

    def test_reaction_and_diffusion_steps_as_numpy_does(self) -> None:
        noise = np.random.default_rng(2).random((40, 56), dtype=np.float32)
        noise[8, 16] = noise[32, 0] = 1
        np.save(self.folder / "noise.npy", noise)
        u = np.ones(noise.shape)
        v = np.kron(noise[::8, ::8] > np.float32(0.98), np.full((8, 8), 0.5))

        def laplacian(a: Array) -> Array:
            return sum(np.roll(a, by, axis) for by in (-1, 1) for axis in (0, 1)) - 4 * a

        for _ in range(99):
            made = u * v * v
            u, v = u + 0.2 * laplacian(u) - made + 0.037 * (1 - u), v + 0.1 * laplacian(v) + made - 0.097 * v
        self.assertGreater(v.max(), 0.2)
        for backend in ("fragment", "compute"):
            done = self.attempt(KERNELS / "reaction.js", "--arg", "u=noise.npy", "--arg", "v=noise.npy", "--steps", 100,
                                "--counter", "step", "--backend", backend, "-o", "u=u.npy", "-o", "v=v.npy")
            self.assertEqual(done.returncode, 0, done.stderr)
            np.testing.assert_allclose(np.load(self.folder / "u.npy"), u, atol=1e-5)
            np.testing.assert_allclose(np.load(self.folder / "v.npy"), v, atol=1e-5)

    def test_life_steps_as_numpy_does(self) -> None:
        board = np.random.default_rng(3).random((19, 23)) > 0.5
        np.save(self.folder / "board.npy", board)
        for _ in range(12):
            count = sum(np.roll(board, (dy, dx), (0, 1)).astype(int) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
            board = (count == 3) | ((count == 4) & board)
        self.assertTrue(board.any())
        got = self.result(KERNELS / "life.js", "--arg", "board=board.npy", "--steps", 12, "--feed", "board")
        np.testing.assert_array_equal(got, board)


if __name__ == "__main__":
    unittest.main()

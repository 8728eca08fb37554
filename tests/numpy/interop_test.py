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

    def columns(self, expression: str, value: str, *flags: str) -> Array:
        (self.folder / "k.js").write_text(f"function k(t) {{ const i = this.thread.x; return {expression}; }}")
        done = self.attempt("k.js", "--arg", f"t={value}", "-o", "out.npz", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        with np.load(self.folder / "out.npz") as archive:
            return dict(archive)

    def refusal(self, expression: str, value: str) -> str:
        (self.folder / "k.js").write_text(f"function k(t) {{ const i = this.thread.x; return {expression}; }}")
        done = self.attempt("k.js", "--arg", f"t={value}")
        self.assertEqual(done.returncode, 1)
        return done.stderr

    def test_archives_both_ways(self) -> None:
        x = np.random.default_rng(4).normal(size=30000).astype(np.float32)
        ids = np.arange(30000) + 2**40
        for save in (np.savez, np.savez_compressed):
            save(self.folder / "t.npz", x=x, ids=ids, gain=2.0, mode="fast", notes=np.array([{}], dtype=object))
            got = self.columns("{ y: t.mode === 'fast' ? t.gain * t.x[i] : 0, größe: t.ids[i], low: t.ids[i] }", "t.npz",
                               "--result-type", "low=u8")
            self.assertEqual({name: array.dtype.str for name, array in got.items()},
                             {"y": "<f4", "größe": "<f8", "low": "|u1"})
            np.testing.assert_array_equal(got["y"], 2 * x)
            np.testing.assert_array_equal(got["größe"], ids)
            np.testing.assert_array_equal(got["low"], ids.astype(np.uint8))
        np.testing.assert_array_equal(self.columns("t[i]", "t.npz:x")["result"], x)
        self.assertIn("its arrays are 'x', 'ids'", self.refusal("t.z[i]", "t.npz"))
        self.assertIn("its arrays are 'x', 'ids'", self.refusal("t[i]", "t.npz"))
        self.assertIn("dtype", self.refusal("t.notes[i]", "t.npz"))

    def test_booleans_stay_booleans_only_under_a_name(self) -> None:
        mask = np.array([True, False])
        np.savez(self.folder / "t.npz", mask=mask, on=True)
        np.save(self.folder / "t.npy", mask)
        for expression, value in [("t.mask[i] === true && t.on === true", "t.npz"), ("t[i] === true", "t.npz:mask"),
                                  ("t[i] === 1", "t.npy"), ("t[i] * 1", "t.npy"), ("t[i] > 0.5", "t.npy")]:
            self.assertEqual(self.columns(expression, value)["result"].tolist(), [1, 0], expression)
        self.assertEqual(self.columns("t === true", "t.npz:on", "--size", "1")["result"].tolist(), [1])
        self.assertEqual(self.columns("t[i] === 1", "t.npz:mask", "--arg-type", "t=u8")["result"].tolist(), [1, 0])
        self.assertIn("never === a number", self.attempt("k.js", "--arg", "t=t.npz:mask").stderr)

    def test_an_array_of_strings_gives_tags(self) -> None:
        np.save(self.folder / "t.npy", np.array(["oak", "elm", "oak"]))
        self.assertEqual(self.columns("t[i] === 'oak'", "t.npy")["result"].tolist(), [1, 0, 1])

    def test_field_names_in_latin_1(self) -> None:
        for major in (1, 2, 3):
            with open(self.folder / "t.npy", "wb") as file:
                records = np.array([(2,)], dtype=[("höhe", "f4")])
                np.lib.format.write_array(file, records, (major, 0))  # type: ignore[no-untyped-call]
            self.assertEqual(self.columns("t[i].höhe", "t.npy")["result"].tolist(), [2])

    def test_a_damaged_archive_is_refused(self) -> None:
        np.savez(self.folder / "t.npz", x=np.zeros(1000))
        whole = (self.folder / "t.npz").read_bytes()
        (self.folder / "cut.npz").write_bytes(whole[:4000])
        self.assertIn("truncated", self.refusal("t.x[i]", "cut.npz"))
        (self.folder / "bit.npz").write_bytes(whole[:4000] + b"\1" + whole[4001:])
        self.assertIn("damaged", self.refusal("t.x[i]", "bit.npz"))

    def test_record_arrays(self) -> None:
        fields = [("on", "?"), ("id", ">i8"), ("at", "<f4", (2,)), ("kind", "U4"), ("tag", "S2"), ("when", "M8[s]"),
                  ("cell", [("i", "i2"), ("it's: [j]", "u1")])]
        rows = [(True, 2**40 + 1, (0.5, 1), "bär", b"a", 0, (-3, 4)), (False, 7, (2, 3.5), "x", b"bc", 0, (5, 6))]
        for align in (False, True):
            records = np.array(rows, dtype=np.dtype(fields, align=align))
            np.save(self.folder / "t.npy", records)
            got = self.columns("{ id: t[i].id, y: t[i].at[1], j: t[i].cell.i * t[i].cell[\"it's: [j]\"], "
                               "is: [t[i].on === true, t[i].kind === 'bär', t[i].tag === 'bc'] }", "t.npy")
            self.assertEqual({name: array.tolist() for name, array in got.items()},
                             {"id": [2**40 + 1, 7], "y": [1, 3.5], "j": [-12, 30], "is": [[1, 1, 0], [0, 0, 1]]})
        self.assertRegex(self.refusal("t[i].when", "t.npy"), r"(?s)M8\[s\].*count of its units")
        self.assertIn("no column 'size'", self.refusal("t[i].size", "t.npy"))
        np.savez(self.folder / "t.npz", rows=records)
        self.assertEqual(self.columns("t.rows[i].id", "t.npz")["result"].tolist(), [2**40 + 1, 7])
        grid = np.asfortranarray(np.arange(6).reshape(2, 3).astype([("n", "i4")]))
        np.save(self.folder / "t.npy", grid)
        np.testing.assert_array_equal(self.columns("t[this.thread.y][i].n", "t.npy")["result"], grid["n"])

    def test_named_columns_both_ways(self) -> None:
        np.savetxt(self.folder / "t.txt", [[1, 2], [3, 4]], header="a b")
        got = self.columns("{ sum: t[i].a + t[i].b, b: t[i].b }", "t.txt", "-o", "out.csv", "-o", "out.txt")
        for table in (got, np.genfromtxt(self.folder / "out.csv", delimiter=",", names=True),
                      np.genfromtxt(self.folder / "out.txt", names=True)):
            self.assertEqual([table["sum"].tolist(), table["b"].tolist()], [[3, 7], [2, 4]])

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

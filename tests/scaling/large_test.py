"""Arrays past the software renderer's buffer, with no flag."""

from __future__ import annotations

import unittest

import numpy as np
from support import CommandTest


class LargeTest(CommandTest):
    def test_a_stencil_steps_on_forty_million_cells(self) -> None:
        self.write("k.js", "function k(u) { const { x, y } = this.thread, n = u.length;\n"
                           "return u[(y + 1) % n][x] + u[(y + n - 1) % n][x] + u[y][Math.max(x - 1, 0)]; }")
        u = np.random.default_rng(1).integers(0, 100, (5000, 8000), dtype=np.uint8).astype(np.float32)
        np.save(self.folder / "u.npy", u)
        self.run_ok("k.js --arg u=u.npy --steps 3 --feed u --reduce result=max -o result=out.npy -o most.json")
        for _ in range(3):
            u = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.hstack([u[:, :1], u[:, :-1]])
        self.assertTrue(np.array_equal(np.load(self.folder / "out.npy"), u))
        self.assertIn(f":{u.max():.0f}}}", (self.folder / "most.json").read_text())

    def test_what_prevents_a_split_is_an_error_at_its_line(self) -> None:
        self.write("read.js", "function k(u) { const { x, y } = this.thread;\nconst own = u[y][x];\nreturn u[own][x]; }")
        self.assertRegex(self.failure("read.js --arg u=zeros:5000,8000"), "read.js:3:.* may read any of 5000 rows of 'u'")
        self.write("write.js", "function k(to, out) {\nout[to[this.thread.x]][0] = 1; }")
        self.assertRegex(self.failure("write.js --arg to=[1,2] --arg out=zeros:5000,8000"),
                         "write.js:2:.* may write to any of 5000 rows of 'out'")

    def test_device_takes_a_list(self) -> None:
        line = "kernels/life.js --arg board=random:9,7 --steps 3 --feed board"
        for devices in ("0,0", "all"):
            self.assertEqual(self.run_ok(f"{line} --device {devices}"), self.run_ok(line))
        self.assertIn("there is no GL device 99", self.failure(f"{line} --device 0,99"))
        self.assertIn("--device takes", self.failure(f"{line} --device 0,gpu"))


if __name__ == "__main__":
    unittest.main()

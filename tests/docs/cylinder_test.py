"""The gallery's flow past a cylinder, against Schäfer and Turek's benchmarks 2D-1 and 2D-2. $KERNELC is the command."""

from __future__ import annotations

import io
import os
import subprocess
import unittest
from pathlib import Path
from typing import Any

import numpy as np

KERNEL = Path(__file__).resolve().parents[2] / "kernels" / "cylinder.js"
DIAMETER = 10  # In cells. So coarse a grid is quick on a software renderer, and is good to a few percent.
SPEED = 0.08  # The kernel's mean inflow.


def last_quarter(reynolds: int) -> Any:
    """The end of the time series, when the flow has settled."""
    done = subprocess.run([os.environ["KERNELC"], "run", str(KERNEL), "--arg", "f=zeros:41,220,9",
                           "--arg", f"reynolds={reynolds}", "--steps", "8000", "--counter", "step", "--every", "10",
                           "--reduce", "drag=sum", "--reduce", "lift=sum"], stdout=subprocess.PIPE, text=True, check=True)
    return np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True)[-200:]


class CylinderTest(unittest.TestCase):
    def test_the_drag_of_steady_flow(self) -> None:
        np.testing.assert_allclose(last_quarter(20)["drag_sum"], 5.5795, rtol=0.025)

    def test_the_frequency_at_which_vortices_are_shed(self) -> None:
        series = last_quarter(100)
        lift = series["lift_sum"]
        rises = series["step"][1:][(lift[:-1] < 0) & (lift[1:] >= 0)]
        self.assertGreater(len(rises), 3)
        strouhal = DIAMETER / SPEED / np.diff(rises).mean()
        np.testing.assert_allclose(strouhal, 0.3, rtol=0.05)  # The benchmark's bounds are 0.295 and 0.305.


if __name__ == "__main__":
    unittest.main()

"""Runs the command in a scratch folder, alone or under mpirun. $KERNELC is the command, and $KERNELC_MPIRUN the launcher."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
# Open MPI's leave to run as root and on too few cores, in a form that other launchers ignore.
ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                            "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_hwloc_base_binding_policy": "none"}

WALK = """function walk(u, step, fail = -1) {
  const { x, y } = this.thread, n = u.length;
  if (step === fail && y === n - 1 && x === 0) throw new Error('the last row fails');
  return (u[(y + 1) % n][x] + u[(y + n - 1) % n][x]) / 2 + Math.random() / (1 + step);
}"""


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def files(self, pattern: str = "*") -> dict[str, bytes]:
        """Hidden ones too, since a file that is half written has such a name."""
        return {path.name: path.read_bytes() for path in self.folder.glob(pattern) if path.is_file()}

    def remove(self, pattern: str) -> None:
        for path in self.folder.glob(pattern):
            path.unlink()

    def start(self, line: str, ranks: int = 0, wrapper: tuple[str, ...] = ()) -> subprocess.Popen[str]:
        launcher = [os.environ["KERNELC_MPIRUN"], "-n", str(ranks)] if ranks else []
        words = shlex.split(line.replace("kernels/", f"{KERNELS}/"))
        process = subprocess.Popen([*launcher, *wrapper, os.environ["KERNELC"], "run", *words], cwd=self.folder, text=True,
                                   env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.terminate)
        return process

    def attempt(self, line: str, ranks: int = 0, given: str = "") -> tuple[int, str, str]:
        process = self.start(line, ranks)
        printed, said = process.communicate(given, timeout=600)
        return process.returncode, printed, said

    def run_ok(self, line: str, ranks: int = 0, given: str = "") -> str:
        """What it prints."""
        status, printed, said = self.attempt(line, ranks, given)
        self.assertEqual(status, 0, said)
        return printed

    def failure(self, line: str, ranks: int = 0) -> str:
        """What it says, which must hold just one error."""
        status, printed, said = self.attempt(line, ranks)
        self.assertNotEqual(status, 0, said)
        self.assertEqual((printed, said.count("error:")), ("", 1), said)
        return said

    def wait_for(self, process: subprocess.Popen[str], pattern: str) -> None:
        while not any(self.folder.glob(pattern)):
            self.assertIsNone(process.poll(), f"it ended before there was a {pattern}")

"""The command under mpirun gives the bytes of one process, and ends cleanly when a rank does not."""

from __future__ import annotations

import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from support import WALK, CommandTest


def ranks_of(launcher: subprocess.Popen[str]) -> dict[int, int]:
    """The process of each rank."""
    found = {}
    for child in Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split():
        variables = Path(f"/proc/{child}/environ").read_text().split("\0")
        rank = next(each for each in variables if each.startswith("OMPI_COMM_WORLD_RANK="))
        found[int(rank.partition("=")[2])] = int(child)
    return found


class RanksTest(CommandTest):
    def assert_same(self, line: str, counts: tuple[int, ...] = (1, 2, 3, 5), given: str = "") -> None:
        def outcome(ranks: int) -> tuple[str, dict[str, bytes]]:
            self.remove("out*")
            return self.run_ok(line, ranks, given), self.files()

        expected = outcome(0)
        for ranks in counts:
            with self.subTest(ranks=ranks):
                self.assertTrue(outcome(ranks) == expected, line)

    def test_life(self) -> None:
        self.assert_same("kernels/life.js --arg board=random:48,60 --steps 30 --feed board -o out.npy -o out.png")

    def test_reaction(self) -> None:
        self.assert_same("kernels/reaction.js --arg u=random:70,40 --arg v=random:70,40 --steps 40 --counter step "
                         "--every 20 -o v=out_v_%d.png -o u=out_u_%d.npy -o out.npz")

    def test_cylinder(self) -> None:
        self.assert_same("kernels/cylinder.js --arg f=zeros:41,220,9 --steps 60 --counter step --every 10 "
                         "--reduce drag=sum --reduce lift=sum -o out.csv -o f=out.npy")

    def test_galaxy(self) -> None:
        self.assert_same("kernels/nbody.js --arg stars=random:301,4 --steps 10 --feed stars --counter step -o out.npy")

    def test_a_matrix_product_and_a_sum(self) -> None:
        random = np.random.default_rng(1)
        np.save(self.folder / "a.npy", random.random((67, 45), dtype=np.float32))
        np.save(self.folder / "b.npy", random.random((45, 131), dtype=np.float32))
        self.write("k.js", "function k(a, b) { let s = 0;\n"
                           "for (let i = 0; i < b.length; i++) s += a[this.thread.y][i] * b[i][this.thread.x]; return s; }")
        self.assert_same("k.js --arg a=a.npy --arg b=b.npy --size 131,67 -o out.npy")
        self.assert_same("k.js --arg a=a.npy --arg b=b.npy --size 131,67 --reduce sum")

    def test_more_ranks_than_rows_and_a_halo_deeper_than_a_slab(self) -> None:
        self.write("walk.js", WALK)
        self.assert_same("walk.js --arg u=random:3,5 --steps 5 --feed u --counter step -o out.npy", (5,))
        self.write("deep.js", WALK.replace("(y + 1)", "(y + 9)"))
        self.assert_same("deep.js --arg u=random:20,5 --steps 5 --feed u --counter step", (3, 5))

    def test_a_pipeline_a_sweep_and_standard_input(self) -> None:
        self.write("k.js", "const k = gpu.createKernel(function (a, by) { return a[this.thread.x] / by; });\n"
                           "const p = gpu.createPipeline(function (a, n) { return k(a, this.sum(a) + a[n]); });")
        self.assert_same("k.js --arg a=- --sweep n=0,4", (3,), given="[1, 2, 3, 4, 5.5]")

    def test_a_file_has_one_element_type_whichever_rank_holds_its_large_values(self) -> None:
        self.write("k.js", "function k(a, b, c, d) { const { x, y } = this.thread;\n"
                           "return { a: a[y][x] % 1000, b: b[y][x] % 1000, c: c[y][x], d: d[y][x] }; }")
        small = np.arange(12).reshape(4, 3)
        np.save(self.folder / "a.npy", np.where(small == 11, 3_000_000_001, small - 1))
        np.save(self.folder / "b.npy", np.where(small == 11, 2**40 + 1, small).astype(np.float64))
        np.save(self.folder / "c.npy", np.asfortranarray(small / 7).astype(">f4", order="F"))
        np.save(self.folder / "d.npy", small.astype(np.uint8))
        line = "k.js " + " ".join(f"--arg {name}={name}.npy" for name in "abcd")
        self.assert_same(line + " -o a=out_a.npy -o b=out_b.npy -o c=out_c.npy -o d=out_d.npy", (2,))
        self.assertIn("element [3][2] is 3000000001", self.failure(line + " --arg-type a=i32", 2))

    def test_rank_0_alone_speaks_and_passes_on_what_the_others_log(self) -> None:
        self.write("k.js", "function k(a) { console.log('row', this.thread.x); return a[(this.thread.x + 1) % 3]; }")
        _, printed, said = self.attempt("k.js --arg a=[1,2,3] --explain --tune off", 3)
        self.assertEqual(printed, "[2,3,1]\n")
        self.assertIn("row 0\nrow 1\nrow 2\n", said)
        self.assertEqual(said.count("3 rows in 3 slabs on 3 ranks; a step exchanges 12 bytes"), 1, said)

    def test_peak_memory_falls_with_the_share(self) -> None:
        self.write("walk.js", WALK)
        array = np.zeros((6000, 5000), dtype=np.float32)
        np.save(self.folder / "u.npy", array)

        def peak_bytes(ranks: int) -> int:
            self.remove("peaks")
            process = self.start("walk.js --arg u=u.npy --arg step=0 --tune off -o out.npy", ranks,
                                 ("time", "--append", "--output", "peaks", "--format", "%M"))
            self.assertEqual(process.wait(), 0, process.communicate())
            return 1024 * max(map(int, (self.folder / "peaks").read_text().split()))

        # A rank holds its share of the input and of the output. More ranks must save at least three
        # quarters of the memory that this predicts.
        one, two, five = map(peak_bytes, (1, 2, 5))
        self.assertGreater(one - two, 0.75 * 2 * array.nbytes * (1 - 1 / 2))
        self.assertGreater(two - five, 0.75 * 2 * array.nbytes * (1 / 2 - 1 / 5))

    def test_a_failure_gives_one_message_and_no_file(self) -> None:
        self.write("walk.js", WALK)
        self.write("out.npy", "earlier")
        before = self.files()
        line = "walk.js --arg u=zeros:30,5 --steps 40 --feed u --counter step -o out.npy"
        for step in (7, 39):
            self.assertRegex(self.failure(f"{line} --arg fail={step}", 3), "walk.js:3:.*the last row fails")
        self.assertIn("is not a parameter", self.failure(f"{line} --arg nothing=1", 3))
        self.assertRegex(self.failure("kernels/deposit.js --arg count=99 -o out.npz", 2), "deposit.js:2.:.*writes across slabs")
        self.assertEqual(self.files(), before)

    def test_a_killed_rank_ends_the_job_and_fewer_ranks_go_on(self) -> None:
        self.write("walk.js", WALK)
        line = "walk.js --arg u=zeros:600,500 --feed u --counter step --every 3 -o out_%d.npy"
        for victim in (1, 0):
            with self.subTest(victim=victim):
                self.remove("out*")
                job = self.start(f"{line} --steps 1000000 --checkpoint saved{victim}", 3)
                self.wait_for(job, "out_6.npy")
                processes = ranks_of(job)
                self.stop_in_mid_write(job, processes[victim])
                os.kill(processes[victim], signal.SIGKILL)
                said = job.communicate(timeout=60)[1]
                self.assertNotEqual(job.returncode, 0)
                self.assertEqual((said.count("exited on signal 9"), said.count("error:")), (1, 0), said)
                self.assertEqual([pid for pid in processes.values() if is_alive(pid)], [])
                self.assertEqual(list(self.folder.glob("**/.*")), [])

                steps = 3 * (len(self.files("out*")) + 2)
                self.run_ok(f"{line} --steps {steps} --checkpoint saved{victim}", 2)
                resumed = self.files("out*")
                self.remove("out*")
                self.run_ok(f"{line} --steps {steps}")
                self.assertTrue(resumed == self.files("out*"))

    def stop_in_mid_write(self, job: subprocess.Popen[str], pid: int) -> None:
        """Stops a rank at a moment when the ranks have begun to fill a snapshot, and cannot finish it."""
        while True:
            self.wait_for(job, ".kernelc*")
            time.sleep(0.001)
            os.kill(pid, signal.SIGSTOP)
            time.sleep(0.2)
            if any(path.stat().st_size > 1000 for path in self.folder.glob(".kernelc*")):
                return
            os.kill(pid, signal.SIGCONT)


def is_alive(pid: int) -> bool:
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


if __name__ == "__main__":
    unittest.main()

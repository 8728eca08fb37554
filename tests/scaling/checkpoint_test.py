"""A run that goes on from a checkpoint writes the bytes of one that was never stopped."""

from __future__ import annotations

import unittest

from support import WALK, CommandTest

# The state is whole numbers that a float's arithmetic would round, and how often `stir` runs depends on the data.
PIPELINE = """const hash = gpu.createKernel(function (a) { return (a[this.thread.x] * 1103515245 + 12345) % 65536 | 0; });
const stir = gpu.createKernel(function (a, seen) {
  seen[this.thread.x] += Math.random();
  return (a[this.thread.x] + Math.floor(Math.random() * 9)) & 0xffff;
});
const step = gpu.createPipeline(function (a, seen) {
  let next = hash(a);
  for (let i = this.sum(next) % 3; i >= 0; i--) next = stir(next, seen);
  return { a: next, total: this.sum(seen) };
});"""


class CheckpointTest(CommandTest):
    def assert_goes_on(self, line: str) -> None:
        self.run_ok(f"{line} --steps 11")
        expected = self.files("out*")
        self.remove("out*")
        self.run_ok(f"{line} --steps 6 --checkpoint saved --checkpoint-every 4")
        status, _, said = self.attempt(f"{line} --steps 11 --checkpoint saved --checkpoint-every 4")
        self.assertEqual(status, 0, said)
        self.assertIn("after 5 steps", said)
        self.assertEqual(self.files("out*"), expected)

    def test_the_counter_the_random_numbers_and_the_series(self) -> None:
        self.write("walk.js", WALK)
        self.assert_goes_on("walk.js --arg u=zeros:9,5 --feed u --counter step --every 2 --reduce result=sum "
                            "-o out.csv -o result=out.npy")
        self.assertEqual(sorted(path.name for path in self.folder.glob("saved/*")), ["checkpoint-10", "checkpoint.json"])

    def test_a_pipeline_that_changes_an_argument(self) -> None:
        self.write("step.js", PIPELINE)
        self.assert_goes_on("step.js --arg a=[1,2,3,4,5] --arg seen=zeros:5 -o out.json")

    def test_two_arguments_that_share_an_array(self) -> None:
        self.write("step.js", "const bump = gpu.createKernel(function (a) { a[this.thread.x] += 1; });\n"
                              "const add = gpu.createKernel(function (a, b) { return a[this.thread.x] + b[this.thread.x]; });\n"
                              "const step = gpu.createPipeline(function (a, b) { bump(a); const c = add(a, b); return { a: c, b: c }; });")
        self.assert_goes_on("step.js --arg a=[1,2] --arg b=[0,0] -o out.json")

    def test_a_data_file_that_has_changed_is_refused(self) -> None:
        self.write("walk.js", WALK)
        line = "walk.js --arg u=u.json --feed u --counter step --every 2 --steps 5 --checkpoint saved"
        self.write("u.json", "[[1], [2]]")
        self.run_ok(line)
        self.write("u.json", "[[1], [3]]")
        self.assertIn("other data for 'u'", self.failure(line))

    def test_a_killed_run(self) -> None:
        self.write("walk.js", WALK)
        line = "walk.js --arg u=zeros:9,5 --feed u --counter step --every 50 -o out_%d.npy"
        process = self.start(f"{line} --steps 1000000 --checkpoint saved")
        self.wait_for(process, "out_100.npy")
        process.kill()
        process.communicate()
        steps = 50 * (len(self.files("out*")) + 2)
        self.assertIn("going on from", self.attempt(f"{line} --steps {steps} --checkpoint saved")[2])
        resumed = self.files("out*")
        self.remove("out*")
        self.run_ok(f"{line} --steps {steps}")
        self.assertEqual(resumed, self.files("out*"))

    def test_the_checkpoint_of_another_run_is_refused(self) -> None:
        self.write("walk.js", WALK)
        line = "walk.js --arg u=zeros:9,5 --feed u --counter step --every 2 --checkpoint saved"
        self.run_ok(f"{line} --steps 5")
        self.assertIn("another --seed", self.failure(f"{line} --steps 9 --seed 1"))
        self.assertIn("has done 4 steps", self.failure(f"{line} --steps 3"))
        self.write("walk.js", WALK.replace("/ 2", "/ 3"))
        self.assertIn("source files had other text", self.failure(f"{line} --steps 9"))
        self.write("saved/checkpoint.json", "{")
        self.assertIn("checkpoint.json is damaged", self.failure(f"{line} --steps 9"))


if __name__ == "__main__":
    unittest.main()

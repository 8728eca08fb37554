"""Runs each ```console block of the README and docs/, and compares what it prints. $KERNELC is the command."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])


def transcripts(page: Path) -> list[tuple[str, str]]:
    """Each command after a `$ `, with the lines below it."""
    found = []
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            command, _, output = entry.partition("\n")
            found.append((command, output))
    return found


def listings(page: Path) -> list[tuple[str, str]]:
    """Each ```js block that opens with a file's name in a comment, as that name and the block's text."""
    blocks = re.findall(r"^```js\n(// (\w+\.js)\n.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(name, text) for text, name in blocks]


class TranscriptsTest(unittest.TestCase):
    def test_each_command_prints_what_its_page_shows(self) -> None:
        build = Path(os.environ["KERNELC"]).resolve().parent
        environment = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                for name, target in [("kernels", ROOT / "kernels"), ("examples", ROOT / "examples"), ("build", build)]:
                    Path(folder, name).symlink_to(target)
                for name, text in listings(page):
                    Path(folder, name).write_text(text)
                for command, output in transcripts(page):
                    with self.subTest(page=page.name, command=command):
                        done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment,
                                              capture_output=True, text=True, check=False)
                        shows_error = "error:" in output
                        self.assertEqual(done.returncode != 0, shows_error, done.stderr)
                        errors = re.sub(r"note: no GPU.*\n", "", done.stderr)  # It depends on the machine.
                        self.assertEqual(errors if shows_error else done.stdout, output)

    def test_every_kernel_is_run_by_some_page(self) -> None:
        commands = " ".join(command for page in PAGES for command, _ in transcripts(page))
        for kernel in ROOT.glob("kernels/*.js"):
            self.assertIn(f"run kernels/{kernel.name}", commands)


if __name__ == "__main__":
    unittest.main()

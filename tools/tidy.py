"""Runs clang-tidy over a build folder's units, each of which is a whole folder of sources: tidy.py BUILD_FOLDER."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# These two checks see only a unit's main file, so a source that may trouble them is also checked alone.
MAIN_FILE_CHECKS = "-*,misc-unused-alias-decls,misc-unused-using-decls"
USING_OR_ALIAS = re.compile(r"^ *(using [\w:]+;|namespace \w+ =)", re.MULTILINE)


def flags_of(command: str) -> list[str]:
    """A compile command's flags, less the precompiled header, which is in GCC's own format."""
    return shlex.split(re.sub(r" -include \S*cmake_pch\.hxx| -[co] \S+", "", command))[1:]


def runs_for(unit: Path, flags: list[str]) -> list[list[str]]:
    tidy = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    sources = re.findall(r'^#include "(.*\.cpp)"', unit.read_text(), re.MULTILINE)
    alone = [source for source in sources if USING_OR_ALIAS.search(Path(source).read_text())]
    return [[*tidy, str(unit), "--", *flags],
            *([*tidy, f"--checks={MAIN_FILE_CHECKS}", source, "--", *flags] for source in alone)]


def passes(run: list[str]) -> bool:
    done = subprocess.run(run, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main(build: Path) -> int:
    runs = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if unit.suffix in (".cpp", ".cxx") and "cmake_pch" not in unit.name:
            runs += runs_for(unit, flags_of(entry["command"]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, runs)).count(False)
    print(f"clang-tidy: {failures} of {len(runs)} runs failed")
    return 1 if failures or not runs else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

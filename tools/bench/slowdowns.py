"""Looks for kernels that the optimiser harms: the benchmark's, the gallery's, and fuzzed loops at a real size.

Each runs with default flags and with --tune off, in turns, and the two must give the same bits. race.cpp does that.
"""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Case
from harness import HERE, Bench, Failure, Row, Server

TOLERATED_SLOWDOWN = 1.1
TOLERATED_COMPILE_MS = 1000
MAX_PROCESSES = 8


def is_suspect(row: Row) -> bool:
    return "error" in row or row["slowdown"] > TOLERATED_SLOWDOWN or row["compile_ms"] > TOLERATED_COMPILE_MS


def summary(row: Row) -> str:
    return str(row.get("error") or f"{row['slowdown']:.2f} times the time, {row['compile_ms']:.0f} ms to compile")


def ask(server: Server, request: object, row: Row) -> None:
    """Adds the answer to the row."""
    try:
        if "error" not in row:
            row.update(server.ask(request))
    except Failure as error:
        row["error"] = str(error)


def race(bench: Bench, entrants: list[Row], processes: int) -> list[Row]:
    """Compiling takes most of the time, so the processes do that together. Then they are timed one at a time."""
    servers = [Server([bench.kernelc.parent / "kernelc_probe", "race"], bench.timeout) for _ in range(processes)]
    rows = [dict(entrant) for entrant in entrants]

    def prepare(server: Server, row: Row) -> None:
        ask(server, {"folder": row["folder"], "arguments": [*row["arguments"], "--backend", bench.backend]}, row)

    with ThreadPoolExecutor(processes) as pool:
        for first in range(0, len(rows), processes):
            heat = rows[first:first + processes]
            start = time.perf_counter()
            list(pool.map(prepare, servers, heat))
            compiled = time.perf_counter()
            for server, row in zip(servers, heat):
                ask(server, {"seconds": bench.duration / 4}, row)
            suspects = "".join(f"; {row['name']}: {summary(row)}" for row in heat if is_suspect(row))
            print(f"{first + len(heat)} of {len(rows)} races: {compiled - start:.1f} s to prepare, "
                  f"{time.perf_counter() - compiled:.1f} s to time{suspects}", file=sys.stderr, flush=True)
        list(pool.map(Server.close, servers))
    return rows


def keep(row: Row, folder: Path) -> None:
    """Copies a fuzzed kernel's files, with the command that times it."""
    kept = shutil.copytree(row["folder"], folder / row["name"], dirs_exist_ok=True)
    (Path(kept) / "bench.sh").write_text(shlex.join(["kernelc", "bench", *row["arguments"]]) + ' "$@"\n')


def find_slowdowns(bench: Bench, cases: list[Case], seeds: range, kept: Path | None) -> list[Row]:
    values = bench.make_inputs({case.name: case.arguments for case in cases})
    entrants = [{"name": case.name, "folder": str(bench.inputs), "arguments": case.command_line(values[case.name])}
                for case in cases]
    fuzzed = bench.execute(["node", HERE.parent.parent / "tests" / "fuzz" / "large.js", "--folder", bench.inputs,
                            "--seed", seeds.start, "--count", len(seeds), "--backend", bench.backend,
                            *(["--small"] if bench.software else [])])
    entrants += fuzzed

    # A software renderer's threads would compete with the compiles.
    processes = 1 if bench.software else min(os.cpu_count() or 1, MAX_PROCESSES)
    rows = race(bench, entrants, processes)

    # Neighbours can slow a compile, or mislead the runtime's own timing. So a suspect runs again alone, and that stands.
    suspects = [i for i, row in enumerate(rows) if is_suspect(row)] if processes > 1 else []
    for i, row in zip(suspects, race(bench, [entrants[i] for i in suspects], 1)):
        rows[i] = row

    for row in rows[len(cases):]:
        if kept and is_suspect(row):
            keep(row, kept)
    return rows

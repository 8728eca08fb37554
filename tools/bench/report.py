"""The benchmark's results as Markdown."""

from __future__ import annotations

import statistics

from harness import Row
from slowdowns import TOLERATED_COMPILE_MS, TOLERATED_SLOWDOWN, is_suspect

BEST = "best peer"
WORST_SHOWN = 5


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def table(heading: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, ["---"] * len(heading), *rows])


def median(row: Row, configuration: str) -> float | None:
    """The time of a run whose result was right."""
    run = row["runs"].get(configuration, {"error": "not run"})
    return None if "error" in run else float(run["median_ms"])


def speeds(row: Row, configuration: str) -> dict[str, float]:
    """This configuration's speed as a multiple of each peer's, and of its nearest configurations'."""
    backend, tune = configuration.split(":")
    times = {**row["peers"], BEST: min(row["peers"].values()) if "CUDA" in row["peers"] else None,
             "--tune off": None if tune == "off" else median(row, f"{backend}:off"),
             "compute": None if backend == "compute" else median(row, f"compute:{tune}")}
    ours = median(row, configuration)
    return {name: time / ours for name, time in times.items() if time and ours}


def all_speeds(rows: list[Row], configuration: str) -> dict[str, dict[str, float]]:
    """For each thing that is compared with, the speeds of the kernels that have it."""
    found: dict[str, dict[str, float]] = {}
    for row in rows:
        for name, speed in speeds(row, configuration).items():
            found.setdefault(name, {})[row["name"]] = speed
    return found


def peers_of(rows: list[Row]) -> list[str]:
    return sorted({peer for row in rows for peer in row["peers"]})


def peer_table(rows: list[Row]) -> str:
    peers = peers_of(rows)
    return table(["kernel", *(f"{peer}, ms" for peer in peers)],
                 [[row["name"], *(number(row["peers"].get(peer)) for peer in peers)] for row in rows])


def kernel_table(rows: list[Row], configuration: str) -> str:
    peers = peers_of(rows)
    compared = all_speeds(rows, configuration)
    lines = []
    for row in rows:
        run = row["runs"].get(configuration, {})
        lines.append([row["name"], "×".join(map(str, row["grid"])),
                      number(run.get("median_ms")) + (" FAILED" if "error" in run else ""),
                      *(number(row["peers"].get(peer)) for peer in peers),
                      *(number(column.get(row["name"])) for column in compared.values()),
                      number(run.get("compile_ms")), run.get("schedule", "")])
    means = [f"**{number(statistics.geometric_mean(column.values()))}** (of {len(column)})" for column in compared.values()]
    lines.append(["**geometric mean**", "", "", *[""] * len(peers), *means, "", ""])
    return table(["kernel", "grid", "kernelc, ms", *(f"{peer}, ms" for peer in peers),
                  *(f"speed ÷ {name}" for name in compared), "compile, ms", "schedule"], lines)


def target_table(rows: list[Row], configuration: str) -> str:
    """A target whose other side was not timed is left out."""
    own_times = {row["name"]: median(row, configuration) for row in rows}
    lines = []
    for row in rows:
        for other, least in row["targets"].items():
            ours, theirs = own_times[row["name"]], row["peers"].get(other, own_times.get(other))
            if theirs:
                speed = theirs / ours if ours else 0
                lines.append([row["name"], other, number(least), number(speed), "met" if speed >= least else "MISSED"])
    text = table(["kernel", "against", "least speed", "speed", ""], lines) if lines else ""
    if against_cuda := all_speeds(rows, configuration).get("CUDA"):
        slower = [f"{name} ({number(speed)})" for name, speed in against_cuda.items() if speed < 1]
        text += f"\nSlower than CUDA's same loop: {', '.join(slower) or 'none'}.\n"
    return text


def figure_table(figures: list[Row]) -> str:
    lines = []
    for row in figures:
        compared = ["", ""] if row["baseline"] is None else [
            f"{row['baseline_name']}: {number(row['baseline'])} {row['unit']}", number(row["value"] / row["baseline"])]
        lines.append([row["name"], f"{number(row['value'])} {row['unit']}", *compared])
    return table(["figure", "kernelc", "baseline", "kernelc ÷ baseline"], lines)


def race_table(races: list[Row]) -> str:
    """Every row that is over a limit, and the worst few in any case."""
    rows = sorted((row for row in races if "error" not in row), key=lambda row: -float(row["slowdown"]))
    if not rows:
        return ""
    worst = rows[:WORST_SHOWN] + sorted(rows, key=lambda row: -float(row["compile_ms"]))[:WORST_SHOWN]
    slower = sum(row["slowdown"] > TOLERATED_SLOWDOWN for row in rows)
    late = sum(row["compile_ms"] > TOLERATED_COMPILE_MS for row in rows)
    gain = statistics.geometric_mean(1 / row["slowdown"] for row in rows)
    return (f"Of {len(rows)} kernels, {slower} are over {TOLERATED_SLOWDOWN - 1:.0%} slower by default, and {late} take over "
            f"{TOLERATED_COMPILE_MS} ms to compile. Their speed is {number(gain)} times that of `--tune off` (geometric "
            f"mean), with the same bits. The worst:\n\n"
            + table(["kernel", "default, ms", "--tune off, ms", "time ÷ --tune off", "compile, ms", "schedule"],
                    [[row["name"], *(number(row[key]) for key in ("default_ms", "untuned_ms", "slowdown", "compile_ms")),
                      row["schedule"]] for row in rows if row in worst or is_suspect(row)]))


def failures(results: Row) -> list[str]:
    return [*results["errors"],
            *(f"{row['name']}: {row['error']}" for row in results["kernels"] + results["races"] if "error" in row),
            *(f"{row['name']} on {configuration}: {run['error']}"
              for row in results["kernels"] for configuration, run in row["runs"].items() if "error" in run)]


def markdown(results: Row) -> str:
    parts = [f"{results['device']['name']}, {results['device']['driver']}: `{results['command']}`\n"]
    kernels = results["kernels"]
    for configuration in results["configurations"] if kernels else []:
        backend, tune = configuration.split(":")
        parts += [f"### --backend {backend} --tune {tune}\n", kernel_table(kernels, configuration)]
        if configuration == "compute:auto":
            parts += ["### Targets\n", target_table(kernels, configuration)]
    if kernels and not results["configurations"]:
        parts += ["### Peers\n", peer_table(kernels)]
    if results["figures"]:
        parts += ["### Other figures\n", figure_table(results["figures"])]
    if results["races"]:
        parts += ["### Default flags against --tune off\n", race_table(results["races"])]
    if failures(results):
        parts += ["### Failures\n", "".join(f"- {failure}\n" for failure in failures(results))]
    return "\n".join(parts)

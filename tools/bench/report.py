"""The benchmark's results as Markdown."""

from __future__ import annotations

import statistics

from harness import Row
from loops import GROUPS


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


def baselines(row: Row, configuration: str) -> dict[str, float]:
    """The times that this configuration is compared with, by name."""
    backend, tune = configuration.split(":")
    times = {"CUDA": row.get("cuda_ms"), "Node": row.get("node_ms"),
             "--tune off": None if tune == "off" else median(row, f"{backend}:off"),
             "compute": None if backend == "compute" else median(row, f"compute:{tune}"),
             "cuBLAS": row.get("cublas_ms")}
    return {name: time for name, time in times.items() if time is not None}


def speeds(row: Row, configuration: str) -> dict[str, float]:
    ours = median(row, configuration)
    return {name: time / ours for name, time in baselines(row, configuration).items()} if ours else {}


def kernel_table(rows: list[Row], configuration: str) -> str:
    names = list(dict.fromkeys(name for row in rows for name in baselines(row, configuration)))
    lines = []
    for row in rows:
        run = row["runs"].get(configuration, {"error": "not run"})
        cells = [row["name"], "×".join(map(str, row.get("size", []))),
                 number(run.get("median_ms")) + (" FAILED" if "error" in run else "")]
        for name in names:
            cells += [number(baselines(row, configuration).get(name)), number(speeds(row, configuration).get(name))]
        lines.append(cells + [number(run.get("compile_ms")), run.get("schedule", "")])
    for group, members in GROUPS.items():
        cells = [f"**geometric mean, {group} six**", "", ""]
        for name in names:
            ratios = [speeds(row, configuration).get(name, 0) for row in rows if row["name"] in members]
            cells += ["", f"**{number(statistics.geometric_mean(ratios))}**" if len(ratios) == 6 and all(ratios) else ""]
        if any(cells[1:]):
            lines.append(cells + ["", ""])
    compared = [title for name in names for title in (f"{name}, ms", f"speed ÷ {name}")]
    return table(["kernel", "grid", "kernelc, ms", *compared, "compile, ms", "schedule"], lines)


def odd_size_note(rows: list[Row], configuration: str) -> str:
    rates = {row["name"]: row["size"][0] ** 3 / time for row in rows if (time := median(row, configuration))}
    if "matmul" not in rates or "matmul_odd" not in rates:
        return ""
    return f"\nThe product of odd size has {number(rates['matmul_odd'] / rates['matmul'])} of the even one's flop rate.\n"


def figure_table(figures: list[Row]) -> str:
    lines = []
    for row in figures:
        if "error" in row:
            lines.append([row["name"], "FAILED", "", ""])
        elif row["baseline"] is None:
            lines.append([row["name"], f"{number(row['value'])} {row['unit']}", "", ""])
        else:
            lines.append([row["name"], f"{number(row['value'])} {row['unit']}",
                          f"{row['baseline_name']}: {number(row['baseline'])} {row['unit']}",
                          number(row["value"] / row["baseline"])])
    return table(["figure", "kernelc", "baseline", "kernelc ÷ baseline"], lines)


def failures(results: Row) -> list[str]:
    found = [f"{row['name']}: {row['error']}" for row in results["kernels"] + results["figures"] if "error" in row]
    return found + [f"{row['name']} on {configuration}: {run['error']}"
                    for row in results["kernels"] for configuration, run in row["runs"].items() if "error" in run]


def markdown(results: Row) -> str:
    parts = [f"{results['device']['name']}, {results['device']['driver']}: `{results['command']}`\n"]
    for configuration in results["configurations"] if results["kernels"] else []:
        backend, tune = configuration.split(":")
        parts += [f"### --backend {backend} --tune {tune}\n",
                  kernel_table(results["kernels"], configuration) + odd_size_note(results["kernels"], configuration)]
    if results["figures"]:
        parts += ["### Other figures\n", figure_table(results["figures"])]
    if failures(results):
        parts += ["### Failures\n", "".join(f"- {failure}\n" for failure in failures(results))]
    return "\n".join(parts)

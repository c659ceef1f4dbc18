"""The measured figures as Markdown tables, for the terminal and for docs/performance.md."""

import math
import re
from collections.abc import Iterable
from statistics import geometric_mean
from typing import Any

Figures = dict[str, Any]  # what bench.py saves as JSON
Kernels = dict[str, dict[str, dict[str, Any]]]

SETS = {"yardstick": "Yardstick", "everyday": "Everyday", "assorted": "Assorted", "unseen": "Unseen"}
AVX2 = ", AVX2"
FIXED_COSTS = {
    "tiny_us": "A tiny dispatch, submit to fence (µs)",
    "chained_us": "Each of 1,000 dependent dispatches (µs)",
    "cold_ms": "A tiny shader's first run, empty cache (ms)",
    "warm_ms": "Its first run in a second process (ms)",
    "peak_mb": "Peak memory of that job (MB)",
}


def number(value: float | None) -> str:
    """Three significant digits, without an exponent."""
    if value is None:
        return ""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, *rows]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    padded = ([label.ljust(first), *map(str.rjust, cells, widths)] for label, *cells in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def contenders(kernels: Kernels) -> list[str]:
    return [label for label in next(iter(kernels.values())) if label.removesuffix(AVX2) != "C"]


def ratios(kernels: Kernels, runner: str) -> dict[str, float]:
    """Time / C for each kernel that ran, against C for the same instruction set."""
    twin = "C" + AVX2 * runner.endswith(AVX2)
    return {
        name: row[runner]["ms"] / row[twin]["ms"]
        for name, row in kernels.items()
        if "ms" in row.get(runner, {})
    }


def kernel_summary(title: str, kernels: Kernels) -> dict[str, dict[str, str]]:
    mean, worst, compiling = {}, {}, {}
    for runner in contenders(kernels):
        if each := ratios(kernels, runner):
            missing = len(kernels) - len(each)
            mean[runner] = number(geometric_mean(each.values())) + (f" ({missing} failed)" if missing else "")
            worst[runner] = number(max(each.values()))
        if times := [row[runner]["compile_ms"] for row in kernels.values() if "compile_ms" in row[runner]]:
            compiling[runner] = number(geometric_mean(times))
    return {
        f"{title} kernels, time / C": mean,
        f"The worst {title.lower()} kernel, time / C": worst,
        f"Compiling a kernel of the {title.lower()} set (ms)": compiling,
    }


def summary(figures: Figures) -> str:
    rows: dict[str, dict[str, str]] = {}
    for key, title in SETS.items():
        rows |= kernel_summary(title, figures[key]) if figures.get(key) else {}
    for runner, speeds in figures.get("clients", {}).items():
        for name, speed in speeds.items():
            rows.setdefault(f"{name} ({speed['unit']})", {})[runner] = number(speed["value"])
    for runner, costs in figures.get("overhead", {}).items():
        for key, title in FIXED_COSTS.items():
            rows.setdefault(title, {})[runner] = number(costs[key])
    runners = list(dict.fromkeys(runner for row in rows.values() for runner in row))
    body = [[title, *(row.get(runner, "") for runner in runners)] for title, row in rows.items()]
    return markdown(["Figure", *runners], body) if body else ""


def kernel_table(kernels: Kernels) -> str:
    columns = {runner: ratios(kernels, runner) for runner in contenders(kernels)}

    def cell(name: str, runner: str) -> str:
        if name not in columns[runner]:
            return "failed"
        return number(columns[runner][name]) + ("" if kernels[name][runner]["right"] else " (wrong)")

    body = (
        [name, number(row["C"]["ms"]), *(cell(name, runner) for runner in columns)]
        for name, row in kernels.items()
    )
    return markdown(["Kernel", "C (ms)", *columns], body)


def thread_table(times: dict[str, list[float]]) -> str:
    body = ([name, number(one), number(two), f"{one / two:.2f}"] for name, (one, two) in times.items())
    return markdown(["Kernel", "One thread (ms)", "Two (ms)", "Gain"], body)


def loop_table(times: dict[str, float]) -> str:
    return markdown(["Module", "Time (ms)"], ([name, number(ms)] for name, ms in times.items()))


def growth_table(sizes: list[dict[str, float]]) -> str:
    body = (
        [f"{size['kilobytes']:.0f} KB", number(size["ms"]), number(size["ms"] / size["kilobytes"])]
        for size in sizes
    )
    return markdown(["Module", "Compile time (ms)", "ms per KB"], body)


def sections(figures: Figures) -> dict[str, str]:
    """The text of each part that was measured."""
    makers: dict[str, Any] = dict.fromkeys(SETS, kernel_table)
    makers |= {"threads": thread_table, "loops": loop_table, "growth": growth_table}
    made = {key: make(figures[key]) for key, make in makers.items() if figures.get(key)}
    made |= {"summary": summary(figures), "machine": f"Measured on {figures['machine']}."}
    return {key: text for key, text in made.items() if text}


def with_sections(page: str, parts: dict[str, str]) -> str:
    """Puts each part between the page's lines <!-- NAME --> and <!-- end -->."""
    for name, text in parts.items():
        place = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", page, re.S)
        if not place:
            raise SystemExit(f"the page has no place for the table '{name}'")
        page = f"{page[: place.start(1)]}{text}\n{page[place.end(1) :]}"
    return page


def wrong_results(figures: Figures, prefixes: tuple[str, ...]) -> list[str]:
    rows = ((name, row) for key in SETS for name, row in figures.get(key, {}).items())
    return [
        f"{name} on {runner}"
        for name, row in rows
        for runner, cell in row.items()
        if not cell["right"] and runner.startswith(prefixes)
    ]

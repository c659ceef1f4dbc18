"""Measures Lanewise beside plain C and the other CPU drivers, and checks every result."""

import argparse
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import scaling
from chart import chart
from clients import client_speeds
from overhead import fixed_costs, run_tiny
from race import race
from runners import BUILD, HERE, Bench, Driver, RunFailed, installed_peers, jobs_of, short_name
from tables import AVX2, SETS, Figures, sections, with_sections, wrong_results

ROWS = (*SETS, "overhead", "threads", "loops", "growth", "clients")
DOCS = HERE.parent / "docs"


def names(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--rows", type=names, help=f"what to measure, of {','.join(ROWS)} (default: all)")
    add("--only", type=names, default=[], metavar="KERNELS", help="race only these kernels")
    add(
        "--peer",
        type=Path,
        action="append",
        metavar="ICD.json",
        help="a driver to compare with (default: those installed)",
    )
    add("--alone", action="store_true", help="no other drivers, and no second run with AVX2 alone")
    add("--seconds", type=float, default=0.3, help="the timing window of each figure")
    add(
        "--json",
        type=Path,
        default=BUILD / "bench.json",
        help="where the figures go; the chart goes beside it",
    )
    add("--keep", action="store_true", help="take the rows not measured now from that file")
    add("--write-docs", action="store_true", help="put the figures in docs/performance.md and docs/speed.svg")
    args = parser.parse_args()
    if args.rows is None:
        args.rows = list(SETS if args.only else ROWS)
    kernels = [name for kernel_set in SETS for name in jobs_of(kernel_set)]
    for given, known in ((args.rows, ROWS), (args.only, kernels)):
        if unknown := set(given) - set(known):
            parser.error(f"{', '.join(sorted(unknown))}: not one of {', '.join(known)}")
    if args.keep and not args.json.exists():
        parser.error(f"there is no {args.json} to keep rows from")
    if args.only and args.write_docs:
        parser.error("the docs show whole sets of kernels, so --write-docs cannot go with --only")
    return args


def describe_machine(cpuinfo: str) -> str:
    model = re.search(r"model name\s*: (.*)", cpuinfo)
    family = re.search(r"cpu family\s*: (.*)", cpuinfo)
    vectors = next(
        (name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in cpuinfo), None
    )
    name = (model[1] if model else os.uname().machine) + (f" (family {family[1]})" if family else "")
    return f"{len(os.sched_getaffinity(0))} CPUs of an {name}" + (f" with {vectors}" if vectors else "")


def find_peers(bench: Bench, manifests: list[Path]) -> list[Driver]:
    """Each under the name that it gives itself; real programs are timed on the first."""
    drivers = [Driver(str(manifest), manifest.resolve()) for manifest in manifests]
    named = {short_name(run_tiny(replace(bench, seconds=0), driver).driver): driver for driver in drivers}
    return [replace(driver, label=label) for label, driver in named.items()]


def measure(bench: Bench, args: argparse.Namespace, figures: Figures) -> list[str]:
    """Fills in the figures, and returns what failed."""
    cpuinfo = Path("/proc/cpuinfo").read_text()
    figures["machine"] = describe_machine(cpuinfo)
    lanewise = Driver("Lanewise", BUILD / "lanewise_icd.json")
    peers = [] if args.alone else find_peers(bench, args.peer or installed_peers())
    twins, racers = {"C": "native"}, [lanewise, *peers]
    if "avx512f" in cpuinfo and not args.alone:
        twins["C" + AVX2] = "x86-64-v3"
        racers.insert(1, Driver("Lanewise" + AVX2, lanewise.manifest, {"LANEWISE_CPU": "x86-64-v3"}))
    rows: dict[str, Callable[[], object]] = {
        **{name: partial(race, bench, name, args.only, twins, racers) for name in SETS},
        "overhead": lambda: {driver.label: fixed_costs(bench, driver) for driver in (lanewise, *peers)},
        "threads": lambda: scaling.threads(bench, lanewise),
        "loops": lambda: scaling.loop_forms(bench, lanewise),
        "growth": lambda: scaling.growth(bench, lanewise),
        "clients": lambda: {driver.label: client_speeds(bench, driver) for driver in (lanewise, *peers[:1])},
    }
    failures = []
    for row in args.rows:
        figures.pop(row, None)
        try:
            figures[row] = rows[row]()
        except RunFailed as failure:
            failures.append(str(failure))
        args.json.write_text(json.dumps(figures, indent=1) + "\n")
    bench.progress("")
    return failures + [f"wrong or failed: {what}" for what in wrong_results(figures, ("C", "Lanewise"))]


def main() -> int:
    args = parse_arguments()
    figures = json.loads(args.json.read_text()) if args.keep else {}
    with tempfile.TemporaryDirectory() as work:
        failures = measure(Bench(Path(work), args.seconds), args, figures)
    parts = sections(figures)
    print("\n\n".join(f"{name}:\n{text}" for name, text in parts.items()))
    print(f"\nThe figures are in {args.json}")
    if any(figures.get(kernel_set) for kernel_set in SETS):
        for path in [args.json.with_suffix(".svg"), *([DOCS / "speed.svg"] if args.write_docs else [])]:
            path.write_text(chart(figures))
            print(f"The chart is {path}")
    if args.write_docs:
        page = DOCS / "performance.md"
        page.write_text(with_sections(page.read_text(), parts))
    for failure in failures:
        print(failure, file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RunFailed as refusal:
        sys.exit(str(refusal))

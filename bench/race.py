"""Times a set of kernels in C and on every runner, and checks each result against the C."""

import sys
from typing import Any

import opencl
from runners import HERE, Bench, Driver, RunFailed, build_native, jobs_of, run_native

Row = dict[str, dict[str, Any]]  # by runner: ms, right, and for a driver compile_ms


def race(
    bench: Bench, kernel_set: str, only: list[str], twins: dict[str, str], drivers: list[Driver]
) -> dict[str, Row]:
    """`twins` gives the -march of each build of the C."""
    jobs = {name: make for name, make in jobs_of(kernel_set).items() if not only or name in only}
    natives = {label: build_native(bench, kernel_set, cpu) for label, cpu in twins.items() if jobs}
    devices = opencl.devices() if kernel_set == "yardstick" else {}
    table: dict[str, Row] = {}
    for name, make in jobs.items():
        bench.progress(f"{kernel_set} {len(table) + 1}/{len(jobs)}: {name}")
        job, shader = make(), HERE / kernel_set / f"{name}.comp"
        module = bench.compile(shader)
        runs = {
            label: [run_native(bench, library, name, job) for library in libraries]
            for label, libraries in natives.items()
        }
        want = runs["C"][0][0]
        row = table[name] = {
            label: {"ms": min(ms for _, ms in tries), "right": all(job.agrees(got, want) for got, _ in tries)}
            for label, tries in runs.items()
        }
        for driver in drivers:
            try:
                run = driver.run(bench, module, job)
                row[driver.label] = {
                    "ms": run.best_ms,
                    "compile_ms": run.compile_ms,
                    "right": job.agrees(run.result, want),
                }
            except RunFailed as failure:
                print(f"\n{failure}", file=sys.stderr)
                row[driver.label] = {"right": False}
        for label, device in devices.items():
            got, ms = opencl.run(bench, device, shader.read_text(), job)
            row[label] = {"ms": ms, "right": job.agrees(got, want)}
    return table

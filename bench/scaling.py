"""How Lanewise's times change with the threads, with the form of a loop, and with the size of a module."""

from dataclasses import replace

import numpy as np
from job import Job, floats, u32, zeros
from runners import HERE, Bench, Driver, RunFailed, jobs_of

COMPUTE_BOUND = ("mandelbrot", "raymarch", "chacha", "nbody", "blackscholes")
FIXTURES = HERE.parent / "tests/fixtures"

# About the size of llama.cpp's largest shader, and ten times that.
MODULE_KILOBYTES = (71, 710)
LARGE_SHADER = """#version 450
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer I {{ vec4 x[]; }};
layout(binding = 1) writeonly buffer O {{ vec4 y[]; }};
layout(push_constant) uniform Push {{ uint n; }};
shared vec4 tile[128];
void main() {{
    uint lane = gl_LocalInvocationID.x;
    vec4 sum = vec4(0.0);
    {stages}
    y[gl_GlobalInvocationID.x] = sum;
}}
"""
STAGE = """
    for (uint j = lane; j < n; j += 128u) {{
        vec4 v = x[j + {k}u];
        if (v.x > sum.y) sum += v * {k}.5; else sum = max(sum, v.wzyx) * 0.5;
    }}
    tile[lane] = sum;
    barrier();
    if (lane < n - {k}u) sum += tile[(lane + {k}u) % 128u] * exp(-abs(sum.x));
    barrier();
"""


def threads(bench: Bench, driver: Driver) -> dict[str, list[float]]:
    """Milliseconds on one thread and on two."""
    jobs, table = jobs_of("yardstick"), {}
    for name in COMPUTE_BOUND:
        bench.progress(f"threads: {name}")
        module, job = bench.compile(HERE / "yardstick" / f"{name}.comp"), jobs[name]()
        table[name] = [driver.given(LANEWISE_THREADS=count).run(bench, module, job).best_ms for count in "12"]
    return table


def loop_forms(
    bench: Bench, driver: Driver, invocations: int = 2048, terms: int = 20_000
) -> dict[str, float]:
    """Milliseconds for the same sum, as rust-gpu compiles it from a while loop and from a for loop."""
    job = Job(
        (invocations // 8, 1, 1), (u32(0),), (np.full(invocations, terms, u32), zeros(invocations, u32))
    )
    table = {}
    for name in ("sum_while", "sum_for"):
        bench.progress(f"loop forms: {name}")
        run = driver.given(VKRUN_ENTRY="sums::main_cs").run(bench, FIXTURES / f"{name}.spv", job)
        if (run.result != terms * (terms - 1) // 2).any():
            raise RunFailed(f"{driver.label} is wrong on {name}")
        table[name] = run.best_ms
    return table


def growth(bench: Bench, driver: Driver) -> list[dict[str, float]]:
    """Compile time for one shader of loops, branches and barriers, repeated to two sizes."""

    def source(stages: int) -> str:
        return LARGE_SHADER.format(stages="".join(STAGE.format(k=k) for k in range(stages)))

    stage_bytes = bench.compile_text("large", source(50)).stat().st_size / 50
    job = Job((1, 1, 1), (u32(256),), (floats(4 * 2048), zeros(4 * 128)))
    table = []
    for kilobytes in MODULE_KILOBYTES:
        bench.progress(f"compile time: {kilobytes} KB")
        module = bench.compile_text("large", source(round(kilobytes * 1000 / stage_bytes)))
        run = driver.run(replace(bench, seconds=0), module, job)
        table.append({"kilobytes": module.stat().st_size / 1000, "ms": run.compile_ms})
    return table

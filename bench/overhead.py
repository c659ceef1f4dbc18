"""The fixed costs of a Vulkan driver: a tiny dispatch, a chain of them, the first run, and memory."""

import tempfile

from job import Job, u32, zeros
from runners import Bench, Driver, Run, RunFailed

GROUPS, GROUP_SIZE, STEP, CHAIN = 4, 64, 3, 1000
SHADER = f"""#version 450
layout(local_size_x = {GROUP_SIZE}) in;
layout(push_constant) uniform Push {{ uint step; }};
layout(binding = 0) buffer Data {{ uint data[]; }};
void main() {{ data[gl_GlobalInvocationID.x] += step; }}
"""


def run_tiny(bench: Bench, driver: Driver, chain: int = 1) -> Run:
    job = Job((GROUPS, 1, 1), (u32(STEP),), (zeros(GROUPS * GROUP_SIZE, u32),))
    run = driver.given(VKRUN_CHAIN=str(chain)).run(bench, bench.compile_text("tiny", SHADER), job)
    if (run.result != STEP * chain).any():
        raise RunFailed(f"{driver.label} is wrong on a chain of {chain} dispatches")
    return run


def fixed_costs(bench: Bench, driver: Driver) -> dict[str, float]:
    bench.progress(f"fixed costs: {driver.label}")
    cached = driver.given(XDG_CACHE_HOME=tempfile.mkdtemp(dir=bench.work))
    cold = run_tiny(bench, cached)
    return {
        "tiny_us": cold.best_ms * 1e3,
        "chained_us": run_tiny(bench, cached, CHAIN).best_ms * 1e3 / CHAIN,
        "cold_ms": cold.first_ms,
        "warm_ms": min(run_tiny(bench, cached).first_ms for _ in range(3)),
        "peak_mb": cold.peak_mb,
    }

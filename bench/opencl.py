"""Runs the yardstick's kernels on OpenCL CPU runtimes. They keep to what GLSL and OpenCL C share."""

import importlib
import importlib.util
import re
import warnings
from typing import Any

import numpy as np
from job import Array, Job
from runners import Bench

PRELUDE = """
typedef float2 vec2; typedef float3 vec3; typedef float4 vec4;
#define vec2(...) (float2)(__VA_ARGS__)
#define vec3(...) (float3)(__VA_ARGS__)
#define vec4(...) (float4)(__VA_ARGS__)
#define float(x) ((float)(x))
#define uint(x) ((uint)(x))
#define int(x) ((int)(x))
#define abs fabs
#define inversesqrt rsqrt
#define bitCount popcount
#define barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd(place, value) atomic_add(&(place), value)
"""
IDS = {"GlobalInvocationID": "global_id", "LocalInvocationID": "local_id", "WorkGroupID": "group_id"}


def translate(glsl: str) -> tuple[str, list[int]]:
    """Returns the OpenCL source and the workgroup size."""
    sizes = dict(re.findall(r"local_size_(\w) = (\d+)", glsl))
    buffers = [f"__global {t} *restrict {n}" for t, n in re.findall(r"buffer \w+ \{ (\w+) (\w+)\[\]", glsl)]
    push = re.findall(r"uniform Push \{(.*)\}", glsl)[0].split(";")[:-1]
    local = "".join(f"__local {d};" for d in re.findall(r"^shared (.*);", glsl, re.M))
    source = re.sub(r"^(#version|layout|shared) ?.*", "", glsl, flags=re.M)
    source = re.sub(r"gl_(\w+)\.([xyz])", lambda m: f"(uint)get_{IDS[m[1]]}({'xyz'.index(m[2])})", source)
    source = source.replace("void main() {", f"__kernel void k({', '.join(buffers + push)}) {{ {local}")
    return PRELUDE + source, [int(sizes.get(axis, 1)) for axis in "xyz"]


def devices() -> dict[str, Any]:
    """Empty without pyopencl."""
    if not importlib.util.find_spec("pyopencl"):
        return {}
    cl = importlib.import_module("pyopencl")
    warnings.filterwarnings("ignore", module="pyopencl")
    found = {}
    for platform in cl.get_platforms():
        pocl = re.search(r"PoCL \d+\.\d+", platform.version)
        label = pocl[0] if pocl else re.sub(r"\W.*", " OpenCL", platform.name)
        for device in platform.get_devices():
            if device.type & cl.device_type.CPU:
                found[label] = device
    return found


def run(bench: Bench, device: Any, glsl: str, job: Job) -> tuple[Array, float]:
    cl = importlib.import_module("pyopencl")
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    source, local = translate(glsl)
    kernel = cl.Program(context, source).build("-cl-fast-relaxed-math -cl-single-precision-constant -w").k
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=buffer) for buffer in job.buffers]
    kernel.set_args(*buffers, *job.push)
    size = [groups * lanes for groups, lanes in zip(job.groups, local, strict=True)]
    result = np.empty_like(job.buffers[-1])
    cl.enqueue_nd_range_kernel(queue, kernel, size, local).wait()
    cl.enqueue_copy(queue, result, buffers[-1]).wait()
    return result, bench.best_ms(lambda: cl.enqueue_nd_range_kernel(queue, kernel, size, local).wait())

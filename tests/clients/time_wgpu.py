"""Prints, as JSON, the frames per second of two image kernels through wgpu."""

import json
import time
from typing import Any

import numpy as np
import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

SIZE = (1280, 720, 1)
FRAME = """
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var result: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var blend: sampler;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    _ = blend;
    textureStore(result, id.xy, shade(vec2i(id.xy), vec2i(textureDimensions(source))));
}
"""
KERNELS = {
    "blur": """
    fn shade(at: vec2i, size: vec2i) -> vec4f {
        var sum = vec4f(0.0);
        for (var y = -2; y <= 2; y++) {
            for (var x = -2; x <= 2; x++) {
                sum += textureLoad(source, clamp(at + vec2i(x, y), vec2i(0), size - 1), 0);
            }
        }
        return sum / 25.0;
    }""",
    "rotate": """
    fn shade(at: vec2i, size: vec2i) -> vec4f {
        let turned = mat2x2f(0.8, 0.6, -0.6, 0.8) * vec2f(at - size / 2);
        return textureSampleLevel(source, blend, turned / vec2f(size) + 0.5, 0.0);
    }""",
}


def best_rate(device: Any, code: str, resources: list[Any]) -> float:
    shader = {"module": device.create_shader_module(code=code), "entry_point": "main"}
    pipeline = device.create_compute_pipeline(layout="auto", compute=shader)
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    done = device.create_buffer(size=4, usage="COPY_SRC")
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.5:
        encoder = device.create_command_encoder()
        work = encoder.begin_compute_pass()
        work.set_pipeline(pipeline)
        work.set_bind_group(0, group)
        work.dispatch_workgroups(SIZE[0] // 16, SIZE[1] // 16)
        work.end()
        start = time.perf_counter()
        device.queue.submit([encoder.finish()])
        device.queue.read_buffer(done)  # waits for the queue
        times.append(time.perf_counter() - start)
    return 1 / min(times)


def main() -> None:
    set_instance_extras(backends=["Vulkan"])
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    source = device.create_texture(size=SIZE, format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST")
    result = device.create_texture(size=SIZE, format="rgba8unorm", usage="STORAGE_BINDING")
    pixels = np.random.default_rng(1).integers(0, 256, (SIZE[1], SIZE[0], 4), np.uint8)
    device.queue.write_texture({"texture": source}, pixels, {"bytes_per_row": 4 * SIZE[0]}, SIZE)
    sampler = device.create_sampler(mag_filter="linear", min_filter="linear")
    resources = [source.create_view(), result.create_view(), sampler]
    print(
        json.dumps({name: best_rate(device, FRAME + kernel, resources) for name, kernel in KERNELS.items()})
    )


if __name__ == "__main__":
    main()

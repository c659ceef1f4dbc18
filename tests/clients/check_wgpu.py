"""Compute programs through wgpu, each against NumPy."""

from typing import Any

import numpy as np
import numpy.typing as npt
import wgpu
from verdicts import Verdicts
from wgpu.backends.wgpu_native.extras import set_instance_extras

RANDOM = np.random.default_rng(1)
SIZE = 64  # a row of RGBA8 texels is then the 256 bytes that copies need


def buffer(device: Any, values: npt.NDArray[Any], usage: str = "STORAGE|COPY_SRC") -> Any:
    return device.create_buffer_with_data(data=values, usage=usage)


def read(device: Any, source: Any, kind: type[np.generic]) -> npt.NDArray[Any]:
    return np.frombuffer(device.queue.read_buffer(source), kind)


def record(device: Any, encoder: Any, code: str, resources: list[Any], groups: Any, **options: Any) -> None:
    """`groups` is a tuple of counts, or a buffer that holds them."""
    shader = {"module": device.create_shader_module(code=code), "entry_point": "main"}
    pipeline = device.create_compute_pipeline(layout="auto", compute=shader)
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
    work = encoder.begin_compute_pass(**options)
    work.set_pipeline(pipeline)
    work.set_bind_group(
        0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    )
    if isinstance(groups, tuple):
        work.dispatch_workgroups(*groups)
    else:
        work.dispatch_workgroups_indirect(groups, 0)
    work.end()


def run(device: Any, code: str, resources: list[Any], groups: Any) -> None:
    encoder = device.create_command_encoder()
    record(device, encoder, code, resources, groups)
    device.queue.submit([encoder.finish()])


def buffers_and_shared_memory(device: Any) -> bool:
    code = """
    @group(0) @binding(0) var<uniform> scale: u32;
    @group(0) @binding(1) var<storage> values: array<u32>;
    @group(0) @binding(2) var<storage, read_write> total: atomic<u32>;
    var<workgroup> sums: array<u32, 64>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
        sums[lane] = 0u;
        if id.x < arrayLength(&values) { sums[lane] = values[id.x] * scale; }
        for (var half = 32u; half > 0u; half /= 2u) {
            workgroupBarrier();
            if lane < half { sums[lane] += sums[lane + half]; }
        }
        if lane == 0u { atomicAdd(&total, sums[0]); }
    }"""
    values = RANDOM.integers(0, 1000, 1000, np.uint32)
    total = buffer(device, np.zeros(1, np.uint32))
    run(
        device,
        code,
        [buffer(device, np.array([3], np.uint32), "UNIFORM"), buffer(device, values), total],
        (16,),
    )
    return bool(read(device, total, np.uint32)[0] == 3 * values.sum())


def halves_and_subgroups(device: Any) -> bool:
    code = """
    enable f16;
    @group(0) @binding(0) var<storage, read_write> values: array<f16>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        values[id.x] = values[id.x] * 0.5h + f16(subgroupShuffleXor(id.x, 1u));
    }"""
    values = RANDOM.integers(0, 100, 128).astype(np.float16)
    data = buffer(device, values)
    run(device, code, [data], (2,))
    return np.array_equal(read(device, data, np.float16), values * 0.5 + (np.arange(128) ^ 1))


def textures(device: Any) -> bool:
    code = """
    @group(0) @binding(0) var source: texture_2d<f32>;
    @group(0) @binding(1) var blend: sampler;
    @group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        let corner = vec2f(id.xy + 1u) / vec2f(textureDimensions(source));
        let mean = textureSampleLevel(source, blend, corner, 0.0);
        textureStore(result, id.xy, vec4f(mean.rgb, textureLoad(source, id.yx, 0).a));
    }"""
    size, rows = (SIZE, SIZE, 1), {"bytes_per_row": 4 * SIZE}
    pixels = RANDOM.integers(0, 256, (SIZE, SIZE, 4), np.uint8)
    source = device.create_texture(size=size, format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST")
    result = device.create_texture(size=size, format="rgba8unorm", usage="STORAGE_BINDING|COPY_SRC")
    device.queue.write_texture({"texture": source}, pixels, rows, size)
    sampler = device.create_sampler(mag_filter="linear", address_mode_u="repeat", address_mode_v="repeat")
    run(device, code, [source.create_view(), sampler, result.create_view()], (SIZE // 8, SIZE // 8))
    actual = np.frombuffer(device.queue.read_texture({"texture": result}, rows, size), np.uint8)
    expected = np.mean([np.roll(pixels, (-y, -x), (0, 1)) for y in (0, 1) for x in (0, 1)], axis=0)
    expected[..., 3] = pixels[..., 3].T
    return bool(np.abs(actual - expected.ravel()).max() <= 1)


def indirect_dispatch(device: Any) -> bool:
    choose = """
    @group(0) @binding(0) var<storage, read_write> groups: array<u32, 3>;
    @compute @workgroup_size(1) fn main() { groups = array(5u, 3u, 2u); }"""
    count = """
    @group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
    @compute @workgroup_size(7) fn main() { atomicAdd(&total, 1u); }"""
    groups = buffer(device, np.zeros(3, np.uint32), "STORAGE|INDIRECT")
    total = buffer(device, np.zeros(1, np.uint32))
    encoder = device.create_command_encoder()
    record(device, encoder, choose, [groups], (1,))
    record(device, encoder, count, [total], groups)
    device.queue.submit([encoder.finish()])
    return bool(read(device, total, np.uint32)[0] == 5 * 3 * 2 * 7)


def timestamps(device: Any) -> bool:
    code = """
    @group(0) @binding(0) var<storage, read_write> values: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] = id.x; }"""
    queries = device.create_query_set(type="timestamp", count=2)
    times = device.create_buffer(size=16, usage="QUERY_RESOLVE|COPY_SRC")
    writes = {"query_set": queries, "beginning_of_pass_write_index": 0, "end_of_pass_write_index": 1}
    encoder = device.create_command_encoder()
    record(
        device, encoder, code, [buffer(device, np.zeros(65536, np.uint32))], (1024,), timestamp_writes=writes
    )
    encoder.resolve_query_set(queries, 0, 2, times, 0)
    device.queue.submit([encoder.finish()])
    start, end = read(device, times, np.uint64)
    return bool(0 < start < end)


def main() -> None:
    set_instance_extras(backends=["Vulkan"])
    verdicts = Verdicts("wgpu")
    adapter = wgpu.gpu.request_adapter_sync()
    verdicts.add("adapter", "Lanewise" in adapter.summary, adapter.summary)
    device = adapter.request_device_sync(required_features=["timestamp-query", "shader-f16", "subgroup"])
    for check in buffers_and_shared_memory, halves_and_subgroups, textures, indirect_dispatch, timestamps:
        verdicts.add(check.__name__.replace("_", " "), check(device))
    verdicts.exit()


if __name__ == "__main__":
    main()

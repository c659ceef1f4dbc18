"""The input of each kernel in this folder."""

import numpy as np
from job import Job, f32, floats, rng, u32, uints, zeros

K, M = 1 << 10, 1 << 20
u8 = np.uint8


def hash_probe(n: int = 256 * K, capacity: int = 32 * K) -> Job:
    keys = rng.permutation(np.arange(1, capacity, dtype=u32) * u32(7919))
    slots = zeros(2 * capacity, u32)
    for key in map(int, keys[: capacity // 2]):
        at = (key * 2654435761 % 2**32 >> 8) % capacity
        while slots[2 * at]:
            at = (at + 1) % capacity
        slots[2 * at : 2 * at + 2] = key, key ^ 5
    return Job((n // 128, 1, 1), (u32(n), u32(capacity)), (slots, rng.choice(keys, n), zeros(n, u32)))


def nv12(width: int = 1920, height: int = 1080) -> Job:
    n = width * height
    buffers = (uints(n // 4), uints(n // 8), zeros(n, u32))
    return Job((width // 16, (height + 15) // 16, 1), (u32(width), u32(height)), buffers)


def cull(n: int = 128 * K) -> Job:
    objects = floats(8 * n, -4, 4).reshape(n, 8)
    objects[:, 4] = uints(n, 99).view(f32)
    buffers = (floats(28), objects.ravel(), zeros(5 * n, u32))
    return Job((n // 64, 1, 1), (u32(n),), buffers, 0, 1e-4, uniforms=1)


def skin(n: int = 64 * K) -> Job:
    vertices = floats(8 * n).reshape(n, 8)
    vertices[:, 3] = uints(n, 1 << 30).view(f32)
    return Job((n // 128, 1, 1), (u32(n),), (floats(64 * 16), vertices.ravel(), zeros(4 * n)), 1e-5)


def attention(n: int = 512) -> Job:
    return Job((n // 64, 1, 1), (u32(n),), (*(floats(32 * n) for _ in range(3)), zeros(32 * n)), 1e-4)


def find_text(n: int = 2 * M) -> Job:
    buffers = (uints(n, 16).astype(u8), uints(4, 16), zeros(n // 32, u32))
    return Job((n // 256, 1, 1), (u32(n), u32(4)), buffers)


JOBS = {
    "wave": lambda: Job((32, 128, 1), (u32(K), u32(K)), (floats(M), floats(M), zeros(M)), 1e-5),
    "median": lambda: Job((63, 63, 1), (u32(1000), u32(1000)), (floats(10**6), zeros(10**6))),
    "gemm_tiles": lambda: Job((4, 4, 1), (u32(512),), (floats(M // 4), floats(M // 4), zeros(M // 4)), 1e-4),
    "moments": lambda: Job((2 * K, 1, 1), (u32(2 * K),), (floats(2 * M), zeros(8 * K)), 1e-4),
    "shuffle_sum": lambda: Job((256, 1, 1), (u32(3 * M),), (uints(3 * M, 100), zeros(1, u32))),
    "odd_even": lambda: Job((K, 1, 1), (u32(128 * K),), (uints(128 * K), zeros(128 * K, u32))),
    "bitonic_step": lambda: Job((8 * K, 1, 1), (u32(2 * M), u32(K), u32(128)), (uints(2 * M),)),
    "hash_probe": hash_probe,
    "nv12": nv12,
    "quantize": lambda: Job((K, 1, 1), (u32(64 * K),), (floats(2 * M), zeros(576 * K, u32)), 0, 1e-3),
    "cull": cull,
    "skin": skin,
    "bilateral": lambda: Job((32, 24, 1), (u32(512), u32(384)), (uints(192 * K), zeros(768 * K)), 1e-4),
    "downsample": lambda: Job(
        (120, 68, 1), (u32(960), u32(540)), (uints(1920 * 1080), zeros(1920 * 1080, u8)), 0.005
    ),
    "row_scan": lambda: Job((512, 1, 1), (u32(512), u32(2 * K)), (uints(M, 1000), zeros(M, u32))),
    "column_sum": lambda: Job((32, 1, 1), (u32(1500), u32(2000)), (floats(3 * 10**6), zeros(2000)), 1e-4),
    "grid_stride": lambda: Job((64, 1, 1), (u32(2 * M),), (floats(2 * M), zeros(2 * M)), 1e-6),
    "attention": attention,
    "chunk_sum": lambda: Job((8 * K, 1, 1), (u32(2 * M),), (floats(2 * M), zeros(8 * K)), 1e-4),
    "find_text": find_text,
}

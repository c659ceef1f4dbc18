"""The input of each kernel in this folder."""

import numpy as np
from job import Job, f32, floats, rng, u32, uints, zeros

K, M = 1 << 10, 1 << 20
u8 = np.uint8
NO_PUSH = (u32(0),)


def levels(n: int = M) -> Job:
    params = np.array([n, *np.array([0.1, 0.9, 2.2], f32).view(u32)], u32)
    return Job((n // 64, 1, 1), NO_PUSH, (params, floats(n, 0, 1), zeros(n)), 1e-4, uniforms=1)


def vertices(n: int = 256 * K) -> Job:
    model = np.eye(4, dtype=f32).ravel() + floats(16, -0.2, 0.2)
    return Job((n // 64, 1, 1), (u32(n),), (model, floats(6 * n), zeros(6 * n)), 1e-4, uniforms=1)


def argmax(rows: int = K, columns: int = 3000) -> Job:
    without_ties = rng.permutation(rows * columns).astype(f32)
    return Job((rows, 1, 1), (u32(rows), u32(columns)), (without_ties, zeros(rows, u32)))


def rms_norm(rows: int = K, columns: int = 2 * K) -> Job:
    buffers = (floats(rows * columns).astype(np.float16), floats(columns), zeros(rows * columns, np.float16))
    return Job((rows, 1, 1), (u32(rows), u32(columns)), buffers, 2e-3)


def spheres(size: int = 512, count: int = 32) -> Job:
    parts = [floats(count, -4, 4), floats(count, -4, 4), floats(count, 8, 14), floats(count, 0.3, 1)]
    buffers = (np.stack(parts, axis=1).ravel(), zeros(size * size))
    return Job((size // 16, size // 8, 1), (u32(size), u32(count)), buffers, 0.01, 0.005)


def max_pool(side: int = 112, channels: int = 48) -> Job:
    n = side * side * channels
    return Job(
        (n // 256, 1, 1),
        NO_PUSH,
        (np.array([side, side, channels, 0], u32), floats(4 * n), zeros(n)),
        uniforms=1,
    )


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
    "levels": levels,
    "vertices": vertices,
    "jacobi3d": lambda: Job((15, 15, 30), (u32(120),), (floats(120**3), zeros(120**3)), 1e-5),
    "row_blur": lambda: Job((8, 512, 1), (u32(K), u32(512)), (floats(2 * M), zeros(2 * M)), 1e-5),
    "blelloch": lambda: Job((2 * K, 1, 1), (u32(M),), (uints(M, 1000), zeros(M, u32))),
    "argmax": argmax,
    "rms_norm": rms_norm,
    "row_cosine": lambda: Job(
        (256, 1, 1), (u32(16 * K), u32(192)), (floats(3 * M), floats(192), zeros(16 * K)), 1e-4
    ),
    "matmul_int8": lambda: Job(
        (24, 48, 1), (u32(384),), (uints(384 * 96), uints(384 * 96), zeros(384 * 384, np.int32))
    ),
    "grid_count": lambda: Job(
        (4 * K, 1, 1), (u32(M), u32(128)), (floats(2 * M, 0, 1), zeros(128 * 128, u32))
    ),
    "floyd": lambda: Job((100, 100, 1), (u32(1600), u32(7)), (uints(1600 * 1600, 1000),)),
    "dct": lambda: Job(
        (160, 160, 1), (u32(1280),), (floats(1280 * 1280), floats(64), zeros(1280 * 1280)), 1e-5
    ),
    "sha256": lambda: Job((512, 1, 1), (u32(32 * K),), (uints(512 * K), uints(64), zeros(32 * K, u32))),
    "spheres": spheres,
    "max_pool": max_pool,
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

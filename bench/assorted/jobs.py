"""The input of each kernel in this folder."""

import numpy as np
from job import Job, f32, floats, rng, u32, uints, zeros

K, M = 1 << 10, 1 << 20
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
}

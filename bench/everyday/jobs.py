"""The input of each kernel in this folder."""

import numpy as np
from job import Job, f32, floats, u32, uints, zeros

K, M = 1 << 10, 1 << 20


def product(groups: int, n: int = 384) -> Job:
    return Job((groups, groups, 1), (u32(n),), (floats(n * n), floats(n * n), zeros(n * n)), 1e-5)


def matvec_q4(rows: int = 2048, columns: int = 4096) -> Job:
    count = rows * columns // 32
    blocks = uints(count * 9, 1 << 16).astype(np.uint16).reshape(count, 9)
    blocks[:, 0] = floats(count, 0.01, 0.1).astype(np.float16).view(np.uint16)
    return Job((rows, 1, 1), (u32(rows), u32(columns)), (blocks.ravel(), floats(columns), zeros(rows)), 1e-4)


def radix_scatter(n: int = M, shift: int = 8) -> Job:
    keys, tiles = uints(n), n // K
    by_digit_then_tile = (keys >> shift & 15).astype(np.int64) * tiles + np.arange(n) // K
    counts = np.bincount(by_digit_then_tile, minlength=16 * tiles)
    starts = (np.cumsum(counts) - counts).reshape(16, tiles).T.astype(u32).ravel()
    return Job((tiles, 1, 1), (u32(n), u32(shift)), (keys, starts, zeros(n, u32)))


def compact(n: int = 2 * M) -> Job:
    x = floats(n)
    counts = (x > 0).reshape(-1, 256).sum(axis=1)
    starts = (np.cumsum(counts) - counts).astype(u32)
    return Job((n // 256, 1, 1), (u32(n), f32(0)), (x, starts, zeros(int(counts.sum()))))


def fir16(n: int = M) -> Job:
    samples, taps = uints(n + 16).astype(np.int16), floats(16, -1000, 1000).astype(np.int16)
    return Job((n // 256, 1, 1), (u32(n),), (samples, taps, zeros(n, np.int16)))


def sobel(width: int = 1920, height: int = 1080) -> Job:
    buffers = (uints(width * height).astype(np.uint8), zeros(width * height, np.uint8))
    return Job((120, 68, 1), (u32(width), u32(height)), buffers, 0.005)


JOBS = {
    "heat": lambda: Job(
        (120, 68, 1), (u32(1920), u32(1080)), (floats(1920 * 1080), zeros(1920 * 1080)), 1e-5
    ),
    "matmul_naive": lambda: product(48),
    "matmul_block": lambda: product(6),
    "matmul_vec4": lambda: product(12),
    "matvec": lambda: Job(
        (2 * K, 1, 1), (u32(2 * K), u32(2 * K)), (floats(4 * M), floats(2 * K), zeros(2 * K)), 1e-5
    ),
    "matvec_q4": matvec_q4,
    "dot_product": lambda: Job(
        (1954, 1, 1), (u32(2_000_000),), (floats(2_000_000), floats(2_000_000), zeros(1954)), 1e-5
    ),
    "layer_norm": lambda: Job(
        (K, 1, 1), (u32(K), u32(2 * K)), (floats(2 * M), floats(2 * K), floats(2 * K), zeros(2 * M)), 1e-4
    ),
    "convolution": lambda: Job(
        (8, 32, 16), (u32(128), u32(16)), (floats(256 * K), floats(16 * 16 * 9), zeros(256 * K)), 1e-5
    ),
    "bitonic": lambda: Job((512, 1, 1), (u32(256 * K),), (uints(256 * K), zeros(256 * K, u32))),
    "radix_scatter": radix_scatter,
    "search": lambda: Job(
        (K, 1, 1),
        (u32(128 * K), u32(100_000)),
        (np.sort(uints(100_000)), uints(128 * K), zeros(128 * K, u32)),
    ),
    "blend": lambda: Job(
        (M // 32, 1, 1), (u32(2 * M), f32(0.9)), (uints(2 * M), uints(2 * M), zeros(8 * M, np.uint8)), 0.005
    ),
    "fir16": fir16,
    "bodies": lambda: Job(
        (2 * K, 1, 1), (u32(256 * K), f32(0.01)), (floats(3 * M), zeros(3 * M)), 1e-4, 1e-4
    ),
    "sobel": sobel,
    "resize": lambda: Job(
        (160, 160, 1), (u32(900), u32(1280)), (floats(900 * 900), zeros(1280 * 1280)), 1e-3
    ),
    "life": lambda: Job((200, 125, 1), (u32(1600), u32(1000)), (uints(1_600_000, 2), zeros(1_600_000, u32))),
    "look_back": lambda: Job(
        (2 * K, 1, 1), (u32(2 * M),), (uints(2 * M, 1000), zeros(1 + 6 * K, u32), zeros(2 * M, u32))
    ),
    "compact": compact,
    "fft_stage": lambda: Job((M // 128, 1, 1), (u32(M), u32(256)), (floats(2 * M), zeros(2 * M)), 1e-3),
    "kmeans": lambda: Job(
        (128, 1, 1),
        (u32(32 * K), u32(32), u32(16)),
        (floats(512 * K), floats(512), zeros(32 * K, u32)),
        0,
        1e-3,
    ),
    "monte_carlo": lambda: Job((256, 1, 1), (u32(16 * K), u32(128)), (zeros(1, u32),), 1e-5),
}

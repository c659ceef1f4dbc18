"""The input of each kernel in this folder."""

import numpy as np
from job import Job, floats, u32, uints, zeros

K, M = 1 << 10, 1 << 20
u8 = np.uint8
WIDTH, HEIGHT = 960, 540
PIXELS, PICTURE = WIDTH * HEIGHT, (u32(WIDTH), u32(HEIGHT))


def tiles(x: int, y: int) -> tuple[int, int, int]:
    return -(-WIDTH // x), -(-HEIGHT // y), 1


def linear_layer(n: int = 384) -> Job:
    return Job(
        (n // 32, n // 32, 1), (u32(n),), (floats(n * n), floats(n * n), floats(n), zeros(n * n)), 1e-4
    )


def merge_runs(n: int = 256 * K, run: int = K) -> Job:
    keys = np.sort(uints(n, M).reshape(-1, run)).ravel()
    return Job((n // 256, 1, 1), (u32(n), u32(run)), (keys, zeros(n, u32)))


def segment_sum(n: int = 8 * K) -> Job:
    starts = np.cumsum(uints(n + 1, 400), dtype=u32)
    return Job((256, 1, 1), (u32(n),), (starts, floats(int(starts[-1])), zeros(n)), 1e-5)


def rope(tokens: int = 256, width: int = K) -> Job:
    buffers = (floats(2 * tokens * width), zeros(2 * tokens * width))
    return Job((width // 64, tokens, 1), (u32(tokens), u32(width), u32(64)), buffers, 2e-3)


def mix_audio(n: int = 240_000, tracks: int = 8) -> Job:
    buffers = (floats(2 * tracks, 0, 0.4), uints(n * tracks), zeros(2 * n, np.int16))
    return Job((n // 128, 1, 1), (u32(n), u32(tracks)), buffers, 1e-4)


def embedding(bags: int = K, size: int = 20, width: int = 192) -> Job:
    buffers = (floats(5000 * width), uints(bags * size, 5000), zeros(bags * width))
    return Job((bags, 1, 1), (u32(bags), u32(size), u32(width)), buffers, 1e-5)


JOBS = {
    "gauss_tile": lambda: Job(tiles(16, 16), PICTURE, (uints(PIXELS), zeros(4 * PIXELS, u8)), 0.005),
    "erode": lambda: Job(tiles(32, 8), PICTURE, (uints(PIXELS // 4), zeros(PIXELS, u8))),
    "linear_layer": linear_layer,
    "merge_runs": merge_runs,
    "segment_sum": segment_sum,
    "rope": rope,
    "crc": lambda: Job((32, 1, 1), (u32(8 * K), u32(60)), (uints(480 * K), zeros(8 * K, u32))),
    "cloth": lambda: Job((40, 40, 1), (u32(400),), (floats(8 * 400**2), zeros(8 * 400**2)), 1e-4),
    "lattice": lambda: Job((15, 120, 1), (u32(480),), (floats(9 * 480**2, 0.1, 1), zeros(9 * 480**2)), 1e-4),
    "tone_map": lambda: Job(
        tiles(8, 8), PICTURE, (floats(4 * PIXELS, 0.01, 4), zeros(4 * PIXELS, u8)), 0.005
    ),
    "block_scan": lambda: Job((K, 1, 1), (u32(M),), (uints(M, 1000), zeros(M, u32))),
    "exposure": lambda: Job(tiles(16, 16), PICTURE, (floats(4 * PIXELS, 0.01, 4), zeros(256, u32)), 1e-3),
    "mix_audio": mix_audio,
    "embedding": embedding,
    "haar": lambda: Job((2 * K, 1, 1), (u32(M),), (floats(M), zeros(M)), 1e-5),
    "hamming": lambda: Job(
        (32, 1, 1), (u32(2 * K), u32(K)), (uints(16 * K), uints(8 * K), zeros(2 * K, u32))
    ),
}

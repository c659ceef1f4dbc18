#include "bench/native.h"

#include <string.h>

static inline float or_zero(Floats row, int x, int width)
{
    return x >= 0 && x < width ? row[x] : 0;
}

void wave(Push p, Floats now, Floats before, float *restrict after)
{
    static const float outside[4096];
    int width = p[0].i, height = p[1].i;
#pragma omp parallel for
    for (long y = 0; y < height; y++) {
        const float *r[5];
        for (long k = 0; k < 5; k++)
            r[k] = y + k < 2 || y + k - 2 >= height ? outside : now + (y + k - 2) * width;
        for (int x = 2; x < width - 2; x++) {
            float near = r[2][x - 1] + r[2][x + 1] + r[1][x] + r[3][x],
                  far = r[2][x - 2] + r[2][x + 2] + r[0][x] + r[4][x];
            after[y * width + x] =
                2 * r[2][x] - before[y * width + x] + 0.02F * (16 * near - far - 60 * r[2][x]);
        }
        for (int x = 0; x < width; x = x == 1 ? width - 2 : x + 1) {
            float near = or_zero(r[2], x - 1, width) + or_zero(r[2], x + 1, width) + r[1][x] + r[3][x];
            float far = or_zero(r[2], x - 2, width) + or_zero(r[2], x + 2, width) + r[0][x] + r[4][x];
            after[y * width + x] =
                2 * r[2][x] - before[y * width + x] + 0.02F * (16 * near - far - 60 * r[2][x]);
        }
    }
}

static inline float median_at(Floats up, Floats row, Floats down, int left, int x, int right)
{
    float v[9] = {up[left],   up[x],      up[right], row[left],  row[x],
                  row[right], down[left], down[x],   down[right]};
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) {
#pragma GCC unroll 8
        for (int j = i + 1; j < 9; j++) {
            float low = fminf(v[i], v[j]);
            v[j] = fmaxf(v[i], v[j]);
            v[i] = low;
        }
    }
    return v[4];
}

void median(Push p, Floats x, float *restrict medians)
{
    long width = p[0].i;
    int height = p[1].i, last = p[0].i - 1;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        Floats up = x + clamp(y - 1, height - 1) * width, row = x + y * width,
               down = x + clamp(y + 1, height - 1) * width;
        medians[y * width] = median_at(up, row, down, 0, 0, 1);
        for (int i = 1; i < last; i++)
            medians[y * width + i] = median_at(up, row, down, i - 1, i, i + 1);
        medians[y * width + last] = median_at(up, row, down, last - 1, last, last);
    }
}

void gemm_tiles(Push p, Floats a, Floats b, float *restrict c)
{
    multiply_matrices(p[0].i, a, b, c);
}

void moments(Push p, Floats x, float *restrict out)
{
#pragma omp parallel for
    for (long block = 0; block < p[0].i; block++) {
        float sum = 0, low = x[block * 1024], high = low;
        for (long i = block * 1024; i < block * 1024 + 1024; i++) {
            sum += x[i];
            low = fminf(low, x[i]);
            high = fmaxf(high, x[i]);
        }
        memcpy(out + 4 * block, (float[]){sum, low, high, 0}, 4 * sizeof *out);
    }
}

void shuffle_sum(Push p, Uints x, uint32_t *total)
{
    uint32_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 0; i < p[0].i; i++)
        sum += x[i];
    *total += sum;
}

void odd_even(Push p, Uints keys, uint32_t *restrict sorted)
{
#pragma omp parallel for
    for (long start = 0; start < p[0].i; start += 128) {
        for (long i = start; i < start + 128; i++) {
            long at = i;
            for (; at > start && sorted[at - 1] > keys[i]; at--)
                sorted[at] = sorted[at - 1];
            sorted[at] = keys[i];
        }
    }
}

void bitonic_step(Push p, uint32_t *keys)
{
    long run = p[1].i, gap = p[2].i;
#pragma omp parallel for
    for (long start = 0; start < p[0].i; start += 2 * gap) {
        uint32_t *restrict low = keys + start + (start & run ? gap : 0), *restrict high =
                                                                             keys + start +
                                                                             (start & run ? 0 : gap);
        for (long i = 0; i < gap; i++) {
            uint32_t a = low[i], b = high[i];
            low[i] = a < b ? a : b;
            high[i] = a < b ? b : a;
        }
    }
}

void hash_probe(Push p, Uints slots, Uints queries, uint32_t *restrict found)
{
    uint32_t mask = (uint32_t)p[1].i - 1;
#pragma omp parallel for
    for (long i = 0; i < p[0].i; i++) {
        size_t at = queries[i] * 2654435761U >> 8 & mask;
        while (slots[2 * at] && slots[2 * at] != queries[i])
            at = (at + 1) & mask;
        found[i] = slots[2 * at + 1];
    }
}

void nv12(Push p, const uint8_t *restrict luma, const uint8_t *restrict chroma, uint32_t *restrict pixels)
{
    long width = p[0].i;
#pragma omp parallel for
    for (long row = 0; row < p[1].i; row++) {
        for (long x = 0; x < width; x += 2) {
            int u = chroma[row / 2 * width + x] - 128, v = chroma[row / 2 * width + x + 1] - 128;
            for (long i = row * width + x; i < row * width + x + 2; i++) {
                int y = 298 * (luma[i] - 16) + 128;
                pixels[i] = (uint32_t)(clamp((y + 409 * v) >> 8, 255) |
                                       clamp((y - 100 * u - 208 * v) >> 8, 255) << 8 |
                                       clamp((y + 516 * u) >> 8, 255) << 16) |
                            0xff000000U;
            }
        }
    }
}

typedef struct Block {
    float scale;
    int8_t bytes[32];
} Block;

void quantize(Push p, Floats x, Block *restrict blocks)
{
#pragma omp parallel for
    for (long b = 0; b < p[0].i; b++) {
        float top = 0;
        for (long i = 0; i < 32; i++)
            top = fmaxf(top, fabsf(x[b * 32 + i]));
        blocks[b].scale = top;
        float factor = 127 / top;
        for (long i = 0; i < 32; i++)
            blocks[b].bytes[i] = (int8_t)rintf(x[b * 32 + i] * factor);
    }
}

typedef struct Object {
    float centre[3], radius;
    uint32_t mesh, flags;
    float near, far;
} Object;

void cull(Push p, Floats view, const Object *restrict objects, uint32_t *restrict draws)
{
#pragma omp parallel for
    for (long i = 0; i < p[0].i; i++) {
        const float *c = objects[i].centre;
        float distance = 0;
        uint32_t visible = 1;
        for (long k = 0; k < 3; k++)
            distance += (c[k] - view[24 + k]) * (c[k] - view[24 + k]);
        for (long k = 0; k < 24; k += 4)
            visible &=
                view[k] * c[0] + view[k + 1] * c[1] + view[k + 2] * c[2] + view[k + 3] >= -objects[i].radius;
        uint32_t level = distance < objects[i].near ? 0 : distance < objects[i].far ? 1 : 2;
        draws[5 * i] = 3072U >> level;
        draws[5 * i + 1] = visible;
        draws[5 * i + 2] = objects[i].mesh * 3 + level;
        draws[5 * i + 3] = 0;
        draws[5 * i + 4] = (uint32_t)i;
    }
}

typedef struct Vertex {
    float position[3];
    uint8_t bones[4];
    float weights[4];
} Vertex;

void skin(Push p, Floats bones, const Vertex *restrict vertices, float *restrict moved)
{
#pragma omp parallel for
    for (long i = 0; i < p[0].i; i++) {
        const float *at = vertices[i].position;
        float sum[4] = {0};
        for (int k = 0; k < 4; k++) {
            const float *m = bones + (vertices[i].bones[k] & 63) * 16L;
            for (int c = 0; c < 4; c++)
                sum[c] +=
                    vertices[i].weights[k] * (m[c] * at[0] + m[4 + c] * at[1] + m[8 + c] * at[2] + m[12 + c]);
        }
        memcpy(moved + 4 * i, sum, sizeof sum);
    }
}

void bilateral(Push p, Uints pixels, float *restrict smoothed)
{
    int width = p[0].i, height = p[1].i;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        float rows[5][3][width + 4], sums[4][width];
        memset(sums, 0, sizeof sums);
        for (int k = 0; k < 5; k++)
            for (int c = 0; c < 3; c++)
                for (int x = 0; x < width + 4; x++)
                    rows[k][c][x] =
                        (float)(pixels[clamp(y + k - 2, height - 1) * width + clamp(x - 2, width - 1)] >>
                                    8 * c &
                                255) /
                        255;
        for (int tap = 0; tap < 25; tap++) {
            int dy = tap / 5, dx = tap % 5;
            for (int x = 0; x < width; x++) {
                float squares = 0;
                for (int c = 0; c < 3; c++)
                    squares +=
                        (rows[dy][c][x + dx] - rows[2][c][x + 2]) * (rows[dy][c][x + dx] - rows[2][c][x + 2]);
                float weight = expf(-4 * squares - 0.2F * (float)((dx - 2) * (dx - 2) + (dy - 2) * (dy - 2)));
                for (int c = 0; c < 3; c++)
                    sums[c][x] += weight * rows[dy][c][x + dx];
                sums[3][x] += weight;
            }
        }
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 4; c++)
                smoothed[4 * (y * width + x) + c] = sums[c][x] / sums[3][x];
    }
}

void downsample(Push p, const uint8_t *restrict large, uint8_t *restrict small)
{
    long width = p[0].i;
#pragma omp parallel for
    for (long y = 0; y < p[1].i; y++) {
        const uint8_t *up = large + 16 * y * width, *down = up + 8 * width;
        for (long x = 0; x < width; x++)
            for (long c = 0; c < 4; c++)
                small[4 * (y * width + x) + c] = (uint8_t)((up[8 * x + c] + up[8 * x + 4 + c] +
                                                            down[8 * x + c] + down[8 * x + 4 + c] + 2) /
                                                           4);
    }
}

void row_scan(Push p, Uints x, uint32_t *restrict sums)
{
    long columns = p[1].i;
#pragma omp parallel for
    for (long row = 0; row < p[0].i; row++) {
        uint32_t sum = 0;
        for (long i = row * columns; i < (row + 1) * columns; i++)
            sums[i] = sum += x[i];
    }
}

void column_sum(Push p, Floats x, float *restrict means)
{
    long rows = p[0].i, columns = p[1].i;
    memset(means, 0, (size_t)columns * sizeof *means);
#pragma omp parallel for reduction(+ : means[ : columns])
    for (long row = 0; row < rows; row++)
        for (long column = 0; column < columns; column++)
            means[column] += x[row * columns + column] / (float)rows;
}

void grid_stride(Push p, Floats x, float *restrict y)
{
#pragma omp parallel for
    for (long i = 0; i < p[0].i; i++)
        y[i] = fmaxf(x[i], 0.1F * x[i]);
}

void attention(Push p, Floats queries, Floats keys, Floats values, float *restrict mixed)
{
    long n = p[0].i;
#pragma omp parallel for
    for (long row = 0; row < n; row++) {
        float scores[n], sum[32] = {0}, top = -1e30F, weight = 0;
        for (long j = 0; j < n; j++) {
            scores[j] = 0;
            for (long d = 0; d < 32; d++)
                scores[j] += queries[row * 32 + d] * keys[j * 32 + d];
            top = fmaxf(top, scores[j]);
        }
        for (long j = 0; j < n; j++)
            weight += scores[j] = expf(scores[j] - top);
        for (long j = 0; j < n; j++)
            for (long d = 0; d < 32; d++)
                sum[d] += scores[j] * values[j * 32 + d];
        for (long d = 0; d < 32; d++)
            mixed[row * 32 + d] = sum[d] / weight;
    }
}

void chunk_sum(Push p, Floats x, float *restrict sums)
{
#pragma omp parallel for
    for (long block = 0; block < p[0].i / 256; block++) {
        float sum = 0;
        for (long i = 0; i < 256; i++)
            sum += x[block * 256 + i];
        sums[block] = sum;
    }
}

void find_text(Push p, const uint8_t *restrict text, Uints pattern, uint32_t *restrict marks)
{
    long n = p[0].i, length = p[1].i;
#pragma omp parallel for
    for (long word = 0; word < n / 32; word++) {
        for (long i = 32 * word; i < 32 * word + 32 && i + length <= n; i++) {
            long k = 0;
            while (k < length && text[i + k] == pattern[k])
                k++;
            marks[word] |= (uint32_t)(k == length) << i % 32;
        }
    }
}

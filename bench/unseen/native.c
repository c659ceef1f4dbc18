#include "bench/native.h"

#include <string.h>

enum { WIDEST = 4096 };

void gauss_tile(Push p, const uint8_t *restrict source, uint8_t *restrict blurred)
{
    static const float weights[5] = {0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
    long row = 4L * p[0].i;
    int height = p[1].i;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        float columns[4 * WIDEST + 16];
        const uint8_t *rows[5];
        for (int k = 0; k < 5; k++)
            rows[k] = source + clamp(y + k - 2, height - 1) * row;
        for (long x = 0; x < row; x++) {
            float sum = 0;
            for (int k = 0; k < 5; k++)
                sum += weights[k] * (float)rows[k][x];
            columns[x + 8] = sum;
        }
        for (long x = 0; x < 8; x++) {
            columns[x] = columns[8 + x % 4];
            columns[row + 8 + x] = columns[row + 4 + x % 4];
        }
        for (long x = 0; x < row; x++) {
            float sum = 0.5F;
            for (long k = 0; k < 5; k++)
                sum += weights[k] * columns[x + 4 * k];
            blurred[y * row + x] = (uint8_t)sum;
        }
    }
}

void erode(Push p, const uint8_t *restrict source, uint8_t *restrict eroded)
{
    long width = p[0].i, height = p[1].i;
#pragma omp parallel for
    for (long y = 1; y < height - 1; y++) {
        for (long x = 1; x < width - 1; x++) {
            uint8_t least = 255;
            for (long dy = -1; dy <= 1; dy++) {
                for (long dx = -1; dx <= 1; dx++) {
                    uint8_t v = source[(y + dy) * width + x + dx];
                    least = v < least ? v : least;
                }
            }
            eroded[y * width + x] = least;
        }
    }
}

void linear_layer(Push p, Floats inputs, Floats weights, Floats bias, float *restrict outputs)
{
    long n = p[0].i;
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++) {
            float sum = bias[j];
            for (long k = 0; k < n; k++)
                sum += inputs[i * n + k] * weights[j * n + k];
            outputs[i * n + j] = fmaxf(sum, 0);
        }
    }
}

void merge_runs(Push p, Uints keys, uint32_t *restrict merged)
{
    long n = p[0].i, run = p[1].i;
#pragma omp parallel for
    for (long start = 0; start < n; start += 2 * run) {
        long a = start, b = start + run, out = start;
        while (a < start + run && b < start + 2 * run)
            merged[out++] = keys[b] < keys[a] ? keys[b++] : keys[a++];
        while (a < start + run)
            merged[out++] = keys[a++];
        while (b < start + 2 * run)
            merged[out++] = keys[b++];
    }
}

void segment_sum(Push p, Uints starts, Floats x, float *restrict sums)
{
#pragma omp parallel for
    for (long s = 0; s < p[0].i; s++) {
        float sum = 0;
        for (long i = starts[s]; i < starts[s + 1]; i++)
            sum += x[i];
        sums[s] = sum;
    }
}

void rope(Push p, Floats pairs, float *restrict turned)
{
    long width = p[1].i;
    int head = p[2].i;
#pragma omp parallel for
    for (long token = 0; token < p[0].i; token++) {
        float cosines[WIDEST], sines[WIDEST];
        for (int i = 0; i < head; i++) {
            float angle = (float)token * powf(10000, -(float)i / (float)head);
            cosines[i] = cosf(angle);
            sines[i] = sinf(angle);
        }
        for (long start = token * width; start < (token + 1) * width; start += head) {
            for (long i = 0; i < head; i++) {
                long at = 2 * (start + i);
                turned[at] = pairs[at] * cosines[i] - pairs[at + 1] * sines[i];
                turned[at + 1] = pairs[at] * sines[i] + pairs[at + 1] * cosines[i];
            }
        }
    }
}

void crc(Push p, const uint8_t *restrict bytes, uint32_t *restrict sums)
{
    uint32_t table[256];
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int k = 0; k < 8; k++)
            table[i] = table[i] & 1 ? 0xEDB88320U ^ table[i] >> 1 : table[i] >> 1;
    }
    long size = 4L * p[1].i;
#pragma omp parallel for
    for (long packet = 0; packet < p[0].i; packet++) {
        uint32_t c = ~0U;
        for (long i = 0; i < size; i++)
            c = table[(c ^ bytes[packet * size + i]) & 255] ^ c >> 8;
        sums[packet] = ~c;
    }
}

typedef struct Mass {
    float position[4], velocity[4];
} Mass;

static inline void pull(const Mass *from, const Mass *to, float *force)
{
    float d[3];
    for (int k = 0; k < 3; k++)
        d[k] = to->position[k] - from->position[k];
    float share = 1 - 0.5F / sqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    for (int k = 0; k < 3; k++)
        force[k] += d[k] * share;
}

void cloth(Push p, const Mass *restrict before, Mass *restrict after)
{
    long side = p[0].i;
#pragma omp parallel for
    for (long y = 0; y < side; y++) {
        for (long x = 0; x < side; x++) {
            const Mass *mass = before + y * side + x;
            float force[3] = {0, -1, 0};
            if (x > 0)
                pull(mass, mass - 1, force);
            if (x < side - 1)
                pull(mass, mass + 1, force);
            if (y > 0)
                pull(mass, mass - side, force);
            if (y < side - 1)
                pull(mass, mass + side, force);
            Mass moved = {.position[3] = 1};
            for (int k = 0; k < 3; k++) {
                moved.velocity[k] = mass->velocity[k] + 0.01F * force[k];
                moved.position[k] = mass->position[k] + 0.01F * moved.velocity[k];
            }
            after[y * side + x] = moved;
        }
    }
}

void lattice(Push p, Floats before, float *restrict after)
{
    static const float ex[9] = {-1, 0, 1, -1, 0, 1, -1, 0, 1}, ey[9] = {-1, -1, -1, 0, 0, 0, 1, 1, 1},
                       weights[9] = {1, 4, 1, 4, 16, 4, 1, 4, 1};
    long side = p[0].i;
#pragma omp parallel for
    for (long y = 0; y < side; y++) {
        float f[9][WIDEST + 2];
        for (long k = 0; k < 9; k++) {
            const float *row = before + (k * side + (y - k / 3 + 1 + side) % side) * side;
            memcpy(f[k] + k % 3, row, sizeof(float) * (size_t)side);
            f[k][k % 3 ? 1 : side] = k % 3 == 2 ? row[side - 1] : row[0];
        }
#pragma omp simd
        for (long x = 0; x < side; x++) {
            float density = 0, u = 0, v = 0;
#pragma GCC unroll 9
            for (long k = 0; k < 9; k++) {
                density += f[k][x + 1];
                u += f[k][x + 1] * ex[k];
                v += f[k][x + 1] * ey[k];
            }
            u /= density;
            v /= density;
#pragma GCC unroll 9
            for (long k = 0; k < 9; k++) {
                float along = ex[k] * u + ey[k] * v;
                float calm = weights[k] / 36 * density *
                             (1 + 3 * along + 4.5F * along * along - 1.5F * (u * u + v * v));
                after[(k * side + y) * side + x] = f[k][x + 1] + 1.2F * (calm - f[k][x + 1]);
            }
        }
    }
}

void tone_map(Push p, Floats light, uint32_t *restrict picture)
{
    long n = (long)p[0].i * p[1].i;
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        uint32_t pixel = 255U << 24;
#pragma GCC unroll 3
        for (long k = 0; k < 3; k++) {
            float c = light[4 * i + k];
            c = fminf(fmaxf(c * (2.51F * c + 0.03F) / (c * (2.43F * c + 0.59F) + 0.14F), 0), 1);
            pixel |= (uint32_t)(int)(powf(c, 1 / 2.2F) * 255 + 0.5F) << 8 * k;
        }
        picture[i] = pixel;
    }
}

void block_scan(Push p, Uints x, uint32_t *restrict sums)
{
#pragma omp parallel for
    for (long start = 0; start < p[0].i; start += 1024) {
        uint32_t sum = 0;
        for (long i = start; i < start + 1024; i++)
            sums[i] = sum += x[i];
    }
}

void exposure(Push p, Floats light, uint32_t *restrict bins)
{
    long width = p[0].i;
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (long y = 0; y < p[1].i; y++) {
        int picks[WIDEST];
        for (long x = 0; x < width; x++) {
            const float *c = light + 4 * (y * width + x);
            float level = (log2f(0.2126F * c[0] + 0.7152F * c[1] + 0.0722F * c[2]) + 8) / 12;
            picks[x] = (int)(fminf(fmaxf(level, 0), 1) * 255);
        }
        for (long x = 0; x < width; x++)
            bins[picks[x]]++;
    }
}

void mix_audio(Push p, Floats gains, const int16_t *restrict samples, int16_t *restrict mixed)
{
    enum { BLOCK = 256 };
    long n = 2L * p[0].i;
#pragma omp parallel for
    for (long start = 0; start < n; start += BLOCK) {
        float sums[BLOCK] = {0};
        for (long t = 0; t < p[1].i; t++) {
            for (long i = 0; i < BLOCK; i += 2) {
                sums[i] += gains[2 * t] * (float)samples[t * n + start + i];
                sums[i + 1] += gains[2 * t + 1] * (float)samples[t * n + start + i + 1];
            }
        }
        for (long i = 0; i < BLOCK; i++)
            mixed[start + i] = (int16_t)fminf(fmaxf(sums[i], -32768), 32767);
    }
}

void embedding(Push p, Floats table, Uints picks, float *restrict means)
{
    long size = p[1].i, width = p[2].i;
#pragma omp parallel for
    for (long bag = 0; bag < p[0].i; bag++) {
        float *mean = means + bag * width;
        memset(mean, 0, sizeof(float) * (size_t)width);
        for (long k = 0; k < size; k++)
            for (long c = 0; c < width; c++)
                mean[c] += table[picks[bag * size + k] * width + c];
        for (long c = 0; c < width; c++)
            mean[c] /= (float)size;
    }
}

void haar(Push p, Floats x, float *restrict y)
{
#pragma omp parallel for
    for (long start = 0; start < p[0].i; start += 512) {
        float means[512];
        const float *from = x + start;
        for (long count = 256; count > 0; from = means + count, count /= 2) {
#pragma omp simd
            for (long i = 0; i < count; i++) {
                means[count + i] = (from[2 * i] + from[2 * i + 1]) * 0.5F;
                y[start + count + i] = (from[2 * i] - from[2 * i + 1]) * 0.5F;
            }
        }
        y[start] = *from;
    }
}

void hamming(Push p, const uint64_t *restrict queries, const uint64_t *restrict known,
             uint32_t *restrict nearest)
{
#pragma omp parallel for
    for (long i = 0; i < p[0].i; i++) {
        int least = 257;
        for (long k = 0; k < p[1].i; k++) {
            int differing = 0;
            for (long j = 0; j < 4; j++)
                differing += __builtin_popcountll(queries[4 * i + j] ^ known[4 * k + j]);
            if (differing < least) {
                least = differing;
                nearest[i] = (uint32_t)k;
            }
        }
    }
}

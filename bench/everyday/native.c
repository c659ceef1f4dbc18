#include <string.h>

#include "bench/native.h"

typedef const uint8_t *restrict Bytes;
typedef const int16_t *restrict Shorts;

static inline float heat_at(Floats up, Floats row, Floats down, int left, int x, int right)
{
    return 0.4f * row[x] + 0.1f * (row[left] + row[right] + up[x] + down[x]) +
           0.05f * (up[left] + up[right] + down[left] + down[right]);
}

void heat(Push push, Floats before, float *restrict after)
{
    int width = push[0].i, height = push[1].i, last = width - 1;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        Floats up = before + clamp(y - 1, height - 1) * width, row = before + y * width;
        Floats down = before + clamp(y + 1, height - 1) * width;
        float *restrict out = after + y * width;
        out[0] = heat_at(up, row, down, 0, 0, 1);
        for (int x = 1; x < last; x++)
            out[x] = heat_at(up, row, down, x - 1, x, x + 1);
        out[last] = heat_at(up, row, down, last - 1, last, last);
    }
}

void matmul_naive(Push push, Floats a, Floats b, float *restrict c)
{
    multiply_matrices(push[0].i, a, b, c);
}

void matmul_block(Push push, Floats a, Floats b, float *restrict c)
{
    multiply_matrices(push[0].i, a, b, c);
}

void matmul_vec4(Push push, Floats a, Floats b, float *restrict c)
{
    multiply_matrices(push[0].i, a, b, c);
}

void matvec(Push push, Floats matrix, Floats x, float *restrict y)
{
    long rows = push[0].i, columns = push[1].i;
#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
        float sum = 0;
        for (long j = 0; j < columns; j++)
            sum += matrix[row * columns + j] * x[j];
        y[row] = sum;
    }
}

typedef struct {
    _Float16 scale;
    uint8_t nibbles[16];
} Block;

void matvec_q4(Push push, const Block *restrict blocks, Floats x, float *restrict y)
{
    long rows = push[0].i, count = push[1].i / 32;
#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
        float sums[16] = {0}, sum = 0;
        for (long j = 0; j < count; j++) {
            const Block *block = &blocks[row * count + j];
            float scale = block->scale;
#pragma omp simd
            for (int k = 0; k < 16; k++)
                sums[k] += scale * (((block->nibbles[k] & 15) - 8) * x[j * 32 + k] +
                                    ((block->nibbles[k] >> 4) - 8) * x[j * 32 + k + 16]);
        }
        for (int k = 0; k < 16; k++)
            sum += sums[k];
        y[row] = sum;
    }
}

void dot_product(Push push, Floats x, Floats y, float *restrict sums)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long first = 0; first < n; first += 1024) {
        long end = first + 1024 < n ? first + 1024 : n;
        float sum = 0;
        for (long i = first; i < end; i++)
            sum += x[i] * y[i];
        sums[first / 1024] = sum;
    }
}

void layer_norm(Push push, Floats x, Floats gain, Floats bias, float *restrict y)
{
    long rows = push[0].i, columns = push[1].i;
#pragma omp parallel for
    for (long row = 0; row < rows * columns; row += columns) {
        float sum = 0, squares = 0;
        for (long j = 0; j < columns; j++)
            sum += x[row + j], squares += x[row + j] * x[row + j];
        float mean = sum / columns, scale = 1 / sqrtf(squares / columns - mean * mean + 1e-5f);
        for (long j = 0; j < columns; j++)
            y[row + j] = (x[row + j] - mean) * scale * gain[j] + bias[j];
    }
}

void convolution(Push push, Floats planes, Floats weights, float *restrict features)
{
    int size = push[0].i, channels = push[1].i;
#pragma omp parallel for
    for (int line = 0; line < channels * size; line++) {
        int feature = line / size, y = line % size;
        float *restrict out = features + line * size;
        for (int x = 0; x < size; x++)
            out[x] = 0;
        for (int c = 0; c < channels; c++)
            for (int ky = y == 0; ky < 3 - (y == size - 1); ky++) {
                Floats row = planes + (c * size + y + ky - 1) * size,
                       w = weights + (feature * channels + c) * 9 + ky * 3;
                out[0] += w[1] * row[0] + w[2] * row[1];
                for (int x = 1; x < size - 1; x++)
                    out[x] += w[0] * row[x - 1] + w[1] * row[x] + w[2] * row[x + 1];
                out[size - 1] += w[0] * row[size - 2] + w[1] * row[size - 1];
            }
        for (int x = 0; x < size; x++)
            out[x] = fmaxf(out[x], 0);
    }
}

static inline void sort_by_byte(Uints from, uint32_t *restrict to, int shift)
{
    uint32_t next[257] = {0};
    for (int i = 0; i < 512; i++)
        next[(from[i] >> shift & 255) + 1]++;
    for (int digit = 1; digit < 256; digit++)
        next[digit] += next[digit - 1];
    for (int i = 0; i < 512; i++)
        to[next[from[i] >> shift & 255]++] = from[i];
}

/* A radix sort, which is many times faster than qsort here. */
void bitonic(Push push, Uints keys, uint32_t *restrict sorted)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long first = 0; first < n; first += 512) {
        uint32_t spare[512];
        sort_by_byte(keys + first, spare, 0);
        sort_by_byte(spare, sorted + first, 8);
        sort_by_byte(sorted + first, spare, 16);
        sort_by_byte(spare, sorted + first, 24);
    }
}

void radix_scatter(Push push, Uints keys, Uints starts, uint32_t *restrict moved)
{
    long n = push[0].i, shift = push[1].i;
#pragma omp parallel for
    for (long first = 0; first < n; first += 1024) {
        uint32_t next[16];
        memcpy(next, starts + first / 1024 * 16, sizeof next);
        for (long i = first; i < first + 1024; i++)
            moved[next[keys[i] >> shift & 15]++] = keys[i];
    }
}

/* Without a branch on the comparison, which no predictor could guess. */
void search(Push push, Uints sorted, Uints queries, uint32_t *restrict places)
{
    int n = push[0].i, length = push[1].i;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        uint32_t low = 0;
        for (uint32_t left = length; left > 1; left -= left / 2)
            low += (sorted[low + left / 2 - 1] < queries[i]) * (left / 2);
        places[i] = low + (sorted[low] < queries[i]);
    }
}

void blend(Push push, Uints front, Uints back, uint32_t *restrict blended)
{
    int n = push[0].i;
    float opacity = push[1].f / 255;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float alpha = (int)(front[i] >> 24) * opacity;
        uint32_t pixel = 255U << 24;
        for (int shift = 0; shift < 24; shift += 8) {
            int over = front[i] >> shift & 255, under = back[i] >> shift & 255;
            pixel |= (int)(under + (over - under) * alpha + 0.5f) << shift;
        }
        blended[i] = pixel;
    }
}

void fir16(Push push, Shorts samples, Shorts taps, int16_t *restrict filtered)
{
    int n = push[0].i;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int k = 0; k < 16; k++)
            sum += samples[i + k] * taps[k];
        filtered[i] = (int16_t)(clamp((sum >> 12) + 32768, 65535) - 32768);
    }
}

typedef struct {
    float position[3], radius, velocity[3], age, spin[4];
} Body;

void bodies(Push push, const Body *restrict before, Body *restrict after)
{
    int n = push[0].i;
    float dt = push[1].f;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        Body body = before[i];
        float *v = body.velocity, *s = body.spin;
        v[1] -= 9.8f * dt;
        for (int k = 0; k < 3; k++) {
            body.position[k] += v[k] * dt;
            v[k] *= fabsf(body.position[k]) > 1 - 0.1f * body.radius ? -0.8f : 1;
        }
        float turned[4] = {s[0] + (v[1] * s[2] - v[2] * s[1]) * dt, s[1] + (v[2] * s[0] - v[0] * s[2]) * dt,
                           s[2] + (v[0] * s[1] - v[1] * s[0]) * dt, s[3]},
              squares = 0;
        for (int k = 0; k < 4; k++)
            squares += turned[k] * turned[k];
        for (int k = 0; k < 4; k++)
            s[k] = turned[k] / sqrtf(squares);
        body.age += dt;
        after[i] = body;
    }
}

void sobel(Push push, Bytes gray, uint8_t *restrict edges)
{
    long width = push[0].i, height = push[1].i;
    memset(edges, 0, width);
    memset(edges + (height - 1) * width, 0, width);
#pragma omp parallel for
    for (long y = 1; y < height - 1; y++) {
        Bytes up = gray + (y - 1) * width, row = gray + y * width, down = gray + (y + 1) * width;
        uint8_t *restrict out = edges + y * width;
        out[0] = out[width - 1] = 0;
        for (long x = 1; x < width - 1; x++) {
            int gx = up[x + 1] + 2 * row[x + 1] + down[x + 1] - up[x - 1] - 2 * row[x - 1] - down[x - 1];
            int gy = down[x - 1] + 2 * down[x] + down[x + 1] - up[x - 1] - 2 * up[x] - up[x + 1];
            out[x] = (uint8_t)fminf(sqrtf(gx * gx + gy * gy) * 0.25f, 255);
        }
    }
}

void resize(Push push, Floats source, float *restrict scaled)
{
    int from = push[0].i, to = push[1].i;
    float step = (float)from / to;
#pragma omp parallel for
    for (int y = 0; y < to; y++) {
        float v = (y + 0.5f) * step - 0.5f, ty = v - floorf(v);
        Floats up = source + clamp((int)floorf(v), from - 1) * from;
        Floats down = source + clamp((int)floorf(v) + 1, from - 1) * from;
        for (int x = 0; x < to; x++) {
            float u = (x + 0.5f) * step - 0.5f, tx = u - floorf(u);
            int left = clamp((int)floorf(u), from - 1), right = clamp((int)floorf(u) + 1, from - 1);
            float top = up[left] + (up[right] - up[left]) * tx,
                  bottom = down[left] + (down[right] - down[left]) * tx;
            scaled[y * to + x] = top + (bottom - top) * ty;
        }
    }
}

static inline uint32_t life_at(Uints up, Uints row, Uints down, int left, int x, int right)
{
    uint32_t around =
        up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
    return (around == 3) | ((around == 2) & row[x]);
}

void life(Push push, Uints cells, uint32_t *restrict next)
{
    int width = push[0].i, height = push[1].i, last = width - 1;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        Uints up = cells + (y + height - 1) % height * width, row = cells + y * width;
        Uints down = cells + (y + 1) % height * width;
        uint32_t *restrict out = next + y * width;
        out[0] = life_at(up, row, down, last, 0, 1);
        for (int x = 1; x < last; x++)
            out[x] = life_at(up, row, down, x - 1, x, x + 1);
        out[last] = life_at(up, row, down, last - 1, last, 0);
    }
}

/* Two passes over each part: its total, then its running sums. */
void look_back(Push push, Uints x, const void *tiles, uint32_t *restrict sums)
{
    (void)tiles;
    enum { PARTS = 64 };
    long n = push[0].i;
    uint32_t totals[PARTS];
#pragma omp parallel for
    for (long part = 0; part < PARTS; part++) {
        uint32_t total = 0;
        for (long i = n * part / PARTS, end = n * (part + 1) / PARTS; i < end; i++)
            total += x[i];
        totals[part] = total;
    }
#pragma omp parallel for
    for (long part = 0; part < PARTS; part++) {
        uint32_t sum = 0;
        for (long earlier = 0; earlier < part; earlier++)
            sum += totals[earlier];
        for (long i = n * part / PARTS, end = n * (part + 1) / PARTS; i < end; i++)
            sums[i] = sum += x[i];
    }
}

/* Stores every value and counts those that stay, since a branch would be guessed wrong half the time. */
void compact(Push push, Floats x, Uints starts, float *restrict kept)
{
    long n = push[0].i;
    float threshold = push[1].f;
#pragma omp parallel for
    for (long first = 0; first < n; first += 256) {
        float survivors[256];
        size_t count = 0;
        for (long i = first; i < first + 256; i++) {
            survivors[count] = x[i];
            count += x[i] > threshold;
        }
        memcpy(kept + starts[first / 256], survivors, count * sizeof(float));
    }
}

void fft_stage(Push push, Floats before, float *restrict after)
{
    long n = push[0].i, span = push[1].i;
    float cosines[span], sines[span];
    for (int k = 0; k < span; k++)
        cosines[k] = cosf(-3.14159265f * k / span);
    for (int k = 0; k < span; k++)
        sines[k] = sinf(-3.14159265f * k / span);
#pragma omp parallel for
    for (long first = 0; first < n / 2; first += span) {
        Floats a = before + 2 * first, b = a + n;
        float *restrict sum = after + 4 * first, *restrict difference = sum + 2 * span;
        for (long k = 0; k < span; k++) {
            float re = b[2 * k] * cosines[k] - b[2 * k + 1] * sines[k];
            float im = b[2 * k] * sines[k] + b[2 * k + 1] * cosines[k];
            sum[2 * k] = a[2 * k] + re, sum[2 * k + 1] = a[2 * k + 1] + im;
            difference[2 * k] = a[2 * k] - re, difference[2 * k + 1] = a[2 * k + 1] - im;
        }
    }
}

void kmeans(Push push, Floats points, Floats centres, uint32_t *restrict nearest)
{
    long n = push[0].i, count = push[1].i, dimensions = push[2].i;
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        float best = 1e30f;
        uint32_t choice = 0;
        for (long c = 0; c < count; c++) {
            float far = 0;
            for (long d = 0; d < dimensions; d++) {
                float gap = points[i * dimensions + d] - centres[c * dimensions + d];
                far += gap * gap;
            }
            choice = far < best ? c : choice;
            best = fminf(far, best);
        }
        nearest[i] = choice;
    }
}

static inline float uniform(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    uint32_t word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737U;
    return (int)((word >> 22 ^ word) >> 8) / 16777216.0f;
}

void monte_carlo(Push push, uint32_t *restrict hits)
{
    int n = push[0].i, samples = push[1].i;
    uint32_t inside = 0;
#pragma omp parallel for reduction(+ : inside)
    for (int id = 0; id < n; id++) {
        uint32_t state = id * 2654435761U;
        for (int i = 0; i < samples; i++) {
            float x = uniform(&state), y = uniform(&state);
            inside += x * x + y * y < 1;
        }
    }
    hits[0] += inside;
}

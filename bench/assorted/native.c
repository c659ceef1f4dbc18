#include "bench/native.h"

#include <string.h>

void levels(Push push, Push params, Floats x, float *restrict y)
{
    (void)push;
    int count = params[0].i;
    float low = params[1].f, high = params[2].f, gamma = params[3].f;
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        y[i] = powf(fminf(fmaxf((x[i] - low) / (high - low), 0.001f), 1), gamma);
}

void vertices(Push push, Floats model, Floats before, float *restrict after)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        Floats v = before + 6 * i;
        float normal[3], squares = 0;
        for (int k = 0; k < 3; k++) {
            after[6 * i + k] = model[k] * v[0] + model[4 + k] * v[1] + model[8 + k] * v[2] + model[12 + k];
            normal[k] = model[k] * v[3] + model[4 + k] * v[4] + model[8 + k] * v[5];
            squares += normal[k] * normal[k];
        }
        for (int k = 0; k < 3; k++)
            after[6 * i + 3 + k] = normal[k] / sqrtf(squares);
    }
}

void jacobi3d(Push push, Floats before, float *restrict after)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long z = 1; z < n - 1; z++)
        for (long y = 1; y < n - 1; y++)
            for (long i = n * (y + n * z) + 1, end = i + n - 2; i < end; i++)
                after[i] = (before[i - 1] + before[i + 1] + before[i - n] + before[i + n] +
                            before[i - n * n] + before[i + n * n]) /
                           6;
}

void row_blur(Push push, Floats source, float *restrict blurred)
{
    static const float weights[9] = {0.0162f, 0.054f,  0.1216f, 0.1946f, 0.227f,
                                     0.1946f, 0.1216f, 0.054f,  0.0162f};
    int width = push[0].i, height = push[1].i;
#pragma omp parallel for
    for (long y = 0; y < height; y++) {
        Floats row = source + 4 * y * width;
        float *restrict out = blurred + 4 * y * width;
        for (long i = 16; i < 4 * width - 16; i++) {
            float sum = 0;
            for (int k = 0; k < 9; k++)
                sum += weights[k] * row[i + 4 * (k - 4)];
            out[i] = sum;
        }
        for (int edge = 0; edge < 32; edge++) {
            int i = edge < 16 ? edge : 4 * width - 32 + edge;
            out[i] = 0;
            for (int k = 0; k < 9; k++)
                out[i] += weights[k] * row[4 * clamp(i / 4 + k - 4, width - 1) + i % 4];
        }
    }
}

void blelloch(Push push, Uints x, uint32_t *restrict sums)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long first = 0; first < n; first += 512) {
        uint32_t sum = 0;
        for (long i = first; i < first + 512; i++) {
            sums[i] = sum;
            sum += x[i];
        }
    }
}

/* Two passes, since compilers vectorize each of them but not the single loop. */
void argmax(Push push, Floats x, uint32_t *restrict places)
{
    int rows = push[0].i, columns = push[1].i;
#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
        float top = -1e30f;
        uint32_t place = 0;
        for (int j = 0; j < columns; j++)
            top = fmaxf(top, x[row * columns + j]);
        for (int j = 0; j < columns; j++)
            place |= x[row * columns + j] == top ? j : 0;
        places[row] = place;
    }
}

void rms_norm(Push push, const _Float16 *restrict x, Floats gain, _Float16 *restrict y)
{
    long rows = push[0].i, columns = push[1].i;
#pragma omp parallel for
    for (long row = 0; row < rows * columns; row += columns) {
        float squares = 0;
        for (long j = 0; j < columns; j++)
            squares += (float)x[row + j] * (float)x[row + j];
        float scale = 1 / sqrtf(squares / columns + 1e-6f);
        for (long j = 0; j < columns; j++)
            y[row + j] = (_Float16)(x[row + j] * scale * gain[j]);
    }
}

void row_cosine(Push push, Floats table, Floats query, float *restrict cosines)
{
    long rows = push[0].i, columns = push[1].i;
#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
        float product = 0, squares = 0;
        for (long j = 0; j < columns; j++) {
            product += table[row * columns + j] * query[j];
            squares += table[row * columns + j] * table[row * columns + j];
        }
        cosines[row] = product / sqrtf(squares);
    }
}

void matmul_int8(Push push, const int8_t *restrict a, const int8_t *restrict b, int32_t *restrict c)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long row = 0; row < n; row++)
        for (long column = 0; column < n; column++) {
            int32_t sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[row * n + k] * b[column * n + k];
            c[row * n + column] = sum;
        }
}

void grid_count(Push push, Floats positions, uint32_t *restrict counts)
{
    long n = push[0].i;
    int side = push[1].i;
#pragma omp parallel for reduction(+ : counts[ : side * side])
    for (long i = 0; i < n; i++)
        counts[clamp((int)(positions[2 * i + 1] * side), side - 1) * side +
               clamp((int)(positions[2 * i] * side), side - 1)]++;
}

/* The row of `via` cannot change, and is left alone so that the others may read it. */
void floyd(Push push, uint32_t *far)
{
    long n = push[0].i, via = push[1].i;
#pragma omp parallel for
    for (long from = 0; from < n; from++) {
        uint32_t first = far[from * n + via], *row = far + from * n;
        for (long to = 0; from != via && to < n; to++) {
            uint32_t detour = first + far[via * n + to];
            row[to] = detour < row[to] ? detour : row[to];
        }
    }
}

void dct(Push push, Floats image, Floats basis, float *restrict spectrum)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long top = 0; top < n; top += 8)
        for (long corner = top * n; corner < top * n + n; corner += 8) {
            float halfway[8][8] = {0}, whole[8][8] = {0};
            for (int y = 0; y < 8; y++)
                for (int k = 0; k < 8; k++)
#pragma omp simd
                    for (int x = 0; x < 8; x++)
                        halfway[y][x] += image[corner + y * n + k] * basis[k * 8 + x];
            for (int y = 0; y < 8; y++) {
                for (int k = 0; k < 8; k++)
#pragma omp simd
                    for (int x = 0; x < 8; x++)
                        whole[y][x] += halfway[k][x] * basis[k * 8 + y];
                for (int x = 0; x < 8; x++)
                    spectrum[corner + y * n + x] = whole[y][x];
            }
        }
}

static inline uint32_t turn(uint32_t v, int by)
{
    return v >> by | v << (32 - by);
}

void sha256(Push push, Uints blocks, Uints constants, uint32_t *restrict digests)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long id = 0; id < n; id++) {
        uint32_t w[64], a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
        for (int i = 0; i < 16; i++)
            w[i] = blocks[id * 16 + i];
        for (int i = 16; i < 64; i++)
            w[i] = w[i - 16] + (turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
                   (turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ w[i - 2] >> 10);
        for (int i = 0; i < 64; i++) {
            uint32_t first =
                h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
            uint32_t second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
        }
        digests[id] = a ^ e;
    }
}

void spheres(Push push, const float (*restrict list)[4], float *restrict shade)
{
    int size = push[0].i, count = push[1].i;
#pragma omp parallel for schedule(dynamic, 4)
    for (int py = 0; py < size; py++)
        for (int px = 0; px < size; px++) {
            float u = (float)px / size - 0.5f, v = (float)py / size - 0.5f,
                  unit = 1 / sqrtf(u * u + v * v + 1), nearest = 1e30f;
            int hit = -1;
            for (int i = 0; i < count; i++) {
                Floats s = list[i];
                float along = (s[0] * u + s[1] * v + s[2]) * unit;
                float inside = along * along - (s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) + s[3] * s[3];
                if (inside < 0)
                    continue;
                float t = along - sqrtf(inside);
                if (t > 0 && t < nearest)
                    nearest = t, hit = i;
            }
            shade[py * size + px] = hit < 0 ? 0 : fmaxf((list[hit][2] - unit * nearest) / list[hit][3], 0);
        }
}

void max_pool(Push push, Uints shape, Floats x, float *restrict pooled)
{
    (void)push;
    long height = shape[0], width = shape[1], channels = shape[2];
#pragma omp parallel for
    for (long row = 0; row < height; row++)
        for (long column = 0; column < width; column++) {
            Floats up = x + (4 * row * width + 2 * column) * channels, down = up + 2 * width * channels;
            for (long c = 0; c < channels; c++)
                pooled[(row * width + column) * channels + c] =
                    fmaxf(fmaxf(up[c], up[channels + c]), fmaxf(down[c], down[channels + c]));
        }
}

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

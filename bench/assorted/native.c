#include "bench/native.h"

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

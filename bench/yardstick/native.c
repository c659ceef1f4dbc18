#include "bench/native.h"

void saxpy(Push push, Floats x, Floats y, float *restrict z)
{
    int n = push[0].i;
    float a = push[1].f;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        z[i] = a * x[i] + y[i];
}

void particles(Push push, Floats position, Floats velocity, float *restrict moved)
{
    long n = push[0].i;
    float dt = push[1].f;
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        Floats p = position + 4 * i, v = velocity + 4 * i;
        float pull = -dt / sqrtf(p[0] * p[0] + p[1] * p[1] + p[2] * p[2] + 0.1f), q[3];
        for (int k = 0; k < 3; k++)
            q[k] = p[k] + (v[k] + p[k] * pull) * dt;
        if (q[1] < -0.5f)
            q[1] = -1 - q[1];
        for (int k = 0; k < 3; k++)
            moved[4 * i + k] = q[k];
        moved[4 * i + 3] = p[3];
    }
}

static inline float cdf(float d)
{
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float tail =
        0.39894228f * expf(-0.5f * d * d) * k *
        (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    return d > 0 ? 1 - tail : tail;
}

void blackscholes(Push push, Floats spot, Floats strike, Floats years, float *restrict price)
{
    int n = push[0].i;
    float rate = push[1].f, sigma = push[2].f;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float t = years[i], spread = sigma * sqrtf(t);
        float d = (logf(spot[i] / strike[i]) + (rate + 0.5f * sigma * sigma) * t) / spread;
        price[i] = spot[i] * cdf(d) - strike[i] * expf(-rate * t) * cdf(d - spread);
    }
}

void mandelbrot(Push push, uint32_t *restrict steps)
{
    int size = push[0].i, limit = push[1].i;
#pragma omp parallel for schedule(dynamic, 4)
    for (int py = 0; py < size; py++)
        for (int px = 0; px < size; px++) {
            float cx = px * (2.5f / size) - 2, cy = py * (2.5f / size) - 1.25f, x = 0, y = 0;
            int i = 0;
            for (; i < limit && x * x + y * y <= 4; i++) {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            steps[py * size + px] = i;
        }
}

static inline float scene(float x, float y, float z)
{
    float cx = x - floorf(x * 0.25f) * 4 - 2, cz = z - floorf(z * 0.25f) * 4 - 2;
    float rim = sqrtf(x * x + y * y) - 1.5f;
    return fminf(fminf(sqrtf(cx * cx + y * y + cz * cz) - 1, sqrtf(rim * rim + (z - 5) * (z - 5)) - 0.3f),
                 y + 1);
}

void raymarch(Push push, float *restrict shade)
{
    int size = push[0].i;
#pragma omp parallel for schedule(dynamic, 4)
    for (int py = 0; py < size; py++)
        for (int px = 0; px < size; px++) {
            float u = (float)px / size - 0.5f, v = 0.4f - (float)py / size;
            float unit = 1 / sqrtf(u * u + v * v + 1), t = 0, light = 0;
            for (int i = 0; i < 96 && t < 40; i++) {
                float x = u * unit * t, y = 1.5f + v * unit * t, z = unit * t, d = scene(x, y, z);
                if (d < 0.002f) {
                    light = fminf(fmaxf((scene(x + 0.03f, y + 0.04f, z) - d) * 20, 0), 1) / (1 + 0.05f * t);
                    break;
                }
                t += d;
            }
            shade[py * size + px] = light;
        }
}

void collatz(Push push, Uints start, uint32_t *restrict steps)
{
    int n = push[0].i;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        uint32_t count = 0;
        for (uint32_t v = start[i]; v > 1; count++)
            v = v % 2 ? 3 * v + 1 : v / 2;
        steps[i] = count;
    }
}

#define MIX(a, b, c, by) s[a] += s[b], s[c] ^= s[a], s[c] = s[c] << by | s[c] >> (32 - by)
#define QUARTER(a, b, c, d) MIX(a, b, d, 16), MIX(c, d, b, 12), MIX(a, b, d, 8), MIX(c, d, b, 7)

void chacha(Push push, Uints key, uint32_t *restrict digest)
{
    int n = push[0].i;
#pragma omp parallel for
    for (int id = 0; id < n; id++) {
        uint32_t s[16], folded = 0;
        for (int i = 0; i < 16; i++)
            s[i] = key[i];
        s[12] = id;
        for (int r = 0; r < 10; r++) {
            QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13), QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
            QUARTER(0, 5, 10, 15), QUARTER(1, 6, 11, 12), QUARTER(2, 7, 8, 13), QUARTER(3, 4, 9, 14);
        }
        for (int i = 0; i < 16; i++)
            folded ^= s[i];
        digest[id] = folded;
    }
}

void blur(Push push, Floats source, Floats weight, float *restrict blurred)
{
    int width = push[0].i, height = push[1].i;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        float *restrict out = blurred + y * width;
        for (int x = 0; x < width; x++)
            out[x] = 0;
        for (int dy = -2; dy <= 2; dy++) {
            Floats row = source + clamp(y + dy, height - 1) * width, w = weight + (dy + 2) * 5 + 2;
            for (int x = 2; x < width - 2; x++)
                out[x] += w[-2] * row[x - 2] + w[-1] * row[x - 1] + w[0] * row[x] + w[1] * row[x + 1] +
                          w[2] * row[x + 2];
            for (int edge = 0; edge < 4; edge++)
                for (int dx = -2, x = edge < 2 ? edge : width - 4 + edge; dx <= 2; dx++)
                    out[x] += w[dx] * row[clamp(x + dx, width - 1)];
        }
    }
}

void spmv(Push push, Uints row_start, Uints column, Floats value, Floats x, float *restrict y)
{
    int rows = push[0].i;
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (uint32_t j = row_start[row]; j < row_start[row + 1]; j++)
            sum += value[j] * x[column[j]];
        y[row] = sum;
    }
}

void nbody(Push push, Floats body, float *restrict acceleration)
{
    long n = push[0].i;
    float soa[4][n];
    for (long j = 0; j < 4 * n; j++)
        soa[j % 4][j / 4] = body[j];
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
        for (long j = 0; j < n; j++) {
            float dx = soa[0][j] - soa[0][i], dy = soa[1][j] - soa[1][i], dz = soa[2][j] - soa[2][i];
            float r = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = soa[3][j] * r * r * r;
            ax += dx * pull, ay += dy * pull, az += dz * pull;
        }
        acceleration[4 * i] = ax, acceleration[4 * i + 1] = ay, acceleration[4 * i + 2] = az;
    }
}

void matmul(Push push, Floats a, Floats b, float *restrict c)
{
    multiply_matrices(push[0].i, a, b, c);
}

void transpose(Push push, Floats source, float *restrict flipped)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long by = 0; by < n; by += 32)
        for (long bx = 0; bx < n; bx += 32)
            for (long x = bx; x < bx + 32; x++)
                for (long y = by; y < by + 32; y++)
                    flipped[x * n + y] = source[y * n + x];
}

void reduce(Push push, Floats x, float *restrict sums)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long group = 0; group < n / 512; group++) {
        float sum = 0;
        for (long i = 0; i < 512; i++)
            sum += x[group * 512 + i];
        sums[group] = sum;
    }
}

void scan(Push push, Uints x, uint32_t *restrict prefix)
{
    long n = push[0].i;
#pragma omp parallel for
    for (long base = 0; base < n; base += 256) {
        uint32_t sum = 0;
        for (long i = base; i < base + 256; i++)
            prefix[i] = sum += x[i];
    }
}

void histogram(Push push, Uints x, uint32_t *restrict bins)
{
    int n = push[0].i;
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (int i = 0; i < n; i++)
        bins[x[i] >> 24]++;
}

void softmax(Push push, Floats x, float *restrict y)
{
    long rows = push[0].i, columns = push[1].i;
#pragma omp parallel for
    for (long row = 0; row < rows * columns; row += columns) {
        float top = -1e30f, sum = 0;
        for (long j = 0; j < columns; j++)
            top = fmaxf(top, x[row + j]);
        for (long j = 0; j < columns; j++)
            sum += y[row + j] = expf(x[row + j] - top);
        for (long j = 0; j < columns; j++)
            y[row + j] /= sum;
    }
}

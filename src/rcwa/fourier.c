#include "rcwa/fourier.h"

#include <math.h>
#include <string.h>

Complex fourier_shift(double center, double order) { return cexp(-2 * M_PI * I * order * center); }

/* The Fourier coefficient of a band; its centre and width are in periods. */
static Complex band(double center, double width, double order) {
    if (order == 0) return width;
    return width == 1 ? 0 : sin(M_PI * order * width) / (M_PI * order) * fourier_shift(center, order);
}

static Complex patch_coefficient(const Patch *patch, double m, double n) {
    if (!patch->is_round)
        return band(patch->center[0], patch->size[0], m) * band(patch->center[1], patch->size[1], n);
    const double x = M_PI * hypot(m * patch->size[0], n * patch->size[1]);
    return patch_area(patch) * (x > 0 ? 2 * j1(x) / x : 1) * fourier_shift(patch->center[0], m) *
           fourier_shift(patch->center[1], n);
}

static Complex coefficient(const Pattern *pattern, bool is_reciprocal, double m, double n) {
    const Complex background = is_reciprocal ? 1 / pattern->background : pattern->background;
    Complex sum = m == 0 && n == 0 ? background : 0;
    for (size_t i = 0; i < pattern->patch_count; i++) {
        const Patch *patch = &pattern->patches[i];
        sum += ((is_reciprocal ? 1 / patch->permittivity : patch->permittivity) - background) *
               patch_coefficient(patch, m, n);
    }
    return sum;
}

void fourier_laurent(const Pattern *pattern, const Harmonics *harmonics, bool is_reciprocal, Complex *matrix,
                     Scratch scratch) {
    const size_t rows = harmonics_on(harmonics, 0), columns = harmonics_on(harmonics, 1),
                 stride = 2 * columns - 1;
    Complex *table = scratch_take(&scratch, (2 * rows - 1) * stride);
    for (size_t m = 0; m < 2 * rows - 1; m++)
        for (size_t n = 0; n < stride; n++)
            table[m * stride + n] = coefficient(pattern, is_reciprocal, (double)m - (double)(rows - 1),
                                                (double)n - (double)(columns - 1));
    fourier_convolution(harmonics, table, matrix);
}

void fourier_convolution(const Harmonics *harmonics, const Complex *table, Complex *matrix) {
    const size_t rows = harmonics_on(harmonics, 0), columns = harmonics_on(harmonics, 1),
                 stride = 2 * columns - 1;
    for (size_t from = 0; from < rows * columns; from++) {
        const Complex *first = table + (rows - 1 - from / columns) * stride + (columns - 1 - from % columns);
        for (size_t m = 0; m < rows; m++)
            memcpy(matrix + (from * rows + m) * columns, first + m * stride, columns * sizeof(Complex));
    }
}

/* The first edge of a patch beyond `start`, or else the cell's. */
static double next_edge(const Pattern *pattern, size_t axis, double start) {
    double next = 0.5;
    for (size_t i = 0; i < pattern->patch_count; i++)
        for (int32_t side = -1; side < 2; side += 2) {
            const Patch *patch = &pattern->patches[i];
            const double edge = remainder(patch->center[axis] + side * patch->size[axis] / 2, 1);
            if (edge > start && edge < next) next = edge;
        }
    return next;
}

/* The inverse rule on the line along `axis` that lies at `across` on the other. */
static bool inverse_rule(const Pattern *pattern, size_t axis, double across, size_t n, Complex *matrix,
                         Scratch scratch) {
    Complex *table = scratch_take(&scratch, 2 * n - 1);
    for (size_t m = 0; m < 2 * n - 1; m++) table[m] = m == n - 1 ? 1 / pattern->background : 0;
    for (size_t i = 0; i < pattern->patch_count; i++) {
        const Patch *patch = &pattern->patches[i];
        if (2 * fabs(remainder(across - patch->center[1 - axis], 1)) > patch->size[1 - axis]) continue;
        for (size_t m = 0; m < 2 * n - 1; m++)
            table[m] += (1 / patch->permittivity - 1 / pattern->background) *
                        band(patch->center[axis], patch->size[axis], (double)m - (double)(n - 1));
    }
    for (size_t j = 0; j < n; j++) memcpy(matrix + j * n, table + (n - 1 - j), n * sizeof(Complex));
    return matrix_invert(n, matrix, scratch);
}

static void add_strip(const Harmonics *harmonics, size_t axis, const Complex *along, double start, double end,
                      Complex *matrix) {
    const size_t count = harmonic_count(harmonics), n = harmonics_on(harmonics, axis), lines = count / n,
                 strides[] = {harmonics_on(harmonics, 1), 1};
    for (size_t from = 0; from < lines; from++)
        for (size_t to = 0; to < lines; to++) {
            const Complex share = band((start + end) / 2, end - start, (double)to - (double)from);
            Complex *block = matrix + (from * count + to) * strides[1 - axis];
            for (size_t j = 0; j < n; j++)
                for (size_t i = 0; i < n; i++)
                    block[(j * count + i) * strides[axis]] += share * along[j * n + i];
        }
}

bool fourier_li(const Pattern *pattern, const Harmonics *harmonics, size_t axis, Complex *matrix,
                Scratch scratch) {
    const size_t count = harmonic_count(harmonics), n = harmonics_on(harmonics, axis);
    Complex *along = scratch_take(&scratch, n * n);
    memset(matrix, 0, count * count * sizeof(Complex));
    double start = -0.5;
    while (start < 0.5) {
        const double end = next_edge(pattern, 1 - axis, start);
        if (!inverse_rule(pattern, axis, (start + end) / 2, n, along, scratch)) return false;
        add_strip(harmonics, axis, along, start, end, matrix);
        start = end;
    }
    return true;
}

/* In the polygon round a disk, N is radial. In that round a rectangle, it is the normal of the side that a
 * ray from the centre crosses. So N is constant on every ray, along which its Fourier integral has a closed
 * form. What is left is an integral round the polygon, which Gauss's rule gives to rounding. */
#include "rcwa/normals.h"

#include "rcwa/fourier.h"
#include "rcwa/polygon.h"

#include <math.h>
#include <string.h>

enum { XX, YY, XY, COMPONENTS };

/* Half of the 12-point Gauss-Legendre rule on [-1, 1]. It integrates MOST_PHASE radians of a wave to 1e-13.
 */
enum { GAUSS_PAIRS = 6, MOST_PHASE = 10 };
static const double GAUSS_NODES[] = {0.1252334085114689, 0.3678314989981802, 0.5873179542866175,
                                     0.7699026741943047, 0.9041172563704749, 0.9815606342467192},
                    GAUSS_WEIGHTS[] = {0.2491470458134028, 0.2334925365383548, 0.2031674267230659,
                                       0.1600783285433462, 0.1069393259953184, 0.0471753363865118};

/* The Fourier coefficients of N N^T in one patch's polygon, about the patch's centre. */
typedef struct {
    const Harmonics *harmonics;
    const Patch *patch;
    int64_t rows, columns;       /* the highest coefficients */
    Complex *tables[COMPONENTS]; /* in C order, from row 0: the others follow as N is real */
    Complex *along_y;            /* room for a row */
} Transform;

static void projector_at(const Transform *transform, Vertex point, double projector[COMPONENTS]) {
    const Patch *patch = transform->patch;
    if (!patch->is_round) {
        const Vertex half = patch_half_size(transform->harmonics, patch);
        const bool is_along_x =
            patch->size[1] == 1 || (patch->size[0] < 1 && fabs(point.x) * half.y > fabs(point.y) * half.x);
        point = (Vertex){is_along_x, !is_along_x};
    }
    const double squared = point.x * point.x + point.y * point.y;
    projector[XX] = point.x * point.x / squared;
    projector[YY] = point.y * point.y / squared;
    projector[XY] = point.x * point.y / squared;
}

/* The integral of s exp(-i phase s) over s from 0 to 1; `wave` is exp(-i phase). */
static Complex along_ray(double phase, Complex wave) {
    const double squared = phase * phase;
    if (squared > 1e-3) return (wave * (1 + I * phase) - 1) * (1 / squared);
    return 0.5 - squared * (1.0 / 8 - squared / 144) -
           I * phase * (1.0 / 3 - squared * (1.0 / 30 - squared / 840));
}

/* Adds the ray from the centre to `end`, which stands for a triangle of area `weight` / 2. */
static void add_ray(const Transform *transform, Vertex end, double weight) {
    const double *step = transform->harmonics->step, x = 2 * M_PI * step[0] * end.x,
                 y = 2 * M_PI * step[1] * end.y;
    double projector[COMPONENTS];
    projector_at(transform, end, projector);
    for (size_t i = 0; i < COMPONENTS; i++) projector[i] *= weight * step[0] * step[1];
    const int64_t columns = transform->columns;
    for (int64_t n = 0; n <= columns; n++) {
        transform->along_y[columns + n] = cexp(-I * (double)n * y);
        transform->along_y[columns - n] = conj(transform->along_y[columns + n]);
    }
    size_t at = 0;
    for (int64_t m = 0; m <= transform->rows; m++) {
        const Complex along_x = cexp(-I * (double)m * x);
        for (int64_t n = -columns; n <= columns; n++, at++) {
            const Complex integral =
                along_ray((double)m * x + (double)n * y, along_x * transform->along_y[columns + n]);
            for (size_t i = 0; i < COMPONENTS; i++) transform->tables[i][at] += projector[i] * integral;
        }
    }
}

static double cross(Vertex a, Vertex b) { return a.x * b.y - a.y * b.x; }

/* The triangle between the centre and an edge, halved until neither the waves nor N turn much along the edge.
 */
/* NOLINTNEXTLINE(misc-no-recursion): the edge is halved at most about 50 times */
static void add_triangle(const Transform *transform, Vertex a, Vertex b) {
    const double *step = transform->harmonics->step;
    const Vertex middle = {(a.x + b.x) / 2, (a.y + b.y) / 2}, half = {(b.x - a.x) / 2, (b.y - a.y) / 2};
    const double weight = cross(middle, half), phase = 4 * M_PI *
                                                       ((double)transform->rows * step[0] * fabs(half.x) +
                                                        (double)transform->columns * step[1] * fabs(half.y));
    if (!(weight * step[0] * step[1] > 1e-16)) return;
    if (phase > MOST_PHASE || 2 * hypot(half.x, half.y) > hypot(middle.x, middle.y)) {
        add_triangle(transform, a, middle);
        add_triangle(transform, middle, b);
        return;
    }
    for (size_t i = 0; i < GAUSS_PAIRS; i++)
        for (int32_t side = -1; side < 2; side += 2) {
            const double along = side * GAUSS_NODES[i];
            add_ray(transform, (Vertex){middle.x + along * half.x, middle.y + along * half.y},
                    weight * GAUSS_WEIGHTS[i]);
        }
}

/* Round a rectangle N jumps on the diagonals, so the edge is split where it crosses them. */
static void add_edge(const Transform *transform, Vertex a, Vertex b) {
    const Vertex corner = patch_half_size(transform->harmonics, transform->patch);
    double shares[] = {1, 1};
    for (size_t i = 0; i < 2 && !transform->patch->is_round; i++) {
        const Vertex diagonal = {corner.x, i ? corner.y : -corner.y};
        const double here = cross(a, diagonal), next = cross(b, diagonal);
        if (here * next < 0) shares[i] = here / (here - next);
    }
    const double ends[] = {fmin(shares[0], shares[1]), fmax(shares[0], shares[1]), 1};
    Vertex start = a;
    for (size_t i = 0; i < 3; i++) {
        const Vertex end = {a.x + ends[i] * (b.x - a.x), a.y + ends[i] * (b.y - a.y)};
        add_triangle(transform, start, end);
        start = end;
    }
}

/* Moves the patch's coefficients to its place, and adds them to whole tables. */
static void add_shifted(const Transform *transform, bool is_real, Complex *const tables[COMPONENTS]) {
    const int64_t columns = transform->columns, stride = 2 * columns + 1,
                  origin = transform->rows * stride + columns;
    for (int64_t at = 0; at <= origin; at++) {
        const int64_t m = (at + columns) / stride, n = at - m * stride;
        const Complex shift = fourier_shift(transform->patch->center[0], (double)m) *
                              fourier_shift(transform->patch->center[1], (double)n);
        for (size_t i = 0; i < COMPONENTS; i++) {
            const Complex value = shift * transform->tables[i][columns + at];
            tables[i][origin + at] += is_real ? creal(value) : value;
            tables[i][origin - at] = conj(tables[i][origin + at]);
        }
    }
}

static bool fill_tables(const Harmonics *harmonics, const Pattern *pattern, Complex *const tables[COMPONENTS],
                        Scratch scratch) {
    Transform transform = {.harmonics = harmonics,
                           .rows = 2 * (int64_t)harmonics->highest[0],
                           .columns = 2 * (int64_t)harmonics->highest[1],
                           .along_y = scratch_take(&scratch, 2 * harmonics_on(harmonics, 1))};
    const size_t size = 2 * harmonic_count(harmonics), room = polygon_room(pattern->patch_count);
    for (size_t i = 0; i < COMPONENTS; i++) transform.tables[i] = scratch_take(&scratch, size);
    Vertex *vertices = calloc(2 * room, sizeof *vertices);
    if (!vertices) return false;
    for (size_t i = 0; i < pattern->patch_count; i++) {
        transform.patch = &pattern->patches[i];
        for (size_t j = 0; j < COMPONENTS; j++) memset(transform.tables[j], 0, size * sizeof(Complex));
        Polygon polygon = {vertices, vertices + room, 0};
        polygon_around(harmonics, pattern, transform.patch, &polygon);
        for (size_t j = 0; j < polygon.count; j++)
            add_edge(&transform, polygon.vertices[j], polygon.vertices[(j + 1) % polygon.count]);
        add_shifted(&transform, pattern->is_real, tables);
    }
    free(vertices);
    return true;
}

bool normals_projector(const Basis *basis, const Pattern *pattern, Complex *projector, Scratch scratch) {
    const Harmonics *harmonics = basis->harmonics;
    const size_t n = basis->count, count = harmonic_count(harmonics);
    Complex *tables[COMPONENTS], *on_harmonics = scratch_take(&scratch, count * count);
    for (size_t i = 0; i < COMPONENTS; i++)
        tables[i] = memset(scratch_take(&scratch, 4 * count), 0, 4 * count * sizeof(Complex));
    if (!fill_tables(harmonics, pattern, tables, scratch)) return false;
    memset(projector, 0, n * n * sizeof *projector);
    for (size_t axis = 0; axis < 2; axis++) {
        fourier_convolution(harmonics, tables[axis], on_harmonics);
        basis_project(basis, n, axis, axis, on_harmonics, projector);
    }
    fourier_convolution(harmonics, tables[XY], on_harmonics);
    for (size_t axis = 0; axis < 2; axis++) basis_project(basis, n, axis, 1 - axis, on_harmonics, projector);
    return true;
}

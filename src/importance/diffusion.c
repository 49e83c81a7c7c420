/* Conjugate gradients, preconditioned by a modified incomplete Cholesky factorisation (Gustafsson, 1978). */
#include "importance/diffusion.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ARRAYS = 13, MOST_ITERATIONS = 300 };
static const double TOLERANCE = 1e-3;
/* The share of the factorisation's dropped terms that goes to its diagonal. */
static const double RELAXATION = 0.9;
/* A source of this relative size in every cell keeps the arithmetic clear of the slow subnormal numbers. */
static const double BACKGROUND = 1e-40;

bool diffusion_create(Diffusion *diffusion, const size_t cells[3]) {
    const size_t plane = cells[1] * cells[2], count = cells[0] * plane;
    *diffusion = (Diffusion){{cells[0], cells[1], cells[2]}, {plane, cells[2], 1}, count, .storage = NULL};
    /* Zeros between the arrays stand in for the neighbours that outer cells lack. */
    double *next = diffusion->storage = calloc(ARRAYS * (count + plane) + plane, sizeof(double));
    if (!next) return false;
    double **const arrays[ARRAYS] = {
        &diffusion->conductances[0], &diffusion->conductances[1], &diffusion->conductances[2],
        &diffusion->wraps[0],        &diffusion->wraps[1],        &diffusion->wraps[2],
        &diffusion->sinks,           &diffusion->diagonal,        &diffusion->inverse_pivots,
        &diffusion->residual,        &diffusion->correction,      &diffusion->direction,
        &diffusion->product};
    for (size_t i = 0; i < ARRAYS; i++) *arrays[i] = next + plane + i * (count + plane);
    return true;
}

void diffusion_free(Diffusion *diffusion) {
    free(diffusion->storage);
    *diffusion = (Diffusion){0};
}

/* Adds the flow through periodic walls to `product`. Without a field, adds the conductances. */
static void add_wraps(const Diffusion *diffusion, const double *field, double *product) {
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t stride = diffusion->strides[axis], across = (diffusion->cells[axis] - 1) * stride;
        for (size_t start = 0; start < diffusion->count; start += across + stride)
            for (size_t first = start; first < start + stride; first++) {
                const size_t last = first + across;
                const double conductance = diffusion->wraps[axis][last];
                product[first] += field ? -conductance * field[last] : conductance;
                product[last] += field ? -conductance * field[first] : conductance;
            }
    }
}

void diffusion_prepare(Diffusion *diffusion, const double *more_sinks) {
    double *const *links = diffusion->conductances;
    for (size_t i = 0; i < diffusion->count; i++) {
        diffusion->diagonal[i] = diffusion->sinks[i] + (more_sinks ? more_sinks[i] : 0);
        for (size_t axis = 0; axis < 3; axis++)
            diffusion->diagonal[i] += links[axis][i] + (links[axis] - diffusion->strides[axis])[i];
    }
    add_wraps(diffusion, NULL, diffusion->diagonal);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)diffusion->count; i++) {
        double pivot = diffusion->diagonal[i];
        for (size_t axis = 0; axis < 3; axis++) {
            const ptrdiff_t before = i - (ptrdiff_t)diffusion->strides[axis];
            const double link = links[axis][before];
            const double dropped = links[(axis + 1) % 3][before] + links[(axis + 2) % 3][before];
            pivot -= link * (link + RELAXATION * dropped) * diffusion->inverse_pivots[before];
        }
        diffusion->inverse_pivots[i] = 1 / fmax(pivot, 1e-6 * diffusion->diagonal[i]);
    }
}

/* Sets the correction from the residual, and returns their dot product. */
static double precondition(const Diffusion *diffusion) {
    const ptrdiff_t count = (ptrdiff_t)diffusion->count, x = (ptrdiff_t)diffusion->strides[0],
                    y = (ptrdiff_t)diffusion->strides[1];
    const double *along_x = diffusion->conductances[0], *along_y = diffusion->conductances[1],
                 *along_z = diffusion->conductances[2], *inverse = diffusion->inverse_pivots;
    double *z = diffusion->correction, last = 0, sum = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        const double known = diffusion->residual[i] + along_x[i - x] * z[i - x] + along_y[i - y] * z[i - y];
        z[i] = last = inverse[i] * known + inverse[i] * along_z[i - 1] * last;
    }
    for (ptrdiff_t i = count; i-- > 0;) {
        const double known = z[i] + inverse[i] * (along_x[i] * z[i + x] + along_y[i] * z[i + y]);
        z[i] = last = known + inverse[i] * along_z[i] * last;
        sum += last * diffusion->residual[i];
    }
    return sum;
}

/* Applies the equation's left side to the direction, and returns the dot product of the two. */
static double multiply(const Diffusion *diffusion) {
    const ptrdiff_t x = (ptrdiff_t)diffusion->strides[0], y = (ptrdiff_t)diffusion->strides[1];
    const double *along_x = diffusion->conductances[0], *along_y = diffusion->conductances[1],
                 *along_z = diffusion->conductances[2], *p = diffusion->direction;
    double *product = diffusion->product, sum = 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)diffusion->count; i++)
        product[i] = diffusion->diagonal[i] * p[i] - (along_x[i] * p[i + x] + along_x[i - x] * p[i - x]) -
                     (along_y[i] * p[i + y] + along_y[i - y] * p[i - y]) -
                     (along_z[i] * p[i + 1] + along_z[i - 1] * p[i - 1]);
    add_wraps(diffusion, p, product);
    for (size_t i = 0; i < diffusion->count; i++) sum += product[i] * p[i];
    return sum;
}

double field_peak(const double *values, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++) most = values[i] > most ? values[i] : most;
    return most;
}

/* A test on the residual's norm would see only the brightest cells. */
static bool has_converged(const Diffusion *diffusion, const double *field) {
    const double least = DIFFUSION_RANGE * field_peak(field, diffusion->count);
    for (size_t i = 0; i < diffusion->count; i++)
        if (fabs(diffusion->correction[i]) > TOLERANCE * (fabs(field[i]) + least)) return false;
    return true;
}

void diffusion_solve(Diffusion *diffusion, const double *sources, double *field) {
    const size_t count = diffusion->count;
    const double scale = field_peak(sources, count);
    for (size_t i = 0; scale > 0 && i < count; i++) diffusion->residual[i] = sources[i] / scale + BACKGROUND;
    memset(field, 0, count * sizeof *field);
    if (scale == 0) return;
    double before = INFINITY;
    for (uint32_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        const double now = precondition(diffusion), keep = now / before;
        if (!(now > 0) || (iteration % 2 && has_converged(diffusion, field))) break;
        for (size_t i = 0; i < count; i++)
            diffusion->direction[i] = diffusion->correction[i] + keep * diffusion->direction[i];
        const double curvature = multiply(diffusion), step = now / curvature;
        if (!(curvature > 0)) break;
        for (size_t i = 0; i < count; i++) {
            field[i] += step * diffusion->direction[i];
            diffusion->residual[i] -= step * diffusion->product[i];
        }
        before = now;
    }
    for (size_t i = 0; i < count; i++) field[i] = field[i] > 0 ? field[i] * scale : 0;
}

#include "diffusion/diffusion.h"

typedef double Real;
typedef Diffusion System;
enum { ARRAYS = 13, MOST_ITERATIONS = 300 };
static const double TOLERANCE = 1e-3;
static const double RELAXATION = 0.9;
/* A source of this relative size in every cell keeps the arithmetic clear of the slow subnormal numbers. */
static const double BACKGROUND = 1e-40;

#include "diffusion/conjugate_gradients.h"

bool diffusion_create(Diffusion *diffusion, const size_t cells[3]) {
    const size_t plane = cells[1] * cells[2], count = cells[0] * plane;
    *diffusion = (Diffusion){{cells[0], cells[1], cells[2]}, {plane, cells[2], 1}, count, .storage = NULL};
    double **const arrays[ARRAYS] = {
        &diffusion->conductances[0], &diffusion->conductances[1], &diffusion->conductances[2],
        &diffusion->wraps[0],        &diffusion->wraps[1],        &diffusion->wraps[2],
        &diffusion->sinks,           &diffusion->diagonal,        &diffusion->inverse_pivots,
        &diffusion->residual,        &diffusion->correction,      &diffusion->direction,
        &diffusion->product};
    return allocate_arrays(diffusion, arrays);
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
    for (size_t i = 0; i < diffusion->count; i++)
        diffusion->diagonal[i] = diffusion->sinks[i] + (more_sinks ? more_sinks[i] : 0);
    add_conductances(diffusion);
    add_wraps(diffusion, NULL, diffusion->diagonal);
    factorise(diffusion);
}

static double multiply(const Diffusion *system) {
    const ptrdiff_t x = (ptrdiff_t)system->strides[0], y = (ptrdiff_t)system->strides[1];
    const double *along_x = system->conductances[0], *along_y = system->conductances[1],
                 *along_z = system->conductances[2], *p = system->direction;
    double *product = system->product, sum = 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)system->count; i++)
        product[i] = system->diagonal[i] * p[i] - (along_x[i] * p[i + x] + along_x[i - x] * p[i - x]) -
                     (along_y[i] * p[i + y] + along_y[i - y] * p[i - y]) -
                     (along_z[i] * p[i + 1] + along_z[i - 1] * p[i - 1]);
    add_wraps(system, p, product);
    for (size_t i = 0; i < system->count; i++) sum += product[i] * p[i];
    return sum;
}

double field_peak(const double *values, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++) most = values[i] > most ? values[i] : most;
    return most;
}

/* A test on the residual's norm would see only the brightest cells. */
static bool has_converged(const Diffusion *system, const double *field) {
    const double least = DIFFUSION_RANGE * field_peak(field, system->count);
    for (size_t i = 0; i < system->count; i++)
        if (fabs(system->correction[i]) > TOLERANCE * (fabs(field[i]) + least)) return false;
    return true;
}

void diffusion_solve(Diffusion *diffusion, const double *sources, double *field) {
    const size_t count = diffusion->count;
    const double scale = field_peak(sources, count);
    if (scale > 0) solve_scaled(diffusion, sources, scale, field);
    for (size_t i = 0; i < count; i++) field[i] = scale > 0 && field[i] > 0 ? field[i] : 0;
}

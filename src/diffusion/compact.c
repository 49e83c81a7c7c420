#include "diffusion/compact.h"

#include <stdlib.h>

typedef float Real;
typedef CompactDiffusion System;
enum { ARRAYS = 8, MOST_ITERATIONS = 5000 };
static const double RELAXATION = 0.9999;
/* A source of this relative size in every cell keeps the arithmetic clear of the slow subnormal numbers. */
static const double BACKGROUND = 1e-18;

#include "diffusion/conjugate_gradients.h"

bool compact_create(CompactDiffusion *system, const size_t cells[3]) {
    const size_t plane = cells[1] * cells[2];
    *system = (System){{cells[0], cells[1], cells[2]}, {plane, cells[2], 1}, .count = cells[0] * plane};
    float **const arrays[ARRAYS] = {
        &system->conductances[0], &system->conductances[1], &system->conductances[2], &system->sinks,
        &system->inverse_pivots,  &system->residual,        &system->correction,      &system->direction};
    if (!allocate_arrays(system, arrays)) return false;
    system->diagonal = system->inverse_pivots;
    system->product = system->correction;
    return true;
}

void compact_free(CompactDiffusion *system) {
    free(system->storage);
    free(system->wraps);
    *system = (System){0};
}

void compact_prepare(CompactDiffusion *system, const float *more_sinks, double factor) {
    system->more_sinks = more_sinks ? more_sinks : system->sinks;
    system->more_factor = more_sinks ? (float)factor : 0;
    for (size_t i = 0; i < system->count; i++)
        system->diagonal[i] = system->sinks[i] + system->more_factor * system->more_sinks[i];
    add_conductances(system);
    for (const Wrap *wrap = system->wraps; wrap < system->wraps + system->wrap_count; wrap++)
        for (size_t end = 0; end < 2; end++) system->diagonal[wrap->cells[end]] += wrap->conductance;
    factorise(system);
}

static double multiply(const System *system) {
    const ptrdiff_t count = (ptrdiff_t)system->count, x = (ptrdiff_t)system->strides[0],
                    y = (ptrdiff_t)system->strides[1];
    const float *along_x = system->conductances[0], *along_y = system->conductances[1],
                *along_z = system->conductances[2], *p = system->direction;
    const float *sinks = system->sinks, *more = system->more_sinks, factor = system->more_factor;
    float *product = system->product;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (ptrdiff_t i = 0; i < count; i++) {
        product[i] = (sinks[i] + factor * more[i]) * p[i] +
                     (along_x[i] * (p[i] - p[i + x]) + along_x[i - x] * (p[i] - p[i - x])) +
                     (along_y[i] * (p[i] - p[i + y]) + along_y[i - y] * (p[i] - p[i - y])) +
                     (along_z[i] * (p[i] - p[i + 1]) + along_z[i - 1] * (p[i] - p[i - 1]));
        sum += (double)product[i] * (double)p[i];
    }
    for (const Wrap *wrap = system->wraps; wrap < system->wraps + system->wrap_count; wrap++) {
        const float step = p[wrap->cells[0]] - p[wrap->cells[1]], flow = wrap->conductance * step;
        product[wrap->cells[0]] += flow;
        product[wrap->cells[1]] -= flow;
        sum += (double)flow * (double)step;
    }
    return sum;
}

static double residual_sum(const System *system) {
    const float *residual = system->residual;
    const size_t count = system->count;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) sum += (double)fabsf(residual[i]);
    return sum;
}

static bool has_converged(const System *system, const float *field) {
    (void)field;
    return residual_sum(system) <= system->residual_wanted;
}

bool compact_solve(CompactDiffusion *system, float *field, double tolerance) {
    double scale = 0;
    for (size_t i = 0; i < system->count; i++) scale += (double)fabsf(field[i]);
    if (scale == 0) return true;
    system->residual_wanted = tolerance;
    solve_scaled(system, field, scale, field);
    return has_converged(system, field);
}

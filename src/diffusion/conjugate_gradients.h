/* Conjugate gradients, preconditioned by a modified incomplete Cholesky factorisation (Gustafsson, 1978).
 *
 * The file that includes this defines the types Real and System, and ARRAYS, MOST_ITERATIONS, BACKGROUND and
 * RELAXATION: the share of the factorisation's dropped terms that goes to its diagonal. */
#ifndef TURBID_DIFFUSION_CONJUGATE_GRADIENTS_H
#define TURBID_DIFFUSION_CONJUGATE_GRADIENTS_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Applies the equation's left side to the direction, and returns the dot product of the two. */
static double multiply(const System *system);
static bool has_converged(const System *system, const Real *field);

/* Zeros between the arrays stand in for the neighbours that outer cells lack. */
static bool allocate_arrays(System *system, Real **const arrays[ARRAYS]) {
    const size_t plane = system->strides[0], each = system->count + plane;
    system->storage = calloc(ARRAYS * each + plane, sizeof(Real));
    for (size_t i = 0; system->storage && i < ARRAYS; i++) *arrays[i] = system->storage + plane + i * each;
    return system->storage != NULL;
}

/* To the diagonal. */
static void add_conductances(const System *system) {
    Real *const *links = system->conductances;
    for (size_t i = 0; i < system->count; i++)
        for (size_t axis = 0; axis < 3; axis++)
            system->diagonal[i] += links[axis][i] + (links[axis] - system->strides[axis])[i];
}

static void factorise(const System *system) {
    Real *const *links = system->conductances;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)system->count; i++) {
        double pivot = (double)system->diagonal[i];
        for (size_t axis = 0; axis < 3; axis++) {
            const ptrdiff_t before = i - (ptrdiff_t)system->strides[axis];
            const double link = (double)links[axis][before];
            const double dropped = (double)(links[(axis + 1) % 3][before] + links[(axis + 2) % 3][before]);
            pivot -= link * (link + RELAXATION * dropped) * (double)system->inverse_pivots[before];
        }
        system->inverse_pivots[i] = (Real)(1 / fmax(pivot, 1e-6 * (double)system->diagonal[i]));
    }
}

/* Sets the correction from the residual, and returns their dot product. */
static double precondition(const System *system) {
    const ptrdiff_t count = (ptrdiff_t)system->count, x = (ptrdiff_t)system->strides[0],
                    y = (ptrdiff_t)system->strides[1];
    const Real *along_x = system->conductances[0], *along_y = system->conductances[1],
               *along_z = system->conductances[2], *inverse = system->inverse_pivots;
    Real *z = system->correction, last = 0;
    double sum = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        const Real known = system->residual[i] + along_x[i - x] * z[i - x] + along_y[i - y] * z[i - y];
        z[i] = last = inverse[i] * known + inverse[i] * along_z[i - 1] * last;
    }
    for (ptrdiff_t i = count; i-- > 0;) {
        const Real known = z[i] + inverse[i] * (along_x[i] * z[i + x] + along_y[i] * z[i + y]);
        z[i] = last = known + inverse[i] * along_z[i] * last;
        sum += (double)last * (double)system->residual[i];
    }
    return sum;
}

static void iterate(const System *system, Real *field) {
    const size_t count = system->count;
    double before = INFINITY;
    for (uint32_t iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        const double now = precondition(system);
        if (!(now > 0) || (iteration % 2 && has_converged(system, field))) break;
        const Real keep = (Real)(now / before);
        for (size_t i = 0; i < count; i++)
            system->direction[i] = system->correction[i] + keep * system->direction[i];
        const double curvature = multiply(system);
        if (!(curvature > 0)) break;
        const Real step = (Real)(now / curvature);
        for (size_t i = 0; i < count; i++) {
            field[i] += step * system->direction[i];
            system->residual[i] -= step * system->product[i];
        }
        before = now;
    }
}

/* `scale` is a positive measure of the sources, which may be the same array as `field`. */
static void solve_scaled(const System *system, const Real *sources, double scale, Real *field) {
    const size_t count = system->count;
    for (size_t i = 0; i < count; i++) system->residual[i] = (Real)((double)sources[i] / scale + BACKGROUND);
    memset(field, 0, count * sizeof *field);
    iterate(system, field);
    for (size_t i = 0; i < count; i++) field[i] = (Real)((double)field[i] * scale);
}

#endif

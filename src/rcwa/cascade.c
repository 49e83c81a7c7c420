#include "rcwa/cascade.h"

#include <math.h>
#include <string.h>

/* The square root that fades downwards or, if it is real but for rounding, travels downwards. */
static Complex downward_root(Complex squared) {
    const Complex root = csqrt(squared);
    if (cimag(root) >= 0) return root;
    return cimag(root) < -1e-11 * creal(root) ? -root : creal(root);
}

typedef struct {
    Complex e, h;
} Fields;

/* The fields of a wave that goes down in a half-space, scaled so that both stay finite when it grazes. */
static Fields fields_in(const Basis *basis, size_t i, Complex permittivity) {
    const Complex q = downward_root(normal_squared_in(basis, &basis->waves[i], permittivity));
    return basis->waves[i].is_p ? (Fields){q / permittivity, 1} : (Fields){1, q};
}

static double root_of_power(Fields fields) { return sqrt(fmax(creal(conj(fields.e) * fields.h), 0)); }

double cascade_numbers(double waves, double slices) {
    return (slices + 8) * (waves * waves + 3) + 2 * WORK_PER_ROW * waves + WORK_FIXED;
}

bool cascade_start(const Basis *basis, Complex below, size_t slices, Cascade *cascade) {
    const size_t n = basis->count, numbers = (size_t)cascade_numbers((double)n, (double)slices);
    *cascade = (Cascade){.basis = basis, .below = below, .room = numbers_allocate(numbers)};
    if (!cascade->room) return false;
    cascade->scratch = (Scratch){cascade->room, cascade->room + numbers};
    cascade->e = scratch_take(&cascade->scratch, n * n);
    cascade->h = scratch_take(&cascade->scratch, n * n);
    cascade->descents = scratch_take(&cascade->scratch, slices * whole_lines(n * n));
    for (size_t i = 0; i < n * n; i++) cascade->e[i] = cascade->h[i] = 0;
    for (size_t i = 0; i < n; i++) {
        const Fields fields = fields_in(basis, i, below);
        cascade->e[i * n + i] = fields.e;
        cascade->h[i * n + i] = fields.h;
    }
    return true;
}

/* How a mode's u and v at the bottom of a slice split into a wave going down and a wave going up. */
typedef struct {
    Complex down[2], up[2];
    Complex admittance;   /* v over u in the wave going down */
    Complex phase_factor; /* exp(i kz depth): what either wave gains on its way through */
} Split;

static Split split_mode(Complex alpha, Complex beta, double depth) {
    const Complex q = downward_root(alpha * beta);
    if (cabs(q) > 0.01 || cimag(q) * depth > 1) {
        const Complex half_impedance = alpha / (2 * q);
        return (Split){{0.5, half_impedance}, {0.5, -half_impedance}, q / alpha, cexp(I * q * depth)};
    }
    /* As a mode comes to graze, its two waves become one. But it hardly grows, so its transfer matrix can
     * take u and v to the top, where they are split as in vacuum. */
    const Complex cosine = ccos(q * depth) / 2, sine = -I * (q == 0 ? depth : csin(q * depth) / q) / 2;
    return (Split){
        {cosine + beta * sine, alpha * sine + cosine}, {cosine - beta * sine, alpha * sine - cosine}, 1, 1};
}

/* Without this, products with modes that fade to nothing are subnormal, which is slow. */
static Complex unless_negligible(Complex phase_factor) {
    return cabs(phase_factor) < 1e-40 ? 0 : phase_factor;
}

static void transform(size_t n, const Complex *matrix, const Complex *columns, Complex *result,
                      Scratch scratch) {
    if (matrix)
        matrix_multiply(n, matrix, columns, result, scratch);
    else
        memcpy(result, columns, n * n * sizeof *result);
}

/* Takes the rows of conjugate modes from the packed columns' amplitudes to the modes' own, or back. */
static void mix_pairs(size_t n, Modes modes, bool is_back, Complex *rows) {
    for (size_t i = 0; modes.starts_pair && i < n; i++) {
        if (modes.starts_pair[i] == 0) continue;
        for (size_t at = i; at < n * n; at += n) {
            const Complex a = rows[at], b = rows[at + 1];
            rows[at] = is_back ? a + b : (a - I * b) / 2;
            rows[at + 1] = is_back ? I * (a - b) : (a + I * b) / 2;
        }
    }
}

bool cascade_add(Cascade *cascade, Modes modes, double depth) {
    const size_t n = cascade->basis->count;
    Scratch scratch = cascade->scratch;
    Complex *u = scratch_take(&scratch, n * n), *v = scratch_take(&scratch, n * n),
            *up = scratch_take(&scratch, n * n),
            *down = cascade->descents + cascade->count++ * whole_lines(n * n);
    Split *splits = (Split *)scratch_take(&scratch, n * sizeof(Split) / sizeof(Complex));
    for (size_t i = 0; i < n; i++) {
        splits[i] = split_mode(modes.alpha[i], modes.beta[i], depth);
        splits[i].phase_factor = unless_negligible(splits[i].phase_factor);
    }
    transform(n, modes.w_inverse, cascade->e, u, scratch);
    transform(n, modes.v_inverse, cascade->h, v, scratch);
    mix_pairs(n, modes, false, u);
    mix_pairs(n, modes, false, v);
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0, at = j * n; i < n; i++, at++) {
            down[at] = splits[i].down[0] * u[at] + splits[i].down[1] * v[at];
            up[at] = splits[i].phase_factor * (splits[i].up[0] * u[at] + splits[i].up[1] * v[at]);
        }
    if (!matrix_invert(n, down, scratch)) return false;
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++) down[j * n + i] *= splits[j].phase_factor;
    Complex *reflection = u;
    matrix_multiply(n, up, down, reflection, scratch);
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0, at = j * n; i < n; i++, at++) {
            v[at] = splits[i].admittance * ((i == j) - reflection[at]);
            u[at] = (i == j) + reflection[at];
        }
    mix_pairs(n, modes, true, u);
    mix_pairs(n, modes, true, v);
    transform(n, modes.w, u, cascade->e, scratch);
    transform(n, modes.v, v, cascade->h, scratch);
    return true;
}

static void apply(size_t n, const Complex *matrix, const Complex *vector, Complex *result) {
    for (size_t i = 0; i < n; i++) result[i] = 0;
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++) result[i] += matrix[j * n + i] * vector[j];
}

static void spread(const Wave *wave, Amplitudes share, Amplitudes (*amplitudes)[2]) {
    for (size_t i = 0; i < wave->term_count; i++) {
        Amplitudes *sum = &amplitudes[wave->terms[i].harmonic][wave->is_p];
        sum->reflected += wave->terms[i].weights[WEIGHT_OWN] * share.reflected;
        sum->transmitted += wave->terms[i].weights[WEIGHT_OWN] * share.transmitted;
    }
}

bool cascade_finish(const Cascade *cascade, Amplitudes (*amplitudes)[2]) {
    const Basis *basis = cascade->basis;
    const size_t n = basis->count;
    Scratch scratch = cascade->scratch;
    Complex *entry = scratch_take(&scratch, n * n), *given = scratch_take(&scratch, n),
            *columns = scratch_take(&scratch, n), *e = scratch_take(&scratch, n),
            *h = scratch_take(&scratch, n);
    /* This sum of e and h holds nothing of the wave that goes up. */
    for (size_t i = 0; i < n; i++) {
        const Fields above = fields_in(basis, i, basis->harmonics->above);
        for (size_t at = i; at < n * n; at += n)
            entry[at] = above.h * cascade->e[at] + above.e * cascade->h[at];
        given[i] = 2 * above.h * basis->waves[i].incident;
    }
    if (!matrix_invert(n, entry, scratch)) return false;
    apply(n, entry, given, columns);
    apply(n, cascade->e, columns, e);
    apply(n, cascade->h, columns, h);
    for (size_t slice = cascade->count; slice--;) {
        memcpy(given, columns, n * sizeof *given);
        apply(n, cascade->descents + slice * whole_lines(n * n), given, columns);
    }
    for (size_t i = 0; i < n; i++) {
        const Wave *wave = &basis->waves[i];
        const Fields above = fields_in(basis, i, basis->harmonics->above);
        const Complex incident = wave->incident == 0 ? 0 : wave->incident / above.e,
                      reflected = wave->is_p ? incident - h[i] : e[i] - incident;
        spread(wave,
               (Amplitudes){reflected * root_of_power(above),
                            columns[i] * root_of_power(fields_in(basis, i, cascade->below))},
               amplitudes);
    }
    return true;
}

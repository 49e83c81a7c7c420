#include "rcwa/modes.h"

#include "rcwa/fourier.h"
#include "rcwa/normals.h"

#include <math.h>
#include <string.h>

/* Raise it with every change to the layout or the bits of the modes. */
enum { MODES_VERSION = 4 };

typedef struct {
    const Basis *basis;
    const Pattern *pattern;
} Eigenproblem;

size_t modes_numbers(size_t n, const Pattern *pattern) {
    return 3 * whole_lines(n) + (pattern->patch_count ? 4 * whole_lines(n * n) : 0);
}

Modes modes_view(size_t n, const Pattern *pattern, Complex *block) {
    Modes modes = {.alpha = block, .beta = block + whole_lines(n)};
    if (!pattern->patch_count) return modes;
    modes.starts_pair = block + 2 * whole_lines(n);
    modes.w = block + 3 * whole_lines(n);
    modes.v = modes.w + whole_lines(n * n);
    modes.w_inverse = modes.v + whole_lines(n * n);
    modes.v_inverse = modes.w_inverse + whole_lines(n * n);
    return modes;
}

double modes_scratch(double waves, double harmonics) {
    return 6 * waves * waves + 2 * harmonics * harmonics + WORK_PER_ROW * (waves + harmonics) +
           2 * WORK_FIXED;
}

static void copy_matrix(size_t n, const Complex *from, Complex *to) { memcpy(to, from, n * n * sizeof *to); }

static bool invert_into(size_t n, const Complex *matrix, Complex *inverse, Scratch scratch) {
    copy_matrix(n, matrix, inverse);
    return matrix_invert(n, inverse, scratch);
}

static void adjoint_into(size_t n, const Complex *matrix, Complex *adjoint) {
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++) adjoint[j * n + i] = conj(matrix[i * n + j]);
}

enum { BOTH_AXES = WEIGHT_OWN + 1 };

/* Laurent's rule on the first n waves. */
static void laurent(Eigenproblem problem, size_t n, size_t weight, bool is_reciprocal, Complex *matrix,
                    Scratch scratch) {
    const size_t count = harmonic_count(problem.basis->harmonics);
    Complex *on_harmonics = scratch_take(&scratch, count * count);
    fourier_laurent(problem.pattern, problem.basis->harmonics, is_reciprocal, on_harmonics, scratch);
    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t one = 0; one <= WEIGHT_OWN; one++)
        if (one == weight || (weight == BOTH_AXES && one != WEIGHT_OWN))
            basis_project(problem.basis, n, one, one, on_harmonics, matrix);
}

/* The inverse of the permittivity that acts on Ez, which only the p waves have. */
static bool inverse_for_z(Eigenproblem problem, Complex *matrix, Scratch scratch) {
    laurent(problem, problem.basis->p_count, WEIGHT_OWN, false, matrix, scratch);
    return !problem.basis->p_count || matrix_invert(problem.basis->p_count, matrix, scratch);
}

static bool is_conical(const Basis *basis) {
    return basis->harmonics->has_only_lines && !basis->harmonics->has_mirror[1];
}

/* Lines in a conical mount are solved along x and y, and not along p and s. */
static double wave_number(const Basis *basis, size_t i) {
    return is_conical(basis) ? basis->waves[i].kx : basis->waves[i].k;
}

/* P on the first n waves. */
static void fill_p(const Basis *basis, size_t n, const Complex *z_inverse, Complex *p) {
    const size_t count = basis->p_count;
    memset(p, 0, n * n * sizeof *p);
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < count; i++)
            p[j * n + i] = -wave_number(basis, i) * wave_number(basis, j) * z_inverse[j * count + i];
    for (size_t i = 0; i < n; i++) p[i * n + i] += 1;
}

static bool has_round_patch(const Pattern *pattern) {
    for (size_t i = 0; i < pattern->patch_count; i++)
        if (pattern->patches[i].is_round) return true;
    return false;
}

static bool permittivity_by_strips(Eigenproblem problem, Complex *matrix, Scratch scratch) {
    const Basis *basis = problem.basis;
    const size_t n = basis->count, count = harmonic_count(basis->harmonics);
    Complex *on_harmonics = scratch_take(&scratch, count * count);
    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t axis = 0; axis < 2; axis++) {
        if (!fourier_li(problem.pattern, basis->harmonics, axis, on_harmonics, scratch)) return false;
        basis_project(basis, n, axis, axis, on_harmonics, matrix);
    }
    return true;
}

/* Laurent's rule along rims, and the inverse rule across them. Taking the mean of the correction's two orders
 * keeps a lossless matrix Hermitian, which conserves energy. */
static bool permittivity_by_normals(Eigenproblem problem, Complex *matrix, Scratch scratch) {
    const size_t n = problem.basis->count;
    Complex *change = scratch_take(&scratch, n * n), *projector = scratch_take(&scratch, n * n),
            *product = scratch_take(&scratch, n * n);
    laurent(problem, n, BOTH_AXES, false, matrix, scratch);
    laurent(problem, n, BOTH_AXES, true, change, scratch);
    if (!matrix_invert(n, change, scratch)) return false;
    for (size_t i = 0; i < n * n; i++) change[i] -= matrix[i];
    if (!normals_projector(problem.basis, problem.pattern, projector, scratch)) return false;
    for (int32_t order = 0; order < 2; order++) {
        matrix_multiply(n, order ? change : projector, order ? projector : change, product, scratch);
        for (size_t i = 0; i < n * n; i++) matrix[i] += product[i] / 2;
    }
    return true;
}

static bool fill_q(Eigenproblem problem, Complex *q, Scratch scratch) {
    const Basis *basis = problem.basis;
    if (!(has_round_patch(problem.pattern) ? permittivity_by_normals(problem, q, scratch)
                                           : permittivity_by_strips(problem, q, scratch)))
        return false;
    for (size_t i = basis->p_count; i < basis->count; i++)
        q[i * basis->count + i] -= basis->waves[i].k * basis->waves[i].k;
    return true;
}

static void pack_pairs(size_t n, Modes modes) {
    for (size_t j = 0; j + 1 < n; j++) {
        if (cimag(modes.alpha[j]) <= 0) continue;
        modes.starts_pair[j] = 1;
        for (size_t i = j * n; i < (j + 1) * n; i++) {
            modes.w[i + n] = cimag(modes.w[i]);
            modes.w[i] = creal(modes.w[i]);
        }
    }
}

static bool crossed_modes(Eigenproblem problem, Modes modes, Scratch scratch) {
    const size_t n = problem.basis->count;
    /* These borrow the room of the results. */
    Complex *z_inverse = modes.w, *p = modes.w_inverse, *q = modes.v_inverse, *product = modes.v;
    if (!inverse_for_z(problem, z_inverse, scratch) || !fill_q(problem, q, scratch)) return false;
    fill_p(problem.basis, n, z_inverse, p);
    matrix_multiply(n, p, q, product, scratch);
    if (!matrix_eigen(n, problem.pattern->is_real, product, modes.alpha, modes.w, scratch)) return false;
    if (problem.pattern->is_real) pack_pairs(n, modes);
    matrix_multiply(n, q, modes.w, modes.v, scratch);
    for (size_t i = 0; i < n; i++) modes.beta[i] = 1;
    return invert_into(n, modes.w, modes.w_inverse, scratch) &&
           invert_into(n, modes.v, modes.v_inverse, scratch);
}

/* Lossless and without metal, so that the eigenproblems of lines are Hermitian and definite. */
static bool is_dielectric(const Pattern *pattern) {
    bool is_positive = creal(pattern->background) > 0;
    for (size_t i = 0; i < pattern->patch_count; i++)
        is_positive &= creal(pattern->patches[i].permittivity) > 0;
    return pattern->is_lossless && is_positive;
}

/* The modes of lines that have no Ex, on the first n waves. */
static bool te_modes(Eigenproblem problem, size_t n, Complex *values, Complex *ey, Scratch scratch) {
    const bool is_hermitian = problem.pattern->is_lossless, is_real = problem.pattern->is_real;
    Complex *q = is_hermitian ? ey : scratch_take(&scratch, n * n);
    laurent(problem, n, is_conical(problem.basis) ? WEIGHT_OWN : WEIGHT_Y, false, q, scratch);
    for (size_t i = 0; i < n; i++)
        q[i * n + i] -= wave_number(problem.basis, i) * wave_number(problem.basis, i);
    return is_hermitian ? matrix_eigen_hermitian(n, is_real, q, NULL, values, scratch)
                        : matrix_eigen(n, is_real, q, values, ey, scratch);
}

/* Those that have no Hx, by the inverse rule: P hy = value [1 / permittivity] hy = value ex. */
static bool tm_modes(Eigenproblem problem, const Complex *z_inverse, Complex *values, Complex *hy,
                     Complex *ex, Scratch scratch) {
    const size_t n = problem.basis->p_count;
    const bool is_real = problem.pattern->is_real;
    Complex *reciprocal = scratch_take(&scratch, n * n);
    laurent(problem, n, is_conical(problem.basis) ? WEIGHT_OWN : WEIGHT_X, true, reciprocal, scratch);
    fill_p(problem.basis, n, z_inverse, hy);
    copy_matrix(n, reciprocal, ex);
    if (is_dielectric(problem.pattern)) {
        if (!matrix_eigen_hermitian(n, is_real, hy, ex, values, scratch)) return false;
    } else {
        Complex *product = scratch_take(&scratch, n * n);
        if (!matrix_invert(n, ex, scratch)) return false;
        matrix_multiply(n, ex, hy, product, scratch);
        if (!matrix_eigen(n, is_real, product, values, hy, scratch)) return false;
    }
    matrix_multiply(n, reciprocal, hy, ex, scratch);
    return true;
}

static bool planar_te_modes(Eigenproblem problem, Modes modes, Scratch scratch) {
    const size_t n = problem.basis->count;
    if (!te_modes(problem, n, modes.beta, modes.w, scratch)) return false;
    if (problem.pattern->is_lossless)
        adjoint_into(n, modes.w, modes.w_inverse);
    else if (!invert_into(n, modes.w, modes.w_inverse, scratch))
        return false;
    for (size_t i = 0; i < n; i++) modes.alpha[i] = 1;
    copy_matrix(n, modes.w, modes.v);
    copy_matrix(n, modes.w_inverse, modes.v_inverse);
    return true;
}

static bool planar_tm_modes(Eigenproblem problem, Modes modes, Scratch scratch) {
    const size_t n = problem.basis->count;
    Complex *z_inverse = modes.w_inverse;
    if (!inverse_for_z(problem, z_inverse, scratch) ||
        !tm_modes(problem, z_inverse, modes.alpha, modes.v, modes.w, scratch))
        return false;
    for (size_t i = 0; i < n; i++) modes.beta[i] = 1;
    if (!is_dielectric(problem.pattern))
        return invert_into(n, modes.w, modes.w_inverse, scratch) &&
               invert_into(n, modes.v, modes.v_inverse, scratch);
    adjoint_into(n, modes.v, modes.w_inverse);
    adjoint_into(n, modes.w, modes.v_inverse);
    return true;
}

/* Sets a harmonic's p and s entries in a column from its x and y entries. */
static void set_rotated(const Basis *basis, size_t harmonic, Complex x, Complex y, Complex *column) {
    for (size_t i = harmonic; i < basis->count; i += basis->p_count) {
        const double *weights = basis->waves[i].terms[0].weights;
        column[i] = weights[WEIGHT_X] * x + weights[WEIGHT_Y] * y;
    }
}

/* The modes of the planar mount, turned about x. */
static bool conical_modes(Eigenproblem problem, Modes modes, Scratch scratch) {
    const Basis *basis = problem.basis;
    const size_t half = basis->p_count, n = basis->count;
    const double ky = basis->harmonics->incident[1];
    Complex *z_inverse = scratch_take(&scratch, half * half), *ey = scratch_take(&scratch, half * half),
            *hy = scratch_take(&scratch, half * half), *ex = scratch_take(&scratch, half * half),
            *te = scratch_take(&scratch, half), *tm = scratch_take(&scratch, half), *ez = modes.w_inverse,
            *slope = modes.v_inverse;
    if (!inverse_for_z(problem, z_inverse, scratch) || !te_modes(problem, half, te, ey, scratch) ||
        !tm_modes(problem, z_inverse, tm, hy, ex, scratch))
        return false;
    for (size_t j = 0; j < half; j++)
        for (size_t i = 0; i < half; i++) slope[j * half + i] = basis->waves[i].kx * hy[j * half + i];
    matrix_multiply(half, z_inverse, slope, ez, scratch);
    for (size_t j = 0; j < half; j++) {
        modes.alpha[j] = te[j] - ky * ky;
        modes.beta[half + j] = tm[j] - ky * ky;
        modes.beta[j] = modes.alpha[half + j] = 1;
        for (size_t i = 0, at = j * half; i < half; i++, at++) {
            set_rotated(basis, i, 0, ey[at], modes.w + j * n);
            set_rotated(basis, i, ky * basis->waves[i].kx * ey[at], te[j] * ey[at], modes.v + j * n);
            set_rotated(basis, i, tm[j] * ex[at], -ky * ez[at], modes.w + (half + j) * n);
            set_rotated(basis, i, hy[at], 0, modes.v + (half + j) * n);
        }
    }
    return invert_into(n, modes.w, modes.w_inverse, scratch) &&
           invert_into(n, modes.v, modes.v_inverse, scratch);
}

static bool patterned_modes(Eigenproblem problem, Modes modes, Scratch scratch) {
    if (!problem.basis->harmonics->has_only_lines) return crossed_modes(problem, modes, scratch);
    if (is_conical(problem.basis)) return conical_modes(problem, modes, scratch);
    return problem.basis->p_count ? planar_tm_modes(problem, modes, scratch)
                                  : planar_te_modes(problem, modes, scratch);
}

/* Rounding must not make a mode of a lossless slice fade or grow, however thick the slice. */
static void drop_rounded_loss(size_t n, Complex *values) {
    for (size_t i = 0; i < n; i++)
        if (fabs(cimag(values[i])) < 1e-11 * fabs(creal(values[i]))) values[i] = creal(values[i]);
}

static bool solve_modes(void *context, void *block, TurbidError *error) {
    const Eigenproblem *problem = context;
    assert(problem->pattern->patch_count);
    const size_t n = problem->basis->count,
                 numbers =
                     (size_t)modes_scratch((double)n, (double)harmonic_count(problem->basis->harmonics));
    Complex *room = numbers_allocate(numbers);
    if (!room) return fail(error, "out of memory for the modes of a slice");
    memset(block, 0, modes_numbers(n, problem->pattern) * sizeof(Complex));
    const Modes modes = modes_view(n, problem->pattern, block);
    const bool is_solved = patterned_modes(*problem, modes, (Scratch){room, room + numbers});
    free(room);
    if (problem->pattern->is_lossless) drop_rounded_loss(n, modes.alpha);
    return is_solved ||
           fail(error, "the modes of a slice cannot be found: change `orders` or an index slightly");
}

static void uniform_modes(const Basis *basis, Complex permittivity, Modes modes) {
    for (size_t i = 0; i < basis->count; i++) {
        const Complex squared = normal_squared_in(basis, &basis->waves[i], permittivity);
        modes.alpha[i] = basis->waves[i].is_p ? squared / permittivity : 1;
        modes.beta[i] = basis->waves[i].is_p ? permittivity : squared;
    }
}

bool modes_get(const Basis *basis, const Pattern *pattern, ModeTable *table, Complex *block, bool *is_reused,
               TurbidError *error) {
    if (!pattern->patch_count) {
        uniform_modes(basis, pattern->background, modes_view(basis->count, pattern, block));
        return true;
    }
    const Harmonics *harmonics = basis->harmonics;
    const double heading[] = {MODES_VERSION,
                              matrix_library_id(),
                              (double)basis->sector,
                              harmonics->has_mirror[0],
                              harmonics->has_mirror[1],
                              harmonics->has_only_lines,
                              (double)harmonics->highest[0],
                              (double)harmonics->highest[1],
                              harmonics->incident[0],
                              harmonics->incident[1],
                              harmonics->step[0],
                              harmonics->step[1],
                              pattern->is_real,
                              creal(pattern->background),
                              cimag(pattern->background)};
    const size_t patch_bytes = pattern->patch_count * sizeof(Patch);
    unsigned char *key = malloc(sizeof heading + patch_bytes);
    if (!key) return fail(error, "out of memory for the modes of a slice");
    memcpy(key, heading, sizeof heading);
    memcpy(key + sizeof heading, pattern->patches, patch_bytes);
    Eigenproblem problem = {basis, pattern};
    const ModeRequest request = {.key = key,
                                 .key_size = sizeof heading + patch_bytes,
                                 .modes = block,
                                 .size = modes_numbers(basis->count, pattern) * sizeof(Complex),
                                 .solve = solve_modes,
                                 .context = &problem};
    const bool is_found = mode_table_get(table, &request, is_reused, error);
    free(key);
    return is_found;
}

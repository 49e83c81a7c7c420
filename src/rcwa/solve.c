#include "rcwa/solve.h"

#include "rcwa/cascade.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* LAPACK counts its work space, of twice the square of this, in 32 bits. */
enum { MOST_WAVES = 32000 };

#define NO_MEMORY "out of memory for the grating: lower `orders` or `slices`"
#define SINGULAR "the grating's equations are singular: change the wavelength or the angle slightly"

typedef struct {
    Stack stack;
    Basis basis;
    SolverMeans means;
    Complex **blocks; /* the modes of each pattern, at its first slice, while they are needed */
    Amplitudes (*amplitudes)[2];
    Diffraction *diffraction;
} Solution;

bool solver_open(TurbidError *error) { return matrix_open(error); }

static double busy_threads(uint32_t threads, double slices) { return fmax(fmin(threads, slices), 1); }

uint64_t solver_bytes(const Grating *grating, uint32_t threads) {
    const StackOutline outline = stack_outline(grating);
    const Harmonics harmonics = harmonics_of(grating, &outline);
    const double waves = most_waves(&harmonics);
    if (waves > MOST_WAVES) return UINT64_MAX;
    /* Modes are kept for a later slice of the same pattern. A layer's slices all differ, so at most as many
     * wait as there are slices outside the largest layer. */
    const double count = (double)harmonic_count(&harmonics), busy = busy_threads(threads, outline.slices),
                 kept = fmin(outline.slices, busy + outline.slices - outline.most_slices),
                 numbers = cascade_numbers(waves, outline.slices) + busy * modes_scratch(waves, count) +
                           kept * 4 * (waves + 2) * (waves + 2),
                 bytes = numbers * sizeof(Complex) + waves * sizeof(Wave) + count * 2 * sizeof(Amplitudes) +
                         outline.slices * (sizeof(StackSlice) + 2 * sizeof(size_t)) +
                         outline.patches * sizeof(Patch);
    return bytes < 0x1p62 ? (uint64_t)bytes : UINT64_MAX;
}

static bool find_slice_modes(Solution *solution, size_t i, bool *is_reused, TurbidError *error) {
    const StackSlice *slice = &solution->stack.slices[i];
    if (solution->means.cut && *solution->means.cut) return fail(error, "the solution was cut short");
    *is_reused = slice->first_equal != i;
    if (*is_reused) return true;
    solution->blocks[i] = numbers_allocate(modes_numbers(solution->basis.count, &slice->pattern));
    if (!solution->blocks[i]) return fail(error, NO_MEMORY);
    return modes_get(&solution->basis, &slice->pattern, solution->means.table, solution->blocks[i], is_reused,
                     error);
}

static bool join_slice(Solution *solution, size_t i, bool is_reused, Cascade *cascade, TurbidError *error) {
    const StackSlice *slice = &solution->stack.slices[i];
    Complex **block = &solution->blocks[slice->first_equal];
    if (!cascade_add(cascade, modes_view(solution->basis.count, &slice->pattern, *block), slice->depth))
        return fail(error, SINGULAR);
    if (slice->pattern.patch_count) {
        solution->diffraction->eigenproblems_solved += !is_reused;
        solution->diffraction->eigenproblems_reused += slice->merged - !is_reused;
    }
    if (slice->is_last_use) {
        free(*block);
        *block = NULL;
    }
    return true;
}

/* Threads find modes side by side, and take turns to join them in order. */
static bool join_slices(Solution *solution, Cascade *cascade, TurbidError *error) {
    const size_t count = solution->stack.count;
    _Atomic bool is_sound = true;
#pragma omp parallel for ordered schedule(static, 1)                                                         \
    num_threads((int)busy_threads(solution->means.threads, (double)count))
    for (size_t i = 0; i < count; i++) {
        TurbidError own = {0};
        bool is_reused = false;
        const bool is_found = is_sound && find_slice_modes(solution, i, &is_reused, &own);
#pragma omp ordered
        if (is_sound && !(is_found && join_slice(solution, i, is_reused, cascade, &own))) {
            *error = own;
            is_sound = false;
        }
    }
    return is_sound;
}

static bool solve_sector(Solution *solution, const Harmonics *harmonics, size_t sector, Complex below,
                         TurbidError *error) {
    Cascade cascade = {0};
    const bool has_room = basis_build(harmonics, sector, &solution->basis) &&
                          cascade_start(&solution->basis, below, solution->stack.count, &cascade);
    const bool is_solved = (has_room || fail(error, NO_MEMORY)) && join_slices(solution, &cascade, error) &&
                           (cascade_finish(&cascade, solution->amplitudes) || fail(error, SINGULAR));
    free(cascade.room);
    free(solution->basis.waves);
    return is_solved;
}

static double squared_modulus(Complex z) { return creal(z) * creal(z) + cimag(z) * cimag(z); }

/* (p, s, direction) is right-handed, and fields go as exp(-i omega t). */
static void set_polarization(const Harmonics *harmonics, const int64_t order[2], Complex p, Complex s,
                             double polarization[3]) {
    double along[2];
    const bool is_normal = harmonic_p_direction(harmonics, order, along) < ALONG_NORMAL;
    const Complex x = is_normal ? along[0] * p - along[1] * s : p,
                  y = is_normal ? along[1] * p + along[0] * s : s;
    const double power = squared_modulus(x) + squared_modulus(y);
    if (power < DBL_MIN) return;
    polarization[0] = (squared_modulus(x) - squared_modulus(y)) / power;
    polarization[1] = 2 * creal(conj(x) * y) / power;
    polarization[2] = 2 * cimag(conj(x) * y) / power;
}

static void count_powers(const Solution *solution, const Harmonics *harmonics) {
    Diffraction *diffraction = solution->diffraction;
    const OrderBox box = diffraction->box;
    for (size_t i = 0; i < box_orders(box); i++) diffraction->orders[i] = (Efficiency){0};
    for (size_t i = 0; i < harmonic_count(harmonics); i++) {
        const Amplitudes s = solution->amplitudes[i][0], p = solution->amplitudes[i][1];
        Efficiency order = {
            .reflected = (squared_modulus(s.reflected) + squared_modulus(p.reflected)) / harmonics->normal,
            .transmitted =
                (squared_modulus(s.transmitted) + squared_modulus(p.transmitted)) / harmonics->normal};
        diffraction->total.reflected += order.reflected;
        diffraction->total.transmitted += order.transmitted;
        const int64_t m = (int64_t)(i / harmonics_on(harmonics, 1)) - (int64_t)harmonics->highest[0],
                      n = (int64_t)(i % harmonics_on(harmonics, 1)) - (int64_t)harmonics->highest[1];
        set_polarization(harmonics, (const int64_t[]){m, n}, p.transmitted, s.transmitted,
                         order.polarization);
        if (m >= box.first[0] && m <= box.last[0] && n >= box.first[1] && n <= box.last[1])
            diffraction->orders[(m - box.first[0]) * (box.last[1] - box.first[1] + 1) + n - box.first[1]] =
                order;
    }
}

static bool solve_sectors(const Grating *grating, SolverMeans means, Diffraction *diffraction,
                          TurbidError *error) {
    const StackOutline outline = stack_outline(grating);
    const Harmonics harmonics = harmonics_of(grating, &outline);
    *diffraction = (Diffraction){.box = diffraction->box, .orders = diffraction->orders};
    Solution solution = {.means = means,
                         .blocks = (Complex **)calloc((size_t)outline.slices + 1, sizeof(Complex *)),
                         .amplitudes = calloc(harmonic_count(&harmonics), sizeof *solution.amplitudes),
                         .diffraction = diffraction};
    bool is_solved = (stack_build(grating, &solution.stack) && solution.blocks && solution.amplitudes) ||
                     fail(error, NO_MEMORY);
    for (size_t sector = 0; sector < 2 && is_solved; sector++)
        if (sector_is_lit(&harmonics, sector))
            is_solved = solve_sector(&solution, &harmonics, sector, permittivity_of(grating->n_below), error);
    if (is_solved) count_powers(&solution, &harmonics);
    for (size_t i = 0; solution.blocks && i < solution.stack.count; i++) free(solution.blocks[i]);
    free((void *)solution.blocks);
    free(solution.amplitudes);
    stack_free(&solution.stack);
    return is_solved &&
           (isfinite(diffraction->total.reflected + diffraction->total.transmitted) || fail(error, SINGULAR));
}

bool grating_solve(const Grating *grating, SolverMeans means, Diffraction *diffraction, TurbidError *error) {
    const uint64_t bytes = solver_bytes(grating, means.threads);
    if (bytes == UINT64_MAX) return refuse(error, NO_MEMORY);
    if (means.memory && !budget_take(means.memory, bytes))
        return fail(error,
                    "%" PRIu64 " orders need %.3g GiB of memory, but a rank has %.3g GiB for them; use fewer "
                    "ranks on a machine, or lower `max_orders`",
                    grating->orders, (double)bytes / 0x1p30, (double)means.memory->bytes / 0x1p30);
    const bool is_solved = solve_sectors(grating, means, diffraction, error);
    if (means.memory) budget_return(means.memory, bytes);
    return is_solved;
}

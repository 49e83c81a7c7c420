#include "rcwa/converge.h"

#include "rcwa/basis.h"
#include "rcwa/resolution.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* An error is judged from three solutions, whose orders rise by factors of the root of 2. */
enum { COARSE, MIDDLE, FINE, LEVELS };
/* With fewer orders, there are no two coarser solutions to estimate the error from. */
enum { LEAST_JUDGED = 3 };
/* Given orders that are too few to judge are compared with more, if those need at most so many rows. */
enum { CHEAP_ROWS = 250 };

typedef struct {
    const Grating *grating;
    SolverMeans means;
    uint64_t orders[LEVELS];
    Diffraction answers[LEVELS];
    uint64_t solved, reused; /* eigenproblems so far */
} Refinement;

static Grating with_orders(const Grating *grating, uint64_t orders) {
    Grating copy = *grating;
    copy.orders = orders;
    return copy;
}

static double rows_at(const Grating *grating, uint64_t orders) {
    const Grating copy = with_orders(grating, orders);
    const StackOutline outline = stack_outline(grating);
    const Harmonics harmonics = harmonics_of(&copy, &outline);
    return most_waves(&harmonics);
}

static bool is_patterned(const Grating *grating) {
    const StackOutline outline = stack_outline(grating);
    return outline.varies[0] || outline.varies[1];
}

static uint64_t coarser(uint64_t orders) { return (uint64_t)round((double)orders * M_SQRT1_2); }

/* The first of 4, 6, 8, 11, 16, 23, 32, ... that is at least `least`. */
static uint64_t step_from(uint64_t least) {
    uint64_t orders = 0;
    for (int32_t half = 4; orders < least; half++) orders = (uint64_t)round(exp2(half / 2.0));
    return orders;
}

/* The fewest orders whose error can be estimated. Rounding must not raise a whole number. */
static uint64_t least_judged(Resolution resolution) {
    return (uint64_t)fmin(fmax(ceil(resolution.orders - 1e-6), LEAST_JUDGED), 0x1p60);
}

static bool is_within_limit(const Grating *grating, uint64_t orders) {
    return grating->max_orders ? orders <= grating->max_orders
                               : orders <= grating->orders && rows_at(grating, orders) <= USUAL_MOST_ROWS;
}

/* The finest of the first three solutions; 0 if the error of the given orders cannot be judged. */
static uint64_t first_judged(const Grating *grating) {
    const uint64_t least = least_judged(grating_resolution(grating));
    if (grating->tolerance > 0) return step_from(least);
    if (grating->orders >= least) return grating->orders;
    return rows_at(grating, least) <= CHEAP_ROWS ? least : 0;
}

bool convergence_check(const Grating *grating, uint32_t threads, uint64_t *bytes, TurbidError *error) {
    const bool has_pattern = is_patterned(grating);
    const uint64_t first = has_pattern ? first_judged(grating) : 0;
    const Grating finest = with_orders(grating, first ? first : grating->orders);
    *bytes = solver_bytes(&finest, threads);
    if (!has_pattern || grating->tolerance == 0 || is_within_limit(grating, first)) return true;
    if (grating->max_orders)
        return refuse(
            error, "the grating needs %" PRIu64 " orders or more to resolve %s, but max_orders is %" PRIu64,
            first, grating_resolution(grating).cause, grating->max_orders);
    return refuse(error,
                  "the grating needs %" PRIu64
                  " orders or more to resolve %s, and so matrices of %.0f rows, where "
                  "the usual limit is %d; allow that with max_orders, or give orders",
                  first, grating_resolution(grating).cause, rows_at(grating, first), USUAL_MOST_ROWS);
}

static bool solve_at(Refinement *refinement, uint64_t orders, Diffraction *answer, TurbidError *error) {
    const Grating grating = with_orders(refinement->grating, orders);
    if (!grating_solve(&grating, refinement->means, answer, error)) return false;
    refinement->solved += answer->eigenproblems_solved;
    refinement->reused += answer->eigenproblems_reused;
    return true;
}

/* The finest solution so far becomes the middle one. */
static bool refine(Refinement *refinement, uint64_t orders, TurbidError *error) {
    const Diffraction spare = refinement->answers[COARSE];
    for (size_t level = COARSE; level < FINE; level++) {
        refinement->orders[level] = refinement->orders[level + 1];
        refinement->answers[level] = refinement->answers[level + 1];
    }
    refinement->orders[FINE] = orders;
    refinement->answers[FINE] = spare;
    return solve_at(refinement, orders, &refinement->answers[FINE], error);
}

static double gap(Efficiency a, Efficiency b) {
    return fmax(fabs(a.reflected - b.reflected), fabs(a.transmitted - b.transmitted));
}

/* The greatest difference in what is absorbed, in a total, or in an order that travels. The box may hold more
 * orders, for other points of a sweep, and those must not count. */
static double distance(const Grating *grating, const Diffraction *a, const Diffraction *b) {
    double most = fmax(gap(a->total, b->total), fabs(a->total.reflected + a->total.transmitted -
                                                     b->total.reflected - b->total.transmitted));
    size_t i = 0;
    for (int32_t m = a->box.first[0]; m <= a->box.last[0]; m++)
        for (int32_t n = a->box.first[1]; n <= a->box.last[1]; n++, i++)
            if (gap(a->orders[i], b->orders[i]) > most && order_propagates(grating, m, n))
                most = gap(a->orders[i], b->orders[i]);
    return most;
}

/* An error that falls as 1 / N, as it does at sharp edges, is |f(N) - f(M)| M / (N - M) at N orders. Errors
 * also swing, so that two solutions may agree by chance: hence the greater of two such estimates. */
static double finest_error(const Refinement *refinement) {
    double error = 0;
    for (size_t level = COARSE; level < FINE; level++)
        error = fmax(error,
                     distance(refinement->grating, &refinement->answers[level], &refinement->answers[FINE]) *
                         (double)refinement->orders[level] /
                         (double)(refinement->orders[FINE] - refinement->orders[level]));
    return error;
}

static bool run_series(Refinement *refinement, Diffraction *diffraction, Truncation *truncation,
                       TurbidError *error) {
    const Grating *grating = refinement->grating;
    const uint64_t first = first_judged(grating);
    *truncation = (Truncation){.error = NAN, .orders = grating->orders};
    if (!first) return solve_at(refinement, grating->orders, diffraction, error);
    if (!refine(refinement, coarser(coarser(first)), error) || !refine(refinement, coarser(first), error) ||
        !refine(refinement, first, error))
        return false;
    while (grating->tolerance > 0 && finest_error(refinement) > grating->tolerance) {
        const uint64_t next = step_from(refinement->orders[FINE] + 1);
        truncation->is_unconverged = !is_within_limit(grating, next);
        if (truncation->is_unconverged) break;
        if (!refine(refinement, next, error)) return false;
    }
    const Diffraction *finest = &refinement->answers[FINE];
    truncation->error = finest_error(refinement);
    if (grating->tolerance == 0 && grating->orders < first) {
        if (!solve_at(refinement, grating->orders, diffraction, error)) return false;
        truncation->error += distance(grating, diffraction, finest);
        return true;
    }
    truncation->orders = refinement->orders[FINE];
    diffraction->total = finest->total;
    memcpy(diffraction->orders, finest->orders, box_orders(finest->box) * sizeof(Efficiency));
    return true;
}

bool grating_converge(const Grating *grating, SolverMeans means, Diffraction *diffraction,
                      Truncation *truncation, TurbidError *error) {
    *truncation = (Truncation){.orders = grating->tolerance > 0 ? 0 : grating->orders};
    if (!is_patterned(grating)) return grating_solve(grating, means, diffraction, error);
    const size_t count = box_orders(diffraction->box);
    Efficiency *room = calloc(LEVELS * count, sizeof *room);
    if (!room) return fail(error, "out of memory");
    Refinement refinement = {.grating = grating, .means = means};
    for (size_t level = 0; level < LEVELS; level++)
        refinement.answers[level] = (Diffraction){.box = diffraction->box, .orders = room + level * count};
    const bool is_solved = run_series(&refinement, diffraction, truncation, error);
    diffraction->eigenproblems_solved = refinement.solved;
    diffraction->eigenproblems_reused = refinement.reused;
    free(room);
    return is_solved;
}

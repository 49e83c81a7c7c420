#include "importance/fields.h"

#include "importance/goals.h"
#include "importance/grid.h"
#include "importance/response.h"
#include "scene/channels.h"
#include "scene/source.h"

#include <stdlib.h>

/* A bin that a plain run's photon reaches less often than this gets less than its share of the effort. */
static const double LEAST_HITS = 0x1p-36;
/* The importance of a goal is at most this many times that of its source, and so of one source that of
 * another. */
static const double MOST_RATIO = 1e12, MOST_SOURCE_RATIO = 16;
static const double MOST_WEIGHT = 16;
/* These three change only errors, and were chosen on the scenes of bench/importance. A photon starts near the
 * top of its window. The second moment of a last hit counts 4 times, and spreads by diffusion with a loss of
 * 8 for each collision. */
static const double AT_SOURCE = 1.9, LAST_HIT_GAIN = 4, LAST_HIT_LOSS = 8;

typedef struct {
    double score, hits, share;
} Bin;

/* The fields have a slice for each result of the sources and each step, with the steady state last. */
typedef struct {
    Cells *cells;
    const Collisions *collisions;
    TimeSteps steps;
    size_t results, count; /* the second is of cells */
    double *forward, *adjoint;
    double *last_hits;      /* for each result: the source of the second moment */
    double *capacities;     /* per step */
    double *weights;        /* for each result: the sum over its collisions that lie in a medium */
    double *peaks;          /* of each result's steady field */
    double *efforts;        /* for each result: the sum of its goals' weights */
    double *most_doublings; /* of any bin */
    Term *terms;
    Bin *bins;
} Fields;

static double *slice(const Fields *fields, double *field, size_t result, size_t step) {
    return field + (result * (fields->steps.count + 1) + step) * fields->count;
}

static size_t step_at(TimeSteps steps, double time) {
    return steps.count ? (size_t)fmin(fmax(time / steps.length, 0), (double)steps.count) : 0;
}

/* An implicit step of length dt has the capacity C / dt. It is changed so that absorption alone gives the
 * exact decay, exp(-x) with x = mua v dt. */
static void set_capacities(const Fields *fields) {
    const Cells *cells = fields->cells;
    for (size_t i = 0; fields->steps.count && i < fields->count; i++) {
        const double plain = cells->capacities[i] / fields->steps.length;
        const double x = plain > 0 ? cells->absorption[i] / plain : 0;
        fields->capacities[i] = x > 1e-3 ? cells->absorption[i] / (rough_exp(x) - 1) : plain;
    }
}

/* Turns the sources in each slice into their field. The adjoint runs backwards in time. */
static void solve_slices(const Fields *fields, double *field, bool is_adjoint) {
    Diffusion *diffusion = &fields->cells->diffusion;
    const size_t steps = fields->steps.count;
    diffusion_prepare(diffusion, NULL);
    for (size_t result = 0; result < fields->results; result++)
        diffusion_solve(diffusion, slice(fields, field, result, steps), slice(fields, field, result, steps));
    if (steps) diffusion_prepare(diffusion, fields->capacities);
    for (size_t result = 0; result < fields->results; result++) {
        const double *before = NULL;
        for (size_t i = 0; i < steps; i++) {
            double *now = slice(fields, field, result, is_adjoint ? steps - 1 - i : i);
            for (size_t cell = 0; before && cell < fields->count; cell++)
                now[cell] += fields->capacities[cell] * before[cell];
            diffusion_solve(diffusion, now, now);
            before = now;
        }
    }
}

static void sum_collisions(const Fields *fields) {
    for (size_t i = 0; i < fields->collisions->count; i++) {
        const Collision *collision = &fields->collisions->items[i];
        if (fields->cells->collisions[cell_at(fields->cells->map, collision->point)] > 0)
            fields->weights[collision->result] += collision->weight;
    }
}

static void solve_forward(const Fields *fields) {
    const size_t steps = fields->steps.count;
    for (size_t i = 0; i < fields->collisions->count; i++) {
        const Collision *collision = &fields->collisions->items[i];
        const size_t cell = cell_at(fields->cells->map, collision->point), result = collision->result;
        const size_t step = step_at(fields->steps, collision->time);
        if (fields->cells->collisions[cell] == 0) continue;
        slice(fields, fields->forward, result, steps)[cell] += collision->weight / fields->weights[result];
        if (step < steps)
            slice(fields, fields->forward, result, step)[cell] += collision->weight / fields->weights[result];
    }
    solve_slices(fields, fields->forward, false);
    for (size_t result = 0; result < fields->results; result++)
        fields->peaks[result] = field_peak(slice(fields, fields->forward, result, steps), fields->count);
}

/* The part of a goal that some steps, or the steady state, hold for one result of the sources. */
typedef struct {
    size_t result, first_step, end_step;
    size_t term_count;
    double weight;
    bool has_last_hits;
} Gate;

/* Estimates each bin, and returns the sum of their shares. */
static double estimate_bins(const Fields *fields, const Gate *gate) {
    const Term *end = fields->terms + gate->term_count;
    const double least = DIFFUSION_RANGE * fields->peaks[gate->result];
    double shares = 0;
    for (const Term *term = fields->terms; term < end; term++) fields->bins[term->bin] = (Bin){0};
    for (const Term *term = fields->terms; term < end; term++) {
        Bin *bin = &fields->bins[term->bin];
        double u = least;
        for (size_t step = gate->first_step; step < gate->end_step; step++)
            u += slice(fields, fields->forward, gate->result, step)[term->cell];
        bin->score += term->mean * u;
        bin->hits += term->mean * u / term->hit;
        shares += fmax(term->share - bin->share, 0);
        bin->share = fmax(bin->share, term->share);
    }
    return shares;
}

/* Each doubling of a packet on its way adds about as much variance as the one before. So a bin that is hard
 * to reach is weighted by the count of doublings. */
static void add_gate(const Fields *fields, const Gate *gate) {
    if (fields->peaks[gate->result] == 0) return;
    const double shares = estimate_bins(fields, gate);
    for (const Term *term = fields->terms; term < fields->terms + gate->term_count; term++) {
        Bin *bin = &fields->bins[term->bin];
        if (!(bin->score > 0)) continue;
        const double doublings = 2 + fmax(-rough_log2(bin->hits + LEAST_HITS), 0);
        *fields->most_doublings = fmax(*fields->most_doublings, doublings);
        const double weight =
            gate->weight * bin->share / shares * doublings * bin->hits / (bin->hits + LEAST_HITS);
        const double source = weight * term->mean / bin->score;
        for (size_t step = gate->first_step; step < gate->end_step; step++)
            slice(fields, fields->adjoint, gate->result, step)[term->cell] += source;
        if (gate->has_last_hits)
            fields->last_hits[gate->result * fields->count + term->cell] +=
                source * weight * term->hit / bin->score;
    }
}

/* The gate that holds the middle of a step; steps before the first gate count to it. */
static uint64_t gate_of(const Axis *gates, TimeSteps steps, size_t step) {
    const double part = (((double)step + 0.5) * steps.length - gates->from) / (gates->to - gates->from);
    return (uint64_t)fmin(fmax(part * (double)gates->bins, 0), (double)gates->bins - 1);
}

/* With channels, a source's photons are aimed only at its own detectors. Where the detectors run backwards
 * there are none, and regions take their place. */
static bool is_wanted(const Scene *scene, size_t result, Goal goal) {
    return goal.kind != (scene->detector_count ? GOAL_DETECTOR : GOAL_ROI) ||
           scene_wants_pair(scene, (Pair){result, goal.index});
}

static void add_goal(const Fields *fields, Goal goal) {
    const TimeSteps steps = fields->steps;
    const Axis gates = steps.count ? goal_gates(fields->cells->scene, goal) : (Axis){0};
    const size_t first = gates.bins ? step_at(steps, gates.from) : steps.count;
    const size_t last = gates.bins ? step_at(steps, gates.to - steps.length / 1024) : steps.count;
    const size_t end = gates.bins && last == steps.count ? last : last + 1;
    Gate gate = {.term_count = goal_response(fields->cells, goal, fields->terms),
                 .has_last_hits = goal.kind != GOAL_TALLY && !gates.bins};
    for (gate.first_step = first; gate.first_step < end; gate.first_step = gate.end_step) {
        gate.end_step = gate.first_step + 1;
        while (gate.end_step < end &&
               gate_of(&gates, steps, gate.end_step) == gate_of(&gates, steps, gate.first_step))
            gate.end_step++;
        gate.weight = (double)(gate.end_step - gate.first_step) / (double)(end - first);
        for (gate.result = 0; gate.result < fields->results; gate.result++)
            if (is_wanted(fields->cells->scene, gate.result, goal)) add_gate(fields, &gate);
    }
}

/* Where few of the packets that come near a goal score in it, most variance is made in their last transport
 * length. The second moment of that last score raises the importance there: I^2 = mean^2 + moment. */
static void add_last_hits(const Fields *fields, size_t result) {
    const size_t steps = fields->steps.count;
    double *moment = fields->last_hits + result * fields->count,
           *steady = slice(fields, fields->adjoint, result, steps);
    diffusion_solve(&fields->cells->diffusion, moment, moment);
    for (size_t cell = 0; cell < fields->count; cell++) {
        steady[cell] = sqrt(steady[cell] * steady[cell] + LAST_HIT_GAIN * moment[cell]);
        for (size_t step = 0; step < steps; step++)
            slice(fields, fields->adjoint, result, step)[cell] += steady[cell];
    }
}

/* The mean importance of each result's first collisions. Since each bin's source is its weight over its
 * estimate, that is the sum of the weights. */
static void find_efforts(const Fields *fields) {
    for (size_t i = 0; i < fields->collisions->count; i++) {
        const Collision *collision = &fields->collisions->items[i];
        const size_t cell = cell_at(fields->cells->map, collision->point), result = collision->result;
        if (fields->cells->collisions[cell] == 0) continue;
        const double *field = slice(fields, fields->adjoint, result, step_at(fields->steps, collision->time));
        fields->efforts[result] += field[cell] * collision->weight / fields->weights[result];
    }
}

/* The errors of other results would be large, and too small, if a few very heavy packets carried them. So
 * where the scene has any, no packet grows much heavier than a photon. The balance can bear heavier ones, the
 * more so the more photons the goals need. */
static double least_importance(const Fields *fields) {
    if (has_other_results(fields->cells->scene)) return 1;
    return 1 / fmin(fmax((*fields->most_doublings - 2) / 2, 1), MOST_WEIGHT);
}

/* Sources share the photons evenly, so one with harder goals has its packets split at once. Light that
 * reaches no goal gets an even importance. */
static void normalise(const Fields *fields) {
    const size_t size = (fields->steps.count + 1) * fields->count;
    const double lowest = least_importance(fields);
    double least = INFINITY;
    for (size_t result = 0; result < fields->results; result++)
        if (fields->efforts[result] >= 1) least = fmin(least, fields->efforts[result]);
    for (size_t result = 0; result < fields->results; result++) {
        double *field = slice(fields, fields->adjoint, result, 0);
        const double effort = fields->efforts[result], peak = field_peak(field, size);
        const double at_source = peak > 0 && effort > 0 ? fmax(effort, peak / MOST_RATIO) : fmax(peak, 1);
        const double scale = AT_SOURCE * fmin(fmax(effort / least, 1), MOST_SOURCE_RATIO) / at_source;
        for (size_t i = 0; i < size; i++)
            field[i] = fields->cells->collisions[i % fields->count] > 0
                           ? fmax((field[i] + (at_source - effort)) * scale, lowest)
                           : 0;
    }
}

static void solve(const Fields *fields, const Goal *goals, size_t goal_count) {
    set_capacities(fields);
    sum_collisions(fields);
    solve_forward(fields);
    for (size_t i = 0; i < goal_count; i++) add_goal(fields, goals[i]);
    solve_slices(fields, fields->adjoint, true);
    for (size_t i = 0; i < fields->count; i++)
        fields->capacities[i] = fields->cells->collisions[i] * LAST_HIT_LOSS;
    diffusion_prepare(&fields->cells->diffusion, fields->capacities);
    for (size_t result = 0; result < fields->results; result++) add_last_hits(fields, result);
    find_efforts(fields);
    normalise(fields);
}

double *solve_importance(Cells *cells, const Goal *goals, size_t goal_count, const Collisions *collisions,
                         TimeSteps steps) {
    const size_t results = source_results(cells->scene), count = cells->diffusion.count;
    const size_t size = results * (steps.count + 1) * count;
    double weights[MAX_SOURCES] = {0}, peaks[MAX_SOURCES], efforts[MAX_SOURCES] = {0}, most_doublings = 0;
    const Fields fields = {cells,
                           collisions,
                           steps,
                           results,
                           count,
                           .forward = calloc(size, sizeof(double)),
                           .adjoint = calloc(size, sizeof(double)),
                           .last_hits = calloc(results * count, sizeof(double)),
                           .capacities = calloc(count, sizeof(double)),
                           .weights = weights,
                           .peaks = peaks,
                           .efforts = efforts,
                           .most_doublings = &most_doublings,
                           .terms = calloc(count + cells->surface_count, sizeof(Term)),
                           .bins = calloc(MOST_MERGED_BINS, sizeof(Bin))};
    const bool ok = fields.forward && fields.adjoint && fields.last_hits && fields.capacities &&
                    fields.terms && fields.bins;
    if (ok) solve(&fields, goals, goal_count);
    free(fields.forward);
    free(fields.last_hits);
    free(fields.capacities);
    free(fields.terms);
    free(fields.bins);
    if (!ok) free(fields.adjoint);
    return ok ? fields.adjoint : NULL;
}

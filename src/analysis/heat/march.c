/* Steps are by Alexander's (1977) implicit Runge-Kutta method of two stages. It is of second order, conserves
 * energy, damps what is too quick for it, and has one matrix for both stages. */
#include "analysis/heat/march.h"

#include "scene/thermal_keys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const double GAMMA = 1 - M_SQRT1_2, TOLERANCE = 1e-6;
static const double GAS_CONSTANT = 8.314462618, ZERO_CELSIUS = 273.15;

enum { STEPS_IN_SPAN = 8, STEPS_IN_SHORT_SPAN = 2, FOLLOWED_PULSES = 16, MOST_DAMAGING_PULSES = 10000 };

typedef struct {
    Body *body;
    Watched watched;
    const float *powers;
    float *rise, *stage, *next;
    double prepared_step;
    double cell_time; /* in which heat crosses the narrowest bin */
} March;

/* The mean of exp(-barrier / T) while the rise goes from one value to another; its exponent changes evenly.
 */
static double mean_rate(const Thermal *thermal, double body, double from, double to) {
    const double barrier = thermal->activation_energy / GAS_CONSTANT;
    const double low = -barrier / fmax(body + fmin(from, to), 1),
                 high = -barrier / fmax(body + fmax(from, to), 1);
    return exp(log(thermal->frequency_factor) + high) * (high > low ? expm1(low - high) / (low - high) : 1);
}

static void watch(const March *at, double step) {
    const HeatGrid *grid = &at->body->grid;
    const Scene *scene = grid->space.scene;
    const Axis *axes = grid->space.axes;
    const double body =
        ZERO_CELSIUS + (scene->heat.surface.kind ? scene->heat.body_temperature : BODY_TEMPERATURE);
    for (uint64_t bin = 0; bin < axes[0].bins * axes[1].bins * axes[2].bins; bin++) {
        const size_t cell = cell_of_bin(grid, bin, (size_t[3]){0});
        if (at->body->capacities[cell] == 0) continue;
        if (at->watched.peak) at->watched.peak[bin] = fmax(at->watched.peak[bin], (double)at->next[cell]);
        const Thermal *thermal = &scene->media[at->body->media[cell]].thermal;
        if (at->watched.damage && thermal->frequency_factor > 0)
            at->watched.damage[bin] +=
                step * mean_rate(thermal, body, (double)at->rise[cell], (double)at->next[cell]);
    }
}

/* `level` is the share of the power that is on. */
static bool take_step(March *at, double step, double level) {
    CompactDiffusion *system = &at->body->system;
    const float *capacities = at->body->capacities;
    const float rate = (float)(1 / (GAMMA * step)), on = (float)level, onward = (float)((1 - GAMMA) / GAMMA);
    if (step != at->prepared_step) compact_prepare(system, capacities, (double)rate);
    at->prepared_step = step;
    for (size_t i = 0; i < system->count; i++)
        at->stage[i] = rate * capacities[i] * at->rise[i] + on * at->powers[i];
    TRY(compact_solve(system, at->stage, TOLERANCE));
    for (size_t i = 0; i < system->count; i++)
        at->next[i] =
            rate * capacities[i] * (at->rise[i] + onward * (at->stage[i] - at->rise[i])) + on * at->powers[i];
    TRY(compact_solve(system, at->next, TOLERANCE));
    if (at->watched.peak || at->watched.damage) watch(at, step);
    memcpy(at->rise, at->next, system->count * sizeof *at->rise);
    return true;
}

/* For damage, steps start short after the light has switched; `shortest` is the length of a pulse. */
static bool advance(March *at, double span, double level, double shortest) {
    if (!(span > 0)) return true;
    /* Where heat hardly moves it is one straight line, and few steps do. */
    const double steps = span < at->cell_time / 4 ? STEPS_IN_SHORT_SPAN
                         : at->watched.damage     ? 3 * STEPS_IN_SPAN
                                                  : STEPS_IN_SPAN;
    const double longest = span / steps;
    double step = at->watched.damage ? fmin(fmax(shortest, at->cell_time) / 64, longest) : longest;
    double left = span;
    while (left > 1e-9 * span) {
        const double taken = left < 1.001 * step ? left : step;
        TRY(take_step(at, taken, level));
        left -= taken;
        step = fmin(1.5 * step, longest);
    }
    return true;
}

/* Pulses long past act as their mean power, spread evenly about each. Damage needs them all. */
static bool follow(March *at, const Schedule *schedule) {
    const double width = schedule->width, period = schedule->period;
    const uint64_t first =
        at->watched.damage || schedule->pulses <= FOLLOWED_PULSES ? 0 : schedule->pulses - FOLLOWED_PULSES;
    if (first) {
        TRY(advance(at, (double)first * period, width / period, 0));
        TRY(advance(at, (period - width) / 2, 0, 0));
    }
    for (uint64_t i = first; i < schedule->pulses; i++) {
        const double left = i + 1 < schedule->pulses ? period : schedule->duration - (double)i * period;
        TRY(advance(at, fmin(width, left), 1, width));
        if (left - width > 1e-14 * schedule->duration) TRY(advance(at, left - width, 0, width));
    }
    return true;
}

static double cell_time_of(const HeatGrid *grid) {
    const Scene *scene = grid->space.scene;
    double width = INFINITY, time = INFINITY;
    for (size_t axis = 0; axis < 3; axis += grid->space.is_radial ? 2 : 1)
        width = fmin(width, axis_width(&grid->space.axes[axis]) * grid->metre);
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Thermal *thermal = &scene_region_medium(scene, i)->thermal;
        time = fmin(time, 1 / (6 * thermal->conductivity / (thermal->heat_capacity * width * width) +
                               thermal->perfusion));
    }
    return time;
}

bool march(Body *body, const Schedule *schedule, float *field, Watched watched, TurbidError *error) {
    if (watched.damage && schedule->pulses > MOST_DAMAGING_PULSES)
        return refuse(error,
                      "damage follows every pulse, up to %d, but this train has %" PRIu64
                      "; give its mean power as steady light",
                      MOST_DAMAGING_PULSES, schedule->pulses);
    const size_t count = body->system.count;
    float *arrays = calloc(3 * count, sizeof *arrays);
    if (!arrays) return fail(error, "out of memory");
    March at = {body,
                watched,
                field,
                arrays,
                arrays + count,
                arrays + 2 * count,
                .cell_time = cell_time_of(&body->grid)};
    const bool ok = follow(&at, schedule) || fail(error, NO_CONVERGENCE);
    memcpy(field, at.rise, count * sizeof *field);
    free(arrays);
    return ok;
}

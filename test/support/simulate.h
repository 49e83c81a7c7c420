/* Runs a scene in this process, and compares its results with expected values:
 *
 *     const Simulation *run = simulate("units: mm\nmedia: {gel: {mua: %g, mus: 0}}\n...", mua);
 *     assert_agrees(simulated_total(run, "absorbed"), 1 - exp(-mua));
 *
 * Every simulation checks that its energy balances, and lives until the test ends. */
#ifndef TURBID_TEST_SIMULATE_H
#define TURBID_TEST_SIMULATE_H

#include "base/range.h"
#include "tally/normalise.h"

#include <check.h>
#include <math.h>

typedef struct Simulation {
    Scene scene;
    Layout layout;
    Sums sums;
    char digest[DIGEST_SIZE];
    const struct Simulation *earlier;
} Simulation;

typedef struct {
    const char *backend; /* by default the fastest */
    const Range *ranges; /* run one after another; by default the scene's photons, from 0 */
    size_t range_count;
} SimulationPlan;

/* The scene is YAML, formatted as by printf. */
const Simulation *simulate_with(SimulationPlan plan, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* With this importance map in place of the one that the scene would get. */
const Simulation *simulate_with_map(ImportanceMap *map, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define simulate(...) simulate_with((SimulationPlan){0}, __VA_ARGS__)

/* A part of the energy balance, by its name in the summary. */
Estimate simulated_total(const Simulation *run, const char *name);
/* The absorption in a layer or tissue. */
Estimate simulated_tissue(const Simulation *run, size_t tissue);
/* The power that a detector caught from a separate source, or from all if that is 0. */
Estimate simulated_signal(const Simulation *run, const char *detector, size_t source);
/* A normalised bin, counted in C order. */
Estimate simulated_bin(const Simulation *run, const char *tally, uint64_t bin);
Estimate simulated_outside(const Simulation *run, const char *tally);

/* The mean of independent samples, with its standard error. */
Estimate sample_mean(const double *samples, size_t count);

/* Within 4 combined standard errors of a reference that has an error of its own. A noisy estimate would agree
 * with anything, so its error may be at most `most_error`. */
#define assert_agrees_within(estimate, reference, most_error)                                                \
    do {                                                                                                     \
        const Estimate ours = (estimate), theirs = (reference);                                              \
        ck_assert_msg(ours.error <= (most_error), "%s is %.9g +- %.2g, too noisy to be held against %.9g",   \
                      #estimate, ours.mean, ours.error, theirs.mean);                                        \
        ck_assert_msg(fabs(ours.mean - theirs.mean) <= 4 * hypot(ours.error, theirs.error),                  \
                      "%s is %.9g +- %.2g, not %.9g +- %.2g", #estimate, ours.mean, ours.error, theirs.mean, \
                      theirs.error);                                                                         \
    } while (0)
/* The same with an error of at most 5% of the reference. */
#define assert_agrees_with(estimate, reference)                                                              \
    assert_agrees_within(estimate, reference, 0.05 * fabs(theirs.mean))
/* The same for an exact value, which single precision may miss by a part in a million. */
#define assert_agrees(estimate, exact) assert_agrees_with(estimate, exact_value(exact))
#define assert_agrees_with_zero(estimate, most_error)                                                        \
    assert_agrees_within(estimate, exact_value(0), most_error)
static inline Estimate exact_value(double exact) { return (Estimate){exact, fabs(exact) * 1e-6 / 4}; }

/* For results in which chance plays no part. */
#define assert_close(value, exact, relative)                                                                 \
    ck_assert_msg(fabs((value) - (exact)) <= (relative)*fabs((double)(exact)), "%s is %.12g, not %.12g",     \
                  #value, (double)(value), (double)(exact))

#endif

/* What a run computes: the transport of photons through a scene, or the diffraction by a grating.
 *
 * To the rest of the program, every problem is a range of numbered items whose scores add up in an array of
 * exact counters. Each kind has one table of functions for its results (result/problem_type.h), and one for
 * running it (run/runner.h). */
#ifndef TURBID_RESULT_PROBLEM_H
#define TURBID_RESULT_PROBLEM_H

#include "rcwa/sweep.h"
#include "result/summary.h"

typedef enum { PROBLEM_TRANSPORT, PROBLEM_GRATING, PROBLEM_KINDS } ProblemKind;

/* It borrows its data. */
typedef struct {
    ProblemKind kind;
    union {
        const Scene *scene;
        const GratingSweep *gratings;
    };
} Problem;

static inline Problem transport_problem(const Scene *scene) {
    return (Problem){PROBLEM_TRANSPORT, .scene = scene};
}

static inline Problem grating_problem(const GratingSweep *gratings) {
    return (Problem){PROBLEM_GRATING, .gratings = gratings};
}

/* For messages. */
typedef struct {
    const char *input;    /* "scene" or "input" */
    const char *items;    /* "photons" or "points" */
    const char *contents; /* what its result holds */
} ProblemWords;

typedef struct {
    uint64_t items, counters;
    /* In a sweep of scenes, the items are `parts` parts that each run the same `part_items` photon numbers:
     * see tally/parts.h. Any other problem is one part. */
    bool has_parts;
    uint64_t parts, part_items;
    bool is_random; /* its items are samples under `seed`; otherwise each is a point to solve */
    uint64_t seed;
} ProblemSize;

ProblemWords problem_words(Problem problem);
ProblemSize problem_size(Problem problem);

/* Whether the two ask for the same sums. The seed, the count of photons and the limit of records may differ,
 * and either may have yet to get its importance map. */
bool problem_is_same(Problem problem, Problem other);
/* For two that are the same: whether a count is worth the same in both, as far as that is known. */
bool problem_has_same_quanta(Problem problem, Problem other);

/* Fills in what follows from the sums: the digest, the energy balance and the precision reached. */
void problem_summarise(Problem problem, const Sums *sums, Summary *summary);

#endif

/* The runs of an input, whether it is a scene, a file of several, or a grating. */
#ifndef TURBID_API_RUNS_H
#define TURBID_API_RUNS_H

#include "load/input.h"
#include "result/problem.h"

/* Zeroed, it is empty. A grating is one run, whose scene is unused. */
typedef struct {
    ProblemKind kind;
    InputRuns list;
    GratingSweep gratings;
} Runs;

static inline ProblemKind input_kind(const Input *input) {
    return input_is_grating(input) ? PROBLEM_GRATING : PROBLEM_TRANSPORT;
}

/* Refuses an input of another kind. */
bool runs_read(Input *input, ProblemKind kind, Runs *runs, TurbidError *error);
void runs_clear(Runs *runs);
Problem runs_problem(const Runs *runs, size_t index);

#endif

/* Rigorous coupled-wave analysis of one grating. */
#ifndef TURBID_RCWA_SOLVE_H
#define TURBID_RCWA_SOLVE_H

#include "rcwa/budget.h"
#include "rcwa/grating.h"
#include "rcwa/mode_table.h"

#include <stdatomic.h>

/* Shares of the incident power. */
typedef struct {
    double reflected, transmitted;
    /* Of a transmitted order: Q, U and V over I, where Q = 1 is p. Zeros if unknown. */
    double polarization[3];
} Efficiency;

typedef struct {
    OrderBox box;       /* the caller chooses it; orders beyond the harmonics get zeros */
    Efficiency *orders; /* the caller's, with room for the box */
    Efficiency total;   /* over all harmonics */
    uint64_t eigenproblems_solved, eigenproblems_reused;
} Diffraction;

/* What a solution may use. Its bits depend on none of these, and the pointers may be NULL. */
typedef struct {
    ModeTable *table;
    MemoryBudget *memory;
    uint32_t threads;
    const atomic_bool *cut; /* once it is set, the solution fails at its next slice */
} SolverMeans;

/* Call it before the rest; threads may do so at once. Refuses, saying what is missing, without OpenBLAS. */
bool solver_open(TurbidError *error);
/* The most memory that one solution takes. UINT64_MAX if that is too much to count. */
uint64_t solver_bytes(const Grating *grating, uint32_t threads);
/* With the grating's `orders`, whatever its tolerance. Threads may call it at once. */
bool grating_solve(const Grating *grating, SolverMeans means, Diffraction *diffraction, TurbidError *error);

#endif

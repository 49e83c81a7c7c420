/* The points of a grating's input as items and counters of the engine. Stored sums depend on this layout. */
#ifndef TURBID_RCWA_SWEEP_H
#define TURBID_RCWA_SWEEP_H

#include "rcwa/converge.h"
#include "rcwa/input.h"
#include "sums/sums.h"
#include "tally/block.h"

/* Zeroed, it is empty. */
typedef struct {
    GratingInput *input;
    char *text;          /* that of grating_input_to_yaml */
    atomic_uint *owners; /* the count of the copies that share those two */
    OrderBox box;        /* holds the orders that propagate at any point */
    bool has_box;        /* the box is unknown until every point has been checked */
    uint64_t points;
    /* Items go through the axes that leave the modes alone fastest, so runs of `affinity` items share them.
     */
    bool is_inner[MAX_SWEEP_AXES];
    uint64_t affinity;
    bool lacks_truncation; /* its sums come from format 1, which has no counters for that */
} GratingSweep;

/* Takes over the input, which may be NULL after a failure to read it. Leaves the box to the caller. */
bool gratings_create(GratingInput *input, GratingSweep *gratings, TurbidError *error);
/* A copy that shares the input. Each copy is released with gratings_free. */
GratingSweep gratings_share(const GratingSweep *gratings);
void gratings_free(GratingSweep *gratings);
/* Checks every point and sets the box. `bytes` gets the most that one point is sure to need. */
bool gratings_check(GratingSweep *gratings, uint32_t threads, uint64_t *bytes, TurbidError *error);

uint64_t gratings_point(const GratingSweep *gratings, uint64_t item);

/* The count of one item's counters, and that of all items' with the engine's counter after each. */
uint64_t gratings_width(const GratingSweep *gratings);
uint64_t gratings_counters(const GratingSweep *gratings);
/* An item's counters as blocks, in their order, without the engine's. Returns their count; with `blocks` NULL
 * it only counts. */
size_t gratings_blocks(const GratingSweep *gratings, Block *blocks);

/* An item is run once, so a counter can hold the bits of a number. */
void gratings_deposit(const Diffraction *diffraction, Truncation truncation, Batch *batch);
/* One point's totals, without its orders. The efficiencies and the error of a point that is not solved are
 * NaN. */
Diffraction gratings_totals(const GratingSweep *gratings, const Sums *sums, uint64_t point);
/* Orders are numbered in the box. */
Efficiency gratings_order(const GratingSweep *gratings, const Sums *sums, uint64_t point, uint64_t order);
/* For sums that lack it, the error is NaN and the orders are 0. */
Truncation gratings_truncation(const GratingSweep *gratings, const Sums *sums, uint64_t point);

/* Totals and extremes over the points that are solved. */
typedef struct {
    uint64_t eigenproblems_solved, eigenproblems_reused;
    uint64_t unconverged, unknown; /* points that missed their tolerance, and points with an unknown error */
    double error;                  /* the greatest that is known */
    uint64_t least_orders, most_orders;
    uint64_t first_unconverged;
} GratingOverview;

GratingOverview gratings_overview(const GratingSweep *gratings, const Sums *sums);

#endif

/* The points of a grating's input as items and counters of the engine. Stored sums depend on this layout. */
#ifndef TURBID_GRATING_SURVEY_H
#define TURBID_GRATING_SURVEY_H

#include "grating/converge.h"
#include "input/grating_input.h"
#include "tally/block.h"
#include "tally/sums.h"

/* Owns all that it points to. Zeroed, it is empty. */
typedef struct {
    GratingInput *input;
    char *text;   /* that of grating_input_to_yaml */
    OrderBox box; /* holds the orders that propagate at any point */
    uint64_t points;
    /* Items go through the axes that leave the modes alone fastest, so runs of `kin` items share them. */
    bool is_inner[MAX_SWEEP_AXES];
    uint64_t kin;
    bool lacks_truncation; /* its sums come from format 1, which has no counters for that */
} Survey;

/* Takes over the input, which may be NULL after a failure to read it. Leaves the box to the caller. */
bool survey_create(GratingInput *input, Survey *survey, TurbidError *error);
void survey_free(Survey *survey);
/* Checks every point and sets the box. `bytes` gets the most that one point is sure to need. */
bool survey_check(Survey *survey, uint32_t threads, uint64_t *bytes, TurbidError *error);

uint64_t survey_point(const Survey *survey, uint64_t item);

/* Of one item, and of all with the engine's. */
uint64_t survey_width(const Survey *survey);
uint64_t survey_counters(const Survey *survey);
/* An item's counters as blocks, in their order, without the engine's. Returns their count; with `blocks` NULL
 * it only counts. */
size_t survey_blocks(const Survey *survey, Block *blocks);

/* An item is run once, so a counter can hold the bits of a number. */
void survey_deposit(const Diffraction *diffraction, Truncation truncation, Batch *batch);
/* Without its orders. The efficiencies and the error of a point that is not solved are NaN. */
Diffraction survey_totals(const Survey *survey, const Sums *sums, uint64_t point);
/* Orders are numbered in the box. */
Efficiency survey_order(const Survey *survey, const Sums *sums, uint64_t point, uint64_t order);
/* For sums that lack it, the error is NaN and the orders are 0. */
Truncation survey_truncation(const Survey *survey, const Sums *sums, uint64_t point);

/* Of all the points that are solved. */
typedef struct {
    uint64_t eigenproblems_solved, eigenproblems_reused;
    uint64_t unconverged, unknown; /* points that missed their tolerance, and points with an unknown error */
    double error;                  /* the greatest that is known */
    uint64_t least_orders, most_orders;
    uint64_t first_unconverged;
} SurveyOverview;

SurveyOverview survey_overview(const Survey *survey, const Sums *sums);

#endif

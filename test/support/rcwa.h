/* Gratings built in C, and their efficiencies. */
#ifndef TURBID_TEST_RCWA_H
#define TURBID_TEST_RCWA_H

#include "rcwa/converge.h"
#include "support/suite.h"

#include <math.h>

enum { REACH = 4, SIDE = 2 * REACH + 1, MOST_LAYERS = 4 };

static const ComplexIndex AIR = {1, 0}, GLASS = {1.5, 0}, METAL = {0.22, 6.71};

typedef struct {
    Efficiency orders[SIDE][SIDE], total;
    uint64_t solved, reused;
} Answer;

#define ORDER(answer, m, n) (answer).orders[REACH + (m)][REACH + (n)]

typedef struct {
    Grating grating;
    GratingLayer layers[MOST_LAYERS];
    Motif shapes[MOST_LAYERS][2];
} Sample;

/* Without `truncation`, it solves once, with the sample's orders. */
static inline Answer answer_of(Sample sample, SolverMeans means, Truncation *truncation) {
    sample.grating.layers = sample.layers;
    for (size_t i = 0; i < MOST_LAYERS; i++) sample.layers[i].shapes = sample.shapes[i];
    Answer answer;
    Diffraction result = {.box = {{-REACH, -REACH}, {REACH, REACH}}, .orders = (Efficiency *)answer.orders};
    TurbidError error = {0};
    const bool is_solved = solver_open(&error) &&
                           (truncation ? grating_converge(&sample.grating, means, &result, truncation, &error)
                                       : grating_solve(&sample.grating, means, &result, &error));
    ck_assert_msg(is_solved, "%s", error.message);
    answer.total = result.total;
    answer.solved = result.eigenproblems_solved;
    answer.reused = result.eigenproblems_reused;
    return answer;
}

static inline Answer solve_with(Sample sample, ModeTable *table, uint32_t threads) {
    return answer_of(sample, (SolverMeans){.table = table, .threads = threads}, NULL);
}

static inline Answer converge(Sample sample, Truncation *truncation) {
    return answer_of(sample, (SolverMeans){.threads = 1}, truncation);
}

static inline Answer solve(Sample sample) { return solve_with(sample, NULL, 1); }

static inline double lost(Answer answer) { return 1 - answer.total.reflected - answer.total.transmitted; }

static inline double difference(Answer a, Answer b) {
    double sum = 0;
    for (size_t m = 0; m < SIDE; m++)
        for (size_t n = 0; n < SIDE; n++)
            sum += fabs(a.orders[m][n].reflected - b.orders[m][n].reflected) +
                   fabs(a.orders[m][n].transmitted - b.orders[m][n].transmitted);
    return sum;
}

static inline Sample lines(void) {
    return (Sample){.grating = {.period = {1, 0},
                                .n_above = AIR,
                                .n_below = GLASS,
                                .layer_count = 1,
                                .light = {0.633, 10, 0, 90},
                                .orders = 40},
                    .layers = {{.thickness = 0.5, .n = AIR, .slices = 1, .shape_count = 1}},
                    .shapes = {{{.type = MOTIF_LINE, .width = 0.5, .n = GLASS}}}};
}

static inline Sample cones(uint64_t orders) {
    return (Sample){.grating = {.period = {0.5, 0.5},
                                .n_above = AIR,
                                .n_below = GLASS,
                                .layer_count = 1,
                                .light = {0.633, 20, 0, 90},
                                .orders = orders},
                    .layers = {{.thickness = 0.3, .n = AIR, .slices = 7, .shape_count = 1}},
                    .shapes = {{{.type = MOTIF_CONE, .top_radius = 0.1, .bottom_radius = 0.2, .n = GLASS}}}};
}

#endif

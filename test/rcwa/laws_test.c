/* What must hold for any grating, tried on seeded ones. */
#include "support/random.h"
#include "support/rcwa.h"

#ifdef TURBID_LAPACK

/* Each layer has one centred shape, or none. */
static Sample random_sample(TestRandom *random, bool is_crossed, bool absorbs) {
    Sample sample = {.grating = {.period = {random_between(random, 0.5, 1),
                                            is_crossed ? random_between(random, 0.5, 1) : 0},
                                 .n_above = {random_between(random, 1, 1.3), 0},
                                 .n_below = {random_between(random, 1, 1.6), 0},
                                 .layer_count = 1 + random_below(random, 3),
                                 .orders = is_crossed ? 2 : 4 + random_below(random, 8)}};
    PlaneWave *light = &sample.grating.light;
    light->wavelength = random_between(random, 0.7, 1);
    light->theta = random_below(random, 4) ? random_between(random, 0, 85) : 0;
    light->phi =
        random_below(random, 3) ? 90 * (double)random_below(random, 4) : random_between(random, 0, 360);
    light->polarization = random_between(random, 0, 180);
    for (size_t i = 0; i < sample.grating.layer_count; i++) {
        sample.layers[i] =
            (GratingLayer){.n = AIR, .slices = 2, .shape_count = i != 1 || random_below(random, 2)};
        sample.layers[i].thickness = random_between(random, 0.05, 0.5);
        Motif *shape = &sample.shapes[i][0];
        shape->type = is_crossed ? (MotifType)random_below(random, 4) : MOTIF_LINE;
        shape->top_radius = shape->radius = random_between(random, 0.03, 0.12);
        shape->bottom_radius = random_between(random, 0.03, 0.12);
        shape->width = 2 * shape->radius;
        shape->length = 2 * shape->bottom_radius;
        shape->n.n = random_between(random, 0.3, 3.5);
        shape->n.k = absorbs ? random_between(random, 0.1, 4) : 0;
    }
    return sample;
}

static Sample shifted(Sample sample, double x, double y) {
    for (size_t i = 0; i < MOST_LAYERS; i++)
        for (size_t j = 0; j < 2; j++) {
            sample.shapes[i][j].center[0] += x;
            sample.shapes[i][j].center[1] += y;
        }
    return sample;
}

/* A second shape in each layer, which leaves no symmetry. */
static Sample lopsided(Sample sample) {
    for (size_t i = 0; i < MOST_LAYERS; i++) {
        sample.shapes[i][1] = (Motif){.type = sample.shapes[i][0].type,
                                      .center = {0.2, 0.15},
                                      .width = 0.1,
                                      .length = 0.2,
                                      .radius = 0.06,
                                      .top_radius = 0.03,
                                      .bottom_radius = 0.06,
                                      .n = GLASS};
        sample.layers[i].shape_count *= 2;
    }
    return sample;
}

START_TEST(symmetric_gratings_equal_shifted_ones) {
    TestRandom random = {.seed = 2};
    for (int32_t i = 0; i < 48; i++) {
        const bool absorbs = i % 3 == 0;
        Sample sample = random_sample(&random, i % 2, absorbs);
        const Answer centred = solve(sample);
        ck_assert_double_lt(difference(centred, solve(shifted(sample, 0.11, 0.07))), 1e-9);
        ck_assert(absorbs ? lost(centred) > 0 && lost(centred) < 1 : fabs(lost(centred)) < 1e-9);
        /* This turns a planar mount into a conical one. */
        sample.grating.light.phi += 1e-9;
        ck_assert_double_lt(difference(centred, solve(sample)), 1e-8);
    }
}
END_TEST

START_TEST(lopsided_gratings_conserve_energy_and_are_reciprocal) {
    TestRandom random = {.seed = 3};
    for (int32_t i = 0; i < 24; i++) {
        Sample sample = lopsided(random_sample(&random, i % 2, i % 3 == 0));
        double specular[2] = {0, 0};
        for (int32_t run = 0; run < 4; run++) {
            sample.grating.light.polarization = 90 * (run % 2);
            if (run == 2) sample.grating.light.phi += 180;
            const Answer answer = solve(sample);
            specular[run / 2] += ORDER(answer, 0, 0).reflected;
            if (i % 3) ck_assert_double_eq_tol(lost(answer), 0, 1e-9);
        }
        ck_assert_double_eq_tol(specular[0], specular[1], 1e-9);
    }
}
END_TEST

/* A quarter turn takes x to y, and a line to a rectangle as wide as the cell. */
static Sample turned(Sample sample) {
    const Sample old = sample;
    for (size_t axis = 0; axis < 2; axis++) sample.grating.period[axis] = old.grating.period[1 - axis];
    sample.grating.light.phi += 90;
    for (size_t i = 0; i < MOST_LAYERS; i++)
        for (size_t j = 0; j < 2; j++) {
            const Motif *from = &old.shapes[i][j];
            Motif *to = &sample.shapes[i][j];
            to->center[0] = -from->center[1];
            to->center[1] = from->center[0];
            to->width = from->type == MOTIF_LINE ? sample.grating.period[0] : from->length;
            to->length = from->width;
            if (from->type == MOTIF_LINE) to->type = MOTIF_RECTANGLE;
        }
    return sample;
}

START_TEST(a_quarter_turn_only_renames_the_orders) {
    TestRandom random = {.seed = 4};
    for (int32_t i = 0; i < 24; i++) {
        Sample sample = lopsided(random_sample(&random, i % 2, i % 3 == 0));
        if (i % 2 == 0) sample.grating.period[1] = 0.8;
        const Answer before = solve(sample), after = solve(turned(sample));
        Answer renamed = after;
        for (int32_t m = -REACH; m <= REACH; m++)
            for (int32_t n = -REACH; n <= REACH; n++) ORDER(renamed, m, n) = ORDER(after, -n, m);
        ck_assert_double_lt(difference(before, renamed), 1e-9);
    }
}
END_TEST

START_TEST(neither_threads_nor_a_table_change_a_bit) {
    ModeTable *table = mode_table_open((ModeTableOptions){.memory_bytes = 1 << 28});
    TestRandom random = {.seed = 5};
    for (int32_t i = 0; i < 12; i++) {
        Sample sample = random_sample(&random, i % 2, i % 3 == 0);
        const Answer alone = solve(sample), filling = solve_with(sample, table, 3),
                     reading = solve_with(sample, table, 2);
        ck_assert_mem_eq(&alone, &filling, sizeof alone);
        ck_assert_mem_eq(&alone, &reading, offsetof(Answer, solved));
        ck_assert_uint_eq(reading.reused, alone.solved + alone.reused);
        sample.layers[0].thickness *= 2;
        sample.grating.n_below.n += 0.1;
        ck_assert_uint_eq(solve_with(sample, table, 1).solved, 0);
        double *const keyed[] = {&sample.grating.light.wavelength, &sample.grating.light.theta,
                                 &sample.grating.period[0],        &sample.layers[0].n.k,
                                 &sample.shapes[0][0].n.n,         &sample.shapes[0][0].center[0]};
        *keyed[i / 2] += 0.01;
        ck_assert_double_eq(difference(solve_with(sample, table, 1), solve(sample)), 0);
    }
    mode_table_close(table);
}
END_TEST

SUITE(rcwa_laws) {
    tcase_add_test(tests, symmetric_gratings_equal_shifted_ones);
    tcase_add_test(tests, lopsided_gratings_conserve_energy_and_are_reciprocal);
    tcase_add_test(tests, a_quarter_turn_only_renames_the_orders);
    tcase_add_test(tests, neither_threads_nor_a_table_change_a_bit);
}

#else
START_TEST(it_needs_openblas) { skip_test("turbid was built without OpenBLAS"); }
END_TEST

SUITE(rcwa_laws) { tcase_add_test(tests, it_needs_openblas); }
#endif

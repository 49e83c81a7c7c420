/* Converged answers against another solver's, and estimated errors against true ones. */
#include "support/random.h"
#include "support/rcwa.h"

#ifdef TURBID_LAPACK

/* From fmmax; see round_shapes_match_fmmax. */
static const double PILLARS_REFLECT = 0.082219, PILLARS_TRANSMIT = 0.917779;

static Sample one_layer(double period, double thickness, PlaneWave light, Motif shape, uint64_t orders) {
    Sample sample = cones(orders);
    sample.grating.period[0] = sample.grating.period[1] = period;
    sample.grating.light = light;
    sample.layers[0].thickness = thickness;
    sample.shapes[0][0] = shape;
    return sample;
}

static Motif disk(double x, double y, double radius, double n) {
    return (Motif){.type = MOTIF_DISK, .center = {x, y}, .radius = radius, .n = {n, 0}};
}

static Sample two_shapes(Motif one, Motif other, uint64_t orders) {
    Sample sample = one_layer(0.6, 0.25, (PlaneWave){0.8, 20, 0, 90}, one, orders);
    sample.shapes[0][1] = other;
    sample.layers[0].shape_count = 2;
    return sample;
}

static Sample pillars(uint64_t orders) {
    Sample sample = one_layer(0.65, 0.8, (PlaneWave){1.55, 0, 0, 90}, disk(0, 0, 0.2515, 3.361), orders);
    sample.grating.n_below.n = 1.45;
    return sample;
}

static Sample with_tolerance(Sample sample, double tolerance) {
    sample.grating.tolerance = tolerance;
    sample.grating.orders = 5000;
    return sample;
}

/* The values are those of fmmax 1.7.1 with its Jones field (JONES_DIRECT_FOURIER), in double precision, on
 * pictures of 1,200 pixels a side and with 401 harmonics; for the pillars, 2,048 pixels and 997
 * harmonics. */
START_TEST(round_shapes_match_fmmax) {
    const Motif bar = {
        .type = MOTIF_RECTANGLE, .center = {0.15, 0}, .width = 0.15, .length = 0.3, .n = {2, 0}};
    const struct {
        Sample sample;
        double reflected, straight; /* all that is reflected, and order [0, 0] transmitted */
    } known[] = {
        {pillars(13), PILLARS_REFLECT, PILLARS_TRANSMIT},
        {one_layer(0.5, 0.3, (PlaneWave){0.633, 0, 0, 90}, disk(0, 0, 0.15, 2), 8), 0.026225, 0.335212},
        {two_shapes(disk(-0.15, 0, 0.1, 2.5), bar, 8), 0.016173, 0.879053},
        {two_shapes(disk(-0.12, -0.1, 0.15, 2), disk(0.15, 0.12, 0.1, 2.5), 5), 0.023226, 0.907294},
        {cones(7), 0.016055, 0.854221}};
    const Answer answer = solve(known[_i].sample);
    ck_assert_double_eq_tol(answer.total.reflected, known[_i].reflected, 1e-3);
    ck_assert_double_eq_tol(ORDER(answer, 0, 0).transmitted, known[_i].straight, 1e-3);
    ck_assert_double_eq_tol(lost(answer), 0, 1e-9);
}
END_TEST

START_TEST(the_error_of_few_orders_covers_the_pillars) {
    for (uint64_t orders = 0; orders <= 8; orders++) {
        Truncation truncation;
        const Answer answer = converge(pillars(orders), &truncation), plain = solve(pillars(orders));
        ck_assert_double_eq(difference(answer, plain), 0);
        ck_assert_uint_eq(truncation.orders, orders);
        ck_assert_double_lt(fabs(answer.total.reflected - PILLARS_REFLECT), truncation.error);
    }
}
END_TEST

/* Lalanne and Hugonin's lamellar grating, whose exact R(0) is 0.84848. Its error falls only as 1 / orders. */
START_TEST(metal_lines_converge_to_their_exact_value) {
    Sample sample = with_tolerance(lines(), 1e-3);
    sample.grating.n_below = sample.shapes[0][0].n = METAL;
    sample.layers[0].thickness = 1;
    sample.grating.light = (PlaneWave){1, 30, 0, 0};
    for (int32_t is_limited = 0; is_limited < 2; is_limited++) {
        sample.grating.max_orders = is_limited ? 40 : 0;
        Truncation truncation;
        const Answer answer = converge(sample, &truncation);
        ck_assert(truncation.is_unconverged == is_limited && (truncation.error > 1e-3) == is_limited);
        ck_assert(!is_limited || truncation.orders == 32);
        const double error = fabs(ORDER(answer, 0, 0).reflected - 0.84848);
        ck_assert(error < truncation.error && error > truncation.error / 3);
    }
}
END_TEST

START_TEST(seeded_lines_meet_their_tolerance) {
    TestRandom random = {.seed = 6};
    for (int32_t i = 0; i < 16; i++) {
        Sample sample = lines();
        sample.shapes[0][0].width = random_between(&random, 0.1, 0.9);
        sample.shapes[0][0].n.n = random_between(&random, 1.3, 3.5);
        sample.layers[0].thickness = random_between(&random, 0.1, 1);
        sample.grating.light.wavelength = random_between(&random, 0.7, 2);
        sample.grating.light.theta = random_between(&random, 0, 60);
        sample.grating.light.polarization = 90 * (i % 2);
        Truncation truncation;
        const Answer answer = converge(with_tolerance(sample, 1e-3), &truncation);
        ck_assert(!truncation.is_unconverged && truncation.error <= 1e-3);
        sample.grating.orders = truncation.orders;
        ck_assert_double_eq(difference(answer, solve(sample)), 0);
        sample.grating.orders = 4 * truncation.orders;
        const Answer fine = solve(sample);
        for (int32_t m = -REACH; m <= REACH; m++) {
            ck_assert_double_eq_tol(ORDER(answer, m, 0).reflected, ORDER(fine, m, 0).reflected, 1e-3);
            ck_assert_double_eq_tol(ORDER(answer, m, 0).transmitted, ORDER(fine, m, 0).transmitted, 1e-3);
        }
    }
}
END_TEST

/* Up to 4 orders, the slit's answers agree to 0.01 and are off by 0.05. */
START_TEST(orders_that_miss_a_slit_do_not_vouch_for_each_other) {
    Sample sample = lines();
    sample.grating = (Grating){.period = {0.9, 0},
                               .n_above = AIR,
                               .n_below = AIR,
                               .layer_count = 1,
                               .light = {1.1, 0, 0, 0},
                               .orders = 4};
    sample.layers[0].thickness = 0.3;
    sample.shapes[0][0] = (Motif){.type = MOTIF_LINE, .width = 0.87, .n = METAL};
    Truncation truncation;
    const Answer rough = converge(sample, &truncation);
    sample.grating.orders = 91;
    ck_assert_double_lt(fabs(rough.total.reflected - solve(sample).total.reflected), truncation.error);
    sample.grating.orders = 4;
    sample.shapes[0][0].width = 0.899;
    converge(sample, &truncation);
    ck_assert(isnan(truncation.error));
}
END_TEST

START_TEST(a_film_is_exact) {
    Sample sample = with_tolerance(lines(), 1e-3);
    sample.layers[0] = (GratingLayer){.thickness = 0.3, .n = {2, 0}};
    Truncation truncation;
    converge(sample, &truncation);
    ck_assert(truncation.error == 0 && truncation.orders == 0 && !truncation.is_unconverged);
}
END_TEST

/* Where the shapes lie in the cell must not change how the normal field divides it, even where they touch. */
START_TEST(mixed_shapes_may_be_shifted_and_mirrored) {
    const Motif others[] = {
        disk(0.3, 0, 0.2, 3),
        disk(0.3, 0.3, 0.05, 3),
        {.type = MOTIF_LINE, .center = {0.2}, .width = 0.2, .n = GLASS},
        {.type = MOTIF_RECTANGLE, .center = {0.3, 0}, .width = 0.4, .length = 0.1, .n = METAL},
        {.type = MOTIF_RECTANGLE, .center = {0.2, 0.23}, .width = 0.1, .length = 0.3, .n = GLASS}};
    Sample sample = two_shapes(disk(0, 0, 0.1, 2), others[_i], 2);
    const Answer answer = solve(sample);
    for (size_t i = 0; i < 2; i++) {
        sample.shapes[0][i].center[0] += 0.137;
        sample.shapes[0][i].center[1] = 0.211 - sample.shapes[0][i].center[1];
    }
    const Answer mirrored = solve(sample);
    Answer renamed = mirrored;
    for (int32_t m = -REACH; m <= REACH; m++)
        for (int32_t n = -REACH; n <= REACH; n++) ORDER(renamed, m, n) = ORDER(mirrored, m, -n);
    ck_assert_double_lt(difference(answer, renamed), 1e-9);
}
END_TEST

SUITE(rcwa_converge) {
    tcase_add_loop_test(tests, round_shapes_match_fmmax, 0, 5);
    tcase_add_test(tests, the_error_of_few_orders_covers_the_pillars);
    tcase_add_test(tests, metal_lines_converge_to_their_exact_value);
    tcase_add_test(tests, seeded_lines_meet_their_tolerance);
    tcase_add_test(tests, orders_that_miss_a_slit_do_not_vouch_for_each_other);
    tcase_add_test(tests, a_film_is_exact);
    tcase_add_loop_test(tests, mixed_shapes_may_be_shifted_and_mirrored, 0, 5);
}

#else
START_TEST(it_needs_openblas) { skip_test("turbid was built without OpenBLAS"); }
END_TEST

SUITE(rcwa_converge) { tcase_add_test(tests, it_needs_openblas); }
#endif

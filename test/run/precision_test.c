/* Where single precision and integer deposits could lose light. */
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"

static const double WEAK_ABSORPTIONS[] = {1e-15, 1e-9, 1e-6};

START_TEST(weak_absorption_is_mua_times_an_unchanged_fluence) {
#define WEAK_SCENE                                                                                           \
    CYLINDER("radius: 2", "mua: %g, mus: 1")                                                                 \
    POINT_SOURCE "photons: 2e4\n"                                                                            \
                 "tallies: {light: {quantity: fluence}, heat: {quantity: absorption}}"
    const double mua = WEAK_ABSORPTIONS[_i];
    const Simulation *run = simulate(WEAK_SCENE, mua);
    const double fluence = simulated_bin(run, "light", 0).mean;
    ck_assert_double_gt(fluence, 2);
    assert_close(fluence, simulated_bin(simulate(WEAK_SCENE, 0.0), "light", 0).mean, 1e-4);
    assert_close(simulated_bin(run, "heat", 0).mean, mua * fluence, 1e-6);
    assert_close(simulated_total(run, "absorbed").mean, mua * fluence, 1e-2);
}
END_TEST

START_TEST(a_tail_eleven_decades_down_survives_rounding) {
    const Simulation *run =
        simulate(INFINITE("mua: 1, mus: 0") PENCIL_ALONG_Z
                 "photons: 1e5\nroulette: {threshold: 0}\n"
                 "tallies: {depth: {quantity: absorption, z: {from: 0.25, to: 26.25, bins: 26}}}");
    for (uint32_t i = 0; i < 26; i++) {
        const Estimate bin = simulated_bin(run, "depth", i);
        assert_agrees(bin, exp(-0.25 - i) * -expm1(-1));
        ck_assert_double_lt(bin.error, 0.05 * bin.mean);
    }
}
END_TEST

START_TEST(a_clear_medium_has_fluence) {
    const Simulation *run = simulate(CYLINDER("radius: 5", "mua: 0, mus: 0") PENCIL(
        "-7, 0, 0",
        "1, 0, 0") "photons: 1e5\ntallies: {beam: {quantity: fluence, x: {from: -5, to: 5, bins: 10}, "
                   "y: {from: -0.5, to: 0.5, bins: 1}, z: {from: -0.5, to: 0.5, bins: 1}}}");
    for (uint32_t i = 0; i < 10; i++) assert_agrees(simulated_bin(run, "beam", i), 1);
}
END_TEST

/* Only unscattered light stays in so thin a tube. The math suite covers depths too rare to sample. */
START_TEST(ballistic_light_decays_exponentially_across_redrawn_hops) {
    const Simulation *run = simulate(INFINITE("mua: 0, mus: 1") PENCIL_ALONG_Z
                                     "photons: 1e7\nstep_limit: 3\n"
                                     "tallies: {axis: {quantity: fluence, z: {from: 0, to: 14, bins: 7}, r: "
                                     "{from: 0, to: 1e-6, bins: 1}}}");
    for (uint32_t i = 0; i < 7; i++) {
        const double exact = exp(-2.0 * i) * -expm1(-2) / (2 * M_PI * 1e-12), photons = 1e7 * exp(-2.0 * i);
        /* The relative error of a bin is a few times 1 / sqrt(the photons that reach it), as a hop of up to
         * 5.5 mm is scored whole at one point. */
        assert_agrees_within(simulated_bin(run, "axis", i), exact_value(exact), 4 * exact / sqrt(photons));
    }
}
END_TEST

START_TEST(weight_and_time_do_not_drift_in_100000_steps) {
    const double mua = _i ? 1e-6 : 1e-8, length = 1e5;
    const Simulation *run = simulate(INFINITE("mua: %g, mus: 1, n: 1.5") POINT_SOURCE
                                     "photons: 1\ntime_limit: %.17g\ntallies: {all: {quantity: fluence}}",
                                     mua, length * 1.5 / MM_PER_NS);
    assert_close(simulated_total(run, "expired").mean, exp(-mua * length), 2e-7);
    assert_close(simulated_total(run, "absorbed").mean, -expm1(-mua * length), 5e-7);
    assert_close(simulated_bin(run, "all", 0).mean, -expm1(-mua * length) / mua, 5e-7);
}
END_TEST

/* The longest flight there is, at the lowest index, repeated by doubling the sums. */
START_TEST(the_longest_flight_fits_one_bin_for_the_most_photons) {
    const Simulation *run = simulate(INFINITE("mua: 0, mus: 0, n: %g") PENCIL_ALONG_Z
                                     "photons: 1000\ntallies: {all: {quantity: fluence}}",
                                     MIN_INDEX);
    const double length = 0x1p39 / MIN_INDEX;
    ck_assert_double_eq(simulated_total(run, "expired").mean, 1);
    assert_close(simulated_bin(run, "all", 0).mean, length, 1e-6);
    const TallyLayout *layout = &run->layout.tallies[0];
    ck_assert_double_lt(length / layout->quantum, exp2(67.4));
    CounterSum sum = run->sums.sum[layout->first];
    Sums many = {.counters = 1, .sum = &sum, .items = 1000};
    for (; many.items < MAX_PHOTONS; many.items *= 2) sums_add_at(&many, 0, sums_at(&many, 0));
    assert_close(sums_estimate(&many, 0, layout->quantum).mean, length, 1e-6);
}
END_TEST

START_TEST(the_limits_keep_totals_within_127_bits) {
    ck_assert_double_lt((double)MAX_PHOTONS * ((double)MAX_STEP_LIMIT + 1) / WEIGHT_QUANTUM, 0x1p127);
}
END_TEST

/* To light this short-sighted the wall is flat. Adding-doubling (iadpython, good to 5e-4) gives a half space
 * of albedo 0.9 and n = 1.5 a reflectance of 0.25993. */
START_TEST(steps_of_100_nm_count_a_metre_from_the_origin) {
    const Simulation *run = simulate(CYLINDER("radius: 1000", "mua: 1000, mus: 9000, n: 1.5")
                                         PENCIL("-1200, -1600, 1000", "3, 4, 0") "photons: 3e5");
    assert_agrees_with(simulated_total(run, "absorbed"), ((Estimate){1 - 0.25993, 5e-4 / 4}));
}
END_TEST

START_TEST(moving_a_scene_by_a_metre_changes_nothing) {
#define MOVED_SCENE                                                                                          \
    INFINITE("mua: 1000, mus: 9000")                                                                         \
    "source: {type: isotropic, position: [%d, 0, 0]}\nphotons: 1e4\n"                                        \
    "tallies: {shells: {quantity: fluence, radius: {from: 0, to: 0.002, bins: 40, center: [%d, 0, 0]}}}"
    ck_assert_str_eq(simulate(MOVED_SCENE, 1000, 1000)->digest, simulate(MOVED_SCENE, 0, 0)->digest);
}
END_TEST

START_TEST(sums_do_not_sag) {
#ifdef __SANITIZE_ADDRESS__
    const uint64_t most = 1000000;
#else
    const uint64_t most = 100000000;
#endif
    for (uint64_t photons = 100; photons <= most; photons *= 100) {
        const Simulation *run = simulate(
            CYLINDER("radius: 0.5", "mua: 0.01, mus: 0")
                PENCIL("-0.5, 0, 0", "1, 0, 0") "photons: %g\ntallies: {all: {quantity: absorption}}",
            (double)photons);
        assert_close(simulated_total(run, "absorbed").mean, -expm1(-0.01), 2e-7);
        assert_close(simulated_bin(run, "all", 0).mean, -expm1(-0.01), 2e-7);
    }
}
END_TEST

SUITE(precision) {
    tcase_add_loop_test(tests, weak_absorption_is_mua_times_an_unchanged_fluence, 0, 3);
    tcase_add_test(tests, a_tail_eleven_decades_down_survives_rounding);
    tcase_add_test(tests, a_clear_medium_has_fluence);
    tcase_add_test(tests, ballistic_light_decays_exponentially_across_redrawn_hops);
    tcase_add_loop_test(tests, weight_and_time_do_not_drift_in_100000_steps, 0, 2);
    tcase_add_test(tests, the_longest_flight_fits_one_bin_for_the_most_photons);
    tcase_add_test(tests, the_limits_keep_totals_within_127_bits);
    tcase_add_test(tests, steps_of_100_nm_count_a_metre_from_the_origin);
    tcase_add_test(tests, moving_a_scene_by_a_metre_changes_nothing);
    tcase_add_test(tests, sums_do_not_sag);
}

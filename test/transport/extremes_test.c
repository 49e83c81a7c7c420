/* Media, rays and bins at the ends of their ranges. */
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"

#define AXIAL_SCENE(medium)                                                                                  \
    INFINITE(medium)                                                                                         \
    PENCIL_ALONG_Z "photons: 2e4\ntallies:\n"                                                                \
                   "  depth: {quantity: absorption, z: {from: 0, to: 30, bins: 10}}\n"                       \
                   "  axis: {quantity: absorption, r: {from: 0, to: 1e-9, bins: 1}}\n"

static const char *const STRAIGHT_MEDIA[] = {"mus: 0, g: 0.9", "mus: 1e-11, g: 0.9", "mus: 1, g: 1"};

START_TEST(undeflected_light_follows_beer_lambert_on_the_axis) {
    const Simulation *run = simulate(AXIAL_SCENE("mua: 0.1, %s"), STRAIGHT_MEDIA[_i]);
    for (uint32_t i = 0; i < 10; i++)
        assert_agrees(simulated_bin(run, "depth", i), exp(-0.3 * i) * -expm1(-0.3) / 3);
    ck_assert_double_eq(simulated_outside(run, "axis").mean, 0);
}
END_TEST

/* The rod model: light decays both ways with k^2 = mua (mua + 2 mus), and mua / k more of it goes forwards.
 */
START_TEST(pure_backscattering_stays_on_the_axis) {
    const Simulation *run = simulate(AXIAL_SCENE("mua: 0.1, mus: 1, g: -1"));
    const double k = sqrt(0.1 * 2.1);
    assert_agrees(simulated_bin(run, "depth", 0), (1 + 0.1 / k) / 2 * -expm1(-3 * k) / 3);
    ck_assert_double_eq(simulated_outside(run, "axis").mean, 0);
}
END_TEST

START_TEST(g_is_continuous_at_0_and_1) {
#define SCENE_WITH_G AXIAL_SCENE("mua: 0.1, mus: 1, g: %g") "seed: %d"
    const Simulation *near = simulate(SCENE_WITH_G, _i ? 0.9999 : 1e-7, 1);
    const Simulation *limit = simulate(SCENE_WITH_G, (double)_i, 2);
    for (uint32_t i = 0; i < 3; i++)
        assert_agrees_with(simulated_bin(near, "depth", i), simulated_bin(limit, "depth", i));
    assert_agrees(simulated_total(near, "absorbed"), 1);
}
END_TEST

START_TEST(light_that_nothing_absorbs_expires) {
    const Simulation *run = simulate(INFINITE("mua: 0, mus: 1") POINT_SOURCE "photons: 4");
    ck_assert_double_eq(simulated_total(run, "expired").mean, 1);
}
END_TEST

/* Rays from the axis are trapped if their cosine with it is above 1 / n. */
START_TEST(light_trapped_by_total_reflection_expires) {
    const Simulation *run = simulate(CYLINDER("radius: 1", "mua: 0, mus: 0, n: 1.5") POINT_SOURCE
                                     "photons: 3e4\nstep_limit: 200");
    assert_agrees(simulated_total(run, "expired"), 1.0 / 3);
}
END_TEST

START_TEST(roulette_that_everyone_survives_ends) {
    const Simulation *run = simulate(INFINITE("mua: 1, mus: 1") POINT_SOURCE
                                     "photons: 100\nroulette: {threshold: 0.5, survival: 1}");
    assert_close(simulated_total(run, "absorbed").mean, 1, 1e-6);
}
END_TEST

static const struct {
    const char *position, *direction;
    double length;
} AWKWARD_RAYS[] = {
    {"0, 0, 0", "1, 1, 0", 1},           {"0, 0, 0", "1, 1, 1", 1.224744871391589},
    {"0, 0, 0", "1, 0, 1e-12", 1},       {"0, 0, 0", "1e-12, 0, 1", INFINITY},
    {"0.5, 0, 0", "0, 0, -1", INFINITY}, {"-1, 0, 0", "1, 0, 0", 2},
    {"0, 1, 0", "0, -1, 0", 2},          {"0.6, -0.8, 5", "-3, 4, 0", 2},
    {"-1e6, 0.6, 0", "1, 0, 0", 1.6},    {"-3, 0.99968745115660981, 0", "1, 0, 0", 0.05},
};

START_TEST(awkward_rays_cross_their_chords) {
    const Simulation *run =
        simulate(CYLINDER("radius: 1", "mua: 0.3, mus: 0") PENCIL("%s", "%s") "photons: 1000",
                 AWKWARD_RAYS[_i].position, AWKWARD_RAYS[_i].direction);
    assert_agrees(simulated_total(run, "absorbed"), -expm1(-0.3 * AWKWARD_RAYS[_i].length));
    ck_assert_double_eq(simulated_total(run, "expired").mean, 0);
}
END_TEST

START_TEST(beams_that_pass_by_touch_or_point_away_miss) {
    static const char *const STARTS[] = {"-3, 1.5, 0", "-3, 1, 0", "1, 0, 0", "2, 0, 0"};
    const Simulation *run = simulate(
        CYLINDER("radius: 1", "mua: 1, mus: 1, n: 1.4") PENCIL("%s", "1, 0, 0") "photons: 100", STARTS[_i]);
    ck_assert_double_eq(simulated_total(run, "missed").mean, 1);
}
END_TEST

START_TEST(a_point_source_outside_hits_the_angle_that_the_cylinder_fills) {
    const Simulation *run = simulate(
        CYLINDER("radius: 1",
                 "mua: 1, mus: 1, n: 1.4") "source: {type: isotropic, position: [0, 2, 0]}\nphotons: 1e5");
    assert_agrees(simulated_total(run, "missed"), 5.0 / 6);
}
END_TEST

START_TEST(straight_entry_loses_the_specular_part_unless_direct) {
    const Simulation *run = simulate(
        CYLINDER("radius: 1", "mua: 1, mus: 1, n: 1.4") "source: {type: pencil, position: [-1, 0, 0], "
                                                        "direction: [1, 0, 0], entry: %s}\nphotons: 100",
        ENTRY_NAMES[_i]);
    assert_close(simulated_total(run, "specular").mean, _i == ENTRY_DIRECT ? 0 : 1.0 / 36, 1e-6);
}
END_TEST

START_TEST(entry_at_45_degrees_refracts_to_31_6) {
    const Simulation *run = simulate(CYLINDER("radius: 100", "mua: 1, mus: 0, n: 1.35") PENCIL(
        "-101, 0, -1",
        "1, 0, 1") "photons: 1e5\ntallies: {first: {quantity: absorption, z: {from: 0, to: 1, bins: 1}}}");
    const double entered = 1 - simulated_total(run, "specular").mean;
    assert_agrees(simulated_bin(run, "first", 0), entered * -expm1(-1.35 / M_SQRT1_2));
}
END_TEST

/* The beam flies 3 mm outside at n = 1, then 2 mm inside at n = 1.5, until the limit. */
START_TEST(time_counts_from_the_source_and_late_weight_is_kept) {
    const Simulation *run = simulate(
        CYLINDER("radius: 5", "mua: 0.5, mus: 0, n: 1.5") "source: {type: pencil, position: [-8, 0, 0], "
                                                          "direction: [1, 0, 0], entry: direct}\n"
                                                          "photons: 1e4\ntime_limit: %.17g\n"
                                                          "tallies: {gates: {quantity: absorption, time: "
                                                          "{from: 0, to: %.17g, bins: 2}}}",
        6 / MM_PER_NS, 4.5 / MM_PER_NS);
    ck_assert_double_eq(simulated_bin(run, "gates", 0).mean, 0);
    assert_agrees(simulated_bin(run, "gates", 1), -expm1(-0.5) / (2.25 / MM_PER_NS));
    assert_agrees(simulated_outside(run, "gates"), exp(-0.5) - exp(-1));
    assert_close(simulated_total(run, "expired").mean, exp(-1), 1e-6);
}
END_TEST

/* Rounding leaves some just outside the wall, where they must not spend their steps. */
START_TEST(photons_that_arrive_too_late_expire_at_once) {
    const Simulation *run = simulate(
        CYLINDER("radius: 1", "mua: 1, mus: 1") "source: {type: isotropic, position: [0, 2, 0]}\nphotons: "
                                                "1e4\ntime_limit: 1e-3\nstep_limit: 2e9");
    assert_agrees(simulated_total(run, "expired"), 1.0 / 6);
}
END_TEST

/* Bins 0.1 wide have edges that no float holds. */
START_TEST(a_beam_on_an_edge_falls_in_the_upper_bin) {
    const Simulation *run =
        simulate(INFINITE("mua: 1, mus: 0")
                     PENCIL("%g, 0, 0", "0, 0, 1") "photons: 10\ntallies: {x: {quantity: absorption, x: "
                                                   "{from: -0.3, to: 0.7, bins: 10}}}",
                 (_i - 3) / 10.0);
    ck_assert_double_gt(
        _i < 10 ? simulated_bin(run, "x", (uint64_t)_i).mean / 10 : simulated_outside(run, "x").mean, 0.99);
}
END_TEST

START_TEST(arrays_run_x_y_z_with_z_fastest) {
    const Simulation *run = simulate(
        INFINITE("mua: 1000, mus: 0") "source: {type: isotropic, position: [0.5, 1.5, 4.5]}\nphotons: 100\n"
                                      "tallies: {grid: {quantity: absorption, z: {from: 0, to: 7, bins: 7}, "
                                      "y: {from: 0, to: 5, bins: 5}, x: {from: 0, to: 3, bins: 3}}}");
    for (uint32_t i = 0; i < 3 * 5 * 7; i++)
        ck_assert((simulated_bin(run, "grid", i).mean > 0) == (i == 1 * 7 + 4));
}
END_TEST

SUITE(extremes) {
    tcase_add_loop_test(tests, undeflected_light_follows_beer_lambert_on_the_axis, 0, 3);
    tcase_add_test(tests, pure_backscattering_stays_on_the_axis);
    tcase_add_loop_test(tests, g_is_continuous_at_0_and_1, 0, 2);
    tcase_add_test(tests, light_that_nothing_absorbs_expires);
    tcase_add_test(tests, light_trapped_by_total_reflection_expires);
    tcase_add_test(tests, roulette_that_everyone_survives_ends);
    tcase_add_loop_test(tests, awkward_rays_cross_their_chords, 0,
                        sizeof AWKWARD_RAYS / sizeof *AWKWARD_RAYS);
    tcase_add_loop_test(tests, beams_that_pass_by_touch_or_point_away_miss, 0, 4);
    tcase_add_test(tests, a_point_source_outside_hits_the_angle_that_the_cylinder_fills);
    tcase_add_loop_test(tests, straight_entry_loses_the_specular_part_unless_direct, 0, 2);
    tcase_add_test(tests, entry_at_45_degrees_refracts_to_31_6);
    tcase_add_test(tests, time_counts_from_the_source_and_late_weight_is_kept);
    tcase_add_test(tests, photons_that_arrive_too_late_expire_at_once);
    tcase_add_loop_test(tests, a_beam_on_an_edge_falls_in_the_upper_bin, 0, 11);
    tcase_add_test(tests, arrays_run_x_y_z_with_z_fastest);
}

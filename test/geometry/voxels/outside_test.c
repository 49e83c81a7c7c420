/* Light in voxels of label 0, against the same voxels filled with a clear medium. */
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <stdio.h>

#define MEDIA "units: mm\nmedia: {air: {mua: 0, mus: 0, n: 1}, gel: {mua: 0.5, mus: 2, g: 0.5, n: 1.5}}\n"
#define CAVITY(keys)                                                                                         \
    MEDIA "photons: 3000\ngeometry: {type: voxels, size: [40, 40, 40], spacing: 1, origin: [-20, -20, "      \
          "-20], fill: gel, " keys "  shapes: [{type: sphere, center: [0, 0, 0], radius: 3, label: 0}]}\n"

static const char *const SOURCES[] = {POINT_SOURCE, PENCIL("0.3, 0.2, 0", "1, 2, 3")};

START_TEST(no_light_escapes_from_a_sealed_hole) {
    const Simulation *run = simulate(CAVITY("") "%s", SOURCES[_i]);
    ck_assert_double_eq(simulated_total(run, "specular").mean, 0);
    ck_assert_double_lt(simulated_total(run, "escaped").mean, 1e-6);
    assert_close(simulated_total(run, "absorbed").mean + simulated_total(run, "roulette").mean, 1, 1e-6);
}
END_TEST

START_TEST(without_reentry_light_ends_in_the_hole) {
    const Simulation *run = simulate(CAVITY("reentry: false, surfaces: faces,") POINT_SOURCE);
    ck_assert_double_gt(simulated_total(run, "escaped").mean, 0.05);
}
END_TEST

START_TEST(a_hole_does_not_count_as_dark) {
    folder_write("s.yaml", CAVITY("") POINT_SOURCE "tallies: {F: {quantity: fluence, grid: voxels}}\n");
    assert_stopped(
        command_run(TURBID " run s.yaml --set 'regions={r: {box: {x: [0, 1], y: [0, 1], z: [0, 1]}}}'"), 2,
        "only outside voxels");
    succeeded(command_run(TURBID " run s.yaml"));
    assert_stopped(command_run(TURBID " query s.h5 --box x=0:1,y=0:1,z=0:1"), 2, "outside the media");
    const char *row = succeeded(command_run(TURBID " query s.h5 --box x=0:5,y=0:1,z=0:1 --json")).out;
    /* 5 less the integral of sqrt(9 - y^2 - z^2) over the unit square. */
    assert_close(json_number(row, "measure"), 2.1142, 1e-3);
    ck_assert_double_gt(json_number(row, "min"), 0);
}
END_TEST

static const char *const WALLS[] = {"open", "{x: periodic, y_min: mirror}", "{z: periodic, x: mirror}"};

static const Simulation *scattered_balls(int32_t number, const char *labels) {
    TestRandom random = {.seed = (uint64_t)number};
    char shapes[1024], *end = shapes;
    for (int32_t i = 0; i < 7; i++) {
        double at[3];
        for (size_t axis = 0; axis < 3; axis++) at[axis] = (double)random_below(&random, 60) / 10;
        end +=
            sprintf(end, "{type: sphere, center: [%g, %g, %g], radius: 1.7, label: 1},", at[0], at[1], at[2]);
    }
    return simulate(MEDIA "photons: 20000\ntime_limit: 0.06\n"
                          "geometry: {type: voxels, size: [12, 9, 15], spacing: [0.5, 0.7, 0.4], labels: {%s "
                          "1: gel}, walls: %s,\n"
                          "  shapes: [%s {type: box, from: [2, 2, 2], to: [4, 4, 4], label: 0}]}\n"
                          "source: {type: isotropic, position: [3.1, 3, 2.9]}\n"
                          "tallies: {t: {quantity: absorption, x: {from: 0, to: 6, bins: 2}, time: {from: 0, "
                          "to: 0.06, bins: 3}}}",
                    labels, WALLS[number % 3], shapes);
}

START_TEST(outside_voxels_act_as_a_clear_medium) {
    const Simulation *outside = scattered_balls(_i, ""), *air = scattered_balls(_i, "0: air,");
    assert_agrees_with(simulated_total(outside, "absorbed"), simulated_total(air, "absorbed"));
    for (uint64_t bin = 0; bin < 6; bin++)
        assert_agrees_with(simulated_bin(outside, "t", bin), simulated_bin(air, "t", bin));
}
END_TEST

/* A pile of m clear plates, each of whose faces reflects r, passes (1 - r) / (1 + (2 m - 1) r) (Stokes). */
START_TEST(a_pile_of_plates_passes_what_stokes_found) {
    const Simulation *run = simulate(MEDIUM(
        "mua: 0, mus: 0, n: 3") "photons: 1e5\ngeometry: {type: voxels, size: [1, 1, 6], spacing: 1, shapes: "
                                "[\n"
                                "  {type: slab, axis: z, from: 1, to: 2, medium: it}, {type: slab, axis: z, "
                                "from: 4, to: 5, medium: it}]}\n" PENCIL(
                                    "0.5, 0.5, -1",
                                    "0, 0, 1") "tallies: {T: {quantity: transmittance}, all: {quantity: "
                                               "escape}}\n"
                                               "detectors: {end: {position: [0.5, 0.5, 5], radius: 0.1}, "
                                               "front: {position: [0.5, 0.5, -9], radius: 0.1}}");
    assert_agrees(simulated_bin(run, "T", 0), 0.75 / 1.75);
    assert_close(simulated_signal(run, "end", 0).mean, simulated_bin(run, "T", 0).mean, 1e-9);
    assert_agrees(simulated_signal(run, "front", 0), 1 / 1.75);
    assert_close(simulated_bin(run, "all", 0).mean, simulated_total(run, "escaped").mean, 1e-9);
    assert_close(simulated_total(run, "specular").mean, 0.25, 1e-6);
}
END_TEST

/* The detector lies on the second plate, and sees the light each time that this sends some back. */
START_TEST(a_detector_in_a_gap_may_catch_a_photon_again) {
    const Simulation *run = simulate(MEDIUM(
        "mua: 0.1, mus: 0, n: 3") "photons: 20000\ngeometry: {type: voxels, size: [1, 1, 8], spacing: 1, "
                                  "shapes: [\n"
                                  "  {type: slab, axis: z, from: 0, to: 1, medium: it}, {type: slab, axis: "
                                  "z, from: 6, to: 7, medium: it}]}\n" PENCIL(
                                      "0.5, 0.5, 0", "0, 0, 1") "tallies: {map: {quantity: sensitivity}}\n"
                                                                "detectors: {gap: {position: [0.5, 0.5, "
                                                                "3.5], radius: 0.1, direction: [0, 0, -1]}}");
    /* One plate reflects R and passes T, so the gap carries T / (1 - R^2) forwards. */
    const double r = 0.25, t = exp(-0.1), passed = (1 - r) * (1 - r) * t / (1 - r * r * t * t),
                 reflected = r + r * t * passed;
    assert_agrees(simulated_signal(run, "gap", 0), passed / (1 - reflected * reflected));
    assert_close(simulated_bin(run, "map", 0).mean,
                 detected_mean(&run->layout, &run->sums, 0, MEAN_PATHS, 0, 0).mean, 1e-5);
}
END_TEST

START_TEST(light_between_mirrors_outside_comes_to_an_end) {
    const Simulation *run =
        simulate(MEDIA "photons: 8\ngeometry: {type: voxels, size: [3, 1, 3], spacing: 1, walls: mirror,\n"
                       "  shapes: [{type: slab, axis: z, from: 2, to: 3, medium: gel}]}\n" PENCIL(
                           "0.5, 0.5, 0.5", "1, 0, 0"));
    ck_assert_double_eq(simulated_total(run, "missed").mean, 1);
}
END_TEST

SUITE(outside) {
    tcase_add_loop_test(tests, no_light_escapes_from_a_sealed_hole, 0, 2);
    tcase_add_test(tests, without_reentry_light_ends_in_the_hole);
    tcase_add_loop_test(tests, outside_voxels_act_as_a_clear_medium, 0, 6);
    tcase_add_test(tests, a_hole_does_not_count_as_dark);
    tcase_add_test(tests, a_pile_of_plates_passes_what_stokes_found);
    tcase_add_test(tests, a_detector_in_a_gap_may_catch_a_photon_again);
    tcase_add_test(tests, light_between_mirrors_outside_comes_to_an_end);
}

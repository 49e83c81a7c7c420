/* Tallies on the elements of a mesh, and their regions. */
#include "load/input.h"
#include "support/command.h"
#include "support/meshes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "tally/roi.h"

#include <string.h>

static uint16_t label_by_depth(const double point[3]) { return point[2] < 1 ? 1 : 2; }

static const char *box_keys(double jitter) {
    return mesh_keys(&(BoxMesh){{4, 5, 6}, .side = 0.5, .jitter = jitter, .label_at = label_by_depth}, "box");
}

#define SCENE                                                                                                \
    "units: mm\nphotons: 4000\nmedia: {gel: {mua: 0.2, mus: 3, n: 1.4}, ink: {mua: 1, mus: 2, n: 1.4}}\n"    \
    "geometry: {%s, labels: {1: gel, 2: ink}}\n"
#define BEAM "source: {type: pencil, position: [0.9, 1.2, -1]}\n"
#define GRID "x: {from: 0, to: 2, bins: 4}, y: {from: 0, to: 2.5, bins: 5}, z: {from: 0, to: 3, bins: 6}"

static const Mesh *mesh_of(const Simulation *run) { return &run->scene.geometry.volume->mesh; }

/* Of value times volume, over some bins. */
static double integral(const Simulation *run, const char *tally, uint64_t first, uint64_t count) {
    double sum = 0;
    for (uint64_t bin = first; bin < first + count; bin++)
        sum += simulated_bin(run, tally, bin).mean *
               element_volume(mesh_of(run), bin % mesh_of(run)->element_count);
    return sum;
}

static Estimate region(const Simulation *run, size_t index) {
    return roi_estimate(&run->scene, &run->layout, &run->sums, index, 0);
}

START_TEST(elements_add_up_to_the_totals) {
    const Simulation *run = simulate(
        SCENE BEAM
        "detectors: {d: {position: [1.4, 1.2, 0], radius: 0.4}}\n"
        "tallies: {A: {quantity: absorption, grid: elements}, F: {quantity: fluence, grid: elements},\n"
        "  E: {quantity: escape, grid: elements}, J: {quantity: sensitivity, grid: elements}}",
        box_keys(0.15));
    const uint64_t count = mesh_of(run)->element_count;
    assert_close(integral(run, "E", 0, count), simulated_total(run, "escaped").mean, 1e-5);
    double absorbed[2] = {0}, tracks[2] = {0}, paths[2] = {0};
    for (uint64_t i = 0; i < count; i++) {
        const size_t tissue = volume_tissue(run->scene.geometry.volume, i) - 1;
        absorbed[tissue] += integral(run, "A", i, 1);
        tracks[tissue] += integral(run, "F", i, 1);
        paths[tissue] += simulated_bin(run, "J", i).mean;
    }
    for (size_t i = 0; i < 2; i++) {
        assert_close(absorbed[i], simulated_tissue(run, i).mean, 1e-5);
        assert_close(tracks[i] * scene_region_medium(&run->scene, i)->mua, absorbed[i], 1e-5);
        assert_close(paths[i], detected_mean(&run->layout, &run->sums, 0, MEAN_PATHS, 0, i).mean, 1e-4);
    }
}
END_TEST

/* No hop crosses a face, so the same paths give each cube the same light. */
START_TEST(the_elements_of_a_cube_have_what_its_bin_has) {
    const Simulation *run = simulate(
        SCENE "separate_sources: true\n"
              "sources: {a: {type: pencil, position: [0.9, 1.2, -1]}, b: {type: isotropic, position: [1.3, "
              "0.4, 2.1]}}\n"
              "tallies: {cells: {quantity: fluence, grid: elements, time: {from: 0, to: 0.02, bins: 2}},\n"
              "  grid: {quantity: fluence, time: {from: 0, to: 0.02, bins: 2}, " GRID "}}",
        box_keys(0));
    ck_assert_uint_eq(run->layout.tallies[0].bins, ELEMENTS_PER_CUBE * run->layout.tallies[1].bins);
    double total = 0, difference = 0;
    for (uint64_t bin = 0; bin < run->layout.tallies[1].bins; bin++) {
        const double expected = simulated_bin(run, "grid", bin).mean * 0.125;
        total += expected;
        difference += fabs(integral(run, "cells", ELEMENTS_PER_CUBE * bin, ELEMENTS_PER_CUBE) - expected);
    }
    ck_assert_double_lt(difference, 1e-5 * total);
}
END_TEST

START_TEST(a_broad_beam_in_a_clear_mesh_has_one_fluence_everywhere) {
    const Simulation *run = simulate(
        "units: mm\nphotons: 40000\nmedia: {air: {mua: 0, mus: 0}}\ngeometry: {%s, labels: {1: air}}\n"
        "source: {type: rectangle, width: 2, height: 2, position: [1, 1, -1]}\ntallies: {F: {quantity: "
        "fluence, grid: elements}}",
        mesh_keys(&(BoxMesh){{2, 2, 2}, .side = 1, .jitter = 0.15}, "box"));
    /* A path in an element is at most its height h, so the variance of one photon's is at most h times its
     * mean. */
    for (uint64_t i = 0; i < mesh_of(run)->element_count; i++) {
        const double path = 0.25 * element_volume(mesh_of(run), i), height = 1.15;
        ck_assert_double_eq_tol(integral(run, "F", i, 1), path, 4 * sqrt(height * path / 40000));
    }
}
END_TEST

START_TEST(a_flat_element_outside_holds_nothing) {
    folder_write("n.dat", "1 5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 0\n");
    folder_write("e.dat", "1 2\n1 1 2 3 4 1\n2 1 2 3 5 0\n");
    const Simulation *run = simulate(
        SCENE "source: {type: pencil, position: [0.2, 0.2, -1]}\n"
              "tallies: {F: {quantity: fluence, grid: elements}}",
        test_text("type: mesh, nodes: %s, elements: %s", folder_path("n.dat"), folder_path("e.dat")));
    ck_assert_double_gt(simulated_bin(run, "F", 0).mean, 0);
    ck_assert_double_eq(simulated_bin(run, "F", 1).mean, 0);
}
END_TEST

START_TEST(a_region_is_its_true_box_and_tissue) {
    const Simulation *run = simulate(
        SCENE BEAM
        "tallies: {A: {quantity: absorption, grid: elements}, E: {quantity: escape, grid: elements},\n"
        "  R: {quantity: reflectance}, part: {quantity: absorption, x: {from: 0.3, to: 1.1, bins: 1}, z: "
        "{from: 0.2, to: 1.7, bins: 1}}}\n"
        "regions: {a: {tally: A, box: {x: [0.3, 1.1], z: [0.2, 1.7]}}, b: {tally: A, label: ink},\n"
        "  c: {tally: E, box: {z: [0, 0.0001]}}, d: {tally: A, box: {x: [0.3, 1.1], z: [0.2, 1.7]}, label: "
        "2}, e: {tally: part, label: 2}}",
        box_keys(0.15));
    assert_close(region(run, 0).mean, simulated_bin(run, "part", 0).mean * 0.8 * 1.5, 1e-5);
    assert_close(region(run, 1).mean, simulated_tissue(run, 1).mean, 1e-5);
    assert_close(region(run, 2).mean, simulated_bin(run, "R", 0).mean, 1e-3); /* with a rim of the sides */
    assert_close(region(run, 3).mean, region(run, 4).mean, 1e-6);
    ck_assert(region(run, 3).mean > 0 && region(run, 3).mean < region(run, 0).mean);
}
END_TEST

START_TEST(importance_for_the_elements_keeps_their_means) {
    const char *keys = box_keys(0.15), *format = "tallies: {A: {quantity: absorption, grid: elements}}\n"
                                                 "regions: {deep: {box: {z: [2.5, 3]}}}\nseed: ";
    const Simulation *plain = simulate(SCENE BEAM "%s1", keys, format),
                     *aimed = simulate(SCENE BEAM "%s2\nimportance: %s", keys, format, _i ? "deep" : "A");
    assert_agrees_within(region(aimed, 0), region(plain, 0), 0.8 * region(plain, 0).error);
    assert_close(integral(aimed, "A", 0, mesh_of(aimed)->element_count),
                 simulated_total(aimed, "absorbed").mean, 1e-4);
}
END_TEST

static void assert_scene_refused(const char *text, const char *words) {
    Scene scene;
    TurbidError error = {0};
    ck_assert(!scene_read_text("scene", text, (Settings){0}, &scene, &error));
    ck_assert_msg(strstr(error.message, words), "no '%s' in '%s'", words, error.message);
    scene_free(&scene);
}

START_TEST(what_makes_no_sense_is_refused) {
    const char *keys = box_keys(0);
    const char *const cases[][2] = {
        {"grid: voxels}}", "a mesh has 'grid: elements'"},
        {"grid: elements, z: {from: 0, to: 1, bins: 2}}}", "the only axis is time"},
        {"grid: elements, overflow: true}}", "no light is outside the elements"},
        {"grid: elements}}\nregions: {a: {box: {z: [3, 4]}}}", "runs from 0 to 3"},
        {"grid: elements}}\nregions: {a: {box: {element: [3, 4]}}}", "no such axis"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_scene_refused(test_text(SCENE BEAM "tallies: {t: {quantity: fluence, %s", keys, cases[i][0]),
                             cases[i][1]);
    assert_scene_refused(test_text(SCENE BEAM "tallies: {t: {quantity: fluence, grid: elements}}",
                                   "type: voxels, size: [2, 2, 2], spacing: 1, fill: gel"),
                         "voxels have 'grid: voxels'");
}
END_TEST

SUITE(elements) {
    tcase_add_test(tests, elements_add_up_to_the_totals);
    tcase_add_test(tests, the_elements_of_a_cube_have_what_its_bin_has);
    tcase_add_test(tests, a_broad_beam_in_a_clear_mesh_has_one_fluence_everywhere);
    tcase_add_test(tests, a_flat_element_outside_holds_nothing);
    tcase_add_test(tests, a_region_is_its_true_box_and_tissue);
    tcase_add_loop_test(tests, importance_for_the_elements_keeps_their_means, 0, 2);
    tcase_add_test(tests, what_makes_no_sense_is_refused);
}

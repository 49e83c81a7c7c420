/* Flat detectors: in contact with a surface, and apart from it. */
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/summary.h"

#define TISSUE MEDIUM("mua: 0.02, musp: 1, g: 0, n: 1.4")
#define LAYER(thickness) "geometry: {type: layers, layers: [{medium: it, thickness: " thickness "}]}\n"
#define BOX(keys) "geometry: {type: voxels, spacing: 0.5, " keys "}\n"
#define SLAB_IN_VOXELS BOX("size: [80, 80, 4], origin: [-20, -20, 0], fill: it")
#define SLAB_IN_AIR                                                                                          \
    BOX("size: [80, 80, 10], origin: [-20, -20, -1.5], shapes: [{type: slab, axis: z, from: 0, to: 2, "      \
        "medium: it}]")

static const char *const SLABS[] = {LAYER("2"), SLAB_IN_VOXELS, SLAB_IN_AIR};

START_TEST(a_detector_catches_only_its_own_face) {
    const Simulation *run = simulate(
        TISSUE
        "%s" PENCIL_ALONG_Z "photons: 20000\n"
        "detectors: {front: {position: [0, 0, 0], radius: 5}, back: {position: [0, 0, 2], radius: 5},\n"
        "  strip: {position: [0, 0, 0], width: 10, height: 1}}\n"
        "tallies: {R: {quantity: reflectance, r: {from: 0, to: 5, bins: 1}},\n"
        "  T: {quantity: transmittance, r: {from: 0, to: 5, bins: 1}},\n"
        "  S: {quantity: reflectance, x: {from: -5, to: 5, bins: 1}, y: {from: -0.5, to: 0.5, bins: 1}}}",
        SLABS[_i]);
    assert_close(simulated_signal(run, "front", 0).mean, simulated_bin(run, "R", 0).mean * 25 * M_PI, 1e-4);
    assert_close(simulated_signal(run, "back", 0).mean, simulated_bin(run, "T", 0).mean * 25 * M_PI, 1e-4);
    assert_close(simulated_signal(run, "strip", 0).mean, simulated_bin(run, "S", 0).mean * 10, 1e-4);
}
END_TEST

START_TEST(an_exclusive_detector_or_a_mask_keeps_light_from_later_ones) {
    const Simulation *run = simulate(
        TISSUE "%s" PENCIL_ALONG_Z "photons: 2000\n"
               "detectors: {a: {position: [0, 0, %d], radius: 9}, b: {position: [0, 0, %d], radius: 1},\n"
               "  c: {position: [0, 0, %d], radius: 1, mask: true}, d: {position: [0, 0, %d], radius: 3, "
               "exclusive: true},\n"
               "  e: {position: [0, 0, %d], radius: 9}}",
        SLABS[_i / 2], -(_i % 2), -(_i % 2), -(_i % 2), -(_i % 2), -(_i % 2));
    double sum = 0;
    for (const char *const *name = (const char *const[]){"b", "d", "e", NULL}; *name; name++) {
        ck_assert_double_gt(simulated_signal(run, *name, 0).mean, 0);
        sum += simulated_signal(run, *name, 0).mean;
    }
    ck_assert_double_eq(simulated_signal(run, "c", 0).mean, 0);
    assert_close(sum, simulated_signal(run, "a", 0).mean, 1e-9);
}
END_TEST

/* Light leaves all four sides of this block, under the overhang. */
START_TEST(an_overhanging_detector_catches_nothing_from_the_sides) {
    const Simulation *run =
        simulate(TISSUE BOX("size: [%d, %d, 6], origin: [%g, %g, 0], shapes: [{type: box, from: [-1, -1, 0], "
                            "to: [1, 1, 3], medium: it}]") PENCIL_ALONG_Z
                 "photons: 5000\ndetectors: {d: {position: [0.8, 0, -0.3], radius: 9}}\ntallies: {R: "
                 "{quantity: reflectance}}",
                 4 + 4 * _i, 4 + 4 * _i, -1.0 - _i, -1.0 - _i);
    assert_close(simulated_signal(run, "d", 0).mean, simulated_bin(run, "R", 0).mean, 1e-9);
}
END_TEST

#define GLASS MEDIUM("mua: 0, mus: 0, n: 1.5")
#define WINDOW_IN_VOXELS(keys)                                                                               \
    "geometry: {type: voxels, spacing: [1, 1, 0.25], size: [40, 40, 12], " keys "}\n"

static const char *const WINDOWS[] = {
    LAYER("3"), WINDOW_IN_VOXELS("origin: [-20, -20, 0], fill: it"),
    WINDOW_IN_VOXELS(
        "origin: [-20, -20, -1], shapes: [{type: slab, axis: z, from: 0, to: inf, medium: it}]")};

static double fresnel_reflectance(double sine, double n) {
    const double outside = sqrt(1 - sine * sine), inside = sqrt(1 - sine * sine / n / n);
    return (pow((outside - n * inside) / (outside + n * inside), 2) +
            pow((inside - n * outside) / (inside + n * outside), 2)) /
           2;
}

/* The beam meets the face at the origin, at 45 degrees. */
START_TEST(a_detector_apart_catches_the_specular_ray_and_the_direct_one) {
    const Simulation *run = simulate(
        GLASS "%s" PENCIL(
            "-4, 0, -4",
            "1, 0, 1") "photons: 1000\ndetectors:\n"
                       "  on_the_face: {position: [0, 0, 0], radius: 0.1}\n"
                       "  specular: {position: [5, 0, -5], radius: 0.1, time: {from: 0.0424, to: 0.0425, "
                       "bins: 1}}\n"
                       "  narrow: {position: [5, 0, -5], radius: 0.1, na: 0.7}\n"
                       "  aimed: {position: [5, 0, -5], radius: 0.1, na: 0.01, direction: [-1, 0, 1]}\n"
                       "  monitor: {position: [-2, 0, -2], radius: 0.1, direction: [0, 0, -1]}\n"
                       "  back_turned: {position: [-2, 0, -2], radius: 0.1}\n"
                       "  behind_the_source: {position: [-5, 0, -5], radius: 0.1, direction: [0, 0, -1]}",
        WINDOWS[_i]);
    const double reflectance = fresnel_reflectance(M_SQRT1_2, 1.5);
    assert_close(simulated_signal(run, "specular", 0).mean, reflectance, 1e-5);
    assert_close(simulated_signal(run, "aimed", 0).mean, reflectance, 1e-5);
    assert_close(simulated_signal(run, "monitor", 0).mean, 1, 1e-6);
    static const char *const DARK[] = {"on_the_face", "narrow", "back_turned", "behind_the_source"};
    for (size_t i = 0; i < 4; i++) ck_assert_double_eq(simulated_signal(run, DARK[i], 0).mean, 0);
    /* It has flown 9 sqrt(2) mm. */
    const TallyLayout *gate = &run->layout.detectors[run->scene.detector_count - 1][DETECTED_TIME];
    assert_close(sums_estimate(&run->sums, gate->first, gate->quantum).mean, reflectance, 1e-5);
}
END_TEST

/* A point in a clear matched medium lights a disk of radius a at a distance d by (1 - d / hypot(a, d)) / 2.
 */
START_TEST(the_signal_falls_with_distance) {
    static const char *const BODIES[] = {LAYER("2"), SLAB_IN_VOXELS, SLAB_IN_AIR};
    const Simulation *run =
        simulate(MEDIUM("mua: 0, mus: 0") "%ssource: {type: isotropic, position: [0, 0, 1]}\nphotons: 1e5\n"
                                          "detectors: {d0: {position: [0, 0, 0], radius: 2}, d1: {position: "
                                          "[0, 0, -1], radius: 2},\n"
                                          "  d9: {position: [0, 0, 11], radius: 2}}",
                 BODIES[_i]);
    assert_agrees(simulated_signal(run, "d0", 0), (1 - 1 / hypot(2, 1)) / 2);
    assert_agrees(simulated_signal(run, "d1", 0), (1 - 2 / hypot(2, 2)) / 2);
    assert_agrees(simulated_signal(run, "d9", 0), (1 - 10 / hypot(2, 10)) / 2);
}
END_TEST

/* A rectangle with half sides a and b at a distance d subtends 4 asin(a b / sqrt((a^2 + d^2) (b^2 + d^2))).
 */
START_TEST(a_cylinder_has_detectors_on_its_wall_and_beside_it) {
    const Simulation *run =
        simulate(CYLINDER("radius: 2", "mua: 0, mus: 0") POINT_SOURCE
                 "photons: 1e5\ndetectors:\n"
                 "  beside: {position: [0, 5, 0], width: 6, height: 2, x_axis: [0, 0, 1]}\n"
                 "  wall: {position: [-1.414, 1.414, 0], width: 2, height: 4, x_axis: [1, 1, 0]}");
    assert_agrees(simulated_signal(run, "beside", 0), asin(3 / sqrt(34 * 26)) / M_PI);
    /* 60 degrees of the wall, up to 45 degrees above and below. */
    assert_agrees(simulated_signal(run, "wall", 0), M_SQRT1_2 / 6);
}
END_TEST

/* With matched indices a staircase of voxels is nearly the plane that it stands for. */
START_TEST(a_tilted_surface_of_voxels_is_found) {
#define HALF_SPACE(normal)                                                                                   \
    MEDIUM("mua: 0.1, mus: 1")                                                                               \
    "photons: 30000\ngeometry: {type: voxels, size: [64, 64, 64], spacing: 0.25, origin: [-8, -8, -8],\n"    \
    "  shapes: [{type: slab, normal: [" normal "], from: 0, to: inf, medium: it}]}\n"                        \
    "detectors: {all: {radius: 3}, cone: {radius: 3, na: 0.5}}\n"
    const Simulation *flat =
        simulate(HALF_SPACE("0, 0, 1") "source: {type: isotropic, position: [0, 0, 1.5]}");
    const Simulation *tilted =
        simulate(HALF_SPACE("2, 1, 2") "source: {type: isotropic, position: [1, 0.5, 1]}");
    const double *direction = tilted->scene.detectors[0].direction;
    ck_assert_double_gt((2 * direction[0] + direction[1] + 2 * direction[2]) / 3, cos(M_PI / 180));
    assert_agrees_with(simulated_signal(tilted, "all", 0), simulated_signal(flat, "all", 0));
    assert_agrees_with(simulated_signal(tilted, "cone", 0), simulated_signal(flat, "cone", 0));
}
END_TEST

#define TOP_FACE(shapes)                                                                                     \
    TISSUE "geometry: {type: voxels, size: [20, 20, 10], spacing: 1, origin: [-10, -10, 0], fill: it" shapes \
           "}\n" PENCIL("5, 0, 0", "0, 0, 1") "photons: 4000\ntallies: {R: {quantity: reflectance}}\n"

START_TEST(a_slight_tilt_changes_little) {
    const Simulation *run = simulate(
        TOP_FACE("") "detectors: {a: {position: [7, 0, 0], width: 10, height: 2},\n"
                     "  b: {position: [7, 0, 0], width: 10, height: 2, direction: [-1e-3, 1e-6, 1]}}");
    assert_close(simulated_signal(run, "b", 0).mean, simulated_signal(run, "a", 0).mean, 1e-3);
}
END_TEST

START_TEST(a_groove_beside_a_detector_is_another_surface) {
    const Simulation *run = simulate(TOP_FACE(
        ", shapes: [{type: box, from: [-3, -99, 0], to: [0, 99, 5], label: 0}]") "detectors: {a: {position: "
                                                                                 "[2, 0, 0], radius: 2}}");
    const double *direction = run->scene.detectors->direction;
    ck_assert(direction[0] == 0 && direction[1] == 0 && direction[2] == 1);
}
END_TEST

/* Any spacing along a rod gives the same body, which is nearly the cylinder. */
START_TEST(long_voxels_change_nothing) {
#define ROD_DETECTORS                                                                                        \
    "source: {type: isotropic, position: [0, 0, 0.3]}\nphotons: 40000\n"                                     \
    "detectors: {slant: {position: [1.414, 1.414, 0], radius: 1}, square: {position: [2, 0, 0], radius: 1, " \
    "na: 0.7}}\n"
    const Simulation *smooth = simulate(CYLINDER("radius: 2", "mua: 0.1, mus: 1") ROD_DETECTORS);
    const Simulation *run = simulate(MEDIUM("mua: 0.1, mus: 1") ROD_DETECTORS
                                     "geometry: {type: voxels, size: [50, 50, %d], spacing: [0.1, 0.1, %g],\n"
                                     "  origin: [-2.5, -2.5, -50], shapes: [{type: cylinder, from: [0, 0, "
                                     "-99], to: [0, 0, 99], radius: 2, medium: it}]}",
                                     _i ? 1 : 100, _i ? 100.0 : 1.0);
    assert_agrees_with(simulated_signal(run, "slant", 0), simulated_signal(smooth, "slant", 0));
    assert_agrees_with(simulated_signal(run, "square", 0), simulated_signal(smooth, "square", 0));
}
END_TEST

/* The specular ray meets the detector's plane just where it meets the wall. */
START_TEST(a_crossing_on_a_wall_counts_once) {
    const Simulation *run = simulate(
        MEDIUM("mua: 100, mus: 0, n: 1.5") "photons: 100\ngeometry: {type: voxels, size: [4, 4, 16], "
                                           "spacing: 0.25, origin: [0, 0, -3],\n"
                                           "  walls: {x: %s}, shapes: [{type: slab, axis: z, from: 0, to: 1, "
                                           "medium: it}]}\n" PENCIL("0.5, 0.5, -0.5",
                                                                    "1, 0, 1") "detectors: {d: {position: "
                                                                               "[0.5, 0.5, -2], radius: 9}}",
        _i ? "mirror" : "periodic");
    assert_close(simulated_signal(run, "d", 0).mean, simulated_total(run, "specular").mean, 1e-6);
}
END_TEST

START_TEST(a_ball_catches_both_faces) {
    const Simulation *run =
        simulate(TISSUE SLAB_IN_VOXELS PENCIL_ALONG_Z
                 "photons: 2000\ndetectors: {d: {shape: ball, position: [0, 0, 1], radius: 99}}");
    assert_close(simulated_signal(run, "d", 0).mean, simulated_total(run, "escaped").mean, 1e-12);
}
END_TEST

START_TEST(each_point_of_a_sweep_looks_at_its_own_face) {
    folder_write("s.yaml", TISSUE LAYER("2") PENCIL_ALONG_Z
                 "photons: 2000\ndetectors: {d: {position: [0, 0, 0], radius: 3}}\n"
                 "sweep: {detectors.d.position.2: [0, 2]}");
    const Command swept = succeeded(
        command_run(TURBID " check s.yaml >again.yaml && " TURBID " run again.yaml --json | tail -n 1"));
    ck_assert(same_digest(
        swept, command_run(TURBID " run s.yaml --json --set sweep=null --set detectors.d.position.2=2")));
}
END_TEST

#define WITH_DETECTOR(geometry, keys)                                                                        \
    TISSUE geometry PENCIL("1, 1, 0", "0, 0, 1") "detectors: {d: {" keys "}}"

START_TEST(a_detector_that_could_mislead_is_refused) {
    assert_scene_refused(WITH_DETECTOR(LAYER("inf"), "position: [0, 0, 20], radius: 1"), "inside the tissue");
    assert_scene_refused(WITH_DETECTOR(SLAB_IN_VOXELS, "position: [0, 0, 1], radius: 1"),
                         "inside the tissue");
    assert_scene_refused(WITH_DETECTOR("geometry: {type: cylinder, radius: 2, medium: it}\n", "radius: 1"),
                         "inside the tissue");
    assert_scene_refused(WITH_DETECTOR(LAYER("2"), "radius: 1, direction: [0, 0, -1]"),
                         "does not look at it");
    assert_scene_refused(WITH_DETECTOR(LAYER("2"), "width: 1, height: 2, direction: [0, 2, 1]"),
                         "give 'x_axis'");
    assert_scene_refused(WITH_DETECTOR(LAYER("2"), "width: 1, height: 2, x_axis: [0, 0, 3]"),
                         "along the direction");
    assert_scene_refused(WITH_DETECTOR(LAYER("2"), "width: 1"), "'height' is missing");
    assert_scene_refused(WITH_DETECTOR(LAYER("2"), "width: 1, height: 1, radius: 1"), "not both");
    assert_scene_refused(WITH_DETECTOR(LAYER("2"), "shape: ball, width: 1, height: 1"), "only a radius");
    assert_scene_refused(WITH_DETECTOR(BOX("size: [4, 4, 4], fill: it"), "radius: 1"), "a corner or an edge");
}
END_TEST

SUITE(detector) {
    tcase_add_loop_test(tests, an_exclusive_detector_or_a_mask_keeps_light_from_later_ones, 0, 6);
    tcase_add_loop_test(tests, a_detector_catches_only_its_own_face, 0, 3);
    tcase_add_loop_test(tests, an_overhanging_detector_catches_nothing_from_the_sides, 0, 2);
    tcase_add_loop_test(tests, a_detector_apart_catches_the_specular_ray_and_the_direct_one, 0, 3);
    tcase_add_loop_test(tests, the_signal_falls_with_distance, 0, 3);
    tcase_add_test(tests, a_cylinder_has_detectors_on_its_wall_and_beside_it);
    tcase_add_test(tests, a_tilted_surface_of_voxels_is_found);
    tcase_add_test(tests, a_slight_tilt_changes_little);
    tcase_add_test(tests, a_groove_beside_a_detector_is_another_surface);
    tcase_add_loop_test(tests, long_voxels_change_nothing, 0, 2);
    tcase_add_loop_test(tests, a_crossing_on_a_wall_counts_once, 0, 2);
    tcase_add_test(tests, a_ball_catches_both_faces);
    tcase_add_test(tests, each_point_of_a_sweep_looks_at_its_own_face);
    tcase_add_test(tests, a_detector_that_could_mislead_is_refused);
}

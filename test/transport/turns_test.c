/* Detectors that are averaged over turns about the beam. digest_test.c runs test/scenes/turns.yaml. */
#include "scene/symmetry.h"
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"

#include <stdio.h>

#define SLAB_WITH(keys)                                                                                      \
    MEDIUM("mua: 0.1, mus: 2, g: 0.3, n: 1.1")                                                               \
    "geometry: {type: layers, layers: [{medium: it, thickness: 1.5}]" keys "}\n"
#define SLAB SLAB_WITH("")
#define AIMED "importance: detectors\n"
#define ANY_DETECTOR "detectors: {d: {position: [1, 0, 0], radius: 0.5}}\n"
#define SENSITIVITY(axes) "tallies: {s: {quantity: sensitivity, " axes "}}\n"
#define BINS "from: 0, to: 1, bins: 2"

static const struct {
    const char *text;
    bool is_symmetric;
} SCENES[] = {
    {SLAB AIMED "source: {type: pencil, position: [3, 4, -1]}", true},
    {SLAB AIMED "source: {type: isotropic, position: [3, 4, 1]}", true},
    {SLAB AIMED "source: {type: gaussian, position: [3, 4, 2], direction: [0, 0, -2], waist: 1, focus: 2}",
     true},
    {SLAB AIMED "sources: {a: {type: fibre, position: [3, 4, 0], radius: 1, na: 0.2},\n"
                "  b: {type: disk, position: [3, 4, -1], radius: 2, inner_radius: 1}}",
     true},
    {SLAB AIMED
     "source: {type: pencil, position: [3, 4, 0]}\n" SENSITIVITY("r: {" BINS ", center: [3, 4, 0]}"),
     true},
    {SLAB AIMED
     "source: {type: pencil, position: [3, 4, 0]}\n" SENSITIVITY("r: {" BINS ", center: [3, 0, 0]}"),
     false},
    {SLAB AIMED PENCIL_ALONG_Z SENSITIVITY("x: {" BINS "}"), false},
    {SLAB PENCIL_ALONG_Z, false},
    {SLAB_WITH(", scattering_plane: xz") AIMED PENCIL_ALONG_Z, false},
    {SLAB AIMED PENCIL("0, 0, 0", "0, 0.001, 1"), false},
    {SLAB AIMED "source: {type: disk, radius: 1, azimuth_to: 359}", false},
    {SLAB AIMED "source: {type: rectangle, width: 1, height: 1}", false},
    {SLAB AIMED "source: {type: line, end: [1, 0, 0]}", false},
    {SLAB AIMED "source: {type: grating, orders: [[30, 0, 1]]}", false},
    {SLAB AIMED "sources: {a: {type: pencil}, b: {type: pencil, position: [0, 1, 0]}}", false},
    {MEDIUM("mua: 1, mus: 1") "geometry: {type: voxels, size: [4, 4, 2], spacing: 1, origin: [-2, -2, 0], "
                              "fill: it}\n" AIMED PENCIL_ALONG_Z,
     false},
};

START_TEST(only_a_symmetric_scene_is_turned) {
    char text[1000];
    snprintf(text, sizeof text, ANY_DETECTOR "%s", SCENES[_i].text);
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_read_text("scene", text, (Settings){0}, &scene, &error), "%s", error.message);
    double center[2] = {3, 4};
    ck_assert(scene_averages_over_turns(&scene, center) == SCENES[_i].is_symmetric);
    ck_assert(center[0] == 3 && center[1] == 4);
    scene_free(&scene);
}
END_TEST

/* Around a beam at x = 3, y = 4. The tilted pairs differ only if the light's direction turns too. */
static const char *const DETECTORS[] = {
    "a: {position: [4, 4.5, 0], radius: 0.5}, over_the_beam: {position: [3.2, 3.9, 0], radius: 0.6},\n"
    " beside_the_beam: {position: [3, 3.5, 0], radius: 0.5}, below: {position: [2, 4, 1.5], radius: 0.6},\n"
    " ring: {position: [2, 3, 0], radius: 1, inner_radius: 0.7}, centred: {position: [3, 4, 0], radius: 1},\n"
    " strip: {position: [2.5, 4.5, 0], width: 2, height: 0.3, x_axis: [2, 1, 0]},\n"
    " ball: {shape: ball, position: [3, 5, 0.3], radius: 0.6},\n"
    " inwards: {position: [3, 5, 0], radius: 0.4, direction: [0, -2, 1], na: 0.8},\n"
    " outwards: {position: [3, 5, 0], radius: 0.4, direction: [0, 2, 1], na: 0.8}",

    "a: {position: [4, 5, -1], radius: 0.7}, below: {position: [3, 3, 2.5], width: 1, height: 2},\n"
    " specular: {position: [3.3, 4, -2], radius: 0.2},\n"
    " monitor: {position: [3, 4.2, -0.3], radius: 0.1, direction: [0, 0, -1]},\n"
    " tilted: {position: [1.5, 4, -1], radius: 0.8, direction: [1, 0, 1], na: 0.7},\n"
    " on_edge: {position: [3, 6, -1], radius: 0.9, direction: [0, -1, 0]},\n"
    " centred: {position: [3, 4, -1], radius: 0.9, direction: [1, 1, 0]}",

    "a: {position: [4, 4, 0], radius: 0.4, exclusive: true}, b: {position: [3.6, 4.4, 0], radius: 0.3, mask: "
    "true},\n"
    " c: {position: [3.8, 4.2, 0], radius: 0.7, exclusive: true}, d: {position: [3, 4, 0], radius: 1.5},\n"
    " e: {position: [3, 4.8, 0], radius: 0.7}, f: {position: [4, 4, -1], radius: 0.8, exclusive: true},\n"
    " g: {position: [4, 4.5, -1.1], radius: 1}",
};

#define AROUND_A_BEAM                                                                                        \
    SLAB "source: {type: disk, radius: 0.3, position: [3, 4, -0.5], spread: cone, half_angle: 10}\n"         \
         "detectors: {%s}\n"

START_TEST(any_detector_agrees_with_a_plain_run) {
    const Simulation *plain = simulate(AROUND_A_BEAM "photons: 200000\nseed: 2", DETECTORS[_i]),
                     *turned = simulate(AROUND_A_BEAM AIMED "photons: 40000", DETECTORS[_i]);
    for (size_t i = 0; i < plain->scene.detector_count; i++) {
        const Detector *detector = &plain->scene.detectors[i];
        const Estimate signal = simulated_signal(turned, detector->name, 0);
        if (detector->mask)
            ck_assert_double_eq(signal.mean, 0);
        else
            assert_agrees_with(signal, simulated_signal(plain, detector->name, 0));
    }
}
END_TEST

/* A plain run would detect about one photon in this disk, which is a 4,000th of the ring. */
START_TEST(a_small_disk_gets_its_share_of_a_ring) {
    const Estimate ring = simulated_signal(
        simulate(SLAB PENCIL_ALONG_Z
                 "detectors: {d: {radius: 1.05, inner_radius: 0.95}}\nphotons: 300000\nseed: 2"),
        "d", 0);
    const Simulation *run =
        simulate(SLAB PENCIL_ALONG_Z AIMED
                 "detectors: {d: {position: [-0.6, 0.8, 0], radius: 0.01}}\nphotons: 200000");
    const double share = 0.01 * 0.01 / (1.05 * 1.05 - 0.95 * 0.95);
    assert_agrees_with(simulated_signal(run, "d", 0), ((Estimate){ring.mean * share, ring.error * share}));
}
END_TEST

#define SENSITIVE                                                                                            \
    SLAB PENCIL_ALONG_Z ANY_DETECTOR SENSITIVITY("r: {from: 0, to: 1.5, bins: 2}, z: {" BINS "}")

START_TEST(a_symmetric_sensitivity_agrees_with_a_plain_run) {
    const Simulation *plain = simulate(SENSITIVE "photons: 200000\nseed: 2"),
                     *turned = simulate(SENSITIVE AIMED "photons: 30000");
    for (uint64_t bin = 0; bin < 4; bin++)
        assert_agrees_with(simulated_bin(turned, "s", bin), simulated_bin(plain, "s", bin));
}
END_TEST

static Estimate time_bin(const Simulation *run, uint64_t bin) {
    Tally tally;
    ck_assert(detector_tally(&run->scene, run->scene.detectors, DETECTED_TIME, &tally));
    return bin_estimate(&tally, &run->layout.detectors[0][DETECTED_TIME], &run->sums, COMPONENT_MEAN, bin);
}

#define TIMED                                                                                                \
    SLAB PENCIL_ALONG_Z "detectors: {d: {position: [2, 0, -1], radius: 1, direction: [-1, 0, 1],\n"          \
                        "  time: {from: 0.005, to: 0.02, bins: 3}}}\n"

/* On a tilted detector, the time of flight depends on the turn. */
START_TEST(times_are_those_of_the_turned_light) {
    const Simulation *plain = simulate(TIMED "photons: 200000\nseed: 2"),
                     *turned = simulate(TIMED AIMED "photons: 50000");
    for (uint64_t bin = 0; bin < 3; bin++) assert_agrees_with(time_bin(turned, bin), time_bin(plain, bin));
}
END_TEST

SUITE(turns) {
    tcase_add_loop_test(tests, only_a_symmetric_scene_is_turned, 0, sizeof SCENES / sizeof *SCENES);
    tcase_add_loop_test(tests, any_detector_agrees_with_a_plain_run, 0, 3);
    tcase_add_test(tests, a_small_disk_gets_its_share_of_a_ring);
    tcase_add_test(tests, times_are_those_of_the_turned_light);
    tcase_add_test(tests, a_symmetric_sensitivity_agrees_with_a_plain_run);
}

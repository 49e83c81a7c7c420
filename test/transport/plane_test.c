/* Scattering in a plane. */
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"

#define IN_PLANE(medium) MEDIUM(medium) "geometry: {type: infinite, medium: it, scattering_plane: %s}\n"

static const struct {
    const char *plane, *direction;
    char normal, along, aside;
} PLANES[] = {
    {"yz", "0, 0, 1", 'x', 'z', 'y'}, {"xz", "1, 0, 0", 'y', 'x', 'z'}, {"xy", "0, 1, 0", 'z', 'y', 'x'}};

/* Each deflection has the mean cosine g, so light is absorbed at a mean depth of 1 / (mua + mus (1 - g)). */
START_TEST(light_stays_in_the_plane_and_keeps_its_transport_length) {
    enum { RUNS = 16, BINS = 400 };
    double depths[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        const Simulation *run = simulate(
            IN_PLANE("mua: 1, mus: 4, g: 0.5") PENCIL(
                "0, 0, 0",
                "%s") "photons: 2000\nseed: %zu\n"
                      "tallies: {sheet: {quantity: absorption, %c: {from: -1e-6, to: 1e-6, bins: 1}},\n"
                      "  depth: {quantity: absorption, %c: {from: -10, to: 10, bins: 400}},\n"
                      "  side: {quantity: absorption, %c: {from: 0, to: 100, bins: 1}}}",
            PLANES[_i].plane, PLANES[_i].direction, i + 1, PLANES[_i].normal, PLANES[_i].along,
            PLANES[_i].aside);
        ck_assert_double_eq(simulated_outside(run, "sheet").mean, 0);
        depths[i] = 0;
        for (size_t bin = 0; bin < BINS; bin++)
            depths[i] += simulated_bin(run, "depth", bin).mean * 0.05 * (((double)bin + 0.5) * 0.05 - 10);
        /* Unscattered light, a fifth of all, is on the bin's edge; the rest goes to both sides alike. */
        if (!i) assert_agrees(simulated_outside(run, "side"), 0.4);
    }
    assert_agrees(sample_mean(depths, RUNS), 1.0 / 3);
}
END_TEST

/* Light that starts along the normal stays at the depth of its first collision, which mua + mus sets. */
START_TEST(light_along_the_normal_is_scattered_into_the_plane) {
    const Simulation *run =
        simulate(IN_PLANE("mua: 1, mus: 4, g: 0.9") PENCIL_ALONG_Z
                 "photons: 20000\ntallies: {top: {quantity: absorption, z: {from: 0, to: 0.2, bins: 1}},\n"
                 "  side: {quantity: absorption, y: {from: 0, to: 100, bins: 1}}}",
                 "xy");
    assert_agrees(simulated_outside(run, "top"), exp(-1));
    assert_agrees(simulated_outside(run, "side"), 0.4);
}
END_TEST

SUITE(plane) {
    tcase_add_loop_test(tests, light_stays_in_the_plane_and_keeps_its_transport_length, 0, 3);
    tcase_add_test(tests, light_along_the_normal_is_scattered_into_the_plane);
}

/* The kernel against exact solutions and other programs. */
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"

/* The reference is a plain double-precision program in the manner of MC321, with 3e7 photons. */
START_TEST(milk_phantom) {
    const Simulation *run = simulate(
        CYLINDER("radius: 50, n_outside: 1.3", "mua: 0.00025, mus: 0.78, g: 0.9, n: 1.3")
            PENCIL("-50, 0, 0",
                   "1, 0, 0") "photons: 1e6\nroulette: {threshold: 0.01, survival: 0.1}\n"
                              "tallies: {halves: {quantity: absorption, x: {from: -50, to: 50, bins: 2}}}");
    assert_agrees_with(simulated_total(run, "absorbed"), ((Estimate){0.030375, 6e-6}));
    assert_agrees_with(simulated_bin(run, "halves", 1), ((Estimate){0.005722 / 50, 3e-6 / 50}));
    ck_assert_double_eq(simulated_total(run, "specular").mean, 0);
}
END_TEST

START_TEST(an_infinite_medium_absorbs_everything_at_a_steady_rate) {
    const Simulation *run =
        simulate(INFINITE("mua: 1, mus: 10, g: 0.8, n: 1.4") POINT_SOURCE
                 "photons: 1e5\nroulette: {threshold: 0.2, survival: 0.25}\n"
                 "tallies: {decay: {quantity: absorption, time: {from: 0, to: 0.02, bins: 10}}}");
    assert_agrees(simulated_total(run, "absorbed"), 1);
    assert_agrees_with_zero(simulated_total(run, "roulette"), 0.002);
    const double depth = 0.002 * MM_PER_NS / 1.4;
    for (uint32_t i = 0; i < 10; i++)
        assert_agrees(simulated_bin(run, "decay", i), exp(-depth * i) * -expm1(-depth) / 0.002);
}
END_TEST

/* Of unscattered isotropic light with mua = 1, the share that gets past a plane, or out of a cylinder. */
static double share_beyond(double distance, bool is_plane) {
    enum { POINTS = 10000 };
    double sum = 0;
    for (uint32_t i = 0; i < POINTS; i++) {
        const double cosine = (i + 0.5) / POINTS;
        sum += is_plane ? exp(-distance / cosine) / 2 : exp(-distance / sqrt(1 - cosine * cosine));
    }
    return sum / POINTS;
}

START_TEST(unscattered_light_fills_spherical_cylindrical_and_planar_shells) {
    const Simulation *run = simulate(INFINITE(
        "mua: 1, mus: 0") "source: {type: isotropic, position: [1, 2, 3]}\nphotons: 2e5\ntallies:\n"
                          "  spheres: {quantity: fluence, radius: {from: 0, to: 6, bins: 6, center: [1, 2, "
                          "3]}}\n"
                          "  tubes: {quantity: fluence, r: {from: 0, to: 6, bins: 6, center: [1, 2, 0]}}\n"
                          "  x: {quantity: fluence, x: {from: 1, to: 7, bins: 6}}\n"
                          "  y: {quantity: fluence, y: {from: -4, to: 2, bins: 6}}\n"
                          "  z: {quantity: fluence, z: {from: 3, to: 9, bins: 6}}\n");
    for (uint32_t i = 0; i < 6; i++) {
        const double a = i, b = a + 1, slab = share_beyond(a, true) - share_beyond(b, true);
        assert_agrees(simulated_bin(run, "spheres", i),
                      (exp(-a) - exp(-b)) / (4 * M_PI / 3 * (b * b * b - a * a * a)));
        assert_agrees(simulated_bin(run, "tubes", i),
                      (share_beyond(a, false) - share_beyond(b, false)) / (M_PI * (a + b)));
        assert_agrees(simulated_bin(run, "x", i), slab);
        assert_agrees(simulated_bin(run, "y", 5 - i), slab);
        assert_agrees(simulated_bin(run, "z", i), slab);
    }
    assert_agrees(simulated_outside(run, "spheres"), exp(-6));
}
END_TEST

static const double ANISOTROPIES[] = {-0.7, 0, 0.5, 0.9};

START_TEST(mean_square_distance_of_absorption) {
    enum { SEEDS = 40, SHELLS = 2000 };
    const double g = ANISOTROPIES[_i], width = 0.01;
    double squares[SEEDS] = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        const Simulation *run =
            simulate(INFINITE("mua: 1, mus: 5, g: %g") POINT_SOURCE
                     "photons: 4000\nseed: %u\n"
                     "tallies: {shells: {quantity: absorption, radius: {from: 0, to: 20, bins: 2000}}}",
                     g, seed);
        for (uint32_t i = 0; i < SHELLS; i++)
            squares[seed] += simulated_bin(run, "shells", i).mean * 4 * M_PI / 5 *
                             (pow(i + 1, 5) - pow(i, 5)) * pow(width, 5);
    }
    assert_agrees(sample_mean(squares, SEEDS), 2 / (1 + 5 * (1 - g)));
}
END_TEST

static double fresnel_reflectance(double incident, double refracted) {
    const double sum = incident + refracted, difference = incident - refracted;
    return (pow(sin(difference) / sin(sum), 2) + pow(tan(difference) / tan(sum), 2)) / 2;
}

/* Without scattering, a ray meets a cylinder's wall at one angle every time, so its losses are a geometric
 * series. */
START_TEST(skew_rays_follow_fresnel) {
    TestRandom random = {.seed = (uint64_t)_i};
    const double n = random_between(&random, 1.2, 3), outside = random_between(&random, 1, 1.1);
    const double offset = random_between(&random, -0.99, 0.99), tilt = random_between(&random, -1.2, 1.2);
    const Simulation *run = simulate(CYLINDER("radius: 1, n_outside: %.17g", "mua: 0.2, mus: 0, n: %.17g")
                                         PENCIL("-3, %.17g, 0", "%.17g, 0, %.17g") "photons: 1e5",
                                     n, outside, offset, cos(tilt), sin(tilt));
    const double incident = acos(cos(tilt) * sqrt(1 - offset * offset));
    const double refracted = asin(sin(incident) * outside / n), along = sin(tilt) * outside / n;
    const double reflected = fresnel_reflectance(incident, refracted);
    const double passed = exp(-0.2 * 2 * cos(refracted) / (1 - along * along));
    assert_close(simulated_total(run, "specular").mean, reflected, 1e-5);
    assert_agrees(simulated_total(run, "absorbed"),
                  (1 - reflected) * (1 - passed) / (1 - reflected * passed));
}
END_TEST

START_TEST(error_bars_match_the_spread_between_seeds) {
    enum { SEEDS = 300 };
    double means[3][SEEDS], variances[3] = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        const Simulation *run = simulate(
            CYLINDER("radius: 1", "mua: 0.5, mus: 3, g: 0.5, n: 1.4") POINT_SOURCE
            "photons: %d\nseed: %u\ntallies: {rings: {quantity: fluence, r: {from: 0, to: 1, bins: 4}}}",
            _i ? 5003 : 1000, seed);
        const Estimate values[3] = {simulated_total(run, "escaped"), simulated_bin(run, "rings", 0),
                                    simulated_bin(run, "rings", 3)};
        for (size_t i = 0; i < 3; i++) {
            means[i][seed] = values[i].mean;
            variances[i] += values[i].error * values[i].error / SEEDS;
        }
    }
    for (size_t i = 0; i < 3; i++) {
        const double spread = sample_mean(means[i], SEEDS).error * sqrt(SEEDS);
        assert_agrees(((Estimate){spread / sqrt(variances[i]), 1 / sqrt(2 * (SEEDS - 1))}), 1);
    }
}
END_TEST

SUITE(physics) {
    tcase_add_test(tests, milk_phantom);
    tcase_add_test(tests, an_infinite_medium_absorbs_everything_at_a_steady_rate);
    tcase_add_test(tests, unscattered_light_fills_spherical_cylindrical_and_planar_shells);
    tcase_add_loop_test(tests, mean_square_distance_of_absorption, 0,
                        sizeof ANISOTROPIES / sizeof *ANISOTROPIES);
    tcase_add_loop_test(tests, skew_rays_follow_fresnel, 0, 12);
    tcase_add_loop_test(tests, error_bars_match_the_spread_between_seeds, 0, 2);
}

/* Sources against their exact distributions. */
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "transport/emit.h"

#define SOURCE(keys) "source: {type: " keys "}\n"
#define IN_WATER(keys) INFINITE("mua: 1, mus: 0, n: 1.25") SOURCE(keys)
#define SLAB(medium) MEDIUM(medium) "geometry: {type: layers, layers: [{medium: it, thickness: 1}]}\n"
#define CUBE(medium)                                                                                         \
    MEDIUM(medium)                                                                                           \
    "geometry: {type: voxels, size: [2, 2, 2], spacing: [0.5, 0.5, 0.5], origin: [-0.5, -0.5, 0], fill: "    \
    "it}\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EDGES_OF_4 "position: [0, 0, 0], edge_1: [4, 0, 0], edge_2: [0, 4, 0], edge_3: [0, 0, 4]"
#define DEGREE (M_PI / 180)

/* Of the place, from the source's centre, and of the direction. */
typedef enum { ONE, X, Y, Z, UX, UY, UZ, COORDINATES } Coordinate;

/* The mean of a product of two. */
typedef struct {
    Coordinate first, second;
    double mean;
} Moment;

static const struct {
    const char *scene;
    Moment moments[4];
} BEAMS[] = {
    {IN_WATER("disk, radius: 2, inner_radius: 1"), {{X, X, 1.25}, {Y, Y, 1.25}, {X, Y, 0}, {UZ, ONE, 1}}},
    {IN_WATER("disk, radius: 2, direction: [3, 0, 4]"), {{X, X, 0.64}, {Y, Y, 1}, {X, Z, -0.48}}},
    {IN_WATER("disk, radius: 3, azimuth_from: 90, azimuth_to: 180"),
     {{X, ONE, -4 / M_PI}, {Y, ONE, 4 / M_PI}}},
    {IN_WATER("disk, radius: 3, inner_radius: 3, focus: 4"), {{UZ, ONE, 0.8}, {X, UX, -0.9}}},
    {IN_WATER("disk, radius: 3, inner_radius: 3, focus: -4"), {{UZ, ONE, 0.8}, {X, UX, 0.9}}},
    {IN_WATER("gaussian, waist: 2, direction: [-1, 0, 0]"), {{Y, Y, 1}, {Z, Z, 1}, {X, X, 0}}},
    {IN_WATER("gaussian, waist: 2, rayleigh_range: 1, focus: 3"), {{X, X, 10}, {Y, Y, 10}}},
    {IN_WATER("rectangle, width: 6, height: 12"), {{X, X, 3}, {Y, Y, 12}, {X, ONE, 0}}},
    {IN_WATER("rectangle, edge_1: [6, 0, 0], edge_2: [6, 0, 12]"), {{X, X, 6}, {X, Z, 6}, {Y, Y, 0}}},
    {IN_WATER("rectangle, width: 1, height: 1, fringes: {cycles_1: 1, phase: 90, depth: 0.5}"),
     {{X, ONE, 0.25 / M_PI}, {Y, ONE, 0}}},
    {IN_WATER("rectangle, width: 1, height: 1, fringes: {cycles_1: 1, phase: -90, crossed_cycles: 1, "
              "crossed_phase: -90}"),
     {{X, ONE, 0}, {X, Y, 0.25 / M_PI / M_PI}}},
    {IN_WATER("array, width: 6, height: 2, columns: 3, rows: 2"), {{X, X, 6}, {Y, Y, 1}, {X, Y, 0}}},
    {IN_WATER("box, width: 3, height: 2, edge_3: [0, 0, 2], slices: 2, pattern: [[0, 0, 3], [0, 0, 0], [0, "
              "0, 0], [1, 0, 0]]"),
     {{X, ONE, 0.5}, {Y, ONE, -0.25}, {Z, ONE, -0.25}, {X, Z, -0.5}}},
    {IN_WATER("cone, half_angle: 60, direction: [0, 2, 0]"),
     {{UY, ONE, 0.75}, {UX, UX, 5.0 / 24}, {UZ, ONE, 0}}},
    {IN_WATER("cone, half_angle: 0.001"), {{UX, UX, 0.25e-6 * DEGREE *DEGREE}}},
    {IN_WATER("cone, spread: lambertian"), {{UZ, ONE, 2.0 / 3}, {UX, UX, 0.25}}},
    {IN_WATER("cone, spread: even_angle"), {{UZ, ONE, 0}, {UZ, UZ, 0.5}}},
    {IN_WATER("cone, spread: zgaussian, divergence: 0.1"), {{UX, UX, 0.01 * DEGREE *DEGREE / 3}}},
    {IN_WATER("fiber, radius: 2, na: 0.5"), {{X, X, 1}, {UX, UX, 0.04}, {X, UX, 0}}},
    {SLAB("mua: 1, mus: 0, n: 1.25") SOURCE("fibre, radius: 0, na: 0.5"), {{UX, UX, 0.0625}}},
    {CUBE("mua: 1, mus: 0, n: 1.25") SOURCE("fibre, radius: 0, na: 0.5, position: [0, 0, 0.7]"),
     {{UX, UX, 0.04}}},
    {IN_WATER("line, end: [6, 0, 12]"), {{X, X, 3}, {X, Z, 6}, {UZ, UZ, 1.0 / 3}}},
    {IN_WATER("line, end: [0, 0, 6], radius: 2"), {{X, X, 2}, {Z, Z, 3}, {Y, UY, 2.0 / 3}, {UZ, UZ, 0.25}}},
    {IN_WATER("line, end: [6, 0, 0], radius: 2, spread: isotropic"),
     {{Z, UZ, 0.5}, {UX, UX, 1.0 / 3}, {Y, UZ, 0}}},
    {IN_WATER("line, end: [0, 3, 4], radius: 2, spread: collimated"),
     {{X, UX, 1}, {UY, UY, 0.32}, {UY, UZ, -0.24}}},
    {IN_WATER("line, end: [6, 0, 0], profile: [[0, 0], [6, 5]]"), {{X, ONE, 1}, {X, X, 3}}},
    {IN_WATER("line, end: [4, 0, 0], profile: [[0, 3], [0.5, 3], [0.5, 1], [1, 1]]"),
     {{X, ONE, -0.5}, {X, X, 4.0 / 3}}},
    {IN_WATER("volume, values: [[1, 0, 0, 0], [0, 0, 3, 0]], size: [2, 2, 2], spacing: [2, 4, 6], origin: "
              "[1, 2, 3]"),
     {{X, ONE, 0.5}, {Y, ONE, 1}, {Z, ONE, -3}, {Z, Z, 12}}},
    {IN_WATER("volume, values: [[0, 0, 1, 1]], size: [1, 2, 2], cells: rings, hollow: 0.5, " EDGES_OF_4),
     {{X, X, 1.25}, {Y, Y, 1.25}, {Z, ONE, 1}}},
    {IN_WATER("volume, values: [[1, 1, 1]], size: [1, 1, 3], cells: shells, " EDGES_OF_4),
     {{X, X, 0.8}, {Z, Z, 0.8}}},
    {IN_WATER("line, end: [0, 0, 1], spread: fan"), {{UX, UX, 0.5}, {UY, ONE, 0}, {UZ, UZ, 0}}},
    {IN_WATER("line, end: [0, 1, 0], direction: [1, 1, 0], spread: fan, half_angle: 90"),
     {{UX, ONE, 2 / M_PI}, {UY, UY, 0}}},
    {IN_WATER("line, end: [0, 1, 0], spread: gaussian, divergence: 0.1, divergence_along: 0.2"),
     {{UX, UX, 0.01 * DEGREE *DEGREE}, {UY, UY, 0.04 * DEGREE *DEGREE}}},
    /* At 45 degrees to the beam, half of a slope's square lies across it. */
    {IN_WATER("line, end: [0, 1, 1], spread: gaussian, divergence: 0, divergence_along: 0.2, "
              "spreads_along_line: true"),
     {{UY, UY, 0.02 * DEGREE *DEGREE}}},
    {IN_WATER("line, end: [0, 0.01, 0], spread: gaussian, divergence: 0.1, focus: 2"),
     {{UX, UX, 0.01 * DEGREE *DEGREE}, {Y, UY, -1e-4 / 24}}},
    /* With such slopes the axis lies in the plane across the beam. */
    {IN_WATER("cone, spread: lambertian, divergence: 1e4"), {{UZ, UZ, 0.25}}},
    /* Near a dark fringe, brightness goes as the square of the distance from it. */
    {IN_WATER("rectangle, width: 1, height: 1, fringes: {cycles_1: 0.01, phase: 180}"), {{X, ONE, 0.25}}},
};

START_TEST(beams_have_their_moments) {
    enum { RAYS = 100000 };
    static double products[4][RAYS];
    const Moment *moments = BEAMS[_i].moments;
    Model model = stored_model(BEAMS[_i].scene);
    Stream stream;
    memcpy(&stream, stream_key(1, (uint64_t)_i).v, sizeof stream);
    double worst_length = 0;
    for (size_t i = 0; i < RAYS; i++) {
        const SourceRay ray = emit(&model, MODEL_ARRAY(&model, SourceModel, sources), false, true, &stream);
        const double values[COORDINATES] = {1,
                                            ray.position.x,
                                            ray.position.y,
                                            ray.position.z,
                                            ray.direction.x,
                                            ray.direction.y,
                                            ray.direction.z};
        for (size_t k = 0; k < 4; k++) products[k][i] = values[moments[k].first] * values[moments[k].second];
        worst_length = fmax(worst_length, fabs(dot(ray.direction, ray.direction) - 1.0));
    }
    model_free(&model);
    ck_assert_double_lt(worst_length, 1e-4);
    /* The polynomials for sine and cosine hold to a few parts in 1e5. */
    for (size_t k = 0; k < 4 && moments[k].first; k++)
        assert_agrees_within(sample_mean(products[k], RAYS),
                             ((Estimate){moments[k].mean, 1e-5 * fabs(moments[k].mean) + 1e-15}),
                             moments[k].mean != 0 ? 0.05 * fabs(moments[k].mean) : 0.01);
}
END_TEST

START_TEST(a_gaussian_beam_has_its_profile) {
    const Simulation *run = simulate(
        INFINITE("mua: 1, mus: 0") SOURCE("gaussian, waist: 2") "photons: 1e5\ntallies: {rings: {quantity: "
                                                                "absorption, r: {from: 0, to: 3, bins: 6}}}");
    for (uint32_t i = 0; i < 6; i++) {
        const double a = i * 0.5, b = a + 0.5;
        assert_agrees(simulated_bin(run, "rings", i),
                      (exp(-a * a / 2) - exp(-b * b / 2)) / (M_PI * (b * b - a * a)));
    }
}
END_TEST

START_TEST(a_beam_of_one_per_area_has_fluence_one) {
    const Simulation *run = simulate(
        SLAB("mua: %d, mus: 0") SOURCE(
            "rectangle, width: 1, height: 1, position: [0, 0, -3]") "photons: 1e5\ntallies:\n"
                                                                    "  fluence: &cube {quantity: fluence, x: "
                                                                    "{from: 0, to: 0.5, bins: 1}, y: {from: "
                                                                    "-0.25, to: 0.25, bins: 1}, z: {from: 0, "
                                                                    "to: 1, bins: 1}}\n"
                                                                    "  absorption: {<<: *cube, quantity: "
                                                                    "absorption}\n",
        2 * _i);
    assert_agrees(simulated_bin(run, "fluence", 0), _i ? -expm1(-2) / 2 : 1);
    assert_agrees(simulated_bin(run, "absorption", 0), -expm1(-2 * _i));
}
END_TEST

START_TEST(light_is_shared_by_weight) {
    static const char *const SOURCES[] = {SOURCE("rectangle, width: 4, height: 1, pattern: [[1, 0.25]]"),
                                          "sources: {a: {type: disk, radius: 1, position: [-1, 0, 0]}, b: "
                                          "{type: pencil, position: [1, 0, 0], weight: 0.25}}\n"};
    const Simulation *run =
        simulate(INFINITE("mua: 1, mus: 0") "%sphotons: 1e5\ntallies: {halves: {quantity: absorption, x: "
                                            "{from: -2, to: 2, bins: 2}}}",
                 SOURCES[_i]);
    assert_agrees(simulated_bin(run, "halves", 0), 0.4);
    assert_agrees(simulated_bin(run, "halves", 1), 0.1);
}
END_TEST

/* At Brewster's angle for n = 4/3 only half the light reflects, by (7/25)^2. The beam is centred on the
 * surface, far above it, and far below. */
START_TEST(an_oblique_beam_enters_whole) {
    static const char *const PLACES[] = {"direction: [4, 0, 3]",
                                         "position: [-4000, 0, -3000], direction: [4, 0, 3]",
                                         "position: [-4, 0, 4], direction: [4, 0, -3]"};
    const Simulation *run = simulate(
        SLAB("mua: 1e4, mus: 0, n: 1.3333333333")
            SOURCE("rectangle, width: 6, height: 1, %s") "photons: 1e5\ntallies: {strip: {quantity: "
                                                         "absorption, x: {from: -4.5, to: 4.5, bins: 3}}}",
        PLACES[_i]);
    const double specular = 0.28 * 0.28 / 2;
    assert_close(simulated_total(run, "specular").mean, specular, 1e-5);
    for (uint32_t i = 0; i < 3; i++) assert_agrees(simulated_bin(run, "strip", i), (1 - specular) / 10);
}
END_TEST

START_TEST(a_line_may_cross_the_surface) {
    const Simulation *run =
        simulate("%s" SOURCE("line, position: [0, 0, -3], end: [0, 0, 1], spread: fan") "photons: 1e5",
                 _i ? CUBE("mua: 1, mus: 0") : SLAB("mua: 1, mus: 0"));
    assert_agrees(simulated_total(run, "missed"), 0.75);
}
END_TEST

START_TEST(a_wide_beam_partly_misses_a_cylinder) {
    const Simulation *run = simulate(CYLINDER("radius: 1", "mua: 1, mus: 0") SOURCE(
        "disk, radius: 2, position: [-5, 0, 0], direction: [1, 0, 0]") "photons: 1e5");
    assert_agrees(simulated_total(run, "missed"), 2.0 / 3 - sqrt(3) / (2 * M_PI));
}
END_TEST

static const char *const MISTAKES[][2] = {
    {IN_WATER("cone"), "'half_angle' is missing"},
    {IN_WATER("disk, radius: 1, inner_radius: 2"), "scene:4: source.inner_radius"},
    {IN_WATER("disk, radius: 1, half_angle: 2"), "spread collimated has no such key"},
    {IN_WATER("disk, radius: 1, spread: fan"), "only a line"},
    {IN_WATER("cone, spread: lambertian, half_angle: 91"), "at most 90"},
    {IN_WATER("line, end: [0, 0, 0]"), "must differ"},
    {IN_WATER("line, end: [0, 0, 1], spread: fan, half_angle: 5"), "across its line"},
    {IN_WATER("rectangle, width: 1"), "'height' or 'edge_2' is missing"},
    {IN_WATER("rectangle, width: 1, height: 1, pattern: [[0]]"), "dark everywhere"},
    {IN_WATER("rectangle, width: 1, height: 1, pattern: [[1], [1, 2]]"), "the first has 1"},
    {IN_WATER("rectangle, width: 1, height: 1, fringes: {phase: 180}"), "one dark fringe"},
    {IN_WATER("pencil, starts_in_voxel: true"), "no voxels"},
    {IN_WATER("pencil") "relaunch: true\nmc2_patterns: true\n", "belong to one source"},
};

START_TEST(mistakes_are_named) { assert_scene_refused(MISTAKES[_i][0], MISTAKES[_i][1]); }
END_TEST

SUITE(beams) {
    tcase_add_loop_test(tests, beams_have_their_moments, 0, COUNT(BEAMS));
    tcase_add_test(tests, a_gaussian_beam_has_its_profile);
    tcase_add_loop_test(tests, a_beam_of_one_per_area_has_fluence_one, 0, 2);
    tcase_add_loop_test(tests, light_is_shared_by_weight, 0, 2);
    tcase_add_loop_test(tests, an_oblique_beam_enters_whole, 0, 3);
    tcase_add_loop_test(tests, a_line_may_cross_the_surface, 0, 2);
    tcase_add_test(tests, a_wide_beam_partly_misses_a_cylinder);
    tcase_add_loop_test(tests, mistakes_are_named, 0, COUNT(MISTAKES));
}

/* Polarised light against Fresnel's formulas and adding-doubling. digest_test.c runs
 * test/scenes/polarised.yaml on every back end. */
#include "support/command.h"
#include "support/meshes.h"
#include "support/model.h"
#include "support/simulate.h"
#include "tally/derivatives.h"
#include "tally/roi.h"

#include <complex.h>

enum { STOKES_I, STOKES_Q, STOKES_U, STOKES_V };
static const double GLASS = 1.5;

/* Fresnel's coefficients for exp(-i omega t), from the index n1 into n2. */
typedef struct {
    double complex s, p;
} Reflection;

static Reflection reflection(double n1, double n2, double angle) {
    const double cosine = cos(angle), sine = n1 / n2 * sin(angle);
    const double complex beyond = csqrt(1 - sine * sine);
    return (Reflection){(n1 * cosine - n2 * beyond) / (n1 * cosine + n2 * beyond),
                        (n2 * cosine - n1 * beyond) / (n2 * cosine + n1 * beyond)};
}

static double squared(double complex amplitude) { return creal(amplitude * conj(amplitude)); }

/* Each has a level surface, or a top, at the origin. */
static const char *block(int32_t kind) {
    static const char *const BLOCKS[] = {
        "type: layers, layers: [{medium: m, thickness: 2}]",
        "type: voxels, size: [2, 2, 2], spacing: 1, origin: [-0.5, -0.5, 0], fill: m",
        "type: voxels, size: [4, 4, 4], spacing: 1, origin: [-1.5, -1.5, -1], "
        "shapes: [{type: box, from: [-0.5, -0.5, 0], to: [1.5, 1.5, 2], medium: m}]",
        "type: voxels, size: [4, 4, 4], spacing: 1, origin: [-1.5, -1.5, -1.3], "
        "shapes: [{type: box, from: [-0.7, -0.7, 0], to: [1.7, 1.7, 2], medium: m}]"};
    return kind < 4 ? BLOCKS[kind]
                    : test_text("%s, labels: {1: m}", mesh_keys(&(BoxMesh){{2, 2, 2}, .side = 1}, "block"));
}
enum { BLOCK_KINDS = 5 };

START_TEST(at_brewsters_angle_only_s_light_is_reflected) {
    const double angle = atan(GLASS), s = squared(reflection(1, GLASS, angle).s);
    for (int32_t q = -1; q <= 1; q++) {
        const Simulation *run =
            simulate("units: mm\nphotons: 100\nmedia: {m: {mua: 100, mus: 0, n: 1.5}}\ngeometry: {%s}\n"
                     "source: {type: pencil, position: [-1.2, 0.3, -1], direction: [1.5, 0, 1], stokes: [1, "
                     "%d, 0, 0]}\n"
                     "detectors: {eye: {position: [3.3, 0.3, -2], direction: [-1.5, 0, 1], radius: 0.2, "
                     "x_axis: [1, 0, 0], stokes: fixed}}",
                     block(_i), q);
        const double reflected = s * (1 - q) / 2;
        ck_assert_double_eq_tol(simulated_total(run, "specular").mean, reflected, 1e-6);
        ck_assert_double_eq_tol(detected_sum(&run->layout, &run->sums, 0, MEAN_STOKES, 0, STOKES_Q).mean,
                                -reflected, 1e-6);
    }
}
END_TEST

/* Two total reflections, each with a phase of 45 degrees between s and p. */
START_TEST(a_fresnel_rhomb_makes_linear_light_circular) {
    const double angle = 53.258 * M_PI / 180, height = 1.7;
    Image rhomb = box_mesh(&(BoxMesh){{1, 1, 1}, .side = 1});
    for (size_t i = 0; i < rhomb.mesh.node_count; i++) {
        double *node = rhomb.mesh.nodes[i];
        node[2] *= height;
        node[0] += node[2] / tan(angle);
    }
    mesh_write_dat(&rhomb, "rhomb");
    image_free(&rhomb);
    const Simulation *run = simulate(
        "units: mm\nphotons: 20000\nmedia: {m: {mua: 0, mus: 0, n: 1.5}}\n"
        "geometry: {type: mesh, nodes: %s, elements: %s, labels: {1: m}}\ntime_limit: 0.025\n"
        "source: {type: pencil, position: [0.5, 0.4, -1], stokes: [1, 0, 1, 0]}\n"
        "detectors: {eye: {position: [1.5, 0.5, 2], direction: [0, 0, -1], radius: 1, stokes: fixed}}",
        folder_path("node_rhomb.dat"), folder_path("elem_rhomb.dat"));
    const Reflection r = reflection(GLASS, 1, angle);
    const double complex expected = cpow(conj(r.p) * r.s, 2);
    ck_assert_double_eq_tol(cimag(expected), 1, 1e-6);
    assert_agrees(simulated_signal(run, "eye", 0), 0.96 * 0.96);
    const double parameters[] = {1, 0, creal(expected), cimag(expected)};
    for (size_t i = 0; i < STOKES_PARAMETERS; i++)
        ck_assert_double_eq_tol(detected_mean(&run->layout, &run->sums, 0, MEAN_STOKES, 0, i).mean,
                                parameters[i], 1e-4);
}
END_TEST

/* Light crosses a gap of air between two plates, which in voxels is a void. With all reflections, m equal
 * surfaces pass (1 - R) / (1 + (m - 1) R) of each linear state. */
START_TEST(a_pile_of_plates_polarises) {
    static const char *const PILES[] = {"type: layers, layers: [{medium: m, thickness: 1}, {medium: air, "
                                        "thickness: 1}, {medium: m, thickness: 1}]",
                                        "type: voxels, size: [1, 1, 3], spacing: 1, origin: [-0.5, -0.5, 0], "
                                        "walls: {x: mirror, y: mirror}, shapes: ["
                                        "{type: box, from: [-1, -1, 0], to: [1, 1, 1], medium: m}, "
                                        "{type: box, from: [-1, -1, 2], to: [1, 1, 3], medium: m}]"};
    const Simulation *run = simulate(
        "units: mm\nphotons: 200000\nmedia: {m: {mua: 0, mus: 0, n: 1.5}, air: {mua: 0, mus: 0}}\n"
        "geometry: {%s}\nsource: {type: pencil, position: [-0.1, -0.1, -0.1], direction: [1.5, 1, 1]}\n"
        "tallies: {t: {quantity: transmittance, stokes: meridian}}",
        PILES[_i]);
    const Reflection r = reflection(1, GLASS, atan(hypot(1.5, 1)));
    const double s = (1 - squared(r.s)) / (1 + 3 * squared(r.s)),
                 p = (1 - squared(r.p)) / (1 + 3 * squared(r.p));
    assert_agrees(simulated_bin(run, "t", STOKES_I), (p + s) / 2);
    assert_agrees(simulated_bin(run, "t", STOKES_Q), (p - s) / 2);
    ck_assert_double_eq_tol(simulated_bin(run, "t", STOKES_U).mean, 0, 1e-5);
}
END_TEST

#define BEADS(radius, n)                                                                                     \
    "wavelength: 632.8\nmedia: {m: {mua: 0, mus: 4, n: " n ", mie: {radius: " radius ", n: 1.59}}}\n"
#define SLAB(n)                                                                                              \
    "geometry: {type: layers, n_above: " n ", n_below: " n ", layers: [{medium: m, thickness: 1}]}\n"

/* The slab of Ramella-Roman, Prahl and Jacques (Opt. Express 13, 4420), by polarised adding-doubling. */
static const struct {
    const char *slab, *stokes, *frame;
    size_t parameter;
    double reflected[2], transmitted[2];
} SLABS[] = {
    {BEADS("0.005", "1") SLAB("1"),
     "0, 0, 0",
     "meridian",
     STOKES_Q,
     {0.68867, -0.10421},
     {0.31133, -0.01227}},
    {BEADS("0.5", "1") SLAB("1"), "0, 0, 0", "meridian", STOKES_Q, {0.44799, 0.04992}, {0.55201, 0.02340}},
    {BEADS("0.5", "1.33") SLAB("1.33"), "1, 0, 0", "fixed", STOKES_Q, {0.08537, 0.01445}, {0.91463, 0.84213}},
    {BEADS("0.5", "1.33") SLAB("1.33"), "0, 0, 1", "fixed", STOKES_V, {0.08537, 0.04140}, {0.91463, 0.88411}},
};

START_TEST(a_slab_of_spheres_agrees_with_adding_doubling) {
    const Simulation *run = simulate(
        "units: mm\nphotons: 2000000\n%ssource: {type: pencil, stokes: [1, %s]}\n"
        "tallies: {r: {quantity: reflectance, stokes: %s}, t: {quantity: transmittance, stokes: %s}}",
        SLABS[_i].slab, SLABS[_i].stokes, SLABS[_i].frame, SLABS[_i].frame);
    for (size_t i = 0; i < 2; i++) {
        assert_agrees(simulated_bin(run, "r", i * SLABS[_i].parameter), SLABS[_i].reflected[i]);
        assert_agrees(simulated_bin(run, "t", i * SLABS[_i].parameter), SLABS[_i].transmitted[i]);
    }
}
END_TEST

#define QUARTERS "x: {from: -1, to: 1, bins: 2}, y: {from: -1, to: 1, bins: 2}"
#define IN_AIR "units: mm\nphotons: 600000\n" BEADS("0.1", "1.33") SLAB("1")

/* The light that leaves, and the fluence inside. */
static const char *const QUANTITIES[] = {"reflectance", "fluence"};

START_TEST(a_mueller_matrix_gives_the_light_of_any_source) {
    static const double SOURCE[] = {1, 0.48, -0.6, 0.64};
    const Simulation *matrix =
        simulate(IN_AIR "source: {type: pencil}\ntallies: {t: {quantity: %s, mueller: fixed, " QUARTERS "}}",
                 QUANTITIES[_i]);
    const Simulation *one = simulate(IN_AIR "seed: 2\nsource: {type: pencil, stokes: [1, 0.48, -0.6, 0.64]}\n"
                                            "tallies: {t: {quantity: %s, stokes: fixed, " QUARTERS "}}",
                                     QUANTITIES[_i]);
    for (size_t bin = 0; bin < (size_t)4 * STOKES_PARAMETERS; bin++) {
        /* The columns come from the same photons, so their errors may add up. */
        Estimate sum = {0, 0};
        for (size_t column = 0; column < STOKES_PARAMETERS; column++) {
            const Estimate element = simulated_bin(matrix, "t", (bin / 4 * 4 + column) * 4 + bin % 4);
            sum = (Estimate){sum.mean + element.mean * SOURCE[column],
                             sum.error + element.error * fabs(SOURCE[column])};
        }
        assert_agrees_within(simulated_bin(one, "t", bin), sum, 0.002);
    }
    assert_agrees_with(simulated_outside(one, "t"), simulated_outside(matrix, "t"));
}
END_TEST

START_TEST(an_analyser_passes_its_share) {
    const Simulation *run = simulate(
        IN_AIR "source: {type: pencil, stokes: [1, 0.48, -0.6, 0.64]}\n"
               "tallies:\n  all: {quantity: %s, stokes: fixed}\n  linear: {quantity: %s, analyser: 30}\n"
               "  circular: {quantity: %s, analyser: [2, 0, 0, -2]}\nregions: {whole: {tally: linear}}",
        QUANTITIES[_i], QUANTITIES[_i], QUANTITIES[_i]);
    double s[STOKES_PARAMETERS];
    for (size_t i = 0; i < STOKES_PARAMETERS; i++) s[i] = simulated_bin(run, "all", i).mean;
    const double linear = (s[STOKES_I] + s[STOKES_Q] / 2 + s[STOKES_U] * sqrt(0.75)) / 2;
    assert_close(simulated_bin(run, "linear", 0).mean, linear, 1e-5);
    assert_close(roi_estimate(&run->scene, &run->layout, &run->sums, 0, 0).mean, linear, 1e-5);
    assert_close(simulated_bin(run, "circular", 0).mean, (s[STOKES_I] - s[STOKES_V]) / 2, 1e-5);
}
END_TEST

#define WATCHED                                                                                              \
    "source: {type: pencil, stokes: [1, 0.6, 0, 0.8]}\ndetectors:\n"                                         \
    "  all: {position: [0.5, 0, 0], radius: 0.4, stokes: fixed}\n"                                           \
    "  crossed: {position: [0.5, 0, 0], radius: 0.4, analyser: 90}\n"

START_TEST(importance_keeps_a_detectors_stokes_vector) {
    const Simulation *plain = simulate(IN_AIR WATCHED),
                     *split = simulate(IN_AIR WATCHED "seed: 2\nimportance: all");
    Estimate s[STOKES_PARAMETERS];
    for (size_t i = 0; i < STOKES_PARAMETERS; i++) {
        s[i] = detected_sum(&split->layout, &split->sums, 0, MEAN_STOKES, 0, i);
        assert_agrees_within(s[i], detected_sum(&plain->layout, &plain->sums, 0, MEAN_STOKES, 0, i), 3e-4);
    }
    assert_close(simulated_signal(split, "crossed", 0).mean, (s[STOKES_I].mean - s[STOKES_Q].mean) / 2, 1e-5);
}
END_TEST

/* Mirror walls keep Q in the meridian frame, so a narrow block stands for the slab. */
START_TEST(voxels_give_what_layers_do) {
    static const char *const WALLS[] = {"mirror", "periodic"};
#define LIT                                                                                                  \
    BEADS("0.005", "1.1")                                                                                    \
    "units: mm\nphotons: 300000\nsource: {type: pencil}\ntallies: {r: {quantity: reflectance, stokes: "      \
    "meridian}}\n"
    const char *wall = WALLS[_i];
    const Simulation
        *layers = simulate(LIT SLAB("1")),
        *voxels = simulate(
            LIT "seed: 2\n"
                "geometry: {type: voxels, size: [1, 1, 2], spacing: 0.5, origin: [-0.25, -0.25, 0], fill: m, "
                "walls: {x: %s, y: %s}}",
            wall, wall);
    assert_agrees_with(simulated_bin(voxels, "r", STOKES_I), simulated_bin(layers, "r", STOKES_I));
    assert_agrees_with(simulated_bin(voxels, "r", STOKES_Q), simulated_bin(layers, "r", STOKES_Q));
}
END_TEST

START_TEST(a_medium_that_depolarises_scatters_as_without_polarisation) {
#define GEL                                                                                                  \
    "units: mm\nphotons: 300000\nmedia: {m: {mua: 0.1, mus: 4, g: 0.7, depolarises: true}}\n" SLAB("1")
    const Simulation *run = simulate(GEL "source: {type: pencil, stokes: [1, 1, 0, 0]}\n"
                                         "tallies: {t: {quantity: transmittance, stokes: fixed}}");
    assert_agrees_with(simulated_bin(run, "t", STOKES_I),
                       simulated_total(simulate(GEL "seed: 2\nsource: {type: pencil}"), "transmitted"));
    assert_agrees(simulated_bin(run, "t", STOKES_Q), exp(-4.1));
}
END_TEST

static const char *const REFUSED[][2] = {
    {"source: {type: pencil, stokes: [1, 0.8, 0.8, 0]}", "scene:6: source.stokes"},
    {"source: {type: pencil, stokes: [1, 0.8, 0.8, 0]}", "more than fully polarised"},
    {"source: {type: pencil, stokes: [1, 0, 0]}", "four numbers"},
    {"source: {type: pencil, stokes: [0, 0, 0, 0]}", "above 0"},
    {"source: {type: pencil, direction: [0, 0.1, 1], stokes: [1, 1, 0, 0]}", "which way Q = 1 lies"},
    {"source: {type: pencil, stokes: [1, 1, 0, 0]}\ntallies: {t: {quantity: escape, mueller: fixed}}",
     "every polarisation"},
    {"source: {type: pencil}\ntallies: {t: {quantity: absorption, stokes: fixed}}", "no polarisation"},
    {"source: {type: pencil}\ntallies: {t: {quantity: escape, stokes: fixed, analyser: 0}}", "analyser"},
};

START_TEST(unclear_or_impossible_light_is_refused) {
    assert_scene_refused(test_text(IN_AIR "%s", REFUSED[_i][0]), REFUSED[_i][1]);
}
END_TEST

START_TEST(a_phase_function_alone_is_refused) {
    assert_scene_refused("units: mm\nmedia: {m: {mua: 0, mus: 4, g: 0.9}}\n" SLAB(
                             "1") "source: {type: pencil, stokes: [1, 1, 0, 0]}",
                         "scene:2: media.m: the light is polarised");
}
END_TEST

SUITE(polarisation) {
    tcase_add_loop_test(tests, at_brewsters_angle_only_s_light_is_reflected, 0, BLOCK_KINDS);
    tcase_add_test(tests, a_fresnel_rhomb_makes_linear_light_circular);
    tcase_add_loop_test(tests, a_pile_of_plates_polarises, 0, 2);
    tcase_add_loop_test(tests, a_slab_of_spheres_agrees_with_adding_doubling, 0,
                        sizeof SLABS / sizeof *SLABS);
    tcase_add_loop_test(tests, a_mueller_matrix_gives_the_light_of_any_source, 0,
                        sizeof QUANTITIES / sizeof *QUANTITIES);
    tcase_add_loop_test(tests, an_analyser_passes_its_share, 0, sizeof QUANTITIES / sizeof *QUANTITIES);
    tcase_add_test(tests, importance_keeps_a_detectors_stokes_vector);
    tcase_add_loop_test(tests, voxels_give_what_layers_do, 0, 2);
    tcase_add_test(tests, a_medium_that_depolarises_scatters_as_without_polarisation);
    tcase_add_loop_test(tests, unclear_or_impossible_light_is_refused, 0, sizeof REFUSED / sizeof *REFUSED);
    tcase_add_test(tests, a_phase_function_alone_is_refused);
}

/* MCX's sources: where their photons start, how they enter, and how an .mc2 weighs them. */
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define OR(text, usual) ((text) ? (text) : (usual))
#define SPECULAR "'DoSpecular': true,"
#define DOWN "'Dir': [0, 0, 1], "
#define BOTH_DOWN "'Dir': [[0, 0, 1], [0, 0, 1]], "

enum { PHOTONS = 40000 };

/* A cube of one medium, with ' for ". */
typedef struct {
    const char *session, *source, *media, *forward;
    uint32_t size;
} Cube;

static const char *run_cube(Cube cube, const char *options) {
    char text[2000];
    snprintf(
        text, sizeof text,
        "{'Session': {%s 'OutputType': 'e', 'RNGSeed': 7}, 'Forward': {%s}, 'Optode': {'Source': {%s}},\n"
        "'Domain': {'OriginType': 1, 'Media': [%s]},\n"
        "'Shapes': [{'Grid': {'Tag': 1, 'Size': [%u, %u, %u]}}]}\n",
        OR(cube.session, ""), OR(cube.forward, "'T0': 0, 'T1': 5e-9, 'Dt': 5e-9"), cube.source, cube.media,
        cube.size, cube.size, cube.size);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    folder_write("in.json", text);
    return succeeded(command_run(TURBID " run in.json --json --quiet --threads 1 -n %d %s", PHOTONS, options))
        .out;
}

static void read_mc2(const char *options, float *values, size_t count) {
    succeeded(command_run(TURBID " export in.h5 fluence -o in.mc2 %s", options));
    FILE *file = fopen(folder_path("in.mc2"), "rb");
    ck_assert(file);
    ck_assert_uint_eq(fread(values, sizeof *values, count, file), count);
    ck_assert_int_eq(fgetc(file), EOF);
    fclose(file);
}

#define THIN "[0, 0, 1, 1], [0.02, 1, 0.5, 1.37]"
#define GEL "[0, 0, 1, 1], [0.05, 1, 0.5, 1.37]"
#define FORWARD "[0, 0, 1, 1], [0.05, 2, 0.8, 1.4]"
#define TILTED_DISK(z) "'Type': 'disk', 'Pos': [6, 6, " z "], 'Dir': [0.8, 0, 0.6], 'Param1': [3]"

/* From MCX's own kernel, to three digits. */
static const struct {
    Cube cube;
    double absorbed;
} FRACTIONS[] = {
    {{SPECULAR, TILTED_DISK("0"), FORWARD, .size = 12}, 0.523},
    {{SPECULAR, TILTED_DISK("-0.3"), FORWARD, .size = 12}, 0.516},
    {{SPECULAR "'DoMismatch': false,", "'Pos': [3, 10, -1], 'Dir': [0.8, 0, 0.6]", THIN, .size = 20}, 0.282},
    {{NULL, DOWN "'Type': 'fourier', 'Pos': [1, 1, 0], 'Param1': [8, 0, 0, 0], 'Param2': [0, 8, 0, 0]", GEL,
      .size = 10},
     0.450},
    {{NULL,
      DOWN "'Type': 'pattern', 'Pos': [0, 0, 0], 'Param1': [10, 0, 0, 2], 'Param2': [0, 10, 0, 1], "
           "'Pattern': {'Data': [1, -0.5]}",
      GEL, .size = 10},
     0.423},
};

START_TEST(absorbed_fractions_are_those_of_mcx) {
    const char *summary = run_cube(FRACTIONS[_i].cube, "");
    const double entered = 1 - json_balance(summary, "missed") - json_balance(summary, "specular");
    const double fraction = json_balance(summary, "absorbed") / entered;
    /* Where negative light cancels much, the divisor has an error too. */
    const double error = hypot(json_number(json_after(summary, "absorbed"), "stderr"),
                               fraction * json_number(json_after(summary, "missed"), "stderr"));
    assert_agrees_with(((Estimate){fraction, error / entered}), ((Estimate){FRACTIONS[_i].absorbed, 5e-4}));
}
END_TEST

/* Each absorbs the light in the voxel where it enters. The second reflects 1/4 at normal incidence. */
#define BLACK "[0, 0, 1, 1], [1e4, 0, 1, 1]"
#define SHINY "[0, 0, 1, 1], [1e4, 0, 1, 3]"
/* Over the voxels with y = 0, from x = -1 to 2. */
#define STRIP(data)                                                                                          \
    DOWN "'Type': 'pattern', 'Pos': [-1, 0, -1], 'Param1': [3, 0, 0, 3], 'Param2': [0, 1, 0, 1], " data
#define HALF_OFF BOTH_DOWN "'Type': 'disk', 'Pos': [[1.5, 0.5, 0], [0, 0.5, -1, 3]], 'Param1': [[0.4], [0.4]]"
/* The first is even, with 3/4. The second has (1 + sin) / 2, of which the brighter half enters. */
#define FRINGES                                                                                              \
    BOTH_DOWN "'Type': 'fourier', 'Pos': [[0, 0, 0], [1, 0, 0]], 'Param1': [[1, 0, 0, 0], [2, 0, 0, "        \
              "1.75]], 'Param2': [[0, 1, 0, 0.5], [0, 1, 0, 0]]"
#define BRIGHT (0.5 + 1 / M_PI)
#define APART ", 'ID': -1"

/* By MCX's rules, in a cube of 8 voxels. `spread` bounds a photon's standard deviation in any value. */
static const struct {
    Cube cube;
    size_t count;
    double spread, values[16];
} VOLUMES[] = {
    /* On a low face photons start inside, so the half that heads out has entered too. */
    {{NULL, DOWN "'Type': 'isotropic', 'Pos': [0.5, 0.5, 0]", BLACK, .size = 2}, 8, 0.5, {0.5}},
    {{NULL, DOWN "'Type': 'line', 'Pos': [0.2, 0.5, 0], 'Param1': [0.6, 0, 0]", BLACK, .size = 2},
     8,
     0.5,
     {0.5}},
    {{NULL, DOWN "'Type': 'isotropic', 'Pos': [0.5, 0.5, 2]", BLACK, .size = 2}, 8, 0.01, {[4] = 1}},
    {{NULL, DOWN "'Type': 'gaussian', 'Pos': [1.5, 0.5, 0], 'Param1': [0]", BLACK, .size = 2},
     8,
     0.01,
     {0, 1}},
    {{NULL, HALF_OFF, BLACK, .size = 2}, 8, 0.5, {0.75, 0.25}},
    {{NULL, HALF_OFF APART, BLACK, .size = 2}, 16, 0.01, {[1] = 0.5, [8] = 1.5}},
    /* Only the second starts outside, and loses its specular part. */
    {{SPECULAR, HALF_OFF APART, SHINY, .size = 2}, 16, 0.01, {[1] = 2 / 3.25, [8] = 4.5 / 3.25}},
    {{NULL, FRINGES, BLACK, .size = 2}, 8, 0.5, {0.75 / (0.75 + BRIGHT), BRIGHT / (0.75 + BRIGHT)}},
    {{NULL, FRINGES APART, BLACK, .size = 2},
     16,
     0.2,
     {1.5 / (0.75 + BRIGHT), [9] = 2 * BRIGHT / (0.75 + BRIGHT)}},
    {{NULL, STRIP("'Pattern': {'Data': [1, 3, -1]}"), BLACK, .size = 2}, 8, 2, {1.5, -0.5}},
    {{NULL, STRIP("'Pattern': {'Data': [0, -3, -1]}"), BLACK, .size = 2}, 8, 0.5, {0.75, 0.25}},
    /* The patterns are 2, 1, 1 and 0, 3, -1, and two thirds of an even one would enter. */
    {{SPECULAR, STRIP("'SrcNum': 2, 'Pattern': {'Data': [2, 0, 1, 3, 1, -1]}"), SHINY, .size = 2},
     16,
     2.5,
     {0.375, 2.25, 0.375, -0.75}},
    /* 60 mm take 0.20 ns at n = 1, and would take 0.27 ns in the water outside. */
    {{NULL, DOWN "'Pos': [0.5, 0.5, -60]", "[0, 0, 1, 1.33], [1e4, 0, 1, 1.33]",
      "'T0': 0, 'T1': 5e-10, 'Dt': 2.5e-10", 2},
     16,
     0.01,
     {1}},
};

static void check_volume(size_t row, const char *run_options, const char *export_options) {
    float values[16];
    run_cube(VOLUMES[row].cube, run_options);
    read_mc2(export_options, values, VOLUMES[row].count);
    for (size_t i = 0; i < VOLUMES[row].count; i++)
        ck_assert_double_eq_tol(values[i], VOLUMES[row].values[i], 4 * VOLUMES[row].spread / sqrt(PHOTONS));
}

START_TEST(volumes_follow_the_rules_of_mcx) { check_volume((size_t)_i, "", ""); }
END_TEST

START_TEST(a_point_of_a_sweep_has_its_own_scales) {
    check_volume(6, "--set 'sweep={media.label1.n: [1, 3]}'", "--at media.label1.n=3");
}
END_TEST

START_TEST(a_pattern_without_net_energy_has_no_mc2) {
    run_cube((Cube){NULL, STRIP("'Pattern': {'Data': [0, 1, -1]}"), BLACK, .size = 2}, "");
    assert_stopped(command_run(TURBID " export in.h5 fluence -o in.mc2"), 2, "sums to 0");
}
END_TEST

#define SLAB                                                                                                 \
    "units: mm\nphotons: 2e4\nmedia: {it: {mua: 1, mus: 2, n: 1.4}}\ngeometry: {type: layers, layers: "      \
    "[{medium: it, thickness: 1}]}\n"
#define READINGS                                                                                             \
    "detectors: {near: {position: [0, 0, 0], radius: 1}, far: {position: [0, 0, -1], direction: [0, 0, 1], " \
    "radius: 1}}\ntallies: {back: {quantity: reflectance}, all: {quantity: fluence}}\n"
#define PATTERN(values)                                                                                      \
    "source: {type: rectangle, width: 1, height: 1, position: [0, 0, -0.5], pattern: [[" values "]]}\n"

START_TEST(negative_light_negates_every_reading) {
    const Simulation *plus = simulate(SLAB READINGS PATTERN("1, 2")),
                     *minus = simulate(SLAB READINGS PATTERN("-1, -2"));
    assert_close(simulated_total(minus, "missed").mean, 2, 1e-6);
    assert_close(simulated_total(minus, "specular").mean, -simulated_total(plus, "specular").mean, 1e-6);
    assert_close(simulated_tissue(minus, 0).mean, -simulated_tissue(plus, 0).mean, 1e-6);
    assert_close(simulated_signal(minus, "near", 0).mean, -simulated_signal(plus, "near", 0).mean, 1e-6);
    assert_close(simulated_signal(minus, "far", 0).mean, -simulated_signal(plus, "far", 0).mean, 1e-6);
    assert_close(simulated_bin(minus, "back", 0).mean, -simulated_bin(plus, "back", 0).mean, 1e-6);
    assert_close(simulated_bin(minus, "all", 0).mean, -simulated_bin(plus, "all", 0).mean, 1e-6);
}
END_TEST

#define CANCELLING                                                                                           \
    "units: mm\nphotons: 2e4\nmedia: {it: {mua: 1, mus: 0}}\n"                                               \
    "geometry: {type: layers, layers: [{medium: it, thickness: 1}]}\n"                                       \
    "source: {type: rectangle, width: 2, height: 1, pattern: [[1, -1]]}\n"                                   \
    "tallies: {A: {quantity: absorption, x: {from: -1, to: 1, bins: 2}}}\n"

/* Each history absorbs 1 - 1/e, with either sign. */
START_TEST(light_that_cancels_keeps_its_error) {
    const Estimate absorbed = simulated_total(simulate(CANCELLING), "absorbed");
    assert_close(absorbed.error, (1 - exp(-1)) / sqrt(2e4), 1e-3);
    assert_agrees_with_zero(absorbed, 0.005);
}
END_TEST

START_TEST(queries_and_plots_show_negative_light) {
    folder_write("in.yaml", CANCELLING);
    succeeded(command_run(TURBID " run in.yaml --quiet"));
    const char *dark = succeeded(command_run(TURBID " query in.h5 A --box x=0:1 --json")).out;
    ck_assert_double_lt(json_number(dark, "max"), -0.3);
    const char *whole = succeeded(command_run(TURBID " query in.h5 A --box x=-1:1 --threshold 0 --json")).out;
    ck_assert_double_eq(json_number(whole, "fraction_above"), 0.5);
    ck_assert(strstr(succeeded(command_run(TURBID " query in.h5 A --box x=-1:0.5 --json")).out,
                     "\"integral\": null"));
    succeeded(command_run(TURBID " plot in.h5 A -o usual.png && " TURBID
                                 " plot in.h5 A --linear -o linear.png && cmp usual.png linear.png"));
}
END_TEST

START_TEST(precision_is_met_by_negative_light_and_beside_a_mask) {
    folder_write("in.yaml", CANCELLING "detectors: {hidden: {radius: 0.1, mask: true}}\n");
    const char *summary = succeeded(command_run(TURBID " run in.yaml --quiet --json --precision 5%% -n 1e7 "
                                                       "--set 'source.pattern=[[1, -3]]'"))
                              .out;
    ck_assert_double_lt(json_number(summary, "photons"), 1e6);
}
END_TEST

/* Both detectors face the source: one from the side of the slab, and one from the other. */
START_TEST(rays_that_are_launched_again_are_not_detected) {
    const Simulation *run =
        simulate("units: mm\nphotons: 2e4\nmedia: {it: {mua: 1, mus: 0}}\ngeometry: {type: layers, layers: "
                 "[{medium: it, thickness: 1}]}\n"
                 "relaunch: true\nsource: {type: isotropic, position: [0, 0, -2]}\n"
                 "detectors: {ahead: {position: [0, 0, -1], direction: [0, 0, -1], radius: 1}, behind: "
                 "{position: [0, 0, -3], direction: [0, 0, 1], radius: 1}}\n");
    ck_assert_double_eq(simulated_total(run, "missed").mean, 0);
    assert_agrees(simulated_signal(run, "ahead", 0), 1 - M_SQRT1_2);
    ck_assert_double_eq(simulated_signal(run, "behind", 0).mean, 0);
}
END_TEST

START_TEST(a_source_that_never_enters_misses) {
    const Simulation *run = simulate(
        "units: mm\nphotons: 100\nmedia: {it: {mua: 1, mus: 0}}\ngeometry: {type: layers, layers: [{medium: "
        "it, thickness: 1}]}\n"
        "relaunch: true\nsource: {type: disk, radius: 1, position: [0, 0, -2], direction: [0, 0, -1]}\n");
    ck_assert_double_eq(simulated_total(run, "missed").mean, 1);
}
END_TEST

SUITE(mcx_sources) {
    tcase_add_loop_test(tests, absorbed_fractions_are_those_of_mcx, 0, COUNT(FRACTIONS));
    tcase_add_loop_test(tests, volumes_follow_the_rules_of_mcx, 0, COUNT(VOLUMES));
    tcase_add_test(tests, a_point_of_a_sweep_has_its_own_scales);
    tcase_add_test(tests, a_pattern_without_net_energy_has_no_mc2);
    tcase_add_test(tests, negative_light_negates_every_reading);
    tcase_add_test(tests, light_that_cancels_keeps_its_error);
    tcase_add_test(tests, queries_and_plots_show_negative_light);
    tcase_add_test(tests, precision_is_met_by_negative_light_and_beside_a_mask);
    tcase_add_test(tests, rays_that_are_launched_again_are_not_detected);
    tcase_add_test(tests, a_source_that_never_enters_misses);
}

/* Phase functions, and the files that hold their tables. */
#include "scene/phase.h"
#include "support/model.h"
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/summary.h"
#include "transport/phase.h"

#define WITH(keys) INFINITE("mua: 1, musp: 2, " keys) PENCIL_ALONG_Z

/* The second moment of one Henyey-Greenstein term is (1 + 2 g^2) / 3. */
static const struct {
    const char *scene;
    double mean, mean_square;
} PHASES[] = {
    {WITH("g: 0.9, g2: -0.5, weight2: 0.25"), 0.55, 0.78},
    {WITH("g: 0.9, g2: -0.5, weight2: 1"), -0.5, 0.5},
    {WITH("phase_table: [[0, 2], [60, 1.5], [180, 0]]"), 1.0 / 3, 1.0 / 3},
    {WITH("phase_table: [[-1, 0], [0, 0], [0, 7], [1, 7]]"), 0.5, 1.0 / 3},
    {WITH("phase_table: [[180, 1], [90, 0], [0, 1]]"), 0, 0.5},
};

static void assert_moments(const char *scene, double mean, double mean_square) {
    enum { POINTS = 1 << 16 };
    Model model = stored_model(scene);
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < POINTS; i++) {
        const double cosine = mixed_deflection(&model, 1, model.medium.g, ((float)i + 0.5f) / POINTS);
        sum += cosine / POINTS;
        squares += cosine * cosine / POINTS;
    }
    /* The midpoint rule is off by at most the integrand's variation over the count of points. */
    ck_assert_double_eq_tol(sum, mean, 4.0 / POINTS);
    if (mean_square > 0) ck_assert_double_eq_tol(squares, mean_square, 4.0 / POINTS);
    model_free(&model);
}

START_TEST(deflections_have_their_moments) {
    assert_moments(PHASES[_i].scene, PHASES[_i].mean, PHASES[_i].mean_square);
}
END_TEST

START_TEST(any_table_is_sampled_with_its_mean_cosine) {
    TestRandom random = {.seed = (uint64_t)_i};
    double values[] = {0, 0, random_between(&random, 0, 10), 0, random_between(&random, 10, 170), 0, 180, 0};
    for (size_t i = 1; i < 8; i += 2) values[i] = exp(random_between(&random, -8, 8));
    char scene[512];
    snprintf(scene, sizeof scene,
             WITH("phase_table: [[0, %.17g], [%.17g, %.17g], [%.17g, %.17g], [180, %.17g]]"), values[1],
             values[2], values[3], values[4], values[5], values[7]);
    assert_moments(scene, medium_mean_cosine(&(Medium){.phase_table = {values, 4, 2, NULL}}), 0);
}
END_TEST

/* Light is absorbed at a mean depth of 1 / (mua + musp), whatever the phase function. */
START_TEST(musp_sets_the_mean_depth) {
    enum { SEEDS = 30, BINS = 2000 };
    double depths[SEEDS] = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        const Simulation *run = simulate("%sphotons: 2000\nseed: %u\ntallies: {z: {quantity: absorption, z: "
                                         "{from: -10, to: 10, bins: 2000}}}",
                                         PHASES[_i].scene, seed);
        for (uint32_t i = 0; i < BINS; i++)
            depths[seed] += simulated_bin(run, "z", i).mean * 0.01 * (0.01 * (i + 0.5) - 10);
    }
    assert_agrees(sample_mean(depths, SEEDS), 1.0 / 3);
}
END_TEST

#define STACK                                                                                                \
    "units: mm\nphotons: 1e4\ngeometry: {type: layers, layers: [{medium: a, thickness: 1}, {medium: b, "     \
    "thickness: 1}]}\n" PENCIL_ALONG_Z

/* The table brings in the rich kernel, though its layer never scatters. */
START_TEST(other_media_keep_their_bits) {
    const char *const scene = STACK "media: {a: {mua: 0.1, mus: 5, g: 0.7, n: 1.4}, b: {mua: 1, mus: 0%s}}";
    ck_assert_str_eq(simulate(scene, "")->digest,
                     simulate(scene, ", phase_table: [[0, 1], [180, 3]]")->digest);
}
END_TEST

/* Light that is only ever scattered straight on follows Beer's law. */
START_TEST(each_layer_has_its_own_phase_function) {
    const Simulation *run =
        simulate(STACK "media:\n  a: {mua: 0.5, mus: 3, g: -1, g2: 1, weight2: 1}\n"
                       "  also: {mua: 1, mus: 1, phase_table: [[0, 1], [180, 1]]}\n"
                       "  b: {mua: 0.25, mus: 3, phase_table: [[0, 1], [0.001, 0], [180, 0]]}\n");
    assert_agrees(simulated_total(run, "transmitted"), exp(-0.75));
}
END_TEST

static const char *const FILES[][2] = {
    {"0 2.5\n90  1\n180\t0.5", NULL},
    {"\xef\xbb\xbfMie, 633 nm\r\n\r\n\"angle (deg)\",p\r\n\"0\",\"2.5\"\r\n90, 1,\r\n,,\r\n180,5e-1\r\n",
     NULL},
    {"# spheres\rWinkel;Wert\r0;2,5\r90;1 # side\r180;0,5\r", NULL},
    {"0\t2,5\n90\t1\n180\t0,5\n", NULL},
    {"0,\"2,5\"\n90,1\n180,\"0,5\"\n", NULL},
    {"Angle,p,Notes\ndeg,1/sr,\n0,2.5,\"ahead; see\n\"\"Mie\"\", # 2\"\n90,1\n180,0.5,back\n", NULL},
    {"```csv\nValue,Angle (deg)\n2.5,0\n1,90\n0.5,180\n```\n", NULL},
    {"0\t2,500\n180\t1\n", "in/p.csv:1: '2,500' has a comma"},
    {"angle,reference\n0,2.5\n90,1\n180,0.5\n", NULL},
    {"Mie, angle in degrees\nSee the description\n0 2.5\n90 1\n180 0.5\n", NULL},
    {"Spheres, reference\n0 2.5\n90 1\n180 0.5\n", NULL},
    {"angle (deg)\tp\tnotes\n0\t2.5\tsee 1, 2\n90\t1\n180\t0.5\n", NULL},
    {"angle,p,notes\n0,2\n180,1,5\n", "in/p.csv:3: the remark '5' may be part"},
    {"0,1,\n,180,1\n", "in/p.csv:2: this row starts in column 2"},
    {"0,1\n90,\n180,1\n", "in/p.csv:2: rows differ"},
    {"0,1\n3.14159,1\n", "from 0 to 180"},
    {"0,1\n90,1\n80,1\n180,1\n", "in/p.csv:3: 2: the angles are out of order"},
    {"0,1\n180,-1\n", "negative"},
    {"angle,p\n", "no rows"},
};

START_TEST(files_are_read_or_refused) {
    succeeded(command_run("mkdir in"));
    folder_write("in/s.yaml", WITH("phase_table: p.csv"));
    folder_write("in/p.csv", FILES[_i][0]);
    const Command checked = command_run(TURBID " check in/s.yaml");
    if (FILES[_i][1])
        assert_stopped(checked, 2, FILES[_i][1]);
    else
        ck_assert_ptr_nonnull(strstr(succeeded(checked).out, "phase_table: [[0, 2.5], [90, 1], [180, 0.5]]"));
}
END_TEST

START_TEST(mistakes_are_named) {
    assert_scene_refused(WITH("g2: 0.5"), "both 'g2' and 'weight2'");
    assert_scene_refused(WITH("g: 0.5, phase_table: [[0, 1], [180, 1]]"), "not both");
    assert_scene_refused(WITH("phase_table: [[0, 0], [180, 0]]"), "zero everywhere");
    assert_scene_refused(WITH("phase_table: absent.csv"), "cannot read absent.csv");
}
END_TEST

SUITE(phase) {
    tcase_add_loop_test(tests, deflections_have_their_moments, 0, sizeof PHASES / sizeof *PHASES);
    tcase_add_loop_test(tests, any_table_is_sampled_with_its_mean_cosine, 0, 10);
    tcase_add_loop_test(tests, musp_sets_the_mean_depth, 0, 3);
    tcase_add_test(tests, other_media_keep_their_bits);
    tcase_add_test(tests, each_layer_has_its_own_phase_function);
    tcase_add_loop_test(tests, files_are_read_or_refused, 0, sizeof FILES / sizeof *FILES);
    tcase_add_test(tests, mistakes_are_named);
}

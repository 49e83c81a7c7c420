/* Mie's series, and media that have spheres or a scattering matrix. */
#include "geometry/kinds.h"
#include "scene/mie_series.h"
#include "scene/phase.h"
#include "scene/sweep.h"
#include "scene/text.h"
#include "support/inputs.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"
#include "tally/parts.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SLAB "geometry: {type: layers, layers: [{medium: a, thickness: 1}]}\nsource: {type: pencil}\n"
#define WITH(medium) "units: mm\nwavelength: 632.8\nmedia: {a: {" medium "}}\n" SLAB
#define BEADS(keys) WITH("mua: 0.1, n: 1.33, " keys)
#define MATRIX(rows) BEADS("mus: 1, scattering_matrix: " rows)

/* From miepython 3.3.0: efficiencies_mx, and S1_S2 at 60 degrees with the norm "wiscombe". The elements are
 * S11, and the others over it. Its index is n - ik and its amplitudes are the conjugates of Bohren and
 * Huffman's, so its S34 has the other sign. */
static const struct {
    double x, n, k, extinction, scattering, g, elements[MIE_ELEMENTS];
} MIEPYTHON[] = {
    {0.01,
     1.59,
     0,
     3.037010843e-09,
     3.037010843e-09,
     2.071411593e-05,
     {7.11819273e-14, -0.59999450, 0.80000412, 0.00000000}},
    {1, 1.5, 1, 2.336320985, 0.6634537615, 0.1921363959, {0.192141318, -0.55965402, 0.81374659, -0.15685621}},
    {6.283185307179586,
     1.2,
     0,
     2.517741807,
     2.517741807,
     0.9145862383,
     {3.43011462, 0.02596395, 0.96679852, -0.25421740}},
    {13.2,
     1.1954887218045114,
     0,
     3.196755132,
     3.196755132,
     0.9103906974,
     {15.8315015, 0.13938884, 0.89921453, 0.41470952}},
    {100, 0.75, 0, 2.02489994, 2.02489994, 0.8527598645, {5322.353, 0.20269983, 0.82538446, 0.52692814}},
    {100,
     1.5,
     0.1,
     2.089821843,
     1.132133971,
     0.9503916729,
     {230.450906, -0.97972674, 0.18739409, 0.07084464}},
    {1000,
     1.33,
     0,
     2.016578313,
     2.016578313,
     0.8830931644,
     {86844.6109, 0.27368522, 0.81704442, -0.50747888}},
    {1000,
     1.5,
     0.001,
     2.019216867,
     1.129453536,
     0.9475542433,
     {41453.1822, -0.64662341, 0.62403845, -0.43869600}},
    {2000,
     1.05,
     0,
     2.030675971,
     2.030675971,
     0.9888422213,
     {90961.4623, -0.23532211, 0.95456943, 0.18281330}},
};

START_TEST(the_series_agrees_with_miepython) {
    const double x = MIEPYTHON[_i].x, *wanted = MIEPYTHON[_i].elements;
    MieSeries series;
    ck_assert(mie_series(x, (Phasor){MIEPYTHON[_i].n, MIEPYTHON[_i].k}, &series));
    const MieSections sections = mie_sections(&series);
    assert_close(2 * sections.extinction / (x * x), MIEPYTHON[_i].extinction, 1e-7);
    assert_close(2 * sections.scattering / (x * x), MIEPYTHON[_i].scattering, 1e-7);
    ck_assert_double_eq_tol(sections.moment / sections.scattering, MIEPYTHON[_i].g, 1e-8);
    AngularTerm angular[2100];
    double s[MIE_ELEMENTS] = {0};
    mie_angular_terms(0.5, series.count, angular);
    mie_add_matrix(&series, angular, 1, s);
    assert_close(s[MIE_S11], wanted[MIE_S11], 1e-6);
    for (size_t i = MIE_S12; i < MIE_ELEMENTS; i++)
        ck_assert_double_eq_tol(s[i] / s[MIE_S11], i == MIE_S34 ? -wanted[i] : wanted[i], 1e-6);
    free(series.terms);
}

/* With exp(-i omega t), a small sphere has a_1 = -(2i / 3) x^3 (m^2 - 1) / (m^2 + 2). This fixes S34's sign.
 */
START_TEST(a_small_sphere_has_rayleighs_phase) {
    MieSeries series;
    ck_assert(mie_series(1e-3, (Phasor){2, 0}, &series));
    assert_close(series.terms->a.im, -1e-9 / 3, 1e-5);
    free(series.terms);
}

/* It has been through the stored text, which must give the same bits. */
static Scene scene_of(const char *text, const char *setting) {
    Scene scene, stored;
    TurbidError error;
    ck_assert_msg(try_scene(text, setting, &scene, &error), "%s", error.message);
    char *yaml = scene_to_yaml(&scene);
    ck_assert_uint_lt(strlen(yaml), 1000);
    ck_assert_msg(stored_scene_read("stored", yaml, GEOMETRY_KINDS, NULL, &stored, &error), "%s",
                  error.message);
    ck_assert(stored.media->mua == scene.media->mua && stored.media->mus == scene.media->mus);
    ck_assert(medium_mean_cosine(stored.media) == medium_mean_cosine(scene.media));
    free(yaml);
    scene_free(&scene);
    return stored;
}

static Medium coefficients(const char *text, const char *setting) {
    Scene scene = scene_of(text, setting);
    const Medium medium = {
        .mua = scene.media->mua, .mus = scene.media->mus, .g = medium_mean_cosine(scene.media)};
    scene_free(&scene);
    return medium;
}

/* The series' S11 integrates to 1, so the table's total shows what its straight lines miss. */
START_TEST(the_table_follows_the_series) {
    const double radius = MIEPYTHON[_i].x * 0.6328 / (2 * M_PI);
    char text[400];
    snprintf(text, sizeof text, WITH("mua: 0.1, density: 1e-9, mie: {radius: %.17g, n: %.17g, k: %.17g}"),
             radius, MIEPYTHON[_i].n, MIEPYTHON[_i].k);
    Scene scene;
    TurbidError error;
    ck_assert_msg(try_scene(text, NULL, &scene, &error), "%s", error.message);
    const Medium *medium = scene.media;
    const double per_mm = 1e-6 * M_PI * radius * radius;
    assert_close(medium->mus, per_mm * MIEPYTHON[_i].scattering, 1e-7);
    assert_close(medium->mua, 0.1 + per_mm * (MIEPYTHON[_i].extinction - MIEPYTHON[_i].scattering), 1e-7);
    ck_assert_double_eq_tol(medium_mean_cosine(medium), MIEPYTHON[_i].g, 1e-8);
    assert_close(phase_table_total(&medium->phase_table), 1, 3e-4);
    ck_assert_uint_lt(medium->phase_table.rows, 300 + 60 * (size_t)MIEPYTHON[_i].x);
    double worst = 0, r[MATRIX_RATIOS];
    for (size_t row = 0; row < medium->phase_table.rows; row++) {
        medium_matrix(medium, row, r);
        worst = fmax(worst, fabs(r[0] * r[0] + r[2] * r[2] + r[3] * r[3] - r[1]) + fabs(r[2] - r[4]));
    }
    ck_assert_double_lt(worst, 1e-12); /* one sphere does not depolarise */
    scene_free(&scene);
}

START_TEST(clear_spheres_scatter_all_that_they_take) {
    TestRandom random = {.seed = 1};
    for (size_t i = 0; i < 300; i++) {
        const double x = i % 2 ? exp(random_between(&random, -3, 7)) : M_PI * (double)(i + 1);
        MieSeries series;
        ck_assert(mie_series(x, (Phasor){random_between(&random, 0.5, 3), 0}, &series));
        const MieSections sections = mie_sections(&series);
        assert_close(sections.scattering, sections.extinction, 1e-9);
        free(series.terms);
    }
}

START_TEST(sizes_add_by_number) {
    const Medium small = coefficients(BEADS("density: 0.003, mie: {radius: 0.2, n: 1.59}"), NULL),
                 large = coefficients(BEADS("density: 0.001, mie: {radius: 0.7, n: 1.59}"), NULL),
                 both =
                     coefficients(BEADS("density: 0.004, mie: {sizes: [[0.2, 6], [0.7, 2]], n: 1.59}"), NULL);
    assert_close(both.mus, small.mus + large.mus, 1e-12);
    assert_close(both.mus * both.g, small.mus * small.g + large.mus * large.g, 1e-12);
}

/* Tiny spheres scatter as radius^6, whose log-normal mean is exp(18 sigma^2) times the median's. */
START_TEST(a_log_normal_distribution_has_its_sixth_moment) {
    const char *text = BEADS("density: 1, mie: {radius: 1e-4, n: 1.59}");
    assert_close(coefficients(text, "media.a.mie.geometric_sd=1.5").mus,
                 coefficients(text, NULL).mus * exp(18 * log(1.5) * log(1.5)), 1e-4);
}

START_TEST(settings_displace_rivals) {
    const char *text = BEADS("density: 0.001, mie: {radius: 0.5, n: 1.59, k: 0.01}");
    const Medium dense = coefficients(text, NULL), reduced = coefficients(text, "media.a.musp=2");
    ck_assert(dense.mua > 0.1 && reduced.mua == 0.1);
    assert_close(reduced.mus * (1 - dense.g), 2, 1e-12);
    assert_close(coefficients(text, "units=cm").mus, 10 * dense.mus, 1e-12);
    ck_assert(coefficients(BEADS("mus: 1, g: 0.2"), "media.a.mie={radius: 0.5, n: 1.59, k: 0.01}").g ==
              dense.g);
}

START_TEST(points_share_tables_and_paths_only_for_the_same_spheres) {
    Scene scene, points[4];
    TurbidError error;
    ck_assert_msg(try_scene(BEADS("mus: 1, mie: {radius: 0.5, n: 1.59}") "reuse_paths: true\n"
                                                                         "sweep: {wavelength: [500, 600], "
                                                                         "media.a.mua: [1, 2]}\n",
                            NULL, &scene, &error),
                  "%s", error.message);
    for (size_t i = 0; i < COUNT(points); i++)
        ck_assert(sweep_make_point(scene.sweep, i, &points[i], &error));
    ck_assert_ptr_eq(points[0].media->phase_table.values, points[1].media->phase_table.values);
    ck_assert(medium_mean_cosine(points[0].media) != medium_mean_cosine(points[2].media));
    ck_assert_uint_eq(parts_of(&scene).count, 2);
    for (size_t i = 0; i < COUNT(points); i++) scene_free(&points[i]);
    scene_free(&scene);
}

START_TEST(a_matrix_gives_its_ratios) {
    Scene scene = scene_of(
        MATRIX("[[0, 10, -1, 5, 2, 8, 4], [90, 0, 0, 0, 0, 0, 0], [180, 1, 0, -1.004, 0, 1.004, -1.004]]"),
        NULL);
    const double wanted[][MATRIX_RATIOS] = {{-0.1, 0.8, 0.5, 0.2, 0.4}, {0}, {0, 1, -1, 0, -1}};
    ck_assert(medium_has_matrix(scene.media) && phase_table_value(&scene.media->phase_table, 0) == 10);
    for (size_t row = 0; row < COUNT(wanted); row++) {
        double ratios[MATRIX_RATIOS];
        medium_matrix(scene.media, row, ratios);
        for (size_t i = 0; i < MATRIX_RATIOS; i++) ck_assert_double_eq_tol(ratios[i], wanted[row][i], 1e-15);
    }
    scene_free(&scene);
}

static const char *const REFUSALS[][2] = {
    {"units: mm\nmedia: {a: {mua: 0, mus: 1, mie: {radius: 1, n: 1.5}}}\n" SLAB,
     ":2: media.a.mie: this needs the scene's 'wavelength'"},
    {BEADS("density: 1"), "a density needs the spheres"},
    {BEADS("density: 1, mus: 1, mie: {radius: 1, n: 1.5}"), "not both"},
    {BEADS("g: 0.5, mus: 1, mie: {radius: 1, n: 1.5}"), "not both"},
    {BEADS("density: 1e6, mie: {radius: 1, n: 1.5}"), "a density is per cubic um"},
    {BEADS("mus: 1, mie: {radius: 500, n: 1.5}"), "it may be at most 2000"},
    {BEADS("mus: 1, mie: {radius: 1, n: 1.33}"), "do not scatter"},
    {BEADS("mus: 1, mie: {sizes: [[1, 0]], n: 1.5}"), "all zero"},
    {BEADS("mus: 1, mie: {sizes: [[0, 1]], n: 1.5}"), "a radius must be"},
    {MATRIX("[[0, 1, 0, 1], [180, 1, 0, 1]]"), "not 4 columns"},
    {MATRIX("[[0, 1, 0.8, 0.8, 0], [180, 1, 0, -1, 0]]"), "no particles have this matrix"},
    {MATRIX("[[0, 1, 0, 1, 0, 1, -1], [180, 1, 0, -1, 0, 1, -1]]"), "no particles have this matrix"},
    {BEADS("mus: 1, mie: {sizes: d.csv, n: 1.5}"), "but the header says"},
    {BEADS("mus: 1, mie: {sizes: r.csv, n: 1.5}"), "but the header says"},
    {MATRIX("m.csv"), "the columns must be in the order"},
};

START_TEST(bad_media_are_refused) {
    Scene scene;
    TurbidError error;
    folder_write("d.csv", "Diameter (um),count\n1,2\n");
    folder_write("r.csv", "count,radius\n1,2\n");
    folder_write("m.csv", "angle,F11,F12,F22,F33,F34,F44\n0,1,0,0,0,0,0\n180,1,0,0,0,0,0\n");
    ck_assert(!try_scene(REFUSALS[_i][0], NULL, &scene, &error));
    ck_assert_msg(strstr(error.message, REFUSALS[_i][1]), "%s", error.message);
}

SUITE(mie) {
    tcase_add_loop_test(tests, the_series_agrees_with_miepython, 0, COUNT(MIEPYTHON));
    tcase_add_test(tests, a_small_sphere_has_rayleighs_phase);
    tcase_add_loop_test(tests, the_table_follows_the_series, 0, COUNT(MIEPYTHON) - 2); /* up to x = 1,000 */
    tcase_add_test(tests, clear_spheres_scatter_all_that_they_take);
    tcase_add_test(tests, sizes_add_by_number);
    tcase_add_test(tests, a_log_normal_distribution_has_its_sixth_moment);
    tcase_add_test(tests, settings_displace_rivals);
    tcase_add_test(tests, points_share_tables_and_paths_only_for_the_same_spheres);
    tcase_add_test(tests, a_matrix_gives_its_ratios);
    tcase_add_loop_test(tests, bad_media_are_refused, 0, COUNT(REFUSALS));
}

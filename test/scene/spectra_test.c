/* Media that follow the wavelength, and the paths that a spectrum's points share. */
#include "geometry/kinds.h"
#include "scene/power.h"
#include "scene/spectra.h"
#include "scene/text.h"
#include "support/inputs.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"
#include "tally/parts.h"

#define SLAB "geometry: {type: layers, layers: [{medium: a, thickness: 1}]}\nsource: {type: pencil}\n"
#define LAW "scattering: {musp_500: 2, power: 1.4}, g: 0.8"
#define BLOODY "absorbers: {blood: 0.02, saturation: 0.7, water: 0.6}, "
#define AT(wavelength, medium) "units: mm\nwavelength: " #wavelength "\nmedia: {a: {" medium "}}\n" SLAB
#define DYE(table) "spectra: {dye: {table: " table ", units: cm}}\n"

/* It has been through the stored text, which must give the same bits. */
static Scene scene_of(const char *text, const char *setting) {
    Scene scene, stored;
    TurbidError error;
    ck_assert_msg(try_scene(text, setting, &scene, &error), "%s", error.message);
    char *yaml = scene_to_yaml(&scene);
    ck_assert_msg(stored_scene_read("stored", yaml, GEOMETRY_KINDS, NULL, &stored, &error), "%s",
                  error.message);
    ck_assert(stored.media->mua == scene.media->mua && stored.media->mus == scene.media->mus);
    free(yaml);
    scene_free(&scene);
    return stored;
}

static Medium coefficients(const char *text, const char *setting) {
    Scene scene = scene_of(text, setting);
    const Medium medium = {.mua = scene.media->mua, .mus = scene.media->mus};
    scene_free(&scene);
    return medium;
}

START_TEST(series_agree_with_libm) {
    TestRandom random = {.seed = 1};
    for (size_t i = 0; i < 10000; i++) {
        const double base = exp(random_between(&random, -5, 14)), power = random_between(&random, -10, 10);
        assert_close(series_log(base), log(base), 1e-15);
        assert_close(series_power(base, power), pow(base, power), 1e-13);
    }
    ck_assert(series_power(1, 1.4) == 1 && series_power(650, 0) == 1);
}
END_TEST

/* The numbers are rows of the sources in docs/spectra.md, in their own units. */
START_TEST(published_spectra_have_their_values) {
    const double blood = M_LN10 * 150 / 64500 / 10;
    assert_close(coefficients(AT(250, "mus: 0, absorbers: {blood: 1, saturation: 1}"), NULL).mua,
                 106112 * blood, 1e-14);
    assert_close(coefficients(AT(999, "mus: 0, absorbers: {blood: 0.5, saturation: 0}"), NULL).mua,
                 (222.072 + 206.784) / 4 * blood, 1e-14);
    assert_close(coefficients(AT(1098, "mus: 0, absorbers: {fat: 1}"), NULL).mua, 4.911e-3, 1e-14);
    assert_close(coefficients(AT(2500, "mus: 0, absorbers: {water: 1, fat: 0}"), NULL).mua,
                 4 * M_PI * 1.9e-3 / 2.5e-3, 1e-4);
    assert_close(coefficients(AT(694, "mus: 0, absorbers: {melanin: 1}"), "units=cm").mua,
                 6.6e11 * pow(694, -3.33), 1e-13);
    assert_close(coefficients(AT(650, BLOODY LAW), NULL).mus, 2 * pow(1.3, -1.4) / 0.2, 1e-14);
}
END_TEST

START_TEST(own_spectra_come_in_any_form) {
    folder_write("dye.csv", "\xef\xbb\xbfwavelength (nm),mua\r\n700,30\r\n\r\n600,10\r\n500,0");
    const char *text = AT(625, "mus: 0, absorbers: {dye: 2, baseline: 0.5}") DYE("dye.csv");
    ck_assert(coefficients(text, NULL).mua == 3.5);
    ck_assert(coefficients(text, "spectra.dye.table=[[600, 10], [700, 30]]").mua == 3.5);
    folder_write("swapped.csv", "mua,Wavelength\n10,600\n30,700\n");
    ck_assert(coefficients(text, "spectra.dye.table=swapped.csv").mua == 3.5);
    ck_assert(coefficients(text, "spectra.dye.units=mm").mua == 30.5);
    ck_assert(
        coefficients(AT(625, "mus: 0, absorbers: {water: 1}"), "spectra.water={table: [[625, 4]], units: mm}")
            .mua == 4);
}
END_TEST

START_TEST(a_setting_displaces_its_rivals) {
    ck_assert(coefficients(AT(650, BLOODY LAW), "media.a.mua=3").mua == 3);
    ck_assert(coefficients(AT(650, BLOODY LAW), "media.a.mus=3").mus == 3);
    assert_close(coefficients(AT(650, BLOODY LAW), "media.a.musp=3").mus, 15, 1e-15);
    ck_assert(coefficients(AT(500, "mua: 1, musp: 1"), "media.a.scattering={musp_500: 2, power: 1}").mus ==
              2);
    ck_assert(coefficients(AT(500, "mua: 1, musp: 1"), "media.a.absorbers.baseline=2").mua == 2);
}
END_TEST

START_TEST(slopes_match_differences) {
    static const struct {
        const char *key;
        double value;
    } KEYS[] = {{"absorbers.blood", 0.02},
                {"absorbers.saturation", 0.7},
                {"absorbers.water", 0.6},
                {"scattering.musp_500", 2},
                {"scattering.power", 1.4}};
    const char *text = AT(651, BLOODY LAW);
    Scene scene = scene_of(text, NULL);
    double dmua, dmus;
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++) {
        const Medium low =
                         coefficients(text, test_text("media.a.%s=%.9g", KEYS[i].key, KEYS[i].value - 1e-3)),
                     high =
                         coefficients(text, test_text("media.a.%s=%.9g", KEYS[i].key, KEYS[i].value + 1e-3));
        ck_assert(medium_slopes(&scene, scene.media, KEYS[i].key, &dmua, &dmus));
        assert_close(dmua, (high.mua - low.mua) / 2e-3, 1e-7);
        assert_close(dmus, (high.mus - low.mus) / 2e-3, 1e-7);
    }
    ck_assert(!medium_slopes(&scene, scene.media, "absorbers.fat", &dmua, &dmus));
    scene_free(&scene);
}
END_TEST

/* A scene, a setting and words of the refusal. */
static const char *const REFUSALS[][3] = {
    {AT(1064, BLOODY LAW), NULL, "s.yaml:3: media.a.absorbers.blood: the wavelength 1064 nm is outside"},
    {AT(500, "mus: 0, absorbers: {dye: 1}") DYE("[[600, 1], [700, 1]]"), NULL, "from 600 to 700 nm"},
    {AT(500, BLOODY LAW) "sweep: {wavelength: [900, 1001]}", NULL, "wavelength = 1001"},
    {AT(0.65, BLOODY LAW), NULL, "s.yaml:2: wavelength"},
    {AT(500, BLOODY LAW), "wavelength=null", "needs the scene's 'wavelength'"},
    {AT(500, BLOODY LAW ", mua: 1"), NULL, "either 'mua' or 'absorbers'"},
    {AT(500, BLOODY LAW ", musp: 1"), NULL, "either 'musp' or 'scattering'"},
    {AT(500, BLOODY LAW), "media.a.absorbers.saturation=70", "saturation"},
    {AT(500, BLOODY LAW), "media.a.absorbers.saturation=null", "give both"},
    {AT(500, BLOODY LAW), "media.a.absorbers.melanine=0.1", "'melanin'"},
    {AT(500, BLOODY LAW) DYE("[[400, 1], [600, 1], [500, 1]]"), NULL, "all rise or all fall"},
    {AT(500, BLOODY LAW) DYE("[[0.4, 1], [0.6, 1]]"), NULL, "wavelengths in nm"},
    {AT(500, BLOODY LAW) "sweep: {media.a.absorbers.blood: [0, 1]}", "media.a.mua=1", "would override"},
    {AT(500, BLOODY LAW) "sweep: {wavelength: [600, 700], labels: wavelength}", NULL, "out of 'labels'"},
    {AT(500, BLOODY LAW) "sweep: {file: um.csv}", NULL, "takes it in nm"},
};

START_TEST(mistakes_are_named) {
    folder_write("um.csv", "wavelength (um)\n600\n");
    for (size_t i = 0; i < sizeof REFUSALS / sizeof *REFUSALS; i++) {
        Scene scene;
        TurbidError error = {0};
        ck_assert(!try_scene(REFUSALS[i][0], REFUSALS[i][1], &scene, &error));
        ck_assert_msg(strstr(error.message, REFUSALS[i][2]), "%zu: %s", i, error.message);
    }
}
END_TEST

#define REUSE(medium, sweep) AT(500, medium) "reuse_paths: true\nsweep: {" sweep "}\n"
#define MAPPED(key)                                                                                          \
    "geometry={type: voxels, size: [2, 2, 2], spacing: 1, origin: [-1, -1, 0], fill: a, " key                \
    ": map.raw, shapes: [{type: sphere, center: [0, 0, 1], radius: 0.7, medium: a}]}"
static const struct {
    const char *scene, *setting;
    uint64_t parts, perturbations;
} SHARINGS[] = {
    {REUSE(BLOODY LAW, "media.a.absorbers.blood: [0, 0.1], wavelength: [500, 600, 700], "
                       "media.a.absorbers.saturation: [0, 1]"),
     NULL, 3, 4},
    {REUSE(BLOODY "mus: 1", "wavelength: [500, 600, 700]"), NULL, 1, 3},
    {REUSE(BLOODY LAW, "wavelength: [500, 600, 700]"), NULL, 3, 0},
    {REUSE(BLOODY LAW, "file: rows.csv"), NULL, 4, 2},
    {REUSE(BLOODY LAW, "seed: [1, 2], media.a.mua: [1, 2, 3]"), NULL, 2, 3},
    {REUSE(BLOODY "mus: 1", "wavelength: [700, 576, 600]"), MAPPED("mus_file"), 1, 3},
    {REUSE(BLOODY "mus: 1", "wavelength: [700, 576, 600]"), MAPPED("mua_file"), 3, 0},
};

static void write_inputs(void) {
    folder_write("rows.csv", "Wavelength (nm),media.a.absorbers.blood\n500,0\n600,0\n500,0.1\n600,0.1\n"
                             "550,0.1\n650,0.1\n550,0\n650,0\n");
    static const float MAP[8] = {1, 2, 3, 4, 0, 1, 2, 3};
    FILE *file = fopen(folder_path("map.raw"), "wb");
    ck_assert(file && fwrite(MAP, sizeof MAP, 1, file) == 1 && fclose(file) == 0);
}

START_TEST(sharing_is_found_and_stored) {
    write_inputs();
    Scene scene = scene_of(SHARINGS[_i].scene, SHARINGS[_i].setting);
    const Parts parts = parts_of(&scene);
    ck_assert_uint_eq(parts.count, SHARINGS[_i].parts);
    ck_assert_uint_eq(parts.perturbations, SHARINGS[_i].perturbations);
    scene_free(&scene);
}
END_TEST

START_TEST(shared_paths_agree_with_direct_runs) {
    static const size_t CASES[] = {3, 5};
    const size_t index = CASES[_i];
    write_inputs();
    folder_write("s.yaml", SHARINGS[index].scene);
    const char *run = test_text(TURBID " run s.yaml --json -n 2e4 --set '%s'",
                                SHARINGS[index].setting ? SHARINGS[index].setting : "units=mm");
    const Command shared = command_run("%s", run),
                  direct = command_run("%s --set reuse_paths=false --seed 2 -o direct.h5", run);
    for (size_t i = 0; i < SHARINGS[index].parts * SHARINGS[index].perturbations; i++) {
        const char *one = json_after(json_line(shared, i).out, "absorbed"),
                   *other = json_after(json_line(direct, i).out, "absorbed");
        assert_agrees_with(((Estimate){json_number(one, "mean"), json_number(one, "stderr")}),
                           ((Estimate){json_number(other, "mean"), json_number(other, "stderr")}));
    }
}
END_TEST

/* The example's answer: oxygenated blood has two bands, at 542 and 576 nm, where the other has one between.
 */
START_TEST(the_example_shows_the_bands_of_haemoglobin) {
    const Command run = command_run(TURBID " run " SOURCE_FILE(
        "examples/skin_spectrum.yaml") " --json -n 2e4 --set 'sweep.wavelength=[542, 560, 576, 660]'");
    double low[4], high[4];
    for (size_t i = 0; i < 4; i++) {
        low[i] = json_balance(json_line(run, i).out, "reflected");
        high[i] = json_balance(json_line(run, 4 + i).out, "reflected");
    }
    ck_assert(high[1] > high[0] + 0.02 && high[1] > high[2] + 0.02);
    ck_assert(low[1] < high[1] && low[2] > high[2] && low[3] < high[3]);
    ck_assert(high[3] > 2 * high[2]);
}
END_TEST

SUITE(spectra) {
    tcase_add_test(tests, series_agree_with_libm);
    tcase_add_test(tests, published_spectra_have_their_values);
    tcase_add_test(tests, own_spectra_come_in_any_form);
    tcase_add_test(tests, a_setting_displaces_its_rivals);
    tcase_add_test(tests, slopes_match_differences);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_loop_test(tests, sharing_is_found_and_stored, 0, sizeof SHARINGS / sizeof *SHARINGS);
    tcase_add_loop_test(tests, shared_paths_agree_with_direct_runs, 0, 2);
    tcase_add_test(tests, the_example_shows_the_bands_of_haemoglobin);
}

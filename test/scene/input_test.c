/* Scenes as people type and save them, and as turbid writes them back. */
#include "geometry/cylinder/cylinder.h"
#include "load/input.h"
#include "support/random.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

static const char CLEAN[] = "units: cm\n"
                            "photons: 100000000\n"
                            "media:\n"
                            "  milk: {mua: 0.25, mus: 8, g: 0.5, n: 1.3}\n"
                            "geometry: {type: cylinder, radius: 5, medium: milk}\n"
                            "source: {type: pencil, position: [-5, 0, 0], direction: [1, 0, 0]}\n"
                            "tallies:\n"
                            "  map:\n"
                            "    quantity: absorption\n"
                            "    x: {from: -5, to: 5, bins: 50000}\n"
                            "    y: {from: -4, to: 4, bins: 16}\n";

enum { TEXT_SIZE = 1024 };

typedef struct {
    char chars[TEXT_SIZE];
} SceneText;

/* CLEAN with every `old` replaced. */
static SceneText edited(const char *old, const char *new) {
    SceneText text = {0};
    char *end = text.chars;
    const char *rest = CLEAN;
    for (const char *at = NULL; (at = strstr(rest, old)); rest = at + strlen(old))
        end = stpcpy(mempcpy(end, rest, (size_t)(at - rest)), new);
    ck_assert_ptr_ne(rest, CLEAN);
    stpcpy(end, rest);
    return text;
}

static Settings one_setting(const char *const *setting) { return (Settings){setting, *setting ? 1 : 0}; }

static SceneText understood(const char *text, const char *setting) {
    Scene scene;
    TurbidError error = {0};
    ck_assert_msg(scene_read_text("s.yaml", text, one_setting(&setting), &scene, &error), "%s",
                  error.message);
    char *yaml = scene_to_yaml(&scene);
    SceneText result;
    ck_assert_int_lt(snprintf(result.chars, TEXT_SIZE, "%s", yaml), TEXT_SIZE);
    free(yaml);
    scene_free(&scene);
    return result;
}

static void assert_refused(const char *text, const char *setting, const char *place, const char *cause) {
    Scene scene;
    TurbidError error = {0};
    ck_assert_msg(!scene_read_text("s.yaml", text, one_setting(&setting), &scene, &error), "took %.900s",
                  text);
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    ck_assert_msg(strstr(error.message, place) && strstr(error.message, cause), "wanted '%s' and '%s': %s",
                  place, cause, error.message);
}

static const struct {
    const char *old, *new, *place, *cause;
} SLIPS[] = {
    {"photons", "photnos", "s.yaml:2: ", "did you mean 'photons'?"},
    {"cylinder", "cilinder", "s.yaml:5: ", "did you mean 'cylinder'?"},
    {"absorption", "absorbtion", "s.yaml:9: ", "did you mean 'absorption'?"},
    {"medium: milk", "medium: mlik", "s.yaml:5: ", "did you mean 'milk'?"},
    {"    y:", "    x:", "s.yaml:11: ", "line 10"},
    {"units: cm\n", "", "s.yaml:1: ", "'units' is missing"},
    {"0.25", ".nan", "s.yaml:4: media.milk.mua", "not a finite number"},
    {"0.25", "NaN", "s.yaml:4: media.milk.mua", "not a finite number"},
    {"0.25", "1e999", "s.yaml:4: media.milk.mua", "not a finite number"},
    {"0.25", "-0.25", "s.yaml:4: media.milk.mua", "at least 0"},
    {"0.25", "0,25", "s.yaml:4: media.milk.mua", "decimal comma"},
    {"0.25", "0.25/cm", "s.yaml:4: media.milk.mua", "without units"},
    {"mua: 0.25", "mua:0.25", "s.yaml:4: ", "a colon and a space"},
    {"g: 0.5", "g: -1.5", "s.yaml:4: media.milk.g", "at least -1 and at most 1"},
    {"mus: 8", "mus: 8, musp: 4", "s.yaml:4: ", "not both"},
    {"[1, 0, 0]", "[0, 0, 0]", "s.yaml:6: source.direction", "must not be zero"},
    {"[-5, 0, 0]", "[-4,5, 0, 0]", "s.yaml:6: source.position", "decimal comma"},
    {"[-5,", "[\u22125,", "s.yaml:6: source.position", "typeset minus"},
    {"100000000", "100,000", "s.yaml:2: photons", "do not group digits"},
    {"100000000", "100.000", "s.yaml:2: photons", "do not group digits"},
    {"100000000", "18446744073709551617", "s.yaml:2: photons", "whole number"},
    {"to: 4", "to: -4", "s.yaml:11: ", "must be above 'from'"},
    {"    y: {from: -4", "    r: {from: 0", "s.yaml:11: ", "cannot be combined"},
    {"  map:", "  a/b:", "s.yaml:8: ", "a name cannot contain"},
    {"  milk:", "\tmilk:", "s.yaml:4: ", "indented with spaces"},
    {"units: ", "units:\u00a0", "s.yaml:1: ", "no-break space"},
    {"mua: ", "mua:\u00a0", "s.yaml:4: ", "no-break space"},
    {"  milk", "\u00a0\u00a0milk", "s.yaml:4: ", "no-break space"},
    {"units", "```yaml\nunits", "s.yaml:1: ", "code fence"},
    {"bins: 16}\n", "bins: 1", "s.yaml:12: ", "starts on line 11"},
    {"tallies:", "---\ntallies:", "s.yaml:8: ", "second document"},
    {"media:", "media: # \xb5m", "s.yaml:3: ", "UTF-8"},
    {"bins: 16", "bins: 90000", "s.yaml:8: ", "4500000000 bins would need at least 100 GiB"},
};

START_TEST(a_slip_is_named_with_its_line) {
    assert_refused(edited(SLIPS[_i].old, SLIPS[_i].new).chars, NULL, SLIPS[_i].place, SLIPS[_i].cause);
}
END_TEST

static const char *const ORDINARY[][2] = {
    {"\n", "\r\n"},
    {"\n", "\r"},
    {"\n", "  \n\n"},
    {"\n", " # \u00b5m\n"},
    {"units", "\xef\xbb\xbfunits"},
    {"units", "---\nunits"},
    {"16}\n", "16}"},
    {"16}\n", "16,}\n---\n"},
    {"100000000", "1.0E+8"},
    {"100000000", "1e8"},
    {"0.25", "+25E-2"},
    {"0.25", "'.25'"},
    {"pencil", "PENCIL"},
    {": cm", ":\tcm"},
    {"mus: 8", "musp: 4"},
    {"mua: 0.25, mus: 8", "<<: {mua: 0.25, g: 0}, mus: 8"},
    {"[-5, 0, 0]", "[-5, &zero -0.0, *zero]"},
};

START_TEST(an_ordinary_file_reads_as_the_clean_one) {
    const SceneText clean = understood(CLEAN, NULL);
    const SceneText other = understood(edited(ORDINARY[_i][0], ORDINARY[_i][1]).chars, NULL);
    ck_assert_str_eq(other.chars, clean.chars);
}
END_TEST

static const char *const SETTINGS[][3] = {
    {"media.milk.mua=1e-2", "0.25", "0.01"},
    {"media.milk.musp=1", "mus: 8", "mus: 2"},
    {"source.position.2=3", "[-5, 0, 0]", "[-5, 0, 3]"},
    {"source.direction=[0, 1, 1]", "[1, 0, 0]", "[0, 1, 1]"},
    {"geometry.type=infinite", "cylinder, radius: 5", "infinite"},
    {"tallies.map.y=null", "    y: {from: -4, to: 4, bins: 16}\n", ""},
};

START_TEST(a_setting_is_an_edit) {
    const SceneText set = understood(CLEAN, SETTINGS[_i][0]);
    const SceneText typed = understood(edited(SETTINGS[_i][1], SETTINGS[_i][2]).chars, NULL);
    ck_assert_str_eq(set.chars, typed.chars);
}
END_TEST

START_TEST(a_new_type_drops_the_keys_of_the_old_one) {
    const SceneText sector =
        edited("type: pencil", "type: disk, radius: 1, azimuth_to: 90, x_axis: [0, 1, 0]");
    const SceneText set = understood(sector.chars, "source.type=pencil"), clean = understood(CLEAN, NULL);
    ck_assert_str_eq(set.chars, clean.chars);
}
END_TEST

START_TEST(a_bad_setting_is_named) {
    assert_refused(CLEAN, "media.mlik.mua=1", "media.mlik.mua=1", "did you mean 'milk'?");
    assert_refused(CLEAN, "source.position.7=1", "source.position.7=1", "no item '7'");
    assert_refused(CLEAN, "photons", "photons", "expected KEY=VALUE");
}
END_TEST

START_TEST(counts_are_exact_past_32_and_53_bits) {
    uint64_t count = 0;
    ck_assert(parse_count("4294967297", &count) && count == (UINT64_C(1) << 32) + 1);
    ck_assert(parse_count("2.5e9", &count) && count == 2500000000);
    ck_assert(parse_count("9.007199254740993e15", &count) && count == (UINT64_C(1) << 53) + 1);
    ck_assert(parse_count("18446744073709551615", &count) && count == UINT64_MAX);
    static const char *const bad[] = {"18446744073709551616", "2e19", "1.25e1", "-1", "1e", ".", ""};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) ck_assert(!parse_count(bad[i], &count));
}
END_TEST

START_TEST(input_past_a_limit_is_refused) {
    static char text[(16 << 20) + 2];
    memset(text, '[', 100000);
    assert_refused(text, NULL, "s.yaml:1: ", "32");
    memset(text, ' ', sizeof text - 1);
    assert_refused(text, NULL, "s.yaml", "at most 16 MiB");
    char *end = stpcpy(text, "a0: &a0 [0, 0]\n");
    for (int32_t i = 1; i < 30; i++) end += snprintf(end, 64, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_refused(text, NULL, "s.yaml:", "100000");
    end = stpcpy(text, "[&a ");
    memset(end, '0', 1 << 20);
    stpcpy(end + (1 << 20), ", *a, *a, *a, *a, *a]");
    assert_refused(text, NULL, "s.yaml:1: ", "aliases repeat more than 4 MiB");
    end = text;
    for (int32_t i = 0; i < 257; i++) end += snprintf(end, 64, "%%TAG !t%d! x\n", i);
    assert_refused(text, NULL, "s.yaml:1: ", "more than 256 %TAG");
}
END_TEST

START_TEST(a_comment_as_in_c_is_named) {
    assert_refused("{\n  // a remark\n  \"units\": \"cm\"\n}", NULL, "s.yaml:2: ", "comment");
}
END_TEST

START_TEST(a_swept_key_cannot_steer_the_terminal) {
    assert_refused(CLEAN, "sweep={\"\\ea\": [1]}", OPTION("set") " ", "point ?a = 1");
}
END_TEST

START_TEST(a_table_of_millions_of_empty_cells_is_refused) {
    folder_write("s.yaml", edited("g: 0.5", "phase_table: t.csv").chars);
    assert_stopped(command_run("{ echo 1; head -c 4000000 /dev/zero | tr '\\0' ,; echo 1; } >t.csv; " TURBID
                               " check s.yaml"),
                   2, "t.csv:");
}
END_TEST

/* A cut at the end of an entry leaves a whole scene, which no reader could tell from one meant so. */
START_TEST(a_file_cut_inside_an_entry_is_refused) {
    for (size_t length = 1; length < strlen(CLEAN); length++) {
        SceneText text = {0};
        memcpy(text.chars, CLEAN, length);
        const char *brace = strrchr(text.chars, '{');
        if (!strstr(text.chars, "source") || (brace && !strchr(brace, '}')))
            assert_refused(text.chars, NULL, "s.yaml:", "");
    }
}
END_TEST

static double random_size(TestRandom *random) { return pow(10, random_between(random, -3, 6)); }

static void random_name(TestRandom *random, char name[NAME_SIZE]) {
    static const char *const shards[] = {"a", "null", "1e5", " ",  ": ", "#", "\"",     "'",      "\\", "<<",
                                         "~", "*",    "&",   "- ", "{",  ",", "\u00b5", "\u2028", "no"};
    for (uint64_t left = 1 + random_below(random, 4); left > 0; left--)
        name = stpcpy(name, shards[random_below(random, sizeof shards / sizeof *shards)]);
}

static void random_tally(TestRandom *random, Tally *tally) {
    static const bool axes[][AXIS_KINDS] = {{[AXIS_TIME] = 1, [AXIS_X] = 1, [AXIS_Y] = 1, [AXIS_Z] = 1},
                                            {[AXIS_TIME] = 1, [AXIS_Z] = 1, [AXIS_R] = 1},
                                            {[AXIS_TIME] = 1, [AXIS_RADIUS] = 1}};
    const bool *allowed = axes[random_below(random, 3)];
    random_name(random, tally->name);
    tally->quantity = (Quantity)random_below(random, 2);
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        if (!allowed[kind] || random_below(random, 2)) continue;
        Axis *axis = &tally->axes[kind];
        axis->bins = 1 + random_below(random, 100);
        axis->from = random_size(random);
        axis->to = axis->from + random_size(random);
        for (size_t i = 0; kind >= AXIS_R && i < 3; i++) axis->center[i] = -random_size(random);
    }
}

static void random_scene(TestRandom *random, Scene *scene) {
    scene->units = (Units)random_below(random, 2);
    scene->photons = 1 + random_below(random, MAX_PHOTONS);
    scene->seed = random_bits(random);
    scene->roulette.threshold = random_between(random, 0, 0.1);
    scene->time_limit = random_below(random, 2) ? INFINITY : random_size(random);
    OWN_DATA(Cylinder, &scene->geometry)->radius = random_size(random);
    random_name(random, scene->media->name);
    scene->media->mua = pow(10, random_between(random, -320, 9));
    scene->media->g = random_between(random, -1, 1);
    for (size_t i = 0; i < 3; i++) scene->sources->direction[i] = random_between(random, -1, 1);
    *scene->tallies = (Tally){0};
    random_tally(random, scene->tallies);
}

START_TEST(a_written_scene_reads_back_to_the_bit) {
    TestRandom random = {.seed = 1};
    TurbidError error = {0};
    Scene scene, copy;
    ck_assert(scene_read_text("s.yaml", CLEAN, (Settings){0}, &scene, &error));
    for (int32_t round = 0; round < 500; round++) {
        random_scene(&random, &scene);
        char *yaml = scene_to_yaml(&scene);
        ck_assert_msg(scene_read_text("s.yaml", yaml, (Settings){0}, &copy, &error), "%s\n%s", error.message,
                      yaml);
        ck_assert(copy.units == scene.units && copy.photons == scene.photons && copy.seed == scene.seed);
        ck_assert(copy.roulette.threshold == scene.roulette.threshold && copy.time_limit == scene.time_limit);
        ck_assert(copy.media->mua == scene.media->mua && copy.media->g == scene.media->g);
        ck_assert_double_eq(cylinder_radius(&copy.geometry), cylinder_radius(&scene.geometry));
        ck_assert_str_eq(copy.media->name, scene.media->name);
        ck_assert_str_eq(copy.tallies->name, scene.tallies->name);
        ck_assert_int_eq(copy.tallies->quantity, scene.tallies->quantity);
        ck_assert_mem_eq(copy.sources->direction, scene.sources->direction, sizeof scene.sources->direction);
        ck_assert_mem_eq(copy.tallies->axes, scene.tallies->axes, sizeof scene.tallies->axes);
        free(yaml);
        scene_free(&copy);
    }
    scene_free(&scene);
}
END_TEST

START_TEST(every_example_is_valid) {
    succeeded(command_run("for scene in " SOURCE_FILE("examples") "/*.yaml; do " TURBID
                                                                  " check \"$scene\" || exit; done"));
}
END_TEST

SUITE(input) {
    tcase_add_loop_test(tests, a_slip_is_named_with_its_line, 0, sizeof SLIPS / sizeof *SLIPS);
    tcase_add_loop_test(tests, an_ordinary_file_reads_as_the_clean_one, 0,
                        sizeof ORDINARY / sizeof *ORDINARY);
    tcase_add_loop_test(tests, a_setting_is_an_edit, 0, sizeof SETTINGS / sizeof *SETTINGS);
    tcase_add_test(tests, a_new_type_drops_the_keys_of_the_old_one);
    tcase_add_test(tests, a_bad_setting_is_named);
    tcase_add_test(tests, counts_are_exact_past_32_and_53_bits);
    tcase_add_test(tests, input_past_a_limit_is_refused);
    tcase_add_test(tests, a_comment_as_in_c_is_named);
    tcase_add_test(tests, a_swept_key_cannot_steer_the_terminal);
    tcase_add_test(tests, a_table_of_millions_of_empty_cells_is_refused);
    tcase_add_test(tests, a_file_cut_inside_an_entry_is_refused);
    tcase_add_test(tests, a_written_scene_reads_back_to_the_bit);
    tcase_add_test(tests, every_example_is_valid);
}

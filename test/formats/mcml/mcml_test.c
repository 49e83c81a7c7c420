/* Reading .mci files, running them, and the .mco files that come of it. */
#include "load/input.h"
#include "scene/sources/list.h"
#include "support/inputs.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define UNSEEDED TURBID " run in.mci --json --quiet "
#define RUN UNSEEDED "--seed 1 "
#define BODY "2000\n0.01 0.02\n4 5 3\n2\n1\n1.4 5 50 0.8 0.03\n1.3 10 20 0 0.05\n1.2\n"
#define ONE_RUN "1.0\n1\na.mco A\n" BODY
#define TWO_RUNS "1.0\n2\na.mco A\n" BODY "b.mco A\n" BODY
#define VERSION_2                                                                                            \
    "mcmli2.0\nair 1 0 0 0\nskin.1 1.4 5 50 0.8\nfat 1.3 10 20 0\nend\na.mco A\nair\nskin.1 0.03\nfat "      \
    "0.05\n"                                                                                                 \
    "air\nend\nisotropic\n0.03 fat\n0.01 0.02 2\n4 5 10 3\nRD_T \\\nTd_rt A_z\n2000 1:30\n1e-3\n7\nend\n"

static Command check_edited(const char *text, const char *edit) {
    folder_write("clean.mci", text);
    return command_run("sed '%s' clean.mci >IN.MCI && " TURBID " check IN.MCI --seed 1", edit);
}

static const char *const HARMLESS_EDITS[] = {
    "s/$/\\r/",  "s/ /\\t\\t/g", "s/$/# a remark\\n/", "1s/^/\\xef\\xbb\\xbf/", "s/^2000/2.0E+3/",
    "s/ A$/ b/", "s/ A$//",      "$s/$/\\n\\x1a/",     ":a;N;$!ba;s/\\n/\\r/g", "$s/$/\\nparked.mco A/"};

START_TEST(a_file_as_people_save_it_gives_the_same_scene) {
    const char *clean = succeeded(check_edited(ONE_RUN, "")).out;
    ck_assert_str_eq(succeeded(check_edited(ONE_RUN, HARMLESS_EDITS[_i])).out, clean);
}
END_TEST

static const struct {
    const char *text, *edit, *words;
} SLIPS[] = {
    {TWO_RUNS, "1d", ":1: expected the file's version"},
    {TWO_RUNS, "2s/2/3/", ":20: expected the output's name and A or B for run 3 of 3, but the file ends"},
    {TWO_RUNS, "14s/0.01/0,01/", ":14: expected dz and dr, not '0,01 0.02', which has a comma"},
    {TWO_RUNS, "14s/0.01/0/", ":14: expected dz and dr; '0' is not above 0"},
    {TWO_RUNS, "15s/4/4.5/", ":15: expected the numbers of bins"},
    {TWO_RUNS, "16s/2/3/", ":20: expected n, mua, mus, g and the thickness of layer 3 of 3, not '1.2'"},
    {TWO_RUNS, "16s/2/1/", ":19: expected n of the medium below"},
    {TWO_RUNS, "18s/0.8/1.8/", ":18: media.layer1.g"},
    {TWO_RUNS, "18s/$/ mm/", "a remark must start with #"},
    {TWO_RUNS, "s/b.mco/.\\/a.mco/", ":12: a.h5 is already an output of the run on line 3"},
    {VERSION_2, "9s/fat/fats/", ":9: expected one of the file's media, not 'fats'; did you mean 'fat'?"},
    {VERSION_2, "13s/0.03/0.02/", ":13: expected a depth within a layer of that medium"},
    {VERSION_2, "17s/A_z/A_x/", ":17: expected the quantities to score, not 'A_x'"},
    {VERSION_2, "18s/2000//", ":18: expected a number of photons"},
};

START_TEST(a_slip_is_refused_with_its_line) {
    assert_stopped(check_edited(SLIPS[_i].text, SLIPS[_i].edit), 2, SLIPS[_i].words);
}
END_TEST

START_TEST(a_file_cut_before_its_last_line_is_refused) {
    const char *whole = _i ? VERSION_2 : TWO_RUNS;
    for (size_t length = 0; length + strlen("end\n") <= strlen(whole); length++) {
        char *text = strndup(whole, length);
        folder_write("in.mci", text);
        free(text);
        InputRuns runs;
        TurbidError error;
        ck_assert(!runs_from_file(folder_path("in.mci"), (Settings){0}, &runs, &error));
        ck_assert_ptr_nonnull(strstr(error.message, "in.mci:"));
    }
}
END_TEST

START_TEST(version_2_gives_its_source_times_and_seed) {
    folder_write("in.mci", VERSION_2);
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_from_file(folder_path("in.mci"), (Settings){0}, &scene, &error), "%s", error.message);
    ck_assert(scene.seed == 7 && scene.photons == 2000 && scene.roulette.threshold == 1e-3);
    ck_assert(scene.sources->kind == &ISOTROPIC_SOURCE && (float)scene.sources->position[2] > 0.03F);
    ck_assert_uint_eq(scene.tally_count, 10);
    const Tally *last = &scene.tallies[9];
    ck_assert_str_eq(last->name, "Tt_rt");
    ck_assert_double_eq_tol(last->axes[AXIS_TIME].to, 0.02, 1e-15);
    scene_free(&scene);
    succeeded(command_run("sed -i 's/^2000//' in.mci && " RUN "-n 100 && test -s a.mco"));
}
END_TEST

/* Number `index` of a section of a.mco. */
static double mco_number(const char *section, size_t index) {
    char heading[16];
    snprintf(heading, sizeof heading, "\n%s", section);
    const char *at = strstr(folder_read("a.mco"), heading);
    ck_assert_ptr_nonnull(at);
    at = strchr(at + 1, '\n');
    double number = NAN;
    for (size_t i = 0; i <= index; i++) {
        char *end = NULL;
        number = strtod(at, &end);
        ck_assert_ptr_ne(end, at);
        at = end;
    }
    return number;
}

/* The grid is much smaller than the light's reach, so the last bins matter. Numbers have 4 or 5 digits. */
START_TEST(every_section_integrates_to_its_total) {
    folder_write("in.mci", ONE_RUN);
    const char *json = succeeded(command_run(RUN)).out;
    const double dz = 0.01, dr = 0.02, da = M_PI / 6;
    static const char *const SECTIONS[][4] = {{"reflected", "Rd_r ", "Rd_a ", "Rd_ra"},
                                              {"transmitted", "Tt_r ", "Tt_a ", "Tt_ra"}};
    const char *const *names = SECTIONS[_i];
    double by_r = 0, by_a = 0, by_ra = 0, by_z = 0, by_rz = 0;
    for (size_t r = 0; r < 5; r++) {
        const double area = 2 * M_PI * ((double)r + 0.5) * dr * dr;
        by_r += mco_number(names[1], r) * area;
        for (size_t z = 0; z < 4; z++) by_rz += mco_number("A_rz", r * 4 + z) * area * dz;
        for (size_t a = 0; a < 3; a++) {
            const double angle = ((double)a + 0.5) * da;
            by_ra +=
                mco_number(names[3], r * 3 + a) * area * cos(angle) * 4 * M_PI * sin(angle) * sin(da / 2);
            if (r == 0) by_a += mco_number(names[2], a) * 2 * M_PI * sin(angle) * da;
        }
    }
    for (size_t z = 0; z < 4; z++) by_z += mco_number("A_z", z) * dz;
    const double left = json_balance(json, names[0]), absorbed = json_balance(json, "absorbed");
    ck_assert_double_eq_tol(by_r, left, 1e-4);
    ck_assert_double_eq_tol(by_a, left, 1e-4);
    ck_assert_double_eq_tol(by_ra, left, 1e-4);
    ck_assert_double_eq_tol(by_z, absorbed, 1e-4);
    ck_assert_double_eq_tol(by_rz, absorbed, 1e-4);
    ck_assert_double_eq_tol(mco_number("A_l", 1), mco_number("A_z", 3) * dz, 1e-4);
}
END_TEST

START_TEST(a_clear_first_layer_reflects_from_both_faces) {
    folder_write("in.mci", "1.0\n1\na.mco A\n100\n1 1\n1 1 1\n2\n1\n1.52 0 0 0 0.1\n1.33 1 6 0 1e10\n1\n");
    succeeded(command_run(RUN));
    const double near = pow(0.52 / 2.52, 2), far = pow(0.19 / 2.85, 2);
    ck_assert_double_eq_tol(mco_number("RAT", 0), near + (1 - near) * (1 - near) * far / (1 - near * far),
                            1e-6);
}
END_TEST

START_TEST(the_printed_scene_gives_the_same_digest) {
    folder_write("in.mci", _i ? VERSION_2 : ONE_RUN);
    ck_assert(
        same_digest(command_run(RUN "--set geometry.n_below=1.1"),
                    command_run(TURBID " check in.mci --seed 1 --set geometry.n_below=1.1 >s.yaml && " TURBID
                                       " run s.yaml --json")));
}
END_TEST

START_TEST(several_runs_are_kept_restored_and_extended) {
    folder_write("in.mci", TWO_RUNS);
    succeeded(command_run("sed -i '18s/50/30/' in.mci && " RUN "-o whole -n 5000 && " MPIRUN "3 " RUN
                          "-o out --checkpoint saved"));
    ck_assert_str_eq(command_run("ls out saved").out,
                     "out:\na.h5\na.mco\nb.h5\nb.mco\n\nsaved:\na.mco.checkpoint\nb.mco.checkpoint\n");
    const Command again = succeeded(command_run("mv out/a.mco was && rm out/b.h5 && " MPIRUN "2 " RUN
                                                "-o out --checkpoint saved && cmp was out/a.mco"));
    ck_assert_str_eq(again.err, "turbid: out/a.h5 already holds this run, and is kept\n");
    ck_assert_double_eq(json_number(strchr(again.out, '\n'), "photons_resumed"), 2000);
    succeeded(command_run(RUN "-o out -n 5000 && cmp out/a.mco whole/a.mco && cmp out/b.mco whole/b.mco"));
}
END_TEST

START_TEST(a_stop_saves_the_run_under_way) {
    folder_write("in.mci", TWO_RUNS);
    const Command stopped = command_run("sed -i '4s/.*/1e13/' in.mci && " RUN "--max-time 0.05");
    ck_assert_int_eq(stopped.status, 75);
    ck_assert_str_eq(command_run("ls -d a.* b.*").out, "a.h5.checkpoint\n");
}
END_TEST

static const struct {
    const char *change, *options, *words;
} OBSTACLES[] = {
    {"echo mine >b.mco", "", "b.mco exists, and is not of this run"},
    {"echo mine >b.h5", "", "the output exists"},
    {"sed -i s/b.mco/in.mci/ in.mci", "--force", "is the input"},
    {"sed -i s,b.mco,no/b.mco, in.mci", "", "cannot write no/b.h5"},
    {"true", "--set tallies.A_rz.r.bins=7", "on one grid"},
};

START_TEST(an_obstacle_to_any_run_starts_none) {
    folder_write("in.mci", TWO_RUNS);
    const char *before = command_run("%s; cksum *.mc? *.h5", OBSTACLES[_i].change).out;
    assert_stopped(command_run(RUN "%s", OBSTACLES[_i].options), 2, OBSTACLES[_i].words);
    ck_assert_str_eq(command_run("cksum *.mc? *.h5").out, before);
}
END_TEST

START_TEST(only_force_replaces_the_mco_of_another_run) {
    folder_write("in.mci", ONE_RUN);
    succeeded(command_run(RUN "&& cp a.mco was && " RUN "-o same.h5"));
    assert_stopped(command_run(RUN "-o other.h5 --seed 2"), 2, "a.mco exists");
    assert_stopped(command_run(RUN "-o other.h5 -n 10"), 2, "a.mco exists");
    succeeded(command_run("cmp a.mco was && " RUN "--seed 2 --force && ! cmp a.mco was"));
}
END_TEST

static double second_run(Command command, const char *key) {
    return json_number(strchr(command.out, '\n'), key);
}

START_TEST(equal_runs_are_independent_and_their_seeds_repeat_them) {
    folder_write("in.mci", TWO_RUNS);
    const Command drawn = succeeded(command_run(UNSEEDED));
    ck_assert_double_ne(json_balance(drawn.out, "absorbed"),
                        json_balance(strchr(drawn.out, '\n'), "absorbed"));
    ck_assert(!same_digest(drawn, command_run(UNSEEDED "-o other")));
    ck_assert_str_eq(command_run(UNSEEDED).out, drawn.out);
    succeeded(command_run(UNSEEDED "-o told --seed %.0f && cmp a.mco told/a.mco && cmp b.mco told/b.mco",
                          json_number(drawn.out, "seed")));
    const Command longer = succeeded(command_run(UNSEEDED "-n 3000"));
    ck_assert_double_eq(second_run(longer, "seed"), second_run(drawn, "seed"));
    ck_assert_double_eq(second_run(longer, "photons_resumed"), 2000);
}
END_TEST

/* The first run is done, the second under way, and the third still has its old outputs. */
START_TEST(a_forced_file_goes_on_where_it_stopped) {
    folder_write("in.mci", "1.0\n3\na.mco A\n" BODY "b.mco A\n" BODY "c.mco A\n" BODY);
    const Command stopped = command_run(
        UNSEEDED ">log && sed -i 's/^1.2$/1.1/; 13s/.*/1e13/' in.mci && " UNSEEDED "--force --max-time 0.5");
    const Command resumed = command_run(UNSEEDED "--max-time 0.05 %s", _i ? "--force" : "");
    ck_assert_msg(resumed.status == 75 && strstr(resumed.err, "a.h5 already holds"), "%s", resumed.err);
    ck_assert_double_eq(second_run(resumed, "photons_resumed"), second_run(stopped, "photons"));
    ck_assert_double_eq(second_run(resumed, "seed"), second_run(stopped, "seed"));
}
END_TEST

SUITE(mcml) {
    tcase_add_test(tests, equal_runs_are_independent_and_their_seeds_repeat_them);
    tcase_add_loop_test(tests, a_forced_file_goes_on_where_it_stopped, 0, 2);
    tcase_add_loop_test(tests, a_file_as_people_save_it_gives_the_same_scene, 0,
                        sizeof HARMLESS_EDITS / sizeof *HARMLESS_EDITS);
    tcase_add_loop_test(tests, a_slip_is_refused_with_its_line, 0, sizeof SLIPS / sizeof *SLIPS);
    tcase_add_loop_test(tests, a_file_cut_before_its_last_line_is_refused, 0, 2);
    tcase_add_test(tests, version_2_gives_its_source_times_and_seed);
    tcase_add_loop_test(tests, every_section_integrates_to_its_total, 0, 2);
    tcase_add_test(tests, a_clear_first_layer_reflects_from_both_faces);
    tcase_add_loop_test(tests, the_printed_scene_gives_the_same_digest, 0, 2);
    tcase_add_test(tests, several_runs_are_kept_restored_and_extended);
    tcase_add_test(tests, a_stop_saves_the_run_under_way);
    tcase_add_loop_test(tests, an_obstacle_to_any_run_starts_none, 0, sizeof OBSTACLES / sizeof *OBSTACLES);
    tcase_add_test(tests, only_force_replaces_the_mco_of_another_run);
}

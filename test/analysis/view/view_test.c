/* The plot and export commands. */
#include "result/result.h"
#include "support/bins.h"
#include "support/suite.h"
#include "support/summary.h"

static void run_scene(void) {
    folder_write("scene.yaml",
                 QUICK_SCENE "  cube: {quantity: fluence, x: {from: -2, to: 2, bins: 3},\n"
                             "    y: {from: -2, to: 2, bins: 5}, z: {from: -2, to: 2, bins: 7}}\n");
    succeeded(command_run(TURBID " run scene.yaml --threads 1"));
}

static void assert_has(const char *text, const char *words) {
    ck_assert_msg(strstr(text, words), "no '%s' in %.1000s", words, text);
}

static const char *drawn(const char *arguments) {
    succeeded(command_run(TURBID " plot scene.h5 %s -o picture.svg", arguments));
    return folder_read("picture.svg");
}

static double next_cell(const char **at) {
    char *end = NULL;
    const double value = strtod(*at, &end);
    ck_assert(end != *at && (*end == ',' || *end == '\n'));
    *at = end + 1;
    return value;
}

static const struct {
    const char *options, *header;
    double factor;
} EXPORTS[] = {
    {"", "x (mm),y (mm),z (mm),mean (1/mm^2),stderr (1/mm^2)\n", 1},
    {"--power 2.5mW", "x (mm),y (mm),z (mm),mean (mW/mm^2),stderr (mW/mm^2)\n", 2.5},
    {"--power 2 --duration 1.5min", "x (mm),y (mm),z (mm),mean (J/mm^2),stderr (J/mm^2)\n", 180},
};

START_TEST(a_table_holds_the_stored_values) {
    enum { BINS = 3 * 5 * 7 };
    double mean[BINS], standard_error[BINS];
    Result result;
    TurbidError error;
    ResultFile *file = result_open(folder_path("scene.h5"), &result, &error);
    ck_assert_ptr_nonnull(file);
    const Tally *cube = &result.scene.tallies[1];
    ck_assert_str_eq(cube->name, "cube");
    ck_assert(result_read_bins(file, cube, (Range){0, BINS}, mean, standard_error, &error));
    result_close(file);
    result_free(&result);
    ck_assert_double_gt(mean[BINS / 2], 0);

    succeeded(command_run(TURBID " export scene.h5 cube -o cube.csv %s", EXPORTS[_i].options));
    const char *at = folder_read("cube.csv");
    ck_assert_ptr_eq(strstr(at, EXPORTS[_i].header), at);
    at += strlen(EXPORTS[_i].header);
    for (int32_t bin = 0; bin < BINS; bin++) {
        const int32_t index[] = {bin / 35, bin / 7 % 5, bin % 7}, bins[] = {3, 5, 7};
        for (size_t axis = 0; axis < 3; axis++)
            ck_assert_double_eq_tol(next_cell(&at), -2 + 4 * (index[axis] + 0.5) / bins[axis], 1e-14);
        ck_assert(next_cell(&at) == EXPORTS[_i].factor * mean[bin]);
        ck_assert(next_cell(&at) == EXPORTS[_i].factor * standard_error[bin]);
    }
    ck_assert_str_eq(at, "");
}
END_TEST

START_TEST(the_name_chooses_the_format) {
    succeeded(command_run(TURBID " plot scene.h5 map -o a.PNG && " TURBID " plot scene.h5 shells -o a.pdf"));
    ck_assert_mem_eq(folder_read("a.PNG"), "\x89PNG", 4);
    ck_assert_mem_eq(folder_read("a.pdf"), "%PDF", 4);
}
END_TEST

START_TEST(pictures_have_units_and_a_logarithmic_scale) {
    const char *map = drawn("map");
    assert_has(map, "x (mm)");
    assert_has(map, "y (mm)");
    assert_has(map, "absorption (1/mm\u00b2)");
    assert_has(map, ">10</tspan>");
    ck_assert_ptr_null(strstr(drawn("map --linear"), ">10</tspan>"));
    const char *curve = drawn("shells --power 3mW");
    assert_has(curve, "radius (mm)");
    assert_has(curve, "fluence rate (mW/mm\u00b2)");
    assert_has(curve, "1 standard error");
}
END_TEST

START_TEST(a_volume_is_sliced) {
    assert_has(drawn("cube"), "0.4 \u2264 y &lt; 1.2 mm"); /* where the beam is */
    assert_has(drawn("cube --at y=-1.2"), "-1.2 \u2264 y &lt; -0.4 mm");
    assert_has(drawn("cube --at y=0 --at z=0"), "standard error");
}
END_TEST

START_TEST(a_dark_tally_and_one_without_errors_are_drawn) {
    succeeded(command_run(TURBID " run scene.yaml --force %s", _i ? "-n 1" : "--set source.position.1=9"));
    assert_has(drawn("map"), "</svg>");
    assert_has(drawn("shells"), "</svg>");
}
END_TEST

/* Each would make a file named `ran` if a shell or gnuplot took it for code. */
static const char *const ODD_NAMES[] = {"`touch ran`", "\"; system('touch ran') #", "|touch ran #",
                                        "=$(touch ran),a_b^{c}@d\\n%s"};

START_TEST(names_and_paths_stay_text) {
    ck_assert_int_eq(setenv("NAME", ODD_NAMES[_i], 1), 0);
    succeeded(
        command_run("printf '  ? |-\\n    %%s\\n  : {quantity: fluence, x: {from: -2, to: 2, bins: 4}}\\n' "
                    "\"$NAME\" >>scene.yaml && " TURBID " run scene.yaml -o \"$NAME.h5\""));
    assert_has(
        succeeded(command_run(TURBID " plot \"$NAME.h5\" \"$NAME\" -o \"$NAME.svg\" && cat \"$NAME.svg\""))
            .out,
        ODD_NAMES[_i]);
    const Command table =
        command_run(TURBID " export \"$NAME.h5\" \"$NAME\" -o \"$NAME.csv\" && cat \"$NAME.csv\"");
    ck_assert_ptr_null(strstr(succeeded(table).out, "touch"));
    ck_assert_str_eq(command_run("test ! -e ran && ls -A | wc -l").out, "5\n");
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"plot scene.h5 map", "missing -o"},
    {"plot scene.h5 -o a.png", "name one of: all, cube, map, shells"},
    {"plot scene.h5 mop -o a.png", "no tally 'mop'"},
    {"plot scene.h5 all -o a.png", "no axis left"},
    {"plot scene.h5 map -o a.gif", "must end in .png"},
    {"plot scene.h5 map -o absent/a.png", "cannot write absent/a.png"},
    {"plot scene.h5 map --at z=0 -o a.png", "no axis 'z'"},
    {"plot scene.h5 map --at x=3 -o a.png", "from -2 to 2"},
    {"export scene.h5 map -o scene.h5", "the result being read"},
    {"export scene.h5 map -o mine.csv", "mine.csv exists"},
    {"export scene.h5 map --power 2,5 -o a.csv", "--power must be"},
    {"export scene.h5 map --duration 1 -o a.csv", "needs --power"},
};

START_TEST(a_refusal_leaves_the_folder_as_it_was) {
    folder_write("mine.csv", "a,b\n1,2\n");
    for (size_t i = 0; i < sizeof REFUSALS / sizeof *REFUSALS; i++)
        assert_stopped(command_run(TURBID " %s", REFUSALS[i][0]), 2, REFUSALS[i][1]);
    assert_stopped(command_run("PATH= " TURBID " plot scene.h5 map -o a.png"), 1, "needs gnuplot");
    ck_assert_str_eq(command_run("ls -A").out, "mine.csv\nscene.h5\nscene.yaml\n");
    ck_assert_str_eq(folder_read("mine.csv"), "a,b\n1,2\n");
}
END_TEST

SUITE(view) {
    tcase_add_checked_fixture(tests, run_scene, NULL);
    tcase_add_loop_test(tests, a_table_holds_the_stored_values, 0, sizeof EXPORTS / sizeof *EXPORTS);
    tcase_add_test(tests, the_name_chooses_the_format);
    tcase_add_test(tests, pictures_have_units_and_a_logarithmic_scale);
    tcase_add_test(tests, a_volume_is_sliced);
    tcase_add_loop_test(tests, a_dark_tally_and_one_without_errors_are_drawn, 0, 2);
    tcase_add_loop_test(tests, names_and_paths_stay_text, 0, sizeof ODD_NAMES / sizeof *ODD_NAMES);
    tcase_add_test(tests, a_refusal_leaves_the_folder_as_it_was);
}

/* MCX's inputs as people have them: with keys of their own, in folders, flat, and with nested detectors. */
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RUN(path) TURBID " run " path " --json --quiet --force --seed 1 -n 200 "
#define OR(text, usual) ((text) ? (text) : (usual))
#define MEDIA "'Media': [[0, 0, 1, 1], [0.02, 1, 0.5, 1.37]]"
#define GRID(size) "'Shapes': [{'Grid': {'Tag': 1, 'Size': [" size "]}}]"
#define PENCIL(position) "'Source': {'Pos': [" position "], 'Dir': [0, 0, 1]}"
#define DETECTORS(list) PENCIL("2, 2, 0") ", 'Detector': [" list "]"
#define BALL(radius) "{'Pos': [2, 2, 0], 'R': " #radius "}"

/* The parts of a file, with ' for ". Each has a line of its own. */
typedef struct {
    const char *session, *optode, *domain, *rest;
    const char *wanted;
} Parts;

static void write_input(const char *name, Parts parts) {
    char text[2000];
    snprintf(text, sizeof text,
             "{'Session': {%s}, 'Forward': {'T1': 5e-9, 'Dt': 5e-9},\n'Optode': {%s},\n"
             "'Domain': {'OriginType': 1, %s},\n%s}\n",
             OR(parts.session, "'ID': 'in'"), OR(parts.optode, PENCIL("0.5, 0.5, 0")),
             OR(parts.domain, MEDIA), OR(parts.rest, GRID("4, 4, 4")));
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    folder_write(name, text);
}

static Command run_input(Parts parts, const char *options) {
    write_input("in.json", parts);
    return command_run(RUN("in.json") "%s", options);
}

static void assert_has(const char *text, const char *words) {
    ck_assert_msg(strstr(text, words), "no \"%s\" in %s", words, text);
}

static const Parts SHEETS[] = {
    {.optode = PENCIL("0.5, 20, 0"), .rest = GRID("1, 40, 40")},
    {.optode = PENCIL("20, 0.5, 0"), .rest = GRID("40, 1, 40")},
    {.optode = "'Source': {'Pos': [0, 20, 0.5], 'Dir': [1, 0, 0]}", .rest = GRID("40, 40, 1")},
};

/* MCX gives 0.451; scattering in three dimensions would give 0.106. */
START_TEST(a_volume_one_voxel_thick_is_a_plane) {
    const char *summary = succeeded(run_input(SHEETS[_i], "-n 20000")).out;
    ck_assert_double_eq_tol(json_balance(summary, "absorbed"), 0.451,
                            4 * json_number(json_after(summary, "absorbed"), "stderr") + 0.0005);
}
END_TEST

START_TEST(a_beam_across_a_plane_is_ambiguous) {
    const Parts across = {.rest = GRID("4, 4, 1")};
    assert_stopped(run_input(across, ""), 2, "Optode.Source.Dir: a volume that is one voxel thick along z");
    succeeded(run_input(across, "--set geometry.scattering_plane=none"));
}
END_TEST

static double packets(Command run, const char *detector) {
    return json_number(json_after(succeeded(run).out, detector), "packets");
}

START_TEST(a_photon_goes_to_the_first_detector_only) {
    const double inner = packets(run_input((Parts){.optode = DETECTORS(BALL(1))}, ""), "d1"),
                 outer = packets(run_input((Parts){.optode = DETECTORS(BALL(2))}, ""), "d1");
    ck_assert(inner > 0 && outer > inner);
    const Command nested = run_input((Parts){.optode = DETECTORS(BALL(1) ", " BALL(2) ", " BALL(1))}, "");
    ck_assert_double_eq(packets(nested, "d1"), inner);
    ck_assert_double_eq(packets(nested, "d2"), outer - inner);
    ck_assert_double_eq(packets(nested, "d3"), 0);
    const Command masked = run_input((Parts){.optode = DETECTORS(BALL(-1) ", " BALL(0) ", " BALL(2))}, "");
    ck_assert_double_eq(packets(masked, "d1") + packets(masked, "d2"), 0);
    ck_assert_double_eq(packets(masked, "d3"), outer - inner);
}
END_TEST

static const Parts IGNORED[] = {
    {.session = "'DoMissmatch': 0", .wanted = "'DoMissmatch' (line 1; did you mean 'DoMismatch'?)\n"},
    {.domain = "'Media': [{'mua': 0, 'mus': 0, 'g': 1, 'n': 1, 'label': 0},"
               " {'mua': 0.02, 'mus': 1, 'g': 0.5, 'n': 1.37, 'label': 1}]",
     .rest = "'_notes': {'nm': 750}, 'Geometry': 'cube', 'Comment': 'mine', " GRID("4, 4, 4"),
     .wanted = "MCX: '_notes' (line 4), 'Geometry' (line 4), 'label' (line 3)\n"},
    {.rest = "'Shapes': [{'Grid': {'Tag': 1, 'Size': [4, 4, 4]}, 'Colour': 'red'}]",
     .wanted = "'Colour' (line 4)\n"},
    {.optode = "'Source': {'Pos': [0.5, 0.5, 0], 'Dir': [0, 0, 1], 'Pattern': {'Data': [1]}}",
     .wanted = "'Pattern' (line 2)\n"},
    {.session = "'DoMismatch': 1",
     .rest = "'Session.DoMismatch': 0, " GRID("4, 4, 4"),
     .wanted = "'Session.DoMismatch'"},
};

START_TEST(keys_that_mcx_ignores_are_named_once) {
    const Command clean = run_input((Parts){0}, ""), run = run_input(IGNORED[_i], "");
    ck_assert_str_eq(clean.err, "");
    ck_assert(same_digest(clean, run));
    assert_has(run.err, IGNORED[_i].wanted);
    ck_assert_str_eq(strchr(run.err, '\n'), "\n");
}
END_TEST

static const Parts SPELLINGS[] = {
    {.session = "// the user's remark\n'ID': 'a // b', /* 'DoMismatch': 0,\n */ 'RootPath': '/*'"},
    {.optode = "'Source': {'Type': ' Pencil ', 'Pos': ['0.5', 5e-1, 0], 'Dir': [0, 0, 1, '_Inf_'],}"},
    {.session = "'ID': 'a\\' // b', 'DoMismatch': 'TRUE'"},
};

START_TEST(a_file_as_people_type_it_gives_the_same_run) {
    const Command clean = run_input((Parts){0}, "");
    ck_assert(same_digest(clean, run_input(SPELLINGS[_i], "")));
    ck_assert(same_digest(
        clean, command_run("(echo '```json'; cat in.json; echo '```') >b.json && " RUN("b.json"))));
}
END_TEST

START_TEST(dotted_keys_at_the_top_count) {
    const Command nested = run_input((Parts){"'DoMismatch': 0", .optode = DETECTORS(BALL(1))}, ""),
                  dotted = run_input(
                      (Parts){.optode = DETECTORS("{'Pos': [2, 2, 0]}"),
                              .rest = "'Session.DoMismatch': 0, 'Optode.Detector.R': 1, " GRID("4, 4, 4")},
                      "");
    ck_assert(same_digest(nested, dotted));
    ck_assert_str_eq(dotted.err, "");
}
END_TEST

static const Parts LACKING[] = {
    {"'DebugFlag': 2", .wanted = "Session.DebugFlag: turbid lacks"},
    {"'DebugFlag': 'MP'", .wanted = "Session.DebugFlag: turbid lacks"},
    {.rest = "'Session.DebugFlag': 1, " GRID("4, 4, 4"), .wanted = ":4: Session.DebugFlag: turbid lacks"},
    {.rest = "'Shapes': {'_ArrayType_': 'uint8', '_ArraySize_': [1, 1, 1], '_ArrayIsSparse_': true, "
             "'_ArrayData_': [1]}",
     .wanted = "_ArrayIsSparse_: turbid lacks"},
    {.rest = "'Shapes': [{'Name': 'a', 'Grid': {'Tag': 1, 'Size': [4, 4, 4]}}]",
     .wanted = "must be the first key"},
    {.rest = "'Shapes': [{'Gird': {'Tag': 1}}]", .wanted = "unknown shape; did you mean 'Grid'?"},
};

START_TEST(keys_that_mcx_acts_on_are_not_passed_over) {
    assert_stopped(run_input(LACKING[_i], ""), 2, LACKING[_i].wanted);
}
END_TEST

START_TEST(a_request_for_detected_photons_is_answered) {
    const Parts parts = {"'DoSaveExit': 1, 'DoDCS': false, 'DebugFlag': 4, 'SaveDataMask': 5",
                         .optode = DETECTORS(BALL(1))};
    assert_has(succeeded(run_input(parts, "")).err, "in.json: DoSaveExit would fill an .mch file");
    ck_assert_str_eq(succeeded(run_input(parts, "--set records=100")).err, "");
}
END_TEST

START_TEST(voxels_with_all_four_properties_need_no_media) {
    const Parts parts = {.domain = "'MediaFormat': 'asgn_float', 'Media': [[0, 0, 1, 1]]",
                         .rest = "'Shapes': {'_ArrayType_': 'single', '_ArraySize_': [1, 1, 2, 4], "
                                 "'_ArrayData_': [1, 0, 0, 1, 2, 0, 0.5, 1]}"};
    ck_assert_double_eq_tol(json_balance(succeeded(run_input(parts, "")).out, "absorbed"), 1 - exp(-3), 1e-5);
}
END_TEST

/* The pencil crosses items 0, 4 and 8 of the file with x fastest, and 0, 1 and 2 with z fastest. */
#define LABELS "\1\2\2\1\1\1\1\1\2\1\1\1"
#define FROM_FILE(name)                                                                                      \
    "'Dim': [2, 2, 3], 'Media': [[0, 0, 1, 1], [0.1, 0, 1, 1], [0.3, 0, 1, 1]], 'VolumeFile': '" name "'"
#define NO_SHAPES "'Shapes': []"

static void assert_depth(Command run, double depth) {
    ck_assert_double_eq_tol(json_balance(succeeded(run).out, "absorbed"), 1 - exp(-depth), 1e-5);
}

/* The far wall reflects 4% of the light, which the near one then lets go. The index step within is ignored.
 */
START_TEST(a_wall_may_reflect_without_mismatch) {
    const Parts parts = {"'DoMismatch': 0, 'BCFlags': '_____R'",
                         .domain = "'Media': [[0, 0, 1, 1], [0.1, 0, 1, 3], [0.1, 0, 1, 1.5]]",
                         .rest =
                             "'Shapes': [{'Grid': {'Tag': 1, 'Size': [4, 4, 4]}}, {'ZLayers': [3, 4, 2]}]"};
    const char *summary = succeeded(run_input(parts, "-n 50000")).out;
    ck_assert_double_eq_tol(json_balance(summary, "absorbed"), (1 - exp(-0.4)) * (1 + 0.04 * exp(-0.4)),
                            4 * json_number(json_after(summary, "absorbed"), "stderr"));
}
END_TEST

static const struct {
    const char *session, *domain, *path;
} PLACES[] = {{NULL, FROM_FILE("v.bin"), "run/v.bin"},
              {NULL, FROM_FILE("run/v.bin"), "run/v.bin"},
              {NULL, FROM_FILE("v.bin"), "v.bin"},
              {"'RootPath': 'data'", FROM_FILE("v.bin"), "data/v.bin"},
              {"'RootPath': '../data'", FROM_FILE("v.bin"), "data/v.bin"},
              {"'RootPath': 'data'", FROM_FILE("v.bin"), "run/v.bin"}};

START_TEST(a_volume_is_found_where_mcx_or_its_user_would_look) {
    succeeded(command_run("mkdir run data"));
    write_input("run/in.json", (Parts){PLACES[_i].session, .domain = PLACES[_i].domain, .rest = NO_SHAPES});
    folder_write(PLACES[_i].path, LABELS);
    assert_depth(command_run(RUN("run/in.json")), 0.5);
}
END_TEST

START_TEST(two_volumes_of_one_name_must_be_equal) {
    succeeded(command_run("mkdir run"));
    write_input("run/in.json", (Parts){.domain = FROM_FILE("v.bin"), .rest = NO_SHAPES});
    folder_write("v.bin", LABELS);
    folder_write("run/v.bin", LABELS);
    assert_depth(command_run(RUN("run/in.json")), 0.5);
    folder_write("v.bin", "\1\2\2\1\1\1\1\1\2\1\1\2");
    assert_stopped(command_run(RUN("run/in.json")), 2, "could be run/v.bin or v.bin, which differ");
}
END_TEST

START_TEST(a_raw_file_may_have_z_fastest) {
    folder_write("v.bin", LABELS);
    const Parts parts = {.domain = FROM_FILE("v.bin"), .rest = NO_SHAPES};
    const Command foreign = run_input(parts, "--set geometry.order=z_fastest");
    assert_depth(foreign, 0.7);
    succeeded(command_run(TURBID " check in.json --seed 1 --set geometry.order=z_fastest >native.yaml"));
    ck_assert(same_digest(
        foreign, command_run(RUN("native.yaml") "--set geometry.file=v.bin --set geometry.order=z_fastest")));
    const char *sweep =
        succeeded(run_input(parts, "--set 'sweep={geometry.order: [x_fastest, z_fastest]}' >log && " TURBID
                                   " info in.h5 --json"))
            .out;
    assert_has(sweep, "0.393");
    assert_has(sweep, "0.503");
    assert_stopped(run_input((Parts){0}, "--set geometry.order=z_fastest"), 2, "the order of a raw file");
}
END_TEST

SUITE(mcx_files) {
    tcase_add_loop_test(tests, a_volume_one_voxel_thick_is_a_plane, 0, COUNT(SHEETS));
    tcase_add_test(tests, a_beam_across_a_plane_is_ambiguous);
    tcase_add_test(tests, a_photon_goes_to_the_first_detector_only);
    tcase_add_loop_test(tests, keys_that_mcx_ignores_are_named_once, 0, COUNT(IGNORED));
    tcase_add_loop_test(tests, a_file_as_people_type_it_gives_the_same_run, 0, COUNT(SPELLINGS));
    tcase_add_test(tests, a_wall_may_reflect_without_mismatch);
    tcase_add_test(tests, dotted_keys_at_the_top_count);
    tcase_add_loop_test(tests, keys_that_mcx_acts_on_are_not_passed_over, 0, COUNT(LACKING));
    tcase_add_test(tests, a_request_for_detected_photons_is_answered);
    tcase_add_test(tests, voxels_with_all_four_properties_need_no_media);
    tcase_add_loop_test(tests, a_volume_is_found_where_mcx_or_its_user_would_look, 0, COUNT(PLACES));
    tcase_add_test(tests, two_volumes_of_one_name_must_be_equal);
    tcase_add_test(tests, a_raw_file_may_have_z_fastest);
}

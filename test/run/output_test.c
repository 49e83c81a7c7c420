/* No existing file is lost. */
#include "run/output.h"
#include "support/suite.h"
#include "support/summary.h"

#include <unistd.h>

#define RUN TURBID " run scene.yaml --json "

static void write_scene(void) { folder_write("scene.yaml", QUICK_SCENE); }

START_TEST(the_default_output_is_in_the_current_folder) {
    succeeded(command_run("mkdir in && cp scene.yaml 'in/a b.v2.yaml' && umask 027 && " TURBID " run in/*"));
    ck_assert_str_eq(command_run("ls -A in; stat -c %%a 'a b.v2.h5'").out, "a b.v2.yaml\n640\n");
}
END_TEST

START_TEST(the_same_run_is_reported_and_kept) {
    const Command first = succeeded(command_run(RUN "&& cp scene.h5 copy"));
    const Command again = succeeded(command_run("echo '# a remark' >>scene.yaml; " MPIRUN "2 " RUN "-n 1e3"));
    ck_assert_str_eq(again.out, first.out);
    ck_assert_str_eq(again.err, "turbid: scene.h5 already holds this run, and is kept\n");
    succeeded(command_run("cmp scene.h5 copy"));
}
END_TEST

static const struct {
    const char *change, *options, *words;
} CONFLICTS[] = {
    {"true", "--seed 2", "seed 1"},
    {"true", "-n 999", "1000 photons"},
    {"true", "--first-photon 1", "from number 0"},
    {"true", "--set media.gel.g=0.70000001", "another scene"},
    {"echo notes >scene.h5", "", "not an HDF5 file"},
    {": >scene.h5", "", "not an HDF5 file"},
    {"truncate -s -1 scene.h5", "", "cut short"},
};

START_TEST(any_other_file_needs_force) {
    succeeded(command_run(RUN "&& %s && cp scene.h5 copy", CONFLICTS[_i].change));
    const Command refused = command_run(RUN "%s", CONFLICTS[_i].options);
    assert_stopped(refused, 2, CONFLICTS[_i].words);
    ck_assert_ptr_nonnull(strstr(refused.err, "--force"));
    succeeded(command_run("cmp scene.h5 copy"));
    const Command forced = succeeded(command_run(RUN "%s --force", CONFLICTS[_i].options));
    ck_assert_str_eq(command_run(TURBID " info --json scene.h5").out, forced.out);
}
END_TEST

START_TEST(the_input_is_never_replaced_by_any_name) {
    succeeded(command_run("ln scene.yaml hard && ln -s scene.yaml soft"));
    static const char *const names[] = {"./scene.yaml", "hard", "soft"};
    for (size_t i = 0; i < 3; i++)
        assert_stopped(command_run(RUN "--force -o %s", names[i]), 2, "is the input");
    ck_assert_str_eq(folder_read("scene.yaml"), QUICK_SCENE);
}
END_TEST

START_TEST(what_cannot_be_written_is_refused_first) {
    succeeded(command_run("mkdir folder && mkfifo pipe"));
    assert_stopped(command_run(RUN "-n 1e13 -o folder"), 2, "a folder");
    assert_stopped(command_run(RUN "-n 1e13 -o pipe"), 2, "not a file");
    assert_stopped(command_run(RUN "-n 1e13 -o pipe --force"), 2, "not a regular file");
    assert_stopped(command_run(RUN "-n 1e13 -o ''"), 2, "empty");
    assert_stopped(command_run(RUN "-n 1e13 -o %0300d", 0), 2, "too long");
    assert_stopped(command_run("ulimit -f 1; " RUN "-n 1e13"), 2, "File too large");
    ck_assert_str_eq(command_run("ls -A").out, "folder\npipe\nscene.yaml\n");
}
END_TEST

START_TEST(a_failed_write_keeps_the_old_file) {
    folder_write("scene.h5", "old");
    for (int32_t blocks = 8; blocks <= 128; blocks *= 2) {
        const Command full = command_run("ulimit -f %d; " RUN "--force", blocks);
        ck_assert_msg(full.status == 1 && strstr(full.err, "scene.h5: File too large"), "%s", full.err);
    }
    ck_assert_str_eq(folder_read("scene.h5"), "old");
    ck_assert_str_eq(command_run("find . -name '*.tmp'").out, "");
}
END_TEST

START_TEST(a_replaced_file_keeps_its_mode) {
    static const char *const MODES[] = {"600\n", "664\n", "400\n"};
    succeeded(command_run("umask 027; " RUN "&& " TURBID
                          " export scene.h5 map -o map.csv && chmod %.3s scene.h5 map.csv && " RUN
                          "-n 2000 && " TURBID " export scene.h5 map -o map.csv",
                          MODES[_i]));
    ck_assert_str_eq(command_run("stat -c %%a scene.h5 map.csv | uniq").out, MODES[_i]);
}
END_TEST

START_TEST(a_dead_writers_file_is_removed_and_a_live_ones_is_private_and_stays) {
    folder_write("old", "private");
    OutputFile live, dead;
    TurbidError error;
    ck_assert(output_file_begin(&live, folder_path("old"), &error) &&
              output_file_begin(&dead, folder_path("new"), &error));
    close(dead.mark);
    ck_assert_str_eq(command_run("stat -c %%a '%s'", live.temporary).out, "600\n");
    /* Those of another machine, whose locks may not show here. */
    succeeded(command_run(
        "touch .turbid-00000000-1-0.tmp .turbid-notes.tmp && touch -d yesterday .turbid-1-0.tmp && " RUN));
    ck_assert_int_ne(access(dead.temporary, F_OK), 0);
    ck_assert(output_file_finish(&live, OUTPUT_REPLACE, &error));
    ck_assert_str_eq(command_run("echo .turbid*").out, ".turbid-00000000-1-0.tmp .turbid-notes.tmp\n");
}
END_TEST

START_TEST(an_extension_keeps_the_records) {
    folder_write("scene.yaml",
                 "units: mm\nphotons: 1000\nmedia: {a: {mua: 1, mus: 5}}\nsource: {type: pencil}\n"
                 "geometry: {type: voxels, size: [4, 4, 4], spacing: 1, origin: [-2, -2, 0], fill: a}\n"
                 "detectors: {d: {position: [0, 0, 0], radius: 1}}\n");
    const Command longer = succeeded(command_run(RUN "--set records=1e6 >log && " MPIRUN "2 " RUN "-n 2000"));
    const Command fresh = succeeded(command_run(RUN "--set records=1e6 -n 2000 -o fresh.h5"));
    ck_assert_double_gt(json_number(fresh.out, "kept"), 0);
    ck_assert_double_eq(json_number(longer.out, "kept"), json_number(fresh.out, "kept"));
}
END_TEST

static void run_and_read(Result *result) {
    succeeded(command_run(RUN));
    TurbidError error;
    ResultFile *file = result_open(folder_path("scene.h5"), result, &error);
    ck_assert(file && result_read_sums(file, result, &error));
    result_close(file);
}

START_TEST(an_output_of_other_physics_is_neither_kept_nor_extended) {
    Result result;
    TurbidError error;
    run_and_read(&result);
    result.summary.physics_version = 99;
    ck_assert(result_write(&result, folder_path("old.h5"), "old.h5", &error));
    result_free(&result);
    const char *before = command_run("ls -lA --full-time").out;
    assert_stopped(command_run(RUN "-o old.h5"), 2, "physics version 99");
    assert_stopped(command_run(RUN "-o old.h5 -n 2000"), 2, "physics version 99");
    ck_assert_str_eq(command_run("ls -lA --full-time").out, before);
}
END_TEST

START_TEST(a_link_is_written_through) {
    succeeded(command_run("mkdir far && echo old >far/r.h5 && ln -s far/r.h5 scene.h5 && " RUN "--force"));
    succeeded(command_run("test -L scene.h5 && " TURBID " info far/r.h5"));
}
END_TEST

START_TEST(a_file_that_appears_during_the_run_is_left_alone) {
    Result result;
    TurbidError error;
    run_and_read(&result);
    folder_write("late.h5", "one");
    folder_write("late.1.h5", "two");
    ck_assert(!run_output_save(&(RunOutput){.path = folder_path("late.h5")}, &result, &error));
    result_free(&result);
    ck_assert_ptr_nonnull(strstr(error.message, "late.2.h5"));
    ck_assert_str_eq(command_run("cat late.h5 late.1.h5").out, "onetwo");
    succeeded(command_run(TURBID " info late.2.h5"));
}
END_TEST

SUITE(output) {
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_test(tests, the_default_output_is_in_the_current_folder);
    tcase_add_test(tests, the_same_run_is_reported_and_kept);
    tcase_add_loop_test(tests, any_other_file_needs_force, 0, sizeof CONFLICTS / sizeof *CONFLICTS);
    tcase_add_test(tests, the_input_is_never_replaced_by_any_name);
    tcase_add_test(tests, what_cannot_be_written_is_refused_first);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file);
    tcase_add_loop_test(tests, a_replaced_file_keeps_its_mode, 0, 3);
    tcase_add_test(tests, a_dead_writers_file_is_removed_and_a_live_ones_is_private_and_stays);
    tcase_add_test(tests, an_extension_keeps_the_records);
    tcase_add_test(tests, an_output_of_other_physics_is_neither_kept_nor_extended);
    tcase_add_test(tests, a_link_is_written_through);
    tcase_add_test(tests, a_file_that_appears_during_the_run_is_left_alone);
}

/* The public library: its core of loading, running and reading. */
#include "api/client.h"

enum { COLUMNS = 60, MAP_BINS = 40 * COLUMNS };

static TurbidResult *run_quick(uint32_t threads) {
    TurbidScene *scene = turbid_scene_parse(QUICK_SCENE, (const char *[]){"seed=7", NULL}, &error);
    ck_assert_msg(scene, "%s", error.message);
    TurbidResult *result = turbid_run(scene, threads, &error);
    turbid_scene_free(scene);
    ck_assert_msg(result, "%s", error.message);
    return result;
}

START_TEST(a_run_equals_the_commands_result_bin_for_bin) {
    folder_write("scene.yaml", QUICK_SCENE);
    /* One thread each, since the last bits of a standard error depend on the order of the batches. */
    const Command command = succeeded(command_run(TURBID " run scene.yaml --seed 7 --threads 1 --json"));
    TurbidResult *ran = run_quick(1), *read = turbid_result_open(folder_path("scene.h5"), &error);
    ck_assert_msg(read, "%s", error.message);
    ck_assert(same_digest(command, (Command){.out = turbid_result_summary(ran)}));
    ck_assert_ptr_nonnull(strstr(command.out, turbid_result_summary(read)));

    static double whole[2][MAP_BINS], row[2][COLUMNS];
    ck_assert(turbid_tally_read(read, "map", 0, MAP_BINS, whole[0], whole[1], &error));
    for (size_t first = 0; first < MAP_BINS; first += COLUMNS) {
        ck_assert(turbid_tally_read(ran, "map", first, COLUMNS, row[0], row[1], &error));
        ck_assert_mem_eq(row[0], whole[0] + first, sizeof *row);
        ck_assert_mem_eq(row[1], whole[1] + first, sizeof *row);
    }
    double mean, standard_error;
    ck_assert(turbid_result_total(ran, "escaped", &mean, &standard_error, &error));
    ck_assert_double_eq(mean, json_balance(command.out, "escaped"));
    ck_assert_double_eq(standard_error, json_number(json_after(command.out, "escaped"), "stderr"));
    turbid_result_free(read);
    turbid_result_free(ran);
}
END_TEST

START_TEST(tallies_describe_their_axes) {
    TurbidResult *result = run_quick(1);
    ck_assert_str_eq(turbid_tally_name(result, 2), "shells");
    ck_assert_ptr_null(turbid_tally_name(result, 3));
    ck_assert_uint_eq(turbid_tally_size(result, "map"), MAP_BINS);
    ck_assert_uint_eq(turbid_tally_size(result, "all"), 1);
    ck_assert_uint_eq(turbid_tally_size(result, "absent"), 0);
    size_t bins = 0;
    ck_assert_str_eq(turbid_tally_axis(result, "map", 1, &bins), "y");
    ck_assert_uint_eq(bins, COLUMNS);
    ck_assert_ptr_null(turbid_tally_axis(result, "map", 2, &bins));
    ck_assert_ptr_null(turbid_tally_axis(result, "absent", 0, &bins));
    ck_assert_double_eq(turbid_tally_centre(result, "shells", 0, 11), 2.875);
    ck_assert(isnan(turbid_tally_centre(result, "shells", 0, 12)));
    turbid_result_free(result);
}
END_TEST

START_TEST(saving_keeps_an_existing_file_unless_told_otherwise) {
    TurbidResult *ran = run_quick(0);
    folder_write("a.h5", "notes");
    assert_refused(turbid_result_save(ran, folder_path("a.h5"), false, &error), "exists");
    ck_assert_str_eq(folder_read("a.h5"), "notes");
    assert_refused(turbid_result_save(ran, folder_path("absent/a.h5"), false, &error), "absent/a.h5");
    ck_assert(turbid_result_save(ran, folder_path("a.h5"), true, &error));
    TurbidResult *read = turbid_result_open(folder_path("a.h5"), &error);
    ck_assert(read && turbid_result_save(read, folder_path("b.h5"), false, &error));
    ck_assert_ptr_nonnull(strstr(command_run(TURBID " info b.h5 --json").out, turbid_result_summary(ran)));
    turbid_result_free(read);
    turbid_result_free(ran);
}
END_TEST

START_TEST(an_opened_result_is_saved_with_its_volume) {
    succeeded(command_run(TURBID " run " SOURCE_FILE("test/scenes/voxels.yaml") " -n 100"));
    TurbidResult *plain = turbid_result_open(folder_path("voxels.h5"), &error);
    ck_assert_msg(plain && turbid_result_save(plain, folder_path("copy.h5"), false, &error), "%s",
                  error.message);
    ck_assert_ptr_nonnull(
        strstr(command_run(TURBID " info copy.h5 --json").out, turbid_result_summary(plain)));
    turbid_result_free(plain);
}
END_TEST

START_TEST(misuse_is_refused_with_its_cause) {
    assert_refused(turbid_scene_load(folder_path("absent.yaml"), NULL, &error), "absent.yaml");
    assert_refused(turbid_scene_parse("\nunits: miles\n", NULL, &error), "scene:2: ");
    assert_refused(turbid_result_open(folder_path("absent.h5"), &error), "absent.h5");
    TurbidResult *result = run_quick(1);
    double mean, spread;
    assert_refused(turbid_result_total(result, "lost", &mean, &spread, &error), "'lost'");
    assert_refused(turbid_tally_read(result, "absent", 0, 1, &mean, &spread, &error), "'absent'");
    assert_refused(turbid_tally_read(result, "shells", 12, 1, &mean, &spread, &error), "has 12");
    assert_refused(turbid_tally_read(result, "shells", 1, SIZE_MAX, &mean, &spread, &error), "has 12");
    turbid_result_free(result);
}
END_TEST

SUITE(api) {
    tcase_add_test(tests, a_run_equals_the_commands_result_bin_for_bin);
    tcase_add_test(tests, tallies_describe_their_axes);
    tcase_add_test(tests, saving_keeps_an_existing_file_unless_told_otherwise);
    tcase_add_test(tests, an_opened_result_is_saved_with_its_volume);
    tcase_add_test(tests, misuse_is_refused_with_its_cause);
}

/* The command line, and the check and info commands. */
#include "backend/backend.h"
#include "support/suite.h"
#include "support/summary.h"

static void write_scene(void) { folder_write("scene.yaml", QUICK_SCENE); }

START_TEST(every_command_has_help) {
    const char *listed = succeeded(command_run(TURBID " --help")).out;
    static const char *const names[] = {"run", "check", "info", "plot", "export"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char usage[32];
        snprintf(usage, sizeof usage, "Usage: turbid %s ", names[i]);
        ck_assert_ptr_nonnull(strstr(listed, names[i]));
        ck_assert_ptr_nonnull(strstr(succeeded(command_run(TURBID " %s --help", names[i])).out, usage));
    }
}
END_TEST

START_TEST(the_version_names_the_back_ends_built_in) {
    const char *version = succeeded(command_run(TURBID " --version")).out;
    ck_assert_ptr_nonnull(strstr(version, "turbid " TURBID_VERSION "\n"));
    for (const Backend *backend = BACKENDS; backend->name; backend++)
        ck_assert_int_eq(strstr(version, backend->name) != NULL, backend->runs_here != NULL);
}
END_TEST

static const struct {
    const char *line, *words;
} MISUSES[] = {
    {"", "missing command"},
    {"walk", "unknown command 'walk'"},
    {"run", "missing operand"},
    {"run scene.yaml more.yaml", "extra operand 'more.yaml'"},
    {"run absent.yaml", "absent.yaml"},
    {"run scene.yaml -x", "unknown option -x"},
    {"run scene.yaml --seed", "--seed needs a value"},
    {"run scene.yaml --force=yes", "--force takes no value"},
    {"run scene.yaml -n 0", "--photons must be"},
    {"run scene.yaml -n 1.5", "not '1.5'"},
    {"run scene.yaml --seed -1", "--seed must be"},
    {"run scene.yaml --threads 0", "--threads must be"},
    {"run scene.yaml --first-photon 9223372036854775807", "pass the last photon number"},
    {"check scene.yaml --set media.gel.g=2", "media.gel.g"},
    {"info absent.h5", "cannot read absent.h5"},
    {"info scene.yaml", "not an HDF5 file"},
};

START_TEST(misuse_is_explained) {
    assert_stopped(command_run(TURBID " %s", MISUSES[_i].line), 2, MISUSES[_i].words);
}
END_TEST

START_TEST(check_prints_a_scene_that_runs_the_same) {
    const char *changes = "-n 2.5e3 --seed=7 --set media.gel.mua=0.3 --set tallies.map.x.bins=9";
    succeeded(command_run(TURBID " check scene.yaml %s >understood.yaml", changes));
    ck_assert_ptr_nonnull(strstr(folder_read("understood.yaml"), "# memory per rank: "));
    ck_assert_str_eq(command_run("ls -A").out, "scene.yaml\nunderstood.yaml\n");
    const Command run = command_run(TURBID " run --json %s scene.yaml", changes);
    ck_assert(same_digest(run, command_run(TURBID " run understood.yaml --json")));
    ck_assert_double_eq(json_number(run.out, "photons"), 2500);
}
END_TEST

START_TEST(check_only_warns_of_too_little_memory) {
    const Command check = succeeded(command_run(
        TURBID
        " check scene.yaml --set tallies.map.x.bins=40000 --set tallies.map.y.bins=40000 --threads 1000"));
    ck_assert_ptr_nonnull(strstr(check.err, "warning: the tallies need"));
}
END_TEST

START_TEST(info_repeats_the_summary_of_the_run) {
    const char *summary = succeeded(command_run(TURBID " run scene.yaml")).out;
    ck_assert_ptr_nonnull(strstr(summary, "scene.h5: done, 1000 photons, seed 1\n"));
    ck_assert_ptr_nonnull(strstr(summary, "absorption [1/mm^2], 40 in x, 60 in y\n"));
    ck_assert_str_eq(succeeded(command_run(MPIRUN "2 " TURBID " info scene.h5")).out, summary);
    assert_stopped(command_run(TURBID " info scene.h5 >/dev/full"), 1, "standard output");
}
END_TEST

SUITE(command) {
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_test(tests, every_command_has_help);
    tcase_add_test(tests, the_version_names_the_back_ends_built_in);
    tcase_add_loop_test(tests, misuse_is_explained, 0, sizeof MISUSES / sizeof *MISUSES);
    tcase_add_test(tests, check_prints_a_scene_that_runs_the_same);
    tcase_add_test(tests, check_only_warns_of_too_little_memory);
    tcase_add_test(tests, info_repeats_the_summary_of_the_run);
}

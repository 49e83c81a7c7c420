#include "base/memory.h"
#include "result/result.h"
#include "support/bins.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define GIB (UINT64_C(1) << 30)

static MemoryRoom room_with(const char *groups) {
    succeeded(command_run("mkdir -p proc/self sys/fs/cgroup/job/task sys/fs/cgroup/memory/job/task"));
    folder_write("proc/meminfo", "MemTotal:       9000 kB\nMemAvailable:   8000 kB\n");
    folder_write("proc/self/cgroup", groups);
    folder_write("sys/fs/cgroup/job/task/memory.max", "max\n");
    folder_write("sys/fs/cgroup/job/memory.max", "5000\n");
    folder_write("sys/fs/cgroup/job/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n");
    folder_write("sys/fs/cgroup/memory/job/task/memory.limit_in_bytes", "9223372036854771712\n");
    folder_write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "700\n");
    folder_write("sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 200\n");
    return memory_room(folder_path("."));
}

START_TEST(a_limit_binds_from_any_group_above) {
    ck_assert_uint_eq(room_with("0::/\n").machine, 8192000);
    ck_assert_uint_eq(room_with("0::/\n").control_group, UINT64_MAX);
    ck_assert_uint_eq(room_with("0::/job/task\n").control_group, 4000);
    ck_assert_uint_eq(room_with("5:cpu:/other\n4:memory:/job/task\n0::/\n").control_group, 500);
}
END_TEST

START_TEST(ranks_share_the_machine_but_not_an_address_space) {
    TurbidError error;
    const MemoryRoom room = {8 * GIB, UINT64_MAX, 3 * GIB};
    ck_assert(memory_check(room, 2 * GIB, 4, &error));
    ck_assert(!memory_check(room, 2 * GIB, 5, &error));
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    ck_assert_ptr_nonnull(
        strstr(error.message, "2.0 GiB of memory per rank, so 10.0 GiB for 5 ranks, but 8.0 GiB"));
    ck_assert(!memory_check(room, 4 * GIB, 1, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "ulimit -v"));
}
END_TEST

#define RUN TURBID " run scene.yaml --json "
#define BARE "--no-error-bars "

/* Each ends with the first 2000 photons in out.h5. */
static const struct {
    const char *command;
    bool has_errors;
} MIXTURES[] = {
    {RUN "-o out.h5 -n 2000 " BARE, false},
    {MPIRUN "2 " RUN "-o out.h5 -n 2000 " BARE, false},
    {RUN "-o out.h5 " BARE ">log && " RUN "-o out.h5 -n 2000", false},
    {RUN "-o out.h5 >log && " RUN "-o out.h5 -n 2000 " BARE, false},
    {RUN "-o a.h5 --checkpoint c " BARE ">log && " RUN "-o out.h5 --checkpoint c -n 2000", false},
    {RUN "-o a.h5 >log && " RUN "-o b.h5 --first-photon 1000 " BARE ">log && " TURBID
         " merge a.h5 b.h5 -o out.h5 --json",
     false},
    {RUN "-o out.h5 >log && " RUN "-o out.h5 -n 2000", true},
};

START_TEST(a_bin_has_an_error_only_if_all_its_photons_had) {
    folder_write("scene.yaml", QUICK_SCENE);
    const Command mixed = command_run("%s", MIXTURES[_i].command), plain = command_run(RUN "-n 2000");
    ck_assert(same_digest(mixed, plain));
    const double ratio = json_number(json_after(mixed.out, "absorbed"), "stderr") /
                         json_number(json_after(plain.out, "absorbed"), "stderr");
    ck_assert(ratio > 0.5 && ratio < 2);
    Result result;
    TurbidError error;
    ResultFile *file = result_open(folder_path("out.h5"), &result, &error);
    double means[12], errors[12];
    ck_assert(file &&
              result_read_bins(file, &result.scene.tallies[1], (Range){0, 12}, means, errors, &error));
    for (size_t i = 0; i < 12; i++)
        ck_assert(MIXTURES[_i].has_errors ? errors[i] > 0 || means[i] == 0 : isnan(errors[i]));
    result_close(file);
    result_free(&result);
}
END_TEST

/* A sanitizer has memory of its own. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define MEASURES_MEMORY
static const struct {
    const char *options;
    double most_per_bin;
} BUDGETS[] = {{"--threads 1", 48}, {"--threads 2", 56}, {"--threads 1 " BARE, 32}};

START_TEST(check_predicts_the_peak_of_a_run_that_fills_every_bin) {
    folder_write("scene.yaml", "units: mm\nphotons: 1e5\nmedia: {a: {mua: 0.001, mus: 0}}\n"
                               "geometry: {type: voxels, size: [160, 160, 160], spacing: 1, fill: a}\n"
                               "source: {type: rectangle, width: 160, height: 160, position: [80, 80, 0]}\n"
                               "tallies: {F: {quantity: fluence, grid: voxels}}\n");
    const char *options = BUDGETS[_i].options;
    const double predicted =
        strtod(strrchr(succeeded(command_run(TURBID " check scene.yaml %s", options)).out, '(') + 1, NULL);
    succeeded(command_run("env time --format %%M --output peak " RUN "%s", options));
    const double peak = 1024 * strtod(folder_read("peak"), NULL);
    ck_assert_double_eq_tol(predicted / peak, 1, 0.1);
    ck_assert_double_le(peak / pow(160, 3), BUDGETS[_i].most_per_bin);
}
END_TEST

/* The limit rises in steps of 8 MiB until the run is no longer refused. It saves on the way. */
START_TEST(a_run_that_passes_under_a_limit_on_address_space_ends) {
    static const char *const OPTIONS[] = {"--threads 1", "--threads 6", "--threads 2 --scoring events"};
    folder_write("scene.yaml", "units: mm\nphotons: 200\nmedia: {a: {mua: 0.1, mus: 1}}\n"
                               "geometry: {type: voxels, size: [160, 160, 160], spacing: 1, fill: a}\n"
                               "source: {type: pencil, position: [80, 80, 0]}\n"
                               "tallies: {F: {quantity: fluence, grid: voxels}}\n");
    const Command run = succeeded(command_run(
        "for limit in $(seq 200000 8192 2000000); do (ulimit -v $limit; " RUN "--checkpoint-every 0.001 %s); "
        "status=$?; [ $status = 2 ] || exit $status; done; exit 1",
        OPTIONS[_i]));
    ck_assert_ptr_nonnull(strstr(run.err, "ulimit -v"));
    ck_assert_ptr_null(strstr(run.err, "warning"));
}
END_TEST
#else
START_TEST(memory_is_measured) { skip_test("a sanitizer changes the memory that a run takes"); }
END_TEST
#endif

SUITE(memory) {
#ifdef MEASURES_MEMORY
    tcase_add_loop_test(tests, a_run_that_passes_under_a_limit_on_address_space_ends, 0, 3);
    tcase_add_loop_test(tests, check_predicts_the_peak_of_a_run_that_fills_every_bin, 0,
                        sizeof BUDGETS / sizeof *BUDGETS);
#else
    tcase_add_test(tests, memory_is_measured);
#endif
    tcase_add_loop_test(tests, a_bin_has_an_error_only_if_all_its_photons_had, 0,
                        sizeof MIXTURES / sizeof *MIXTURES);
    tcase_add_test(tests, a_limit_binds_from_any_group_above);
    tcase_add_test(tests, ranks_share_the_machine_but_not_an_address_space);
}

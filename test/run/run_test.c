/* The run command from end to end, alone and under mpirun. */
#include "backend/backend.h"
#include "support/suite.h"
#include "support/summary.h"

#include <sys/resource.h>

#define RUN TURBID " run scene.yaml --json --quiet "
#define ODD_RUN RUN "--force -n 100003 "

static void write_scene(void) { folder_write("scene.yaml", QUICK_SCENE); }

static const int32_t RANKS[] = {1, 2, 3, 7};

START_TEST(any_count_of_ranks_gives_one_digest) {
    const Command alone = command_run(ODD_RUN "--threads 1");
    const Command shared = command_run(MPIRUN "%d " ODD_RUN "--threads %d", RANKS[_i], 1 + _i % 2);
    ck_assert(same_digest(alone, shared));
    ck_assert_double_eq(json_number(shared.out, "ranks"), RANKS[_i]);
    ck_assert_double_eq(json_number(shared.out, "photons"), 100003);
    ck_assert_str_eq(strchr(shared.out, '\n'), "\n");
    ck_assert_str_eq(succeeded(command_run(TURBID " info scene.h5 --json")).out, shared.out);
}
END_TEST

START_TEST(any_count_of_threads_gives_one_digest) {
    const Command one = command_run(ODD_RUN "--threads 1");
    for (int32_t threads = 2; threads <= 11; threads += 3) {
        const Command many = command_run(ODD_RUN "--threads %d", threads);
        ck_assert(same_digest(one, many));
        ck_assert_double_eq(json_number(many.out, "threads"), threads);
    }
    const Command inherited = command_run("OMP_NUM_THREADS=3 " ODD_RUN);
    ck_assert(same_digest(one, inherited));
    ck_assert_double_eq(json_number(inherited.out, "threads"), 3);
    ck_assert(!same_digest(one, command_run(ODD_RUN "--seed 2")));
}
END_TEST

START_TEST(every_back_end_gives_one_digest_or_is_refused) {
    const Command automatic = command_run(ODD_RUN);
    for (const Backend *backend = BACKENDS; backend->name; backend++) {
        const Command named = command_run(ODD_RUN "--backend %s", backend->name);
        if (backend->runs_here && backend->runs_here(&(TurbidError){0})) {
            ck_assert(same_digest(automatic, named));
            ck_assert_ptr_nonnull(strstr(named.out, backend->name));
        } else {
            assert_stopped(named, 2, backend->name);
        }
    }
}
END_TEST

START_TEST(ranks_may_mix_back_ends_and_threads) {
    ck_assert(
        same_digest(command_run(ODD_RUN),
                    command_run(MPIRUN "1 " ODD_RUN "--backend scalar : -np 1 " ODD_RUN "--threads 3")));
}
END_TEST

static double absorbed_by(uint64_t first, uint64_t photons) {
    const Command run = succeeded(command_run(RUN "--force --first-photon %lu -n %lu", first, photons));
    return json_balance(run.out, "absorbed") * (double)photons;
}

START_TEST(photon_numbers_pass_32_bits) {
    const uint64_t edge = UINT64_C(1) << 32;
    const double above = absorbed_by(edge, 50);
    ck_assert_double_eq_tol(absorbed_by(edge - 50, 100), absorbed_by(edge - 50, 50) + above, 1e-12);
    ck_assert_double_ne(above, absorbed_by(0, 50));
    ck_assert(same_digest(command_run(ODD_RUN "--first-photon %lu --backend scalar", edge - 50),
                          command_run(MPIRUN "2 " ODD_RUN "--first-photon %lu", edge - 50)));
}
END_TEST

START_TEST(one_photon_has_no_error_bar) {
    const Command run = succeeded(command_run(MPIRUN "3 " RUN "-n 1 --seed 18446744073709551615"));
    ck_assert_ptr_nonnull(strstr(run.out, "\"seed\": 18446744073709551615,"));
    ck_assert_ptr_nonnull(strstr(run.out, "\"stderr\": null"));
    ck_assert_str_eq(succeeded(command_run(TURBID " info scene.h5 --json")).out, run.out);
}
END_TEST

static const struct {
    const char *options, *words;
} REFUSALS[] = {
    {"--set media.gel.mua=-1", "mua"},
    {"--frobnicate", "--frobnicate"},
    {"-o missing/out.h5", "cannot write missing/out.h5"},
    {"-o scene.yaml --force", "is the input"},
    {"--set tallies.map.x.bins=40000 --set tallies.map.y.bins=40000 --threads 1000",
     "TiB of memory per rank"},
    {": -np 1 " RUN "--backend abacus", "abacus"},
};

/* The run would take days, and a rank left waiting would meet mpirun's timeout. */
START_TEST(a_refusal_comes_first_and_ends_every_rank) {
    assert_stopped(command_run(MPIRUN "2 " RUN "-n 1e13 %s", REFUSALS[_i].options), 2, REFUSALS[_i].words);
    ck_assert_str_eq(command_run("ls -A").out, "scene.yaml\n");
    ck_assert_str_eq(folder_read("scene.yaml"), QUICK_SCENE);
}
END_TEST

START_TEST(bad_input_is_named_by_file_and_line) {
    folder_write("scene.yaml", QUICK_SCENE "sed: 4\n");
    assert_stopped(command_run(MPIRUN "3 " RUN), 2, "scene.yaml:10: ");
}
END_TEST

/* The most of any command so far. */
static int64_t peak_kib_after(const char *photons) {
    succeeded(
        command_run(RUN "--force --threads 2 --checkpoint-every 1e9 --set media.gel.mus=0 -n %s", photons));
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    return usage.ru_maxrss;
}

START_TEST(memory_does_not_grow_with_the_photons) {
    /* AddressSanitizer would hold on to what each batch frees. */
    ck_assert_int_eq(setenv("ASAN_OPTIONS", "quarantine_size_mb=0", 1), 0);
    const int64_t few = peak_kib_after("1e5");
    /* A byte for each photon would be ten times the margin. */
    ck_assert_int_lt(peak_kib_after("2e7"), few + 2000);
}
END_TEST

START_TEST(lost_light_is_warned_about) {
    ck_assert_str_eq(succeeded(command_run(RUN)).err, "");
    const Command missed = succeeded(command_run(RUN "--force --set source.position.1=9"));
    ck_assert_double_eq(json_balance(missed.out, "missed"), 1);
    ck_assert_ptr_nonnull(strstr(missed.err, "warning: 100% of the light missed"));
    const Command expired = succeeded(command_run(RUN "--force --set step_limit=2"));
    ck_assert_double_gt(json_balance(expired.out, "expired"), 0.1);
    ck_assert_ptr_nonnull(strstr(expired.err, "expired at the step_limit"));
    ck_assert_str_eq(command_run(TURBID " info scene.h5").err, expired.err);
}
END_TEST

/* Starts an endless run, and ends it once it has reported. */
static const char *first_progress(const char *prefix, const char *suffix) {
    return command_run("touch log; TERM=xterm %s" TURBID " run scene.yaml -n 1e13 --threads 1%s >log 2>&1 & "
                       "until grep -q left log || ! kill -0 $!; do sleep 0.1; done; cat log; kill $!; wait",
                       prefix, suffix)
        .out;
}

START_TEST(a_log_gets_plain_lines) {
    const char *log = first_progress("", "");
    ck_assert_msg(strstr(log, "turbid:   0.0%, ") && strstr(log, " photons/s, ") && strstr(log, " left\n"),
                  "%s", log);
    ck_assert_ptr_null(strpbrk(log, "\r\033"));
}
END_TEST

START_TEST(a_terminal_gets_a_bar) {
    const char *screen =
        first_progress(_i ? "script -qc 'exec env " MPIRUN "2 " : "script -qc '", "' /dev/null");
    ck_assert_msg(strstr(screen, "\r[....") && strstr(screen, " left\033[K"), "%s", screen);
}
END_TEST

/* A ray crosses a clear volume along the communicator's x. */
START_TEST(records_are_in_the_scenes_own_coordinates) {
    static const char *const VOLUMES[] = {"flipped", "swapped", "oblique"};
    folder_write("ray.yaml", "units: mm\nphotons: 1\nrecords: 1\nmedia: {air: {mua: 0, mus: 0}}\n"
                             "geometry: {type: voxels, frame: world, labels: {1: air}}\n"
                             "source: {type: pencil, position: [5, -1, 2], direction: [1, 0, 0]}\n"
                             "detectors: {d: {shape: ball, position: [12, -1, 2], radius: 8}}\n");
    succeeded(command_run(
        "/usr/bin/python3 " SOURCE_FILE(
            "test/support/world_volumes.py") " && " TURBID " run ray.yaml --set geometry.file=world_%s.nii "
                                             "&& /usr/bin/python3 -c \"import h5py, numpy\n"
                                             "records = h5py.File('ray.h5')['detectors/d/records']\n"
                                             "assert numpy.allclose(records['direction'][0], [1, 0, 0], 0, "
                                             "1e-5)\n"
                                             "x, y, z = records['position'][0]\n"
                                             "assert x > 5 and numpy.allclose([y, z], [-1, 2], 0, 1e-4)\"",
        VOLUMES[_i]));
}
END_TEST

SUITE(run) {
    tcase_add_loop_test(tests, records_are_in_the_scenes_own_coordinates, 0, 3);
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_loop_test(tests, any_count_of_ranks_gives_one_digest, 0, sizeof RANKS / sizeof *RANKS);
    tcase_add_test(tests, any_count_of_threads_gives_one_digest);
    tcase_add_test(tests, every_back_end_gives_one_digest_or_is_refused);
    tcase_add_test(tests, ranks_may_mix_back_ends_and_threads);
    tcase_add_test(tests, photon_numbers_pass_32_bits);
    tcase_add_test(tests, one_photon_has_no_error_bar);
    tcase_add_loop_test(tests, a_refusal_comes_first_and_ends_every_rank, 0,
                        sizeof REFUSALS / sizeof *REFUSALS);
    tcase_add_test(tests, bad_input_is_named_by_file_and_line);
    tcase_add_test(tests, memory_does_not_grow_with_the_photons);
    tcase_add_test(tests, lost_light_is_warned_about);
    tcase_add_test(tests, a_log_gets_plain_lines);
    tcase_add_loop_test(tests, a_terminal_gets_a_bar, 0, 2);
}

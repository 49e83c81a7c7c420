/* What can be checked of the CUDA back end without a GPU. test/backend/cuda/emulation.c stands in for one. */
#include "support/suite.h"
#include "support/summary.h"

#ifdef TURBID_CUDA
#define NEEDS_CUDA_BUILD() ((void)0)
#else
#define NEEDS_CUDA_BUILD() skip_test("nvcc was not found, so the CUDA back end is not built")
#endif

#define EMULATED "\"$TURBID_BUILD/test/backend/cuda/turbid\""
#define MILK SOURCE_FILE("examples/milk.yaml")
#define DIGEST " --force --quiet --json | grep -o '\"digest\": \"[0-9a-f]*'"

/* Packets are parked between launches many times. */
START_TEST(the_code_of_a_gpu_thread_gives_the_digest_of_every_scene) {
    NEEDS_CUDA_BUILD();
#define LOOP                                                                                                 \
    "for scene in " SOURCE_FILE("test/scenes") "/*.yaml; do %s run \"$scene\" %s -o a.h5" DIGEST             \
                                               " || exit; done"
    const char *expected = succeeded(command_run(LOOP, TURBID, "-n 2000")).out;
    ck_assert_str_eq(succeeded(command_run(LOOP, "GPU_ROUNDS=256 " EMULATED, "-n 2000 --backend cuda")).out,
                     expected);
}
END_TEST

/* A total passes 2^64 counts after 65,536 photons, and roulette makes one negative. */
START_TEST(counters_carry_past_64_bits) {
    NEEDS_CUDA_BUILD();
    const char *run =
        "%s run " MILK " -n 1.5e6 --set geometry.radius=1 --set source.position.0=-1 --set media.milk.mus=1 "
        "--set media.milk.mua=3 %s" DIGEST;
    ck_assert_str_eq(succeeded(command_run(run, EMULATED, "--backend cuda")).out,
                     succeeded(command_run(run, TURBID, "")).out);
}
END_TEST

/* What the stand-in has logged of one kind. */
typedef struct {
    uint64_t count, least, most, total;
} Logged;

static Logged logged(const char *kind) {
    Logged all = {.least = UINT64_MAX};
    char *line = (char *)succeeded(command_run("sed -n 's/^%s //p' log", kind)).out;
    for (; *line; line++, all.count++) {
        const uint64_t amount = strtoull(line, &line, 10);
        if (amount < all.least) all.least = amount;
        if (amount > all.most) all.most = amount;
        all.total += amount;
    }
    return all;
}

/* A photon takes a step or two. */
#define DARK_SCENE                                                                                           \
    "units: mm\nphotons: 160000\nmedia: {ink: {mua: 1, mus: 0.1, g: 0, n: 1}}\n"                             \
    "geometry: {type: cylinder, radius: 0.5, medium: ink}\n"                                                 \
    "source: {type: pencil, position: [-1, 0, 0], direction: [1, 0, 0]}\n"
#define ON_LOGGED_GPU "GPU_LOG=log GPU_ROUNDS=100000000 " EMULATED " run scene.yaml --backend cuda --json "

START_TEST(launches_are_large_and_the_sums_are_copied_once) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml",
                 DARK_SCENE "tallies: {line: {quantity: fluence, x: {from: -0.5, to: 0.5, bins: 10000}}}\n");
    succeeded(command_run(ON_LOGGED_GPU));
    const Logged launches = logged("launch");
    ck_assert(launches.count == 16 && launches.least == 10000 && launches.most == 10000);
    /* A count and a scatter for each bin, and the carries of the totals. */
    const uint64_t bytes = logged("copy").total;
    ck_assert(bytes > UINT64_C(16) * 10000 && bytes < UINT64_C(17) * 10000);
}
END_TEST

START_TEST(bins_in_the_dark_are_not_copied) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml",
                 DARK_SCENE "tallies: {line: {quantity: fluence, x: {from: -1, to: 999, bins: 1048576}}}\n");
    ck_assert(same_digest(command_run(ON_LOGGED_GPU "-n 100 -o gpu.h5"),
                          command_run(TURBID " run scene.yaml -n 100 --json")));
    ck_assert_uint_lt(logged("copy").total, 100000);
}
END_TEST

/* After the first, which is divided for the sake of the errors. */
START_TEST(each_stage_of_a_run_to_a_precision_is_one_launch) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml", DARK_SCENE);
    const Command gpu = command_run(ON_LOGGED_GPU "--precision 1.2e-5 -n 327680 -o gpu.h5");
    ck_assert(same_digest(gpu, command_run(TURBID " run scene.yaml --precision 1.2e-5 -n 327680 --json")));
    const Logged launches = logged("launch");
    ck_assert_uint_eq(launches.count, 16 + 5 * 4 + 1); /* from 2^13 to 2^18 + 2^16 */
    ck_assert_uint_eq(launches.most, 1 << 16);
}
END_TEST

/* In a medium that does not absorb, one photon goes on to the limit of steps. */
START_TEST(a_long_history_is_spread_over_short_launches) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml",
                 "units: mm\nphotons: 1\nstep_limit: 100000\nmedia: {fog: {mua: 0, mus: 1, g: 0, n: 1}}\n"
                 "geometry: {type: infinite, medium: fog}\nsource: {type: pencil, position: [0, 0, 0]}\n");
    ck_assert(same_digest(
        command_run("GPU_LOG=log GPU_ROUNDS=32 " EMULATED " run scene.yaml --backend cuda --json -o gpu.h5"),
        command_run(TURBID " run scene.yaml --json")));
    ck_assert_uint_gt(logged("launch").count, 50);
}
END_TEST

/* The GPU's 16 batches are run again as 16 runs on the processor. `depth` is summed from `map`. */
START_TEST(errors_are_those_of_the_batches_that_the_gpu_folded) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml", DARK_SCENE
                 "tallies:\n"
                 "  map: {quantity: fluence, x: {from: -0.4, to: 0.4, bins: 4}, y: {from: -0.1, to: 0.3, "
                 "bins: 2}, overflow: true}\n"
                 "  depth: {quantity: fluence, x: {from: -0.4, to: 0.4, bins: 4}, overflow: true}\n");
    succeeded(command_run(
        EMULATED " run scene.yaml --backend cuda -n 16000 -o gpu.h5 && for i in $(seq 0 15); do " TURBID
                 " run scene.yaml -n 1000 --first-photon $((i * 1000)) -o $i.h5 || exit; done"));
    succeeded(command_run("/usr/bin/python3 -c \"import h5py, numpy\n"
                          "for name in 'tallies/map/', 'tallies/depth/':\n"
                          "    means = [h5py.File(f'{i}.h5')[name + 'mean'][()] for i in range(16)]\n"
                          "    errors = h5py.File('gpu.h5')[name + 'stderr'][()]\n"
                          "    assert errors.min() > 0 and numpy.allclose(errors, numpy.std(means, axis=0, "
                          "ddof=1) / 4, 1e-4, 0)\""));
}
END_TEST

START_TEST(what_a_gpu_did_before_a_stop_is_kept) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml", DARK_SCENE);
    const char *run = "GPU_ROUNDS=4096 %s run scene.yaml -n 1e7 --json %s";
    ck_assert_int_eq(command_run(run, EMULATED, "--backend cuda --max-time 0.2").status, 75);
    const Command resumed = succeeded(command_run(run, TURBID, ""));
    ck_assert_double_gt(json_number(resumed.out, "photons_resumed"), 0);
    ck_assert(same_digest(resumed, command_run(run, TURBID, "-o whole.h5")));
}
END_TEST

/* Every photon is detected, so that the GPU's room for records fills several times. */
START_TEST(a_gpu_keeps_the_same_records) {
    NEEDS_CUDA_BUILD();
    folder_write("scene.yaml",
                 "units: mm\nphotons: 20000\nrecords: 15000\nmedia: {gel: {mua: 0.1, mus: 1, g: 0.5, n: 1}}\n"
                 "geometry: {type: voxels, size: [4, 4, 4], spacing: 1, fill: gel}\n"
                 "source: {type: pencil, position: [2, 2, 0]}\n"
                 "detectors: {all: {shape: ball, position: [2, 2, 2], radius: 9}}\n"
                 "tallies: {banana: {quantity: sensitivity, grid: voxels}}\n");
    ck_assert(same_digest(command_run(TURBID " run scene.yaml -o cpu.h5 --json"),
                          command_run(EMULATED " run scene.yaml -o gpu.h5 --backend cuda --json")));
    succeeded(command_run(
        "/usr/bin/python3 -c \"import h5py; cpu, gpu = (h5py.File(name)['detectors/all/records'] for name in "
        "('cpu.h5', 'gpu.h5'));"
        "assert len(cpu['weight']) == 15000 and all((cpu[key][()] == gpu[key][()]).all() for key in cpu)\""));
}
END_TEST

START_TEST(ranks_share_out_the_gpus_and_work_with_processors) {
    NEEDS_CUDA_BUILD();
    const char *expected = succeeded(command_run(TURBID " run " MILK " -n 30000" DIGEST)).out;
    const Command mixed = succeeded(command_run("GPU_COUNT=2 " MPIRUN "2 " EMULATED " run " MILK
                                                " -n 30000 --backend cuda --force --quiet --json"
                                                " : -np 1 " TURBID " run " MILK " -n 30000" DIGEST));
    ck_assert_str_eq(mixed.out, expected);
    ck_assert(strstr(mixed.err, "emulating GPU 0") && strstr(mixed.err, "emulating GPU 1"));
}
END_TEST

START_TEST(gpus_send_their_counts_as_events) {
    NEEDS_CUDA_BUILD();
    ck_assert_str_eq(succeeded(command_run(MPIRUN "2 " EMULATED " run " MILK
                                                  " -n 300 --backend cuda --scoring events" DIGEST))
                         .out,
                     succeeded(command_run(TURBID " run " MILK " -n 300" DIGEST)).out);
}
END_TEST

/* The stages of a run to a precision are short tasks, between which it saves. */
START_TEST(what_a_gpu_saved_before_it_failed_is_resumed_on_a_processor) {
    NEEDS_CUDA_BUILD();
    const Command failed =
        command_run("GPU_FAULT=19 GPU_ROUNDS=100000000 " EMULATED " run " MILK
                    " -n 30000 --precision 1e-6 --backend cuda --checkpoint saved --checkpoint-every 0.001");
    ck_assert_int_eq(failed.status, 1);
    ck_assert_ptr_nonnull(strstr(failed.err, "the GPU failed: emulated fault, in the transport kernel"));
    const char *resumed =
        succeeded(command_run(TURBID " run " MILK " -n 30000 --precision 1e-6 --checkpoint saved --json"))
            .out;
    ck_assert_ptr_null(strstr(resumed, "\"photons_resumed\": 0,"));
    char *digest =
        strdup(succeeded(command_run(TURBID " run " MILK " -n 30000" DIGEST " | tr -d '\\n'")).out);
    ck_assert_ptr_nonnull(strstr(resumed, digest));
    free(digest);
}
END_TEST

START_TEST(too_little_memory_on_the_gpu_is_refused_with_the_need) {
    NEEDS_CUDA_BUILD();
    const Command refused = command_run("GPU_MIB=8 " EMULATED " run " MILK " --backend cuda");
    ck_assert_int_eq(refused.status, 2);
    ck_assert_ptr_nonnull(strstr(refused.err, "needs 20 MiB on GPU 0, which has 8 MiB free"));
}
END_TEST

START_TEST(without_a_gpu_cuda_is_refused_and_auto_runs) {
    NEEDS_CUDA_BUILD();
    const Command refused = command_run("CUDA_VISIBLE_DEVICES= " TURBID " run " MILK " -n 10 --backend cuda");
    ck_assert_int_eq(refused.status, 2);
    ck_assert_ptr_nonnull(strstr(refused.err, "the cuda back end finds no GPU"));
    ck_assert_ptr_null(strstr(succeeded(command_run(EMULATED " run " MILK " -n 10 --json")).out, "cuda"));
}
END_TEST

/* The assembler may fuse any multiplication and addition that do not name their rounding. */
START_TEST(the_ptx_rounds_every_operation_correctly) {
    NEEDS_CUDA_BUILD();
    succeeded(command_run("grep -q 'fma.rn.f32' \"$TURBID_PTX\"/*.ptx"));
    const Command found = command_run(
        "grep -E '\\.(approx|ftz|full)\\.|\\<(add|sub|mul|div|sqrt|rcp)\\.f32|\\<mad\\.(r..)?f32' "
        "\"$TURBID_PTX\"/*.ptx | head");
    ck_assert_str_eq(found.out, "");
}
END_TEST

LONG_SUITE(cuda) {
    tcase_add_test(tests, the_code_of_a_gpu_thread_gives_the_digest_of_every_scene);
    tcase_add_test(tests, counters_carry_past_64_bits);
    tcase_add_test(tests, launches_are_large_and_the_sums_are_copied_once);
    tcase_add_test(tests, bins_in_the_dark_are_not_copied);
    tcase_add_test(tests, each_stage_of_a_run_to_a_precision_is_one_launch);
    tcase_add_test(tests, a_long_history_is_spread_over_short_launches);
    tcase_add_test(tests, errors_are_those_of_the_batches_that_the_gpu_folded);
    tcase_add_test(tests, what_a_gpu_did_before_a_stop_is_kept);
    tcase_add_test(tests, a_gpu_keeps_the_same_records);
    tcase_add_test(tests, ranks_share_out_the_gpus_and_work_with_processors);
    tcase_add_test(tests, gpus_send_their_counts_as_events);
    tcase_add_test(tests, what_a_gpu_saved_before_it_failed_is_resumed_on_a_processor);
    tcase_add_test(tests, too_little_memory_on_the_gpu_is_refused_with_the_need);
    tcase_add_test(tests, without_a_gpu_cuda_is_refused_and_auto_runs);
    tcase_add_test(tests, the_ptx_rounds_every_operation_correctly);
}

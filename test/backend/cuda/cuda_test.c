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

START_TEST(the_code_of_a_gpu_thread_gives_the_digest_of_every_scene) {
    NEEDS_CUDA_BUILD();
#define LOOP                                                                                                 \
    "for scene in " SOURCE_FILE("test/scenes") "/*.yaml; do %s run \"$scene\" %s -o a.h5" DIGEST             \
                                               " || exit; done"
    const char *expected = succeeded(command_run(LOOP, TURBID, "-n 2000")).out;
    ck_assert_str_eq(succeeded(command_run(LOOP, EMULATED, "-n 2000 --backend cuda")).out, expected);
}
END_TEST

/* A total passes 2^64 counts after 65,536 photons, and roulette makes one negative. */
START_TEST(counters_carry_past_64_bits) {
    NEEDS_CUDA_BUILD();
    const char *run =
        "%s run " MILK " -n 3e6 --set geometry.radius=1 --set source.position.0=-1 --set media.milk.mus=1 "
        "--set media.milk.mua=3 %s" DIGEST;
    ck_assert_str_eq(succeeded(command_run(run, EMULATED, "--backend cuda")).out,
                     succeeded(command_run(run, TURBID, "")).out);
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

START_TEST(what_a_gpu_saved_before_it_failed_is_resumed_on_a_processor) {
    NEEDS_CUDA_BUILD();
    const Command failed =
        command_run("GPU_FAULT=4 " EMULATED " run " MILK
                    " -n 30000 --backend cuda --checkpoint saved --checkpoint-every 0.001");
    ck_assert_int_eq(failed.status, 1);
    ck_assert_ptr_nonnull(strstr(failed.err, "the GPU failed: emulated fault, in the transport kernel"));
    const char *resumed =
        succeeded(command_run(TURBID " run " MILK " -n 30000 --checkpoint saved --json")).out;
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
    ck_assert_ptr_nonnull(strstr(refused.err, "needs 17 MiB on GPU 0, which has 8 MiB free"));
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

SUITE(cuda) {
    tcase_add_test(tests, the_code_of_a_gpu_thread_gives_the_digest_of_every_scene);
    tcase_add_test(tests, counters_carry_past_64_bits);
    tcase_add_test(tests, a_gpu_keeps_the_same_records);
    tcase_add_test(tests, ranks_share_out_the_gpus_and_work_with_processors);
    tcase_add_test(tests, gpus_send_their_counts_as_events);
    tcase_add_test(tests, what_a_gpu_saved_before_it_failed_is_resumed_on_a_processor);
    tcase_add_test(tests, too_little_memory_on_the_gpu_is_refused_with_the_need);
    tcase_add_test(tests, without_a_gpu_cuda_is_refused_and_auto_runs);
    tcase_add_test(tests, the_ptx_rounds_every_operation_correctly);
}

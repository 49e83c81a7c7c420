/* Whatever a folder holds, the run ends in the digest of a clean one, or is refused and loses nothing. */
#include "base/clock.h"
#include "h5/library.h"
#include "load/input.h"
#include "run/detached.h"
#include "run/run.h"
#include "run/saved_records.h"
#include "support/random.h"
#include "support/shards.h"
#include "support/suite.h"
#include "support/summary.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define KEPT RUN "--checkpoint ck "
/* Starts a run that would take days as $!, and waits until its first rank has saved. */
#define ENDLESS                                                                                              \
    KEPT "-n 1e13 --checkpoint-every 0.01 --quiet >live.json & "                                             \
         "timeout 60 sh -c 'until ls ck/*-0-0.h5 >/dev/null 2>&1; do sleep 0.01; done'; "

static double count_files(const char *folder) {
    return strtod(command_run("ls -A %s | wc -l", folder).out, NULL);
}

START_TEST(a_stopped_run_resumes_on_other_ranks_and_back_ends) {
    const Command stopped = command_run(MPIRUN "2 " RUN "-n 1e6 --backend scalar --max-time 0.02");
    assert_unfinished(stopped);
    const Command told = command_run("test ! -e scene.h5 && " INFO "scene.h5.checkpoint");
    assert_unfinished(told);
    ck_assert(!strncmp(json_after(told.out, "digest"), json_after(stopped.out, "digest"), DIGEST_SIZE));
    const Command resumed = command_run(MPIRUN "3 " RUN "-n 1e6");
    ck_assert_str_eq(command_run("ls -A").out, "scene.h5\nscene.yaml\n");
    assert_is_clean_run(resumed);
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), json_number(stopped.out, "photons"));
}
END_TEST

START_TEST(a_signal_saves_and_stops) {
    const char *const signals[] = {"USR1", "USR2", "TERM", "INT", "HUP", "XCPU"};
    const Command stopped = command_run("env --default-signal=HUP " ENDLESS
                                        "kill -%s $!; wait $!; status=$?; cat live.json; exit $status",
                                        signals[_i]);
    assert_unfinished(stopped);
    ck_assert_double_gt(json_number(stopped.out, "photons"), 0);
    ck_assert_double_eq(json_number(command_run(INFO "ck").out, "photons"),
                        json_number(stopped.out, "photons"));
    ck_assert_double_eq(count_files("ck"), 2);
}
END_TEST

START_TEST(a_live_folder_is_read_but_refused_until_its_run_is_killed) {
    const Command second = command_run(ENDLESS INFO "ck >info.json 2>/dev/null; echo $? >info.status; " KEPT
                                                    "--force; status=$?; kill -KILL $!; wait; exit $status");
    assert_stopped(second, 2, "in use");
    ck_assert_str_eq(folder_read("info.status"), "75\n");
    const Command resumed = command_run(KEPT "-n 1e13 --max-time 0.01");
    assert_unfinished(resumed);
    ck_assert_double_gt(json_number(folder_read("info.json"), "photons"), 0);
    ck_assert_double_ge(json_number(resumed.out, "photons_resumed"),
                        json_number(folder_read("info.json"), "photons"));
}
END_TEST

START_TEST(any_shards_give_the_clean_digest) {
    TestRandom random = {.seed = (uint64_t)_i};
    uint64_t largest = 0;
    for (uint32_t rank = 0; rank < 5; rank++) {
        const uint64_t first = random_below(&random, 700), size = 1 + random_below(&random, 300);
        save_shard((Range){first, first + size}, rank, 5, 0);
        largest = size > largest ? size : largest;
    }
    const Command resumed = command_run(KEPT "--quiet");
    assert_is_clean_run(resumed);
    ck_assert_str_eq(resumed.err, "");
    ck_assert_double_ge(json_number(resumed.out, "photons_resumed"), (double)largest);
    ck_assert(same_digest(resumed, command_run(INFO "ck")));
    ck_assert_double_eq(count_files("ck"), 2);
}
END_TEST

static const char *const DAMAGE[] = {
    "rm " SHARD(1),
    ": >" SHARD(1),
    "truncate -s -1 " SHARD(1),
    "printf rubbish! | dd bs=1 seek=40000 conv=notrunc status=none of=" SHARD(1),
    "printf rubbish! | dd bs=1 seek=100 conv=notrunc status=none of=" SHARD(1),
};

START_TEST(a_bad_shard_costs_only_its_photons) {
    save_two_shards();
    const Command resumed = command_run("%s; " KEPT, DAMAGE[_i]);
    assert_is_clean_run(resumed);
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), 301);
    ck_assert_ptr_nonnull(strstr(resumed.err, "warning: " SHARD(1)));
}
END_TEST

START_TEST(the_loss_of_the_only_shard_is_noticed) {
    const Command again = command_run(KEPT ">/dev/null && rm scene.h5 ck/*.h5 && " KEPT);
    assert_is_clean_run(again);
    ck_assert_ptr_nonnull(strstr(again.err, "-all.h5 is missing"));
}
END_TEST

static const struct {
    const char *options, *words;
    double usable; /* photons */
} CONFLICTS[] = {{"--seed 2", "seed 1", 0},
                 {"-n 699", "beyond the 699", 301},
                 {"--first-photon 1", "from photon number 0", 0},
                 {"--set media.gel.g=0.70000001", "another scene", 0}};

START_TEST(another_run_is_refused_and_force_deletes_only_shards) {
    save_two_shards();
    succeeded(
        command_run("touch ck/7-0-0.h5 ck/notes ck/.turbid-1-0.tmp " SHARD(2) ".tmp && cksum ck/* >before"));
    assert_stopped(command_run(KEPT "%s", CONFLICTS[_i].options), 2, CONFLICTS[_i].words);
    succeeded(command_run("cksum ck/* | cmp - before"));
    const Command forced = succeeded(command_run(KEPT "%s --force", CONFLICTS[_i].options));
    ck_assert_double_eq(json_number(forced.out, "photons_resumed"), CONFLICTS[_i].usable);
    succeeded(command_run("rm ck/7-0-0.h5 ck/notes ck/.turbid-1-0.tmp"));
    ck_assert_double_eq(count_files("ck"), 2);
}
END_TEST

START_TEST(a_full_disk_loses_nothing_saved) {
    save_two_shards();
    const Command full =
        command_run("ulimit -f 32; " KEPT "-n 1e13 --max-time 0.05 --checkpoint-every 0.001");
    ck_assert_int_eq(full.status, 1);
    ck_assert(strstr(full.err, "File too large") && strstr(full.err, "could not save"));
    ck_assert_double_eq(count_files("ck"), 3);
    const Command resumed = command_run(KEPT);
    assert_is_clean_run(resumed);
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), 501);
}
END_TEST

START_TEST(an_output_is_extended_together_with_a_checkpoint) {
    save_shard((Range){500, 700}, 0, 1, 0);
    const Command longer = command_run(RUN "-n 333 >/dev/null && " KEPT "-n 2001");
    assert_is_clean_run(longer);
    ck_assert_double_eq(json_number(longer.out, "photons_resumed"), 533);
    const Command longest = command_run(RUN "-n 5000");
    assert_is_clean_run(longest);
    ck_assert_double_eq(json_number(longest.out, "photons_resumed"), 2001);
    ck_assert(same_digest(longest, command_run(INFO "scene.h5")));
}
END_TEST

START_TEST(an_output_and_its_folder_restore_each_other) {
    save_two_shards();
    const Command kept = command_run(RUN ">/dev/null && " KEPT);
    ck_assert(same_digest(kept, command_run(INFO "ck")));
    const Command restored = command_run("rm scene.h5 && " KEPT);
    ck_assert(same_digest(kept, restored));
    ck_assert_double_eq(json_number(restored.out, "photons_resumed"), 1000);
}
END_TEST

START_TEST(another_physics_version_is_refused_and_left_as_it_was) {
    save_shard((Range){0, 100}, 0, 1, 99);
    const char *before = command_run("ls -lA --full-time . ck").out;
    assert_stopped(command_run(KEPT), 2, "physics version 99");
    ck_assert_str_eq(command_run("ls -lA --full-time . ck").out, before);
    assert_is_clean_run(command_run(KEPT "--force"));
}
END_TEST

START_TEST(a_save_is_soon_due_by_default) {
    Scene scene;
    Accumulator accumulator;
    TurbidError error;
    Communicator *comm = comm_open_alone(&error);
    ck_assert(scene_read_text("scene", QUICK_SCENE, (Settings){0}, &scene, &error) &&
              accumulator_create(&accumulator, layout_of(&scene).counters, &error));
    Checkpoint checkpoint =
        checkpoint_of((CheckpointOptions){.folder = folder_path("ck"), .is_temporary = true});
    const RunMetadata metadata = metadata_of_problem(transport_problem(&scene), 0);
    ck_assert(checkpoint_resume(&checkpoint, comm, &metadata, &accumulator, &error));
    const Checkpointer checkpointer = checkpointer_of(&checkpoint);
    ck_assert_double_le(checkpointer.due(checkpointer.context), clock_seconds() + 10);
    checkpoint_close(&checkpoint);
    ck_assert_str_eq(command_run("ls -A").out, "scene.yaml\n");
    accumulator_free(&accumulator);
    scene_free(&scene);
    comm_close(comm);
}
END_TEST

/* As the thread of another scene does while it writes its result. */
static void stay_in_hdf5(pthread_barrier_t *barrier) {
    ENTER_HDF5();
    pthread_barrier_wait(barrier);
    usleep(100000);
}

/* A thread that ends locks ASan's allocator, which a fork at that moment would copy locked. */
static void *use_hdf5_and_outlive_the_save(void *barrier) {
    stay_in_hdf5(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

/* A copy that hangs has left the test's process group, so nothing else would end it. */
static void limit_lifetime(void) {
    signal(SIGALRM, SIG_DFL);
    alarm(20);
}

START_TEST(a_forked_save_ends_although_another_thread_was_in_hdf5) {
    Scene scene;
    Accumulator accumulator;
    TurbidError error;
    ck_assert(scene_read_text("scene", QUICK_SCENE, (Settings){0}, &scene, &error) &&
              accumulator_create(&accumulator, layout_of(&scene).counters, &error));
    const RunMetadata metadata = metadata_of_problem(transport_problem(&scene), 0);
    const ShardName name = {.run = 7};
    ck_assert(folder_make(folder_path("ck")));
    const Path path = shard_path(folder_path("ck"), name);
    const int unfinished = shard_begin(folder_path("ck"), name, 0600);

    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, use_hdf5_and_outlive_the_save, &barrier), 0);
    pthread_barrier_wait(&barrier);
    pthread_atfork(NULL, NULL, limit_lifetime);
    ck_assert(shard_save_detached(&metadata, &accumulator, path.text, unfinished, -1));
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);

    ck_assert_int_eq(shard_inspect(&metadata, path.text, &(Summary){0}, &error), SHARD_GOOD);
    accumulator_free(&accumulator);
    scene_free(&scene);
}
END_TEST

/* The shard alone tells whose the records are. */
START_TEST(saved_records_are_resumed_unless_they_or_their_shard_are_damaged) {
    static const char *const HARM[] = {
        "true", "printf x | dd bs=1 seek=44 conv=notrunc status=none of=" SHARD(0) RECORDS_SUFFIX,
        "truncate -s 100 " SHARD(0)};
    save_shard((Range){0, 100}, 0, 1, 0);
    TurbidError error;
    RecordSet saved = record_set_of(1, 10);
    ck_assert(record_set_add(&saved, 42, &(uint32_t){5}) && record_set_cover(&saved, (Range){0, 100}));
    ck_assert(records_save(folder_path("ck"), (ShardName){.run = 7}, 0600, &saved, &error));
    succeeded(command_run("%s", HARM[_i]));

    Scene scene;
    Accumulator accumulator;
    ck_assert(scene_read_text("scene", QUICK_SCENE, (Settings){0}, &scene, &error) &&
              accumulator_create(&accumulator, layout_of(&scene).counters, &error));
    accumulator.records = record_set_of(1, 10);
    Communicator *comm = comm_open_alone(&error);
    Checkpoint checkpoint = checkpoint_of((CheckpointOptions){.folder = folder_path("ck")});
    const RunMetadata metadata = metadata_of_problem(transport_problem(&scene), 0);
    ck_assert(checkpoint_resume(&checkpoint, comm, &metadata, &accumulator, &error));
    const RecordSet *resumed = &accumulator.records;
    ck_assert_uint_eq(range_set_size(&resumed->items), _i ? 0 : 100);
    ck_assert(_i ? !resumed->count : resumed->count == 1 && *resumed->numbers == 42 && *resumed->words == 5);
    checkpoint_close(&checkpoint);
    comm_close(comm);
    accumulator_free(&accumulator);
    scene_free(&scene);
    record_set_free(&saved);
}
END_TEST

#define FOR_A_MOMENT RUN "-n 1e13 --seed 2 --max-time 0.05 "

START_TEST(a_forced_run_resumes_with_and_without_force) {
    succeeded(command_run(RUN "&& cp scene.h5 old"));
    /* On a busy machine the moment can pass before the first photon. */
    Command stopped;
    do stopped = command_run(FOR_A_MOMENT "--force");
    while (json_number(stopped.out, "photons") == 0);
    assert_unfinished(stopped);
    const Command resumed = command_run(FOR_A_MOMENT "%s", _i ? "--force" : "");
    assert_unfinished(resumed);
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), json_number(stopped.out, "photons"));
    assert_stopped(command_run(FOR_A_MOMENT "--seed 3"), 2, "the output exists");
    assert_stopped(command_run("cmp scene.h5 old && echo notes >scene.h5 && " FOR_A_MOMENT), 2,
                   "the output exists");
}
END_TEST

START_TEST(a_forced_run_that_resumes_replaces_the_output) {
    const Command stopped =
        command_run("echo notes >scene.h5; " RUN "-n 1e6 --backend scalar --force --max-time 0.001");
    assert_unfinished(stopped);
    const Command resumed = command_run(RUN "-n 1e6");
    ck_assert(same_digest(resumed, command_run(INFO "scene.h5")));
    ck_assert_str_eq(command_run("ls -A").out, "scene.h5\nscene.yaml\n");
}
END_TEST

START_TEST(the_shards_of_a_private_output_are_private) {
    assert_unfinished(
        command_run(RUN ">log && chmod 600 scene.h5 && umask 022 && " KEPT "-n 1e13 --max-time 0.01"));
    ck_assert_str_eq(command_run("stat -c %%a ck/*.h5").out, "600\n");
}
END_TEST

START_TEST(nohup_is_respected) {
    const Command run =
        command_run("trap '' HUP; " ENDLESS "kill -HUP $!; rm ck/*-0-0.h5; "
                    "timeout 60 sh -c 'until ls ck/*-0-0.h5 >/dev/null 2>&1; do sleep 0.01; done'; "
                    "sleep 0.2; kill -KILL $!; wait $!");
    ck_assert_int_eq(run.status, 128 + 9);
}
END_TEST

START_TEST(a_limit_on_processor_time_leaves_room_to_save) {
    assert_unfinished(command_run("ulimit -t 2; " RUN "-n 1e13"));
}
END_TEST

START_TEST(a_stop_ends_the_reading_of_the_input) {
    /* The pipe never gives its text. */
    const Command stopped = command_run("mkfifo slow.yaml && exec 3<>slow.yaml && timeout -s KILL 60 " TURBID
                                        " run slow.yaml --max-time 0.01");
    assert_stopped(stopped, 75, "no new work");
}
END_TEST

/* Only the alarm can have caused the save, and the rank is killed as soon as that has begun. */
START_TEST(a_save_outlives_a_rank_that_mpirun_kills) {
    succeeded(command_run("OMPI_COMM_WORLD_RANK=0 setsid " KEPT "-n 1e13 --checkpoint-every 1e6 & "
                          "until ls ck/*-all.h5; do sleep 0.01; done; "
                          "until ls ck/*-0-0.h5*; do kill -CONT $! || exit; sleep 0.05; done; "
                          "sleep 0.05; kill -KILL -$!; wait"));
    ck_assert_double_gt(json_number(command_run(INFO "ck").out, "photons"), 0);
}
END_TEST

START_TEST(bad_options_are_refused) {
    assert_stopped(command_run(RUN "--max-time 0"), 2, "--max-time");
    assert_stopped(command_run(RUN "--checkpoint-every 0,5"), 2, "decimal point");
    assert_stopped(command_run(RUN "--rank-timeout 0.4"), 2, "from 0.5");
    assert_stopped(command_run(RUN "--checkpoint ''"), 2, "empty");
    assert_stopped(command_run(RUN "--checkpoint scene.yaml"), 2, "Not a directory");
    assert_stopped(command_run(RUN "--checkpoint ./scene.h5"), 2, "both");
    assert_stopped(command_run(INFO "."), 2, "no checkpoint");
    save_shard((Range){0, 100}, 0, 1, 0);
    assert_stopped(command_run(INFO SHARD(0)), 2, "piece of a checkpoint");
}
END_TEST

SUITE(checkpoint) {
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_test(tests, a_stopped_run_resumes_on_other_ranks_and_back_ends);
    tcase_add_loop_test(tests, a_signal_saves_and_stops, 0, 6);
    tcase_add_test(tests, a_live_folder_is_read_but_refused_until_its_run_is_killed);
    tcase_add_loop_test(tests, any_shards_give_the_clean_digest, 0, 4);
    tcase_add_loop_test(tests, a_bad_shard_costs_only_its_photons, 0, sizeof DAMAGE / sizeof *DAMAGE);
    tcase_add_test(tests, the_loss_of_the_only_shard_is_noticed);
    tcase_add_loop_test(tests, another_run_is_refused_and_force_deletes_only_shards, 0,
                        sizeof CONFLICTS / sizeof *CONFLICTS);
    tcase_add_test(tests, a_full_disk_loses_nothing_saved);
    tcase_add_test(tests, an_output_is_extended_together_with_a_checkpoint);
    tcase_add_test(tests, an_output_and_its_folder_restore_each_other);
    tcase_add_test(tests, another_physics_version_is_refused_and_left_as_it_was);
    tcase_add_test(tests, a_forced_run_that_resumes_replaces_the_output);
    tcase_add_test(tests, the_shards_of_a_private_output_are_private);
    tcase_add_test(tests, a_save_is_soon_due_by_default);
    tcase_add_loop_test(tests, saved_records_are_resumed_unless_they_or_their_shard_are_damaged, 0, 3);
    tcase_add_test(tests, a_forked_save_ends_although_another_thread_was_in_hdf5);
    tcase_add_test(tests, nohup_is_respected);
    tcase_add_test(tests, a_limit_on_processor_time_leaves_room_to_save);
    tcase_add_test(tests, a_stop_ends_the_reading_of_the_input);
    tcase_add_test(tests, a_save_outlives_a_rank_that_mpirun_kills);
    tcase_add_loop_test(tests, a_forced_run_resumes_with_and_without_force, 0, 2);
    tcase_add_test(tests, bad_options_are_refused);
}

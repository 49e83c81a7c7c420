/* For the tests of checkpoints: a quick scene, its shards in the folder ck, and how its runs must end. */
#ifndef TURBID_TEST_SHARDS_H
#define TURBID_TEST_SHARDS_H

#include "load/input.h"
#include "run/run.h"
#include "support/suite.h"
#include "support/summary.h"

#include <inttypes.h>

#define RUN TURBID " run scene.yaml --json --threads 1 "
#define INFO TURBID " info --json "
#define SHARD(rank) "ck/0000000000000007-0-" #rank ".h5"

static inline void write_scene(void) { folder_write("scene.yaml", QUICK_SCENE); }

static inline void assert_is_clean_run(Command command) {
    const double photons = json_number(succeeded(command).out, "photons");
    ck_assert(same_digest(command, command_run(RUN "-n %.0f -o clean.h5 --force", photons)));
}

static inline void assert_unfinished(Command command) {
    ck_assert_msg(command.status == 75, "status %d: %.2000s", command.status, command.err);
    ck_assert_ptr_nonnull(strstr(command.out, "\"status\": \"unfinished\""));
}

/* What a rank of a run of QUICK_SCENE would have saved. */
static inline void save_shard(Range photons, uint32_t rank, uint64_t ranks, uint64_t physics_version) {
    succeeded(command_run("mkdir -p ck && " RUN "--force -o part.h5 --first-photon %" PRIu64 " -n %" PRIu64,
                          photons.first, range_size(photons)));
    Scene scene;
    Accumulator accumulator;
    TurbidError error;
    ck_assert(scene_read_text("scene", QUICK_SCENE, (Settings){0}, &scene, &error) &&
              accumulator_create(&accumulator, layout_of(&scene).counters, &error));
    RunMetadata metadata = metadata_of_problem(transport_problem(&scene), photons.first);
    ck_assert_int_eq(shard_add(&metadata, folder_path("part.h5"), &accumulator, &error), SHARD_GOOD);
    metadata = metadata_of_problem(transport_problem(&scene), 0);
    metadata.summary.ranks = ranks;
    if (physics_version) metadata.summary.physics_version = physics_version;
    const Summary summary = metadata_summary(&metadata, &accumulator.sums);
    ck_assert(shard_save(&metadata, &summary, &accumulator,
                         shard_path(folder_path("ck"), (ShardName){7, 0, rank}).text, &error));
    accumulator_free(&accumulator);
    scene_free(&scene);
}

static inline void save_two_shards(void) {
    save_shard((Range){0, 301}, 0, 2, 0);
    save_shard((Range){500, 700}, 1, 2, 0);
}

#endif

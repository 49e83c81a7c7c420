/* What a shard of a checkpoint holds, for a run that resumes and for `turbid merge`. */
#include "run/shard.h"
#include "fuzz/checks.h"
#include "fuzz/originals.h"
#include "run/folder.h"

#include <sys/stat.h>
#include <turbid/turbid.h>

static void write_as_shard(const Result *result, bool omits_inputs, const char *path) {
    Result shard = *result;
    shard.ranges = &(SeedRange){result->summary.seed, .photons = {0, result->sums.items}};
    shard.range_count = 1;
    shard.lacks_volume |= omits_inputs && geometry_has_voxels(&result->scene.geometry);
    shard.lacks_points |= omits_inputs && result->scene.sweep;
    TurbidError error = {0};
    demand(shard_write(&shard, 0, path, path, &error), "cannot write a shard", error.message);
}

static void resume(const Result *result, const char *path) {
    RunMetadata metadata = metadata_of_problem(result_problem(result), 0);
    metadata.summary.physics_version = result->summary.physics_version;
    Accumulator accumulator;
    TurbidError error = {0};
    demand(accumulator_create(&accumulator, result_counters(result), &error), "cannot resume", error.message);
    const ShardStatus status = shard_add(&metadata, path, &accumulator, &error);
    if (status == SHARD_DAMAGED || status == SHARD_FATAL) check_refusal(&error);
    demand(range_set_size(&accumulator.items) == accumulator.sums.items, "the items are miscounted", "");
    demand(status == SHARD_GOOD || !accumulator.sums.items, "a refused shard counts", error.message);
    accumulator_free(&accumulator);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ByteStream edits = {bytes, size};
    const Original *original = choose_original(&edits);
    const uint64_t choice = take(&edits, 1);
    const SandboxPath folder = sandbox_path("checkpoint"), whole = sandbox_path("shard.h5");
    mkdir(folder.text, S_IRWXU);
    const Path path = shard_path(folder.text, (ShardName){.run = 1});
    write_as_shard(&original->result, choice & 1, whole.text);
    copy_with_edits(whole.text, path.text, edits);
    TurbidError error = {0};
    if (choice & 2)
        resume(&original->result, path.text);
    else if (!turbid_merge((const char *const[]){folder.text, NULL},
                           (const char *const[]){sandbox_output("out.h5").text, "force", NULL}, NULL, &error))
        check_refusal(&error);
    return 0;
}

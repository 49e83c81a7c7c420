#include "run/checkpoint.h"

#include "run/ranges.h"
#include "run/saved.h"
#include "run/saved_records.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

Checkpoint checkpoint_of(CheckpointOptions options) { return (Checkpoint){.options = options, .lock = -1}; }

/* A run has a temporary checkpoint even if the user asked for none. It goes on without that one if the folder
 * cannot be made. */
static bool is_asked_for(const CheckpointOptions *options) {
    return !options->is_temporary || options->interval > 0;
}

static bool is_required(const CheckpointOptions *options) {
    return is_asked_for(options) || folder_exists(options->folder);
}

/* Also true if the folder cannot be read. */
static bool has_shards(const char *folder) {
    Listing listing;
    const bool is_listed = folder_list(folder, &listing, &(TurbidError){0});
    free(listing.names);
    return !is_listed || listing.count;
}

static bool lock(Checkpoint *checkpoint, TurbidError *error) {
    return checkpoint_is_locked(checkpoint) ||
           folder_lock(checkpoint->options.folder, &checkpoint->lock, error);
}

static void unlock(Checkpoint *checkpoint) {
    if (checkpoint_is_locked(checkpoint)) close(checkpoint->lock);
    checkpoint->lock = -1;
}

/* Shards must not expose a private output. Their group may differ from its group, so only their owner may
 * read them unless everyone may read the output. */
static mode_t shard_mode_for(const char *output) {
    struct stat file;
    if (!output || stat(output, &file) != 0) return 0666;
    return file.st_mode & S_IROTH && file.st_mode & S_IRGRP ? 0666 : 0600;
}

static bool draw_run_id(Checkpoint *checkpoint, TurbidError *error) {
    return getentropy(&checkpoint->run, sizeof checkpoint->run) == 0 ||
           fail(error, "cannot name the checkpoint's shards: %s", strerror(errno));
}

/* Touches nothing in a folder that it refuses. */
static bool open_folder(Checkpoint *checkpoint, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    if (!options->starts_afresh) TRY(saved_is_own(options->folder, &checkpoint->metadata, error));
    if (!lock(checkpoint, error)) return !is_required(options); /* the run then does without a folder */
    if (options->starts_afresh) {
        saved_keep_unfinished(options->folder, &checkpoint->metadata);
        if (!has_shards(options->folder)) folder_prune(options->folder, checkpoint->lock, NULL);
    }
    overwrites_save(options->overwrites, options->folder);
    return true;
}

/* Adds up the folder's shards and the earlier result, and then the records. */
static bool load(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    const ShardSources sources = {.folder = checkpoint_is_locked(checkpoint) ? options->folder : NULL,
                                  .result = options->result,
                                  .expects_all = true,
                                  .warner = options->warner};
    ShardName kept;
    if (sources.folder && folder_last_kept(checkpoint->lock, &kept)) warn_of_missing(&sources, kept);
    TRY(gather_shards(&sources, &checkpoint->metadata, accumulator, error));
    checkpoint->metadata.summary.photons_resumed = accumulator->sums.items;
    return !sources.folder ||
           records_gather(sources.folder, &checkpoint->metadata, &accumulator->records, error);
}

static bool open_and_load(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    checkpoint->mode = shard_mode_for(checkpoint->options.output);
    TRY(draw_run_id(checkpoint, error));
    TRY(open_folder(checkpoint, error));
    return load(checkpoint, accumulator, error);
}

/* Whether to save once before any photon runs. That shard tells which run the folder belongs to, and replaces
 * the shards of earlier attempts. The saved list of overwrites is valid only in a folder that has a shard. A
 * default checkpoint with nothing to resume skips this save, which keeps short runs quick. */
static bool needs_first_shard(const CheckpointOptions *options) {
    return is_asked_for(options) || has_shards(options->folder) ||
           (options->overwrites && options->overwrites->count);
}

bool checkpoint_resume(Checkpoint *checkpoint, Communicator *comm, const RunMetadata *metadata,
                       Accumulator *accumulator, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    checkpoint->metadata = *metadata;
    checkpoint->rank = comm_rank(comm);
    TRY(comm_agree(comm, checkpoint->rank != 0 || open_and_load(checkpoint, accumulator, error), error));
    if (options->holds_work) *options->holds_work = true;
    if (checkpoint_is_locked(checkpoint) && needs_first_shard(options))
        checkpoint_save_all(checkpoint, accumulator, NULL);
    TRY(comm_broadcast(comm, &checkpoint->run, sizeof checkpoint->run, error));
    TRY(comm_broadcast(comm, &checkpoint->mode, sizeof checkpoint->mode, error));
    checkpoint_start_clock(checkpoint, accumulator->sums.counters);
    return true;
}

/* Whether some rank has saved during this run. */
static bool has_rank_shards(const Checkpoint *checkpoint) {
    Listing listing;
    folder_list(checkpoint->options.folder, &listing, &(TurbidError){0});
    bool found = false;
    for (size_t i = 0; i < listing.count; i++)
        found |= listing.names[i].run == checkpoint->run && listing.names[i].rank != ALL_RANKS;
    free(listing.names);
    return found;
}

bool checkpoint_suspend(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    TRY(checkpoint_gather(checkpoint, accumulator, error));
    if (checkpoint_save_all(checkpoint, accumulator, NULL) || has_rank_shards(checkpoint)) return true;
    return fail(error, "stopped early, and could not save to %s", checkpoint->options.folder);
}

static void remove_folder(Checkpoint *checkpoint) {
    overwrites_save(NULL, checkpoint->options.folder);
    folder_remove(checkpoint->options.folder, checkpoint->lock);
    unlock(checkpoint);
}

/* The points of a sweep may differ in their photons, so the items come from the result's ranges. */
static void save_result(Checkpoint *checkpoint, const Result *result, const Summary *summary) {
    Accumulator whole = {.sums = result->sums};
    const uint64_t part_items = problem_size(checkpoint->metadata.problem).part_items;
    if (ranges_to_items(result, part_items, &whole.items, &(TurbidError){0}))
        checkpoint_save_all(checkpoint, &whole, summary);
    range_set_free(&whole.items);
}

void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered) {
    const CheckpointOptions *options = &checkpoint->options;
    if (!checkpoint_is_locked(checkpoint)) return;
    if (!is_delivered) {
        save_result(checkpoint, result, NULL);
    } else if (options->is_temporary) {
        remove_folder(checkpoint);
    } else {
        overwrites_save(NULL, options->folder);
        records_remove(options->folder, (ShardName){.run = checkpoint->run, .rank = ALL_RANKS});
        save_result(checkpoint, result, &result->summary);
    }
}

void checkpoint_close(Checkpoint *checkpoint) {
    const CheckpointOptions *options = &checkpoint->options;
    if (checkpoint_is_locked(checkpoint) && options->is_temporary && !has_shards(options->folder))
        remove_folder(checkpoint);
    unlock(checkpoint);
}

/* Whether the folder already holds the whole run as one shard with the status `done`. */
static bool is_finished(const Checkpoint *checkpoint, uint64_t photons) {
    ShardName kept;
    if (checkpoint->options.is_temporary || !folder_last_kept(checkpoint->lock, &kept)) return false;
    Summary summary;
    const Path path = shard_path(checkpoint->options.folder, kept);
    if (shard_inspect(&checkpoint->metadata, path.text, &summary, &(TurbidError){0}) != SHARD_GOOD)
        return false;
    return summary_is_done(&summary) && summary.photons == photons;
}

/* False if there is nothing to do, or it cannot be done. */
static bool load_unsettled(Checkpoint *checkpoint, const Result *head, Accumulator *accumulator) {
    const CheckpointOptions *options = &checkpoint->options;
    TurbidError ignored;
    TRY(is_required(options));
    TRY(saved_is_own(options->folder, &checkpoint->metadata, &ignored));
    TRY(draw_run_id(checkpoint, &ignored));
    TRY(lock(checkpoint, &ignored));
    /* Loading would need room on one rank for sums that may have been distributed over many. */
    TRY(!is_finished(checkpoint, head->sums.items));
    TRY(accumulator_create(accumulator, result_counters(head), &ignored));
    const ShardSources sources = {.folder = options->folder, .result = options->result};
    TRY(gather_shards(&sources, &checkpoint->metadata, accumulator, &ignored));
    return accumulator->sums.items == head->sums.items;
}

void checkpoint_settle(Checkpoint *checkpoint, const Result *head) {
    checkpoint->metadata = metadata_of_problem(result_problem(head), head->ranges->photons.first);
    checkpoint->mode = shard_mode_for(checkpoint->options.result);
    Accumulator accumulator = {0};
    if (load_unsettled(checkpoint, head, &accumulator)) {
        Result whole = *head;
        whole.sums = accumulator.sums;
        checkpoint_finish(checkpoint, &whole, true);
    }
    accumulator_free(&accumulator);
}

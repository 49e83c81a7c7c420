#include "run/checkpoint.h"

#include "run/ranges.h"
#include "run/run.h"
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
    /* At a restart, this may be one of the other hosts. */
    if (comm_size(checkpoint->comm) > 1) folder_make_for_a_while(checkpoint->options.folder);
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

static void serve(Checkpoint *checkpoint, Communicator *comm) {
    checkpoint->comm = comm;
    checkpoint->rank = comm_rank(comm);
    checkpoint->server = (ShardServer){.result = checkpoint->options.result};
    shard_server_start(&checkpoint->server, comm);
}

static bool inspect_all(Survey *survey, TurbidError *error) {
    EACH_SHARD (shard, survey) shard->is_picked = true;
    return survey_inspect(survey, error);
}

/* Whether the unfinished run's shards hold less than half of the photons up to the highest-numbered one of
 * each part. A run without a target does its last photons first, which would keep one with a target from
 * ending early. */
static bool are_late(const Survey *survey, const RunMetadata *metadata) {
    RangeSet held = {0};
    EACH_SHARD (shard, survey)
        for (size_t i = 0; shard->status == SHARD_GOOD && !shard->is_done && i < shard->items.count; i++)
            range_set_add(&held, shard->items.ranges[i]);
    const uint64_t count = range_set_size(&held), part_items = problem_size(metadata->problem).part_items;
    uint64_t skipped = 0, end = metadata->photons.first;
    for (size_t i = 0; i < held.count; end = held.ranges[i++].end) {
        const uint64_t gap = held.ranges[i].first - end;
        const uint64_t into_part = (held.ranges[i].first - metadata->photons.first) % part_items;
        skipped += gap < into_part ? gap : into_part;
    }
    range_set_free(&held);
    return count < skipped;
}

/* For a fresh start: removes the shards of other runs, and of one that is done. */
static bool keep_unfinished(Checkpoint *checkpoint, Survey *survey, TurbidError *error) {
    const RunMetadata *metadata = &checkpoint->metadata;
    const bool are_useless = metadata->summary.precision_target > 0 && are_late(survey, metadata);
    EACH_SHARD (shard, survey)
        shard->is_picked = are_useless || shard->status != SHARD_GOOD || shard->is_done;
    TRY(survey_remove(survey, error));
    if (checkpoint_is_locked(checkpoint) && !has_shards(checkpoint->options.folder))
        folder_prune(checkpoint->options.folder, checkpoint->lock, NULL);
    return true;
}

/* Touches nothing in folders that it refuses. */
static bool open_folders(Checkpoint *checkpoint, Survey *survey, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    TRY(checkpoint_survey(checkpoint, survey, error));
    TRY(inspect_all(survey, error));
    if (!options->starts_afresh) TRY(gather_check(survey, error));
    if (survey->is_in_use && !checkpoint_is_locked(checkpoint))
        return refuse(error, "the checkpoint %s is in use by another run", options->folder);
    if (!lock(checkpoint, error)) TRY(!is_required(options)); /* rank 0 then does without a folder */
    if (options->starts_afresh) TRY(keep_unfinished(checkpoint, survey, error));
    if (!checkpoint_is_locked(checkpoint)) return true;
    overwrites_save(options->overwrites, options->folder);
    ShardName kept;
    if (folder_last_kept(checkpoint->lock, &kept) &&
        access(shard_path(options->folder, kept).text, F_OK) != 0)
        warn_of_missing(options->folder, kept, options->warner);
    return true;
}

/* An earlier result counts as one more shard. */
static bool find_saved(Checkpoint *checkpoint, Survey *survey, TurbidError *error) {
    TRY(open_folders(checkpoint, survey, error));
    return !checkpoint->options.result ||
           (survey_inspect_result(survey, error) && gather_check(survey, error));
}

/* Collective. */
static bool load(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    Communicator *comm = checkpoint->comm;
    const Warner warner = checkpoint->options.warner;
    Survey survey = {0};
    const bool ok =
        comm_agree(comm, checkpoint->rank != 0 || find_saved(checkpoint, &survey, error), error) &&
        gather_shards(comm, &checkpoint->server, &survey, accumulator, warner, error);
    if (ok) warn_of_gaps(&survey, warner);
    survey_free(&survey);
    checkpoint->metadata.summary.photons_resumed = accumulator->sums.items;
    return ok;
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
    serve(checkpoint, comm);
    checkpoint->metadata = *metadata;
    checkpoint->server.metadata = &checkpoint->metadata;
    checkpoint->mode = shard_mode_for(options->output);
    TRY(comm_agree(comm, checkpoint->rank != 0 || draw_run_id(checkpoint, error), error));
    TRY(comm_broadcast(comm, &checkpoint->run, sizeof checkpoint->run, error));
    TRY(comm_broadcast(comm, &checkpoint->mode, sizeof checkpoint->mode, error));
    TRY(load(checkpoint, accumulator, error));
    checkpoint->is_open = true;
    /* If this fails, the first save gives a warning. */
    if (checkpoint->rank != 0) folder_make_for_a_while(options->folder);
    if (options->holds_work) *options->holds_work = true;
    if (checkpoint_is_locked(checkpoint) && needs_first_shard(options))
        checkpoint_save_all(checkpoint, accumulator, NULL);
    checkpoint_start_clock(checkpoint, accumulator->sums.counters);
    return true;
}

/* Whether some rank has saved during this run. */
static bool has_rank_shards(Checkpoint *checkpoint) {
    Survey survey;
    checkpoint_survey(checkpoint, &survey, &(TurbidError){0});
    bool found = false;
    EACH_SHARD (shard, &survey) found |= shard->name.run == checkpoint->run && shard->name.rank != ALL_RANKS;
    survey_free(&survey);
    return found;
}

bool checkpoint_suspend(Checkpoint *checkpoint, const Accumulator *accumulator, TurbidError *error) {
    const char *folder = checkpoint->options.folder;
    error_set(error, TURBID_FAILED, "stopped early, and could not save to %s", folder);
    /* Rank 0 may have had to start without a folder. */
    if (!folder_has_shards(folder) && !lock(checkpoint, error)) error->status = TURBID_FAILED;
    return checkpoint_save_all(checkpoint, accumulator, NULL) || has_rank_shards(checkpoint);
}

/* Once the whole run is safe elsewhere: removes its shards from all folders, but for `kept`. A rank that was
 * silent at the start may see those of another run, which stay. */
static void clear_folders(Checkpoint *checkpoint, const ShardName *kept) {
    Survey survey;
    TurbidError ignored;
    if (checkpoint_survey(checkpoint, &survey, &ignored)) {
        EACH_SHARD (shard, &survey) shard->is_picked = shard->name.run != checkpoint->run;
        survey_inspect(&survey, &ignored);
        EACH_SHARD (shard, &survey) {
            const bool is_ours = shard->name.run == checkpoint->run || shard->status == SHARD_GOOD ||
                                 shard->status == SHARD_DAMAGED;
            shard->is_picked = is_ours && !(kept && names_are_equal(shard->name, *kept));
        }
        survey_remove(&survey, &ignored);
    }
    survey_free(&survey);
}

static void remove_folder(Checkpoint *checkpoint) {
    overwrites_save(NULL, checkpoint->options.folder);
    folder_remove(checkpoint->options.folder, checkpoint->lock);
    unlock(checkpoint);
}

/* The points of a sweep may differ in their photons, so the items come from the result's ranges. */
static bool save_result(Checkpoint *checkpoint, const Result *result, const Summary *summary) {
    Accumulator whole = {.sums = result->sums};
    const uint64_t part_items = problem_size(checkpoint->metadata.problem).part_items;
    const bool is_saved = ranges_to_items(result, part_items, &whole.items, &(TurbidError){0}) &&
                          checkpoint_save_all(checkpoint, &whole, summary);
    range_set_free(&whole.items);
    return is_saved;
}

void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered) {
    const CheckpointOptions *options = &checkpoint->options;
    if (!is_delivered) {
        save_result(checkpoint, result, NULL);
    } else if (options->is_temporary) {
        clear_folders(checkpoint, NULL);
        if (checkpoint_is_locked(checkpoint)) remove_folder(checkpoint);
    } else if (checkpoint_is_locked(checkpoint)) {
        const ShardName all = {.run = checkpoint->run, .rank = ALL_RANKS};
        overwrites_save(NULL, options->folder);
        records_remove(options->folder, all);
        if (save_result(checkpoint, result, &result->summary)) clear_folders(checkpoint, &all);
    }
}

void checkpoint_leave(const Checkpoint *checkpoint, bool is_delivered) {
    const char *folder = checkpoint->options.folder;
    if (checkpoint->comm) shard_server_stop(checkpoint->comm);
    if (checkpoint->rank == 0 || !(is_delivered || checkpoint->is_open)) return;
    /* A rank that was silent may have saved after rank 0 cleared the folders. */
    if (is_delivered && checkpoint->is_open)
        shard_remove(folder, (ShardName){checkpoint->run, checkpoint->pass, checkpoint->rank});
    /* After a failure, another rank may still be writing its first shard. */
    const bool is_of_use = is_delivered ? folder_has_shards(folder) : folder_fingerprint(folder) != 0;
    if (is_of_use || !folder_exists(folder) || folder_is_in_use(folder)) return;
    overwrites_save(NULL, folder);
    folder_remove(folder, -1);
}

void checkpoint_close(Checkpoint *checkpoint) {
    const CheckpointOptions *options = &checkpoint->options;
    if (checkpoint_is_locked(checkpoint) && options->is_temporary && !has_shards(options->folder))
        remove_folder(checkpoint);
    unlock(checkpoint);
}

/* Whether the folder already holds the whole run as one shard with the status `done`, and which that is. */
static bool is_finished(const Checkpoint *checkpoint, uint64_t photons, ShardName *kept) {
    if (checkpoint->options.is_temporary || !folder_last_kept(checkpoint->lock, kept)) return false;
    Summary summary;
    const Path path = shard_path(checkpoint->options.folder, *kept);
    if (shard_inspect(&checkpoint->metadata, path.text, &summary, &(TurbidError){0}) != SHARD_GOOD)
        return false;
    return summary_is_done(&summary) && summary.photons == photons;
}

/* False if there is nothing to settle, or rank 0's folder is another run's. */
static bool open_to_settle(Checkpoint *checkpoint, Survey *survey) {
    TurbidError ignored;
    TRY(survey->count || is_required(&checkpoint->options));
    TRY(!survey->is_in_use && inspect_all(survey, &ignored));
    EACH_SHARD (shard, survey) TRY(shard->folder != 0 || shard->status != SHARD_FATAL);
    TRY(draw_run_id(checkpoint, &ignored));
    return !is_required(&checkpoint->options) || lock(checkpoint, &ignored);
}

static void settle(Checkpoint *checkpoint, Survey *survey, const Result *head) {
    if (!open_to_settle(checkpoint, survey)) return;
    ShardName kept;
    /* Loading would need room on one rank for sums that may have been distributed over many. */
    if (is_finished(checkpoint, head->sums.items, &kept)) {
        clear_folders(checkpoint, &kept);
        return;
    }
    Accumulator accumulator = {0};
    TurbidError ignored;
    if (accumulator_create(&accumulator, result_counters(head), &ignored) &&
        shard_add(&checkpoint->metadata, checkpoint->options.result, &accumulator, &ignored) == SHARD_GOOD) {
        Result whole = *head;
        whole.sums = accumulator.sums;
        checkpoint_finish(checkpoint, &whole, true);
    }
    accumulator_free(&accumulator);
}

/* Collective. Gives the other ranks what they need to inspect shards; their metadata borrow from `copy`. */
static bool share_metadata(Checkpoint *checkpoint, Problem problem, Result *copy, TurbidError *error) {
    Communicator *comm = checkpoint->comm;
    RunMetadata *metadata = &checkpoint->metadata;
    TRY(run_broadcast_problem(comm, problem, copy, error));
    TRY(comm_broadcast(comm, &metadata->photons, sizeof metadata->photons, error));
    TRY(comm_broadcast(comm, &metadata->summary, sizeof metadata->summary, error));
    if (checkpoint->rank != 0) metadata->problem = result_problem(copy);
    checkpoint->server.metadata = metadata;
    return true;
}

bool checkpoint_settle(Checkpoint *checkpoint, Communicator *comm, Problem problem, const Result *head,
                       TurbidError *error) {
    serve(checkpoint, comm);
    Survey survey = {0};
    bool is_listed = false;
    if (checkpoint->rank == 0) {
        checkpoint->metadata = metadata_of_problem(result_problem(head), head->ranges->photons.first);
        checkpoint->server.metadata = &checkpoint->metadata;
        checkpoint->mode = shard_mode_for(checkpoint->options.result);
        is_listed = checkpoint_survey(checkpoint, &survey, &(TurbidError){0});
    }
    /* Mostly rank 0 sees all that there is: one shard or none. */
    bool needs_ranks = survey.ranks > 1 && (survey.count > 1 || (survey.count && survey.shards->folder != 0));
    Result copy = {0};
    bool ok = comm_broadcast(comm, &needs_ranks, sizeof needs_ranks, error) &&
              (!needs_ranks || share_metadata(checkpoint, problem, &copy, error));
    if (ok && is_listed) settle(checkpoint, &survey, head);
    ok = ok && comm_agree(comm, true, error); /* the others take orders until here */
    checkpoint->server.metadata = NULL;
    result_free(&copy);
    survey_free(&survey);
    return ok;
}

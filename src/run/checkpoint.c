#include "run/checkpoint.h"

#include "base/clock.h"
#include "run/detached.h"
#include "run/saved.h"
#include "run/saved_records.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* In seconds. Between these, saves are a quarter of the run's age apart. */
static const double SHORTEST_GAP = 10, LONGEST_GAP = 60;
/* Saving takes at most 0.5% of the time. The first save's cost is estimated from its size. */
static const double LEAST_WORK_PER_SAVE = 200, SECONDS_PER_COUNTER = 2e-7;

Checkpoint checkpoint_of(CheckpointOptions options) { return (Checkpoint){.options = options, .lock = -1}; }

static bool is_locked(const Checkpoint *checkpoint) { return checkpoint->lock >= 0; }

static void unlock(Checkpoint *checkpoint) {
    if (is_locked(checkpoint)) close(checkpoint->lock);
    checkpoint->lock = -1;
}

static void remove_folder(Checkpoint *checkpoint) {
    overwrites_save(NULL, checkpoint->options.folder);
    folder_remove(checkpoint->options.folder, checkpoint->lock);
    unlock(checkpoint);
}

static bool has_shards(const char *folder) {
    Listing listing;
    const bool is_listed = folder_list(folder, &listing, &(TurbidError){0});
    free(listing.names);
    return !is_listed || listing.count;
}

void checkpoint_close(Checkpoint *checkpoint) {
    if (is_locked(checkpoint) && checkpoint->options.is_temporary && !has_shards(checkpoint->options.folder))
        remove_folder(checkpoint);
    unlock(checkpoint);
}

static bool lock(Checkpoint *checkpoint, TurbidError *error) {
    return is_locked(checkpoint) || folder_lock(checkpoint->options.folder, &checkpoint->lock, error);
}

static bool is_asked_for(const CheckpointOptions *options) {
    return !options->is_temporary || options->interval > 0;
}

static bool is_in_use(const CheckpointOptions *options) {
    return is_asked_for(options) || folder_exists(options->folder);
}

/* `share` is the gap that would keep saving within its share of the time. */
static void plan_save(Checkpoint *checkpoint, double share) {
    const double given = checkpoint->options.interval, now = clock_seconds();
    const double usual = fmin(fmax((now - checkpoint->metadata.start) / 4, SHORTEST_GAP), LONGEST_GAP);
    checkpoint->gap = given > 0 ? given : fmax(usual, share);
    checkpoint->last_save = now;
}

static double next_save(const void *context) {
    const Checkpoint *checkpoint = context;
    return checkpoint->last_save + checkpoint->gap;
}

/* Warns once for a series of failures. */
static void note_save(Checkpoint *checkpoint, bool is_saved, const TurbidError *cause) {
    if (!is_saved && !checkpoint->is_failing && checkpoint->options.warn) {
        TurbidError warning;
        error_set(&warning, TURBID_FAILED, "%s; the checkpoint keeps what it held", cause->message);
        checkpoint->options.warn(warning.message);
    }
    checkpoint->is_failing = !is_saved;
}

/* A copy of the process fails where memory is short, and does not tell why; so this one then tries. */
static bool write_shard(const Checkpoint *checkpoint, ShardName name, const Summary *known,
                        const Accumulator *accumulator, TurbidError *error) {
    const Path path = shard_path(checkpoint->options.folder, name);
    const atomic_uint *alarms = checkpoint->options.alarms;
    const int unfinished = alarms && *alarms && !known && !accumulator->sums.remote
                               ? shard_begin(checkpoint->options.folder, name, checkpoint->mode)
                               : -1;
    if (unfinished >= 0 &&
        shard_save_detached(&checkpoint->metadata, accumulator, path.text, unfinished, checkpoint->lock))
        return true;
    const Summary summary = known ? *known : metadata_summary(&checkpoint->metadata, &accumulator->sums);
    const int begun = shard_begin(checkpoint->options.folder, name, checkpoint->mode);
    if (begun < 0) return fail(error, "cannot write %s: %s", path.text, strerror(errno));
    close(begun);
    return shard_save(&checkpoint->metadata, &summary, accumulator, path.text, error);
}

/* A temporary folder that only another machine sees would never be removed. */
static bool save_shard(Checkpoint *checkpoint, ShardName name, const Summary *known,
                       const Accumulator *accumulator) {
    const char *folder = checkpoint->options.folder;
    const bool makes = checkpoint->rank == 0 || !checkpoint->options.is_temporary;
    const double start = clock_seconds();
    TurbidError cause;
    const bool is_saved =
        (!makes || folder_make(folder) || fail(&cause, "cannot make %s: %s", folder, strerror(errno))) &&
        write_shard(checkpoint, name, known, accumulator, &cause);
    if (is_saved) records_save(folder, name, checkpoint->mode, &accumulator->records, &cause);
    note_save(checkpoint, is_saved, &cause);
    plan_save(checkpoint, LEAST_WORK_PER_SAVE * (clock_seconds() - start));
    return is_saved;
}

static void save(void *context, const Accumulator *accumulator, uint32_t pass) {
    Checkpoint *checkpoint = context;
    save_shard(checkpoint, (ShardName){checkpoint->run, pass, checkpoint->rank}, NULL, accumulator);
}

/* Puts one shard in the place of all, which stay until it is on the disk. `summary` may be NULL. */
static bool consolidate_as(Checkpoint *checkpoint, const Summary *summary, const Accumulator *accumulator) {
    const ShardName name = {.run = checkpoint->run, .rank = ALL_RANKS};
    const bool is_saved = save_shard(checkpoint, name, summary, accumulator);
    if (is_saved) folder_sweep(checkpoint->options.folder, checkpoint->lock, &name);
    return is_saved;
}

static bool consolidate(Checkpoint *checkpoint, const Accumulator *accumulator) {
    return consolidate_as(checkpoint, NULL, accumulator);
}

/* For a run that is under way, whose failures are not those of its input. */
static bool gather_late(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    const Sources sources = {.folder = checkpoint->options.folder, .warn = checkpoint->options.warn};
    if (lock(checkpoint, error) && gather(&sources, &checkpoint->metadata, accumulator, error) &&
        records_gather(sources.folder, &checkpoint->metadata, &accumulator->records, error))
        return true;
    error->status = TURBID_FAILED;
    return false;
}

static bool salvage(void *context, Accumulator *accumulator, TurbidError *error) {
    Checkpoint *checkpoint = context;
    if (!folder_exists(checkpoint->options.folder)) return true;
    if (!gather_late(checkpoint, accumulator, error)) return false;
    consolidate(checkpoint, accumulator);
    return true;
}

static void save_all(void *context, const Accumulator *accumulator) {
    if (is_locked(context))
        consolidate(context, accumulator);
    else
        plan_save(context, 0);
}

Checkpointer checkpointer_of(Checkpoint *checkpoint) {
    return (Checkpointer){checkpoint, SHORTEST_GAP, next_save, save, save_all, salvage};
}

/* A shard's group need not be the output's, so only an output that all may read gives shards that others may.
 */
static mode_t mode_beside(const char *output) {
    struct stat file;
    return !output || stat(output, &file) != 0 || (file.st_mode & S_IROTH && file.st_mode & S_IRGRP) ? 0666
                                                                                                     : 0600;
}

static bool name_run(Checkpoint *checkpoint, TurbidError *error) {
    return getentropy(&checkpoint->run, sizeof checkpoint->run) == 0 ||
           fail(error, "cannot name the checkpoint's pieces: %s", strerror(errno));
}

/* Touches nothing in a folder that it refuses. One that was not asked for, and cannot be made, is done
 * without. */
static bool open_folder(Checkpoint *checkpoint, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    if (!options->starts_afresh && !saved_is_own(options->folder, &checkpoint->metadata, error)) return false;
    if (!lock(checkpoint, error)) return !is_in_use(options);
    if (options->starts_afresh) saved_keep_unfinished(options->folder, &checkpoint->metadata);
    if (options->starts_afresh && !has_shards(options->folder))
        folder_sweep(options->folder, checkpoint->lock, NULL);
    overwrites_save(options->overwrites, options->folder);
    return true;
}

static bool resume(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    checkpoint->mode = mode_beside(options->output);
    if (!name_run(checkpoint, error) || !open_folder(checkpoint, error)) return false;
    const Sources sources = {is_locked(checkpoint) ? options->folder : NULL, options->result, true,
                             options->warn};
    ShardName kept;
    if (sources.folder && folder_last_kept(checkpoint->lock, &kept)) warn_of_missing(&sources, kept);
    if (!gather(&sources, &checkpoint->metadata, accumulator, error)) return false;
    if (sources.folder)
        TRY(records_gather(sources.folder, &checkpoint->metadata, &accumulator->records, error));
    checkpoint->metadata.summary.photons_resumed = accumulator->sums.items;
    return true;
}

/* A short run is spared it. Consent counts only beside a shard of its run. */
static bool needs_first_shard(const CheckpointOptions *options) {
    return is_asked_for(options) || has_shards(options->folder) ||
           (options->overwrites && options->overwrites->count);
}

bool checkpoint_resume(Checkpoint *checkpoint, Communicator *comm, const RunMetadata *metadata,
                       Accumulator *accumulator, TurbidError *error) {
    const CheckpointOptions *options = &checkpoint->options;
    checkpoint->metadata = *metadata;
    checkpoint->rank = comm_rank(comm);
    if (!comm_agree(comm, checkpoint->rank != 0 || resume(checkpoint, accumulator, error), error))
        return false;
    if (options->holds_work) *options->holds_work = true;
    if (is_locked(checkpoint) && needs_first_shard(options)) consolidate(checkpoint, accumulator);
    const bool ok = comm_broadcast(comm, &checkpoint->run, sizeof checkpoint->run, error) &&
                    comm_broadcast(comm, &checkpoint->mode, sizeof checkpoint->mode, error);
    const double cost = SECONDS_PER_COUNTER * (double)accumulator->sums.counters;
    plan_save(checkpoint, fmin(LEAST_WORK_PER_SAVE * cost, LONGEST_GAP));
    return ok;
}

static bool holds_progress(const Checkpoint *checkpoint) {
    Listing listing;
    TurbidError ignored;
    bool holds = false;
    folder_list(checkpoint->options.folder, &listing, &ignored);
    for (size_t i = 0; i < listing.count; i++)
        holds |= listing.names[i].run == checkpoint->run && listing.names[i].rank != ALL_RANKS;
    free(listing.names);
    return holds;
}

bool checkpoint_suspend(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    return gather_late(checkpoint, accumulator, error) &&
           (consolidate(checkpoint, accumulator) || holds_progress(checkpoint) ||
            fail(error, "stopped early, and could not save to %s", checkpoint->options.folder));
}

bool checkpoint_is_due(const Checkpoint *checkpoint) { return clock_seconds() >= next_save(checkpoint); }

void checkpoint_save_all(Checkpoint *checkpoint, const Accumulator *accumulator) {
    save_all(checkpoint, accumulator);
}

void checkpoint_save_records(Checkpoint *checkpoint, const RecordSet *records) {
    const double start = clock_seconds();
    const ShardName name = {.run = checkpoint->run, .rank = ALL_RANKS};
    TurbidError cause;
    if (is_locked(checkpoint))
        note_save(checkpoint,
                  records_save(checkpoint->options.folder, name, checkpoint->mode, records, &cause), &cause);
    plan_save(checkpoint, LEAST_WORK_PER_SAVE * (clock_seconds() - start));
}

void checkpoint_finish(Checkpoint *checkpoint, const Result *result, bool is_delivered) {
    const CheckpointOptions *options = &checkpoint->options;
    if (!is_locked(checkpoint)) return;
    if (is_delivered) overwrites_save(NULL, options->folder);
    const Accumulator whole = {.sums = result->sums, .items = {&checkpoint->metadata.photons, 1, 1}};
    if (!is_delivered)
        consolidate(checkpoint, &whole);
    else if (options->is_temporary)
        remove_folder(checkpoint);
    else
        consolidate_as(checkpoint, &result->summary, &whole);
}

/* True if checkpoint_finish has had its turn. Settling again would load on one rank sums that may have been
 * spread over many. */
static bool is_settled(const Checkpoint *checkpoint) {
    ShardName kept;
    Summary summary;
    return !checkpoint->options.is_temporary && folder_last_kept(checkpoint->lock, &kept) &&
           shard_inspect(&checkpoint->metadata, shard_path(checkpoint->options.folder, kept).text, &summary,
                         &(TurbidError){0}) == SHARD_GOOD &&
           summary_is_done(&summary) && summary.photons == range_size(checkpoint->metadata.photons);
}

void checkpoint_settle(Checkpoint *checkpoint, const Result *head) {
    const CheckpointOptions *options = &checkpoint->options;
    const Sources sources = {.folder = options->folder, .result = options->result};
    checkpoint->metadata = metadata_of_head(head, head->ranges->photons.first);
    Accumulator accumulator = {0};
    TurbidError ignored;
    checkpoint->mode = mode_beside(options->result);
    if (is_in_use(options) && saved_is_own(options->folder, &checkpoint->metadata, &ignored) &&
        name_run(checkpoint, &ignored) && lock(checkpoint, &ignored) && !is_settled(checkpoint) &&
        accumulator_create(&accumulator, result_counters(head), &ignored) &&
        gather(&sources, &checkpoint->metadata, &accumulator, &ignored) &&
        accumulator.sums.items == head->sums.items)
        checkpoint_finish(checkpoint, &(Result){.summary = head->summary, .sums = accumulator.sums}, true);
    accumulator_free(&accumulator);
}

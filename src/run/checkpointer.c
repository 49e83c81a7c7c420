/* A save, from start to end:
 *   1. The engine asks next_save for the time, and then calls save_rank between two batches.
 *   2. write_shard creates NAME.tmp. shard_save fills it, syncs it, renames it to NAME and syncs the folder.
 *      So NAME is always a whole shard: the new one, or the one before it.
 *   3. The records follow in the same way, as NAME.records.
 *   4. schedule_save sets the time of the next. */
#include "run/checkpointer.h"

#include "base/clock.h"
#include "run/detached.h"
#include "run/saved_records.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* By default, saves are a quarter of the elapsed time apart, but within these limits, in seconds. */
static const double SHORTEST_GAP = 10, LONGEST_GAP = 60;
/* But a gap is at least so many times as long as a save, which keeps saving within 0.5% of the time. */
static const double GAP_PER_SAVE = 200;
/* For estimating how long the first save will take. */
static const double SECONDS_PER_COUNTER = 2e-7;

static void schedule_save(Checkpoint *checkpoint, double seconds_per_save) {
    const double given = checkpoint->options.interval, now = clock_seconds();
    const double usual = fmin(fmax((now - checkpoint->metadata.start) / 4, SHORTEST_GAP), LONGEST_GAP);
    checkpoint->gap = given > 0 ? given : fmax(usual, GAP_PER_SAVE * seconds_per_save);
    checkpoint->last_save = now;
}

void checkpoint_start_clock(Checkpoint *checkpoint, uint64_t counters) {
    schedule_save(checkpoint, fmin(SECONDS_PER_COUNTER * (double)counters, LONGEST_GAP / GAP_PER_SAVE));
}

static double next_save(const void *context) {
    const Checkpoint *checkpoint = context;
    return checkpoint->last_save + checkpoint->gap;
}

bool checkpoint_is_due(const Checkpoint *checkpoint) { return clock_seconds() >= next_save(checkpoint); }

/* `failure` is NULL if the save succeeded. A series of failures gives one warning. */
static void end_save(Checkpoint *checkpoint, double start, const TurbidError *failure) {
    if (failure && !checkpoint->is_failing)
        warn_with(checkpoint->options.warner, "%s; the checkpoint keeps what it held", failure->message);
    checkpoint->is_failing = failure != NULL;
    schedule_save(checkpoint, clock_seconds() - start);
}

/* A rank that returns after the end of the run must not bring a temporary folder back. */
static bool make_folder(const Checkpoint *checkpoint, TurbidError *error) {
    const char *folder = checkpoint->options.folder;
    if (checkpoint->rank != 0 && checkpoint->options.is_temporary) return true;
    return folder_make(folder) || fail(error, "cannot make %s: %s", folder, strerror(errno));
}

static bool is_about_to_be_killed(const Checkpoint *checkpoint) {
    return checkpoint->options.save_requests && *checkpoint->options.save_requests;
}

static bool write_shard(const Checkpoint *checkpoint, ShardName name, const Accumulator *accumulator,
                        const Summary *summary, TurbidError *error) {
    const Path path = shard_path(checkpoint->options.folder, name);
    /* A forked copy cannot fetch sums from other ranks. If it fails, as for lack of memory, this process
     * tries. */
    if (is_about_to_be_killed(checkpoint) && !summary && !accumulator->sums.remote) {
        const int unfinished = shard_begin(checkpoint->options.folder, name, checkpoint->mode);
        if (unfinished >= 0 &&
            shard_save_detached(&checkpoint->metadata, accumulator, path.text, unfinished, checkpoint->lock))
            return true;
    }
    const Summary written = summary ? *summary : metadata_summary(&checkpoint->metadata, &accumulator->sums);
    const int unfinished = shard_begin(checkpoint->options.folder, name, checkpoint->mode);
    if (unfinished < 0) return fail(error, "cannot write %s: %s", path.text, strerror(errno));
    close(unfinished);
    return shard_save(&checkpoint->metadata, &written, accumulator, path.text, error);
}

/* True if the sums are saved. Records can be found again, so a failure to save them only gives the warning.
 */
static bool save(Checkpoint *checkpoint, ShardName name, const Accumulator *accumulator,
                 const Summary *summary) {
    const double start = clock_seconds();
    TurbidError error;
    const bool has_sums =
        make_folder(checkpoint, &error) && write_shard(checkpoint, name, accumulator, summary, &error);
    const bool has_all = has_sums && records_save(checkpoint->options.folder, name, checkpoint->mode,
                                                  &accumulator->records, &error);
    end_save(checkpoint, start, has_all ? NULL : &error);
    return has_sums;
}

static ShardName name_of_all(const Checkpoint *checkpoint) {
    return (ShardName){.run = checkpoint->run, .rank = ALL_RANKS};
}

bool checkpoint_survey(Checkpoint *checkpoint, Survey *survey, TurbidError *error) {
    return survey_list(survey, checkpoint->comm, &checkpoint->server, checkpoint->options.folder, error);
}

/* Spares rank 0 from removing a file of every rank. */
static void remove_superseded(Checkpoint *checkpoint) {
    Survey survey;
    TurbidError ignored;
    checkpoint_survey(checkpoint, &survey, &ignored);
    EACH_SHARD (shard, &survey)
        shard->is_picked = shard->folder == 0 && !names_are_equal(shard->name, name_of_all(checkpoint));
    if (survey.count) survey_remove(&survey, &ignored);
    survey_free(&survey);
}

bool checkpoint_save_all(Checkpoint *checkpoint, const Accumulator *accumulator, const Summary *summary) {
    if (!checkpoint_is_locked(checkpoint)) { /* the folder could not be made, and the run does without */
        schedule_save(checkpoint, 0);
        return false;
    }
    const ShardName name = name_of_all(checkpoint);
    TRY(save(checkpoint, name, accumulator, summary));
    /* With distributed sums only rank 0 saves, and the others may be too busy to take orders. */
    if (!accumulator->sums.remote) remove_superseded(checkpoint);
    folder_prune(checkpoint->options.folder, checkpoint->lock, &name);
    return true;
}

void checkpoint_save_records(Checkpoint *checkpoint, const RecordSet *records) {
    const double start = clock_seconds();
    TurbidError error;
    const bool ok =
        !checkpoint_is_locked(checkpoint) ||
        records_save(checkpoint->options.folder, name_of_all(checkpoint), checkpoint->mode, records, &error);
    end_save(checkpoint, start, ok ? NULL : &error);
}

static void save_rank(void *context, const Accumulator *accumulator, uint32_t pass) {
    Checkpoint *checkpoint = context;
    checkpoint->pass = pass;
    save(checkpoint, (ShardName){checkpoint->run, pass, checkpoint->rank}, accumulator, NULL);
}

static bool save_all(void *checkpoint, const Accumulator *accumulator) {
    return checkpoint_save_all(checkpoint, accumulator, NULL);
}

/* Shards of earlier attempts have had their turn. One that turns up now might lie beyond the current stage of
 * a run with a target. */
static bool inspect_own(Checkpoint *checkpoint, Survey *survey, TurbidError *error) {
    TRY(checkpoint_survey(checkpoint, survey, error));
    EACH_SHARD (shard, survey) shard->is_picked = shard->name.run == checkpoint->run;
    return survey_inspect(survey, error);
}

bool checkpoint_gather(Checkpoint *checkpoint, Accumulator *accumulator, TurbidError *error) {
    Communicator *comm = checkpoint->comm;
    const bool is_root = checkpoint->rank == 0;
    Survey survey = {0};
    const bool ok =
        comm_agree(comm, !is_root || inspect_own(checkpoint, &survey, error), error) &&
        gather_shards(comm, &checkpoint->server, &survey, accumulator, checkpoint->options.warner, error);
    survey_free(&survey);
    if (!ok) error->status = TURBID_FAILED; /* the run is under way, so its input is not at fault */
    return ok;
}

static bool salvage(void *checkpoint, Communicator *comm, Accumulator *accumulator, TurbidError *error) {
    TRY(checkpoint_gather(checkpoint, accumulator, error));
    if (comm_rank(comm) == 0) checkpoint_save_all(checkpoint, accumulator, NULL);
    return true;
}

Checkpointer checkpointer_of(Checkpoint *checkpoint) {
    return (Checkpointer){.context = checkpoint,
                          .split_after = SHORTEST_GAP,
                          .due = next_save,
                          .save = save_rank,
                          .save_all = save_all,
                          .salvage = salvage};
}

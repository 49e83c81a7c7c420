#include "run/gather.h"

#include "parallel/engine/collect.h"
#include "run/ranges.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void warn_of_loss(Warner warner, const TurbidError *cause) {
    warn_with(warner, "%s; any photons that it alone held are run again", cause->message);
}

void warn_of_missing(const char *folder, ShardName name, Warner warner) {
    TurbidError cause;
    error_set(&cause, TURBID_FAILED, "%s is missing", shard_path(folder, name).text);
    warn_of_loss(warner, &cause);
}

static int compare(uint64_t one, uint64_t other) { return (one > other) - (one < other); }

static int compare_passes(ShardName a, ShardName b) {
    return a.run != b.run ? compare(a.run, b.run) : compare(a.pass, b.pass);
}

static int by_name(const void *one, const void *other) {
    const ShardName a = ((const FoundShard *)one)->name, b = ((const FoundShard *)other)->name;
    return compare_passes(a, b) ? compare_passes(a, b) : compare(a.rank, b.rank);
}

/* Each rank saves one shard in a pass. Only passes that gave any are of interest. */
void warn_of_gaps(Survey *survey, Warner warner) {
    if (!survey->count) return;
    qsort(survey->shards, survey->count, sizeof *survey->shards, by_name);
    const FoundShard *const end = survey->shards + survey->count;
    for (const FoundShard *shard = survey->shards, *next; shard < end; shard = next) {
        ShardName name = shard->name;
        uint64_t ranks = 0;
        for (next = shard; next < end && compare_passes(next->name, name) == 0; next++)
            if (next->is_added && next->name.rank < EARLIER_RESULT && name.pass != COPIED)
                ranks = next->ranks;
        for (name.rank = 0; name.rank < ranks; name.rank++) {
            while (shard + 1 < next && shard->name.rank < name.rank) shard++;
            if (shard->name.rank != name.rank) warn_of_missing(survey->path, name, warner);
        }
    }
}

bool gather_check(const Survey *survey, TurbidError *error) {
    EACH_SHARD (shard, survey)
        if (shard->status == SHARD_FATAL)
            return refuse(error,
                          "%s; choose another checkpoint folder, or start afresh with " OPTION("force"),
                          shard->error->message);
    return true;
}

/* Among equals, a result comes last since it has no file of records, and rank 0's folder first. */
static int largest_first(const void *one, const void *other) {
    const FoundShard *a = one, *b = other;
    if (a->photons != b->photons) return compare(b->photons, a->photons);
    const int order = compare(a->name.rank == EARLIER_RESULT, b->name.rank == EARLIER_RESULT);
    return order ? order : compare(a->folder, b->folder);
}

/* Looks at what has come of the shards so far. Only a failure on rank 0 spoils its sums. */
static bool review(Survey *survey, const RangeSet *held, Warner warner, TurbidError *error) {
    EACH_SHARD (shard, survey) {
        if (shard->status == SHARD_FATAL && shard->reader == 0) {
            *error = *shard->error;
            return false;
        }
        if (status_has_error(shard->status)) {
            warn_of_loss(warner, shard->error);
            shard->status = SHARD_GONE;
        }
        if (shard->is_added && shard->reader != 0 && !range_sets_intersect(held, &shard->items)) {
            survey_leave_out(survey, shard->reader); /* its sums were lost on the way */
            shard->is_added = false;
        }
    }
    return true;
}

/* Picks shards that share no item with each other, or with those held. */
static bool pick(Survey *survey, const RangeSet *held, bool *is_any, TurbidError *error) {
    RangeSet picked = {0};
    bool ok = true;
    *is_any = false;
    EACH_SHARD (shard, survey) {
        const RangeSet *items = &shard->items;
        shard->is_picked = shard->status == SHARD_GOOD && !shard->is_added && items->count &&
                           survey_reaches(survey, shard) && !range_sets_intersect(held, items) &&
                           !range_sets_intersect(&picked, items);
        for (size_t i = 0; shard->is_picked && i < items->count; i++)
            ok &= range_set_add(&picked, items->ranges[i]);
        *is_any |= shard->is_picked;
    }
    range_set_free(&picked);
    return ok || fail(error, "out of memory");
}

/* Only rank 0 can add to distributed sums, so a shard of another folder is first copied to its own. */
static bool add_on_root(Survey *survey, FoundShard *shard, Warner warner, TurbidError *error) {
    ShardKey key = {.name = shard->name};
    const bool is_here = shard->folder == 0 || survey_copy(survey, shard, &key.name, error);
    const ShardStatus status =
        is_here ? shard_server_add(survey->server, survey->path, key, error) : SHARD_DAMAGED;
    if (shard->folder != 0) shard_remove(survey->path, key.name);
    if (status == SHARD_DAMAGED) warn_of_loss(warner, error);
    shard->is_added = status == SHARD_GOOD;
    shard->is_picked = false;
    shard->reader = 0;
    if (!shard->is_added) shard->status = SHARD_GONE;
    return status != SHARD_FATAL;
}

/* Goes on until no shard is left to add, or until other ranks have added some. A damaged shard or a lost rank
 * makes room for other shards. */
static bool add_some(Survey *survey, Warner warner, bool *is_spread, TurbidError *error) {
    const Accumulator *accumulator = survey->server->accumulator;
    if (survey->count) qsort(survey->shards, survey->count, sizeof *survey->shards, largest_first);
    for (bool is_any = true; is_any && !*is_spread;) {
        TRY(review(survey, &accumulator->items, warner, error));
        TRY(pick(survey, &accumulator->items, &is_any, error));
        if (!accumulator->sums.remote) TRY(survey_add(survey, is_spread, error));
        EACH_SHARD (shard, survey)
            if (shard->is_picked) TRY(add_on_root(survey, shard, warner, error));
    }
    return true;
}

bool gather_shards(Communicator *comm, ShardServer *server, Survey *survey, Accumulator *accumulator,
                   Warner warner, TurbidError *error) {
    const bool is_root = comm_rank(comm) == 0;
    for (;;) {
        server->accumulator = accumulator;
        bool is_spread = false;
        const bool ok = comm_agree(comm, !is_root || add_some(survey, warner, &is_spread, error), error) &&
                        comm_broadcast(comm, &is_spread, sizeof is_spread, error);
        server->accumulator = NULL;
        if (!ok || !is_spread) return ok;
        TRY(collect_accumulators(comm, accumulator, error));
    }
}

/* By this process alone. */
static bool gather_alone(const char *folder, const RunMetadata *metadata, Accumulator *accumulator,
                         Warner warner, TurbidError *error) {
    ShardServer server = {.metadata = metadata, .accumulator = accumulator};
    Survey survey;
    bool ok = survey_list(&survey, NULL, &server, folder, error);
    EACH_SHARD (shard, &survey) shard->is_picked = true;
    ok = ok && survey_inspect(&survey, error) && gather_check(&survey, error) &&
         add_some(&survey, warner, &(bool){false}, error);
    survey_free(&survey);
    return ok;
}

static bool is_further(const Summary *one, const Summary *other) {
    if (one->photons_requested != other->photons_requested)
        return one->photons_requested > other->photons_requested;
    return one->photons != other->photons ? one->photons > other->photons : summary_is_done(one);
}

/* The header of the shard that asks for the most photons, and among those holds the most. */
static bool read_furthest(const char *folder, const Listing *listing, Result *furthest,
                          uint64_t *first_photon, TurbidError *error) {
    error_set(error, TURBID_BAD_INPUT, "%s is not a turbid result: a folder with no checkpoint", folder);
    for (size_t i = 0; i < listing->count; i++) {
        Result header;
        ResultFile *file = shard_open(shard_path(folder, listing->names[i]).text, &header, error);
        if (file && is_further(&header.summary, &furthest->summary)) {
            result_free(furthest);
            *furthest = header;
            *first_photon = result_first_photon(file);
        } else {
            result_free(&header);
        }
        result_close(file);
    }
    return furthest->range_count > 0;
}

/* The summary keeps the time of the run, and not that of this reading. */
static void summarise_sums(const RunMetadata *metadata, Result *result) {
    Summary *summary = &result->summary;
    const double seconds = summary->seconds;
    const uint64_t photons = result->sums.items, resumed = summary->photons_resumed,
                   stated = summary->photons;
    *summary = metadata_summary(metadata, &result->sums);
    summary->seconds = seconds;
    summary->photons_per_second = photons > resumed ? (double)(photons - resumed) / seconds : 0;
    if (photons < stated) snprintf(summary->status, WORD_SIZE, STATUS_UNFINISHED);
}

static bool summarise_listed(const char *folder, const Listing *listing, Warner warner, Result *result,
                             TurbidError *error) {
    uint64_t first_photon = 0;
    TRY(read_furthest(folder, listing, result, &first_photon, error));
    RunMetadata metadata = metadata_of_problem(result_problem(result), first_photon);
    metadata.summary = result->summary;
    Accumulator accumulator;
    bool ok = accumulator_create(&accumulator, result_counters(result), error) &&
              gather_alone(folder, &metadata, &accumulator, warner, error);
    if (ok) {
        result->sums = accumulator.sums;
        accumulator.sums = (Sums){0};
        summarise_sums(&metadata, result);
        ok = ranges_from_items(result, &accumulator.items, first_photon, error);
    }
    accumulator_free(&accumulator);
    return ok;
}

static bool all_remain(const char *folder, const Listing *listing) {
    for (size_t i = 0; i < listing->count; i++)
        if (access(shard_path(folder, listing->names[i]).text, F_OK) != 0) return false;
    return true;
}

bool gather_summary(const char *folder, Warner warner, Result *result, TurbidError *error) {
    *result = (Result){0};
    bool ok = false, is_unchanged = false;
    /* A live run may put one shard in the place of those that were listed. */
    for (int attempt = 0; attempt < 3 && !is_unchanged; attempt++) {
        result_free(result);
        Listing listing;
        ok =
            folder_list(folder, &listing, error) && summarise_listed(folder, &listing, warner, result, error);
        is_unchanged = all_remain(folder, &listing);
        free(listing.names);
    }
    return ok;
}

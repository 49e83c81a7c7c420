#include "run/gather.h"

#include "run/ranges.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file that may hold some of the run's sums. */
typedef struct {
    ShardName name;
    bool is_result, is_added;
    ShardStatus status;
    uint64_t photons, ranks;
} Candidate;

static Path path_of(const ShardSources *sources, const Candidate *candidate) {
    if (!candidate->is_result) return shard_path(sources->folder, candidate->name);
    Path path;
    snprintf(path.text, sizeof path.text, "%s", sources->result);
    return path;
}

static void warn_of_loss(const ShardSources *sources, const TurbidError *cause) {
    warn_with(sources->warner, "%s; any photons that it alone held are run again", cause->message);
}

void warn_of_missing(const ShardSources *sources, ShardName name) {
    const Path path = shard_path(sources->folder, name);
    if (access(path.text, F_OK) == 0) return;
    TurbidError cause;
    error_set(&cause, TURBID_FAILED, "%s is missing", path.text);
    warn_of_loss(sources, &cause);
}

/* Each rank saves one shard in a pass. Warns of those that are missing from a pass that gave any. */
static void warn_of_gaps(const ShardSources *sources, Candidate *candidates, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ShardName name = candidates[i].name;
        if (!candidates[i].is_added || candidates[i].is_result || name.rank == ALL_RANKS) continue;
        for (name.rank = 0; name.rank < candidates[i].ranks; name.rank++) warn_of_missing(sources, name);
        for (size_t j = i; j < count; j++)
            if (candidates[j].name.run == name.run && candidates[j].name.pass == name.pass)
                candidates[j].is_added = false;
    }
}

static int largest_first(const void *one, const void *other) {
    const Candidate *a = one, *b = other;
    return (a->photons < b->photons) - (a->photons > b->photons);
}

static bool inspect_all(const ShardSources *sources, const RunMetadata *metadata, Candidate *candidates,
                        size_t count, TurbidError *error) {
    for (Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        Summary summary;
        TurbidError cause;
        candidate->status = shard_inspect(metadata, path_of(sources, candidate).text, &summary, &cause);
        candidate->photons = summary.photons;
        candidate->ranks = summary.ranks;
        if (candidate->status == SHARD_DAMAGED) warn_of_loss(sources, &cause);
        if (candidate->status == SHARD_FATAL)
            return refuse(error,
                          "%s; choose another checkpoint folder, or start afresh with " OPTION("force"),
                          cause.message);
    }
    return true;
}

static bool add_all(const ShardSources *sources, const RunMetadata *metadata, Candidate *candidates,
                    size_t count, Accumulator *accumulator, TurbidError *error) {
    qsort(candidates, count, sizeof *candidates, largest_first);
    for (Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        if (candidate->status != SHARD_GOOD) continue;
        const ShardStatus status = shard_add(metadata, path_of(sources, candidate).text, accumulator, error);
        if (status == SHARD_FATAL) return false;
        if (status == SHARD_DAMAGED) warn_of_loss(sources, error);
        candidate->is_added = status == SHARD_GOOD;
    }
    if (sources->expects_all) warn_of_gaps(sources, candidates, count);
    return true;
}

static bool gather_listed(const ShardSources *sources, const Listing *listing, const RunMetadata *metadata,
                          Accumulator *accumulator, TurbidError *error) {
    Candidate *candidates = calloc(listing->count + 1, sizeof *candidates);
    if (!candidates) return fail(error, "out of memory");
    size_t count = 0;
    for (; count < listing->count; count++) candidates[count].name = listing->names[count];
    if (sources->result) candidates[count++].is_result = true;
    const bool ok = inspect_all(sources, metadata, candidates, count, error) &&
                    add_all(sources, metadata, candidates, count, accumulator, error);
    free(candidates);
    return ok;
}

bool gather_shards(const ShardSources *sources, const RunMetadata *metadata, Accumulator *accumulator,
                   TurbidError *error) {
    Listing listing = {0};
    const bool ok = (!sources->folder || folder_list(sources->folder, &listing, error)) &&
                    gather_listed(sources, &listing, metadata, accumulator, error);
    free(listing.names);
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

static bool summarise_listed(const ShardSources *sources, const Listing *listing, Result *result,
                             TurbidError *error) {
    uint64_t first_photon = 0;
    TRY(read_furthest(sources->folder, listing, result, &first_photon, error));
    RunMetadata metadata = metadata_of_problem(result_problem(result), first_photon);
    metadata.summary = result->summary;
    Accumulator accumulator;
    bool ok = accumulator_create(&accumulator, result_counters(result), error) &&
              gather_listed(sources, listing, &metadata, &accumulator, error);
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
        ok = folder_list(folder, &listing, error) &&
             summarise_listed(&(ShardSources){.folder = folder, .warner = warner}, &listing, result, error);
        is_unchanged = all_remain(folder, &listing);
        free(listing.names);
    }
    return ok;
}

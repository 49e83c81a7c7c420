#include "run/merge.h"

#include "base/memory.h"
#include "run/identity.h"
#include "tally/parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Photons, and the file that holds them. */
typedef struct {
    SeedRange range;
    const char *path;
} Holding;

typedef struct {
    Holding *list;
    size_t count;
} Holdings;

static bool note_ranges(Holdings *holdings, const Result *piece, const char *path, TurbidError *error) {
    if (!piece->range_count) return refuse(error, "%s holds no photons", path);
    Holding *list = reallocarray(holdings->list, holdings->count + piece->range_count, sizeof *list);
    if (!list) return fail(error, "out of memory");
    holdings->list = list;
    for (size_t i = 0; i < piece->range_count; i++)
        list[holdings->count++] = (Holding){piece->ranges[i], path};
    return true;
}

static int compare_holdings(const void *one, const void *other) {
    const SeedRange *a = &((const Holding *)one)->range, *b = &((const Holding *)other)->range;
    if (a->seed != b->seed) return a->seed < b->seed ? -1 : 1;
    return (a->photons.first > b->photons.first) - (a->photons.first < b->photons.first);
}

/* Gives `merged` the ranges in order, with neighbours joined, as one long run would have them. */
static bool join_ranges(Holdings holdings, Result *merged, TurbidError *error) {
    if (!holdings.count) return refuse(error, "nothing to merge");
    SeedRange *joined = reallocarray(merged->ranges, holdings.count, sizeof *joined);
    if (!joined) return fail(error, "out of memory");
    merged->ranges = joined;
    qsort(holdings.list, holdings.count, sizeof *holdings.list, compare_holdings);
    *joined = holdings.list[0].range;
    for (size_t i = 1; i < holdings.count; i++) {
        const SeedRange next = holdings.list[i].range;
        if (next.seed != joined->seed || next.photons.first > joined->photons.end)
            *++joined = next;
        else if (next.photons.first == joined->photons.end)
            joined->photons.end = next.photons.end;
        else
            return refuse(error,
                          "%s and %s both hold photon %" PRIu64 " of seed %" PRIu64
                          ", which would count twice; give each run its own --seed or --first-photon",
                          holdings.list[i - 1].path, holdings.list[i].path, next.photons.first, next.seed);
    }
    merged->range_count = (size_t)(joined - merged->ranges) + 1;
    return true;
}

/* There must be room for the total and for one piece. */
static bool read_first(const char *path, Result *first, TurbidError *error) {
    ResultFile *file = result_open(path, first, error);
    const bool ok =
        file && memory_check(memory_room(""), 2 * result_lit_counters(file) * sizeof(StoredSum), 1, error) &&
        result_read_points(file, first, error) && result_read_sums(file, first, error) &&
        result_read_volume(file, &first->scene, error);
    result_close(file);
    return ok;
}

static bool read_next(const char *path, const char *first_path, const Scene *scene, Result *piece,
                      TurbidError *error) {
    ResultFile *file = result_open(path, piece, error);
    const bool ok = file &&
                    (same_scene(scene, &piece->scene) ||
                     refuse(error, "%s holds a run of another scene than %s", path, first_path)) &&
                    result_read_sums(file, piece, error);
    result_close(file);
    return ok;
}

static void add_summary(Summary *total, const Summary *piece) {
    total->photons_resumed += piece->photons_resumed;
    total->ranks_lost += piece->ranks_lost;
    total->seconds += piece->seconds;
    total->seconds_transport += piece->seconds_transport;
    total->seconds_waiting += piece->seconds_waiting;
    total->seconds_checkpoint += piece->seconds_checkpoint;
    total->seconds_reduce += piece->seconds_reduce;
}

static void add_piece(Result *merged, const Result *piece) {
    sums_add(&merged->sums, &piece->sums);
    merged->sums.items += piece->sums.items;
    merged->sums.batches += piece->sums.batches;
    add_summary(&merged->summary, &piece->summary);
}

static void summarise_total(Result *merged) {
    Summary *summary = &merged->summary;
    summary->photons = summary->photons_requested = merged->sums.items;
    merged->scene.photons = merged->sums.items / parts_of(&merged->scene).count;
    for (uint64_t i = 0; merged->scene.sweep && i < scene_points(&merged->scene); i++)
        merged->scene.sweep->points[i].photons = merged->scene.photons;
    merged->scene.records = 0;
    summary_drop_target(summary);
    merged->scene.seed = summary->seed = merged->ranges[0].seed;
    summary->photons_per_second = (double)(summary->photons - summary->photons_resumed) / summary->seconds;
    snprintf(summary->status, sizeof summary->status, STATUS_DONE);
    snprintf(summary->version, sizeof summary->version, TURBID_VERSION);
    sums_digest(&merged->sums, summary->digest);
    summary->balance_count = balance_estimate(&merged->scene, &merged->sums, summary->balance);
}

bool results_merge(char *const *paths, size_t count, Result *merged, TurbidError *error) {
    *merged = (Result){0};
    Holdings holdings = {0};
    bool ok = read_first(paths[0], merged, error) && note_ranges(&holdings, merged, paths[0], error);
    for (size_t i = 1; ok && i < count; i++) {
        Result piece = {0};
        ok = read_next(paths[i], paths[0], &merged->scene, &piece, error) &&
             note_ranges(&holdings, &piece, paths[i], error);
        if (ok) add_piece(merged, &piece);
        result_free(&piece);
    }
    ok = ok && join_ranges(holdings, merged, error);
    if (ok) summarise_total(merged);
    free(holdings.list);
    return ok;
}

#include "run/piece.h"

#include "backend/backend.h"
#include "base/clock.h"
#include "base/output_file.h"
#include "run/folder.h"
#include "run/identity.h"
#include "store/watch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Stamp stamp_for(Range items) {
    return (Stamp){.photons = items,
                   .summary = {.status = STATUS_UNFINISHED,
                               .photons_requested = range_size(items),
                               .version = TURBID_VERSION,
                               .physics_version = PHYSICS_VERSION},
                   .start = clock_seconds()};
}

Stamp stamp_of(const Scene *scene, uint64_t first_photon) {
    Stamp stamp = stamp_for((Range){first_photon, first_photon + parts_of(scene).items});
    stamp.scene = scene;
    stamp.summary.seed = scene->seed;
    return stamp;
}

Stamp stamp_of_survey(const Survey *survey) {
    Stamp stamp = stamp_for((Range){0, survey->points});
    stamp.survey = survey;
    return stamp;
}

Stamp stamp_of_head(const Result *head, uint64_t first_photon) {
    return is_survey(head) ? stamp_of_survey(&head->survey) : stamp_of(&head->scene, first_photon);
}

Summary stamp_summary(const Stamp *stamp, const Sums *sums) {
    Summary summary = stamp->summary;
    summary.photons = sums->items;
    summary.seconds = clock_seconds() - stamp->start;
    summary.photons_per_second = (double)(sums->items - summary.photons_resumed) / summary.seconds;
    sums_digest(sums, summary.digest);
    if (!stamp->scene) return summary;
    summary.balance_count = balance_estimate(stamp->scene, sums, summary.balance);
    watch_assess(stamp->scene, sums, sums->batches, &summary);
    return summary;
}

bool piece_save(const Stamp *stamp, const Summary *summary, const Ledger *ledger, const char *path,
                TurbidError *error) {
    const RangeSet *items = &ledger->items;
    /* A piece of no photons has one empty range. */
    Result piece = {
        .summary = *summary, .range_count = items->count ? items->count : 1, .sums = ledger->sums};
    if (stamp->scene)
        piece.scene = *stamp->scene;
    else
        piece.survey = *stamp->survey;
    piece.ranges = calloc(piece.range_count, sizeof(SeedRange));
    if (!piece.ranges) return fail(error, "out of memory");
    for (size_t i = 0; i < piece.range_count; i++)
        piece.ranges[i] = (SeedRange){summary->seed, items->count ? items->ranges[i] : (Range){0}};
    /* By this name a stale temporary file is told from that of some other run's output. */
    OutputFile file;
    snprintf(file.target, sizeof file.target, "%s", path);
    snprintf(file.temporary, sizeof file.temporary, "%s" UNFINISHED_SUFFIX, path);
    const bool written = piece_write(&piece, stamp->photons.first, file.temporary, path, error);
    free(piece.ranges);
    if (!written) output_file_discard(&file);
    return written && output_file_finish(&file, OUTPUT_REPLACE, error);
}

/* A result's ranges are the photons of each part, and a piece's number the parts one after another. */
static void number_parts(Result *head) {
    const uint64_t parts = head->scene.sweep ? parts_of(&head->scene).count : 1;
    if (parts == 1 || head->range_count != 1 || range_size(head->ranges->photons) != head->scene.photons ||
        head->sums.items != parts * head->scene.photons)
        return;
    head->ranges->photons.end = head->ranges->photons.first + head->sums.items;
}

/* The items of the stamp's run that hold the head's photons, though its parts may be shorter. */
static bool renumber(const Stamp *stamp, const Result *head, RangeSet *items) {
    const uint64_t origin = stamp->photons.first, theirs = head->scene.sweep ? head->scene.photons : 1;
    const uint64_t gap = head->scene.sweep ? stamp->scene->photons - theirs : 0;
    for (size_t i = 0; i < head->range_count; i++)
        for (Range left = head->ranges[i].photons; range_size(left);) {
            const uint64_t part = (left.first - origin) / theirs, edge = origin + (part + 1) * theirs;
            const uint64_t end = gap && edge < left.end ? edge : left.end;
            if (!range_set_add(items, (Range){left.first + part * gap, end + part * gap})) return false;
            left.first = end;
        }
    return true;
}

static bool belongs(const Stamp *stamp, const char *path, const Result *head, uint64_t first_photon,
                    TurbidError *error) {
    if (stamp->survey)
        return (same_survey(stamp->survey, &head->survey) &&
                !memcmp(&stamp->survey->box, &head->survey.box, sizeof(OrderBox))) ||
               refuse(error, "%s holds a run of another input", path);
    if (is_survey(head) || !same_scene(stamp->scene, &head->scene))
        return refuse(error, "%s holds a run of another scene", path);
    if (first_photon != stamp->photons.first)
        return refuse(error, "%s holds a run from photon number %" PRIu64, path, first_photon);
    for (const SeedRange *range = head->ranges; range < head->ranges + head->range_count; range++) {
        if (range->seed != stamp->summary.seed)
            return refuse(error, "%s holds a run with seed %" PRIu64, path, range->seed);
        if (range->photons.end > stamp->photons.end ||
            (head->scene.sweep && head->scene.photons > stamp->scene->photons))
            return refuse(error, "%s holds photons beyond the %" PRIu64 " asked for, of a run of %" PRIu64,
                          path, range_size(stamp->photons), head->summary.photons_requested);
    }
    return true;
}

static bool ranges_are_sound(const Result *head, uint64_t first_photon) {
    uint64_t count = 0, end = first_photon;
    for (size_t i = 0; i < head->range_count && head->sums.items; i++) {
        const Range range = head->ranges[i].photons;
        if (range.first < end || range.end <= range.first) return false;
        count += range_size(range);
        end = range.end;
    }
    return count == head->sums.items;
}

/* The caller closes the file and frees the head, whatever the verdict. */
static Verdict open_own(const Stamp *stamp, const char *path, ResultFile **file, Result *head,
                        TurbidError *error) {
    uint64_t first_photon = 0;
    *file = piece_open(path, head, &first_photon, error);
    if (!*file && access(path, R_OK) != 0) return errno == ENOENT ? PIECE_GONE : PIECE_FATAL;
    if (!*file) return has_other_format(path) ? PIECE_FATAL : PIECE_DAMAGED;
    number_parts(head);
    if (ranges_are_sound(head, first_photon))
        return belongs(stamp, path, head, first_photon, error) ? PIECE_GOOD : PIECE_FATAL;
    error_set(error, TURBID_BAD_INPUT, "%s is damaged: its photon ranges do not add up", path);
    return PIECE_DAMAGED;
}

Verdict piece_inspect(const Stamp *stamp, const char *path, Summary *summary, TurbidError *error) {
    ResultFile *file = NULL;
    Result head;
    const Verdict verdict = open_own(stamp, path, &file, &head, error);
    *summary = head.summary;
    result_close(file);
    result_free(&head);
    return verdict;
}

static Verdict add(ResultFile *file, const Result *head, const RangeSet *items, Ledger *ledger,
                   TurbidError *error) {
    if (!head->sums.items) return PIECE_OVERLAPS;
    for (size_t i = 0; i < items->count; i++)
        if (range_set_overlap(&ledger->items, items->ranges[i])) return PIECE_OVERLAPS;
    if (!result_stream_sums(file, head, NULL, error)) return PIECE_DAMAGED;
    if (result_stream_sums(file, head, &ledger->sums, error) &&
        ledger_enter(ledger, items->ranges, items->count, head->sums.batches, error))
        return PIECE_GOOD;
    error->status = TURBID_FAILED;
    return PIECE_FATAL;
}

Verdict piece_take(Stamp *stamp, const char *path, Ledger *ledger, TurbidError *error) {
    ResultFile *file = NULL;
    Result head;
    Verdict verdict = open_own(stamp, path, &file, &head, error);
    RangeSet items = {0};
    if (verdict == PIECE_GOOD && !(renumber(stamp, &head, &items) || fail(error, "out of memory")))
        verdict = PIECE_FATAL;
    if (verdict == PIECE_GOOD) verdict = add(file, &head, &items, ledger, error);
    range_set_free(&items);
    result_close(file);
    result_free(&head);
    return verdict;
}
